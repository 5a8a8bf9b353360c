"""The operations that networks are built from, as built-in Keras layers.

`openvino_ops` has the same functions, and the builders accept either module as `ops`. A fused model that has
only built-in layers loads in safe mode, with nothing but Keras installed.

Feature maps are `[N, H, W, C]`, and token sequences are `[N, tokens, C]`. Shape and axis arguments omit N.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_keras

layers = load_keras().layers
ops = load_keras().ops


def apply_with_weights(layer: Any, x: Any, *weights: np.ndarray) -> Any:
    """Apply `layer` to `x`, which builds it, then set its `weights`. Return the layer's output."""
    y = layer(x)
    layer.set_weights(weights)
    return y


def rescale(x: Any, scale: float | Sequence[float], offset: float | Sequence[float] = 0.0) -> Any:
    """Return `x * scale + offset`, where each is a scalar or has one value per channel."""
    return layers.Rescaling(scale, offset)(x)


def conv(x: Any, kernel: np.ndarray, bias: np.ndarray | None, stride: int, padding: str) -> Any:
    """Apply a 2D convolution.

    Args:
        x: A feature map.
        kernel: `[out, in, height, width]`. The convolution is depthwise if `in` is 1.
        bias: `[out]`, or None.
        stride: The stride along both axes.
        padding: Keras' "same" or "valid", or "torch", which is symmetric at any stride.
    """
    kernel_size = kernel.shape[2:]
    biases = [] if bias is None else [bias]
    if padding == "torch":
        if kernel_size[0] > 1:
            x = layers.ZeroPadding2D(kernel_size[0] // 2)(x)
        padding = "valid"
    options = {"strides": stride, "padding": padding, "use_bias": bool(biases)}
    if kernel.shape[1] == 1:
        layer = layers.DepthwiseConv2D(kernel_size, depthwise_initializer="zeros", **options)
        return apply_with_weights(layer, x, kernel.transpose(2, 3, 0, 1), *biases)
    layer = layers.Conv2D(len(kernel), kernel_size, kernel_initializer="zeros", **options)
    return apply_with_weights(layer, x, kernel.transpose(2, 3, 1, 0), *biases)


def dense(x: Any, kernel: np.ndarray, bias: np.ndarray) -> Any:
    """Apply a linear layer whose `kernel` is `[out, in]`."""
    return apply_with_weights(layers.Dense(len(kernel), kernel_initializer="zeros"), x, kernel.T, bias)


def batch_norm(x: Any, weights: Sequence[np.ndarray], epsilon: float) -> Any:
    """Apply batch normalisation. `weights` are the scale, the offset, the mean and the variance."""
    return apply_with_weights(layers.BatchNormalization(epsilon=epsilon), x, *weights)


def create_layer_norm(
    scale: np.ndarray, offset: np.ndarray, epsilon: float, rank: int
) -> Callable[[Any], Any]:
    """Return a layer that normalises the last axis of tensors with `rank` axes, including N."""
    layer = layers.LayerNormalization(epsilon=epsilon)
    layer.build((*[None] * (rank - 1), len(scale)))
    layer.set_weights([scale, offset])
    return layer


def activate(x: Any, name: str) -> Any:
    """Apply the activation `name`: relu, silu, sigmoid, softmax, gelu or tanh-gelu."""
    return ops.gelu(x, approximate=True) if name == "tanh-gelu" else layers.Activation(name)(x)


def add(x: Any, y: Any) -> Any:
    """Return the element-wise sum."""
    return layers.Add()([x, y])


def multiply(x: Any, y: Any) -> Any:
    """Return the element-wise product."""
    return layers.Multiply()([x, y])


def concatenate(tensors: Sequence[Any]) -> Any:
    """Concatenate `tensors` along the channel axis."""
    return layers.Concatenate()(tensors)


def max_pool(x: Any, padded: bool = False) -> Any:
    """Apply 3 × 3 max pooling with stride 2. Padding is with zeros, which change no maximum after a ReLU."""
    return layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(x) if padded else x)


def average_pool(x: Any) -> Any:
    """Apply 3 × 3 average pooling with stride 1, which keeps the shape."""
    return layers.AveragePooling2D(3, strides=1, padding="same")(x)


def global_average_pool(x: Any, keepdims: bool = False) -> Any:
    """Return the spatial mean of a feature map: `[N, C]`, or `[N, 1, 1, C]` with `keepdims`."""
    return layers.GlobalAveragePooling2D(keepdims=keepdims)(x)


def average_tokens(x: Any, start: int) -> Any:
    """Return the mean of the tokens from index `start` on, `[N, C]`."""
    return ops.mean(x[:, start:], axis=1)


def select_token(x: Any, index: int) -> Any:
    """Return the token at `index`, `[N, C]`."""
    return x[:, index]


def add_position_embeddings(x: Any, embeddings: np.ndarray) -> Any:
    """Add `embeddings`, `[positions, C]`, to the tokens. Zero tokens are prepended if `x` has fewer."""
    prefix_count = len(embeddings) - x.shape[1]
    if prefix_count:
        x = layers.ZeroPadding1D((prefix_count, 0))(x)
    positions = ops.cumsum(ops.ones_like(x[:, :, 0], "int32"), axis=1) - 1
    layer = layers.Embedding(*embeddings.shape, embeddings_initializer="zeros")
    return x + apply_with_weights(layer, positions, embeddings)


def reshape(x: Any, *shape: int) -> Any:
    """Return `x` as `[N, *shape]`."""
    return layers.Reshape(shape)(x)


def permute(x: Any, *axes: int) -> Any:
    """Return `x` with its axes in the order `(0, *axes)`."""
    return layers.Permute(axes)(x)


def matmul(x: Any, y: Any) -> Any:
    """Return the matrix product over the last two axes."""
    return ops.matmul(x, y)
