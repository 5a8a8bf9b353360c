"""Expansion of option-group dataclasses into the flat signature that Typer reads."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return a wrapper of `command` whose signature has the fields of each dataclass parameter in its place.

    The wrapper builds the dataclasses from the parsed values, and calls `command`. Groups may be nested.
    """

    @wraps(command)
    def run_command(**values: Any) -> None:
        _call_with_groups(command, values)

    run_command.__signature__ = Signature(_flatten_parameters(command))  # type: ignore[attr-defined]
    return run_command


def _flatten_parameters(target: Any) -> list[Parameter]:
    """Return the parameters of `target`, a function or a dataclass, with each group expanded."""
    parameters = []
    for parameter in signature(target).parameters.values():
        if is_dataclass(parameter.annotation):
            parameters += _flatten_parameters(parameter.annotation)
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
    return parameters


def _call_with_groups(target: Any, values: Mapping[str, Any]) -> Any:
    """Call `target`, a function or a dataclass, with its arguments built from the flat `values`."""
    arguments = {}
    for name, parameter in signature(target).parameters.items():
        if is_dataclass(parameter.annotation):
            arguments[name] = _call_with_groups(parameter.annotation, values)
        else:
            arguments[name] = values[name]
    return target(**arguments)
