"""Converts backbones to OpenVINO and caches the result on disk, so that later runs need no TensorFlow."""

import errno
import gc
import shutil
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from featurestore.backbones.network import build_network, build_openvino_network
from featurestore.backbones.recipe import Recipe
from featurestore.base.digest import compute_crc32
from featurestore.base.directories import get_cache_directory
from featurestore.base.errors import BackboneError
from featurestore.base.messages import Argument, MessagePart
from featurestore.base.progress import Progress
from featurestore.base.runtimes import is_tensorflow_backend, load_keras, load_openvino, trace_function

_MODEL_FILE_NAMES = ("model.xml", "model.bin")


def get_converted_directory(recipe: Recipe) -> Path:
    """Return the cache directory of `recipe`'s f32 model for the installed version of OpenVINO."""
    return (
        get_cache_directory() / f"openvino-{metadata.version('openvino')}" / recipe.f32_recipe.directory_name
    )


def load_converted_model(recipe: Recipe, progress: Progress) -> Any:
    """Return the OpenVINO model from uint8 `[1, size, size, 3]` to `[1, width]`, converting on first use."""
    directory = get_converted_directory(recipe)
    if not is_model_intact(directory):
        progress.stage(f"Fetching and converting {recipe.backbone} (first use only)")
        save_model_with_checksum(_convert_backbone(recipe), directory)
        if not recipe.weights.is_checkpoint:
            gc.collect()  # TensorFlow's graphs have reference cycles, and hold several copies of the weights.
    return read_model(directory)


def read_model(directory: Path) -> Any:
    """Return the OpenVINO model in `directory`, without verifying its checksum."""
    return load_openvino().Core().read_model(directory / "model.xml")


def list_model_files(directory: Path) -> list[Path]:
    """Return the paths of the graph and the weights of the model in `directory`."""
    return [directory / name for name in _MODEL_FILE_NAMES]


def compute_model_checksum(directory: Path) -> str:
    """Return the CRC-32 of the model in `directory`."""
    return compute_crc32(*list_model_files(directory))


def is_model_intact(directory: Path) -> bool:
    """Return whether a model exists and matches its checksum. OpenVINO silently runs corrupt weights."""
    try:
        return (directory / "crc32").read_bytes() == compute_model_checksum(directory).encode()
    except FileNotFoundError:
        return False


def remove_model(directory: Path) -> None:
    """Delete a model only if `save_model_with_checksum` wrote it. Other files in `directory` are kept."""
    if is_model_intact(directory):
        for name in (*_MODEL_FILE_NAMES, "crc32"):
            (directory / name).unlink()
        if not any(directory.iterdir()):
            directory.rmdir()


def save_model(model: Any, directory: Path) -> None:
    """Write an OpenVINO `model` to `directory`, uncompressed. Raise `OSError` on failure."""
    directory.mkdir(exist_ok=True)
    try:
        load_openvino().save_model(model, directory / "model.xml", compress_to_fp16=False)
    except RuntimeError as error:
        raise OSError(errno.EIO, "the disk may be full") from error


def save_model_with_checksum(model: Any, directory: Path) -> None:
    """Write an OpenVINO `model` and its checksum to `directory`, replacing each file atomically."""
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as name:
        temporary_directory = Path(name)
        try:
            save_model(model, temporary_directory)
        except OSError as error:
            raise BackboneError(
                f"Cannot write the converted model to {directory}. Free some disk space."
            ) from error
        (temporary_directory / "crc32").write_text(compute_model_checksum(temporary_directory))
        # Rename instead of overwriting, because another process may have the old files memory-mapped.
        for file in list(temporary_directory.iterdir()):
            shutil.move(file, directory / file.name)


def require_tensorflow(operation: str, alternative: MessagePart) -> None:
    """Raise `BackboneError`, naming `operation` and `alternative`, unless Keras runs on TensorFlow."""
    if not is_tensorflow_backend():
        raise BackboneError(
            f"{operation} needs TensorFlow. Install it and set KERAS_BACKEND=tensorflow, or use ",
            alternative,
            ".",
        )


def _convert_backbone(recipe: Recipe) -> Any:
    if recipe.weights.is_checkpoint:
        return build_openvino_network(recipe)
    require_tensorflow("Converting for OpenVINO", Argument("engine", "keras"))
    network = build_network(recipe)
    keras = load_keras()
    graph = trace_function(
        lambda pixels: {"features": network(keras.ops.cast(pixels, "float32"))}, recipe.size
    )
    openvino = load_openvino()
    model = openvino.convert_model(graph)
    # TensorFlow's variable reads become extra outputs, which are dropped here.
    return openvino.Model([model.output("features").node], model.get_parameters())
