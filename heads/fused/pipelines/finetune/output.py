"""Writing the output directory of `finetune`: a new export, or a copy of the starting model."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from featurestore.base.progress import Progress
from featurestore.store.join import Features
from heads.fused.artifact.metadata import (
    FinetuningMetadata,
)
from heads.fused.artifact.metadata_file import (
    convert_document,
)
from heads.fused.artifact.staging import list_exported_files, stage_export
from heads.fused.artifact.training_manifest import (
    TrainingManifest,
)
from heads.fused.export.model_card import get_weights_attribution
from heads.fused.export.write import Export, write_model
from heads.fused.pipelines.finetune.candidates import (
    Candidate,
)
from heads.fused.pipelines.finetune.job import FinetuningJob
from heads.fused.pipelines.finetune.training import (
    EpochResult,
    find_best_epoch,
)
from heads.metrics.selective_classification import AbstentionPolicy
from heads.sweeps.search import run_sweep
from heads.sweeps.selective_classification import UnreachableAccuracyError, fit_abstention_threshold
from heads.sweeps.sweep import Sweep


def export_trained_backbones(
    job: FinetuningJob, trained: Candidate, manifest: TrainingManifest, epochs: Sequence[EpochResult]
) -> Export:
    """Export the trained backbones, and record the hyperparameters in `model.json`."""
    finetuning = convert_document(
        {"best_epoch": find_best_epoch(epochs), **asdict(job.tuning)}, FinetuningMetadata
    )
    return _export_winner(job, trained.sweep, trained.features, manifest, finetuning)


def export_frozen_backbones(job: FinetuningJob, frozen: Candidate, manifest: TrainingManifest) -> Export:
    """Export the starting backbones, with a head fitted on this run's images."""
    is_finetuned = job.starting_model.is_finetuned
    sweep = run_sweep(
        frozen.features,
        job.search_settings,
        job.progress,
        cross_validate=not is_finetuned,
        estimate=not is_finetuned,
    )
    return _export_winner(job, sweep, frozen.features, manifest, job.starting_model.metadata.finetuning)


def _export_winner(
    job: FinetuningJob,
    sweep: Sweep,
    features: Features,
    manifest: TrainingManifest,
    finetuning: FinetuningMetadata | None,
) -> Export:
    """Write the winner of `sweep`, with the starting model's attributions and target accuracy."""
    metadata = job.starting_model.metadata
    attributions = metadata.attributions or {
        recipe.backbone: get_weights_attribution(recipe) for recipe in job.recipes
    }
    promise = _refit_abstention_threshold(metadata.abstention_policy, sweep, job.progress)
    return write_model(
        job.output_directory,
        job.output_files,
        sweep=sweep,
        features=features,
        training_manifest=manifest,
        store=job.feature_store,
        progress=job.progress,
        promise=promise,
        attributions=attributions,
        finetuning=finetuning,
    )


def _refit_abstention_threshold(
    promise: AbstentionPolicy | None, sweep: Sweep, progress: Progress
) -> AbstentionPolicy | None:
    """Return the target accuracy of `promise`, with a threshold for the winner of `sweep`.

    If that target is unreachable, warn and return None, because an error would discard the training.
    """
    if not promise:
        return None
    try:
        return fit_abstention_threshold(sweep, promise.min_accuracy)
    except UnreachableAccuracyError:
        progress.notice(
            f"The starting model has a target accuracy of {promise.target_percentage}. The held-out "
            "images cannot confirm it for the new model, which therefore never abstains."
        )
        return None


def copy_model(source_directory: Path, output_directory: Path, progress: Progress) -> None:
    """Copy the export in `source_directory` to `output_directory`."""
    files = list_exported_files(source_directory)
    with stage_export(output_directory, files, progress) as temporary_directory:
        for file in files:
            if (source_directory / file).is_dir():
                shutil.copytree(source_directory / file, temporary_directory / file)
            else:
                shutil.copyfile(source_directory / file, temporary_directory / file)
