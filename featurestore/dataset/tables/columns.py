"""A column of a label table, with the one type that explains all of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache

from featurestore.dataset.records import parse_split_name
from featurestore.dataset.tables.numbers import is_number

HEADERS = {  # The conventional headers of each kind of column, as `normalise_header` returns them.
    "image": r"(photo|image|img|picture|file)? ?(name|path|id|file|filename)?|fname",
    "label": r"(label|class|category|breed|species|target)s? ?(name|id)?",
    "tags": r"(tag|keyword)s?",
    "split": r"split|set|subset|partition|usage",
    "group": r"group ?(id)?",
    "presence": r"confidence|(is )?present|presence",
    "score": r".*\b(conf|confidence|score|prob|probability)\b.*",
    "box attribute": r".*(occlu|truncat|difficult|crowd|group ?of|depiction|inside).*",
    "identifier": r"(.* )?(id|index|no|number)",
    "counter": r".*\b(k?fold|num|number|count|total|sum|index|id)\b.*",
    "quantity": r".*\b(weight|mass|grams?|k?g|age|price|count|score|length|height|size|area|volume|amount"
    r"|[mc]m|value)\b.*",
    "metadata": r".*\b(licen[cs]e|author|photographer|credits?|url|source|width|height|size|format|date|time"
    r"|at|annotator)\b.*",
}
# What spreadsheets, databases and pandas write for no value. Unlike `NA` and `none`, they are no class names.
NULL_MARKERS = {
    "#N/A",
    "#NV",
    "#N/D",
    "#VALUE!",
    "#REF!",
    "#DIV/0!",
    "#NAME?",
    "#NUM!",
    "NULL",
    r"\N",
    "<NA>",
}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "unknown", "-", "?"}
_BINARY_VALUES = {
    **dict.fromkeys(("1", "+1", "true", "yes", "y", "wahr", "vrai", "verdadero"), 1),
    **dict.fromkeys(("0", "false", "no", "n", "falsch", "faux", "falso"), 0),
    **dict.fromkeys(("-1", "\u22121"), -1),
}
_SPACES = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff")
_ZERO_FRACTION = re.compile(r"(?<=\d)([.,]0*)?(e\+00)?$")
_VECTOR = re.compile(r"\[? ?-?[01](\.0*)?([,;|\s]+-?[01](\.0*)?)+ ?\]?")
_LIST = re.compile(r"""\[(.*[,'"].*|[\d ]*)\]|\{.*[,'"].*\}|c?\(['"].*['"],?\)""", re.DOTALL)

ColumnType = Enum("ColumnType", ["BINARY", "VECTOR", "NUMBER", "SPLIT", "LIST", "TEXT"])


def normalise_header(header: str) -> str:
    """Return `header` in a form that is equal for `isValid`, `is_valid` and `IS VALID`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header).casefold()
    return re.sub(r"[\s_()#-]+", " ", words).strip()


def match_header(header: str, pattern: str) -> bool:
    """Return whether `header`, normalised and without any dotted JSON prefix, matches `pattern`."""
    name = normalise_header(header.rpartition(".")[2])
    return bool(name and re.fullmatch(pattern, name))


def normalise_spaces(cell: str) -> str:
    """Return `cell` with no-break spaces as ordinary ones, and without zero-width spaces."""
    return cell if cell.isascii() else cell.translate(_SPACES).strip()


def is_missing(cell: str) -> bool:
    """Return whether `cell` stands for no value, in any column but one of class names."""
    return cell.lower() in _MISSING or cell in NULL_MARKERS


@lru_cache
def parse_binary(cell: str) -> int | None:
    """Return 1, 0 or -1, or None if `cell` spells none of them."""
    return _BINARY_VALUES.get(_ZERO_FRACTION.sub("", cell.lower()))


def parse_split(cell: str) -> str | None:
    """Return the split that `cell` names, "" if it leaves the split open, and None for any other text."""
    return "" if is_missing(cell) or cell.lower() in ("unassigned", "unspecified") else parse_split_name(cell)


_TYPE_TESTS: dict[ColumnType, Callable[[str], object]] = {  # In order of precedence.
    ColumnType.BINARY: lambda cell: parse_binary(cell) is not None,
    ColumnType.VECTOR: _VECTOR.fullmatch,
    ColumnType.NUMBER: is_number,
    ColumnType.SPLIT: lambda cell: parse_split(cell) is not None,
}


@dataclass(frozen=True, eq=False)
class Column:
    """The `cells` of one column, for the rows that name an image. `number` counts from 1."""

    header: str
    number: int
    cells: Sequence[str]

    @property
    def name(self) -> str:
        """The value that selects this column in `Columns`."""
        return self.header or str(self.number)

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of rows with each cell, without the missing values."""
        counts = Counter(self.cells)
        for cell in list(filter(is_missing, counts)):
            del counts[cell]
        return counts

    @cached_property
    def type(self) -> ColumnType:
        """The first type that every cell has. Label Studio writes a list of one without brackets."""
        for column_type, has_type in _TYPE_TESTS.items():
            if self.counts and all(map(has_type, self.counts)):
                return column_type
        return ColumnType.LIST if any(map(_LIST.fullmatch, self.counts)) else ColumnType.TEXT

    def find_outlier(self, column_type: ColumnType) -> str | None:
        """Return a cell that is not of `column_type`, if there is one although most cells are."""
        outliers = [cell for cell in self.counts if not _TYPE_TESTS[column_type](cell)]
        outlier_count = sum(self.counts[cell] for cell in outliers)
        return outliers[0] if 0 < 2 * outlier_count < self.counts.total() else None

    def match_header(self, pattern: str) -> bool:
        """Return whether the header matches `pattern`, as the function `match_header` does."""
        return match_header(self.header, pattern)
