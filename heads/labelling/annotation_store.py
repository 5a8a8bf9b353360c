"""The annotations and class names. Each change is written to disk before it returns, and can be undone."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from featurestore.base.atomic import write_text_atomically
from featurestore.base.digest import format_stat_key
from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS
from featurestore.base.progress import SILENT
from featurestore.base.text import sort_classes
from featurestore.dataset.annotations import (
    EXCLUDE,
    KEEP,
    LABEL,
    LABEL_COLUMN_HEADER,
    NONE,
    REVIEW,
    SKIP,
    Annotation,
    compute_annotated_labels,
    format_annotations_csv,
    match_annotations,
    parse_tag_annotation,
    read_annotations,
)
from featurestore.dataset.records import ImageRecord
from featurestore.images.find import escape_path
from featurestore.store.directory import Store
from featurestore.store.relinking import compute_pixel_hashes, relink_annotations
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.class_list import ClassList
from heads.labelling.class_names import add_names, find_matching_name, replace_name, validate_class_name
from heads.labelling.finding_resolver import FindingResolver, Labels
from heads.labelling.undo_history import Edit, UndoHistory


class AnnotationStore:
    """Reads and writes a dataset's annotations.

    Other processes may share the file, and the user may edit it. An instance is not thread-safe.

    A question is what the page currently asks of each image: its class, or whether it has one tag.

    Args:
        store: The store that holds the annotation file and the class list.
        data_directory: The directory that the images' paths are relative to.
        images: The dataset's images, with their hashes.
        column: The header of the table column that the dataset's labels come from, if any.

    Attributes:
        annotations: The annotations by image index, oldest first. Those of absent images have negative keys.
        names: The names of the classes or tags.
        classes: The possible labels for the current question.
        labels: Each image's label for the current question, or "".
        question_annotations: The annotations that apply to the current question, by image index.
        revision: A counter that increases with each change.
    """

    def __init__(
        self, store: Store, data_directory: Path, images: Sequence[ImageRecord], column: str = ""
    ) -> None:
        self._store = store
        self._data_directory = data_directory
        self._images = images
        self._class_list = ClassList(store, data_directory)
        self._finding_resolver = FindingResolver(images, self.get_labels)
        self._extra_cells = {LABEL_COLUMN_HEADER: column} if column else {}
        self._file_version = "unread"
        self._undo_history = UndoHistory()
        self.annotations: dict[int, Annotation] = {}
        self.names: list[str] = []
        self.classes: list[str] = []
        self.labels: list[str] = []
        self.question_annotations: dict[int, Annotation] = {}
        self.revision = 0
        self.refresh()

    def refresh(self) -> None:
        """Reload the annotations and the class names if their files have changed."""
        file_version = self._read_file_version()
        if file_version == self._file_version:
            return
        rows = read_annotations(self._store.annotation_file)
        rows = relink_annotations(rows, self._images, self._data_directory, self._store)
        indices_by_id = {id(row): index for index, row in match_annotations(self._images, rows).items()}
        self.annotations = {
            indices_by_id.get(id(row), -1 - row_index): row for row_index, row in enumerate(rows)
        }
        self._start_revision(self._class_list.load_names(), file_version)

    def _read_file_version(self) -> str:
        """Return a string that changes when the annotation file or the class list does."""
        versions = []
        for file in (self._store.annotation_file, self._class_list.file):
            with suppress(FileNotFoundError):
                versions.append(format_stat_key(file.name, file.stat()))
        return " ".join(versions)

    def _start_revision(self, names: list[str], file_version: str) -> None:
        self._file_version = file_version
        self.revision += 1
        self._update_labels(names)

    def _update_labels(self, names: list[str]) -> None:
        """Recompute the attributes that derive from the annotations and the saved `names`."""
        self.labels = compute_annotated_labels(self._images, self.annotations, CLASS)
        self.question_annotations = self.annotations
        self.names = [*names, *sort_classes(set(self.labels) - {"", *names})]
        self.classes = self.names

    def _get_valid_labels(self, names: list[str]) -> Collection[str]:
        """Return the labels that a change may assign, given the class or tag `names`."""
        return names

    def parse_labels(self, label: str) -> Labels:
        """Return the labels that a cache's `label` encodes, omitting any class that no longer exists."""
        return {"": label} if label in self.names else {}

    def get_labels(self, index: int, annotation: Annotation | None) -> Labels:
        """Return the image's labels under `annotation`, even if that excludes the image."""
        label = self._images[index].label
        if annotation and annotation.label and not parse_tag_annotation(annotation):
            label = annotation.label
        return {"": label} if label else {}

    def is_annotated(self, annotation: Annotation | None, question: str) -> bool:
        """Return whether the label for `question` comes from `annotation`, and not from the dataset."""
        return bool(annotation and annotation.label)

    def _apply_change(self, annotation: Annotation, change: AnnotationChange) -> Annotation:
        """Return `annotation` after `change`. Excluding an image keeps its label, which KEEP restores."""
        if change.action in (NONE, EXCLUDE):
            return replace(annotation, decision=change.action)
        if change.action == LABEL:
            return replace(annotation, decision=LABEL, label=change.label)
        # Skipping removes a label, unless that would restore the dataset's label that it corrected.
        if change.action == SKIP and not (annotation.label and self._images[change.image_index].label):
            return replace(annotation, decision=SKIP, label="")
        if annotation.is_exclusion:
            return replace(annotation, decision=LABEL if annotation.label else KEEP)
        return annotation

    def get_version(self, index: int) -> str:
        """Return the version of the image's annotation, which the page sends back as `expected_version`."""
        annotation = self.annotations.get(index)
        if not annotation or annotation.decision == KEEP:
            return ""
        return f"{annotation.decision}:{annotation.label}"

    def _is_stale(self, change: AnnotationChange) -> bool:
        """Return whether `change` would overwrite an annotation that its page has not shown."""
        return change.expected_version != self.get_version(change.image_index)

    def save_changes(
        self, changes: Sequence[AnnotationChange], selection_method: str
    ) -> tuple[str, list[int]]:
        """Apply `changes` and save the annotations.

        Args:
            changes: The actions to apply.
            selection_method: How the images were selected: "chosen", "random", "review" or "".

        Returns:
            The undo key, and the indices of the images whose changes were rejected as stale.

        Raises:
            DataError: If a label no longer exists, or both images of a pair would be excluded.
        """
        with self._open_transaction() as (annotations, names, undo_key):
            new_labels = {change.label for change in changes if change.action == LABEL}
            if unknown_labels := new_labels - set(self._get_valid_labels(names)):
                raise DataError(f"Class {min(unknown_labels)!r} no longer exists. Choose another class.")
            rejected_indices = [change.image_index for change in changes if self._is_stale(change)]
            # A review's changes are atomic. Otherwise two tabs could each exclude one image of a pair.
            if rejected_indices and selection_method == REVIEW:
                return undo_key, rejected_indices
            accepted_changes = [change for change in changes if not self._is_stale(change)]
            for change in accepted_changes:
                previous = annotations.pop(change.image_index, None)  # Reinserting it makes it the newest.
                annotations[change.image_index] = self._build_annotation(previous, change, selection_method)
                previous_labels = self.get_labels(change.image_index, previous)
                self._finding_resolver.reopen_conflicts(annotations, change.image_index, previous_labels)
            if selection_method == REVIEW:
                self._finding_resolver.resolve_findings(annotations, accepted_changes)
            self._add_pixel_hashes(annotations, [change.image_index for change in accepted_changes])
        return undo_key, rejected_indices

    def _add_pixel_hashes(self, annotations: dict[int, Annotation], indices: Sequence[int]) -> None:
        indices = [index for index in indices if not annotations[index].pixel_hash]
        images = [self._images[index] for index in indices]
        pixel_hashes = compute_pixel_hashes(images, self._data_directory, SILENT)
        for index, pixel_hash in zip(indices, pixel_hashes, strict=True):
            annotations[index] = replace(annotations[index], pixel_hash=pixel_hash)

    def _build_annotation(
        self, previous: Annotation | None, change: AnnotationChange, selection_method: str
    ) -> Annotation:
        """Return the image's annotation after `change`, with its current path and hash."""
        image = self._images[change.image_index]
        annotation = previous or Annotation("", "")
        if annotation.hash != image.hash:
            annotation = replace(annotation, pixel_hash="")
        annotation = replace(
            annotation,
            path=escape_path(image.path),
            hash=image.hash,
            selection_method=annotation.selection_method or selection_method,
        )
        annotation = self._apply_change(annotation, change)
        if change.action != KEEP:
            extra_cells = dict(annotation.extra_cells) | self._extra_cells
            annotation = replace(annotation, extra_cells=tuple(extra_cells.items()))
        return annotation

    def initialise_classes(self, names: Sequence[str]) -> list[str]:
        """Add the `names` that are passed for the first time, and return the others that no longer exist.

        Repeating a command thus does not restore a class that was renamed, merged or removed since.
        """
        names = list(map(validate_class_name, names))
        with self._store.lock_annotations():
            self._class_list.create_entry(has_annotations=any(index >= 0 for index in self.annotations))
        if new_names := self._class_list.select_new_arguments(names):
            self.add_classes(new_names)
            with self._store.lock_annotations():
                self._class_list.record_arguments(new_names)
        self.refresh()
        return [name for name in names if not find_matching_name(name, self.names)]

    def add_classes(self, new_names: Sequence[str]) -> str:
        """Add those of `new_names` that do not exist in any letter case, and return the undo key."""
        with self._open_transaction() as (_, names, undo_key):
            add_names(names, new_names)
        return undo_key

    def rename_class(self, old_name: str, new_name: str) -> str:
        """Rename a class, and return the undo key.

        If `new_name` is another class, the two are merged. If it is blank, the class is removed.

        Raises:
            DataError: If `old_name` does not exist, `new_name` is invalid, or a class to remove has images.
        """
        with self._open_transaction() as (annotations, names, undo_key):
            if old_name not in names:
                raise DataError(f"Cannot edit class {old_name!r}: it no longer exists.")
            if new_name.strip():
                final_name = replace_name(names, old_name, new_name)
                self._rename_label(annotations, old_name, final_name)
            elif self.count_labels()[old_name]:
                raise DataError(
                    f"Cannot remove class {old_name!r}: it has images. Rename it, or merge it into another."
                )
            else:
                names.remove(old_name)
        return undo_key

    def count_labels(self) -> Counter[str]:
        """Return the number of images of each class or tag."""
        return Counter(self.labels)

    def _rename_label(self, annotations: dict[int, Annotation], old_name: str, new_name: str) -> None:
        """Update `annotations` in place, so that every image labelled `old_name` has `new_name`."""
        for index in range(len(self._images)):
            previous = annotations.get(index)
            if self.get_labels(index, previous) == {"": old_name}:
                renamed = self._build_annotation(previous, AnnotationChange(index, LABEL, new_name), "")
                if previous and previous.is_exclusion:
                    renamed = replace(renamed, decision=previous.decision)
                annotations[index] = renamed
        # The loop above does not reach the annotations of absent images.
        for index, annotation in list(annotations.items()):
            if annotation.label == old_name:
                annotations[index] = replace(annotation, label=new_name)

    def undo_edit(self, undo_key: str) -> None:
        """Revert the edit that returned `undo_key`, except for anything that has changed again since."""
        edit = self._undo_history.get_edit(undo_key)
        with self._open_transaction() as (annotations, names, _):
            edit.revert_changes(annotations, names)

    @contextmanager
    def _open_transaction(self) -> Iterator[tuple[dict[int, Annotation], list[str], str]]:
        """Yield copies of the annotations and names, and an undo key. Save them if the block succeeds."""
        with self._store.lock_annotations():
            self.refresh()
            annotations = dict(self.annotations)
            names = list(self.names)
            undo_key = uuid.uuid4().hex
            yield annotations, names, undo_key
            if annotations != self.annotations:
                write_text_atomically(
                    self._store.annotation_file, format_annotations_csv(list(annotations.values()))
                )
            if names != self.names:
                self._class_list.save_names(names)
            changed_annotations = {
                index: (self.annotations.get(index), annotation)
                for index, annotation in annotations.items()
                if annotation is not self.annotations.get(index)
            }
            self._undo_history.add_edit(undo_key, Edit(changed_annotations, self.names, names))
            self.annotations = annotations
            self._start_revision(names, self._read_file_version())
