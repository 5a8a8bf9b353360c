"""Every evaluation metric that the report shows.

The tests check these against scikit-learn. Importing it would double the run time of `cocktail compare`.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from featurestore.base.text import sort_classes
from heads.metrics.ranking import count_positives_by_threshold
from heads.metrics.statistics import Estimate, Score
from heads.models.primary_score import MIN_PROBABILITY
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression
from heads.models.tasks.classification import Classification

CALIBRATION_BINS = 15
_CALIBRATION_SIMULATION_COUNT = 200
_COVERAGE_THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class ClassScores:
    """The metrics of one class against the rest."""

    label: str
    photos: int  # The number of images of this class.
    precision: float | None  # None if the class was never predicted.
    recall: float | None  # None if the class has no images, as is `f1`.
    f1: float | None
    # These two measure a ranking, so they are None unless there are both positive and negative images.
    average_precision: float | None
    roc_auc: float | None


@dataclass(frozen=True)
class Coverage:
    """One point of the accuracy-coverage curve."""

    threshold: float
    coverage: float  # The fraction of images whose top probability reaches `threshold`.
    score: Score  # The accuracy on those images.


@dataclass(frozen=True)
class Evaluation:
    """The metrics of a single-label classifier on a set of labelled images.

    Attributes:
        score: The top-1 accuracy.
        top5: The top-5 accuracy.
        balanced_accuracy: The mean recall over the classes that have images.
        log_loss: The mean negative log probability of the true class.
        log_loss_photos: The number of images in `log_loss`. Images of a class that the model lacks are
            excluded, because their loss would be infinite.
        calibration_error: The expected calibration error (ECE) of the top probability.
        calibration_floor: The ECE that a perfectly calibrated model would have with these confidences.
        average_precision: The mean over the classes for which it is defined. A class that the model lacks
            counts as 0.
        roc_auc: The mean one-vs-rest ROC AUC over the classes for which it is defined. A class that the
            model lacks is excluded.
        classes: The metrics of each class.
        coverage: The coverage and accuracy at several confidence thresholds.
        confused: `(label, predicted label, count)` for each kind of error, most frequent first.
    """

    score: Score
    top5: Score
    balanced_accuracy: float
    log_loss: float
    log_loss_photos: int
    calibration_error: float
    calibration_floor: float
    average_precision: float | None
    roc_auc: float | None
    classes: list[ClassScores] = field(repr=False)
    coverage: list[Coverage] = field(repr=False)
    confused: list[tuple[str, str, int]] = field(repr=False)


@dataclass(frozen=True)
class TagScores(ClassScores):
    """The metrics of one tag, and its decision threshold."""

    threshold: float


@dataclass(frozen=True)
class MultiLabelEvaluation:
    """The metrics of a multi-label classifier.

    Attributes:
        score: The mean average precision, over the tags with both positive and negative images.
        f1: The micro-averaged F1.
        macro_f1: The mean F1 over the tags that have a positive image.
        exact: The fraction of images on which every known tag is predicted correctly.
        calibration_error: The expected calibration error over all known tags.
        roc_auc: The mean over the tags for which it is defined.
        tags: The metrics of each tag.
    """

    score: Estimate
    f1: Estimate
    macro_f1: Estimate
    exact: Score
    calibration_error: float
    roc_auc: float | None
    tags: list[TagScores] = field(repr=False)


@dataclass(frozen=True)
class RegressionEvaluation:
    """The metrics of a regression model.

    Attributes:
        score: The mean absolute error.
        rmse: The root mean squared error.
        r2: The coefficient of determination. None if all labels are equal.
        covered: The fraction of images whose prediction interval contains their label.
        width: The mean width of the prediction intervals.
    """

    score: Estimate
    rmse: Estimate
    r2: Estimate | None
    covered: Score
    width: float


AnyEvaluation = Evaluation | MultiLabelEvaluation | RegressionEvaluation


def get_label_scores(evaluation: AnyEvaluation) -> Sequence[ClassScores]:
    """Return the metrics of each class or tag. The result is empty for regression."""
    if isinstance(evaluation, RegressionEvaluation):
        return ()
    return evaluation.tags if isinstance(evaluation, MultiLabelEvaluation) else evaluation.classes


def compute_evaluation(
    task: AnyTask, labels: list[str], predictions: np.ndarray, groups: np.ndarray
) -> AnyEvaluation:
    """Return all of the task's metrics for `predictions`, `[N, classes]`, against `labels`.

    Samples with the same ID in `groups` count as one observation in the confidence intervals.
    """
    if isinstance(task, MultiLabelClassification):
        return _evaluate_tags(task, task.encode_labels(labels), predictions, groups)
    if isinstance(task, Regression):
        return _evaluate_regression(task, task.encode_labels(labels), predictions, groups)
    return _evaluate_classes(task, labels, predictions, groups)


def _evaluate_tags(
    task: MultiLabelClassification, y: np.ndarray, probabilities: np.ndarray, groups: np.ndarray
) -> MultiLabelEvaluation:
    is_known = y >= 0
    is_positive = y > 0
    is_predicted = task.apply_thresholds(probabilities) & is_known
    tags = []
    for i, (tag, mask) in enumerate(zip(task.classes, is_known.T, strict=True)):
        scores = _compute_class_scores(
            tag, is_positive[mask, i], is_predicted[mask, i], probabilities[mask, i]
        )
        tags.append(TagScores(**vars(scores), threshold=task.thresholds[i]))
    # F1 = 2 * true positives / (predicted positives + actual positives).
    numerators = 2.0 * (is_predicted & is_positive)
    denominators = is_predicted + is_positive.astype(float)
    has_positives = is_positive.any(axis=0)
    ece = _compute_calibration_error(probabilities[is_known], is_positive[is_known]) if is_known.any() else 0
    return MultiLabelEvaluation(
        score=task.score_predictions(probabilities, y, groups)[0],
        f1=_estimate_mean_ratio(
            "F1", numerators.sum(axis=1, keepdims=True), denominators.sum(axis=1, keepdims=True), groups
        ),
        macro_f1=_estimate_mean_ratio(
            "macro F1", numerators[:, has_positives], denominators[:, has_positives], groups
        ),
        exact=Score.from_mask((is_predicted == is_positive).all(axis=1), groups),
        calibration_error=ece,
        roc_auc=_average_defined(scores.roc_auc for scores in tags),
        tags=tags,
    )


def _estimate_mean_ratio(
    name: str, numerators: np.ndarray, denominators: np.ndarray, groups: np.ndarray
) -> Estimate:
    """Return the mean over columns of a ratio of column sums, linearised per sample for its interval."""
    totals = np.maximum(denominators.sum(axis=0), 1)
    ratios = numerators.sum(axis=0) / totals
    linearised = ratios + len(numerators) * (numerators - ratios * denominators) / totals
    return Estimate.from_sample_scores(name, linearised.sum(axis=1) / max(len(ratios), 1), groups)


def _evaluate_regression(
    task: Regression, y: np.ndarray, predictions: np.ndarray, groups: np.ndarray
) -> RegressionEvaluation:
    squared_errors = np.square(predictions[:, 0] - y)
    squared_deviations = np.square(y - y.mean())
    mse = Estimate.from_errors("RMSE", squared_errors, groups)
    r2 = None
    if squared_deviations.any():
        # 1 - R² is a ratio of two means, which is linearised per sample for its interval.
        ratio = squared_errors.sum() / squared_deviations.sum()
        linearised = ratio + (squared_errors - ratio * squared_deviations) / squared_deviations.mean()
        unexplained = Estimate.from_errors("R²", linearised, groups)
        low, high = unexplained.interval
        r2 = replace(unexplained, value=1 - unexplained.value, interval=(1 - high, 1 - low), is_error=False)
    return RegressionEvaluation(
        score=task.score_predictions(predictions, y, groups)[0],
        rmse=replace(mse, value=math.sqrt(mse.value), interval=tuple(map(math.sqrt, mse.interval))),
        r2=r2,
        covered=Score.from_mask(task.is_in_interval(predictions, y), groups),
        width=float(np.mean(predictions[:, 2] - predictions[:, 1])),
    )


def _evaluate_classes(
    task: Classification, labels: list[str], probabilities: np.ndarray, groups: np.ndarray
) -> Evaluation:
    y = task.encode_labels(labels)
    predicted = probabilities.argmax(axis=1)
    confidence = probabilities.max(axis=1)
    is_correct = predicted == y
    known_indices = np.flatnonzero(y >= 0)
    true_probabilities = probabilities[known_indices, y[known_indices]]
    total_loss = -float(np.log(np.maximum(true_probabilities, MIN_PROBABILITY)).sum())
    classes = [
        _compute_class_scores(label, y == i, predicted == i, probabilities[:, i])
        for i, label in enumerate(task.classes)
    ]
    missing_class_counts = Counter(labels[i] for i in np.flatnonzero(y < 0))
    classes += [
        ClassScores(
            label=label,
            photos=missing_class_counts[label],
            precision=None,
            recall=0.0,
            f1=0.0,
            average_precision=0.0,
            roc_auc=None,
        )
        for label in sort_classes(missing_class_counts)
    ]
    recalls = [scores.recall for scores in classes if scores.recall is not None]
    confusions = Counter((labels[i], task.classes[predicted[i]]) for i in np.flatnonzero(~is_correct))
    # Outcomes of a perfectly calibrated model with the same confidences.
    simulations = np.random.default_rng(0).random((_CALIBRATION_SIMULATION_COUNT, len(y))) < confidence
    simulated_errors = [_compute_calibration_error(confidence, outcomes) for outcomes in simulations]
    top5 = np.argsort(-probabilities, axis=1, kind="stable")[:, :5]
    curve = [
        compute_coverage_at_threshold(threshold, confidence, is_correct, groups)
        for threshold in _COVERAGE_THRESHOLDS
    ]
    return Evaluation(
        score=Score.from_mask(is_correct, groups),
        top5=Score.from_mask((top5 == y[:, None]).any(axis=1), groups),
        balanced_accuracy=float(np.mean(recalls)),
        log_loss=total_loss / max(len(true_probabilities), 1),
        log_loss_photos=len(true_probabilities),
        calibration_error=_compute_calibration_error(confidence, is_correct),
        calibration_floor=float(np.mean(simulated_errors)),
        average_precision=_average_defined(scores.average_precision for scores in classes),
        roc_auc=_average_defined(scores.roc_auc for scores in classes),
        classes=classes,
        coverage=[point for point in curve if point],
        confused=[(label, prediction, count) for (label, prediction), count in confusions.most_common()],
    )


def compute_coverage_at_threshold(
    threshold: float, confidence: np.ndarray, is_correct: np.ndarray, groups: np.ndarray
) -> Coverage | None:
    """Return the coverage and accuracy at `threshold`, or None if no sample's `confidence` reaches it."""
    is_accepted = confidence >= threshold
    if not is_accepted.any():
        return None
    score = Score.from_mask(is_correct[is_accepted], groups[is_accepted])
    return Coverage(threshold, float(is_accepted.mean()), score)


