"""Backbones from `keras.applications`, with weights that Keras downloads or that are in a local file."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import keras
import numpy as np
from filelock import FileLock

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import IMAGENET, KERAS_APPLICATION_PREFIX
from featurestore.backbones.trunk import Trunk
from featurestore.backbones.weights import create_download_error
from featurestore.base.directories import get_cache_directory


def build_application_trunk(x: Any, recipe: Recipe, weights_file: Path | None) -> Trunk:
    """Return the trunk of a Keras application. Its blocks are the last feature map at each resolution.

    Args:
        x: Normalised RGB input, `[N, size, size, 3]`.
        recipe: A recipe whose architecture is a Keras application.
        weights_file: A local file, or None for Keras' own download.
    """
    if "VGG" in recipe.weights.architecture:  # VGG's weights come from Caffe, which expects BGR.
        x = keras.ops.concatenate([x[..., 2:], x[..., 1:2], x[..., :1]], axis=-1)
    model = _load_application(recipe, weights_file)
    operations = model.operations
    pooling_index = max(
        index
        for index, operation in enumerate(operations)
        if isinstance(operation, keras.layers.GlobalAveragePooling2D)
    )
    final_map = operations[pooling_index].input
    outputs = [
        operation.output
        for operation in operations[:pooling_index]
        if not isinstance(operation, keras.Model | keras.layers.ZeroPadding2D)
    ]
    last_map_by_side = {y.shape[1]: y for y in outputs if len(y.shape) == 4 and 1 < y.shape[1] < recipe.size}
    last_map_by_side.pop(final_map.shape[1], None)
    *blocks, output = keras.Model(model.input, [*last_map_by_side.values(), final_map], name=model.name)(x)
    return Trunk(output, blocks, post_pooling_layers=operations[pooling_index + 1 :])


def _load_application(recipe: Recipe, weights_file: Path | None) -> Any:
    """Return the Keras application without its top, with its weights loaded."""
    application = getattr(
        keras.applications, recipe.weights.architecture.removeprefix(KERAS_APPLICATION_PREFIX)
    )
    # Without `input_shape`, Keras pads EfficientNet B1 to B7 differently from how they were trained.
    options = {"include_top": False, "pooling": "avg", "input_shape": (recipe.size, recipe.size, 3)}
    if weights_file is None:
        try:
            # Keras does not lock its download, and prints a progress bar to standard output.
            with FileLock(get_cache_directory() / "keras-download.lock"), redirect_stdout(io.StringIO()):
                return application(weights="imagenet", **options)
        except Exception as error:  # Keras raises a bare Exception when a download fails.
            raise create_download_error(recipe, error) from error
    model = application(weights=None, **options)
    # Keras only warns about some weights that are missing from a file, and leaves them random.
    # Filling all weights with NaN first reveals those.
    float_weights = [weight for weight in model.weights if weight.dtype == "float32"]
    for weight in float_weights:
        weight.assign(np.full(weight.shape, np.nan, np.float32))
    model.load_weights(str(weights_file))
    for weight in float_weights:
        if np.isnan(keras.ops.convert_to_numpy(weight)).any():
            raise ValueError(f"missing weight {weight.path}")
    for layer in model.layers:
        if isinstance(layer, keras.layers.Normalization) and layer.weights:
            _fix_variance(layer)
    return model


def _fix_variance(layer: Any) -> None:
    """Make a local copy of Keras' EfficientNet weights produce the same output as the download.

    Those files store ImageNet's standard deviation as the variance. Keras compensates with a layer that it
    adds only for `weights="imagenet"`. Squaring the stored value is equivalent.
    """
    stored_variance = keras.ops.convert_to_numpy(layer.adapt_variance)
    if np.allclose(stored_variance, IMAGENET[1], atol=1e-4):
        layer.adapt_variance.assign(stored_variance**2)
    layer.finalize_state()
