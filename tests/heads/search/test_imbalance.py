import re

import numpy as np
import pytest

from featurestore import CocktailError
from featurestore.base.progress import SILENT
from heads import HeadClassifier, Settings
from heads.report.documents import serialise_sweep
from heads.report.sentences import describe_recommendation, describe_sweep, format_primary_score_clause
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_features

WIDTH = 64


def sample_embeddings(y, seed, separation=2.5):
    embeddings = np.random.default_rng(seed).normal(size=(len(y), WIDTH))
    embeddings[:, 0] += separation * y
    return embeddings


def run_search(class_counts, separation=2.5, **settings):
    y = np.repeat([0, 1], class_counts)
    splits = np.resize(["train"] * 5 + ["valid", "test"], len(y))
    labels = np.array(["common", "rare"])[y]
    features = make_features({"a": sample_embeddings(y, 0, separation)}, labels, splits)
    return run_sweep(features, Settings(head="ridge", **settings), SILENT)


def compute_rare_recall(sweep):
    embeddings = sample_embeddings(np.ones(500), seed=1).astype("f4")
    return sweep.head.probabilities({"a": embeddings}).argmax(axis=1).mean()


@pytest.mark.slow
@pytest.mark.parametrize("class_counts", [(1500, 150), (1500, 15)])
def test_default_search_learns_a_rare_class(class_counts):
    sweep = run_search(class_counts)
    assert sweep.settings.metric == "balanced-accuracy"
    assert compute_rare_recall(sweep) == compute_rare_recall(
        run_search(class_counts, metric="balanced-accuracy")
    )
    assert compute_rare_recall(sweep) > 0.6
    assert compute_rare_recall(sweep) > compute_rare_recall(run_search(class_counts, metric="accuracy")) + 0.2


def test_nearly_balanced_classes_keep_accuracy():
    sweep = run_search((400, 200))
    assert sweep.settings.metric == "accuracy"
    assert sweep.primary_score.score == sweep.test
    assert "Metric" not in " ".join(describe_sweep(sweep))


@pytest.mark.slow
def test_test_split_with_two_rare_images_triggers_nested_cross_validation():
    sweep = run_search((1500, 15))
    primary = sweep.primary_score
    assert sweep.test.total > 200
    assert sweep.primary_source == "nested"
    assert sum(image.label == "rare" for image in sweep.primary_predictions.images) == 13
    text = " ".join(describe_sweep(sweep))
    assert "Metric: balanced accuracy" in text
    assert f"Balanced accuracy by nested cross-validation: {primary.score}" in text
    assert "50.0%" in text
    assert f"{primary.weakest.correct_count} of {primary.weakest.image_count}" in text
    assert f"balanced accuracy {primary.score}" in format_primary_score_clause(sweep)
    document = serialise_sweep(sweep)["winner"]["primary_score"]
    assert document["metric"] == "balanced-accuracy"
    assert document["baseline"] == pytest.approx(0.5)


@pytest.mark.slow
def test_large_validation_split_with_few_rare_images_is_cross_validated():
    assert run_search((3600, 36)).diagnostics.folds == 5
    assert run_search((3600, 36), metric="accuracy").diagnostics.folds == 0


@pytest.mark.parametrize("metric", ["auto", "accuracy", "log-loss"])
def test_model_on_uninformative_features_is_not_recommended(metric):
    sweep = run_search((600, 60), separation=0, metric=metric)
    assert sweep.primary_score.better_than_baseline is False
    assert describe_recommendation(sweep).startswith("No model is recommended")
    assert re.search("trivial baseline.*not recommended", "\n".join(describe_sweep(sweep)))
    assert "not recommended" in format_primary_score_clause(sweep)


def test_estimator_selects_the_metric_from_the_class_counts():
    y = np.repeat([0, 1], [1000, 20])
    classifier = HeadClassifier(head="ridge").fit(sample_embeddings(y, 0), y)
    assert classifier.predict(sample_embeddings(np.ones(500), 1)).mean() > 0.6


def test_metric_of_another_task_is_rejected():
    with pytest.raises(CocktailError, match="not mean-absolute-error"):
        run_search((30, 30), metric="mean-absolute-error")


def test_compact_rare_class_is_not_treated_as_duplicates():
    sweep = run_search((200, 4), separation=60)
    assert sum(image.label == "rare" for image in sweep.valid_predictions.images) >= 3


def test_rare_class_of_one_group_is_learned_and_reported_as_unscored():
    y = np.repeat([0, 1], [300, 10])
    labels = np.array(["common", "rare"])[y]
    groups = np.where(y == 1, "one patient", "")
    features = make_features(
        {"a": sample_embeddings(y, 0, separation=6)}, labels, ["train"] * 310, groups=groups
    )
    sweep = run_sweep(features, Settings(head="ridge"), SILENT)
    new_y = np.repeat([0, 1], 500)
    predicted = sweep.head.probabilities(
        {"a": sample_embeddings(new_y, 1, separation=6).astype("f4")}
    ).argmax(axis=1)
    assert predicted[new_y == 1].mean() > 0.7
    assert predicted[new_y == 0].mean() < 0.03
    assert "no scored image: rare." in " ".join(describe_sweep(sweep))
