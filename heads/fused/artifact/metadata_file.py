"""Reading and writing `model.json`. Earlier formats are converted to the current one as they are read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.digest import compute_crc32, compute_digest
from featurestore.base.errors import ModelError
from featurestore.base.labels import CLASS
from featurestore.base.versions import check_version
from heads.fused.artifact.files import list_files_recursively
from heads.fused.artifact.metadata import (
    FORMAT_VERSION,
    KERAS_FILE,
    LABELS_FILE,
    METADATA_FILE,
    RUNTIME_DIRECTORY,
    ModelMetadata,
)
from heads.models.tasks import AnyTask

T = TypeVar("T")
INVALID_DOCUMENT_ERRORS = KeyError, ValueError, TypeError, msgspec.ValidationError
_FIRST_ABSTENTION_VERSION = 7


@dataclass(frozen=True)
class ExportInventory:
    """What replacing an export needs from its `model.json`. It is readable even if other keys are corrupt.

    Attributes:
        files: The names of the export's files and subdirectories.
        file_checksums: The CRC-32 of each file other than `model.json`, by path. None before format 4.
        is_metadata_unmodified: Whether `model.json` matches its own checksum.
        runtime_checksum: The CRC-32 of `runtime/`, which identifies the model. None without `runtime/`.
        has_abstention_policy: Whether the model has a target accuracy.
        is_trained_from_scratch: Whether the backbones were trained from random weights.
    """

    files: list[str]
    file_checksums: dict[str, str] | None
    is_metadata_unmodified: bool
    runtime_checksum: str | None
    has_abstention_policy: bool
    is_trained_from_scratch: bool


def read_metadata_document(directory: Path) -> dict[str, Any]:
    """Return `model.json` as a JSON object, validating only the format version and the file list.

    Format 1 stores no file list, so one is added. That format has no `runtime/`.
    """
    file = directory / METADATA_FILE
    try:
        document = json.loads(file.read_bytes())
        check_version(document["cocktail_format_version"], FORMAT_VERSION, file)
    except (OSError, *INVALID_DOCUMENT_ERRORS) as error:
        raise ModelError(
            f"{directory} has no valid {METADATA_FILE}. Pass a directory that `cocktail export` wrote."
        ) from error
    if document["cocktail_format_version"] == 1:
        document["files"] = [KERAS_FILE, LABELS_FILE, METADATA_FILE]
    if not isinstance(document.get("files"), list):
        raise ModelError(f"{file} is corrupt: it lists no files. Export the model to a new directory.")
    return dict(document)


def read_export_inventory(directory: Path) -> ExportInventory:
    """Return the inventory of the export in `directory`. Raise `ModelError` if it has no file list."""
    document = read_metadata_document(directory)
    checksums = document.get("checksums")
    finetuning = document.get("finetuned")
    return ExportInventory(
        files=document["files"],
        file_checksums=checksums if isinstance(checksums, dict) else None,
        is_metadata_unmodified=document.get("checksum") == _compute_document_checksum(document),
        runtime_checksum=document.get("runtime_crc32"),
        has_abstention_policy=bool(document.get("promise")),
        is_trained_from_scratch=isinstance(finetuning, dict) and bool(finetuning.get("from_scratch")),
    )


def read_model_metadata(directory: Path) -> ModelMetadata:
    """Return the metadata of the model in `directory`. Raise `ModelError` if it is missing or corrupt."""
    document = read_metadata_document(directory)
    try:
        return parse_model_metadata(document)
    except INVALID_DOCUMENT_ERRORS as error:
        cause = f"missing key {error}" if isinstance(error, KeyError) else error
        raise create_metadata_error(directory, cause) from error


def create_metadata_error(directory: Path, cause: object) -> ModelError:
    """Return the error for an invalid `model.json` in `directory`."""
    return ModelError(f"{directory / METADATA_FILE} is corrupt: {cause}. Copy or export the model again.")


def parse_model_metadata(document: dict[str, Any]) -> ModelMetadata:
    """Return the metadata in a `document` of any format, or raise one of `INVALID_DOCUMENT_ERRORS`."""
    task = _parse_task(document)
    recipes = list(map(Recipe.from_dict, document["recipes"]))
    if not recipes:
        raise ValueError("it has no recipe")
    # The key is required in later formats: a model that had lost it would silently stop abstaining.
    supports_abstention = document["cocktail_format_version"] >= _FIRST_ABSTENTION_VERSION
    converted_values = {
        "task": task,
        "recipes": recipes,
        "promise": document["promise"] if supports_abstention else None,
        "metric": document["metric"] if document.get("metric") in task.metrics else None,
        "primary_score": document.get("primary_score") or _find_legacy_score(document, task),
    }
    metadata = msgspec.convert(document | converted_values, ModelMetadata)
    if RUNTIME_DIRECTORY in metadata.files and not metadata.runtime_checksum:
        raise KeyError("runtime_crc32")
    return metadata


def _parse_task(document: dict[str, Any]) -> AnyTask:
    """Return the model's task. Before format 6, it is always single-label classification."""
    classes = document["classes"]
    if not isinstance(classes, list) or not all(isinstance(name, str) for name in classes):
        raise ValueError("its classes are not a list of names")
    stored_task = document.get("task", {"kind": CLASS})
    task: AnyTask = msgspec.convert({**stored_task, "classes": classes}, AnyTask)
    min_class_count = 2 if task.exclusive else 1
    if len(set(classes)) < max(len(classes), min_class_count):
        raise ValueError("a class is missing or duplicated")
    return task


def _find_legacy_score(document: dict[str, Any], task: AnyTask) -> dict[str, Any] | None:
    """Return a `primary_score` for a model before version 0.7, which stores only the task's first metric."""
    metric = task.metrics[0]
    for source in ("nested", "test"):
        value = document.get(f"{source}_{metric.replace('-', '_')}")
        interval = document.get(f"{source}_interval")
        if value is not None and interval:
            return {"source": source, "metric": metric, "value": value, "interval": interval}
    return None


def convert_document(document: dict[str, Any], struct_type: type[T]) -> T:
    """Return a JSON-serialisable `document`, which may contain NumPy scalars, as a `struct_type`."""
    return msgspec.convert(_convert_to_builtins(document), struct_type)


def _convert_to_builtins(value: object) -> Any:
    return msgspec.to_builtins(value, enc_hook=np.generic.item)


def write_model_metadata(directory: Path, metadata: ModelMetadata) -> None:
    """Write `model.json`. Call this last, because it stores the checksums of all other files.

    A later export uses the checksums to tell its own files from those that a user added or edited.
    """
    document = _serialise_metadata(metadata)
    other_files = list_files_recursively(directory, set(metadata.files) - {METADATA_FILE})
    document["checksums"] = {name: compute_crc32(directory / name) for name in other_files}
    document["checksum"] = _compute_document_checksum(document)
    (directory / METADATA_FILE).write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", "utf-8")


def _serialise_metadata(metadata: ModelMetadata) -> dict[str, Any]:
    document: dict[str, Any] = _convert_to_builtins(msgspec.structs.replace(metadata, recipes=[]))
    document["recipes"] = [recipe.to_dict() for recipe in metadata.recipes]
    del document["task"]["classes"]
    if metadata.finetuning is None:
        del document["finetuned"]
    leading_items = {key: document[key] for key in ("cocktail_format_version", "classes", "task")}
    return leading_items | document


def _compute_document_checksum(document: dict[str, Any]) -> str:
    """Return the checksum of `document`, ignoring the value of its own `checksum` key."""
    return compute_digest(document | {"checksum": None})[:16]
