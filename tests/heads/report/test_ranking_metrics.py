import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from featurestore.base.labels import encode_tags
from featurestore.base.progress import SILENT
from heads import Settings
from heads.models.metrics import compute_evaluation
from heads.models.tasks import Classification, MultiLabelClassification
from heads.report.documents import serialise_evaluation, serialise_sweep
from heads.report.page import SweepPageContext, write_sweep_page
from heads.report.tables import build_metrics_table, build_per_label_table
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_features

CLASSES = Classification(("a", "b", "c"))
TAGS = MultiLabelClassification(("a", "b"), thresholds=(0.5, 0.5))


def get_column(table, header):
    return {row[0]: row[list(table.headers).index(header)] for row in table.rows}


def test_each_column_holds_the_metric_that_its_header_names():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 300, p=[0.7, 0.2, 0.1])
    scores = (rng.random((300, 3)) + 0.4 * np.eye(3)[y]).round(1)  # With ties.
    evaluation = compute_evaluation(
        CLASSES, np.array(CLASSES.classes)[y].tolist(), scores / 3, np.arange(300)
    )
    table = build_per_label_table(evaluation)
    for header, metric in (
        ("ROC AUC", metrics.roc_auc_score),
        ("Average precision", metrics.average_precision_score),
    ):
        expected = metric(np.eye(3)[y], scores, average=None)
        assert get_column(table, header) == dict(zip("abc", (f"{v:.3f}" for v in expected), strict=True))
        assert (
            dict(build_metrics_table(evaluation).rows)[f"{header}, mean over classes"]
            == f"{expected.mean():.3f}"
        )


def test_ranking_metrics_are_undefined_on_one_class():
    evaluation = compute_evaluation(CLASSES, ["a"] * 20, np.tile([0.2, 0.7, 0.1], (20, 1)), np.arange(20))
    document = serialise_evaluation(evaluation)
    assert document["average_precision"] is None
    assert document["roc_auc"] is None
    assert set(get_column(build_per_label_table(evaluation), "Average precision").values()) == {"undefined"}
    assert dict(build_metrics_table(evaluation).rows)["ROC AUC, mean over classes"] == "undefined"


def test_tag_that_every_image_has_is_excluded_from_the_mean_average_precision():
    scores = np.random.default_rng(0).random((40, 2))
    has_b = np.arange(40) % 4 == 0
    labels = [encode_tags(["a", "b"] if present else ["a"]) for present in has_b]
    evaluation = compute_evaluation(TAGS, labels, scores, np.arange(40))
    assert evaluation.score.value == pytest.approx(metrics.average_precision_score(has_b, scores[:, 1]))
    assert evaluation.roc_auc == pytest.approx(metrics.roc_auc_score(has_b, scores[:, 1]))


@pytest.mark.slow
def test_mean_average_precision_is_undefined_if_no_tag_varies(tmp_path):
    splits = np.repeat(["train", "valid", "test"], [40, 5, 60])
    labels = [encode_tags(["a", "b"] if index < 20 else ["a"]) for index in range(len(splits))]
    embeddings = np.random.default_rng(0).normal(size=(len(splits), 8))
    features = replace(make_features({"x": embeddings}, labels, splits), task="tags")
    sweep = run_sweep(features, Settings(refit=False), SILENT)
    assert str(sweep.test) == "undefined"
    document = json.loads(json.dumps(serialise_sweep(sweep), allow_nan=False))
    assert document["winner"]["test_mean_average_precision"] is None
    context = SweepPageContext(tmp_path, data=None, audit=None, stale=False, has_native_caches=False)
    write_sweep_page(tmp_path / "report.html", sweep, context)
    assert "nan" not in (tmp_path / "report.html").read_text().split("</style>")[1]
