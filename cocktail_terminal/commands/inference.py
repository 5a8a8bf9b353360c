"""The commands that run an exported model: `predict`, `evaluate` and `serve`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit

from cocktail_terminal import options
from cocktail_terminal.commands.dry_run import print_preview
from cocktail_terminal.option_groups.dataset import DatasetOptions
from cocktail_terminal.option_groups.extraction import EmbeddingOptions
from cocktail_terminal.options import create_option


def run_predict(
    *,
    model: options.Model,
    paths: Annotated[list[Path], Argument(help="Image files or directories.")],
    top_k: Annotated[int, create_option("--top K", "Number of top classes to show per image.")] = 3,
    as_csv: Annotated[bool, create_option("--csv", "Print CSV.")] = False,
    all_classes: Annotated[
        bool,
        create_option("--all", "Output all class probabilities. With --csv, in Kaggle's submission format."),
    ] = False,
    saliency_directory: Annotated[
        Path | None, create_option("--explain DIR", "Write a saliency map for each prediction to DIR.")
    ] = None,
    sorted_directory: Annotated[
        Path | None,
        create_option("--sort-into DIR", "Copy the images into one subdirectory per predicted class."),
    ] = None,
    use_symlinks: Annotated[
        bool, create_option("--link", "With --sort-into, create symbolic links instead of copies.")
    ] = False,
    engine: options.Engine = "auto",
    as_json: options.Json = False,
) -> None:
    """Classify images with a fused model."""
    from cocktail_terminal import model_output
    from cocktail_terminal.console import open_terminal
    from heads.fused import Classifier

    with open_terminal(as_json) as terminal:
        if as_csv and as_json:
            raise BadParameter("they are mutually exclusive. Pass only one.", param_hint="--csv and --json")
        classifier = Classifier(model, terminal, engine=engine)
        class_count = len(classifier.classes)
        top_k = class_count if all_classes and not as_csv else min(top_k, class_count)
        predictions = classifier.predict(
            paths, top_k, explain=saliency_directory, sort_into=sorted_directory, link=use_symlinks
        )
        model_output.report_written_files(terminal, predictions, saliency_directory, sorted_directory)
        if as_csv:
            model_output.print_csv(terminal, predictions, classifier, top_k=top_k, all_outputs=all_classes)
        else:
            terminal.print_result(
                [prediction.to_document() for prediction in predictions],
                model_output.render_predictions(predictions, classifier),
            )
        if all(prediction.error for prediction in predictions):
            raise Exit(1)


def run_evaluate(
    *,
    model: options.Model,
    data: options.Data,
    old_model: Annotated[
        Path | None,
        create_option("--against OLD", "Another model, to compare on images that neither has seen."),
    ] = None,
    split: Annotated[
        str | None,
        create_option(
            "--split train|valid|test|all",
            "The split to evaluate. Default: test if it exists, else valid, else all.",
        ),
    ] = None,
    new_groups: Annotated[
        bool,
        create_option(
            "--new-groups",
            "Treat the groups as distinct from the model's training groups, even if their names match.",
        ),
    ] = False,
    report_file: Annotated[Path, create_option("--out FILE", "The report to write.")] = Path(
        "evaluation.html"
    ),
    store: options.AnnotationStore = options.DEFAULT_STORE,
    engine: options.Engine = "auto",
    dataset: DatasetOptions,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Evaluate a fused model on labelled images, and write a report."""
    if dry_run:
        from featurestore.store.directory import Store

        annotation_store = store if Store(store).annotation_file.exists() else None
        print_preview(
            data, dataset, EmbeddingOptions(), store=annotation_store, min_class_count=1, as_json=as_json
        )
        return
    from cocktail_terminal.console import open_terminal
    from cocktail_terminal.sweep_output import render_scoring, serialise_scoring
    from heads.fused import evaluate_model

    with open_terminal(as_json) as terminal:
        result = evaluate_model(
            model,
            dataset.build_source(data),
            against=old_model,
            split=split,
            new_groups=new_groups,
            page=report_file,
            store=store,
            engine=engine,
            progress=terminal,
        )
        terminal.print_result(serialise_scoring(result, report_file), *render_scoring(result, report_file))


def run_serve(
    *,
    model: options.Model,
    host: Annotated[
        str, create_option("--host ADDRESS", "The address to bind. 0.0.0.0 accepts remote connections.")
    ] = "127.0.0.1",
    port: Annotated[int, create_option("--port N", "The port to listen on. 0 selects a free port.")] = 8000,
) -> None:
    """Serve a web page and POST /predict."""
    from cocktail_terminal.console import open_terminal
    from heads import fused

    with open_terminal(as_json=False) as terminal, suppress(KeyboardInterrupt):
        fused.serve(model, host, port, terminal)
