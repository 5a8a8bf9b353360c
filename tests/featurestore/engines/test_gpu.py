"""The GPU engine, run on the CPU."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from featurestore import extract_features, read_features
from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.errors import BackboneError
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from featurestore.engines.engine import Engine
from featurestore.engines.keras_runner import KerasRunner
from featurestore.engines.precision_check import check_half_precision
from tests.tiny import make_tiny_convnext, make_tiny_resnet, make_tiny_siglip

PIXELS = np.random.default_rng(0).integers(0, 256, (11, 4, 4, 3), np.uint8).repeat(8, 1).repeat(8, 2)


@pytest.fixture
def recipe(tmp_path):
    return make_recipe(make_tiny_resnet(tmp_path, "tiny", 32))


@pytest.mark.slow
def test_mixed_precision_is_close_but_not_equal_to_f32(recipe, monkeypatch):
    monkeypatch.setattr("featurestore.engines.keras_runner._GPU_PIXELS_PER_BATCH", 4 * 32**2)
    decision, runner = check_half_precision(Engine("keras", gpu=True), recipe, PIXELS, SILENT)
    embeddings = np.array(list(runner(PIXELS)))
    reference = list(Engine("openvino").load_runner(recipe, SILENT)(PIXELS))
    assert (decision.recipe.precision, embeddings.dtype) == ("f16", np.float32)
    assert 1e-5 < np.abs(embeddings - reference).max() < 2e-2


def test_tf32_is_disabled():
    load_keras()
    import tensorflow as tf

    assert not tf.config.experimental.tensor_float_32_execution_enabled()


@pytest.mark.slow
def test_runner_falls_back_when_xla_compilation_fails(monkeypatch):
    monkeypatch.setattr("featurestore.engines.keras_runner._GPU_PIXELS_PER_BATCH", 4 * 32**2)
    keras = load_keras()
    pixels = keras.Input((32, 32, 3))
    network = keras.Model(pixels, keras.layers.Flatten()(keras.layers.Resizing(2, 2, "bicubic")(pixels)))
    runner = KerasRunner(network, gpu=True)
    np.testing.assert_allclose(list(runner(PIXELS)), network(PIXELS), atol=1e-3)
    assert not runner._model.jit_compile


@pytest.mark.parametrize(
    ("max_batch_size", "message"),
    [
        (2, "RESOURCE_EXHAUSTED: failed to allocate"),
        (2, "Dst tensor is not initialized."),
        (0, "Out of memory"),
    ],
)
def test_batch_size_is_halved_until_it_fits_in_memory(max_batch_size, message, recipe):
    runner = KerasRunner(build_network(recipe), gpu=False)
    batch_sizes = []
    expected = list(runner(PIXELS))
    predict = runner._model.predict_on_batch
    runner.concurrency = 8

    def predict_with_memory_limit(batch):
        batch_sizes.append(len(batch))
        # Another process allocates the memory after the first batch.
        if len(batch_sizes) > 1 and len(batch) > max_batch_size:
            raise RuntimeError(message)
        return predict(batch)

    runner._model.predict_on_batch = predict_with_memory_limit
    if max_batch_size:
        np.testing.assert_allclose(list(runner(PIXELS)), expected, atol=1e-5)
        assert batch_sizes == [8, 8, 4, 2, 2]
    else:
        with pytest.raises(BackboneError, match="too little free memory"):
            list(runner(PIXELS))


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["jax", "torch"])
def test_pipeline_runs_on_other_backend_without_tensorflow(backend, data, tmp_path):
    if not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    tiny_backbone = make_tiny_resnet(tmp_path, "tiny", 32)
    script = f"""
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name.startswith("tensorflow") else find(name, *rest)
from featurestore.backbones.specification import Backbone, Weights
from heads import Settings
from heads.fused import Classifier, Tuning, finetune, fit
settings = Settings(head="dense", trainer="keras", hidden=((64,),), dropouts=(0.2,), l2s=(0,), refit=False)
result = fit("data", "other", [{tiny_backbone!r}], settings=settings)
assert result.extraction.engine.startswith("Keras")
assert result.export.check.agreement == 1
assert Classifier("model").predict("data/red/0.png")[0].label == "red"
import keras
assert keras.backend.backend() != "jax" or __import__("jax").config.jax_default_matmul_precision == "highest"
assert len(finetune("model", "data", "tuned", Tuning(epochs=1), store="other").epochs) == 2
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"KERAS_BACKEND": backend}, check=True
    )
    extract_features(data, tmp_path / "ours", [tiny_backbone], engine="openvino")
    actual, expected = (read_features(tmp_path / name).arrays["tiny"] for name in ("other", "ours"))
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("make_backbone", [make_tiny_convnext, make_tiny_siglip])
def test_other_families_run_compiled_in_mixed_precision(make_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr("featurestore.engines.keras_runner._GPU_PIXELS_PER_BATCH", 4 * 32**2)
    decision, _ = check_half_precision(
        Engine("keras", gpu=True), make_recipe(make_backbone(tmp_path)), PIXELS, SILENT
    )
    assert decision.recipe.precision == "f16", decision.reason
