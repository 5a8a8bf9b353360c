import numpy as np
import pytest
from scipy.stats import binom, binomtest

from benchmarks.quality.target_accuracy_simulation import (
    HIGHEST,
    POPULATIONS,
    sample_predictions,
    simulate_break_probabilities,
)
from heads.metrics.selective_classification import BOUND_RISK, DEPLOYMENT_BATCH_SIZE, list_supported_promises


def make_predictions(count):
    return sample_predictions(POPULATIONS["medium"], np.random.default_rng(0), count)


def test_target_accuracy_is_the_batch_quantile_at_the_lower_bound():
    probabilities, y = make_predictions(150)
    probabilities = probabilities.round(2)
    for point in list_supported_promises([probabilities], y, np.arange(150)):
        is_correct = y[probabilities[:, 0] >= point.threshold] == 0
        test = binomtest(is_correct.sum(), len(is_correct), alternative="greater")
        lower_bound = test.proportion_ci(1 - BOUND_RISK).low
        batch_size = np.ceil(DEPLOYMENT_BATCH_SIZE * len(is_correct) / 150)
        batch_bound = binom.ppf(0.1, batch_size, lower_bound) / batch_size
        assert point.min_accuracy == pytest.approx(min(lower_bound, batch_bound))
        assert point.answered == pytest.approx(len(is_correct) / 150)


@pytest.mark.slow
@pytest.mark.parametrize("population", ["hard", "4% label noise", "weak confidence"])
def test_accepted_targets_hold_on_90_percent_of_batches_near_the_limit(population):
    targets = np.arange(0.8, 0.99, 0.01).tolist()
    results = simulate_break_probabilities(POPULATIONS[population], 500, targets, trial_count=60)
    assert np.mean(results[HIGHEST]) < 0.1
    rates = [np.mean(probabilities) for probabilities in results.values() if len(probabilities) >= 3]
    assert len(rates) > 5
    assert max(rates) < 0.1


def test_easy_target_keeps_high_coverage():
    probabilities, y = make_predictions(800)
    operating_points = list_supported_promises([probabilities], y, np.arange(800))
    assert max(point.answered for point in operating_points if point.min_accuracy >= 0.9) > 0.6


def test_duplicates_do_not_raise_the_supported_accuracy():
    probabilities, y = make_predictions(100)
    original = list_supported_promises([probabilities], y, np.arange(100))
    indices = np.repeat(np.arange(100), 8)
    repeated = list_supported_promises([probabilities[indices]], y[indices], indices)
    assert [point.min_accuracy for point in repeated] == pytest.approx(
        [point.min_accuracy for point in original]
    )


def test_target_accuracy_holds_for_the_worst_variant():
    probabilities, y = make_predictions(600)
    flipped = np.where((np.arange(600) % 10 == 0)[:, None], probabilities[:, ::-1], probabilities)
    first, second, both = (
        [point.min_accuracy for point in list_supported_promises(variants, y, np.arange(600))]
        for variants in ([probabilities], [flipped], [probabilities, flipped])
    )
    assert both == pytest.approx(np.minimum(first, second))
    assert max(both) < max(first) - 0.05
