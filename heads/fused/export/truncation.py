"""Truncating backbones whose final layers the head does not use."""

from dataclasses import replace

from msgspec import structs

from featurestore.store.join import Features
from heads.models.head import Head


def truncate_backbones(head: Head, features: Features) -> tuple[Head, Features]:
    """Return `head` and `features` as they would be if truncated backbones had computed the features."""
    block_offsets = dict(head.block_offsets)
    arrays = dict(features.arrays)
    origins = dict(features.origins)
    for name, (start, *block_ends) in head.block_offsets.items():
        # A head that starts at column 0 uses the backbone's final output.
        if start and origins[name].recipe.can_be_truncated:
            truncated_recipe = origins[name].recipe.truncate_blocks(len(block_ends))
            block_offsets[name] = (0, *(end - start for end in block_ends))
            arrays[name] = arrays[name][:, start : block_ends[-1]]
            origins[name] = replace(origins[name], recipe=truncated_recipe, class_prompts=None)
    return structs.replace(head, block_offsets=block_offsets), replace(
        features, arrays=arrays, origins=origins, augmentations={}
    )
