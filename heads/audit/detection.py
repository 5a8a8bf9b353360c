"""Find duplicate samples and likely label issues."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from featurestore.base.components import find_equal_key_pairs
from featurestore.base.progress import Progress
from featurestore.base.splits import SPLITS, find_leaked_indices
from heads.audit.label_issues import LabelIssue, find_label_issues
from heads.models.examples import Examples
from heads.models.head import normalise_backbone_features
from heads.models.ridge import RidgeSpec
from heads.models.tasks import AnyTask
from heads.models.training_set import NO_INDICES, make_training_set
from heads.search.duplicates import MAX_DUPLICATE_DISTANCE, find_near_duplicates
from heads.search.fitting import HeadFitter
from heads.search.folds import make_folds
from heads.search.settings import Settings

_AUDIT_RIDGE_PENALTY = 2.0  # The middle of the search's range.
_MIN_CONFLICT_ODDS = 2  # Low odds suffice between two labels of one image, since one of them must be wrong.


@dataclass(frozen=True)
class AuditFindings:
    """The result of an audit, as sample indices."""

    # The index to keep, its duplicate, their cosine similarity, and whichever of the two is probably
    # mislabelled, if either is. Most similar first.
    pairs: list[tuple[int, int, float, int | None]]
    label_issues: list[LabelIssue]  # Most confident first.


def audit_examples(examples: Examples, progress: Progress) -> AuditFindings:
    """Return the duplicate pairs and the likely label issues in `examples`."""
    progress.stage("Looking for near-duplicates")
    split_ranks = np.array([-SPLITS.index(split) for split in examples.splits])  # A later split sorts first.
    duplicate_pairs, similarities = _find_duplicate_pairs(examples, split_ranks)
    task, predicted_indices, predictions = _predict_out_of_fold(examples, duplicate_pairs, progress)
    prediction_by_index = {}
    if task.exclusive:
        prediction_by_index = dict(zip(predicted_indices.tolist(), predictions, strict=True))
    pairs = []
    for pair_index in np.argsort(-similarities, kind="stable"):
        kept, duplicate = sorted(duplicate_pairs[pair_index].tolist(), key=lambda index: split_ranks[index])
        mislabelled = _find_mislabelled_index(kept, duplicate, examples.y, prediction_by_index)
        pairs.append((kept, duplicate, float(similarities[pair_index]), mislabelled))
    issues = (
        find_label_issues(task, predictions, examples.y[predicted_indices]) if len(predicted_indices) else []
    )
    issues.sort(key=lambda issue: issue.label_probability / issue.probability)
    return AuditFindings(
        pairs, [replace(issue, sample_index=int(predicted_indices[issue.sample_index])) for issue in issues]
    )


def _find_duplicate_pairs(examples: Examples, split_ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `[M, 2]` indices of known duplicates and near-duplicates, and their cosine similarities."""
    means = {backbone: x.mean(axis=0) for backbone, x in examples.features.items()}
    features = normalise_backbone_features(examples.features, means, examples.block_offsets)
    known_pairs = _pair_known_duplicates(examples, split_ranks)
    near_pairs = find_near_duplicates(features, examples.task.compute_strata(examples.y))[0]
    is_new = examples.duplicate_keys[near_pairs[:, 0]] != examples.duplicate_keys[near_pairs[:, 1]]
    pairs = np.vstack([known_pairs, near_pairs[is_new]])
    first, second = pairs.T
    similarities = np.mean([np.einsum("nd,nd->n", x[first], x[second]) for x in features.values()], axis=0)
    # Frames of one burst are useful data, so report a known pair only if it conflicts or is very similar.
    y = examples.y.reshape(len(split_ranks), -1)
    is_conflict = (y[first] != y[second]).any(axis=1) | (split_ranks[first] != split_ranks[second])
    is_near_pair = np.arange(len(pairs)) >= len(known_pairs)
    is_reported = is_conflict | (similarities > 1 - MAX_DUPLICATE_DISTANCE) | is_near_pair
    return pairs[is_reported], np.minimum(similarities[is_reported], 1)


def _pair_known_duplicates(examples: Examples, split_ranks: np.ndarray) -> np.ndarray:
    """Return `[M, 2]` indices that pair each known duplicate with its set's first image of the latest split.

    That split's other images are paired with the set's earliest one instead, if that is in another split,
    so that every held-out image that is left unscored appears in a leak.
    """
    order = np.argsort(split_ranks, kind="stable")
    pairs = order[find_equal_key_pairs(examples.duplicate_keys[order])]
    original_by_leaked_index = find_leaked_indices(examples.duplicate_keys.tolist(), examples.splits.tolist())
    for pair in pairs:
        if split_ranks[pair[0]] == split_ranks[pair[1]]:
            pair[0] = original_by_leaked_index.get(pair[1], pair[0])
    return pairs


def _predict_out_of_fold(
    examples: Examples, duplicate_pairs: np.ndarray, progress: Progress
) -> tuple[AnyTask, np.ndarray, np.ndarray]:
    """Predict each sample with heads that trained on neither it nor its duplicates.

    Classes get equal priors. Otherwise every sample of a rare class would look mislabelled.

    Returns:
        The fitted task, the `[N]` indices into `examples` that were predicted, and their predictions.
    """
    training_set = make_training_set(examples)
    task = examples.task
    is_training_pair = np.isin(duplicate_pairs, training_set.example_indices).all(axis=1)
    training_pairs = np.searchsorted(training_set.example_indices, duplicate_pairs[is_training_pair])
    folds = make_folds(training_set, np.arange(len(training_set.y)), training_pairs, seed=0)
    if not folds:
        return task, NO_INDICES, np.empty((0, len(task.classes)))
    progress.stage("Checking labels")
    specs = [
        RidgeSpec((backbone,), _AUDIT_RIDGE_PENALTY, discriminant=task.exclusive)
        for backbone in training_set.normalised_features
    ]
    fitter = HeadFitter(training_set, Settings(metric="balanced-accuracy") if task.exclusive else Settings())
    evaluator, trial = fitter.cross_validate(specs, folds)
    indices = training_set.example_indices[evaluator.held_out_indices]
    predictions = evaluator.compute_predictions(trial)
    # Outliers are not in the training set, so the final head can predict them without leakage.
    outlier_indices = np.setdiff1d(np.flatnonzero(examples.splits != "test"), training_set.example_indices)
    if not task.exclusive and len(outlier_indices):
        outlier_predictions = fitter.fit_final_head(trial, folds).probabilities(
            examples.select_features(outlier_indices)
        )
        indices = np.append(indices, outlier_indices)
        predictions = np.vstack([predictions, outlier_predictions])
    return evaluator.fit_task(trial), indices, predictions


def _find_mislabelled_index(
    first: int, second: int, y: np.ndarray, prediction_by_index: Mapping[int, np.ndarray]
) -> int | None:
    """Return whichever of two duplicates has the clearly less probable label, or None."""
    predictions = [prediction_by_index[index] for index in (first, second) if index in prediction_by_index]
    if not predictions or y[first] == y[second] or min(y[first], y[second]) < 0:
        return None
    first_probability, second_probability = np.mean(predictions, axis=0)[[y[first], y[second]]]
    if first_probability > _MIN_CONFLICT_ODDS * second_probability:
        return second
    if second_probability > _MIN_CONFLICT_ODDS * first_probability:
        return first
    return None
