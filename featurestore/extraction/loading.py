"""The first stage of a run: fetches the backbones' weights, selects their precision and loads them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import WeightsUnavailableError
from featurestore.base.messages import Argument, Message
from featurestore.extraction.run import ExtractionRun


@dataclass
class LoadedBackbones:
    """The backbones of a run that are ready to compute embeddings.

    Attributes:
        run: The run.
        missing_hashes: For each loaded recipe, in its selected precision: the images still to embed.
        unavailable_backbones: For each backbone whose weights could not be loaded, the reason.
    """

    run: ExtractionRun
    missing_hashes: dict[Recipe, set[str]] = field(default_factory=dict)
    unavailable_backbones: dict[str, str] = field(default_factory=dict)

    @property
    def completion_by_backbone(self) -> dict[str, bool]:
        """For each loaded backbone, whether all of its embeddings have been computed."""
        return {recipe.backbone: not hashes for recipe, hashes in self.missing_hashes.items()}

    def get_costs_ms(self) -> dict[str, float]:
        """Return the milliseconds per image of each loaded backbone."""
        return {
            recipe.backbone: self.run.extractor.load_backbone(recipe)
            if hashes
            else self.run.store.get_shards(recipe).read_cost_ms()
            for recipe, hashes in self.missing_hashes.items()
        }

    def check_not_empty(self) -> None:
        """Raise `WeightsUnavailableError` if no backbone could be loaded."""
        if not self.missing_hashes:
            argument = Argument("weights", {"NAME": "FILE"})
            raise WeightsUnavailableError(
                "No backbone weights are available. See the causes above, or pass ", argument
            )


def load_backbones(run: ExtractionRun, backbones: Iterable[str]) -> LoadedBackbones:
    """Load `backbones`, which are keys of `run.recipes`, and record them in the manifest.

    Raises:
        WeightsUnavailableError: If the weights of a backbone that the user named cannot be loaded. Any other
            backbone is skipped with a notice.
    """
    loaded = LoadedBackbones(run)
    add_backbones(loaded, backbones)
    return loaded


def add_backbones(loaded: LoadedBackbones, backbones: Iterable[str]) -> None:
    """Load further `backbones` as `load_backbones` does, and add them to `loaded`."""
    run = loaded.run
    # Each requested recipe in its final precision, or None until a precision check has selected that.
    resolved_recipes = {
        run.recipes[name]: run.precision_selector.resolve_without_check(run.recipes[name])
        for name in backbones
    }
    missing_hashes = {
        resolved: run.find_missing_hashes(resolved) for resolved in resolved_recipes.values() if resolved
    }
    pending_recipes = [
        recipe for recipe, resolved in resolved_recipes.items() if not resolved or missing_hashes[resolved]
    ]
    # Fail fast: local files first, then Keras' host, then the long downloads from Hugging Face.
    pending_recipes.sort(
        key=lambda recipe: (not recipe.weights.is_local, recipe.weights.source.startswith("hf://"))
    )

    @contextmanager
    def skip_if_unavailable(recipe: Recipe) -> Iterator[None]:
        try:
            yield
        except WeightsUnavailableError as error:
            if recipe.backbone in run.request.named_backbones:
                raise
            del resolved_recipes[recipe]
            loaded.unavailable_backbones[recipe.backbone] = error.message
            run.progress.notice(Message(f"Continuing without {recipe.backbone}. ", error.message))

    for recipe in pending_recipes:
        with skip_if_unavailable(recipe):
            run.progress.stage(f"Fetching the weights of {recipe.backbone}")
            run.extractor.check_weights(resolved_recipes[recipe] or recipe)
    for recipe in pending_recipes:
        if recipe not in resolved_recipes:
            continue
        with skip_if_unavailable(recipe):
            resolved = resolved_recipes[recipe]
            if not resolved:
                list_images = partial(run.dataset.list_precision_check_images, run.request.options.precision)
                resolved = run.precision_selector.select_precision(recipe, run.extractor, list_images)
                resolved_recipes[recipe] = resolved
                missing_hashes[resolved] = run.find_missing_hashes(resolved)
            run.extractor.load_backbone(resolved)
    if resolved_recipes:
        loaded.missing_hashes |= {
            resolved: missing_hashes[resolved] for resolved in resolved_recipes.values() if resolved
        }
        run.manifest_updater.record_backbones(loaded.missing_hashes, loaded.unavailable_backbones)
