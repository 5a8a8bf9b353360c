"""Keeping annotations attached to images whose files were renamed or had their metadata edited."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from featurestore.base.atomic import write_text_atomically
from featurestore.base.errors import CorruptFileError, UnreadableImageError
from featurestore.base.parallel import map_in_batches
from featurestore.base.progress import Progress
from featurestore.dataset.annotations import (
    Annotation,
    format_annotations_csv,
    get_finding_id,
    get_path_key,
    match_annotations,
    read_annotations,
)
from featurestore.dataset.records import ImageRecord
from featurestore.images.decode import compute_content_hash, decode_image, read_image_bytes
from featurestore.images.decoding_options import DEFAULT_DECODING, DecodingOptions
from featurestore.images.find import escape_path, resolve_image_path
from featurestore.images.pixel_hash import compute_pixel_hash, list_orientations
from featurestore.images.signature import SIGNATURE_DTYPE, compute_signature
from featurestore.store.directory import Store
from featurestore.store.shards import Shards

_BATCH_SIZE = 64


def relink_annotations(
    annotations: Sequence[Annotation],
    images: Sequence[ImageRecord],
    data_directory: Path,
    store: Store,
    decoding: DecodingOptions = DEFAULT_DECODING,
) -> list[Annotation]:
    """Return `annotations`, with the current hash and path of each image whose metadata alone has changed.

    A row is compared by its pixel hash. One that has none is compared by the signature that `store` holds
    for its file's earlier content. `decoding` is passed to the decoder.
    """
    candidates = _find_changed_files(annotations, images)
    if not candidates:
        return list(annotations)
    legacy_hashes = {annotations[row].hash for row in candidates if not annotations[row].pixel_hash}
    signatures = _read_signatures(store, legacy_hashes)

    def has_same_pixels(row: int) -> bool:
        annotation = annotations[row]
        file = resolve_image_path(data_directory, candidates[row].path)
        if not annotation.pixel_hash:
            return _matches_signature(file, signatures.get(annotation.hash), decoding)
        if compute_pixel_hash(file, candidates[row].hash) == annotation.pixel_hash:
            return True
        return _has_content_hash(file, annotation.hash)  # In a long session, `images` may be outdated.

    matches = (match for batch in map_in_batches(has_same_pixels, candidates, _BATCH_SIZE) for match in batch)
    edited = {row: image for (row, image), match in zip(candidates.items(), matches, strict=True) if match}
    return _replace_hashes(annotations, edited, images)


def update_annotation_file(
    images: Sequence[ImageRecord],
    data_directory: Path,
    store: Store,
    decoding: DecodingOptions,
    progress: Progress,
) -> None:
    """Save the current path, hash and pixel hash of each annotated image, if any differs from its row."""
    stored = read_annotations(store.annotation_file)
    if not stored:
        return
    relinked = relink_annotations(stored, images, data_directory, store, decoding)
    updated = _complete_rows(relinked, images, data_directory, progress)
    if format_annotations_csv(updated) == format_annotations_csv(stored):
        return
    with store.lock_annotations():
        # Decoding is slow, so it ran without the lock, and a labelling page may have saved since.
        updates = dict(zip(stored, updated, strict=True))
        file = store.annotation_file.resolve()
        status = file.stat()
        write_text_atomically(
            file, format_annotations_csv([updates.get(row, row) for row in read_annotations(file)])
        )
        # The modification time tells whether an annotation is newer than a cache, and none has changed.
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def compute_pixel_hashes(
    images: Sequence[ImageRecord], data_directory: Path, progress: Progress
) -> list[str]:
    """Return the pixel hash of each of `images`, or "" for one that cannot be decoded."""

    def hash_image(image: ImageRecord) -> str:
        return compute_pixel_hash(resolve_image_path(data_directory, image.path), image.hash)

    pixel_hashes = []
    for batch in map_in_batches(hash_image, images, _BATCH_SIZE):
        pixel_hashes += batch
        progress.advance(len(batch))
    return pixel_hashes


def _find_changed_files(
    annotations: Sequence[Annotation], images: Sequence[ImageRecord]
) -> dict[int, ImageRecord]:
    """Return, by row, the image with a different hash that has the row's path or its unique file name."""
    images_by_path = {get_path_key(image.path): image for image in images}
    name_counts = Counter(_get_file_name(image.path) for image in images)
    images_by_name = {_get_file_name(image.path): image for image in images}
    current_hashes = {image.hash for image in images}
    candidates = {}
    for row, annotation in enumerate(annotations):
        image = images_by_path.get(get_path_key(annotation.path))
        name = _get_file_name(annotation.path)
        if image is None and annotation.hash not in current_hashes and name_counts[name] == 1:
            image = images_by_name[name]
        if image and annotation.hash not in ("", image.hash):
            candidates[row] = image
    return candidates


