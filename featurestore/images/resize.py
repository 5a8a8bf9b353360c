"""Antialiased bicubic resizing, in Pillow and in Keras operations that match it within one 8-bit level."""

from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from featurestore.base.runtimes import load_keras

_PADDING_VALUE = 128  # Mid grey, which is near zero after most normalisations.
# Added before a margin is rounded down. It is not exactly 0.5, so that float32 and float64 break ties alike.
_ROUNDING_OFFSET = 0.50137


class Frame(NamedTuple):
    """A backbone's input geometry: the side of a square, and how other aspect ratios are fitted to it."""

    size: int
    framing: str = "squash"  # Or "crop", for a centre crop, or "pad".


def resize_image(image: Image.Image, size: int, framing: str = "squash") -> np.ndarray:
    """Return `image` as uint8 `[size, size, 3]`. `framing` is "squash", "crop" or "pad"."""
    width, height = image.size
    bicubic = Image.Resampling.BICUBIC
    if framing == "crop":
        side = min(width, height)
        box = (width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2
        return np.asarray(image.resize((size, size), bicubic, box))
    if framing == "pad":
        # Opposite margins are equal integers. `_build_resize_matrix` uses the same formula.
        margins = (int(size * (1 - side / max(width, height)) / 2 + _ROUNDING_OFFSET) for side in image.size)
        left, top = (min(margin, (size - 1) // 2) for margin in margins)
        content = np.asarray(image.resize((size - 2 * left, size - 2 * top), bicubic))
        return np.pad(content, ((top, top), (left, left), (0, 0)), constant_values=_PADDING_VALUE)
    return np.asarray(image.resize((size, size), bicubic))


def compute_frame_coordinates(shape: tuple[int, int], framing: str) -> list[np.ndarray]:
    """Return where the centres of an image's rows, and of its columns, lie in the resized square.

    `shape` is the image's (height, width). Coordinates inside the square run from 0 to 1.
    """
    square_side = {"crop": min(shape), "pad": max(shape)}.get(framing)
    return [0.5 + (np.arange(side) + 0.5 - side / 2) / (square_side or side) for side in shape]


def resize_in_graph(pixels: Any, size: int, framing: str = "squash") -> Any:
    """Resize a Keras tensor of 0 to 255 values from `[N, H, W, 3]` to `[N, size, size, 3]`, for any H and W.

    Like Pillow, it resizes horizontally and then vertically, rounding to integers after each pass. Each pass
    is a matrix product whose weights are computed from the input's shape. Keras' `Resizing` layer gives
    different pixels from Pillow, and makes a plain `model(x)` run the subsequent layers in training mode.
    """
    ops = load_keras().ops
    x = ops.transpose(pixels, (0, 3, 1, 2))
    width_ones = ops.ones_like(x[0, 0, 0])
    height_ones = ops.ones_like(x[0, 0, :, 0])
    # Each pass resizes the last axis, and then swaps the two spatial axes.
    for axis_ones, other_axis_ones in ((width_ones, height_ones), (height_ones, width_ones)):
        weights = _build_resize_matrix(axis_ones, ops.sum(other_axis_ones), size, framing)
        x = ops.matmul(x, weights)
        if framing == "pad":
            x = x + _PADDING_VALUE * (1 - ops.sum(weights, axis=0))
        x = ops.transpose(ops.round(ops.clip(x, 0, 255)), (0, 1, 3, 2))
    return ops.transpose(x, (0, 2, 3, 1))


def _build_resize_matrix(axis_ones: Any, other_side: Any, size: int, framing: str) -> Any:
    """Return the `[len(axis_ones), size]` bicubic weights for one axis.

    The axis is given as a vector of ones, because a model of built-in operations can obtain a dynamic length
    only by summing one.
    """
    ops = load_keras().ops
    side = ops.sum(axis_ones)
    output_centres = ops.arange(size, dtype="float32") + 0.5
    source_length = ops.minimum(side, other_side) if framing == "crop" else side
    margin = 0.0
    if framing == "pad":
        margin = ops.floor(size * (1 - side / ops.maximum(side, other_side)) / 2 + _ROUNDING_OFFSET)
        margin = ops.minimum(margin, float((size - 1) // 2))
    scale = source_length / (size - 2 * margin)
    sample_positions = (side - source_length) / 2 + scale * ops.subtract(output_centres, margin)
    input_centres = ops.expand_dims(ops.cumsum(axis_ones) - 0.5, 1)
    distance = ops.abs(input_centres - sample_positions) / ops.maximum(scale, 1.0)
    distance = ops.minimum(distance, 2.0)
    weights = ops.where(  # The cubic convolution kernel with a = -0.5, as in Pillow.
        distance < 1,
        (1.5 * distance - 2.5) * distance * distance + 1,
        ((-0.5 * distance + 2.5) * distance - 4) * distance + 2,
    )
    if framing == "pad":
        is_content = ops.less(ops.abs(output_centres - size / 2), size / 2 - margin)
        weights = weights * ops.cast(is_content, "float32")
    return weights / ops.maximum(ops.sum(weights, axis=0, keepdims=True), 1e-6)
