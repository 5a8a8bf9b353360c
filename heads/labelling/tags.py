"""Multi-label annotation. Each tag is a separate question with two classes, such as `sea` and `no sea`."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from featurestore.base.labels import TAGS, decode_tags
from featurestore.base.text import sort_classes
from featurestore.dataset.annotations import (
    EXCLUDE,
    KEEP,
    LABEL,
    NONE,
    SKIP,
    Annotation,
    compute_annotated_labels,
    parse_tag_annotation,
)
from featurestore.dataset.targets import TARGETS
from featurestore.images.find import escape_path
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.finding_resolver import Labels


def format_tag_label(tag: str, is_present: bool) -> str:
    """Return the class name for the presence or absence of `tag`."""
    return tag if is_present else f"no {tag}"


class TagAnnotationStore(AnnotationStore):
    """An annotation store for tags, which presents one tag at a time as a binary classification.

    Attributes:
        tag: The tag that the current question is about.
        encoded_labels: Each image's label with all of its tags, as a cache encodes it.
    """

    tag = ""

    def select_tag(self, tag: str) -> None:
        """Make `tag` the current one, or the first tag if it does not exist. Each tab selects its own."""
        if tag != self.tag:
            self.tag = tag
            self.revision += 1
            self._project_onto_current_tag()

    def _update_labels(self, names: list[str]) -> None:
        self.encoded_labels = compute_annotated_labels(self._images, self.annotations, TAGS)
        self._tag_counts = TARGETS[TAGS].count_labels(self.encoded_labels)
        dataset_labels = {image.label for image in self._images}
        present_dataset_tags = {tag for label in dataset_labels for tag in decode_tags(label)[0]}
        self._known_tags = {*self._tag_counts, *present_dataset_tags}
        self.names = [*names, *sort_classes(self._tag_counts.keys() - set(names))]
        self._project_onto_current_tag()

    def _project_onto_current_tag(self) -> None:
        """Recompute `classes`, `labels` and `question_annotations` for the current tag."""
        if self.tag not in self.names:
            self.tag = self.names[0] if self.names else ""
        tag = self.tag
        self.classes = [format_tag_label(tag, True), format_tag_label(tag, False)] if tag else []

        def project_label(encoded_label: str) -> str:
            present_tags, unknown_tags = decode_tags(encoded_label)
            is_known = encoded_label and tag in self._known_tags and tag not in unknown_tags
            return format_tag_label(tag, tag in present_tags) if is_known else ""

        projected_labels = {
            encoded_label: project_label(encoded_label) for encoded_label in set(self.encoded_labels)
        }
        self.labels = [projected_labels[encoded_label] for encoded_label in self.encoded_labels]
        self.question_annotations = {}
        for index, annotation in self.annotations.items():
            if annotation.is_exclusion:
                self.question_annotations[index] = annotation
                continue
            values = parse_tag_annotation(annotation)
            if tag in values and index >= 0:
                label = "" if values[tag] is None else format_tag_label(tag, bool(values[tag]))
                self.question_annotations[index] = replace(
                    annotation, decision=LABEL if label else SKIP, label=label
                )
                self.labels[index] = label or self.labels[index]

    def count_labels(self) -> Counter[str]:
        """Return the number of images that have each tag."""
        return self._tag_counts

    def _map_labels_to_values(self, names: list[str]) -> dict[str, tuple[str, bool]]:
        """Return the tag and value that each label, such as `sea` or `no sea`, stands for."""
        return {
            format_tag_label(tag, value): (tag, value)
            for tag in (*names, self.tag)
            for value in (False, True)
        }

    def _get_valid_labels(self, names: list[str]) -> Collection[str]:
        return self._map_labels_to_values(names)

    @cached_property
    def _dataset_tags(self) -> set[str]:
        """The tags that the dataset's own labels mention."""
        labels = {image.label for image in self._images}
        return {tag for label in labels for tags in decode_tags(label) for tag in tags}

    def _get_dataset_values(self, index: int) -> dict[str, bool]:
        """Return whether the image has each tag that its label in the dataset decides."""
        if index < 0 or not self._images[index].label:
            return {}
        return _parse_values(self._images[index].label, self._dataset_tags)

    def _get_values(self, index: int, annotation: Annotation | None) -> dict[str, bool]:
        """Return whether the image has each known tag, even if `annotation` excludes it."""
        annotated = {
            tag: value for tag, value in parse_tag_annotation(annotation).items() if value is not None
        }
        return self._get_dataset_values(index) | annotated

    def parse_labels(self, label: str) -> Labels:
        """Return the labels that a cache's `label` encodes, for the tags that still exist."""
        return {tag: format_tag_label(tag, value) for tag, value in _parse_values(label, self.names).items()}

    def get_labels(self, index: int, annotation: Annotation | None) -> Labels:
        """Return the image's label for each known tag, even if `annotation` excludes the image."""
        values = self._get_values(index, annotation)
        return {tag: format_tag_label(tag, values[tag]) for tag in self.names if tag in values}

    def is_annotated(self, annotation: Annotation | None, question: str) -> bool:
        """Return whether `annotation` gives a value for the tag `question`."""
        return parse_tag_annotation(annotation).get(question) is not None

    def _parse_change(self, change: AnnotationChange) -> tuple[str, bool | None]:
        """Return the one tag that a change other than KEEP and EXCLUDE is about, and its new value."""
        if change.action == LABEL:
            return self._map_labels_to_values(self.names)[change.label]
        return self.tag, (False if change.action == NONE else None)

    def _apply_change(self, annotation: Annotation, change: AnnotationChange) -> Annotation:
        if change.action in (KEEP, EXCLUDE):
            return super()._apply_change(annotation, change)
        tag, value = self._parse_change(change)
        values = parse_tag_annotation(annotation)
        if value is None and tag in self._get_dataset_values(change.image_index):
            value = values.get(tag)  # Skipping must not restore a value that was corrected.
        return replace(annotation, decision=LABEL, label=_format_values(values | {tag: value}))

    def _is_stale(self, change: AnnotationChange) -> bool:
        """Compare only the changed tag, so that two tabs can label different tags of one image."""
        if change.action in (KEEP, EXCLUDE):
            return super()._is_stale(change)
        tag, _ = self._parse_change(change)
        decision, _, label = change.expected_version.partition(":")
        expected = Annotation("", "", decision, label)
        current = self.annotations.get(change.image_index) or Annotation("", "")
        has_new_value = parse_tag_annotation(expected).get(tag) != parse_tag_annotation(current).get(tag)
        return has_new_value or expected.is_exclusion != current.is_exclusion

    def _rename_label(self, annotations: dict[int, Annotation], old_name: str, new_name: str) -> None:
        is_merge = self._tag_counts[new_name] > 0
        for index in sorted({*range(len(self._images)), *annotations}):
            annotation = annotations.get(index)
            before = parse_tag_annotation(annotation)
            after = {tag: value for tag, value in before.items() if tag != old_name}
            values = self._get_values(index, annotation)
            # In a merge, an image without the old tag may still have the new one.
            if values.get(old_name) or not (is_merge or values.get(new_name)):
                if old_name in values:
                    after[new_name] = values[old_name]
                elif old_name in before:
                    after.setdefault(new_name, None)
            # A tag that no image has is not learned, so this removes the old one from the dataset.
            is_absent_file = index < 0 and old_name in before and old_name in self._dataset_tags
            if is_absent_file or self._get_dataset_values(index).get(old_name):
                after[old_name] = False
            if after == before:
                continue
            annotation = annotation or Annotation(
                escape_path(self._images[index].path), self._images[index].hash
            )
            if not annotation.is_exclusion:
                annotation = replace(annotation, decision=LABEL if after else KEEP)
            annotations[index] = replace(annotation, label=_format_values(after))


def _parse_values(label: str, tags: Collection[str]) -> dict[str, bool]:
    """Return whether an image with `label` has each of `tags`, omitting the unknown ones."""
    present, unknown = map(set, decode_tags(label))
    return {tag: tag in present for tag in tags if tag not in unknown}


def _format_values(values: dict[str, bool | None]) -> str:
    return json.dumps(values, ensure_ascii=False) if values else ""
