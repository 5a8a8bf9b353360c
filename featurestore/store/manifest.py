"""The saved state of the latest extraction: which data it read, and what it was asked to compute."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, field

from featurestore.dataset.source import Columns, Source
from featurestore.images.find import escape_path
from featurestore.store.cache import CacheMetadata

_Value = TypeVar("_Value")

_FILE_ARGUMENTS = ("exclude", "describe")  # The arguments of `Source` that name a file, other than `labels`.


class DataOptions(Struct, frozen=True):
    """The options that define a dataset. Each persists until it is overridden or reset.

    They are the arguments of `Source`, plus the test fraction, and each is stored under its argument's name.
    A file inside the data directory is stored as a relative path, so that it moves with the directory.
    """

    data: str = ""
    labels: str | tuple[str, ...] | None = None
    columns: Columns = field(default_factory=Columns)
    exclusion_file: str | None = field(default=None, name="exclude")
    test_fraction: float | None = field(default=None, name="test_share")
    prompt_file: str | None = field(default=None, name="describe")
    classes_from: str | None = None
    task: str | None = None
    encoding: str | None = None

    @staticmethod
    def from_source(source: Source, test_fraction: float | None) -> "DataOptions":
        """Return the options of `source`, with its paths in their stored form."""
        data_directory = source.directory.resolve()

        def to_stored_path(path: str | Path) -> str:
            file = Path(path).expanduser().parent.resolve() / Path(path).name
            return str(file.relative_to(data_directory) if file.is_relative_to(data_directory) else file)

        tables = tuple(
            to_stored_path(file) if frame is None else file.name for file, frame in source.tables.items()
        )
        return DataOptions(
            data=str(data_directory),
            labels=tables[0] if len(tables) == 1 else tables or None,
            columns=source.columns,
            exclusion_file=to_stored_path(source.exclude) if source.exclude else None,
            test_fraction=test_fraction,
            prompt_file=to_stored_path(source.describe) if source.describe else None,
            classes_from=str(source.classes_from) if source.classes_from else None,
            task=source.task,
            encoding=source.encoding,
        )

    @property
    def source(self) -> Source:
        """The equivalent `Source`, with relative paths joined to the data directory."""
        table_paths = [self.labels] if isinstance(self.labels, str) else self.labels or ()
        return Source(
            data=self.data,
            labels=[Path(self.data, path) for path in table_paths],
            columns=self.columns,
            exclude=self.exclusion_file and Path(self.data, self.exclusion_file),
            describe=self.prompt_file and Path(self.data, self.prompt_file),
            classes_from=self.classes_from,
            task=self.task,
            encoding=self.encoding,
        )

    def merge_defaults(self, defaults: "DataOptions") -> "DataOptions":
        """Return these options, with each unset one taken from `defaults`.

        `columns`, `task` and `encoding` describe the labels, so they are not inherited if those change.
        """
        label_source = (self.labels, self.classes_from)
        has_same_labels = label_source in ((None, None), (defaults.labels, defaults.classes_from))
        label_defaults = defaults if has_same_labels else self
        explicit_columns = {role: header for role, header in vars(self.columns).items() if header}
        return DataOptions(
            data=self.data,
            labels=_resolve_default(self.labels, label_defaults.labels),
            columns=replace(label_defaults.columns, **explicit_columns),
            exclusion_file=_resolve_default(self.exclusion_file, defaults.exclusion_file),
            test_fraction=_resolve_default(self.test_fraction, defaults.test_fraction),
            prompt_file=_resolve_default(self.prompt_file, defaults.prompt_file),
            classes_from=_resolve_default(self.classes_from, label_defaults.classes_from),
            task=_resolve_default(self.task, label_defaults.task),
            encoding=_resolve_default(self.encoding, label_defaults.encoding),
        )

    def list_files(self, name: str) -> list[Path]:
        """Return the files that the argument `name` refers to."""
        if name == "labels":
            return list(self.source.tables)
        return [getattr(self.source, name)] if name in _FILE_ARGUMENTS else []

    def to_arguments(self) -> dict[str, str | tuple[str, ...]]:
        """Return the options that are set, as text by argument name. Several tables give a tuple."""
        source = self.source
        values: dict[str, Any] = {"labels": tuple(source.tables) or None}
        values |= {name: getattr(source, name) for name in _FILE_ARGUMENTS}
        values |= {
            "test_share": self.test_fraction,
            "classes_from": self.classes_from,
            "task": self.task,
            "encoding": self.encoding,
        }
        values |= {f"columns.{role}": header for role, header in vars(self.columns).items()}
        arguments: dict[str, str | tuple[str, ...]] = {}
        for name, value in values.items():
            if value is None:
                continue
            items = value if isinstance(value, tuple) else [value]
            texts = tuple(escape_path(str(item)) for item in items)
            arguments[name] = texts[0] if len(texts) == 1 else texts
        return arguments


class Manifest(Struct, frozen=True):
    """The content of `manifest.json`.

    Attributes:
        data_options: The options that define the dataset.
        listing_digest: The digest of the listing. A cache with another one is stale.
        recipes: Each backbone's recipe, as JSON.
        unfinished_backbones: The backbones whose extraction has not completed.
        augmentation_count: The number of augmentations of each training image.
        excluded_paths: The paths that the exclusion file matched.
        records_digest: The digest of the image records, with their splits. A cache with another one is stale.
        unlabelled_counts: The number of images by backbone, if the run had no labels.
        requested_backbones: The backbone and set names, as requested. Empty before format 6.
        unavailable_backbones: The members of those sets that had no weights.
        from_table: As in `Listing`. Before format 6, only a table in the data options indicates one.
    """

    data_options: DataOptions = field(default_factory=DataOptions, name="choices")
    listing_digest: str = field(default="", name="listing")
    recipes: dict[str, str] = field(default_factory=dict)
    unfinished_backbones: list[str] = field(default_factory=list, name="unfinished")
    augmentation_count: int | None = field(default=None, name="views")
    excluded_paths: list[str] = field(default_factory=list, name="excluded")
    records_digest: str = field(default="", name="rows")
    unlabelled_counts: dict[str, int] = field(default_factory=dict, name="unlabelled")
    requested_backbones: list[str] = field(default_factory=list, name="backbones")
    unavailable_backbones: list[str] = field(default_factory=list, name="unavailable")
    from_table: bool = False

    def is_cache_stale(self, backbone: str, metadata: CacheMetadata | None) -> bool:
        """Return whether extraction was interrupted, or the images or splits differ from the cache's."""
        if backbone in self.unfinished_backbones:
            return True
        if metadata is None:
            return False
        digest_pairs = (
            (self.listing_digest, metadata.listing_digest),
            (self.records_digest, metadata.records_digest),
        )
        return any(expected and expected != actual for expected, actual in digest_pairs)


def _resolve_default(value: _Value | None, default: _Value | None) -> _Value | None:
    return default if value is None else value
