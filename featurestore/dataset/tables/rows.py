"""Resolving each row's image, split and group, and merging the rows of one image."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from featurestore.base.errors import DataError
from featurestore.base.labels import TAGS
from featurestore.base.messages import Argument
from featurestore.base.progress import format_examples
from featurestore.dataset.records import find_split_in_text
from featurestore.dataset.tables.binary import RowLabel
from featurestore.dataset.tables.columns import ColumnType, parse_binary, parse_split
from featurestore.dataset.tables.roles import Roles
from featurestore.images.find import escape_path


class Row(NamedTuple):
    """Row `number` of `file`, which names the image at `path`."""

    file: Path
    number: int
    path: str
    split: str
    group: str
    label: RowLabel | None


def resolve_rows(
    roles: Roles, labels: Iterator[RowLabel | None], directory_splits: Mapping[str, str], has_siblings: bool
) -> Iterator[Row]:
    """Yield each row, with the next of `labels` and the split of its cell, table name or directory."""
    table = roles.table
    name_split = find_split_in_text(table.file.stem)
    empty_cells = [""] * len(table.matches)
    split_cells = roles.split.cells if roles.split else empty_cells
    splits = {cell: parse_split(cell) for cell in set(split_cells)}
    if (
        roles.split
        and roles.split.type is ColumnType.BINARY
        and (flagged := find_split_in_text(roles.split.header))
    ):
        other = "test" if flagged == "train" else "train"
        splits |= {cell: flagged if parse_binary(cell) == 1 else other for cell in roles.split.counts}
    groups = roles.group.cells if roles.group else empty_cells
    for number, paths, cell, group in zip(table.row_numbers, table.matches, split_cells, groups, strict=True):
        if (split := splits[cell]) is None:
            hint = "Write train, valid or test, or rename the column."
            raise DataError(f"{table.file}, row {number}: {cell!r} is not a split. {hint}")
        if len(paths) > 1 and (expected_split := split or name_split):
            paths = [path for path in paths if directory_splits[path] == expected_split] or paths
        if len(paths) > 1:
            name = table.image_column.cells[table.row_numbers.index(number)]
            raise DataError(
                f"{table.file}, row {number}: {name!r} could be {format_examples(paths)}. Write its path."
            )
        split = split or (name_split if has_siblings else "") or directory_splits[paths[0]]
        yield Row(table.file, number, paths[0], split=split, group=group, label=next(labels))


def merge_rows(rows: Iterable[Row], task: str) -> dict[str, Row]:
    """Return one row for each path. The labelled rows of an image must agree, except that tags accumulate."""
    merged_rows: dict[str, Row] = {}
    for row in rows:
        first = merged_rows.get(row.path)
        if not (first and first.label):
            merged_rows[row.path] = row
        elif row.label:
            present = tuple(dict.fromkeys(first.label.present + row.label.present))
            label = RowLabel(present, tuple({*first.label.absent, *row.label.absent}))
            if conflict := _describe_conflict(first, row, label, task):
                location = f"{first.file}, row {first.number}, and {row.file.name}, row {row.number}"
                raise DataError(f"{location}, give {escape_path(row.path)} ", *conflict)
            merged_rows[row.path] = first._replace(label=label)
    return merged_rows


def _describe_conflict(first: Row, second: Row, label: RowLabel, task: str) -> list[str | Argument]:
    if first.split != second.split:
        return [f"two splits: {first.split!r} and {second.split!r}. Keep one."]
    if first.group != second.group:
        return [f"two groups: {first.group!r} and {second.group!r}. Keep one."]
    if task != TAGS and len(label.present) > 1:
        cause = f"two labels: {label.present[0]!r} and {label.present[1]!r}. Keep one or, for several, pass "
        return [cause, Argument("task", TAGS)]
    conflicts = sorted(set(label.present).intersection(label.absent))
    return [f"the label {name!r} as present and as absent. Keep one value." for name in conflicts[:1]]
