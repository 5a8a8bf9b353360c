"""The hashes that identify images, weights, recipes and embeddings."""

import hashlib
import json
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from featurestore.base.atomic import write_text_atomically
from featurestore.base.directories import get_cache_directory

# File timestamps have a resolution of up to 2 s, so a newer file can change again and keep its timestamp.
TIMESTAMP_RESOLUTION_SECONDS = 2
_MIN_CACHED_FILE_BYTES = 10_000_000  # The digests of smaller files are not cached.


def compute_file_digest(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file at `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def format_stat_key(name: str, stat: os.stat_result) -> str:
    """Return a cache key that changes whenever the file `name` does.

    The key includes ctime, which changes even if a copy preserves the size and mtime.
    """
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino} {name!a}"


def get_cached_file_digest(path: Path) -> str:
    """Return `compute_file_digest(path)`. A large file's digest is cached on disk until the file changes."""
    stat = path.stat()
    if stat.st_size < _MIN_CACHED_FILE_BYTES or stat.st_ctime > time.time() - TIMESTAMP_RESOLUTION_SECONDS:
        return compute_file_digest(path)
    cache_file = (
        get_cache_directory() / "digests" / compute_digest(format_stat_key(str(path.resolve()), stat))
    )
    with suppress(OSError):
        return cache_file.read_text()
    hex_digest = compute_file_digest(path)
    with suppress(OSError):
        write_text_atomically(cache_file, hex_digest)
    return hex_digest


def compute_crc32(*files: Path) -> str:
    """Return the hexadecimal CRC-32 of `files`. It detects changes, and is fast on hundreds of megabytes."""
    checksum = 0
    for path in files:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def compute_digest(*values: object) -> str:
    """Return the SHA-256 of JSON-serialisable `values`, hashed one at a time to keep long columns cheap."""
    hasher = hashlib.sha256()
    for value in values:
        hasher.update(json.dumps(value, sort_keys=True).encode())
    return hasher.hexdigest()
