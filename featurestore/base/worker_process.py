"""A child process that applies one function to lists of items. This module is also its entry point.

The two ends share only a socket. A worker therefore needs no `/dev/shm` and no `__main__` guard, may be the
child of a daemonic process such as a Dask worker, and exits when its parent does. Arrays cross the socket
without being copied under the GIL, which the pools of `multiprocessing` and loky do several times. loky
also restarts a worker whose memory has grown, which would discard the state that it keeps between calls.
"""

import os
import pickle
import selectors
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, Generic, TypeVar

import numpy as np

_READY_TIMEOUT_SECONDS: float | None = 0  # Callers work without a worker until it has started.
_PARENT_POLL_SECONDS = 0.5
_HEADER = struct.Struct("QQ")  # The byte counts of a message's pickle and of its out-of-band buffers.
# Smaller arrays are copied, so that keeping one does not keep the buffers of its whole message in memory.
_MIN_OUT_OF_BAND_BYTES = 1 << 15
_ENTRY_POINT = f"import {__name__} as module; module.serve_requests()"
_is_worker = False

T = TypeVar("T")
R = TypeVar("R")


class WorkerExitedError(Exception):
    """A worker process exited during a call. The message is its signal or exit status."""


def can_start_worker() -> bool:
    """Return whether `sys.executable` is an interpreter. That of a frozen application is not."""
    return bool(sys.executable) and not getattr(sys, "frozen", False)


def is_worker_process() -> bool:
    """Return whether the caller runs in a `WorkerProcess`."""
    return _is_worker


class WorkerProcess(Generic[T, R]):
    """Starts a process for `function`, which must be importable, without waiting for it.

    Only `kill` may be called concurrently with another method.

    Raises:
        OSError: If the process cannot be created.
    """

    def __init__(self, function: Callable[[T], R]) -> None:
        self._is_ready = False
        self._socket, child_socket = socket.socketpair()
        for end in (self._socket, child_socket):
            end.setblocking(True)  # Overrides `socket.setdefaulttimeout`.
        try:
            _send_message(self._socket, function)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _ENTRY_POINT],
                stdin=child_socket.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
                    "OPENBLAS_NUM_THREADS": "1",
                },
                process_group=0,  # Ctrl-C reaches only the parent, which then kills its workers.
            )
        except BaseException:
            self._socket.close()
            raise
        finally:
            child_socket.close()

    def is_ready(self) -> bool:
        """Return whether the process has imported its function. One that fails to is never ready."""
        if not self._is_ready:
            with selectors.DefaultSelector() as selector, suppress(EOFError, OSError):
                selector.register(self._socket, selectors.EVENT_READ)
                if selector.select(_READY_TIMEOUT_SECONDS):
                    self._is_ready = _receive_message(self._socket)
        return self._is_ready

    def map_items(self, items: Sequence[T]) -> dict[int, R]:
        """Return the function's results by index in `items`, omitting those for which it raised.

        This waits until the process is ready.

        Raises:
            WorkerExitedError: If the process exits before it replies.
        """
        try:
            self._is_ready = self._is_ready or _receive_message(self._socket)
            _send_message(self._socket, items)
            return _receive_message(self._socket)
        except (EOFError, ConnectionError):
            status = self._process.wait()
            raise WorkerExitedError(f"signal {-status}" if status < 0 else f"exit status {status}") from None

    def kill(self) -> None:
        """Kill the process, which makes a call of `map_items` in another thread raise."""
        self._process.kill()

    def close(self) -> None:
        """Kill the process, and release its resources."""
        self.kill()
        self._process.wait()
        self._socket.close()


def serve_requests() -> None:
    """Run a worker on the socket that is its standard input, until the parent closes that or exits."""
    global _is_worker
    _is_worker = True
    with socket.socket(fileno=sys.stdin.fileno()) as connection, suppress(EOFError, ConnectionError):
        threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
        function = _receive_message(connection)
        _send_message(connection, True)
        while True:
            results = {}
            for index, item in enumerate(_receive_message(connection)):
                with suppress(Exception):  # The parent repeats the call, and so gets the exception itself.
                    results[index] = function(item)
            _send_message(connection, results)


def _exit_with_parent(parent_id: int) -> None:
    """Exit, even during a call, once the parent process has ended."""
    while os.getppid() == parent_id:
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(0)


def _send_message(connection: socket.socket, value: object) -> None:
    buffers: list[memoryview] = []

    def select_in_band(buffer: pickle.PickleBuffer) -> bool:
        is_small = buffer.raw().nbytes < _MIN_OUT_OF_BAND_BYTES
        if not is_small:
            buffers.append(buffer.raw())
        return is_small

    pickled_value = pickle.dumps(value, protocol=5, buffer_callback=select_in_band)
    offsets = [0, *accumulate(buffer.nbytes for buffer in buffers)]
    envelope = pickle.dumps((pickled_value, offsets))
    connection.sendall(_HEADER.pack(len(envelope), offsets[-1]) + envelope)
    for buffer in buffers:
        connection.sendall(buffer)


def _receive_message(connection: socket.socket) -> Any:
    envelope_size, buffers_size = _HEADER.unpack(_receive_bytes(connection, _HEADER.size))
    body = _receive_bytes(connection, envelope_size + buffers_size)
    pickled_value, offsets = pickle.loads(body[:envelope_size])
    buffers = body[envelope_size:]
    return pickle.loads(pickled_value, buffers=[buffers[start:end] for start, end in pairwise(offsets)])


def _receive_bytes(connection: socket.socket, byte_count: int) -> memoryview:
    """Return the next `byte_count` bytes, usually from one system call. May raise `EOFError`."""
    buffer = np.empty(byte_count, np.uint8).data  # A bytearray would be zeroed under the GIL.
    remainder = buffer
    while remainder:
        received_count = connection.recv_into(remainder, 0, socket.MSG_WAITALL)
        if not received_count:
            raise EOFError
        remainder = remainder[received_count:]
    return buffer
