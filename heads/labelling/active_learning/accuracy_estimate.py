"""Estimate the accuracy of label suggestions from random images, and whether more labels would raise it."""

from dataclasses import dataclass

import numpy as np

from heads.labelling.active_learning.fast_ridge import FastRidgeHead
from heads.metrics.statistics import Score, compare_paired

_MIN_USEFUL_GAIN = 0.02  # A smaller gain in accuracy does not justify doubling the number of labels.


@dataclass(frozen=True)
class AccuracyEstimate:
    """The estimated accuracy of the active learner, and its trend."""

    score: Score | None = None
    # Random images that are excluded, because the head trained on a duplicate or their group.
    leaked_count: int = 0
    # The fraction of predictions that the later half of the labels changed.
    changed_fraction: float | None = None
    trend: str | None = None  # "helps", "may_help" or "level".


def compute_accuracy_estimate(
    head: FastRidgeHead,
    earlier_head: FastRidgeHead | None,
    *,
    features: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    probe_features: np.ndarray,
    leaked_count: int,
) -> AccuracyEstimate:
    """Estimate the accuracy of `head`, and its gain over `earlier_head`.

    A few random images can seldom show a significant gain. But the gain cannot exceed the fraction of all
    predictions that changed, which needs no labels to measure.

    Args:
        head: The current head.
        earlier_head: A head that was trained on the first half of the labels, if there is one.
        features: `[N, width]` normalised features of random images that neither head trained on.
        y: Their `[N]` class indices.
        groups: Their `[N]` group indices.
        probe_features: `[M, width]` normalised features of any images, for counting changed predictions.
        leaked_count: The number of random images that the caller excluded. It is passed through.
    """
    is_correct = head.predict_classes(features) == y
    score = Score.from_mask(is_correct, groups) if len(y) else None
    if not (earlier_head and earlier_head.has_multiple_classes):
        return AccuracyEstimate(score, leaked_count)
    changed_fraction = float(
        np.mean(head.predict_classes(probe_features) != earlier_head.predict_classes(probe_features))
    )
    gain = compare_paired(is_correct, earlier_head.predict_classes(features) == y, groups) if len(y) else None
    if gain and gain.measurable and gain.mean > 0:
        return AccuracyEstimate(score, leaked_count, changed_fraction, "helps")
    max_gain = min(changed_fraction, gain.high if gain else 1)
    trend = "level" if max_gain < _MIN_USEFUL_GAIN else "may_help"
    return AccuracyEstimate(score, leaked_count, changed_fraction, trend)
