"""Finding the delimiter of a text table, and splitting the text into cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.dataset.records import parse_split_name
from featurestore.dataset.tables.numbers import is_number

Rows = dict[int, list[str]]  # The non-empty rows, by the number that an editor shows beside them.
IsKey = Callable[[str], object]  # Whether a cell is known to be whole, as the name of an image or a class is.

SAMPLE_SIZE = 500  # Rows that are searched for keys before all rows are.
MIN_KEY_COUNT = 20  # Keys in that sample that settle the search.
_NAME_AND_REST = re.compile(r"(.+?\.[A-Za-z]{3,4}|\S+)\s+(.+)")


def enumerate_rows(rows: Iterable[Iterable[str]]) -> Rows:
    """Return the non-empty `rows` by their number from 1, without the spaces around each cell."""
    stripped_rows = ([cell.strip() for cell in row] for row in rows)
    return {number: row for number, row in enumerate(stripped_rows, start=1) if any(row)}


def count_keys(rows: Iterable[Sequence[str]], is_key: IsKey) -> list[int]:
    """Return the number of distinct keys in each column of `rows`."""
    return [sum(bool(is_key(cell)) for cell in set(cells)) for cells in zip_longest(*rows, fillvalue="")]


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of one `line`, however it is quoted."""
    line = " ".join(line.split()) if delimiter == " " else line
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def find_delimiter(text: str, is_key: IsKey, delimiters: str = "\t;,| ") -> str:
    """Return the first of `delimiters` that puts the most keys in one column of `text`."""
    lines = text.splitlines()
    key_counts = {delimiter: 0 for delimiter in delimiters if delimiter in text}
    for step in dict.fromkeys([1 + len(lines) // SAMPLE_SIZE, 1]):
        for delimiter in key_counts:
            rows = [split_line(line, delimiter) for line in lines[::step] if delimiter in line]
            if delimiter == " ":
                rows = list(map(_add_name, rows))
            key_counts[delimiter] = max(count_keys(rows, is_key), default=0)
        if max(key_counts.values(), default=0) >= MIN_KEY_COUNT:
            break
    return max(key_counts, key=key_counts.__getitem__, default=",")


def split_text(text: str, delimiter: str, is_key: IsKey, file: Path) -> Rows:
    """Return the rows of `text`, which is the content of `file`."""
    if delimiter == " ":
        return _split_at_spaces(re.sub(r"(?m)^#[ \t]+", "#", text).splitlines(), is_key)
    lines = io.StringIO(text, newline="")
    try:  # Without `strict`, an unclosed quotation mark would swallow the rows after it.
        return enumerate_rows(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise DataError(f"Cannot read {file}. Check its quotation marks ({error}).") from error


def _split_name(line: str) -> Sequence[str]:
    match = _NAME_AND_REST.fullmatch(line.strip())
    return match.groups() if match else [line]


def _add_name(words: list[str]) -> list[str]:
    """Return `words` after the file name that they start with, which may itself contain spaces."""
    return [_split_name(" ".join(words))[0], *words]


def _split_at_spaces(lines: list[str], is_key: IsKey) -> Rows:
    """Make a cell of each word if the words line up, or else of the file name and of all that follows it."""
    word_rows = enumerate_rows(split_line(line, " ") if '"' in line else line.split() for line in lines)
    rows = [row for row in word_rows.values() if len(row) > 1]
    start = next((index for index, row in enumerate(rows) if any(map(is_key, _add_name(row)))), len(rows))
    data_rows = [row for row in rows[start:] if not row[0].startswith("#")]
    if len({len(row) for row in data_rows}) == 1 and any(map(is_key, data_rows[0])):
        _, *columns = map(set, zip(*data_rows, strict=True))
        has_header = any(len(row) == len(data_rows[0]) and "." not in row[0] for row in rows[:start])
        is_typed = any(all(is_number(cell) or parse_split_name(cell) for cell in cells) for cells in columns)
        if len(columns) == 1 or has_header or is_typed or not is_key(data_rows[0][0]):
            return word_rows
    return enumerate_rows(map(_split_name, lines))
