"""HTML reports. Each is one self-contained file, with no scripts and no external resources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from featurestore.base.atomic import open_atomic
from featurestore.base.digest import compute_digest
from featurestore.base.errors import CocktailError
from featurestore.base.progress import format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.classes import get_display_names
from featurestore.dataset.records import SkippedFile
from featurestore.dataset.targets import TARGETS
from heads.audit.summary import Audit
from heads.models.descriptions import format_prediction
from heads.report import confusion, figures, sentences, tables
from heads.report.commands import format_command
from heads.report.thumbnail import ThumbnailCache
from heads.sweeps.comparison import Comparison
from heads.sweeps.prediction_errors import rank_errors
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.sweep import Sweep

_GENERATOR_TAG = b'<meta name="generator" content="cocktail">'
_HEADER_BYTES = 1000  # A report's identifying tags are within this many bytes of its start.
_MAX_LISTED_MISSING_CLASSES = 10
# `add_stale_warning` searches existing reports for this exact text, so rewording it would add a second one.
_STALE_WARNING = (
    "The sweep is of older data: the store's photos, labels or features have changed since. Its figures "
    "stand for the older data, and it can't be exported."
)


@dataclass(frozen=True)
class SweepPageContext:
    """What a sweep's report needs to know about the store. `sweep.html` reads the fields by name."""

    store: Path
    data: Path | None  # The image directory, if it is known.
    audit: Audit | None
    stale: bool  # Whether the store's features have changed since the sweep.
    has_native_caches: (
        bool  # Whether cocktail wrote the caches, and can therefore show the images for labelling.
    )


@dataclass(frozen=True)
class EvaluationPageContext:
    """The content of an evaluation report. `evaluation.html` reads the fields by name."""

    models: list[str]  # Descriptions of the evaluated model, and of any model that it was compared with.
    data: Path  # The image directory.
    predictions: LabelledPredictions
    summary: list[str]
    unfamiliar: list[int]  # Indices of the predictions that were flagged as out of distribution.
    skipped: list[SkippedFile]
    comparison: Comparison | None


def write_sweep_page(file: Path, sweep: Sweep, context: SweepPageContext) -> None:
    """Write the report of one sweep. Its scores are those of the exported head, if there is one."""
    scored_sweep = sweep.exported or sweep
    predictions = (
        scored_sweep.nested_predictions or scored_sweep.test_predictions or scored_sweep.valid_predictions
    )
    warnings = [_STALE_WARNING] if context.stale else []
    warnings += _describe_missing_classes(predictions)
    score_variables = (
        _build_score_variables(predictions) if predictions else {"predictions": None, "names": {}}
    )
    _render_page(
        file,
        "sweep.html",
        {"sweep": sweep, "page": context, **score_variables},
        title=f"Head search: {sweep.name}",
        data_directory=context.data,
        warnings=warnings,
        sweep_digest=_compute_sweep_digest(sweep),
    )


def write_pair_page(file: Path, first: Sweep, second: Sweep, stale_sweeps: Sequence[Sweep]) -> None:
    """Write the report that compares two sweeps, with a warning for each of `stale_sweeps`."""
    _render_page(
        file,
        "pair.html",
        {"first": first, "second": second},
        title=f"Head searches: {first.name} and {second.name}",
        data_directory=None,
        warnings=[f"{sweep.name}: {_STALE_WARNING}" for sweep in stale_sweeps],
    )


def write_evaluation_page(file: Path, context: EvaluationPageContext) -> None:
    """Write the report of a model's evaluation."""
    _render_page(
        file,
        "evaluation.html",
        {"page": context, "today": date.today(), **_build_score_variables(context.predictions)},
        title=f"Evaluation on {context.data.name}",
        data_directory=context.data,
        warnings=_describe_missing_classes(context.predictions),
    )


def add_stale_warning(file: Path) -> None:
    """Insert the warning that the sweep is stale into an existing report, unless it is already there."""
    content = file.read_bytes()
    warning = escape(_STALE_WARNING)
    if warning.encode() not in content:
        with open_atomic(file) as output:
            output.write(content.replace(b"</h1>", f'</h1>\n<p class="warning">{warning}</p>'.encode(), 1))


