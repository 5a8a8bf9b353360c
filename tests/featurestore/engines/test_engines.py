import subprocess
import sys
from threading import get_ident

import numpy as np
import pytest

from featurestore import extract_features, read_features
from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras, load_openvino
from featurestore.engines import compiled_model
from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.conversion import get_converted_directory
from featurestore.engines.engine import Engine
from featurestore.engines.keras_runner import KerasRunner
from featurestore.engines.openvino_runner import OpenVinoRunner
from tests.samples import flip_byte
from tests.tiny import make_tiny_resnet

PIXELS = np.random.default_rng(0).integers(0, 256, (5, 128, 128, 3), np.uint8)


@pytest.fixture
def tiny_backbone(tmp_path):
    return make_tiny_resnet(tmp_path, "tiny", 128)


@pytest.mark.slow
def test_engines_produce_equal_features(tiny_backbone, data, tmp_path):
    actual = {}
    for engine, expected_prefix in (("openvino", "OpenVINO on the "), ("keras", "Keras on the ")):
        assert extract_features(data, tmp_path / engine, [tiny_backbone], engine=engine).engine.startswith(
            expected_prefix
        )
        actual[engine] = read_features(tmp_path / engine).arrays["tiny"]
    np.testing.assert_allclose(actual["openvino"], actual["keras"], rtol=1e-4, atol=1e-5)


@pytest.mark.slow
def test_xla_compiled_runner_matches_openvino(tiny_backbone):
    recipe = make_recipe(tiny_backbone)
    compiled = KerasRunner(build_network(recipe), gpu=True)
    expected = list(Engine("openvino").load_runner(recipe, SILENT)(PIXELS))
    np.testing.assert_allclose(list(compiled(PIXELS)), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", ["openvino", "keras"])
def test_features_do_not_depend_on_batch(name, tiny_backbone):
    run = Engine(name).load_runner(make_recipe(tiny_backbone), SILENT)
    np.testing.assert_array_equal(list(run(PIXELS)), [next(run([image])) for image in PIXELS])


def test_corrupt_converted_model_is_rebuilt(tiny_backbone):
    recipe = make_recipe(tiny_backbone)
    before = list(Engine("openvino").load_runner(recipe, SILENT)(PIXELS))
    flip_byte(get_converted_directory(recipe) / "model.bin")
    np.testing.assert_array_equal(list(Engine("openvino").load_runner(recipe, SILENT)(PIXELS)), before)


def test_global_dtype_policy_is_ignored_and_preserved(tiny_backbone):
    keras = load_keras()
    keras.config.set_dtype_policy("mixed_float16")
    try:
        assert build_network(make_recipe(tiny_backbone)).output.dtype == "float32"
        assert keras.config.dtype_policy().name == "mixed_float16"
    finally:
        keras.config.set_dtype_policy("float32")


@pytest.mark.slow
def test_warm_run_needs_no_tensorflow_or_network(tiny_backbone, data, store, tmp_path):
    Engine("openvino").load_runner(make_recipe(tiny_backbone), SILENT)
    script = f"""
import os, sys
os.environ.pop("CI", None)  # OpenVINO disables its telemetry in CI.
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
from featurestore import extract_features
from featurestore.backbones.specification import Backbone, Weights
result = extract_features({str(data)!r}, {str(store)!r}, [{tiny_backbone!r}], engine="openvino")
assert result.computed == {{"tiny": 36}}
assert "tensorflow" not in sys.modules
assert sys.modules["openvino_telemetry"] is None
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_first_openvino_inference_is_single_threaded(tmp_path, monkeypatch):
    thread_ids = []
    run = CompiledModel.run

    def record_thread(*args):
        thread_ids.append(get_ident())
        return run(*args)

    monkeypatch.setattr(CompiledModel, "run", record_thread)
    compiled_model._initialise_bindings.cache_clear()
    runner = Engine("openvino").load_runner(make_recipe(make_tiny_resnet(tmp_path, "tiny", 32)), SILENT)
    assert thread_ids == ([get_ident()] if runner.concurrency > 1 else [])


def test_openvino_obeys_the_cpu_quota(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled_model, "count_usable_cores", lambda: 1)
    runner = Engine("openvino").load_runner(make_recipe(make_tiny_resnet(tmp_path, "tiny", 32)), SILENT)
    assert runner.concurrency == 1


def test_constant_subgraphs_are_folded_before_compilation(monkeypatch):
    openvino = load_openvino()
    ops = openvino.opset13
    compile_model = openvino.Core.compile_model
    compiled = []
    monkeypatch.setattr(
        openvino.Core, "compile_model", lambda *args: compiled.append(args[1]) or compile_model(*args)
    )
    pixels = ops.parameter([1, 4, 4, 3], np.uint8)
    positions = ops.subtract(ops.cum_sum(np.ones(48, "i4"), np.int32(0)), np.int32(1))
    table = ops.gather(np.arange(48, dtype="f4") ** 2, positions, np.int32(0))
    features = ops.add(ops.reshape(ops.convert(pixels, np.float32), [1, 48], False), table)

    (actual,) = OpenVinoRunner(openvino.Model([features], [pixels]))([np.ones((4, 4, 3), np.uint8)])

    assert actual.tolist() == (np.arange(48) ** 2 + 1).tolist()
    assert {"CumSum", "Subtract", "Gather"}.isdisjoint(
        node.get_type_name() for node in compiled[-1].get_ops()
    )
