"""Listing the images that are currently in a data directory, with their labels, splits and groups."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, TAGS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress, format_examples
from featurestore.base.text_files import read_text
from featurestore.dataset.classes import build_no_readable_images_error, warn_about_skipped_classes
from featurestore.dataset.directories import (
    ImageDirectory,
    build_unlabelled_listing,
    find_image_directories,
    label_by_directories,
)
from featurestore.dataset.file_names import label_by_file_names, suggest_file_name_labels
from featurestore.dataset.masks import exclude_masks
from featurestore.dataset.path_index import ImagePathIndex
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile
from featurestore.dataset.source import Columns, Source
from featurestore.dataset.tables.columns import is_missing
from featurestore.dataset.tables.discovery import TableFinder
from featurestore.dataset.tables.listing import label_by_tables
from featurestore.dataset.tables.numbers import parse_numbers
from featurestore.images.batches import hash_files
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.find import escape_path, find_files, is_archive, resolve_image_path
from featurestore.images.probe import (
    collect_decode_errors,
    has_non_opacity_alpha,
    infer_white_level,
    read_16_bit_files,
    sample_image_files,
)
from featurestore.images.unsupported_formats import describe_unsupported_extension


def list_images(
    source: Source,
    progress: Progress,
    *,
    cluster: bool = False,
    need_labels: bool = False,
    partial: bool = False,
    known_labels: Collection[str] = (),
) -> Listing:
    """Return the images of `source`, sorted by path, with the user's labels, splits and groups.

    Only a small sample of the images is decoded.

    Args:
        source: The data directory, and how to read its labels.
        progress: Receives warnings.
        cluster: Whether extraction runs on a cluster, which raises the limit on the number of files.
        need_labels: Raise, and do not just warn, if labels appear to exist but were not selected.
        partial: Keep unlabelled images. By default they are dropped if any image has a label.
        known_labels: A model's classes or tags, which determine how a table's cells are split.

    Raises:
        DataError: If there are no readable images, or the labels are ambiguous or invalid.
    """
    data_directory = source.directory
    paths, other_paths = find_files(data_directory, cluster)
    _check_non_image_files(paths, other_paths, data_directory, progress)
    image_paths = exclude_masks(paths, data_directory, progress)
    directories = find_image_directories(image_paths, data_directory, strict=False)
    finder = TableFinder(source, image_paths, other_paths)
    if tables := _find_tables(source, directories, finder):
        listing = label_by_tables(
            directories, tables, source, progress, partial=partial, known_labels=known_labels
        )
    else:
        listing = _label_by_paths(
            directories, finder, source, need_labels=need_labels, partial=partial, progress=progress
        )
    if source.task and source.task != listing.task:
        listing = _convert_to_task(listing, source)
    if partial:
        listing = _add_unlabelled_images(listing, directories)

    excluded = read_excluded_paths(paths, source, progress)
    candidates = [image for image in listing.images if image.path not in excluded]
    candidates.sort(key=lambda image: image.path)
    skipped = [file for file in listing.skipped if file.path not in excluded]
    non_test_paths = [image.path for image in candidates if image.split != "test"]
    sample = sample_image_files(data_directory, non_test_paths or [image.path for image in candidates])
    _check_sample(sample, data_directory, progress)
    images = []
    for image in candidates:
        if reason := describe_unsupported_extension(image.path):
            skipped.append(SkippedFile(escape_path(image.path), reason))
        else:
            images.append(image)
    if listing.task == CLASS:
        warn_about_skipped_classes(candidates, images, skipped, progress)
    white_level = infer_white_level(read_16_bit_files(sample))
    return replace(
        listing,
        images=images,
        skipped=skipped,
        excluded=sorted(excluded),
        decoding=DecodingOptions(white_level=white_level),
        unlabelled_images=[],
    )


def _check_sample(sample: list[Path], data_directory: Path, progress: Progress) -> None:
    """Raise `DataError` if `sample` is unreadable, and warn if its alpha channel may hold other data."""
    if reasons := collect_decode_errors(sample):
        skipped = [
            SkippedFile(escape_path(str(file.relative_to(data_directory))), reason)
            for file, reason in reasons.items()
        ]
        raise build_no_readable_images_error(data_directory, skipped)
    if has_non_opacity_alpha(sample):
        progress.notice(
            f"No pixel of {escape_path(sample[0].name)} and others is opaque, "
            "so they are blended with a white background. "
            "If their fourth band is not transparency, but infrared or depth, save them without it."
        )


def _convert_to_task(listing: Listing, source: Source) -> Listing:
    """Convert class labels from directory or file names into labels for `source.task`."""
    assert source.task
    if source.task == TAGS and any(image.label for image in listing.images):
        raise DataError(
            "A class directory gives each image one label. Specify a multi-label table with ",
            Argument("labels"),
            ", or pass ",
            Argument("classes_from", "none"),
            ".",
        )
    names = sorted({image.label for image in listing.images if not is_missing(image.label)})
    labels = {name: repr(value) for name, value in parse_numbers(names, str(source.directory)).items()}
    images = [replace(image, label=labels.get(image.label, "")) for image in listing.images]
    return replace(listing, images=[image for image in images if image.label] or images, task=source.task)


def _add_unlabelled_images(listing: Listing, directories: Sequence[ImageDirectory]) -> Listing:
    images_by_path = {image.path: image for image in (*listing.unlabelled_images, *listing.images)}
    images = [
        images_by_path.get(path) or ImageRecord(path, "", directory.split)
        for directory in directories
        for path in directory.paths
    ]
    unlabelled_paths = {escape_path(image.path) for image in images if not image.label}
    skipped = [file for file in listing.skipped if file.path not in unlabelled_paths]
    return replace(listing, images=images, skipped=skipped)


def _find_tables(source: Source, directories: list[ImageDirectory], finder: TableFinder) -> list[Path]:
    if source.tables:
        return finder.add_siblings(list(source.tables))
    has_class_directories = len({directory.names[0] for directory in directories if directory.names}) > 1
    return [] if source.classes_from or has_class_directories else finder.find_conventional_tables()


def _label_by_paths(
    directories: list[ImageDirectory],
    finder: TableFinder,
    source: Source,
    *,
    need_labels: bool,
    partial: bool,
    progress: Progress,
) -> Listing:
    """Return a listing labelled from directory or file names, as `source.classes_from` specifies."""
    data_directory = source.directory
    classes_from = str(source.classes_from or "")
    if source.columns != Columns():
        raise DataError("Columns were specified without a label table. Pass ", Argument("labels"), " too.")
    if classes_from == "name":
        return label_by_file_names(directories, data_directory)
    if classes_from == "none":
        return build_unlabelled_listing(directories)
    paths = [path for directory in directories for path in directory.paths]
    listing = label_by_directories(
        find_image_directories(paths, data_directory),
        data_directory,
        level=int(classes_from) if classes_from else None,
        progress=SILENT if partial else progress,  # Its only warnings are about unlabelled images.
    )
    if classes_from:
        return listing
    classes = {image.label for image in listing.images}
    if len(classes) > 1:
        finder.check_directory_labels(listing.images, progress)
    elif len(classes) == 1:
        table_hint = finder.suggest_tables()
        file_name_hint = suggest_file_name_labels(
            image.path for image in listing.images if image.split != "test"
        )
        if hint := table_hint or file_name_hint:
            message = Message(f"{data_directory} has images but no class directories. ", hint)
            # A train/ directory implies that labels exist, so do not treat its images as unlabelled.
            has_train_split = any(image.split == "train" for image in listing.images)
            if not listing.is_labelled and (need_labels or has_train_split):
                raise DataError(message)
            progress.notice(message)
    return listing


def _check_non_image_files(
    image_paths: list[str], other_paths: list[str], data_directory: Path, progress: Progress
) -> None:
    """Raise `DataError` if there are no images, and warn about other files that may contain a class."""
    archives = [escape_path(path) for path in other_paths if is_archive(path)]
    if archives and not image_paths:
        raise DataError(
            f"{data_directory} contains archives, but no images: {format_examples(archives)}. "
            "Unpack them first."
        )
    if not image_paths:
        example = f", only files such as {escape_path(other_paths[0])}" if other_paths else ""
        raise DataError(
            f"{data_directory} contains no images{example}. "
            "Pass a directory with one subdirectory of images per class."
        )
    if archives:
        progress.notice(
            f"Archives are not read: {format_examples(archives)}. Unpack any that contain more images."
        )
    other_parents = dict.fromkeys(path.rpartition("/")[0] for path in other_paths)
    other_parents.pop("", None)
    if not other_parents:
        return
    image_parents = {path.rpartition("/")[0] for path in image_paths}
    image_ancestors = {str(ancestor) for parent in image_parents for ancestor in Path(parent, "_").parents}
    if imageless := [escape_path(f"{parent}/") for parent in other_parents if parent not in image_ancestors]:
        progress.notice(f"Skipped directories that have files but no images: {format_examples(imageless)}.")


def match_exclusion_line(line: str, path_index: ImagePathIndex) -> list[str]:
    """Return the image paths that one `line` of an exclusion file matches.

    Windows' "Copy as path" adds quotes, and a name with a line break is written as a JSON string.
    """
    line = line.strip()
    with suppress(ValueError):
        if line.startswith('"') and (matches := path_index.match(json.loads(line))):
            return matches
    return path_index.match(line.strip('"'))


def read_excluded_paths(paths: list[str], source: Source, progress: Progress) -> set[str]:
    """Return the `paths` that the file `source.exclude` names. An ambiguous line raises `DataError`."""
    if not source.exclude:
        return set()
    file = Path(source.exclude).expanduser()
    path_index = ImagePathIndex(paths)
    excluded = set()
    unmatched_names = []
    for line_number, line in enumerate(read_text(file, source.encoding).splitlines(), start=1):
        name = line.strip()
        matches = match_exclusion_line(line, path_index)
        if len(matches) > 1:
            raise DataError(
                f"{file}, line {line_number}: {name!r} could be {format_examples(matches)}. "
                "Include its directory."
            )
        excluded.update(matches)
        if name and not matches:
            unmatched_names.append(name)
    progress.notice(f"Images excluded by {file.name}: {len(excluded)}.")
    if unmatched_names:
        progress.notice(f"Lines of {file.name} that match no image: {format_examples(unmatched_names)}.")
    return excluded


def add_content_hashes(
    images: Sequence[ImageRecord], data_directory: Path, progress: Progress
) -> list[ImageRecord]:
    """Return `images` with content hashes. An image that cannot be opened is returned unchanged."""
    progress.stage("Checking images", len(images))
    files = {
        image.path: str(resolve_image_path(data_directory, image.path)) for image in images if not image.hash
    }
    progress.advance(len(images) - len(files))
    results = hash_files(files.values(), progress)
    hashed_images = []
    for image in images:
        result = image.hash or results[files[image.path]]
        hashed_images.append(replace(image, hash=result) if isinstance(result, str) else image)
    return hashed_images
