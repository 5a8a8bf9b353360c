"""The ONNX format, `model.onnx`."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_onnxruntime
from heads.fused.export.formats import FusedModel, InferenceFunction

SNIPPET = """\
import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

session = onnxruntime.InferenceSession("model.onnx")
probabilities, unfamiliar = session.run(None, {"photos": np.asarray(image)[None]})
"""

_OPSET = 17
_OPTIMISER_PASSES = "optimize_transpose", "fold_constants", "remove_identity", "remove_back_to_back"


def write(fused: FusedModel, file: Path) -> None:
    """Write `fused` as ONNX. `tf2onnx.convert` would copy the weights before each of about fifty passes."""
    load_onnxruntime()
    import tensorflow as tf
    from tf2onnx import optimizer, tf_loader, tfonnx

    logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
    frozen = fused.freeze_graph(size=None)
    input_names = [frozen.inputs[0].name]
    output_names = [tensor.name for tensor in frozen.outputs]
    with tf.Graph().as_default() as tf_graph:
        simplified = tf_loader.tf_optimize(
            input_names, output_names, _remove_xla_attributes(frozen.graph.as_graph_def(add_shapes=True))
        )
        tf.import_graph_def(simplified, name="")
    graph = tfonnx.process_tf_graph(
        tf_graph,
        opset=_OPSET,
        custom_op_handlers={"Erfc": (_convert_erfc, [])},
        input_names=input_names,
        output_names=output_names,
        tensors_to_rename=dict(zip(input_names + output_names, ("photos", *fused.output_names), strict=True)),
    )
    _expand_scalar_constants(graph)
    passes = {
        name: factory for name, factory in optimizer._get_optimizers().items() if name in _OPTIMISER_PASSES
    }
    model = optimizer.optimize_graph(graph, catch_errors=False, optimizers=passes).make_model("cocktail")
    file.write_bytes(model.SerializeToString())


def _remove_xla_attributes(graph: Any) -> Any:
    """Unmark the XLA functions around Keras' grouped convolutions, so that they are inlined and converted."""
    for element in (*graph.node, *graph.library.function):
        for attribute in {"_XlaMustCompile", "_noinline"}.intersection(element.attr):
            del element.attr[attribute]
    return graph


def _expand_scalar_constants(graph: Any) -> None:
    """Give rank 1 to scalars added to a convolution (MobileNetV3's hard sigmoid), on which tf2onnx fails."""
    for node in [node for node in graph.get_nodes() if node.type == "Add" and node.inputs[1].is_const()]:
        if node.inputs[0].type != "Transpose":
            continue
        value = node.inputs[1].get_tensor_value(False)
        if value.ndim == 0:
            vector = graph.make_const(f"{node.name}/wide", value[None])
            graph.replace_input(node, node.input[1], vector.output[0], 1)


def _convert_erfc(graph: Any, node: Any, *_: object) -> None:
    """Rewrite erfc as 1 - erf. TensorFlow's exact GELU uses erfc, for which ONNX has no operator."""
    one = graph.make_const(f"{node.name}/one", np.ones((), "f4"))
    erf = graph.make_node("Erf", node.input, shapes=node.output_shapes, dtypes=node.output_dtypes)
    node.type = "Sub"
    graph.replace_inputs(node, [one.output[0], erf.output[0]])


def load(fused: FusedModel, file: Path) -> InferenceFunction:
    """Return a function that runs `file` on ONNX Runtime."""
    session = load_onnxruntime().InferenceSession(file, providers=["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {"photos": pixels})
