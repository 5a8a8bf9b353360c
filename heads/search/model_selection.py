"""Model selection: search the backbone combinations and refit the winner. It never reads the test split."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from featurestore.base.errors import SearchError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress, format_examples
from heads.metrics.statistics import Difference
from heads.models.calibration import Calibration
from heads.models.examples import Examples
from heads.models.head import Head, compute_asinh_logits
from heads.models.ridge import RidgeSpec
from heads.models.tasks import Classification
from heads.models.training_set import TrainingSet, make_training_set
from heads.search.candidate_search import BackboneNames, CandidateSearch
from heads.search.costs import BackboneCost, CostModel
from heads.search.fitting import HeadFitter
from heads.search.folds import select_folds
from heads.search.preselection import select_feature_blocks, select_task_variant
from heads.search.results import Combination, Contribution, SearchDiagnostics, ZeroShotSummary
from heads.search.settings import Settings
from heads.search.trials import HeadEvaluator, Trial

_MAX_EXHAUSTIVE_BACKBONES = 8  # They make 255 combinations.
# With fewer held-out samples than this, and fewer than one per class, a search would select by chance.
_MIN_HELD_OUT_COUNT = 10
# With fewer samples, dense and linear heads take 90% of the search's time and win only by chance: they do not
# raise test accuracy. In multi-label classification they do.
_MIN_SAMPLE_COUNT_FOR_GRID = 400
_SEARCH_TIME_FRACTION = 0.7  # The remainder of the time budget is reserved for the refit.


@dataclass(frozen=True)
class ModelSelection:
    """The result of model selection."""

    combinations: list[Combination]  # Best first.
    winner: Combination
    head: Head
    diagnostics: SearchDiagnostics
    training_set: TrainingSet
    folds: Sequence[np.ndarray]  # The held-out indices into the training set.
    held_out_predictions: np.ndarray  # The winner's predictions for those indices, before the refit.
    is_grid_trained: bool  # Whether the search included the grid of dense and linear heads.


class _Deadline:
    """The end of the search's fraction of the time budget."""

    def __init__(self, start_time: float | None, time_budget: float | None) -> None:
        search_seconds = _SEARCH_TIME_FRACTION * (time_budget or math.inf)
        self._end_time = (start_time or time.monotonic()) + search_seconds
        self.was_exceeded = False  # Whether any call of `is_exceeded` has returned True.

    def is_exceeded(self) -> bool:
        """Return whether the deadline has passed."""
        if time.monotonic() > self._end_time:
            self.was_exceeded = True
        return self.was_exceeded


