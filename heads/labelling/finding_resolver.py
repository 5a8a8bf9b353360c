"""Resolves and reopens the audit's findings, by updating each annotation's `reviewed_findings`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from featurestore.base.errors import DataError
from featurestore.dataset.annotations import LABEL, Annotation, get_finding_id
from featurestore.dataset.records import ImageRecord
from heads.labelling.annotation_change import AnnotationChange

# An image's known labels by question: its class under "", or else `sea` or `no sea` under each tag.
Labels = Mapping[str, str]


def find_disagreements(first: Labels, second: Labels) -> list[str]:
    """Return the questions for which both images have a label, and those labels differ."""
    return sorted(question for question, label in first.items() if second.get(question, label) != label)


class FindingResolver:
    """Marks findings as reviewed. Its methods modify `annotations`, keyed by index in `images`, in place."""

    def __init__(
        self, images: Sequence[ImageRecord], get_labels: Callable[[int, Annotation | None], Labels]
    ) -> None:
        self._images = images
        self._get_labels = get_labels

    def resolve_findings(
        self, annotations: dict[int, Annotation], changes: Sequence[AnnotationChange]
    ) -> None:
        """Resolve the findings that a review's `changes` are about, after those have been applied.

        Raises:
            DataError: If both images of a pair are excluded.
        """
        relabelled = {change.image_index for change in changes if change.action == LABEL}
        for change in changes:
            if change.paired_index is None or change.image_index in relabelled:
                self._resolve_label_issue(annotations, change.image_index)
            if change.paired_index is not None:
                pair = change.image_index, change.paired_index
                if all(index in annotations and annotations[index].is_exclusion for index in pair):
                    raise DataError("The other image of this pair is already excluded. Keep one of the two.")
                self._resolve_pair(annotations, *pair, not relabelled.isdisjoint(pair))

    def _resolve_label_issue(self, annotations: dict[int, Annotation], index: int) -> None:
        """Record that a person has decided the image's label."""
        _set_reviewed(annotations, index, get_finding_id(), True)

    def _resolve_pair(
        self, annotations: dict[int, Annotation], index: int, other: int, was_relabelled: bool
    ) -> None:
        """Resolve the pair, unless one image `was_relabelled` and their labels still differ."""
        is_resolved = not (was_relabelled and self._compare_labels(annotations, index, other))
        _set_reviewed(annotations, index, get_finding_id(self._images[other]), is_resolved)

    def reopen_conflicts(self, annotations: dict[int, Annotation], index: int, previous: Labels) -> None:
        """Reopen the image's resolved pairs that conflict because its labels changed from `previous`."""
        current = self._get_labels(index, annotations[index])
        changed = {question for question, label in current.items() if previous.get(question) != label}
        if not changed:
            return
        for name in annotations[index].reviewed_findings:
            for other in self._indices_by_finding.get(name, ()):
                if changed.intersection(self._compare_labels(annotations, index, other)):
                    _set_reviewed(annotations, index, name, False)

    def _compare_labels(self, annotations: dict[int, Annotation], index: int, other: int) -> list[str]:
        labels = self._get_labels(index, annotations.get(index))
        other_labels = self._get_labels(other, annotations.get(other))
        return find_disagreements(labels, other_labels)

    @cached_property
    def _indices_by_finding(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, image in enumerate(self._images):
            indices.setdefault(get_finding_id(image), []).append(index)
        return indices


def _set_reviewed(annotations: dict[int, Annotation], index: int, finding: str, is_reviewed: bool) -> None:
    others = tuple(name for name in annotations[index].reviewed_findings if name != finding)
    annotations[index] = replace(
        annotations[index], reviewed_findings=(*others, finding) if is_reviewed else others
    )
