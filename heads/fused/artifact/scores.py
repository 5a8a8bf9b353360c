"""The score that a model's `model.json` states, as text."""

from typing import Any

from heads.fused.artifact.metadata import ModelMetadata
from heads.fused.artifact.metadata_file import INVALID_DOCUMENT_ERRORS, parse_model_metadata
from heads.metrics.statistics import Estimate
from heads.models.descriptions import summarise_primary_score
from heads.models.primary_score import ClassRecall, PrimaryScore

_ERROR_METRICS = "log-loss", "mean-absolute-error"


def describe_model_score(metadata: ModelMetadata) -> str | None:
    """Return the model's own score as one clause, or None if it has none."""
    stored = metadata.primary_score
    if stored is None or stored.value is None or stored.interval is None:
        return None
    score = Estimate(
        name=stored.metric.replace("-", " "),
        value=stored.value,
        interval=stored.interval,
        total=stored.image_count,
        independent=0,
        is_error=stored.metric in _ERROR_METRICS,
    )
    lowest = stored.lowest_recall
    recall = ClassRecall(lowest.label, lowest.correct_count, lowest.image_count) if lowest else None
    primary = PrimaryScore(stored.metric, score, stored.baseline, stored.better_than_baseline, recall)
    return summarise_primary_score(primary, stored.source)


def describe_stored_score(document: dict[str, Any]) -> str | None:
    """Return the score in an unvalidated `model.json`, or None if it has none or is corrupt."""
    try:
        metadata = parse_model_metadata(document)
    except INVALID_DOCUMENT_ERRORS:
        return None
    return describe_model_score(metadata)
