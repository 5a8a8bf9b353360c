"""The worker process that writes and checks `model.keras` without TensorFlow."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from featurestore import CocktailError, extract_features
from featurestore.backbones.names import find_backbone
from featurestore.backbones.recipe import make_recipe
from featurestore.backbones.specification import CUSTOM_MODEL, KERAS_HUB
from featurestore.base.runtimes import load_keras
from heads import Settings, search_heads
from heads.fused import export_model, fit
from heads.fused.artifact.metadata import FILE_BY_FORMAT, KERAS_FILE
from heads.fused.artifact.runtime import ModelTop
from heads.fused.export import keras_worker, model_files
from heads.fused.export.formats import FusedModel, keras_file
from heads.fused.export.keras_worker import KerasWorker, KerasWorkerError
from heads.fused.export.network import build_fused_model
from heads.metrics.statistics import Score
from heads.models.head import Head, Layer, Member, ZeroShotPrior
from heads.models.out_of_distribution import OutOfDistributionDetector, ReferencePoint
from heads.models.tasks.classification import Classification
from heads.models.tasks.multilabel import MultiLabelClassification
from heads.models.tasks.regression import Regression
from tests.featurestore.backbones.test_applications import FAST_BACKBONES, get_application, seed_weights
from tests.tiny import A, make_tiny_convnext, make_tiny_resnet, make_tiny_siglip

ROOT = Path(__file__).parents[3]
TIMEOUT_SECONDS = 120
CLASSIFICATION = Classification(tuple("abc"))
MULTI_LABEL = MultiLabelClassification(tuple("abc"), slopes=(1.0, 0.5, 2.0), biases=(0.0, 1.0, -1.0))
REGRESSION = Regression(("value", "low", "high"), origin=1.0, asinh_scale=0.1, spread=0.2, half_width=0.5)


@pytest.fixture
def enabled_worker(monkeypatch):
    """Use the worker although this process has imported Keras."""
    monkeypatch.setattr(keras_worker, "_should_use_process", lambda: True)


@pytest.fixture
def searched_store(data, store, tmp_path):
    extract_features(data, store, [make_tiny_resnet(tmp_path, "tiny", 32)])
    search_heads(store, settings=Settings(head="ridge"))
    return store


def make_random_top(recipes, task=CLASSIFICATION):
    """Return a head with every kind of member, and a detector."""
    rng = np.random.default_rng(0)

    def make_layer(input_count, output_count=task.output_count, relu=False):
        weights = rng.standard_normal((input_count + 1, output_count), "f4")
        return Layer(weights[1:], 0.1 * weights[0], relu)

    means = {recipe.backbone: 0.01 * rng.standard_normal(recipe.width, "f4") for recipe in recipes}
    names = tuple(means)
    layer = make_layer(sum(recipe.width for recipe in recipes))
    prior = ZeroShotPrior(names[0], make_layer(recipes[0].width), 0.5) if task.exclusive else None
    ridge = Member(names, (layer,), estimates_probabilities=True, prior=prior)
    branches = tuple(make_layer(recipe.width, 4, relu=True) for recipe in recipes)
    dense = Member(names, (make_layer(4 * len(names)),), branches, base_members=((0.1, ridge),))
    block_offsets = {names[0]: (0, 8, recipes[0].width)}
    head = Head(means, (ridge, dense), (0.1, 0.5), shift=layer.bias, task=task, block_offsets=block_offsets)
    flagged = Score.from_mask(np.array([True, False]), np.arange(2))
    return ModelTop(head, OutOfDistributionDetector((ReferencePoint(means, layer),), flagged, {}))


def assert_worker_matches_tensorflow(recipes, directory, task=CLASSIFICATION):
    """Compare the worker's outputs, and its file's under TensorFlow, with a model that TensorFlow built."""
    top = make_random_top(recipes, task)
    images = [
        np.random.default_rng(0).integers(0, 256, (1, *shape, 3), np.uint8) for shape in ((40, 70), (90, 33))
    ]
    file = directory / KERAS_FILE
    with KerasWorker([KERAS_FILE]) as worker:
        worker.build_backbones(recipes[:1])
        worker.write_model(file, recipes, top).result()
        worker_outputs = list(map(worker.infer, images))
    assert load_keras().backend.backend() == "tensorflow"
    expected_model = build_fused_model(recipes, top.head, top.ood_detector)
    infer = keras_file.load(FusedModel(None, recipes), file)
    for pixels, outputs in zip(images, worker_outputs, strict=True):
        probabilities, ood_scores = infer(pixels)
        np.testing.assert_array_equal(probabilities, expected_model(pixels))
        np.testing.assert_allclose(outputs[0], probabilities, atol=1e-3)
        np.testing.assert_allclose(outputs[1], ood_scores, atol=2e-3)
    modules = set()
    with zipfile.ZipFile(file) as archive:
        json.loads(archive.read("config.json"), object_hook=lambda item: modules.add(item.get("module")))
    assert {module.partition(".")[0] for module in modules if module} == {"keras"}


def is_running(process_id):
    """Return whether a process exists, and is not a zombie."""
    process = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True)
    return process.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.slow
def test_checkpoint_backbones_match_tensorflow(enabled_worker, tmp_path):
    recipes = [
        make_recipe(make_tiny_siglip(tmp_path)),
        make_recipe(make_tiny_convnext(tmp_path)).replace_framing("crop"),
        make_recipe(make_tiny_resnet(tmp_path, "tiny", 32)).replace_framing("pad"),
    ]
    assert_worker_matches_tensorflow(recipes, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("task", [MULTI_LABEL, REGRESSION], ids=["multi-label", "regression"])
def test_other_tasks_match_tensorflow(task, enabled_worker, tmp_path):
    assert_worker_matches_tensorflow([make_recipe(make_tiny_resnet(tmp_path, "tiny", 32))], tmp_path, task)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "mobilenetv3-small",
        # These download nothing, but take minutes in all.
        *(
            pytest.param(name, marks=pytest.mark.download)
            for name in sorted(FAST_BACKBONES - {"mobilenetv3-small"})
        ),
    ],
)
def test_keras_application_matches_tensorflow(name, enabled_worker, tmp_path):
    backbone = find_backbone(f"{name}@80")
    model = get_application(name)(weights=None, include_top=False, pooling="avg", input_shape=(80, 80, 3))
    seed_weights(model)
    model.save_weights(tmp_path / "seeded.weights.h5")
    assert_worker_matches_tensorflow([make_recipe(backbone, tmp_path / "seeded.weights.h5")], tmp_path)


@pytest.mark.download
@pytest.mark.parametrize("name", ["inception-resnet-v2@80", "dinov2-small@56"])
def test_pretrained_checkpoint_matches_tensorflow(name, hub_reachable, enabled_worker, tmp_path):
    assert_worker_matches_tensorflow([make_recipe(find_backbone(name))], tmp_path)


@pytest.mark.slow
def test_fit_from_an_unguarded_script_is_silent_and_imports_no_tensorflow_or_telemetry(data, tmp_path):
    for name in ("tensorflow", "openvino_telemetry"):
        (tmp_path / f"{name}.py").write_text(f"open('imported-{name}', 'w').close()")
    (tmp_path / "script.py").write_text(f"""
