"""Regression. `y` holds the numeric labels, and the single logit is the label, deskewed and standardised."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import msgspec
import numpy as np
from msgspec.structs import replace

from featurestore.base.labels import NUMBER
from featurestore.base.quantiles import QUANTILE_BIN_COUNT, compute_quantile_bins
from heads.metrics.statistics import Estimate
from heads.models.tasks.task import Task, ValidationScores

INTERVAL_COVERAGE = 0.9  # The fraction of labels that prediction intervals should contain.
_MIN_SKEWNESS = 0.3  # Labels with less quantile skewness are not transformed.
_ASINH_SCALE_FRACTIONS = (1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)  # Of the interdecile range.
# Outliers lie this many interdecile ranges beyond the outer deciles: 6.4 standard deviations, if normal.
_OUTLIER_DISTANCE = 2
_MIN_SAMPLES_FOR_OUTLIERS = 10  # With fewer, the deciles are too uncertain to call any value an outlier.
_MIN_SATURATED_FRACTION = 0.01  # If this fraction of the labels equals an extreme, that is a hard limit.
_BOUND_MARGIN = 0.25  # How far predictions may extrapolate, as a fraction of the labels' range.
_SMALL_SAMPLE_MARGIN = 5  # Divided by the number of labels, it exceeds _BOUND_MARGIN if they are under 20.
HUBER_DELTA = 0.1  # In standard deviations. The pseudo-Huber loss is quadratic within it, linear beyond.
_CALIBRATION_PARAMETER_COUNT = 3  # A scale, a shift, and the choice among heads.
_MAX_HALF_WIDTH = 1e3  # In standard deviations. Such an interval is the whole range that the bounds allow.
_MAX_CLOSE_DISTANCE = 0.25  # In standard deviations.


class Regression(Task, frozen=True, tag=NUMBER):
    """Each sample has a numeric label. `Task` documents the methods.

    Skewed labels are transformed to asinh((y - origin) / asinh_scale), which behaves like their logarithm.
    """

    origin: float = 0
    # The asinh scale, or 0 for no transform.
    asinh_scale: float = msgspec.field(default=0, name="pivot")
    centre: float = 0  # The mean of the transformed labels.
    spread: float = 1  # Their standard deviation.
    bounds: tuple[float, float] = (-1e9, 1e9)  # Predictions are clipped to these logits.
    # Labels outside these bounds are excluded as outliers.
    outlier_bounds: tuple[float, float] = msgspec.field(default=(-1e30, 1e30), name="fences")
    # The mean absolute error of always predicting the median.
    baseline_error: float = msgspec.field(default=1, name="usual_error")
    # The conformal half-width, in logits. `fit_postprocessing` sets it.
    half_width: float = msgspec.field(default=_MAX_HALF_WIDTH, name="reach")

    metrics: ClassVar = ("mean-absolute-error",)
    output_name: ClassVar = "values"
    max_prior_weight: ClassVar = 10.0

    @staticmethod
    def from_labels(labels: Sequence[str]) -> "Regression":
        """Return a task whose transform, outlier bounds and standardisation are fitted to `labels`."""
        task = Regression(("value", "low", "high"))
        y = task.encode_labels(labels)
        task = _fit_asinh_transform(task, y)
        transformed = task.convert_to_logits(y)
        # The distinct values count too. Otherwise, if most labels are 0, all the others would be outliers.
        samples = (transformed, np.unique(transformed))
        low = min(np.quantile(sample, 0.1, method="higher") for sample in samples)
        high = max(np.quantile(sample, 0.9, method="lower") for sample in samples)
        if high > low and len(y) >= _MIN_SAMPLES_FOR_OUTLIERS:
            margins = _OUTLIER_DISTANCE * (high - low) * np.array([-1, 1])
            outlier_bounds = task.convert_to_values(np.array([low, high]) + margins)
            task = replace(task, outlier_bounds=(float(outlier_bounds[0]), float(outlier_bounds[1])))
        return _fit_standardisation(task, y[task.get_learnable_mask(y)])

    def list_alternatives(self, y: np.ndarray) -> list["Regression"]:
        """Return variants with no transform or a weaker one: skew may come from the images, not the scale."""
        if not self.asinh_scale:
            return []
        asinh_scales = [0, self.asinh_scale * 10, self.asinh_scale * 100]
        return [
            _fit_standardisation(replace(self, asinh_scale=scale, centre=0, spread=1), y)
            for scale in asinh_scales
        ]

    @property
    def output_count(self) -> int:
        return 1

    def convert_to_logits(self, y: np.ndarray) -> np.ndarray:
        """Return the labels `y`, transformed and standardised."""
        transformed = np.arcsinh((y - self.origin) / self.asinh_scale) if self.asinh_scale else y
        return (transformed - self.centre) / self.spread

    def convert_to_values(self, logits: np.ndarray) -> np.ndarray:
        """Return `logits` in the labels' units. This is the inverse of `convert_to_logits`."""
        transformed = logits.astype(float) * self.spread + self.centre
        if not self.asinh_scale:
            return transformed
        return np.sinh(transformed.clip(-80, 80)) * self.asinh_scale + self.origin

    def encode_labels(self, labels: Sequence[str]) -> np.ndarray:
        return np.array(list(map(float, labels)))

    def get_learnable_mask(self, y: np.ndarray) -> np.ndarray:
        return (y >= self.outlier_bounds[0]) & (y <= self.outlier_bounds[1])

    def compute_strata(self, y: np.ndarray) -> np.ndarray:
        """Return each label's quantile bin. With too few labels, all are in one bin."""
        bins = compute_quantile_bins(y)
        if len(y) < 2 * QUANTILE_BIN_COUNT:
            bins = np.zeros_like(bins)
        return np.unique(bins, return_inverse=True)[1]

    def make_targets(self, y: np.ndarray, smoothing: float = 0) -> np.ndarray:
        return self.convert_to_logits(y).astype("f4")[:, None]

    def compute_residuals(self, logits: Any, targets: Any, ops: Any = np) -> Any:
        """Return `logits - targets`, using `ops`, which is NumPy or `keras.ops`.

        Predictions are clipped, so a logit beyond a bound has no residual if its target is at that bound.
        """
        low = self.bounds[0] + 1e-4
        high = self.bounds[1] - 1e-4
        residuals = ops.where(targets <= low, ops.maximum(logits - targets, 0), logits - targets)
        return ops.where(targets >= high, ops.minimum(residuals, 0), residuals)

    def compute_losses(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        residuals = self.compute_residuals(logits, targets)
        magnitudes = np.sqrt(np.square(residuals) + HUBER_DELTA**2)
        return magnitudes[:, 0] - HUBER_DELTA, residuals / magnitudes

    def compute_hessian_products(
        self, gradients: np.ndarray, targets: np.ndarray, vectors: np.ndarray
    ) -> np.ndarray:
        # The gradient is r / m, for the residual r and m² = r² + δ². Its derivative is δ² / m³, where
        # δ² / m² = 1 - gradient². Beyond a bound, where the residual is clipped to 0, the loss is flat.
        curvatures = (1 - np.square(gradients)) ** 1.5 / HUBER_DELTA
        return curvatures * (gradients != 0) * vectors

    def compute_logit_offsets(self, y: np.ndarray) -> np.ndarray:
        return np.ones(1, "f4")

    def compute_baseline_logits(self, y: np.ndarray) -> np.ndarray:
        return np.median(self.make_targets(y), axis=0)

    def fit_postprocessing(self, logits: np.ndarray, y: np.ndarray) -> "Regression":
        """Return the task with the half-width of its intervals fitted on held-out `logits`."""
        residuals = abs(self.compute_residuals(logits, self.make_targets(y))[:, 0])
        return replace(self, half_width=_compute_half_width(residuals))

    def compute_predictions(self, logits: np.ndarray) -> np.ndarray:
        """Return `[N, 3]`: the predicted value, and the lower and upper bounds of its interval."""
        return self.convert_to_values(np.clip(logits + self.half_width * np.array([0, -1, 1]), *self.bounds))

    def score_logits(
        self, logits: np.ndarray, y: np.ndarray, metric: str, groups: np.ndarray
    ) -> ValidationScores:
        score, sample_scores = self.score_predictions(self.compute_predictions(logits), y, groups)
        losses, _ = self.compute_losses(logits, self.make_targets(y))
        return ValidationScores(
            score=score,
            is_correct=sample_scores >= np.median(sample_scores),
            sample_scores=sample_scores,
            soft_scores=1 + sample_scores,
            balanced_accuracy=math.nan,
            log_loss=float(losses.mean()),
        )

    def score_predictions(
        self, predictions: np.ndarray, y: np.ndarray, groups: np.ndarray
    ) -> tuple[Estimate, np.ndarray]:
        """Return the mean absolute error, and the negated errors relative to always predicting the median."""
        errors = abs(predictions[:, 0] - y)
        return Estimate.from_errors("mean absolute error", errors, groups), -errors / self.baseline_error

    def is_in_interval(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return an `[N]` mask of the labels that are inside their prediction interval."""
        # An interval that ends at a bound must contain a label at that bound, despite rounding.
        tolerance = 1e-5 * (self.baseline_error + abs(y))
        return (predictions[:, 1] - tolerance <= y) & (y <= predictions[:, 2] + tolerance)

    def is_close(self, predictions: np.ndarray, other_predictions: np.ndarray) -> np.ndarray:
        """Return an `[N]` mask of the samples whose two predicted values differ negligibly."""
        distances = abs(
            self.convert_to_logits(predictions[:, 0]) - self.convert_to_logits(other_predictions[:, 0])
        )
        return distances < _MAX_CLOSE_DISTANCE


def _compute_half_width(residuals: np.ndarray) -> float:
    """Return the half-width that covers INTERVAL_COVERAGE of new residuals, from `[N]` held-out ones.

    `residuals` are absolute. The result is their conformal quantile, which needs N >= 9. Below that, it is
    Student's prediction interval. Calibration was fitted on these same samples, so both are widened for the
    parameters that it used.
    """
    from scipy.special import stdtrit

    sample_count = len(residuals)
    if sample_count <= _CALIBRATION_PARAMETER_COUNT:
        return _MAX_HALF_WIDTH  # So few samples can be fitted exactly, and give no estimate of the error.
    degrees_of_freedom = sample_count - _CALIBRATION_PARAMETER_COUNT
    inflation = math.sqrt((sample_count + _CALIBRATION_PARAMETER_COUNT) / degrees_of_freedom)
    rank = math.ceil(INTERVAL_COVERAGE * (sample_count + 1))
    if rank <= sample_count:
        return inflation * float(np.sort(residuals)[rank - 1])
    t_quantile = float(stdtrit(degrees_of_freedom, (1 + INTERVAL_COVERAGE) / 2))
    return inflation * t_quantile * math.sqrt(np.square(residuals).mean())


def _fit_asinh_transform(task: Regression, y: np.ndarray) -> Regression:
    """Return `task` with the transform that minimises the skewness of `y`, if that at least halves it.

    Skewness is measured on quantiles, which are robust to outliers.
    """
    p2, p10, p50, p90, p98 = np.quantile(y, [0.02, 0.1, 0.5, 0.9, 0.98]).tolist()

    def compute_skewness(candidate: Regression) -> float:
        low, median, high = candidate.convert_to_logits(np.array([p10, p50, p90])).tolist()
        return (high + low - 2 * median) / (high - low) if high > low else 0

    skewness = compute_skewness(task)
    if abs(skewness) < _MIN_SKEWNESS:
        return task
    # The origin is the end of the range where the labels are dense, limited in case it is an outlier.
    span = p90 - p10
    origin = max(p2, p10 - span / 4) if skewness > 0 else min(p98, p90 + span / 4)
    candidates = (
        replace(task, origin=origin, asinh_scale=span * fraction) for fraction in _ASINH_SCALE_FRACTIONS
    )
    best = min(candidates, key=lambda candidate: abs(compute_skewness(candidate)))
    return best if abs(compute_skewness(best)) < abs(skewness) / 2 else task


def _fit_standardisation(task: Regression, y: np.ndarray) -> Regression:
    """Return `task` with `centre`, `spread`, `baseline_error` and `bounds` fitted to `y`."""
    transformed = task.convert_to_logits(y)
    task = replace(
        task,
        centre=float(transformed.mean()),
        spread=float(transformed.std()) or 1,
        baseline_error=float(abs(y - np.median(y)).mean()) or 1,
    )
    return replace(task, bounds=_compute_prediction_bounds(task, y))


def _compute_prediction_bounds(task: Regression, y: np.ndarray) -> tuple[float, float]:
    """Return the logits that predictions are clipped to: the range of `y`, plus a margin.

    An extreme that many labels share is a hard limit, as with grades. So is zero, if no label is negative.
    """
    low, high, zero = task.convert_to_logits(np.array([y.min(), y.max(), 0])).tolist()
    # The range of a small sample greatly underestimates that of its distribution.
    margin = max(_BOUND_MARGIN, _SMALL_SAMPLE_MARGIN / len(y)) * (high - low)
    min_saturated_count = max(3, _MIN_SATURATED_FRACTION * len(y))
    if (y == y.min()).sum() < min_saturated_count:
        low -= margin
    if (y == y.max()).sum() < min_saturated_count:
        high += margin
    if y.min() >= 0:
        low = max(low, zero)
    return float(low), float(high)
