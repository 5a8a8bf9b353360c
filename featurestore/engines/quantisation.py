"""Post-training quantisation of a converted backbone's convolutions and matrix products to int8.

NNCF gives each activation tensor one range, so its low-magnitude channels get few levels, and it takes half a
minute on a large network. Here each channel has its own range, which is free at run time because it is
folded into the next layer's weights. Depthwise convolutions and residual additions stay in float.

Calibration cannot find a range for a GELU's output: a few tokens are a hundred times larger than the rest,
and most channels are inactive except on images of a specific subject. Those activations are quantised
dynamically, by scaling each token by its own maximum.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from featurestore.base.cores import count_usable_cores
from featurestore.base.runtimes import load_openvino
from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.processor import MAX_INT8_WEIGHT

# SmoothQuant's alpha: how much of the imbalance between channels moves from activations to weights.
_MIGRATION_STRENGTH = 0.5
_OUTPUT_STEP = 1 / 128  # The step of every quantised activation, after its channels are scaled.
_GELU_ZERO_POINT = 32  # How many of the 256 levels are negative in per-token quantisation.
# The lower bound of a token's maximum, which keeps GELU's minimum, -0.17, in range.
_MIN_TOKEN_MAX = 0.17 * (255 - _GELU_ZERO_POINT) / _GELU_ZERO_POINT
_MAX_SAMPLED_OUTPUTS = 256  # Enough of a layer's outputs to estimate each input channel's weight magnitude.
_FLOAT_MAC_FRACTION = 0.02  # The fraction of multiply-accumulates that may stay in float.


@dataclass(frozen=True)
class _Layer:
    """A convolution or matrix product that can be quantised."""

    node: Any
    kernel: np.ndarray  # `[outputs, inputs, taps]`
    channel_axis: int  # In both its input and its output.
    mac_count: int  # Multiply-accumulates per image.


@dataclass(frozen=True)
class _ActivationStatistics:
    """A tensor's statistics on the calibration images. Each array is `[channels]`."""

    low: np.ndarray  # The minimum, at most 0.
    high: np.ndarray  # The maximum, at least 0.
    mean: np.ndarray
    variance: np.ndarray


@dataclass(frozen=True)
class _ActivationGrid:
    """The 256 levels that a tensor is rounded to. Each array is `[channels]`."""

    step: np.ndarray
    zero_point: np.ndarray  # The number of negative levels.
    is_signed: bool  # Whether the stored integers start at -128 instead of 0.
    is_per_token: bool = False  # Whether the levels are fractions of each token's maximum.


@dataclass(frozen=True)
class _QuantisedKernel:
    """A layer's int8 weights."""

    values: np.ndarray  # int8 `[outputs, inputs, taps]`
    scale: np.ndarray  # `[outputs]`
    bias_correction: np.ndarray  # `[outputs]`, added to the layer's output.


@dataclass(frozen=True)
class _QuantisationPlan:
    """How to quantise one tensor and the layers that consume it."""

    grid: _ActivationGrid
    kernels: list[_QuantisedKernel]  # One per layer.
    noise_ratio: float  # The variance that rounding adds to the layers' outputs, relative to their own.


@dataclass(frozen=True)
class CalibrationOutput:
    """The f32 model's result for one image."""

    embedding: np.ndarray
    reductions: list[np.ndarray]  # Each quantisable tensor's minimum, maximum, mean and norm by channel.


def run_calibration(model: Any, images: Sequence[np.ndarray]) -> Iterator[CalibrationOutput]:
    """Start running `images` through `model` in the background, and return their outputs in order.

    The outputs include the embeddings, so that checking the int8 error needs no second f32 compilation.

    Args:
        model: An OpenVINO model whose input is uint8 `[1, size, size, 3]`.
        images: The images, each uint8 `[size, size, 3]`.
    """
    model = model.clone()
    openvino = load_openvino()
    ops = openvino.opset13
    outputs = [model.get_result().input_value(0).node]
    for tensor, layers in _group_layers_by_input(model).items():
        axes = [axis for axis in range(len(tensor.shape)) if axis != layers[0].channel_axis]
        for reduce in (ops.reduce_min, ops.reduce_max, ops.reduce_mean, ops.reduce_l2):
            outputs.append(reduce(tensor, axes, keep_dims=True))
    probe = CompiledModel(openvino.Model(outputs, model.get_parameters()), optimise_throughput=True)
    results = probe.map([image] for image in images)
    return (CalibrationOutput(embedding, reductions) for embedding, *reductions in results)


