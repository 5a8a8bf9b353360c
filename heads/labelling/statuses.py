"""Counting and listing a collection's images by label, or by the reason why they have none."""

from collections import Counter

from featurestore.dataset.annotations import EXCLUDE, NONE, SKIP
from heads.labelling.annotation_store import AnnotationStore

UNLABELLED = "unlabelled"
STATUSES = NONE, EXCLUDE, SKIP, UNLABELLED


def get_status(annotation_store: AnnotationStore, index: int) -> str:
    """Return why the image has no label, as one of `STATUSES`, or "" if it has one."""
    if annotation_store.labels[index]:
        return ""
    annotation = annotation_store.question_annotations.get(index)
    return annotation.decision if annotation and annotation.decision in STATUSES else UNLABELLED


def count_statuses(annotation_store: AnnotationStore) -> dict[str, int]:
    """Return the number of images with each of `STATUSES`."""
    counts = Counter(
        get_status(annotation_store, index) for index in annotation_store.question_annotations if index >= 0
    )
    counts[UNLABELLED] = annotation_store.labels.count("") - counts[NONE] - counts[EXCLUDE] - counts[SKIP]
    return {status: counts[status] for status in STATUSES}


def list_image_indices(annotation_store: AnnotationStore, label: str, status: str) -> list[int]:
    """Return the indices of the images with this `label` and `status`, most recently annotated first."""
    labels = annotation_store.labels
    order = dict.fromkeys([*reversed(annotation_store.question_annotations), *range(len(labels))])
    return [
        index
        for index in order
        if index >= 0 and labels[index] == label and get_status(annotation_store, index) == status
    ]
