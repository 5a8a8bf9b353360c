"""Feature extraction for in-memory backbones. The embeddings are cached in the checkpoint directory."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from featurestore.backbones.recipe import Recipe, get_shared_decoding
from featurestore.backbones.specification import CUSTOM_MODEL, RAW_PIXELS, Pooling, Weights
from featurestore.base.digest import compute_file_digest
from featurestore.base.progress import Progress
from featurestore.engines.conversion import get_converted_directory
from featurestore.engines.engine import Engine
from featurestore.engines.worker import Worker
from featurestore.extraction.embed import FeatureExtractor
from featurestore.store.cache import CacheMetadata
from featurestore.store.directory import Store
from featurestore.store.join import Features
from heads.fused.pipelines.finetune.backbone import TrainableBackbone
from heads.fused.pipelines.finetune.images import DatasetPlan


class _InMemoryWorker(Worker):
    """Runs `backbones`, by name, instead of loading the files that the recipes name."""

    def __init__(
        self, backbones: Mapping[str, TrainableBackbone], engine: Engine, store: Store, progress: Progress
    ) -> None:
        super().__init__(engine, store.int8_directory, progress)
        self._backbones = backbones

    def load_backbone(self, recipe: Recipe) -> float:
        """Load a backbone with its current weights, and return its latency in milliseconds per image."""
        runner, latency_ms = self._backbones[recipe.backbone].load_runner(recipe, self._progress)
        self._runners[recipe] = runner
        return latency_ms


def save_backbones(
    recipes: Sequence[Recipe], backbones: Mapping[str, TrainableBackbone], directory: Path
) -> list[Recipe]:
    """Save each network with its current weights, and return recipes that load the saved files.

    Args:
        recipes: The recipes of the starting model.
        backbones: The backbone of each recipe, by name.
        directory: Where to save them. A file that an interrupted run left there is reused.
    """
    directory.mkdir(parents=True, exist_ok=True)
    new_recipes = []
    for recipe in recipes:
        file = directory / f"{recipe.layer_name}.keras"
        if not file.exists():
            temporary_file = directory / "unfinished.keras"
            backbones[recipe.backbone].network.save(temporary_file)
            temporary_file.replace(file)
        # The saved network includes its normalisation, so it takes raw pixels.
        weights = Weights(
            CUSTOM_MODEL, str(file.absolute()), f"sha256:{compute_file_digest(file)}", *RAW_PIXELS
        )
        # "by-shape" infers the pooling from the shape of the network's output.
        pooling: Pooling = "none" if recipe.pooling == "none" else "by-shape"
        new_recipes.append(replace(recipe.f32_recipe, weights=weights, pooling=pooling))
    return new_recipes


def extract_planned_features(
    recipes: Sequence[Recipe],
    backbones: Mapping[str, TrainableBackbone],
    plan: DatasetPlan,
    *,
    store: Store,
    engine: Engine,
    progress: Progress,
) -> Features:
    """Embed the images of `plan` with `backbones`, cache the embeddings in `store`, and return them.

    `recipes` must describe the current weights of `backbones`, as `save_backbones` returns them.
    The splits are the same for any `recipes`, because they depend only on `plan` and the images.
    """
    data_directory = plan.manifest.data_options.data
    with (
        store.lock_for_writing(progress),
        closing(
            FeatureExtractor(
                store,
                Path(data_directory),
                plan.images,
                decoding=get_shared_decoding(recipes),
                engine=engine.name,
                progress=progress,
                worker=_InMemoryWorker(backbones, engine, store, progress),
            )
        ) as extractor,
    ):
        extractor.compute_missing_embeddings(dict.fromkeys(recipes, extractor.paths_by_hash))
        images = plan.assign_splits(extractor.find_duplicates(progress), progress)
        hashes = [image.hash for image in images]
        arrays = {recipe.backbone: extractor.read_embeddings(recipe, hashes) for recipe in recipes}
    origins = {}
    for recipe in recipes:
        class_prompts = None if recipe.pooling == "none" else plan.class_prompts.get(recipe.backbone)
        cost_ms = store.get_shards(recipe).read_cost_ms()
        # No cache is published, so the digests that detect a stale one are empty.
        origins[recipe.backbone] = CacheMetadata(
            recipe,
            cost_ms,
            data_directory,
            listing_digest="",
            records_digest="",
            augmentation_count=0,
            has_duplicate_ids=True,
            class_prompts=class_prompts,
            task=plan.task,
        )
    return Features(images, arrays, origins, {}, task=plan.task)


def delete_temporary_files(checkpoint_directory: Path, recipes: Sequence[Recipe]) -> None:
    """Delete the converted models of `recipes`, and `checkpoint_directory`."""
    for directory in (*map(get_converted_directory, recipes), checkpoint_directory):
        shutil.rmtree(directory, ignore_errors=True)
