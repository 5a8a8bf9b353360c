"""Recomputes reduced-precision features in f32. The embeddings go to shards, and no cache changes."""

from contextlib import closing
from dataclasses import replace

from featurestore.base.errors import DataError
from featurestore.base.progress import Progress
from featurestore.extraction.embed import FeatureExtractor
from featurestore.store.cache import list_augmentation_keys
from featurestore.store.directory import Store
from featurestore.store.join import Features


def recompute_features_in_f32(store: Store, features: Features, engine: str, progress: Progress) -> Features:
    """Return `features` with every backbone's embeddings, including those of augmentations, in f32.

    Raises:
        DataError: If an image can no longer be read.
    """
    images = features.photos
    hashes = [image.hash for image in images]
    arrays = dict(features.arrays)
    origins = dict(features.origins)
    augmented_arrays = dict(features.augmentations)
    recipes = [
        origin.recipe.f32_recipe for origin in origins.values() if origin.recipe != origin.recipe.f32_recipe
    ]
    with (
        store.lock_for_writing(progress),
        closing(
            FeatureExtractor(
                store, features.data, images, decoding=features.decoding, engine=engine, progress=progress
            )
        ) as extractor,
    ):
        augmented_keys = {
            recipe: list_augmentation_keys(images, origins[recipe.backbone].augmentation_count)
            for recipe in recipes
        }
        keys_by_recipe = {recipe: hashes + augmented_keys[recipe] for recipe in recipes}
        extractor.compute_missing_embeddings(keys_by_recipe, "Computing features in f32")
        if extractor.decode_errors:
            image_hash, reason = next(iter(extractor.decode_errors.items()))
            file = features.data / extractor.paths_by_hash[image_hash]
            raise DataError(f"Cannot read {file} ({reason}). Run `cocktail fit` again.")
        for recipe in recipes:
            name = recipe.backbone
            arrays[name] = extractor.read_embeddings(recipe, hashes)
            origins[name] = replace(
                origins[name], recipe=recipe, cost_ms=store.get_shards(recipe).read_cost_ms()
            )
            if name in augmented_arrays:
                shape = augmented_arrays[name].shape
                augmented_arrays[name] = extractor.read_embeddings(recipe, augmented_keys[recipe]).reshape(
                    shape
                )
    return replace(features, arrays=arrays, origins=origins, augmentations=augmented_arrays)
