"""A model's `runtime/` directory, which `predict` runs: its OpenVINO backbones and its NumPy head."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.digest import compute_crc32
from featurestore.engines.conversion import list_model_files, read_model, save_model
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.images.resize import Frame
from heads.models.head import Head
from heads.models.migrations import add_task_types
from heads.models.out_of_distribution import OutOfDistributionDetector
from heads.models.serialisation import deserialise_record, serialise_record

ResizedImage = Mapping[Frame, np.ndarray]  # One image, resized for each backbone's input.
_HEAD_FILE = "head.npz"


class ModelTop(msgspec.Struct, frozen=True):
    """The part of a model after the backbones: the head and the out-of-distribution detector."""

    head: Head
    ood_detector: OutOfDistributionDetector = msgspec.field(name="familiarity")

    def __call__(self, embeddings: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Return probabilities `[N, classes]` and out-of-distribution scores `[N]`."""
        return self.head.probabilities(embeddings), self.ood_detector.compute_scores(embeddings)


class Runtime:
    """Runs the backbones on OpenVINO, each in its recipe's precision, and then the head.

    With `throughput_mode`, each core processes its own image. Otherwise all cores share one image, which
    minimises latency.
    """

    def __init__(
        self, recipes: Sequence[Recipe], backbones: Sequence[Any], top: ModelTop, throughput_mode: bool
    ) -> None:
        self._runners = {
            recipe: OpenVinoRunner(model, recipe.precision, throughput_mode)
            for recipe, model in zip(recipes, backbones, strict=True)
        }
        self._top = top
        self.batch_size = max(runner.preferred_batch_size for runner in self._runners.values())

    def __call__(self, images: Sequence[ResizedImage]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Return each image's probabilities `[classes]` and out-of-distribution score."""
        return zip(*self._top(self.compute_embeddings(images)), strict=True)

    def compute_embeddings(self, images: Sequence[ResizedImage]) -> dict[str, np.ndarray]:
        """Return embeddings `[N, width]` by backbone name."""
        return {
            recipe.backbone: np.array(list(runner([image[recipe.frame] for image in images])))
            for recipe, runner in self._runners.items()
        }


def _list_backbone_directories(directory: Path, backbone_count: int) -> list[Path]:
    return [directory / f"backbone{index + 1}" for index in range(backbone_count)]


def save_runtime(directory: Path, backbones: Sequence[Any], top: ModelTop) -> None:
    """Create `directory`, and write the OpenVINO `backbones` and `top` into it."""
    directory.mkdir()
    backbone_directories = _list_backbone_directories(directory, len(backbones))
    for model, backbone_directory in zip(backbones, backbone_directories, strict=True):
        save_model(model, backbone_directory)
    document, arrays = serialise_record(top)
    np.savez(directory / _HEAD_FILE, top=json.dumps(document).encode(), **arrays)


def read_runtime(directory: Path, backbone_count: int) -> tuple[list[Any], ModelTop]:
    """Return the OpenVINO backbones and the top that `save_runtime` wrote into `directory`."""
    with (directory / _HEAD_FILE).open("rb") as file, np.load(file) as arrays:
        top = deserialise_record(ModelTop, add_task_types(json.loads(arrays["top"].item())), arrays)
    return list(map(read_model, _list_backbone_directories(directory, backbone_count))), top


def compute_runtime_checksum(directory: Path, backbone_count: int) -> str:
    """Return one CRC-32 over the head's file and all backbones' files in `directory`."""
    backbone_files = [
        file
        for backbone_directory in _list_backbone_directories(directory, backbone_count)
        for file in list_model_files(backbone_directory)
    ]
    return compute_crc32(directory / _HEAD_FILE, *backbone_files)
