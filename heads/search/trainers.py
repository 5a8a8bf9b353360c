"""Select the backend that trains dense heads: NumPy on the CPU, or Keras on a GPU."""

from collections.abc import Mapping, Sequence

import numpy as np

from featurestore.base.cores import count_usable_cores
from featurestore.base.progress import SILENT
from heads.models.dense.network import DenseSpec
from heads.models.dense.training import MAX_CONCURRENT_PARAMETERS, Trainer, compute_default_epochs
from heads.models.head import Member
from heads.models.ridge import RidgeSpec
from heads.models.training_set import TrainingSet
from heads.search.settings import Settings

# Multiply-adds per core in the forward passes of one head: about 10 s of training. Below this, importing
# Keras and compiling the head for a GPU take longer than training on the CPU.
_MIN_MACS_PER_CORE_FOR_GPU = 1e11


def make_trainer(
    training_set: TrainingSet,
    held_out_indices: np.ndarray,
    settings: Settings,
    ridge_heads: Mapping[RidgeSpec, Member],
) -> Trainer:
    """Return a trainer for all samples but `held_out_indices`, which can warm-start from `ridge_heads`.

    The backend depends only on `training_set` and `settings`, so the refit uses the same one as the search.
    """
    if _should_use_keras(training_set, settings):
        from heads.models.dense.keras_training import KerasTrainer

        return KerasTrainer(training_set, held_out_indices, settings.seed, ridge_heads)
    return Trainer(training_set, held_out_indices, settings.seed, ridge_heads)


def count_concurrent_folds(training_set: TrainingSet, settings: Settings, specs: Sequence[DenseSpec]) -> int:
    """Return the number of folds on which `specs` can train at once, given the backend, cores and memory."""
    if _should_use_keras(training_set, settings):
        return 1
    parameter_count = sum(spec.count_kernel_parameters(training_set) for spec in specs)
    return max(1, min(count_usable_cores(), MAX_CONCURRENT_PARAMETERS // parameter_count))


def _should_use_keras(training_set: TrainingSet, settings: Settings) -> bool:
    if settings.trainer == "auto":
        return _should_use_gpu(training_set, settings)
    return settings.trainer == "keras"


def _should_use_gpu(training_set: TrainingSet, settings: Settings) -> bool:
    """Return whether the largest head of the grid justifies a GPU, and one is available."""
    backbones = tuple(training_set.means)
    sample_count = len(training_set.y)
    max_macs = max(
        (
            spec.epochs * sample_count * spec.count_kernel_parameters(training_set)
            for spec in settings.list_dense_specs(backbones, compute_default_epochs(sample_count))
        ),
        default=0,
    )
    if max_macs < _MIN_MACS_PER_CORE_FOR_GPU * count_usable_cores():
        return False
    from featurestore.base.gpu import detect_gpu

    return detect_gpu(SILENT)
