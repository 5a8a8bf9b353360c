"""Reading workbooks and JSON files as rows of strings."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from featurestore.base.errors import DataError
from featurestore.base.text_files import read_bytes
from featurestore.dataset.tables.delimited import Rows, enumerate_rows

UNCALCULATED = "(a formula with no stored value)"
_MAX_KEY_COUNT = 10_000


def read_workbook(file: Path) -> dict[str, Rows]:
    """Return the rows of each worksheet of `file`, by title, as a spreadsheet displays them."""
    content = read_bytes(file)
    try:
        sheets = stored_sheets = _load_cells(content, data_only=False)
        if any(cell.data_type == "f" for rows in sheets.values() for row in rows for cell in row):
            stored_sheets = _load_cells(content, data_only=True)
    except Exception as error:  # Zip, XML and openpyxl errors share no base class.
        raise DataError(f"Cannot read the workbook {file} ({error}). Save it again as .xlsx.") from error
    # The extra empty cell tells a column with no header from a header that is one cell short.
    return {
        title: enumerate_rows(
            [*map(_format_cell, row, stored_row), ""]
            for row, stored_row in zip(rows, stored_sheets[title], strict=True)
        )
        for title, rows in sheets.items()
    }


def _load_cells(content: bytes, data_only: bool) -> dict[str, list[Any]]:
    import openpyxl

    sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record a wrong extent, which would cut rows off.
    return {sheet.title: list(sheet.iter_rows()) for sheet in sheets}


def _format_cell(cell: Any, stored_cell: Any) -> str:
    """Return the text that a spreadsheet displays: 7 is not 7.0, and in the format 000 it is 007."""
    value = stored_cell.value
    if value is None:  # A formula whose result is empty text has the data type "str".
        return UNCALCULATED if cell.data_type == "f" and stored_cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value)


def parse_json(text: str, file: Path) -> Rows:
    """Return a row for each record in `text`, which is JSON or JSON Lines. Row 0 has the keys."""
    try:
        try:
            document = json.loads(text)
        except ValueError:
            document = [json.loads(line.strip() or "{}") for line in io.StringIO(text, newline=None)]
        if file.suffix.lower() in (".jsonl", ".ndjson") and isinstance(
            document, dict
        ):  # JSON Lines with one line.
            document = [document]
        records = [_flatten_record(record) for record in _list_records(document)]
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise DataError(f"{file} is not JSON with a record for each image ({error!r}).") from error
    keys = dict.fromkeys(key for record in records for key in record)
    if len(keys) > _MAX_KEY_COUNT:
        raise DataError(f"{file} has over {_MAX_KEY_COUNT} different keys. Write one record per image.")
    # Label Studio writes one choice under KEY, and several under KEY.choices.
    header = [key for key in keys if not (key.endswith(".choices") and key.rpartition(".")[0] in keys)]
    rows = ([record.get(key) or record.get(f"{key}.choices", "") for key in header] for record in records)
    return {0: header} | enumerate_rows(rows)


def _list_records(document: Any) -> list[Any]:
    match document:
        case {
            "images": list(images),
            "annotations": list(annotations),
            "categories": list(categories),
        }:  # COCO
            names = {category["id"]: category["name"] for category in categories}
            labels = defaultdict(set)
            for annotation in annotations:
                labels[str(annotation["image_id"])].add(names[annotation["category_id"]])
            return [image | {"label": sorted(labels[str(image["id"])])} for image in images]
        case {"labels": dict(labels)}:  # FiftyOne
            classes = dict(enumerate(document.get("classes") or ()))
            return [{"file": name, "label": _get_names(label, classes)} for name, label in labels.items()]
        case dict():
            return [{"file": name, "label": label} for name, label in document.items()]
    return list(document)


def _get_names(label: Any, classes: dict[int, str]) -> Any:
    """Return the class names for a FiftyOne `label`: an index, a name, an object or a list of those."""
    if isinstance(label, list):
        return [_get_names(item, classes) for item in label]
    return _get_names(label["label"], classes) if isinstance(label, dict) else classes.get(label, label)


def _flatten_record(record: Any) -> dict[str, str]:
    """Return a cell for each dotted key of `record`. Several values under one key become a JSON list."""
    values_by_key = defaultdict(list)
    for key, value in _walk_values(record, ""):
        values_by_key[key].append(value)
    cells = {key: values if len(values) > 1 else values[0] for key, values in values_by_key.items()}
    return {key: cell if isinstance(cell, str) else json.dumps(cell) for key, cell in cells.items()}


def _walk_values(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _walk_values(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _walk_values(item, key)
    else:
        yield key, "" if value in (None, []) else value
