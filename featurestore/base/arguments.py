"""Runtime checks of the arguments of public functions: their types, and their allowed values."""

import functools
import inspect
import os
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

import numpy as np

from featurestore.base.errors import ArgumentTypeError, CocktailError
from featurestore.base.messages import Argument

P = ParamSpec("P")
R = TypeVar("R")
# The wider type that is accepted for each annotation, so that NumPy scalars pass, for example.
_ACCEPTED_TYPES: dict[Any, Any] = {
    int: Integral,
    float: Real,
    Path: os.PathLike,
    Any: object,
    bool: Integral | np.bool_,
}


def check_argument(name: str, is_valid: bool, allowed_values: str) -> None:
    """Raise `CocktailError` for the argument `name` unless `is_valid`. It quotes `allowed_values`."""
    if not is_valid:
        raise CocktailError(Argument(name), f" takes {allowed_values}.")


def check_range(name: str, value: int | None, minimum: int, maximum: int | None = None) -> None:
    """Raise `CocktailError` unless the argument `name` is None or within the inclusive bounds."""
    if value is None:
        return
    if maximum is None:
        check_argument(name, value >= minimum, f"{minimum} or more")
    else:
        check_argument(name, minimum <= value <= maximum, f"{minimum} to {maximum}")


def check_choices(name: str, values: Collection[str], choices: Collection[str]) -> None:
    """Raise `CocktailError` unless the argument `name` has at least one value, and all are in `choices`."""
    check_argument(name, bool(values) and set(values) <= set(choices), ", ".join(choices))


def check_argument_types(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate `function` to raise `ArgumentTypeError` if an argument does not match its annotation."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, argument in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            if parameter.annotation is parameter.empty:
                continue
            values = argument if parameter.kind is parameter.VAR_POSITIONAL else [argument]
            for value in values:
                check_type(name, value, parameter.annotation)
        return function(*args, **kwargs)

    return wrapper


def check_fields(instance: Any) -> None:
    """Raise `ArgumentTypeError` if a field of the dataclass `instance` does not match its annotation."""
    for field in fields(instance):
        check_type(field.name, getattr(instance, field.name), field.type)


def check_type(name: str, value: object, annotation: Any) -> None:
    """Raise `ArgumentTypeError` for the argument `name` unless `value` matches `annotation`."""
    if _matches_annotation(value, annotation):
        return
    if isinstance(annotation, type):
        expected = annotation.__name__
    else:
        expected = re.sub(r"(\w+\.)+(?=\w)", "", str(annotation))  # Removes module prefixes.
    cause = f" takes {expected}, not the {type(value).__name__} {reprlib.repr(value)}."
    hint = " Wrap a single value in a list." if _matches_annotation([value], annotation) else ""
    raise ArgumentTypeError(Argument(name), cause, hint)


def _matches_annotation(value: Any, annotation: Any, is_nested: bool = False) -> bool:
    """Return whether `value` matches `annotation`.

    Unlike in a static type checker, a string does not match a sequence of strings, and a list matches a
    tuple annotation unless `is_nested`.
    """
    origin = get_origin(annotation)
    type_arguments = get_args(annotation)
    if origin is UnionType:
        return any(_matches_annotation(value, member, is_nested) for member in type_arguments)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(
            _matches_annotation(key, type_arguments[0]) and _matches_annotation(item, type_arguments[1])
            for key, item in value.items()
        )
    if origin:
        container_type: Any = Collection
        if origin is tuple:
            container_type = tuple if is_nested else Sequence
        if not isinstance(value, container_type) or isinstance(value, str | bytes | Mapping):
            return False
        return all(_matches_annotation(item, type_arguments[0], is_nested=True) for item in value)
    return isinstance(value, _ACCEPTED_TYPES.get(annotation, annotation))
