from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.progress import SILENT
from heads import HeadRegressor, Settings
from heads.models.tasks import Regression
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_features

TEST_COUNT = 200


def measure_coverage(train_count, valid_count, seed):
    """Return the test coverage. With `valid_count=0`, the intervals are calibrated by cross-validation."""
    rng = np.random.default_rng(seed)
    splits = np.repeat(["train", "valid", "test"], [train_count, valid_count, TEST_COUNT])
    factors = rng.normal(size=(len(splits), 4))
    embeddings = factors @ rng.normal(size=(4, 32)) + rng.normal(1, 0.3, (len(splits), 32))
    y = 10 + factors[:, 0] + rng.normal(0, 0.4, len(splits))
    features = replace(make_features({"a": embeddings}, y, splits), task="number")
    sweep = run_sweep(features, Settings(head="ridge", refit=not valid_count), SILENT)
    return sweep.test_predictions.evaluation.covered.value


@pytest.mark.slow
@pytest.mark.parametrize(("train_count", "valid_count"), [(4, 0), (8, 0), (20, 0), (60, 2), (60, 4), (60, 8)])
def test_intervals_have_90_percent_coverage_with_few_calibration_samples(train_count, valid_count):
    coverage = np.mean([measure_coverage(train_count, valid_count, seed) for seed in range(30)])
    assert coverage > 0.88


def test_intervals_have_nominal_coverage_with_many_calibration_samples():
    assert np.mean([measure_coverage(300, 0, seed) for seed in range(8)]) == pytest.approx(0.9, abs=0.02)


def test_no_value_of_a_tiny_sample_is_an_outlier():
    values = np.array([1, 5, 5.1, 9])
    assert Regression.from_labels(list(map(str, values))).get_learnable_mask(values).all()


def test_interval_spans_the_training_range_if_no_sample_can_be_held_out():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 3))
    y = x[:, 0]
    intervals = HeadRegressor().fit(x, y, groups=np.zeros(30)).predict_interval(x)
    assert (intervals[:, 0] <= y.min()).all()
    assert (intervals[:, 1] >= y.max()).all()
