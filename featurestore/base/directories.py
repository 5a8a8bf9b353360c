"""The per-user directories, for files that belong to no store."""

import os
from pathlib import Path

import platformdirs


def get_cache_directory() -> Path:
    """Return the directory for files that can be regenerated. `COCKTAIL_CACHE` overrides it."""
    return Path(os.environ.get("COCKTAIL_CACHE") or platformdirs.user_cache_dir("cocktail")).expanduser()


def get_user_data_directory() -> Path:
    """Return the directory for registered models, which cannot be regenerated.

    `COCKTAIL_DATA` overrides it.
    """
    return Path(os.environ.get("COCKTAIL_DATA") or platformdirs.user_data_dir("cocktail")).expanduser()
