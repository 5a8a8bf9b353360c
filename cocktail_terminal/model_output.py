"""Text, JSON and CSV output for exports, fine-tuning runs and predictions."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.table import Table
from rich.text import Text

from cocktail_terminal.console import Terminal, build_rich_table, to_literal_text
from featurestore.base.labels import CLASS, NUMBER, TAGS
from featurestore.base.progress import format_examples
from featurestore.base.spreadsheet import format_csv
from featurestore.dataset.classes import get_display_names
from heads.fused.artifact.metadata import LABELS_FILE, MODEL_CARD_FILE, RUNTIME_DIRECTORY
from heads.fused.artifact.scores import describe_stored_score
from heads.metrics.statistics import get_metric_key
from heads.models.descriptions import summarise_primary_score

if TYPE_CHECKING:
    from heads.fused import Classifier, Export, Finetuning, Prediction

_MAX_LISTED_DIRECTORIES = 10


def serialise_export(export: "Export") -> dict[str, Any]:
    """Return the JSON document of `cocktail export`."""
    return {"out": export.folder, **export.results_document}


def render_export(export: "Export") -> list[Text]:
    """Return the text output of `cocktail export`."""
    # Imported lazily, so that `predict` starts quickly.
    from heads.report.sentences import format_primary_score_clause

    files = ", ".join(file for file in export.checks if file != RUNTIME_DIRECTORY) or RUNTIME_DIRECTORY
    lines = [
        f"Wrote {files}, {LABELS_FILE} and {MODEL_CARD_FILE} to {export.folder}: "
        f"{export.sweep.winner.name}{format_primary_score_clause(export.sweep)}.",
        describe_export_check(export),
        *describe_export_scores(export),
    ]
    return list(map(to_literal_text, lines))


def describe_export_check(export: "Export") -> str:
    """Return how closely the exported files match the evaluated model."""
    worst_check = export.check
    qualifier = " or more" if worst_check.agreement < 1 else ""
    max_difference = max(check.largest_difference for check in export.checks.values())
    return (
        f"Export check passed: on {worst_check.photos} images, every file matches the evaluated model in "
        f"{worst_check.agreement:.1%}{qualifier} of predictions, with {export.sweep.head.task.output_name} "
        f"within {max_difference:.1g}."
    )


def describe_export_scores(export: "Export") -> list[str]:
    """Return the scores that the sweep lacks: those of quantised files, and those with abstention."""
    from heads.report.trust import describe_abstention

    lines = [_describe_int8_file(name, export) for name in export.int8]
    if export.promise:
        lines += describe_abstention(export.promise, export.sweep)
    return lines


def _describe_int8_file(name: str, export: "Export") -> str:
    from heads.models.descriptions import describe_abstention_test
    from heads.sweeps.selective_classification import evaluate_abstention_threshold

    file = export.int8[name]
    size_text = f"{name} is in int8: {file.bytes / 1e6:.1f} MB"
    if not file.test_predictions:
        return f"{size_text}."
    primary_score = file.test_predictions.compute_primary_score(export.sweep.settings.metric)
    text = f"{size_text}, {summarise_primary_score(primary_score, 'test')}."
    if export.promise:
        test_result = evaluate_abstention_threshold(export.promise, file.test_predictions)
        text += f" {describe_abstention_test(test_result, 'the test images')}"
    return text


def serialise_finetuning(finetuning: "Finetuning") -> dict[str, Any]:
    """Return the JSON document of `cocktail finetune`."""
    metric_key = get_metric_key(finetuning.frozen)
    epochs = [
        {
            "epoch": epoch.epoch,
            "train_loss": epoch.train_loss,
            "valid_loss": epoch.valid_loss,
            f"valid_{metric_key}": epoch.valid.value,
        }
        for epoch in finetuning.epochs
    ]
    return {
        "out": finetuning.folder,
        "improved": finetuning.improved,
        "written": finetuning.written,
        "best_epoch": finetuning.best_epoch,
        "epochs": epochs,
        f"frozen_valid_{metric_key}": finetuning.frozen.value,
        f"valid_{metric_key}": finetuning.tuned and finetuning.tuned.value,
        f"test_{metric_key}": finetuning.metadata_document.get(f"test_{metric_key}"),
        "log": finetuning.log,
    }


def render_finetuning(finetuning: "Finetuning") -> list[Table | Text]:
    """Return the text output of `cocktail finetune`."""
    lines: list[Table | Text] = [_build_epoch_table(finetuning)]
    lines += map(to_literal_text, _describe_finetuning_outcome(finetuning))
    if finetuning.export:
        lines += render_export(finetuning.export)
    if finetuning.log:
        lines.append(to_literal_text(f"Log: {finetuning.log}"))
    return lines


def _build_epoch_table(finetuning: "Finetuning") -> Table:
    from heads.report.tables import format_validation_header

    rows = []
    for epoch in finetuning.epochs:
        train_loss = "" if epoch.train_loss is None else f"{epoch.train_loss:.3f}"
        rows.append((epoch.epoch, train_loss, f"{epoch.valid_loss:.3f}", epoch.valid))
    is_primary = finetuning.frozen.name == finetuning.frozen_primary_score.name
    headers = (
        "Epoch",
        "Train loss",
        "Valid loss",
        format_validation_header(finetuning.frozen, is_primary=is_primary),
    )
    return build_rich_table(headers, rows, range(4), finetuning.best_epoch)


def _describe_finetuning_outcome(finetuning: "Finetuning") -> list[str]:
    directory = finetuning.folder
    if finetuning.trained and finetuning.export:
        frozen_score = finetuning.frozen_primary_score
        tuned_score = finetuning.export.sweep.scores["valid"]
        return [
            f"Validation {frozen_score.name} of the frozen backbones: {frozen_score}.",
            f"After epoch {finetuning.best_epoch}, with a new head: {tuned_score}.",
        ]
    if finetuning.export:
        return [
            f"Fine-tuning did not improve the score, so {directory} has the original backbones, "
            "with a head trained on these images."
        ]
    score_suffix = _format_stored_score(finetuning.metadata_document)
    if finetuning.written:
        return [
            f"Fine-tuning did not improve the score, so {directory} is a copy of the original "
            f"model{score_suffix}."
        ]
    reference = "on an earlier run" if finetuning.improved else "the score"
    return [
        f"Fine-tuning did not improve {reference}, so {directory} keeps its existing model{score_suffix}."
    ]


def _format_stored_score(metadata: dict[str, Any]) -> str:
    """Return the score in a model's `metadata` as the end of a sentence, or "" if it has none."""
    score = describe_stored_score(metadata)
    return f": {score}" if score else ""


