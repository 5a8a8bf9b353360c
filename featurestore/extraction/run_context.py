"""Context managers that list and hash the images, and hold the store's write lock during a run."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import DataError
from featurestore.base.progress import Progress
from featurestore.dataset.classes import build_no_readable_images_error
from featurestore.dataset.listing import list_images
from featurestore.dataset.preview import Preview
from featurestore.dataset.prompts import build_class_prompts
from featurestore.dataset.records import ImageRecord, Listing
from featurestore.dataset.source import Source
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.dataset import HashedDataset
from featurestore.extraction.embed import FeatureExtractor
from featurestore.extraction.manifest_updater import ManifestUpdater
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.precision import PrecisionSelector
from featurestore.extraction.prompt_encoder import PromptEncoder
from featurestore.extraction.request import Backbones, ExtractionRequest, resolve_request
from featurestore.extraction.run import ExtractionRun
from featurestore.extraction.streaming import StreamingRun
from featurestore.store.cache_updater import CacheUpdater
from featurestore.store.directory import Store
from featurestore.store.hashes import hash_images
from featurestore.store.manifest import DataOptions, Manifest
from featurestore.store.migration import discard_outdated_embeddings, find_outdated_caches
from featurestore.store.preview import list_images_for_store, resolve_data_options
from featurestore.store.relinking import update_annotation_file


@dataclass(frozen=True)
class PartiallyLabelledDataset:
    """A dataset in which none, some or all of the images have labels."""

    source: Source
    listing: Listing  # Includes the unlabelled images and all hashes, but not the store's annotations.
    run: StreamingRun  # Covers the same images, and treats them all as unlabelled.


@contextmanager
def open_run(
    data: str | Path | Source,
    store: Store,
    backbones: Backbones,
    options: ExtractionOptions,
    progress: Progress,
    *,
    need_labels: bool = False,
    is_selecting: bool = False,
) -> Iterator[ExtractionRun]:
    """Yield an extraction run on a dataset, with the store's annotations applied.

    Args:
        data: The data directory, or a `Source`.
        store: The store to lock and update.
        backbones: The backbones or sets to use, or None for those saved in `store`.
        options: The extraction options.
        progress: Receives the dataset preview, stages and notices.
        need_labels: Whether to raise an error if the images have no labels.
        is_selecting: Whether backbone selection follows, and so reconsiders previously dropped backbones.
    """
    request = resolve_request(backbones, options, store, progress, is_selecting)
    source, data_options = resolve_data_options(data, store, options.forget, options.test_share, progress)
    uses_cluster = options.scheduler is not None
    min_class_count = 2 if need_labels else 0
    listing = list_images_for_store(
        source, store, progress, cluster=uses_cluster, min_class_count=min_class_count
    )
    class_counts = TARGETS[listing.task].count_labels(image.label for image in listing.images)
    prompts = build_class_prompts(class_counts, source) if class_counts else {}
    progress.understood(Preview.from_listing(listing).format_lines())
    with store.lock_for_writing(progress):
        listing = _hash_listing(listing, source, store, progress)
        with _create_run(
            source,
            store,
            listing,
            prompts=prompts,
            data_options=data_options,
            request=request,
            progress=progress,
        ) as run:
            yield run


@contextmanager
def open_partially_labelled_dataset(
    data: str | Path | Source,
    store: Store,
    backbones: Backbones,
    options: ExtractionOptions,
    progress: Progress,
) -> Iterator[PartiallyLabelledDataset]:
    """Yield a partially labelled dataset, with a run that embeds all of its images."""
    options = replace(options, replace_saved_backbones=False)
    request = resolve_request(backbones, options, store, progress)
    source, data_options = resolve_data_options(data, store, options.forget, options.test_share, progress)
    listing = list_images(source, progress, partial=True)
    progress.understood(Preview.from_listing(listing).format_lines())
    with store.lock_for_writing(progress):
        listing = _hash_listing(listing, source, store, progress)
        unlabelled_listing = replace(listing, images=[replace(image, label="") for image in listing.images])
        if not unlabelled_listing.images:
            raise build_no_readable_images_error(source.directory, listing.skipped)
        manifest = store.load_manifest(progress)
        if manifest.data_options.data == data_options.data:
            # Save the dataset options, because the annotations extend the labels that they produce.
            store.save_manifest(structs.replace(manifest, data_options=data_options), progress)
        with _create_run(
            source,
            store,
            unlabelled_listing,
            prompts={},
            data_options=data_options,
            request=request,
            progress=progress,
        ) as run:
            yield PartiallyLabelledDataset(source, listing, StreamingRun(run))


@contextmanager
def open_run_on_files(
    files: Sequence[Path], store: Store, backbones: Backbones, options: ExtractionOptions, progress: Progress
) -> Iterator[tuple[list[str], StreamingRun]]:
    """Yield the content hash of each of `files`, which are absolute paths, and a run on those images."""
    options = replace(options, replace_saved_backbones=False)
    request = resolve_request(backbones, options, store, progress)
    root = Source("/")
    with store.lock_for_writing(progress):
        listing = hash_images(
            [ImageRecord(str(file), "") for file in files], root.directory, store, progress, should_save=False
        )
        if listing.skipped:
            first_skipped = listing.skipped[0]
            raise DataError(f"Cannot read {first_skipped.path}: {first_skipped.reason}.")
        data_options = store.load_manifest(progress).data_options
        with _create_run(
            root, store, listing, prompts={}, data_options=data_options, request=request, progress=progress
        ) as run:
            yield [image.hash for image in listing.images], StreamingRun(run)


def _hash_listing(listing: Listing, source: Source, store: Store, progress: Progress) -> Listing:
    """Return `listing` with content hashes, and without its `unlabelled_images`.

    Those are hashed too, so that the next search for their annotations does not have to read them.
    """
    unlabelled_by_path = {image.path: image for image in listing.unlabelled_images}
    hashed = hash_images([*listing.images, *unlabelled_by_path.values()], source.directory, store, progress)
    update_annotation_file(hashed.images, source.directory, store, listing.decoding, progress)
    images = [image for image in hashed.images if image.path not in unlabelled_by_path]
    return replace(listing, images=images, skipped=listing.skipped + hashed.skipped, unlabelled_images=[])


@contextmanager
def _create_run(
    source: Source,
    store: Store,
    listing: Listing,
    *,
    prompts: dict[str, str],
    data_options: DataOptions,
    request: ExtractionRequest,
    progress: Progress,
) -> Iterator[ExtractionRun]:
    """Yield a run on the hashed `listing`, and close its feature extractor afterwards."""
    recipes = [replace(recipe, white_level=listing.decoding.white_level) for recipe in request.recipes]
    paths_by_hash = {image.hash: image.path for image in listing.images}
    discard_outdated_embeddings(store, source.directory, paths_by_hash, progress)
    extractor = FeatureExtractor(
        store=store,
        data_directory=source.directory,
        images=listing.images,
        decoding=listing.decoding,
        engine=request.options.engine,
        progress=progress,
        scheduler=request.options.scheduler,
    )
    with closing(extractor):
        if listing.is_labelled:
            TARGETS[listing.task].check_labels(listing.images, source.directory)
        progress.stage(f"Checking {store.directory}")
        manifest = store.load_manifest(progress)
        outdated_hashes = find_outdated_caches(store, source.directory, paths_by_hash)
        caches = CacheUpdater(store, manifest, outdated_hashes, progress)
        if not request.options.framing:
            recipes = [_restore_framing(recipe, manifest, caches) for recipe in recipes]
        request = replace(request, recipes=recipes)
        dataset = HashedDataset(
            listing, data_options, store=store, caches=caches, extractor=extractor, progress=progress
        )
        yield ExtractionRun(
            store=store,
            dataset=dataset,
            request=request,
            extractor=extractor,
            caches=caches,
            manifest_updater=ManifestUpdater(
                manifest, store=store, dataset=dataset, request=request, caches=caches, progress=progress
            ),
            precision_selector=PrecisionSelector(
                request.options.precision,
                store=store,
                cached_recipes=caches.recipes.values(),
                image_count=len(paths_by_hash),
                progress=progress,
            ),
            prompt_encoder=PromptEncoder(prompts, caches.metadata, progress),
            progress=progress,
        )


def _restore_framing(recipe: Recipe, manifest: Manifest, caches: CacheUpdater) -> Recipe:
    """Return `recipe` with the framing that the store last used for its backbone."""
    if recipe_json := manifest.recipes.get(recipe.backbone):
        previous_recipe = Recipe.from_json(recipe_json)
    else:
        previous_recipe = caches.recipes.get(recipe.backbone, recipe)
    return recipe.replace_framing(previous_recipe.framing)
