"""ConvNeXt, in timm's checkpoint layout."""

from typing import Any

from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-6


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk for the normalised input `x`, `[N, size, size, 3]`."""
    x = checkpoint.conv(x, "stem.0", 4, "valid")
    x = checkpoint.layer_norm(x, "stem.1", _EPSILON)
    block_outputs = []
    for stage in checkpoint.iter_numbered_modules("stages."):
        if checkpoint.has_module(f"{stage}.downsample"):
            x = checkpoint.layer_norm(x, f"{stage}.downsample.0", _EPSILON)
            x = checkpoint.conv(x, f"{stage}.downsample.1", 2, "valid")
        for block in checkpoint.iter_numbered_modules(f"{stage}.blocks."):
            y = checkpoint.conv(x, f"{block}.conv_dw")
            y = checkpoint.layer_norm(y, f"{block}.norm", _EPSILON)
            y = checkpoint.dense(y, f"{block}.mlp.fc1", activation="gelu")
            y = checkpoint.dense(y, f"{block}.mlp.fc2", scale=checkpoint.pop_tensor(f"{block}.gamma"))
            x = checkpoint.ops.add(x, y)
            block_outputs.append(x)
    return Trunk(
        x, block_outputs, post_pooling_layers=[checkpoint.create_layer_norm(2, "head.norm", _EPSILON)]
    )
