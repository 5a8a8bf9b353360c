"""Convert a store's images and features to the arrays and costs that the search takes."""

from collections.abc import Mapping, Sequence

import numpy as np

from featurestore.base.errors import StoreError
from featurestore.base.labels import CLASS
from featurestore.images.find import escape_path
from featurestore.store.cache import CacheMetadata
from featurestore.store.join import Features
from heads.models.examples import Examples
from heads.models.tasks import create_task
from heads.search.costs import BackboneCost

MAX_CLASSES = 5000  # One class per image indicates a labelling mistake, and would take hours to search.


def build_examples(features: Features) -> Examples:
    """Return `features` as arrays, with the labels encoded for the task that the train split defines.

    Raises:
        StoreError: If the train split has too few or too many classes.
    """
    images = features.photos
    train_labels = [image.label for image in images if image.split == "train"]
    task = create_task(features.task if train_labels else CLASS, train_labels)
    min_output_count = 2 if task.exclusive else 1
    if task.output_count < min_output_count:
        raise StoreError(
            "The train split has fewer than two classes, or no labels. "
            "Add images, and run `cocktail features`."
        )
    if task.output_count > MAX_CLASSES:
        raise StoreError(
            f"There are {task.output_count:,} classes, and the limit is {MAX_CLASSES:,}. Check the labels."
        )
    records = [(image.label, image.split, image.group, image.identity) for image in images]
    labels, splits, groups, identities = np.array(records, object).T
    block_offsets = {
        backbone: origin.recipe.block_offsets
        for backbone, origin in features.origins.items()
        if len(origin.recipe.block_offsets) > 2
    }
    prompt_embeddings = _collect_prompt_embeddings(features.origins, task.classes)
    y = task.encode_labels(labels)
    return Examples(
        task=task,
        y=y,
        features=features.arrays,
        splits=splits,
        groups=groups,
        duplicate_keys=identities,
        augmentations=features.augmentations,
        block_offsets=block_offsets,
        class_embeddings=prompt_embeddings,
    )


def _collect_prompt_embeddings(
    origins: Mapping[str, CacheMetadata], classes: Sequence[str]
) -> dict[str, np.ndarray]:
    """Return `[classes, width]` text embeddings for each backbone that has one for every class."""
    embeddings = {}
    for backbone, origin in origins.items():
        prompts = origin.class_prompts
        if not prompts:
            continue
        class_names = list(map(escape_path, classes))
        index_by_class = {class_name: index for index, class_name in enumerate(prompts.texts)}
        if index_by_class.keys() >= set(class_names):
            embeddings[backbone] = prompts.embeddings[
                [index_by_class[class_name] for class_name in class_names]
            ]
    return embeddings


def get_backbone_cost(origin: CacheMetadata) -> BackboneCost:
    """Return the cost of the backbone that produced a cache."""
    recipe = origin.recipe
    catalogue_entry = recipe.catalogue_entry
    prior_rank = catalogue_entry.prior_rank if catalogue_entry else 0
    depths = tuple(block / recipe.blocks[-1] for block in recipe.blocks) if recipe.can_be_truncated else ()
    return BackboneCost(origin.cost_ms, recipe.megabytes, prior_rank, depths)
