"""Multi-label classification with a sigmoid for each tag. `y` is int8 `[N, tags]`: 1, 0, or -1 if unknown."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from featurestore.base.labels import TAGS, decode_tags
from featurestore.base.text import sort_classes
from heads.metrics.ranking import compute_best_f1, compute_map_pseudovalues, find_rankable_tags
from heads.metrics.statistics import Estimate
from heads.models.tasks.task import Task, ValidationScores

# Gaussian priors (1 / variance) that keep each tag's slope and bias near the calibration that all share.
_SLOPE_PRECISION = 1 / 0.3**2
_BIAS_PRECISION = 1 / 1.0**2
_NEWTON_STEPS = 8
_MIN_SLOPE = 0.05
_MIN_THRESHOLD = 0.05


class MultiLabelClassification(Task, frozen=True, tag=TAGS):
    """Each sample has any number of tags. `Task` documents the methods."""

    # One value for each tag, set by `fit_postprocessing`.
    slopes: tuple[float, ...] = ()
    biases: tuple[float, ...] = ()
    thresholds: tuple[float, ...] = ()  # A tag is predicted if its probability reaches its threshold.

    metrics: ClassVar = ("mean-average-precision", "log-loss")
    max_prior_weight: ClassVar = 3.0

    @staticmethod
    def from_labels(labels: Sequence[str]) -> "MultiLabelClassification":
        """Return a task whose classes are the tags that are present in any of `labels`."""
        return MultiLabelClassification(
            tuple(sort_classes({tag for label in set(labels) for tag in decode_tags(label)[0]}))
        )

    def encode_labels(self, labels: Sequence[str]) -> np.ndarray:
        column_by_tag = {tag: column for column, tag in enumerate(self.classes)}
        y = np.zeros((len(labels), self.output_count), "i1")
        for index, label in enumerate(labels):
            present, unknown = decode_tags(label)
            y[index, [column_by_tag[tag] for tag in present if tag in column_by_tag]] = 1
            y[index, [column_by_tag[tag] for tag in unknown if tag in column_by_tag]] = -1
        return y

    def get_learnable_mask(self, y: np.ndarray) -> np.ndarray:
        return y.max(axis=1, initial=-1) >= 0

    def compute_strata(self, y: np.ndarray) -> np.ndarray:
        """Return a stratum for each sample's rarest tag. Samples with no tag share one stratum."""
        order = np.argsort((y > 0).sum(axis=0), kind="stable")
        rarest = np.column_stack([y[:, order] > 0, np.ones(len(y), bool)]).argmax(axis=1)
        return np.unique(rarest, return_inverse=True)[1]

    def make_targets(self, y: np.ndarray, smoothing: float = 0) -> np.ndarray:
        return np.array([smoothing / 2, 1 - smoothing / 2, -1], "f4")[y]

    def compute_losses(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        is_known = targets >= 0
        losses = np.log1p(np.exp(-np.minimum(abs(logits), 30))) + np.maximum(logits, 0) - targets * logits
        return (losses * is_known).sum(axis=1), (compute_sigmoid(logits) - targets) * is_known

    def compute_hessian_products(
        self, gradients: np.ndarray, targets: np.ndarray, vectors: np.ndarray
    ) -> np.ndarray:
        probabilities = (gradients + targets) * (targets >= 0)
        return probabilities * (1 - probabilities) * vectors

    def compute_logit_offsets(self, y: np.ndarray) -> np.ndarray:
        return np.log(((y > 0).sum(axis=0) + 0.5) / ((y == 0).sum(axis=0) + 0.5)).astype("f4")

    def fit_postprocessing(self, logits: np.ndarray, y: np.ndarray) -> "MultiLabelClassification":
        """Return the task with each tag's Platt scaling and threshold fitted on held-out `logits`.

        For calibrated probabilities, the F1-optimal threshold is half the optimal F1. That has far less
        variance than selecting the best threshold among a few held-out probabilities.
        """
        slopes, biases = _fit_platt_scaling(logits, y)
        optimal_thresholds = np.maximum(compute_best_f1(logits, y) / 2, _MIN_THRESHOLD)
        thresholds = np.where((y > 0).any(axis=0), optimal_thresholds, 0.5)
        return replace(
            self,
            slopes=tuple(slopes.round(4).tolist()),
            biases=tuple(biases.round(4).tolist()),
            thresholds=tuple(thresholds.round(4).tolist()),
        )

    def compute_predictions(self, logits: np.ndarray) -> np.ndarray:
        return compute_sigmoid(logits * np.array(self.slopes or 1, "f4") + np.array(self.biases or 0, "f4"))

    def apply_thresholds(self, predictions: np.ndarray) -> np.ndarray:
        """Return a mask of the probabilities in `predictions` that reach their tag's threshold."""
        return predictions >= np.array(self.thresholds or 0.5)

    def score_logits(
        self, logits: np.ndarray, y: np.ndarray, metric: str, groups: np.ndarray
    ) -> ValidationScores:
        # The gradients are the residuals: probability - target.
        losses, residuals = self.compute_losses(logits, self.make_targets(y))
        score, sample_scores = self.score_predictions(logits, y, groups)
        if metric == "log-loss":
            sample_scores = -losses.astype(float)
        # A soft F1: 1 - errors / (predicted positives + actual positives).
        mean_denominator = max((residuals.sum() + 2 * (y > 0).sum()) / len(y), 1e-6)
        return ValidationScores(
            score=score,
            is_correct=losses <= np.median(losses),
            sample_scores=sample_scores,
            soft_scores=1 - abs(residuals).sum(axis=1) / mean_denominator,
            balanced_accuracy=math.nan,
            log_loss=float(losses.mean()),
        )

    def score_predictions(
        self, predictions: np.ndarray, y: np.ndarray, groups: np.ndarray
    ) -> tuple[Estimate, np.ndarray]:
        sample_scores = compute_map_pseudovalues(predictions, y)
        if not find_rankable_tags(y).any():
            return Estimate.make_undefined("mean average precision", groups), sample_scores
        return Estimate.from_sample_scores("mean average precision", sample_scores, groups), sample_scores

    def list_predicted_tags(self, prediction: np.ndarray) -> list[str]:
        """Return the tags that reach their threshold in one sample's `prediction`, most probable first."""
        order = np.argsort(-prediction, kind="stable")
        return [self.classes[tag] for tag in order[self.apply_thresholds(prediction)[order]]]


def _fit_platt_scaling(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `[tags]` slopes and biases, by Newton's method. The priors keep a rare tag's near 1 and 0."""
    x = logits.astype(float)
    is_positive = y > 0
    is_known = y >= 0
    slopes = np.ones(y.shape[1])
    biases = np.zeros(y.shape[1])
    for _ in range(_NEWTON_STEPS):
        p = compute_sigmoid(x * slopes + biases)
        residuals = (p - is_positive) * is_known
        curvatures = p * (1 - p) * is_known
        slope_gradient = (residuals * x).sum(axis=0) + _SLOPE_PRECISION * (slopes - 1)
        bias_gradient = residuals.sum(axis=0) + _BIAS_PRECISION * biases
        # Each tag's Hessian is [[a, b], [b, c]].
        a = (curvatures * x * x).sum(axis=0) + _SLOPE_PRECISION
        b = (curvatures * x).sum(axis=0)
        c = curvatures.sum(axis=0) + _BIAS_PRECISION
        determinant = a * c - b * b
        slope_step = (c * slope_gradient - b * bias_gradient) / determinant
        bias_step = (a * bias_gradient - b * slope_gradient) / determinant
        # Far from the optimum, a full step overshoots.
        damping = np.maximum(1, np.maximum(2 * abs(slope_step), abs(bias_step)))
        slopes = np.maximum(slopes - slope_step / damping, _MIN_SLOPE)
        biases = biases - bias_step / damping
    return slopes, biases


def compute_sigmoid(x: np.ndarray) -> np.ndarray:
    """Return the logistic function of `x`. SciPy's is not used, so that `predict` does not import SciPy."""
    return 1 / (1 + np.exp(-x.clip(-50, 50)))
