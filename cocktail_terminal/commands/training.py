"""The commands that train a model: `features`, `heads`, `export`, `fit` and `finetune`."""

from pathlib import Path
from typing import Annotated

from cocktail_terminal import options
from cocktail_terminal.commands.dry_run import print_preview
from cocktail_terminal.option_groups.dataset import DatasetOptions
from cocktail_terminal.option_groups.extraction import ExtractionOptions
from cocktail_terminal.option_groups.finetuning import FinetuningOptions
from cocktail_terminal.option_groups.search import SearchOptions
from cocktail_terminal.options import create_option, split_names


def run_features(
    *,
    data: options.Data,
    backbones: options.Backbones = None,
    store: options.Store = options.DEFAULT_STORE,
    dataset: DatasetOptions,
    extraction: ExtractionOptions,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Extract and cache image features, skipping those already stored."""
    if dry_run:
        print_preview(data, dataset, extraction, store=store, min_class_count=0, as_json=as_json)
        return
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.store_output import render_extraction, serialise_extraction
    from featurestore import extract_features

    with open_terminal(as_json) as terminal:
        source = dataset.build_source(data, extraction.prompts_file)
        result = extract_features(
            source, store, split_names(backbones), **extraction.build_kwargs(), progress=terminal
        )
        terminal.print_result(serialise_extraction(result), *render_extraction(result))


def run_heads(
    *,
    backbones: options.Backbones = None,
    store: options.Store = options.DEFAULT_STORE,
    sweep_name: options.SweepName = options.DEFAULT_SWEEP_NAME,
    search: SearchOptions,
    as_json: options.Json = False,
) -> None:
    """Search backbone combinations and heads, and select the best."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.sweep_output import render_sweep
    from heads import search_heads
    from heads.report.documents import serialise_sweep

    with open_terminal(as_json) as terminal:
        settings = search.build_settings()
        sweep = search_heads(store, split_names(backbones), settings, name=sweep_name, progress=terminal)
        terminal.print_result(serialise_sweep(sweep, store), *render_sweep(sweep, store))


def run_export(
    *,
    output_directory: options.OutputDirectory = options.DEFAULT_MODEL_DIRECTORY,
    backbones: Annotated[
        str | None, create_option("--backbones A,B", "Export this combination instead of the winner.")
    ] = None,
    store: options.Store = options.DEFAULT_STORE,
    sweep_name: Annotated[
        str, create_option("--sweep NAME", "The sweep to export from.")
    ] = options.DEFAULT_SWEEP_NAME,
    formats: options.Formats = "keras",
    target_accuracy: options.TargetAccuracy = None,
    precision: Annotated[
        str,
        create_option(
            "--precision auto|f32|int8",
            "auto keeps the evaluated precision. int8 makes runtime/ and TFLite smaller.",
        ),
    ] = "auto",
    engine: options.Engine = "auto",
    as_json: options.Json = False,
) -> None:
    """Export the winner as one fused model, from images to predictions."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.model_output import render_export, serialise_export
    from heads.fused import export_model

    with open_terminal(as_json) as terminal:
        result = export_model(
            store,
            output_directory,
            split_names(backbones),
            sweep=sweep_name,
            formats=split_names(formats) or (),
            min_accuracy=target_accuracy,
            precision=precision,
            engine=engine,
            progress=terminal,
        )
        terminal.print_result(serialise_export(result), *render_export(result))


def run_fit(
    *,
    data: options.Data,
    backbones: options.Backbones = None,
    output_directory: options.OutputDirectory = options.DEFAULT_MODEL_DIRECTORY,
    store: options.Store = options.DEFAULT_STORE,
    formats: options.Formats = "keras",
    target_accuracy: options.TargetAccuracy = None,
    sweep_name: options.SweepName = options.DEFAULT_SWEEP_NAME,
    exhaustive: Annotated[
        bool,
        create_option("--exhaustive", "Extract every backbone, even those that score poorly on a subsample."),
    ] = False,
    dataset: DatasetOptions,
    extraction: ExtractionOptions,
    search: SearchOptions,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Run features, heads and export in sequence."""
    if dry_run:
        print_preview(data, dataset, extraction, store=store, min_class_count=2, as_json=as_json)
        return
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.fit_output import render_fit, serialise_fit
    from heads.fused import fit

    with open_terminal(as_json) as terminal:
        result = fit(
            dataset.build_source(data, extraction.prompts_file),
            store,
            split_names(backbones),
            output_directory,
            **extraction.build_kwargs(),
            exhaustive=exhaustive,
            settings=search.build_settings(),
            name=sweep_name,
            formats=split_names(formats) or (),
            min_accuracy=target_accuracy,
            progress=terminal,
        )
        terminal.print_result(serialise_fit(result, store), *render_fit(result, store))


def run_finetune(
    *,
    model: options.Model,
    data: options.Data,
    output_directory: options.OutputDirectory = Path("finetuned"),
    store: options.AnnotationStore = options.DEFAULT_STORE,
    engine: options.Engine = "auto",
    dataset: DatasetOptions,
    finetuning: FinetuningOptions,
    as_json: options.Json = False,
) -> None:
    """Fine-tune a fused model's backbones, and write a new model."""
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.model_output import render_finetuning, serialise_finetuning
    from heads import fused

    with open_terminal(as_json) as terminal:
        tuning = finetuning.build_tuning()
        source = dataset.build_source(data)
        result = fused.finetune(
            model, source, output_directory, tuning, store=store, engine=engine, progress=terminal
        )
        terminal.print_result(serialise_finetuning(result), *render_finetuning(result))
