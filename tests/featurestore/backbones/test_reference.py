"""Real weights from Hugging Face against the features that timm and transformers give."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

from featurestore import CATALOGUE, extract_features, read_features
from featurestore.backbones.names import find_backbone
from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.engines.engine import Engine
from featurestore.images.resize import resize_image
from tests.samples import write_file

# The first and last three features that transformers or timm gives for grace-hopper.jpg.
EXPECTED_FEATURES = {
    "convnext-tiny-22k": [-0.4943, -0.1121, 0.7081, -1.0344, 0.2675, 0.0897],
    "siglip2-base": [-0.4653, -0.3037, 0.0007, -0.2517, 0.2913, 0.5334],
    "siglip2-base@96": [-0.0337, -0.2618, 0.1172, 0.1317, 0.5909, 0.9993],
}
EXPECTED_LARGE_MODEL_FEATURES = {
    "dinov2-base": [-0.2324, -0.0885, -0.7690, 0.1079, -1.2937, -0.4488],
    "dinov2-large": [-1.3950, -0.2950, 0.2085, -0.6293, -0.8299, -0.7864],
    "siglip2-large": [0.4836, 0.1855, -0.2866, -0.5560, -0.0681, -0.4318],
}
HUB_BACKBONES = [
    n
    for n, b in CATALOGUE.items()
    if b.weights.source.startswith("hf://") and n not in EXPECTED_FEATURES | EXPECTED_LARGE_MODEL_FEATURES
]
PORTRAIT = Path(__file__).parents[2] / "images/grace-hopper.jpg"


@pytest.mark.slow
@pytest.mark.parametrize("name", HUB_BACKBONES)
def test_both_engines_match_reference_features(name, shared, hub_reachable, tmp_path):
    backbone = CATALOGUE[name]
    with h5py.File(shared / "reference/features.h5") as h5:
        expected = h5[backbone.weights.source.removeprefix("hf://").partition("@")[0]][:]
    files = [shared / f"reference/photos/photo{i}-{backbone.size}.png" for i in range(3)]
    for i, file in enumerate(files):
        write_file(tmp_path / f"data/{i}/photo.png", file.read_bytes())

    extract_features(tmp_path / "data", tmp_path / "store", [name], engine="openvino")
    pixels = np.stack([Image.open(file).convert("RGB") for file in files]).astype("f4")
    keras_features = build_network(make_recipe(backbone))(pixels)

    for actual in (read_features(tmp_path / "store").arrays[name], np.asarray(keras_features)):
        assert (np.linalg.norm(actual - expected, axis=1) / np.linalg.norm(expected, axis=1)).max() < 1e-4


@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(name, marks=pytest.mark.slow) for name in EXPECTED_FEATURES),
        *(pytest.param(n, marks=pytest.mark.download) for n in EXPECTED_LARGE_MODEL_FEATURES),
    ],
)
@pytest.mark.parametrize("engine", ["openvino", "keras"])
def test_first_and_last_features_match_reference_library(engine, name, hub_reachable):
    recipe = make_recipe(find_backbone(name))
    (actual,) = Engine(engine).load_runner(recipe, SILENT)(
        [resize_image(Image.open(PORTRAIT).convert("RGB"), recipe.size)]
    )
    actual = actual[: recipe.block_offsets[1]]
    assert [*actual[:3], *actual[-3:]] == pytest.approx(
        (EXPECTED_FEATURES | EXPECTED_LARGE_MODEL_FEATURES)[name],
        abs=1e-4 if name in EXPECTED_FEATURES else 5e-4,
    )
