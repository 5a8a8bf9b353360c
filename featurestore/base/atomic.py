"""Atomic file writes: a reader never sees a partial file, even after a crash."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from featurestore.base.errors import WriteError
from featurestore.base.messages import Argument

PARTIAL_SUFFIX = ".partial"


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that atomically replaces `path` if the block ends without an exception."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with temporary_path.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def convert_write_errors(path: Path, argument_name: str) -> Iterator[None]:
    """Convert an `OSError` in the block to a `WriteError` that names `path` and the argument that set it."""
    try:
        yield
    except OSError as error:
        cause = f"Cannot write to {path}: {error.strerror}."
        raise WriteError(f"{cause} Fix that error, or pass a different ", Argument(argument_name)) from error


def write_text_atomically(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, as UTF-8."""
    with open_atomic(path) as file:
        file.write(text.encode())
