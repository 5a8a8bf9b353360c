"""The candidate search: screen every combination with ridge heads, then train those that can still win."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from featurestore.base.progress import Progress
from heads.metrics.statistics import Difference, Score, is_significantly_more_accurate
from heads.models.dense.network import DenseSpec
from heads.models.dense.training import compute_default_epochs
from heads.models.ridge import RidgeSolver, RidgeSpec
from heads.search.costs import CostModel
from heads.search.fitting import HeadFitter
from heads.search.results import TrialRecord
from heads.search.successive_halving import CandidateRun, run_successive_halving
from heads.search.trials import HeadEvaluator, Trial

BackboneNames = tuple[str, ...]  # A combination: the sorted names of its backbones.

_MAX_TRAINED_COMBINATIONS = 2
_MAX_GREEDY_STEPS_WITHOUT_GAIN = 2


class CandidateSearch:
    """The trials of one search, all evaluated on the same held-out folds.

    Attributes:
        records: A summary of every trial so far, in order.
    """

    def __init__(
        self,
        fitter: HeadFitter,
        folds: Sequence[np.ndarray],
        cost_model: CostModel,
        is_out_of_time: Callable[[], bool],
        progress: Progress,
    ) -> None:
        self.fitter = fitter
        self.folds = folds
        self._training_set = fitter.training_set
        self._settings = fitter.settings
        self._cost_model = cost_model
        self._is_out_of_time = is_out_of_time
        self._progress = progress
        self.evaluator = HeadEvaluator(self._training_set, folds, self._settings.metric)
        self._solvers = [RidgeSolver(fitter.grams, held_out_indices) for held_out_indices in folds]
        self.records: list[TrialRecord] = []
        # For each combination and head kind: the best trial, and its record.
        self._best_trials: dict[BackboneNames, dict[str, Trial]] = {}
        self._best_records: dict[tuple[BackboneNames, str], TrialRecord] = {}
        # For each combination and fitting method: the trial with the lowest log loss. Ensembles use these.
        self._ensemble_members: dict[BackboneNames, dict[Hashable, Trial]] = {}

    def rank_combinations(self, combinations: Iterable[BackboneNames]) -> list[Trial]:
        """Return each evaluated combination's best trial, best first. Allowed head kinds take precedence."""
        best_trials = [
            min(self._best_trials[combination].values(), key=self._get_sort_key)
            for combination in combinations
            if combination in self._best_trials
        ]
        return sorted(best_trials, key=self._get_sort_key)

    def _get_sort_key(self, trial: Trial) -> tuple[bool, tuple[float, float]]:
        return not self._settings.allows(trial.kind), trial.sort_key

    def get_best_record(self, kind: str, combinations: Iterable[BackboneNames]) -> TrialRecord | None:
        """Return the record of the best head of `kind` among `combinations`, or None if there is none."""
        candidates = [
            combination for combination in combinations if kind in self._best_trials.get(combination, ())
        ]
        best = min(
            candidates, key=lambda candidate: self._best_trials[candidate][kind].sort_key, default=None
        )
        return self._best_records[best, kind] if best else None

    def get_best_trial(self, combinations: Iterable[BackboneNames]) -> Trial:
        """Return the best trial among `combinations`, even if the settings do not allow its head kind."""
        return min(self._list_best_trials(combinations), key=lambda trial: trial.sort_key)

    def _list_best_trials(self, combinations: Iterable[BackboneNames]) -> list[Trial]:
        """Return each evaluated combination's best trial of any head kind."""
        return [
            min(self._best_trials[combination].values(), key=lambda trial: trial.sort_key)
            for combination in combinations
            if combination in self._best_trials
        ]

    def screen_combinations(
        self, combinations: Sequence[BackboneNames], ignore_time_budget: bool = False
    ) -> None:
        """Evaluate each combination's ridge heads, then the ensemble of its single-backbone heads."""
        min_penalty = self._find_min_penalty()
        penalties = [penalty for penalty in dict.fromkeys(self._settings.ridge_l2s) if penalty >= min_penalty]
        self._progress.stage("Screening with ridge heads", len(combinations) * len(penalties))
        for penalty in penalties:
            # The solvers are lazy, so the time budget is checked before each combination is solved.
            solutions = zip(*(solver.solve(combinations, penalty) for solver in self._solvers), strict=True)
            while ignore_time_budget or not self._is_out_of_time():
                heads_by_fold = next(solutions, None)
                if not heads_by_fold:
                    break
                for spec in heads_by_fold[0]:
                    fold_logits = [
                        heads[spec].compute_logits(solver.validation_features)
                        for heads, solver in zip(heads_by_fold, self._solvers, strict=True)
                    ]
                    self._add_trial(self.evaluator.evaluate_head(spec, np.vstack(fold_logits)))
                self._progress.advance()
        for combination in combinations:
            if ignore_time_budget or not self._is_out_of_time():
                self._add_ensemble(combination, self._list_single_backbone_trials(combination))

    def _find_min_penalty(self) -> float:
        """Return the smallest of the single backbones' best penalties. No combination needs a smaller one."""
        single_backbone_specs = [
            trial.specs[0]
            for combination, members in self._ensemble_members.items()
            if len(combination) == 1
            for trial in members.values()
        ]
        return min((spec.penalty for spec in single_backbone_specs if isinstance(spec, RidgeSpec)), default=0)

    def compute_zero_shot_gain(self, combination: BackboneNames) -> Difference | None:
        """Return what the zero-shot prior adds to the combination's ridge heads, or None if none uses it."""
        trials = sorted(
            self._ensemble_members.get(combination, {}).values(), key=lambda trial: trial.log_loss
        )
        with_prior = [trial for trial in trials if trial.kind == "ridge" and trial.uses_zero_shot_prior]
        without_prior = [
            trial for trial in trials if trial.kind == "ridge" and not trial.uses_zero_shot_prior
        ]
        return with_prior[0].compare_with(without_prior[0]) if with_prior else None

    def screen_greedily(self, backbones: Sequence[str]) -> list[BackboneNames]:
        """Run greedy forward selection from the best single backbone, and return the combinations tried."""
        tried: list[BackboneNames] = [(backbone,) for backbone in backbones]
        current = self.get_best_trial(tried)
        best = current
        while len(current.backbones) < len(best.backbones) + _MAX_GREEDY_STEPS_WITHOUT_GAIN:
            extensions = [
                tuple(sorted((*current.backbones, backbone)))
                for backbone in backbones
                if backbone not in current.backbones
            ]
            extensions = list(filter(self._cost_model.is_within_budgets, extensions))
            self.screen_combinations(extensions)
            if not self.rank_combinations(extensions):
                break
            tried += extensions
            current = self.get_best_trial(extensions)
            if current.sort_key[0] < best.sort_key[0]:
                best = current
        return tried

    def train_best_combinations(self, combinations: Sequence[BackboneNames], *, train_grid: bool) -> None:
        """Train the hyperparameter grid on up to two screened combinations, and ensemble the heads of each.

        Those are the best one, and the cheapest that is not significantly worse (or else the runner-up).
        If `train_grid` is False, only their ridge heads are ensembled.
        """
        self._solvers.clear()
        ranked = sorted(self._list_best_trials(combinations), key=lambda trial: trial.sort_key)
        competitive = [
            trial.backbones for trial in ranked if not trial.compare_with(ranked[0]).measurably_worse
        ]
        cheapest = min(competitive, key=self._cost_model.compute_cost)
        max_count = 1 if self._is_out_of_time() else _MAX_TRAINED_COMBINATIONS
        selected = list(dict.fromkeys([competitive[0], cheapest, *competitive]))[:max_count]
        if train_grid:
            self._train_grid(selected)
        for combination in selected:
            self._add_ensemble(combination, self._list_ensemble_members(combination))

    def _train_grid(self, combinations: Sequence[BackboneNames]) -> None:
        """Train the dense and linear heads of `combinations` by successive halving, and record them."""
        epochs = compute_default_epochs(len(self._training_set.get_training_indices(self.folds[0])))
        specs = [spec for combination in combinations for spec in self._build_grid(combination, epochs)]
        if specs:
            runs = run_successive_halving(
                specs, self.fitter, self.folds[0], self._is_out_of_time, self._progress
            )
            self._add_runs(runs)

    def _build_grid(self, combination: BackboneNames, epochs: int) -> list[DenseSpec]:
        """Return the specs to train. With `warm_start`, dense heads start from the ridge heads' ensemble."""
        specs = self._settings.list_dense_specs(combination, epochs)
        if not (self._settings.warm_start and any(spec.kind == "dense" for spec in specs)):
            return specs
        # Only ridge heads have been fitted at this point.
        ensemble = self.evaluator.evaluate_ensemble(self._list_ensemble_members(combination))
        weighted_ridges = tuple(
            (weight, spec)
            for weight, spec in zip(ensemble.calibration.weights, ensemble.specs, strict=True)
            if isinstance(spec, RidgeSpec)
        )
        return [replace(spec, base_heads=weighted_ridges) if spec.kind == "dense" else spec for spec in specs]

    def _add_runs(self, runs: list[CandidateRun]) -> None:
        """Record `runs`, which used the first fold only, after cross-validating the finalists among them."""
        cross_validated = self._cross_validate_finalists(self._select_finalists(runs))
        for run in runs:
            if run in cross_validated:
                self._add_trial(cross_validated[run], run)
            elif run.best_trial and len(self.folds) == 1:
                self._add_trial(run.best_trial, run)
            elif run.best_trial:
                self.records.append(_make_record(run.best_trial, run, used_all_folds=False))

    def _select_finalists(self, runs: list[CandidateRun]) -> dict[CandidateRun, Trial]:
        """Return the best run for each combination and head kind, with its best trial.

        Once the time budget is spent, only one run of each kind goes on to further folds.
        """
        finalists: dict[tuple[BackboneNames, str], tuple[CandidateRun, Trial]] = {}
        for run in sorted(runs, key=lambda run: run.best_loss):
            if not run.best_trial or run.is_dropped:
                continue
            is_first_of_kind = all(kind != run.spec.kind for _, kind in finalists)
            if len(self.folds) == 1 or not self._is_out_of_time() or is_first_of_kind:
                finalists.setdefault((run.spec.backbones, run.spec.kind), (run, run.best_trial))
        return dict(finalists.values())

    def _cross_validate_finalists(self, finalists: dict[CandidateRun, Trial]) -> dict[CandidateRun, Trial]:
        """Return each finalist's trial on all folds, omitting any whose logits are not finite."""
        if not finalists:
            return {}
        specs = [replace(run.spec, stop=run.best_epoch) for run in finalists]
        self._progress.stage("Cross-validating the best candidates", len(self.folds) - 1)
        logits_by_fold = [[trial.logits[0] for trial in finalists.values()]]
        logits_by_fold += self.fitter.compute_dense_logits_by_fold(specs, self.folds[1:], self._progress)
        trials = {}
        for run, spec, *fold_logits in zip(finalists, specs, *logits_by_fold, strict=True):
            logits = np.vstack(fold_logits)
            if np.isfinite(logits).all():
                trials[run] = self.evaluator.evaluate_head(spec, logits)
        return trials

    def is_train_split_easier(self, combinations: Sequence[BackboneNames]) -> bool:
        """Return whether held-out samples of the train split score significantly above the validation split.

        That happens when the train split contains augmented duplicates, which then leak across folds.
        """
        is_correct = self.get_best_trial(combinations).is_correct
        is_validation = np.isin(self.evaluator.held_out_indices, self._training_set.validation_indices)
        if not 0 < is_validation.sum() < len(is_validation):
            return False
        train_score = Score.from_mask(is_correct[~is_validation], self.evaluator.groups[~is_validation])
        validation_score = Score.from_mask(is_correct[is_validation], self.evaluator.groups[is_validation])
        return is_significantly_more_accurate(train_score, validation_score)

    def _list_ensemble_members(self, combination: BackboneNames) -> list[Trial]:
        joint_trials = self._ensemble_members.get(combination, {}).values()
        return [*joint_trials, *self._list_single_backbone_trials(combination)]

    def _list_single_backbone_trials(self, combination: BackboneNames) -> list[Trial]:
        """Return each backbone's trial with the lowest log loss, if `combination` has several backbones."""
        if len(combination) == 1:
            return []
        return [
            min(self._ensemble_members[(backbone,)].values(), key=lambda trial: trial.log_loss)
            for backbone in combination
        ]

    def _add_ensemble(self, combination: BackboneNames, trials: Sequence[Trial]) -> None:
        if len(trials) > 1 and self._settings.allows("average"):
            ensemble = self.evaluator.evaluate_ensemble(trials)
            # Pruning may remove a backbone, which makes the ensemble a smaller combination's head.
            if ensemble.backbones == combination:
                self._add_trial(ensemble)
            elif self._settings.head == "average":
                self._add_trial(self.evaluator.evaluate_ensemble(trials, prune=False))

    def _add_trial(self, trial: Trial, run: CandidateRun | None = None) -> None:
        """Record `trial`, and update the best trials and the ensemble members."""
        self.records.append(_make_record(trial, run))
        best = self._best_trials.get(trial.backbones, {}).get(trial.kind)
        is_new_best = not best or _is_better(trial, best)
        # A large head may exceed the size budget even though its backbones do not.
        if is_new_best and self._cost_model.is_within_budgets(trial.backbones, trial.specs):
            self._best_trials.setdefault(trial.backbones, {})[trial.kind] = trial
            self._best_records[trial.backbones, trial.kind] = self.records[-1]
        if trial.kind != "average":
            (spec,) = trial.specs
            members = self._ensemble_members.setdefault(trial.backbones, {})
            method = (spec.discriminant, spec.prior_backbone) if isinstance(spec, RidgeSpec) else spec.kind
            members[method] = min(members.get(method, trial), trial, key=lambda member: member.log_loss)


def _is_better(trial: Trial, other: Trial) -> bool:
    """Compare two heads of one kind: by the metric if the difference is significant, or else by log loss."""
    gain = trial.compare_with(other)
    return gain.mean > 0 if gain.measurable else trial.log_loss < other.log_loss


def _make_record(trial: Trial, run: CandidateRun | None, used_all_folds: bool = True) -> TrialRecord:
    if run and run.is_dropped:
        outcome = "dropped early"
    elif used_all_folds:
        outcome = "finished"
    else:
        outcome = "first fold only"
    return TrialRecord(
        backbones=trial.backbones,
        kind=trial.kind,
        head=str(trial),
        valid=trial.validation_score,
        balanced_accuracy=trial.balanced_accuracy,
        log_loss=trial.log_loss,
        outcome=outcome,
        curve=tuple(run.curve) if run else (),
    )