import sys
from featurestore.backbones.specification import Backbone, Weights
from heads import Settings
from heads.fused import fit
result = fit("data", backbones=[{make_tiny_resnet(tmp_path, "tiny", 32)!r}], settings=Settings(head="ridge"))
print(result.export.checks["model.keras"].agreement, "keras" in sys.modules)
""")
    process = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"KERAS_HOME": str(tmp_path / "keras-home")},
    )
    assert (process.stdout, process.stderr) == ("1.0 False\n", "")
    assert not list(tmp_path.glob("imported-*"))
    assert json.loads((tmp_path / "keras-home/keras.json").read_text())["backend"] == "tensorflow"


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_worker_ends_with_its_parent(signal_number):
    script = """
import signal, time
from heads.fused.export.keras_worker import KerasWorker
signal.signal(signal.SIGINT, signal.default_int_handler)
with KerasWorker(["model.keras"]) as worker:
    print(worker._process._worker._process.pid, flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        worker_id = int(parent.stdout.readline())
        assert is_running(worker_id)
        parent.send_signal(signal_number)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while is_running(worker_id) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_running(worker_id)


@pytest.mark.slow
def test_error_in_the_worker_names_its_cause(enabled_worker, tmp_path):
    recipes = [make_recipe(make_tiny_resnet(tmp_path, "tiny", 32))]
    with KerasWorker([KERAS_FILE]) as worker, pytest.raises(KerasWorkerError, match=r"FileNotFound.*missing"):
        worker.write_model(tmp_path / "missing" / KERAS_FILE, recipes, make_random_top(recipes)).result()


@pytest.mark.slow
def test_wrong_file_from_the_worker_is_replaced(
    enabled_worker, searched_store, tmp_path, monkeypatch, notices
):
    def write_negated_model(worker, file, recipes, top, original=KerasWorker.write_model):
        head = structs.replace(top.head, weights=(-top.head.weights[0],))
        return original(worker, file, recipes, ModelTop(head, top.ood_detector))

    monkeypatch.setattr(KerasWorker, "write_model", write_negated_model)
    export = export_model(searched_store, tmp_path / "model", progress=notices)
    assert export.checks[KERAS_FILE].agreement == 1
    assert "outputs are wrong" in notices.text


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["exit status 1", "cannot start"])
def test_main_process_writes_the_file_if_the_worker_fails(
    cause, enabled_worker, searched_store, tmp_path, monkeypatch, notices
):
    if cause == "cannot start":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    else:
        monkeypatch.setattr("featurestore.base.worker_process._ENTRY_POINT", "import missing_module")
    export = export_model(searched_store, tmp_path / "model", progress=notices)
    assert export.checks[KERAS_FILE].agreement == 1
    assert cause in notices.text


