"""Append image paths to an exclusion list, refusing to modify any other kind of file."""

import codecs
import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from featurestore.base.atomic import open_atomic
from featurestore.base.errors import DataError
from featurestore.base.text_files import read_text
from featurestore.dataset.listing import match_exclusion_line
from featurestore.dataset.path_index import ImagePathIndex
from featurestore.images.find import IMAGE_EXTENSIONS

_TABLE_ROW_PATTERN = re.compile(r"[,;\t|]|^\d+ ")
_UTF_16_ENCODING_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def add_exclusions(file: Path, excluded_paths: Sequence[str], dataset_paths: Collection[str]) -> None:
    """Append those of `excluded_paths` that `file` does not list yet, preserving its existing bytes.

    Args:
        file: The exclusion list. It is created if it does not exist.
        excluded_paths: The image paths to add.
        dataset_paths: The image paths that an existing line may refer to.

    Raises:
        DataError: If `file` exists and is not a list of images.
    """
    file = file.resolve()  # Write to a symlink's target instead of replacing the symlink.
    old_bytes = file.read_bytes() if file.exists() else b""
    old_text = read_text(file) if old_bytes else ""
    listed_paths = _parse_listed_paths(file, old_text, {*dataset_paths, *excluded_paths})
    encoding = _UTF_16_ENCODING_BY_BOM.get(old_bytes[:2], "utf-8")
    # Only ASCII can be appended safely to a file in any other encoding.
    is_unicode = encoding != "utf-8" or old_bytes.endswith(old_text.encode())
    newline = "\r\n" if "\r\n" in old_text else "\n"
    new_text = "".join(
        _format_line(path, is_unicode) + newline for path in excluded_paths if path not in listed_paths
    )
    if new_text and old_text and not old_text.endswith(("\r", "\n")):
        new_text = newline + new_text
    with open_atomic(file) as stream:
        stream.write(old_bytes + new_text.encode(encoding))


def _parse_listed_paths(file: Path, text: str, known_paths: set[str]) -> set[str]:
    """Return the `known_paths` that `text` lists. Raise `DataError` if any line is not an image path."""
    path_index = ImagePathIndex(known_paths)
    listed_paths: set[str] = set()
    for line_number, raw_line in enumerate(text.splitlines(), start=1):
        line = raw_line.strip()
        if not line:
            continue
        is_table_row = _TABLE_ROW_PATTERN.search(line) and line not in known_paths and not _is_quoted(line)
        matched_paths = match_exclusion_line(line, path_index)
        # Images that are already excluded are not in `known_paths`, so an image extension has to suffice.
        has_image_extension = line.rstrip('"').lower().endswith(IMAGE_EXTENSIONS)
        if is_table_row or not (matched_paths or has_image_extension):
            raise DataError(
                f"{file} is not a list of images (see line {line_number}), so it was not overwritten. "
                "Choose another file."
            )
        listed_paths.update(matched_paths)
    return listed_paths


def _format_line(path: str, allow_non_ascii: bool) -> str:
    """Return `path`, as a JSON string if it would otherwise be misread or taken for a table row."""
    is_unambiguous = path.isprintable() and path == path.strip(' "') and not _TABLE_ROW_PATTERN.search(path)
    return path if is_unambiguous and (allow_non_ascii or path.isascii()) else json.dumps(path)


def _is_quoted(line: str) -> bool:
    return bool(re.fullmatch(r'"(?:[^"\\]|\\.)*"', line))
