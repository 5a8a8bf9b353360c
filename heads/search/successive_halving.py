"""Successive halving: every candidate starts training, and those that fall behind stop early."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from featurestore.base.errors import CocktailError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress
from heads.models.dense.network import DenseSpec
from heads.models.dense.training import MAX_CONCURRENT_PARAMETERS, Trainer, TrainingState
from heads.models.training_set import TrainingSet
from heads.search.fitting import HeadFitter
from heads.search.results import EpochMetrics
from heads.search.trainers import make_trainer
from heads.search.trials import HeadEvaluator, Trial

# After these fractions of the epochs, the worse half of each head kind stops.
_RUNG_FRACTIONS = (1 / 8, 1 / 4, 1 / 2)
# A head also stops after this fraction of the epochs, and at least the minimum, without improving.
_EARLY_STOPPING_FRACTION = 1 / 3
_MIN_EARLY_STOPPING_EPOCHS = 3
_DIVERGED_LOGIT = 1e15


@dataclass(eq=False)
class CandidateRun:
    """The training history of one candidate head."""

    spec: DenseSpec
    curve: list[EpochMetrics] = field(default_factory=list)
    best_trial: Trial | None = (
        None  # At the epoch with the lowest log loss, which is less noisy than accuracy.
    )
    best_epoch: int = 0
    is_dropped: bool = False  # Whether it was eliminated at a rung.

    @property
    def best_loss(self) -> float:
        """The lowest held-out log loss so far."""
        return self.best_trial.log_loss if self.best_trial else math.inf


def run_successive_halving(
    specs: Sequence[DenseSpec],
    fitter: HeadFitter,
    held_out_indices: np.ndarray,
    is_out_of_time: Callable[[], bool],
    progress: Progress,
) -> list[CandidateRun]:
    """Train `specs` by successive halving, and return the runs that trained for at least one epoch.

    Args:
        specs: The candidate heads. All must have the same number of epochs.
        fitter: Provides the training set, the settings and the ridge heads for warm starts.
        held_out_indices: The samples of the training set to evaluate on. The heads train on the others.
        is_out_of_time: Called after each epoch. Training ends when it returns True.
        progress: Advances once per epoch of each candidate batch.
    """
    training_set = fitter.training_set
    settings = fitter.settings
    trainer = make_trainer(
        training_set, held_out_indices, settings, fitter.fit_ridge_heads(specs, held_out_indices)
    )
    evaluator = HeadEvaluator(training_set, [held_out_indices], settings.metric)
    batches = _batch_candidates(specs, training_set)
    held_out_features = training_set.select_features(held_out_indices)
    epoch_count = specs[0].epochs
    rung_epochs = {math.ceil(epoch_count * fraction) for fraction in _RUNG_FRACTIONS} - {epoch_count}
    progress.stage(f"Training {len(specs)} heads", len(batches) * epoch_count)
    runs: list[CandidateRun] = []
    for batch in batches:
        active = {CandidateRun(spec): trainer.create_state(spec) for spec in batch}
        batch_runs = list(active)
        runs += batch_runs
        for epoch in range(1, epoch_count + 1):
            if active:
                trainer.run_epoch(list(active.values()))
                active = {
                    run: learner
                    for run, learner in active.items()
                    if _evaluate_epoch(run, learner, trainer, evaluator, held_out_features)
                }
            if epoch in rung_epochs:
                _drop_worse_half(batch_runs)
                active = {run: learner for run, learner in active.items() if not run.is_dropped}
            progress.advance()
            if is_out_of_time():
                return runs
    return runs


def _drop_worse_half(runs: list[CandidateRun]) -> None:
    """Drop the worse half within each head kind, because linear heads improve more slowly at first."""
    for kind in ("dense", "linear"):
        remaining = [run for run in runs if run.spec.kind == kind and not run.is_dropped]
        remaining.sort(key=lambda run: run.best_loss)
        for run in remaining[math.ceil(len(remaining) / 2) :]:
            run.is_dropped = True


def _evaluate_epoch(
    run: CandidateRun,
    learner: TrainingState,
    trainer: Trainer,
    evaluator: HeadEvaluator,
    held_out_features: dict[str, np.ndarray],
) -> bool:
    """Record the scores of the epoch that has just ended in `run`, and return whether it should continue."""
    with np.errstate(all="ignore"):
        logits = trainer.compute_validation_logits(learner, held_out_features)
    if not (np.abs(logits) < _DIVERGED_LOGIT).all():
        return False
    trial = evaluator.evaluate_head(replace(run.spec, stop=learner.epoch), logits)
    run.curve.append(EpochMetrics(learner.loss, trial.log_loss, trial.validation_score.value))
    if trial.log_loss < run.best_loss:
        run.best_trial = trial
        run.best_epoch = learner.epoch
    max_epochs_without_gain = max(_MIN_EARLY_STOPPING_EPOCHS, _EARLY_STOPPING_FRACTION * run.spec.epochs)
    return learner.epoch - run.best_epoch < max_epochs_without_gain


def _batch_candidates(specs: Sequence[DenseSpec], training_set: TrainingSet) -> list[list[DenseSpec]]:
    """Split `specs` into consecutive batches of at most `MAX_CONCURRENT_PARAMETERS` parameters."""
    batches: list[list[DenseSpec]] = []
    remaining_capacity = 0
    for spec in specs:
        parameter_count = spec.count_kernel_parameters(training_set)
        if parameter_count > MAX_CONCURRENT_PARAMETERS:
            raise CocktailError(
                f"A head with {parameter_count:,} parameters exceeds the limit of "
                f"{MAX_CONCURRENT_PARAMETERS:,}. Reduce ",
                Argument("hidden"),
                " or ",
                Argument("branches"),
            )
        if parameter_count > remaining_capacity:
            batches.append([])
            remaining_capacity = MAX_CONCURRENT_PARAMETERS
        batches[-1].append(spec)
        remaining_capacity -= parameter_count
    return batches
