"""Serialise records that hold arrays as a JSON document plus named arrays, which avoids pickle."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def serialise_record(value: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the document of `value`, in which each array is replaced by a key, and the arrays by key."""
    arrays: dict[str, Any] = {}

    def encode_array(array: np.ndarray | np.generic) -> object:
        if isinstance(array, np.generic):  # A NumPy scalar, such as a setting from `np.linspace`.
            return array.item()
        key = f"array{len(arrays)}"
        arrays[key] = array
        return key

    return msgspec.to_builtins(value, enc_hook=encode_array), arrays


def deserialise_record(target_type: type[T], document: object, arrays: Mapping[str, np.ndarray]) -> T:
    """Return the `target_type` instance that `serialise_record` turned into `document` and `arrays`."""

    def decode_array(_: type, key_or_array: Any) -> Any:
        # A migration may have inserted an array itself instead of its key.
        return arrays[key_or_array] if isinstance(key_or_array, str) else key_or_array

    return msgspec.convert(document, target_type, dec_hook=decode_array)
