"""Position embeddings and self-attention, which the vision transformers share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from featurestore.backbones.checkpoint import Checkpoint

HEAD_WIDTH = 64  # Channels per attention head.


def resize_position_embeddings(embeddings: np.ndarray, side: int) -> np.ndarray:
    """Resize a square grid of position embeddings from `[patches, width]` to `[side², width]`."""
    source_side = math.isqrt(len(embeddings))
    resize_matrix = _compute_bicubic_matrix(source_side, side)
    grid = embeddings.reshape(source_side, source_side, -1)
    resized_grid = np.einsum("ai,ijc,bj->abc", resize_matrix, grid, resize_matrix, optimize=True)
    return resized_grid.reshape(side**2, -1).astype("f4")


def split_heads(x: Any, checkpoint: Checkpoint) -> Any:
    """Rearrange `[N, tokens, width]` to `[N, heads, tokens, HEAD_WIDTH]`."""
    ops = checkpoint.ops
    return ops.permute(ops.reshape(x, x.shape[1], x.shape[2] // HEAD_WIDTH, HEAD_WIDTH), 2, 1, 3)


def apply_self_attention(x: Any, checkpoint: Checkpoint, projections: Sequence[str]) -> Any:
    """Apply multi-head self-attention, without the output projection.

    Args:
        x: Tokens, `[N, tokens, width]`. The result has the same shape.
        checkpoint: The source of the weights.
        projections: The module names of the query, key and value projections.
    """
    ops = checkpoint.ops
    query_module, key_module, value_module = projections
    query = split_heads(checkpoint.dense(x, query_module, scale=HEAD_WIDTH**-0.5), checkpoint)
    key = split_heads(checkpoint.dense(x, key_module), checkpoint)
    value = split_heads(checkpoint.dense(x, value_module), checkpoint)
    scores = ops.matmul(query, ops.permute(key, 1, 3, 2))
    y = ops.matmul(ops.activate(scores, "softmax"), value)
    return ops.reshape(ops.permute(y, 2, 1, 3), x.shape[1], x.shape[2])


def _compute_bicubic_matrix(source_size: int, target_size: int) -> np.ndarray:
    """Return PyTorch's bicubic resize as a `[target_size, source_size]` matrix.

    PyTorch's cubic kernel has a = -0.75, and TensorFlow's has a = -0.5. Resizing the position embeddings
    with TensorFlow's, as KerasHub does, changes the features by 8e-3.
    """
    a = -0.75
    centres = (np.arange(target_size)[:, None] + 0.5) * source_size / target_size - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    distance = np.abs(taps - centres)
    weights = np.where(
        distance <= 1,
        ((a + 2) * distance - (a + 3)) * distance**2 + 1,
        a * (((distance - 5) * distance + 8) * distance - 4),
    )
    matrix = np.zeros((target_size, source_size))
    np.add.at(matrix, (np.arange(target_size)[:, None], taps.clip(0, source_size - 1)), weights)
    return matrix
