"""Fitting the out-of-distribution detector."""

from collections.abc import Mapping

import numpy as np

from heads.metrics.statistics import Score
from heads.models.examples import Examples
from heads.models.head import Layer, normalise_features
from heads.models.out_of_distribution import OutOfDistributionDetector, ReferencePoint, concatenate_normalised
from heads.models.training_set import NO_INDICES, TrainingSet, make_training_set
from heads.search.folds import select_folds

_FALSE_POSITIVE_RATE = 0.02  # The target, on held-out images of the model's own classes.
_MAX_FALLBACK_FOLDS = 20
_MIN_SIMILARITY_SPREAD = 0.01  # Otherwise rounding errors would dominate for nearly identical images.


def fit_out_of_distribution_detector(
    examples: Examples,
    cross_validate: bool,
    seed: int = 0,
    block_offsets: Mapping[str, tuple[int, ...]] | None = None,
) -> OutOfDistributionDetector:
    """Fit the class means on the training images, and the threshold on held-out images.

    Args:
        examples: The features and labels. The test split is ignored.
        cross_validate: Whether to set the threshold on folds if the validation split is small.
        seed: For the folds.
        block_offsets: By backbone, the offsets of the feature blocks to use, where not all are used.
    """
    training_set = make_training_set(examples, block_offsets=block_offsets)
    folds = select_folds(training_set, seed) if cross_validate else [training_set.validation_indices]
    if not len(folds[0]):
        # With one image per class, the nearest mean belongs to another class, so too few images are flagged.
        sample_count = len(training_set.y)
        folds = np.array_split(np.arange(sample_count), min(sample_count, _MAX_FALLBACK_FOLDS))
    features = examples.select_features(training_set.example_indices)
    zero_origins = {backbone: 0 * mean for backbone, mean in training_set.means.items()}
    fitted_references = []
    held_out_scores = []
    for origins in (zero_origins, training_set.means):
        x = concatenate_normalised(features, origins, training_set.block_offsets)
        max_similarities = np.concatenate(
            [(x[fold] @ _compute_class_directions(x, training_set, fold)).max(axis=1) for fold in folds]
        )
        first_decile, median = np.quantile(max_similarities, [0.1, 0.5]).tolist()
        spread = max(median - first_decile, _MIN_SIMILARITY_SPREAD)
        held_out_indices = folds[0] if len(folds) == 1 else NO_INDICES
        kernel = _compute_class_directions(x, training_set, held_out_indices) / spread
        fitted_references.append((origins, kernel, median / spread))
        held_out_scores.append((median - max_similarities) / spread)
    max_scores = np.max(held_out_scores, axis=0)
    # With the Weibull quantile, the fraction of new images above the threshold is unbiased.
    threshold = float(np.quantile(max_scores, 1 - _FALSE_POSITIVE_RATE, method="weibull"))
    # The first decile scores 1, so this bound applies only if the spread was raised to its minimum.
    threshold = max(threshold, 1)
    references = tuple(
        ReferencePoint(origins, Layer(kernel, np.full(kernel.shape[1], threshold - scaled_median, "f4")))
        for origins, kernel, scaled_median in fitted_references
    )
    flagged = Score.from_mask(max_scores > threshold, training_set.groups[np.concatenate(folds)])
    return OutOfDistributionDetector(references, flagged, training_set.block_offsets)


def _compute_class_directions(
    x: np.ndarray, training_set: TrainingSet, held_out_indices: np.ndarray
) -> np.ndarray:
    """Return `[width, classes]` class means, scaled so that a row of `x` times a column is a cosine."""
    train_indices = training_set.get_training_indices(held_out_indices)
    train_strata = training_set.strata[train_indices]
    stratum_count = training_set.strata.max() + 1
    class_sums = np.array(
        [x[train_indices[train_strata == stratum]].sum(axis=0) for stratum in range(stratum_count)]
    )
    return normalise_features(class_sums, np.zeros(1, "f4")).T / len(training_set.means) ** 0.5
