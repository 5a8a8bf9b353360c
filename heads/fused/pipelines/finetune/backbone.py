"""Running a backbone in memory during fine-tuning, so that its frozen layers see each image once."""

import gc
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.gpu import detect_gpu
from featurestore.base.progress import SILENT, Progress
from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.conversion import get_converted_directory, save_model_with_checksum
from featurestore.engines.engine import Engine, Runner, measure_latency_ms
from featurestore.engines.keras_runner import KerasRunner
from heads.fused.pipelines.finetune.activation_cache import ActivationCache, compute_pixels_key
from heads.fused.pipelines.finetune.conversion import convert_keras_model, join_models
from heads.fused.pipelines.finetune.partition import partition_network, wrap_network


class FrozenPrefix:
    """Runs the Keras model `prefix` in OpenVINO, and caches its outputs in the existing `directory`."""

    def __init__(self, prefix: Any, directory: Path) -> None:
        self.openvino_model = convert_keras_model(prefix)
        self._compiled_model = CompiledModel(self.openvino_model, optimise_throughput=True)
        self._cache = ActivationCache([output.shape[1:] for output in prefix.outputs], directory)

    def compute_activations(
        self, images: Sequence[np.ndarray], use_cache: bool
    ) -> Iterator[list[np.ndarray]]:
        """Yield the outputs for each uint8 `[size, size, 3]` image, without their batch axes."""
        if not use_cache:
            yield from self._compiled_model.map([image] for image in images)
            return
        keys = [compute_pixels_key(image) for image in images]
        are_cached = [key in self._cache for key in keys]
        computed = self._compiled_model.map(
            [image] for image, is_cached in zip(images, are_cached, strict=True) if not is_cached
        )
        for key, is_cached in zip(keys, are_cached, strict=True):
            activations = self._cache.read(key) if is_cached else next(computed)
            self._cache.add(key, activations)
            yield activations

    def close(self) -> None:
        """Delete the cache."""
        self._cache.close()


class TrainableBackbone:
    """A backbone whose trainable layers are chosen, and whose weights training updates in place.

    On a CPU with OpenVINO, the frozen prefix runs there, and Keras trains only the suffix. Otherwise the
    suffix is the whole network.

    Args:
        network: The Keras model, from float `[N, size, size, 3]` to `[N, width]`.
        engine: The engine that computes embeddings.
        cache_directory: The directory for cached activations. It must exist before `load_prefix`.
    """

    def __init__(self, network: Any, engine: Engine, cache_directory: Path) -> None:
        self.network = network
        self._engine = engine
        self._cache_directory = cache_directory
        # A GPU would wait for a prefix that runs on the CPU.
        should_cut = engine.name == "openvino" and not detect_gpu(SILENT)
        self.partition = partition_network(network) if should_cut else wrap_network(network)
        self._prefix: FrozenPrefix | None = None

    @cached_property
    def _keras_runner(self) -> KerasRunner:
        return KerasRunner(self.network, self._engine.gpu)

    def compute_suffix_inputs(
        self, images: Sequence[np.ndarray], use_cache: bool
    ) -> Iterator[list[np.ndarray]]:
        """Yield the inputs of the suffix for each uint8 `[size, size, 3]` image, without their batch axes.

        Set `use_cache` for images that recur, and not for augmentations. Call `load_prefix` first.
        """
        if self._prefix:
            return self._prefix.compute_activations(images, use_cache)
        return ([image] for image in images)

    def load_prefix(self) -> None:
        """Convert and compile the prefix, if there is one that is not loaded yet."""
        if self.partition.prefix and not self._prefix:
            self._prefix = FrozenPrefix(self.partition.prefix, self._cache_directory)

    def load_runner(self, recipe: Recipe, progress: Progress) -> tuple[Runner, float]:
        """Return a runner with the current weights, and its milliseconds per image without the cache.

        An OpenVINO model is also saved as the conversion of `recipe`, for the export. `recipe` must
        therefore describe the current weights.
        """
        progress.stage(f"Loading {recipe.backbone}")
        if self._engine.name != "openvino":
            return self._keras_runner, measure_latency_ms(self._keras_runner, recipe.size)
        self.load_prefix()
        suffix = convert_keras_model(self.partition.suffix)
        whole_model = join_models(self._prefix.openvino_model, suffix) if self._prefix else suffix
        save_model_with_checksum(whole_model, get_converted_directory(recipe))
        gc.collect()  # TensorFlow's graphs have reference cycles, and hold several copies of the weights.
        compiled_suffix = CompiledModel(suffix, optimise_throughput=True)
        latency_ms = measure_latency_ms(_SuffixRunner(self, compiled_suffix, use_cache=False), recipe.size)
        return _SuffixRunner(self, compiled_suffix, use_cache=True), latency_ms

    def close(self) -> None:
        """Release the compiled models and the cached activations."""
        vars(self).pop("_keras_runner", None)
        if self._prefix:
            self._prefix.close()
            self._prefix = None


class _SuffixRunner:
    """A `Runner` that applies `compiled_suffix` to the suffix inputs of `backbone`."""

    def __init__(self, backbone: TrainableBackbone, compiled_suffix: CompiledModel, use_cache: bool) -> None:
        self._backbone = backbone
        self._compiled_suffix = compiled_suffix
        self._use_cache = use_cache
        self.concurrency = compiled_suffix.concurrency
        self.preferred_batch_size = compiled_suffix.preferred_batch_size

    def __call__(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        inputs_per_image = self._backbone.compute_suffix_inputs(images, self._use_cache)
        return (embedding for (embedding,) in self._compiled_suffix.map(inputs_per_image))
