"""Formatting the `Argument`s and `Call`s in the library's messages as command-line options and commands."""

import shlex

from featurestore.base.messages import Argument, Call, Message
from heads.sweeps.axis_options import AXIS_FIELD_BY_OPTION

_COMMANDS_BY_FUNCTION = {"extract_features": "features", "search_heads": "heads"}
# The arguments whose option is not simply their name with hyphens.
_OPTION_BY_ARGUMENT = {
    "formats": "format",
    "count": "next",
    **{field: option for option, field in AXIS_FIELD_BY_OPTION.items()},
}


def format_for_cli(text: str) -> str:
    """Return `text` in command-line syntax if it is a `Message`, and otherwise unchanged."""
    return text.format_parts(_format_reference) if isinstance(text, Message) else text


def get_option_name(argument_name: str) -> str:
    """Return the command-line option for a library argument, such as `--test-share` for `test_share`."""
    if argument_name.startswith("columns."):
        return f"--{argument_name.removeprefix('columns.')}-column"
    return "--" + _OPTION_BY_ARGUMENT.get(argument_name, argument_name.replace("_", "-"))


def _format_reference(reference: Argument | Call) -> str:
    """Return `reference` as the user would type it in a shell."""
    if isinstance(reference, Call):
        words = [_COMMANDS_BY_FUNCTION[reference.function], *map(_format_reference, reference.arguments)]
        return f"`cocktail {' '.join(words)}`"
    flag = [] if reference.name == "data" else [get_option_name(reference.name)]  # `data` is positional.
    value = reference.value
    if isinstance(value, dict):
        return " ".join(shlex.join([*flag, f"{key}={item}"]) for key, item in value.items())
    if isinstance(value, tuple):
        return " ".join(shlex.join([*flag, item]) for item in value)
    if value is None or value is True:
        return shlex.join(flag)
    return shlex.join([*flag, ",".join(value) if isinstance(value, list) else str(value)])
