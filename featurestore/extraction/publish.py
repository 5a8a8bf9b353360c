"""The last stage of a run: writes caches from stored embeddings, labels and splits."""

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.embedding import EmbeddedBackbones
from featurestore.extraction.run import Extraction
from featurestore.extraction.summary import build_summary
from featurestore.images.find import escape_path
from featurestore.store.cache import CacheMetadata, compute_records_digest, list_augmentation_keys
from featurestore.store.cache_updater import CacheUpdater


def publish_caches(embedded: EmbeddedBackbones) -> Extraction:
    """Assign splits, embed the training images' augmentations, write the caches and return a summary."""
    run = embedded.run
    images = run.dataset.assign_splits(run.progress)
    records_digest = compute_records_digest(images)
    TARGETS[run.dataset.task].warn_about_labels(images, run.progress)
    _warn_about_split_changes(run.caches, images, records_digest, run.progress)
    _embed_augmentations(embedded, images)
    run.extractor.close()
    run.manifest_updater.record_splits(records_digest)
    _write_caches(embedded, images)
    _warn_about_unused_prompts(embedded)
    run.manifest_updater.remove_from_unfinished(recipe.backbone for recipe in embedded.recipes)
    return build_summary(embedded, images)


def _embed_augmentations(embedded: EmbeddedBackbones, images: list[ImageRecord]) -> None:
    run = embedded.run
    keys = list_augmentation_keys(images, run.manifest_updater.manifest.augmentation_count or 0)
    if not keys:
        return
    missing_keys = {
        recipe: run.caches.find_missing_keys(recipe, keys, run.dataset.listing_digest)
        for recipe in embedded.recipes
    }
    run.extractor.compute_embeddings(missing_keys, "Extracting augmented features")
    errors = run.extractor.decode_errors
    failed_image = next((image for image in images if image.hash in errors), None)
    if failed_image is not None:
        raise DataError(f"Cannot read {escape_path(failed_image.path)}: {errors[failed_image.hash]}.")


def _write_caches(embedded: EmbeddedBackbones, images: list[ImageRecord]) -> None:
    """Write the caches of `embedded`, and any other cache of the store that is missing no embedding."""
    run = embedded.run
    caches = run.caches
    manifest = run.manifest_updater.manifest
    augmentation_counts = dict.fromkeys(embedded.recipes, manifest.augmentation_count or 0)
    run_backbones = {recipe.backbone for recipe in embedded.recipes}
    stale_backbones = []
    for backbone, recipe in caches.recipes.items():
        if backbone in run_backbones:
            continue
        augmentation_count = (
            caches.metadata[backbone].augmentation_count if backbone in caches.metadata else 0
        )
        keys = [*(image.hash for image in images), *list_augmentation_keys(images, augmentation_count)]
        if caches.find_missing_keys(recipe, keys, manifest.listing_digest):
            stale_backbones.append(backbone)
        else:
            augmentation_counts[recipe] = augmentation_count
    for recipe, augmentation_count in augmentation_counts.items():
        metadata = CacheMetadata(
            recipe=recipe,
            cost_ms=0,
            data_directory=escape_path(manifest.data_options.data),
            listing_digest=manifest.listing_digest,
            records_digest=manifest.records_digest,
            augmentation_count=augmentation_count,
            has_duplicate_ids=True,
            class_prompts=run.prompt_encoder.encode_prompts(recipe),
            task=run.dataset.task,
        )
        caches.write(images, metadata)
    if stale_backbones:
        cause = f"These caches are out of date, so `heads` skips them: {', '.join(stale_backbones)}."
        run.progress.notice(Message(f"{cause} List them in ", Argument("backbones"), " to update them."))


def _warn_about_unused_prompts(embedded: EmbeddedBackbones) -> None:
    run = embedded.run
    if run.dataset.options.prompt_file and not any(map(run.prompt_encoder.encode_prompts, embedded.recipes)):
        explanation = (
            " has no effect, since none of these backbones has a text encoder. siglip2-base has one."
        )
        run.progress.notice(Message(Argument("describe"), explanation))


def _warn_about_split_changes(
    caches: CacheUpdater, images: list[ImageRecord], records_digest: str, progress: Progress
) -> None:
    """Warn if any of `images`, whose digest is `records_digest`, is in a different split in the caches."""
    if all(metadata.records_digest == records_digest for metadata in caches.metadata.values()):
        return
    previous_splits = caches.read_splits()
    # Identical files may be in several of the user's splits. They count as unmoved if any one of them is.
    unmoved_hashes = {
        image.hash for image in images if previous_splits.get(image.hash, image.split) == image.split
    }
    moved_images = {image.hash: image for image in images if image.hash not in unmoved_hashes}
    if not moved_images:
        return
    grouped_count = sum(bool(image.copies or image.group) for image in moved_images.values())
    detail = f" ({grouped_count} to join their duplicates or group)" if grouped_count else ""
    progress.notice(
        f"Images moved to another split: {len(moved_images)}{detail}. "
        "Earlier scores were measured on different images."
    )
