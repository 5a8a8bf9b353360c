"""The Keras equivalent of each task's `compute_losses`. Keras is imported when a loss is built."""

from typing import Any

from featurestore.base.runtimes import load_keras
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression
from heads.models.tasks.regression import HUBER_DELTA


def build_keras_loss(task: AnyTask, smoothing: float = 0) -> Any:
    """Return a Keras loss that takes the unsmoothed `task.make_targets(y)` and logits.

    Regression ignores the label `smoothing`.
    """
    if isinstance(task, Regression):
        return _build_pseudo_huber_loss(task)
    if isinstance(task, MultiLabelClassification):
        return _build_masked_binary_cross_entropy(smoothing)
    return load_keras().losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing)


def _build_masked_binary_cross_entropy(smoothing: float) -> Any:
    ops = load_keras().ops

    def loss(targets: Any, logits: Any) -> Any:
        smoothed_targets = targets * (1 - smoothing) + smoothing / 2
        is_known = ops.cast(targets >= 0, "float32")
        return ops.sum((ops.softplus(logits) - smoothed_targets * logits) * is_known, axis=1)

    return loss


def _build_pseudo_huber_loss(task: Regression) -> Any:
    ops = load_keras().ops

    def loss(targets: Any, logits: Any) -> Any:
        residuals = task.compute_residuals(logits, targets, ops)[:, 0]
        return ops.sqrt(ops.square(residuals) + HUBER_DELTA**2) - HUBER_DELTA

    return loss
