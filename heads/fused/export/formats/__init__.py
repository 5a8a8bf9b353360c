"""Export formats. Each module writes one format, loads it in its own runtime, and has a usage snippet."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Protocol, cast

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.runtimes import trace_function
from heads.fused.export.network import add_ood_output

# A thread-safe function from one full-size uint8 image `[1, H, W, 3]` to probabilities `[1, classes]` and
# the out-of-distribution score `[1]`.
InferenceFunction = Callable[[np.ndarray], Sequence[Any]]


@dataclass(frozen=True)
class FusedModel:
    """The Keras model to export, with what the format writers need to know about it."""

    model: Any  # From `build_fused_model`. None if this process does not need it.
    recipes: Sequence[Recipe]
    int8: bool = False  # Whether int8 quantisation is requested.
    output_name: str = "probabilities"  # The name of the first output, which depends on the task.

    @property
    def output_names(self) -> tuple[str, str]:
        """The names of the prediction output and of the out-of-distribution score output."""
        return self.output_name, "unfamiliar"

    def freeze_graph(self, size: int | None) -> Any:
        """Return a TensorFlow function with both outputs and constant weights, for any batch size.

        `size` is the input's height and width, or None for any.
        """
        from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

        return convert_variables_to_constants_v2(trace_function(add_ood_output(self.model), size, batch=None))


class ExportFormat(Protocol):
    """The interface of a format's module."""

    # Code for the model card. From a Pillow image `image`, it sets `probabilities` and `unfamiliar`.
    SNIPPET: str

    def write(self, fused: FusedModel, file: Path) -> None:
        """Write `fused` to `file`."""

    def load(self, fused: FusedModel, file: Path) -> InferenceFunction:
        """Load `file` in the format's own runtime, and return a function that runs it."""


def wrap_with_lock(infer: InferenceFunction) -> InferenceFunction:
    """Return `infer` guarded by a lock, for a runtime that is not thread-safe.

    TensorFlow needs this: its optimiser adds named temporary variables to a large graph, which makes
    concurrent calls fail intermittently.
    """
    lock = Lock()

    def infer_with_lock(pixels: np.ndarray) -> Sequence[Any]:
        with lock:
            return infer(pixels)

    return infer_with_lock


def import_format_module(name: str) -> ExportFormat:
    """Import and return the module of the format `name`, such as "onnx"."""
    return cast(ExportFormat, importlib.import_module(f"{__name__}.{name}_file"))
