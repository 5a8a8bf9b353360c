"""The ranking metrics match scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics

from heads.metrics.ranking import compute_best_f1, count_positives_by_threshold

RNG = np.random.default_rng(0)
IS_POSITIVE = RNG.random(200) < 0.3
SCORES = (RNG.random(200) + 0.3 * IS_POSITIVE).round(1)  # Rounding creates ties.


def test_average_precision_and_roc_auc_match_scikit_learn():
    counts = count_positives_by_threshold(SCORES, IS_POSITIVE)
    expected_average_precision = metrics.average_precision_score(IS_POSITIVE, SCORES)
    assert counts.compute_average_precision() == pytest.approx(expected_average_precision)
    assert counts.compute_roc_auc() == pytest.approx(metrics.roc_auc_score(IS_POSITIVE, SCORES))


def test_positives_without_a_score_reduce_average_precision_proportionally():
    counts = count_positives_by_threshold(SCORES, IS_POSITIVE)
    actual = counts.compute_average_precision(positive_count=2 * int(IS_POSITIVE.sum()))
    assert actual == pytest.approx(counts.compute_average_precision() / 2)


def test_best_f1_matches_the_maximum_of_scikit_learn_over_all_thresholds():
    expected = max(metrics.f1_score(IS_POSITIVE, threshold <= SCORES) for threshold in np.unique(SCORES))
    assert compute_best_f1(SCORES[:, None], IS_POSITIVE[:, None].astype("i1")) == pytest.approx([expected])
