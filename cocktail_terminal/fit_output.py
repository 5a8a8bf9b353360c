"""Text and JSON output for `cocktail fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text

from cocktail_terminal.console import to_literal_text
from cocktail_terminal.model_output import describe_export_check, describe_export_scores, serialise_export
from cocktail_terminal.store_output import serialise_extraction
from featurestore import Extraction
from featurestore.base.progress import format_examples
from featurestore.store.directory import DEFAULT_STORE
from heads.report.commands import format_command
from heads.report.documents import serialise_sweep
from heads.report.sentences import describe_score_with_warnings
from heads.report.tables import format_cost
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep

if TYPE_CHECKING:
    from heads.fused import Fit


def serialise_fit(fit: "Fit", store: Path) -> dict[str, Any]:
    """Return the JSON document of `cocktail fit`."""
    stages = {"features": serialise_extraction(fit.extraction), "export": serialise_export(fit.export)}
    return serialise_sweep(fit.sweep, store) | stages


def render_fit(fit: "Fit", store: Path) -> list[Text]:
    """Return the text output of `cocktail fit`: the model, its score, any warnings and the next commands.

    `cocktail compare` prints the rest of the sweep, and the model card has the export checks.
    """
    export = fit.export
    lines = [
        *_describe_skipped_images(fit.extraction),
        _describe_model(fit.sweep),
        *describe_score_with_warnings(fit.sweep, store),
        *describe_export_scores(export),
    ]
    if export.check.agreement < 1:
        lines.append(describe_export_check(export))
    sweep_names = [] if fit.sweep.name == LATEST_SWEEP_NAME else [fit.sweep.name]
    predict_command = format_command(DEFAULT_STORE, "predict", export.folder, "IMAGE")  # It takes no --store.
    compare_command = format_command(store, "compare", *sweep_names)
    lines += [
        f"Wrote the model to {export.folder}/.",
        f"Next: {predict_command} to use it, or {compare_command} for the ranking and the report.",
    ]
    return list(map(to_literal_text, lines))


def _describe_skipped_images(extraction: Extraction) -> list[str]:
    if not extraction.skipped:
        return []
    examples = format_examples([f"{skipped.path} ({skipped.reason})" for skipped in extraction.skipped])
    return [f"Skipped {len(extraction.skipped)}: {examples}."]


def _describe_model(sweep: Sweep) -> str:
    winner = sweep.winner
    parts = [f"Model: {winner.name} ({winner.kind} head)"]
    if winner.megabytes is not None:
        parts.append(f"{format_cost(winner.megabytes)} MB")
    if winner.cost_ms is not None:
        parts.append(f"{format_cost(winner.cost_ms)} ms per image")
    return ", ".join(parts) + "."