def test_worker_is_used_only_for_built_in_backbones_and_no_other_format(enabled_worker):
    recipe = make_recipe(A)
    assert KerasWorker([KERAS_FILE, "runtime"]).can_write([recipe])
    for files in (["runtime"], FILE_BY_FORMAT.values()):
        assert not KerasWorker(files).can_write([recipe])
    for architecture in (KERAS_HUB, CUSTOM_MODEL):
        external = replace(recipe, weights=replace(recipe.weights, architecture=architecture))
        assert not KerasWorker([KERAS_FILE]).can_write([recipe, external])


def test_worker_is_not_used_once_keras_is_imported():
    load_keras()
    assert not KerasWorker([KERAS_FILE]).can_write([make_recipe(A)])


def test_memoised_runtime_runs_each_distinct_image_once():
    shapes = []
    infer = model_files._memoise_outputs(lambda pixels: shapes.append(pixels.shape) or pixels.sum())
    zeros = np.zeros((1, 2, 4, 3), np.uint8)
    assert list(map(infer, (zeros, zeros + 1, zeros.copy(), zeros.reshape(1, 4, 2, 3)))) == [0, 24, 0, 0]
    assert len(shapes) == 3


def test_fit_rejects_a_format_that_needs_tensorflow_before_extraction(data, store, tmp_path, monkeypatch):
    monkeypatch.setattr("featurestore.engines.conversion.is_tensorflow_backend", lambda: False)
    with pytest.raises(CocktailError, match="needs TensorFlow"):
        fit(data, store, [A], tmp_path / "model", formats=["onnx"])
    assert not store.exists()
