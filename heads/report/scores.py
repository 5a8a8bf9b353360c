"""Scores as sentences and as JSON."""

import math
from collections.abc import Callable
from typing import Any

from heads.models.descriptions import describe_baseline_failure
from heads.models.primary_score import PrimaryScore
from heads.models.tasks.task import MetricValue

_TRIVIAL_PREDICTORS = {
    "accuracy": "always predicting the majority class",
    "balanced-accuracy": "always predicting the majority class",
    "log-loss": "always predicting the label frequencies",
    "mean-average-precision": "always predicting the tag frequencies",
    "mean-absolute-error": "always predicting the median",
}


def describe_score_context(primary: PrimaryScore, quote: Callable[[str], str] = str) -> list[str]:
    """Return the sentences that follow a score: its baseline, the weakest class, and any warning.

    `quote` escapes the name of the weakest class for the output format.
    """
    if primary.baseline is None:
        context = "These labels do not vary, so there is no trivial baseline to compare with."
    else:
        baseline = primary.score.format_value(primary.baseline)
        context = f"Trivial baseline ({_TRIVIAL_PREDICTORS[primary.metric]}): {baseline}."
    if weakest := primary.weakest:
        context += (
            f" Lowest recall: {quote(weakest.label)}, {weakest.recall:.1%} "
            f"({weakest.correct_count} of {weakest.image_count})."
        )
    if primary.better_than_baseline is False:
        return [context, f"The model is {describe_baseline_failure(primary)}, so it is not recommended."]
    return [context]


def serialise_score(score: MetricValue | None, value_key: str, interval_key: str) -> dict[str, Any]:
    """Return a score's value and interval under these keys. Both are null if it is missing or undefined."""
    if score is None or math.isnan(score.value):
        return {value_key: None, interval_key: None}
    return {value_key: score.value, interval_key: score.interval}


def serialise_primary_score(primary: PrimaryScore) -> dict[str, Any]:
    """Return the JSON object that docs/formats.md describes. `model.json` stores it too."""
    weakest = primary.weakest
    return {
        "metric": primary.metric,
        **serialise_score(primary.score, "value", "interval"),
        "images": primary.score.total,
        "baseline": primary.baseline,
        "better_than_baseline": primary.better_than_baseline,
        "weakest": weakest
        and {"label": weakest.label, "correct": weakest.correct_count, "images": weakest.image_count},
    }
