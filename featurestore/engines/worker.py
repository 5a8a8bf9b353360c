"""Computes embeddings from image files, in this process. Each worker of a cluster runs one `Worker`."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import tee
from pathlib import Path

import numpy as np
from msgspec import Struct

from featurestore.backbones.recipe import Recipe, get_shared_decoding
from featurestore.base.errors import BackboneError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress
from featurestore.engines.conversion import read_model
from featurestore.engines.engine import Engine, Runner, measure_latency_ms
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.engines.precision_check import PrecisionDecision, check_half_precision, check_int8_precision
from featurestore.images.augmentation import parse_content_hash
from featurestore.images.batches import LoadRequest, load_batches
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.resize import Frame


class EmbeddingRequest(Struct, frozen=True):
    """A request to embed one image, or one augmentation of it, with each of `recipes`."""

    key: str  # The image's hash, or the key of an augmentation.
    file: Path
    recipes: tuple[Recipe, ...]
    needs_signature: bool = False  # Whether to also compute the image's signature for duplicate detection.

    def to_load_request(self) -> LoadRequest:
        """Return the request that decodes the image, and resizes it for each recipe."""
        content_hash = parse_content_hash(self.key)
        augmentation = "" if self.key == content_hash else self.key
        frames, decoding = _get_preprocessing(self.recipes)
        return LoadRequest(
            self.file,
            frames,
            content_hash,
            augmentation,
            with_signature=self.needs_signature,
            decoding=decoding,
        )


@lru_cache
def _get_preprocessing(recipes: tuple[Recipe, ...]) -> tuple[frozenset[Frame], DecodingOptions]:
    """Return the frames and decoding options of `recipes`. Requests share them, so they are pickled once."""
    return frozenset(recipe.frame for recipe in recipes), get_shared_decoding(recipes)


class EmbeddingResult(Struct, frozen=True):
    """The result of an `EmbeddingRequest` for one of its recipes."""

    key: str
    backbone: str
    features: np.ndarray | None  # float32 `[width]`, or None if the image is unreadable.
    error: str | None  # Why the image is unreadable.
    is_last: bool  # Whether this is the last result of its request.
    signature: np.ndarray | None = None  # Set on a request's first result, if it was requested.


class Worker:
    """Loads backbones on `engine`, and keeps them until `close`. `int8_directory` holds the int8 models."""

    def __init__(self, engine: Engine, int8_directory: Path, progress: Progress) -> None:
        self.engine = engine
        self._int8_directory = int8_directory
        self._progress = progress
        self._runners: dict[Recipe, Runner] = {}

    def describe_engine(self) -> str:
        """Return a description of the engine, for display."""
        return str(self.engine)

    def uses_gpu(self) -> bool:
        """Return whether the engine runs on a GPU."""
        return self.engine.gpu

    def check_weights(self, recipe: Recipe) -> None:
        """Raise if `recipe`'s weights are unavailable. A calibrated int8 model does not need them."""
        if not recipe.quantised_model_hash:
            self.engine.check_weights(recipe, self._progress)

    def check_precision(
        self, recipe: Recipe, precision: str, sample: Sequence[EmbeddingRequest]
    ) -> PrecisionDecision:
        """Decide from a `sample` of training images whether to use `precision`, "int8" or "half"."""
        with closing(load_batches((request.to_load_request() for request in sample), len(sample))) as batches:
            images = [image.pixels[recipe.frame] for image in next(batches, ()) if not image.error]
        if precision == "int8":
            model_directory = self._int8_directory / recipe.to_int8().directory_name
            decision, runner = check_int8_precision(
                self.engine, recipe, images, model_directory, self._progress
            )
        else:
            decision, runner = check_half_precision(self.engine, recipe, images, self._progress)
        if runner:
            self._runners[decision.recipe] = runner
        return decision

    def load_backbone(self, recipe: Recipe) -> float:
        """Load a backbone, and return its latency in milliseconds per image."""
        return measure_latency_ms(self._get_runner(recipe), recipe.size)

    def compute_embeddings(
        self, requests: Iterable[EmbeddingRequest], recipes: Sequence[Recipe]
    ) -> Generator[EmbeddingResult, None, None]:
        """Yield a result for each request and each of its recipes. Each image is decoded once.

        `recipes` must contain every recipe of `requests`, in the order in which the requests list them.
        """
        runners = {recipe: self._get_runner(recipe) for recipe in recipes}
        requests_to_load, requests_to_embed = tee(requests)  # The loader reads ahead.
        batch_size = max(runner.preferred_batch_size for runner in runners.values())
        load_requests = (request.to_load_request() for request in requests_to_load)
        with closing(load_batches(load_requests, batch_size)) as batches:
            for batch in batches:
                loaded = [(next(requests_to_embed), image) for image in batch]
                for recipe, runner in runners.items():
                    selected = [(request, image) for request, image in loaded if recipe in request.recipes]
                    frame = recipe.frame
                    pixels = [image.pixels[frame] for _, image in selected if not image.error]
                    embeddings = runner(pixels)
                    for request, image in selected:
                        features = None
                        if not image.error:
                            features = _validate_embedding(next(embeddings), recipe, request.file)
                        recipe_index = request.recipes.index(recipe)
                        yield EmbeddingResult(
                            key=request.key,
                            backbone=recipe.backbone,
                            features=features,
                            error=image.error,
                            is_last=recipe_index == len(request.recipes) - 1,
                            signature=image.signature if recipe_index == 0 else None,
                        )

    def close(self) -> None:
        """Release the loaded backbones."""
        self._runners.clear()

    def _get_runner(self, recipe: Recipe) -> Runner:
        if recipe not in self._runners:
            if recipe.quantised_model_hash:
                self._runners[recipe] = OpenVinoRunner(self._read_int8_model(recipe))
            else:
                self._runners[recipe] = self.engine.load_runner(recipe, self._progress)
        return self._runners[recipe]

    def _read_int8_model(self, recipe: Recipe) -> object:
        directory = self._int8_directory / recipe.to_int8().directory_name
        if not directory.is_dir():
            message = f"A worker cannot access {directory}. Mount the store at that path, or pass "
            raise BackboneError(message, Argument("precision", "f32"))
        return read_model(directory)


def _validate_embedding(embedding: np.ndarray, recipe: Recipe, file: Path) -> np.ndarray:
    """Return `embedding` as float32, or raise `BackboneError` if it is not finite."""
    if not np.isfinite(embedding).all():
        cause = f"{recipe.backbone} produced NaN or infinite features for {file}."
        if recipe == recipe.f32_recipe:
            raise BackboneError(f"{cause} Check its weights, {recipe.weights.source}.")
        raise BackboneError(f"{cause} Pass ", Argument("precision", "f32"))
    return embedding.astype(np.float32, copy=False)