def quantise_model(
    model: Any, calibration: Iterable[CalibrationOutput], max_weight: int = MAX_INT8_WEIGHT
) -> Any:
    """Return an int8 copy of `model`.

    Args:
        model: An OpenVINO model.
        calibration: Its outputs from `run_calibration` for the calibration images.
        max_weight: The largest magnitude of a quantised weight.
    """
    model = model.clone()
    ops = load_openvino().opset13
    layers_by_input = _group_layers_by_input(model)
    layer_groups = list(layers_by_input.values())
    statistics = _compute_statistics(list(layers_by_input), list(calibration))
    with ThreadPoolExecutor(count_usable_cores()) as executor:
        plans = list(executor.map(partial(_create_plan, max_weight=max_weight), statistics, layer_groups))

    # The groups that add the most noise per multiply-accumulate stay in float. That does not help models
    # with per-token quantisation.
    mac_counts = np.array([sum(layer.mac_count for layer in layers) for layers in layer_groups])
    order = np.argsort(-np.array([plan.noise_ratio for plan in plans]) / mac_counts, kind="stable")
    float_fraction = 0 if any(plan.grid.is_per_token for plan in plans) else _FLOAT_MAC_FRACTION
    quantised_indices = sorted(order[np.cumsum(mac_counts[order]) > float_fraction * mac_counts.sum()])

    for index in quantised_indices:
        plan = plans[index]
        first_layer = layer_groups[index][0]
        x = first_layer.node.input_value(0)  # Read again, because its producer may have been replaced.
        token_maxima = None
        if plan.grid.is_per_token:
            token_maxima = ops.reduce_max(x, [first_layer.channel_axis], True)
            token_maxima = ops.maximum(token_maxima, np.float32(_MIN_TOKEN_MAX))
            x = ops.multiply(x, ops.divide(np.float32(1), token_maxima)).output(0)
        x = _quantise_activation(x, plan.grid, first_layer.channel_axis)
        for layer, kernel in zip(layer_groups[index], plan.kernels, strict=True):
            _replace_layer(layer, x, kernel, token_maxima, max_weight)
    model.validate_nodes_and_infer_types()
    return model


def _group_layers_by_input(model: Any) -> dict[Any, list[_Layer]]:
    """Return the quantisable layers by the tensor that they consume, in the same order for every clone."""
    layers_by_input: dict[Any, list[_Layer]] = {}
    for layer in _find_quantisable_layers(model):
        layers_by_input.setdefault(layer.node.input_value(0), []).append(layer)
    return layers_by_input


def _find_quantisable_layers(model: Any) -> list[_Layer]:
    layers = []
    for node in model.get_ordered_ops():
        op_type = node.get_type_name()
        if op_type not in ("Convolution", "MatMul") or node.input_value(1).node.get_type_name() != "Constant":
            continue
        kernel = node.input_value(1).node.data
        output_shape = list(node.output(0).shape)
        if op_type == "MatMul":
            if kernel.ndim != 2 or node.get_attributes()["transpose_a"]:
                continue
            if not node.get_attributes()["transpose_b"]:
                kernel = kernel.T
        channel_axis = len(output_shape) - 1 if op_type == "MatMul" else 1
        position_count = int(np.prod(output_shape)) // len(kernel)
        # Layers that read RGB pixels or pooled vectors are no faster in int8.
        if kernel.shape[1] > 3 and position_count > 1:
            flat_kernel = kernel.reshape(*kernel.shape[:2], -1)
            layers.append(_Layer(node, flat_kernel, channel_axis, position_count * kernel.size))
    return layers


