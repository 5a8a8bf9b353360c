"""Worker processes start only where they help, give the results of threads, and end with their parent."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from itertools import chain, count
from pathlib import Path

import numpy as np
import pytest

from featurestore import CocktailError
from featurestore.base import parallel
from featurestore.base.parallel import map_with_workers
from tests.workers import (
    create_arrays,
    force_worker_processes,
    get_process_id,
    raise_in_worker,
    sleep_briefly,
)

ROOT = Path(__file__).parents[3]
# It has no `__main__` guard, and prints the process ID of a worker.
SCRIPT = """
import itertools, signal, time
from featurestore.base.parallel import map_with_workers
from tests.workers import force_worker_processes, get_process_id
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
try:
    with force_worker_processes():
        for batch in map_with_workers(get_process_id, itertools.count(), 1):
            print(batch[0][1], flush=True)
            time.sleep(60)
except KeyboardInterrupt:
    pass
"""


def compute_results(function, items, batch_size=4):
    return [result for _, result in chain.from_iterable(map_with_workers(function, items, batch_size))]


def is_running(process_id):
    """Return whether the process exists, and is not a zombie."""
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True
    ).stdout
    return bool(state.strip()) and "Z" not in state


@pytest.mark.parametrize(
    ("core_count", "item_count", "wait_seconds", "elapsed_seconds", "expected"),
    [
        (16, 1000, 0.8, 1, True),
        (2, 1000, 0.8, 1, False),  # Few cores.
        (16, 100, 0.1, 0.1, False),  # A small run.
        (16, 20_000, 1, 100, False),  # The backbone is the bottleneck.
        (16, 100, 9, 10, False),  # The disk is the bottleneck.
    ],
)
def test_workers_start_only_if_the_gil_is_the_bottleneck(
    core_count, item_count, wait_seconds, elapsed_seconds, expected
):
    assert parallel._should_start_workers(core_count, item_count, wait_seconds, elapsed_seconds) == expected


def test_run_of_two_batches_starts_no_worker(monkeypatch):
    monkeypatch.setattr(parallel, "count_usable_cores", lambda: 16)
    monkeypatch.setattr(parallel, "WorkerProcess", None)
    assert compute_results(get_process_id, range(8)) == [os.getpid()] * 8


@pytest.mark.slow
def test_threads_work_until_a_worker_is_ready(monkeypatch):
    monkeypatch.setattr(parallel, "count_usable_cores", lambda: 4)
    monkeypatch.setattr(parallel, "_MIN_ITEMS_PER_SECOND", 0)
    items = []
    with closing(map_with_workers(sleep_briefly, count(), 8)) as batches:
        for item, process_id in chain.from_iterable(batches):
            items.append(item)
            if process_id != os.getpid():
                break
    assert items == list(range(len(items)))
    assert len(items) > 16
    assert not is_running(process_id)


@pytest.mark.slow
def test_arrays_of_any_size_cross_the_socket_unchanged():
    sizes = [0, 1, 5000, 40_000, 7, 3_000_000, 40_001]
    with force_worker_processes():
        results = compute_results(create_arrays, sizes, batch_size=16)
    for size, arrays in zip(sizes, results, strict=True):
        for array, expected in zip(arrays, create_arrays(size), strict=True):
            np.testing.assert_array_equal(array, expected, strict=True)


@pytest.mark.slow
def test_item_that_raises_in_a_worker_is_repeated_in_the_parent():
    with force_worker_processes():
        process_ids = compute_results(raise_in_worker, [False, True, False, False])
    assert [process_id == os.getpid() for process_id in process_ids] == [False, True, False, False]


@pytest.mark.slow
def test_crash_raises_an_error_that_names_the_signal_and_the_item():
    with force_worker_processes(), pytest.raises(CocktailError, match=r"signal 9 .* 9\b"):
        compute_results(signal.raise_signal, [int(signal.SIGKILL)])


@pytest.mark.parametrize("executable", ["false", "/missing/python"])
def test_threads_do_the_work_if_workers_cannot_start(executable, monkeypatch):
    monkeypatch.setattr(sys, "executable", executable)
    with force_worker_processes():
        assert compute_results(get_process_id, range(9)) == [os.getpid()] * 9


@pytest.mark.slow
def test_daemonic_process_can_start_workers(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)  # As in a Dask worker.
    with force_worker_processes():
        assert os.getpid() not in compute_results(get_process_id, range(2))


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_workers_of_an_unguarded_script_end_with_it(signal_number, tmp_path):
    file = tmp_path / "script.py"
    file.write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, file],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
    ) as script:
        worker_id = int(script.stdout.readline())
        assert worker_id != script.pid
        os.killpg(script.pid, signal_number)
        assert script.communicate() == (b"", b"")
    deadline = time.monotonic() + 30
    while is_running(worker_id):
        assert time.monotonic() < deadline
        time.sleep(0.05)
