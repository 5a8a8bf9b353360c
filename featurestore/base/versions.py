"""Rejecting files in a newer release's format, before they can be misread or overwritten."""

from pathlib import Path

from featurestore.base.errors import CocktailError


def check_version(version: int, max_supported_version: int, file: Path) -> None:
    """Raise `CocktailError` if the format `version` of `file` exceeds `max_supported_version`."""
    if version > max_supported_version:
        raise CocktailError(
            f"{file} is in format {version}, from a newer cocktail. Upgrade cocktail to use it."
        )
