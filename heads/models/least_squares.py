"""Each task's targets for least squares, which ridge heads fit in place of the task's loss."""

import numpy as np

from heads.models.tasks import AnyTask, Classification, MultiLabelClassification

# The weight of a tag's log odds relative to its standardised estimate. Calibration finds about this value.
_LOG_ODDS_WEIGHT = 1 / 3


def make_imputed_targets(task: AnyTask, y: np.ndarray) -> np.ndarray:
    """Return `[N, outputs]` targets with no missing values, which least squares cannot take.

    An unknown tag is imputed by the tag's mean, and the known values are rescaled to compensate.
    """
    if not isinstance(task, MultiLabelClassification):
        return task.make_targets(y)
    is_known = y >= 0
    if is_known.all():
        return y.astype("f4")
    known_counts = np.maximum(is_known.sum(axis=0), 1)
    means = ((y > 0).sum(axis=0) / known_counts).astype("f4")
    return means + (y - means) * is_known * (len(y) / known_counts).astype("f4")


def compute_target_sums(task: AnyTask, y: np.ndarray) -> np.ndarray:
    """Return the `[outputs]` column sums of the imputed targets."""
    if isinstance(task, Classification):  # Counting needs no one-hot matrix.
        return task.count_by_class(y)
    return make_imputed_targets(task, y).sum(axis=0, dtype=float)


def compute_feature_sums(
    task: AnyTask, x: np.ndarray, indices: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return X'Y, `[width, outputs]`, and the `[width]` column sums of X.

    X is `x[indices]`, and Y holds the imputed targets of `y[indices]`.
    """
    if isinstance(task, Classification):  # Y is one-hot, so X'Y holds each class's sum of features.
        class_sums = np.array(
            [x[indices[y[indices] == label]].sum(axis=0, dtype=float) for label in range(task.output_count)]
        ).T
        return class_sums, class_sums.sum(axis=1)
    selected = x[indices]
    return selected.T @ make_imputed_targets(task, y[indices]), selected.sum(axis=0, dtype=float)


def compute_logit_transform(task: AnyTask, target_means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the `[outputs]` scale and shift that convert centred least squares estimates to logits."""
    if not isinstance(task, MultiLabelClassification):
        return np.ones_like(target_means), target_means
    # Least squares shrinks rare tags most, so each tag is divided by its standard deviation.
    p = target_means.clip(1e-4, 1 - 1e-4)
    return 1 / np.sqrt(p * (1 - p)), np.log(p / (1 - p)) * np.float32(_LOG_ODDS_WEIGHT)
