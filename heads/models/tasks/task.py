"""The interface of all tasks.

`y` holds the encoded label of each sample, `logits` are `[N, outputs]`, and `predictions` are `[N, classes]`.
Samples with the same ID in `groups` count as one observation in a confidence interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import msgspec
import numpy as np

from featurestore.base.errors import CocktailError
from featurestore.base.messages import Argument
from heads.metrics.statistics import Estimate, Score

MetricValue = Score | Estimate
AUTO_METRIC = "auto"


@dataclass(frozen=True)
class ValidationScores:
    """The scores of one model's logits on N held-out samples."""

    score: MetricValue
    is_correct: np.ndarray  # [N]. For tags and regression: whether the sample is in the better half.
    sample_scores: np.ndarray  # [N]. Their mean is the metric, negated if lower is better.
    # [N]: 1 for a confident, correct prediction. These have far less variance than `is_correct`.
    soft_scores: np.ndarray
    balanced_accuracy: float  # NaN for tags and regression.
    log_loss: float  # The mean of the task's loss.


class Task(msgspec.Struct, frozen=True, tag_field="kind"):
    """The base class of tasks. Field names, here and in subclasses, are stored keys."""

    classes: tuple[str, ...]  # The name of each column of the predictions.

    metrics: ClassVar[tuple[str, ...]]  # `score_predictions` computes the first.
    output_name: ClassVar[str] = "probabilities"  # The name of an exported model's output.
    exclusive: ClassVar[bool] = False  # Whether a sample has exactly one of the classes.
    max_prior_weight: ClassVar[float]  # The largest multiple of the logit offsets that calibration may add.

    @property
    def kind(self) -> str:
        """The task's name, as the `task` argument takes it."""
        return str(self.__struct_config__.tag)

    @property
    def output_count(self) -> int:
        """The number of logits."""
        return len(self.classes)

    def check_metric(self, metric: str) -> None:
        """Raise `CocktailError` unless `metric` is one of this task's, or AUTO_METRIC."""
        if metric not in (*self.metrics, AUTO_METRIC):
            raise CocktailError(
                "For these labels, ", Argument("metric"), f" takes {', '.join(self.metrics)}, not {metric}."
            )

    def select_metric(self, requested: str, y: np.ndarray) -> str:
        """Return the metric to optimise: `requested`, or for AUTO_METRIC the default for the targets `y`."""
        self.check_metric(requested)
        return self.metrics[0] if requested == AUTO_METRIC else requested

    def list_alternatives(self, y: np.ndarray) -> Sequence[Self]:
        """Return other parameterisations of the task for the training labels `y`, to select by validation."""
        return ()

    def encode_labels(self, labels: Sequence[str]) -> np.ndarray:
        """Return `labels` as the array `y`."""
        raise NotImplementedError

    def get_learnable_mask(self, y: np.ndarray) -> np.ndarray:
        """Return an `[N]` mask of the samples that can be used for training."""
        raise NotImplementedError

    def compute_strata(self, y: np.ndarray) -> np.ndarray:
        """Return `[N]` stratum indices from 0, for stratified folds and out-of-distribution detection."""
        raise NotImplementedError

    def make_targets(self, y: np.ndarray, smoothing: float = 0) -> np.ndarray:
        """Return float32 `[N, outputs]` targets for `compute_losses`, with label `smoothing`."""
        raise NotImplementedError

    def compute_losses(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the `[N]` losses, and their `[N, outputs]` gradients with respect to `logits`."""
        raise NotImplementedError

    def compute_hessian_products(
        self, gradients: np.ndarray, targets: np.ndarray, vectors: np.ndarray
    ) -> np.ndarray:
        """Return the Hessian of each sample's loss with respect to its logits, times each of `vectors`.

        Args:
            gradients: `[N, outputs]` from `compute_losses`. With `targets`, they determine the Hessians.
            targets: `[N, outputs]`, as passed to `compute_losses`.
            vectors: `[K, N, outputs]`, which is also the shape of the result.
        """
        raise NotImplementedError

    def compute_logit_offsets(self, y: np.ndarray) -> np.ndarray:
        """Return `[outputs]` logit offsets, such as log priors. Calibration adds a multiple of them."""
        raise NotImplementedError

    def compute_baseline_logits(self, y: np.ndarray) -> np.ndarray:
        """Return the `[outputs]` logits of a constant predictor."""
        return self.compute_logit_offsets(y)

    def compute_sample_weights(self, y: np.ndarray, metric: str) -> np.ndarray:
        """Return the `[N]` weights of the samples in `metric`. They sum to 1."""
        return np.ones(len(y)) / len(y)

    def fit_postprocessing(self, logits: np.ndarray, y: np.ndarray) -> Self:
        """Return the task with the parameters of `compute_predictions` fitted on held-out `logits`."""
        return self

    def compute_predictions(self, logits: np.ndarray) -> np.ndarray:
        """Return the `[N, classes]` predictions for `logits`."""
        raise NotImplementedError

    def score_logits(
        self, logits: np.ndarray, y: np.ndarray, metric: str, groups: np.ndarray
    ) -> ValidationScores:
        """Return the scores of held-out `logits` that model selection by `metric` needs."""
        raise NotImplementedError

    def score_predictions(
        self, predictions: np.ndarray, y: np.ndarray, groups: np.ndarray
    ) -> tuple[MetricValue, np.ndarray]:
        """Return the first of `metrics`, and its `[N]` per-sample scores."""
        raise NotImplementedError
