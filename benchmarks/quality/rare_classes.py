"""Measure the recall of a rare class, with the default metric and with accuracy."""

from collections.abc import Iterator

import numpy as np

from benchmarks.quality.splits import get_labels, replace_splits
from benchmarks.workspace import Workspace
from featurestore import Features
from featurestore.base.progress import SILENT
from heads import Settings
from heads.sweeps.search import run_sweep

RARE_CLASS = "defective"
IMBALANCE_RATIO = 100
DRAW_COUNT = 5
TRAINING_FRACTION = 0.75  # Of the common class. All other images of both classes are the test split.
VALIDATION_PERIOD = 6  # Every sixth training image of a class is a validation image.


def measure_rare_class_recall(workspace: Workspace) -> Iterator[str]:
    """Yield the mean recalls of both classes of solar cells, after training with few defective cells."""
    features = workspace.read_siglip_features("solar-cells")
    draws = [_make_imbalanced(features, seed) for seed in range(DRAW_COUNT)]
    results = []
    for metric, title in (("auto", "by default"), ("accuracy", "with `--metric accuracy`")):
        rare_recall, common_recall = np.mean([_compute_recalls(draw, metric) for draw in draws], axis=0)
        results.append(f"{rare_recall:.1%} and {common_recall:.1%} {title}")
    yield (
        f"With defective solar cells at 1 to {IMBALANCE_RATIO} ({DRAW_COUNT} draws), the recalls of the rare "
        f"and the common class are {', and '.join(results)}"
    )


def _make_imbalanced(features: Features, seed: int) -> Features:
    """Return `features` with classes that are `IMBALANCE_RATIO` to 1 outside the test split."""
    rng = np.random.default_rng(seed)
    is_rare = get_labels(features) == RARE_CLASS
    common_count = int(TRAINING_FRACTION * (~is_rare).sum())
    splits = np.full(len(is_rare), "test", object)
    for is_member, training_count in ((~is_rare, common_count), (is_rare, common_count // IMBALANCE_RATIO)):
        indices = rng.permutation(np.flatnonzero(is_member))[:training_count]
        splits[indices] = "train"
        splits[indices[::VALIDATION_PERIOD]] = "valid"
    return replace_splits(features, splits)


def _compute_recalls(features: Features, metric: str) -> tuple[float, float]:
    """Return the test recall of the rare class and of the common class."""
    test = run_sweep(features, Settings(metric=metric), SILENT, estimate=False).test_predictions
    assert test
    is_rare = test.y == test.classes.index(RARE_CLASS)
    return float(test.sample_scores[is_rare].mean()), float(test.sample_scores[~is_rare].mean())
