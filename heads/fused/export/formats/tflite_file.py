"""The TFLite format, `model.tflite`, using built-in operators only."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from featurestore.base.cores import count_usable_cores
from featurestore.base.runtimes import load_keras
from featurestore.images.resize import resize_image
from heads.fused.export.formats import FusedModel, InferenceFunction, wrap_with_lock
from heads.fused.export.network import add_ood_output

SNIPPET = """\
from ai_edge_litert.interpreter import Interpreter

run = Interpreter("model.tflite").get_signature_runner()
size = run.get_input_details()["photos"]["shape_signature"][1]
if size > 0:
    image = image.resize((size, size), Image.Resampling.BICUBIC)
outputs = run(photos=np.asarray(image)[None])
probabilities, unfamiliar = outputs["probabilities"], outputs["unfamiliar"]
"""

_MIN_KERNEL_ELEMENT_COUNT = 1024  # The converter's own threshold for quantising a kernel.
_GRAPH_BYTES = 2**24  # Room for operators, names and quantisation scales. The buffer grows if they need more.


def get_fixed_input_size(fused: FusedModel) -> int | None:
    """Return the fixed input height and width, or None if the input size is dynamic.

    Mobile accelerators need a fixed size. It is only used if all backbones take the same squashed input,
    because resizing a second time would blur the image.
    """
    (size, framing), *other_frames = {recipe.frame for recipe in fused.recipes}
    return None if other_frames or framing != "squash" else size


def write(fused: FusedModel, file: Path) -> None:
    """Write `fused` as TFLite, with dynamic-range quantisation if int8 is requested."""
    from ai_edge_litert import schema_py_generated as schema

    from heads.fused.export.formats.tflite_kernels import embed_kernels

    keras_model = add_ood_output(fused.model)
    kernels = _list_large_kernels(keras_model)
    model = _convert_with_kernel_inputs(keras_model, kernels, get_fixed_input_size(fused), fused.int8)
    (graph,) = model.subgraphs
    # These arrays share the variables' memory, whereas `Variable.numpy` returns a copy.
    kernel_values = [np.asarray(kernel.value.read_value()) for kernel in kernels]
    embed_kernels(model, dict(zip(graph.inputs[1:], kernel_values, strict=True)), fused.int8)
    max_size = max(recipe.size for recipe in fused.recipes)
    # The input's shape until a caller resizes it, which would otherwise be 1 × 1.
    graph.tensors[graph.inputs[0]].shape = [1, max_size, max_size, 3]

    def name_tensor(name: str, index: int) -> Any:
        graph.tensors[index].name = name
        return schema.TensorMapT(name=name, tensorIndex=index)

    inputs = [name_tensor("photos", *graph.inputs)]
    outputs = list(map(name_tensor, fused.output_names, graph.outputs))
    model.signatureDefs = [
        schema.SignatureDefT(inputs=inputs, outputs=outputs, signatureKey="serving_default")
    ]
    file.write_bytes(_serialise_model(model))


def _list_large_kernels(keras_model: Any) -> list[Any]:
    """Return the variables of `keras_model` to keep out of the converter: nearly all of its weights."""
    keras = load_keras()
    layers = keras.layers
    kernels = []
    for layer in keras_model._flatten_layers():
        if isinstance(layer, layers.Conv2D | layers.Dense | layers.EinsumDense) and layer.built:
            kernels.append(layer.kernel)
        elif isinstance(layer, layers.SeparableConv2D) and layer.built:
            kernels.append(layer.pointwise_kernel)
    # The kernel of a layer with LoRA is a computed tensor.
    variables = [kernel for kernel in kernels if isinstance(kernel, keras.Variable)]
    return [
        variable
        for variable in variables
        if variable.dtype == "float32" and math.prod(variable.shape) >= _MIN_KERNEL_ELEMENT_COUNT
    ]


def _convert_with_kernel_inputs(
    keras_model: Any, kernels: Sequence[Any], size: int | None, int8: bool
) -> Any:
    """Return `keras_model` as a `schema.ModelT` whose inputs are the images and then `kernels`."""
    import tensorflow as tf
    from absl import logging
    from ai_edge_litert.tools import flatbuffer_utils

    def call_model(pixels: Any, *kernel_values: Any) -> Any:
        with load_keras().StatelessScope(list(zip(kernels, kernel_values, strict=True))):
            return keras_model(pixels)

    function = tf.function(call_model, autograph=False).get_concrete_function(
        tf.TensorSpec((None, size, size, 3), tf.uint8), *(tf.TensorSpec(kernel.shape) for kernel in kernels)
    )
    logging.set_verbosity(logging.ERROR)
    # Passing the model as well would add a signature, but also swap the outputs and lose the weights.
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    converter.optimizations = [tf.lite.Optimize.DEFAULT] if int8 else []
    return flatbuffer_utils.read_model_from_bytearray(converter.convert())


def _serialise_model(model: Any) -> memoryview:
    """Return `model` as a flatbuffer. `flatbuffer_utils` would grow its buffer by doubling, and copy it."""
    import flatbuffers

    data_bytes = sum(len(buffer.data) for buffer in model.buffers if buffer.data is not None)
    builder = flatbuffers.Builder(min(data_bytes + _GRAPH_BYTES, flatbuffers.Builder.MAX_BUFFER_SIZE))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return memoryview(builder.Bytes)[builder.Head() :]


def load(fused: FusedModel, file: Path) -> InferenceFunction:
    """Return a function that runs `file` on LiteRT, resizing the image if the input size is fixed."""
    from ai_edge_litert.interpreter import Interpreter

    runner = Interpreter(str(file), num_threads=count_usable_cores()).get_signature_runner()
    size = int(runner.get_input_details()["photos"]["shape_signature"][1])

    def infer(pixels: np.ndarray) -> list[np.ndarray]:
        if size > 0:
            pixels = resize_image(Image.fromarray(pixels[0]), size)[None]
        outputs = runner(photos=pixels)
        return [outputs[name] for name in fused.output_names]

    return wrap_with_lock(infer)
