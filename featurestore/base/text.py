"""Sorting and escaping user-supplied names."""

import re
from collections.abc import Iterable

from natsort import natsorted, ns

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    r"""Return `text` with control characters and surrogates escaped, as in `\x1b`, for a terminal."""
    if text.isprintable():
        return text
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def sort_classes(labels: Iterable[str]) -> list[str]:
    """Return the distinct `labels` in case-insensitive natural order: `1, 2, 10`, and `apple, Pear`."""
    return natsorted(sorted(set(labels)), alg=ns.IGNORECASE)
