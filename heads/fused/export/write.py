"""Exporting a sweep's winner to a model directory, verifying each file before it replaces the old one."""

import importlib.metadata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import structs

from featurestore.backbones.recipe import Recipe
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress
from featurestore.base.runtimes import is_tensorflow_backend
from featurestore.engines.conversion import get_converted_directory, is_model_intact, require_tensorflow
from featurestore.images.find import escape_path
from featurestore.store.directory import Store
from featurestore.store.join import Features
from heads.fused.artifact.files import write_labels
from heads.fused.artifact.metadata import (
    FILE_BY_FORMAT,
    FORMAT_VERSION,
    KERAS_FILE,
    RUNTIME_DIRECTORY,
    FinetuningMetadata,
    Int8Summary,
    ModelMetadata,
    VerificationResult,
    WeightsAttribution,
    WinnerSummary,
)
from heads.fused.artifact.metadata_file import convert_document, read_export_inventory, write_model_metadata
from heads.fused.artifact.runtime import compute_runtime_checksum
from heads.fused.artifact.staging import list_exported_files, stage_export
from heads.fused.artifact.training_manifest import TrainingManifest
from heads.fused.export.evaluated_model import EvaluatedModel, list_recipes, prepare_evaluated_model
from heads.fused.export.formats import FusedModel
from heads.fused.export.int8 import (
    Int8File,
    quantise_backbones,
    select_quantised_files,
)
from heads.fused.export.keras_worker import KerasWorker
from heads.fused.export.model_card import get_weights_attribution, write_model_card
from heads.fused.export.model_files import load_backbones, write_model_files
from heads.fused.export.validator import ExportValidator
from heads.metrics.selective_classification import AbstentionPolicy
from heads.report.documents import serialise_winner
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class Export:
    """The result of exporting a model.

    Attributes:
        folder: The model directory.
        sweep: The sweep whose winner was exported.
        checks: How closely each written model file matches the evaluated model, by file name.
        int8: The size and test predictions of each file that was quantised during export, by file name.
        promise: The target accuracy and abstention threshold, or None if the model never abstains.
    """

    folder: Path
    sweep: Sweep
    checks: dict[str, VerificationResult]
    int8: dict[str, Int8File] = field(default_factory=dict)
    promise: AbstentionPolicy | None = None

    @property
    def check(self) -> VerificationResult:
        """The worst of `checks`: the lowest agreement, and then the largest difference."""
        return min(self.checks.values(), key=lambda check: (check.agreement, -check.largest_difference))

    @property
    def results_document(self) -> dict[str, Any]:
        """The exported model's scores and verification results, as a JSON-serialisable dict."""
        return serialise_winner(self.sweep) | {
            "check": asdict(self.check),
            "checks": {file: asdict(check) for file, check in self.checks.items()},
            "int8": {file: int8_file.to_dict() for file, int8_file in self.int8.items()},
            "promise": self.promise and asdict(self.promise),
        }


def write_model(
    output_directory: Path,
    files: list[str],
    *,
    sweep: Sweep,
    features: Features,
    training_manifest: TrainingManifest,
    store: Store,
    progress: Progress,
    int8: bool = False,
    promise: AbstentionPolicy | None = None,
    attributions: Mapping[str, WeightsAttribution] | None = None,
    finetuning: FinetuningMetadata | None = None,
    keras_worker: KerasWorker | None = None,
) -> Export:
    """Export the winner of `sweep`. An existing export is replaced only if every file passes verification.

    Args:
        output_directory: The model directory.
        files: The names to write, from `plan_export_files`.
        sweep: The sweep whose winner is exported.
        features: The cached features of the winner's backbones.
        training_manifest: The images that the model was built from.
        store: The store that has the calibrated models of any int8 caches.
        progress: Receives stages and notices.
        int8: Whether to quantise `runtime/` and `model.tflite`.
        promise: The target accuracy and abstention threshold, if the model should abstain.
        attributions: The source and licence of each backbone's weights. Default: those of its recipe.
        finetuning: How the backbones were trained, if they were.
        keras_worker: The worker for `files`, if the caller has started one.

    Raises:
        ExportMismatchError: If a written file does not match the evaluated model.
    """
    progress.stage(f"Fusing {sweep.winner.name}")
    cached_recipes = list_recipes(sweep.head, features)
    files = _select_writable_files(files, cached_recipes, int8, progress)
    model = prepare_evaluated_model(sweep, features)
    int8_models = quantise_backbones(model.features, progress) if int8 else {}
    if keras_worker:  # After quantisation, so that the two memory peaks do not coincide.
        keras_worker.build_backbones(list_recipes(model.top.head, model.features))
    quantised_files = select_quantised_files(files, bool(int8_models), progress) if int8 else set()
    validator = ExportValidator(model, quantised_files, promise, progress)
    backbones = load_backbones(
        model, cached_recipes, int8_models=int8_models, files=files, store=store, progress=progress
    )
    if not promise:
        _warn_if_abstention_is_lost(output_directory, progress)

    with stage_export(output_directory, files, progress) as directory:
        fused = write_model_files(
            directory,
            model.top,
            backbones,
            validator=validator,
            files=files,
            int8=int8,
            keras_worker=keras_worker or KerasWorker(files),
            progress=progress,
        )
        export = Export(
            folder=output_directory,
            sweep=sweep,
            checks=validator.checks,
            int8=validator.int8_files,
            promise=validator.recalibrate_abstention(),
        )
        metadata = _build_metadata(directory, files, export, backbones.recipes, model)
        metadata = structs.replace(
            metadata, attributions=dict(attributions or metadata.attributions), finetuning=finetuning
        )
        training_manifest.save(directory)
        _write_descriptive_files(directory, metadata, export, model, fused)
    return export


