"""Tables in the data directory: those that hold its labels by convention, and those that contradict it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress, format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.path_index import ImagePathIndex
from featurestore.dataset.records import ImageRecord, parse_split_name
from featurestore.dataset.source import Source
from featurestore.dataset.tables.columns import HEADERS, Column
from featurestore.dataset.tables.roles import can_contain_labels, contains_splits
from featurestore.dataset.tables.table import Table, read_table

_SUFFIXES = ".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".txt"
_CONVENTIONAL_NAMES = "_classes.csv", "metadata.csv", "metadata.jsonl"  # Roboflow's, and Hugging Face's.
_MAX_FILES_PER_DIRECTORY = 12  # More are one for each image.
_MIN_COVERAGE = 0.9  # The fraction of the images that a table names if it is meant for all of them.


class TableFinder:
    """Searches `other_paths`, the files of `source` that are not images, for tables of its `image_paths`."""

    def __init__(self, source: Source, image_paths: list[str], other_paths: Sequence[str]) -> None:
        self._source = Source(source.data, encoding=source.encoding)
        self._image_paths = image_paths
        files = [
            Path(path) for path in other_paths if path.lower().endswith(_SUFFIXES) and path.count("/") < 3
        ]
        stores = {file.parent.parent for file in files if file.match("state/manifest.json")}
        files = [file for file in files if file.name != "answers.csv" or file.parent not in stores]
        files = [file for file in files if "submission" not in file.name.lower()]  # Kaggle's dummy labels.
        counts = Counter((file.parent, file.suffix) for file in files)
        self._files = [file for file in files if counts[file.parent, file.suffix] <= _MAX_FILES_PER_DIRECTORY]

    def _read_tables(self, files: Sequence[Path]) -> list[Table]:
        names = ImagePathIndex(self._image_paths if files else ())
        tables = []
        for file in files:
            with suppress(DataError, OSError):
                tables.append(read_table(self._source.directory / file, names, self._source))
        return [table for table in tables if sum(any(column.cells) for column in table.columns) > 1]

    def add_siblings(self, files: Sequence[Path]) -> list[Path]:
        """Return `files` and, for one table in a split's directory, its namesakes in the other splits'."""
        data_directory = self._source.directory.resolve()
        directory = files[0].parent.resolve()
        if len(files) > 1 or not (
            parse_split_name(directory.name) and directory.is_relative_to(data_directory)
        ):
            return list(files)
        directory = directory.relative_to(data_directory)
        siblings = [
            file
            for file in self._files
            if file.name == files[0].name and file.parent.parent == directory.parent
        ]
        siblings = [
            file for file in siblings if file.parent != directory and parse_split_name(file.parent.name)
        ]
        return [*files, *(table.file for table in self._read_tables(siblings))]

    def find_conventional_tables(self) -> list[Path]:
        """Return the tables with a conventional name, or else one table in each split's directory."""
        files = [file for file in self._files if file.name.lower() in _CONVENTIONAL_NAMES]
        files = files or [file for file in self._files if parse_split_name(file.parent.name)]
        files = [table.file for table in self._read_tables(files)]
        return files if len({file.parent for file in files}) == len(files) else []

    def suggest_tables(self) -> Message | None:
        """Return a sentence with the option that takes the labels from a table, if there is one."""
        if tables := self._read_tables(self._files):
            return Message("To take their labels from a table, pass ", _select_tables(tables[0], tables), ".")
        return None

    def check_directory_labels(self, images: Sequence[ImageRecord], progress: Progress) -> None:
        """Raise `DataError` if tables cover `images`, and contradict the classes of their directories."""
        top_directories = {image.path.partition("/")[0] for image in images}
        class_directories = top_directories if len(top_directories) > 1 else set()
        files = [
            file
            for file in self._files
            if file.parts[0] not in class_directories or parse_split_name(file.parent.name)
        ]
        tables = self._read_tables(files)
        images_by_path = {image.path: image for image in images}
        named_paths = {path for table in tables for paths in table.matches for path in paths}
        if len(named_paths & images_by_path.keys()) < _MIN_COVERAGE * len(images):
            return
        classes = format_examples(sort_classes(image.label for image in images))
        for table in tables:
            if column := _find_contradicting_column(table, images_by_path):
                raise DataError(
                    f"{table.file} has rows for the images, and its column {column.name} (as in "
                    f"{column.cells[-1][:40]!r}) differs from their directories. To use the table, pass ",
                    _select_tables(table, tables),
                    f". If the directories ({classes}) are the classes, pass ",
                    Argument("classes_from", 1),
                )
        if len(images) < len(self._image_paths) and len(tables) > 1 and (hint := self.suggest_tables()):
            progress.notice(Message("Some images have no class directory. ", hint))


def _select_tables(example: Table, tables: list[Table]) -> Argument:
    """Return the argument that names each of `tables` that has the columns of `example`."""
    layout = (example.header, len(example.columns))
    return Argument(
        "labels", tuple(str(table.file) for table in tables if (table.header, len(table.columns)) == layout)
    )


def _find_contradicting_column(table: Table, images_by_path: dict[str, ImageRecord]) -> Column | None:
    """Return a column with other labels than the directories give, or with splits where they give none."""
    rows = [
        (i, images_by_path[path])
        for i, paths in enumerate(table.matches)
        for path in paths
        if path in images_by_path
    ]
    classes = {image.label for _, image in rows}

    def matches_directories(column: Column) -> bool:
        pairs = {(image.label, column.cells[index]) for index, image in rows}
        return len(pairs) == len(classes) == len({cell for _, cell in pairs}) or column.header in classes

    columns = [column for column in table.columns if rows and column is not table.image_column]
    splits = [column for column in columns if contains_splits(column)]
    columns = [column for column in columns if column not in splits]
    labels = [column for column in columns if column.match_header(HEADERS["label"])]
    labels = labels or [
        column for column in columns if can_contain_labels(column) or matches_directories(column)
    ]
    if labels and not any(map(matches_directories, labels)):
        return labels[0]
    return splits[0] if splits and not any(image.split for _, image in rows) else None
