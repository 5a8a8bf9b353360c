"""The size of each prediction's error, for the comparison of two models and the reports' galleries."""

import numpy as np

from heads.models.tasks import MultiLabelClassification, Regression
from heads.sweeps.predictions import LabelledPredictions


def compute_errors(predictions: LabelledPredictions) -> np.ndarray:
    """Return `[N]` errors: 1 for a wrong class, the number of wrong tags, or the absolute residual."""
    if isinstance(predictions.task, Regression):
        return abs(predictions.probabilities[:, 0] - predictions.y)
    if isinstance(predictions.task, MultiLabelClassification):
        return _find_wrong_tags(predictions.task, predictions.probabilities, predictions.y).sum(axis=1)
    return (predictions.probabilities.argmax(axis=1) != predictions.y).astype(int)


def rank_errors(predictions: LabelledPredictions) -> np.ndarray:
    """Return the indices of the wrong predictions, worst first. For regression, that is all of them."""
    task = predictions.task
    probabilities = predictions.probabilities
    if isinstance(task, Regression):
        return np.argsort(-compute_errors(predictions), kind="stable")
    if isinstance(task, MultiLabelClassification):
        is_wrong = _find_wrong_tags(task, probabilities, predictions.y)
        errors = (abs(probabilities - predictions.y) * is_wrong).sum(axis=1)
        return np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)]
    indices = np.flatnonzero(compute_errors(predictions))
    return indices[np.argsort(-probabilities[indices].max(axis=1), kind="stable")]


def _find_wrong_tags(task: MultiLabelClassification, probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return an `[N, tags]` mask of the known tags that are predicted wrongly."""
    return (task.apply_thresholds(probabilities) != (y > 0)) & (y >= 0)
