"""ResNet with basic or bottleneck blocks, in timm's checkpoint layout."""

from typing import Any

from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-5


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk for the normalised input `x`, `[N, size, size, 3]`."""
    x = checkpoint.conv(x, "conv1", 2, "torch")
    x = checkpoint.batch_norm(x, "bn1", _EPSILON, "relu")
    x = checkpoint.ops.max_pool(x, padded=True)
    block_outputs = []
    for stage in checkpoint.iter_numbered_modules("layer", start=1):
        for index, block in enumerate(checkpoint.iter_numbered_modules(f"{stage}.")):
            stride = 2 if index == 0 and stage != "layer1" else 1
            x = _apply_residual_block(x, checkpoint, block, stride)
            block_outputs.append(x)
    return Trunk(x, block_outputs)


def _apply_residual_block(x: Any, checkpoint: Checkpoint, block: str, stride: int) -> Any:
    is_bottleneck = checkpoint.has_module(f"{block}.conv3")
    conv_strides = (1, stride, 1) if is_bottleneck else (stride, 1)
    y = x
    for number, conv_stride in enumerate(conv_strides, start=1):
        activation = "relu" if number < len(conv_strides) else None
        y = checkpoint.conv(y, f"{block}.conv{number}", conv_stride, "torch")
        y = checkpoint.batch_norm(y, f"{block}.bn{number}", _EPSILON, activation)
    if checkpoint.has_module(f"{block}.downsample"):
        x = checkpoint.conv(x, f"{block}.downsample.0", stride, "torch")
        x = checkpoint.batch_norm(x, f"{block}.downsample.1", _EPSILON)
    return checkpoint.ops.activate(checkpoint.ops.add(x, y), "relu")
