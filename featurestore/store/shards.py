"""Computed embeddings and signatures, in small immutable files keyed by recipe and content hash."""

import io
import mmap
import os
import re
import tempfile
import time
import uuid
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from featurestore.base.atomic import open_atomic
from featurestore.base.errors import CorruptFileError
from featurestore.base.parallel import map_in_batches
from featurestore.base.progress import Progress
from featurestore.store.cache import BLOCK_ROWS

SAVE_SECONDS = 5.0  # The maximum work that a crash can lose, apart from the images being processed.
_SHARD_ROWS = 1024
_PARALLEL_READ_COUNT = 2  # The number of shards that are read while as many others are processed.
_MAX_RESIDENT_BYTES = 64 << 20  # A larger temporary file does not stay mapped into memory between reads.
_FILE_NAME_PATTERN = re.compile(r"\d{10,}-[0-9a-f]{8}\.npz")  # Any other file belongs to the user.


class Shards:
    """The shards of one recipe's embeddings, or of the signatures that duplicate detection compares.

    Each is an `.npz` file with the keys `hashes` `[n]`, the rows `features` `[n, …]`, and `cost_ms`,
    the inference time per image.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def list_files(self) -> list[Path]:
        """Return the shard files, oldest first."""
        return sorted(
            file for file in self.directory.glob("*.npz") if _FILE_NAME_PATTERN.fullmatch(file.name)
        )

    def read_keys(self) -> set[str]:
        """Return the keys in all readable shards. This modifies nothing, so it needs no lock."""
        keys: set[str] = set()
        for file in self.list_files():
            with suppress(CorruptFileError, FileNotFoundError):
                keys.update(_decode_keys(_read_shard(file, "hashes")[0]))
        return keys

    def find_missing_keys(self, keys: Collection[str], progress: Progress, verify: bool = True) -> set[str]:
        """Return the `keys` that no shard contains. Corrupt shards are reported and deleted.

        With `verify`, the checksums of all arrays are verified, and not only that of the keys.
        """
        array_names = ("hashes", "features", "cost_ms") if verify else ("hashes",)
        missing_keys = set(keys)
        for file in self.list_files():
            try:
                stored_keys, *_ = _read_shard(file, *array_names)
            except CorruptFileError:
                progress.notice(f"{file} is damaged. Its embeddings will be recomputed.")
                file.unlink()
            else:
                missing_keys.difference_update(_decode_keys(stored_keys))
        return missing_keys

    def read_cost_ms(self) -> float:
        """Return the inference time per image that the newest shard records. One must exist."""
        return float(_read_shard(self.list_files()[-1], "cost_ms")[0])

    def iter_blocks(self, keys: Sequence[str], width: int) -> Iterator[np.ndarray]:
        """Yield the embeddings of `keys`, in that order, as float32 blocks `[rows, width]`."""
        with self.open_reader(keys) as read_rows:
            for start in range(0, len(keys), BLOCK_ROWS):
                yield read_rows(keys[start : start + BLOCK_ROWS]).view(np.float32).reshape(-1, width)

    @contextmanager
    def open_reader(self, keys: Sequence[str]) -> Iterator[Callable[[Sequence[str]], np.ndarray]]:
        """Yield a thread-safe function that returns the rows for any of `keys`, as flat uint8.

        The rows are staged in a temporary file, so that each shard is read once and few rows are in memory.

        Raises:
            CorruptFileError: If a shard is corrupt, or one of `keys` is in no shard.
        """
        temporary_directory = self.directory if os.access(self.directory, os.W_OK) else None
        with tempfile.TemporaryFile(dir=temporary_directory) as temporary_file:
            row_indices = self._copy_rows(set(keys), temporary_file)
            if not row_indices:
                yield lambda requested_keys: np.empty(0, np.uint8)
                return
            mapping = mmap.mmap(temporary_file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ)
            rows = np.frombuffer(mapping, np.uint8).reshape(len(row_indices), -1)

            def read_rows(requested_keys: Sequence[str]) -> np.ndarray:
                selected_rows = rows.take([row_indices[key] for key in requested_keys], axis=0)
                if rows.nbytes > _MAX_RESIDENT_BYTES:
                    mapping.madvise(mmap.MADV_DONTNEED)
                return selected_rows.ravel()

            yield read_rows

    def _copy_rows(self, keys: set[str], stream: IO[bytes]) -> dict[str, int]:
        """Write the oldest row of each of `keys` to `stream`, and return each key's row index there."""
        row_indices: dict[str, int] = {}
        batches = map_in_batches(
            lambda file: _read_members(file, "hashes", "features"), self.list_files(), _PARALLEL_READ_COUNT
        )
        with closing(batches):
            for stored_keys, features in map(_parse_arrays, chain.from_iterable(batches)):
                selected_indices = []
                for index, key in enumerate(_decode_keys(stored_keys)):
                    if key in keys and key not in row_indices:
                        row_indices[key] = len(row_indices)
                        selected_indices.append(index)
                rows = features if len(selected_indices) == len(features) else features[selected_indices]
                stream.write(rows.ravel().view(np.uint8).data)
        if len(row_indices) < len(keys):
            raise CorruptFileError(f"Files are missing from {self.directory}. Run `cocktail features` again.")
        stream.flush()
        return row_indices

    def discard(self, keys: set[str], progress: Progress) -> None:
        """Delete the rows of `keys`."""
        # This also deletes corrupt shards, which `prune_except` cannot read.
        if self.find_missing_keys(keys, progress) != keys:
            self.prune_except(self.read_keys() - keys)

    def prune_except(self, keys: set[str]) -> None:
        """Delete all rows except those of `keys`."""
        for file in self.list_files():
            stored_keys, features, cost_ms = _read_shard(file, "hashes", "features", "cost_ms")
            is_kept = np.array([key in keys for key in _decode_keys(stored_keys)])
            if not is_kept.all():
                if is_kept.any():
                    _write_shard(self.directory, stored_keys[is_kept], features[is_kept], float(cost_ms))
                file.unlink()


