import numpy as np
import pytest
from sklearn import dummy, metrics

from featurestore.base.labels import encode_tags
from heads.models.primary_score import ClassRecall, compute_primary_score, compute_score
from heads.models.tasks import Classification, MultiLabelClassification, Regression

CLASSES = Classification(("0", "1", "2"))


def make_predictions(y, class_count, signal, seed=0):
    logits = np.random.default_rng(seed).normal(size=(len(y), class_count)) + signal * np.eye(class_count)[y]
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("accuracy", lambda y, p: metrics.accuracy_score(y, p.argmax(axis=1))),
        ("balanced-accuracy", lambda y, p: metrics.balanced_accuracy_score(y, p.argmax(axis=1))),
        ("log-loss", metrics.log_loss),
    ],
)
def test_score_baseline_and_weakest_class_match_scikit_learn(metric, reference):
    y = np.repeat([0, 1, 2], [40, 300, 20])
    predictions = make_predictions(y, 3, signal=3.5)
    primary = compute_primary_score(CLASSES, metric, list(map(str, y)), predictions, np.arange(len(y)))
    trivial_predictions = dummy.DummyClassifier().fit(predictions, y).predict_proba(predictions)
    recalls = metrics.recall_score(y, predictions.argmax(axis=1), average=None)
    assert primary.score.value == pytest.approx(reference(y, predictions))
    assert primary.baseline == pytest.approx(reference(y, trivial_predictions))
    assert primary.better_than_baseline
    assert primary.weakest.label == str(recalls.argmin())
    assert primary.weakest.recall == pytest.approx(recalls.min())


@pytest.mark.parametrize("metric", CLASSES.metrics)
def test_majority_predictor_is_not_better_than_the_baseline(metric):
    labels = ["0"] * 1500 + ["1"] * 15
    predictions = np.tile([0.98, 0.01, 0.01], (len(labels), 1))
    primary = compute_primary_score(CLASSES, metric, labels, predictions, np.arange(len(labels)))
    assert primary.better_than_baseline is False
    assert primary.weakest == ClassRecall("1", 0, 15)


def test_regression_baseline_is_the_median():
    rng = np.random.default_rng(0)
    y = rng.lognormal(size=200)
    labels = list(map(str, y))
    task = Regression.from_labels(labels)

    def score_values(values):
        predictions = np.tile(values[:, None], 3)
        return compute_primary_score(task, "mean-absolute-error", labels, predictions, np.arange(200))

    informed = score_values(y + rng.normal(0, 0.3, 200))
    assert informed.baseline == pytest.approx(abs(y - np.median(y)).mean())
    assert informed.better_than_baseline
    assert informed.weakest is None
    assert score_values(rng.permutation(y)).better_than_baseline is False


def test_tag_baseline_is_the_mean_tag_frequency():
    rng = np.random.default_rng(0)
    has_tag = rng.random((400, 2)) < [0.1, 0.6]
    labels = [
        encode_tags([tag for tag, present in zip("ab", row, strict=True) if present]) for row in has_tag
    ]
    task = MultiLabelClassification(("a", "b"))
    noise = rng.random((400, 2))
    primary = compute_primary_score(task, "mean-average-precision", labels, noise, np.arange(400))
    assert primary.baseline == pytest.approx(has_tag.mean())
    assert primary.better_than_baseline is False
    informed = (noise + has_tag) / 2
    assert compute_primary_score(task, "log-loss", labels, informed, np.arange(400)).better_than_baseline


def test_labels_of_one_class_have_no_baseline():
    predictions = make_predictions(np.zeros(30, int), 3, signal=5)
    primary = compute_primary_score(CLASSES, "accuracy", ["0"] * 30, predictions, np.arange(30))
    assert primary.baseline is None
    assert primary.better_than_baseline is None


def test_unknown_class_has_zero_recall_and_no_log_loss():
    labels = ["0", "0", "1", "new"]
    predictions = np.eye(3)[[0, 0, 1, 1]] * 0.7 + 0.1
    balanced = compute_primary_score(CLASSES, "balanced-accuracy", labels, predictions, np.arange(4))
    assert balanced.score.value == pytest.approx(2 / 3)
    assert balanced.weakest == ClassRecall("new", 0, 1)
    loss = compute_primary_score(CLASSES, "log-loss", labels, predictions, np.arange(4)).score
    assert loss.total == 3
    assert loss.value == pytest.approx(-np.log(0.8))


@pytest.mark.parametrize(
    ("class_counts", "recalls"),
    [([225, 2], [0.98, 0.7]), ([1300, 13], [0.95, 0.7]), ([500, 50], [0.9, 0.8]), ([8] * 40, [0.9] * 40)],
)
def test_balanced_accuracy_interval_covers_the_true_value(class_counts, recalls):
    rng = np.random.default_rng(0)
    task = Classification(tuple(map(str, range(len(recalls)))))
    y = np.repeat(np.arange(len(recalls)), class_counts)
    is_covered = []
    for _ in range(400):
        predicted = np.where(rng.random(len(y)) < np.array(recalls)[y], y, (y + 1) % len(recalls))
        predictions = np.eye(len(recalls))[predicted]
        low, high = compute_score(task, "balanced-accuracy", predictions, y, np.arange(len(y)))[0].interval
        is_covered.append(low <= np.mean(recalls) <= high)
    assert np.mean(is_covered) >= 0.9  # With two images in a class, one outcome has a probability of 9%.
