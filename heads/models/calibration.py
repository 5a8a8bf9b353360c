"""Calibration: scaling raw logits so that predicted probabilities match observed frequencies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heads.models.newton import QuadraticApproximation, minimise_within_bounds
from heads.models.tasks.task import Task

_WEIGHT_PRIOR_STD = 0.3  # The prior standard deviation of an ensemble's weights around their mean.
_MIN_SINGLE_WEIGHT = 1e-3  # With a weight of 0, all predictions of a single head would tie.
_MAX_FALSE_POSITIVE_RATE = 0.01  # In total, over all the classes that could not be held out.
_TYPICAL_LOGIT_MARGIN = 4  # Between the top two classes of a calibrated model.


@dataclass(frozen=True)
class Calibration:
    """Calibrated logits are the members' logits times `weights`, plus the log priors times `prior_weight`."""

    weights: tuple[float, ...]  # For a single member: 1 / temperature.
    prior_weight: float

    def apply(self, logits: Sequence[np.ndarray], log_priors: np.ndarray) -> np.ndarray:
        """Return calibrated `[N, outputs]` logits, given each member's `logits`."""
        pairs = zip(self.weights, logits, strict=True)
        return sum(
            (weight * member_logits for weight, member_logits in pairs), self.prior_weight * log_priors
        )


def fit_calibration(
    task: Task,
    logits: Sequence[np.ndarray],
    y: np.ndarray,
    *,
    log_priors: np.ndarray,
    sample_weights: np.ndarray,
    individual_weights: Sequence[float] | None = None,
) -> Calibration:
    """Return the calibration that minimises the weighted loss on held-out samples.

    As in Platt scaling, the targets are smoothed by 1/(N + 2). Otherwise, perfect accuracy would give
    probabilities of 1.

    Args:
        task: Defines the targets and the loss.
        logits: Each member's held-out logits, `[N, outputs]`.
        y: The encoded labels of the N samples.
        log_priors: `[outputs]`. A fitted multiple of them is added to the logits.
        sample_weights: `[N]`, summing to 1.
        individual_weights: For an ensemble, each member's weight when it is calibrated alone.
    """
    member_count = len(logits)
    scales = np.array(individual_weights or [_estimate_initial_scale(task, logits[0])])
    # The calibrated logits are linear in the parameters: `[members + 1, N, outputs]` holds their terms.
    terms = np.stack([*logits, np.broadcast_to(log_priors, logits[0].shape)], dtype="f4")
    terms[:-1] *= scales.astype("f4")[:, None, None]
    targets = task.make_targets(y, 1 / (len(y) + 2))
    # The Hessian of the penalty on the member weights' deviations from their mean.
    penalty_hessian = np.zeros((member_count + 1, member_count + 1))
    penalty_hessian[:-1, :-1] = (np.eye(member_count) - 1 / member_count) / (_WEIGHT_PRIOR_STD**2 * len(y))

    def approximate_loss(parameters: np.ndarray) -> QuadraticApproximation:
        calibrated_logits = np.einsum("k,knc->nc", parameters.astype("f4"), terms)
        losses, logit_gradients = task.compute_losses(calibrated_logits, targets)
        hessian_products = task.compute_hessian_products(logit_gradients, targets, terms)
        penalty_gradient = penalty_hessian @ parameters
        return QuadraticApproximation(
            loss=losses @ sample_weights + parameters @ penalty_gradient / 2,
            gradient=np.einsum("knc,nc->kn", terms, logit_gradients) @ sample_weights + penalty_gradient,
            hessian=np.einsum("jnc,knc->jkn", terms, hessian_products) @ sample_weights + penalty_hessian,
        )

    min_weight = _MIN_SINGLE_WEIGHT if member_count == 1 else 0
    optimum = minimise_within_bounds(
        approximate_loss,
        initial=np.array([1 / member_count] * member_count + [0]),
        lower_bounds=np.array([min_weight] * member_count + [-task.max_prior_weight]),
        upper_bounds=np.array([np.inf] * member_count + [task.max_prior_weight]),
    )
    return Calibration(tuple((optimum[:-1] * scales).tolist()), float(optimum[-1]))


def _estimate_initial_scale(task: Task, logits: np.ndarray) -> float:
    """Return the scale of `logits` that the optimisation starts from.

    For exclusive classes, it gives the top two a typical margin, which is estimated from at most 200 samples.
    """
    if not task.exclusive:
        return 1
    partitioned = np.partition(logits[:: 1 + len(logits) // 200], -2, axis=1)
    mean_margin = float((partitioned[:, -1] - partitioned[:, -2]).mean())
    return _TYPICAL_LOGIT_MARGIN / (mean_margin or _TYPICAL_LOGIT_MARGIN)


def compute_unvalidated_class_shifts(
    held_out_logits: np.ndarray, final_logits: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """Return `[classes]` increments to the final head's logits, for the classes that the held-out `y` lacks.

    Calibration can only lower such a class, for instance one whose images are all in one group. So it is
    raised until it ties with the nearest held-out prediction. That misclassifies about one new image in N
    for each class, and is done only if the total is small.

    Both `[N, classes]` arrays are of the same samples. The final head was trained on those, so it gives only
    the mean margin, and `held_out_logits` give the distance from that mean to the smallest margin.
    """
    shifts = np.zeros(final_logits.shape[1], "f4")
    classes = np.setdiff1d(np.arange(len(shifts)), y)
    if len(classes) <= _MAX_FALSE_POSITIVE_RATE * len(y):
        held_out_margins = held_out_logits.max(axis=1, keepdims=True) - held_out_logits[:, classes]
        final_margins = final_logits.max(axis=1, keepdims=True) - final_logits[:, classes]
        distances = held_out_margins.mean(axis=0) - held_out_margins.min(axis=0)
        shifts[classes] = np.maximum(final_margins.mean(axis=0) - distances, 0)
    return shifts
