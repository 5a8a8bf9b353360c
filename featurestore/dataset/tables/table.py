"""Reading a label table: its header, its columns, and the image that each row names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from pathlib import Path

from featurestore.base.errors import DataError, NoLabelsError
from featurestore.base.messages import Argument, Message, join_message_parts
from featurestore.base.progress import format_examples
from featurestore.base.text_files import decode_file
from featurestore.dataset.path_index import ImagePathIndex
from featurestore.dataset.records import SkippedFile
from featurestore.dataset.source import Source
from featurestore.dataset.tables.columns import HEADERS, Column, match_header, normalise_header
from featurestore.dataset.tables.delimited import (
    MIN_KEY_COUNT,
    SAMPLE_SIZE,
    Rows,
    count_keys,
    find_delimiter,
    split_text,
)
from featurestore.dataset.tables.readers import parse_json, read_workbook
from featurestore.images.find import IMAGE_EXTENSIONS, escape_path

_ROLES = ("image", "label", "tags", "split", "group")
_MAX_OFFER_COUNT = 6
_MAX_CELL_COUNT = 100_000_000  # Once all rows are as long as the longest.


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of `file` that name an image. `row_numbers`, `matches` and each column's cells align."""

    file: Path
    name: str  # Relative to the data directory, if the file lies in it.
    encoding: str
    delimiter: str
    header: list[str]  # Empty if there is none.
    columns: list[Column]
    image_column: Column
    row_numbers: list[int]
    matches: list[list[str]]  # The paths that each row may mean.
    skipped: list[SkippedFile]  # The other rows.

    def varies_within_image(self, column: Column) -> bool:
        """Return whether some image has rows with different cells in `column`."""
        pairs = zip(self.matches, column.cells, strict=True)
        rows = {(paths[0], cell) for paths, cell in pairs if len(paths) == 1}
        return len(rows) > len({path for path, _ in rows})


def read_table(file: Path, names: ImagePathIndex, source: Source) -> Table:
    """Read `file`. Raise `DataError` if none of its rows names one of the images in `names`."""
    rows, encoding, delimiter = _read_rows(file, names, source)
    if len(rows) * max(map(len, rows.values()), default=0) > _MAX_CELL_COUNT:
        raise DataError(f"{file} has more than the limit of {_MAX_CELL_COUNT} cells. Remove unused columns.")
    key_counts = _count_images(rows, names)
    if not any(key_counts):
        last_row = ", ".join(rows[max(rows)]) if rows else ""
        raise (NoLabelsError if len(rows) < 2 else DataError)(
            f"No row of {file} names an image of the data directory, such as {names.example_path!r}. "
            f"Its last row is {last_row[:80]!r}. It needs a column of file names and one of labels."
        )
    header, rows = _split_header(rows, key_counts.index(max(key_counts)), names, source)
    cells_by_column = zip_longest(header, *rows.values(), fillvalue="")
    columns = [Column(cells[0], number, cells[1:]) for number, cells in enumerate(cells_by_column, start=1)]
    image_column = _find_image_column(file, columns, key_counts, names, source)
    data_directory = source.directory.resolve()
    path = file.parent.resolve() / file.name
    name = path.relative_to(data_directory).as_posix() if path.is_relative_to(data_directory) else file.name
    directory = name.rpartition("/")[0]
    matches = [
        (directory and names.match_full_path(f"{directory}/{cell}")) or names.match(cell)
        for cell in image_column.cells
    ]
    indices = [index for index, paths in enumerate(matches) if paths]
    columns = [Column(column.header, column.number, [column.cells[i] for i in indices]) for column in columns]
    return Table(
        file=file,
        name=escape_path(name),
        encoding=encoding,
        delimiter=delimiter,
        header=header,
        columns=columns,
        image_column=columns[image_column.number - 1],
        row_numbers=[number for number, paths in zip(rows, matches, strict=True) if paths],
        matches=list(filter(None, matches)),
        skipped=[
            SkippedFile(cell, f"row {number} of {file.name} refers to a missing file")
            for number, cell, paths in zip(rows, image_column.cells, matches, strict=True)
            if not paths and not rows[number][0].startswith("#")
        ],
    )


def _read_rows(file: Path, names: ImagePathIndex, source: Source) -> tuple[Rows, str, str]:
    """Return the rows, the encoding and the delimiter of `file`."""
    suffix = file.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".parquet", ".mat"):
        raise DataError(f"{file} is in a format that cannot be read. Save it as .xlsx or CSV.")
    if (data_frame := source.tables.get(file)) is not None:
        text = data_frame.convert_dtypes().to_csv()  # One missing value makes pandas hold integers as floats.
        return split_text(text, ",", names.match, file), "utf-8", ","
    if suffix in (".xlsx", ".xlsm"):
        sheets = read_workbook(file)
        titles = [title for title, rows in sheets.items() if any(_count_images(rows, names))]
        if len(titles) > 1:
            raise DataError(
                f"{file}: the sheets {format_examples(titles)} all name images. Keep the labels on one."
            )
        return sheets[next(iter(titles or sheets))], "utf-8", ","
    text, encoding = decode_file(file, source.encoding)
    if suffix in (".json", ".jsonl", ".ndjson") or text.startswith('{"'):
        return parse_json(text, file), encoding, ","
    delimiter = find_delimiter(text, names.match)
    return split_text(text, delimiter, names.match, file), encoding, delimiter


