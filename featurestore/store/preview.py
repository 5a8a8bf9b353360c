"""Listing a dataset with a store's saved options and annotations applied."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import DataError
from featurestore.base.messages import Argument
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.listing import list_images
from featurestore.dataset.preview import Preview
from featurestore.dataset.prompts import build_class_prompts
from featurestore.dataset.records import Listing
from featurestore.dataset.source import Source
from featurestore.dataset.targets import TARGETS
from featurestore.store.annotations import list_annotated_images
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.manifest import DataOptions
from featurestore.store.saved_options import merge_saved_options


def resolve_data_options(
    data: str | Path | Source, store: Store, forget: bool, test_fraction: float | None, progress: Progress
) -> tuple[Source, DataOptions]:
    """Return the source and the data options for a run, with the store's saved options unless `forget`."""
    source = data if isinstance(data, Source) else Source(data)
    progress.stage(f"Reading {source.directory}")
    explicit_options = DataOptions.from_source(source, test_fraction)
    options = explicit_options
    if not forget and source.directory.is_dir():
        options = merge_saved_options(explicit_options, store, progress)
    if options == explicit_options:
        return source, options
    labels = source.labels if source.tables else options.source.labels
    return replace(options.source, data=source.data, labels=labels), options


def list_images_for_store(
    source: Source,
    store: Store | None,
    progress: Progress,
    *,
    cluster: bool = False,
    min_class_count: int = 0,
    known_labels: Collection[str] = (),
) -> Listing:
    """Return the listing of `source`, with the annotations of `store` applied and the labels validated.

    `min_class_count` is the minimum number of classes. With 0, the images may be unlabelled, but may not all
    have one class. `cluster` and `known_labels` are passed to `list_images`.
    """
    listing = list_annotated_images(source, store, progress, cluster, known_labels) if store else None
    if listing is None:
        need_labels = min_class_count > 0
        listing = list_images(
            source, progress, cluster=cluster, need_labels=need_labels, known_labels=known_labels
        )
    if min_class_count or listing.is_labelled:
        TARGETS[listing.task].check_labels(listing.images, source.directory, min_class_count or 2)
    return listing


def list_images_for_model(
    data: str | Path | Source,
    store: Store,
    *,
    task: str,
    known_labels: Collection[str],
    progress: Progress,
    min_class_count: int,
) -> tuple[Source, Listing]:
    """Return the source and listing of `data`, with labels read for a model's `task` and `known_labels`.

    The saved options of `store` apply only if it has annotations.
    """
    has_annotations = store.annotation_file.exists()
    source, _ = resolve_data_options(
        data, store, forget=not has_annotations, test_fraction=None, progress=progress
    )
    if source.task not in (None, task):
        raise DataError(
            "The model was trained with ",
            Argument("task", task),
            f", but the requested task is {source.task}.",
        )
    source = replace(source, task=task)
    listing = list_images_for_store(
        source, store, progress, min_class_count=min_class_count, known_labels=known_labels
    )
    return source, listing


@check_argument_types
def preview_data(
    data: str | Path | Source,
    store: str | Path | None = DEFAULT_STORE,
    *,
    forget: bool = False,
    least_classes: int = 0,
    progress: Progress = SILENT,
) -> Preview:
    """Summarise how a dataset would be read, as a dry run does. Nothing is written.

    Args:
        data: A directory of images, or a `Source`.
        store: The store whose saved options and annotations apply. With None, neither does.
        forget: Ignore the store's saved options.
        least_classes: The minimum number of classes. With 0, the images may be unlabelled, but may not all
            have one class.
        progress: Receives stages and warnings.

    Returns:
        The counts of images, classes and splits, and where they came from.

    Raises:
        CocktailError: If the images, labels or class descriptions cannot be used.
    """
    feature_store = Store(store or DEFAULT_STORE)
    source, _ = resolve_data_options(
        data, feature_store, forget=forget or not store, test_fraction=None, progress=progress
    )
    listing = list_images_for_store(
        source, feature_store if store else None, progress, min_class_count=least_classes
    )
    preview = Preview.from_listing(listing)
    if preview.counts:
        build_class_prompts(preview.counts, source)  # Raises for a description file that a run would reject.
    return preview
