import numpy as np
import pytest
from scipy.special import softmax as scipy_softmax
from scipy.stats import binomtest, ttest_rel
from sklearn import metrics

from featurestore.dataset.records import ImageRecord
from heads.fused.export.network import build_keras_predictions
from heads.metrics.statistics import Score, compare_paired
from heads.models.calibration import fit_calibration
from heads.models.keras_losses import build_keras_loss
from heads.models.tasks.classification import Classification
from heads.sweeps.predictions import LabelledPredictions

TASK = Classification(tuple("0123456"))
softmax = TASK.compute_predictions


def sample_labels(logits, seed=0):
    return (logits + np.random.default_rng(seed).gumbel(size=logits.shape)).argmax(axis=1)


LOGITS = np.random.default_rng(1).normal(0, 2, (5000, 7)).astype("f4")
UNIFORM_WEIGHTS = np.full(5000, 1 / 5000)


@pytest.mark.parametrize(("correct", "total"), [(0, 1), (10, 10), (750, 800)])
def test_intervals_equal_scipy(correct, total):
    expected = binomtest(correct, total).proportion_ci(method="wilson")
    assert Score(correct, total).interval == pytest.approx(tuple(expected), abs=1e-6)


def test_paired_comparisons_equal_scipy():
    for wins, losses in np.ndindex(12, 16):
        is_correct, reference = np.array(
            [(True, False)] * wins + [(False, True)] * losses + [(True, True)] * 50
        ).T
        result = compare_paired(is_correct, reference)
        assert result.measurable == (losses != wins and binomtest(wins, wins + losses).pvalue < 0.05)
        assert result.low < result.mean == pytest.approx((wins - losses) / len(is_correct))
        assert result.mean < result.high
    a, b = LOGITS[:30, :2].T.astype(float)
    assert (compare_paired(a, b).low, compare_paired(a, b).high) == pytest.approx(
        ttest_rel(a, b).confidence_interval()
    )


@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_calibration_finds_the_true_temperature_and_priors(scale):
    priors = np.linspace(-2, 2, 7, dtype="f4")
    calibration = fit_calibration(
        TASK,
        [LOGITS * scale],
        sample_labels(LOGITS + priors),
        log_priors=priors,
        sample_weights=UNIFORM_WEIGHTS,
    )
    assert (calibration.weights[0] * scale, calibration.prior_weight) == pytest.approx((1, 1), rel=0.07)


def test_ensemble_weights_match_each_members_contribution():
    other = LOGITS[::-1]
    uninformative = np.roll(LOGITS, 1, axis=0)
    calibration = fit_calibration(
        TASK,
        [LOGITS, other, uninformative],
        sample_labels(LOGITS + other / 2),
        log_priors=np.zeros(7, "f4"),
        sample_weights=UNIFORM_WEIGHTS,
        individual_weights=[1, 1, 1],
    )
    assert calibration.weights == pytest.approx((1, 0.5, 0), abs=0.05)


def test_perfect_accuracy_does_not_give_probability_one():
    (weight,) = fit_calibration(
        Classification(("a", "b")),
        [np.eye(2, dtype="f4")],
        np.arange(2),
        log_priors=np.zeros(2, "f4"),
        sample_weights=np.full(2, 0.5),
    ).weights
    assert softmax(np.array([[weight, 0]]))[0, 0] < 0.9


def make_predictions(probabilities, y):
    return LabelledPredictions(
        TASK, [ImageRecord(str(i), str(label)) for i, label in enumerate(y)], probabilities
    )


def test_metrics_equal_scikit_learn():
    probabilities = softmax(LOGITS.round(1)[np.arange(5000) % 900] + np.arange(7) / 1e3)
    y = sample_labels(LOGITS[np.arange(5000) % 900])
    result = make_predictions(probabilities, y).evaluation
    predicted = probabilities.argmax(axis=1)
    assert result.score.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    assert result.top5.accuracy == pytest.approx(metrics.top_k_accuracy_score(y, probabilities, k=5))
    assert result.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert result.log_loss == pytest.approx(metrics.log_loss(y, probabilities))
    expected = (
        *metrics.precision_recall_fscore_support(y, predicted),
        metrics.average_precision_score(y, probabilities, average=None),
    )
    rows = [(c.precision, c.recall, c.f1, c.photos, c.average_precision) for c in result.classes]
    np.testing.assert_allclose(np.transpose(rows), expected)
    matrix = metrics.confusion_matrix(y, predicted)
    assert all(matrix[int(label), int(prediction)] == n for label, prediction, n in result.confused)
    is_accepted = probabilities.max(axis=1) >= 0.9
    assert result.coverage[4].coverage == is_accepted.mean()
    assert result.coverage[4].score == Score.from_mask((predicted == y)[is_accepted])


def test_calibration_error_separates_overconfidence_from_sampling_noise():
    calibrated, overconfident = (
        make_predictions(softmax(LOGITS * k), sample_labels(LOGITS)).evaluation for k in (1, 3)
    )
    assert calibrated.calibration_error == pytest.approx(calibrated.calibration_floor, abs=0.01)
    gap = softmax(LOGITS * 3).max(axis=1).mean() - overconfident.score.accuracy
    assert overconfident.calibration_error == pytest.approx(gap, abs=0.005)
    assert gap > 0.15


@pytest.mark.parametrize("smoothing", [0, 0.2])
def test_numpy_and_keras_predictions_and_losses_match(smoothing):
    logits = LOGITS[:50]
    y = sample_labels(logits)
    targets = TASK.make_targets(y, smoothing)
    losses, gradients = TASK.compute_losses(logits, targets)
    probabilities = gradients + targets
    for expected in (
        scipy_softmax(logits, axis=1),
        TASK.compute_predictions(logits),
        build_keras_predictions(TASK, logits).numpy(),
    ):
        np.testing.assert_allclose(probabilities, expected, atol=1e-6)
    assert losses.mean() == pytest.approx(
        float(build_keras_loss(TASK, smoothing)(TASK.make_targets(y), logits))
    )
    assert TASK.encode_labels(["3", "x", "y", "x"]).tolist() == [3, -1, -2, -1]
