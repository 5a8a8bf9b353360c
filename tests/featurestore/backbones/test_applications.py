"""The `keras.applications` backbones against Keras' own model and `preprocess_input`."""

import re
import sys
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from filelock import FileLock, Timeout
from PIL import Image
from sklearn.datasets import load_sample_images

from featurestore import CATALOGUE
from featurestore.backbones import applications
from featurestore.backbones.names import find_backbone
from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.backbones.specification import IMAGENET, KERAS_APPLICATION_PREFIX
from featurestore.base.directories import get_cache_directory
from featurestore.base.errors import BackboneError, WeightsUnavailableError
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from featurestore.engines.conversion import load_converted_model
from featurestore.engines.engine import Engine
from featurestore.images.resize import resize_image
from heads import Settings
from heads.fused import fit
from heads.fused.artifact.metadata import FILE_BY_FORMAT
from heads.fused.inference.ablation import AblationRunner
from tests.samples import write_file

keras = load_keras()
LAYOUTS = {
    name: layout
    for name, backbone in CATALOGUE.items()
    if (layout := backbone.keras_layout or backbone.weights).architecture.startswith(KERAS_APPLICATION_PREFIX)
}
KERAS_HOSTED_BACKBONES = [name for name in LAYOUTS if CATALOGUE[name].keras_layout is None]
# One of each family.
FAST_BACKBONES = {
    "xception",
    "efficientnet-b0",
    "efficientnetv2-b0",
    "vgg16",
    "convnext-tiny",
    "mobilenetv3-small",
}
FAST_BACKBONES |= {"inception-v3", "resnet152v2"}


def get_application(name):
    return getattr(keras.applications, LAYOUTS[name].architecture.removeprefix(KERAS_APPLICATION_PREFIX))


def build_reference_model(name):
    size = CATALOGUE[name].size
    return get_application(name)(include_top=False, pooling="avg", input_shape=(size, size, 3))


def preprocess(name, pixels):
    return sys.modules[get_application(name).__module__].preprocess_input(pixels.astype("f4"))


def load_images(size):
    return np.stack([resize_image(Image.fromarray(image), size) for image in load_sample_images().images])


def get_kernel_gain(layer_name):
    """Return a scale that keeps EfficientNet's activations from vanishing or exploding."""
    if re.fullmatch(r"block\d([b-z]_project_conv|._se_.*)", layer_name):
        return 0.2
    return 1.7 if re.fullmatch(r"block\d[a-z]_.*conv", layer_name) else 1.0


def seed_weights(model):
    """Randomise kernels and BatchNorm offsets, with realistic statistics, so any error changes the output."""
    rng = np.random.default_rng(0)
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            seed_weights(layer)
        elif isinstance(layer, keras.layers.Normalization) and layer.weights:
            layer.set_weights([*map(np.array, IMAGENET), np.array(0)])
            layer.finalize_state()
        elif isinstance(layer, keras.layers.BatchNormalization):
            layer.beta.assign(rng.normal(0, 0.01, layer.beta.shape))
        elif isinstance(
            layer, keras.layers.Conv2D | keras.layers.DepthwiseConv2D | keras.layers.SeparableConv2D
        ):
            for kernel in (weight for weight in layer.weights if len(weight.shape) == 4):
                fan_in = np.prod(kernel.shape[:2] if kernel.shape[3] == 1 else kernel.shape[:3])
                kernel.assign(
                    rng.standard_normal(kernel.shape, "f4") * get_kernel_gain(layer.name) / fan_in**0.5
                )


def assert_same_features(actual, expected):
    """The tolerance is relative to the distance between two images, so that constant features fail."""
    assert np.linalg.norm(np.asarray(actual) - expected) < 1e-3 * np.linalg.norm(expected[0] - expected[1])


@pytest.fixture
def downloads(monkeypatch):
    """Replace Keras' downloads by seeded weights, and return the list of requested downloads."""
    requests = []
    load_weights = keras.Model.load_weights

    def get_file(fname, origin, cache_subdir, file_hash):
        requests.append((fname, origin, file_hash))

    monkeypatch.setattr("keras.src.utils.file_utils.get_file", get_file)
    monkeypatch.setattr(
        keras.Model,
        "load_weights",
        lambda self, path: load_weights(self, path) if path else seed_weights(self),
    )
    return requests


@pytest.mark.slow
@pytest.mark.parametrize("name", LAYOUTS)
def test_local_weights_file_matches_keras_download(name, downloads, tmp_path):
    backbone = CATALOGUE[name]
    layout = LAYOUTS[name]
    reference_model = build_reference_model(name)
    file = tmp_path / "seeded.weights.h5"
    reference_model.save_weights(file)
    pixels = load_images(backbone.size)

    actual = build_network(make_recipe(backbone, file))(pixels.astype("f4"))

    assert_same_features(actual, np.asarray(reference_model(preprocess(name, pixels), training=False)))
    assert downloads == [(layout.source.rpartition("/")[2], layout.source, layout.hash.partition(":")[2])]
    file.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(FAST_BACKBONES - {"efficientnet-b0"} | {"efficientnet-b1"}))
def test_keras_download_runs_on_openvino(name, downloads, keras_host_unreachable, tmp_path):
    backbone = CATALOGUE[name]
    write_file(tmp_path / "keras/models" / backbone.weights.source.rpartition("/")[2], b"as if downloaded")
    # A different hash keeps other tests from finding the converted model with these seeded weights.
    recipe = make_recipe(replace(backbone, weights=replace(backbone.weights, hash="seeded")))
    pixels = load_images(backbone.size)

    actual = list(Engine("openvino").load_runner(recipe, SILENT)(pixels))

    reference_model = build_reference_model(name)
    assert_same_features(actual, np.asarray(reference_model(preprocess(name, pixels), training=False)))
    features, ablated = AblationRunner(
        load_converted_model(recipe, SILENT), "f32", optimise_throughput=False
    )(pixels[0])
    np.testing.assert_allclose(features, actual[0], atol=1e-3 * abs(features).max())
    changes = ablated - features  # Saliency maps are computed from these.
    assert len(ablated) >= 7
    assert abs(changes.mean(axis=(0, 1))).max() < 0.1 * abs(changes).max()


