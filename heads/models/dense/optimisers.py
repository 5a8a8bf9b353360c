"""Optimisers as Keras defines them, in place on one flat vector, and learning rate schedules."""

import math
from collections.abc import Callable

import numpy as np

DEFAULT_LEARNING_RATES = {"adam": 2e-3, "rmsprop": 1e-3, "sgd": 5e-2}  # For inputs of variance 1.
# Each maps the completed fraction of training to a multiplier of the learning rate.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "cosine": lambda progress: (1 + math.cos(math.pi * progress)) / 2,
    "exponential": lambda progress: 0.01**progress,
    "constant": lambda progress: 1.0,
}
MOMENTUM = 0.9
ADAM_DECAY = 0.99
RMSPROP_DECAY = 0.9
_EPSILON = 1e-7
_CHUNK_SIZE = 1 << 16  # A step makes a dozen passes over its arrays. At this size they fit the CPU cache.


class Optimiser:
    """Updates a flat vector of parameters in place.

    Args:
        name: "adam", "rmsprop" or "sgd".
        parameters: The vector to update.
        penalised_count: How many of `parameters`, from the first, get the L2 penalty.
        l2: The loss includes this times the sum of the squares of those parameters.
    """

    def __init__(self, name: str, parameters: np.ndarray, penalised_count: int, l2: float) -> None:
        update_rules = {"adam": self._apply_adam, "rmsprop": self._apply_rmsprop, "sgd": self._apply_sgd}
        self._apply_update_rule = update_rules[name]
        self._parameters = parameters
        self._step_count = 0
        self._first_moment, self._second_moment = np.zeros((2, len(parameters)), parameters.dtype)
        self._chunks = [
            (slice(start, min(start + _CHUNK_SIZE, penalised_count)), l2)
            for start in range(0, penalised_count, _CHUNK_SIZE)
        ]
        self._chunks.append((slice(penalised_count, None), 0))

    def apply_gradients(self, gradients: np.ndarray, learning_rate: float) -> None:
        """Update the parameters. This overwrites `gradients`."""
        self._step_count += 1
        for chunk, l2 in self._chunks:
            parameters = self._parameters[chunk]
            gradient = gradients[chunk]
            if l2:
                gradient += 2 * l2 * parameters
            first_moment = self._first_moment[chunk]
            second_moment = self._second_moment[chunk]
            self._apply_update_rule(gradient, first_moment, second_moment, learning_rate)
            parameters -= gradient

    # Each rule overwrites `gradient` with the update. The moments are unnormalised decaying sums, and their
    # normalisation is folded into the learning rate.

    def _apply_adam(
        self, gradient: np.ndarray, first_moment: np.ndarray, second_moment: np.ndarray, learning_rate: float
    ) -> None:
        first_moment *= MOMENTUM
        first_moment += gradient
        second_moment *= ADAM_DECAY
        second_moment += np.square(gradient, out=gradient)
        np.sqrt(second_moment, out=gradient)
        gradient += _EPSILON
        np.divide(first_moment, gradient, out=gradient)
        learning_rate *= (1 - MOMENTUM) / (1 - MOMENTUM**self._step_count)
        gradient *= learning_rate * math.sqrt((1 - ADAM_DECAY**self._step_count) / (1 - ADAM_DECAY))

    def _apply_rmsprop(
        self, gradient: np.ndarray, _: np.ndarray, second_moment: np.ndarray, learning_rate: float
    ) -> None:
        second_moment *= RMSPROP_DECAY
        second_moment += np.square(gradient)
        gradient /= np.sqrt(second_moment + _EPSILON / (1 - RMSPROP_DECAY))
        gradient *= learning_rate / math.sqrt(1 - RMSPROP_DECAY)

    def _apply_sgd(
        self, gradient: np.ndarray, velocity: np.ndarray, _: np.ndarray, learning_rate: float
    ) -> None:
        velocity *= MOMENTUM
        gradient *= learning_rate
        velocity += gradient
        gradient[:] = velocity
