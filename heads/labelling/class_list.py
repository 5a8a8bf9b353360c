"""The ordered class or tag names of each data directory, as a store keeps them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from featurestore.base.progress import SILENT
from featurestore.dataset.classes import normalise_class_name
from featurestore.store.directory import Store

_STATE_NAME = "class-lists"
_LEGACY_STATE_NAME = "classes"  # Up to version 0.6: one list for the whole store.


class ClassList:
    """The names for one data directory. A caller that changes them holds the store's annotation lock."""

    def __init__(self, store: Store, data_directory: Path) -> None:
        self.file = store.get_state_file(_STATE_NAME)
        self._store = store
        self._directory = str(data_directory.resolve())

    def create_entry(self, has_annotations: bool) -> None:
        """Start an empty list, unless the directory has one or was moved here with its annotated images."""
        entries = self._load_entries()
        if self._directory not in entries:
            missing = [directory for directory in entries if not Path(directory).is_dir()]
            was_moved = has_annotations and missing
            entries[self._directory] = entries[missing[-1]] if was_moved else {}
            self._store.save_state(_STATE_NAME, entries, SILENT)

    def load_names(self) -> list[str]:
        """Return the saved names, in order."""
        return self._load_field("names")

    def save_names(self, names: Sequence[str]) -> None:
        """Replace the saved names with `names`."""
        self._save_field("names", names)

    def select_new_arguments(self, names: Sequence[str]) -> list[str]:
        """Return those of `names` that no earlier run received as its `classes` argument."""
        earlier_names = set(map(normalise_class_name, self._load_field("arguments")))
        return [name for name in names if normalise_class_name(name) not in earlier_names]

    def record_arguments(self, names: Sequence[str]) -> None:
        """Record that `names` were passed as a `classes` argument."""
        self._save_field("arguments", [*self._load_field("arguments"), *names])

    def _load_field(self, field: str) -> list[str]:
        return list(self._load_entries().get(self._directory, {}).get(field, []))

    def _save_field(self, field: str, names: Sequence[str]) -> None:
        entries = self._load_entries()
        entries.setdefault(self._directory, {})[field] = list(names)
        self._store.save_state(_STATE_NAME, entries, SILENT)

    def _load_entries(self) -> dict[str, Any]:
        if (entries := self._store.load_state(_STATE_NAME, SILENT)) is not None:
            return dict(entries)
        names = self._store.load_state(_LEGACY_STATE_NAME, SILENT)
        return {self._store.load_manifest(SILENT).data_options.data: {"names": names}} if names else {}
