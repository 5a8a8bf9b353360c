"""Parsing a column of numbers, in any locale's format."""

import re
from collections.abc import Collection

from featurestore.base.errors import DataError

_NUMBER = re.compile(
    r"(?P<sign>[+-]?)(?P<currency>[$€£¥₹]?)\s?(?P<digits>[+-]?(?:\d[\d.,]*|[.,]\d+))"
    r"(?P<exponent>(?:e[+-]?\d{1,3})?)\s?(?P<unit>[a-zµ%°$€£¥₹²³/]{0,7})",
    re.IGNORECASE,
)
_THOUSANDS_GAP = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_FORMATS = {  # By decimal mark.
    ".": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_MAX_MAGNITUDE = 1e30  # Models compute in float32.


def is_number(cell: str) -> bool:
    """Return whether `cell` is digits and marks, with an optional sign, currency and unit."""
    return cell.isdecimal() or _match_number(cell) is not None


def _match_number(cell: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_THOUSANDS_GAP.sub("", cell).replace("\u2212", "-"))


def parse_numbers(cells: Collection[str], location: str, delimiter: str = ",") -> dict[str, float]:
    """Return the value of each of `cells`, which must share one unit and one decimal mark.

    `location` names them in errors. `delimiter` is their table's.
    """
    matches = {}
    for cell in cells:
        if not (match := _match_number(cell)):
            raise DataError(
                f"{location} contains {cell[:80]!r}, which is not a number. Fix or empty that cell."
            )
        matches[cell] = match
    units = {(match["currency"] + match["unit"]).lower(): cell for cell, match in matches.items()}
    if len(units) > 1:
        first, second, *_ = units.values()
        raise DataError(f"{location} contains {first!r} and {second!r}. Write all numbers in one unit.")
    decimal_mark = _find_decimal_mark([match["digits"] for match in matches.values()], location, delimiter)
    translation = str.maketrans(decimal_mark, ".", "," if decimal_mark == "." else ".")
    values = {}
    for cell, match in matches.items():
        value = float(match["digits"].translate(translation) + match["exponent"])
        if abs(value) >= _MAX_MAGNITUDE:
            raise DataError(f"{location} contains {cell[:80]!r}, and the limit is {_MAX_MAGNITUDE:g}.")
        values[cell] = 0.0 - value if match["sign"] == "-" else 0.0 + value  # Never -0.0.
    return values


def _find_decimal_mark(numbers: list[str], location: str, delimiter: str) -> str:
    misfits = {
        mark: next((number for number in numbers if not pattern.fullmatch(number)), None)
        for mark, pattern in _FORMATS.items()
    }
    if all(misfits.values()):
        examples = " and ".join(map(repr, dict.fromkeys(misfits.values())))
        raise DataError(f"{location} contains {examples}. Write all numbers with the same decimal separator.")
    if any(misfits.values()):
        return "," if misfits["."] else "."
    # Both marks fit. Spreadsheets that write 1.035 for 1035 use semicolons or tabs, and omit it under 1000.
    is_point_ambiguous = delimiter == ";" or (delimiter == "\t" and any("." not in text for text in numbers))
    for number in numbers:
        if "," in number or ("." in number and is_point_ambiguous):
            raise DataError(
                f"{location} contains {number!r}, which could be {number.replace(',', '.')} or "
                f"{re.sub('[.,]', '', number)}. Remove the thousands separators, or write {number}0."
            )
    return "."
