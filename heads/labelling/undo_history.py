"""The recent edits of an annotation store, and how to revert each."""

from dataclasses import dataclass

from featurestore.base.errors import DataError
from featurestore.dataset.annotations import Annotation

_MAX_EDIT_COUNT = 500


@dataclass(frozen=True)
class Edit:
    """What one transaction changed.

    Attributes:
        annotations: Each changed annotation before and after the edit, by image index.
        names_before: The class or tag names before the edit.
        names_after: The class or tag names after the edit.
    """

    annotations: dict[int, tuple[Annotation | None, Annotation]]
    names_before: list[str]
    names_after: list[str]

    def revert_changes(self, annotations: dict[int, Annotation], names: list[str]) -> None:
        """Revert the edit in `annotations` and `names`, in place, except where they have changed since."""
        for index, (before, after) in self.annotations.items():
            if annotations.get(index) != after:
                continue
            if before:
                annotations[index] = before
            else:
                del annotations[index]
        if self.names_before != self.names_after:
            later_names = [name for name in names if name not in self.names_after]
            names[:] = dict.fromkeys([*self.names_before, *later_names])


class UndoHistory:
    """The most recent edits, by undo key."""

    def __init__(self) -> None:
        self._edits: dict[str, Edit] = {}

    def add_edit(self, undo_key: str, edit: Edit) -> None:
        """Record `edit`, and discard the oldest one if the history is full."""
        self._edits[undo_key] = edit
        if len(self._edits) > _MAX_EDIT_COUNT:
            oldest_key = next(iter(self._edits))
            del self._edits[oldest_key]

    def get_edit(self, undo_key: str) -> Edit:
        """Return the edit with `undo_key`. Raise `DataError` if it has been discarded."""
        if undo_key not in self._edits:
            raise DataError("Cannot undo this action: it is no longer in the undo history.")
        return self._edits[undo_key]
