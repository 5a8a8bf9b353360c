"""Selects an inference engine, and loads backbones on it."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import Recipe
from featurestore.backbones.weights import locate_weights
from featurestore.base.errors import BackboneError
from featurestore.base.gpu import detect_gpu
from featurestore.base.progress import Progress
from featurestore.engines.conversion import get_converted_directory, load_converted_model
from featurestore.engines.keras_runner import KerasRunner
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.engines.timing import select_half_precision

ENGINES = ("auto", "openvino", "keras")
_SHORT_CALL_SECONDS = 0.1


class Runner(Protocol):
    """A loaded backbone."""

    concurrency: int  # The number of images that it processes at once.
    preferred_batch_size: int  # The number of images per call that keeps the device fully used.

    def __call__(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield a float32 `[width]` embedding per uint8 `[size, size, 3]` image, in order, once ready."""


@dataclass(frozen=True)
class Engine:
    """An inference runtime, "keras" or "openvino", and whether it uses a GPU."""

    name: str
    gpu: bool = False

    def __str__(self) -> str:
        runtime = "Keras" if self.name == "keras" else "OpenVINO"
        device = "GPU" if self.gpu else "CPU"
        return f"{runtime} on the {device}"

    @property
    def half_precision(self) -> str | None:
        """The 16-bit precision that speeds up this engine: "f16", "bf16" or None."""
        if self.gpu:
            return "f16"
        return select_half_precision() if self.name == "openvino" else None

    def check_weights(self, recipe: Recipe, progress: Progress) -> None:
        """Download the weights if `load_runner` will need them, so that a failure is raised early."""
        if self.name != "openvino" or not get_converted_directory(recipe).exists():
            locate_weights(recipe, progress)

    def load_runner(self, recipe: Recipe, progress: Progress) -> Runner:
        """Return a runner for `recipe`. A 16-bit precision that this engine lacks falls back to f32."""
        progress.stage(f"Loading {recipe.backbone}")
        if self.name == "openvino":
            return OpenVinoRunner(load_converted_model(recipe, progress), recipe.precision)
        dtype_policy = "mixed_float16" if recipe.precision == self.half_precision else "float32"
        return KerasRunner(build_network(recipe, dtype_policy), self.gpu)


def check_engine(name: str) -> None:
    """Raise `BackboneError` unless `name` is one of `ENGINES`."""
    if name not in ENGINES:
        raise BackboneError(f"Unknown engine {name!r}. Choose from {', '.join(ENGINES)}.")


def choose_engine(name: str, progress: Progress) -> Engine:
    """Return the engine `name`.

    "auto" selects OpenVINO, unless there is a GPU, or TensorFlow is unavailable to convert Keras models.
    """
    if name != "openvino" and detect_gpu(progress):
        return Engine("keras", gpu=True)
    can_convert = os.environ.get("KERAS_BACKEND", "tensorflow") == "tensorflow" and find_spec("tensorflow")
    return Engine("openvino" if name == "openvino" or (name == "auto" and can_convert) else "keras")


def measure_latency_ms(runner: Runner, size: int) -> float:
    """Return `runner`'s latency in milliseconds per image of `[size, size, 3]`.

    It is measured separately from the extraction, where image decoding competes for the cores.
    """
    images = [np.full((size, size, 3), 128, np.uint8)] * runner.concurrency
    durations: list[float] = []
    # The first call includes compilation and allocation. A third helps only against the noise in short calls.
    while len(durations) < 2 or (len(durations) == 2 and durations[1] < _SHORT_CALL_SECONDS):
        start = time.perf_counter()
        list(runner(images))
        durations.append(time.perf_counter() - start)
    return 1000 * min(durations) / len(images)
