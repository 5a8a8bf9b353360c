"""Saliency maps: how much each spatial position of an image contributes to the prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import ModelError
from featurestore.images.resize import compute_frame_coordinates
from heads.fused.artifact.runtime import ModelTop, ResizedImage
from heads.fused.inference.ablation import AblationRunner, NoSpatialPoolingError
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression

# Limits of the displayed image's longer side, in pixels. A saliency map has no finer detail.
_MIN_DISPLAY_SIZE = 224
_MAX_DISPLAY_SIZE = 512
# The standard deviation of the Gaussian blur. Single tokens are too noisy to show.
_BLUR_SIGMA_FRACTION = 0.05  # Of the grid's side.
_MIN_BLUR_SIGMA = 0.5  # In grid cells.
# RGBA, from zero to maximum saliency. Irrelevant regions are darkened, so it works without colour vision too.
_COLOUR_STOPS = (0, 0, 30, 150), (120, 20, 120, 90), (235, 70, 20, 110), (255, 235, 60, 150)
_PALETTE = np.column_stack(
    [
        np.interp(np.arange(256), np.linspace(0, 255, len(_COLOUR_STOPS)), channel)
        for channel in np.transpose(_COLOUR_STOPS)
    ]
).astype("u1")


class Explainer:
    """Computes saliency by leaving each spatial position out of a backbone's pooling. Thread-safe.

    For `throughput_mode`, see `Runtime`.
    """

    def __init__(
        self, recipes: Sequence[Recipe], backbones: Sequence[Any], top: ModelTop, throughput_mode: bool
    ) -> None:
        self._top = top
        self._runners: dict[Recipe, AblationRunner] = {}
        for recipe, model in zip(recipes, backbones, strict=True):
            try:
                self._runners[recipe] = AblationRunner(model, recipe.precision, throughput_mode)
            except NoSpatialPoolingError:
                raise ModelError(
                    f"Cannot compute a heat map for {recipe.backbone}, which does not end in spatial "
                    "pooling. Export the model with other backbones, or at a larger size."
                ) from None

    def __call__(self, image: ResizedImage, shape: tuple[int, int]) -> tuple[list[np.ndarray], np.ndarray]:
        """Return the model's outputs, and the whole image's saliency: float32 of `shape`, at most 1."""
        # Each result is the embedding `[width]` and the leave-one-out embeddings `[side, side, width]`.
        results = {recipe: runner(image[recipe.frame]) for recipe, runner in self._runners.items()}
        embeddings = {recipe.backbone: embedding[None] for recipe, (embedding, _) in results.items()}
        outputs = [output[0] for output in self._top(embeddings)]
        head = self._top.head
        saliency = np.zeros(shape, "f4")
        for recipe, (_, ablated) in results.items():
            position_count = len(ablated) ** 2
            repeated = {
                name: np.broadcast_to(embedding, (position_count, embedding.size))
                for name, embedding in embeddings.items()
            }
            logits = head.compute_logits(repeated | {recipe.backbone: ablated.reshape(position_count, -1)})
            ablated_scores = _compute_saliency_scores(head.task, logits, outputs[0]).reshape(
                ablated.shape[:2]
            )
            # Scaling by `position_count` gives a density, which can be summed over grids of different sizes.
            density = position_count * (ablated_scores.mean() - ablated_scores)
            row_weights, column_weights = (
                _compute_upsampling_weights(coordinates, len(ablated_scores))
                for coordinates in compute_frame_coordinates(shape, recipe.framing)
            )
            saliency += row_weights @ density @ column_weights.T
        return outputs, saliency / (max(saliency.max(), 0) or 1)


def _compute_saliency_scores(task: AnyTask, logits: np.ndarray, prediction: np.ndarray) -> np.ndarray:
    """Return `[N]`: how strongly each row of `logits` `[N, outputs]` supports one image's `prediction`."""
    if isinstance(task, Regression):
        return logits[:, 0]
    if isinstance(task, MultiLabelClassification):
        # The predicted tags or, if there are none, the most probable tag.
        is_predicted = task.apply_thresholds(prediction)
        columns = is_predicted if is_predicted.any() else [prediction.argmax()]
        return logits[:, columns].sum(axis=1)
    return logits[:, prediction.argmax()] - logits.mean(axis=1)


def _compute_upsampling_weights(coordinates: np.ndarray, grid_size: int) -> np.ndarray:
    """Return weights `[coordinates, grid_size]` that blur and upsample one axis of a grid.

    Coordinates outside [0, 1] were cropped from the backbone's input, and get zero weights.
    """
    is_inside = (coordinates >= 0) & (coordinates <= 1)
    distances = coordinates.clip(0, 1)[:, None] * grid_size - (np.arange(grid_size) + 0.5)
    sigma = max(_BLUR_SIGMA_FRACTION * grid_size, _MIN_BLUR_SIGMA)
    weights = np.exp(-0.5 * np.square(distances / sigma))
    return (weights * (is_inside / weights.sum(axis=1))[:, None]).astype("f4")


def resize_for_display(image: Image.Image) -> Image.Image:
    """Return `image` resized to the size of its saliency map."""
    longer_side = max(image.size)
    scale = min(max(longer_side, _MIN_DISPLAY_SIZE), _MAX_DISPLAY_SIZE) / longer_side
    width, height = (max(round(scale * side), 1) for side in image.size)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def overlay_saliency(image: Image.Image, saliency: np.ndarray) -> Image.Image:
    """Return a copy of `image` with `saliency` `[height, width]` drawn over it as a heat map."""
    overlay = Image.fromarray((255 * saliency.clip(0, 1)).astype("u1"))
    overlay.putpalette(_PALETTE.tobytes(), "RGBA")
    overlay = overlay.convert("RGBA")
    result = image.copy()
    result.paste(overlay, mask=overlay)
    return result
