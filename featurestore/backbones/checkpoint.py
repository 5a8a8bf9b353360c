"""Builds layers whose shapes and weights come from the tensors of a PyTorch checkpoint."""

import re
from collections.abc import Callable, Iterator
from itertools import count, filterfalse, takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from safetensors import safe_open

_NON_FEATURE_KEYS = re.compile(
    r"^(head\.)?fc\.|^classif|^text_model\.|^logit_|mask_token$|num_batches_tracked$"
)


class Checkpoint:
    """A safetensors file whose tensors are each read once, so that missing and extra ones are detected.

    In the methods, `module` is the dotted name of a PyTorch module, which is the prefix of its tensors' keys.

    Args:
        file: The safetensors file.
        ops: `keras_ops` or `openvino_ops`.
        ignored_keys: Matches the keys of the tensors that the network does not use.
    """

    def __init__(
        self, file: Path, ops: ModuleType, ignored_keys: re.Pattern[str] = _NON_FEATURE_KEYS
    ) -> None:
        self.ops = ops
        self._file = file
        with safe_open(file, "numpy") as tensors:
            self._unread_keys = set(filterfalse(ignored_keys.search, tensors.keys()))

    def pop_tensor(self, key: str) -> np.ndarray:
        """Return the tensor `key` as float32. Raise `ValueError` if it is missing or was already read."""
        if key not in self._unread_keys:
            raise ValueError(f"missing tensor {key}")
        self._unread_keys.remove(key)
        # The file is reopened for each tensor, because an open file keeps all that was read in memory.
        with safe_open(self._file, "numpy") as tensors:
            return tensors.get_tensor(key).astype(np.float32, copy=False)

    def has_module(self, module: str) -> bool:
        """Return whether `module` has unread tensors."""
        prefix = f"{module}."
        return any(key.startswith(prefix) for key in self._unread_keys)

    def iter_numbered_modules(self, prefix: str, start: int = 0) -> Iterator[str]:
        """Yield the module names `{prefix}0`, `{prefix}1`, ... from `start`, until one is missing."""
        return takewhile(self.has_module, (f"{prefix}{index}" for index in count(start)))

    def check_all_used(self) -> None:
        """Raise `ValueError` if any tensor has not been read."""
        if self._unread_keys:
            raise ValueError(f"unexpected tensor {min(self._unread_keys)}")

    def conv(self, x: Any, module: str, stride: int = 1, padding: str = "same") -> Any:
        """Apply a convolution. `padding` is Keras' "same" or "valid", or "torch": symmetric at any stride."""
        kernel = self.pop_tensor(f"{module}.weight")
        bias = self.pop_tensor(f"{module}.bias") if self.has_module(module) else None
        return self.ops.conv(x, kernel, bias, stride, padding)

    def batch_norm(self, x: Any, module: str, epsilon: float, activation: str | None = None) -> Any:
        """Apply batch normalisation to `x`, which must be the output of a convolution without a bias."""
        weights = [
            self.pop_tensor(f"{module}.{name}") for name in ("weight", "bias", "running_mean", "running_var")
        ]
        x = self.ops.batch_norm(x, weights, epsilon)
        return self.ops.activate(x, activation) if activation else x

    def layer_norm(self, x: Any, module: str, epsilon: float) -> Any:
        """Apply layer normalisation over the last axis."""
        return self.create_layer_norm(len(x.shape), module, epsilon)(x)

    def create_layer_norm(self, rank: int, module: str, epsilon: float) -> Callable[[Any], Any]:
        """Return a layer normalisation for tensors with `rank` axes, without applying it."""
        scale = self.pop_tensor(f"{module}.weight")
        offset = self.pop_tensor(f"{module}.bias")
        return self.ops.create_layer_norm(scale, offset, epsilon, rank)

    def dense(
        self, x: Any, module: str, scale: np.ndarray | float | None = None, activation: str | None = None
    ) -> Any:
        """Apply a linear layer, with `scale` (a scalar, or one value per output) folded into its weights."""
        kernel = self.pop_tensor(f"{module}.weight")
        bias = self.pop_tensor(f"{module}.bias")
        if scale is not None:
            kernel = (kernel.T * scale).T
            bias = bias * scale
        x = self.ops.dense(x, kernel, bias)
        return self.ops.activate(x, activation) if activation else x
