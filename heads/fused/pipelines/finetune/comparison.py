"""Deciding whether a fine-tuned model outperforms another on the validation split."""

from pathlib import Path

from msgspec import UNSET

from featurestore.base.errors import ModelError
from heads.fused.artifact.metadata import (
    OptionalScore,
    WinnerSummary,
)
from heads.fused.artifact.metadata_file import (
    convert_document,
    read_model_metadata,
)
from heads.fused.artifact.training_manifest import (
    TrainingManifest,
    read_training_manifest,
)
from heads.report.documents import serialise_winner
from heads.sweeps.sweep import Sweep

_LOSS_TOLERANCE = 1e-4  # Two runs of the same training may differ by this much in log loss.


def has_better_model(directory: Path, manifest: TrainingManifest, scores: WinnerSummary, metric: str) -> bool:
    """Return whether `directory` holds a fine-tuning of the same data that `scores` do not outperform."""
    try:
        existing_metadata = read_model_metadata(directory)
        existing_manifest = read_training_manifest(directory)
    except ModelError:
        return False
    if existing_metadata.finetuning is None:
        return False
    if existing_manifest and not existing_manifest.has_same_data(manifest):
        return False
    return not is_better(scores, existing_metadata, metric)


def summarise_winner(sweep: Sweep) -> WinnerSummary:
    """Return the scores of the winner of `sweep`, as `model.json` would store them."""
    return convert_document(serialise_winner(sweep), WinnerSummary)


def is_better(new: WinnerSummary, old: WinnerSummary, metric: str) -> bool:
    """Return whether `new` has a lower validation loss than `old`, and is no worse in `metric`.

    The loss decides, because it is less noisy than the metric.
    """
    new_score = _get_validation_score(new, metric)
    old_score = _get_validation_score(old, metric)
    if isinstance(new_score, float) and isinstance(old_score, float):
        is_worse = new_score > old_score if metric == "mean-absolute-error" else new_score < old_score
        if is_worse:
            return False
    if new.valid_loss is UNSET:
        return _is_lower_loss(new.valid_log_loss, old.valid_log_loss)
    return _is_lower_loss(new.valid_loss, old.valid_loss)


def _get_validation_score(winner: WinnerSummary, metric: str) -> OptionalScore:
    """Return the validation score in `metric`, or None for the log loss, which is compared as the loss."""
    return {
        "accuracy": winner.valid_accuracy,
        "balanced-accuracy": winner.valid_balanced_accuracy,
        "mean-average-precision": winner.valid_mean_average_precision,
        "mean-absolute-error": winner.valid_mean_absolute_error,
    }.get(metric)


def _is_lower_loss(new_loss: OptionalScore, old_loss: OptionalScore) -> bool:
    """Return whether `new_loss` is lower by more than the tolerance. A missing loss counts as infinite."""
    if not isinstance(new_loss, float):
        return False
    return not isinstance(old_loss, float) or new_loss + _LOSS_TOLERANCE < old_loss
