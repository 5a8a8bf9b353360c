"""Serialisation of results to the JSON documents that docs/formats.md describes."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from featurestore.store.directory import DEFAULT_STORE
from heads.audit.summary import Audit, DuplicatePair
from heads.metrics.statistics import Score, get_metric_key
from heads.models.metrics import AnyEvaluation, MultiLabelEvaluation, RegressionEvaluation
from heads.models.tasks.task import MetricValue
from heads.report.scores import serialise_primary_score, serialise_score
from heads.report.sentences import describe_recommendation, explain_validation_gap
from heads.report.tables import compute_winner_difference, get_shared_metric
from heads.search.results import Combination
from heads.sweeps.comparison import Comparison
from heads.sweeps.sweep import Sweep


def serialise_sweep(sweep: Sweep, store: Path = DEFAULT_STORE) -> dict[str, Any]:
    """Return the JSON document of `sweep`. Its suggested commands refer to `store`."""
    diagnostics = sweep.diagnostics
    best_dense = diagnostics.best_dense
    contenders = sweep.contenders
    return {
        "name": sweep.name,
        "task": sweep.head.task.kind,
        "winner": serialise_winner(sweep),
        "exported": sweep.exported and serialise_winner(sweep.exported),
        "cheapest": sweep.cheapest and _serialise_combination(sweep.cheapest),
        "best_dense": best_dense
        and {
            "backbones": best_dense.backbones,
            "head": best_dense.head,
            f"valid_{get_metric_key(best_dense.valid)}": _replace_nan(best_dense.valid.value),
        },
        "combinations": [
            _serialise_combination(combination) | {"can_win": combination in contenders}
            for combination in sweep.combinations
        ],
        "contributions": list(map(asdict, diagnostics.contributions)),
        "advice": describe_recommendation(sweep, store),
        "metric": sweep.settings.metric,
        "refitted": sweep.settings.refit,
        "folds": diagnostics.folds,
        "greedy": diagnostics.greedy,
        "out_of_time": diagnostics.out_of_time,
        "views": diagnostics.augmentation_count,
        "int8": sweep.int8,
        "leaks": [leak.to_dict() for leak in sweep.leaks],
        "validation_gap": explain_validation_gap(sweep, store),
        "dropped": [
            asdict(dropped)
            | {"alone": _replace_nan(dropped.alone.value), "without": _replace_nan(dropped.without.value)}
            for dropped in sweep.dropped
        ],
        "untried": sweep.untried,
        "names": [
            asdict(note) | {"alone": _replace_nan(note.alone.value)}
            for note in diagnostics.zero_shot_summaries
        ],
    }


def serialise_winner(sweep: Sweep) -> dict[str, Any]:
    """Return the JSON object of the sweep's winner, with its validation, test, nested and primary scores."""
    document = _serialise_combination(sweep.winner)
    metric_key = get_metric_key(sweep.winner.valid)
    document |= serialise_score(sweep.test, f"test_{metric_key}", "test_interval")
    document |= serialise_score(sweep.nested, f"nested_{metric_key}", "nested_interval")
    primary = sweep.primary_score
    document["metric"] = sweep.settings.metric
    document["primary_score"] = primary and {
        "source": sweep.primary_source,
        **serialise_primary_score(primary),
    }
    return document


def _serialise_combination(combination: Combination) -> dict[str, Any]:
    if isinstance(combination.valid, Score):
        secondary_metrics = {
            "valid_balanced_accuracy": combination.balanced_accuracy,
            "valid_log_loss": combination.log_loss,
        }
    else:
        secondary_metrics = {"valid_loss": combination.log_loss}
    return {
        "backbones": combination.backbones,
        "head": combination.head,
        **serialise_score(combination.valid, f"valid_{get_metric_key(combination.valid)}", "valid_interval"),
        **{key: _replace_nan(value) for key, value in secondary_metrics.items()},
        "cost_ms": combination.cost_ms,
        "megabytes": combination.megabytes,
        "measurably_worse": combination.measurably_worse,
        "difference": asdict(combination.difference),
    }


def _replace_nan(value: float) -> float | None:
    """Return None in place of NaN, which JSON cannot represent."""
    return None if math.isnan(value) else value


