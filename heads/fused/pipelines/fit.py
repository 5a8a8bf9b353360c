"""The whole pipeline in one call: feature extraction, head search and export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import Backbone
from featurestore.base.arguments import check_argument_types
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.source import Source
from featurestore.extraction.embedding import embed_remaining_images
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.publish import publish_caches
from featurestore.extraction.run import Extraction
from featurestore.extraction.run_context import open_run
from featurestore.store.directory import DEFAULT_STORE, Store
from heads.fused.artifact.metadata import DEFAULT_OUTPUT_DIRECTORY
from heads.fused.artifact.staging import plan_export_files
from heads.fused.export.keras_worker import KerasWorker
from heads.fused.export.write import Export, check_backend
from heads.fused.pipelines.backbone_selection import BackboneSelection, select_backbones
from heads.fused.pipelines.export import export_sweep
from heads.search.settings import Settings
from heads.sweeps.files import get_sweep_path, read_sweep
from heads.sweeps.search import resolve_search_settings, search_heads
from heads.sweeps.selective_classification import check_target_accuracy
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep

# If more backbones than this reach the search, most of them are not exported.
_MAX_PREBUILT_BACKBONES = 2


@dataclass(frozen=True)
class Fit:
    """The result of `fit`.

    Attributes:
        extraction: The result of feature extraction.
        sweep: The result of the head search, as saved after the export.
        export: The exported model.
    """

    extraction: Extraction
    sweep: Sweep
    export: Export


@check_argument_types
def fit(
    data: str | Path | Source,
    store: str | Path = DEFAULT_STORE,
    backbones: Sequence[str | Backbone] | None = None,
    out: str | Path = DEFAULT_OUTPUT_DIRECTORY,
    *,
    weights: Mapping[str, str | Path] | None = None,
    engine: str = "auto",
    precision: str = "auto",
    framing: str | None = None,
    views: int | None = None,
    test_share: float | None = None,
    forget: bool = False,
    scheduler: str | None = None,
    exhaustive: bool = False,
    settings: Settings | None = None,
    name: str = LATEST_SWEEP_NAME,
    formats: Sequence[str] = ("keras",),
    min_accuracy: float | None = None,
    progress: Progress = SILENT,
) -> Fit:
    """Extract features, search for the best backbones and head, and export the winner.

    The search covers the backbones of this call, not all those in the store.

    Args:
        data: The image directory, or a `Source`.
        store: The directory for the cached features and the sweep.
        backbones: The candidate backbones. Default: those of `settings`, or else those saved in the store,
            or else the default set.
        out: The output directory for the model.
        weights: Local weight files, by backbone name.
        engine: The inference engine that runs the backbones.
        precision: The arithmetic of feature extraction, such as "auto", "f32" or "int8".
        framing: How an image is fitted to a backbone's square input, such as "squash" or "crop".
        views: The number of augmentations to cache for each training image.
        test_share: The fraction of images to hold out for testing, if `data` has no test split.
        forget: Whether to reset the options that are saved in the store.
        scheduler: The address of a Dask scheduler for distributed extraction.
        exhaustive: Whether to run every backbone on all images. By default, backbones that perform worse on
            samples of the images are dropped.
        settings: The settings of the head search. Default: `Settings()`.
        name: The name to save the sweep under.
        formats: Any of "keras", "savedmodel", "onnx", "tflite" and "runtime".
        min_accuracy: The target accuracy, between 0 and 1. The model abstains ("unsure") below the
            confidence threshold that reaches it.
        progress: Receives stages, steps and notices.

    Returns:
        The results of the three stages.

    Raises:
        CocktailError: If an argument or the data is invalid, or `min_accuracy` is unreachable.
    """
    # These calls validate the arguments of later stages before the slow extraction starts.
    output_directory = Path(out).expanduser()
    files = plan_export_files(output_directory, formats)
    get_sweep_path(Store(store), name)
    check_target_accuracy(min_accuracy)
    settings = settings or Settings()
    if backbones is None:
        backbones = settings.backbones
    backbone_names = None
    if backbones is not None:
        backbone_names = [backbone if isinstance(backbone, str) else backbone.name for backbone in backbones]
    settings = resolve_search_settings(settings, backbone_names)

    options = ExtractionOptions(
        weights=weights,
        engine=engine,
        precision=precision,
        framing=framing,
        views=views,
        test_share=test_share,
        forget=forget,
        scheduler=scheduler,
    )
    check_backend(files)  # This also keeps a GPU that TensorFlow cannot use from changing the backend.
    with KerasWorker(files) as keras_worker:
        with open_run(
            data, Store(store), backbones, options, progress, need_labels=True, is_selecting=True
        ) as run:
            check_target_accuracy(min_accuracy, run.dataset.task)
            selection = select_backbones(run, settings, exhaustive)
            keras_worker.build_backbones(_list_likely_winners(selection, settings))
            embedded = embed_remaining_images(selection.loaded, selection.dropped_backbones)
            extraction = publish_caches(embedded)
        search_heads(
            store,
            list(extraction.computed),
            settings,
            name=name,
            dropped=selection.dropped,
            untried=selection.untried,
            progress=progress,
        )
        plan_export_files(output_directory, formats)  # A conflicting file may have appeared since.
        export = export_sweep(
            Store(store),
            output_directory,
            files,
            keras_worker,
            sweep=name,
            min_accuracy=min_accuracy,
            engine=engine,
            progress=progress,
        )
    sweep = read_sweep(Store(store), name)  # The export may have updated the saved sweep.
    return Fit(extraction, sweep, export)


def _list_likely_winners(selection: BackboneSelection, settings: Settings) -> list[Recipe]:
    """Return the recipes of the selected backbones if they are likely to be exported, and otherwise none."""
    recipes = [
        recipe
        for recipe in selection.loaded.missing_hashes
        if recipe.backbone not in selection.dropped_backbones
    ]
    return recipes if settings.together or len(recipes) <= _MAX_PREBUILT_BACKBONES else []