def _count_images(rows: Rows, names: ImagePathIndex) -> list[int]:
    counts = count_keys(list(rows.values())[:: 1 + len(rows) // SAMPLE_SIZE], names.match)
    return counts if max(counts, default=0) >= MIN_KEY_COUNT else count_keys(rows.values(), names.match)


def _split_header(
    rows: Rows, image_index: int, names: ImagePathIndex, source: Source
) -> tuple[list[str], Rows]:
    """Return the header and the rows below it. Titles and absent files may precede the first image too."""

    def get_image_cell(row: list[str]) -> str:
        return row[image_index] if image_index < len(row) else ""

    first_number = next(number for number, row in rows.items() if names.match(get_image_cell(row)))
    first_row = rows[first_number]
    given_names = [name for name in vars(source.columns).values() if name and not name.isdigit()]
    patterns = [HEADERS[role] for role in _ROLES] + [re.escape(normalise_header(x)) for x in given_names]
    scores = {}
    for number, row in takewhile(lambda item: item[0] < first_number, rows.items()):
        cells = list(filter(None, row))
        known_count = sum(match_header(cell, "|".join(patterns)) for cell in cells)
        is_title = len(row) == 1 or (row[0].startswith("#") and len(row) != len(first_row))
        is_data = "." in get_image_cell(row) or not set(cells).isdisjoint(first_row)
        if number == 0 or not (is_title or (is_data and not known_count)):
            scores[number] = (len(cells) > 1, known_count, len(cells))
    header_number = max(scores, key=scores.__getitem__, default=-1)
    header = rows.get(header_number, [])
    rows = {number: row for number, row in rows.items() if number > header_number}
    is_short = header and all(len(row) == len(header) + 1 and row[-1] for row in rows.values())
    if is_short and not match_header(get_image_cell(header), HEADERS["image"]):
        header = ["", *header]  # CelebA and R leave out the header of the first column.
    while header and not header[-1]:
        header.pop()
    return header, rows


def _find_image_column(
    file: Path, columns: list[Column], key_counts: list[int], names: ImagePathIndex, source: Source
) -> Column:
    if source.columns.photo is not None:
        return find_named_column(file, columns, "photo", source.columns.photo)
    samples = {column: column.cells[:: 1 + len(column.cells) // SAMPLE_SIZE] for column in columns}
    pairs = zip(columns, key_counts, strict=False)
    candidates = [column for column, count in pairs if 2 * count > max(key_counts)]
    # Row numbers match images named 1.jpg, 2.jpg and so on, so any column of file names takes precedence.
    non_numeric = [c for c in candidates if 2 * sum(map(str.isdecimal, samples[c])) <= len(samples[c])]
    for column in [] if non_numeric else columns:
        file_names = [x for x in samples[column] if x.lower().partition("?")[0].endswith(IMAGE_EXTENSIONS)]
        if 2 * len(file_names) > len(samples[column]):
            raise DataError(
                f"{file}: no image matches the file names in the column {column.name} "
                f"({file_names[0][:80]!r}). "
                "Correct those names or, if the images are named after another column, pass ",
                Argument("columns.photo", candidates[0].name),
            )
    candidates = non_numeric or candidates
    candidates = [column for column in candidates if column.match_header(HEADERS["image"])] or candidates
    first, *others = ([names.match(cell) for cell in samples[column]] for column in candidates)
    if any(matches != first for matches in others):
        cause = f"{file}: more than one column could contain the images. "
        raise DataError(cause, suggest_columns("photo", candidates))
    return candidates[0]


def find_named_column(file: Path, columns: list[Column], role: str, name: str) -> Column:
    """Return the column whose header or number is `name`, which the user passed for `role`."""
    key = normalise_header(name)
    matches = [column for column in columns if key in (normalise_header(column.header), str(column.number))]
    if len(matches) != 1:
        raise DataError(f"{file}: no single column is called {name!r}. ", suggest_columns(role, columns))
    return matches[0]


def suggest_columns(role: str, columns: Sequence[Column]) -> Message:
    """Return a sentence that offers each of `columns` for `role`, with one of its cells."""
    offers = []
    for column in columns[:_MAX_OFFER_COUNT]:
        example = next(filter(None, column.cells), "")
        is_unique = sum(other.header == column.header for other in columns) == 1
        name = column.name if is_unique else str(column.number)
        offers.append(Message(Argument(f"columns.{role}", name), f" (as in {example[:40]!r})"))
    omitted_count = len(columns) - len(offers)
    return Message(
        "Pass one of ", join_message_parts(offers), f" and {omitted_count} more." if omitted_count else "."
    )
