"""Parse `Settings` from command-line options, or from a TOML file with the same keys."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import CocktailError, DataError
from featurestore.base.messages import Argument
from featurestore.base.text_files import read_text
from heads.search.settings import Settings
from heads.sweeps.axis_options import AXIS_FIELD_BY_OPTION

_FIELD_BY_OPTION = {
    field.name.replace("_", "-"): field.name
    for field in fields(Settings)
    if field.name not in AXIS_FIELD_BY_OPTION.values()
} | AXIS_FIELD_BY_OPTION
OPTION_BY_FIELD = {field: option for option, field in _FIELD_BY_OPTION.items()}
_EXAMPLE_BY_OPTION = {
    "hidden": "256, or 512x256 for two layers",
    "refit": "true or false",
    "together": "true or false",
    "warm-start": "true or false",
    "backbones": '["resnet50", "xception"]',
    "trainer": "numpy",
    "seed": "1",
    "epochs": "20",
}

PRESET_DIRECTORY = Path(__file__).parent / "presets"


@check_argument_types
def read_settings(
    file: str | Path | None = None, options: Mapping[str, object] | None = None, *, preset: str | None = None
) -> Settings:
    """Return the settings of `preset`, overridden by `file`, and then by `options`.

    Args:
        file: A TOML file whose keys are the command-line options' names.
        options: Values by option name, as typed on the command line, such as `{"dropout": "0.2,0.5"}`.
            Values that are None are ignored.
        preset: The name of a built-in preset, or the path of a `.toml` file.

    Raises:
        CocktailError: If a file cannot be read, or a preset, key or value is invalid.
    """
    values: dict[str, Any] = {}
    if preset is not None:
        values |= _read_settings_file(_find_preset_file(preset))
    if file is not None:
        values |= _read_settings_file(Path(file).expanduser())
    values |= _parse_options({key: value for key, value in (options or {}).items() if value is not None})
    return Settings(**values)


def _find_preset_file(name: str) -> Path:
    if name.lower().endswith(".toml"):
        return Path(name).expanduser()
    built_in_presets = {file.stem: file for file in sorted(PRESET_DIRECTORY.glob("*.toml"))}
    if _normalise_keyword(name) not in built_in_presets:
        raise CocktailError(
            f"Unknown preset {name!r}. Choose from {', '.join(built_in_presets)}, or give a .toml file."
        )
    return built_in_presets[_normalise_keyword(name)]


def _read_settings_file(file: Path) -> dict[str, Any]:
    """Return the values in a TOML file, by field of `Settings`."""
    try:
        values = _parse_options(tomllib.loads("\n".join(read_text(file).splitlines())))
        Settings(**values)  # Validate here, so that an error can name the file.
    except tomllib.TOMLDecodeError as error:
        raise CocktailError(f"{file} is not valid TOML: {error}. Write lines such as l2 = [0.01].") from None
    except DataError:
        raise
    except CocktailError as error:
        raise CocktailError(f"{file}: {error.message.format_parts(_format_as_toml_key)}") from None
    return values


def _format_as_toml_key(argument: Any) -> str:
    key = OPTION_BY_FIELD[argument.name]
    return f'{key} = "{argument.value}"' if argument.value else key


def _parse_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Return the values of `options`, converted and keyed by field of `Settings`."""
    values = {}
    field_types = get_type_hints(Settings)
    for key, raw_value in options.items():
        option = _normalise_keyword(key).replace("optimizer", "optimiser")
        if option not in _FIELD_BY_OPTION:
            raise CocktailError(_describe_unknown_option(key, option, raw_value))
        field = _FIELD_BY_OPTION[option]
        if field in values:
            raise CocktailError(Argument(field), " is given twice. Keep one.")
        try:
            values[field] = msgspec.convert(_parse_option_value(option, raw_value), field_types[field])
        except msgspec.ValidationError:
            example = _EXAMPLE_BY_OPTION.get(
                option, "a string" if "str" in str(field_types[field]) else "0.5"
            )
            raise CocktailError(
                Argument(field), f" cannot be {raw_value!r}. Expected a value such as {example}."
            ) from None
    return values


def _describe_unknown_option(key: str, option: str, raw_value: object) -> str:
    if isinstance(raw_value, dict):
        cause = f"[{key}] starts a section, but sections are not supported."
    else:
        cause = f"{key!r} is not a setting."
    if close_matches := difflib.get_close_matches(option, _FIELD_BY_OPTION, n=1):
        return f"{cause} Did you mean {close_matches[0]}?"
    return f"{cause} Valid settings: {', '.join(_FIELD_BY_OPTION)}."


def _parse_option_value(option: str, raw_value: object) -> object:
    if option == "backbones":  # Backbone names are not normalised.
        return [name.strip() for name in raw_value.split(",")] if isinstance(raw_value, str) else raw_value
    if option in AXIS_FIELD_BY_OPTION:
        return _parse_literals(_split_axis_values(option, raw_value))
    return _parse_literals(raw_value)


def _split_axis_values(option: str, raw_value: object) -> list[Any]:
    """Return `0.5`, `"0.2,0.5"` or `[0.2, 0.5]` as a list.

    For "hidden", `"512x256"` is one layout and `0` means no layer. For "noise", `"0.1/0.3"` is one value
    per backbone.
    """
    items: list[Any]
    if isinstance(raw_value, str):
        items = raw_value.split(",")
    elif isinstance(raw_value, list):
        items = raw_value
    else:
        items = [raw_value]
    if option == "noise":
        return [item.split("/") if isinstance(item, str) and "/" in item else item for item in items]
    if option != "hidden":
        return items
    layouts = [item if isinstance(item, list) else re.split("[xX×]", str(item)) for item in items]
    return [[] if _parse_literals(layout) == [0] else layout for layout in layouts]


def _parse_literals(value: object) -> object:
    """Convert each string in `value`, which may be a nested list, to a number or a normalised keyword."""
    if isinstance(value, list):
        return list(map(_parse_literals, value))
    if not isinstance(value, str):
        return value
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(value)
    return _normalise_keyword(value)


def _normalise_keyword(text: str) -> str:
    return re.sub("[ _]", "-", text.strip().lower())
