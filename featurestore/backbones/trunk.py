"""A backbone up to its last feature map, and the pooling that turns that map into an embedding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from featurestore.backbones.specification import Pooling
from featurestore.base.runtimes import load_keras


@dataclass(frozen=True)
class Trunk:
    """Tensors of one graph: feature maps `[N, H, W, C]`, or tokens `[N, prefix tokens + patches, C]`."""

    output: Any
    block_outputs: Sequence[Any] = ()  # The outputs of the inner blocks, in order from the input.
    prefix_token_count: int = 0  # The number of tokens before the patches. The first is the class token.
    post_pooling_layers: Sequence[
        Any
    ] = ()  # Layers that follow the pooling, such as ConvNeXt's final normalisation.
    attention_output: Any = (
        None  # The output of the backbone's attention pooling, `[N, width]`, if it has one.
    )

    @property
    def _ops(self) -> ModuleType:
        framework = "openvino" if type(self.output).__module__.startswith("openvino") else "keras"
        return import_module(f"{__package__}.{framework}_ops")

    def to_feature_map(self, x: Any) -> Any:
        """Return `x`, which is the output or a block's output, as `[N, H, W, C]`. Only for Keras tensors."""
        if len(x.shape) == 4:
            return x
        side = math.isqrt(x.shape[1] - self.prefix_token_count)
        return load_keras().layers.Reshape((side, side, x.shape[2]))(x[:, self.prefix_token_count :])

    def build_embedding(self, pooling: Pooling, block_numbers: Sequence[int]) -> Any:
        """Concatenate the pooled output and the mean patch of each of `block_numbers`, which start at 1."""
        feature_blocks = [self.pool_output(pooling)] if pooling != "none" else []
        for number in block_numbers:
            feature_blocks.append(
                Trunk(self.block_outputs[number - 1], prefix_token_count=self.prefix_token_count).pool_output(
                    "average"
                )
            )
        return self._ops.concatenate(feature_blocks) if len(feature_blocks) > 1 else feature_blocks[0]

    def pool_output(self, pooling: Pooling) -> Any:
        """Return the output pooled to `[N, width]`."""
        ops = self._ops
        x = self.attention_output if pooling == "attention" else self.output
        if len(x.shape) == 4:
            x = ops.global_average_pool(x)
        elif len(x.shape) == 3:
            mean_patch = ops.average_tokens(x, self.prefix_token_count)
            uses_class_token = self.prefix_token_count and pooling != "average"
            x = ops.concatenate([ops.select_token(x, 0), mean_patch]) if uses_class_token else mean_patch
        for layer in self.post_pooling_layers:
            x = layer(x)
        return x


def build_external_trunk(model: Any, x: Any) -> Trunk:
    """Apply a KerasHub or custom `model` to `x`. Its inner blocks are unknown, so the trunk has none.

    Raises:
        ValueError: Unless `model` has one input, and one output with 2 to 4 axes.
    """
    keras = load_keras()
    if len(model.inputs) != 1 or len(model.outputs) != 1:
        raise ValueError("it must have exactly one input and one output")
    inputs = x if isinstance(model, keras.Sequential) else keras.tree.pack_sequence_as(model.input, [x])
    (y,) = keras.tree.flatten(model(inputs, training=False))
    if not 2 <= len(y.shape) <= 4:
        raise ValueError(f"its output must have 2 to 4 axes, got shape {y.shape}")
    if len(y.shape) != 3:
        return Trunk(y)
    # KerasHub's transformers have a `patch_size`. For other models, the patches are assumed to be the
    # largest square number of tokens, at the end of the sequence.
    patch_size, *_ = keras.tree.flatten(getattr(model, "patch_size", None))
    side = min(x.shape[1] // (patch_size or 1), math.isqrt(y.shape[1]))
    return Trunk(y, prefix_token_count=y.shape[1] - side**2)


def compute_external_width(model: Any, size: int) -> int:
    """Return the embedding width of a KerasHub or custom `model` for inputs of `[size, size, 3]`."""
    trunk = build_external_trunk(model, load_keras().Input((size, size, 3)))
    return int(trunk.pool_output("by-shape").shape[1])
