"""Evaluate out-of-distribution detection on another data set and on held-out classes."""

from collections.abc import Iterator

import numpy as np

from benchmarks.quality.splits import get_labels, get_splits, replace_splits, shuffle_splits
from benchmarks.workspace import Workspace
from featurestore import Features
from heads.search.out_of_distribution import fit_out_of_distribution_detector
from heads.sweeps.examples import build_examples

FOLD_COUNT = 5  # Each fold reshuffles the splits and holds out a different fifth of the classes.


def measure_out_of_distribution_detection(workspace: Workspace) -> Iterator[str]:
    """Yield the flagged fractions for a detector of clothing, and for one of dogs."""
    for dataset, external_dataset in (("clothing", "dogs"), ("dogs", "clothing")):
        features = workspace.read_siglip_features(dataset)
        external_features = workspace.read_siglip_features(external_dataset)
        results = [_evaluate_fold(features, external_features, index) for index in range(FOLD_COUNT)]
        false_positive_rate, external_recall, held_out_recall = np.mean(results, axis=0)
        yield (
            f"Trained on {dataset} ({FOLD_COUNT} folds), it flags {false_positive_rate:.1%} of the test "
            f"split, {external_recall:.1%} of {external_dataset} and {held_out_recall:.0%} of held-out "
            "classes"
        )


def _evaluate_fold(features: Features, external_features: Features, fold_index: int) -> list[float]:
    """Return the flagged fractions of the test images, the external images and the held-out classes."""
    features = shuffle_splits(features, seed=fold_index)
    labels = get_labels(features)
    splits = get_splits(features)
    detector = fit_out_of_distribution_detector(build_examples(features), cross_validate=True)
    test_scores = detector.compute_scores(features.arrays)[splits == "test"]
    external_scores = detector.compute_scores(external_features.arrays)

    is_held_out = np.isin(labels, np.unique(labels)[fold_index::FOLD_COUNT])
    known_classes = build_examples(replace_splits(features, np.where(is_held_out, "test", splits)))
    detector = fit_out_of_distribution_detector(known_classes, cross_validate=True)
    held_out_scores = detector.compute_scores(features.arrays)[is_held_out]
    return [float(np.mean(scores > 0)) for scores in (test_scores, external_scores, held_out_scores)]
