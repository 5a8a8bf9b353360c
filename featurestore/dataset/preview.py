"""A summary of how a dataset was read, shown before any long computation."""

from collections import Counter
from dataclasses import dataclass, field

from featurestore.base.splits import SPLITS
from featurestore.base.text import sort_classes
from featurestore.dataset.records import Listing, SkippedFile
from featurestore.dataset.targets import TARGETS

_MAX_DISPLAYED_REASONS = 3
_TITLE_BY_ROLE = {"labels": "Labels", "photos": "Images", "splits": "Splits", "groups": "Groups"}


@dataclass(frozen=True)
class Preview:
    """A summary of a dataset: the result of `preview_data`.

    Attributes:
        images: The number of images.
        classes: The number of classes or tags. 0 for regression, or if the images are unlabelled.
        counts: The number of images in each class or tag.
        splits: The number of images in each user-defined split. Missing splits are generated later.
        origins: A description of the source of the labels, splits, groups and image names.
        skipped: The files that are not used, each with `path` and `reason`.
        white: The white level of 16-bit files, or 0 if they use the full range.
        task: "class", "tags" or "number".
        labelled: The number of labelled images.
        summary: A description of the labels.
    """

    images: int
    classes: int
    counts: dict[str, int] = field(repr=False)
    splits: dict[str, int]
    origins: dict[str, str]
    skipped: list[SkippedFile] = field(repr=False)
    white: int
    task: str
    labelled: int
    summary: str = field(repr=False)

    @staticmethod
    def from_listing(listing: Listing) -> "Preview":
        """Return the preview of `listing`."""
        targets = TARGETS[listing.task]
        labels = [image.label for image in listing.images if image.label]
        class_counts = targets.count_labels(labels)
        split_counts = Counter(image.split for image in listing.images)
        return Preview(
            images=len(listing.images),
            classes=len(class_counts),
            counts={name: class_counts[name] for name in sort_classes(class_counts)},
            splits={split: split_counts[split] for split in SPLITS if split_counts[split]},
            origins=listing.origins,
            skipped=listing.skipped,
            white=listing.decoding.white_level,
            task=listing.task,
            labelled=len(labels),
            summary=targets.summarise_labels(labels) if labels else "",
        )

    def format_lines(self) -> list[str]:
        """Return the preview as lines of text."""
        label_summary = f" {self.summary}." if self.labelled else ", with no labels."
        lines = [f"Found {self.images} images{label_summary}"]
        if 0 < self.labelled < self.images:
            lines.append(f"  {self.images - self.labelled} of them have no label.")
        split_sizes = ", ".join(f"{count} {split}" for split, count in self.splits.items())
        for role, title in _TITLE_BY_ROLE.items():
            if origin := self.origins.get(role):
                suffix = f": {split_sizes}" if role == "splits" else ""
                lines.append(f"  {title} from {origin}{suffix}.")
        if self.labelled and "splits" not in self.origins:
            lines.append("  No splits are defined.")
        if self.white:
            lines.append(
                f"  16-bit files contain {self.white.bit_length()}-bit values, "
                f"so the white level is {self.white}."
            )
        skipped_by_reason: dict[str, list[SkippedFile]] = {}
        for file in self.skipped:
            key = "".join(filter(str.isalpha, file.reason))  # Reasons may differ only in a row number.
            skipped_by_reason.setdefault(key, []).append(file)
        largest_groups = sorted(skipped_by_reason.values(), key=len, reverse=True)[:_MAX_DISPLAYED_REASONS]
        for first, *others in largest_groups:
            suffix = f" and {len(others)} more" if others else ""
            lines.append(f"  Skipped {first.path}{suffix}: {first.reason}.")
        return lines
