"""The images to label, with the properties that do not depend on their annotations."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from featurestore.dataset.groups import compute_group_ids
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.splits import get_source_split

_MAX_RANDOM_SAMPLE_SIZE = 300  # This many images measure an accuracy of 90% to within 3.5 points.
_RANDOM_SAMPLE_FRACTION = 0.2


class ImageCollection:
    """Maps the images of a listing to rows of the feature matrix. Identical files share a row.

    Attributes:
        images: The listing's images.
        hashes: The content hash of each row.
        rows_by_hash: The row of each content hash.
        image_rows: The row of each image.
        image_indices: The index of each row's first image.
        random_rows: The rows of the random sample that measures accuracy, in the order to label them.
        is_test: Whether each row is in a test split.
        is_unreadable: Whether each row's image failed to decode.
        group_ids: Each row's group. Duplicates, and the images of a user-defined group, share an ID.
    """

    def __init__(self, images: Sequence[ImageRecord]) -> None:
        self.images = images
        # Sorting by the reversed hash gives an order that is independent of the random sample below.
        self.hashes = sorted({image.hash for image in images}, key=lambda image_hash: image_hash[::-1])
        self.rows_by_hash = {image_hash: row for row, image_hash in enumerate(self.hashes)}
        self.image_rows = np.array([self.rows_by_hash[image.hash] for image in images])
        self.image_indices = np.unique(self.image_rows, return_index=True)[1]
        # The random sample is reserved before any active selection, which would remove the hard images.
        # It takes the highest hashes, because the lowest are used for int8 calibration.
        row_count = len(self.hashes)
        sample_size = min(_MAX_RANDOM_SAMPLE_SIZE, int(_RANDOM_SAMPLE_FRACTION * row_count))
        sample_hashes = heapq.nlargest(sample_size, self.hashes)
        self.random_rows = np.array([self.rows_by_hash[image_hash] for image_hash in sample_hashes], int)
        self.is_test = np.zeros(row_count, bool)
        self.is_unreadable = np.zeros(row_count, bool)
        if get_source_split(images) != "test":
            self.mark_test_images(image.hash for image in images if image.split == "test")
        self.group_ids = compute_group_ids(images)[self.image_indices]

    def mark_test_images(self, hashes: Iterable[str]) -> None:
        """Mark the images with these `hashes` as test images. Unknown hashes are ignored."""
        self.is_test[
            [self.rows_by_hash[image_hash] for image_hash in hashes if image_hash in self.rows_by_hash]
        ] = True

    def update_groups(self, readable_images: Sequence[ImageRecord]) -> None:
        """Update `group_ids` and `is_unreadable` from all the readable images, with duplicates marked."""
        rows = [self.rows_by_hash[image.hash] for image in readable_images]
        self.group_ids[rows] = compute_group_ids(readable_images)
        self.is_unreadable = ~np.isin(np.arange(len(self.hashes)), rows)
