"""A temporary file of the activations that a frozen prefix computed, keyed by the input pixels."""

import hashlib
import math
import os
import shutil
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

# Activations take about 0.6 MB an image. Those beyond these limits are computed again.
_MAX_CACHE_BYTES = 8 * 2**30
_MAX_FREE_SPACE_FRACTION = 0.25


def compute_pixels_key(image: np.ndarray) -> bytes:
    """Return the cache key of a uint8 `image`."""
    return hashlib.sha256(np.ascontiguousarray(image).data).digest()


class ActivationCache:
    """Stores one float32 array for each of `shapes` under each key. It is thread-safe.

    Args:
        shapes: The shape of each activation of one image.
        directory: An existing directory for the file, which has no name and so never outlives the process.
    """

    def __init__(self, shapes: Sequence[Sequence[int]], directory: Path) -> None:
        self._shapes = shapes
        sizes = [math.prod(shape) for shape in shapes]
        self._split_indices = np.cumsum(sizes[:-1], dtype=int)
        self._row_bytes = sum(sizes) * np.dtype(np.float32).itemsize
        self._directory = directory
        self._file = tempfile.TemporaryFile(dir=directory, buffering=0)  # noqa: SIM115
        self._offsets: dict[bytes, int] = {}
        self._is_full = False
        self._lock = threading.Lock()

    def __contains__(self, key: bytes) -> bool:
        return key in self._offsets

    def add(self, key: bytes, activations: Sequence[np.ndarray]) -> None:
        """Store `activations` under `key`, unless the cache is full or the write fails."""
        with self._lock:
            if self._is_full or key in self._offsets:
                return
            offset = len(self._offsets) * self._row_bytes
            if self._try_write_row(activations, offset):
                self._offsets[key] = offset
            else:
                self._is_full = True

    def _try_write_row(self, activations: Sequence[np.ndarray], offset: int) -> bool:
        try:
            # The free space is read each time, because each backbone has a cache that takes some of it.
            available_bytes = offset + shutil.disk_usage(self._directory).free
            if offset + self._row_bytes > min(_MAX_CACHE_BYTES, _MAX_FREE_SPACE_FRACTION * available_bytes):
                return False
            row = b"".join(activation.tobytes() for activation in activations)
            return os.pwrite(self._file.fileno(), row, offset) == self._row_bytes
        except OSError:
            return False

    def read(self, key: bytes) -> list[np.ndarray]:
        """Return the activations under `key`, which must be in the cache."""
        row = np.frombuffer(os.pread(self._file.fileno(), self._row_bytes, self._offsets[key]), np.float32)
        parts = np.split(row, self._split_indices)
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def close(self) -> None:
        """Delete the file."""
        self._file.close()
