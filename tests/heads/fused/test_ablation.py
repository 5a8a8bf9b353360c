import numpy as np
import pytest

from featurestore.backbones.network import build_network, build_openvino_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.runtimes import load_keras, load_openvino, trace_function
from featurestore.engines.openvino_runner import OpenVinoRunner
from heads.fused.inference.ablation import (
    AblationRunner,
    NoSpatialPoolingError,
    compute_position_contributions,
)
from tests.tiny import make_tiny_convnext, make_tiny_resnet, make_tiny_siglip, quantise_on_images

BACKBONE_FACTORIES = {
    "resnet": lambda directory: make_tiny_resnet(directory, "a", 32),
    "convnext": make_tiny_convnext,
    "siglip": make_tiny_siglip,
}
IMAGES = np.random.default_rng(0).integers(0, 256, (4, 32, 32, 3), "u1")


def convert_network(network):
    """Convert `network` in the same way as a fine-tuned or registered model."""
    openvino = load_openvino()
    ops = load_keras().ops
    model = openvino.convert_model(
        trace_function(lambda x: {"features": network(ops.cast(x, "float32"))}, 32)
    )
    return openvino.Model([model.output("features").node], model.get_parameters())


@pytest.mark.slow
@pytest.mark.parametrize("name", BACKBONE_FACTORIES)
def test_built_converted_and_quantised_graphs_give_equal_ablations(name, tmp_path):
    recipe = make_recipe(BACKBONE_FACTORIES[name](tmp_path))
    model = build_openvino_network(recipe)
    models = model, convert_network(build_network(recipe)), quantise_on_images(model, IMAGES)
    changes = []
    for variant in models:
        (expected,) = OpenVinoRunner(variant, optimise_throughput=False)(IMAGES[:1])
        features, ablated = AblationRunner(variant, "f32", False)(IMAGES[0])
        np.testing.assert_allclose(features, expected, atol=1e-4)
        changes.append((ablated - features).ravel())
    np.testing.assert_allclose(changes[1], changes[0], atol=1e-4)
    assert np.corrcoef(changes[2], changes[0])[0, 1] > 0.95


def test_ablation_equals_pooling_remaining_positions():
    keras = load_keras()
    pixels = keras.Input((32, 32, 3))
    grid = keras.layers.Conv2D(6, 8, 8, kernel_initializer=keras.initializers.RandomNormal(seed=0))(pixels)
    norm = keras.layers.LayerNormalization()
    network = keras.Model(pixels, norm(keras.layers.GlobalAveragePooling2D()(grid)))
    positions = np.asarray(keras.Model(pixels, grid)(IMAGES[:1].astype("f4"))).reshape(16, 6)
    expected = norm(np.array([np.delete(positions, n, axis=0).mean(axis=0) for n in range(16)]))
    _, ablated = AblationRunner(convert_network(network), "f32", False)(IMAGES[0])
    np.testing.assert_allclose(ablated.reshape(16, 6), expected, atol=1e-4)
    with pytest.raises(NoSpatialPoolingError):
        AblationRunner(convert_network(keras.Model(pixels, keras.layers.Flatten()(grid))), "f32", False)


def test_sink_has_zero_contribution_but_small_object_does_not():
    values = np.random.default_rng(0).normal(size=(49, 32))
    values[[0, 24, 25, 31, 32]] *= 20
    assert np.flatnonzero(~compute_position_contributions(values).any(axis=1)).tolist() == [0]
