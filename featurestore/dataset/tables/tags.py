"""Splitting cells into tags: as JSON or Python lists, or at the one separator that explains all cells."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, TAGS, TASKS
from featurestore.base.messages import Argument, join_message_parts
from featurestore.dataset.tables.delimited import split_line

# In order of precedence, with the fraction of parts that may recur among names such as `Corn, healthy`.
_SEPARATORS = {
    "|": 0,
    ";#": 0,
    ";": 0,
    "\uff1b": 0,
    "、": 0,
    ",": 1 / 3,
    "\uff0c": 1 / 3,
    "+": 1 / 3,
    " ": 0.6,
}
_LABEL_STUDIO_CHOICES = re.compile(r"""\{["']choices["']: ?(\[.*\])\}""", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*["]""")
_RARE_FRACTION = 0.05
_MIN_TOTAL_COUNT = 10  # Among fewer rows, one is not an exception.


def is_rare(row_count: int, total_count: int) -> bool:
    """Return whether `row_count` rows are few enough to be typing errors."""
    return row_count < _RARE_FRACTION * total_count or (row_count == 1 and total_count >= _MIN_TOTAL_COUNT)


def parse_list(cell: str, location: str) -> list[str]:
    """Return the items of a list as JSON, Python, NumPy or R writes it. Any other `cell` is one item."""
    choices = _LABEL_STUDIO_CHOICES.fullmatch(cell)
    text = choices[1] if choices else cell.removeprefix("c")  # R writes c("a", "b").
    if not re.fullmatch(r"""[\[{].*[\]}]|c?\(['"].*\)""", cell, re.DOTALL):
        return [cell]
    inner = text[1:-1]
    error = DataError(
        f"{location} contains {cell[:80]!r}, which is not a list of names. Write the names only."
    )
    if re.search(r"[:\[{]|\bnull\b", _QUOTED.sub("", inner)):
        raise error
    with suppress(ValueError):
        return [str(item) for item in json.loads(text)]
    if not re.match(r"""\s*(np\.str_\()?['"]""", inner):
        return _split_cell(" ".join(inner.split()), " " if re.fullmatch(r"[\d\s]+", inner) else ",")
    try:  # Item by item, since Python's parser would join those of NumPy's `['a' 'b']`.
        return [ast.literal_eval(item) for item in _QUOTED.findall(inner)]
    except (SyntaxError, ValueError):
        raise error from None


def _split_cell(cell: str, separator: str) -> list[str]:
    parts = split_line(cell, separator[0]) if '"' in cell else cell.split(separator)
    parts = list(filter(None, map(str.strip, parts)))
    return [re.sub(r"^'(.*)'$", r"\1", part) for part in parts] if "'" in cell else parts


@dataclass(frozen=True)
class _Splitting:
    """What splitting a set of distinct cells at `separator` reveals."""

    separator: str
    example: str  # A cell with the separator.
    is_recurring: bool  # Parts recur in different cells, more often than names share them.
    is_positional: bool  # No part comes first in one cell and later in another, as in a taxonomy path.
    is_fixed_length: bool
    has_whole_part: bool  # A part of some cell is also a cell.
    is_composed: bool  # All parts of some cell are.
    is_numeric: bool  # All parts are integers.

    @property
    def could_be_tags(self) -> bool:
        if self.is_numeric and (self.separator == " " or not self.is_fixed_length):
            return True
        is_path = self.is_positional and self.is_fixed_length
        return (self.is_recurring and not is_path) or (self.is_composed and self.separator != " ")


def _try_separators(cells: Collection[str]) -> list[_Splitting]:
    splittings = []
    for separator, max_recurring_fraction in _SEPARATORS.items():
        if not any(separator in cell for cell in cells):
            continue
        lists = {cell: parts for cell in cells if (parts := _split_cell(cell, separator))}
        separated = [cell for cell in lists if separator in cell]
        if not separated or (separator == "+" and any(cell.endswith("+") for cell in separated)):  # As in A+.
            continue
        counts = Counter(part for parts in lists.values() for part in set(parts))
        later_parts = {part for parts in lists.values() for part in parts if part != parts[0]}
        whole_parts = [[part in cells for part in lists[cell]] for cell in separated if len(lists[cell]) > 1]
        splitting = _Splitting(
            separator=separator,
            example=separated[0][:80],
            is_recurring=sum(count > 1 for count in counts.values()) > max_recurring_fraction * len(counts),
            is_positional=later_parts.isdisjoint(parts[0] for parts in lists.values()),
            is_fixed_length=len({cell.count(separator) for cell in lists}) == 1,
            has_whole_part=any(map(any, whole_parts)),
            is_composed=any(map(all, whole_parts)),
            is_numeric=all(map(str.isdecimal, counts)),
        )
        splittings.append(splitting)
    return splittings


def contains_tag_lists(cells: Collection[str], location: str) -> bool:
    """Return whether distinct `cells` are lists of tags, not class names. Raise `DataError` if unclear."""
    splitting = next((splitting for splitting in _try_separators(cells) if splitting.could_be_tags), None)
    if splitting and splitting.is_numeric and splitting.separator == ",":
        cause = f"{location} could hold tags, or decimal commas, as in {splitting.example!r}. Pass "
        raise DataError(cause, join_message_parts([Argument("task", task) for task in TASKS], " or "), ".")
    if splitting and (splitting.is_positional or splitting.separator == " "):
        cause = f"{location} could contain tags, or class names such as {splitting.example!r}. Pass "
        raise DataError(cause, Argument("task", TAGS), " or ", Argument("task", CLASS))
    return splitting is not None


def split_tags(
    counts: Counter[str], location: str, known_tags: Collection[str], has_row_per_tag: bool
) -> dict[str, list[str]]:
    """Return the tags of each cell in `counts`. A model's `known_tags` are never split."""
    for separator in _SEPARATORS if known_tags else ():
        lists = {cell: [cell] if cell in known_tags else _split_cell(cell, separator) for cell in counts}
        if all(tag in known_tags for tags in lists.values() for tag in tags):
            return lists
    splittings = _try_separators(dict.fromkeys([*counts, *known_tags]))
    if has_row_per_tag:
        splittings = [item for item in splittings if item.could_be_tags and item.separator != " "]
    if not splittings or not _is_separator(splittings[0], location):
        return {cell: [cell] for cell in counts}
    first = splittings[0]
    lists = {cell: [cell] if cell in known_tags else _split_cell(cell, first.separator) for cell in counts}
    is_first_rare = is_rare(sum(counts[cell] for cell in counts if first.separator in cell), counts.total())
    for other in _try_separators(dict.fromkeys(tag for tags in lists.values() for tag in tags)):
        is_in_names = other.example in known_tags or (other.separator == " " and not is_first_rare)
        if other.could_be_tags and (other.is_numeric or not is_in_names):
            raise DataError(
                f"{location} separates tags with {first.separator!r}, as in {first.example!r}, and with "
                f"{other.separator!r}, as in {other.example!r}. Use one separator, or write JSON lists."
            )
    return lists


def _is_separator(splitting: _Splitting, location: str) -> bool:
    """Return whether to split tags as in `splitting`. Only a space needs evidence, as names have spaces."""
    if splitting.separator != " " or splitting.could_be_tags:
        return True
    if splitting.is_recurring or splitting.has_whole_part or not splitting.is_positional:
        raise DataError(
            f"{location} contains {splitting.example!r}, which could be one tag or several. Write | between "
            "tags, or a JSON list in each cell. If each image has one label, pass ",
            Argument("task", CLASS),
        )
    return False
