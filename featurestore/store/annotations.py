"""Applying a store's annotations to a listing, and recording how images were selected for labelling."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress, ProgressWithoutNotices, format_examples
from featurestore.dataset.annotations import (
    ACTIVELY_SELECTED,
    LABEL,
    RANDOM,
    Annotation,
    apply_annotations,
    check_annotation_column,
    compute_annotated_labels,
    get_path_key,
    match_annotations,
    read_annotations,
    summarise_annotation_effects,
)
from featurestore.dataset.listing import list_images
from featurestore.dataset.records import ImageRecord, Listing
from featurestore.dataset.source import Source
from featurestore.images.find import resolve_image_path
from featurestore.store.directory import Store
from featurestore.store.hashes import hash_images
from featurestore.store.join import Features
from featurestore.store.relinking import relink_annotations

_MISSING_REASON = "the file no longer exists"
_UNLISTED_REASON = "the file is excluded, unreadable or outside the dataset"
_CHANGED_PIXELS_REASON = "the file has changed, and has different pixels"
_CHANGED_FILE_REASON = "the file has changed, and matches no record of the annotated image"


class _BufferedProgress(ProgressWithoutNotices):
    """Buffers notices, so that the caller can emit or discard them later."""

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self.notices: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)


def list_annotated_images(
    source: Source, store: Store, progress: Progress, cluster: bool, known_labels: Collection[str] = ()
) -> Listing | None:
    """Return the listing of `source` with the store's annotations applied, or None if none matches.

    `cluster` and `known_labels` are passed to `list_images`.
    """
    annotations = read_annotations(store.annotation_file)
    if not annotations:
        return None
    buffered_progress = _BufferedProgress(progress)
    listing = list_images(source, buffered_progress, cluster=cluster, partial=True, known_labels=known_labels)
    hashed_listing = hash_images(
        listing.images, source.directory, store, buffered_progress, should_save=False
    )
    images = hashed_listing.images
    annotations = relink_annotations(annotations, images, source.directory, store, listing.decoding)
    matched = match_annotations(images, annotations)
    if not matched:
        progress.notice(
            f"None of the {len(annotations)} annotations in {store.annotation_file} matches these images."
        )
        report_unapplied_annotations(annotations, matched, images, source.directory, progress)
        return None
    labels = compute_annotated_labels(images, matched, listing.task)
    label_changes = (row for index, row in matched.items() if labels[index] != images[index].label)
    check_annotation_column(listing, label_changes, store.annotation_file)
    for text in buffered_progress.notices:
        progress.notice(text)
    listing = replace(listing, images=images, skipped=listing.skipped + hashed_listing.skipped)
    listing = apply_annotations(listing, matched)
    effects = summarise_annotation_effects(images, matched, listing.task)
    progress.notice(f"Annotations applied from {store.annotation_file}: {len(matched)} ({effects}).")
    report_unapplied_annotations(annotations, matched, images, source.directory, progress)
    unlabelled_count = len(listing.unlabelled_images) - sum(row.is_exclusion for row in matched.values())
    if unlabelled_count > 0:
        progress.notice(f"Unlabelled images excluded: {unlabelled_count}.")
    return listing


def report_unapplied_annotations(
    annotations: Iterable[Annotation],
    matched: Mapping[int, Annotation],
    images: Sequence[ImageRecord],
    data_directory: Path,
    progress: Progress,
) -> None:
    """Warn once for each reason why some of `annotations` are not `matched` to any of `images`."""
    applied_rows = set(matched.values())
    annotated_paths = {get_path_key(images[index].path) for index in matched}
    current_hashes = {get_path_key(image.path): image.hash for image in images}
    paths_by_reason: dict[str, list[str]] = {}
    for path, row in {get_path_key(row.path): row for row in annotations}.items():
        if row in applied_rows or path in annotated_paths or current_hashes.get(path) == row.hash:
            continue
        if path in current_hashes:
            reason = _CHANGED_PIXELS_REASON if row.pixel_hash else _CHANGED_FILE_REASON
        else:
            file_exists = os.path.lexists(resolve_image_path(data_directory, row.path))
            reason = _UNLISTED_REASON if file_exists else _MISSING_REASON
        paths_by_reason.setdefault(reason, []).append(row.path)
    for reason, paths in paths_by_reason.items():
        notice = f"Annotations not applied because {reason}: {len(paths)} ({format_examples(paths)})."
        if reason in (_CHANGED_PIXELS_REASON, _CHANGED_FILE_REASON):
            notice += " Annotate the image again, or clear the row's `hash` cell to apply it anyway."
        progress.notice(notice)


def warn_about_new_annotations(store: Store, features: Features, progress: Progress) -> None:
    """Warn if annotations were made after the caches of `features` were written."""
    annotations = read_annotations(store.annotation_file)
    if not (annotations and features.origins):
        return
    images = features.photos
    matched = match_annotations(images, annotations)
    has_changed_labels = compute_annotated_labels(images, matched, features.task) != [
        image.label for image in images
    ]
    label_count = sum(row.decision == LABEL for row in annotations)
    has_unmatched_labels = label_count > sum(row.decision == LABEL for row in matched.values())
    cache_mtime_ns = store.get_cache_file(min(features.origins)).stat().st_mtime_ns
    if has_changed_labels or (
        has_unmatched_labels and store.annotation_file.stat().st_mtime_ns > cache_mtime_ns
    ):
        call = store.build_call(
            "extract_features",
            Argument("data", str(features.data)),
            Argument("backbones", sorted(features.origins)),
        )
        progress.notice(
            Message(
                f"The caches are missing the latest annotations in {store.annotation_file}. Run ", call, "."
            )
        )


def read_selection_methods(store: Store) -> dict[str, str]:
    """Return the selection method, `ACTIVELY_SELECTED` or `RANDOM`, by content hash."""
    annotations = read_annotations(store.annotation_file)
    methods = {
        row.hash: row.selection_method
        for row in annotations
        if row.selection_method in (ACTIVELY_SELECTED, RANDOM)
    }
    return dict(store.load_state("asked", SILENT) or {}) | methods


def save_selection_methods(store: Store, active_hashes: Iterable[str], random_hashes: Iterable[str]) -> None:
    """Save the selection methods of images that another tool will label.

    The test split needs them: the images that active learning did not select are too easy to test on.
    """
    with store.lock_annotations():
        methods = dict.fromkeys(random_hashes, RANDOM) | (store.load_state("asked", SILENT) or {})
        store.save_state("asked", methods | dict.fromkeys(active_hashes, ACTIVELY_SELECTED), SILENT)