@pytest.mark.slow
def test_legacy_h5_weights_file_loads(downloads, tmp_path):
    from keras.src.legacy.saving.legacy_h5_format import save_weights_to_hdf5_group

    reference_model = keras.applications.EfficientNetB0(include_top=False, pooling="avg")
    file = tmp_path / "efficientnetb0_notop.h5"
    with h5py.File(file, "w") as h5:
        save_weights_to_hdf5_group(h5, reference_model)
    actual = build_network(make_recipe(CATALOGUE["efficientnet-b0"], file))(load_images(224).astype("f4"))
    assert_same_features(actual, np.asarray(reference_model(load_images(224), training=False)))


@pytest.mark.slow
def test_efficientnet_trained_from_scratch_keeps_its_normalisation(tmp_path):
    reference_model = keras.applications.EfficientNetB0(include_top=False, pooling="avg", weights=None)
    seed_weights(reference_model)
    reference_model.layers[2].set_weights([np.full(3, 0.4), np.full(3, 0.07), np.array(0)])
    reference_model.layers[2].finalize_state()
    file = tmp_path / "custom.keras"
    reference_model.save(file)
    actual = build_network(make_recipe(CATALOGUE["efficientnet-b0"], file))(load_images(224).astype("f4"))
    assert_same_features(actual, np.asarray(reference_model(load_images(224), training=False)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Skipping nested container")
@pytest.mark.parametrize("suffix", [".weights.h5", ".h5", ".keras"])
def test_weights_of_another_model_are_rejected(suffix, tmp_path):
    other = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    file = tmp_path / f"other{suffix}"
    save = other.save_weights if "weights" in suffix else other.save
    save(file)
    with pytest.raises(BackboneError, match="no valid weights for xception"):
        build_network(make_recipe(CATALOGUE["xception"], file))


@pytest.mark.slow
def test_partially_loaded_weights_are_rejected(monkeypatch, tmp_path):
    def load_all_but_last_weight(model, path):
        for weight in model.weights[:-1]:
            weight.assign(np.ones(weight.shape))

    monkeypatch.setattr(keras.Model, "load_weights", load_all_but_last_weight)
    with pytest.raises(BackboneError, match="missing weight block14"):
        build_network(make_recipe(CATALOGUE["xception"], write_file(tmp_path / "partial.h5", b"partial")))


@pytest.mark.slow
def test_interrupted_download_raises(keras_host_unreachable, monkeypatch, tmp_path):
    def get_file(*args, **kwargs):
        raise Exception("URL fetch failure")

    monkeypatch.setattr("keras.src.utils.file_utils.get_file", get_file)
    write_file(tmp_path / "keras/models" / LAYOUTS["xception"].source.rpartition("/")[2], b"half")
    with pytest.raises(WeightsUnavailableError, match=r"weights={'xception': 'FILE'}"):
        build_network(make_recipe(CATALOGUE["xception"]))


@pytest.mark.download
@pytest.mark.parametrize("name", KERAS_HOSTED_BACKBONES)
def test_downloaded_weights_match_keras(name):
    from keras.src.backend.config import keras_home

    backbone = CATALOGUE[name]
    pixels = load_images(backbone.size)
    actual = list(Engine("openvino").load_runner(make_recipe(backbone), SILENT)(pixels))
    reference_model = build_reference_model(name)
    expected = np.asarray(reference_model(preprocess(name, pixels), training=False))
    assert_same_features(actual, expected)

    file = Path(keras_home(), "models", backbone.weights.source.rpartition("/")[2])
    assert_same_features(build_network(make_recipe(backbone, file))(pixels.astype("f4")), expected)


def test_keras_download_holds_file_lock(monkeypatch):
    def download(**options):
        with pytest.raises(Timeout), FileLock(get_cache_directory() / "keras-download.lock", blocking=False):
            pass
        raise OSError("the lock is held")

    monkeypatch.setattr(keras.applications, "Xception", download)
    with pytest.raises(WeightsUnavailableError, match="the lock is held"):
        applications._load_application(make_recipe(CATALOGUE["xception"]), None)


# These take minutes each, and have no kind of layer that the others lack.
DEEP_BACKBONES = "resnet152v2", "inception-v3", "inception-resnet-v2", "efficientnetv2-b0", "dinov2-small"


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *sorted(FAST_BACKBONES - {*DEEP_BACKBONES}),
        *(pytest.param(name, marks=pytest.mark.download) for name in DEEP_BACKBONES),
    ],
)
def test_every_family_exports_to_every_format(name, downloads, data, store, tmp_path, request):
    """Uses a small input size. The tests of the export formats cover the remaining families."""
    files = {}
    backbone = find_backbone(f"{name}@{max(CATALOGUE[name].min_size, 56)}")
    if name in KERAS_HOSTED_BACKBONES:
        file = tmp_path / "seeded.weights.h5"
        build_reference_model(name).save_weights(file)
        files[name] = file
    else:
        request.getfixturevalue("hub_reachable")
    options = {"weights": files, "formats": list(FILE_BY_FORMAT), "settings": Settings(head="ridge")}
    checks = fit(data, store, [backbone], tmp_path / "model", **options).export.checks
    assert len(checks) == 5
    assert all(check.agreement == 1 for check in checks.values())
