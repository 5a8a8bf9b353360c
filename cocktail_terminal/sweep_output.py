"""Text and JSON output for sweeps, evaluations and audits."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from cocktail_terminal.console import build_rich_table, to_literal_text
from featurestore.base.labels import NUMBER
from heads.audit.summary import Audit, DuplicatePair
from heads.report import documents, sentences, tables
from heads.report.scores import serialise_primary_score
from heads.sweeps.sweep import Sweep

if TYPE_CHECKING:
    from heads import NextPhoto, Report
    from heads.fused import Scoring

_MAX_SECTION_ROWS = 20


def _render_table(table: tables.TextTable) -> RenderableType:
    return build_rich_table(table.headers, table.rows, table.numeric, table.marked)


def render_sweep(sweep: Sweep, store: Path) -> list[RenderableType]:
    """Return the text output of `cocktail heads`: the ranking, a summary and the next step."""
    summary_lines = [*sentences.describe_sweep(sweep, store), sentences.describe_recommendation(sweep, store)]
    return [_render_table(tables.build_ranking_table(sweep)), "", *map(to_literal_text, summary_lines)]


def render_report(report: "Report") -> list[RenderableType]:
    """Return the text output of `cocktail compare`, for one sweep or two."""
    if len(report.sweeps) == 1:
        lines = render_sweep(report.sweeps[0], report.store)
    else:
        lines = [
            _render_table(tables.build_sweep_pair_table(report.sweeps[0], report.sweeps[1])),
            "",
            to_literal_text(sentences.describe_winner_difference(*report.sweeps)),
        ]
    return [*lines, to_literal_text(f"Report: {report.page}")]


def serialise_report(report: "Report") -> dict[str, Any]:
    """Return the JSON document of `cocktail compare`, for one sweep or two."""
    if len(report.sweeps) == 2:
        document = documents.serialise_sweep_pair(report.sweeps[0], report.sweeps[1], report.store)
        return document | {"report": report.page}
    (sweep,) = report.sweeps
    test_predictions = (sweep.exported or sweep).test_predictions
    test_document = test_predictions and documents.serialise_evaluation(test_predictions.evaluation)
    return documents.serialise_sweep(sweep, report.store) | {"test": test_document, "report": report.page}


def render_scoring(scoring: "Scoring", report_path: Path) -> list[RenderableType]:
    """Return the text output of `cocktail evaluate`."""
    lines: list[RenderableType] = [_render_table(tables.build_metrics_table(scoring.evaluation)), ""]
    if scoring.comparison:
        lines += _format_section(
            "Classes with changed scores", tables.build_changed_classes_table(scoring.comparison)
        )
        lines += _format_section(
            "Changed predictions", tables.build_changed_predictions_table(scoring.comparison)
        )
    return [*lines, *map(to_literal_text, scoring.summary), to_literal_text(f"Report: {report_path}")]


def _format_section(title: str, table: tables.TextTable) -> list[RenderableType]:
    """Return a title with the row count, followed by the first rows of `table` if it has any."""
    text = f"{title}: {len(table.rows)}."
    if len(table.rows) > _MAX_SECTION_ROWS:
        text += f" Showing the first {_MAX_SECTION_ROWS}; --json lists all."
    title_line = to_literal_text(text, "bold")
    if not table.rows:
        return [title_line]
    return [title_line, build_rich_table(table.headers, table.rows[:_MAX_SECTION_ROWS], table.numeric), ""]


def serialise_scoring(scoring: "Scoring", report_path: Path) -> dict[str, Any]:
    """Return the JSON document of `cocktail evaluate`."""
    return documents.serialise_evaluation(scoring.evaluation) | {
        "primary_score": serialise_primary_score(scoring.primary_score),
        "unfamiliar": scoring.unfamiliar,
        "skipped": list(map(asdict, scoring.skipped)),
        "report": report_path,
        "seen": scoring.seen,
        "excluded": scoring.excluded,
        "promise": scoring.promise and asdict(scoring.promise),
        "against": scoring.comparison and documents.serialise_comparison(scoring.comparison),
    }


def render_audit(audit: Audit, exclusions_file: Path | None) -> list[RenderableType]:
    """Return the text output of `cocktail audit`. `exclusions_file` is the file that it wrote, if any."""
    format_label = audit.format_label
    conflict_rows = [
        (
            pair.copy.path,
            format_label(pair.copy.label),
            pair.keep.path,
            format_label(pair.keep.label),
            _describe_mislabelled_image(pair),
        )
        for pair in audit.conflicts
    ]
    conflict_headers = ("Image", "Label", "Duplicate of", "Label", "Likely mislabelled")
    lines = _format_audit_section("Duplicates with different labels", conflict_headers, conflict_rows)

    for title, pairs in (("Leaks between splits", audit.leaks), ("Near-duplicates", audit.duplicates)):
        pair_rows = [
            (pair.copy.path, pair.copy.split, pair.keep.path, pair.keep.split, f"{pair.similarity:.3f}")
            for pair in pairs
        ]
        lines += _format_audit_section(
            title, ("Image", "Split", "Duplicate of", "Split", "Cosine"), pair_rows
        )

    issue_rows = [
        (
            issue.photo.path,
            format_label(issue.photo.label),
            format_label(issue.likely),
            f"{issue.probability:.0%}",
        )
        for issue in audit.suspects
    ]
    lines += _format_audit_section(
        "Likely label errors", ("Image", "Label", "Predicted", "Confidence"), issue_rows
    )

    exclusion_count = len(audit.exclusions)
    if exclusions_file:
        hint = (
            f"{exclusions_file} lists these {exclusion_count} images. Review them, then pass it to --exclude."
        )
        lines.append(to_literal_text(hint))
    elif exclusion_count:
        lines.append(
            to_literal_text(f"--out FILE lists {exclusion_count} images for --exclude. None is a test image.")
        )
    if audit.task != NUMBER and (audit.suspects or audit.leaks or audit.duplicates):
        lines.append(
            to_literal_text(
                "To review and fix each finding, run `cocktail label` with the same images and store."
            )
        )
    return lines


def _format_audit_section(
    title: str, headers: Sequence[str], rows: Sequence[Sequence[str]]
) -> list[RenderableType]:
    """Return a section whose last column is aligned right."""
    return _format_section(title, tables.TextTable(headers, rows, [len(headers) - 1]))


def _describe_mislabelled_image(pair: DuplicatePair) -> str:
    return {pair.copy: "the first", pair.keep: "the second", None: "unclear"}[pair.wrong]


def render_suggestions(suggestions: "list[NextPhoto]") -> RenderableType:
    """Return the text output of `cocktail label --next`."""
    if not suggestions:
        return to_literal_text("Every image has a label or an annotation.")
    rows = []
    for suggestion in suggestions:
        probability = "" if suggestion.probability is None else f"{suggestion.probability:.0%}"
        rows.append((suggestion.path, suggestion.label or "", probability))
    return build_rich_table(("Image", "Suggested", "Probability"), rows, numeric_columns=[2])
