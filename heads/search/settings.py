"""The search's hyperparameter grid and budgets, with their defaults and validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from featurestore.base.arguments import check_argument, check_choices, check_fields, check_range
from featurestore.base.errors import CocktailError
from featurestore.base.messages import Argument
from heads.models.dense.network import DenseSpec
from heads.models.dense.optimisers import DEFAULT_LEARNING_RATES, SCHEDULES
from heads.models.tasks import METRICS
from heads.models.tasks.task import AUTO_METRIC

HEAD_KINDS = ("auto", "dense", "ridge", "linear", "average")
TRAINERS = ("auto", "numpy", "keras")
MAX_GRID_SIZE = 500
MAX_HIDDEN_LAYERS = 8
MAX_UNITS = 8192
MAX_EPOCHS = 1000


@dataclass(frozen=True)
class Settings:
    """The settings of a search. Each tuple of hyperparameter values is one axis of the grid.

    Args:
        head: The head kind that may win: "ridge", "linear", "dense" or "average". "auto" allows all.
        dropouts: Dropout rates.
        l2s: L2 penalties on the kernels of dense and linear heads.
        tolerance: How many points of the metric a preferred or cheaper combination may lose and still win.
        seed: For the folds and the training.
        metric: The metric to optimise. "auto" selects it from the task and the class counts.
        hidden: Layouts of hidden layers, each a tuple of widths.
        branches: Widths of each backbone's branch, as fractions of its feature width. 0 means no branch.
        noises: Standard deviations of Gaussian input noise. An inner tuple has a value for each of
            `backbones`.
        smoothings: Label smoothing fractions.
        optimisers: Any of "adam", "sgd" and "rmsprop".
        rates: Initial learning rates. If None, each optimiser uses its own default.
        schedules: Learning rate schedules: any of "cosine", "exponential" and "constant".
        epochs: The maximum number of epochs. If None, it depends on the number of images.
        ridge_l2s: Ridge penalties. Features have unit length, so the same values suit every backbone.
        time_budget: The time limit for the search, in seconds.
        latency_budget: The limit on a combination's latency, in milliseconds per image.
        refit: Whether to refit the winner on the train and validation splits. If False, heads train on the
            train split alone and are evaluated on the validation split alone.
        backbones: The backbones to search, unless the caller names others.
        together: Whether the only combination is that of all the backbones.
        trainer: The backend for dense heads: "numpy", "keras" or "auto".
        size_budget: The limit on the model's weights, in megabytes.
        warm_start: Whether dense heads start from the ridge heads.

    Raises:
        CocktailError: If a value has the wrong type or is out of range, or if the grid is too large.
    """

    head: str = "auto"
    dropouts: tuple[float, ...] = (0.2, 0.5)
    l2s: tuple[float, ...] = (1e-3, 1e-2)
    tolerance: float = 0.3
    seed: int = 0
    metric: str = AUTO_METRIC
    hidden: tuple[tuple[int, ...], ...] = ((256,),)
    branches: tuple[float, ...] = (0.0,)
    noises: tuple[float | tuple[float, ...], ...] = (0.0,)
    smoothings: tuple[float, ...] = (0.0,)
    optimisers: tuple[str, ...] = ("adam",)
    rates: tuple[float, ...] | None = None
    schedules: tuple[str, ...] = ("cosine",)
    epochs: int | None = None
    ridge_l2s: tuple[float, ...] = (0.03, 0.25, 2.0, 16.0)
    time_budget: float | None = None
    latency_budget: float | None = None
    refit: bool = True
    backbones: tuple[str, ...] | None = None
    together: bool = False
    trainer: str = "auto"
    size_budget: float | None = None
    warm_start: bool = True

    def __post_init__(self) -> None:
        check_fields(self)
        check_choices("head", [self.head], HEAD_KINDS)
        check_choices("metric", [self.metric], METRICS)
        check_choices("trainer", [self.trainer], TRAINERS)
        check_choices("optimisers", self.optimisers, DEFAULT_LEARNING_RATES)
        check_choices("schedules", self.schedules, SCHEDULES)
        self._check_ranges()
        if not any(self.hidden) and not any(self.branches):
            linear_head = Argument("head", "linear")
            raise CocktailError(
                Argument("hidden"), " has no layer. For a head without hidden layers, use ", linear_head
            )
        self._check_grid_size()

    def _check_ranges(self) -> None:
        are_dropouts_valid = _are_in_range(self.dropouts, 0, 1) and 1 not in self.dropouts
        check_argument("dropouts", are_dropouts_valid, "rates from 0 to below 1")
        check_argument("l2s", _are_in_range(self.l2s, 0, 100), "penalties from 0 to 100")
        check_argument(
            "ridge_l2s", _are_in_range(self.ridge_l2s, 1e-3, 1e6), "penalties from 0.001 to 1000000"
        )
        check_argument(
            "branches", _are_in_range(self.branches, 0, 2), "fractions of a backbone's width, from 0 to 2"
        )
        noise_values = [
            value for noise in self.noises for value in (noise if isinstance(noise, tuple) else [noise])
        ]
        check_argument("noises", _are_in_range(noise_values, 0, 10), "standard deviations from 0 to 10")
        check_argument("smoothings", _are_in_range(self.smoothings, 0, 0.9), "fractions from 0 to 0.9")
        are_rates_valid = self.rates is None or _are_in_range(self.rates, 1e-7, 10)
        check_argument("rates", are_rates_valid, "rates from 1e-7 to 10")
        layer_widths = [width for layout in self.hidden for width in layout] or [1]
        layer_counts = [len(layout) for layout in self.hidden]
        check_argument(
            "hidden",
            _are_in_range(layer_widths, 1, MAX_UNITS) and _are_in_range(layer_counts, 0, MAX_HIDDEN_LAYERS),
            f"up to {MAX_HIDDEN_LAYERS} layers of 1 to {MAX_UNITS} units, as in 512x256",
        )
        check_range("epochs", self.epochs, 1, MAX_EPOCHS)
        check_argument("tolerance", 0 <= self.tolerance < math.inf, "0 or more, in points of the metric")
        check_range("seed", self.seed, 0)
        check_argument("time_budget", _is_valid_budget(self.time_budget), "seconds above 0")
        check_argument("latency_budget", _is_valid_budget(self.latency_budget), "milliseconds above 0")
        check_argument("size_budget", _is_valid_budget(self.size_budget), "megabytes above 0")

    def _check_grid_size(self) -> None:
        model_axes = (self.hidden, self.branches, self.dropouts, self.l2s, self.noises, self.smoothings)
        training_axes = (self.optimisers, self.schedules, self.rates or [0])
        grid_size = math.prod(map(len, (*model_axes, *training_axes))) + len(self.ridge_l2s)
        if grid_size > MAX_GRID_SIZE:
            raise CocktailError(
                f"The grid has {grid_size:,} settings, and the limit is {MAX_GRID_SIZE}. Give fewer values."
            )

    @property
    def has_default_grid(self) -> bool:
        """Whether every setting that concerns dense and linear heads has its default value."""
        default = Settings()
        return (
            self.head == default.head
            and self.trainer == default.trainer
            and self.warm_start == default.warm_start
            and self.list_dense_specs((), default_epochs=0) == default.list_dense_specs((), default_epochs=0)
        )

    def allows(self, kind: str) -> bool:
        """Return whether a head of this `kind` may win."""
        return self.head in ("auto", kind)

    def list_dense_specs(self, backbones: tuple[str, ...], default_epochs: int) -> list[DenseSpec]:
        """Return the specs to train by gradient descent on `backbones`.

        The linear specs are the dense ones without branches and hidden layers. `default_epochs` applies if
        `epochs` is None.
        """
        noises = [self._resolve_noise(backbones, noise) for noise in self.noises]
        model_axes = (self.branches, self.hidden, self.dropouts, self.l2s, noises, self.smoothings)
        dense_specs = [
            DenseSpec(
                backbones,
                branch=branch,
                hidden=hidden,
                dropout=dropout,
                l2=l2,
                noise=noise,
                smoothing=smoothing,
                optimiser=optimiser,
                rate=rate,
                schedule=schedule,
                epochs=self.epochs or default_epochs,
            )
            for branch, hidden, dropout, l2, noise, smoothing in product(*model_axes)
            for optimiser in self.optimisers
            for rate in self.rates or [DEFAULT_LEARNING_RATES[optimiser]]
            for schedule in self.schedules
        ]
        # Alongside other kinds, one dropout rate suffices: on a linear head, dropout acts much like L2.
        linear_dropouts = self.dropouts if self.head == "linear" else self.dropouts[:1]
        linear_specs = [
            replace(spec, branch=0, hidden=()) for spec in dense_specs if spec.dropout in linear_dropouts
        ]
        unique_specs = dict.fromkeys(dense_specs + linear_specs)
        return [spec for spec in unique_specs if self.allows(spec.kind) or self.head == "average"]

    def _resolve_noise(
        self, backbones: Sequence[str], noise: float | tuple[float, ...]
    ) -> float | tuple[float, ...]:
        """Reorder a per-backbone `noise` to match `backbones`. An unlisted backbone gets the minimum."""
        if not isinstance(noise, tuple):
            return noise
        noise_by_backbone = dict(zip(self.backbones or (), noise, strict=False))
        return tuple(noise_by_backbone.get(backbone, min(noise)) for backbone in backbones)


def _are_in_range(values: Sequence[float], minimum: float, maximum: float) -> bool:
    """Return whether `values` is non-empty and within the inclusive bounds."""
    return bool(values) and all(minimum <= value <= maximum for value in values)


def _is_valid_budget(budget: float | None) -> bool:
    return budget is None or 0 < budget < math.inf
