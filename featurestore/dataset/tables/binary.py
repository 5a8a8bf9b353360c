"""Labels that are written as 0 and 1: a column for each class or tag, or a vector in one cell."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from featurestore.base.errors import DataError
from featurestore.base.labels import NUMBER, TAGS
from featurestore.base.progress import Progress, format_examples
from featurestore.dataset.tables.columns import HEADERS, Column, ColumnType, normalise_spaces, parse_binary
from featurestore.dataset.tables.roles import Roles

_NO_CLASS_HEADERS = ("unlabeled", "unlabelled")  # Roboflow writes such a one-hot column.


class RowLabel(NamedTuple):
    """What one row says of its image. A class or a number is the only item of `present`."""

    present: tuple[str, ...]
    absent: tuple[str, ...] = ()


def list_binary_columns(roles: Roles, task: str | None) -> list[Column]:
    """Return a 0/1 column for each class or tag, if the table has those. Unnamed ones get their index."""
    if task == NUMBER:
        return []
    first, *others = roles.labels
    columns = roles.labels if others else _expand_vectors(first, roles.table.name)
    is_one_tag = task == TAGS and first.header and not first.match_header(HEADERS["label"])
    is_binary = all(column.type is ColumnType.BINARY for column in columns)
    if not (is_binary and (len(columns) > 1 or is_one_tag)):
        return []
    names = [normalise_spaces(column.header) or str(index) for index, column in enumerate(columns)]
    return [replace(column, header=name) for column, name in zip(columns, names, strict=True)]


def _expand_vectors(column: Column, table_name: str) -> list[Column]:
    """Return a column for each position if `column` holds 0/1 vectors, or else `column` itself."""
    if column.type is not ColumnType.NUMBER and (outlier := column.find_outlier(ColumnType.VECTOR)):
        raise DataError(f"{table_name} contains {outlier[:80]!r} among 0/1 vectors. Fix or empty that cell.")
    if column.type is not ColumnType.VECTOR:
        return [column]
    vectors = {cell: re.findall(r"-?[01](?:\.0*)?", cell) for cell in column.counts}
    examples = {len(vector): repr(cell) for cell, vector in vectors.items()}
    if len(examples) > 1:
        raise DataError(
            f"{table_name} has 0/1 vectors of different lengths: {format_examples([*examples.values()])}."
        )
    rows = [vectors.get(cell) or [""] * min(examples) for cell in column.cells]
    return [Column("", column.number, cells) for cells in zip(*rows, strict=True)]


def parse_binary_rows(columns: list[Column], table_name: str, progress: Progress) -> list[RowLabel | None]:
    """Return each row's label. -1 is absent where it is the only other value, and unknown beside 0."""
    values = {cell: parse_binary(cell) for column in columns for cell in set(column.cells)}
    counts = Counter(values[cell] for column in columns for cell in column.cells)
    absent_value = 0 if counts[0] or counts[None] else -1
    if absent_value == 0 and counts[-1] > counts[0]:
        cause = f"In {table_name}, -1 could mean absent or unknown."
        raise DataError(f"{cause} Write 0 for absent, and leave unknown cells empty.")
    if absent_value == 0 and counts[-1]:
        progress.notice(
            f"In {table_name}, -1 occurs together with 0 and is read as unknown: {counts[-1]} cells."
        )
    rows = list(zip(*(column.cells for column in columns), strict=True))
    labels = {}
    for row in set(rows):
        pairs = [(column.header, values[cell]) for column, cell in zip(columns, row, strict=True)]
        present = tuple(tag for tag, value in pairs if value == 1 and tag.lower() not in _NO_CLASS_HEADERS)
        absent = tuple(tag for tag, value in pairs if value == absent_value)
        labels[row] = RowLabel(present, absent) if present or absent else None
    return [labels[row] for row in rows]


def apply_presence(labels: list[RowLabel | None], presence: Column | None) -> list[RowLabel | None]:
    """Return `labels` as absent where `presence` is 0 or -1, and as unknown where it is empty."""
    for index, cell in enumerate(presence.cells if presence else ()):
        if (label := labels[index]) and (value := parse_binary(cell)) != 1:
            labels[index] = None if value is None else RowLabel((), label.present)
    return labels
