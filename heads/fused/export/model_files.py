"""Writing the runnable files of an export: `runtime/`, and each format of the fused Keras model."""

import gc
import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import Progress
from featurestore.engines.conversion import load_converted_model
from featurestore.store.directory import Store
from heads.fused.artifact.metadata import (
    FILE_BY_FORMAT,
    KERAS_FILE,
    RUNTIME_DIRECTORY,
)
from heads.fused.artifact.runtime import ModelTop, read_runtime, save_runtime
from heads.fused.export.backbones import compile_inference_function, load_evaluated_backbone
from heads.fused.export.evaluated_model import EvaluatedModel, list_recipes
from heads.fused.export.formats import FusedModel, InferenceFunction, import_format_module
from heads.fused.export.keras_worker import KerasWorker, KerasWorkerError
from heads.fused.export.network import build_fused_model
from heads.fused.export.validator import ExportValidator
from heads.fused.export.verification import ExportMismatchError, ExportVerifier


@dataclass(frozen=True)
class ExportBackbones:
    """The backbones to export. The model lists are cleared after use: each model maps hundreds of MB."""

    recipes: list[Recipe]
    runtime_models: list[Any]  # The OpenVINO models for `runtime/`. Empty if that is not written.
    # Their float32 versions, if other formats are to be compared with them and they are not float32 already.
    reference_models: list[Any]
    is_cache_float32: bool
    is_runtime_the_reference: bool


def _select_formats(files: Sequence[str]) -> dict[str, str]:
    """Return the format name of each of `files` that is converted from the Keras model, by file name."""
    return {file: format_name for format_name, file in FILE_BY_FORMAT.items() if file in files}


def load_backbones(
    model: EvaluatedModel,
    cached_recipes: Sequence[Recipe],
    *,
    int8_models: Mapping[str, Any],
    files: Sequence[str],
    store: Store,
    progress: Progress,
) -> ExportBackbones:
    """Load the OpenVINO models that `files` need. Those in `int8_models` replace the evaluated ones."""
    recipes = list_recipes(model.top.head, model.features)
    is_cache_float32 = all(recipe == recipe.f32_recipe for recipe in cached_recipes)
    needs_reference = RUNTIME_DIRECTORY in files and bool(_select_formats(files))
    is_runtime_the_reference = needs_reference and is_cache_float32 and not int8_models
    runtime_models = []
    reference_models = []
    if RUNTIME_DIRECTORY in files:
        runtime_models = [
            int8_models.get(recipe.backbone)
            or load_evaluated_backbone(cached_recipe, recipe, store, progress)
            for cached_recipe, recipe in zip(cached_recipes, recipes, strict=True)
        ]
    if needs_reference and not is_runtime_the_reference:
        reference_models = [load_converted_model(recipe.f32_recipe, progress) for recipe in recipes]
    # The operations of a newly quantised model that are not int8 run in float32.
    recipes = [recipe.f32_recipe if recipe.backbone in int8_models else recipe for recipe in recipes]
    return ExportBackbones(
        recipes, runtime_models, reference_models, is_cache_float32, is_runtime_the_reference
    )


def write_model_files(
    directory: Path,
    top: ModelTop,
    backbones: ExportBackbones,
    *,
    validator: ExportValidator,
    files: Sequence[str],
    int8: bool,
    keras_worker: KerasWorker,
    progress: Progress,
) -> FusedModel:
    """Write and validate `runtime/` and each format in `files`, and return the model that they contain."""
    fused = FusedModel(None, backbones.recipes, int8, top.head.task.output_name)

    def write_runtime() -> InferenceFunction | None:
        if RUNTIME_DIRECTORY not in files:
            return None
        return _write_runtime(directory / RUNTIME_DIRECTORY, backbones, top, validator.verifier)

    def validate_runtime(infer: InferenceFunction | None) -> None:
        if infer:
            validator.validate_file(directory / RUNTIME_DIRECTORY, infer)

    def fuse_model() -> FusedModel:
        return replace(fused, model=build_fused_model(backbones.recipes, top.head, top.ood_detector))

    if keras_worker.can_write(backbones.recipes):
        try:
            keras_future = keras_worker.write_model(directory / KERAS_FILE, backbones.recipes, top)
            validate_runtime(write_runtime())
            if _validate_worker_file(directory / KERAS_FILE, keras_future, keras_worker, validator, progress):
                return fused
        finally:
            keras_worker.stop()  # It must not write into `directory` while a failed export removes that.
        fused = fuse_model()
    else:
        keras_worker.stop()
        # A thread writes `runtime/`, so OpenVINO compiles while TensorFlow loads.
        with ThreadPoolExecutor(1) as executor:
            runtime_future = executor.submit(write_runtime)
            if _select_formats(files):
                fused = fuse_model()
        validate_runtime(runtime_future.result())
        del runtime_future  # It holds the compiled backbones.
    _write_formats(directory, files, fused, validator, progress)
    return fused


