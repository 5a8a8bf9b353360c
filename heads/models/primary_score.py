"""A model's score in the metric that it was optimised for, compared with a constant predictor's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heads.metrics.statistics import Estimate, compare_paired, compute_effective_size, compute_wilson_interval
from heads.models.tasks import AnyTask, Classification, MultiLabelClassification, Regression
from heads.models.tasks.task import MetricValue

MIN_PROBABILITY = 1e-15  # Keeps the log loss finite.


@dataclass(frozen=True)
class ClassRecall:
    """The recall of one class or tag, with the counts that it is computed from."""

    label: str  # A class or a tag.
    correct_count: int
    image_count: int

    @property
    def recall(self) -> float:
        """The fraction of the images with this label that are predicted correctly."""
        return self.correct_count / self.image_count


@dataclass(frozen=True)
class PrimaryScore:
    """A model's main score, with the context needed to interpret it.

    Attributes:
        metric: The metric that the model was optimised for.
        score: The metric's `value` and 95% `interval`.
        baseline: The score of the best constant prediction. None if all labels are equal, or if the metric
            is undefined.
        better_than_baseline: Whether the model is statistically significantly better than `baseline`.
            None without a baseline.
        weakest: The class or tag with the lowest recall. None for regression.
    """

    metric: str
    score: MetricValue
    baseline: float | None
    better_than_baseline: bool | None
    weakest: ClassRecall | None

    @property
    def gain(self) -> float:
        """The improvement over `baseline`, positive if the model is better. 0 without a baseline."""
        if self.baseline is None:
            return 0.0
        change = self.score.value - self.baseline
        return -change if self.score.is_error else change


def compute_primary_score(
    task: AnyTask, metric: str, labels: Sequence[str], predictions: np.ndarray, groups: np.ndarray
) -> PrimaryScore:
    """Score `predictions`, `[N, outputs]`, against `labels`. Each group in `groups` counts once."""
    y = task.encode_labels(labels)
    score, sample_scores = compute_score(task, metric, predictions, y, groups)
    weakest = _find_weakest_class(task, labels, predictions, y)
    if len(set(labels)) < 2 or math.isnan(score.value):
        return PrimaryScore(metric, score, None, None, weakest)
    trivial_predictions = np.tile(_compute_trivial_prediction(task, y), (len(y), 1))
    baseline, baseline_sample_scores = compute_score(task, metric, trivial_predictions, y, groups)
    if score.is_error:
        # The two predictors' errors are strongly correlated, so only a paired test has any power.
        is_better = compare_paired(sample_scores, baseline_sample_scores, groups).low > 0
    else:
        is_better = score.interval[0] > baseline.value
    return PrimaryScore(metric, score, baseline.value, bool(is_better), weakest)


def compute_score(
    task: AnyTask, metric: str, predictions: np.ndarray, y: np.ndarray, groups: np.ndarray
) -> tuple[MetricValue, np.ndarray]:
    """Return the value of `metric` with its 95% interval, and `[N]` per-sample scores for paired tests.

    A higher per-sample score is better. It is NaN for a sample on which the metric is undefined.
    """
    if metric == "balanced-accuracy":
        is_correct = predictions.argmax(axis=1) == y
        weights = task.compute_sample_weights(y, metric)
        return _estimate_balanced_accuracy(is_correct, y, weights, groups), is_correct * weights * len(y)
    if metric == "log-loss":
        losses = _compute_log_losses(task, predictions, y)
        is_defined = ~np.isnan(losses)
        return Estimate.from_errors("log loss", losses[is_defined], groups[is_defined]), -losses
    return task.score_predictions(predictions, y, groups)


def _estimate_balanced_accuracy(
    is_correct: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray
) -> Estimate:
    """Return the mean recall with Wilson's interval, at Korn and Graubard's effective sample size.

    That size is the one at which a proportion has the variance of the mean recall. It is capped by Kish's,
    since a rare class whose few images are all correct shows no variance.
    """
    class_indices = np.unique(y, return_inverse=True)[1]
    recalls = np.bincount(class_indices, is_correct) / np.bincount(class_indices)
    value = float(recalls.mean())
    residuals = weights * (is_correct - recalls[class_indices])
    group_residuals = np.bincount(np.unique(groups, return_inverse=True)[1], residuals)
    variance = float(group_residuals @ group_residuals)
    effective_size = compute_effective_size(groups, weights)
    if variance > 0:
        effective_size = min(effective_size, value * (1 - value) / variance)
    return Estimate(
        "balanced accuracy",
        value,
        compute_wilson_interval(value, effective_size),
        len(y),
        compute_effective_size(groups),
    )


def _compute_log_losses(task: AnyTask, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each sample's loss: NaN for a class that the model lacks, and summed over the known tags."""
    probabilities = predictions.astype(float)
    if isinstance(task, MultiLabelClassification):
        true_probabilities = np.where(y > 0, probabilities, 1 - probabilities)
        return -np.log(np.maximum(true_probabilities, MIN_PROBABILITY)).sum(axis=1, where=y >= 0)
    true_probabilities = probabilities[np.arange(len(y)), np.maximum(y, 0)]
    return np.where(y >= 0, -np.log(np.maximum(true_probabilities, MIN_PROBABILITY)), np.nan)


def _compute_trivial_prediction(task: AnyTask, y: np.ndarray) -> np.ndarray:
    """Return the best constant prediction for `y`, `[outputs]`: the label frequencies, or the median.

    It is taken from the scored labels, so it is at least as good as one from the training labels.
    """
    if isinstance(task, Regression):
        return np.full(len(task.classes), np.median(y))
    if isinstance(task, MultiLabelClassification):
        return (y > 0).sum(axis=0) / np.maximum((y >= 0).sum(axis=0), 1)
    class_counts = task.count_by_class(y[y >= 0])
    return class_counts / max(class_counts.sum(), 1)


def _find_weakest_class(
    task: AnyTask, labels: Sequence[str], predictions: np.ndarray, y: np.ndarray
) -> ClassRecall | None:
    """Return the class or tag of lowest recall, and among equals the one with the most images."""
    if isinstance(task, Classification):
        names, class_indices = np.unique(np.array(labels, object), return_inverse=True)
        image_counts = np.bincount(class_indices)
        correct_counts = np.bincount(class_indices, predictions.argmax(axis=1) == y)
    elif isinstance(task, MultiLabelClassification):
        names = np.array(task.classes, object)
        image_counts = (y > 0).sum(axis=0)
        correct_counts = (task.apply_thresholds(predictions) & (y > 0)).sum(axis=0)
    else:
        return None
    recalls = [
        ClassRecall(name, int(correct_count), int(image_count))
        for name, correct_count, image_count in zip(names, correct_counts, image_counts, strict=True)
        if image_count
    ]
    return min(recalls, key=lambda entry: (entry.recall, -entry.image_count), default=None)
