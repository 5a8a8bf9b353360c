"""Fixed-resolution SigLIP and SigLIP 2, in the checkpoint layout of the transformers library."""

from typing import Any

import numpy as np

from featurestore.backbones.architectures.transformer import (
    HEAD_WIDTH,
    apply_self_attention,
    resize_position_embeddings,
    split_heads,
)
from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.trunk import Trunk

_EPSILON = 1e-6
_PATCH_SIZE = 16


def build(x: Any, checkpoint: Checkpoint) -> Trunk:
    """Return the trunk of the image tower for the normalised input `x`, `[N, size, size, 3]`."""
    ops = checkpoint.ops
    x = checkpoint.conv(x, "vision_model.embeddings.patch_embedding", _PATCH_SIZE, "valid")
    _, side, _, width = x.shape
    stored_positions = checkpoint.pop_tensor("vision_model.embeddings.position_embedding.weight")
    positions = resize_position_embeddings(stored_positions, side)
    x = ops.add_position_embeddings(ops.reshape(x, side * side, width), positions)
    block_outputs = _apply_encoder(x, checkpoint, "vision_model")
    x = checkpoint.layer_norm(block_outputs[-1], "vision_model.post_layernorm", _EPSILON)
    return Trunk(
        x, block_outputs, attention_output=_apply_attention_pooling(x, checkpoint, "vision_model.head")
    )


def build_text_encoder(token_embeddings: Any, checkpoint: Checkpoint) -> Any:
    """Return the text embedding, `[N, width]`, for `token_embeddings`, `[N, tokens, width]`.

    It is in the same space as the image tower's pooled output.
    """
    ops = checkpoint.ops
    positions = checkpoint.pop_tensor("text_model.embeddings.position_embedding.weight")
    x = ops.add_position_embeddings(token_embeddings, positions)
    x = _apply_encoder(x, checkpoint, "text_model")[-1]
    x = ops.select_token(x, len(positions) - 1)
    x = checkpoint.layer_norm(x, "text_model.final_layer_norm", _EPSILON)
    return checkpoint.dense(x, "text_model.head")


def _apply_encoder(x: Any, checkpoint: Checkpoint, tower: str) -> list[Any]:
    """Return the output of each of `tower`'s transformer blocks."""
    block_outputs = []
    for block in checkpoint.iter_numbered_modules(f"{tower}.encoder.layers."):
        y = checkpoint.layer_norm(x, f"{block}.layer_norm1", _EPSILON)
        y = apply_self_attention(y, checkpoint, [f"{block}.self_attn.{name}_proj" for name in "qkv"])
        x = x + checkpoint.dense(y, f"{block}.self_attn.out_proj")
        x = _apply_residual_mlp(x, checkpoint, block, "layer_norm2")
        block_outputs.append(x)
    return block_outputs


def _apply_residual_mlp(x: Any, checkpoint: Checkpoint, module: str, norm_name: str) -> Any:
    y = checkpoint.layer_norm(x, f"{module}.{norm_name}", _EPSILON)
    y = checkpoint.dense(y, f"{module}.mlp.fc1", activation="tanh-gelu")
    return x + checkpoint.dense(y, f"{module}.mlp.fc2")


def _apply_attention_pooling(x: Any, checkpoint: Checkpoint, module: str) -> Any:
    """Pool `[N, tokens, width]` to `[N, width]`, with one learned query that attends to all tokens.

    The query is constant, so it is folded into the key projection.
    """
    ops = checkpoint.ops
    _, token_count, width = x.shape
    kernels = checkpoint.pop_tensor(f"{module}.attention.in_proj_weight")
    query_kernel, key_kernel, value_kernel = np.split(kernels, 3)
    # The key bias adds a constant to all of a head's scores, which does not change the softmax.
    query_bias, _, value_bias = np.split(checkpoint.pop_tensor(f"{module}.attention.in_proj_bias"), 3)
    query = (query_kernel @ checkpoint.pop_tensor(f"{module}.probe").ravel() + query_bias) * HEAD_WIDTH**-0.5
    score_kernel = (key_kernel.T * query).reshape(width, -1, HEAD_WIDTH).sum(axis=2).T  # [heads, width]
    scores = ops.permute(ops.dense(x, score_kernel, 0 * score_kernel[:, 0]), 2, 1)  # [N, heads, tokens]
    attention_weights = ops.reshape(ops.activate(scores, "softmax"), len(score_kernel), 1, token_count)
    values = split_heads(ops.dense(x, value_kernel, value_bias), checkpoint)
    y = ops.reshape(ops.matmul(attention_weights, values), width)
    y = checkpoint.dense(y, f"{module}.attention.out_proj")
    return _apply_residual_mlp(y, checkpoint, module, "layernorm")
