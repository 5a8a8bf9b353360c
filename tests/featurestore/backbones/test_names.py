"""Backbones from outside the catalogue, and at other sizes."""

import json

import h5py
import numpy as np
import pytest
from PIL import Image

from featurestore import CATALOGUE, extract_features, read_features, register_backbone
from featurestore.backbones.names import find_backbone, get_cache_name, resolve_recipes
from featurestore.base.errors import BackboneError
from featurestore.base.runtimes import load_keras, load_keras_hub
from featurestore.images.resize import resize_image
from heads import Settings
from heads.fused import Classifier, fit
from tests.samples import write_file
from tests.tiny import make_tiny_resnet

keras = load_keras()
RIDGE = Settings(head="ridge")


@pytest.fixture(autouse=True)
def restore_catalogue():
    before = dict(CATALOGUE)
    yield
    CATALOGUE.clear()
    CATALOGUE.update(before)


def load_pixels(data, features, size):
    return np.stack([resize_image(Image.open(data / image.path), size) for image in features.photos]).astype(
        "f4"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("xception@299", "xception"),
        ("xception @ 200px", "xception@200"),
        ("hf://timm/resnet18.a1_in1k", "timm--resnet18.a1_in1k"),
        ("hf://timm/resnet18.a1_in1k/@96", "timm--resnet18.a1_in1k@96"),
        ("../my models/a:b", "folder--a-b"),
    ],
)
def test_cache_name_is_normalised(name, expected):
    assert get_cache_name(name) == expected


@pytest.mark.slow
def test_non_default_size_has_separate_cache_and_exports(data, store, tmp_path):
    CATALOGUE["tiny"] = make_tiny_resnet(tmp_path, "tiny", 32)
    result = fit(data, store, ["tiny", "tiny@48"], tmp_path / "model", settings=Settings(together=True))
    features = read_features(store)
    assert {name: origin.recipe.size for name, origin in features.origins.items()} == {
        "tiny": 32,
        "tiny@48": 48,
    }
    assert np.abs(features.arrays["tiny"] - features.arrays["tiny@48"]).max() > 0.01
    assert result.export.check.agreement == 1
    assert Classifier(tmp_path / "model", engine="keras").predict(data / "red/0.png")[0].label == "red"


def test_weights_file_applies_to_every_size(tmp_path):
    file = write_file(tmp_path / "x.h5", b"weights")
    (recipe,), _ = resolve_recipes(["xception@200"], {"xception": file})
    assert (recipe.size, recipe.weights.source) == (200, str(file))


def build_custom_model(size=16):
    keras.utils.set_random_seed(0)
    return keras.Sequential([keras.Input((size, size, 3)), keras.layers.Conv2D(5, 3, activation="relu")])


@pytest.mark.slow
def test_registered_model_matches_keras_and_exports(data, store, tmp_path):
    model = build_custom_model()
    first = register_backbone("mine", model, mean=(0.1, 0.2, 0.3), std=0.5)
    assert fit(data, store, ["mine"], tmp_path / "model", settings=RIDGE).export.check.agreement == 1
    features = read_features(store)
    expected = (
        model((load_pixels(data, features, 16) / 255 - [0.1, 0.2, 0.3]) / 0.5).numpy().mean(axis=(1, 2))
    )
    np.testing.assert_allclose(features.arrays["mine"], expected, atol=1e-5)
    assert register_backbone("mine", build_custom_model(), mean=(0.1, 0.2, 0.3), std=0.5) == first


@pytest.mark.parametrize(
    ("name", "size", "std", "message"),
    [
        ("xception", 16, 1, "Invalid backbone name"),
        ("../up", 16, 1, "Invalid backbone name"),
        ("a", None, 1, "size="),
        ("a", 16, 0, "std"),
    ],
)
def test_invalid_registration_is_rejected(name, size, std, message):
    with pytest.raises(BackboneError, match=message):
        register_backbone(name, build_custom_model(size), mean=0, std=std)


@pytest.fixture
def preset(tmp_path):
    """Return a KerasHub preset directory and its backbone."""
    keras.utils.set_random_seed(0)
    backbone = load_keras_hub().models.ViTBackbone(
        image_shape=(32, 32, 3), patch_size=(16, 16), num_layers=1, num_heads=2, hidden_dim=8, mlp_dim=16
    )
    backbone.save_to_preset(tmp_path / "vit")
    return tmp_path / "vit", backbone


@pytest.mark.slow
def test_preset_directory_uses_its_configured_normalisation(preset, data, store, tmp_path):
    directory, backbone = preset
    with pytest.raises(BackboneError, match="pixel normalisation"):
        find_backbone(str(directory))
    converter = load_keras_hub().layers.ImageConverter((32, 32), scale=[0.01, 0.02, 0.03], offset=-1.0)
    converter.save_to_preset(directory)
    result = fit(data, store, [str(directory)], tmp_path / "model", settings=RIDGE, formats=["keras", "onnx"])
    features = read_features(store, [str(directory)])
    tokens = np.asarray(backbone(converter(load_pixels(data, features, 32))))
    expected = np.hstack([tokens[:, 0], tokens[:, 1:].mean(axis=1)])
    np.testing.assert_allclose(features.arrays["folder--vit"], expected, atol=1e-4)
    assert result.export.check.agreement == 1
    assert "has KerasHub's layers" in (tmp_path / "model/model-card.md").read_text()
    assert next(Classifier(tmp_path / "model").explain(data / "red/0.png")).heat.max() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "mean", "std"),
    [
        ({"image_mean": [0.1, 0.2, 0.3], "image_std": 0.5}, (0.1, 0.2, 0.3), 0.5),
        ({"image_mean": 127.5, "image_std": 127.5, "do_rescale": False}, (0.5,) * 3, 0.5),
        ({"do_normalize": False}, (0,) * 3, 1),
    ],
)
def test_transformers_normalisation_is_parsed(config, mean, std, preset):
    write_file(preset[0] / "preprocessor_config.json", json.dumps(config | {"size": {"height": 32}}).encode())
    actual = find_backbone(str(preset[0]))
    assert (actual.size, actual.width, *actual.weights.mean, actual.weights.std[0]) == pytest.approx(
        (32, 16, *mean, std)
    )


@pytest.mark.slow
def test_hub_preset_matches_timm(shared, hub_reachable, tmp_path):
    for i in range(3):
        write_file(
            tmp_path / f"data/{i}/photo.png", (shared / f"reference/photos/photo{i}-224.png").read_bytes()
        )
    extract_features(tmp_path / "data", tmp_path / "store", ["hf://timm/resnet18.a1_in1k"])
    with h5py.File(shared / "reference/features.h5") as h5:
        expected = h5["timm/resnet18.a1_in1k"][:]
    actual = read_features(tmp_path / "store").arrays["timm--resnet18.a1_in1k"]
    np.testing.assert_allclose(actual, expected, atol=1e-4)
