"""The functions of `keras_ops` as OpenVINO nodes, for a batch of one image, so a checkpoint needs no Keras.

These functions take and return channels-last feature maps, as in Keras, but OpenVINO's operations take
`[1, C, H, W]`. Each operation is therefore wrapped in two transposes, and adjacent transposes cancel.
`keras_ops` documents the arguments.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_openvino

ops = load_openvino().opset13
_ACTIVATIONS = {
    "relu": ops.relu,
    "silu": ops.swish,
    "sigmoid": ops.sigmoid,
    "softmax": lambda x: ops.softmax(x, -1),
    "gelu": lambda x: ops.gelu(x, "erf"),
    "tanh-gelu": lambda x: ops.gelu(x, "tanh"),
}
_TO_CHANNELS_LAST = [0, 2, 3, 1]
_TO_CHANNELS_FIRST = [0, 3, 1, 2]


def _create_constant(values: Any) -> Any:
    return ops.constant(np.ascontiguousarray(values, "f4"), shared_memory=True)


def _is_channels_last_transpose(x: Any) -> bool:
    return x.get_type_name() == "Transpose" and x.input_value(1).node.data.tolist() == _TO_CHANNELS_LAST


def _apply_channels_first(function: Callable[..., Any], *feature_maps: Any) -> Any:
    """Apply a channels-first `function` to channels-last `feature_maps`."""
    inputs = (
        x.input_value(0).node if _is_channels_last_transpose(x) else ops.transpose(x, _TO_CHANNELS_FIRST)
        for x in feature_maps
    )
    return ops.transpose(function(*inputs), _TO_CHANNELS_LAST)


def _apply_in_any_layout(function: Callable[..., Any], *inputs: Any) -> Any:
    """Apply a layout-independent `function`, channels-first if that lets the transposes cancel."""
    if all(map(_is_channels_last_transpose, inputs)):
        return _apply_channels_first(function, *inputs)
    return function(*inputs)


def rescale(x: Any, scale: float | Sequence[float], offset: float | Sequence[float] = 0.0) -> Any:
    """Return `x * scale + offset`."""
    if np.isscalar(scale) and not offset:
        return _apply_in_any_layout(lambda x: x * _create_constant(scale), x)
    return x * _create_constant(scale) + _create_constant(offset)


def conv(x: Any, kernel: np.ndarray, bias: np.ndarray | None, stride: int, padding: str) -> Any:
    """Apply a 2D convolution."""
    pad = kernel.shape[2] // 2 if padding == "torch" else 0
    strides = [stride, stride]
    pads = [pad, pad]
    dilations = [1, 1]
    auto_pad = "same_upper" if padding == "same" else "explicit"
    is_depthwise = kernel.shape[1] == 1
    convolve = ops.group_convolution if is_depthwise else ops.convolution
    weights = kernel[:, None] if is_depthwise else kernel
    y = _apply_channels_first(
        lambda x: convolve(x, _create_constant(weights), strides, pads, pads, dilations, auto_pad), x
    )
    if bias is None:
        return y
    return _apply_channels_first(lambda y: y + _create_constant(bias[None, :, None, None]), y)


def dense(x: Any, kernel: np.ndarray, bias: np.ndarray) -> Any:
    """Apply a linear layer."""
    return ops.matmul(x, _create_constant(kernel), False, True) + _create_constant(bias)


def batch_norm(x: Any, weights: Sequence[np.ndarray], epsilon: float) -> Any:
    """Apply batch normalisation, by folding its scale into the convolution that produces `x`."""
    scale, offset, mean, variance = weights
    scale = scale / np.sqrt(variance + np.float32(epsilon))
    kernel_input = x.input_value(0).node.input(1)
    kernel = kernel_input.get_source_output().node.data
    kernel_input.replace_source_output(_create_constant((kernel.T * scale).T).output(0))
    bias = offset - mean * scale
    return _apply_channels_first(lambda x: x + _create_constant(bias[None, :, None, None]), x)


def create_layer_norm(
    scale: np.ndarray, offset: np.ndarray, epsilon: float, rank: int
) -> Callable[[Any], Any]:
    """Return a function that normalises the last axis of tensors with `rank` axes."""

    def apply_layer_norm(x: Any) -> Any:
        normalised = ops.mvn(x, [rank - 1], True, epsilon, "inside_sqrt")
        return normalised * _create_constant(scale) + _create_constant(offset)

    return apply_layer_norm


def activate(x: Any, name: str) -> Any:
    """Apply the activation `name`."""
    return _apply_in_any_layout(_ACTIVATIONS[name], x)


def add(x: Any, y: Any) -> Any:
    """Return the element-wise sum."""
    return _apply_in_any_layout(ops.add, x, y)


def multiply(x: Any, y: Any) -> Any:
    """Return the element-wise product."""
    return _apply_in_any_layout(ops.multiply, x, y)


def concatenate(tensors: Sequence[Any]) -> Any:
    """Concatenate `tensors` along the channel axis."""
    if len(tensors[0].shape) == 4:
        return _apply_channels_first(lambda *inputs: ops.concat(list(inputs), 1), *tensors)
    return ops.concat(list(tensors), -1)


def max_pool(x: Any, padded: bool = False) -> Any:
    """Apply 3 × 3 max pooling with stride 2."""
    pads = [1, 1] if padded else [0, 0]
    return _apply_channels_first(lambda x: load_openvino().opset1.max_pool(x, [2, 2], pads, pads, [3, 3]), x)


def average_pool(x: Any) -> Any:
    """Apply 3 × 3 average pooling with stride 1."""
    return _apply_channels_first(
        lambda x: ops.avg_pool(x, [1, 1], [1, 1], [1, 1], [3, 3], exclude_pad=True), x
    )


def global_average_pool(x: Any, keepdims: bool = False) -> Any:
    """Return the spatial mean of a feature map."""
    mean = _apply_channels_first(lambda x: ops.reduce_mean(x, [2, 3], keep_dims=True), x)
    return mean if keepdims else reshape(mean, x.shape[3])


def average_tokens(x: Any, start: int) -> Any:
    """Return the mean of the tokens from index `start` on."""
    tokens = ops.slice(x, [start], [x.shape[1]], [1], [1]) if start else x
    return ops.reduce_mean(tokens, [1])


def select_token(x: Any, index: int) -> Any:
    """Return the token at `index`."""
    return ops.gather(x, index, 1)


def add_position_embeddings(x: Any, embeddings: np.ndarray) -> Any:
    """Add `embeddings` to the tokens. Zero tokens are prepended if `x` has fewer."""
    prefix_count = len(embeddings) - x.shape[1]
    if prefix_count:
        x = ops.concat([_create_constant(0 * embeddings[None, :prefix_count]), x], 1)
    return x + _create_constant(embeddings[None])


def reshape(x: Any, *shape: int) -> Any:
    """Return `x` as `[1, *shape]`."""
    return ops.reshape(x, [1, *shape], False)


def permute(x: Any, *axes: int) -> Any:
    """Return `x` with its axes in the order `(0, *axes)`."""
    return ops.transpose(x, [0, *axes])


def matmul(x: Any, y: Any) -> Any:
    """Return the matrix product over the last two axes."""
    return ops.matmul(x, y, False, False)
