"""Writing CSV with users' text escaped, so that a spreadsheet does not evaluate it as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from featurestore.base.atomic import write_text_atomically
from featurestore.base.backup import move_to_backup
from featurestore.base.progress import Progress
from featurestore.base.text import escape_control_characters


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return `rows` as CSV text, with every string cell escaped."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([escape_csv_cell(cell) if isinstance(cell, str) else cell for cell in row])
    return buffer.getvalue()


def write_csv_table(file: Path, rows: Sequence[Iterable[object]], root: Path, progress: Progress) -> None:
    """Write `rows`, of which the first is the header, to the CSV `file` atomically.

    An existing file with a different header is not an earlier version, so it is backed up under `root`.
    """
    if file.exists() and not file.read_bytes().startswith(format_csv(rows[:1]).encode()):
        move_to_backup(file, root, progress)
    write_text_atomically(file, format_csv(rows))


def escape_csv_cell(value: str) -> str:
    """Return `value`, prefixed with an apostrophe if it starts like a formula and is not a signed number."""
    value = escape_control_characters(value)  # CSV is printed to terminals too.
    if not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    is_signed_number = value[1:].replace(".", "", 1).isdecimal() and value[0] in "+-"
    return value if is_signed_number else f"'{value}"


def unescape_csv_cell(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_csv_cell` adds."""
    return cell[1:] if cell.startswith("'") and escape_csv_cell(cell[1:]) == cell else cell
