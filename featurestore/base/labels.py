"""The task types, and the string encoding of each one's labels, shared by the store and the search.

A class label is the class name. A regression label is the `repr` of a float. A multi-label label is a JSON
list of the tags that are present, followed by null and the unknown tags if there are any.
"""

import json
import math
from collections.abc import Iterable

CLASS = "class"
TAGS = "tags"
NUMBER = "number"
TASKS = (CLASS, TAGS, NUMBER)


def encode_tags(present: Iterable[str], unknown: Iterable[str] = ()) -> str:
    """Return the label of an image that has the tags `present`, and may have the tags `unknown`."""
    unknown = sorted(unknown)
    separator = [None] if unknown else []
    return json.dumps([*sorted(present), *separator, *unknown], ensure_ascii=False)


def decode_tags(label: str) -> tuple[list[str], list[str]]:
    """Return the present tags and the unknown tags of `label`."""
    tags = json.loads(label or "[]")
    separator_index = tags.index(None) if None in tags else len(tags)
    return tags[:separator_index], tags[separator_index + 1 :]


def normalise_label(label: str, task: str) -> str:
    """Return `label` in the canonical form of `task`. Raise `ValueError` if it is not valid for `task`."""
    if task == NUMBER:
        value = float(label)
        if not math.isfinite(value):
            raise ValueError(f"label={label!r} is not finite")
        return repr(value)
    if task == TAGS:
        if not isinstance(json.loads(label or "[]"), list):
            raise ValueError(f"label={label!r} is not a JSON list")
        present, unknown = decode_tags(label)
        if not all(isinstance(tag, str) for tag in (*present, *unknown)):
            raise ValueError(f"label={label!r} has a tag that is not a string")
        return encode_tags(present, unknown)
    return label
