"""Fit heads whose hyperparameters are given: on folds, or as the final model."""

from collections.abc import Sequence

import numpy as np

from featurestore.base.progress import Progress
from heads.models.calibration import compute_unvalidated_class_shifts
from heads.models.dense.network import DenseSpec
from heads.models.dense.training import open_training_pool
from heads.models.head import Head, Member
from heads.models.ridge import GramCache, RidgeSolver, RidgeSpec
from heads.models.training_set import NO_INDICES, TrainingSet
from heads.search.folds import NO_PAIRS, make_folds
from heads.search.settings import Settings
from heads.search.trainers import count_concurrent_folds, make_trainer
from heads.search.trials import HeadEvaluator, HeadSpec, Trial, list_ridge_specs

# A temperature remains valid for a refit that adds up to a third more images, as from one fold of four.
_MAX_HELD_OUT_FRACTION = 0.25
_QUICK_RIDGE_PENALTIES = (0.25, 2.0)  # The middle of the search's range.


class HeadFitter:
    """Fits heads on one training set, reusing its Gram matrices across ridge heads and folds."""

    def __init__(self, training_set: TrainingSet, settings: Settings) -> None:
        self.training_set = training_set
        self.settings = settings
        self.grams = GramCache(training_set)

    def fit_members(self, specs: Sequence[HeadSpec], held_out_indices: np.ndarray) -> list[Member]:
        """Return a fitted model for each of `specs`, trained on all samples but `held_out_indices`."""
        ridge_heads = self.fit_ridge_heads(specs, held_out_indices)
        dense_heads = {}
        if dense_specs := [spec for spec in specs if isinstance(spec, DenseSpec)]:
            trainer = make_trainer(self.training_set, held_out_indices, self.settings, ridge_heads)
            dense_heads = dict(zip(dense_specs, trainer.fit(dense_specs), strict=True))
        return [ridge_heads[spec] if isinstance(spec, RidgeSpec) else dense_heads[spec] for spec in specs]

    def fit_ridge_heads(
        self, specs: Sequence[HeadSpec], held_out_indices: np.ndarray
    ) -> dict[RidgeSpec, Member]:
        """Fit the ridge heads among `specs`, and those from which the other specs warm-start."""
        ridge_heads: dict[RidgeSpec, Member] = {}
        if ridge_specs := {ridge for spec in specs for ridge in list_ridge_specs(spec)}:
            solver = RidgeSolver(self.grams, held_out_indices)
            for penalty in sorted({spec.penalty for spec in ridge_specs}):
                combinations = {spec.backbones for spec in ridge_specs if spec.penalty == penalty}
                for solution in solver.solve(combinations, penalty):
                    ridge_heads.update(solution)
        return ridge_heads

    def compute_held_out_logits(
        self, specs: Sequence[HeadSpec], held_out_indices: np.ndarray
    ) -> list[np.ndarray]:
        """Fit each spec without `held_out_indices`, and return its `[held out, outputs]` logits on them."""
        features = self.training_set.select_features(held_out_indices)
        return [member.compute_logits(features) for member in self.fit_members(specs, held_out_indices)]

    def compute_dense_logits_by_fold(
        self, specs: Sequence[DenseSpec], folds: Sequence[np.ndarray], progress: Progress
    ) -> list[list[np.ndarray]]:
        """Return `compute_held_out_logits` for each of `folds`, and advance `progress` after each.

        Folds train concurrently if possible, because the few `specs` of one fold cannot occupy all cores.
        """
        thread_count = min(len(folds), count_concurrent_folds(self.training_set, self.settings, specs))
        logits_by_fold = []
        if thread_count < 2:
            for fold in folds:
                logits_by_fold.append(self.compute_held_out_logits(specs, fold))
                progress.advance()
            return logits_by_fold
        # The ridge heads are solved one fold at a time: their systems are large, and BLAS uses all cores.
        trainers = [
            make_trainer(self.training_set, fold, self.settings, self.fit_ridge_heads(specs, fold))
            for fold in folds
        ]
        with open_training_pool(thread_count) as (executor, stop_event):
            members_by_fold = executor.map(lambda trainer: trainer.fit(specs, stop_event), trainers)
            for fold, members in zip(folds, members_by_fold, strict=True):
                features = self.training_set.select_features(fold)
                logits_by_fold.append([member.compute_logits(features) for member in members])
                progress.advance()
        return logits_by_fold

    def _cross_validate_each(
        self, specs: Sequence[HeadSpec], folds: Sequence[np.ndarray]
    ) -> tuple[HeadEvaluator, list[Trial]]:
        evaluator = HeadEvaluator(self.training_set, folds, self.settings.metric)
        logits_by_spec = zip(*(self.compute_held_out_logits(specs, fold) for fold in folds), strict=True)
        trials = [
            evaluator.evaluate_head(spec, np.vstack(fold_logits))
            for spec, fold_logits in zip(specs, logits_by_spec, strict=True)
        ]
        return evaluator, trials

    def evaluate_single_backbones(
        self, folds: Sequence[np.ndarray]
    ) -> tuple[HeadEvaluator, dict[str, Trial]]:
        """Cross-validate a few ridge heads per backbone. Return the evaluator and each backbone's best."""
        specs = []
        for backbone in self.training_set.normalised_features:
            for penalty in _QUICK_RIDGE_PENALTIES:
                specs.append(RidgeSpec((backbone,), penalty, discriminant=False))
                if self.training_set.task.exclusive:
                    specs.append(RidgeSpec((backbone,), penalty, discriminant=True))
                if backbone in self.grams.prior_predictions:  # Fit the residual of the zero-shot prior.
                    specs.append(RidgeSpec((backbone,), penalty, False, backbone))
        evaluator, trials = self._cross_validate_each(specs, folds)
        worst_first = sorted(trials, key=lambda trial: -trial.log_loss)
        return evaluator, {trial.backbones[0]: trial for trial in worst_first}

    def cross_validate(
        self, specs: Sequence[HeadSpec], folds: Sequence[np.ndarray]
    ) -> tuple[HeadEvaluator, Trial]:
        """Return the evaluator, and the trial of the only spec or of the ensemble of `specs`."""
        evaluator, trials = self._cross_validate_each(specs, folds)
        return evaluator, evaluator.evaluate_ensemble(trials) if len(trials) > 1 else trials[0]

    def fit_final_head(self, trial: Trial, folds: Sequence[np.ndarray]) -> Head:
        """Fit the head of `trial` on the train and validation splits, or without `refit` on train alone.

        Args:
            trial: Provides the specs and their calibration.
            folds: The held-out indices on which `trial` was evaluated. Empty if nothing was held out.
        """
        training_set = self.training_set
        held_out_indices = NO_INDICES if self.settings.refit else training_set.validation_indices
        if (
            self.settings.refit
            and len(folds) == 1
            and len(folds[0]) > _MAX_HELD_OUT_FRACTION * len(training_set.example_indices)
        ):
            trial, folds = self._recalibrate_trial(trial, folds[0])
        evaluator = HeadEvaluator(training_set, folds, self.settings.metric) if folds else None
        task = evaluator.fit_task(trial) if evaluator else training_set.task
        means = {backbone: training_set.means[backbone] for backbone in trial.backbones}
        members = self.fit_members(trial.specs, held_out_indices)
        shift = trial.calibration.prior_weight * training_set.compute_log_priors(held_out_indices)
        is_balanced = training_set.select_metric(self.settings.metric) == "balanced-accuracy"
        if evaluator and is_balanced and len(np.unique(evaluator.y)) < task.output_count:
            features = training_set.select_features(evaluator.held_out_indices)
            member_logits = [member.compute_logits(features) for member in members]
            logits = trial.calibration.apply(member_logits, training_set.compute_log_priors(held_out_indices))
            shift += compute_unvalidated_class_shifts(evaluator.compute_logits(trial), logits, evaluator.y)
        block_offsets = {
            backbone: training_set.block_offsets[backbone]
            for backbone in means
            if backbone in training_set.block_offsets
        }
        return Head(
            means=means,
            members=tuple(members),
            weights=trial.calibration.weights,
            shift=shift,
            task=task,
            block_offsets=block_offsets,
        )

    def _recalibrate_trial(self, trial: Trial, indices: np.ndarray) -> tuple[Trial, Sequence[np.ndarray]]:
        """Calibrate on folds of `indices`, whose heads train on nearly as many images as the refit."""
        folds = make_folds(self.training_set, indices, NO_PAIRS, self.settings.seed)
        if len(folds) < 2:
            return trial, [indices]
        _, recalibrated = self.cross_validate(trial.specs, folds)
        if recalibrated.backbones != trial.backbones:
            return trial, [indices]
        return recalibrated, folds
