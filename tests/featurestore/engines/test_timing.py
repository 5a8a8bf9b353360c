"""The saved speedups of reduced precisions, and their use where a model runs."""

import numpy as np
import pytest

from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.engines import openvino_runner, timing
from featurestore.engines.conversion import load_converted_model
from featurestore.engines.openvino_runner import OpenVinoRunner, compile_for_processor
from featurestore.engines.precision_check import compute_feature_error
from featurestore.engines.processor import find_max_int8_weight
from featurestore.engines.timing import measure_speedup
from tests.tiny import make_tiny_resnet, quantise_on_images

IMAGES = np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), np.uint8)


@pytest.fixture
def set_speedup(monkeypatch, tmp_path):
    """Return a function that simulates a new process, in which a timing would give the specified result."""
    monkeypatch.setenv("COCKTAIL_CACHE", str(tmp_path / "cache"))

    def set_speedup(speedup):
        timing.get_speedup.cache_clear()
        monkeypatch.setattr(timing, "measure_speedup", lambda precision: speedup)

    yield set_speedup
    timing.get_speedup.cache_clear()


@pytest.fixture
def model(tmp_path):
    return load_converted_model(make_recipe(make_tiny_resnet(tmp_path, "tiny", 32)), SILENT)


def test_speedup_is_measured_once_for_each_precision_and_processor(set_speedup, monkeypatch):
    set_speedup(2.5)
    assert timing.get_speedup("int8") == 2.5
    set_speedup(0.6)
    assert (timing.get_speedup("int8"), timing.get_speedup("bf16")) == (2.5, 0.6)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "another")
    set_speedup(1.1)
    assert timing.get_speedup("int8") == 1.1


def test_corrupt_or_unwritable_speedup_file_is_ignored(set_speedup, tmp_path, monkeypatch):
    set_speedup(2.5)
    timing.get_speedup("int8")
    (file,) = tmp_path.glob("cache/speedups/*")
    file.write_text("")
    set_speedup(3.5)
    assert timing.get_speedup("int8") == 3.5
    monkeypatch.setenv("COCKTAIL_CACHE", str(file))
    set_speedup(1.5)
    assert timing.get_speedup("int8") == 1.5


@pytest.mark.parametrize(("speedup", "expected"), [(0.6, "f32"), (1.1, "f32"), (1.8, "bf16")])
def test_half_precision_model_runs_in_f32_unless_that_is_slower(
    speedup, expected, set_speedup, model, monkeypatch
):
    set_speedup(speedup)
    monkeypatch.setattr(timing, "detect_half_precision", lambda: "bf16")
    monkeypatch.setattr(openvino_runner, "CompiledModel", lambda model, throughput, precision: precision)
    assert compile_for_processor(model, True, "bf16") == expected


def test_int8_model_gives_the_same_features_in_f32_where_int8_is_slow(set_speedup, model, monkeypatch):
    set_speedup(0.8)
    int8_model = quantise_on_images(model, IMAGES, 63)
    expected = [
        features for (features,) in openvino_runner.CompiledModel(int8_model, True).map(IMAGES[:, None])
    ]
    assert compute_feature_error(list(OpenVinoRunner(int8_model)(IMAGES)), expected) < 0.005
    monkeypatch.setattr(openvino_runner, "CompiledModel", lambda model, *_: model)
    assert find_max_int8_weight(compile_for_processor(int8_model, True)) == 0


@pytest.mark.slow
def test_probe_model_is_timed_in_f32_and_in_int8(monkeypatch):
    max_weights = []
    compile_model = timing.CompiledModel

    def record_max_weight(model, **options):
        max_weights.append(find_max_int8_weight(model))
        return compile_model(model, **options)

    monkeypatch.setattr(timing, "CompiledModel", record_max_weight)
    assert measure_speedup("int8") > 0
    assert max_weights == [0, timing.detect_max_int8_weight()]
