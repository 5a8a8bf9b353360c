"""Detect distribution shift: whether test samples are farther from the training data than held-out ones."""

import numpy as np

from heads.models.examples import Examples
from heads.models.head import normalise_backbone_features
from heads.search.model_selection import ModelSelection

_MAX_QUERY_COUNT = 500  # Enough to estimate a median.


def compute_distances_to_training_set(examples: Examples, selection: ModelSelection) -> tuple[float, float]:
    """Return the median cosine distance to the nearest training sample, for held-out and for test samples."""
    training_set = selection.training_set.without_augmentations
    head = selection.head
    train_indices = training_set.get_training_indices(selection.folds[0])
    held_out_indices = _subsample_evenly(selection.folds[0])
    test_indices = _subsample_evenly(examples.get_unleaked_indices("test"))
    held_out_count = len(held_out_indices)
    similarities = np.zeros((held_out_count + len(test_indices), len(train_indices)), "f4")
    for backbone, test_features in normalise_backbone_features(
        examples.select_features(test_indices), head.means, head.block_offsets
    ).items():
        features = training_set.normalised_features[backbone]
        queries = np.vstack([features[held_out_indices], test_features])
        similarities += (queries @ features.T)[:, train_indices] / len(head.means)
    distances = 1 - similarities.max(axis=1)
    return float(np.median(distances[:held_out_count])), float(np.median(distances[held_out_count:]))


def _subsample_evenly(indices: np.ndarray) -> np.ndarray:
    return indices[:: 1 + len(indices) // _MAX_QUERY_COUNT]
