"""The acquisition function of active learning: which samples to label next."""

from collections.abc import Callable

import numpy as np

from heads.labelling.active_learning.fast_ridge import FAST_RIDGE_PENALTY, FastRidgeHead

MAX_TRAINING_SAMPLES = 1500  # The active learner's fitting time is cubic in its number of training samples.
_MIN_SCANNED_COUNT = 4000  # Random candidates whose margins are computed.
_SHORTLIST_SIZE = 600  # Candidates with the smallest margins, whose covariance is computed.
_MAX_GREEDY_COUNT = 200  # Candidates that are selected by variance reduction. Any others follow by margin.
_WEIGHT_DECAY_FRACTION = 0.3  # A candidate's weight falls by a factor of e over this much of the shortlist.


def select_training_indices(y: np.ndarray) -> np.ndarray:
    """Return the sorted indices of the labels `y`, which are oldest first, to train on.

    If there are more than `MAX_TRAINING_SAMPLES`, each class's newest are taken in round-robin order.
    """
    newest_first = y[::-1]
    order = np.argsort(newest_first, kind="stable")
    sorted_labels = newest_first[order]
    rank_in_class = np.arange(len(y)) - np.searchsorted(sorted_labels, sorted_labels)
    selected = order[np.argsort(rank_in_class, kind="stable")[:MAX_TRAINING_SAMPLES]]
    return np.sort(len(y) - 1 - selected)


def select_samples_to_label(
    read_features: Callable[[np.ndarray], np.ndarray],
    unlabelled_indices: np.ndarray,
    head: FastRidgeHead,
    count: int,
) -> np.ndarray:
    """Return up to `count` of `unlabelled_indices` to label next, most informative first.

    Margin sampling alone selects outliers and many similar samples. So each selected sample is the one whose
    label would most reduce the head's variance on the uncertain samples, given the earlier selections. Before
    two classes are known, all samples have the same weight, and the selection covers the dataset.

    Args:
        read_features: Maps `[N]` sample indices to their `[N, width]` normalised features.
        unlabelled_indices: The candidates.
        head: The active learner's current head.
        count: The maximum number of indices to return.
    """
    rng = np.random.default_rng(len(unlabelled_indices))
    candidates = rng.permutation(unlabelled_indices)[: max(_MIN_SCANNED_COUNT, 2 * count)]
    if head.has_multiple_classes:
        candidates = np.sort(candidates)
        batches = np.array_split(candidates, 1 + len(candidates) // _SHORTLIST_SIZE)
        margins = np.concatenate(
            [_compute_margins(head.estimate_probabilities(read_features(batch))) for batch in batches]
        )
        candidates = candidates[np.argsort(margins, kind="stable")]
    shortlist = candidates[:_SHORTLIST_SIZE]
    weights = np.ones(len(shortlist), "f4")
    if head.has_multiple_classes:
        weights = np.exp(-np.arange(len(shortlist), dtype="f4") / (_WEIGHT_DECAY_FRACTION * len(shortlist)))
    covariance = head.compute_covariance(read_features(shortlist))
    selected = select_most_informative(covariance, weights, min(count, _MAX_GREEDY_COUNT))
    return np.append(candidates[selected], np.delete(candidates, selected))[:count]


def _compute_margins(probabilities: np.ndarray) -> np.ndarray:
    """Return the difference between the two largest values of each row."""
    partitioned = np.partition(probabilities, -2, axis=1)
    return partitioned[:, -1] - partitioned[:, -2]


def select_most_informative(covariance: np.ndarray, weights: np.ndarray, count: int) -> list[int]:
    """Greedily select the `count` indices whose labels most reduce the weighted sum of variances.

    A label at i reduces the variance at j by V[j, i]² / (V[i, i] + noise), whatever that label is.

    Args:
        covariance: The `[N, N]` predictive covariance V.
        weights: The `[N]` weights of the variances.
        count: The maximum number of indices to return.
    """
    selected: list[int] = []
    for _ in range(min(count, len(weights))):
        reductions = weights @ np.square(covariance) / (covariance.diagonal() + FAST_RIDGE_PENALTY)
        reductions[selected] = -1
        best = int(reductions.argmax())
        selected.append(best)
        scaled_row = covariance[best] / (covariance[best, best] + FAST_RIDGE_PENALTY)
        covariance = covariance - np.outer(scaled_row, covariance[best])
    return selected
