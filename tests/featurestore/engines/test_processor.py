"""Tests that depend on the CPU: its real 16-bit and int8 arithmetic, and oneDNN limited to AVX2."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from featurestore import extract_features, read_features
from featurestore.base.runtimes import load_openvino
from featurestore.engines import precision_check, processor, timing
from featurestore.engines.conversion import save_model
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.engines.precision_check import compute_feature_error
from featurestore.extraction import precision
from tests.tiny import make_tiny_resnet, quantise_on_images

AVX2_SCRIPT = """
from pathlib import Path
import numpy as np
from featurestore.engines import openvino_runner, processor
from featurestore.engines.conversion import read_model

def compute_features(name, precision="f32"):
    return list(openvino_runner.OpenVinoRunner(read_model(Path(name)), precision)(np.load("images.npy")))

assert (processor.detect_max_int8_weight(), processor.detect_half_precision()) == (63, None)
results = [compute_features("127"), compute_features("63"), compute_features("float", "bf16")]
openvino_runner.convert_int8_weights_to_float = lambda model: model
np.save("results.npy", [*results, compute_features("127")])
"""


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 saturates")
def test_models_from_another_processor_give_the_same_features_on_avx2(tmp_path):
    openvino = load_openvino()
    ops = openvino.opset13
    rng = np.random.default_rng(0)
    pixels = ops.parameter([1, 8, 8, 3], np.uint8)
    x = ops.relu(ops.matmul(ops.convert(pixels, np.float32), rng.random((3, 64), "f4"), False, False))
    x = ops.matmul(x, rng.choice(np.float32([-1, 1]), (64, 64)), False, False)
    exact = openvino.Model([ops.reshape(x, [1, -1], False)], [pixels])
    images = rng.integers(0, 256, (8, 8, 8, 3), np.uint8)
    np.save(tmp_path / "images.npy", images)
    models = {
        "127": quantise_on_images(exact, images, 127),
        "63": quantise_on_images(exact, images, 63),
        "float": exact,
    }
    for name, model in models.items():
        save_model(model, tmp_path / name)
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", AVX2_SCRIPT], cwd=tmp_path, env=environment, check=True)
    *avx2_features, saturated = np.load(tmp_path / "results.npy")
    native_features = [np.array(list(OpenVinoRunner(model)(images))) for model in models.values()]
    assert max(map(compute_feature_error, avx2_features, native_features)) < 0.005
    assert compute_feature_error(saturated, native_features[0]) > 0.1


@pytest.mark.parametrize("requested", ["auto", "int8"])
def test_native_reduced_precision_stays_close_to_f32(requested, data, tmp_path, monkeypatch):
    monkeypatch.setattr(timing, "detect_half_precision", processor.detect_half_precision)
    monkeypatch.setattr(precision_check, "detect_max_int8_weight", processor.detect_max_int8_weight)
    monkeypatch.setattr(precision_check, "MIN_SPEEDUP", 0)
    monkeypatch.setattr(precision.PrecisionSelector, "_saves_time", lambda *_: True)
    backbones = [make_tiny_resnet(tmp_path, "tiny", 32)]
    result = extract_features(data, tmp_path / "reduced", backbones, engine="openvino", precision=requested)
    extract_features(data, tmp_path / "exact", backbones, engine="openvino", precision="f32")
    expected = "int8" if requested == "int8" else processor.detect_half_precision() or "f32"
    assert result.precisions == {"tiny": expected}
    reduced = read_features(tmp_path / "reduced").arrays["tiny"]
    assert compute_feature_error(reduced, read_features(tmp_path / "exact").arrays["tiny"]) < 0.05
