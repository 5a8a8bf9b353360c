"""Formatting of the shell commands that a report suggests."""

import shlex
from pathlib import Path

from featurestore.store.directory import DEFAULT_STORE


def format_command(store: Path, *arguments: object) -> str:
    """Return a shell-quoted `cocktail` command in backticks, with `--store` unless `store` is the default."""
    words = ["cocktail", *map(str, arguments)]
    if store != DEFAULT_STORE:
        words += ["--store", str(store)]
    return f"`{shlex.join(words)}`"
