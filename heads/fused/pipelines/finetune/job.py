"""Validating the arguments of `finetune`, and loading the starting model and the dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from featurestore.backbones.recipe import Recipe
from featurestore.base.digest import compute_digest, compute_file_digest
from featurestore.base.errors import ModelError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress
from featurestore.dataset.source import Source
from featurestore.engines.engine import Engine, choose_engine
from featurestore.store.directory import Store
from heads.fused.artifact.files import load_keras_model
from heads.fused.artifact.metadata import (
    FILE_BY_FORMAT,
    KERAS_FILE,
    ModelMetadata,
)
from heads.fused.artifact.metadata_file import (
    read_export_inventory,
    read_model_metadata,
)
from heads.fused.artifact.staging import list_exported_files, plan_export_files
from heads.fused.artifact.training_manifest import (
    TrainingManifest,
    find_training_manifest,
)
from heads.fused.pipelines.finetune.backbone import TrainableBackbone
from heads.fused.pipelines.finetune.images import DatasetPlan, plan_dataset
from heads.fused.pipelines.finetune.network import unfreeze_top_layers
from heads.fused.pipelines.finetune.settings import Tuning
from heads.models.tasks.task import AUTO_METRIC
from heads.search.settings import Settings


@dataclass(frozen=True)
class StartingModel:
    """The model whose backbones are trained."""

    directory: Path
    metadata: ModelMetadata

    @property
    def is_finetuned(self) -> bool:
        """Whether an earlier run of `finetune` trained its backbones."""
        return self.metadata.finetuning is not None


@dataclass(frozen=True)
class FinetuningJob:
    """The validated inputs that all steps of one fine-tuning run share."""

    starting_model: StartingModel
    starting_manifest: TrainingManifest | None  # The starting model's training manifest.
    recipes: Sequence[Recipe]
    backbones: Mapping[str, TrainableBackbone]  # By name. Training updates them in place.
    plan: DatasetPlan
    tuning: Tuning
    search_settings: Settings
    output_directory: Path
    output_files: list[str]
    checkpoint_directory: Path
    feature_store: Store  # In `checkpoint_directory`.
    engine: Engine
    progress: Progress


def read_starting_model(path: Path) -> StartingModel:
    """Read the metadata of the model at `path`, which is its directory or a file in that directory."""
    directory = path.parent if path.is_file() else path
    metadata = read_model_metadata(directory)
    if KERAS_FILE not in metadata.files or not (directory / KERAS_FILE).exists():
        raise ModelError(
            f"{directory} has no {KERAS_FILE} to train. Export it with ", Argument("formats", ["keras"])
        )
    return StartingModel(directory, metadata)


def prepare_job(
    starting_model: StartingModel,
    data: str | Path | Source,
    *,
    output_directory: Path,
    tuning: Tuning,
    store: str | Path,
    engine: str,
    progress: Progress,
) -> FinetuningJob:
    """Validate the arguments, list the images and load the backbones."""
    output_files = _plan_output_files(starting_model, output_directory, tuning)
    tuning = _resolve_metric(tuning, starting_model)
    task = starting_model.metadata.task
    starting_manifest = find_training_manifest(starting_model.directory, Store(store))
    plan = plan_dataset(
        data,
        Store(store),
        task=task.kind,
        training_manifest=starting_manifest,
        progress=progress,
        known_labels=task.classes,
    )

    chosen_engine = choose_engine(engine, progress)  # This can select the backend, so it precedes Keras.
    progress.stage(f"Loading {starting_model.directory}")
    recipes = starting_model.metadata.recipes
    fused_model = load_keras_model(starting_model.directory, recipes)
    job_digest = compute_digest(compute_file_digest(starting_model.directory / KERAS_FILE), asdict(tuning))
    checkpoint_directory = output_directory / f"checkpoint-{job_digest[:8]}"
    backbones = {}
    for recipe in recipes:
        network = fused_model.get_layer(recipe.layer_name)
        unfreeze_top_layers(network, tuning)
        backbones[recipe.backbone] = TrainableBackbone(network, chosen_engine, checkpoint_directory)
    return FinetuningJob(
        starting_model=starting_model,
        starting_manifest=starting_manifest,
        recipes=recipes,
        backbones=backbones,
        plan=plan,
        tuning=tuning,
        search_settings=Settings(metric=tuning.metric, seed=tuning.seed, together=True),
        output_directory=output_directory,
        output_files=output_files,
        checkpoint_directory=checkpoint_directory,
        feature_store=Store(checkpoint_directory),
        engine=chosen_engine,
        progress=progress,
    )


def _plan_output_files(starting_model: StartingModel, output_directory: Path, tuning: Tuning) -> list[str]:
    """Return the files to write, in the starting model's formats. Raise if a model would be lost."""
    if output_directory.resolve() == starting_model.directory.resolve():
        raise ModelError(
            Argument("out"),
            f" is {starting_model.directory} itself, which would be overwritten. Choose another directory.",
        )
    formats = [name for name, file in FILE_BY_FORMAT.items() if file in starting_model.metadata.files]
    files = plan_export_files(output_directory, formats)
    if tuning.from_scratch and _has_pretrained_model(output_directory):
        raise ModelError(
            f"{output_directory} contains a pretrained model, which training from scratch would replace. "
            "Choose another ",
            Argument("out"),
        )
    return files


def _has_pretrained_model(directory: Path) -> bool:
    """Return whether `directory` holds a model that was not trained from scratch."""
    if not list_exported_files(directory):
        return False
    return not read_export_inventory(directory).is_trained_from_scratch


def _resolve_metric(tuning: Tuning, starting_model: StartingModel) -> Tuning:
    """Return `tuning` with the starting model's metric as the default. Raise if the task lacks the metric."""
    if tuning.metric == AUTO_METRIC:
        tuning = replace(tuning, metric=starting_model.metadata.metric or AUTO_METRIC)
    starting_model.metadata.task.check_metric(tuning.metric)
    return tuning
