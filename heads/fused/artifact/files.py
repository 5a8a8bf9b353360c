"""Listing, measuring, writing and loading the plain files of a model directory."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import KERAS_HUB
from featurestore.base.errors import ModelError
from featurestore.base.runtimes import load_keras_hub, use_keras_defaults
from heads.fused.artifact.metadata import KERAS_FILE, LABELS_FILE


def write_labels(directory: Path, classes: Sequence[str]) -> None:
    """Write `labels.txt`, with one class name per line."""
    # A class directory's name can contain a line break, which would shift all later labels.
    lines = [" ".join(name.splitlines()) + "\n" for name in classes]
    (directory / LABELS_FILE).write_text("".join(lines), "utf-8")


def list_files_recursively(directory: Path, names: Iterable[str]) -> list[str]:
    """Return `names` sorted, with each subdirectory replaced by its files. Symlinks are not followed."""
    relative_paths = []
    for name in sorted(names):
        path = directory / name
        if path.is_dir() and not path.is_symlink():
            relative_paths += list_files_recursively(
                directory, (f"{name}/{child.name}" for child in path.iterdir())
            )
        else:
            relative_paths.append(name)
    return relative_paths


def compute_size_bytes(path: Path) -> int:
    """Return the size in bytes of a file, or of all files below a directory."""
    return sum(
        (path.parent / name).stat().st_size for name in list_files_recursively(path.parent, [path.name])
    )


def load_keras_model(directory: Path, recipes: Sequence[Recipe]) -> Any:
    """Load `model.keras` from `directory`, first importing KerasHub if one of `recipes` needs it."""
    if any(recipe.weights.architecture == KERAS_HUB for recipe in recipes):
        load_keras_hub()
    with use_keras_defaults() as keras:
        try:
            return keras.saving.load_model(directory / KERAS_FILE, compile=False, safe_mode=True)
        except Exception as error:  # Keras can raise any exception type for a corrupt archive.
            raise ModelError(
                f"{directory / KERAS_FILE} is missing or corrupt. Copy or export it again."
            ) from error
