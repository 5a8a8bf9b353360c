"""Exports from features that were not in f32, and exports in int8."""

import json
import shutil

import numpy as np
import pytest

from featurestore import extract_features, read_features
from featurestore.engines import precision_check
from featurestore.engines.engine import Engine
from featurestore.extraction import precision
from heads import Settings, compare_sweeps, search_heads
from heads.fused import Classifier, export_model, fit
from heads.report.sentences import describe_sweep
from tests.samples import write_colour_dataset
from tests.tiny import make_tiny_resnet

pytestmark = pytest.mark.slow

RIDGE_SETTINGS = Settings(head="ridge")


@pytest.fixture
def data(tmp_path):
    return write_colour_dataset(tmp_path / "data", 20)


@pytest.fixture
def backbone(tmp_path):
    return make_tiny_resnet(tmp_path, "tiny", 32)


def test_predict_runs_the_int8_model_that_was_evaluated(data, store, backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(precision_check, "MIN_SPEEDUP", 0)
    result = fit(
        data,
        store,
        [backbone],
        tmp_path / "model",
        precision="int8",
        settings=RIDGE_SETTINGS,
        engine="openvino",
    )
    assert (result.export.sweep.int8, result.sweep.refitted_in) == (("tiny",), "")
    assert "backbones in int8" in (tmp_path / "model/model-card.md").read_text()
    features = read_features(store)
    # A single image uses one inference stream on all cores; several images use one stream per core.
    for images in (features.photos[:1], features.photos):
        predictions = Classifier(tmp_path / "model").predict(data / image.path for image in images)
        expected = result.sweep.head.probabilities(features.arrays)[: len(images)]
        np.testing.assert_allclose([p.probabilities for p in predictions], expected, atol=1e-5)


@pytest.mark.parametrize("cause", ["requested", "missing model"])
def test_int8_winner_is_refitted_in_f32_on_request_or_if_the_quantised_model_is_missing(
    cause, data, store, backbone, tmp_path, monkeypatch
):
    monkeypatch.setattr(precision_check, "MIN_SPEEDUP", 0)
    backbones = [backbone, make_tiny_resnet(tmp_path, "large", 128)]
    options = {"engine": "openvino", "views": 1}
    extract_features(data, store, backbones, precision="int8", **options)
    (winner,) = search_heads(store, settings=RIDGE_SETTINGS).winner.backbones
    if cause == "missing model":
        shutil.rmtree(store / "quantised")
    export_options = {"formats": ["runtime"], "precision": "f32" if cause == "requested" else "auto"}
    exported = export_model(store, tmp_path / "model", **export_options).sweep
    reported = compare_sweeps(store).sweeps[0]
    assert (reported.winner, reported.nested, exported.int8) == (exported.winner, exported.nested, ())
    np.testing.assert_array_equal(reported.head.means[winner], exported.head.means[winner])
    assert any("refitted" in sentence and "f32" in sentence for sentence in describe_sweep(reported))
    assert len(reported.combinations) == 3
    computed = extract_features(data, store, backbones, precision="f32", **options).computed
    assert [name for name in computed if not computed[name]] == [winner]
    f32_sweep = search_heads(store, [winner], RIDGE_SETTINGS)
    features = read_features(store)
    predictions = Classifier(tmp_path / "model").predict(data / image.path for image in features.photos)
    np.testing.assert_allclose(
        [p.probabilities for p in predictions], f32_sweep.head.probabilities(features.arrays), atol=1e-4
    )


def test_16_bit_features_that_fail_the_check_fall_back_to_f32(
    data, store, backbone, tmp_path, monkeypatch, notices
):
    def load_corrupting_runner(engine, recipe, progress, original=Engine.load_runner):
        f32_runner = original(engine, recipe.f32_recipe, progress)

        def compute_reversed_features(images):
            return (embedding[::-1] for embedding in f32_runner(images))

        compute_reversed_features.concurrency = f32_runner.concurrency
        compute_reversed_features.preferred_batch_size = f32_runner.preferred_batch_size
        return f32_runner if recipe == recipe.f32_recipe else compute_reversed_features

    monkeypatch.setattr(Engine, "half_precision", "f16")
    monkeypatch.setattr(Engine, "load_runner", load_corrupting_runner)
    monkeypatch.setattr(precision.PrecisionSelector, "_saves_time", lambda *_: True)
    monkeypatch.setattr(precision_check, "MAX_FEATURE_ERROR", np.inf)
    result = fit(data, store, [backbone], tmp_path / "model", settings=RIDGE_SETTINGS, progress=notices)
    assert result.extraction.precisions == {"tiny": "f16"}
    assert "computed in f32" in notices.text
    assert result.export.check.agreement == 1
    assert result.export.check.largest_difference < 0.01


def test_int8_export_is_smaller_and_is_evaluated_separately(data, store, backbone, tmp_path):
    f32_export = fit(
        data,
        store,
        [backbone],
        tmp_path / "f32",
        settings=RIDGE_SETTINGS,
        formats=["tflite"],
        test_share=0.15,
    ).export
    result = export_model(store, tmp_path / "int8", formats=["tflite"], precision="int8")
    for file in ("model.tflite", "runtime/backbone1/model.bin"):
        assert (result.folder / file).stat().st_size < (f32_export.folder / file).stat().st_size - 10_000
    images = [image for image in read_features(store).photos if image.split == "test"]
    predictions = Classifier(result.folder).predict(data / image.path for image in images)
    accuracy = np.mean(
        [prediction.label == image.label for prediction, image in zip(predictions, images, strict=True)]
    )
    metadata = json.loads((result.folder / "model.json").read_text())
    assert metadata["int8"]["runtime"]["test_accuracy"] == accuracy
    expected_row = f"| {result.int8['runtime'].test_score} | {f32_export.sweep.test} |"
    assert expected_row in (result.folder / "model-card.md").read_text()


@pytest.mark.parametrize("framing", ["crop", "pad"])
def test_exported_files_reproduce_each_framing(framing, data, store, backbone, tmp_path):
    options = {"framing": framing, "settings": RIDGE_SETTINGS, "formats": ["keras", "onnx", "tflite"]}
    checks = fit(data, store, [backbone], tmp_path / "model", **options).export.checks
    assert len(checks) == 4
    assert max(check.largest_difference for check in checks.values()) < 0.005
