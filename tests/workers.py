"""Functions for tests to run in worker processes, which import this module."""

import os
import time
from contextlib import contextmanager

import numpy as np

from featurestore.base.worker_process import is_worker_process


@contextmanager
def force_worker_processes():
    """Use one worker process from the first item on."""
    from unittest.mock import patch

    with (
        patch("featurestore.base.parallel.count_usable_cores", lambda: 1),
        patch("featurestore.base.parallel._should_start_workers", lambda *arguments: True),
        patch("featurestore.base.worker_process._READY_TIMEOUT_SECONDS", None),
    ):
        yield


def get_process_id(item):
    return os.getpid()


def sleep_briefly(item):
    time.sleep(0.02)
    return os.getpid()


def raise_in_worker(should_raise):
    if should_raise and is_worker_process():
        raise ValueError
    return os.getpid()


def create_arrays(size):
    values = np.random.default_rng(size).integers(0, 256, size, np.uint8)
    return values, values[::2], values.astype("f4"), np.vstack([values, values[::-1]]).T
