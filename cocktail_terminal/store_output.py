"""Text and JSON output for extractions, store inventories and the backbone catalogue."""

from dataclasses import asdict
from typing import Any

from rich.table import Table
from rich.text import Text

from cocktail_terminal.console import build_rich_table, to_literal_text
from cocktail_terminal.message_formatting import format_for_cli, get_option_name
from featurestore import CATALOGUE, DEFAULT_SET, Extraction, Inventory
from featurestore.backbones.catalogue import BACKBONE_SETS
from featurestore.base.labels import CLASS, TAGS
from featurestore.base.messages import Argument, join_message_parts

_MAX_SKIPPED_LINES = 20
_MAX_LEAK_LINES = 5


def serialise_extraction(extraction: Extraction) -> dict[str, Any]:
    """Return the JSON document of `cocktail features`."""
    unavailable = {name: format_for_cli(reason) for name, reason in extraction.unavailable.items()}
    leaks = [leak.to_dict() for leak in extraction.leaks]
    return asdict(extraction) | {"leaks": leaks, "unavailable": unavailable}


def serialise_inventory(inventory: Inventory) -> dict[str, Any]:
    """Return the JSON document of `cocktail store`."""
    saved_options = {get_option_name(name): value for name, value in inventory.remembered.items()}
    return asdict(inventory) | {"remembered": saved_options}


def render_extraction(extraction: Extraction) -> list[Text]:
    """Return the text output of `cocktail features`."""
    lines = [_describe_dataset(extraction)]
    if extraction.copies:
        lines.append(f"Duplicate images: {extraction.copies}. An image and its duplicates count as one.")
    if extraction.leaks:
        lines += _describe_leaks(extraction)
    if extraction.views:
        lines.append(f"Each training image has {extraction.views} augmentations.")
    for name, count in extraction.computed.items():
        status = f"{count} computed in {extraction.precisions[name]}" if count else "nothing to compute"
        lines.append(f"  {name}: {status}")
    lines += [f"  {name}: skipped, because its weights are unavailable" for name in extraction.unavailable]
    if extraction.skipped:
        lines.append(f"Skipped {len(extraction.skipped)}:")
        lines += [
            f"  {skipped.path}: {skipped.reason}" for skipped in extraction.skipped[:_MAX_SKIPPED_LINES]
        ]
    if len(extraction.skipped) > _MAX_SKIPPED_LINES:
        lines.append("  --json lists them all.")
    return list(map(to_literal_text, lines))


def _describe_dataset(extraction: Extraction) -> str:
    if not extraction.task:
        return (
            f"{extraction.images} images, with no labels. Run `cocktail label`, put each class in its own "
            "directory, or pass a table with --labels. Then run this again: the features stay cached."
        )
    split_sizes = ", ".join(f"{count} {split}" for split, count in extraction.splits.items())
    label_summaries = {CLASS: f"in {extraction.classes} classes", TAGS: f"with {extraction.classes} tags"}
    label_summary = label_summaries.get(extraction.task, "with numeric labels")
    return f"{extraction.images} images {label_summary}: {split_sizes}."


def _describe_leaks(extraction: Extraction) -> list[str]:
    lines = [
        "Held-out images not scored because a duplicate or their group is in an earlier split: "
        f"{len(extraction.leaks)}."
    ]
    for leak in extraction.leaks[:_MAX_LEAK_LINES]:
        relation = "is a duplicate of" if leak.is_duplicate else "is in the same group as"
        lines.append(f"  {leak.photo.path} {relation} {leak.original.path}")
    if len(extraction.leaks) > _MAX_LEAK_LINES:
        lines.append("  --json lists them all.")
    return lines


def serialise_catalogue() -> list[dict[str, Any]]:
    """Return the JSON document of `cocktail backbones`."""
    return [
        {
            "name": backbone.name,
            "default": backbone.name in DEFAULT_SET,
            "size": backbone.size,
            "width": backbone.width,
            "gmacs": backbone.gmacs,
            "megabytes": backbone.megabytes or None,
            "weights": backbone.weights.source,
            "licence": backbone.licence,
        }
        for backbone in CATALOGUE.values()
    ]


def render_catalogue() -> Table:
    """Return the text output of `cocktail backbones`."""
    headers = ("Backbone", "Size", "Width", "Cost", "MB", "Licence", "Weights")
    backbone_table = build_rich_table(headers, map(_format_catalogue_row, serialise_catalogue()))
    set_lines = "".join(
        f"\nThe set {name}: {', '.join(backbones)}."
        for name, backbones in BACKBONE_SETS.items()
        if name != "default"
    )
    backbone_table.caption = (
        f"* In the default set. Cost is in billions of multiply-adds per image.{set_lines}"
    )
    return backbone_table


def _format_catalogue_row(entry: dict[str, Any]) -> tuple[object, ...]:
    is_from_hub = entry["weights"].startswith("hf://")
    weights_source = entry["weights"].partition("@")[0] if is_from_hub else "keras.applications"
    default_marker = "*" if entry["default"] else ""
    return (
        entry["name"] + default_marker,
        entry["size"],
        entry["width"],
        entry["gmacs"],
        entry["megabytes"] or "",
        entry["licence"],
        weights_source,
    )


def render_inventory(inventory: Inventory) -> list[Table | Text]:
    """Return the text output of `cocktail store`."""
    headers = ("Backbone", "State", "Images", "Augmentations", "Framing", "Precision", "ms/image", "Weights")
    rows = []
    for cache in inventory.caches:
        row: list[object] = [cache.backbone, cache.state, cache.photos]
        if cache.weights:
            row += [cache.views, cache.framing, cache.precision, f"{cache.cost_ms:.1f}", cache.weights]
        rows.append(row)

    lines = [f"Images: {inventory.data}"] if inventory.data else []
    saved_arguments = [Argument(name, value) for name, value in inventory.remembered.items()]
    saved_options = format_for_cli(join_message_parts(saved_arguments, " "))
    if saved_options:
        lines.append(f"Saved until `cocktail features --forget`: {saved_options}")
    lines.append(
        f"Caches take {inventory.cache_bytes / 1e6:.1f} MB, and shards {inventory.shard_bytes / 1e6:.1f} MB."
    )
    if inventory.spare_rows:
        lines.append(f"{inventory.spare_rows} embeddings are not used by any cache. --prune deletes them.")
    return [build_rich_table(headers, rows), *map(to_literal_text, lines)]
