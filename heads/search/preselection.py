"""Selections that precede the candidate search: the target scale, and each backbone's feature blocks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heads.models.examples import Examples
from heads.models.tasks import AnyTask
from heads.models.training_set import TrainingSet, make_training_set
from heads.search.fitting import HeadFitter
from heads.search.settings import Settings
from heads.search.trials import Trial

# With fewer held-out samples, block selection would be noise. All blocks together are usually best.
_MIN_HELD_OUT_COUNT = 100
_LOG_LOSS_TOLERANCE = 0.005  # The increase that is accepted in exchange for fewer blocks.


def select_task_variant(
    examples: Examples, training_set: TrainingSet, folds: Sequence[np.ndarray], settings: Settings
) -> Examples:
    """Return `examples` with the task variant whose single-backbone ridge heads have the lowest error."""
    alternative_tasks = examples.task.list_alternatives(
        training_set.y[training_set.get_training_indices(training_set.validation_indices)]
    )
    if not (alternative_tasks and len(folds[0])):
        return examples

    def compute_min_error(task: AnyTask) -> float:
        _, trial_by_backbone = HeadFitter(
            replace(training_set, task=task), settings
        ).evaluate_single_backbones(folds)
        return min(trial.validation_score.value for trial in trial_by_backbone.values())

    return replace(examples, task=min([examples.task, *alternative_tasks], key=compute_min_error))


def select_feature_blocks(
    examples: Examples, folds: Sequence[np.ndarray], settings: Settings
) -> dict[str, tuple[int, ...]]:
    """Return the offsets of the blocks to use, for each backbone that scores as well with a subset."""
    if sum(map(len, folds)) < _MIN_HELD_OUT_COUNT:
        return {}
    selected_offsets = {}
    for backbone, all_offsets in examples.block_offsets.items():
        baseline = _evaluate_blocks(examples, backbone, all_offsets, folds, settings)
        # Try the shallowest network first. One that needs the last inner block is as deep as the whole.
        inner_block_subsets = [all_offsets[1:end] for end in range(3, len(all_offsets))]
        output_block = all_offsets[:2]
        for offsets in (*inner_block_subsets, output_block):
            trial = _evaluate_blocks(examples, backbone, offsets, folds, settings)
            is_loss_acceptable = trial.log_loss <= baseline.log_loss + _LOG_LOSS_TOLERANCE
            if trial.sort_key[0] <= baseline.sort_key[0] and is_loss_acceptable:
                selected_offsets[backbone] = offsets
                break
    return selected_offsets


def _evaluate_blocks(
    examples: Examples,
    backbone: str,
    block_offsets: tuple[int, ...],
    folds: Sequence[np.ndarray],
    settings: Settings,
) -> Trial:
    backbone_examples = replace(examples, features={backbone: examples.features[backbone]})
    training_set = make_training_set(backbone_examples, block_offsets={backbone: block_offsets})
    _, trial_by_backbone = HeadFitter(training_set, settings).evaluate_single_backbones(folds)
    return trial_by_backbone[backbone]
