"""Training the backbones, and evaluating them with a new head before and after training."""

import shutil
from dataclasses import dataclass, replace

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import ProgressWithoutNotices
from featurestore.store.join import Features
from heads.fused.pipelines.finetune.features import (
    extract_planned_features,
    save_backbones,
)
from heads.fused.pipelines.finetune.job import FinetuningJob
from heads.fused.pipelines.finetune.network import build_trainable_model
from heads.fused.pipelines.finetune.training import (
    LOG_FILE_NAME,
    BackboneTrainer,
    EpochResult,
)
from heads.sweeps.search import run_sweep
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class Candidate:
    """The backbones before or after training, with their features and the head search on those."""

    recipes: list[Recipe]
    features: Features
    sweep: Sweep


def evaluate_frozen_backbones(job: FinetuningJob) -> Candidate:
    """Return the baseline: the starting backbones, with a head fitted on the training split only.

    The starting model's own head cannot be the baseline, because it was fitted on the validation images too.
    """
    recipes = save_backbones(job.recipes, job.backbones, job.checkpoint_directory / "start")
    features = extract_planned_features(
        recipes, job.backbones, job.plan, store=job.feature_store, engine=job.engine, progress=job.progress
    )
    sweep = run_sweep(features, replace(job.search_settings, refit=False), job.progress, estimate=False)
    return Candidate(recipes, features, sweep)


def train_backbones(job: FinetuningJob, frozen: Candidate) -> list[EpochResult]:
    """Train `job.backbones` in place, starting from the head of `frozen`, and return each epoch's results."""
    for backbone in job.backbones.values():
        backbone.load_prefix()  # A resumed run reads the frozen features without loading it.
    head = frozen.sweep.head
    model = build_trainable_model(job.backbones, head, job.tuning)
    trainer = BackboneTrainer(model, job.backbones, frozen.features, job.tuning, job.progress)
    return trainer.run_epochs(
        job.checkpoint_directory / "epoch.npz",
        job.checkpoint_directory / LOG_FILE_NAME,
        initial_head=None if job.tuning.from_scratch else head,
    )


def evaluate_trained_backbones(job: FinetuningJob) -> Candidate:
    """Return the trained backbones, with a new head."""
    directory = job.checkpoint_directory / "trained"
    shutil.rmtree(directory, ignore_errors=True)
    recipes = save_backbones(job.recipes, job.backbones, directory)
    features = extract_planned_features(
        recipes,
        job.backbones,
        job.plan,
        store=job.feature_store,
        engine=job.engine,
        progress=ProgressWithoutNotices(job.progress),
    )
    # The backbones were trained on the training images, so cross-validation cannot hold those out.
    sweep = run_sweep(features, job.search_settings, job.progress, cross_validate=False, estimate=False)
    return Candidate(recipes, features, sweep)