def _get_file_name(path: str) -> str:
    return escape_path(path).rpartition("/")[2]


def _has_content_hash(file: Path, expected: str) -> bool:
    try:
        return compute_content_hash(file) == expected
    except (OSError, UnreadableImageError):
        return False


def _read_signatures(store: Store, hashes: Collection[str]) -> dict[str, np.ndarray]:
    """Return the signatures that `store` has for `hashes`, those of earlier versions included."""
    if not hashes:
        return {}
    signatures: dict[str, np.ndarray] = {}
    for directory in sorted(store.directory.glob("signatures/*/")):
        shards = Shards(directory)
        available = sorted(shards.read_keys().intersection(hashes))
        try:
            with shards.open_reader(available) as read:
                signatures.update(zip(available, read(available).view(SIGNATURE_DTYPE), strict=True))
        except CorruptFileError:
            continue
    return signatures


def _matches_signature(file: Path, expected: np.ndarray | None, decoding: DecodingOptions) -> bool:
    """Return whether `file` gives exactly the `expected` thumbnails, under any orientation tag."""
    if expected is None:
        return False
    # A signature may have been taken with or without the white level.
    for options in {DEFAULT_DECODING, decoding}:
        try:
            pixels = np.asarray(decode_image(read_image_bytes(file), options))
        except UnreadableImageError:
            return False
        for oriented in list_orientations(pixels):
            actual = compute_signature(Image.fromarray(oriented))
            if all(np.array_equal(actual[field], expected[field]) for field in ("grey", "colour")):
                return True
    return False


def _replace_hashes(
    annotations: Sequence[Annotation], edited: dict[int, ImageRecord], images: Sequence[ImageRecord]
) -> list[Annotation]:
    """Point the `edited` rows at their images, and likewise the resolved findings that name those rows."""
    new_names: dict[str, list[str]] = {}
    for row, image in edited.items():
        old_name = get_finding_id(replace(image, hash=annotations[row].hash))
        new_names.setdefault(old_name, []).append(get_finding_id(image))
    for name in new_names.keys() & set(map(get_finding_id, images)):
        new_names[name].append(name)  # An identical file still has the old hash.
    relinked = []
    for row, annotation in enumerate(annotations):
        reviewed = [
            new_name for name in annotation.reviewed_findings for new_name in new_names.get(name, [name])
        ]
        annotation = replace(annotation, reviewed_findings=tuple(dict.fromkeys(reviewed)))
        if row in edited:
            annotation = replace(annotation, path=escape_path(edited[row].path), hash=edited[row].hash)
        relinked.append(annotation)
    return relinked


def _complete_rows(
    annotations: Sequence[Annotation], images: Sequence[ImageRecord], data_directory: Path, progress: Progress
) -> list[Annotation]:
    """Return `annotations` with the missing pixel hashes, and the new paths of renamed files."""
    matched = {
        row: images[index] for index, row in match_annotations(images, annotations).items() if row.hash
    }
    incomplete = [row for row in matched if not row.pixel_hash]
    if incomplete:
        progress.stage("Hashing annotated images", len(incomplete))
    computed = compute_pixel_hashes([matched[row] for row in incomplete], data_directory, progress)
    pixel_hashes = dict(zip(incomplete, computed, strict=True))
    row_counts = Counter(row.hash for row in annotations)
    completed = []
    for row in annotations:
        # The rows of identical files keep their paths, since only those distinguish them.
        is_unique = row in matched and row_counts[row.hash] == 1
        path = escape_path(matched[row].path) if is_unique else row.path
        completed.append(replace(row, path=path, pixel_hash=pixel_hashes.get(row, row.pixel_hash)))
    return completed
