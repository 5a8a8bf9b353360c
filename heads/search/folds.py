"""Select the held-out samples on which heads are evaluated."""

import numpy as np

from featurestore.base.components import find_connected_components
from heads.metrics.statistics import compute_effective_size
from heads.models.tasks.task import AUTO_METRIC
from heads.models.training_set import TrainingSet
from heads.search.duplicates import find_near_duplicates

FOLD_COUNT = 5
NO_PAIRS = np.empty((0, 2), int)
_MIN_VALIDATION_SIZE = 500  # With fewer samples, an accuracy of 90% is uncertain by more than 2.6 points.
_SUFFICIENT_HELD_OUT_SIZE = 2000  # Further folds would add too little precision for their cost.


def select_folds(training_set: TrainingSet, seed: int, metric: str = AUTO_METRIC) -> list[np.ndarray]:
    """Return the held-out indices of each fold.

    The validation split is the only fold if it is large enough to estimate `metric`. Otherwise the folds are
    drawn from the whole training set.
    """
    training_set = training_set.without_augmentations
    metric = training_set.select_metric(metric)

    def has_effective_size(indices: np.ndarray, min_size: int) -> bool:
        sample_weights = training_set.task.compute_sample_weights(training_set.y[indices], metric)
        return compute_effective_size(training_set.groups[indices], sample_weights) >= min_size

    if has_effective_size(training_set.validation_indices, _MIN_VALIDATION_SIZE):
        return [training_set.validation_indices]
    duplicate_pairs = find_near_duplicates(training_set.normalised_features, training_set.strata)[0]
    folds = make_folds(training_set, np.arange(len(training_set.y)), duplicate_pairs, seed)
    for fold_count in range(1, len(folds)):
        if has_effective_size(np.concatenate(folds[:fold_count]), _SUFFICIENT_HELD_OUT_SIZE):
            return folds[:fold_count]
    return folds or [training_set.validation_indices]


def make_folds(
    training_set: TrainingSet, indices: np.ndarray, duplicate_pairs: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Split `indices` into stratified folds that keep groups and duplicates together.

    A connected component that holds an entire class is in no fold, since that class could not be learned
    without it.

    Args:
        training_set: The samples that `indices` refer to.
        indices: The samples to split.
        duplicate_pairs: `[M, 2]` indices of further samples that must share a fold.
        seed: For the order in which the components are assigned.

    Returns:
        The indices of each non-empty fold.
    """
    training_set = (
        training_set.without_augmentations
    )  # An augmentation is always held out with its source image.
    sample_count = len(training_set.y)
    group_pairs = np.column_stack([np.arange(sample_count), training_set.groups])
    linked_pairs = np.vstack([duplicate_pairs, group_pairs])
    roots, component_ids = np.unique(
        find_connected_components(sample_count, linked_pairs), return_inverse=True
    )
    shuffled_ids = np.random.default_rng(seed).permutation(len(roots))[component_ids[indices]]
    order = np.argsort(shuffled_ids, kind="stable")
    components = np.split(indices[order], np.flatnonzero(np.diff(shuffled_ids[order])) + 1)

    class_totals = training_set.count_by_stratum(np.arange(sample_count))
    fold_class_counts = np.zeros((FOLD_COUNT, len(class_totals)), int)
    fold_sizes = np.zeros(FOLD_COUNT, int)
    fold_by_sample = np.full(sample_count, -1)
    for component in components:
        classes, counts = np.unique(training_set.strata[component], return_counts=True)
        if training_set.task.exclusive:
            can_hold_out = bool((counts < class_totals[classes]).all())
        else:
            can_hold_out = len(component) < sample_count
        if can_hold_out:
            # Take the fold with the fewest samples of these classes, and among equals the smallest.
            fold = np.lexsort((fold_sizes, fold_class_counts[:, classes] @ counts))[0]
            fold_by_sample[component] = fold
            fold_class_counts[fold, classes] += counts
            fold_sizes[fold] += len(component)
    return [np.flatnonzero(fold_by_sample == fold) for fold in np.flatnonzero(fold_sizes)]
