"""Inferring classes and splits from directory names."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress, format_examples
from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile, get_split_prefix, parse_split_name
from featurestore.images.find import escape_path

# Generic directory names, which are not classes.
_CONTAINER_PATTERN = re.compile(r"(image|img|photo|picture|jpe?g|png)s?|jpegimages", re.IGNORECASE)
_UNLABELLED_PATTERN = re.compile(r"_*((un|not?[ _-]?)label+(ed|s)?([ _-]\w+)?|unsorted)_*", re.IGNORECASE)
# Directories have the same subdirectories if this fraction of all (parent, child) combinations exists.
_MIN_SHARED_SUBDIRECTORY_FRACTION = 0.75
# With fewer directories above the classes, those are variants or parts of the dataset, and not subjects.
_MIN_GROUP_COUNT = 8


@dataclass(frozen=True)
class ImageDirectory:
    """A directory that directly contains images.

    Attributes:
        paths: Its images, relative to the data directory.
        names: Its path components below the data directory, without split and container directories.
        split: The split that its path implies, or "".
        split_directory: The name of the path component that implies `split`.
    """

    paths: list[str]
    names: tuple[str, ...]
    split: str = ""
    split_directory: str = ""


def find_image_directories(
    paths: Iterable[str], data_directory: Path, strict: bool = True
) -> list[ImageDirectory]:
    """Group image `paths` by directory, and infer each directory's split.

    A directory that could be either a class or a split raises `DataError` if `strict`, and is otherwise
    treated as a split.
    """
    paths_by_directory = defaultdict(list)
    for path in paths:
        paths_by_directory[path.rpartition("/")[0]].append(path)
    directories = [
        ImageDirectory(image_paths, tuple(parent.split("/")) if parent else ())
        for parent, image_paths in paths_by_directory.items()
    ]
    return _strip_containers(_infer_splits(directories, data_directory, strict))


def _infer_splits(
    directories: list[ImageDirectory], data_directory: Path, strict: bool
) -> list[ImageDirectory]:
    """Return `directories` with their splits, taken from the top level or else from a deeper one."""
    top_names = _list_names(directories, depth=0)
    split_by_name = {name: split for name in top_names if (split := parse_split_name(name))}
    are_all_splits = len(split_by_name) == len(top_names)
    prefixes = set(map(get_split_prefix, split_by_name))
    if are_all_splits and len(prefixes) > 1 and all(prefixes):
        if len(set(split_by_name.values())) == 1:  # Such as `positive_test` and `negative_test`.
            return directories
        if all(len(directory.names) < 2 for directory in directories):  # Such as `cat_train` and `dog_test`.
            return [_parse_class_and_split(directory, split_by_name) for directory in directories]

    # A `train` that directly contains images, beside directories that are not splits, may be a class.
    parent_names = {directory.names[0] for directory in directories if len(directory.names) > 1}
    split_parents = parent_names & split_by_name.keys()
    if not (split_parents or (split_by_name and (are_all_splits or not strict))):
        return _infer_nested_splits(directories, data_directory, strict)
    other_names = [name for name in top_names if name not in split_by_name]
    has_direct_images = any(
        len(directory.names) == 1 and directory.names[0] in split_parents for directory in directories
    )
    if strict and len(split_parents) == 1 and other_names and (len(other_names) > 1 or has_direct_images):
        raise DataError(
            f"In {data_directory}, {min(split_parents)} could be a split, "
            f"or a class like {format_examples(other_names)}. "
            "Move the others out if it is a split, or rename it if it is a class."
        )
    return [_extract_split(directory, depth=0) for directory in directories]


def _infer_nested_splits(
    directories: list[ImageDirectory], data_directory: Path, strict: bool
) -> list[ImageDirectory]:
    """Return `directories` with splits from below the top level, or unchanged if there are none."""
    top_count = len(_list_names(directories, depth=0))
    for depth in range(1, max(len(directory.names) for directory in directories)):
        image_counts = Counter[str | None]()  # By split.
        parents = set()
        split_parents = set()
        for directory in directories:
            split = None
            if len(directory.names) > depth:
                split = parse_split_name(directory.names[depth])
                parents.add(directory.names[:depth])
            if split:
                split_parents.add(directory.names[:depth])
            image_counts[split] += len(directory.paths)
        has_single_root = len(parents) == 1 and top_count == 1
        min_split_count = 1 if has_single_root else 2
        split_count = len(image_counts.keys() - {None})
        is_mostly_split = split_count >= min_split_count and 2 * image_counts[None] < image_counts.total()
        # The second condition covers a layout in which each class has only a `test/` subdirectory.
        if is_mostly_split or len(split_parents) > max(1, top_count / 2):
            if has_single_root:  # An archive that was extracted into its own directory.
                stripped = [replace(directory, names=directory.names[depth:]) for directory in directories]
                return _infer_splits(stripped, data_directory, strict)
            extracted = [_extract_split(directory, depth) for directory in directories]
            return [replace(directory, split=directory.split or "train") for directory in extracted]
    return directories


def _parse_class_and_split(directory: ImageDirectory, split_by_name: dict[str, str]) -> ImageDirectory:
    """Turn a name such as `cat_train` into the class `cat` and the split `train`."""
    if not directory.names:
        return directory
    name = directory.names[0]
    return ImageDirectory(directory.paths, (get_split_prefix(name),), split_by_name[name], name)


def _extract_split(directory: ImageDirectory, depth: int) -> ImageDirectory:
    """Move the path component at `depth` from `names` to `split`, if it names a split."""
    names = directory.names
    split = parse_split_name(names[depth]) if len(names) > depth else None
    if not split:
        return directory
    return ImageDirectory(directory.paths, names[:depth] + names[depth + 1 :], split, names[depth])


def _strip_containers(directories: list[ImageDirectory]) -> list[ImageDirectory]:
    """Remove path components that only wrap images: a sole `images/`, or the second of `train/train/`."""
    directories_by_split = defaultdict(list)
    for directory in directories:
        directories_by_split[directory.split_directory].append(directory)
    class_names = set()
    for members in directories_by_split.values():
        names = _list_names(members, depth=0)
        if len(names) > 1:
            class_names.update(names)
    stripped = []
    for members in directories_by_split.values():
        name, *sibling_names = _list_names(members, depth=0) or [""]
        is_generic = _CONTAINER_PATTERN.fullmatch(name) or parse_split_name(name) == members[0].split
        if is_generic and not sibling_names and name not in class_names:
            stripped += [replace(directory, names=directory.names[1:]) for directory in members]
        else:
            stripped += members
    return stripped


def _list_names(directories: Iterable[ImageDirectory], depth: int) -> list[str]:
    """Return the distinct path components at `depth`, sorted."""
    return sorted({directory.names[depth] for directory in directories if len(directory.names) > depth})


def label_by_directories(
    directories: list[ImageDirectory], data_directory: Path, level: int | None, progress: Progress
) -> Listing:
    """Return a listing in which each image's class is a directory name.

    Args:
        directories: The result of `find_image_directories`.
        data_directory: The dataset's root, for messages.
        level: The level of the class directories, from 1, not counting split directories. None uses the
            first level, drops unlabelled directories, and rejects an ambiguous layout.
        progress: Receives a warning for each directory that is dropped.
    """
    if level is None:
        directories = _drop_unlabelled_directories(directories, progress)
        _check_class_level_is_unambiguous(directories, data_directory)
    depth = (level or 1) - 1
    if not any(len(directory.names) > depth for directory in directories):
        if level:
            raise DataError(
                f"No image in {data_directory} is {level} directories deep. Lower ", Argument("classes_from")
            )
        return build_unlabelled_listing(directories)
    parent_count = len({directory.names[:depth] for directory in directories})
    are_parents_groups = parent_count >= _MIN_GROUP_COUNT
    images = []
    skipped = []
    for directory in directories:
        if len(directory.names) <= depth:
            skipped += [
                SkippedFile(escape_path(path), "not in a class directory") for path in directory.paths
            ]
            continue
        label = sys.intern(escape_path(directory.names[depth]))
        group = escape_path("/".join(directory.names[:depth])) if are_parents_groups else ""
        images += [ImageRecord(path, label, directory.split, group) for path in directory.paths]
    example = escape_path(images[len(images) // 2].path)
    origins = {"labels": f"directory level {depth + 1}, as in {example}"} | describe_split_directories(
        directories
    )
    if are_parents_groups:
        origins["groups"] = "the parent directories of the classes"
    elif parent_count > 1 and (grouped_images := _group_by_file_stem(images)):
        images = grouped_images
        origins["groups"] = "file names that recur within a class"
    return Listing(images, skipped, origins=origins)


def build_unlabelled_listing(directories: list[ImageDirectory]) -> Listing:
    """Return a listing of the images in `directories`, with splits and no labels."""
    images = [ImageRecord(path, "", directory.split) for directory in directories for path in directory.paths]
    return Listing(images, origins=describe_split_directories(directories))


def describe_split_directories(directories: Iterable[ImageDirectory]) -> dict[str, str]:
    """Return the entry of `Listing.origins` that names the split directories, if there are any."""
    names = {
        f"{escape_path(directory.split_directory)}/" for directory in directories if directory.split_directory
    }
    return {"splits": f"the directories {format_examples(sorted(names), max_count=4)}"} if names else {}


def _group_by_file_stem(images: list[ImageRecord]) -> list[ImageRecord] | None:
    """Group variants such as `colour/fern/1.jpg` and `grey/fern/1.jpg`. Return None if few stems recur."""
    # Each user-defined split may number its images from 1, so a stem groups images only within a split.
    keys = [
        escape_path(str(PurePosixPath(image.split, image.label, PurePosixPath(image.path).stem)))
        for image in images
    ]
    if 4 * len(set(keys)) > 3 * len(keys):
        return None
    return [replace(image, group=key) for image, key in zip(images, keys, strict=True)]


def _drop_unlabelled_directories(
    directories: list[ImageDirectory], progress: Progress
) -> list[ImageDirectory]:
    """Drop directories that are neither a class nor a split, or that hold a split's unsorted images."""
    if not any(directory.names for directory in directories):
        return directories
    has_splits = any(directory.split for directory in directories)
    classes_by_split: dict[str, set[str]] = defaultdict(set)
    for directory in directories:
        classes_by_split[directory.split_directory].update(map(normalise_class_name, directory.names[:1]))
    train_names = {directory.split_directory for directory in directories if directory.split == "train"}
    train_classes = {label for name in train_names for label in classes_by_split[name]}

    def is_unlabelled(directory: ImageDirectory) -> bool:
        top_name = directory.names[0] if directory.names else ""
        if _UNLABELLED_PATTERN.fullmatch(top_name):
            return True
        if not has_splits:
            is_split_name = bool(parse_split_name(top_name)) and not get_split_prefix(top_name)
            return is_split_name and top_name.lower() not in ("train", "training")
        if not directory.split:
            return bool(top_name)
        classes = classes_by_split[directory.split_directory]
        if not classes:
            return True
        # Keras' loaders need a class directory, so unlabelled images are often in a sole `test/unknown/`.
        is_sole_held_out_class = directory.split != "train" and len(classes) == 1
        return is_sole_held_out_class and bool(train_classes) and train_classes.isdisjoint(classes)

    kept = []
    dropped_counts = Counter[str]()
    for directory in directories:
        if is_unlabelled(directory):
            dropped_counts[directory.split_directory or directory.names[0]] += len(directory.paths)
        else:
            kept.append(directory)
    if not any(directory.names for directory in kept):
        return [replace(directory, names=()) for directory in directories]
    for name, count in dropped_counts.items():
        progress.notice(f"{escape_path(name)}/ is not a labelled split or a class. Images excluded: {count}.")
    return kept


def _check_class_level_is_unambiguous(directories: list[ImageDirectory], data_directory: Path) -> None:
    """Raise `DataError` if either of two levels could be the classes: PATIENT/CLASS/ or CLASS/YEAR/."""
    pairs = {
        directory.names[:2]
        for directory in directories
        if len(directory.names) > 1 and not _CONTAINER_PATTERN.fullmatch(directory.names[1])
    }
    top_names = _list_names(directories, depth=0)
    child_names = sorted({child for _, child in pairs})
    all_have_children = len({parent for parent, _ in pairs}) == len(top_names)
    if not all_have_children or len(top_names) < 2 or len(child_names) < 2:
        return
    are_children_shared = len(pairs) >= _MIN_SHARED_SUBDIRECTORY_FRACTION * len(top_names) * len(child_names)
    if are_children_shared or 2 * len(child_names) < len(top_names):
        raise DataError(
            f"The directories in {data_directory} have the same subdirectories, "
            "so either level could be the classes. Pass ",
            Argument("classes_from", 1),
            f" for {format_examples(list(map(escape_path, top_names)))}, or ",
            Argument("classes_from", 2),
            f" for {format_examples(list(map(escape_path, child_names)))}.",
        )