def render_predictions(predictions: Sequence["Prediction"], classifier: "Classifier") -> Table:
    """Return the text output of `cocktail predict`."""
    class_names = get_display_names(classifier.classes)
    task_kind = classifier.task.kind
    headers_by_task = {TAGS: ("Tags", "Most probable"), NUMBER: ("Value (90% interval)", "")}
    headers = ("Image", *headers_by_task.get(task_kind, ("Class", "Probability", "Next")))

    def format_row(prediction: "Prediction") -> tuple[object, ...]:
        if prediction.error:
            empty_cells = ["", ""] if task_kind == CLASS else [""]
            return prediction.path, *empty_cells, f"unreadable: {prediction.error}"
        probability_cells = [f"{prediction.probability:.1%}"] if task_kind == CLASS else []
        remaining_top = prediction.top[len(probability_cells) :]
        top_cell = ", ".join(
            f"{class_names[label]} {probability:.1%}" for label, probability in remaining_top
        )
        return prediction.path, classifier.describe(prediction), *probability_cells, top_cell

    return build_rich_table(headers, map(format_row, predictions))


def report_written_files(
    terminal: Terminal,
    predictions: Sequence["Prediction"],
    saliency_directory: Path | None,
    sorted_directory: Path | None,
) -> None:
    """Report the files that `--explain` and `--sort-into` wrote to these directories."""
    if saliency_directory:
        saliency_map_count = sum(bool(prediction.heat_map) for prediction in predictions)
        terminal.notice(f"Saliency maps in {saliency_directory}: {saliency_map_count}.")
    if sorted_directory:
        file_counts = Counter(
            file.parent.name for prediction in predictions for file in prediction.sorted_into or ()
        )
        summary = format_examples(
            [f"{name} {count}" for name, count in file_counts.most_common()], _MAX_LISTED_DIRECTORIES
        )
        terminal.notice(f"Sorted into {sorted_directory}: {summary or 'nothing'}.")


def print_csv(
    terminal: Terminal,
    predictions: Sequence["Prediction"],
    classifier: "Classifier",
    top_k: int,
    all_outputs: bool,
) -> None:
    """Print `predictions` as CSV, with the `top_k` classes or, with `all_outputs`, every model output."""
    for prediction in predictions:
        if prediction.error:
            terminal.notice(f"{prediction.path} is unreadable: {prediction.error}.")
    terminal.close()
    if all_outputs:
        text = _format_probability_csv(predictions, classifier.classes)
    elif classifier.task.kind == TAGS:
        text = _format_multilabel_csv(predictions)
    elif classifier.task.kind == NUMBER:
        text = _format_regression_csv(predictions)
    else:
        text = _format_classification_csv(predictions, classifier, top_k)
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def _format_multilabel_csv(predictions: Sequence["Prediction"]) -> str:
    rows = (
        (str(prediction.path), "|".join(prediction.tags or ()), prediction.unfamiliar, prediction.error)
        for prediction in predictions
    )
    return format_csv([("path", "tags", "unfamiliar", "error"), *rows])


def _format_regression_csv(predictions: Sequence["Prediction"]) -> str:
    rows: list[list[object]] = [["path", "value", "low", "high", "unfamiliar", "error"]]
    for prediction in predictions:
        interval = prediction.interval or ("", "")
        rows.append(
            [str(prediction.path), prediction.value, *interval, prediction.unfamiliar, prediction.error]
        )
    return format_csv(rows)


def _format_classification_csv(
    predictions: Sequence["Prediction"], classifier: "Classifier", top_k: int
) -> str:
    keys = ["path", "label", "probability", "unfamiliar", "person", "error"]
    if classifier.promise:
        keys.append("unsure")
    runner_up_headers = [f"{key}{rank}" for rank in range(2, top_k + 1) for key in ("label", "probability")]
    rows: list[list[object]] = [[*keys, *runner_up_headers]]
    for prediction in predictions:
        document = prediction.to_document()
        runner_up_cells = [cell for pair in prediction.top[1:] for cell in pair] or [""] * (2 * top_k - 2)
        rows.append([*(document[key] for key in keys), *runner_up_cells])
    return format_csv(rows)


def _format_probability_csv(predictions: Sequence["Prediction"], classes: Sequence[str]) -> str:
    """Return CSV in Kaggle's submission format: an id, and a column for each class.

    The ids are the file stems, or the paths if the stems are not unique.
    """
    paths = [prediction.path or Path() for prediction in predictions]
    image_ids = [path.stem for path in paths]
    if len(set(image_ids)) < len(image_ids):
        image_ids = list(map(os.fspath, paths))
    rows: list[list[object]] = [["id", *classes]]
    for image_id, prediction in zip(image_ids, predictions, strict=True):
        cells = [None] * len(classes) if prediction.probabilities is None else prediction.probabilities
        rows.append([image_id, *cells])
    return format_csv(rows)
