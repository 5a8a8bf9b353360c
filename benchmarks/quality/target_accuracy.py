"""Measure how often selective classification meets its target accuracy, over repeated splits."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from benchmarks.quality.splits import shuffle_splits
from benchmarks.workspace import Workspace
from featurestore.base.progress import SILENT
from heads import Settings
from heads.metrics.selective_classification import AbstentionPolicy
from heads.sweeps.search import run_sweep
from heads.sweeps.selective_classification import UnreachableAccuracyError, fit_abstention_threshold

TARGET_ACCURACIES = 0.9, 0.95
SPLIT_COUNT = 10


def measure_target_accuracy(workspace: Workspace) -> Iterator[str]:
    """Yield how often each target is accepted on solar cells, and how often the test split meets it."""
    features = workspace.read_siglip_features("solar-cells")
    accepted_by_target: dict[float, list[AbstentionPolicy]] = {target: [] for target in TARGET_ACCURACIES}
    for seed in range(SPLIT_COUNT):
        sweep = run_sweep(shuffle_splits(features, seed), Settings(), SILENT)
        for target, accepted in accepted_by_target.items():
            with suppress(UnreachableAccuracyError):
                accepted.append(fit_abstention_threshold(sweep, target))
    results = [_describe_target(target, accepted) for target, accepted in accepted_by_target.items()]
    yield f"In {SPLIT_COUNT} overlapping splits of solar cells, a target of {'; '.join(results)}"


def _describe_target(target: float, accepted: list[AbstentionPolicy]) -> str:
    if not accepted:
        return f"{target:.0%} is accepted in none"
    met_count = sum((result.test_accuracy or 0) >= target for result in accepted)
    coverage = np.mean([result.test_answered or 0 for result in accepted])
    return f"{target:.0%} is accepted in {len(accepted)} and met in {met_count}, at {coverage:.0%} coverage"
