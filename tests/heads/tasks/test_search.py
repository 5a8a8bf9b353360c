"""Head search for multi-label classification and regression, on synthetic features."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from featurestore.base.labels import encode_tags
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from featurestore.dataset.records import ImageRecord
from featurestore.store.join import Features
from heads import Settings
from heads.audit.summary import audit_features
from heads.metrics.ranking import compute_map_pseudovalues
from heads.models.keras_losses import build_keras_loss
from heads.models.ridge import RidgeSpec
from heads.models.tasks import create_task
from heads.models.training_set import make_training_set
from heads.search.fitting import HeadFitter
from heads.search.model_selection import select_head
from heads.sweeps.examples import build_examples
from heads.sweeps.search import run_sweep

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 40)).astype("f4")
DIRECTIONS = RNG.normal(size=(40, 6)).astype("f4") / 40**0.5
SIGNAL = X @ DIRECTIONS + 0.3 * RNG.normal(size=(3000, 6))
HAS_TAG = np.quantile(SIGNAL, [0.5, 0.6, 0.7, 0.8, 0.9, 0.97], axis=0).diagonal() < SIGNAL
SPLITS = ["train"] * 800 + ["valid"] * 200 + ["test"] * 2000


def encode_tag_labels(y):
    """Return one label per row of `y`, whose entries are 1 (present), 0 (absent) or -1 (unknown)."""
    return [encode_tags(*(map(str, np.flatnonzero(row == value)) for value in (1, -1))) for row in y]


def make_task_features(task, labels, **arrays):
    images = [ImageRecord(f"{index:04}", str(label), SPLITS[index]) for index, label in enumerate(labels)]
    return Features(images, {"a": X, **arrays}, {}, {}, task=task)


def run_search(task, labels, progress=SILENT, embeddings=X, **settings):
    return run_sweep(make_task_features(task, labels, a=embeddings), Settings(**settings), progress)


def test_map_pseudovalues_match_the_jackknife_of_scikit_learn_average_precision():
    scores = X[:60, :3] + HAS_TAG[:60, :3]
    y = HAS_TAG[:60, :3].astype("i1")
    leave_one_out_scores = [
        metrics.average_precision_score(np.delete(y, index, 0), np.delete(scores, index, 0))
        for index in range(60)
    ]
    pseudovalues = compute_map_pseudovalues(scores, y)
    expected_deviations = 59 * (np.mean(leave_one_out_scores) - leave_one_out_scores)
    assert np.allclose(pseudovalues - pseudovalues.mean(), expected_deviations)
    tied_scores = scores.round()
    expected_mean = metrics.average_precision_score(y, tied_scores)
    assert compute_map_pseudovalues(tied_scores, y).mean() == pytest.approx(expected_mean)


@pytest.mark.slow
def test_multi_label_probabilities_are_calibrated_and_thresholds_preserve_f1():
    predictions = run_search("tags", encode_tag_labels(HAS_TAG)).test_predictions
    evaluation = predictions.evaluation
    probabilities = predictions.probabilities
    y_test = HAS_TAG[1000:]
    assert evaluation.score.value == pytest.approx(metrics.average_precision_score(y_test, probabilities))
    assert evaluation.score.value > 0.8
    predicted_tags = predictions.task.apply_thresholds(probabilities)
    for f1, average in ((evaluation.f1, "micro"), (evaluation.macro_f1, "macro")):
        assert f1.value == pytest.approx(metrics.f1_score(y_test, predicted_tags, average=average))
        assert f1.interval[0] < f1.value < f1.interval[1] < f1.value + 0.04
    assert evaluation.calibration_error < 0.02
    assert np.allclose(probabilities.mean(axis=0), y_test.mean(axis=0), rtol=0.3)
    assert evaluation.macro_f1.value > metrics.f1_score(y_test, probabilities > 0.5, average="macro") - 0.005


@pytest.mark.slow
@pytest.mark.parametrize("head", ["ridge", "dense"])
def test_unknown_tag_is_not_treated_as_negative(head):
    y = HAS_TAG.astype("i1")
    y[:1000][np.random.default_rng(1).random((1000, 6)) < 0.5] = -1
    probabilities = run_search("tags", encode_tag_labels(y), head=head).test_predictions.probabilities
    assert np.allclose(probabilities.mean(axis=0)[:4], HAS_TAG.mean(axis=0)[:4], rtol=0.15)


def test_zero_shot_prior_improves_few_shot_score_and_is_ignored_if_misleading():
    features = make_task_features("tags", encode_tag_labels(HAS_TAG))
    examples = build_examples(features).select_subset(np.arange(60))
    columns = list(map(int, examples.task.classes))

    def compute_test_score(**class_embeddings):
        prompted_examples = replace(examples, class_embeddings=class_embeddings)
        head = select_head(prompted_examples, {}, Settings(head="ridge"), SILENT).head
        return metrics.average_precision_score(HAS_TAG[1000:, columns], head.probabilities({"a": X[1000:]}))

    assert compute_test_score(a=DIRECTIONS.T[columns]) > compute_test_score() + 0.03
    assert compute_test_score(a=-DIRECTIONS.T[columns]) == compute_test_score()


def test_samples_with_unique_tags_can_be_held_out():
    labels = [encode_tags([f"only {index}", *["common"] * int(HAS_TAG[index, 0])]) for index in range(60)]
    features = replace(make_task_features("tags", labels), arrays={"a": X[:60]})
    sweep = run_sweep(features, Settings(head="ridge"), SILENT)
    assert sweep.winner.valid.total == sweep.nested.total == 60


def test_ridge_regression_head_equals_the_closed_form_solution():
    training_set = make_training_set(build_examples(make_task_features("number", SIGNAL[:, 0])))
    fitter = HeadFitter(training_set, Settings())
    (member,) = fitter.fit_members([RidgeSpec(("a",), 2.0, False)], np.empty(0, int))
    features = training_set.normalised_features
    x = features["a"] - features["a"].mean(axis=0)
    y = training_set.task.convert_to_logits(training_set.y)
    expected = x @ np.linalg.solve(x.T @ x + 2 * np.eye(40), x.T @ y) + y.mean()
    assert np.allclose(member.compute_logits(features)[:, 0], expected, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "transform", [lambda s: 50 + 10 * s, np.exp, lambda s: -np.exp(s), lambda s: s.clip(0, 1).round(1)]
)
def test_intervals_have_90_percent_coverage_and_error_is_near_optimal(transform):
    y = transform(SIGNAL[:, 0])
    predictions = run_search("number", y).test_predictions
    evaluation = predictions.evaluation
    predicted_values = predictions.probabilities[:, 0]
    assert 0.87 < evaluation.covered.accuracy < 0.93
    assert evaluation.score.value < 1.3 * abs(transform(X @ DIRECTIONS[:, 0]) - y)[1000:].mean()
    assert evaluation.rmse.value == pytest.approx(metrics.root_mean_squared_error(y[1000:], predicted_values))
    assert evaluation.r2.value == pytest.approx(metrics.r2_score(y[1000:], predicted_values))


@pytest.mark.slow
def test_target_outliers_are_reported_and_do_not_increase_error(notices):
    y = 50 + 10 * SIGNAL[:, 0]
    clean_error = run_search("number", y).test.value
    y[5:1000:40] *= 100
    assert run_search("number", y, notices).test.value < 1.03 * clean_error
    assert "0005 (" in notices.text
    label_issues = audit_features(make_task_features("number", y)).suspects
    assert {f"{index:04}" for index in range(5, 1000, 40)} <= {issue.photo.path for issue in label_issues}


@pytest.mark.slow
def test_skewed_target_is_not_transformed_if_it_is_linear_in_the_features():
    x = np.column_stack([np.exp(X[:, 0]), X[:, 1:], 4 * X[:, ::-1] ** 2]).astype("f4")
    y = x[:, 0] + 0.1 * RNG.normal(size=3000)
    assert create_task("number", y).asinh_scale
    assert run_search("number", np.exp(SIGNAL[:, 0])).head.task.asinh_scale < 1
    assert not 0 < run_search("number", y, head="ridge", embeddings=x).head.task.asinh_scale < 1


def test_nonzero_values_of_a_zero_inflated_target_are_not_outliers():
    y = np.append(np.zeros(920), np.arange(1, 81))
    assert create_task("number", y).get_learnable_mask(y).all()


def test_audit_flags_a_missing_tag():
    y = HAS_TAG.astype("i1")
    index = int(np.argmax((X @ DIRECTIONS)[:800, 0]))
    y[index, 0] = 0
    label_issues = audit_features(make_task_features("tags", encode_tag_labels(y))).suspects
    assert label_issues[0].photo.path == f"{index:04}"
    assert label_issues[0].likely == encode_tag_labels(HAS_TAG)[index]
    assert len(label_issues) < 50


@pytest.mark.slow
@pytest.mark.parametrize("task", ["tags", "number"])
def test_uninformative_backbone_ranks_last(task):
    noise = np.random.default_rng(2).normal(size=(3000, 30)).astype("f4")
    labels = encode_tag_labels(HAS_TAG) if task == "tags" else SIGNAL[:, 0]
    sweep = run_sweep(make_task_features(task, labels, b=noise), Settings(), SILENT)
    assert sweep.combinations[-1].backbones == ("b",)
    assert sweep.combinations[-1].measurably_worse


@pytest.mark.parametrize(
    ("kind", "labels"),
    [("tags", encode_tag_labels(HAS_TAG[:50] - (X[:50, :6] > 1) * 1)), ("number", SIGNAL[:50, 0].clip(0))],
)
def test_gradients_match_finite_differences_and_loss_matches_keras(kind, labels):
    task = create_task(kind, labels)
    targets = task.make_targets(task.encode_labels(labels))
    logits = X[:50, : task.output_count].astype(float)
    losses, gradients = task.compute_losses(logits, targets)
    finite_differences = (task.compute_losses(logits + 1e-6, targets)[0] - losses) / 1e-6
    assert np.allclose(finite_differences, gradients.sum(axis=1), atol=1e-3)
    ops = load_keras().ops
    keras_loss = build_keras_loss(task)
    keras_losses = keras_loss(ops.convert_to_tensor(targets), ops.convert_to_tensor(logits.astype("f4")))
    assert np.allclose(ops.convert_to_numpy(keras_losses), losses, atol=1e-4)
