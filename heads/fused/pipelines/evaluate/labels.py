"""Conversion of a dataset's labels to a model's spelling."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from featurestore.base.errors import DataError
from featurestore.base.labels import NUMBER, decode_tags, encode_tags
from featurestore.base.progress import Progress, format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from heads.models.tasks import AnyTask


def map_labels_to_classes(
    images: list[ImageRecord], task: AnyTask, model_name: str, progress: Progress
) -> list[ImageRecord]:
    """Return `images` with their labels spelled like the classes of `task`.

    Args:
        images: The labelled images.
        task: The model's task. For regression, the labels are unchanged.
        model_name: How messages refer to the model.
        progress: Receives a notice of the labels that the model lacks.

    Raises:
        DataError: If no label is a class of the model.
    """
    if task.kind == NUMBER:
        return images
    label_counts = TARGETS[task.kind].count_labels(image.label for image in images)
    class_by_label = _match_labels_to_classes(label_counts, task, model_name, progress)
    if task.exclusive:
        return [replace(image, label=class_by_label[image.label]) for image in images]
    tag_by_normalised_name = {normalise_class_name(name): name for name in task.classes}

    def respell_tags(label: str) -> str:
        present_tags, unknown_tags = decode_tags(label)
        return encode_tags(
            (class_by_label[tag] for tag in present_tags),
            (tag_by_normalised_name.get(normalise_class_name(tag), tag) for tag in unknown_tags),
        )

    return [replace(image, label=respell_tags(image.label)) for image in images]


def _match_labels_to_classes(
    labels: Collection[str], task: AnyTask, model_name: str, progress: Progress
) -> dict[str, str]:
    """Map each label to the only class that equals it up to case and Unicode form, or else to itself."""
    classes = task.classes
    classes_by_normalised_name = defaultdict(list)
    for name in classes:
        classes_by_normalised_name[normalise_class_name(name)].append(name)
    class_by_label = {}
    for label in labels:
        matches = classes_by_normalised_name[normalise_class_name(label)]
        class_by_label[label] = matches[0] if len(matches) == 1 else label

    mapped_labels = set(class_by_label.values())
    missing_classes = sort_classes(mapped_labels - set(classes))
    if mapped_labels.isdisjoint(classes):
        raise DataError(
            f"None of these labels ({format_examples(missing_classes)}) is a class of {model_name} "
            f"({format_examples(list(classes))}). "
            "Pass the parent of the class directories, and name them as in labels.txt."
        )
    if missing_classes:
        if task.exclusive:
            consequence = f"Classes that are missing from {model_name} count as errors"
        else:
            consequence = f"Tags that are missing from {model_name} are not scored"
        progress.notice(f"{consequence}: {format_examples(missing_classes)}.")
    return class_by_label
