"""Backend selection and the compilation cache, with a mock `nvidia-smi` and a mock probe."""

import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from featurestore.base import gpu, gpu_probe, gpu_support, runtimes
from featurestore.base.compilation_cache import enable_compilation_cache
from featurestore.engines.engine import Engine, choose_engine
from tests.samples import write_file

RTX_4090 = "echo NVIDIA GeForce RTX 4090, 8.9, 580.65.06"
RTX_5090 = "echo NVIDIA GeForce RTX 5090, 12.0, 580.65.06"
SUCCEED = "exit 0"
ABORT = "echo failed with CUDA_ERROR_INVALID_PTX >&2; ulimit -c 0; kill -ABRT $$"
LIST_NO_GPU = f"exit {gpu_probe.NO_GPU_EXIT_STATUS}"


class MockMachine:
    """A machine whose `nvidia-smi` and probes are shell commands."""

    def __init__(self, directory):
        self.directory = directory
        self.log_file = write_file(directory / "probes.log", b"")

    def install(self, smi_script, tensorflow=SUCCEED, jax=LIST_NO_GPU):
        write_file(self.directory / "bin/nvidia-smi", f"#!/bin/sh\n{smi_script}\n".encode()).chmod(0o755)
        probe_script = f"""echo $KERAS_BACKEND >> {self.log_file}
            case $KERAS_BACKEND in tensorflow) {tensorflow};; jax) {jax};; esac"""
        write_file(self.directory / "probe.sh", probe_script.encode())
        self.restart_process()

    def restart_process(self):
        os.environ.pop("KERAS_BACKEND", None)
        gpu_support.query_gpu.cache_clear()
        gpu_support.probe_backend.cache_clear()

    def list_probed_backends(self):
        return self.log_file.read_text().split()


@pytest.fixture
def environment():
    """`os.environ` without the variables that configure a backend. It is restored afterwards."""
    with mock.patch.dict(os.environ):
        for name in ("CUDA_VISIBLE_DEVICES", "TF_XLA_FLAGS", "JAX_COMPILATION_CACHE_DIR"):
            os.environ.pop(name, None)
        yield os.environ


@pytest.fixture
def machine(environment, monkeypatch, tmp_path):
    environment.update(PATH=str(tmp_path / "bin"), COCKTAIL_CACHE=str(tmp_path / "cache"))
    monkeypatch.setattr(gpu_support, "_PROBE_COMMAND", ["/bin/sh", tmp_path / "probe.sh"])
    monkeypatch.setattr(runtimes, "find_spec", lambda name: name != "torch")
    monkeypatch.setattr(gpu, "load_keras", mock.Mock())
    monkeypatch.setattr(gpu, "is_keras_on_gpu", lambda _: True)
    monkeypatch.setitem(sys.modules, "keras", None)
    machine = MockMachine(tmp_path)
    machine.restart_process()
    yield machine
    machine.restart_process()


@pytest.mark.parametrize(
    ("requested", "has_gpu", "expected"),
    [
        ("auto", False, Engine("openvino")),
        ("auto", True, Engine("keras", gpu=True)),
        ("openvino", True, Engine("openvino")),
        ("keras", False, Engine("keras")),
    ],
)
def test_engine_selection(requested, has_gpu, expected, machine, notices):
    if has_gpu:
        machine.install(RTX_4090)
    assert (choose_engine(requested, notices), notices.text) == (expected, "")


