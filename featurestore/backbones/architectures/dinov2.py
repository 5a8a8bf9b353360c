"""DINOv2, in the checkpoint layout of the transformers library."""

from typing import Any

import numpy as np

from featurestore.backbones.architectures.transformer import apply_self_attention, resize_position_embeddings
from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-6
_PATCH_SIZE = 14


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk for the normalised input `x`, `[N, size, size, 3]`."""
    ops = checkpoint.ops
    x = checkpoint.conv(x, "embeddings.patch_embeddings.projection", _PATCH_SIZE, "valid")
    _, side, _, width = x.shape
    # The class token is prepended as zeros, and its value is folded into the first position embedding.
    (stored_positions,) = checkpoint.pop_tensor("embeddings.position_embeddings")
    class_embedding = stored_positions[:1] + checkpoint.pop_tensor("embeddings.cls_token")[0]
    positions = np.vstack([class_embedding, resize_position_embeddings(stored_positions[1:], side)])
    x = ops.add_position_embeddings(ops.reshape(x, side * side, width), positions)
    block_outputs = []
    for block in checkpoint.iter_numbered_modules("encoder.layer."):
        projections = [f"{block}.attention.attention.{name}" for name in ("query", "key", "value")]
        y = checkpoint.layer_norm(x, f"{block}.norm1", _EPSILON)
        y = apply_self_attention(y, checkpoint, projections)
        attention_scale = checkpoint.pop_tensor(f"{block}.layer_scale1.lambda1")
        x = x + checkpoint.dense(y, f"{block}.attention.output.dense", attention_scale)

        y = checkpoint.layer_norm(x, f"{block}.norm2", _EPSILON)
        y = checkpoint.dense(y, f"{block}.mlp.fc1", activation="gelu")
        mlp_scale = checkpoint.pop_tensor(f"{block}.layer_scale2.lambda1")
        x = x + checkpoint.dense(y, f"{block}.mlp.fc2", mlp_scale)
        block_outputs.append(x)
    return Trunk(checkpoint.layer_norm(x, "layernorm", _EPSILON), block_outputs, prefix_token_count=1)
