"""Parses backbone names: `NAME`, `hf://OWNER/MODEL` or a directory, each with an optional `@SIZE`."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from featurestore.backbones.catalogue import BACKBONE_SETS, CATALOGUE
from featurestore.backbones.presets import create_preset_backbone
from featurestore.backbones.recipe import Recipe, make_recipe
from featurestore.backbones.specification import KERAS_HUB, Backbone
from featurestore.base.errors import BackboneError
from featurestore.base.messages import Argument
from featurestore.images.decode import MIN_REDUCED_SIDE


def get_cache_name(name: str) -> str:
    """Return the cache name for the user's `name`. It omits `@SIZE` if that is the catalogue's size."""
    base_name, size = _split_name_and_size(name)
    if base_name in CATALOGUE:
        if size == CATALOGUE[base_name].size:
            size = None
    elif _is_preset(base_name):
        is_url = "://" in base_name
        path = base_name.removeprefix("hf://") if is_url else f"folder/{Path(base_name).resolve().name}"
        base_name = re.sub(r"[^A-Za-z0-9._-]", "-", path.strip("/").replace("/", "--"))
    return f"{base_name}@{size}" if size else base_name


def format_backbone_argument(recipe: Recipe) -> str:
    """Return the name that a user would pass for `recipe`'s backbone: the inverse of `get_cache_name`."""
    if recipe.weights.architecture != KERAS_HUB:
        return recipe.backbone
    source = recipe.weights.source if recipe.weights.is_local else recipe.weights.source.partition("@")[0]
    _, separator, size = recipe.backbone.partition("@")
    return source + separator + size


def find_backbone(name: str) -> Backbone:
    """Return the specification for the user's `name`. A KerasHub preset is downloaded if necessary.

    Raises:
        BackboneError: If `name` is unknown, or its size is out of range.
    """
    base_name, size = _split_name_and_size(name)
    if base_name not in CATALOGUE and not _is_preset(base_name):
        matches = difflib.get_close_matches(base_name.lower(), [*CATALOGUE, *BACKBONE_SETS], n=1)
        hint = f" Did you mean {matches[0]}?" if matches else ""
        raise BackboneError(f"Unknown backbone {base_name!r}.{hint} `cocktail backbones` lists them all.")
    min_size = CATALOGUE[base_name].min_size if base_name in CATALOGUE else Backbone.min_size
    if size is not None and not min_size <= size <= MIN_REDUCED_SIDE:
        raise BackboneError(
            f"{base_name} cannot run at {size} pixels. Choose a size from {min_size} to {MIN_REDUCED_SIDE}."
        )
    if base_name not in CATALOGUE:
        return create_preset_backbone(get_cache_name(name), base_name.rstrip("/"), size)
    spec = CATALOGUE[base_name]
    size = size or spec.size
    return replace(spec, name=get_cache_name(name), size=size, gmacs=spec.gmacs * (size / spec.size) ** 2)


def resolve_recipes(
    backbones: Sequence[str | Backbone], weights_files: Mapping[str, str | Path]
) -> tuple[list[Recipe], set[str]]:
    """Resolve the user's `backbones` and `weights` arguments.

    Args:
        backbones: Backbone names, set names or specifications.
        weights_files: Local weights files by backbone name. A name without `@SIZE` applies to every size.

    Returns:
        The recipes, and the cache names of those that were requested individually or have a weights file.

    Raises:
        BackboneError: If there is no backbone, two share a cache name, or a weights file has no backbone.
    """
    weights_files = {get_cache_name(name): file for name, file in weights_files.items()}
    specs: dict[str, Backbone] = {}
    explicit_names = set(weights_files)
    for requested in map(_expand_set, backbones):
        members = requested if isinstance(requested, tuple) else [requested]
        for member in members:
            spec = find_backbone(member) if isinstance(member, str) else member
            if specs.setdefault(spec.name, spec) != spec:
                raise BackboneError(
                    f"Two different backbones would both be cached as {spec.name}. Rename one."
                )
            if not isinstance(requested, tuple):
                explicit_names.add(spec.name)
    if not specs:
        raise BackboneError("No backbone was specified. `cocktail backbones` lists them all.")
    base_names = {name: _split_name_and_size(name)[0] for name in specs}
    unmatched_names = weights_files.keys() - specs.keys() - set(base_names.values())
    if unmatched_names:
        raise BackboneError(
            Argument("weights"),
            f" is given for {next(iter(unmatched_names))}, which is not in ",
            Argument("backbones"),
            ". Add it there.",
        )
    recipes = []
    for name, spec in specs.items():
        file = weights_files.get(name, weights_files.get(base_names[name]))
        recipes.append(make_recipe(spec, None if file is None else Path(file)))
    return recipes, explicit_names & specs.keys()


def _expand_set(requested: Any) -> tuple[str, ...] | str | Backbone:
    """Return a set's members, or else `requested`. A backbone or directory of that name takes precedence."""
    is_set = requested in BACKBONE_SETS and requested not in CATALOGUE and not _is_preset(requested)
    return BACKBONE_SETS[requested] if is_set else requested


def _split_name_and_size(name: str) -> tuple[str, int | None]:
    match = re.fullmatch(r"(.+?)\s*@\s*([0-9]{1,9})(?:px)?", name)
    return (match[1], int(match[2])) if match else (name, None)


def _is_preset(base_name: str) -> bool:
    return "/" in base_name or Path(base_name, "config.json").is_file()
