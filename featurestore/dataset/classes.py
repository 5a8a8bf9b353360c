"""Display names for classes, and the errors and warnings for a dataset's set of classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress, format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.records import ImageRecord, SkippedFile
from featurestore.images.find import escape_path

_NUMERIC_PREFIX_PATTERN = re.compile(r"^(?:n\d{8}[-_]|\d+[.]\s*|0\d+[-_ ])(?=[^\W\d])")
_MISSING_CLASS_CONSEQUENCES = {
    "train": "They cannot be learned, and their images count as errors.",
    "valid": "They are learned, but may not count towards model selection.",
    "test": "The test accuracy does not cover them.",
}


def get_display_names(classes: Sequence[str]) -> dict[str, str]:
    """Return each class's display name, such as `Toy terrier` for `n02085620-Toy_terrier`.

    Classes whose display names would collide keep their exact names.
    """
    names = {label: _NUMERIC_PREFIX_PATTERN.sub("", label).replace("_", " ") for label in classes}
    name_counts = Counter(names.values())
    return {label: name if name_counts[name] == 1 else label for label, name in names.items()}


def check_classes(images: Sequence[ImageRecord], data_directory: Path, min_class_count: int = 2) -> None:
    """Raise `DataError` if `images` have too few classes, or spell a class differently between splits.

    Training needs a `min_class_count` of 2, and evaluation needs 1.
    """
    classes = {image.label for image in images}
    if not classes:
        raise DataError(
            f"{data_directory} contains no readable labelled image. Pass a directory of class directories."
        )
    if classes == {""}:
        raise DataError(
            f"{data_directory} has images but no class directories. Put each class in its own directory, "
            "label them with `cocktail label`, or pass a label table with ",
            Argument("labels"),
        )
    if len(classes) < min_class_count:
        (only_class,) = classes
        raise DataError(
            f"{data_directory} contains one class, {only_class!r}, and a classifier needs two or more. "
            "Pass the parent of the class directories, or add a class."
        )
    if min_class_count <= 1:
        return
    train_classes = {image.label for image in images if image.split in ("train", "")}
    if len(train_classes) == 1:
        missing_classes = format_examples(sort_classes(classes - train_classes))
        raise DataError(
            f"The training split of {data_directory} contains one class, {min(train_classes)!r}, "
            f"and a classifier needs two or more. Move some images of {missing_classes} into it."
        )
    for first, *others in _group_case_variants(classes):
        splits = {name: {image.split for image in images if image.label == name} for name in (first, *others)}
        for other in others:
            if splits[first].isdisjoint(splits[other]):
                raise DataError(
                    f"The class {first!a} is spelled {other!a} in another split of {data_directory}. "
                    "Use the same spelling in every split."
                )


def build_no_readable_images_error(data_directory: Path, skipped: Sequence[SkippedFile]) -> DataError:
    """Return the error for a dataset with no readable image, with the two most common reasons."""
    first_path_by_reason = {file.reason: file.path for file in reversed(skipped)}
    reason_counts = Counter(file.reason for file in skipped)
    examples = [f"{first_path_by_reason[reason]}: {reason}." for reason, _ in reason_counts.most_common(2)]
    return DataError(f"No image in {data_directory} can be read. {' '.join(examples)}")


def warn_about_skipped_classes(
    all_images: Sequence[ImageRecord],
    kept_images: Sequence[ImageRecord],
    skipped: Sequence[SkippedFile],
    progress: Progress,
) -> None:
    """Warn about the classes whose images were all skipped."""
    if len(kept_images) >= len(all_images):
        return
    kept_classes = {image.label for image in kept_images}
    example_paths = {
        image.label: escape_path(image.path) for image in all_images if image.label not in kept_classes
    }
    if not example_paths:
        return
    reasons = {file.path: file.reason for file in skipped}
    path = min(example_paths.values())
    if path in reasons:
        classes = format_examples(sort_classes(example_paths))
        progress.notice(f"Classes with no readable image: {classes}. {path}: {reasons[path]}.")


def warn_about_classes(images: Sequence[ImageRecord], progress: Progress) -> None:
    """Warn about case variants, classes missing from a split, and identical images with different labels.

    Call it after the splits are assigned.
    """
    classes = sort_classes(image.label for image in images)
    warn_about_case_variants(classes, progress)
    present = {(image.label, image.split) for image in images}
    for split, consequence in _MISSING_CLASS_CONSEQUENCES.items():
        missing_classes = [label for label in classes if (label, split) not in present]
        # Without a test split, every class is evaluated by cross-validation.
        if missing_classes and (split != "test" or missing_classes != classes):
            progress.notice(
                f"Classes with no {split} image: {format_examples(missing_classes)}. {consequence}"
            )
    first_image_by_hash: dict[str, ImageRecord] = {}
    conflicts = []
    for image in images:
        first_image = first_image_by_hash.setdefault(image.hash, image)
        if first_image.label != image.label:
            conflicts.append(f"{first_image.path} = {image.path}")
    if conflicts:
        progress.notice(
            f"Identical images are in different classes, and are kept: {format_examples(conflicts)}."
        )


def warn_about_case_variants(classes: Iterable[str], progress: Progress) -> None:
    """Warn about classes whose names are equal after `normalise_class_name`."""
    for names in _group_case_variants(classes):
        progress.notice(
            f"{' and '.join(map(ascii, names))} are separate classes. To merge them, give them the same name."
        )


def normalise_class_name(name: str) -> str:
    """Return a key that ignores letter case, surrounding whitespace and Unicode normal form."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _group_case_variants(classes: Iterable[str]) -> list[list[str]]:
    names_by_key = defaultdict(list)
    for name in sorted(classes):
        names_by_key[normalise_class_name(name)].append(name)
    return [names for names in names_by_key.values() if len(names) > 1]
