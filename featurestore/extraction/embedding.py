"""The second stage of a run: embeds samples of the images, if a caller needs them, and then the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from featurestore.backbones.recipe import Recipe
from featurestore.dataset.records import ImageRecord
from featurestore.extraction.loading import LoadedBackbones
from featurestore.extraction.run import ExtractionRun
from featurestore.store.cache import CacheMetadata
from featurestore.store.join import Features


@dataclass(frozen=True)
class EmbeddedBackbones:
    """The backbones of a run whose shards have an embedding for every readable image.

    Attributes:
        run: The run.
        recipes: The backbones' recipes, in their selected precision.
        unavailable_backbones: For each backbone whose weights could not be loaded, the reason.
    """

    run: ExtractionRun
    recipes: list[Recipe]
    unavailable_backbones: dict[str, str]


def embed_sample(
    loaded: LoadedBackbones, images: Sequence[ImageRecord], backbones: Sequence[str]
) -> Features:
    """Embed `images` with `backbones`. Return the readable ones' features, all in the training split."""
    run = loaded.run
    recipes_by_backbone = {recipe.backbone: recipe for recipe in loaded.missing_hashes}
    recipes = [recipes_by_backbone[name] for name in backbones]
    sample_hashes = {image.hash for image in images}
    pending_hashes = {recipe: loaded.missing_hashes[recipe] & sample_hashes for recipe in recipes}
    pending_names = ", ".join(recipe.backbone for recipe, hashes in pending_hashes.items() if hashes)
    run.extractor.compute_embeddings(pending_hashes, f"Evaluating {pending_names} on {len(images)} images")
    for recipe in recipes:
        loaded.missing_hashes[recipe] -= sample_hashes

    readable_images = [replace(image, split="train") for image in run.dataset.filter_readable(images)]
    readable_hashes = [image.hash for image in readable_images]
    arrays = {recipe.backbone: run.extractor.read_embeddings(recipe, readable_hashes) for recipe in recipes}
    metadata = {
        recipe.backbone: CacheMetadata(
            recipe=recipe,
            cost_ms=0,
            data_directory="",
            listing_digest="",
            records_digest="",
            class_prompts=run.prompt_encoder.encode_prompts(recipe),
            task=run.dataset.task,
        )
        for recipe in recipes
    }
    return Features(readable_images, arrays, metadata, {}, task=run.dataset.task)


def embed_remaining_images(
    loaded: LoadedBackbones, dropped_backbones: Collection[str] = ()
) -> EmbeddedBackbones:
    """Remove `dropped_backbones` from `loaded`, and compute the missing embeddings of the others."""
    loaded.check_not_empty()
    run = loaded.run
    pending_hashes = {
        recipe: hashes
        for recipe, hashes in loaded.missing_hashes.items()
        if recipe.backbone not in dropped_backbones
    }
    run.extractor.compute_embeddings(pending_hashes)
    loaded.missing_hashes = {recipe: set() for recipe in pending_hashes}
    run.manifest_updater.remove_from_unfinished(dropped_backbones)
    return EmbeddedBackbones(run, list(pending_hashes), loaded.unavailable_backbones)
