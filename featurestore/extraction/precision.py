"""Selects each cache's numerical precision. It is selected once, and later runs find it in the store."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord
from featurestore.engines.conversion import is_model_intact
from featurestore.engines.precision_check import (
    MAX_CALIBRATION_IMAGES,
    MAX_CHECK_IMAGES,
    PrecisionDecision,
    is_suited_to_int8,
    make_int8_recipe,
)
from featurestore.engines.timing import MIN_SPEEDUP, get_speedup, select_half_precision
from featurestore.extraction.embed import FeatureExtractor
from featurestore.store.directory import Store

PRECISIONS = ("auto", "f32", "int8")
# Compiling a second network takes about as long as this many billion multiply-adds.
_CPU_COMPILATION_GMACS = 100
_GPU_COMPILATION_GMACS = 10_000  # An estimate: 5 s of XLA, on a card that sustains 2,000 GMACs a second.
_MIN_GMACS = 1  # The cost assumed for a smaller backbone, which is memory-bound, or an unknown one.
_MAX_SPEEDUP = 4  # No reduced precision is expected to exceed this speedup over f32.
_ASSUMED_HALF_SPEEDUP = 2  # For a GPU or a cluster, which are not timed.
_HEAVY_GMACS = 4  # Billions of multiply-adds per image.
_INT8_REJECTIONS_STATE_NAME = "int8-refusals"


class PrecisionSelector:
    """Resolves a requested precision to a recipe for each backbone.

    Args:
        requested_precision: One of `PRECISIONS`.
        store: The store that holds earlier embeddings, int8 models and failed int8 checks.
        cached_recipes: The recipes of the store's caches.
        image_count: The number of distinct images in the dataset.
        progress: Receives a notice of each decision.
    """

    def __init__(
        self,
        requested_precision: str,
        store: Store,
        cached_recipes: Iterable[Recipe],
        image_count: int,
        progress: Progress,
    ) -> None:
        self._requested_precision = requested_precision
        self._store = store
        self._image_count = image_count
        self._progress = progress
        self._cached_recipes = {recipe.id: recipe for recipe in cached_recipes}

    @cached_property
    def _int8_rejections(self) -> dict[str, str]:
        """The reason for each failed int8 check, by the ID of the int8 recipe."""
        return self._store.load_state(_INT8_REJECTIONS_STATE_NAME, self._progress) or {}

    def resolve_without_check(self, recipe: Recipe) -> Recipe | None:
        """Return `recipe` in its final precision, or None if selecting that needs a precision check."""
        if self._requested_precision == "f32":
            return recipe
        if self._requested_precision == "auto" and (cached_recipe := self._find_cached_float_recipe(recipe)):
            return cached_recipe
        int8_recipe = recipe.to_int8()
        model_directory = self._store.int8_directory / int8_recipe.directory_name
        if is_model_intact(model_directory):
            return make_int8_recipe(recipe, model_directory)
        if self._requested_precision == "int8":
            if int8_recipe.id not in self._int8_rejections:
                return None
            reason = self._int8_rejections[int8_recipe.id]
            self._progress.notice(f"{recipe.backbone} stays in float: {reason}.")
        if float_recipe := self._find_started_float_recipe(recipe):
            return float_recipe
        return None if self._saves_time(recipe, _MAX_SPEEDUP, _CPU_COMPILATION_GMACS) else recipe

    def select_precision(
        self, recipe: Recipe, extractor: FeatureExtractor, list_images: Callable[[], Sequence[ImageRecord]]
    ) -> Recipe:
        """Return `recipe` in the fastest precision that passes its check, counting the time of the check.

        Args:
            recipe: The recipe in f32.
            extractor: Runs the checks.
            list_images: Returns images whose training subset a check may use. It may have to decode them all.
        """
        if any(
            cached.quantised_model_hash and not cached.is_portable and cached.f32_recipe.id == recipe.id
            for cached in self._cached_recipes.values()
        ):
            self._progress.notice(
                f"Recomputing the int8 features of {recipe.backbone}: they came from an older quantisation "
                "scheme that gave incorrect results on some processors."
            )
        for precision in self._rank_precisions(recipe, extractor):
            hashes = [image.hash for image in sample_training_images(list_images())]
            if (precision, self._requested_precision) != ("int8", "int8"):
                hashes = hashes[:MAX_CHECK_IMAGES]
            decision = extractor.check_precision(recipe, precision, hashes)
            self._record_decision(precision, decision)
            if decision.recipe != recipe:
                return decision.recipe
        return self._find_started_float_recipe(recipe) or recipe

    def _rank_precisions(self, recipe: Recipe, extractor: FeatureExtractor) -> list[str]:
        """Return the precisions to check, of "int8" and "half", the fastest first."""
        is_int8_allowed = recipe.to_int8().id not in self._int8_rejections
        speedups = {}
        if not self._find_started_float_recipe(recipe):
            speedups["half"] = _get_half_speedup(extractor)
        if is_int8_allowed and self._requested_precision == "int8":
            speedups["int8"] = math.inf
        elif is_int8_allowed and _is_auto_int8_candidate(recipe) and extractor.uses_local_cpu:
            speedups["int8"] = get_speedup("int8")
        compilation_gmacs = _GPU_COMPILATION_GMACS if extractor.uses_gpu else _CPU_COMPILATION_GMACS
        return [
            precision
            for precision, speedup in sorted(speedups.items(), key=lambda item: -item[1])
            if precision == self._requested_precision or self._saves_time(recipe, speedup, compilation_gmacs)
        ]

    def _saves_time(self, recipe: Recipe, speedup: float, compilation_gmacs: float) -> bool:
        """Return whether a precision with `speedup` saves more time than its check takes."""
        # Both are in units of the time that one image takes in f32.
        saving = self._image_count * (1 - 1 / speedup)
        check_cost = MAX_CHECK_IMAGES + compilation_gmacs / max(_get_gmacs(recipe), _MIN_GMACS)
        return speedup >= MIN_SPEEDUP and saving > check_cost

    def _record_decision(self, precision: str, decision: PrecisionDecision) -> None:
        """Report the check of `precision`, and save a rejection of int8 so that the check is not repeated."""
        recipe = decision.recipe
        if precision == "int8" and recipe.precision != "int8":
            self._progress.notice(f"{recipe.backbone} stays in float: {decision.reason}.")
            if decision.was_checked:
                self._int8_rejections[recipe.to_int8().id] = decision.reason
                self._store.save_state(_INT8_REJECTIONS_STATE_NAME, self._int8_rejections, self._progress)
        elif decision.was_checked:
            self._progress.notice(f"{recipe.backbone} runs in {recipe.precision}: {decision.reason}.")

    def _find_cached_float_recipe(self, recipe: Recipe) -> Recipe | None:
        variants = _list_float_variants(recipe)
        return next((variant for variant in variants if variant.id in self._cached_recipes), None)

    def _find_started_float_recipe(self, recipe: Recipe) -> Recipe | None:
        """Return the float variant of `recipe` that has a cache, or else the one with most shard rows."""
        if cached_recipe := self._find_cached_float_recipe(recipe):
            return cached_recipe
        started = [
            variant
            for variant in _list_float_variants(recipe)
            if self._store.get_shards(variant).list_files()
        ]
        return max(
            started, key=lambda variant: len(self._store.get_shards(variant).read_keys()), default=None
        )


def _get_half_speedup(extractor: FeatureExtractor) -> float:
    if not extractor.uses_local_cpu:
        return _ASSUMED_HALF_SPEEDUP
    precision = select_half_precision()
    return get_speedup(precision) if precision else 1


def _list_float_variants(recipe: Recipe) -> list[Recipe]:
    return [replace(recipe, precision=precision) for precision in ("f32", "bf16", "f16")]


def _get_gmacs(recipe: Recipe) -> float:
    """Return the billions of multiply-adds per image at `recipe`'s size, or 0 outside the catalogue."""
    backbone = recipe.catalogue_entry
    return backbone.gmacs * (recipe.size / backbone.size) ** 2 if backbone else 0


def _is_auto_int8_candidate(recipe: Recipe) -> bool:
    return is_suited_to_int8(recipe) and _get_gmacs(recipe) >= _HEAVY_GMACS


def sample_training_images(images: Sequence[ImageRecord]) -> list[ImageRecord]:
    """Return distinct training images for the precision check and for int8 calibration.

    Sorting by hash acts as a seeded shuffle. Images with no split are unlabelled, and are eligible too.
    """
    images_by_hash = {image.hash: image for image in images if image.split in ("train", "")}
    return [
        images_by_hash[key] for key in sorted(images_by_hash)[: MAX_CHECK_IMAGES + MAX_CALIBRATION_IMAGES]
    ]
