"""Detection of the groups, such as patients, that overlap with a model's training data."""

from collections.abc import Sequence
from dataclasses import dataclass

from featurestore.dataset.records import ImageRecord
from heads.fused.artifact.training_manifest import TrainingManifest


@dataclass(frozen=True)
class SeenGroups:
    """The groups that overlap with the training data, by their names in the evaluation data."""

    by_image: set[str]  # Each contains an image from a training or validation group.
    by_name: set[str]  # These only share a name with such a group, so they may be different subjects.


def find_seen_groups(
    images: Sequence[ImageRecord], manifests: Sequence[TrainingManifest], match_names: bool
) -> SeenGroups:
    """Return the groups of the hashed `images` that any of the `manifests` has in training or validation.

    Two tables may number unrelated groups identically. So names are compared only if `match_names` is
    true, and never with a training manifest that has most of the shared images under other group names.
    """
    grouped_images = [image for image in images if image.group]
    by_image: set[str] = set()
    by_name: set[str] = set()
    for manifest in manifests:
        by_image.update(image.group for image in grouped_images if manifest.has_seen_subject(image))
        if match_names and not _is_renumbered(grouped_images, manifest):
            by_name.update(filter(manifest.has_seen_group, {image.group for image in grouped_images}))
    return SeenGroups(by_image, by_name - by_image)


def _is_renumbered(images: Sequence[ImageRecord], manifest: TrainingManifest) -> bool:
    shared_images = [image for image in images if manifest.get_group(image)]
    renamed_count = sum(not manifest.has_same_group(image) for image in shared_images)
    return 2 * renamed_count > len(shared_images)
