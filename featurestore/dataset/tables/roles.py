"""Assigning each column of a table its role, from its type, its header and the options."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, takewhile

from featurestore.base.errors import DataError
from featurestore.base.labels import NUMBER, TAGS
from featurestore.base.messages import Argument, Message
from featurestore.dataset.records import find_split_in_text, parse_split_name
from featurestore.dataset.source import Source
from featurestore.dataset.tables.columns import HEADERS, Column, ColumnType, parse_binary
from featurestore.dataset.tables.table import Table, find_named_column, suggest_columns

_MAX_SPLIT_SPELLINGS = 10
_NUMBERING = re.compile(r"[\W_]*\d+$")


@dataclass(frozen=True, eq=False)
class Roles:
    """The columns of `table` by role. Several `labels` are a 0/1 column for each class, or a cell a tag."""

    table: Table
    labels: list[Column]
    split: Column | None
    group: Column | None
    presence: Column | None  # 0 where the row's label is absent from its image.
    unused: list[Column]

    @property
    def has_labels(self) -> bool:
        """Whether any cell of a label column is filled."""
        return any(any(column.cells) for column in self.labels)

    @cached_property
    def has_row_per_label(self) -> bool:
        """Whether an image has several rows with different labels."""
        return self.has_labels and self.table.varies_within_image(self.labels[0])

    @property
    def location(self) -> str:
        """The label column, for messages."""
        return f"The column {self.labels[0].name} of {self.table.name}"


def assign_roles(table: Table, source: Source) -> Roles:
    """Return the roles of the columns of `table`. Raise `DataError` where several columns fit one role."""
    named = {
        role: find_named_column(table.file, table.columns, role, name)
        for role, name in vars(source.columns).items()
        if name is not None
    }
    # Beside columns with a header, one without is a row number or a margin.
    free = [column for column in table.columns if column.header or (any(column.cells) and not table.header)]
    free = [column for column in free if column is not table.image_column and column not in named.values()]

    def select_column(role: str, candidates: list[Column]) -> Column | None:
        if role in named or not candidates:
            return named.get(role)
        _check_single_candidate(table, role, candidates)
        free.remove(candidates[0])
        return candidates[0]

    splits = _filter_by_header(free, "split")
    if not splits and (len(free) > 1 or "label" in named):
        splits = [c for c in free if contains_splits(c) and not c.match_header(HEADERS["label"])]
    split = select_column("split", splits)
    group = select_column("group", [c for c in _filter_by_header(free, "group") if not _is_binary(c)])
    # With no other column that surely names the labels, a 0/1 column may be the label itself.
    has_label_header = bool(_filter_by_header(free, "label") + _filter_by_header(free, "tags"))
    has_names = (
        "label" in named or has_label_header or (source.task == TAGS and not all(map(_is_binary, free)))
    )
    presences = list(filter(_is_binary, _filter_by_header(free, "presence")))
    presence = select_column("presence", presences[:1] if has_names else [])
    labels = _find_label_columns(table, free, named.get("label"), source.task)
    used = {table.image_column, *labels, *named.values()}
    for column in table.columns[len(table.header) :] if table.header else ():
        if column not in used and (number := next(compress(table.row_numbers, column.cells), None)):
            cause = f"{table.file}, row {number} has more cells than the header."
            raise DataError(f"{cause} Name each column, and quote cells that contain the delimiter.")
    unused = [column for column in free if column not in used]
    return Roles(table, labels, split=split, group=group, presence=presence, unused=unused)


def _filter_by_header(columns: list[Column], kind: str) -> list[Column]:
    return [column for column in columns if column.match_header(HEADERS[kind])]


def _is_binary(column: Column) -> bool:
    return column.type is ColumnType.BINARY


def contains_splits(column: Column) -> bool:
    """Return whether `column` names splits. 0/1 needs a header like `is_valid`, as `train` may be a class."""
    if _is_binary(column):
        return column.match_header("(is|in|for|use) .*") and bool(find_split_in_text(column.header))
    if len(column.counts) > _MAX_SPLIT_SPELLINGS:
        return False
    # Among splits, other text is an error to report, and no reason to train on the test split.
    split_count = len(set(map(parse_split_name, column.counts)) - {None})
    return column.type is ColumnType.SPLIT or split_count > 1 or bool(column.find_outlier(ColumnType.SPLIT))


def can_contain_labels(column: Column) -> bool:
    """Return whether `column` has measurements or repeated values, and is not metadata of the files."""
    is_identifier = column.match_header(HEADERS["identifier"])
    if column.match_header(HEADERS["metadata"]) or len(column.counts) < 2:
        return False
    if column.type is ColumnType.NUMBER and column.header and not is_identifier:
        return True
    return len(column.cells) >= len(column.counts) * (4 if is_identifier else 2)


def _check_single_candidate(table: Table, role: str, candidates: list[Column]) -> None:
    if len(candidates) < 2:
        return
    hint = suggest_columns(role, sorted(candidates, key=can_contain_labels, reverse=True))
    binary_count = sum(_is_binary(column) and can_contain_labels(column) for column in candidates)
    if binary_count > 1 or _list_tag_cells(table, candidates[0], TAGS, is_named=False) == candidates:
        hint = Message(hint, " If these columns contain tags, pass ", Argument("task", TAGS), ".")
    raise DataError(f"{table.file}: more than one column could contain the {role}s. ", hint)


def _find_label_columns(
    table: Table, free: list[Column], named: Column | None, task: str | None
) -> list[Column]:
    if task == NUMBER:
        numeric_types = (ColumnType.NUMBER, ColumnType.BINARY, ColumnType.VECTOR)
        free = [c for c in free if c.type in numeric_types or c.find_outlier(ColumnType.NUMBER)] or free
    by_tags_header = _filter_by_header(free, "tags")
    by_header = (task == TAGS and by_tags_header) or _filter_by_header(free, "label") or by_tags_header
    if task != NUMBER and not by_header and (binary := _select_binary_columns(table, free, named, task)):
        return binary
    candidates = [named] if named else by_header or free
    tag_cells = _list_tag_cells(table, candidates[0], task, is_named=bool(named)) if candidates else []
    if not set(candidates) <= set(tag_cells):
        _check_single_candidate(table, "label", candidates)
    return tag_cells


def _select_binary_columns(
    table: Table, free: list[Column], named: Column | None, task: str | None
) -> list[Column]:
    """Return the 0/1 columns if together they are the labels. One column of a one-hot set names the set."""
    binary = list(filter(_is_binary, [*free, named] if named else free))
    if named and not (named in binary and task != TAGS and _is_one_hot(binary)):
        return []
    other_candidates = [column for column in free if not _is_binary(column) and can_contain_labels(column)]
    # Columns that are all 1, such as the ID of the only annotator, are not tags.
    is_preferred = named or (task == TAGS and any(len(set(column.cells)) > 1 for column in binary))
    if len(binary) < 2 or (other_candidates and not is_preferred):
        return []
    for column in free:
        if (outlier := column.find_outlier(ColumnType.BINARY)) and not column.match_header(
            HEADERS["counter"]
        ):
            raise DataError(
                f"{table.file}: the column {column.name} contains {outlier[:40]!r} among 0 and 1. "
                "Write 0 or 1, leave the cell empty if it is unknown, or delete the column."
            )
    return sorted(binary, key=lambda column: column.number)


def _is_one_hot(columns: list[Column]) -> bool:
    rows = zip(*(map(parse_binary, column.cells) for column in columns), strict=True)
    row_sums = [row.count(1) for row in rows]
    return max(row_sums) == 1 and 2 * sum(row_sums) > len(row_sums)


def _list_tag_cells(table: Table, first: Column, task: str | None, is_named: bool) -> list[Column]:
    """Return `first`, and any columns after it that hold a row's further tags: unnamed, or as `tag2`."""

    def continues_tags(column: Column) -> bool:
        if column.header:
            is_numbered = _NUMBERING.sub("", column.header) == _NUMBERING.sub("", first.header)
            return is_numbered and task == TAGS and not is_named
        shares_tags = not first.counts.keys().isdisjoint(column.counts) and first.type is ColumnType.TEXT
        return any(column.cells) and not all(column.cells) and (task == TAGS or (shares_tags and not task))

    return [first, *takewhile(continues_tags, table.columns[first.number :])]