def _compute_calibration_error(confidence: np.ndarray, is_correct: np.ndarray) -> float:
    """Return the expected calibration error: the mean of |accuracy - confidence| in bins of equal width."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, is_correct - confidence)).sum() / len(is_correct))


def _compute_class_scores(
    label: str, is_positive: np.ndarray, is_predicted: np.ndarray, scores: np.ndarray
) -> ClassScores:
    positive_count = int(is_positive.sum())
    predicted_count = int(is_predicted.sum())
    correct_count = int((is_positive & is_predicted).sum())
    average_precision, roc_auc = _compute_ranking_metrics(scores, is_positive)
    return ClassScores(
        label=label,
        photos=positive_count,
        precision=correct_count / predicted_count if predicted_count else None,
        recall=correct_count / positive_count if positive_count else None,
        f1=2 * correct_count / (positive_count + predicted_count) if positive_count else None,
        average_precision=average_precision,
        roc_auc=roc_auc,
    )


def _compute_ranking_metrics(
    scores: np.ndarray, is_positive: np.ndarray
) -> tuple[float | None, float | None]:
    """Return the average precision and the ROC AUC of `scores`, or None for both if they are undefined."""
    if is_positive.all() or not is_positive.any():
        return None, None
    counts = count_positives_by_threshold(scores, is_positive)
    return counts.compute_average_precision(), counts.compute_roc_auc()


def _average_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
