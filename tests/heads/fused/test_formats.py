import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from featurestore import read_features
from featurestore.backbones.recipe import make_recipe
from featurestore.base.runtimes import load_keras
from heads.fused import Classifier, Tuning, finetune, fit
from heads.fused.artifact.metadata import FILE_BY_FORMAT, SCORES_LAYER
from heads.fused.export.formats import FusedModel, import_format_module
from heads.fused.export.network import build_keras_head
from heads.models.dense.network import DenseSpec
from heads.models.head import Head
from heads.models.ridge import RidgeSpec
from heads.models.training_set import NO_INDICES, make_training_set
from heads.report.sentences import describe_sweep
from heads.search import model_selection
from heads.search.fitting import HeadFitter
from heads.search.out_of_distribution import fit_out_of_distribution_detector
from heads.search.settings import Settings
from tests.heads.synthetic_features import make_bit_features, make_examples
from tests.tiny import A, make_tiny_convnext, make_tiny_siglip

BLOCK_IMPORTS = "import sys\nsys.modules.update(featurestore=None, heads=None{})\n"
# Appended to each snippet: the format's default call, and a check that it accepts any input shape.
CALLS = {
    "keras": "lambda x: model(x).numpy()",
    "savedmodel": "lambda x: model.signatures['serving_default'](photos=x)['probabilities'].numpy()",
    "onnx": "lambda x: session.run(None, {'photos': x})[0]",
    "tflite": "lambda x: run(photos=x)['probabilities']",
}
BATCH_CHECK = """
np.save("outputs.npy", np.append(probabilities, unfamiliar))
for shape in {shapes}:
    x = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    batch = call(x)
    np.testing.assert_allclose(batch.sum(axis=1), np.ones(len(x)), atol=1e-5)
    np.testing.assert_allclose(batch[-1:], call(x[-1:]), atol=1e-4)
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", FILE_BY_FORMAT)
def test_model_card_snippet_runs_without_this_package(name, exported, tmp_path):
    directory = shutil.copytree(exported.folder, tmp_path / "moved")
    Image.open(exported.folder.parent / "data/red/1.png").resize((300, 200)).save(directory / "photo.jpg")
    card = (directory / "model-card.md").read_text()
    snippet = re.search(f"### {FILE_BY_FORMAT[name]}\n+```python\n(.*?)```", card, re.DOTALL)[1]
    shapes = [(3, 40, 70), (1, 1, 1), (2, 900, 20)]
    block_imports = BLOCK_IMPORTS.format(", tensorflow=None" if name in ("onnx", "tflite") else "")
    script = f"{block_imports}{snippet}call = {CALLS[name]}\n{BATCH_CHECK.format(shapes=shapes)}"
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=directory, capture_output=True, text=True, env=environment
    )
    assert process.returncode == 0, process.stderr
    assert process.stdout.splitlines()[-1].startswith("red ")
    (expected,) = Classifier(directory).predict(directory / "photo.jpg")
    actual = np.load(directory / "outputs.npy")
    np.testing.assert_allclose(actual[:-1], expected.probabilities, atol=2e-3)
    assert actual[-1] == pytest.approx(expected.unfamiliar_score, abs=0.05)


@pytest.mark.parametrize("engine", ["openvino", "keras"])
def test_predict_matches_the_evaluated_head_on_every_image(engine, exported):
    root = exported.folder.parent
    features = read_features(root / "store")
    predictions = Classifier(exported.folder, engine=engine).predict(
        root / "data" / image.path for image in features.photos
    )
    expected = exported.sweep.head.probabilities(features.arrays)
    np.testing.assert_allclose([p.probabilities for p in predictions], expected, atol=1e-4)
    scores = fit_out_of_distribution_detector(make_examples(features), cross_validate=True).compute_scores(
        features.arrays
    )
    np.testing.assert_allclose([p.unfamiliar_score for p in predictions], scores, atol=1e-2)
    assert [p.label for p in predictions] == [image.label for image in features.photos]


@pytest.fixture(scope="module")
def synthetic_model():
    """A head with every member type, on a synthetic backbone that has DINOv2's exact GELU."""
    features = make_bit_features()
    keras = load_keras()
    dataset = replace(
        make_examples(features),
        class_embeddings={"high": np.outer([-1, -1, 1, 1], np.ones(4, "f4")).astype("f4")},
    )
    dataset = replace(dataset, block_offsets={"high": (0, 4, 8), "noise": (2, 4, 6)})
    training_set = make_training_set(dataset)
    backbone_names = tuple(features.arrays)
    training_set.priors["high"] = replace(training_set.priors["high"], weight=0.5)
    dense = DenseSpec(
        backbones=backbone_names,
        branch=0.5,
        hidden=(8, 8),
        dropout=0,
        l2=0,
        noise=0,
        smoothing=0,
        optimiser="adam",
        rate=0.01,
        schedule="cosine",
        epochs=2,
        stop=2,
    )
    ridge_with_prior = RidgeSpec(backbone_names, 1, False, "high")
    linear = replace(dense, branch=0, hidden=(), base_heads=((0.7, ridge_with_prior),))
    specs = ridge_with_prior, RidgeSpec(("low",), 1, True), dense, linear
    members = tuple(HeadFitter(training_set, Settings()).fit_members(specs, NO_INDICES))
    head = Head(
        means=training_set.means,
        members=members,
        weights=(0.5, 0.1, 0.3, 0.2),
        shift=np.arange(4, dtype="f4"),
        task=training_set.task,
        block_offsets=training_set.block_offsets,
    )
    ood_detector = fit_out_of_distribution_detector(dataset, cross_validate=False)
    model_input = keras.Input((None, None, 3), dtype="uint8")
    colours = keras.ops.mean(keras.ops.cast(model_input, "float32"), axis=(1, 2)) / 100
    embeddings = [keras.layers.Dense(8, activation="gelu")(colours) for _ in backbone_names]
    scores = keras.layers.Identity(name=SCORES_LAYER)(
        build_keras_head(head, ood_detector, dict.fromkeys(backbone_names, 8))(embeddings)
    )
    pixels = np.random.default_rng(0).integers(0, 256, (1, A.size, A.size, 3), np.uint8)
    arrays = dict(
        zip(backbone_names, keras.Model(model_input, embeddings).predict_on_batch(pixels), strict=True)
    )
    return (
        FusedModel(keras.Model(model_input, scores[0]), [make_recipe(A)]),
        pixels,
        head.probabilities(arrays),
        ood_detector.compute_scores(arrays),
    )


