"""Compare multi-label classification with logistic regression on the same features."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.quality.splits import get_splits
from benchmarks.workspace import Workspace
from featurestore import Features, Source, extract_features, read_features
from heads import search_heads
from heads.sweeps.examples import build_examples

BACKBONE = "efficientnet-b0"
TEST_FRACTION = 0.4
C_VALUES = 0.001, 0.01, 0.1, 1


def measure_multi_label(workspace: Workspace) -> Iterator[str]:
    """Yield the test mean average precision of both sides on scenes."""
    data = workspace.data / "scenes"
    with workspace.create_temporary_directory() as store:
        extract_features(
            Source(data, labels=data / "labels.csv"), store, [BACKBONE], test_share=TEST_FRACTION
        )
        features = read_features(store)
        test = search_heads(store).test_predictions
    assert test
    logit_by_path = dict(zip((image.path for image in features.photos), _fit_baseline(features), strict=True))
    baseline_logits = np.array([logit_by_path[image.path] for image in test.images])
    yield (
        f"Mean average precision on scenes ({len(test)} test images, {BACKBONE}) is "
        f"{average_precision_score(test.y, test.probabilities):.3f}, against "
        f"{average_precision_score(test.y, baseline_logits):.3f} for tuned logistic regression on the same "
        "features"
    )


def _fit_baseline(features: Features) -> np.ndarray:
    """Select C on the validation split, refit, and return the `[N, tags]` logits of all images."""
    splits = get_splits(features)
    is_train = splits == "train"
    is_valid = splits == "valid"
    x = StandardScaler().fit(features.arrays[BACKBONE][is_train]).transform(features.arrays[BACKBONE])
    y = build_examples(features).y.astype("i1")

    def compute_logits(c: float, is_fitted: np.ndarray) -> np.ndarray:
        model = OneVsRestClassifier(LogisticRegression(C=c, max_iter=300))
        return model.fit(x[is_fitted], y[is_fitted]).decision_function(x)

    best_c = max(
        C_VALUES, key=lambda c: average_precision_score(y[is_valid], compute_logits(c, is_train)[is_valid])
    )
    return compute_logits(best_c, is_train | is_valid)