def is_report_of_sweep(file: Path, sweep: Sweep) -> bool:
    """Return whether `file`, which has passed `check_report_path`, is the report of `sweep`.

    Sweep reports from older versions have no digest, and match any sweep.
    """
    if not file.exists():
        return False
    header = _read_header(file)
    is_legacy_report = b"<title>Head search: " in header and b'name="sweep"' not in header
    return _compute_sweep_digest(sweep).encode() in header or is_legacy_report


def _read_header(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_HEADER_BYTES)


def _compute_sweep_digest(sweep: Sweep) -> str:
    """Return the digest by which a report identifies its sweep."""
    combinations = list(sweep.combinations)
    if sweep.exported:
        combinations.append(sweep.exported.winner)
    results = [
        (
            combination.backbones,
            combination.head,
            getattr(combination.valid, "correct", combination.valid.value),
        )
        for combination in combinations
    ]
    return compute_digest(sweep.versions, results)[:16]


def check_report_path(file: Path) -> None:
    """Raise `CocktailError` unless `file` is missing, empty, or a report that may be overwritten."""
    if file.is_dir():
        raise CocktailError(f"{file} is a directory. Pass a file path, such as report.html.")
    if file.exists():
        header = _read_header(file)
        if header and _GENERATOR_TAG not in header:
            raise CocktailError(
                f"Cannot overwrite {file}: it is not a report by cocktail. Pass another path."
            )


def _describe_missing_classes(predictions: LabelledPredictions) -> list[str]:
    """Return a warning if the images have classes or tags that the model lacks."""
    task = predictions.task
    labels = TARGETS[task.kind].count_labels(image.label for image in predictions.images)
    missing_classes = sort_classes(set(labels) - set(predictions.classes))
    if not missing_classes:
        return []
    examples = format_examples(missing_classes, _MAX_LISTED_MISSING_CLASSES)
    if task.exclusive:
        return [f"The data has classes that the model lacks: {examples}. Their images count as errors."]
    return [f"The data has tags that the model lacks: {examples}. They are not scored."]


def _build_score_variables(predictions: LabelledPredictions) -> dict[str, Any]:
    """Return the variables of the `scores-*.html` templates.

    `format_label` and `format_prediction` take the index of an image.
    """
    task = predictions.task
    images = predictions.images
    display_name_by_label = {}
    if task.exclusive:
        display_name_by_label = get_display_names(
            list({*predictions.classes, *(image.label for image in images)})
        )

    def format_label_at(index: int) -> str:
        label = images[index].label
        return display_name_by_label.get(label) or TARGETS[task.kind].format_label(label)

    def format_prediction_at(index: int) -> str:
        text = format_prediction(task, predictions.probabilities[index])
        return display_name_by_label.get(text, text)

    return {
        "predictions": predictions,
        "evaluation": predictions.evaluation,
        "scores": f"scores-{task.kind}.html",
        "error_indices": rank_errors(predictions).tolist(),
        "names": display_name_by_label,
        "format_label": format_label_at,
        "format_prediction": format_prediction_at,
    }


def _mark_up_commands(text: str) -> Markup:
    """Escape `text`, and turn each `cocktail` command in backticks into a `<code>` element."""
    return Markup(re.sub("`(cocktail [^`]*)`", r"<code>\1</code>", str(escape(text))))


def _render_page(
    file: Path,
    template: str,
    variables: dict[str, Any],
    *,
    title: str,
    data_directory: Path | None,
    warnings: list[str],
    sweep_digest: str = "",
) -> None:
    """Render `template` with `variables` inside `base.html`, and write the result to `file`."""
    check_report_path(file)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters["code"] = _mark_up_commands
    environment.globals.update(confusion=confusion, figures=figures, sentences=sentences, tables=tables)
    environment.globals.update(
        format_command=format_command, thumbnails=ThumbnailCache(data_directory), contents=[]
    )
    # The body is rendered first, because that collects the table of contents and counts the missing images.
    body = Markup(environment.get_template(template).render(variables))
    base_template = environment.get_template("base.html")
    html = base_template.render(title=title, sweep_digest=sweep_digest, warnings=warnings, body=body)
    with open_atomic(file) as output:
        output.write(html.encode(errors="backslashreplace"))
