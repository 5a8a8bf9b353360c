"""Ranking metrics. For multi-label classification, `y` is `[N, tags]`: 1, 0, or -1 for unknown.

The tests check these against scikit-learn. No command imports it, because that takes over 1 s of CPU time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ThresholdCounts:
    """The outcomes of a binary classifier at each of its distinct scores as the threshold, descending."""

    predicted_positives: np.ndarray
    true_positives: np.ndarray

    @property
    def precisions(self) -> np.ndarray:
        """The precision at each threshold."""
        return self.true_positives / self.predicted_positives

    def compute_recalls(self, positive_count: int | None = None) -> np.ndarray:
        """Return the recall at each threshold. `positive_count` also counts positives that have no score."""
        return self.true_positives / (positive_count or self.true_positives[-1])

    def compute_average_precision(self, positive_count: int | None = None) -> float:
        """Return the mean of the precisions, weighted by the increases of `compute_recalls`."""
        return float(np.diff(self.compute_recalls(positive_count), prepend=0) @ self.precisions)

    def compute_roc_auc(self) -> float:
        """Return the area under the ROC curve. It needs both positive and negative samples."""
        false_positives = self.predicted_positives - self.true_positives
        false_positive_rates = false_positives / false_positives[-1]
        return float(np.trapezoid(np.append(0, self.compute_recalls()), np.append(0, false_positive_rates)))


def count_positives_by_threshold(scores: np.ndarray, is_positive: np.ndarray) -> ThresholdCounts:
    """Return the counts of predicted positives and true positives, given `[N]` scores and labels."""
    order = np.argsort(-scores, kind="stable")
    last_indices = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    return ThresholdCounts(last_indices + 1, np.cumsum(is_positive[order])[last_indices])


def find_rankable_tags(y: np.ndarray) -> np.ndarray:
    """Return a `[tags]` mask of the tags with both positive and negative samples, which a ranking needs."""
    return (y > 0).any(axis=0) & (y == 0).any(axis=0)


def _iterate_tags(
    scores: np.ndarray, y: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each tag that has a positive sample, with its known samples' indices, scores and labels."""
    scores = np.ascontiguousarray(scores.T)
    y = np.ascontiguousarray(y.T)
    for tag in np.flatnonzero((y > 0).any(axis=1)).tolist():
        indices = np.flatnonzero(y[tag] >= 0)
        yield tag, indices, scores[tag, indices], y[tag, indices] > 0


def _count_at_positive_scores(
    scores: np.ndarray, is_positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the positive samples' scores as ascending thresholds, and two counts at each threshold.

    The counts are of the predicted positives and of the true positives. Unlike
    `count_positives_by_threshold`, it gives one threshold for each positive sample, as the jackknife needs.
    """
    thresholds = np.sort(scores[is_positive])
    predicted_counts = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    true_positives = len(thresholds) - np.searchsorted(thresholds, thresholds)
    return thresholds, predicted_counts, true_positives


def compute_map_pseudovalues(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return `[N]` jackknife pseudo-values whose mean is the mean average precision of `scores`.

    They serve as per-sample scores for intervals and paired tests. A tag's average precision is the mean of
    the precisions at its positive samples. Leaving a sample out changes only the precisions at the positive
    samples below it, so a cumulative sum gives every sample's influence at once. scikit-learn has no
    equivalent.
    """
    average_precisions = []
    influences = np.zeros(len(y))
    is_rankable = find_rankable_tags(y)
    for _, indices, tag_scores, is_positive in _iterate_tags(scores[:, is_rankable], y[:, is_rankable]):
        thresholds, predicted_counts, true_positives = _count_at_positive_scores(tag_scores, is_positive)
        precisions = true_positives / predicted_counts
        average_precision = precisions.mean()
        average_precisions.append(average_precision)
        reduced_counts = np.maximum(predicted_counts - 1, 1)

        # Leave out a negative sample. Most score below every positive one, and have no influence.
        gains = np.append(0, np.cumsum(true_positives / reduced_counts - precisions)) / len(thresholds)
        negatives = np.flatnonzero((tag_scores >= thresholds[0]) & ~is_positive)
        influences[indices[negatives]] -= gains[np.searchsorted(thresholds, tag_scores[negatives], "right")]

        # Leave out a positive sample.
        if len(thresholds) > 1:
            reduced_precisions = (true_positives - 1) / reduced_counts
            ranks = np.searchsorted(thresholds, tag_scores[is_positive], "right") - 1
            reduced_sums = precisions.sum() + np.cumsum(reduced_precisions - precisions) - reduced_precisions
            reduced_averages = reduced_sums[ranks] / (len(thresholds) - 1)
            influences[indices[is_positive]] += average_precision - reduced_averages
    tag_count = max(len(average_precisions), 1)
    return np.mean(average_precisions or 0) + (len(y) - 1) * (influences - influences.mean()) / tag_count


def compute_best_f1(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return `[tags]`: each tag's maximum F1 over all thresholds."""
    best_f1 = np.zeros(y.shape[1])
    for tag, _, tag_scores, is_positive in _iterate_tags(scores, y):
        thresholds, predicted_counts, true_positives = _count_at_positive_scores(tag_scores, is_positive)
        best_f1[tag] = np.max(2 * true_positives / (predicted_counts + len(thresholds)))
    return best_f1
