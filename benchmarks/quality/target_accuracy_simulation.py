"""Simulate how often selective classification misses a target accuracy that it accepted."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from scipy.stats import binom

from benchmarks.workspace import Workspace
from heads.metrics.selective_classification import DEPLOYMENT_BATCH_SIZE, list_supported_promises

# Maps a generator and a count to each prediction's probability of being correct.
Population = Callable[[np.random.Generator, int], np.ndarray]

POPULATIONS: dict[str, Population] = {
    "easy": lambda rng, count: rng.beta(8, 0.3, count),
    "medium": lambda rng, count: rng.beta(4, 0.6, count),
    "hard": lambda rng, count: rng.beta(3, 1.2, count),
    "4% label noise": lambda rng, count: 0.96 * rng.beta(4, 0.4, count),
    "weak confidence": lambda rng, count: rng.uniform(0.8, 0.95, count),
    "uninformative confidence": lambda rng, count: rng.uniform(0.929, 0.931, count),
}
TARGETS = 0.8, 0.85, 0.88, 0.9, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99
HELD_OUT_COUNTS = 100, 300, 700, 2000
HIGHEST = "highest"  # The key for the highest reachable target, which an error message suggests.
TRIAL_COUNT = 150
MIN_ACCEPTED_FRACTION = 0.04  # A target that is accepted less often has too few trials for a rate.
_POPULATION_SIZE = 100_000


def sample_predictions(
    population: Population, rng: np.random.Generator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return probabilities of two classes, and labels. The model is overconfident, and predicts class 0."""
    accuracies = population(rng, count)
    probabilities = np.column_stack([1 + accuracies, 1 - accuracies]) / 2
    return probabilities, (rng.random(count) >= accuracies).astype(int)


def simulate_break_probabilities(
    population: Population, held_out_count: int, targets: Sequence[float], trial_count: int
) -> dict[float | str, list[float]]:
    """Return, by target and for each trial that accepts it, the probability that a new batch misses it."""
    rng = np.random.default_rng(0)
    accuracies = population(rng, _POPULATION_SIZE)
    results: dict[float | str, list[float]] = defaultdict(list)
    for _ in range(trial_count):
        probabilities, y = sample_predictions(population, rng, held_out_count)
        promises = list_supported_promises([probabilities], y, np.arange(held_out_count))
        highest = max(promise.min_accuracy for promise in promises)
        targets_by_key: dict[float | str, float] = {target: target for target in targets if target <= highest}
        for key, target in (targets_by_key | {HIGHEST: highest}).items():
            threshold = min(promise.threshold for promise in promises if promise.min_accuracy >= target)
            accepted = accuracies[(1 + accuracies) / 2 >= threshold]
            batch_size = math.ceil(DEPLOYMENT_BATCH_SIZE * len(accepted) / _POPULATION_SIZE)
            required_count = math.ceil(target * batch_size - 1e-9)
            results[key].append(float(binom.cdf(required_count - 1, batch_size, accepted.mean())))
    return results


def measure_simulated_miss_rates(workspace: Workspace) -> Iterator[str]:
    """Yield the worst miss rates over all populations and held-out counts. `workspace` is not used."""
    highest_target_rates = []
    fixed_target_rates = []
    for population, held_out_count in product(POPULATIONS.values(), HELD_OUT_COUNTS):
        results = simulate_break_probabilities(population, held_out_count, TARGETS, TRIAL_COUNT)
        highest_target_rates.append(np.mean(results.pop(HIGHEST)))
        fixed_target_rates += [
            np.mean(probabilities)
            for probabilities in results.values()
            if len(probabilities) >= MIN_ACCEPTED_FRACTION * TRIAL_COUNT
        ]
    yield (
        f"In the worst of {len(highest_target_rates)} cases ({TRIAL_COUNT} trials each), a new batch misses "
        f"the highest reachable target in {max(highest_target_rates):.1%} of trials, and any target that is "
        f"accepted in at least {MIN_ACCEPTED_FRACTION:.0%} of them in {max(fixed_target_rates):.1%}"
    )
