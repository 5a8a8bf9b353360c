"""Running an exported model on images that are already resized as in feature extraction."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import ModelError
from featurestore.base.messages import Argument
from featurestore.base.runtimes import load_openvino
from featurestore.engines.conversion import compute_model_checksum, read_model
from featurestore.engines.keras_runner import KerasRunner
from featurestore.engines.openvino_runner import compile_for_processor
from heads.fused.artifact.files import load_keras_model
from heads.fused.artifact.metadata import (
    HEAD_LAYER,
    RUNTIME_DIRECTORY,
    ModelMetadata,
)
from heads.fused.artifact.metadata_file import create_metadata_error
from heads.fused.artifact.runtime import (
    ModelTop,
    ResizedImage,
    Runtime,
    compute_runtime_checksum,
    read_runtime,
)
from heads.fused.inference.saliency import Explainer

# In earlier formats, `runtime/` is a single OpenVINO model that includes the head.
_FIRST_SEPARATE_HEAD_VERSION = 5


class Predictor(Protocol):
    """A loaded model that takes batches of resized images."""

    batch_size: int

    def __call__(self, images: Sequence[ResizedImage]) -> Iterable[Sequence[np.ndarray]]:
        """Return each image's probabilities and, except in format 1, its out-of-distribution score."""

    def compute_embeddings(self, images: Sequence[ResizedImage]) -> dict[str, np.ndarray]:
        """Return embeddings `[N, width]` by backbone, in the model's order."""


def open_runtime(directory: Path, metadata: ModelMetadata, throughput_mode: bool) -> Predictor:
    """Return a predictor for the `runtime/` of the model in `directory`."""
    recipes = metadata.recipes
    models, top = _read_verified_runtime(directory, metadata)
    if top:
        return Runtime(recipes, models, top, throughput_mode)
    return _LegacyRuntime(recipes, models[0], throughput_mode)


def open_explainer(directory: Path, metadata: ModelMetadata, throughput_mode: bool) -> Explainer:
    """Return an explainer for the model in `directory`, which needs a `runtime/` with a separate head."""
    models, top = (
        _read_verified_runtime(directory, metadata) if RUNTIME_DIRECTORY in metadata.files else ([], None)
    )
    if not top:
        raise ModelError(
            f"Heat maps need a {RUNTIME_DIRECTORY}/ of version 0.5 or later. Export {directory} again."
        )
    return Explainer(metadata.recipes, models, top, throughput_mode)


def _read_verified_runtime(directory: Path, metadata: ModelMetadata) -> tuple[list[Any], ModelTop | None]:
    """Return the OpenVINO models and the top, which is None in legacy formats. They must match `metadata`."""
    recipes = metadata.recipes
    runtime_directory = directory / RUNTIME_DIRECTORY
    is_legacy = metadata.format_version < _FIRST_SEPARATE_HEAD_VERSION
    with ThreadPoolExecutor(1) as executor:  # The checksum reads all weights, so it runs concurrently.
        if is_legacy:
            crc_future = executor.submit(compute_model_checksum, runtime_directory)
        else:
            crc_future = executor.submit(compute_runtime_checksum, runtime_directory, len(recipes))
        load_openvino()
        if crc_future.exception() or crc_future.result() != metadata.runtime_checksum:
            raise ModelError(
                f"{runtime_directory} is corrupt, or from another export. Copy or export it again."
            ) from crc_future.exception()

    if is_legacy:
        models = [read_model(runtime_directory)]
        top = None
        class_count = models[0].output(0).partial_shape[1].get_length()
    else:
        models, top = read_runtime(runtime_directory, len(recipes))
        class_count = len(top.head.classes)
    if class_count != len(metadata.classes):
        cause = f"it names {len(metadata.classes)} classes, and the model has {class_count}"
        raise create_metadata_error(directory, cause)
    input_sizes = [model_input.shape[1] for model in models for model_input in model.inputs]
    sizes_match = input_sizes == [recipe.size for recipe in recipes]
    backbones_match = not top or list(top.head.means) == [recipe.backbone for recipe in recipes]
    if not (sizes_match and backbones_match):
        raise create_metadata_error(directory, "its recipes do not match the model")
    return models, top


class _LegacyRuntime:
    """Runs a `runtime/` that is a single OpenVINO model, from which no embeddings can be read."""

    def __init__(self, recipes: Sequence[Recipe], model: Any, throughput_mode: bool) -> None:
        self._model = compile_for_processor(model, throughput_mode)
        self._frames = [recipe.frame for recipe in recipes]
        self.batch_size = self._model.preferred_batch_size

    def __call__(self, images: Sequence[ResizedImage]) -> Iterable[Sequence[np.ndarray]]:
        return self._model.map([image[frame] for frame in self._frames] for image in images)

    def compute_embeddings(self, images: Sequence[ResizedImage]) -> dict[str, np.ndarray]:
        raise ModelError(
            "This model is too old to return features. Export it again, or pass ", Argument("engine", "keras")
        )


class KerasPredictor:
    """Runs the backbone layers and the head layer of `model.keras`, bypassing its in-graph resizing."""

    def __init__(self, directory: Path, metadata: ModelMetadata, use_gpu: bool) -> None:
        recipes = metadata.recipes
        model = load_keras_model(directory, recipes)
        layers = {layer.name: layer for layer in model.layers}
        frames = {recipe.layer_name: recipe.frame for recipe in recipes}
        if not layers.keys() >= {*frames, HEAD_LAYER} or model.output_shape[-1] != len(metadata.classes):
            raise ModelError(f"The files in {directory} are from different exports. Copy or export it again.")
        self._runners = {name: (KerasRunner(layers[name], use_gpu), frame) for name, frame in frames.items()}
        self._head = layers[HEAD_LAYER]
        self.batch_size = max(runner.preferred_batch_size for runner, _ in self._runners.values())

    def __call__(self, images: Sequence[ResizedImage]) -> Iterable[Sequence[np.ndarray]]:
        """Return each image's probabilities and, except in format 1, its out-of-distribution score."""
        outputs = self._head.predict_on_batch(list(self.compute_embeddings(images).values()))
        if not isinstance(outputs, list | tuple):
            outputs = [outputs]
        return zip(*outputs, strict=True)

    def compute_embeddings(self, images: Sequence[ResizedImage]) -> dict[str, np.ndarray]:
        """Return embeddings `[N, width]` by the backbone's layer name, in the model's order."""
        return {
            name: np.array(list(runner([image[frame] for image in images])))
            for name, (runner, frame) in self._runners.items()
        }
