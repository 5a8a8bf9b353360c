"""The OpenVINO backbones of `runtime/`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from featurestore.backbones.recipe import Recipe
from featurestore.base.progress import Progress
from featurestore.base.runtimes import load_openvino
from featurestore.engines.conversion import is_model_intact, load_converted_model, read_model
from featurestore.engines.precision_check import make_int8_recipe
from featurestore.images.resize import resize_image
from featurestore.store.directory import Store
from heads.fused.artifact.runtime import ModelTop, Runtime
from heads.fused.export.formats import InferenceFunction


def find_int8_model_directory(recipe: Recipe, store: Store) -> Path | None:
    """Return the directory of the calibrated int8 model of `recipe`, or None if `store` has lost it."""
    directory = store.int8_directory / recipe.to_int8().directory_name
    return directory if is_model_intact(directory) and make_int8_recipe(recipe, directory) == recipe else None


def load_evaluated_backbone(
    cached_recipe: Recipe, export_recipe: Recipe, store: Store, progress: Progress
) -> Any:
    """Return the OpenVINO model that computed a cache, truncated if the export needs fewer blocks.

    Args:
        cached_recipe: The recipe of the cache.
        export_recipe: The same recipe, or a truncated version of it.
        store: The store that has the calibrated model, if `cached_recipe` is int8.
        progress: Receives the conversion's progress.
    """
    if not cached_recipe.quantised_model_hash:
        return load_converted_model(export_recipe, progress)
    openvino = load_openvino()
    model = read_model(store.int8_directory / cached_recipe.to_int8().directory_name)
    if export_recipe == cached_recipe:
        return model
    # The output concatenates the final embedding and the intermediate blocks' embeddings.
    _, *block_outputs = model.get_result().input_value(0).node.input_values()
    output = openvino.opset13.concat(block_outputs[: len(export_recipe.blocks)], 1)
    return openvino.Model([output], model.get_parameters())


def compile_inference_function(
    recipes: Sequence[Recipe], backbones: Sequence[Any], top: ModelTop
) -> InferenceFunction:
    """Compile the OpenVINO `backbones`, and return a function that runs them and `top` on one image."""
    runtime = Runtime(recipes, backbones, top, throughput_mode=True)

    def infer(pixels: np.ndarray) -> list[np.ndarray]:
        image = Image.fromarray(pixels[0])
        (outputs,) = runtime([{recipe.frame: resize_image(image, *recipe.frame) for recipe in recipes}])
        return [output[None] for output in outputs]

    return infer
