"""Minimise a convex function of a few bounded parameters by the projected Newton method.

A search calibrates hundreds of heads. SciPy's L-BFGS-B takes twice as long for each, and is slow to
import.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_LOSS_TOLERANCE = 1e-6  # A smaller expected decrease is close to the rounding error of a float32 loss.
_DAMPING = 1e-6  # Absolute and relative. It keeps the Hessian invertible if a parameter is redundant.
_MAX_ITERATIONS = 50
_STEP_SIZES = 0.5 ** np.arange(30)


@dataclass(frozen=True)
class QuadraticApproximation:
    """A loss and its derivatives at one value of K parameters."""

    loss: float
    gradient: np.ndarray  # `[K]`
    hessian: np.ndarray  # `[K, K]`


def minimise_within_bounds(
    approximate_loss: Callable[[np.ndarray], QuadraticApproximation],
    initial: np.ndarray,
    lower_bounds: np.ndarray,
    upper_bounds: np.ndarray,
) -> np.ndarray:
    """Return the `[K]` parameters that minimise a convex loss.

    Args:
        approximate_loss: Returns the loss and its derivatives at the given parameters.
        initial: `[K]` parameters within the bounds.
        lower_bounds: `[K]`, which may be infinite.
        upper_bounds: `[K]`, which may be infinite.
    """
    parameters = initial
    current = approximate_loss(parameters)
    for _ in range(_MAX_ITERATIONS):
        # A parameter is fixed while it is at a bound and the loss decreases beyond that bound.
        is_free = np.where(current.gradient > 0, parameters > lower_bounds, parameters < upper_bounds)
        damping = np.diag(_DAMPING * (1 + abs(current.hessian.diagonal())))
        hessian = current.hessian * np.outer(is_free, is_free) + damping
        direction = np.linalg.solve(hessian, -current.gradient * is_free)
        if -(current.gradient @ direction) / 2 < _LOSS_TOLERANCE:
            break
        for step_size in _STEP_SIZES:
            candidate = (parameters + step_size * direction).clip(lower_bounds, upper_bounds)
            approximation = approximate_loss(candidate)
            if approximation.loss < current.loss:
                parameters = candidate
                current = approximation
                break
        else:
            break
    return parameters