def _compute_statistics(
    tensors: Sequence[Any], calibration: Sequence[CalibrationOutput]
) -> list[_ActivationStatistics]:
    """Return the statistics of each of the quantisable `tensors` over all calibration images."""
    # Four `[images, channels]` arrays per tensor.
    reductions = [
        np.reshape(values, (len(calibration), -1))
        for values in zip(*(output.reductions for output in calibration), strict=True)
    ]
    statistics = []
    for index, tensor in enumerate(tensors):
        minima, maxima, means, norms = reductions[4 * index : 4 * index + 4]
        mean = means.mean(axis=0)
        mean_square = np.square(norms).mean(axis=0) * minima.shape[1] / np.prod(tensor.shape)
        statistics.append(
            _ActivationStatistics(
                low=minima.min(axis=0, initial=0),
                high=maxima.max(axis=0, initial=0),
                mean=mean,
                variance=abs(mean_square - mean**2),
            )
        )
    return statistics


def _create_plan(
    statistics: _ActivationStatistics, layers: Sequence[_Layer], max_weight: int
) -> _QuantisationPlan:
    """Return the plan for `layers`, which all consume the tensor that has `statistics`."""
    grid = _choose_grid(statistics, layers)
    offsets = 0 if grid.is_signed else grid.zero_point
    mean = 0 * statistics.mean if grid.is_per_token else statistics.mean / grid.step
    kernels = []
    noise_ratios = []
    for layer in layers:
        kernel = layer.kernel * grid.step[:, None]
        squared_norms = np.einsum("oit,oit->i", kernel, kernel)
        float_output_mean = np.einsum("oit,i->o", kernel, mean)
        scale = np.maximum(kernel.max(axis=(1, 2)), -kernel.min(axis=(1, 2))) / max_weight + np.float32(1e-20)
        rounded = np.rint(np.divide(kernel, scale[:, None, None], out=kernel), out=kernel)
        # Preserving the output's mean cancels both the zero-point offsets and the bias from rounding.
        correction = float_output_mean - scale * np.einsum("oit,i->o", rounded, mean + offsets, dtype=float)
        kernels.append(_QuantisedKernel(rounded.astype(np.int8, order="C"), scale / _OUTPUT_STEP, correction))
        variance = statistics.variance / grid.step**2
        noise = squared_norms.sum() + np.square(scale).sum() * kernel.shape[2] * variance.sum()
        # Rounding to a step of 1 adds a variance of 1/12.
        noise_ratios.append(noise / 12 / (squared_norms @ variance + 1e-30))
    return _QuantisationPlan(grid, kernels, float(np.mean(noise_ratios)))


def _choose_grid(statistics: _ActivationStatistics, layers: Sequence[_Layer]) -> _ActivationGrid:
    """Return the quantisation levels for the tensor that `layers` consume."""
    low, high = statistics.low, statistics.high
    producer = layers[0].node.input_value(0).node
    if producer.get_type_name() == "Gelu" and layers[0].node.get_type_name() == "MatMul":
        return _ActivationGrid(
            step=np.full_like(high, 1 / (255 - _GELU_ZERO_POINT)),
            zero_point=np.full_like(high, _GELU_ZERO_POINT),
            is_signed=False,
            is_per_token=True,
        )
    # A convolution pads with the integer 0, which must therefore represent 0.0: the range must be symmetric.
    is_signed = bool(low.any()) and any(layer.kernel.shape[2] > 1 for layer in layers)
    if is_signed:
        high = np.maximum(high, -low)
        low = -high
    weight_magnitude = _estimate_weight_magnitudes(layers)
    # The range has a lower bound, because a channel that was inactive in calibration may be active later.
    span = np.maximum(high - low, np.median(high - low) / 4 + 1e-12)
    weight_magnitude = np.maximum(weight_magnitude, 1e-3 * weight_magnitude.max() + 1e-12)
    scale = span**_MIGRATION_STRENGTH / weight_magnitude ** (1 - _MIGRATION_STRENGTH)
    step = (scale * (span / scale).max() / 255).astype("f4")
    zero_point = np.full_like(step, 128) if is_signed else np.rint(255 * -low / np.maximum(high - low, span))
    return _ActivationGrid(step, zero_point, is_signed)


