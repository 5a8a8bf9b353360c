"""Class labels from file names, as in `cat.0.jpg`."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.directories import ImageDirectory, describe_split_directories
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile
from featurestore.images.find import escape_path

# The alternatives match `12_cat`, then `cat.12` and `B52_12_aug`, then `cat12`.
_STEM_PATTERN = re.compile(r"\d+[._ -]+(\D+)|(.+?)[._ -]+\(?\d.*|(\D+?)\d+")
_CAMERA_PREFIX_PATTERN = re.compile(
    r"_?(img|image|dsc.?|pxl|dji|gopr|photo|pic|frame|screenshot|whatsapp image|p|\d+)", re.IGNORECASE
)


def _parse_class(path: str) -> str:
    """Return the class in the file name of `path`, or "" if it has none."""
    match = _STEM_PATTERN.fullmatch(path.rpartition("/")[2].rpartition(".")[0])
    label = escape_path(match[match.lastindex]).strip("._- ") if match and match.lastindex else ""
    return "" if label.lower() == "test" else sys.intern(label)


def label_by_file_names(directories: list[ImageDirectory], data_directory: Path) -> Listing:
    """Return a listing labelled from file names. Files whose names have no class are skipped."""
    images = [
        ImageRecord(path, _parse_class(path), directory.split)
        for directory in directories
        for path in directory.paths
    ]
    labelled_images = [image for image in images if image.label]
    if not labelled_images:
        example = escape_path(images[0].path)
        raise DataError(
            f"No file name in {data_directory} has a class and a number, like cat.0.jpg. Found: {example}."
        )
    skipped = [
        SkippedFile(escape_path(image.path), "its name has no class") for image in images if not image.label
    ]
    origins = {
        "labels": f"file names, as {labelled_images[0].label} from {escape_path(labelled_images[0].path)}"
    }
    origins |= describe_split_directories(
        directory for directory in directories if _parse_class(directory.paths[0])
    )
    return Listing(labelled_images, skipped, origins=origins)


def suggest_file_name_labels(paths: Iterable[str]) -> Message | None:
    """Return a hint to pass `classes_from="name"`, if most file names appear to contain classes."""
    counts = Counter(map(_parse_class, paths))
    classes = sort_classes(name for name in counts if name and not _CAMERA_PREFIX_PATTERN.fullmatch(name))
    labelled_count = sum(counts[name] for name in classes)
    if len(classes) < 2 or labelled_count < max(2 * len(classes), counts.total() / 2):
        return None
    return Message(
        f"To use the classes in their file names ({format_examples(classes)}), pass ",
        Argument("classes_from", "name"),
        ".",
    )
