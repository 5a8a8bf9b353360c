"""Locates, downloads and verifies a recipe's weights."""

import os
import urllib.request
from functools import partial
from http.client import HTTPException
from pathlib import Path

from featurestore.backbones.catalogue import SIGLIP_VOCABULARY
from featurestore.backbones.downloads import diagnose_download_error, open_hub_client
from featurestore.backbones.presets import fetch_preset_directory, hash_preset_directory
from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import KERAS_HUB
from featurestore.base.digest import get_cached_file_digest
from featurestore.base.errors import BackboneError, WeightsUnavailableError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress
from featurestore.base.runtimes import load_huggingface_hub

_WEIGHTS_FILE = "model.safetensors"
_VOCABULARY_FILE = "tokenizer.model"
_CONNECT_TIMEOUT_SECONDS = 10


def locate_weights(recipe: Recipe, progress: Progress = SILENT) -> Path | None:
    """Return the path of the verified weights, downloading them if necessary.

    Returns:
        A file, the directory of a KerasHub preset, or None if Keras downloads the weights itself.

    Raises:
        WeightsUnavailableError: If the download fails.
        BackboneError: If the weights are missing, or their hash differs from the recipe's.
    """
    source = recipe.weights.source
    if source.startswith("https://"):
        _check_keras_can_download(recipe, progress)
        return None
    if recipe.weights.architecture == KERAS_HUB:
        return _locate_preset(recipe)
    if recipe.weights.is_local:
        path = Path(source)
        hint = Message(
            "Restore it, or extract again with ", Argument("weights", {recipe.backbone: "FILE"}), "."
        )
    else:
        path = _download_from_hub(recipe, progress)
        hint = Message("Delete it and run again.")
    if not path.is_file():
        raise BackboneError(f"The weights of {recipe.backbone} are no longer at {path}. ", hint)
    if f"sha256:{get_cached_file_digest(path)}" != recipe.weights.hash:
        raise BackboneError(f"The weights of {recipe.backbone} at {path.resolve()} have changed. ", hint)
    return path


def fetch_tokeniser_file(recipe: Recipe) -> Path:
    """Return the text tower's tokeniser file: the one next to local weights, or else a verified download."""
    if recipe.weights.is_local:
        local_file = Path(recipe.weights.source).with_name(_VOCABULARY_FILE)
        if local_file.is_file():
            return local_file
    source, expected_hash = SIGLIP_VOCABULARY
    repo, commit = _split_repo_and_commit(source)

    def create_error(cause: str, hint: str) -> Exception:
        return WeightsUnavailableError(
            f"Cannot download {_VOCABULARY_FILE} from {repo} ({cause}). "
            f"{hint}, or put it in the directory of a local weights file."
        )

    file = _find_in_hub_cache(repo, commit, _VOCABULARY_FILE)
    if not file:
        with open_hub_client(create_error) as hub:
            file = Path(hub.hf_hub_download(repo, _VOCABULARY_FILE, revision=commit))
    if f"sha256:{get_cached_file_digest(file)}" != expected_hash:
        raise BackboneError(f"{file.resolve()} has changed. Delete it and run again.")
    return file


def _find_in_hub_cache(repo: str, commit: str, file_name: str) -> Path | None:
    cached_path = load_huggingface_hub().try_to_load_from_cache(repo, file_name, revision=commit)
    return Path(cached_path) if isinstance(cached_path, str) else None


def _locate_preset(recipe: Recipe) -> Path:
    directory = fetch_preset_directory(recipe.weights.source)
    if hash_preset_directory(directory) != recipe.weights.hash:
        raise BackboneError(
            f"The weights of {recipe.backbone} in {directory} have changed. Run `cocktail features` again."
        )
    return directory


def create_download_error(recipe: Recipe, error: Exception) -> WeightsUnavailableError:
    """Return the error for a download of `recipe`'s weights that raised `error`."""
    return _create_weights_error(recipe, *diagnose_download_error(error))


def _create_weights_error(recipe: Recipe, cause: str, hint: str) -> WeightsUnavailableError:
    """Return an error that names `cause`, `hint`, and the URL for a manual download."""
    url = recipe.weights.source
    if url.startswith("hf://"):
        repo, commit = _split_repo_and_commit(url)
        url = f"https://huggingface.co/{repo}/resolve/{commit}/{_WEIGHTS_FILE}"
    return WeightsUnavailableError(
        f"Cannot download the weights of {recipe.backbone} ({cause}). "
        f"{hint}, or download {url} elsewhere and pass ",
        Argument("weights", {recipe.backbone: "FILE"}),
        ".",
    )


def _report_download(recipe: Recipe, byte_count: int, progress: Progress) -> None:
    progress.notice(
        f"Downloading the weights of {recipe.backbone} ({byte_count / 1e6:,.0f} MB, first use only)."
    )


def _split_repo_and_commit(source: str) -> list[str]:
    return source.removeprefix("hf://").split("@")


def _download_from_hub(recipe: Recipe, progress: Progress) -> Path:
    repo, commit = _split_repo_and_commit(recipe.weights.source)
    if cached_file := _find_in_hub_cache(repo, commit, _WEIGHTS_FILE):
        return cached_file
    with open_hub_client(partial(_create_weights_error, recipe)) as hub:
        byte_count = hub.hf_hub_download(repo, _WEIGHTS_FILE, revision=commit, dry_run=True).file_size
        _report_download(recipe, byte_count, progress)
        return Path(hub.hf_hub_download(repo, _WEIGHTS_FILE, revision=commit))


def _check_keras_can_download(recipe: Recipe, progress: Progress) -> None:
    """Fail early if the weights are neither cached nor reachable.

    Keras downloads without a timeout, and only after importing TensorFlow and building the network.
    """
    keras_home = Path(os.environ.get("KERAS_HOME", "~/.keras")).expanduser()
    if (keras_home / "models" / recipe.weights.source.rpartition("/")[2]).exists():
        return
    try:
        request = urllib.request.Request(recipe.weights.source, method="HEAD")
        with urllib.request.urlopen(request, timeout=_CONNECT_TIMEOUT_SECONDS) as response:
            _report_download(recipe, int(response.headers.get("Content-Length", 0)), progress)
    except (OSError, HTTPException) as error:
        raise create_download_error(recipe, error) from error
