"""Find the labels that out-of-fold predictions contradict."""

import math
from dataclasses import dataclass

import numpy as np

from featurestore.base.labels import encode_tags
from heads.models.tasks import AnyTask, Classification, MultiLabelClassification, Regression
from heads.models.tasks.multilabel import compute_sigmoid
from heads.models.tasks.regression import HUBER_DELTA, INTERVAL_COVERAGE

_MIN_ODDS = 10  # A label is flagged if another is this many times more probable.
_MIN_RESIDUAL = 2.5  # For regression, in half-widths of the prediction interval.


@dataclass(frozen=True)
class LabelIssue:
    """A sample whose label is probably wrong."""

    sample_index: int
    suggested_label: str  # The label that the heads predict.
    probability: float  # The probability of the suggested label.
    label_probability: float  # The probability of the current label.


def find_label_issues(task: AnyTask, predictions: np.ndarray, y: np.ndarray) -> list[LabelIssue]:
    """Return the samples whose labels `y` are probably wrong, given out-of-fold `predictions`."""
    if isinstance(task, Regression):
        return _find_regression_issues(task, predictions, y)
    if isinstance(task, MultiLabelClassification):
        return _find_tag_issues(task, predictions, y)
    return _find_class_issues(task, predictions, y)


def _find_class_issues(task: Classification, predictions: np.ndarray, y: np.ndarray) -> list[LabelIssue]:
    label_probabilities = predictions[np.arange(len(y)), y]
    is_issue = predictions.max(axis=1) > _MIN_ODDS * label_probabilities
    return [
        LabelIssue(
            sample_index=index,
            suggested_label=task.classes[predictions[index].argmax()],
            probability=float(predictions[index].max()),
            label_probability=float(label_probabilities[index]),
        )
        for index in np.flatnonzero(is_issue).tolist()
    ]


def _find_tag_issues(
    task: MultiLabelClassification, predictions: np.ndarray, y: np.ndarray
) -> list[LabelIssue]:
    """Return the samples with a probably wrong tag. Each suggested label flips the least probable one.

    A label with a tag's rarer value is assessed as if both values were equally frequent.
    """
    probabilities = predictions.astype(float).clip(1e-9, 1 - 1e-9)
    log_odds = np.log(probabilities / (1 - probabilities))
    offsets = task.compute_logit_offsets(y)
    log_odds_against_label = np.where(
        y > 0, np.minimum(offsets, 0) - log_odds, log_odds - np.maximum(offsets, 0)
    ) * (y >= 0)
    is_issue = log_odds_against_label.max(axis=1) > math.log(2 * _MIN_ODDS)
    issues = []
    for index in np.flatnonzero(is_issue).tolist():
        tag = log_odds_against_label[index].argmax()
        corrected = y[index].copy()
        corrected[tag] ^= 1
        present = [task.classes[i] for i in np.flatnonzero(corrected == 1)]
        unknown = [task.classes[i] for i in np.flatnonzero(corrected == -1)]
        label_probability = float(compute_sigmoid(log_odds[index, tag] * (1 if y[index, tag] else -1)))
        issues.append(
            LabelIssue(index, encode_tags(present, unknown), 1 - label_probability, label_probability)
        )
    return issues


def _find_regression_issues(task: Regression, predictions: np.ndarray, y: np.ndarray) -> list[LabelIssue]:
    """Return the samples with very large residuals.

    A label's probability is that of so large a residual, if each half-width makes it ten times rarer.
    """
    half_width = max(task.half_width, HUBER_DELTA / 10)
    residuals = abs(task.convert_to_logits(predictions[:, 0]) - task.convert_to_logits(y)) / half_width
    tail_probabilities = (1 - INTERVAL_COVERAGE) ** residuals
    return [
        LabelIssue(
            sample_index=index,
            suggested_label=repr(float(f"{predictions[index, 0]:.4g}")),
            probability=1 - float(tail_probabilities[index]),
            label_probability=float(tail_probabilities[index]),
        )
        for index in np.flatnonzero(residuals > _MIN_RESIDUAL).tolist()
    ]