def select_head(
    examples: Examples,
    backbone_costs: Mapping[str, BackboneCost],
    settings: Settings,
    progress: Progress,
    *,
    cross_validate: bool = True,
    train_grid: bool | None = None,
    start_time: float | None = None,
) -> ModelSelection:
    """Search heads on combinations of backbones, select a winner and refit it.

    Args:
        examples: The features and labels. The test split is ignored.
        backbone_costs: The cost of each backbone for which one is known.
        settings: The hyperparameter grid and the budgets.
        progress: Receives stages and notices.
        cross_validate: If False, heads are evaluated on the validation split, however small it is.
        train_grid: Whether to train the grid of dense and linear heads. If None, the data's size decides.
        start_time: The `time.monotonic()` value from which the time budget runs. Defaults to now.

    Raises:
        SearchError: If no backbone fits the budgets, nothing can be held out, or no allowed head trains.
    """
    deadline = _Deadline(start_time, settings.time_budget)
    augmentation_count = _count_shared_augmentations(examples, progress)
    training_set, folds = _prepare_training_set(examples, augmentation_count, settings, cross_validate)
    cost_model = CostModel(backbone_costs, training_set, settings)
    cost_model.check_budgets()
    backbones = [
        backbone for backbone in sorted(examples.features) if cost_model.is_within_budgets((backbone,))
    ]
    if sum(map(len, folds)) < min(_MIN_HELD_OUT_COUNT, training_set.task.output_count):
        fallback = _select_without_validation(
            training_set, backbones, cost_model, settings, augmentation_count
        )
        if fallback:
            return fallback

    search = _start_search(
        HeadFitter(training_set, settings),
        backbones,
        folds,
        cost_model=cost_model,
        is_out_of_time=deadline.is_exceeded,
        progress=progress,
    )
    is_greedy = len(backbones) > _MAX_EXHAUSTIVE_BACKBONES and not settings.together
    if is_greedy:
        progress.notice(
            f"{len(backbones)} backbones are too many to try every combination: searching greedily."
        )
        candidates = search.screen_greedily(backbones)
    else:
        candidates = _screen_exhaustively(search, backbones, cost_model, settings)
    if train_grid is None:
        train_grid = _should_train_grid(search.fitter.training_set, settings)
    search.train_best_combinations(candidates, train_grid=train_grid)

    ranking = search.rank_combinations(candidates)
    winner = _select_winner(ranking, cost_model, settings)
    summaries = [_summarise_trial(trial, winner, cost_model) for trial in ranking]
    training_set = search.fitter.training_set  # It has no augmentations if they made the heads worse.
    is_cross_validated = not np.array_equal(search.folds[0], training_set.validation_indices)
    diagnostics = SearchDiagnostics(
        folds=len(search.folds) if is_cross_validated else 0,
        greedy=is_greedy,
        out_of_time=deadline.was_exceeded,
        imbalance=_compute_imbalance_ratio(training_set),
        best_dense=search.get_best_record("dense", candidates),
        contributions=_compute_contributions(backbones, ranking),
        trials=search.records,
        augmentation_count=augmentation_count if len(training_set.augmentation_sources) else 0,
        zero_shot_summaries=_summarise_zero_shot_priors(search, winner),
    )
    progress.stage("Fitting the winner")
    return ModelSelection(
        combinations=summaries,
        winner=summaries[ranking.index(winner)],
        head=search.fitter.fit_final_head(winner, search.folds),
        diagnostics=diagnostics,
        training_set=training_set,
        folds=search.folds,
        held_out_predictions=search.evaluator.compute_predictions(winner),
        is_grid_trained=train_grid,
    )


def _should_train_grid(training_set: TrainingSet, settings: Settings) -> bool:
    """Return False if the default grid is not expected to improve on ridge heads.

    That is so for a small single-label training set that has fewer samples than each backbone has features,
    and is therefore linearly separable.
    """
    min_width = min(training_set.get_total_width([backbone]) for backbone in training_set.means)
    is_small = len(training_set.y) < min(_MIN_SAMPLE_COUNT_FOR_GRID, min_width)
    return not (is_small and training_set.task.exclusive and settings.has_default_grid)


def _count_shared_augmentations(examples: Examples, progress: Progress) -> int:
    """Return the number of augmentations per image that every backbone has."""
    counts = dict.fromkeys(examples.features, 0)
    counts |= {backbone: augmented.shape[1] for backbone, augmented in examples.augmentations.items()}
    min_count = min(counts.values())
    if min_count < max(counts.values()):
        limiting_backbones = [backbone for backbone in counts if counts[backbone] == min_count]
        progress.notice(
            f"Using {min_count} augmentations per image, "
            f"because {format_examples(limiting_backbones)} has no more."
        )
    return min_count


def _prepare_training_set(
    examples: Examples, augmentation_count: int, settings: Settings, cross_validate: bool
) -> tuple[TrainingSet, list[np.ndarray]]:
    """Return the training set, with the best task variant and feature blocks, and its held-out folds."""
    training_set = make_training_set(examples, augmentation_count)
    folds = [training_set.validation_indices]
    if settings.refit and cross_validate:
        folds = select_folds(training_set, settings.seed, settings.metric)
    examples = select_task_variant(examples, training_set, folds, settings)
    training_set = replace(training_set, task=examples.task)
    if block_offsets := select_feature_blocks(examples, folds, settings):
        training_set = make_training_set(examples, augmentation_count, block_offsets)
    return training_set, folds


