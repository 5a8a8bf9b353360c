"""Compare two models' predictions for the same images: which is better, and what changed."""

from dataclasses import dataclass, field

import numpy as np

from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from heads.metrics.statistics import Difference, compare_paired
from heads.models.descriptions import format_prediction
from heads.models.metrics import ClassScores, get_label_scores
from heads.models.primary_score import PrimaryScore
from heads.models.tasks import MultiLabelClassification, Regression
from heads.models.tasks.task import MetricValue
from heads.sweeps.prediction_errors import compute_errors
from heads.sweeps.predictions import LabelledPredictions

WORSE = "worse"
BETTER = "better"
STILL_WRONG = "still wrong"
OUTCOMES = (WORSE, BETTER, STILL_WRONG)


@dataclass(frozen=True)
class ClassScoreChange:
    """The scores of one class or tag under the two models."""

    old: ClassScores
    new: ClassScores


@dataclass(frozen=True)
class PredictionChange:
    """An image for which the two models' predictions differ."""

    photo: ImageRecord
    label: str  # Formatted for display, like `old` and `new`.
    old: str
    new: str
    outcome: str  # One of OUTCOMES.


@dataclass(frozen=True)
class Comparison:
    """A paired comparison of an old and a new model on the same images.

    Attributes:
        old: The old model's score in the task's first metric.
        new: The new model's score in the task's first metric.
        old_primary_score: The old model's score in the comparison's metric.
        new_primary_score: The new model's score in the comparison's metric.
        difference: The new model's gain in that metric. Higher is better, so for an error it is the decrease.
        moved: The classes or tags whose recall or F1 differs, the largest decrease first.
        changed: The images whose prediction differs: worse first, then better, then still wrong.
    """

    old: MetricValue
    new: MetricValue
    old_primary_score: PrimaryScore
    new_primary_score: PrimaryScore
    difference: Difference
    moved: list[ClassScoreChange] = field(repr=False)
    changed: list[PredictionChange] = field(repr=False)


def compare_predictions(old: LabelledPredictions, new: LabelledPredictions, metric: str) -> Comparison:
    """Compare predictions for the same images and kind of task. Only tags that both models have count."""
    old = _select_shared_tags(old, new)
    new = _select_shared_tags(new, old)
    old_errors = compute_errors(old)
    new_errors = compute_errors(new)
    if isinstance(new.task, Regression):  # Each model's per-sample scores have their own scale.
        gain = compare_paired(-new_errors, -old_errors, new.groups)
    else:
        gain = compare_paired(new.compute_score(metric)[1], old.compute_score(metric)[1], new.groups)
    return Comparison(
        old=old.score,
        new=new.score,
        old_primary_score=old.compute_primary_score(metric),
        new_primary_score=new.compute_primary_score(metric),
        difference=gain,
        moved=_list_class_score_changes(old, new),
        changed=_list_prediction_changes(old, new, old_errors, new_errors),
    )


def _select_shared_tags(predictions: LabelledPredictions, other: LabelledPredictions) -> LabelledPredictions:
    task = predictions.task
    if not isinstance(task, MultiLabelClassification):
        return predictions
    other_tags = set(map(normalise_class_name, other.classes))
    shared_indices = [
        index for index, tag in enumerate(task.classes) if normalise_class_name(tag) in other_tags
    ]
    shared_task = MultiLabelClassification(
        tuple(task.classes[index] for index in shared_indices),
        thresholds=tuple(task.thresholds[index] for index in shared_indices),
    )
    return LabelledPredictions(shared_task, predictions.images, predictions.probabilities[:, shared_indices])


def _list_prediction_changes(
    old: LabelledPredictions, new: LabelledPredictions, old_errors: np.ndarray, new_errors: np.ndarray
) -> list[PredictionChange]:
    """Return the changed predictions in the order of OUTCOMES, and within each the largest change first."""
    changed_indices = sorted(
        np.flatnonzero(_find_disagreements(old, new)),
        key=lambda index: -abs(new_errors[index] - old_errors[index]),
    )
    changes = [
        PredictionChange(
            photo=new.images[index],
            label=TARGETS[new.task.kind].format_label(new.images[index].label),
            old=format_prediction(old.task, old.probabilities[index]),
            new=format_prediction(new.task, new.probabilities[index]),
            outcome=_classify_outcome(old_errors[index], new_errors[index]),
        )
        for index in changed_indices
    ]
    return sorted(changes, key=lambda change: OUTCOMES.index(change.outcome))


def _classify_outcome(old_error: float, new_error: float) -> str:
    if new_error > old_error:
        return WORSE
    return BETTER if new_error < old_error else STILL_WRONG


def _find_disagreements(old: LabelledPredictions, new: LabelledPredictions) -> np.ndarray:
    """Return an `[N]` mask of the images for which the predictions differ."""
    if isinstance(new.task, Regression):
        return ~new.task.is_close(old.probabilities, new.probabilities)
    label_pairs = zip(_list_predicted_labels(old), _list_predicted_labels(new), strict=True)
    return np.array([old_labels != new_labels for old_labels, new_labels in label_pairs])


def _list_predicted_labels(predictions: LabelledPredictions) -> list[set[str]]:
    """Return each image's predicted class or tags, with their spelling normalised."""
    task = predictions.task
    label_sets = []
    for probabilities in predictions.probabilities:
        labels = (
            task.list_predicted_tags(probabilities)
            if isinstance(task, MultiLabelClassification)
            else [format_prediction(task, probabilities)]
        )
        label_sets.append(set(map(normalise_class_name, labels)))
    return label_sets


def _list_class_score_changes(old: LabelledPredictions, new: LabelledPredictions) -> list[ClassScoreChange]:
    """Return the classes or tags whose recall or F1 differs, the largest decrease first."""
    old_by_label = {scores.label: scores for scores in _list_present_class_scores(old)}
    old_by_normalised_label = {normalise_class_name(label): scores for label, scores in old_by_label.items()}
    changes = []
    for new_scores in _list_present_class_scores(new):
        old_scores = (
            old_by_label.get(new_scores.label)
            or old_by_normalised_label[normalise_class_name(new_scores.label)]
        )
        change = ClassScoreChange(old_scores, new_scores)
        if any(_compute_score_gains(change)):
            changes.append(change)
    return sorted(changes, key=_compute_score_gains)


def _list_present_class_scores(predictions: LabelledPredictions) -> list[ClassScores]:
    return [scores for scores in get_label_scores(predictions.evaluation) if scores.photos]


def _compute_score_gains(change: ClassScoreChange) -> tuple[float, float]:
    recall_gain = (change.new.recall or 0) - (change.old.recall or 0)
    f1_gain = (change.new.f1 or 0) - (change.old.f1 or 0)
    return recall_gain, f1_gain
