"""A run that yields its embeddings as they are computed, and publishes no caches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.dataset.records import ImageRecord
from featurestore.extraction.embedding import EmbeddedBackbones
from featurestore.extraction.loading import LoadedBackbones, add_backbones
from featurestore.extraction.run import Extraction, ExtractionRun
from featurestore.extraction.summary import build_summary
from featurestore.store.cache import BLOCK_ROWS

_MIN_CHUNK_SIZE = 128  # In images.


@dataclass(frozen=True)
class EmbeddingBatch:
    """The embeddings of a batch of images, for every loaded backbone."""

    hashes: list[str]
    embeddings: dict[Recipe, np.ndarray]  # float32 [len(hashes), recipe.width].


class StreamingRun:
    """Streams the embeddings of the images of `run`, for the labelling page and for `Embedder`.

    Attributes:
        recipes: The recipe of each candidate backbone.
        named_backbones: The candidates that were requested individually, not as part of a set.
    """

    def __init__(self, run: ExtractionRun) -> None:
        self.recipes = run.recipes
        self.named_backbones = run.request.named_backbones
        self._run = run
        self._loaded = LoadedBackbones(run)

    @property
    def completion_by_backbone(self) -> dict[str, bool]:
        """For each loaded backbone, whether all of its embeddings have been computed."""
        return self._loaded.completion_by_backbone

    def load_backbones(self, backbones: Iterable[str]) -> None:
        """Add `backbones`, which are keys of `recipes`, to those whose embeddings are streamed."""
        add_backbones(self._loaded, backbones)

    def stream_embeddings(
        self, first_hashes: Sequence[str], other_hashes: Sequence[str]
    ) -> Iterator[EmbeddingBatch]:
        """Yield the embeddings of the readable images in batches, as soon as they are available.

        The order is `first_hashes`, then those of `other_hashes` that the store has, then the remainder.

        Raises:
            WeightsUnavailableError: If no backbone is loaded.
        """
        self._loaded.check_not_empty()
        extractor = self._run.extractor
        hashes_by_recipe = self._loaded.missing_hashes
        missing_hashes = set().union(*hashes_by_recipe.values())
        stored_hashes = [image_hash for image_hash in other_hashes if image_hash not in missing_hashes]
        pending_hashes = [image_hash for image_hash in other_hashes if image_hash in missing_hashes]
        chunks = [first_hashes, stored_hashes, *_split_into_growing_chunks(pending_hashes)]
        self._run.progress.stage("Extracting features", len(missing_hashes))
        for chunk in chunks:
            keys_by_recipe = {
                recipe: hashes.intersection(chunk) for recipe, hashes in hashes_by_recipe.items()
            }
            extractor.compute_embeddings(keys_by_recipe, title=None)
            readable_hashes = [
                image_hash for image_hash in chunk if image_hash not in extractor.decode_errors
            ]
            if readable_hashes:
                yield from self._read_batches(readable_hashes)
        self._loaded.missing_hashes = {recipe: set() for recipe in hashes_by_recipe}

    def _read_batches(self, hashes: list[str]) -> Iterator[EmbeddingBatch]:
        recipes = list(self._loaded.missing_hashes)
        readers = [self._run.store.get_shards(recipe).iter_blocks(hashes, recipe.width) for recipe in recipes]
        for batch_index, arrays in enumerate(zip(*readers, strict=True)):
            start = batch_index * BLOCK_ROWS
            yield EmbeddingBatch(hashes[start : start + BLOCK_ROWS], dict(zip(recipes, arrays, strict=True)))

    def mark_duplicates(self, images: Sequence[ImageRecord]) -> list[ImageRecord]:
        """Return the readable `images` with duplicates marked. They are this run's, with any labels."""
        return self._run.dataset.mark_duplicates(images)

    def build_summary(self) -> Extraction:
        """Return the result for the embeddings that have been streamed."""
        recipes = list(self._loaded.missing_hashes)
        return build_summary(EmbeddedBackbones(self._run, recipes, self._loaded.unavailable_backbones))


def _split_into_growing_chunks(hashes: list[str]) -> Iterator[list[str]]:
    """Yield consecutive chunks of `hashes`. They grow, because each one costs a read of all the shards."""
    start = 0
    while start < len(hashes):
        stop = start + max(_MIN_CHUNK_SIZE, start // 4)
        yield hashes[start:stop]
        start = stop
