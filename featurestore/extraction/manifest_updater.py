"""Records a run's progress in the store's manifest, so that readers can detect an interrupted run."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import Progress
from featurestore.extraction.dataset import HashedDataset
from featurestore.extraction.request import ExtractionRequest
from featurestore.store.cache_updater import CacheUpdater
from featurestore.store.directory import Store
from featurestore.store.manifest import Manifest


class ManifestUpdater:
    """Saves each change to the manifest immediately. The caller holds the store's write lock.

    Args:
        manifest: The store's manifest before the run.
        store: The store to update.
        dataset: The run's images and data options.
        request: The run's backbone names and options.
        caches: The store's caches.
        progress: Receives a notice if a corrupt manifest is backed up.

    Attributes:
        manifest: The manifest as last saved.
    """

    def __init__(
        self,
        manifest: Manifest,
        *,
        store: Store,
        dataset: HashedDataset,
        request: ExtractionRequest,
        caches: CacheUpdater,
        progress: Progress,
    ) -> None:
        self.manifest = manifest
        self._store = store
        self._dataset = dataset
        self._request = request
        self._caches = caches
        self._progress = progress

    def record_backbones(
        self, missing_hashes: Mapping[Recipe, set[str]], unavailable_backbones: Iterable[str]
    ) -> None:
        """Record the dataset and the loaded recipes, which are the keys of `missing_hashes`."""
        if self._dataset.is_labelled:
            unfinished_backbones = [recipe.backbone for recipe, hashes in missing_hashes.items() if hashes]
            manifest = self._build_labelled_manifest(unfinished_backbones)
        else:
            manifest = self._build_unlabelled_manifest([recipe.backbone for recipe in missing_hashes])
        loaded_recipes = {recipe.backbone: recipe.to_json() for recipe in missing_hashes}
        self._save(
            replace(
                manifest,
                recipes=self.manifest.recipes | loaded_recipes,
                requested_backbones=self._request.names_to_save,
                unavailable_backbones=sorted(unavailable_backbones),
            )
        )

    def record_splits(self, records_digest: str) -> None:
        """Record the digest of the images with their splits, which makes caches with other splits stale."""
        self._save(replace(self.manifest, records_digest=records_digest))

    def remove_from_unfinished(self, backbones: Iterable[str]) -> None:
        """Record that `backbones` need no more extraction, because they are published or dropped."""
        unfinished_backbones = sorted(set(self.manifest.unfinished_backbones) - set(backbones))
        self._save(replace(self.manifest, unfinished_backbones=unfinished_backbones))

    def _build_labelled_manifest(self, unfinished_backbones: Sequence[str]) -> Manifest:
        previous = self.manifest
        dataset = self._dataset
        augmentation_count = self._resolve_augmentation_count()
        if augmentation_count is None:
            published_counts = (metadata.augmentation_count for metadata in self._caches.metadata.values())
            augmentation_count = max(published_counts, default=0)
        is_same_listing = dataset.listing_digest == previous.listing_digest
        return Manifest(
            data_options=dataset.options,
            listing_digest=dataset.listing_digest,
            unfinished_backbones=sorted({*previous.unfinished_backbones, *unfinished_backbones}),
            augmentation_count=augmentation_count,
            excluded_paths=dataset.listing.excluded,
            records_digest=previous.records_digest if is_same_listing else "",
            from_table=dataset.listing.from_table,
        )

    def _build_unlabelled_manifest(self, backbones: Sequence[str]) -> Manifest:
        """Return a manifest that preserves the store's caches, and the options that produced them."""
        manifest = self.manifest
        if not manifest.listing_digest:
            augmentation_count = self._resolve_augmentation_count()
            manifest = replace(
                manifest, data_options=self._dataset.options, augmentation_count=augmentation_count
            )
        image_counts = dict.fromkeys(backbones, len(self._dataset.listing.images))
        return replace(manifest, unlabelled_counts=manifest.unlabelled_counts | image_counts)

    def _resolve_augmentation_count(self) -> int | None:
        """Return the requested number of augmentations, or else the saved one."""
        requested_count = self._request.options.views
        return self.manifest.augmentation_count if requested_count is None else requested_count

    def _save(self, manifest: Manifest) -> None:
        if manifest != self.manifest:
            self._store.save_manifest(manifest, self._progress)
        self.manifest = manifest
