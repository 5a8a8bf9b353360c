"""Builds a recipe's network, including input normalisation, for the engines and the fused model."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.custom_model import load_custom_model
from featurestore.backbones.presets import load_preset_model
from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import CUSTOM_MODEL, KERAS_APPLICATION_PREFIX, KERAS_HUB
from featurestore.backbones.trunk import Trunk, build_external_trunk
from featurestore.backbones.weights import locate_weights
from featurestore.base.errors import BackboneError, CocktailError, get_first_line
from featurestore.base.runtimes import load_openvino, use_keras_defaults


def build_network(recipe: Recipe, dtype_policy: str = "float32") -> Any:
    """Return a frozen Keras model of built-in layers, from RGB `[N, size, size, 3]` to `[N, width]`.

    The input values range from 0 to 255.
    """
    weights_path = locate_weights(recipe)
    with use_keras_defaults(dtype_policy) as keras:
        from featurestore.backbones import keras_ops

        pixels = keras.Input((recipe.size, recipe.size, 3))
        features = _build_features(pixels, recipe, weights_path, keras_ops)
        network = keras.Model(pixels, features, name=recipe.layer_name)
    # This also makes batch normalisation use its stored statistics, even with `training=True`.
    network.trainable = False
    return network


def build_openvino_network(recipe: Recipe) -> Any:
    """Return an OpenVINO model from uint8 `[1, size, size, 3]` to `[1, width]`.

    `recipe.weights.is_checkpoint` must be true.
    """
    from featurestore.backbones import openvino_ops

    pixels = openvino_ops.ops.parameter([1, recipe.size, recipe.size, 3], np.uint8)
    float_pixels = openvino_ops.ops.convert(pixels, "f32")
    features = _build_features(float_pixels, recipe, locate_weights(recipe), openvino_ops)
    return load_openvino().Model([features], [pixels])


def _build_features(pixels: Any, recipe: Recipe, weights_path: Path | None, ops: ModuleType) -> Any:
    """Return the embedding tensor, `[N, width]`. Raise `BackboneError` if the weights do not fit."""
    try:
        trunk = build_trunk(pixels, recipe, weights_path, ops)
        if recipe.weights.architecture == CUSTOM_MODEL:
            features = trunk.pool_output(
                "by-shape"
            )  # A fine-tuned network's output already includes its blocks.
        else:
            features = trunk.build_embedding(recipe.pooling, recipe.blocks)
        if features.shape[1] != recipe.width:
            raise ValueError(f"expected {recipe.width} features, got {features.shape[1]}")
    except CocktailError:
        raise
    except Exception as error:  # An external file can make Keras, HDF5 or safetensors raise any exception.
        raise BackboneError(
            f"{recipe.weights.source} has no valid weights for {recipe.backbone} ({get_first_line(error)}). "
            "Pass a complete file of that architecture; for Keras files, one without the top."
        ) from error
    return features


def build_trunk(pixels: Any, recipe: Recipe, weights_path: Path | None, ops: ModuleType) -> Trunk:
    """Normalise `pixels`, and apply the backbone up to its pooling.

    Args:
        pixels: A float tensor of `ops`' framework, `[N, size, size, 3]`, with RGB values from 0 to 255.
        recipe: The backbone to build.
        weights_path: The result of `locate_weights`.
        ops: `keras_ops` or `openvino_ops`.
    """
    weights = recipe.weights
    scales = [1 / (255 * std) for std in weights.std]
    offsets = [-mean / std for mean, std in zip(weights.mean, weights.std, strict=True)]
    x = ops.rescale(pixels, scales, offsets)
    if weights_path is None or weights.architecture.startswith(KERAS_APPLICATION_PREFIX):
        from featurestore.backbones.applications import build_application_trunk

        return build_application_trunk(x, recipe, weights_path)
    if weights.architecture == KERAS_HUB:
        return build_external_trunk(load_preset_model(weights_path, recipe.size), x)
    if weights.architecture == CUSTOM_MODEL:
        return build_external_trunk(load_custom_model(weights_path), x)
    checkpoint = Checkpoint(weights_path, ops)
    # `architecture` is stored in recipes, so these modules must keep their names.
    architecture_module = importlib.import_module(f"{__package__}.architectures.{weights.architecture}")
    trunk: Trunk = architecture_module.build(x, checkpoint)
    checkpoint.check_all_used()
    return trunk
