"""A ridge head for active learning: it is fast to refit after each label, and estimates its uncertainty."""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from heads.models.calibration import fit_calibration
from heads.models.head import Layer, compute_asinh_logits
from heads.models.tasks.classification import Classification, log_softmax
from heads.models.zero_shot import compute_log_likelihood_ratio

FAST_RIDGE_PENALTY = 0.25  # One of the search's default penalties. A few labels are not enough to select one.
# The weight at which the zero-shot prior is tested against the labels. It is low because actively selected
# images are those that the prior fails on.
_PRIOR_TEST_WEIGHT = 0.25
_MIN_CALIBRATION_SAMPLES = 20
_DEFAULT_LOGIT_SCALE = 1.5
_MIN_LOGIT_SCALE = 0.5


class FastRidgeHead:
    """Ridge regression on a few normalised samples X, onto the residuals of a zero-shot prior.

    With a constant feature for the intercept, the dual system is A = XX' + 1 + aI. Its inverse gives the
    weights, each sample's leave-one-out residual, and the covariance of the outputs on other samples.

    Args:
        x: `[N, width]` normalised features. N may be 0.
        y: `[N]` class indices.
        class_count: The number of outputs.
        zero_shot_layer: Gives logits for the first classes. It is ignored if the labels contradict it.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, class_count: int, zero_shot_layer: Layer | None) -> None:
        self._x = x
        self._y = y
        self._task = Classification(tuple(map(str, range(class_count))))
        self._zero_shot_layer = zero_shot_layer
        if zero_shot_layer:
            zero_shot_probabilities = np.exp(log_softmax(zero_shot_layer(x)))
            if compute_log_likelihood_ratio(zero_shot_probabilities, y, _PRIOR_TEST_WEIGHT) < 0:
                self._zero_shot_layer = None
        # A class can be predicted if it has a label or a zero-shot logit.
        self._is_predictable = np.bincount(y, minlength=class_count) > 0
        if self._zero_shot_layer:
            self._is_predictable[: len(self._zero_shot_layer.bias)] = True
        self._inverse_factor = np.empty((0, 0), "f4")  # R, where R'R is the inverse of A.
        if len(y):
            system = blas.ssyrk(1, x.T, trans=True, lower=True) + 1
            system[np.diag_indices(len(y))] += FAST_RIDGE_PENALTY
            factor = cholesky(system, lower=True, overwrite_a=True, check_finite=False)
            self._inverse_factor = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
        residuals = self._task.make_targets(y) - self._compute_prior(x)
        self._dual = self._inverse_factor.T @ (self._inverse_factor @ residuals)
        self._layer = Layer(x.T @ self._dual, self._dual.sum(axis=0))

    @property
    def has_multiple_classes(self) -> bool:
        """Whether at least two classes can be predicted."""
        return bool(self._is_predictable.sum() > 1)

    def _compute_prior(self, x: np.ndarray) -> np.ndarray:
        """Return `[N, classes]` zero-shot probabilities, or else uniform ones over the labelled classes."""
        if not self._zero_shot_layer:
            uniform = self._is_predictable / np.float32(max(self._is_predictable.sum(), 1))
            return np.tile(uniform, (len(x), 1))
        probabilities = np.exp(log_softmax(self._zero_shot_layer(x)))
        return np.pad(probabilities, ((0, 0), (0, self._task.output_count - probabilities.shape[1])))

    def estimate_probabilities(self, x: np.ndarray) -> np.ndarray:
        """Return `[N, classes]` least squares estimates of the probabilities; -inf for an unknown class."""
        return np.where(self._is_predictable, self._layer(x) + self._compute_prior(x), -np.inf)

    def predict_classes(self, x: np.ndarray) -> np.ndarray:
        """Return `[N]` predicted class indices."""
        return self.estimate_probabilities(x).argmax(axis=1)

    def predict_probabilities(self, x: np.ndarray) -> np.ndarray:
        """Return `[N, classes]` calibrated probabilities."""
        return self._task.compute_predictions(
            self._logit_scale * compute_asinh_logits(self.estimate_probabilities(x))
        )

    def estimate_leave_one_out(self) -> np.ndarray:
        """Return `[N, classes]` leave-one-out probability estimates for the training samples."""
        inverse_diagonal = np.square(self._inverse_factor).sum(axis=0)
        return self._task.make_targets(self._y) - self._dual / inverse_diagonal[:, None]

    @cached_property
    def _logit_scale(self) -> float:
        """The inverse temperature, fitted on the leave-one-out estimates."""
        # Without a prior, a class cannot be predicted once its only sample is left out.
        min_class_size = 1 if self._zero_shot_layer else 2
        indices = np.flatnonzero(self._task.count_by_class(self._y)[self._y] >= min_class_size)
        if len(indices) < _MIN_CALIBRATION_SAMPLES:
            return _DEFAULT_LOGIT_SCALE
        task = Classification(self._task.classes[: self._is_predictable.sum()])
        logits = compute_asinh_logits(self.estimate_leave_one_out()[indices][:, self._is_predictable])
        column_by_class = self._is_predictable.cumsum() - 1
        y = column_by_class[self._y[indices]]
        log_priors = np.zeros(task.output_count, "f4")
        sample_weights = np.full(len(indices), 1 / len(indices))
        return max(
            fit_calibration(task, [logits], y, log_priors=log_priors, sample_weights=sample_weights).weights[
                0
            ],
            _MIN_LOGIT_SCALE,
        )

    def compute_covariance(self, x: np.ndarray) -> np.ndarray:
        """Return the `[N, N]` posterior covariance of each output on `x`.

        Its scale is that at which the variance of the label noise is FAST_RIDGE_PENALTY.
        """
        projection = self._inverse_factor @ (self._x @ x.T + 1)
        return x @ x.T + np.float32(len(self._y) > 0) - projection.T @ projection
