"""Measure how many flipped training labels `cocktail audit` detects."""

import json
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from benchmarks.process import COCKTAIL, run_command
from benchmarks.quality.splits import get_labels, get_splits
from benchmarks.workspace import Workspace
from featurestore import Features, read_features
from heads.models.head import normalise_features

FLIPPED_FRACTION = 0.05


def measure_label_audit(workspace: Workspace) -> Iterator[str]:
    """Yield the audit's recall on labels that are flipped to a random class, and to the nearest one."""
    with workspace.copy_caches("flowers") as store:
        flowers = read_features(store)
    results = []
    for dataset, features in (("clothing", workspace.read_siglip_features("clothing")), ("flowers", flowers)):
        with workspace.create_temporary_directory() as store:
            results.append(f"on {dataset}, {_describe_recalls(features, store)}")
    yield f"With {FLIPPED_FRACTION:.0%} of training labels flipped, it finds: {'; '.join(results)}"


def _describe_recalls(features: Features, store: Path) -> str:
    rng = np.random.default_rng(0)
    labels = get_labels(features)
    classes, y = np.unique(labels, return_inverse=True)
    train_indices = np.flatnonzero(get_splits(features) == "train")
    indices = rng.choice(train_indices, round(FLIPPED_FRACTION * len(train_indices)), replace=False)
    flipped_paths = {features.photos[index].path for index in indices}
    random_targets = (y[indices] + rng.integers(1, len(classes), len(indices))) % len(classes)
    nearest_targets = _find_nearest_classes(features, y)[y[indices]]
    recalls = []
    for targets in (random_targets, nearest_targets):
        labels[indices] = classes[targets]
        _write_caches(store, features, labels)
        audit = json.loads(run_command([COCKTAIL, "audit", "--store", store, "--json"]).output)
        flagged_paths = {issue["path"] for issue in audit["suspects"]}
        recalls.append(len(flagged_paths & flipped_paths) / len(flipped_paths))
    return (
        f"{recalls[0]:.0%} of {len(indices)} random flips and {recalls[1]:.0%} of flips to the nearest class"
    )


def _find_nearest_classes(features: Features, y: np.ndarray) -> np.ndarray:
    """Return, for each class index in `y`, the other class with the most similar mean embedding."""
    x = np.hstack([normalise_features(array, array.mean(axis=0)) for array in features.arrays.values()])
    class_means = np.array([x[y == index].mean(axis=0) for index in range(y.max() + 1)])
    centroids = normalise_features(class_means, np.zeros(1))
    return np.argsort(centroids @ centroids.T)[:, -2]


def _write_caches(store: Path, features: Features, labels: np.ndarray) -> None:
    """Write the pooled outputs of `features` to `store` as external caches, with `labels`."""
    paths = [image.path for image in features.photos]
    columns = {"paths": paths, "labels": list(labels), "splits": list(get_splits(features))}
    for backbone, array in features.arrays.items():
        origin = features.origins.get(backbone)
        with h5py.File(store / f"{backbone}.h5", "w") as h5:
            h5["features"] = array[:, : origin.recipe.block_offsets[1]] if origin else array
            for key, values in columns.items():
                h5.create_dataset(key, data=values, dtype=h5py.string_dtype())
