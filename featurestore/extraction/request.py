"""Resolves a run's backbones from the arguments, or else from those saved in the store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from featurestore.backbones.catalogue import BACKBONE_SETS
from featurestore.backbones.names import format_backbone_argument, get_cache_name, resolve_recipes
from featurestore.backbones.recipe import FRAMINGS, Recipe
from featurestore.backbones.specification import CUSTOM_MODEL, KERAS_HUB, Backbone
from featurestore.base.messages import Argument, Message, join_message_parts
from featurestore.base.progress import SILENT, Progress
from featurestore.extraction.options import ExtractionOptions
from featurestore.store.backbones import read_saved_backbones, read_stored_recipes
from featurestore.store.directory import Store

Backbones = Sequence[str | Backbone] | None

_DEFAULT_NAMES = ["default"]


@dataclass(frozen=True)
class ExtractionRequest:
    """The backbones and options of an extraction run."""

    recipes: list[Recipe]
    named_backbones: set[str]  # The backbones that were requested individually, not as part of a set.
    options: ExtractionOptions
    names_to_save: list[str]  # The backbones and sets to save in the store for the next run.


def resolve_request(
    backbones: Backbones,
    options: ExtractionOptions,
    store: Store,
    progress: Progress,
    is_selecting: bool = False,
) -> ExtractionRequest:
    """Return the recipes for `backbones`, or if that is None, for the backbones saved in `store`.

    Saved backbones that backbone selection dropped are skipped, unless `is_selecting` is True.
    """
    if options.forget:
        options = replace(options, framing=options.framing or FRAMINGS[0], views=options.views or 0)
    weights = {get_cache_name(name): file for name, file in (options.weights or {}).items()}
    saved_names = [] if options.forget else read_saved_backbones(store)
    if backbones is None:
        base_names = saved_names or _DEFAULT_NAMES
        stored_recipes = read_stored_recipes(store) if saved_names else {}
        unavailable = store.load_manifest(SILENT).unavailable_backbones
        names = (
            base_names if is_selecting else _filter_stored_backbones(base_names, stored_recipes, unavailable)
        )
        restored_backbones, stored_weights = _restore_backbones(names, stored_recipes)
        kept_weights = {name: file for name, file in stored_weights.items() if not _match_keys(name, weights)}
        if names != _DEFAULT_NAMES:
            _report_restored(names, kept_weights, progress)
        matched_keys = {key for name in names for key in _match_keys(name, weights)}
        added_names = [key for key in weights if key not in matched_keys]
        recipes, named_backbones = resolve_recipes(
            [*restored_backbones, *added_names], kept_weights | weights
        )
        names_to_save = list(dict.fromkeys([*base_names, *added_names]))
    else:
        recipes, named_backbones = resolve_recipes(backbones, weights)
        set_names = [
            name
            for name in backbones
            if isinstance(name, str) and name in BACKBONE_SETS.keys() - named_backbones
        ]
        backbone_names = [
            format_backbone_argument(recipe) for recipe in recipes if recipe.backbone in named_backbones
        ]
        names_to_save = [*set_names, *backbone_names]
    if saved_names and not options.replace_saved_backbones:
        names_to_save = saved_names
    if options.framing:
        recipes = [recipe.replace_framing(options.framing) for recipe in recipes]
    return ExtractionRequest(recipes, named_backbones, options, names_to_save)


def _match_keys(name: str, weights: dict[str, str | Path]) -> set[str]:
    """Return the keys of `weights` that apply to the backbone `name`. A key with no size fits any size."""
    return weights.keys() & {name, name.partition("@")[0]}


def _filter_stored_backbones(
    names: list[str], stored_recipes: dict[str, Recipe], unavailable: list[str]
) -> list[str]:
    """Return the stored backbones among `names`.

    Return `names` itself if none is stored, or if only `unavailable` ones are missing, to retry those.
    """
    members = list(dict.fromkeys(member for name in names for member in BACKBONE_SETS.get(name, (name,))))
    stored_members = [name for name in members if get_cache_name(name) in stored_recipes]
    is_complete = {*stored_members, *unavailable}.issuperset(members)
    return stored_members if stored_members and not is_complete else names


def _restore_backbones(
    names: list[str], stored_recipes: dict[str, Recipe]
) -> tuple[list[str | Backbone], dict[str, str | Path]]:
    """Return the `backbones` and `weights` arguments that reproduce the stored recipes of `names`."""
    backbones: list[str | Backbone] = []
    weights: dict[str, str | Path] = {}
    for name in names:
        recipe = stored_recipes.get(get_cache_name(name))
        if recipe is None or recipe.weights.architecture == KERAS_HUB:
            backbones.append(name)
        elif recipe.catalogue_entry:
            backbones.append(name)
            if recipe.weights.is_local and recipe.weights.architecture != CUSTOM_MODEL:
                weights[name] = recipe.weights.source
        else:
            backbones.append(_rebuild_backbone(recipe))
    return backbones, weights


def _rebuild_backbone(recipe: Recipe) -> Backbone:
    """Return the spec of a custom backbone, which was defined in Python and is not in the catalogue."""
    return Backbone(
        name=recipe.backbone,
        size=recipe.size,
        width=recipe.block_offsets[1],
        gmacs=0,
        licence="",
        weights=recipe.weights,
        pooling=recipe.pooling,
        blocks=recipe.blocks,
    )


def _report_restored(names: list[str], weights: dict[str, str | Path], progress: Progress) -> None:
    arguments = [Argument("backbones", names)]
    if weights:
        arguments.append(Argument("weights", weights))
    progress.notice(
        Message(
            "Using saved options: ",
            join_message_parts(arguments, " "),
            ". ",
            Argument("forget", True),
            " resets them.",
        )
    )
