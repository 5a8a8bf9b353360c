"""Migrating the heads and scores that sweeps and models of earlier formats contain."""

from typing import Any

from featurestore.base.labels import CLASS


def add_task_types(value: Any) -> Any:
    """Add the task and score types to any part of a document from before format 6.

    Until then, every task was single-label classification and every score an accuracy.
    """
    if isinstance(value, list):
        return list(map(add_task_types, value))
    if not isinstance(value, dict):
        return value
    value = {key: child if key == "photos" else add_task_types(child) for key, child in value.items()}
    if "classes" in value and value.keys() & {"members", "probabilities"}:  # A head, or predictions.
        value["task"] = {"kind": CLASS, "classes": value.pop("classes")}
    is_score = value.keys() >= {"correct", "total"}
    return value | {"type": "accuracy"} if is_score else value