def serialise_sweep_pair(first: Sweep, second: Sweep, store: Path) -> dict[str, Any]:
    """Return the JSON document of two sweeps, with the paired difference between their winners."""
    paired_result = compute_winner_difference(first, second)
    return {
        "sweeps": [serialise_sweep(first, store), serialise_sweep(second, store)],
        "metric": get_shared_metric(first, second),
        "difference": paired_result and asdict(paired_result[0]),
    }


def serialise_comparison(comparison: Comparison) -> dict[str, Any]:
    """Return the JSON object with the old model's scores, and what changed in the new model."""
    return {
        **serialise_score(comparison.old, get_metric_key(comparison.old), "interval"),
        "primary_score": serialise_primary_score(comparison.old_primary_score),
        "difference": asdict(comparison.difference),
        "moved": list(map(asdict, comparison.moved)),
        "changed": [
            {
                "path": change.photo.path,
                "label": change.label,
                "old": change.old,
                "new": change.new,
                "outcome": change.outcome,
            }
            for change in comparison.changed
        ],
    }


def serialise_evaluation(evaluation: AnyEvaluation) -> dict[str, Any]:
    """Return the JSON document with all metrics of the evaluation's task."""
    common = {
        "photos": evaluation.score.total,
        **serialise_score(evaluation.score, get_metric_key(evaluation.score), "interval"),
    }
    if isinstance(evaluation, MultiLabelEvaluation):
        return common | {
            **_serialise_named_scores(f1=evaluation.f1, macro_f1=evaluation.macro_f1, exact=evaluation.exact),
            "calibration_error": evaluation.calibration_error,
            "roc_auc": evaluation.roc_auc,
            "tags": list(map(asdict, evaluation.tags)),
        }
    if isinstance(evaluation, RegressionEvaluation):
        return common | {
            **_serialise_named_scores(rmse=evaluation.rmse, r2=evaluation.r2, covered=evaluation.covered),
            "width": evaluation.width,
        }
    return common | {
        "top5_accuracy": evaluation.top5.accuracy,
        "balanced_accuracy": evaluation.balanced_accuracy,
        "log_loss": evaluation.log_loss,
        "log_loss_photos": evaluation.log_loss_photos,
        "calibration_error": evaluation.calibration_error,
        "calibration_floor": evaluation.calibration_floor,
        "average_precision": evaluation.average_precision,
        "roc_auc": evaluation.roc_auc,
        "classes": list(map(asdict, evaluation.classes)),
        "coverage": [
            {"threshold": point.threshold, "coverage": point.coverage, "accuracy": point.score.accuracy}
            for point in evaluation.coverage
        ],
        "confused": [
            {"label": label, "answer": prediction, "photos": image_count}
            for label, prediction, image_count in evaluation.confused
        ],
    }


def _serialise_named_scores(**scores: MetricValue | None) -> dict[str, Any]:
    """Return each score's value under its keyword, and its interval under `<keyword>_interval`."""
    document: dict[str, Any] = {}
    for key, score in scores.items():
        document |= serialise_score(score, key, f"{key}_interval")
    return document


def serialise_audit(audit: Audit) -> dict[str, Any]:
    """Return the JSON document of the duplicates, leaks, label conflicts and label issues in `audit`."""
    return {
        "photos": audit.photos,
        "duplicates": list(map(_serialise_duplicate_pair, audit.duplicates)),
        "leaks": list(map(_serialise_duplicate_pair, audit.leaks)),
        "conflicts": list(map(_serialise_duplicate_pair, audit.conflicts)),
        "suspects": [
            {
                "path": issue.photo.path,
                "split": issue.photo.split,
                "label": issue.photo.label,
                "likely": issue.likely,
                "probability": issue.probability,
                "label_probability": issue.label_probability,
            }
            for issue in audit.suspects
        ],
        "exclude": audit.exclusions,
    }


def _serialise_duplicate_pair(pair: DuplicatePair) -> dict[str, Any]:
    return {
        "paths": [pair.keep.path, pair.copy.path],
        "labels": [pair.keep.label, pair.copy.label],
        "splits": [pair.keep.split, pair.copy.split],
        "similarity": pair.similarity,
        "wrong": pair.wrong and pair.wrong.path,
    }
