"""Inferring the task from the labels, where the user names none."""

import re
from collections.abc import Sequence

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, NUMBER, TAGS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress, format_examples
from featurestore.dataset.tables.binary import RowLabel
from featurestore.dataset.tables.columns import HEADERS, Column, ColumnType
from featurestore.dataset.tables.numbers import is_number
from featurestore.dataset.tables.roles import Roles
from featurestore.dataset.tables.tags import contains_tag_lists, is_rare

_MIN_DISTINCT_COUNT = 10  # Fewer integers, such as grades, do well as classes.
_MIN_ROWS_PER_CLASS = 3
_MIN_CODE_DENSITY = 0.9  # The fraction of their range that codes of classes fill.
_MIN_CAPTION_SPACES = 4
_CLASS_HINT = Message(" If they are classes, pass ", Argument("task", CLASS), ".")


def infer_task_from_cells(column: Column, roles: Roles, progress: Progress) -> str | None:
    """Return the task of the label `column`, or None for lists, whose lengths decide."""
    if column.type is ColumnType.LIST or column.match_header(HEADERS["tags"]):
        return None
    numbers = [cell for cell in column.counts if is_number(cell)]
    # If most cells are measurements, parsing reports any other cell.
    if 2 * len(numbers) > len(column.counts) and _are_measurements(numbers, column, roles.location):
        progress.notice(Message(f"{roles.location} is read as regression targets.", _CLASS_HINT))
        return NUMBER
    captions = [cell for cell in column.counts if len(re.findall(r" \D", cell)) >= _MIN_CAPTION_SPACES]
    if len(captions) >= _MIN_DISTINCT_COUNT and 2 * len(captions) > column.counts.total():
        raise DataError(f"{roles.location} contains captions, such as {captions[0][:80]!r}.", _CLASS_HINT)
    if contains_tag_lists(column.counts, roles.location):
        return None
    if len(numbers) == len(column.counts) > 2:
        text = f"{roles.location} is read as class codes. For regression, pass "
        progress.notice(Message(text, Argument("task", NUMBER), "."))
    return CLASS


def _are_measurements(numbers: list[str], column: Column, location: str) -> bool:
    """Return whether the distinct `numbers` of `column` are quantities, and not codes of classes."""
    has_class_header = not column.header or column.match_header(HEADERS["label"])
    has_fractions = any(re.search(r"[.,]\d*[1-9]", cell) for cell in numbers)
    if any(re.match(r"0\d", cell) for cell in numbers):
        return False
    if len(numbers) < _MIN_DISTINCT_COUNT:
        return len(numbers) > 2 and has_fractions and not has_class_header
    if column.match_header(HEADERS["quantity"]) or (has_fractions and not has_class_header):
        return True
    codes = [int(match[1]) for cell in numbers if (match := re.fullmatch(r"(-?\d{1,18})([.,]0+)?", cell))]
    is_dense = len(codes) == len(numbers) and len(codes) > _MIN_CODE_DENSITY * (max(codes) - min(codes))
    if column.counts.total() < _MIN_ROWS_PER_CLASS * len(numbers):
        return not (has_class_header and is_dense)
    if has_fractions or not (has_class_header or (is_dense and min(codes) <= 1)):
        cause = f"{location} could contain regression targets, or class codes such as {numbers[0]!r}. Pass "
        raise DataError(cause, Argument("task", NUMBER), " or ", Argument("task", CLASS))
    return False


def infer_task_from_rows(
    rows: list[RowLabel | None], tables: Sequence[Roles], task: str | None, progress: Progress
) -> str:
    """Return `task`, or else tags if `rows` have several labels. Raise `DataError` if just a few have."""
    multi_label_rows = [(index, row) for index, row in enumerate(rows) if row and len(row.present) > 1]
    if task == TAGS or (task and not multi_label_rows):
        return task
    columns = [column for roles in tables for column in roles.labels]
    if not task and any(column.match_header(HEADERS["tags"]) for column in columns):
        return TAGS if multi_label_rows or any(roles.has_row_per_label for roles in tables) else CLASS
    labelled_count = sum(bool(row.present) for row in rows if row)
    if not multi_label_rows:
        # 0/1 columns that leave most rows unset mark rare findings, and are not one-hot.
        unset_count = sum(len(row.absent) > 1 and not row.present for row in rows if row)
        return TAGS if unset_count >= max(labelled_count, 1) else CLASS
    index, row = multi_label_rows[0]
    file, number = [(roles.table.file, n) for roles in tables for n in roles.table.row_numbers][index]
    example = f"{file}, row {number} has several labels ({format_examples(list(row.present))})"
    if task or is_rare(len(multi_label_rows), labelled_count):
        cause = f"{example}. Such rows: {len(multi_label_rows)} of {len(rows)}. Keep one in each, or pass "
        raise DataError(cause, Argument("task", TAGS))
    if len(columns) == len(tables) and columns[0].type is ColumnType.TEXT:
        progress.notice(Message(f"{example}, so the task is multi-label classification.", _CLASS_HINT))
    return TAGS
