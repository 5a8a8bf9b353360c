"""Stage two of the pipeline: search a store's feature caches, and save the result as a sweep."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from featurestore.backbones.names import get_cache_name
from featurestore.base.arguments import check_argument_types
from featurestore.base.cores import limit_thread_pools
from featurestore.base.errors import CocktailError
from featurestore.base.labels import CLASS, NUMBER
from featurestore.base.messages import Argument
from featurestore.base.progress import SILENT, Progress, format_examples
from featurestore.base.splits import MIN_TEST_SIZE
from featurestore.base.text import sort_classes
from featurestore.dataset.groups import find_leaks
from featurestore.dataset.records import ImageRecord
from featurestore.store.annotations import warn_about_new_annotations
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.join import Features, read_features
from heads.metrics.statistics import compare_unpaired, compute_effective_size
from heads.models.examples import Examples
from heads.search.distances import compute_distances_to_training_set
from heads.search.folds import FOLD_COUNT
from heads.search.model_selection import select_head
from heads.search.nested import run_nested_cross_validation
from heads.search.results import DroppedBackbone
from heads.search.settings import Settings
from heads.sweeps.examples import build_examples, get_backbone_cost
from heads.sweeps.files import get_sweep_path, save_sweep
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep


@check_argument_types
def search_heads(
    store: str | Path = DEFAULT_STORE,
    backbones: Sequence[str] | None = None,
    settings: Settings | None = None,
    *,
    name: str = LATEST_SWEEP_NAME,
    dropped: Sequence[DroppedBackbone] = (),
    untried: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Sweep:
    """Search heads on combinations of a store's backbones, and save the result. This is `cocktail heads`.

    Args:
        store: The directory that holds the feature caches.
        backbones: The caches to search. Defaults to `settings.backbones`, or else to all of them.
        settings: The hyperparameter grid and the budgets. Defaults to `Settings()`.
        name: The name to save the sweep under. It is also saved as the latest sweep.
        dropped: The backbones that backbone selection rejected earlier. They are only recorded.
        untried: The backbones that backbone selection did not evaluate. They are only recorded.
        progress: Receives stages, steps and notices.

    Returns:
        The saved sweep.

    Raises:
        CocktailError: If an argument is invalid, the store cannot be read, or no head can be selected.
    """
    limit_thread_pools()
    start_time = time.monotonic()
    get_sweep_path(Store(store), name)  # Reject an invalid name before the search.
    progress.stage("Reading features")
    settings = resolve_search_settings(settings or Settings(), backbones)
    features = read_features(store, settings.backbones if backbones is None else backbones, progress)
    warn_about_new_annotations(Store(store), features, progress)
    sweep = run_sweep(features, settings, progress, start_time=start_time)
    sweep = structs.replace(sweep, name=name, dropped=tuple(dropped), untried=tuple(untried))
    save_sweep(sweep, Store(store), progress)
    return sweep


def resolve_search_settings(settings: Settings, backbones: Sequence[str] | None) -> Settings:
    """Return `settings` for a search of `backbones`.

    If `backbones` is a subset of `settings.backbones`, the latter is kept, so that each backbone keeps its
    position in the per-backbone noise values.

    Raises:
        CocktailError: If a tuple in `settings.noises` does not have one value per backbone.
    """
    configured_caches = set(map(get_cache_name, settings.backbones or ()))
    if backbones is not None and not configured_caches.issuperset(map(get_cache_name, backbones)):
        settings = replace(settings, backbones=tuple(backbones))
    for noise in settings.noises:
        if isinstance(noise, tuple) and len(noise) != len(settings.backbones or ()):
            cause = f" has {len(noise)} values, one per backbone. List the same number of backbones in "
            raise CocktailError(Argument("noises"), cause, Argument("backbones"))
    return settings


def run_sweep(
    features: Features,
    settings: Settings,
    progress: Progress,
    *,
    cross_validate: bool = True,
    estimate: bool = True,
    start_time: float | None = None,
) -> Sweep:
    """Select a head for `features`, evaluate it on the test split, and return the sweep without saving it.

    Args:
        features: The images and their cached features.
        settings: The hyperparameter grid and the budgets.
        progress: Receives stages, steps and notices.
        cross_validate: If False, heads are evaluated on the validation split, however small it is.
        estimate: Whether to add nested cross-validation if the test split is too small.
        start_time: The `time.monotonic()` value from which the time budget runs. Defaults to now.
    """
    images = features.photos
    examples = build_examples(features)
    settings = replace(settings, metric=examples.select_metric(settings.metric))
    unlearnable_images = [
        images[index] for index in np.flatnonzero(~examples.task.get_learnable_mask(examples.y))
    ]
    if unlearnable_images:
        _warn_about_unlearnable_images(features.task, unlearnable_images, progress)
    backbone_costs = {backbone: get_backbone_cost(origin) for backbone, origin in features.origins.items()}
    test_indices = examples.get_unleaked_indices("test")
    use_nested = estimate and _is_test_split_too_small(examples, test_indices, settings.metric)
    search_count = 1 + FOLD_COUNT if use_nested else 1
    search_settings = replace(
        settings,
        backbones=tuple(map(get_cache_name, settings.backbones or ())),
        time_budget=settings.time_budget and settings.time_budget / search_count,
    )
    selection = select_head(
        examples,
        backbone_costs,
        search_settings,
        progress,
        cross_validate=cross_validate,
        start_time=start_time,
    )
    is_validated = not selection.diagnostics.unvalidated
    nested_result = None
    if use_nested and is_validated:
        nested_result = run_nested_cross_validation(
            examples, backbone_costs, selection, search_settings, progress
        )

    def attach_images(indices: np.ndarray, probabilities: np.ndarray) -> LabelledPredictions:
        return LabelledPredictions(selection.head.task, [images[index] for index in indices], probabilities)

    # Model selection is complete. Only now is the test split used, and only by the winner.
    test_predictions = None
    if len(test_indices):
        test_probabilities = selection.head.probabilities(examples.select_features(test_indices))
        test_predictions = attach_images(test_indices, test_probabilities)
    held_out_indices = selection.training_set.example_indices[np.concatenate(selection.folds)]
    sweep = Sweep(
        combinations=selection.combinations,
        winner=selection.winner,
        test=test_predictions.score if test_predictions else None,
        head=selection.head,
        settings=settings,
        versions=features.versions,
        diagnostics=selection.diagnostics,
        valid_predictions=attach_images(held_out_indices, selection.held_out_predictions),
        test_predictions=test_predictions,
        nested_predictions=attach_images(*nested_result) if nested_result else None,
        distances=None,
        leaks=find_leaks(images),
        duplicates_checked=features.duplicates_checked,
        int8=tuple(
            backbone for backbone, origin in features.origins.items() if origin.recipe.quantised_model_hash
        ),
    )
    if (
        test_predictions
        and is_validated
        and compare_unpaired(sweep.scores["valid"], sweep.scores["test"]).low > 0
    ):
        # The validation score is significantly above the test score, which suggests a distribution shift.
        return structs.replace(sweep, distances=compute_distances_to_training_set(examples, selection))
    return sweep


def _is_test_split_too_small(examples: Examples, test_indices: np.ndarray, metric: str) -> bool:
    sample_weights = examples.task.compute_sample_weights(examples.y[test_indices], metric)
    return (
        compute_effective_size(examples.find_connected_components(test_indices), sample_weights)
        < MIN_TEST_SIZE
    )


def _warn_about_unlearnable_images(task: str, images: Sequence[ImageRecord], progress: Progress) -> None:
    if task == CLASS:
        classes = format_examples(sort_classes(image.label for image in images))
        progress.notice(f"Classes with no training images count as errors: {classes}.")
    elif task == NUMBER:
        outliers = format_examples([f"{image.path} ({image.label})" for image in images])
        progress.notice(
            f"Outlier labels are excluded from training, but count in the test score: {outliers}."
        )
