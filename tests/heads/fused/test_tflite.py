"""The TFLite writer, compared with TensorFlow's converter on a graph whose weights are all constants."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import make_recipe
from featurestore.base.runtimes import load_keras
from heads.fused.artifact.metadata import SCORES_LAYER
from heads.fused.export.formats import FusedModel, tflite_file
from tests.tiny import A, make_tiny_convnext, make_tiny_resnet, make_tiny_siglip

pytestmark = pytest.mark.slow

SIZE = 32


def rescale_pixels(x):
    return load_keras().layers.Rescaling([0.004, 0.005, 0.006], offset=[-0.4, -0.5, -0.6])(x)


def apply_fusable_layers(x, _directory):
    layers = load_keras().layers
    x = layers.ReLU()(
        layers.BatchNormalization()(layers.Conv2D(64, 3, strides=4, use_bias=False)(rescale_pixels(x)))
    )
    x = layers.ReLU(6)(layers.BatchNormalization()(layers.Conv2D(64, 3, padding="same")(x)))
    x = x + layers.Rescaling(-0.17)(layers.Conv2D(64, 1)(x))
    x = layers.BatchNormalization()(layers.SeparableConv2D(64, 3, use_bias=False)(x))
    x = layers.Conv2D(64, 3, dilation_rate=2, padding="same")(x)
    x = layers.Conv2D(64, 3, groups=2)(x)
    x = layers.Reshape((16, 32))(layers.Dense(32, activation="gelu")(x))
    x = layers.MultiHeadAttention(2, 32)(x, x)
    return layers.Dense(32)(layers.Dense(32, activation="relu")(x[:, 0])) * 0.3


def apply_unfusable_layers(x, _directory):
    layers = load_keras().layers
    x = layers.BatchNormalization()(layers.Conv2D(32, 4, strides=8, activation="relu")(rescale_pixels(x)))
    x = layers.Conv2D(32, 1)(x)
    x = layers.BatchNormalization()(x) + x  # The convolution has two consumers.
    x = layers.Conv2D(4, 3, padding="same")(x)
    x = x * np.arange(4, dtype="f4").reshape(4, 1)  # One factor for each column, as many as the channels.
    x = layers.Dense(64, activation="relu")(layers.Flatten()(x))
    shared_layer = layers.Dense(64, activation="tanh")
    return shared_layer(shared_layer(x))


def apply_backbone(make_backbone):
    return lambda x, directory: build_network(make_recipe(make_backbone(directory)))(x)


NETWORKS = {
    "fusable": apply_fusable_layers,
    "unfusable": apply_unfusable_layers,
    "resnet": apply_backbone(lambda directory: make_tiny_resnet(directory, "resnet", SIZE)),
    "convnext": apply_backbone(make_tiny_convnext),
    "siglip": apply_backbone(make_tiny_siglip),
}


def build_fused_model(apply_network, directory, int8=False):
    keras = load_keras()
    keras.utils.set_random_seed(0)
    pixels = keras.Input((SIZE, SIZE, 3), dtype="uint8")
    embedding = apply_network(keras.ops.cast(pixels, "float32"), directory)
    outputs = keras.layers.Identity(name=SCORES_LAYER)([embedding, keras.ops.max(embedding, axis=1)])
    model = keras.Model(pixels, outputs[0])
    rng = np.random.default_rng(0)
    for weight in model.weights:
        if weight.name in ("bias", "gamma", "beta", "moving_mean"):
            weight.assign(rng.normal(0, 0.5, weight.shape))
    return FusedModel(model, [replace(make_recipe(A), size=SIZE)], int8)


def convert_frozen_graph(fused):
    import tensorflow as tf

    converter = tf.lite.TFLiteConverter.from_concrete_functions([fused.freeze_graph(SIZE)])
    converter.optimizations = [tf.lite.Optimize.DEFAULT] if fused.int8 else []
    return converter.convert()


def run_model(content):
    from ai_edge_litert.interpreter import Interpreter

    pixels = np.random.default_rng(0).integers(0, 256, (3, SIZE, SIZE, 3), np.uint8)
    interpreter = Interpreter(model_content=content)
    (input_details,) = interpreter.get_input_details()
    interpreter.resize_tensor_input(input_details["index"], pixels.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(input_details["index"], pixels)
    interpreter.invoke()
    return np.column_stack(
        [interpreter.get_tensor(details["index"]) for details in interpreter.get_output_details()]
    )


def read_model(content):
    from ai_edge_litert.tools import flatbuffer_utils

    return flatbuffer_utils.read_model_from_bytearray(content)


def count_operators(model):
    """Count the operators by name, version, input types and fused activation."""
    from ai_edge_litert.tools import flatbuffer_utils

    (graph,) = model.subgraphs
    return Counter(
        (
            flatbuffer_utils.opcode_to_name(model, operator.opcodeIndex),
            model.operatorCodes[operator.opcodeIndex].version,
            tuple(graph.tensors[index].type for index in operator.inputs if index >= 0),
            getattr(operator.builtinOptions, "fusedActivationFunction", None),
        )
        for operator in graph.operators
    )


def get_runtime_version(model):
    (entry,) = [entry for entry in model.metadata if entry.name == b"min_runtime_version"]
    return bytes(model.buffers[entry.buffer].data)


def count_constant_bytes(model):
    return sum(len(buffer.data) for buffer in model.buffers if buffer.data is not None)


@pytest.mark.parametrize("int8", [False, True], ids=["float", "int8"])
@pytest.mark.parametrize("network", NETWORKS)
def test_file_matches_the_conversion_of_the_frozen_graph(network, int8, tmp_path):
    fused = build_fused_model(NETWORKS[network], tmp_path, int8)
    tflite_file.write(fused, tmp_path / "model.tflite")
    actual_content = (tmp_path / "model.tflite").read_bytes()
    expected_content = convert_frozen_graph(fused)
    expected_outputs = run_model(expected_content)
    # In int8, a rounding difference in one weight can move an activation to the next quantisation level.
    tolerance = (5e-3 if int8 else 1e-5) * np.abs(expected_outputs).max()
    np.testing.assert_allclose(run_model(actual_content), expected_outputs, atol=tolerance)
    actual = read_model(actual_content)
    expected = read_model(expected_content)
    assert count_operators(actual) == count_operators(expected)
    assert get_runtime_version(actual) == get_runtime_version(expected)
    assert count_constant_bytes(actual) <= count_constant_bytes(expected) + 1024


@pytest.mark.parametrize("int8", [False, True], ids=["float", "int8"])
def test_converter_does_not_receive_the_kernels(int8, tmp_path, monkeypatch):
    from ai_edge_litert.tools import flatbuffer_utils

    converted_sizes = []

    def record_size(content, read=flatbuffer_utils.read_model_from_bytearray):
        model = read(content)
        converted_sizes.append(count_constant_bytes(model))
        return model

    fused = build_fused_model(apply_fusable_layers, tmp_path, int8)
    monkeypatch.setattr(flatbuffer_utils, "read_model_from_bytearray", record_size)
    tflite_file.write(fused, tmp_path / "model.tflite")
    (converted_size,) = converted_sizes
    assert converted_size < 0.1 * (tmp_path / "model.tflite").stat().st_size


def test_kernel_of_any_other_operator_is_stored_as_a_constant(tmp_path):
    def apply_kernel_per_row(x, _directory):
        layers = load_keras().layers
        rows = layers.Reshape((SIZE, SIZE * 3))(rescale_pixels(x))
        return layers.Flatten()(layers.EinsumDense("abc,bcd->abd", (SIZE, 4))(rows))

    fused = build_fused_model(apply_kernel_per_row, tmp_path)
    tflite_file.write(fused, tmp_path / "model.tflite")
    actual = run_model((tmp_path / "model.tflite").read_bytes())
    np.testing.assert_allclose(actual, run_model(convert_frozen_graph(fused)), atol=1e-5)
