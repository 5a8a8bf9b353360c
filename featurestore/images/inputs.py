"""Flattening the inputs that `predict` and `Embedder` accept into single images."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from featurestore.base.errors import DataError, UnreadableImageError
from featurestore.images.decode import convert_opened_image, decode_image, read_image_bytes
from featurestore.images.decoding_options import DEFAULT_DECODING, DecodingOptions
from featurestore.images.find import find_images

ImageLike = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


@dataclass(frozen=True)
class ImageInput:
    """One input image, and the reason that it is unreadable if that is already known."""

    source: Path | bytes | Image.Image | np.ndarray
    error: str | None = None

    @property
    def path(self) -> Path | None:
        """The image's file, or None for an image in memory."""
        return self.source if isinstance(self.source, Path) else None

    def load_image(self, decoding: DecodingOptions = DEFAULT_DECODING) -> Image.Image:
        """Return the input as an RGB image, as `decode_image` does. May raise `UnreadableImageError`."""
        if self.error:
            raise UnreadableImageError(self.error)
        source = self.source
        if isinstance(source, Path | bytes):
            data = read_image_bytes(source) if isinstance(source, Path) else source
            return decode_image(data, decoding)
        if isinstance(source, np.ndarray):
            return convert_opened_image(Image.fromarray(source), decoding)
        return source


def iterate_inputs(
    inputs: ImageLike | Iterable[ImageLike], decoding: DecodingOptions = DEFAULT_DECODING
) -> Iterator[ImageInput]:
    """Yield an `ImageInput` for each image in `inputs`.

    Args:
        inputs: A file or directory path, a file's bytes, a Pillow image, a uint8 array of one image or of a
            batch, or an iterable of those.
        decoding: Applies to Pillow images, which are converted at once.

    Raises:
        DataError: If an input has an unsupported type, dtype or shape.
    """
    if isinstance(inputs, str | os.PathLike):
        yield from _list_path_inputs(Path(inputs).expanduser())
    elif isinstance(inputs, bytes):
        yield ImageInput(inputs)
    elif isinstance(inputs, Image.Image):
        # Converted eagerly: a generator may close the image, or seek to another frame, before it is used.
        try:
            yield ImageInput(convert_opened_image(inputs, decoding))
        except UnreadableImageError as error:
            yield ImageInput(b"", str(error))
    elif isinstance(inputs, np.ndarray) and inputs.dtype.kind not in "OU" and inputs.ndim != 4:
        yield ImageInput(_validate_array(inputs))
    elif isinstance(inputs, Iterable) and not hasattr(inputs, "read"):
        for item in inputs:
            yield from iterate_inputs(item, decoding)
    else:
        raise DataError(
            f"Cannot classify a {type(inputs).__name__}. Pass paths, bytes, Pillow images or arrays."
        )


def _list_path_inputs(path: Path) -> list[ImageInput]:
    if not os.path.isdir(path):  # noqa: PTH112  Unlike Path.is_dir, it never raises.
        return [ImageInput(path)]
    try:
        relative_paths = find_images(path)
    except DataError as error:
        return [ImageInput(path, str(error))]
    if not relative_paths:
        return [ImageInput(path, "a directory with no images")]
    return [ImageInput(path / relative_path) for relative_path in relative_paths]


def _validate_array(array: np.ndarray) -> np.ndarray:
    """Return the uint8 image `array`, with a channel axis of length 1 removed.

    Floats are rejected, because only the caller knows whether their range is 0 to 1 or 0 to 255.
    """
    has_image_shape = array.size and (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4)))
    if array.dtype != np.uint8 or not has_image_shape:
        raise DataError(
            f"Cannot classify an array of {array.dtype} {list(array.shape)}. "
            "Pass uint8 values from 0 to 255, in RGB order, as [H, W, 3] or [N, H, W, 3]."
        )
    return array[:, :, 0] if array.shape[2:] == (1,) else array
