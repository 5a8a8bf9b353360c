"""A model's predictions, score and threshold as text. Inference and reports share these functions."""

import math

import numpy as np

from heads.metrics.selective_classification import AbstentionPolicy
from heads.metrics.statistics import format_with_interval
from heads.models.primary_score import PrimaryScore
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression

_SOURCE_TEMPLATES = {"nested": "{} by nested cross-validation", "test": "test {}", "valid": "validation {}"}


def format_prediction(task: AnyTask, prediction: np.ndarray) -> str:
    """Return one sample's `[classes]` prediction as display text."""
    if isinstance(task, Regression):
        decimals = min(max(2 - math.floor(math.log10(task.baseline_error)), 0), 12)
        # Adding 0.0 turns -0.0 into 0.0.
        value, low, high = (f"{round(float(number), decimals) + 0.0:.{decimals}f}" for number in prediction)
        return f"{value} ({low} to {high})"
    if isinstance(task, MultiLabelClassification):
        return ", ".join(task.list_predicted_tags(prediction)) or "no tag"
    return task.classes[prediction.argmax()]


def describe_baseline_failure(primary: PrimaryScore) -> str:
    """Return a predicate for a model whose `better_than_baseline` is False."""
    if primary.gain > 1e-9:
        return "not significantly better than the trivial baseline"
    return "no better than the trivial baseline"


def summarise_primary_score(primary: PrimaryScore, source: str) -> str:
    """Return the metric, its value and its context in one clause. `source` is "nested", "test" or "valid"."""
    parts = [_SOURCE_TEMPLATES[source].format(f"{primary.score.name} {primary.score}")]
    if primary.baseline is not None:
        parts.append(f"trivial baseline {primary.score.format_value(primary.baseline)}")
    if primary.weakest:
        parts.append(f"lowest recall {primary.weakest.recall:.1%}")
    if primary.better_than_baseline is False:
        parts.append(f"{describe_baseline_failure(primary)}, and not recommended")
    return ", ".join(parts)


def describe_abstention_threshold(promise: AbstentionPolicy) -> list[str]:
    """Return sentences on the target accuracy, the abstention threshold, and their test results."""
    lines = [
        f'For a target accuracy of {promise.target_percentage}, it predicts "unsure" below a confidence of '
        f"{promise.threshold:.1%}. It then covers {promise.answered:.0%} of held-out images."
    ]
    if promise.test_answered is not None:
        lines.append(describe_abstention_test(promise, "the test images (not used to select the threshold)"))
    return lines


def describe_abstention_test(promise: AbstentionPolicy, images_phrase: str) -> str:
    """Return the test coverage and accuracy of `promise` as text. `images_phrase` names the test images."""
    accuracy = promise.test_accuracy
    interval = promise.test_interval
    if accuracy is None or interval is None:
        return f"It covers none of {images_phrase}."
    if accuracy >= promise.min_accuracy:
        outcome = "meets"
    elif promise.is_contradicted:
        outcome = "is significantly below"
    else:
        outcome = "is not significantly below"
    cause = ""
    if promise.is_contradicted:
        cause = ": they differ from the held-out images, e.g. because those were taken in bursts"
    return (
        f"It covers {promise.test_answered:.0%} of {images_phrase}, "
        f"with an accuracy of {format_with_interval(accuracy, interval)}. "
        f"That {outcome} the target of {promise.target_percentage}{cause}."
    )
