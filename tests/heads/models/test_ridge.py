from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import Ridge as SklearnRidge

from heads.models.head import ASINH_SCALE
from heads.models.ridge import GramCache, RidgeSolver, RidgeSpec
from heads.models.tasks.classification import log_softmax
from heads.models.training_set import NO_INDICES, make_training_set
from tests.heads.synthetic_features import make_blobs, make_examples, make_features

WIDTHS = {"a": 9, "b": 20, "c": 14, "d": 9}
ALL_COMBINATIONS = [backbones for n in range(1, 5) for backbones in combinations(WIDTHS, n)]


def make_blob_training_set(sample_count):
    y = np.arange(sample_count) % 5 % 3
    arrays = {name: np.exp(make_blobs(y, width, seed=i)) for i, (name, width) in enumerate(WIDTHS.items())}
    return make_training_set(make_examples(make_features(arrays, y, ["train"] * sample_count)))


@pytest.mark.parametrize(
    "validation_indices", [NO_INDICES, np.array([0, 3, 7])], ids=["all samples", "one fold"]
)
@pytest.mark.parametrize("sample_count", [11, 20, 40, 200], ids=["dual", "both", "shared primal", "primal"])
def test_every_combination_equals_a_separate_fit(sample_count, validation_indices):
    training_set = make_blob_training_set(sample_count)
    solver = RidgeSolver(GramCache(training_set), validation_indices)
    train = training_set.get_training_indices(validation_indices)
    for penalty in (0.1, 3):
        members = {
            spec: member
            for variants in solver.solve(ALL_COMBINATIONS, penalty)
            for spec, member in variants.items()
        }
        for backbones in ALL_COMBINATIONS:
            all_features = np.hstack([training_set.normalised_features[name] for name in backbones]).astype(
                float
            )
            x = all_features[train]
            y = training_set.y[train]
            alpha = penalty * len(train) / sample_count
            expected = SklearnRidge(alpha).fit(x, np.eye(3)[y]).predict(all_features)
            member = members[RidgeSpec(backbones, penalty, False)]
            logits = member.compute_logits(training_set.normalised_features)
            np.testing.assert_allclose(ASINH_SCALE * np.sinh(logits), expected, atol=1e-3)

            means = np.array([x[y == c].mean(axis=0) for c in range(3)])
            covariance = ((x - means[y]).T @ (x - means[y]) + alpha * np.eye(x.shape[1])) / len(x)
            deviations = all_features[:, None] - means
            distances = np.einsum("ncd,de,nce->nc", deviations, np.linalg.inv(covariance), deviations)
            logits = members[RidgeSpec(backbones, penalty, True)].compute_logits(
                training_set.normalised_features
            )
            np.testing.assert_allclose(log_softmax(logits), log_softmax(-distances / 2), rtol=2e-3, atol=2e-2)


def test_rank_deficient_system_of_duplicates_is_solvable():
    y = np.arange(20_000) % 2
    training_set = make_training_set(
        make_examples(make_features({"a": make_blobs(np.arange(2), 300)[y]}, y, ["train"] * len(y)))
    )
    for member in next(RidgeSolver(GramCache(training_set), NO_INDICES).solve([("a",)], 0.001)).values():
        assert (member.compute_logits(training_set.normalised_features).argmax(axis=1) == y).all()
