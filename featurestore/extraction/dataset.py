"""The images of an extraction run: which are readable, which are duplicates, and their splits."""

from collections.abc import Sequence
from functools import cached_property

from featurestore.base.labels import CLASS
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.classes import warn_about_skipped_classes
from featurestore.dataset.duplicates import mark_duplicates
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile
from featurestore.dataset.splits import MAX_PINNED_IMAGE_COUNT, select_pinned_train_images
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.embed import FeatureExtractor
from featurestore.images.find import escape_path
from featurestore.store.cache import compute_records_digest
from featurestore.store.cache_updater import CacheUpdater
from featurestore.store.directory import Store
from featurestore.store.manifest import DataOptions
from featurestore.store.splits import assign_and_save_splits, load_saved_splits


class HashedDataset:
    """A dataset whose images have content hashes. An image counts as readable until decoding it fails.

    Args:
        listing: The images, with their hashes.
        options: The options that define the dataset.
        store: The store that saves the splits. The caller holds its write lock.
        caches: The store's caches.
        extractor: Decodes the images, and records the failures.
        progress: Receives the cause of an error that a silent pass raises.
    """

    def __init__(
        self,
        listing: Listing,
        options: DataOptions,
        *,
        store: Store,
        caches: CacheUpdater,
        extractor: FeatureExtractor,
        progress: Progress,
    ) -> None:
        self.listing = listing
        self.listing_digest = compute_records_digest(listing.images)
        self.options = options
        self.is_labelled = listing.is_labelled
        self.task = listing.task
        self._store = store
        self._caches = caches
        self._extractor = extractor
        self._progress = progress

    @cached_property
    def images_with_splits(self) -> list[ImageRecord]:
        """The images with splits assigned before they are embedded, which means decoding them twice."""
        return self.assign_splits(SILENT)

    def assign_splits(self, notice_progress: Progress) -> list[ImageRecord]:
        """Return the readable images with duplicates marked and splits assigned."""
        matches = self._extractor.find_duplicates(notice_progress)
        images = self.filter_readable(self.listing.images)
        if self.task == CLASS:
            # The check below raises for fewer than two classes, so report the cause even in a silent pass.
            has_too_few_classes = len({image.label for image in images}) < 2
            progress = self._progress if has_too_few_classes else notice_progress
            warn_about_skipped_classes(self.listing.images, images, self.list_undecodable_files(), progress)
        TARGETS[self.task].check_labels(images, self._extractor.data_directory)
        images = mark_duplicates(images, matches, notice_progress, self.task)
        return assign_and_save_splits(
            images,
            test_fraction=self.options.test_fraction,
            store=self._store,
            caches=self._caches,
            progress=notice_progress,
            task=self.task,
        )

    def mark_duplicates(self, images: Sequence[ImageRecord]) -> list[ImageRecord]:
        """Return the readable `images` with duplicates marked. They are this dataset's, with any labels."""
        matches = self._extractor.find_duplicates(SILENT)
        return mark_duplicates(self.filter_readable(images), matches, SILENT, self.task)

    def list_precision_check_images(self, requested_precision: str) -> list[ImageRecord]:
        """Return images whose training subset the precision check may use.

        `precision="auto"` needs so few that they can usually be found without splitting the dataset.
        """
        images = self.listing.images
        if not self.is_labelled:
            return images
        previous_splits = load_saved_splits(images, self.options.test_fraction, self._store, self._caches)
        training_images = select_pinned_train_images(images, previous_splits)
        if len(training_images) == MAX_PINNED_IMAGE_COUNT and requested_precision != "int8":
            return training_images
        return self.images_with_splits

    def list_undecodable_files(self) -> list[SkippedFile]:
        """Return the files that have failed to decode so far, each with its error message."""
        errors = self._extractor.decode_errors
        return [
            SkippedFile(escape_path(image.path), errors[image.hash])
            for image in self.listing.images
            if image.hash in errors
        ]

    def filter_readable(self, images: Sequence[ImageRecord]) -> list[ImageRecord]:
        """Return `images` without those that have failed to decode so far."""
        return [image for image in images if image.hash not in self._extractor.decode_errors]
