"""The commands that review data and results: `compare`, `audit`, `label`, `store` and `backbones`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from cocktail_terminal import options
from cocktail_terminal.option_groups.dataset import DatasetOptions
from cocktail_terminal.option_groups.extraction import EmbeddingOptions
from cocktail_terminal.options import create_option, split_names


def run_compare(
    *,
    sweeps: Annotated[
        list[str] | None, Argument(help="The names of one or two sweeps. Default: the latest sweep.")
    ] = None,
    store: options.Store = options.DEFAULT_STORE,
    report_file: Annotated[
        Path | None, create_option("--out FILE", "The HTML report to write. Default: next to the sweep.")
    ] = None,
    image_directory: Annotated[
        Path | None,
        create_option(
            "--photos DIR", "The image directory, for thumbnails. Default: the one saved in the store."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show a sweep's ranking and write its report, or compare two."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.sweep_output import render_report, serialise_report
    from heads import compare_sweeps

    with open_terminal(as_json) as terminal:
        sweep_names = sweeps or []
        report = compare_sweeps(
            store, *sweep_names, out=report_file, photos=image_directory, progress=terminal
        )
        terminal.print_result(serialise_report(report), *render_report(report))


def run_audit(
    *,
    backbones: options.Backbones = None,
    store: options.Store = options.DEFAULT_STORE,
    exclusions_file: Annotated[
        Path | None, create_option("--out FILE", "Add the flagged images to this file, for --exclude.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List near-duplicates, leaks between splits and likely label errors."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.sweep_output import render_audit
    from heads import audit_store
    from heads.report.documents import serialise_audit

    with open_terminal(as_json) as terminal:
        audit = audit_store(store, split_names(backbones), progress=terminal)
        if exclusions_file:
            audit.write_exclusions(exclusions_file)
        terminal.print_result(serialise_audit(audit), *render_audit(audit, exclusions_file))


def run_label(
    *,
    data: Annotated[Path, Argument(help="The image directory: unlabelled, or partly or fully labelled.")],
    classes: Annotated[
        str | None, create_option("--classes A,B", "The class names. More can be added on the page.")
    ] = None,
    suggestion_count: Annotated[
        int | None, Option("--next", metavar="N", min=1, help="Print the next N images to label, and exit.")
    ] = None,
    port: Annotated[int, create_option("--port N", "The page's port. 0 selects a free port.")] = 0,
    backbones: options.Backbones = None,
    store: options.Store = options.DEFAULT_STORE,
    dataset: DatasetOptions,
    embedding: EmbeddingOptions,
    as_json: options.Json = False,
) -> None:
    """Label images and review audit findings on a local web page."""
    from cocktail_terminal.console import has_desktop, open_terminal
    from cocktail_terminal.sweep_output import render_suggestions
    from heads import label_photos, next_photos

    if as_json and suggestion_count is None:
        raise BadParameter("it requires --next. Add --next N, or omit --json.", param_hint="--json")
    with open_terminal(as_json) as terminal:
        source = dataset.build_source(data, embedding.prompts_file)
        backbone_names = split_names(backbones)
        kwargs = embedding.build_kwargs()
        kwargs |= {"classes": split_names(classes) or (), "progress": terminal}
        if suggestion_count is None:
            with suppress(KeyboardInterrupt):
                label_photos(source, store, backbone_names, port=port, browser=has_desktop(), **kwargs)
        else:
            suggestions = next_photos(source, suggestion_count, store, backbone_names, **kwargs)
            terminal.print_result(list(map(vars, suggestions)), render_suggestions(suggestions))


def run_store(
    *,
    store: options.Store = options.DEFAULT_STORE,
    prune: Annotated[bool, create_option("--prune", "Delete embeddings that no cache uses.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show the store's contents, or prune it."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.store_output import render_inventory, serialise_inventory
    from featurestore import inspect_store, prune_store

    with open_terminal(as_json) as terminal:
        inventory = prune_store(store, terminal) if prune else inspect_store(store, terminal)
        terminal.print_result(serialise_inventory(inventory), *render_inventory(inventory))


def run_backbones(*, as_json: options.Json = False) -> None:
    """List the backbones: size, width, cost, weights and licence."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.store_output import render_catalogue, serialise_catalogue

    with open_terminal(as_json) as terminal:
        terminal.print_result(serialise_catalogue(), render_catalogue())