class ShardWriter:
    """Buffers rows and saves them every few seconds. Each save replaces the last until the shard is full."""

    def __init__(self, shards: Shards, cost_ms: float) -> None:
        self._directory = shards.directory
        self._cost_ms = cost_ms
        self._keys: list[str] = []
        self._rows = np.empty(0)  # Allocated for a full shard by its first row.
        self._saved_file: Path | None = None
        self._saved_row_count = 0
        self._last_save_time = time.monotonic()
        self._pending_save: Future[Path] | None = None

    def add(self, key: str, row: np.ndarray) -> None:
        """Buffer `row` under `key`. A full shard is saved in the background, which `save` waits for."""
        if not self._keys:
            self._rows = np.empty((_SHARD_ROWS, *row.shape), row.dtype)
        self._rows[len(self._keys)] = row
        self._keys.append(key)
        if len(self._keys) == _SHARD_ROWS:
            self._wait_for_pending_save()
            executor = ThreadPoolExecutor(1)
            self._pending_save = executor.submit(
                self._replace_shard, self._saved_file, self._keys, self._rows
            )
            executor.shutdown(wait=False)
            self._saved_file = None
            self._saved_row_count = 0
            self._keys = []
            self._last_save_time = time.monotonic()

    def save_if_due(self) -> None:
        """Save the buffered rows if `SAVE_SECONDS` have passed since the last save."""
        if time.monotonic() - self._last_save_time > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """Save the buffered rows, if any is new. On return, every row that was added is on disk."""
        self._wait_for_pending_save()
        if len(self._keys) > self._saved_row_count:
            self._saved_file = self._replace_shard(self._saved_file, self._keys, self._rows)
            self._saved_row_count = len(self._keys)
        self._last_save_time = time.monotonic()

    def _wait_for_pending_save(self) -> None:
        if self._pending_save:
            self._pending_save.result()
            self._pending_save = None

    def _replace_shard(self, previous_file: Path | None, keys: list[str], rows: np.ndarray) -> Path:
        file = _write_shard(self._directory, np.array(keys, "S"), rows[: len(keys)], self._cost_ms)
        if previous_file:
            previous_file.unlink(missing_ok=True)
        return file


def _write_shard(directory: Path, keys: np.ndarray, features: np.ndarray, cost_ms: float) -> Path:
    file = directory / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.npz"
    with open_atomic(file) as stream:
        np.savez(stream, hashes=keys, features=features, cost_ms=cost_ms)
    return file


def _read_shard(file: Path, *array_names: str) -> list[np.ndarray]:
    return _parse_arrays(_read_members(file, *array_names))


def _read_members(file: Path, *array_names: str) -> list[bytes]:
    with file.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as shard:  # Reading a member to its end verifies its CRC.
                return [shard.read(f"{name}.npy") for name in array_names]
        except Exception as error:  # A corrupt archive can make zipfile raise any type of exception.
            raise CorruptFileError(
                f"{file} is damaged. Run `cocktail features` again to rebuild it."
            ) from error


def _parse_arrays(members: Sequence[bytes]) -> list[np.ndarray]:
    """Parse `.npy` files. Call this from one thread: their headers need `ast`, which has a race in 3.11."""
    return [np.load(io.BytesIO(member)) for member in members]


def _decode_keys(keys: np.ndarray) -> list[str]:
    return [key.decode() for key in keys.tolist()]
