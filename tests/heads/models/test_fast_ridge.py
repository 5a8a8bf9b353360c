"""The fast ridge head and the acquisition function, compared with brute force."""

import numpy as np

from heads.labelling.active_learning import acquisition
from heads.labelling.active_learning.acquisition import (
    select_most_informative,
    select_samples_to_label,
    select_training_indices,
)
from heads.labelling.active_learning.fast_ridge import FAST_RIDGE_PENALTY, FastRidgeHead
from heads.models.head import Layer

RNG = np.random.default_rng(0)
CLASS_CENTRES = RNG.normal(size=(8, 24))
Y = np.arange(800) % 8
X = (CLASS_CENTRES[Y] + 0.9 * RNG.normal(size=(800, 24))).astype("f4")
X /= np.linalg.norm(X, axis=1, keepdims=True)
ZERO_SHOT_LAYER = Layer((3 * CLASS_CENTRES.T).astype("f4"), np.zeros(8, "f4"))


def test_head_equals_ridge_regression_with_a_constant_feature():
    x_train, x_test = (np.column_stack([x, np.ones(len(x))]) for x in (X[:40], X[40:60]))
    inverse = np.linalg.inv(x_train.T @ x_train + FAST_RIDGE_PENALTY * np.eye(25))
    head = FastRidgeHead(X[:40], Y[:40], 8, None)
    expected = x_test @ inverse @ x_train.T @ (np.eye(8)[Y[:40]] - 1 / 8) + 1 / 8
    assert np.allclose(head.estimate_probabilities(X[40:60]), expected, atol=1e-4)
    assert np.allclose(
        head.compute_covariance(X[40:60]), FAST_RIDGE_PENALTY * x_test @ inverse @ x_test.T, atol=1e-4
    )


def test_leave_one_out_estimates_equal_refitting():
    refits = [
        FastRidgeHead(
            np.delete(X[:24], i, 0), np.delete(Y[:24], i), 8, ZERO_SHOT_LAYER
        ).estimate_probabilities(X[[i]])
        for i in range(24)
    ]
    assert np.allclose(
        FastRidgeHead(X[:24], Y[:24], 8, ZERO_SHOT_LAYER).estimate_leave_one_out(),
        np.vstack(refits),
        atol=1e-4,
    )


def test_zero_shot_prior_is_used_until_labels_contradict_it():
    assert np.mean(FastRidgeHead(X[:0], Y[:0], 9, ZERO_SHOT_LAYER).predict_classes(X) == Y) > 0.9
    with_wrong_prior, without_prior = (
        FastRidgeHead(X[:16], (Y[:16] + 1) % 8, 9, layer) for layer in (ZERO_SHOT_LAYER, None)
    )
    assert np.array_equal(with_wrong_prior.estimate_probabilities(X), without_prior.estimate_probabilities(X))
    assert not FastRidgeHead(X[:1], Y[:1], 9, None).has_multiple_classes


def test_probabilities_are_calibrated_and_zero_for_unseen_classes():
    probabilities = FastRidgeHead(X[:200], Y[:200] + 1, 10, None).predict_probabilities(X[200:])
    assert not probabilities[:, [0, 9]].any()
    assert abs(probabilities.max(axis=1).mean() - np.mean(probabilities.argmax(axis=1) == Y[200:] + 1)) < 0.03


def test_each_selection_maximises_variance_reduction():
    weights = np.linspace(1, 0.1, 30)
    labelled = list(range(5))

    def compute_variance(indices):
        return (
            weights @ FastRidgeHead(X[indices], Y[indices], 8, None).compute_covariance(X[100:130]).diagonal()
        )

    for selected_index in select_most_informative(
        FastRidgeHead(X[:5], Y[:5], 8, None).compute_covariance(X[100:130]), weights, 4
    ):
        labelled.append(
            min(set(range(100, 130)) - set(labelled), key=lambda index: compute_variance([*labelled, index]))
        )
        assert labelled[-1] == 100 + selected_index


def test_active_selection_beats_random_selection():
    def compute_accuracy(indices):
        return np.mean(FastRidgeHead(X[indices], Y[indices], 8, None).predict_classes(X[400:]) == Y[400:])

    indices = np.empty(0, int)
    for _ in range(3):
        head = FastRidgeHead(X[indices], Y[indices], 8, None)
        indices = np.append(
            indices, select_samples_to_label(X.__getitem__, np.setdiff1d(range(400), indices), head, 8)
        )
    assert compute_accuracy(indices) > 0.02 + np.mean(
        [compute_accuracy(RNG.permutation(400)[:24]) for _ in range(20)]
    )
    assert sorted(select_samples_to_label(X.__getitem__, np.arange(800), head, 900)) == list(range(800))


def test_training_subset_keeps_the_latest_samples_of_each_class(monkeypatch):
    monkeypatch.setattr(acquisition, "MAX_TRAINING_SAMPLES", 5)
    assert select_training_indices(np.array([1, 0, 0, 2, 0, 0, 0, 2])).tolist() == [0, 3, 5, 6, 7]
