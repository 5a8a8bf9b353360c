"""Image backbones that KerasHub loads, from Hugging Face or from a local directory."""

import io
import json
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from featurestore.backbones.downloads import open_hub_client
from featurestore.backbones.specification import KERAS_HUB, Backbone, Channels, Weights
from featurestore.backbones.trunk import compute_external_width
from featurestore.base.atomic import write_text_atomically
from featurestore.base.digest import compute_digest, get_cached_file_digest
from featurestore.base.directories import get_cache_directory
from featurestore.base.errors import BackboneError, CocktailError, WeightsUnavailableError, get_first_line
from featurestore.base.runtimes import load_keras_hub, use_keras_defaults

_FILE_PATTERNS = ("*.json", "model*.safetensors", "model*.weights.h5")  # None of these can contain a pickle.


def create_preset_backbone(name: str, source: str, size: int | None) -> Backbone:
    """Return the specification of a KerasHub preset.

    Args:
        name: The name of the backbone's cache.
        source: `hf://OWNER/MODEL`, or a local directory.
        size: The input size in pixels, or None for the size in the preset's configuration.
    """
    directory = fetch_preset_directory(source)
    mean, std, configured_size = _read_preprocessing(directory, source)
    size = size or configured_size
    if not size:
        raise BackboneError(f"{source} does not specify an input size. Add one, as in {source}@224.")
    # A snapshot's directory is named after its commit.
    is_remote = source.startswith("hf://")
    pinned_source = f"{source.partition('@')[0]}@{directory.name}" if is_remote else str(directory)
    weights = Weights(KERAS_HUB, pinned_source, hash_preset_directory(directory), mean, std)
    return Backbone(
        name=name,
        size=size,
        width=_get_output_width(directory, weights, size),
        gmacs=0,
        licence="its publisher's",
        weights=weights,
        pooling="by-shape",
    )


def fetch_preset_directory(source: str) -> Path:
    """Return the local directory of the preset `source`, downloading it if necessary."""
    if not source.startswith("hf://"):
        directory = Path(source).expanduser().absolute()
        if not (directory / "config.json").is_file():
            raise BackboneError(
                f"{directory} has no config.json. Pass a KerasHub preset directory or hf://OWNER/MODEL."
            )
        return directory
    repo, _, commit = source.removeprefix("hf://").partition("@")

    def create_error(cause: str, hint: str) -> Exception:
        return WeightsUnavailableError(
            f"Cannot download {source} ({cause}). {hint}, or download it elsewhere and pass its directory."
        )

    with open_hub_client(create_error) as hub:
        return Path(hub.snapshot_download(repo, revision=commit or None, allow_patterns=list(_FILE_PATTERNS)))


def hash_preset_directory(directory: Path) -> str:
    """Return the hash of the names and contents of a preset's configuration and weights files."""
    files = sorted(file for pattern in _FILE_PATTERNS for file in directory.glob(pattern))
    return "sha256:" + compute_digest(*((file.name, get_cached_file_digest(file)) for file in files))


def load_preset_model(directory: Path, size: int) -> Any:
    """Return the KerasHub model in `directory`, for inputs of `[size, size, 3]`."""
    with redirect_stdout(io.StringIO()):  # Some converters print a line for each layer.
        return load_keras_hub().models.Backbone.from_preset(str(directory), image_shape=(size, size, 3))


def _get_output_width(directory: Path, weights: Weights, size: int) -> int:
    """Return the embedding width. It is cached on disk, so that an up-to-date run builds no model."""
    cache_file = get_cache_directory() / "widths" / compute_digest(weights.hash, size)
    with suppress(FileNotFoundError, ValueError):
        return int(cache_file.read_text())
    try:
        with use_keras_defaults():
            width = compute_external_width(load_preset_model(directory, size), size)
    except CocktailError:
        raise
    except Exception as error:  # An external preset can make KerasHub raise any exception.
        raise BackboneError(
            f"KerasHub cannot load {weights.source} as a backbone for images of {size} pixels "
            f"({get_first_line(error)}). Choose another model or size."
        ) from error
    write_text_atomically(cache_file, str(width))
    return width


def _read_preprocessing(directory: Path, source: str) -> tuple[Channels, Channels, int | None]:
    """Return the mean, std and input size from the configuration of timm, transformers or KerasHub."""
    for file_name, parse_config in (
        ("config.json", _parse_timm_config),
        ("preprocessor_config.json", _parse_transformers_config),
        ("image_converter.json", _parse_keras_hub_config),
    ):
        with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
            mean, std, size = parse_config(json.loads((directory / file_name).read_bytes()))
            return parse_channel_values(mean), parse_channel_values(std), size
    raise BackboneError(
        f"{source} does not specify its pixel normalisation, which correct features require. "
        "Put its preprocessor_config.json, with image_mean and image_std, in its weights directory."
    )


def parse_channel_values(values: Any) -> Channels:
    """Return `(red, green, blue)` from one number or three. Raise `ValueError` unless they are finite."""
    red, green, blue = np.broadcast_to(np.asarray(values, float), 3).tolist()
    if not np.isfinite([red, green, blue]).all():
        raise ValueError(f"expected finite numbers, got {values}")
    return red, green, blue


def _parse_timm_config(config: dict[str, Any]) -> tuple[Any, Any, int | None]:
    pretrained = config["pretrained_cfg"]
    return pretrained["mean"], pretrained["std"], pretrained.get("input_size", [None])[-1]


def _parse_transformers_config(config: dict[str, Any]) -> tuple[Any, Any, int | None]:
    """Return the mean, std and size of a processor that computes `(pixels * factor - mean) / std`."""
    factor = config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 1
    mean, std = (config["image_mean"], config["image_std"]) if config.get("do_normalize", True) else (0, 1)
    size = config.get("crop_size") if config.get("do_center_crop") else config.get("size")
    if isinstance(size, dict):
        size = size.get("height", size.get("shortest_edge"))
    return np.divide(mean, 255 * factor), np.divide(std, 255 * factor), size


def _parse_keras_hub_config(converter: dict[str, Any]) -> tuple[Any, Any, int | None]:
    """Return the mean, std and size of a converter that computes `pixels * scale + offset`.

    Some older converters then also apply `norm_mean` and `norm_std`.
    """
    config = converter["config"]
    std = 1 / (255 * np.array(parse_channel_values(config["scale"])))
    mean = (np.array(config.get("norm_mean") or 0) - (config.get("offset") or 0)) * std
    return mean, std * (config.get("norm_std") or 1), (config.get("image_size") or [None])[0]
