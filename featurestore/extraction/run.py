"""An extraction run on a store: the state that its stages share, and its result.

Each stage takes the result of the one before:

    open_run                -> ExtractionRun       run_context.py
    load_backbones          -> LoadedBackbones     loading.py
    embed_remaining_images  -> EmbeddedBackbones   embedding.py
    publish_caches          -> Extraction          publish.py
"""

from dataclasses import dataclass, field

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import Progress
from featurestore.dataset.groups import Leak
from featurestore.dataset.records import SkippedFile
from featurestore.extraction.dataset import HashedDataset
from featurestore.extraction.embed import FeatureExtractor
from featurestore.extraction.manifest_updater import ManifestUpdater
from featurestore.extraction.precision import PrecisionSelector
from featurestore.extraction.prompt_encoder import PromptEncoder
from featurestore.extraction.request import ExtractionRequest
from featurestore.store.cache_updater import CacheUpdater
from featurestore.store.directory import Store


@dataclass(frozen=True)
class Extraction:
    """The result of `extract_features`.

    Attributes:
        images: The number of readable images.
        classes: The number of classes or tags. 0 for regression, or if the images have no labels.
        splits: The number of labelled images in each split.
        computed: For each backbone that is now complete, the number of embeddings that this run computed.
        skipped: The files that were skipped, each with its reason.
        unavailable: For each default backbone whose weights could not be loaded, the reason.
        engine: A description of the inference engine, or None if nothing had to be computed.
        precisions: The numerical precision of each backbone.
        views: The number of augmentations of each training image.
        copies: The number of duplicate images, not counting one image of each set of duplicates.
        leaks: The duplicates and groups that span more than one of the user's own splits.
        task: The task type, or None if the images have no labels.
    """

    images: int
    classes: int
    splits: dict[str, int]
    computed: dict[str, int]
    skipped: list[SkippedFile] = field(repr=False)
    unavailable: dict[str, str]
    engine: str | None
    precisions: dict[str, str]
    views: int
    copies: int
    leaks: list[Leak] = field(repr=False)
    task: str | None


@dataclass(frozen=True)
class ExtractionRun:
    """The state that the stages of a run share. It is valid while the store's write lock is held.

    Attributes:
        store: The store to update.
        dataset: The images to embed.
        request: The candidate backbones, with their final framing and white level, and the options.
        extractor: Computes embeddings for the images of `dataset`.
        caches: The store's caches.
        manifest_updater: Records the run's progress in the store's manifest.
        precision_selector: Selects each backbone's precision.
        prompt_encoder: Embeds the class prompts.
        progress: Receives stages and notices.
    """

    store: Store
    dataset: HashedDataset
    request: ExtractionRequest
    extractor: FeatureExtractor
    caches: CacheUpdater
    manifest_updater: ManifestUpdater
    precision_selector: PrecisionSelector
    prompt_encoder: PromptEncoder
    progress: Progress

    @property
    def recipes(self) -> dict[str, Recipe]:
        """The recipe of each candidate backbone, before its precision is selected."""
        return {recipe.backbone: recipe for recipe in self.request.recipes}

    def is_cached(self, backbone: str) -> bool:
        """Return whether the store already has every embedding of `backbone`."""
        recipe = self.precision_selector.resolve_without_check(self.recipes[backbone])
        return recipe is not None and not self.find_missing_hashes(recipe)

    def find_missing_hashes(self, recipe: Recipe) -> set[str]:
        """Return the hashes that have no embedding for `recipe`, or an empty set if all are unreadable.

        Unreadable images are always missing, so they alone are no reason to load a backbone.
        """
        hashes = self.caches.find_missing_keys(
            recipe, self.extractor.paths_by_hash, self.dataset.listing_digest
        )
        return hashes if any(map(self.extractor.is_readable, hashes)) else set()
