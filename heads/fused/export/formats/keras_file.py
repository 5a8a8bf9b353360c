"""The Keras format, `model.keras`."""

from pathlib import Path
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_keras, load_openvino
from featurestore.engines.compiled_model import build_compile_options
from heads.fused.artifact.files import load_keras_model
from heads.fused.export.formats import FusedModel, InferenceFunction, wrap_with_lock
from heads.fused.export.network import add_ood_output

SNIPPET = """\
import keras

model = keras.saving.load_model("model.keras")
probabilities = model.predict(np.asarray(image)[None])
# To get the out-of-distribution score too:
full_model = keras.Model(model.input, model.get_layer("scores").output)
probabilities, unfamiliar = full_model.predict(np.asarray(image)[None])
"""


def write(fused: FusedModel, file: Path) -> None:
    """Write `fused` as a Keras archive."""
    fused.model.save(file)


def load(fused: FusedModel, file: Path) -> InferenceFunction:
    """Return a function that runs `file` on the Keras backend of this process."""
    keras = load_keras()
    model = add_ood_output(load_keras_model(file.parent, fused.recipes))
    if keras.backend.backend() == "openvino":
        return wrap_with_lock(_compile_for_openvino(model))
    # The model runs eagerly, because tracing takes longer than verifying a few images.
    return wrap_with_lock(lambda pixels: list(map(keras.ops.convert_to_numpy, model(pixels))))


def _compile_for_openvino(model: Any) -> InferenceFunction:
    """Compile `model` once. Keras' `predict` compiles for each image size, and may use 16 bits."""
    openvino = load_openvino()
    parameter = openvino.opset13.parameter([1, -1, -1, 3], np.uint8)
    outputs = model(load_keras().ops.convert_to_tensor(parameter.output(0)))
    graph = openvino.Model([tensor.output for tensor in outputs], [parameter])
    compiled = openvino.Core().compile_model(graph, "CPU", build_compile_options(optimise_throughput=False))
    return lambda pixels: compiled(pixels).to_tuple()
