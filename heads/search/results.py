"""The results of a search, as plain data. The field names are the keys of saved sweeps."""

from dataclasses import dataclass, field

import msgspec

from heads.metrics.statistics import Difference
from heads.models.tasks.task import MetricValue


@dataclass(frozen=True)
class Combination:
    """A combination of backbones, with the held-out scores of its best head.

    Attributes:
        backbones: The backbones' names, sorted.
        kind: The kind of its best head: "ridge", "linear", "dense" or "average".
        head: A description of that head.
        valid: Its held-out score in the task's first metric, such as accuracy.
        cost_ms: The latency per image. None if any searched cache has no measured latency.
        difference: The paired difference from the winner, in the sweep's metric. Higher is better.
        balanced_accuracy: The held-out balanced accuracy, or NaN if there is none.
        log_loss: The held-out log loss, or NaN if there is none.
        megabytes: The size of the exported model's weights, if it is known.
    """

    backbones: tuple[str, ...]
    kind: str
    head: str
    valid: MetricValue
    cost_ms: float | None
    difference: Difference
    balanced_accuracy: float = field(compare=False)  # These two may be NaN, which never compares equal.
    log_loss: float = field(compare=False)
    megabytes: float | None = None

    @property
    def name(self) -> str:
        """The backbones' names, joined by " + "."""
        return " + ".join(self.backbones)

    def get_value(self, metric: str) -> float:
        """Return the held-out value of `metric`."""
        secondary_metrics = {"balanced-accuracy": self.balanced_accuracy, "log-loss": self.log_loss}
        return secondary_metrics.get(metric, self.valid.value)

    def get_signed_value(self, metric: str) -> float:
        """Return the held-out value of `metric`, negated if necessary so that higher is better."""
        is_lower_better = metric == "log-loss" or self.valid.is_error
        return -self.get_value(metric) if is_lower_better else self.get_value(metric)

    @property
    def measurably_worse(self) -> bool:
        """Whether it is statistically significantly worse than the winner."""
        return self.difference.measurably_worse


@dataclass(frozen=True)
class Contribution:
    """What one backbone adds to the others."""

    backbone: str
    gain: Difference  # The best combination with it minus the best without it, in the sweep's metric.


@dataclass(frozen=True)
class DroppedBackbone:
    """A backbone that backbone selection rejected before extracting all its features, with the evidence."""

    backbone: str
    photos: int  # The size of the subsample.
    alone: MetricValue  # The score of this backbone alone.
    others: tuple[str, ...]  # The backbones that were still candidates.
    without: MetricValue  # The score of those together.
    gain: Difference  # What it added to them, in true-class probability.


@dataclass(frozen=True)
class ZeroShotSummary:
    """How useful one backbone's zero-shot prior was."""

    backbone: str
    alone: MetricValue  # The zero-shot score, with no head, on the training and validation images.
    weight: float  # 0 if the labels did not support the prior.
    gain: Difference | None  # A ridge head with the prior minus one without, in the sweep's metric.
    in_winner: bool


@dataclass(frozen=True)
class EpochMetrics:
    """One point of a learning curve."""

    train_loss: float  # With dropout and noise enabled.
    valid_loss: float  # After calibration.
    valid_accuracy: float  # For tasks other than classification, the task's first metric.


@dataclass(frozen=True)
class TrialRecord:
    """The stored summary of one trial."""

    backbones: tuple[str, ...]
    kind: str
    head: str
    valid: MetricValue
    balanced_accuracy: float
    log_loss: float
    outcome: str  # "finished", "dropped early" or "first fold only".
    curve: tuple[EpochMetrics, ...]  # On the first fold. Empty for heads that are not trained in epochs.


class SearchDiagnostics(msgspec.Struct, frozen=True):
    """Diagnostics of one search."""

    folds: int  # The number of cross-validation folds. 0 if heads were evaluated on the validation split.
    greedy: bool
    out_of_time: bool
    imbalance: float  # The size of the largest class divided by the smallest, in the training set.
    best_dense: TrialRecord | None
    contributions: list[Contribution]
    trials: list[TrialRecord]
    # The number of augmentations per training image that the heads trained on.
    augmentation_count: int = msgspec.field(name="views")
    zero_shot_summaries: tuple[ZeroShotSummary, ...] = msgspec.field(default=(), name="names")
    # Whether no image could be held out, so that `valid` is the zero-shot score.
    unvalidated: bool = msgspec.field(default=False, name="unchecked")