@pytest.mark.parametrize(
    ("smi_script", "tensorflow", "expected_texts"),
    [
        ("echo Driver/library version mismatch; exit 18", SUCCEED, ["Driver/library version mismatch"]),
        (RTX_4090, LIST_NO_GPU, ["cannot load a CUDA version", "tensorflow[and-cuda]"]),
        (RTX_4090, ABORT, ["RTX 4090", "CUDA_ERROR_INVALID_PTX", "tensorflow[and-cuda]"]),
        (RTX_4090, "echo No DNN support >&2; exit 1", ["No DNN support", "tensorflow.json"]),
        (RTX_5090, ABORT, ["no kernels", "RTX 5090", "12.0", "pip install 'jax[cuda13]'"]),
        (RTX_5090.replace("580", "570"), LIST_NO_GPU, ["pip install 'jax[cuda12]'"]),
    ],
)
def test_unusable_gpu_is_reported_with_cause_and_hint(
    smi_script, tensorflow, expected_texts, machine, notices
):
    machine.install(smi_script, tensorflow)
    assert choose_engine("auto", notices) == Engine("openvino")
    assert [text for text in expected_texts if text not in notices.text] == []
    gpu.load_keras.assert_not_called()


def test_hidden_gpu_is_reported_and_not_probed(machine, environment, notices):
    machine.install(RTX_4090)
    environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert not gpu.detect_gpu(notices)
    assert "CUDA_VISIBLE_DEVICES=-1" in notices.text
    assert machine.list_probed_backends() == []


def test_probe_timeout_is_a_failure(machine, notices, monkeypatch):
    machine.install(RTX_4090, "exec /bin/sleep 30")
    monkeypatch.setattr(gpu_support, "_PROBE_TIMEOUT_SECONDS", 0.1)
    assert not gpu.detect_gpu(notices)
    assert "0.1 seconds" in notices.text


def test_working_backend_replaces_one_without_kernels(machine, notices):
    machine.install(RTX_5090, tensorflow=ABORT, jax=SUCCEED)
    assert gpu.detect_gpu(notices)
    assert runtimes.get_backend_name() == "jax"
    assert "RTX 5090" in notices.text
    assert "jax" in notices.text


def test_backend_that_only_lacks_cuda_libraries_is_not_replaced(machine, notices):
    machine.install(RTX_4090, tensorflow=LIST_NO_GPU, jax=SUCCEED)
    assert not gpu.detect_gpu(notices)
    assert runtimes.get_backend_name() == "tensorflow"


@pytest.mark.parametrize("is_keras_imported", [False, True])
def test_configured_or_imported_backend_is_not_replaced(is_keras_imported, machine, notices, monkeypatch):
    machine.install(RTX_5090, tensorflow=ABORT, jax=SUCCEED)
    if is_keras_imported:
        monkeypatch.setitem(sys.modules, "keras", mock.Mock(**{"backend.backend.return_value": "tensorflow"}))
    else:
        os.environ["KERAS_BACKEND"] = "tensorflow"
    assert not gpu.detect_gpu(notices)
    assert machine.list_probed_backends() == ["tensorflow"]
    assert "KERAS_BACKEND=jax" in notices.text


