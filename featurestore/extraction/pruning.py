"""Frees the disk space in a store that the current dataset does not need."""

from pathlib import Path

from msgspec.structs import replace

from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import StoreError
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.annotations import read_annotations
from featurestore.engines.conversion import remove_model
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.inventory import Inventory, inspect_store, scan_store


@check_argument_types
def prune_store(store: str | Path = DEFAULT_STORE, progress: Progress = SILENT) -> Inventory:
    """Delete the embeddings and int8 models that no cache uses, including those of unfinished runs.

    The caches themselves are not changed.

    Args:
        store: The store's directory.
        progress: Receives stages and notices.

    Returns:
        The store's contents after pruning.

    Raises:
        CocktailError: If `store` is not a store, or one of its caches is damaged.
    """
    feature_store = Store(store)
    scan_store(feature_store, SILENT)  # Raises if there is no store, before taking the lock would create one.
    with feature_store.lock_for_writing(progress):
        entries, used_keys = scan_store(feature_store, SILENT)
        if damaged_backbones := [entry.backbone for entry in entries if entry.state == "damaged"]:
            damaged_file = feature_store.get_cache_file(damaged_backbones[0])
            raise StoreError(
                f"{damaged_file} is damaged, and pruning would delete the data needed to rebuild it. "
                "Run `cocktail features` first, or remove that file."
            )
        signature_shards = feature_store.list_signature_shards()
        # Until an annotation has a pixel hash, only its signature identifies the image after an edit.
        annotations = read_annotations(feature_store.annotation_file)
        annotated_hashes = {annotation.hash for annotation in annotations if not annotation.pixel_hash}
        used_hashes = annotated_hashes.union(*used_keys.values())
        used_keys |= {shards.directory: used_hashes for shards in signature_shards}
        for shards in (*feature_store.list_embedding_shards(), *signature_shards):
            shards.find_missing_keys((), progress)  # Deletes damaged shards as a side effect.
            shards.prune_except(used_keys.get(shards.directory, set()))
            if shards.directory.is_dir() and not any(shards.directory.iterdir()):
                shards.directory.rmdir()
        kept_backbones = {
            entry.backbone for entry in entries if entry.precision == "int8" or entry.state == "unlabelled"
        }
        for model_directory in feature_store.list_int8_directories():
            backbone = model_directory.name.rpartition("-")[0]
            if backbone not in kept_backbones:
                remove_model(model_directory)
        manifest = feature_store.load_manifest(SILENT)
        feature_store.save_manifest(replace(manifest, unfinished_backbones=[]), progress)
    return inspect_store(store, progress)