def check_backend(files: Sequence[str], needs_tensorflow: bool = False) -> None:
    """Raise `BackboneError` if Keras is not on TensorFlow, and `needs_tensorflow` or a format needs it."""
    if needs_tensorflow or set(files) & set(FILE_BY_FORMAT.values()) - {KERAS_FILE}:
        require_tensorflow("That export", Message(Argument("formats", ["keras"]), " in float"))


def _select_writable_files(
    files: list[str], recipes: Sequence[Recipe], int8: bool, progress: Progress
) -> list[str]:
    """Return `files`, without `runtime/` if the Keras backend cannot produce it.

    Every format except `model.keras` is converted from a TensorFlow graph, and so are the OpenVINO models
    of backbones that are defined in Keras, on first use. Raises if TensorFlow is required and is not the
    backend.
    """
    needs_conversion = not all(
        recipe.weights.is_checkpoint or is_model_intact(get_converted_directory(recipe)) for recipe in recipes
    )
    format_files = set(files) & set(FILE_BY_FORMAT.values())
    check_backend(files, needs_tensorflow=needs_conversion and (int8 or not format_files))
    if not needs_conversion or is_tensorflow_backend():
        return files
    progress.notice(
        f"Without Keras' TensorFlow backend there is no {RUNTIME_DIRECTORY}/, so `predict` will load Keras."
    )
    return [file for file in files if file != RUNTIME_DIRECTORY]


def _warn_if_abstention_is_lost(output_directory: Path, progress: Progress) -> None:
    """Warn if the model that is about to be replaced has a target accuracy."""
    if (
        list_exported_files(output_directory)
        and read_export_inventory(output_directory).has_abstention_policy
    ):
        warning = (
            f"The model in {output_directory} has a target accuracy. "
            "The new model will never abstain unless you pass "
        )
        progress.notice(Message(warning, Argument("min_accuracy"), "."))


def _build_metadata(
    directory: Path, files: list[str], export: Export, recipes: Sequence[Recipe], model: EvaluatedModel
) -> ModelMetadata:
    """Return the metadata of `export`, whose model files are in `directory`."""
    task = model.top.head.task
    winner = convert_document(serialise_winner(export.sweep), WinnerSummary)
    attributions = {recipe.backbone: get_weights_attribution(recipe) for recipe in recipes}
    # Models are shared, so the stored recipes must not contain local paths.
    shareable_recipes = [
        replace(recipe, weights=replace(recipe.weights, source=attributions[recipe.backbone].source))
        for recipe in recipes
    ]
    runtime_checksum = None
    if RUNTIME_DIRECTORY in files:
        runtime_checksum = compute_runtime_checksum(directory / RUNTIME_DIRECTORY, len(recipes))
    return ModelMetadata(
        **structs.asdict(winner),
        format_version=FORMAT_VERSION,
        classes=list(task.classes),
        task=task,
        worst_check=export.check,
        checks=export.checks,
        int8_files={
            name: convert_document(file.to_dict(), Int8Summary) for name, file in export.int8.items()
        },
        abstention_policy=export.promise,
        dataset_name=escape_path(model.features.data.name),
        export_date=date.today().isoformat(),
        cocktail_version=importlib.metadata.version("cnn-cocktail"),
        files=files,
        recipes=shareable_recipes,
        attributions=attributions,
        image_counts=Counter(image.split for image in model.features.photos),
        runtime_checksum=runtime_checksum,
    )


def _write_descriptive_files(
    directory: Path, metadata: ModelMetadata, export: Export, model: EvaluatedModel, fused: FusedModel
) -> None:
    """Write `labels.txt`, the model card, and last `model.json`, which has the other files' checksums."""
    write_labels(directory, metadata.classes)
    write_model_card(
        directory,
        metadata,
        int8_files=export.int8,
        sweep=model.sweep,
        fused=fused,
        examples=model.examples,
        ood_detector=model.top.ood_detector,
    )
    write_model_metadata(directory, metadata)
