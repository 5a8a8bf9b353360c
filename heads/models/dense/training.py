"""Trains many dense heads an epoch at a time. Each thread makes one pass over the features for its heads."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from threading import Event

import numpy as np
from msgspec import structs
from threadpoolctl import ThreadpoolController

from featurestore.base.cores import count_usable_cores
from heads.models.dense.network import DenseNetwork, DenseSpec
from heads.models.dense.optimisers import SCHEDULES, Optimiser
from heads.models.head import Member
from heads.models.ridge import RidgeSpec
from heads.models.training_set import TrainingSet

MAX_CONCURRENT_PARAMETERS = 150_000_000  # In training at once, which takes 1.8 GB.
_MAX_BATCH_SIZE = 256
_MIN_BATCHES_PER_EPOCH = 8  # Small datasets get smaller batches.
_RANDOM_OFFSET_COUNT = 1 << 20  # The number of offsets at which a slice of a random buffer can start.


def compute_default_epochs(sample_count: int) -> int:
    """Return the number of epochs that gives about 200 steps, clamped to between 4 and 16."""
    return max(4, min(16, round(200 * _MAX_BATCH_SIZE / sample_count)))


class TrainingState:
    """The network, optimiser and progress of one head.

    The result depends on `spec` and `seed`, and not on which other heads are trained with it.
    """

    def __init__(
        self, spec: DenseSpec, training_set: TrainingSet, validation_indices: np.ndarray, seed: int
    ) -> None:
        self.spec = spec
        self.epoch = 0  # The number of completed epochs.
        self.loss = math.nan  # The mean training loss of the last epoch.
        widths = [training_set.get_total_width([backbone]) for backbone in spec.backbones]
        self.noise = np.repeat(np.array(spec.noises, "f4"), widths)  # A standard deviation for each column.
        baseline_logits = training_set.task.compute_baseline_logits(
            training_set.y[training_set.get_training_indices(validation_indices)]
        )
        self.network = DenseNetwork(spec, training_set.task, widths, baseline_logits, seed)
        self.optimiser = Optimiser(
            spec.optimiser, self.network.parameters, self.network.kernel_parameter_count, spec.l2
        )


class Trainer:
    """Trains dense heads in NumPy on one fold.

    Args:
        training_set: The features and labels.
        validation_indices: The samples to exclude from training.
        seed: The seed of initialisation, shuffling, dropout and noise.
        ridge_members: The base heads that specs refer to, fitted without `validation_indices`.
    """

    def __init__(
        self,
        training_set: TrainingSet,
        validation_indices: np.ndarray,
        seed: int,
        ridge_members: Mapping[RidgeSpec, Member] | None = None,
    ) -> None:
        self._training_set = training_set
        self._validation_indices = validation_indices
        self._seed = seed
        self._ridge_members = ridge_members or {}
        # For each weighted set of base heads, its logits on all of `training_set`.
        self._base_logits: dict[tuple[tuple[float, RidgeSpec], ...], np.ndarray] = {}
        self._training_indices = training_set.get_training_indices(validation_indices)
        sample_count = len(self._training_indices)
        # BatchNorm needs a few samples in each batch.
        min_batch_count = min(_MIN_BATCHES_PER_EPOCH, sample_count // 4)
        self._batch_count = max(math.ceil(sample_count / _MAX_BATCH_SIZE), min_batch_count)

    def create_state(self, spec: DenseSpec) -> TrainingState:
        """Return the initial training state for `spec`."""
        if spec.base_heads and spec.base_heads not in self._base_logits:
            weighted_logits = [
                weight * self._ridge_members[ridge].compute_logits(self._training_set.normalised_features)
                for weight, ridge in spec.base_heads
            ]
            self._base_logits[spec.base_heads] = sum(weighted_logits[1:], weighted_logits[0])
        return TrainingState(spec, self._training_set, self._validation_indices, self._seed)

    def compute_validation_logits(
        self, state: TrainingState, validation_features: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        """Return the head's current logits, given the normalised features at `validation_indices`."""
        logits = state.network.to_member().compute_logits(validation_features)
        return logits + self._get_base_logits(state, self._validation_indices)

    def _get_base_logits(self, state: TrainingState, indices: np.ndarray) -> np.ndarray | float:
        return self._base_logits[state.spec.base_heads][indices] if state.spec.base_heads else 0

    def fit(self, specs: Sequence[DenseSpec], stop_event: Event | None = None) -> list[Member]:
        """Return a head for each of `specs`, trained for `spec.stop` epochs.

        With the `stop_event` of `open_training_pool`, they train in NumPy in the calling thread alone.
        """
        states = list(map(self.create_state, specs))
        run_epoch = partial(self._train_partition, stop_event=stop_event) if stop_event else self.run_epoch
        for epoch in range(max(spec.stop for spec in specs)):
            run_epoch([state for state in states if epoch < state.spec.stop])
        members = []
        for state in states:
            base_members = tuple(
                (weight, self._ridge_members[ridge]) for weight, ridge in state.spec.base_heads
            )
            members.append(structs.replace(state.network.to_member(), base_members=base_members))
        return members

    def run_epoch(self, states: Sequence[TrainingState]) -> None:
        """Train each of `states` for one epoch. All must have completed the same number of epochs."""
        # One head per core is faster than all cores on one head, because the optimiser's step is serial.
        partitions: list[list[TrainingState]] = [[] for _ in range(min(count_usable_cores(), len(states)))]
        for state in sorted(states, key=lambda state: -state.network.kernel_parameter_count):
            min(partitions, key=_count_kernel_parameters).append(state)
        with open_training_pool(len(partitions)) as (executor, stop_event):
            list(executor.map(partial(self._train_partition, stop_event=stop_event), partitions))

    # A learning rate that is too high gives NaN, and successive halving then drops that head.
    @np.errstate(all="ignore")
    def _train_partition(self, states: Sequence[TrainingState], stop_event: Event) -> None:
        """Train `states` for one epoch in the current thread, on shared batches."""
        epoch = states[0].epoch
        rng = np.random.default_rng([self._seed, epoch])
        gradient_buffer = np.empty(max(len(state.network.parameters) for state in states), "f4")
        loss_sums = np.zeros(len(states))
        for batch_index, indices in enumerate(self._shuffle_into_batches(rng)):
            if stop_event.is_set():
                return
            batch_seed = rng.integers(1 << 62)
            inputs_by_backbones: dict[tuple[str, ...], np.ndarray] = {}
            for i, state in enumerate(states):
                spec = state.spec
                network = state.network
                if spec.backbones not in inputs_by_backbones:
                    x = np.hstack(
                        [
                            self._training_set.normalised_features[backbone][indices]
                            for backbone in spec.backbones
                        ]
                    )
                    x *= network.input_scale
                    inputs_by_backbones[spec.backbones] = x
                x = inputs_by_backbones[spec.backbones]
                batch_rng = np.random.default_rng(batch_seed)
                sample_dropout_mask = partial(self._sample_random_array, spec.dropout, batch_rng)
                if any(spec.noises):
                    x = x + state.noise * self._sample_random_array(None, batch_rng, x.shape)
                if spec.dropout:
                    x = x * sample_dropout_mask(x.shape)
                y = self._training_set.y[indices]
                gradients = gradient_buffer[: len(network.parameters)]
                base_logits = self._get_base_logits(state, indices)
                loss_sums[i] += network.compute_gradients(x, y, sample_dropout_mask, gradients, base_logits)
                state.optimiser.apply_gradients(gradients, self._compute_learning_rate(state, batch_index))
        for state, loss_sum in zip(states, loss_sums, strict=True):
            state.epoch = epoch + 1
            state.loss = float(loss_sum) / self._batch_count

    def _shuffle_into_batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return np.array_split(rng.permutation(self._training_indices), self._batch_count)

    def _compute_learning_rate(self, state: TrainingState, batch_index: int) -> float:
        spec = state.spec
        progress = (state.epoch + batch_index / self._batch_count) / spec.epochs
        return spec.rate * SCHEDULES[spec.schedule](progress)

    def _sample_random_array(
        self, dropout: float | None, rng: np.random.Generator, shape: tuple[int, ...]
    ) -> np.ndarray:
        """Return a dropout mask of `shape`, or standard Gaussian noise if `dropout` is None.

        It is a slice at a random offset of a cached buffer. Sampling for every batch would add 20% to the
        training time.
        """
        size = math.prod(shape)
        buffer_size = _RANDOM_OFFSET_COUNT * (1 + math.ceil(size / _RANDOM_OFFSET_COUNT))
        buffer = _make_random_buffer(dropout, buffer_size, self._seed)
        offset = rng.integers(_RANDOM_OFFSET_COUNT)
        return buffer[offset : offset + size].reshape(shape)


@contextmanager
def open_training_pool(thread_count: int) -> Iterator[tuple[ThreadPoolExecutor, Event]]:
    """Yield a pool of `thread_count` threads that divide the cores, and an event that is set on exit."""
    stop_event = Event()
    with (
        _get_blas_controller().limit(limits=count_usable_cores() // thread_count),
        ThreadPoolExecutor(thread_count) as executor,
    ):
        try:
            yield executor, stop_event
        finally:
            stop_event.set()  # So that Ctrl-C does not wait for the end of the epoch.


@cache  # Creating one inspects every loaded library.
def _get_blas_controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _count_kernel_parameters(states: Sequence[TrainingState]) -> int:
    return sum(state.network.kernel_parameter_count for state in states)


@lru_cache(8)  # Every fold of a search, and every nested search, uses the same few buffers.
def _make_random_buffer(dropout: float | None, size: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    if dropout is None:
        return rng.standard_normal(size, np.float32)
    return (rng.random(size, np.float32) >= dropout) / np.float32(1 - dropout)