def test_probe_is_repeated_only_after_the_driver_or_a_package_changes(
    machine, notices, monkeypatch, tmp_path
):
    def count_probes_after_run(smi_script):
        machine.install(smi_script)
        assert gpu.detect_gpu(notices)
        return len(machine.list_probed_backends())

    assert count_probes_after_run(RTX_4090) == 1
    assert count_probes_after_run(RTX_4090) == 1
    assert count_probes_after_run(RTX_4090.replace("580", "590")) == 2
    (tmp_path / "site/nvidia_cudnn_cu12-9.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert count_probes_after_run(RTX_4090) == 3


def test_cached_failure_expires(machine, notices, monkeypatch):
    machine.install(RTX_4090, tensorflow=ABORT)
    assert not gpu.detect_gpu(notices)
    machine.install(RTX_4090, tensorflow=SUCCEED)
    assert not gpu.detect_gpu(notices)
    machine.restart_process()
    monkeypatch.setattr(gpu_support, "_FAILURE_EXPIRY_SECONDS", -1)
    assert gpu.detect_gpu(notices)


def test_occupied_gpu_is_not_recorded_as_working_or_failing(machine, notices):
    machine.install(RTX_4090, tensorflow="echo CUDA_ERROR_OUT_OF_MEMORY >&2; exit 1")
    assert gpu.detect_gpu(notices)
    machine.install(RTX_4090, tensorflow=ABORT)
    assert not gpu.detect_gpu(notices)


@pytest.mark.parametrize(
    ("smi_script", "tensorflow", "expects_hidden_gpu", "expects_cache"),
    [(None, None, False, False), (RTX_4090, SUCCEED, False, True), (RTX_5090, ABORT, True, False)],
)
def test_load_keras_hides_a_failing_gpu_and_caches_programs_for_a_working_one(
    smi_script, tensorflow, expects_hidden_gpu, expects_cache, machine, monkeypatch
):
    if smi_script:
        machine.install(smi_script, tensorflow, jax=SUCCEED)
    monkeypatch.setitem(sys.modules, "keras", mock.Mock(**{"backend.backend.return_value": "tensorflow"}))
    monkeypatch.setitem(sys.modules, "tensorflow", mock.Mock())
    runtimes.load_keras.__wrapped__()
    expected_calls = [mock.call([], "GPU")] if expects_hidden_gpu else []
    assert sys.modules["tensorflow"].config.set_visible_devices.mock_calls == expected_calls
    assert ("TF_XLA_FLAGS" in os.environ) == expects_cache


@pytest.mark.parametrize(
    ("backend", "name", "value"),
    [
        ("tensorflow", "TF_XLA_FLAGS", "--tf_xla_persistent_cache_directory=custom"),
        ("tensorflow", "TF_XLA_FLAGS", "flags.txt"),
        ("jax", "JAX_COMPILATION_CACHE_DIR", "custom"),
    ],
)
def test_configured_compilation_cache_is_kept(backend, name, value, environment, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    environment[name] = value
    enable_compilation_cache(backend, tmp_path)
    assert environment[name] == value


def test_unwritable_compilation_cache_is_not_enabled(environment, tmp_path):
    enable_compilation_cache("tensorflow", write_file(tmp_path / "file", b""))
    assert "TF_XLA_FLAGS" not in environment


CACHED_RUN_SCRIPT = """
import json, os, pathlib, sys
import numpy as np
from featurestore.base import compilation_cache, gpu_probe, runtimes
from featurestore.engines.keras_runner import KerasRunner

compilation_cache._TENSORFLOW_DEVICE_TYPES += ",CPU"
compilation_cache.enable_compilation_cache(os.environ["KERAS_BACKEND"], pathlib.Path(sys.argv[1]))
keras = runtimes.load_keras()
gpu_probe.check_operations(keras)
pixels = keras.Input((512, 512, 3))
dense = keras.layers.Dense(2, use_bias=False)
features = dense(keras.layers.GlobalMaxPooling2D()(pixels))
dense.set_weights([np.full((3, 2), int(sys.argv[2]))])
(embedding,) = KerasRunner(keras.Model(pixels, features), gpu=True)([np.ones((512, 512, 3), np.uint8)])
print(json.dumps(embedding.tolist()))
"""


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_second_process_reuses_compiled_programs_with_different_weights(backend, environment, tmp_path):
    directory = tmp_path / 'a "quoted" \\ name'
    environment.update(
        KERAS_BACKEND=backend,
        TF_XLA_FLAGS="--tf_xla_auto_jit=-1",
        JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
    )
    cache_listings = []
    for weight in (1, 2):
        output = subprocess.check_output([sys.executable, "-c", CACHED_RUN_SCRIPT, directory, str(weight)])
        assert json.loads(output) == [3 * weight] * 2
        cache_listings.append({file: file.stat().st_mtime_ns for file in (directory / backend).iterdir()})
    assert cache_listings[0]
    assert cache_listings[1] == cache_listings[0]


@pytest.mark.slow
def test_probe_script_reports_a_backend_that_lists_no_gpu(environment):
    environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert not gpu_support._run_probe("tensorflow").is_gpu_listed
