"""Saving the generated splits in a store, so that images keep their split between runs."""

from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.splits import (
    SplitRecord,
    assign_splits,
    get_split_record_key,
    list_generated_splits,
)
from featurestore.store.annotations import read_selection_methods
from featurestore.store.cache_updater import CacheUpdater
from featurestore.store.directory import Store


def assign_and_save_splits(
    images: list[ImageRecord],
    *,
    test_fraction: float | None,
    store: Store,
    caches: CacheUpdater,
    progress: Progress,
    task: str,
) -> list[ImageRecord]:
    """Return `images` with splits. Saved assignments are preserved, and those of new images are saved."""
    saved_record = store.load_state("splits", progress)
    if saved_record is None:
        record = _recover_record(images, test_fraction, caches)
    else:
        record = {key: dict(split_by_hash) for key, split_by_hash in saved_record.items()}
    images = assign_splits(
        images,
        record,
        progress,
        test_fraction=test_fraction,
        selection_methods=read_selection_methods(store),
        task=task,
    )
    if record != saved_record:
        store.save_state("splits", record, progress)
    return images


def load_saved_splits(
    images: list[ImageRecord], test_fraction: float | None, store: Store, caches: CacheUpdater
) -> dict[str, str]:
    """Return the saved split of each content hash, for the configuration of `images` and `test_fraction`."""
    record = store.load_state("splits", SILENT) or _recover_record(images, test_fraction, caches)
    return dict(record.get(get_split_record_key(images, test_fraction), {}))


def _recover_record(
    images: list[ImageRecord], test_fraction: float | None, caches: CacheUpdater
) -> SplitRecord:
    """Rebuild a missing split record from the caches."""
    generated_splits = list_generated_splits(images)
    cached_splits = caches.read_splits() if generated_splits else {}
    split_by_hash = {
        file_hash: split
        for file_hash, split in cached_splits.items()
        if split in ("train", *generated_splits)
    }
    return {get_split_record_key(images, test_fraction): split_by_hash}
