"""Task-specific handling of labels: counting, stratification, formatting and validation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, NUMBER, TAGS, decode_tags
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress, format_examples
from featurestore.base.quantiles import compute_quantile_bins
from featurestore.base.text import sort_classes
from featurestore.dataset.classes import check_classes, warn_about_case_variants, warn_about_classes
from featurestore.dataset.records import ImageRecord

_MAX_DISPLAYED_CLASSES = 8


class ClassificationTargets:
    """The targets of single-label classification, and the base class for the other tasks."""

    _plural_noun = "classes"

    def count_labels(self, labels: Iterable[str]) -> Counter[str]:
        """Return the number of images in each class or tag."""
        return Counter(filter(None, labels))

    def compute_strata(self, labels: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return each label's strata, rarest first. Splits and samples preserve their proportions."""
        return {label: (label,) for label in labels}

    def format_label(self, label: str) -> str:
        """Return `label` formatted for display."""
        return label

    def summarise_labels(self, labels: Sequence[str]) -> str:
        """Return a description of `labels`, as a phrase that follows the image count."""
        counts = self.count_labels(labels)
        examples = format_examples(
            [f"{name} ({counts[name]})" for name in sort_classes(counts)], _MAX_DISPLAYED_CLASSES
        )
        return f"of {len(counts)} {self._plural_noun}: {examples}"

    def check_labels(
        self, images: Sequence[ImageRecord], data_directory: Path, min_class_count: int = 2
    ) -> None:
        """Raise `DataError` unless the labels suffice: `min_class_count` is 2 to train, and 1 to evaluate."""
        check_classes(images, data_directory, min_class_count)

    def warn_about_labels(self, images: Sequence[ImageRecord], progress: Progress) -> None:
        """Warn about labels that affect training or evaluation. Call it after the splits are assigned."""
        warn_about_classes(images, progress)


class MultiLabelTargets(ClassificationTargets):
    """The targets of multi-label classification."""

    _plural_noun = "tags"

    def count_labels(self, labels: Iterable[str]) -> Counter[str]:
        """Return the number of images in which each tag is present."""
        counts = Counter[str]()
        for label, image_count in Counter(labels).items():
            counts.update(dict.fromkeys(decode_tags(label)[0], image_count))
        return counts

    def compute_strata(self, labels: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return each label's tags, rarest first. A tag with one image cannot be split, and is omitted."""
        counts = self.count_labels(labels)
        shared = {label: [tag for tag in decode_tags(label)[0] if counts[tag] > 1] for label in set(labels)}
        return {label: tuple(sorted(tags, key=counts.__getitem__)) or ("",) for label, tags in shared.items()}

    def format_label(self, label: str) -> str:
        """Return the tags that are present, separated by commas."""
        return ", ".join(decode_tags(label)[0]) or "no tag"

    def check_labels(
        self, images: Sequence[ImageRecord], data_directory: Path, min_class_count: int = 2
    ) -> None:
        """Raise `DataError` without labels or, for training, without positive and negative examples."""
        train_labels = _get_train_labels(images, data_directory)
        if min_class_count <= 1:
            return
        train_counts = self.count_labels(train_labels)
        if not train_counts:
            raise DataError(f"No training image in {data_directory} has a tag. Check the table.")
        if len(self._find_tags_without_negatives(train_labels)) == len(train_counts):
            raise DataError(
                f"No training image in {data_directory} is a negative example of "
                f"{format_examples(sort_classes(train_counts))}. "
                "An empty cell in a tag's column means unknown: write 0 where the tag is absent."
            )

    def _find_tags_without_negatives(self, labels: Sequence[str]) -> list[str]:
        present = self.count_labels(labels)
        unknown = Counter(tag for label in labels for tag in decode_tags(label)[1])
        return sort_classes(tag for tag in present if present[tag] + unknown[tag] == len(labels))

    def warn_about_labels(self, images: Sequence[ImageRecord], progress: Progress) -> None:
        """Warn about case variants, and tags that cannot be learned or evaluated."""

        def warn_about_tags(tags: Iterable[str], description: str) -> None:
            if sorted_tags := sort_classes(tags):
                progress.notice(f"Tags {description}: {format_examples(sorted_tags)}.")

        counts = self.count_labels(image.label for image in images)
        train_labels = [image.label for image in images if image.split == "train"]
        test_counts = self.count_labels(image.label for image in images if image.split == "test")
        warn_about_case_variants(counts, progress)
        warn_about_tags(
            counts.keys() - self.count_labels(train_labels).keys(),
            "with no positive training image, which cannot be learned",
        )
        warn_about_tags(
            self._find_tags_without_negatives(train_labels),
            "with no negative training image, which will be predicted for every image",
        )
        if test_counts:
            warn_about_tags(
                counts.keys() - test_counts.keys(), "with no positive test image, which are not scored"
            )


class RegressionTargets(ClassificationTargets):
    """The targets of regression."""

    def count_labels(self, labels: Iterable[str]) -> Counter[str]:
        """Return no counts, since regression has no classes."""
        return Counter()

    def compute_strata(self, labels: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return each label's quantile bin."""
        values = np.array([float(label or 0) for label in labels])
        bin_indices = compute_quantile_bins(values)
        return {label: (f"range {index + 1}",) for label, index in zip(labels, bin_indices, strict=True)}

    def format_label(self, label: str) -> str:
        """Return the value with up to 10 significant digits."""
        return f"{float(label):.10g}"

    def summarise_labels(self, labels: Sequence[str]) -> str:
        """Return a phrase with the minimum, maximum and median."""
        minimum, median, maximum = np.quantile([float(label) for label in labels if label], [0, 0.5, 1])
        return f"with numeric labels: min {minimum:g}, median {median:g}, max {maximum:g}"

    def check_labels(
        self, images: Sequence[ImageRecord], data_directory: Path, min_class_count: int = 2
    ) -> None:
        """Raise `DataError` without labels or, for training, if the target is constant."""
        values = set(_get_train_labels(images, data_directory))
        if min_class_count > 1 and len(values) < min_class_count:
            raise DataError(
                f"Every training image in {data_directory} has the label {min(values)}. Check the table."
            )

    def warn_about_labels(self, images: Sequence[ImageRecord], progress: Progress) -> None:
        """Do nothing, since regression has no warnings about labels."""


def _get_train_labels(images: Sequence[ImageRecord], data_directory: Path) -> list[str]:
    """Return the labels of the images in train or without a split, or all labels if there are none."""
    if not any(image.label for image in images):
        raise DataError(
            f"No image in {data_directory} has a label. Pass a label table with ", Argument("labels")
        )
    train_labels = [image.label for image in images if image.split in ("train", "")]
    return train_labels or [image.label for image in images]


TARGETS = {CLASS: ClassificationTargets(), TAGS: MultiLabelTargets(), NUMBER: RegressionTargets()}
