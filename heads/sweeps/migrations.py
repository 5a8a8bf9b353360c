"""Migrate the document of a saved sweep from any earlier format to the current one."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from heads.metrics.statistics import Score, compare_unpaired
from heads.models.migrations import add_task_types

# Defaults for the keys that early formats lack.
_DEFAULT_NOTES: dict[str, Any] = {
    "folds": 0,
    "greedy": False,
    "out_of_time": False,
    "imbalance": 1,
    "views": 0,
    "best_dense": None,
    "contributions": [],
    "trials": [],
}
_DEFAULT_SWEEP_FIELDS: dict[str, Any] = {
    "test_answers": None,
    "nested_answers": None,
    "distances": None,
    "leaks": [],
    "copies_known": False,
    "int8": [],
}


def migrate_sweep_document(document: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Return a sweep's `document` in the current format. `arrays` are those of the same file."""
    if document["format_version"] == 1:
        document = _migrate_from_format_1(document, arrays)
    if document["format_version"] < 5:
        document = _migrate_from_format_4(document, arrays)
    if document["format_version"] < 6:
        document = add_task_types(document)
    return document


def _migrate_from_format_1(document: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Convert the head of format 1, which had one member and was never refitted."""
    old_head = document["head"]
    winner = document["combinations"][document["winner"]]
    layers = [
        {"kernel": f"kernel{index}", "bias": f"bias{index}", "relu": has_relu}
        for index, has_relu in enumerate(old_head["relu"])
    ]
    head = {
        "means": {backbone: f"mean{index}" for index, backbone in enumerate(winner["backbones"])},
        "members": [{"backbones": winner["backbones"], "layers": layers}],
        "weights": [1 / old_head["temperature"]],
        "shift": np.zeros_like(arrays[layers[-1]["bias"]]),
        "classes": old_head["classes"],
    }
    return document | {
        "head": head,
        "settings": document["settings"] | {"refit": False, "metric": "accuracy"},
    }


def _migrate_from_format_4(document: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Convert format 4, or an earlier format that differs from it only by missing keys."""
    notes = _DEFAULT_NOTES | document.get("account", {})
    combinations = document["combinations"]
    winner = combinations[document["winner"]]
    for combination in combinations:
        # Format 1 has no per-sample predictions to pair, so its interval is the wider, unpaired one.
        if not combination.get("difference"):
            gap = asdict(compare_unpaired(Score(**combination["valid"]), Score(**winner["valid"])))
            combination["difference"] = gap | {"measurable": combination["measurably_worse"]}
    for record in filter(None, (*combinations, *notes["trials"], notes["best_dense"])):
        record["kind"] = record["head"].partition(",")[0]  # The kind was the description's first word.
        record |= {key: math.nan for key in ("balanced_accuracy", "log_loss") if record.get(key) is None}
    classes = document["head"]["classes"]
    empty_predictions = {"classes": classes, "photos": [], "probabilities": np.empty((0, len(classes)))}
    return {
        **_DEFAULT_SWEEP_FIELDS,
        **notes,
        **document,
        "winner": winner,
        "notes": notes,
        "valid_answers": document.get("valid_answers") or empty_predictions,
        "exported": migrate_sweep_document(document["exported"], arrays)
        if document.get("exported")
        else None,
    }
