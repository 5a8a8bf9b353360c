"""Read, sample and reassign the splits of `Features`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from featurestore import Features
from featurestore.dataset.groups import compute_group_ids


def get_labels(features: Features) -> np.ndarray:
    """Return the `[N]` labels of the images."""
    return np.array([image.label for image in features.photos], object)


def get_splits(features: Features) -> np.ndarray:
    """Return the `[N]` splits of the images."""
    return np.array([image.split for image in features.photos], object)


def replace_splits(features: Features, splits: Iterable[str]) -> Features:
    """Return `features` with each image assigned to its entry of `splits`."""
    images = [replace(image, split=str(split)) for image, split in zip(features.photos, splits, strict=True)]
    return replace(features, photos=images)


def shuffle_splits(features: Features, seed: int) -> Features:
    """Return `features` with the splits shuffled within each class. Duplicates stay in one split."""
    labels = get_labels(features)
    splits = get_splits(features)
    rng = np.random.default_rng(seed)
    for label in np.unique(labels):
        splits[labels == label] = rng.permutation(splits[labels == label])
    group_ids = compute_group_ids(features.photos)
    _, first_indices, group_indices = np.unique(group_ids, return_index=True, return_inverse=True)
    return replace_splits(features, splits[first_indices][group_indices])


def sample_test_indices(features: Features, max_count: int) -> np.ndarray:
    """Return the indices of at most `max_count` random test images."""
    return np.random.default_rng(0).permutation(np.flatnonzero(get_splits(features) == "test"))[:max_count]
