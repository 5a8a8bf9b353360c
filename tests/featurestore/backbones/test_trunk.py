"""A trunk exposes its feature maps and inner blocks, separately from its pooling."""

from dataclasses import replace

import numpy as np
import pytest

from featurestore import CATALOGUE
from featurestore.backbones import applications, keras_ops
from featurestore.backbones.names import find_backbone
from featurestore.backbones.network import build_trunk
from featurestore.backbones.recipe import make_recipe
from featurestore.backbones.trunk import compute_external_width
from featurestore.backbones.weights import locate_weights
from featurestore.base.runtimes import load_keras, load_keras_hub

pytestmark = pytest.mark.slow

keras = load_keras()


@pytest.mark.parametrize(
    ("name", "block_count"), [("resnet18@64", 8), ("efficientnet-b0@64", 16), ("dinov2-small@42", 12)]
)
def test_features_end_with_mean_of_feature_map(name, block_count, hub_reachable):
    recipe = make_recipe(find_backbone(name))
    pixels = keras.Input((recipe.size, recipe.size, 3))
    trunk = build_trunk(pixels, recipe, locate_weights(recipe), keras_ops)
    outputs = [
        *map(trunk.pool_output, (recipe.pooling, "average")),
        *map(trunk.to_feature_map, (trunk.output, *trunk.block_outputs)),
    ]
    image = np.random.default_rng(0).uniform(0, 255, (1, *pixels.shape[1:])).astype("f4")
    features, average, last, *inner = map(np.asarray, keras.Model(pixels, outputs)(image))
    np.testing.assert_allclose(average, last.mean(axis=(1, 2)), atol=1e-5)
    np.testing.assert_array_equal(features[:, -last.shape[3] :], average)
    assert (features.shape[1], len(inner), inner[-1].shape[:3]) == (recipe.width, block_count, last.shape[:3])


@pytest.mark.parametrize(("name", "post_pooling_count"), [("MobileNetV3Small", 0), ("ConvNeXtTiny", 1)])
def test_keras_application_has_feature_map_at_each_resolution(name, post_pooling_count, monkeypatch):
    model = getattr(keras.applications, name)(
        include_top=False, weights=None, pooling="avg", input_shape=(64, 64, 3)
    )
    monkeypatch.setattr(applications, "_load_application", lambda *_: model)
    trunk = build_trunk(
        keras.Input((64, 64, 3)), replace(make_recipe(CATALOGUE["xception"]), size=64), None, keras_ops
    )
    assert [x.shape[1] for x in (*trunk.block_outputs, trunk.output)][-4:] == [16, 8, 4, 2]
    assert len(trunk.post_pooling_layers) == post_pooling_count


def test_prefix_tokens_are_inferred_from_patch_size_when_token_count_is_square():
    vit = load_keras_hub().models.ViTBackbone(
        image_shape=(32, 32, 3), patch_size=(16, 16), num_layers=1, num_heads=2, hidden_dim=8, mlp_dim=16
    )
    tokens = keras.layers.ZeroPadding1D((4, 0))(vit.output)  # Simulates four register tokens.
    registers = keras.Model(vit.input, tokens)
    registers.patch_size = vit.patch_size
    assert (tokens.shape[1], compute_external_width(registers, 32), compute_external_width(vit, 32)) == (
        9,
        16,
        16,
    )