def _validate_worker_file(
    file: Path, future: Future[None], worker: KerasWorker, validator: ExportValidator, progress: Progress
) -> bool:
    """Wait for the `future` that writes `file`, and return whether the file passes validation."""
    progress.stage(f"Writing {file.name}")
    try:
        future.result()
        validator.validate_file(file, worker.infer)
    except (KerasWorkerError, ExportMismatchError) as error:
        # Keras' OpenVINO backend is incomplete. The main process raises any other cause again, with its hint.
        cause = error if isinstance(error, KerasWorkerError) else "its outputs are wrong"
        progress.notice(
            f"The worker process for {file.name} failed ({cause}), so the main process writes that file."
        )
        return False
    return True


def _write_runtime(
    runtime_directory: Path, backbones: ExportBackbones, top: ModelTop, verifier: ExportVerifier
) -> InferenceFunction:
    """Write `runtime/`, and return it as reloaded from disk. Clears the model lists of `backbones`."""
    _record_reference_outputs(backbones, top, verifier)
    save_runtime(runtime_directory, backbones.runtime_models, top)
    backbones.runtime_models.clear()
    saved_models, saved_top = read_runtime(runtime_directory, len(backbones.recipes))
    infer = compile_inference_function(backbones.recipes, saved_models, saved_top)
    if backbones.is_runtime_the_reference:
        infer = _memoise_outputs(infer)  # The check of `runtime/` itself runs mostly the same images.
        verifier.record_reference_outputs(infer)
    return infer


def _memoise_outputs(infer: InferenceFunction) -> InferenceFunction:
    """Return a function that calls `infer` once for each distinct image."""
    outputs_by_image: dict[object, Sequence[Any]] = {}

    def infer_once(pixels: np.ndarray) -> Sequence[Any]:
        key = pixels.shape, hashlib.sha256(pixels.tobytes()).digest()
        if key not in outputs_by_image:
            outputs_by_image[key] = infer(pixels)
        return outputs_by_image[key]

    return infer_once


def _record_reference_outputs(backbones: ExportBackbones, top: ModelTop, verifier: ExportVerifier) -> None:
    """Give `verifier` the outputs of the float32 reference models, if any, and release those models."""
    if backbones.reference_models:
        float32_recipes = [recipe.f32_recipe for recipe in backbones.recipes]
        infer = compile_inference_function(float32_recipes, backbones.reference_models, top)
        verifier.record_reference_outputs(infer, backbones.is_cache_float32)
        backbones.reference_models.clear()


def _write_formats(
    directory: Path, files: Sequence[str], fused: FusedModel, validator: ExportValidator, progress: Progress
) -> None:
    """Write `fused` in each requested format, and validate the file in that format's own runtime."""
    for file_name, format_name in _select_formats(files).items():
        file_format = import_format_module(format_name)
        file = directory / file_name
        progress.stage(f"Writing {file_name}")
        file_format.write(fused, file)
        _free_tensorflow_graphs(file_name)
        validator.validate_file(file, file_format.load(fused, file))
        _free_tensorflow_graphs(file_name)


def _free_tensorflow_graphs(file_name: str) -> None:
    """Collect garbage: graphs have reference cycles, and each copies the weights. `model.keras` uses none."""
    if file_name != KERAS_FILE:
        gc.collect()
