"""EfficientNet, in the layout of timm's `tf_efficientnet` ports, with TensorFlow's padding and epsilon."""

from typing import Any

from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-3
_STAGE_STRIDES = (1, 2, 2, 2, 1, 2, 1)


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk for the normalised input `x`, `[N, size, size, 3]`."""
    x = checkpoint.conv(x, "conv_stem", 2)
    x = checkpoint.batch_norm(x, "bn1", _EPSILON, "silu")
    block_outputs = []
    for stage, stride in enumerate(_STAGE_STRIDES):
        for index, block in enumerate(checkpoint.iter_numbered_modules(f"blocks.{stage}.")):
            if index == 0:
                x = _apply_mbconv(x, checkpoint, block, stride)
            else:
                x = checkpoint.ops.add(x, _apply_mbconv(x, checkpoint, block, stride=1))
            block_outputs.append(x)
    x = checkpoint.conv(x, "conv_head")
    x = checkpoint.batch_norm(x, "bn2", _EPSILON, "silu")
    return Trunk(x, block_outputs)


def _apply_mbconv(x: Any, checkpoint: Checkpoint, block: str, stride: int) -> Any:
    """Apply an MBConv block with squeeze-and-excitation, without its residual connection."""
    ops = checkpoint.ops
    norm_modules = checkpoint.iter_numbered_modules(f"{block}.bn", start=1)

    def apply_conv_norm(x: Any, name: str, stride: int = 1, activation: str | None = "silu") -> Any:
        x = checkpoint.conv(x, f"{block}.{name}", stride)
        return checkpoint.batch_norm(x, next(norm_modules), _EPSILON, activation)

    has_expansion = checkpoint.has_module(f"{block}.conv_pwl")
    if has_expansion:
        x = apply_conv_norm(x, "conv_pw")
    x = apply_conv_norm(x, "conv_dw", stride)
    gate = ops.global_average_pool(x, keepdims=True)
    gate = ops.activate(checkpoint.conv(gate, f"{block}.se.conv_reduce"), "silu")
    gate = ops.activate(checkpoint.conv(gate, f"{block}.se.conv_expand"), "sigmoid")
    projection = "conv_pwl" if has_expansion else "conv_pw"
    return apply_conv_norm(ops.multiply(x, gate), projection, activation=None)
