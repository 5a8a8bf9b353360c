"""Listing images with the labels, splits and groups that tables give them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from featurestore.base.errors import DataError, NoLabelsError
from featurestore.base.labels import TAGS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress, format_examples
from featurestore.base.text_files import UNICODE_ENCODINGS
from featurestore.dataset.directories import ImageDirectory, describe_split_directories
from featurestore.dataset.path_index import ImagePathIndex
from featurestore.dataset.records import ImageRecord, Listing, SkippedFile, find_split_in_text
from featurestore.dataset.source import Source
from featurestore.dataset.tables.columns import HEADERS, Column, ColumnType
from featurestore.dataset.tables.labels import read_labels
from featurestore.dataset.tables.readers import UNCALCULATED
from featurestore.dataset.tables.roles import Roles, assign_roles
from featurestore.dataset.tables.rows import merge_rows, resolve_rows
from featurestore.dataset.tables.table import read_table
from featurestore.images.find import escape_path

_WRAPPING_TYPES = (ColumnType.LIST, ColumnType.VECTOR)  # NumPy writes long arrays on several lines.


def label_by_tables(
    directories: Sequence[ImageDirectory],
    files: Sequence[Path],
    source: Source,
    progress: Progress,
    *,
    partial: bool,
    known_labels: Collection[str],
) -> Listing:
    """Return the images that `files` name. With `partial`, a table may have no labels yet."""
    directory_splits = {path: directory.split for directory in directories for path in directory.paths}
    names = ImagePathIndex(directory_splits)
    tables = []
    for file in files:
        try:
            tables.append(assign_roles(read_table(file, names, source), source))
        except NoLabelsError:
            if not partial:
                raise
    for roles in tables:
        _check_table(roles, partial, progress)
    labels = read_labels(tables, source.task, known_labels, progress)
    row_labels = iter(labels.rows)
    resolved_rows = (resolve_rows(roles, row_labels, directory_splits, len(files) > 1) for roles in tables)
    rows_by_path = merge_rows(chain.from_iterable(resolved_rows), labels.task)
    for roles in tables if labels.task == TAGS else ():
        _check_unused_presence(roles)
    format_label = cache(labels.format)
    images = [
        ImageRecord(row.path, format_label(row.label), row.split, row.group) for row in rows_by_path.values()
    ]
    skipped = [row for roles in tables for row in roles.table.skipped]
    tables_name = files[0].name if len(files) == 1 else "the tables"
    if skipped:
        progress.notice(f"Rows of {tables_name} that refer to a missing file: {len(skipped)}.")
    if not partial and (
        unlisted := [escape_path(path) for path in directory_splits if path not in rows_by_path]
    ):
        progress.notice(f"Images with no row in {tables_name} are excluded: {format_examples(unlisted)}.")
    unlabelled = [image for image in images if not image.label]
    for image in unlabelled:
        row = rows_by_path[image.path]
        skipped.append(
            SkippedFile(escape_path(image.path), f"row {row.number} of {row.file.name} has no label")
        )
    used_directories = [
        directory for directory in directories if not rows_by_path.keys().isdisjoint(directory.paths)
    ]
    first = next((roles for roles in tables if roles.has_labels), None)
    header = first.labels[0].header if first and labels.binary_tags is None else ""
    return Listing(
        images=[image for image in images if image.label],
        skipped=skipped,
        origins=describe_split_directories(used_directories) | _describe_origins(tables),
        task=labels.task,
        unlabelled_images=unlabelled,
        label_column=header,
        other_columns=tuple(name for name in first.table.header if name not in ("", header)) if first else (),
        from_table=first is not None,
        annotated_tags=labels.binary_tags,
    )


def _check_table(roles: Roles, partial: bool, progress: Progress) -> None:
    """Refuse cells that no role can use, and give notices of what was detected or left unused."""
    table = roles.table
    if not roles.has_labels and not partial:
        cause = f"{table.file} has no labels. Fill a column, or specify one with "
        raise NoLabelsError(cause, Argument("columns.label"))
    if not roles.has_labels:
        progress.notice(f"{table.file.name} has no labels yet.")
    for column in filter(None, [*roles.labels, roles.split, roles.group, roles.presence]):
        for cell in set(column.cells):
            if cell == UNCALCULATED or (len(cell.splitlines()) > 1 and column.type not in _WRAPPING_TYPES):
                number = table.row_numbers[column.cells.index(cell)]
                hint = "Save the file in a spreadsheet" if cell == UNCALCULATED else "Put it on one line"
                raise DataError(f"{table.file}, row {number}: {column.name} contains {cell[:80]!r}. {hint}.")
    if table.encoding not in UNICODE_ENCODINGS:
        text = f"{table.name} is not UTF-8, and was read as {table.encoding}. If its labels look wrong, pass "
        progress.notice(Message(text, Argument("encoding"), "."))
    if (unused := [column.name for column in roles.unused]) and not roles.group:
        examples = format_examples(unused, max_count=6)
        text = f"{table.name}: not using {examples}. If one of these groups images"
        hint = "(one animal, patient or burst), pass it as "
        progress.notice(
            Message(f"{text} {hint}", Argument("columns.group"), ", so that each group stays in one split.")
        )


def _check_unused_presence(roles: Roles) -> None:
    """Refuse a column that varies among the rows of one image, and so may mark some of its tags as absent."""
    for column in roles.unused:
        is_binary = column.type is ColumnType.BINARY and not column.match_header(HEADERS["box attribute"])
        if (is_binary or column.match_header(HEADERS["score"])) and roles.table.varies_within_image(column):
            raise DataError(
                f"{roles.table.file}: the column {column.name} (as in {column.cells[0]!r}) may indicate "
                "whether a "
                "tag is present. If so, write 0 or 1 under the header `present`. If not, delete the column."
            )


def _describe_origins(tables: Sequence[Roles]) -> dict[str, str]:
    """Return, by role, which columns of which tables were used."""
    origins: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for roles in tables:
        table = roles.table
        columns_by_role: dict[str, Sequence[Column | None]] = {
            "photos": [table.image_column],
            "labels": roles.labels,
            "splits": [roles.split],
            "groups": [roles.group],
        }
        for role, columns in columns_by_role.items():
            if names := [column.name for column in columns if column]:
                origin = f"columns {format_examples(names)}" if names[1:] else f"column {names[0]}"
                if role == "labels" and roles.presence:
                    origin += f" (where {roles.presence.name} is 1)"
                origins[role][origin].append(table.name)
        if len(tables) > 1 and not roles.split and find_split_in_text(table.file.stem):
            origins["splits"]["the file names"].append(table.name)
    return {
        role: "; ".join(f"{origin} of {format_examples(names)}" for origin, names in names_by_origin.items())
        for role, names_by_origin in origins.items()
    }
