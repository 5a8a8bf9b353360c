"""The zero-shot prior, on synthetic features whose prompt embeddings are the class centres."""

from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.progress import SILENT
from featurestore.store.cache import ClassPrompts
from heads import Settings
from heads.models.head import normalise_features
from heads.models.ridge import RidgeSpec
from heads.models.training_set import NO_INDICES, make_training_set
from heads.report.sentences import describe_sweep
from heads.search.fitting import HeadFitter
from heads.search.model_selection import select_head
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_examples, make_features

CLASS_COUNT = 10
WIDTH = 64
CENTRES = np.random.default_rng(0).normal(size=(CLASS_COUNT, WIDTH)).astype("f4")
MISLEADING_PROMPTS = {
    "shuffled": np.roll(CENTRES, 1, axis=0),
    "codes": np.random.default_rng(1).normal(size=CENTRES.shape),
}


def make_few_shot_features(shots, prompt_embeddings=CENTRES):
    y = np.arange(CLASS_COUNT * (shots + 50)) % CLASS_COUNT
    x = 0.45 * CENTRES[y] + np.random.default_rng(2).normal(size=(len(y), WIDTH))
    splits = np.where(np.arange(len(y)) < CLASS_COUNT * shots, "train", "test")
    splits[CLASS_COUNT : CLASS_COUNT * min(shots, 2)] = "valid"
    features = make_features({"a": x}, y, splits, {"a": 1})
    class_prompts = ClassPrompts({str(c): "" for c in range(CLASS_COUNT)}, prompt_embeddings.astype("f4"))
    return replace(features, origins={"a": replace(features.origins["a"], class_prompts=class_prompts)})


def run_search(shots, prompt_embeddings=CENTRES):
    return run_sweep(make_few_shot_features(shots, prompt_embeddings), Settings(hidden=((16,),)), SILENT)


@pytest.mark.parametrize("shots", [1, 2, 5])
def test_correct_class_prompts_raise_accuracy_and_are_reported(shots):
    sweep = run_search(shots)
    assert sweep.test.accuracy > max(0.85, run_search(shots, 0 * CENTRES).test.accuracy + 0.05)
    assert "uses them" in " ".join(describe_sweep(sweep))
    assert sweep.diagnostics.unvalidated == (shots == 1)


@pytest.mark.slow
@pytest.mark.parametrize("shots", [1, 2, 5])
@pytest.mark.parametrize("kind", MISLEADING_PROMPTS)
def test_misleading_class_prompts_do_not_change_the_score(kind, shots):
    sweep = run_search(shots, MISLEADING_PROMPTS[kind])
    assert sweep.test == run_search(shots, 0 * CENTRES).test
    assert "which does not help" in " ".join(describe_sweep(sweep))


def test_zero_shot_weight_is_independent_of_test_labels():
    dataset = make_examples(make_few_shot_features(2))
    relabelled = replace(
        dataset, y=np.where(dataset.splits == "test", (dataset.y + 1) % CLASS_COUNT, dataset.y)
    )
    heads = [
        select_head(variant, {}, Settings(head="ridge"), SILENT).head for variant in (dataset, relabelled)
    ]
    np.testing.assert_array_equal(*(head.probabilities(dataset.features) for head in heads))


@pytest.mark.parametrize("shots", [3, 20], ids=["by samples", "by features"])
def test_ridge_head_with_a_prior_is_least_squares_on_the_zero_shot_residual(shots):
    training_set = make_training_set(make_examples(make_few_shot_features(shots)))
    (member,) = HeadFitter(training_set, Settings()).fit_members(
        [RidgeSpec(("a",), 2, False, "a")], NO_INDICES
    )
    x = training_set.normalised_features["a"]
    prior_predictions = training_set.priors["a"](training_set.normalised_features)
    residuals = np.eye(CLASS_COUNT)[training_set.y] - prior_predictions
    centred = x - x.mean(axis=0)
    kernel = np.linalg.solve(centred.T @ centred + 2 * np.eye(WIDTH), centred.T @ residuals)
    np.testing.assert_allclose(member.layers[0](x), centred @ kernel + residuals.mean(axis=0), atol=1e-4)


def test_zero_shot_prior_ranks_classes_by_cosine_similarity():
    dataset = make_examples(make_few_shot_features(20))
    training_set = make_training_set(dataset)
    normalised_centres = normalise_features(CENTRES, np.zeros(1, "f4"))
    cosines = dataset.features["a"][training_set.example_indices] @ normalised_centres.T
    prior_predictions = training_set.priors["a"](training_set.normalised_features)
    assert (prior_predictions.argmax(axis=1) == cosines.argmax(axis=1)).mean() > 0.98
