"""Images that are not statistically independent: members of one group, and duplicates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featurestore.base.components import find_connected_components, find_equal_key_pairs
from featurestore.base.splits import find_leaked_indices
from featurestore.dataset.records import ImageRecord
from featurestore.images.find import escape_path


@dataclass(frozen=True)
class Leak:
    """A held-out image that cannot be evaluated as unseen data."""

    photo: ImageRecord
    original: ImageRecord  # Its duplicate in an earlier split, or else a member of its group in that split.

    @property
    def is_duplicate(self) -> bool:
        """Whether the two images are duplicates, and not only members of one group."""
        return self.photo.identity == self.original.identity

    def to_dict(self) -> dict[str, str]:
        """Return the leak as a JSON object."""
        return {
            "path": escape_path(self.photo.path),
            "split": self.photo.split,
            "like": escape_path(self.original.path),
        }


def compute_group_ids(images: Sequence[ImageRecord]) -> np.ndarray:
    """Return component IDs `[N]`, equal for images that groups or duplicates connect, even indirectly."""
    pairs = find_equal_key_pairs((image.group for image in images), (image.identity for image in images))
    return find_connected_components(len(images), pairs)


def find_leaks(images: Sequence[ImageRecord]) -> list[Leak]:
    """Return a leak for each image that is connected to an earlier split by a duplicate or a group."""
    splits = [image.split for image in images]
    original_by_index = find_leaked_indices(compute_group_ids(images).tolist(), splits)
    original_by_index |= find_leaked_indices([image.identity for image in images], splits)
    return [Leak(images[index], images[original]) for index, original in original_by_index.items()]
