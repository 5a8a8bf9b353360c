"""InceptionResNetV2, in timm's checkpoint layout."""

from typing import Any

from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-3
# For each stage: its module, its residual scale, and the reduction block that follows it.
_STAGES = (("repeat", 0.17, "mixed_6a"), ("repeat_1", 0.1, "mixed_7a"), ("repeat_2", 0.2, None))


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk for the normalised input `x`, `[N, size, size, 3]`."""
    ops = checkpoint.ops

    def apply_conv_norm(x: Any, module: str, stride: int = 1, padding: str = "same") -> Any:
        x = checkpoint.conv(x, f"{module}.conv", stride, padding)
        return checkpoint.batch_norm(x, f"{module}.bn", _EPSILON, "relu")

    def apply_branch(x: Any, module: str, downsample: bool) -> Any:
        *inner_modules, last_module = list(checkpoint.iter_numbered_modules(f"{module}.")) or [module]
        for inner_module in inner_modules:
            x = apply_conv_norm(x, inner_module)
        return apply_conv_norm(x, last_module, 2, "valid") if downsample else apply_conv_norm(x, last_module)

    def apply_branches(x: Any, block: str, downsample: bool = False) -> list[Any]:
        return [
            apply_branch(x, module, downsample)
            for module in checkpoint.iter_numbered_modules(f"{block}.branch")
        ]

    def apply_residual_block(x: Any, block: str, scale: float) -> Any:
        y = checkpoint.conv(ops.concatenate(apply_branches(x, block)), f"{block}.conv2d")
        return ops.add(x, ops.rescale(y, scale))

    x = apply_conv_norm(x, "conv2d_1a", 2, "valid")
    x = apply_conv_norm(x, "conv2d_2a", 1, "valid")
    x = apply_conv_norm(x, "conv2d_2b")
    x = ops.max_pool(x)
    x = apply_conv_norm(x, "conv2d_3b")
    x = apply_conv_norm(x, "conv2d_4a", 1, "valid")
    x = ops.max_pool(x)
    pooling_branch = apply_conv_norm(ops.average_pool(x), "mixed_5b.branch3.1")
    x = ops.concatenate([*apply_branches(x, "mixed_5b"), pooling_branch])
    block_outputs = []
    for stage, scale, reduction_block in _STAGES:
        for block in checkpoint.iter_numbered_modules(f"{stage}."):
            x = ops.activate(apply_residual_block(x, block, scale), "relu")
            block_outputs.append(x)
        if reduction_block:
            x = ops.concatenate([*apply_branches(x, reduction_block, downsample=True), ops.max_pool(x)])
    x = apply_residual_block(x, "block8", 1.0)
    return Trunk(apply_conv_norm(x, "conv2d_7b"), block_outputs)
