"""Nested cross-validation: an estimate without selection bias, for when the test split is too small."""

from collections.abc import Mapping

import numpy as np

from featurestore.base.errors import SearchError
from featurestore.base.progress import SILENT, Progress
from heads.models.examples import Examples
from heads.search.costs import BackboneCost
from heads.search.folds import NO_PAIRS, make_folds
from heads.search.model_selection import ModelSelection, select_head
from heads.search.settings import Settings


def run_nested_cross_validation(
    examples: Examples,
    backbone_costs: Mapping[str, BackboneCost],
    selection: ModelSelection,
    settings: Settings,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Repeat the whole search without each fold of `selection`, and predict that fold with the winner.

    If `selection` used the validation split alone, the outer folds are the two halves of that split.

    Returns:
        `[N]` indices into `examples` and their predictions, or None if there is too little data.
    """
    folds = selection.folds
    example_indices = selection.training_set.example_indices
    if len(folds) == 1:
        subfolds = make_folds(selection.training_set, folds[0], NO_PAIRS, settings.seed)
        folds = [np.concatenate(half) for half in (subfolds[::2], subfolds[1::2]) if half]
    progress.stage("Running nested cross-validation", len(folds))
    predictions = []
    for held_out_indices in folds:
        inner_examples = examples.select_subset(np.delete(example_indices, held_out_indices))
        try:
            # An inner search has fewer samples, but must try the same head kinds as the one that it scores.
            head = select_head(
                inner_examples, backbone_costs, settings, SILENT, train_grid=selection.is_grid_trained
            ).head
        except SearchError:  # No samples remain to validate on.
            return None
        predictions.append(head.probabilities(examples.select_features(example_indices[held_out_indices])))
        progress.advance()
    return (example_indices[np.concatenate(folds)], np.vstack(predictions)) if folds else None
