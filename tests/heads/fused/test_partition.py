"""A network that is cut in front of its trainable layers computes what the whole network does."""

import errno
import os
from contextlib import closing

import numpy as np
import pytest

from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from featurestore.engines.conversion import load_converted_model
from featurestore.engines.engine import Engine
from featurestore.engines.openvino_runner import OpenVinoRunner
from heads.fused import Tuning
from heads.fused.pipelines.finetune import activation_cache
from heads.fused.pipelines.finetune.activation_cache import ActivationCache
from heads.fused.pipelines.finetune.backbone import TrainableBackbone
from heads.fused.pipelines.finetune.network import unfreeze_top_layers
from heads.fused.pipelines.finetune.partition import partition_network
from tests.tiny import make_tiny_convnext, make_tiny_siglip


def generate_pixels(size, image_count=3):
    return np.random.default_rng(0).integers(0, 256, (image_count, size, size, 3), np.uint8)


def build_nested_network(*middle_layers):
    """Return a functional model around a sequential one. Both have a layer named "scale"."""
    keras = load_keras()
    layers = keras.layers
    inner = keras.Sequential(
        [
            keras.Input((8, 8, 3)),
            layers.Rescaling(0.5, name="scale"),
            layers.Conv2D(4, 3, name="first"),
            *middle_layers,
            layers.Conv2D(4, 3, name="last"),
            layers.GlobalAveragePooling2D(),
        ]
    )
    pixels = keras.Input((8, 8, 3))
    network = keras.Model(pixels, inner(layers.Rescaling(1 / 255, name="scale")(pixels), training=False))
    unfreeze_top_layers(network, Tuning(unfreeze=1))
    return network


@pytest.mark.slow
def test_nested_models_are_cut_and_keep_their_layer_names():
    network = build_nested_network()
    config = network.to_json()
    partition = partition_network(network)
    pixels = generate_pixels(8)
    actual = partition.suffix([partition.prefix([pixels])])
    np.testing.assert_array_equal(actual, network(pixels.astype("f4")))
    assert [weight.path.split("/")[-2] for weight in partition.suffix.weights] == ["last", "last"]
    assert not partition.prefix.trainable_weights
    assert network.to_json() == config


@pytest.mark.slow
def test_dropout_in_front_of_the_trainable_layers_stays_in_the_suffix():
    dropout = load_keras().layers.Dropout(0.5)
    assert dropout in partition_network(build_nested_network(dropout)).suffix.layers


@pytest.mark.slow
def test_network_without_a_frozen_kernel_is_not_cut():
    network = build_nested_network()
    unfreeze_top_layers(network, Tuning(unfreeze="all"))
    assert partition_network(network).prefix is None


@pytest.mark.slow
def test_network_with_several_rows_for_each_image_at_the_cut_is_not_cut():
    keras = load_keras()
    pixels = keras.Input((8, 8, 3))
    windows = keras.ops.reshape(keras.layers.Dense(2)(pixels), (-1, 16, 2))
    network = keras.Model(pixels, keras.ops.reshape(keras.layers.Dense(1)(windows), (-1, 64)))
    unfreeze_top_layers(network, Tuning(unfreeze=1))
    assert partition_network(network).prefix is None


@pytest.mark.slow
@pytest.mark.parametrize("make_backbone", [make_tiny_convnext, make_tiny_siglip])
def test_cached_runner_and_saved_conversion_match_the_updated_network(make_backbone, tmp_path, monkeypatch):
    monkeypatch.setenv("COCKTAIL_CACHE", str(tmp_path / "converted"))
    recipe = make_recipe(make_backbone(tmp_path))
    network = build_network(recipe)
    unfreeze_top_layers(network, Tuning())
    pixels = generate_pixels(recipe.size)
    with closing(TrainableBackbone(network, Engine("openvino"), tmp_path)) as backbone:
        assert {*map(id, backbone.partition.suffix.trainable_weights)} == {
            *map(id, network.trainable_weights)
        }
        backbone.load_prefix()
        list(backbone.compute_suffix_inputs(pixels[1:2], use_cache=True))
        for weight in network.trainable_weights:
            weight.assign(weight * 1.1)
        expected = network(pixels.astype("f4"))

        runner, _ = backbone.load_runner(recipe, SILENT)
        np.testing.assert_allclose(list(runner(pixels)), expected, rtol=1e-3, atol=1e-4)
        # Every image is now cached, so the prefix must not run.
        monkeypatch.setattr(backbone._prefix._compiled_model, "run", None)
        np.testing.assert_allclose(list(runner(pixels)), expected, rtol=1e-3, atol=1e-4)
    saved_runner = OpenVinoRunner(load_converted_model(recipe, SILENT))
    np.testing.assert_allclose(list(saved_runner(pixels)), expected, rtol=1e-3, atol=1e-4)


def test_cache_stops_growing_at_its_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(activation_cache, "_MAX_CACHE_BYTES", 2 * 10 * 4)
    rng = np.random.default_rng(0)
    rows = {key: [rng.random((2, 3), "f4"), rng.random(4, "f4")] for key in (b"a", b"b", b"c")}
    with closing(ActivationCache([(2, 3), (4,)], tmp_path)) as cache:
        for key, row in rows.items():
            cache.add(key, row)
        assert [key in cache for key in rows] == [True, True, False]
        for key in (b"b", b"a"):
            np.testing.assert_equal(cache.read(key), rows[key])
    assert not list(tmp_path.iterdir())


def test_failed_write_leaves_the_key_uncached(tmp_path, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "pwrite", raise_disk_full)
    with closing(ActivationCache([(4,)], tmp_path)) as cache:
        cache.add(b"a", [np.zeros(4, "f4")])
        assert b"a" not in cache
