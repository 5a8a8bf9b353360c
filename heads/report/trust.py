"""Sentences on a model's selective classification, and on its comparison with an older model."""

from collections import Counter

from heads.metrics.selective_classification import AbstentionPolicy
from heads.models.descriptions import describe_abstention_threshold
from heads.sweeps.comparison import Comparison
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.selective_classification import get_held_out_predictions
from heads.sweeps.sweep import Sweep


def describe_abstention(promise: AbstentionPolicy, sweep: Sweep | None = None) -> list[str]:
    """Return sentences on the target accuracy, the abstention threshold, and their test results.

    With the model's `sweep`, they include a warning if the trivial predictor reaches the target too.
    """
    lines = describe_abstention_threshold(promise)
    if sweep:
        lines += describe_trivial_target_accuracy(promise, get_held_out_predictions(sweep))
    return lines


def describe_trivial_target_accuracy(
    promise: AbstentionPolicy, predictions: LabelledPredictions
) -> list[str]:
    """Return a warning if the trivial predictor reaches the target on the images of `predictions`."""
    baseline = predictions.compute_primary_score("accuracy").baseline
    if baseline is None or baseline < promise.min_accuracy:
        return []
    return [
        f"Always predicting the majority class has an accuracy of {baseline:.1%}, so reaching the target "
        "accuracy says nothing about the other classes. Check their recall."
    ]


def describe_model_comparison(comparison: Comparison, old_model_name: str) -> list[str]:
    """Return sentences on the paired difference between two models, and on the predictions that changed."""
    gain = comparison.difference
    old_score = comparison.old_primary_score.score
    new_score = comparison.new_primary_score.score
    if old_score.is_error:
        gain_text = "{} ({} to {}) in error".format(
            *map(old_score.format_value, (-gain.mean, -gain.high, -gain.low))
        )
    else:
        gain_text = f"{gain} points"
    if not gain.measurable:
        conclusion = "no statistically significant difference"
    elif gain.mean > 0:
        conclusion = "significantly better"
    else:
        conclusion = "significantly worse"
    outcome_counts = Counter(change.outcome for change in comparison.changed)
    changes_text = str(outcome_counts.total())
    if outcome_counts:
        breakdown = ", ".join(f"{count} {outcome}" for outcome, count in outcome_counts.items())
        changes_text += f" ({breakdown})"
    return [
        f"On the same images, {old_model_name} has {old_score}, and the new model {new_score.brief}. "
        f"The difference is {gain_text}: {conclusion}.",
        f"Predictions that changed: {changes_text}.",
    ]
