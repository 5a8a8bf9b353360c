"""The summary that `cocktail fit` prints, and the evidence that it leaves to `cocktail compare`."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec import structs
from rich.console import Console

from cocktail_terminal.fit_output import render_fit
from cocktail_terminal.sweep_output import render_report
from heads import Settings, compare_sweeps, search_heads
from heads.fused import Export, Fit
from heads.fused.export.verification import VerificationResult
from heads.sweeps.selective_classification import fit_abstention_threshold
from tests.heads.synthetic_features import Y, make_bit_features, write_store

RIDGE = Settings(head="ridge")


@pytest.fixture
def sweep(store):
    return search_heads(write_store(store, make_bit_features()), settings=RIDGE, name="first")


def format_summary(sweep, store, *, agreement=1.0, promise=None, skipped=()):
    """Return the output of `fit` for `sweep`, with a stub extraction and export."""
    checks = {"model.keras": VerificationResult(20, agreement, 1e-6)}
    export = Export(Path("my model"), sweep, checks, promise=promise)
    lines = render_fit(Fit(SimpleNamespace(skipped=skipped), sweep, export), store)
    return "\n".join(line.plain for line in lines)


def test_summary_has_the_model_score_baseline_cost_and_next_commands(sweep, store):
    winner = replace(sweep.winner, cost_ms=12.4, megabytes=45.2)
    summary = format_summary(structs.replace(sweep, winner=winner), store)
    primary = sweep.primary_score
    expected_values = (
        winner.name,
        "12 ms",
        "45 MB",
        str(sweep.test),
        f"{primary.baseline:.1%}",
        f"{primary.weakest.recall:.1%}",
        "`cocktail predict 'my model' IMAGE`",
        f"`cocktail compare first --store {store}`",
    )
    assert [value for value in expected_values if value not in summary] == []
    assert len(summary.splitlines()) == 5


def test_compare_prints_the_evidence_that_the_summary_omits(sweep, store):
    console = Console(width=1000)
    with console.capture() as capture:
        console.print(*render_report(compare_sweeps(store, "first")))
    summary = format_summary(sweep, store)
    runner_up = sweep.combinations[-1]
    for value in (runner_up.name, str(runner_up.valid), sweep.winner.head, f"Use {sweep.winner.name}"):
        assert value in capture.get()
        assert value not in summary


def test_summary_warns_if_the_model_does_not_beat_the_baseline(store):
    random_labels = np.random.default_rng(0).permutation(Y)
    sweep = search_heads(write_store(store, make_bit_features(random_labels)), settings=RIDGE)
    assert "not recommended" in format_summary(sweep, store)


def test_summary_warns_if_no_score_is_held_out(sweep, store):
    summary = format_summary(structs.replace(sweep, test=None, test_predictions=None), store)
    assert str(sweep.winner.valid) in summary
    assert "optimistic" in summary


def test_summary_has_the_outcome_of_the_target_accuracy(sweep, store):
    promise = fit_abstention_threshold(sweep, 0.7)
    summary = format_summary(sweep, store, promise=promise)
    for value in ("70%", f"{promise.threshold:.1%}", f"{promise.test_accuracy:.1%}"):
        assert value in summary


def test_summary_reports_skipped_images_and_an_inexact_export(sweep, store):
    skipped = [SimpleNamespace(path="a/empty.jpg", reason="the file is empty")]
    summary = format_summary(sweep, store, agreement=0.95, skipped=skipped)
    for value in ("a/empty.jpg", "the file is empty", "95.0%"):
        assert value in summary
