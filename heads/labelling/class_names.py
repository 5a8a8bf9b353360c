"""Validating, matching and editing class names. Names that differ only in letter case are one class."""

from collections.abc import Sequence

from featurestore.base.errors import DataError
from featurestore.base.spreadsheet import escape_csv_cell, unescape_csv_cell
from featurestore.dataset.classes import normalise_class_name
from heads.sweeps.examples import MAX_CLASSES

MAX_CLASS_NAME_LENGTH = 200  # In characters.


def validate_class_name(name: str) -> str:
    """Return `name` with normalised whitespace. Raise `DataError` unless it can be stored in a CSV cell."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_CLASS_NAME_LENGTH or unescape_csv_cell(escape_csv_cell(name)) != name:
        raise DataError(
            f"Invalid class name {name[:40]!r}. Use 1 to {MAX_CLASS_NAME_LENGTH} characters of plain text."
        )
    return name


def find_matching_name(name: str, names: Sequence[str]) -> str:
    """Return the item of `names` that equals `name` in any letter case, or "" if there is none."""
    if name in names:
        return name
    return next(
        (candidate for candidate in names if normalise_class_name(candidate) == normalise_class_name(name)),
        "",
    )


def add_names(names: list[str], new_names: Sequence[str]) -> None:
    """Append to `names` those of `new_names` that match none of its items.

    Raises:
        DataError: If a name is invalid, or the result has more than `MAX_CLASSES` names.
    """
    for name in map(validate_class_name, new_names):
        if not find_matching_name(name, names):
            names.append(name)
    if len(names) > MAX_CLASSES:
        raise DataError(f"Cannot have {len(names):,} classes: the limit is {MAX_CLASSES:,}.")


def replace_name(names: list[str], old_name: str, new_name: str) -> str:
    """Replace `old_name` in `names`, or merge it into the item that matches `new_name`.

    Returns:
        The item of `names` that the images of `old_name` now belong to.
    """
    new_name = validate_class_name(new_name)
    merge_target = find_matching_name(new_name, [name for name in names if name != old_name])
    if merge_target:
        names.remove(old_name)
        return merge_target
    names[names.index(old_name)] = new_name
    return new_name