@pytest.mark.parametrize("name", FILE_BY_FORMAT)
def test_every_head_type_exports_to_every_format(name, synthetic_model, tmp_path):
    fused, pixels, *expected = synthetic_model
    import_format_module(name).write(fused, tmp_path / FILE_BY_FORMAT[name])
    for actual, expected_output in zip(
        import_format_module(name).load(fused, tmp_path / FILE_BY_FORMAT[name])(pixels), expected, strict=True
    ):
        np.testing.assert_allclose(actual, expected_output, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("formats", ["keras", ",".join(FILE_BY_FORMAT)])
def test_siglip_and_convnext_export_and_fine_tune(formats, data, store, tmp_path):
    backbones = [make_tiny_siglip(tmp_path), make_tiny_convnext(tmp_path)]
    settings = Settings(head="ridge", together=True)
    checks = fit(
        data, store, backbones, tmp_path / "model", settings=settings, formats=formats.split(",")
    ).export.checks
    assert len(checks) == formats.count(",") + 2
    assert max(check.largest_difference for check in checks.values()) < 0.005
    if "," in formats:
        epochs = finetune(tmp_path / "model", data, tmp_path / "out", Tuning(epochs=2, unfreeze="all")).epochs
        assert len(epochs) == 3
        assert np.isfinite([epoch.train_loss for epoch in epochs[1:]]).all()


@pytest.mark.slow
def test_savedmodel_calls_from_several_threads_do_not_overlap(synthetic_model, tmp_path, monkeypatch):
    import tensorflow as tf

    name = "savedmodel"
    fused, pixels, *_ = synthetic_model
    import_format_module(name).write(fused, tmp_path / FILE_BY_FORMAT[name])
    infer = import_format_module(name).load(fused, tmp_path / FILE_BY_FORMAT[name])
    active_calls = []
    concurrency_levels = []

    def create_constant_slowly(value, constant=tf.constant):
        active_calls.append(value)
        time.sleep(0.05)
        concurrency_levels.append(len(active_calls))
        return constant(active_calls.pop())

    monkeypatch.setattr(tf, "constant", create_constant_slowly)
    with ThreadPoolExecutor(3) as executor:
        list(executor.map(infer, [pixels] * 3))
    assert concurrency_levels == [1, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["f32", "int8"])
def test_backbone_is_truncated_if_the_head_uses_only_an_intermediate_block(
    precision, data, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(model_selection, "select_feature_blocks", lambda *_: {"siglip": (128, 256)})
    result = fit(
        data,
        store,
        [make_tiny_siglip(tmp_path)],
        tmp_path / "model",
        precision=precision,
        settings=Settings(head="ridge"),
    )
    assert result.extraction.precisions == {"siglip": precision}
    assert not result.sweep.refitted_in
    assert "later blocks" in " ".join(describe_sweep(result.sweep))
    network = load_keras().saving.load_model(tmp_path / "model/model.keras").get_layer("siglip")
    assert sum(layer.__class__.__name__ == "LayerNormalization" for layer in network.layers) == 4
    features = read_features(store)
    predictions = Classifier(tmp_path / "model").predict(data / image.path for image in features.photos)
    expected = result.sweep.head.probabilities(features.arrays)
    np.testing.assert_allclose([p.probabilities for p in predictions], expected, atol=1e-4)