def _select_without_validation(
    training_set: TrainingSet,
    backbones: Sequence[str],
    cost_model: CostModel,
    settings: Settings,
    augmentation_count: int,
) -> ModelSelection | None:
    """Return a default selection for when too few samples can be held out, or None if none applies.

    With one image per class, only the zero-shot prior can be scored. The default is the head that is usually
    best: a ridge head with the smallest penalty, on a backbone that has a zero-shot prior.
    """
    zero_shot_backbones = [backbone for backbone in backbones if backbone in training_set.priors]
    if not (
        zero_shot_backbones and training_set.task.exclusive and settings.allows("ridge") and settings.refit
    ):
        return None
    backbone = min(zero_shot_backbones, key=lambda candidate: cost_model.compute_tie_break_key([candidate]))
    indices = np.arange(len(training_set.example_indices))
    prior = training_set.priors[backbone]
    evaluator = HeadEvaluator(training_set, [indices], settings.metric)
    combination = tuple(backbones) if settings.together else (backbone,)
    spec = RidgeSpec(combination, min(settings.ridge_l2s), False, backbone if prior.weight else "")
    zero_shot_probabilities = replace(prior, weight=1)(training_set.select_features(indices))
    trial = evaluator.evaluate_head(spec, compute_asinh_logits(zero_shot_probabilities))
    identity_calibration = Calibration((1.0,), 0)  # Leaves the least-squares estimates unchanged.
    refit_trial = trial if prior.weight else replace(trial, calibration=identity_calibration)
    head = HeadFitter(training_set, settings).fit_final_head(refit_trial, ())
    prior_summary = _summarise_zero_shot_prior(training_set, backbone, trial, None)
    summary = _summarise_trial(trial, trial, cost_model)
    diagnostics = SearchDiagnostics(
        folds=0,
        greedy=False,
        out_of_time=False,
        imbalance=_compute_imbalance_ratio(training_set),
        best_dense=None,
        contributions=[],
        trials=[],
        augmentation_count=augmentation_count,
        zero_shot_summaries=(prior_summary,),
        unvalidated=True,
    )
    return ModelSelection(
        combinations=[summary],
        winner=summary,
        head=head,
        diagnostics=diagnostics,
        training_set=training_set,
        folds=[indices],
        held_out_predictions=evaluator.compute_predictions(trial),
        is_grid_trained=False,
    )


def _start_search(
    fitter: HeadFitter,
    backbones: Sequence[str],
    folds: Sequence[np.ndarray],
    *,
    cost_model: CostModel,
    is_out_of_time: Callable[[], bool],
    progress: Progress,
) -> CandidateSearch:
    """Return a search in which each backbone has been screened alone.

    It falls back to the validation split if `folds` appear to leak, and omits the augmentations if they make
    the heads significantly worse.
    """
    training_set = fitter.training_set
    single_backbones = [(backbone,) for backbone in backbones]
    if not len(folds[0]):
        raise SearchError(
            "There are no validation images of the training classes to select a head on. "
            "A class needs two images that are neither duplicates nor in one group. Add some, and run "
            "`cocktail features`."
        )

    def screen_single_backbones(
        head_fitter: HeadFitter, held_out_folds: Sequence[np.ndarray]
    ) -> CandidateSearch:
        new_search = CandidateSearch(head_fitter, held_out_folds, cost_model, is_out_of_time, progress)
        new_search.screen_combinations(single_backbones, ignore_time_budget=True)
        return new_search

    search = screen_single_backbones(fitter, folds)
    if search.is_train_split_easier(single_backbones):
        progress.notice(
            "Held-out training images score far better than validation images, as augmented duplicates "
            "would. Cross-validation is skipped, and model selection uses "
            f"{len(training_set.validation_indices)} validation images."
        )
        search = screen_single_backbones(fitter, [training_set.validation_indices])
    if len(training_set.augmentation_sources):
        unaugmented = screen_single_backbones(
            HeadFitter(training_set.without_augmentations, fitter.settings), search.folds
        )
        if (
            search.get_best_trial(single_backbones)
            .compare_with(unaugmented.get_best_trial(single_backbones))
            .measurably_worse
        ):
            progress.notice(
                "Augmentations are not used: they make the heads significantly worse, "
                "as they do where left and right matter."
            )
            return unaugmented
    return search


