"""Turning the label columns of tables into a task, and a label for each row."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, NUMBER, TAGS, encode_tags
from featurestore.base.progress import Progress, format_examples
from featurestore.dataset.tables.binary import (
    RowLabel,
    apply_presence,
    list_binary_columns,
    parse_binary_rows,
)
from featurestore.dataset.tables.columns import (
    NULL_MARKERS,
    Column,
    ColumnType,
    is_missing,
    normalise_spaces,
)
from featurestore.dataset.tables.inference import infer_task_from_cells, infer_task_from_rows
from featurestore.dataset.tables.numbers import parse_numbers
from featurestore.dataset.tables.roles import Roles
from featurestore.dataset.tables.tags import parse_list, split_tags

_NO_TAG_CELLS = ("", "none", "-")


@dataclass(frozen=True)
class Labels:
    """The labels of all tables' rows, in order. A row with no label has None."""

    task: str
    rows: list[RowLabel | None]
    binary_tags: frozenset[str] | None  # Those with a 0/1 column. None if cells list the tags.

    def format(self, label: RowLabel | None) -> str:
        """Return `label` as `featurestore.base.labels` stores it."""
        if label and self.task == TAGS:
            return encode_tags(label.present, (self.binary_tags or frozenset()).difference(*label))
        return label.present[0] if label and label.present else ""


def read_labels(
    tables: Sequence[Roles], task: str | None, known_labels: Collection[str], progress: Progress
) -> Labels:
    """Return the labels in `tables` for `task`, or for the task that they imply."""
    binary_columns = {roles: list_binary_columns(roles, task) for roles in tables if roles.has_labels}
    cells = {roles: _join_cells(roles.labels) for roles, columns in binary_columns.items() if not columns}
    labels_by_cell: dict[str, RowLabel] = {}
    if cells:  # One type and one format must explain the cells of all tables together.
        first = next(iter(cells))
        column = replace(first.labels[0], cells=[cell for part in cells.values() for cell in part])
        task = task or infer_task_from_cells(column, first, progress)
        labels_by_cell = _parse_cells(column, first, task, known_labels)
    rows: list[RowLabel | None] = []
    for roles in tables:
        if roles in cells:
            rows += apply_presence([labels_by_cell.get(cell) for cell in cells[roles]], roles.presence)
        elif roles in binary_columns:
            rows += parse_binary_rows(binary_columns[roles], roles.table.name, progress)
        else:
            rows += [None] * len(roles.table.row_numbers)
    task = infer_task_from_rows(rows, tables, task, progress)
    tags = frozenset(column.header for columns in binary_columns.values() for column in columns)
    for roles, columns in binary_columns.items() if task == TAGS else ():
        if tags and not columns:
            raise DataError(
                f"{roles.table.file} lists tags, and another table has 0/1 columns. Use one format."
            )
        if missing_tags := format_examples(sorted(tags - {column.header for column in columns})):
            progress.notice(
                f"Tags with no 0/1 values in {roles.table.file} are unknown there: {missing_tags}."
            )
    return Labels(task, rows, None if cells else tags)


def _join_cells(columns: list[Column]) -> list[str]:
    """Return one cell for each row. Cells in several `columns` become a JSON list."""
    cells = [list(map(normalise_spaces, column.cells)) for column in columns]
    if len(cells) == 1:
        return cells[0]
    return [json.dumps([cell for cell in row if not is_missing(cell)]) for row in zip(*cells, strict=True)]


def _parse_cells(
    column: Column, roles: Roles, task: str | None, known_labels: Collection[str]
) -> dict[str, RowLabel]:
    """Return the label of each distinct cell that has one. With no `task`, the cells are lists."""
    cells = set(column.cells)
    if task == NUMBER:
        numbers = parse_numbers(column.counts, roles.location, roles.table.delimiter)
        return {cell: RowLabel((repr(value),)) for cell, value in numbers.items()}
    if task == CLASS and column.type is not ColumnType.LIST:
        names = _normalise_integers(cells - NULL_MARKERS.difference(known_labels) - {""}, known_labels)
        return {cell: RowLabel((name,)) for cell, name in names.items()}
    if column.type is ColumnType.LIST:
        lists = {cell: parse_list(cell, roles.location) for cell in column.counts}
    else:
        lists = split_tags(column.counts, roles.location, known_labels, roles.has_row_per_label)
    lists |= {cell: [] for cell in cells if cell.lower() in _NO_TAG_CELLS}
    lists |= {cell: [cell] for cell in cells.intersection(known_labels)}
    return {cell: RowLabel(tuple(dict.fromkeys(filter(None, tags)))) for cell, tags in lists.items()}


def _normalise_integers(cells: Collection[str], known_labels: Collection[str]) -> dict[str, str]:
    """Return each cell's class. `3.0` and `3` are one class, spelled as in `known_labels` or else as `3`."""
    integers = {name: re.sub(r"^(-?\d+)[.,]0+$", r"\1", name) for name in (*cells, *known_labels)}
    spellings = {cell: cell for cell in cells} | {integers[name]: name for name in sorted(known_labels)}
    return {cell: cell if cell in known_labels else spellings.get(integers[cell], cell) for cell in cells}
