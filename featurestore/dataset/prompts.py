"""Class prompts for the zero-shot prior: each class's display name, or the user's description."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.text import sort_classes
from featurestore.base.text_files import read_text
from featurestore.dataset.classes import get_display_names, normalise_class_name
from featurestore.dataset.source import Source
from featurestore.dataset.tables.delimited import IsKey, find_delimiter, split_line
from featurestore.dataset.tables.readers import read_workbook
from featurestore.images.find import escape_path

_WORD_BOUNDARY_PATTERN = re.compile(
    r"[\s_-]+|(?<=[a-z]{2})(?=[A-Z][a-z])"
)  # As in `pink-lady` and `PinkLady`.
_DELIMITERS = "\t:=;,"
_HEADER_PATTERN = re.compile(r"(class|label|category|code|name|folder)e?s?([ _]?name)?")
_HINT = "Write lines such as `NG: a cracked tile`."


def build_class_prompts(labels: Iterable[str], source: Source | None = None) -> dict[str, str]:
    """Return the prompt of each class, in sorted order: its line in `source.describe`, or else its name.

    Raises:
        DataError: If that file describes a class twice, appears to misspell one, or describes none.
    """
    names = get_display_names(sort_classes(map(escape_path, set(labels))))
    prompts = {label: _WORD_BOUNDARY_PATTERN.sub(" ", name).strip() for label, name in names.items()}
    if not (source and source.describe):
        return prompts
    file = Path(source.describe).expanduser()
    classes = {normalise_class_name(label): label for label in prompts} | {label: label for label in prompts}
    descriptions: dict[str, str] = {}
    unknown_lines = []
    lines = _read_lines(file, source.encoding, lambda cell: normalise_class_name(cell) in classes)
    for index, (number, key, description) in enumerate(lines):
        label = classes.get(key) or classes.get(normalise_class_name(key))
        if label in descriptions:
            raise DataError(f"{file} describes {label!r} again in line {number}. Keep one line.")
        if label:
            descriptions[label] = description
        elif index or not _HEADER_PATTERN.fullmatch(normalise_class_name(key)):
            unknown_lines.append((number, key))
    # A file with a line for every class may cover more, as ImageNet's does. Otherwise suspect a typo.
    if unknown_lines and len(descriptions) < len(prompts):
        number, key = unknown_lines[0]
        close_matches = difflib.get_close_matches(key, prompts.keys() - descriptions.keys(), n=1)
        hint = f"Did you mean {close_matches[0]!r}?" if close_matches else _HINT
        raise DataError(f"Line {number} of {file} describes {key!r}, which is not a class. {hint}")
    if not any(descriptions.values()):
        raise DataError(f"{file} describes no class. {_HINT}")
    return prompts | {label: description for label, description in descriptions.items() if description}


def _read_lines(file: Path, encoding: str | None, is_class: IsKey) -> list[tuple[int, str, str]]:
    """Return the number, the first cell and the remaining text of each line of `file`."""
    if file.suffix.lower() == ".xlsx":
        rows = next(iter(read_workbook(file).values()))
        return [(number, key, ", ".join(filter(None, cells))) for number, (key, *cells) in rows.items()]
    text = read_text(file, encoding)
    file_delimiter = find_delimiter(text, is_class, _DELIMITERS + " ")
    lines = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip(_DELIMITERS + " ") and not line.lstrip().startswith(("# ", "sep=")):
            delimiter = find_delimiter(line, is_class, file_delimiter + _DELIMITERS)  # It can vary by line.
            key, *cells = split_line(line, delimiter)
            lines.append((number, key, f"{delimiter.strip()} ".join(filter(None, cells))))
    return lines
