"""Summarises a finished extraction run."""

from collections import Counter

from featurestore.base.splits import SPLITS
from featurestore.dataset.classes import build_no_readable_images_error
from featurestore.dataset.groups import find_leaks
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.embedding import EmbeddedBackbones
from featurestore.extraction.run import Extraction


def build_summary(embedded: EmbeddedBackbones, images: list[ImageRecord] | None = None) -> Extraction:
    """Return the run's result for `images`, which default to all the readable images.

    Raises:
        DataError: If no image is readable.
    """
    run = embedded.run
    dataset = run.dataset
    images = images or dataset.filter_readable(dataset.listing.images)
    skipped = dataset.listing.skipped + dataset.list_undecodable_files()
    if not images:
        raise build_no_readable_images_error(run.extractor.data_directory, skipped)
    split_counts = Counter(image.split for image in images if image.label)
    duplicate_set_sizes = Counter(image.copies for image in images if image.copies)
    augmentation_count = run.manifest_updater.manifest.augmentation_count or 0
    return Extraction(
        images=len(images),
        classes=len(TARGETS[dataset.task].count_labels(image.label for image in images)),
        splits={name: split_counts[name] for name in SPLITS},
        computed={
            recipe.backbone: run.extractor.computed_counts[recipe.backbone] for recipe in embedded.recipes
        },
        skipped=sorted(skipped, key=lambda file: file.path),
        unavailable=embedded.unavailable_backbones,
        engine=run.extractor.engine_description,
        precisions={recipe.backbone: recipe.precision for recipe in embedded.recipes},
        views=augmentation_count if dataset.is_labelled else 0,
        task=dataset.task if dataset.is_labelled else None,
        copies=sum(size - 1 for size in duplicate_set_sizes.values()),
        leaks=find_leaks([image for image in images if image.split and (image.copies or image.group)]),
    )
