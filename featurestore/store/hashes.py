"""Content hashes of images, cached so that unchanged files are not read again."""

import hashlib
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featurestore.base.digest import TIMESTAMP_RESOLUTION_SECONDS, format_stat_key
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile
from featurestore.images.batches import hash_files
from featurestore.images.find import escape_path
from featurestore.store.directory import Store


def hash_images(
    images: Sequence[ImageRecord],
    data_directory: Path,
    store: Store,
    progress: Progress,
    should_save: bool = True,
) -> Listing:
    """Return a listing of `images` with content hashes, in which files that cannot be opened are skipped.

    With `should_save`, the hashes are saved in `store`, and the caller must hold its write lock.
    """
    progress.stage("Checking images", len(images))
    state = store.load_state("hashes", progress)
    saved_hashes: dict[int, str] = dict(zip(state["stamps"], state["hashes"], strict=True)) if state else {}
    # A newer file could change again with the same timestamp.
    max_ctime = time.time() - TIMESTAMP_RESOLUTION_SECONDS
    root = str(data_directory)
    files = [f"{root}/{image.path}" for image in images]
    stat_keys: dict[str, int] = {}
    known_hashes: dict[str, str] = {}
    for image, file in zip(images, files, strict=True):
        with suppress(OSError):  # `hash_files` reports the cause.
            stat = os.stat(file)  # noqa: PTH116 (Path is 3x slower here)
            key = _compute_stat_key(image.path, stat)
            if stat.st_ctime < max_ctime:
                stat_keys[file] = key
            if key in saved_hashes:
                known_hashes[file] = saved_hashes[key]
                progress.advance()
    results = known_hashes | hash_files((file for file in files if file not in known_hashes), progress)

    current_hashes = {}
    hashed_images = []
    skipped = []
    for image, file in zip(images, files, strict=True):
        result = results[file]
        if not isinstance(result, str):
            skipped.append(SkippedFile(escape_path(image.path), str(result)))
            continue
        hashed_images.append(ImageRecord(image.path, image.label, image.split, image.group, result))
        if file in stat_keys:
            current_hashes[stat_keys[file]] = result
    if should_save and (state is None or current_hashes != saved_hashes):
        new_state = {"stamps": list(current_hashes), "hashes": list(current_hashes.values())}
        store.save_state("hashes", new_state, progress)
    return Listing(hashed_images, skipped)


def _compute_stat_key(path: str, stat: os.stat_result) -> int:
    """Return a compact key that changes whenever the file is modified."""
    return int.from_bytes(hashlib.blake2b(format_stat_key(path, stat).encode(), digest_size=11).digest())
