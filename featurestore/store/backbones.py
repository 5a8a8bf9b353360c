"""The backbones that a store has features for, and those that it has saved for the next run."""

from contextlib import suppress

from featurestore.backbones.names import format_backbone_argument
from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import CorruptFileError
from featurestore.base.progress import SILENT
from featurestore.store.cache import open_cache
from featurestore.store.directory import Store


def read_stored_recipes(store: Store) -> dict[str, Recipe]:
    """Return the recipe of each backbone that has a native cache, or embeddings pending for one, by name."""
    manifest = store.load_manifest(SILENT)
    cached_names = store.list_backbones()
    recipes = {
        name: Recipe.from_json(text)
        for name, text in manifest.recipes.items()
        if name in (*cached_names, *manifest.unfinished_backbones, *manifest.unlabelled_counts)
    }
    for name in cached_names:
        if name in manifest.unfinished_backbones:
            continue
        with suppress(CorruptFileError), open_cache(store.get_cache_file(name)) as cache:
            if cache.metadata:
                recipes[name] = cache.metadata.recipe
            else:
                recipes.pop(name, None)
    return recipes


def read_saved_backbones(store: Store) -> list[str]:
    """Return the latest `backbones` argument or, if none was saved, the names of the stored backbones."""
    if saved_names := store.load_manifest(SILENT).requested_backbones:
        return saved_names
    return sorted(format_backbone_argument(recipe) for recipe in read_stored_recipes(store).values())
