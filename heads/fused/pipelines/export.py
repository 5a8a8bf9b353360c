"""The export job: writes a sweep's winner as one model that takes images as input."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from featurestore.backbones.weights import locate_weights
from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import ModelError, StoreError, WriteError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress
from featurestore.engines.engine import check_engine
from featurestore.extraction.full_precision import recompute_features_in_f32
from featurestore.extraction.precision import PRECISIONS
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.join import Features, read_features
from heads.fused.artifact.metadata import DEFAULT_OUTPUT_DIRECTORY
from heads.fused.artifact.staging import plan_export_files
from heads.fused.artifact.training_manifest import build_training_manifest
from heads.fused.export.backbones import find_int8_model_directory
from heads.fused.export.keras_worker import KerasWorker
from heads.fused.export.verification import ExportMismatchError, iterate_verification_images
from heads.fused.export.write import Export, write_model
from heads.sweeps.files import read_sweep, update_sweep
from heads.sweeps.search import run_sweep
from heads.sweeps.selective_classification import check_target_accuracy, fit_abstention_threshold
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep


@check_argument_types
def export_model(
    store: str | Path = DEFAULT_STORE,
    out: str | Path = DEFAULT_OUTPUT_DIRECTORY,
    backbones: Sequence[str] | None = None,
    *,
    sweep: str = LATEST_SWEEP_NAME,
    formats: Sequence[str] = ("keras",),
    precision: str = "auto",
    min_accuracy: float | None = None,
    engine: str = "auto",
    progress: Progress = SILENT,
) -> Export:
    """Fuse the backbones and the head of a sweep's winner into one model, and write it to `out`.

    A sweep stores only the winner's head. So the head search runs again for any other `backbones`, and for
    features that have to be recomputed in f32.

    Args:
        store: The store that has the sweep and its features.
        out: The output directory.
        backbones: The combination of backbones to export. Default: that of the winner.
        sweep: The name of the sweep. Default: the latest.
        formats: Any of "keras", "savedmodel", "onnx", "tflite" and "runtime".
        precision: The arithmetic of the exported model, such as "auto", "f32" or "int8".
        min_accuracy: The target accuracy, between 0 and 1. The model abstains ("unsure") below the
            confidence threshold that reaches it.
        engine: The inference engine that recomputes features in f32, if that is needed.
        progress: Receives stages, steps and notices.

    Returns:
        The output directory, the exported sweep, and the result of each file's check.

    Raises:
        CocktailError: If the sweep is stale, a cache has no recipe, a file fails its check, or
            `min_accuracy` is unreachable. No model is written then.
    """
    check_engine(engine)
    if precision not in PRECISIONS:
        raise ModelError(f"Cannot export in {precision!r}. Choose from {', '.join(PRECISIONS)}.")
    output_directory = Path(out).expanduser()
    feature_store = Store(store)
    files = plan_export_files(output_directory, formats)
    with KerasWorker(files) as keras_worker:
        return export_sweep(
            feature_store,
            output_directory,
            files,
            keras_worker,
            backbones=backbones,
            sweep=sweep,
            precision=precision,
            min_accuracy=min_accuracy,
            engine=engine,
            progress=progress,
        )


def export_sweep(
    feature_store: Store,
    output_directory: Path,
    files: list[str],
    keras_worker: KerasWorker,
    *,
    backbones: Sequence[str] | None = None,
    sweep: str,
    precision: str = "auto",
    min_accuracy: float | None,
    engine: str,
    progress: Progress,
) -> Export:
    """Do the work of `export_model`, for the `files` from `plan_export_files` and their `keras_worker`."""
    saved_sweep = read_sweep(feature_store, sweep)
    check_target_accuracy(min_accuracy, saved_sweep.head.task.kind)
    if backbones is None:
        backbones = saved_sweep.winner.backbones
    features = read_features(feature_store.directory, backbones, progress)
    _check_exportable(features, saved_sweep, feature_store)

    manifest = build_training_manifest(features, feature_store, feature_store.load_manifest(SILENT), progress)
    recipes = [origin.recipe for origin in features.origins.values()]
    is_reduced_precision = any(recipe != recipe.f32_recipe for recipe in recipes)
    lacks_int8_model = any(
        recipe.quantised_model_hash and not find_int8_model_directory(recipe, feature_store)
        for recipe in recipes
    )
    requires_f32 = is_reduced_precision and (lacks_int8_model or precision == "f32")
    # Try the cached features first, if possible. If the model disagrees with them, recompute them in f32.
    attempts = (True,) if requires_f32 else (False, True)
    for recompute_in_f32 in attempts:
        if recompute_in_f32:
            features = recompute_features_in_f32(feature_store, features, engine, progress)
        exported_sweep = saved_sweep
        if recompute_in_f32 or tuple(features.arrays) != saved_sweep.winner.backbones:
            keras_worker.build_backbones(recipes)
            settings = replace(saved_sweep.settings, latency_budget=None, together=True)
            exported_sweep = run_sweep(features, settings, progress)
        promise = fit_abstention_threshold(exported_sweep, min_accuracy) if min_accuracy else None
        try:
            export = write_model(
                output_directory,
                files,
                sweep=exported_sweep,
                features=features,
                training_manifest=manifest,
                store=feature_store,
                progress=progress,
                int8=precision == "int8",
                promise=promise,
                keras_worker=keras_worker,
            )
            break
        except ExportMismatchError:
            if recompute_in_f32 or not is_reduced_precision:
                raise
        progress.notice("The model differs too much from its cached features, so they are recomputed in f32.")

    if exported_sweep is not saved_sweep or saved_sweep.exported:
        updated_sweep = saved_sweep.record_export(exported_sweep, "f32" if recompute_in_f32 else "")
        try:
            update_sweep(updated_sweep, saved_sweep, feature_store, progress)
        except WriteError as error:
            progress.notice(Message("`compare` will not show the exported head. ", error.message))
    return export


def _check_exportable(features: Features, sweep: Sweep, store: Store) -> None:
    """Raise before any slow step if a recipe, weights or images are missing, or `sweep` is stale."""
    if external_caches := [name for name in features.arrays if name not in features.origins]:
        raise ModelError(
            f"The cache of {', '.join(external_caches)} has no recipe of that name, so it cannot be "
            "exported. Create it with `cocktail features`, or export other ",
            Argument("backbones"),
        )
    if changed_caches := sweep.list_changed_caches(store, features.arrays):
        raise StoreError(
            f"The sweep is stale: the features of {', '.join(changed_caches)} have changed since it was "
            "made. Run ",
            store.build_call("search_heads"),
            ", and export that sweep.",
        )
    for origin in features.origins.values():
        locate_weights(origin.recipe)
    next(iterate_verification_images(features))
