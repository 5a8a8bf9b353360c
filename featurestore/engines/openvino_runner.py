"""Runs a model in its own precision where this CPU is correct and fast in it, and otherwise in f32."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.processor import (
    convert_int8_weights_to_float,
    detect_max_int8_weight,
    find_max_int8_weight,
)
from featurestore.engines.timing import get_speedup, select_half_precision


def compile_for_processor(model: Any, optimise_throughput: bool, precision: str = "f32") -> CompiledModel:
    """Compile a `model` that may come from another machine. The arguments are those of `CompiledModel`.

    A 16-bit `precision` that is missing or slow here falls back to f32. If int8 products would saturate or be
    slow, the int8 weights are multiplied in f32, which gives the same result.
    """
    max_weight = find_max_int8_weight(model)
    if max_weight and (max_weight > detect_max_int8_weight() or get_speedup("int8") < 1):
        model = convert_int8_weights_to_float(model)
    use_half = precision in ("bf16", "f16") and precision == select_half_precision()
    return CompiledModel(model, optimise_throughput, precision if use_half else "f32")


class OpenVinoRunner:
    """A `Runner` for a converted backbone. The arguments are those of `compile_for_processor`."""

    def __init__(self, model: Any, precision: str = "f32", optimise_throughput: bool = True) -> None:
        self._model = compile_for_processor(model, optimise_throughput, precision)
        self.concurrency = self._model.concurrency
        self.preferred_batch_size = self._model.preferred_batch_size

    def __call__(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield a float32 `[width]` embedding for each uint8 `[size, size, 3]` image, in order."""
        return (features for (features,) in self._model.map([image] for image in images))
