"""Detects the CPU's 16-bit and int8 support by running probe models, because its flags can be overridden."""

import functools
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_openvino

MAX_INT8_WEIGHT = 127
_MAX_WEIGHT_WITHOUT_VNNI = 63
_PROBE_SIZE = 64


def _run_probe_matmul(weights: Any, precision: str) -> np.ndarray:
    """Return the product of `weights` and a matrix that is filled with the highest 8-bit level."""
    openvino = load_openvino()
    ops = openvino.opset13
    parameter = ops.parameter([_PROBE_SIZE, _PROBE_SIZE], np.float32)
    bounds = [ops.constant(np.float32(bound)) for bound in (0, 255, 0, 255 / 128)]
    quantised = ops.fake_quantize(parameter, *bounds, 256)
    model = openvino.Model([ops.matmul(quantised, weights, False, True)], [parameter])
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": precision})
    return compiled(np.full((_PROBE_SIZE, _PROBE_SIZE), 255, "f4"))[0]


@functools.cache
def detect_half_precision() -> str | None:
    """Return the 16-bit precision that this CPU supports in hardware: "bf16", "f16" or None."""
    capabilities = load_openvino().Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    if "BF16" in capabilities:
        precision = "bf16"
    elif "FP16" in capabilities:
        precision = "f16"
    else:
        return None
    try:
        _run_probe_matmul(np.eye(_PROBE_SIZE, dtype="f4") + 1, precision)
    except RuntimeError:  # OpenVINO reports 16-bit support even if ONEDNN_MAX_CPU_ISA disables it.
        return None
    return precision


@functools.cache
def detect_max_int8_weight() -> int:
    """Return the largest int8 weight that this CPU multiplies correctly.

    Without VNNI, x86 adds pairs of products in 16 bits, which can saturate.
    """
    ops = load_openvino().opset13
    int8_weights = ops.constant(np.full((_PROBE_SIZE, _PROBE_SIZE), MAX_INT8_WEIGHT, np.int8))
    scales = np.full((_PROBE_SIZE, 1), 1 / MAX_INT8_WEIGHT, "f4")
    product = _run_probe_matmul(ops.multiply(ops.convert(int8_weights, np.float32), scales), "f32")
    is_correct = np.allclose(product, _PROBE_SIZE * 255 / 128, rtol=0.01)
    return MAX_INT8_WEIGHT if is_correct else _MAX_WEIGHT_WITHOUT_VNNI


def _find_int8_conversions(model: Any) -> list[Any]:
    """Return the Convert nodes whose input is an int8 constant."""
    conversions = []
    for node in model.get_ops():
        if node.get_type_name() == "Convert":
            source = node.input_value(0).node
            if source.get_type_name() == "Constant" and source.data.dtype == np.int8:
                conversions.append(node)
    return conversions


def find_max_int8_weight(model: Any) -> int:
    """Return the largest magnitude among the int8 weights of `model`, or 0 if it has none."""
    kernels = (node.input_value(0).node.data for node in _find_int8_conversions(model))
    return max((int(np.abs(kernel).max()) for kernel in kernels), default=0)


def convert_int8_weights_to_float(model: Any) -> Any:
    """Return a copy of `model` whose int8 weights are floats of the same values."""
    model = model.clone()
    for node in _find_int8_conversions(model):
        float_weights = load_openvino().opset13.constant(node.input_value(0).node.data.astype("f4"))
        node.output(0).replace(float_weights.output(0))
    return model