def _estimate_weight_magnitudes(layers: Sequence[_Layer]) -> np.ndarray:
    """Return each input channel's RMS weight, relative to each output's largest weight, as `[channels]`."""
    relative_magnitudes = []
    for layer in layers:
        stride = -(-len(layer.kernel) // _MAX_SAMPLED_OUTPUTS)  # Ceiling division.
        magnitudes = np.abs(layer.kernel[::stride]).max(axis=2)
        relative_magnitudes.append(magnitudes / (magnitudes.max(axis=1, keepdims=True) + 1e-12))
    return np.sqrt(np.square(np.vstack(relative_magnitudes)).mean(axis=0))


def _quantise_activation(x: Any, grid: _ActivationGrid, channel_axis: int) -> Any:
    """Return `x` rounded to `grid`.

    A concatenation's inputs are rounded separately, because their producers can do that at no extra cost.
    """
    ops = load_openvino().opset13
    node = x.node
    rank = len(x.shape)
    if node.get_type_name() == "Concat" and node.get_attributes()["axis"] % rank == channel_axis:
        inputs = node.input_values()
        offsets = np.cumsum([tensor.shape[channel_axis] for tensor in inputs])[:-1]
        steps = np.split(grid.step, offsets)
        zero_points = np.split(grid.zero_point, offsets)
        quantised_inputs = [
            _quantise_activation(tensor, replace(grid, step=step, zero_point=zero_point), channel_axis)
            for tensor, step, zero_point in zip(inputs, steps, zero_points, strict=True)
        ]
        return ops.concat(quantised_inputs, channel_axis).output(0)
    input_bounds = [
        _reshape_along_axis((level - grid.zero_point) * grid.step, channel_axis, rank) for level in (0, 255)
    ]
    level_offset = 128 if grid.is_signed else 0
    output_bounds = [np.float32((level - level_offset) * _OUTPUT_STEP) for level in (0, 255)]
    return ops.fake_quantize(x, *map(ops.constant, (*input_bounds, *output_bounds)), 256).output(0)


def _replace_layer(
    layer: _Layer, x: Any, kernel: _QuantisedKernel, token_maxima: Any, max_weight: int
) -> None:
    """Replace `layer` by an int8 layer on the quantised `x`, and undo any scaling by `token_maxima`."""
    ops = load_openvino().opset13
    node = layer.node

    def dequantise_weights(*shape: int) -> Any:
        values = ops.convert(ops.constant(kernel.values.reshape(shape)), np.float32)
        return ops.multiply(values, ops.constant(_reshape_along_axis(kernel.scale, 0, len(shape))))

    output_count, input_count, _ = kernel.values.shape
    if node.get_type_name() == "Convolution":
        y = ops.convolution(x, dequantise_weights(*node.input_value(1).shape), **node.get_attributes())
    elif max_weight == MAX_INT8_WEIGHT:
        y = ops.matmul(x, dequantise_weights(output_count, input_count), False, True)
    else:  # Without VNNI, OpenVINO's int8 convolution is three times as fast as its matrix product.
        channels_first = ops.transpose(ops.reshape(x, [1, 1, -1, input_count], False), [0, 3, 1, 2])
        weights = dequantise_weights(output_count, input_count, 1, 1)
        y = ops.convolution(channels_first, weights, [1, 1], [0, 0], [0, 0], [1, 1])
        y = ops.reshape(ops.transpose(y, [0, 2, 3, 1]), list(node.shape), False)
    bias = _reshape_along_axis(kernel.bias_correction, layer.channel_axis, len(node.shape))
    y = ops.add(y, ops.constant(bias))
    if token_maxima is not None:
        y = ops.multiply(y, token_maxima)
    node.output(0).replace(y.output(0))


def _reshape_along_axis(values: np.ndarray, axis: int, rank: int) -> np.ndarray:
    """Return `values` as float32, shaped to broadcast along `axis` of a tensor with `rank` axes."""
    return values.astype("f4").reshape([-1 if index == axis else 1 for index in range(rank)])