def _screen_exhaustively(
    search: CandidateSearch, backbones: Sequence[str], cost_model: CostModel, settings: Settings
) -> list[BackboneNames]:
    """Screen and return every combination within the budgets. Single backbones are already screened."""
    sizes = [len(backbones)] if settings.together else range(1, len(backbones) + 1)
    candidates = [
        combination
        for size in sizes
        for combination in combinations(backbones, size)
        if cost_model.is_within_budgets(combination)
    ]
    unscreened = [combination for combination in candidates if len(combination) > 1]
    search.screen_combinations(unscreened, ignore_time_budget=settings.together)
    return candidates


def _select_winner(ranking: Sequence[Trial], cost_model: CostModel, settings: Settings) -> Trial:
    """Return the preferred trial within `settings.tolerance` of the best. Without latencies, the best."""
    eligible = [trial for trial in ranking if settings.allows(trial.kind)]
    if not eligible:
        raise SearchError(
            f"No {settings.head} head could be trained. Lower ",
            Argument("rates"),
            ", or choose another ",
            Argument("head"),
        )
    best = eligible[0]
    if not cost_model.has_all_latencies:
        return best
    # All trials share their held-out images, so the difference in score is the paired estimate of the loss.
    within_tolerance = [
        trial
        for trial in eligible
        if 100 * (trial.sort_key[0] - best.sort_key[0]) <= settings.tolerance + 1e-6
    ]
    return min(within_tolerance, key=lambda trial: cost_model.compute_tie_break_key(trial.backbones))


def _summarise_trial(trial: Trial, winner: Trial, cost_model: CostModel) -> Combination:
    return Combination(
        backbones=trial.backbones,
        kind=trial.kind,
        head=str(trial),
        valid=trial.validation_score,
        cost_ms=cost_model.compute_cost(trial.backbones) if cost_model.has_all_latencies else None,
        difference=trial.compare_with(winner),
        balanced_accuracy=trial.balanced_accuracy,
        log_loss=trial.log_loss,
        megabytes=cost_model.compute_megabytes(trial.backbones, trial.specs),
    )


def _compute_imbalance_ratio(training_set: TrainingSet) -> float:
    if isinstance(training_set.task, Classification):
        return training_set.task.compute_imbalance_ratio(training_set.without_augmentations.y)
    return 1


def _compute_contributions(backbones: Sequence[str], ranking: Sequence[Trial]) -> list[Contribution]:
    """Return each backbone's gain, largest first: the best trial with it against the best without it."""
    contributions = []
    for backbone in backbones:
        trials_with = [trial for trial in ranking if backbone in trial.backbones]
        trials_without = [trial for trial in ranking if backbone not in trial.backbones]
        if trials_with and trials_without:
            contributions.append(Contribution(backbone, trials_with[0].compare_with(trials_without[0])))
    return sorted(contributions, key=lambda contribution: -contribution.gain.mean)


def _summarise_zero_shot_priors(search: CandidateSearch, winner: Trial) -> tuple[ZeroShotSummary, ...]:
    training_set = search.fitter.training_set
    summaries = []
    for backbone in training_set.priors:
        gain = search.compute_zero_shot_gain(
            winner.backbones if backbone in winner.backbones else (backbone,)
        )
        summaries.append(_summarise_zero_shot_prior(training_set, backbone, winner, gain))
    return tuple(summaries)


def _summarise_zero_shot_prior(
    training_set: TrainingSet, backbone: str, winner: Trial, gain: Difference | None
) -> ZeroShotSummary:
    prior = training_set.priors[backbone]
    unaugmented = training_set.without_augmentations
    predictions = prior.layer(unaugmented.normalised_features[backbone])
    zero_shot_score, _ = unaugmented.task.score_predictions(predictions, unaugmented.y, unaugmented.groups)
    is_in_winner = winner.uses_zero_shot_prior and backbone in winner.backbones
    return ZeroShotSummary(backbone, zero_shot_score, prior.weight, gain, is_in_winner)
