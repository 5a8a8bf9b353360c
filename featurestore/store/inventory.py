"""A summary of a store's caches, disk usage and saved options."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from featurestore.backbones.recipe import Recipe
from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import CorruptFileError
from featurestore.base.progress import SILENT, Progress
from featurestore.store.backbones import read_saved_backbones
from featurestore.store.cache import open_cache
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.migration import find_outdated_caches


@dataclass(frozen=True)
class CacheStatus:
    """The status of one backbone in a store.

    Attributes:
        backbone: The backbone's name.
        state: "ready", "incomplete", "unlabelled", "damaged" or "from elsewhere" (an external cache).
        photos: The number of images.
        weights: The source of the weights. This and the remaining fields are set only for native caches.
        cost_ms: The measured inference time per image.
        precision: The numeric precision of inference.
        framing: How images are fitted to the backbone's input size.
        views: The number of augmentations of each training image.
    """

    backbone: str
    state: str
    photos: int = 0
    weights: str | None = None
    cost_ms: float | None = None
    precision: str | None = None
    framing: str | None = None
    views: int = 0


@dataclass(frozen=True)
class Inventory:
    """The contents of a store: the result of `inspect_store` and `prune_store`.

    Attributes:
        data: The data directory of the latest run, or None.
        caches: The status of each backbone, sorted by name.
        cache_bytes: The total size of the caches.
        shard_bytes: The total size of the shards of embeddings and signatures.
        spare_rows: The number of embeddings in shards, for images or recipes that no cache uses.
        remembered: The saved arguments, which later runs reuse until `forget=True` is passed.
    """

    data: str | None
    caches: list[CacheStatus]
    cache_bytes: int
    shard_bytes: int
    spare_rows: int
    remembered: dict[str, str | tuple[str, ...]]


@check_argument_types
def inspect_store(store: str | Path = DEFAULT_STORE, progress: Progress = SILENT) -> Inventory:
    """Verify a store's caches and summarise its contents, as `cocktail store` does.

    Args:
        store: The store's directory.
        progress: Receives warnings.

    Returns:
        The status of each cache, the disk usage, and the saved arguments.

    Raises:
        CocktailError: If the store has no features.
    """
    feature_store = Store(store)
    entries, used_keys = scan_store(feature_store, progress)
    manifest = feature_store.load_manifest(SILENT)
    saved_arguments = manifest.data_options.to_arguments()
    if backbones := read_saved_backbones(feature_store):
        saved_arguments["backbones"] = ",".join(backbones)
    embedding_shards = feature_store.list_embedding_shards()
    shard_sets = [*embedding_shards, *feature_store.list_signature_shards()]
    unused_count = sum(
        len(shards.read_keys() - used_keys.get(shards.directory, set())) for shards in embedding_shards
    )
    return Inventory(
        data=manifest.data_options.data or None,
        caches=entries,
        cache_bytes=_sum_file_sizes(map(feature_store.get_cache_file, feature_store.list_backbones())),
        shard_bytes=_sum_file_sizes(file for shards in shard_sets for file in shards.list_files()),
        spare_rows=unused_count,
        remembered=saved_arguments,
    )


def scan_store(store: Store, progress: Progress) -> tuple[list[CacheStatus], dict[Path, set[str]]]:
    """Return each backbone's status, and by shard directory the keys that a cache uses or will use."""
    manifest = store.load_manifest(progress)
    entries = {name: CacheStatus(name, "incomplete") for name in manifest.unfinished_backbones}
    used_keys: dict[Path, set[str]] = {}
    for name, image_count in manifest.unlabelled_counts.items():
        shards = store.get_shards(Recipe.from_json(manifest.recipes[name]))
        entries[name] = CacheStatus(name, "unlabelled", image_count)
        used_keys[shards.directory] = shards.read_keys()
    outdated_caches = find_outdated_caches(store)
    for name in store.list_backbones():
        try:
            with open_cache(store.get_cache_file(name)) as cache:
                cache.verify()
                image_count = len(cache.read_column("hashes"))
                keys = cache.read_row_keys()
        except CorruptFileError:
            entries[name] = CacheStatus(name, "damaged")
            continue
        metadata = cache.metadata
        if metadata is None:
            entries[name] = CacheStatus(name, "from elsewhere", image_count)
            continue
        is_incomplete = manifest.is_cache_stale(name, metadata) or name in outdated_caches
        entries[name] = CacheStatus(
            backbone=name,
            state="incomplete" if is_incomplete else "ready",
            photos=image_count,
            weights=metadata.recipe.weights.source,
            cost_ms=metadata.cost_ms,
            precision=metadata.recipe.precision,
            framing=metadata.recipe.framing,
            views=metadata.augmentation_count,
        )
        used_keys.setdefault(store.get_shards(metadata.recipe).directory, set()).update(keys)
    if not entries and not store.list_embedding_shards():
        raise store.build_empty_error()
    return [entries[name] for name in sorted(entries)], used_keys


def _sum_file_sizes(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files)
