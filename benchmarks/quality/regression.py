"""Compare regression with scikit-learn's ridge regression on the same features."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.preprocessing import StandardScaler

from benchmarks.quality.splits import get_labels, get_splits
from benchmarks.workspace import SIGLIP, Workspace
from featurestore import Features
from featurestore.base.labels import NUMBER
from featurestore.base.progress import SILENT
from heads import Settings
from heads.sweeps.search import run_sweep

ALPHAS = 1e2, 1e3, 1e4, 1e5


def measure_regression(workspace: Workspace) -> Iterator[str]:
    """Yield the test error of both sides on the `defect` column of solar cells, and the interval coverage."""
    features = _load_defect_labels(
        workspace.read_siglip_features("solar-cells"), workspace.data / "solar-cells" / "labels.csv"
    )
    test = run_sweep(features, Settings(), SILENT).test_predictions
    assert test
    y = np.array([float(image.label) for image in test.images])
    values, lower_bounds, upper_bounds = test.probabilities.T
    coverage = np.mean((lower_bounds <= y) & (y <= upper_bounds))
    value_by_path = dict(zip((image.path for image in features.photos), _fit_baseline(features), strict=True))
    baseline_values = [value_by_path[image.path] for image in test.images]
    yield (
        f"Mean absolute error on solar cells ({len(test)} test images) is "
        f"{mean_absolute_error(y, values):.3f}, against {mean_absolute_error(y, baseline_values):.3f} for "
        "tuned ridge on the same features. "
        f"The 90% intervals cover {coverage:.1%}"
    )


def _load_defect_labels(features: Features, table: Path) -> Features:
    """Return `features` as a regression task, with the labels in the `defect` column of `table`."""
    with table.open(newline="") as file:
        label_by_path = {row["file"]: repr(float(row["defect"])) for row in csv.DictReader(file)}
    images = [replace(image, label=label_by_path[image.path]) for image in features.photos]
    origins = {SIGLIP: replace(features.origins[SIGLIP], class_prompts=None, task=NUMBER)}
    return replace(features, photos=images, origins=origins, task=NUMBER)


def _fit_baseline(features: Features) -> np.ndarray:
    """Select alpha on the validation split, refit, and return the `[N]` predictions for all images."""
    splits = get_splits(features)
    is_train = splits == "train"
    is_valid = splits == "valid"
    x = StandardScaler().fit(features.arrays[SIGLIP][is_train]).transform(features.arrays[SIGLIP])
    y = get_labels(features).astype("f4")

    def predict_values(alpha: float, is_fitted: np.ndarray) -> np.ndarray:
        values = Ridge(alpha).fit(x[is_fitted], y[is_fitted]).predict(x)
        return values.clip(y[is_train].min(), y[is_train].max())

    best_alpha = min(
        ALPHAS, key=lambda alpha: mean_absolute_error(y[is_valid], predict_values(alpha, is_train)[is_valid])
    )
    return predict_values(best_alpha, is_train | is_valid)
