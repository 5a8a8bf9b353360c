"""Computes image embeddings and writes them to a store's shards, independently of labels and splits."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from featurestore.backbones.recipe import Recipe
from featurestore.base.cores import limit_thread_pools
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord
from featurestore.engines.cluster import Cluster
from featurestore.engines.engine import choose_engine
from featurestore.engines.precision_check import PrecisionDecision
from featurestore.engines.worker import EmbeddingRequest, Worker
from featurestore.images.augmentation import parse_content_hash
from featurestore.images.batches import load_request, load_signatures
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.duplicates.links import DuplicateMatches
from featurestore.images.find import resolve_image_path
from featurestore.store.directory import Store
from featurestore.store.duplicates import load_duplicate_matches, update_duplicate_matches
from featurestore.store.shards import ShardWriter

_DURATION_NOTICE_SECONDS = 90  # A stage that will take longer starts with an estimate of its duration.


class FeatureExtractor:
    """Runs backbones on a fixed set of images. The caller holds the store's write lock.

    The key of an embedding is an image's content hash, or the key of one of its augmentations.

    Args:
        store: The store whose shards receive the embeddings.
        data_directory: The directory that the images' paths are relative to.
        images: The images, with their hashes.
        decoding: The decoding options of the recipes that will be computed.
        engine: The name of the inference engine, or "auto".
        progress: Receives stages and notices.
        scheduler: The address of a Dask scheduler, or None to compute in this process.
        worker: The worker to compute with, instead of one for `engine` and `scheduler`.
    """

    def __init__(
        self,
        store: Store,
        data_directory: Path,
        images: Iterable[ImageRecord],
        *,
        decoding: DecodingOptions,
        engine: str,
        progress: Progress,
        scheduler: str | None = None,
        worker: Worker | None = None,
    ) -> None:
        limit_thread_pools()
        self.data_directory = data_directory
        self.paths_by_hash = {image.hash: image.path for image in images}
        self.decode_errors: dict[str, str] = {}  # The error message of each undecodable image, by hash.
        self.computed_counts: Counter[str] = Counter()  # The number of embeddings computed, by backbone.
        # The engine's description, once anything has been computed.
        self.engine_description: str | None = None
        self._store = store
        self._worker_directory = data_directory.resolve() if scheduler else data_directory
        self._engine_name = engine
        self._scheduler = scheduler
        self._custom_worker = worker
        self._progress = progress
        self._costs_ms: dict[Recipe, float] = {}
        self._decoding = decoding
        self._signature_shards = store.get_signature_shards(decoding)
        # These images' signatures are computed when they are decoded for their embeddings.
        self._missing_signatures = self._signature_shards.find_missing_keys(
            self.paths_by_hash, progress, verify=False
        )

    @cached_property
    def _worker(self) -> Worker | Cluster:
        if self._custom_worker:
            return self._custom_worker
        if self._scheduler is None:
            engine = choose_engine(self._engine_name, self._progress)
            return Worker(engine, self._store.int8_directory, self._progress)
        return Cluster(self._scheduler, self._engine_name, self._store.int8_directory, self._progress)

    def _create_task(self, key: str, *recipes: Recipe) -> EmbeddingRequest:
        file = resolve_image_path(self._worker_directory, self.paths_by_hash[parse_content_hash(key)])
        return EmbeddingRequest(key, file, recipes, key in self._missing_signatures)

    def check_weights(self, recipe: Recipe) -> None:
        """Fetch the weights of `recipe` if necessary, or raise `WeightsUnavailableError`."""
        self._worker.check_weights(recipe)

    @property
    def uses_local_cpu(self) -> bool:
        """Whether inference runs on this machine's CPU, with OpenVINO."""
        return isinstance(self._worker, Worker) and self._worker.engine.name == "openvino"

    @cached_property
    def uses_gpu(self) -> bool:
        """Whether inference runs on a GPU, in this process or on the cluster."""
        return self._worker.uses_gpu()

    def check_precision(self, recipe: Recipe, precision: str, hashes: Sequence[str]) -> PrecisionDecision:
        """Return whether `recipe` should run in `precision`, tested on the images with these `hashes`."""
        return self._worker.check_precision(
            recipe, precision, [self._create_task(key, recipe) for key in hashes]
        )

    def load_backbone(self, recipe: Recipe) -> float:
        """Load a backbone unless it is loaded already, and return its milliseconds per image."""
        if recipe not in self._costs_ms:
            self._costs_ms[recipe] = self._worker.load_backbone(recipe)
        return self._costs_ms[recipe]

    def is_readable(self, image_hash: str) -> bool:
        """Return whether the image can be decoded. A failure is recorded in `decode_errors`."""
        request = replace(self._create_task(image_hash), needs_signature=False).to_load_request()
        if image_hash not in self.decode_errors and (error := load_request(request).error):
            self.decode_errors[image_hash] = error
        return image_hash not in self.decode_errors

    def filter_readable_keys(self, keys: Iterable[str]) -> set[str]:
        """Return `keys` without those of the images that have failed to decode so far."""
        return {key for key in keys if parse_content_hash(key) not in self.decode_errors}

    def compute_missing_embeddings(
        self, keys_by_recipe: Mapping[Recipe, Collection[str]], title: str = "Extracting features"
    ) -> None:
        """Compute those of the requested embeddings that no shard contains."""
        missing_keys = {
            recipe: self._store.get_shards(recipe).find_missing_keys(keys, self._progress)
            for recipe, keys in keys_by_recipe.items()
        }
        self.compute_embeddings(missing_keys, title)

    def compute_embeddings(
        self, keys_by_recipe: Mapping[Recipe, Collection[str]], title: str | None = "Extracting features"
    ) -> None:
        """Compute embeddings and write them to the shards. Failures are recorded in `decode_errors`.

        Args:
            keys_by_recipe: The keys to embed with each recipe. The recipes must be of different backbones.
            title: The title of a new progress stage, or None to advance the caller's stage.
        """
        pending_keys: dict[Recipe, set[str]] = {}
        for recipe, keys in keys_by_recipe.items():
            if readable_keys := self.filter_readable_keys(keys):
                pending_keys[recipe] = readable_keys
        if not pending_keys:
            return
        if not self.engine_description:
            self.engine_description = self._worker.describe_engine()
            self._progress.notice(f"Engine: {self.engine_description}.")
        ordered_keys = self._sort_by_disk_order(set().union(*pending_keys.values()))
        tasks = (
            self._create_task(key, *[recipe for recipe, keys in pending_keys.items() if key in keys])
            for key in ordered_keys
        )
        with ExitStack() as stack:
            embedding_writers = {
                recipe.backbone: ShardWriter(self._store.get_shards(recipe), self.load_backbone(recipe))
                for recipe in pending_keys
            }
            signature_writer = ShardWriter(self._signature_shards, 0)
            writers = (*embedding_writers.values(), signature_writer)
            for writer in writers:
                stack.callback(writer.save)  # This also runs on Ctrl-C.
            seconds = (
                sum(self.load_backbone(recipe) * len(keys) for recipe, keys in pending_keys.items()) / 1000
            )
            if title and seconds > _DURATION_NOTICE_SECONDS and not self._scheduler:
                self._progress.notice(f"{title} will take about {seconds / 60:.0f} minutes.")
            if title:
                self._progress.stage(title, len(ordered_keys))
            results = stack.enter_context(closing(self._worker.compute_embeddings(tasks, list(pending_keys))))
            for result in results:
                if result.features is None:
                    self.decode_errors[parse_content_hash(result.key)] = result.error or ""
                else:
                    embedding_writers[result.backbone].add(result.key, result.features)
                    self.computed_counts[result.backbone] += 1
                if result.signature is not None:
                    signature_writer.add(result.key, result.signature)
                    self._missing_signatures.remove(result.key)
                # Check every writer, so that a fast backbone's embeddings are saved while a slow one runs.
                for writer in writers:
                    writer.save_if_due()
                if result.is_last:
                    self._progress.advance()

    def _sort_by_disk_order(self, keys: Iterable[str]) -> list[str]:
        """Return `keys` in the order of the listing, which is the order of the files on disk."""
        positions = {image_hash: index for index, image_hash in enumerate(self.paths_by_hash)}
        return sorted(keys, key=lambda key: (positions[parse_content_hash(key)], key))

    def read_embeddings(self, recipe: Recipe, keys: Sequence[str]) -> np.ndarray:
        """Return the embeddings of `keys` from the shards, as float32 `[len(keys), recipe.width]`."""
        return np.vstack(list(self._store.get_shards(recipe).iter_blocks(keys, recipe.width)))

    def find_duplicates(self, notice_progress: Progress) -> DuplicateMatches:
        """Return the duplicate matches among the readable images, decoding any that lack a signature."""
        self._compute_missing_signatures()
        hashes = sorted(self.filter_readable_keys(self.paths_by_hash))
        if matches := load_duplicate_matches(self._store, hashes, self._decoding, notice_progress):
            return matches
        # The search reads the signatures, so this time verify their shards.
        self._missing_signatures = self._signature_shards.find_missing_keys(
            self.paths_by_hash, notice_progress
        )
        self._compute_missing_signatures()
        hashes = sorted(self.filter_readable_keys(self.paths_by_hash))
        return update_duplicate_matches(self._store, hashes, self._decoding, self._progress)

    def _compute_missing_signatures(self) -> None:
        hashes = [
            key
            for key in self.paths_by_hash
            if key in self._missing_signatures and key not in self.decode_errors
        ]
        if not hashes:
            return
        writer = ShardWriter(self._signature_shards, 0)
        with ExitStack() as stack:
            stack.callback(writer.save)
            files = [(self._create_task(key).file, key) for key in hashes]
            results = load_signatures(files, self._decoding, self._progress)
            for result in stack.enter_context(closing(results)):
                image_hash = result.request.expected_hash
                if result.signature is None:
                    self.decode_errors[image_hash] = result.error or ""
                else:
                    writer.add(image_hash, result.signature)
                    self._missing_signatures.remove(image_hash)

    def close(self) -> None:
        """Free the backbones' memory, or disconnect from the cluster."""
        if worker := vars(self).pop("_worker", None):
            worker.close()
        self._costs_ms.clear()
