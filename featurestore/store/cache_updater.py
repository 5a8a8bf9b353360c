"""Updating a store's caches, without losing embeddings that exist only in a cache that is replaced."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from featurestore.backbones.recipe import Recipe
from featurestore.base.backup import move_to_backup
from featurestore.base.errors import CorruptFileError
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord
from featurestore.images.augmentation import parse_content_hash
from featurestore.store.cache import CacheMetadata, open_cache, write_cache
from featurestore.store.directory import Store
from featurestore.store.manifest import Manifest
from featurestore.store.shards import ShardWriter


class CacheUpdater:
    """Updates the caches of a store. The caller holds the store's write lock.

    Attributes:
        metadata: The metadata of each intact native cache, by backbone.
        recipes: The recipe of each native cache, intact or corrupt, by backbone.
    """

    def __init__(
        self, store: Store, manifest: Manifest, outdated_hashes: Mapping[str, set[str]], progress: Progress
    ) -> None:
        """Verify the caches. `outdated_hashes` has, by backbone, the images that must be embedded again."""
        self._outdated_hashes = outdated_hashes
        self._store = store
        self._progress = progress
        self.metadata: dict[str, CacheMetadata] = {}
        self.recipes: dict[str, Recipe] = {}
        for backbone in store.list_backbones():
            try:
                with open_cache(store.get_cache_file(backbone)) as cache:
                    if cache.metadata:
                        cache.verify()
                        self.metadata[backbone] = cache.metadata
                        self.recipes[backbone] = cache.metadata.recipe
            except CorruptFileError as error:
                progress.notice(error.message)
                if backbone in manifest.recipes:
                    self.recipes[backbone] = Recipe.from_json(manifest.recipes[backbone])

    def find_missing_keys(self, recipe: Recipe, keys: Collection[str], listing_digest: str) -> set[str]:
        """Return the `keys` that have no embedding for `recipe`, after restoring any from the cache."""
        metadata = self.metadata.get(recipe.backbone)
        shards = self._store.get_shards(recipe)
        is_current = (
            metadata is not None and metadata.recipe == recipe and metadata.listing_digest == listing_digest
        )
        will_be_rewritten = metadata is not None and metadata.has_legacy_decoding
        # The shards' embeddings are verified only if they are about to be needed.
        missing_keys = shards.find_missing_keys(
            keys, self._progress, verify=not is_current or will_be_rewritten
        )
        if missing_keys and metadata and metadata.recipe.id == recipe.id:
            missing_keys -= self._restore_to_shards(metadata, missing_keys)
        return missing_keys

    def read_splits(self) -> dict[str, str]:
        """Return the split that the caches record for each content hash. Newer caches take precedence."""
        oldest_first = sorted(
            self.metadata, key=lambda name: self._store.get_cache_file(name).stat().st_mtime_ns
        )
        # The caches of one run have the same records, so only one of them is read.
        backbone_by_digest = {self.metadata[backbone].records_digest: backbone for backbone in oldest_first}
        split_by_hash: dict[str, str] = {}
        for backbone in backbone_by_digest.values():
            with open_cache(self._store.get_cache_file(backbone)) as cache:
                split_by_hash.update(
                    zip(cache.read_column("hashes"), cache.read_column("splits"), strict=True)
                )
        return split_by_hash

    def write(self, images: Sequence[ImageRecord], metadata: CacheMetadata) -> None:
        """Write a cache from the shards, unless it is up to date. They also supply `metadata.cost_ms`."""
        recipe = metadata.recipe
        shards = self._store.get_shards(recipe)
        file = self._store.get_cache_file(recipe.backbone)
        previous = self.metadata.get(recipe.backbone)
        if previous and previous == replace(metadata, cost_ms=previous.cost_ms):
            return
        self._progress.stage(f"Writing {file}")
        if previous and previous.recipe.id != recipe.id:
            self._progress.notice(
                f"{file} now comes from {_describe_recipe(recipe)}. "
                f"The embeddings of its previous recipe, from {_describe_recipe(previous.recipe)}, are kept."
            )
        if previous:
            with open_cache(file) as cache:
                cached_keys = cache.read_row_keys()
            cache_only_keys = self._store.get_shards(previous.recipe).find_missing_keys(
                cached_keys, self._progress
            )
            self._restore_to_shards(previous, cache_only_keys)
        if file.exists() and not (previous and self._is_unmodified(file)):
            move_to_backup(file, self._store.directory, self._progress)
        metadata = replace(metadata, cost_ms=shards.read_cost_ms())
        write_cache(file, images, lambda keys: shards.iter_blocks(keys, recipe.width), metadata)

    @staticmethod
    def _is_unmodified(file: Path) -> bool:
        with open_cache(file) as cache:
            return cache.is_unmodified()

    def _restore_to_shards(self, metadata: CacheMetadata, keys: set[str]) -> set[str]:
        """Copy the embeddings of `keys` from the cache into shards, and return the keys that were found.

        This is needed when, for example, a cache was copied into the store without its shards.
        """
        outdated_hashes = self._outdated_hashes.get(metadata.recipe.backbone, set())
        keys = {key for key in keys if parse_content_hash(key) not in outdated_hashes}
        if not keys:
            return set()
        with open_cache(self._store.get_cache_file(metadata.recipe.backbone)) as cache:
            cached_keys = cache.read_row_keys()
            restored_keys = keys.intersection(cached_keys)
            if restored_keys:
                writer = ShardWriter(self._store.get_shards(metadata.recipe), metadata.cost_ms)
                for key, embedding in zip(cached_keys, chain.from_iterable(cache.iter_blocks()), strict=True):
                    if key in restored_keys:
                        writer.add(key, embedding)
                writer.save()
        return restored_keys


def _describe_recipe(recipe: Recipe) -> str:
    return f"{recipe.weights.source} ({recipe.framing}, {recipe.precision})"
