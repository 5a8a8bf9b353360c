"""Selective classification: the confidence threshold at which predictions reach a target accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heads.metrics.statistics import compute_effective_size

MAX_BREAK_RATE = 0.1  # The fraction of new batches that may fall below the target accuracy.
# The significance level of the lower bound on the true accuracy. It is far below MAX_BREAK_RATE because of
# selection bias: a target near a model's limit passes only on a favourable sample, at its best threshold.
# `benchmarks/quality/target_accuracy_simulation.py` measures how often an accepted target is missed.
BOUND_RISK = 0.005
# The number of new images in a batch. A target that holds only in expectation would be missed on half of
# such batches.
DEPLOYMENT_BATCH_SIZE = 500
_MAX_THRESHOLD_COUNT = 200


@dataclass(frozen=True)
class AbstentionPolicy:
    """A target accuracy, and the confidence threshold below which the model abstains in order to reach it.

    The test split does not affect the threshold. The `test_` attributes are None without a test split, and
    the last two also if no test image reaches the threshold.

    Attributes:
        min_accuracy: The target accuracy of the accepted predictions.
        threshold: A prediction with a lower probability is marked `unsure`.
        answered: The fraction of the held-out images that reach `threshold`.
        test_answered: The fraction of the test images that reach `threshold`.
        test_accuracy: The accuracy on those test images.
        test_interval: The 95% confidence interval of `test_accuracy`.
    """

    min_accuracy: float
    threshold: float
    answered: float
    test_answered: float | None = None
    test_accuracy: float | None = None
    test_interval: tuple[float, float] | None = None

    @property
    def target_percentage(self) -> str:
        """`min_accuracy` formatted as a percentage."""
        return f"{100 * self.min_accuracy:g}%"

    @property
    def is_contradicted(self) -> bool:
        """Whether the test accuracy is statistically significantly below `min_accuracy`."""
        return self.test_interval is not None and self.test_interval[1] < self.min_accuracy


def list_supported_promises(
    predictions: Sequence[np.ndarray], y: np.ndarray, groups: np.ndarray
) -> list[AbstentionPolicy]:
    """Return the highest supported target accuracy at each of many thresholds, by descending threshold.

    `predictions` holds held-out probabilities, `[N, classes]`, for each variant of one model, such as its
    float and int8 files. Each target holds for all variants, and `answered` is that of the first.
    Samples with the same ID in `groups` count as one observation.
    """
    confidence = predictions[0].max(axis=1)
    thresholds = np.unique(confidence)[::-1]
    indices = np.linspace(0, len(thresholds) - 1, _MAX_THRESHOLD_COUNT).round().astype(int)
    thresholds = thresholds[np.unique(indices)]
    bounds = np.min(
        [_compute_accuracy_bounds(variant, y, groups, thresholds) for variant in predictions], axis=0
    )
    return [
        AbstentionPolicy(bound, threshold, float(np.mean(confidence >= threshold)))
        for bound, threshold in zip(bounds.tolist(), thresholds.tolist(), strict=True)
    ]


def _compute_accuracy_bounds(
    probabilities: np.ndarray, y: np.ndarray, groups: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Return a lower bound on the accuracy of the predictions that reach each of `thresholds`.

    Clopper and Pearson's bound gives the lowest plausible true accuracy. The result is what a new batch
    reaches at that accuracy, in all but MAX_BREAK_RATE of the cases.
    """
    from scipy.special import betaincinv
    from scipy.stats import binom

    is_accepted = probabilities.max(axis=1) >= thresholds[:, None]  # [thresholds, N]
    accepted_counts = np.maximum(is_accepted.sum(axis=1), 1)
    accuracies = (is_accepted & (probabilities.argmax(axis=1) == y)).sum(axis=1) / accepted_counts
    effective_sizes = np.array([compute_effective_size(groups[mask]) for mask in is_accepted])
    alpha = np.maximum(effective_sizes * accuracies, 1e-9)
    beta = effective_sizes * (1 - accuracies) + 1
    lower_bounds = betaincinv(alpha, beta, BOUND_RISK)
    batch_sizes = np.ceil(DEPLOYMENT_BATCH_SIZE * accepted_counts / len(y))
    return np.minimum(lower_bounds, binom.ppf(MAX_BREAK_RATE, batch_sizes, lower_bounds) / batch_sizes)
