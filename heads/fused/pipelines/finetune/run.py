"""The fine-tuning job. The trained backbones are cached, searched and fused like any others."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from featurestore.base.arguments import check_argument_types
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.source import Source
from featurestore.engines.engine import check_engine
from featurestore.store.directory import DEFAULT_STORE
from heads.fused.artifact.metadata_file import (
    read_metadata_document,
)
from heads.fused.artifact.staging import list_exported_files
from heads.fused.artifact.training_manifest import (
    TrainingManifest,
    build_training_manifest,
)
from heads.fused.export.write import Export
from heads.fused.pipelines.finetune.candidates import (
    evaluate_frozen_backbones,
    evaluate_trained_backbones,
    train_backbones,
)
from heads.fused.pipelines.finetune.comparison import has_better_model, is_better, summarise_winner
from heads.fused.pipelines.finetune.features import (
    delete_temporary_files,
)
from heads.fused.pipelines.finetune.job import FinetuningJob, prepare_job, read_starting_model
from heads.fused.pipelines.finetune.output import (
    copy_model,
    export_frozen_backbones,
    export_trained_backbones,
)
from heads.fused.pipelines.finetune.settings import Tuning
from heads.fused.pipelines.finetune.training import (
    LOG_FILE_NAME,
    EpochResult,
    find_best_epoch,
    write_training_log,
)
from heads.models.tasks.task import MetricValue
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class Finetuning:
    """The result of `finetune`.

    Attributes:
        folder: The output directory.
        epochs: Each epoch's losses, validation score and learning rate. Epoch 0 is before training.
        frozen: The validation score of the starting backbones, with a head fitted on the training split only.
        tuned: The same score for the trained backbones. None unless they were written to `folder`.
        improved: Whether the trained backbones outperformed the starting ones on the validation split.
        export: The exported model. None if `folder` is a copy of the starting model, or was left unchanged.
        written: False if `folder` holds an earlier model that this run did not outperform.
        frozen_primary_score: Like `frozen`, in the metric that was optimised.
    """

    folder: Path
    epochs: list[EpochResult] = field(repr=False)
    frozen: MetricValue
    tuned: MetricValue | None
    improved: bool
    export: Export | None
    written: bool
    frozen_primary_score: MetricValue

    @property
    def trained(self) -> bool:
        """Whether `folder` has the trained weights, because they improved or were trained from scratch."""
        return self.tuned is not None

    @property
    def best_epoch(self) -> int:
        """The number of the epoch with the lowest validation loss."""
        return find_best_epoch(self.epochs)

    @property
    def log(self) -> Path | None:
        """The path of the training log, or None if `folder` was left unchanged."""
        return self.folder / LOG_FILE_NAME if self.written else None

    @property
    def metadata_document(self) -> dict[str, Any]:
        """The `model.json` of the model in `folder`, as a JSON object."""
        return read_metadata_document(self.folder)

    @property
    def test_accuracy(self) -> float | None:
        """The test accuracy of the model in `folder`, or None if it has none."""
        return self.metadata_document.get("test_accuracy")


@check_argument_types
def finetune(
    model: str | Path,
    data: str | Path | Source,
    out: str | Path,
    tuning: Tuning | None = None,
    *,
    store: str | Path = DEFAULT_STORE,
    engine: str = "auto",
    progress: Progress = SILENT,
) -> Finetuning:
    """Train the backbones of `model` on `data`. Repeating the call resumes an interrupted run.

    Images keep the splits and exclusions that the model's training manifest gives them.

    Args:
        model: The directory of the starting model, which must contain `model.keras`.
        data: The image directory, or a `Source`.
        out: The output directory. It gets the trained model if that outperforms both the starting model
            and any earlier fine-tuning of the same data in `out`, or if training is from scratch. Otherwise
            it keeps the model that it has, or gets the starting backbones if it has none.
        tuning: The hyperparameters. Default: `Tuning()`.
        store: The store whose annotations apply. It also provides the splits and exclusions for an old
            model that has no training manifest.
        engine: The inference engine that extracts features.
        progress: Receives stages, steps and notices.

    Returns:
        The results of each epoch, and what was written to `out`.

    Raises:
        CocktailError: If `model` has no Keras file, `out` is `model` itself, training from scratch would
            replace a pretrained model in `out`, or `data` is unusable.
    """
    check_engine(engine)
    job = prepare_job(
        read_starting_model(Path(model).expanduser()),
        data,
        output_directory=Path(out).expanduser(),
        tuning=tuning or Tuning(),
        store=store,
        engine=engine,
        progress=progress,
    )
    trained = None
    try:
        frozen = evaluate_frozen_backbones(job)
        epochs = train_backbones(job, frozen)
        if find_best_epoch(epochs) > 0 or job.tuning.from_scratch:
            trained = evaluate_trained_backbones(job)
    finally:
        for backbone in job.backbones.values():
            backbone.close()
    manifest = build_training_manifest(frozen.features, job.feature_store, job.plan.manifest, progress)
    is_same_data = _matches_starting_data(job, manifest, frozen.sweep)
    manifest = _merge_starting_manifest(job, manifest)

    temporary_recipes = list(frozen.recipes)
    improved = False
    tuned_score = None
    export = None
    if trained:
        temporary_recipes += trained.recipes
        scores = summarise_winner(trained.sweep)
        metric = trained.sweep.settings.metric
        improved = is_better(scores, summarise_winner(frozen.sweep), metric)
        if job.tuning.from_scratch or (
            improved and not has_better_model(job.output_directory, manifest, scores, metric)
        ):
            tuned_score = trained.sweep.winner.valid
            export = export_trained_backbones(job, trained, manifest, epochs)

    written = bool(export) or not list_exported_files(job.output_directory)
    if written and not export:
        if is_same_data:
            copy_model(job.starting_model.directory, job.output_directory, progress)
        else:
            export = export_frozen_backbones(job, frozen, manifest)
    if written:
        write_training_log(job.output_directory / LOG_FILE_NAME, epochs, progress)
    delete_temporary_files(job.checkpoint_directory, temporary_recipes)
    return Finetuning(
        folder=job.output_directory,
        epochs=epochs,
        frozen=frozen.sweep.winner.valid,
        tuned=tuned_score,
        improved=improved,
        export=export,
        written=written,
        frozen_primary_score=frozen.sweep.scores["valid"],
    )


def _matches_starting_data(job: FinetuningJob, manifest: TrainingManifest, sweep: Sweep) -> bool:
    """Return whether this run has the starting model's classes, and its images and splits if known."""
    if job.starting_manifest and not manifest.has_same_data(job.starting_manifest):
        return False
    return list(sweep.head.classes) == job.starting_model.metadata.classes


def _merge_starting_manifest(job: FinetuningJob, manifest: TrainingManifest) -> TrainingManifest:
    """Return `manifest` with the starting model's exclusions, and the images its backbones trained on."""
    if not job.starting_manifest:
        return manifest
    keeps_finetuned_weights = job.starting_model.is_finetuned and not job.tuning.from_scratch
    return manifest.merge_with_parent(job.starting_manifest, keeps_finetuned_weights)
