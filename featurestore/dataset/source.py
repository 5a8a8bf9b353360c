"""The specification of a dataset: its directory, and how to read its labels."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from featurestore.base.arguments import check_fields
from featurestore.base.errors import DataError
from featurestore.base.labels import TASKS
from featurestore.base.messages import Argument
from featurestore.base.text_files import check_encoding

DATA_FRAME_PREFIX = "<DataFrame"  # Starts the placeholder path of an in-memory table.


@runtime_checkable
class DataFrame(Protocol):
    """A pandas `DataFrame` or `Series`."""

    def convert_dtypes(self) -> Any:
        """Return a copy with nullable column types."""


@dataclass(frozen=True)
class Columns:
    """The columns of a label table, each as its header or as its 1-based number in a string.

    A column that is None is inferred.

    Attributes:
        photo: The column of image paths or file names.
        label: The column of labels.
        split: The column that assigns each image to train, valid or test.
        group: The column that identifies images that must stay in one split, such as a patient ID.
    """

    photo: str | None = None
    label: str | None = None
    split: str | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Source:
    """A data directory, with options for reading it. It is accepted wherever `data` is.

    Attributes:
        data: The directory of images.
        labels: A label table's path, a pandas DataFrame, or a list of those. By default the labels come
            from directory names, or from a table that is discovered automatically.
        columns: The columns of the label table. By default they are inferred.
        exclude: A text file of images to exclude, one per line.
        describe: A text file of zero-shot prompts for some of the classes, one class per line.
        classes_from: The level of the class directories, from 1 to 9, "name" to read classes from file
            names, or "none" for unlabelled images. It cannot be combined with `labels`.
        task: "class", "tags" or "number". By default it is inferred from the labels.
        encoding: The encoding of text files that are not UTF-8 or UTF-16. By default it is detected.

    Raises:
        CocktailError: If an argument has an invalid type or value.
    """

    data: str | Path
    labels: str | Path | DataFrame | Sequence[str | Path | DataFrame] | None = None
    columns: Columns = field(default_factory=Columns)
    exclude: str | Path | None = None
    describe: str | Path | None = None
    classes_from: int | str | None = None
    task: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_fields(self)
        check_encoding(self.encoding)
        if self.classes_from is not None and not re.fullmatch(r"name|none|[1-9]", str(self.classes_from)):
            raise DataError(Argument("classes_from"), " takes a directory level from 1 to 9, name or none.")
        if self.classes_from and self.tables:
            raise DataError("Pass ", Argument("labels"), " or ", Argument("classes_from"), ", not both.")
        if self.task not in (None, *TASKS):
            raise DataError(Argument("task"), f" takes {', '.join(TASKS)}.")

    @property
    def directory(self) -> Path:
        """The data directory, with `~` expanded."""
        return Path(self.data).expanduser()

    @property
    def tables(self) -> dict[Path, DataFrame | None]:
        """The label tables by path, each with its content if it is in memory."""
        labels = [self.labels] if isinstance(self.labels, str | os.PathLike | DataFrame) else self.labels
        tables: dict[Path, DataFrame | None] = {}
        for number, table in enumerate(labels or (), start=1):
            if isinstance(table, DataFrame):
                tables[Path(f"{DATA_FRAME_PREFIX} {number}>")] = table
            else:
                tables[Path(table).expanduser()] = None
        return tables
