"""The hyperparameters of fine-tuning, and their defaults."""

import math
from dataclasses import dataclass

from featurestore.base.arguments import check_argument, check_fields, check_range
from heads.models.dense.optimisers import SCHEDULES
from heads.models.tasks import METRICS
from heads.models.tasks.task import AUTO_METRIC
from heads.search.settings import MAX_EPOCHS

MAX_BATCH = 1024
_WARMUP_FRACTION = 0.05  # Of all steps. Adam needs them to estimate the scale of the gradients.


@dataclass(frozen=True)
class Tuning:
    """The hyperparameters of `finetune`.

    Attributes:
        unfreeze: How many of each backbone's top convolutional and dense layers to train, or "all".
            Default: a third of them, or all with `from_scratch`.
        epochs: The maximum number of epochs. Default: 10, or 30 with `from_scratch`.
        rate: The peak learning rate, reached after 5% of the steps. Default: 0.0002, or 0.001 with
            `from_scratch`.
        schedule: The learning rate schedule: "cosine", "exponential" or "constant".
        patience: Training stops after this many epochs without a lower validation loss. Default: a third
            of `epochs`, and at least 3.
        batch: The batch size, in images.
        metric: The metric to optimise. Default: that of the starting model.
        seed: The seed for the order of the images, the augmentations and new weights.
        flip: Whether augmentation may mirror an image.
        from_scratch: Whether to train all layers from random weights.

    Raises:
        CocktailError: If a value has the wrong type or is out of range.
    """

    unfreeze: int | str | None = None
    epochs: int | None = None
    rate: float | None = None
    schedule: str = "cosine"
    patience: int | None = None
    batch: int = 16
    metric: str = AUTO_METRIC
    seed: int = 0
    flip: bool = True
    from_scratch: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        is_default_or_all = self.unfreeze in (None, "all")
        is_layer_count = isinstance(self.unfreeze, int) and self.unfreeze > 0
        check_argument("unfreeze", is_default_or_all or is_layer_count, "1 or more, or all")
        check_argument(
            "unfreeze", is_default_or_all or not self.from_scratch, "only all in a run from scratch"
        )
        check_range("epochs", self.epochs, 1, MAX_EPOCHS)
        check_argument("rate", self.rate is None or 0 < self.rate <= 1, "a rate above 0, up to 1")
        check_argument("schedule", self.schedule in SCHEDULES, ", ".join(SCHEDULES))
        check_range("patience", self.patience, 1)
        check_range("batch", self.batch, 2, MAX_BATCH)
        check_argument("metric", self.metric in METRICS, ", ".join(METRICS))
        check_range("seed", self.seed, 0, 2**31 - 1)

    @property
    def max_epochs(self) -> int:
        """The maximum number of epochs: `epochs`, or its default."""
        return self.epochs or (30 if self.from_scratch else 10)

    @property
    def stopping_patience(self) -> int:
        """The number of epochs without improvement after which training stops: `patience`, or its default."""
        return self.patience or max(3, self.max_epochs // 3)

    def count_unfrozen_layers(self, layer_count: int) -> int:
        """Return how many layers to train in a backbone that has `layer_count` layers with kernels."""
        if isinstance(self.unfreeze, int):
            return min(self.unfreeze, layer_count)
        return layer_count if self.unfreeze or self.from_scratch else math.ceil(layer_count / 3)

    def compute_learning_rate(self, progress_fraction: float) -> float:
        """Return the learning rate, with linear warm-up, after `progress_fraction` of all steps."""
        peak_rate = self.rate or (1e-3 if self.from_scratch else 2e-4)
        return (
            peak_rate
            * min(1, progress_fraction / _WARMUP_FRACTION)
            * SCHEDULES[self.schedule](progress_fraction)
        )
