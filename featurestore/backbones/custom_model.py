"""Registers a user's Keras model as a custom backbone."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from featurestore.backbones.catalogue import CATALOGUE
from featurestore.backbones.presets import parse_channel_values
from featurestore.backbones.specification import CUSTOM_MODEL, Backbone, Weights
from featurestore.backbones.trunk import compute_external_width
from featurestore.base.arguments import check_argument_types
from featurestore.base.atomic import open_atomic
from featurestore.base.digest import compute_file_digest
from featurestore.base.directories import get_user_data_directory
from featurestore.base.errors import BackboneError, get_first_line
from featurestore.base.runtimes import load_keras, use_keras_defaults

_RESERVED_LAYER_NAMES = ("head", "scores", "photos")  # A fused model has layers with these names.


@check_argument_types
def register_backbone(
    name: str,
    model: Any,
    *,
    mean: float | Sequence[float],
    std: float | Sequence[float],
    size: int | None = None,
    licence: str = "that of the weights file",
) -> Backbone:
    """Add a Keras model to `CATALOGUE`, for the lifetime of this process.

    The model receives `(pixels / 255 - mean) / std`, in RGB order.

    Args:
        name: Up to 80 lower-case letters, digits, dots, underscores and hyphens, starting with a letter or
            digit. It must not be the name of a built-in backbone.
        model: A built Keras model, or the path of a `.keras` file. It has one input, `[N, H, W, 3]`, and one
            output: feature maps, tokens or embeddings. A model object is saved to cocktail's data directory.
        mean: The input mean: one value, or one per channel.
        std: The input standard deviation: one positive value, or one per channel.
        size: The input size in pixels. Required if the model's input has no fixed size.
        licence: The licence of the weights.

    Returns:
        The new catalogue entry.

    Raises:
        CocktailError: If an argument is invalid, or Keras cannot save the model and load it in safe mode.
    """
    is_built_in = name in CATALOGUE and CATALOGUE[name].weights.architecture != CUSTOM_MODEL
    if is_built_in or name in _RESERVED_LAYER_NAMES or not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,79}", name):
        raise BackboneError(
            f"Invalid backbone name {name!r}. Use an unused name of lower-case letters, digits and hyphens."
        )
    try:
        channel_means = parse_channel_values(mean)
        channel_stds = parse_channel_values(std)
        if min(channel_stds) <= 0:
            raise ValueError(f"std must be positive, got {std}")
        is_path = isinstance(model, str | Path)
        file = Path(model).expanduser().absolute() if is_path else _save_model(name, model)
        with use_keras_defaults():
            loaded_model = load_custom_model(file)
            size = size or loaded_model.inputs[0].shape[1]
            if not size:
                raise ValueError("its input size is undefined; pass size=")
            width = compute_external_width(loaded_model, size)
    except Exception as error:  # An external model can make Keras raise any exception.
        raise BackboneError(
            f"Cannot register {name} as a backbone ({get_first_line(error)}). "
            "Pass a built model that maps [N, H, W, 3] to features and that Keras can save and load."
        ) from error
    CATALOGUE[name] = Backbone(
        name=name,
        size=size,
        width=width,
        gmacs=0,
        licence=licence,
        weights=Weights(
            CUSTOM_MODEL, str(file), f"sha256:{compute_file_digest(file)}", channel_means, channel_stds
        ),
        pooling="by-shape",
        min_size=1,
    )
    return CATALOGUE[name]


def load_custom_model(file: Path) -> Any:
    """Return the model in a `.keras` file, loaded in safe mode."""
    return load_keras().saving.load_model(file, compile=False, safe_mode=True)


def _save_model(name: str, model: Any) -> Path:
    """Save `model` to the data directory, where a later export can find it, and return its path.

    A `.keras` file contains a timestamp, so an identical model reuses its first file to keep its hash.
    """
    keras = load_keras()
    # Keras numbers layers and tensors per process, so identical models have different names.
    normalised_config = re.sub(r'_\d+"|"shared_object_id": \d+', '"', model.to_json())
    hasher = hashlib.sha256(normalised_config.encode())
    for weight in model.weights:
        hasher.update(keras.ops.convert_to_numpy(weight).tobytes())
    file = get_user_data_directory() / "backbones" / f"{name}-{hasher.hexdigest()[:16]}.keras"
    if not file.exists():
        with tempfile.TemporaryDirectory() as temporary_directory, open_atomic(file) as destination:
            temporary_file = Path(temporary_directory, "model.keras")
            model.save(temporary_file)
            with temporary_file.open("rb") as source:
                shutil.copyfileobj(source, destination)
    return file
