"""Ordered parallel maps with bounded prefetching: in threads, and in worker processes where those help."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import islice, takewhile
from typing import Generic, TypeVar

from featurestore.base.cores import count_usable_cores
from featurestore.base.errors import CocktailError
from featurestore.base.progress import format_examples
from featurestore.base.worker_process import WorkerExitedError, WorkerProcess, can_start_worker

_MAX_CHUNK_SIZE = 16  # Enough items to amortise the cost of a future and of a message.
_MAX_WORKER_COUNT = 32  # Each needs about 30 MB.
_MIN_CORES_FOR_WORKERS = 4  # Fewer threads rarely wait for the GIL.
_MIN_WAIT_SECONDS = 0.25  # About the time that a worker takes to start.
_MIN_WAIT_FRACTION = 0.2  # Of the elapsed time. Below it, the caller is the bottleneck.
# An item holds the GIL for at most about 1 ms, so a lower rate has another cause.
_MIN_ITEMS_PER_SECOND = 100

T = TypeVar("T")
R = TypeVar("R")


def map_in_batches(
    function: Callable[[T], R], items: Iterable[T], batch_size: int
) -> Generator[list[R], None, None]:
    """Apply `function` to `items` in a thread pool, and yield the results in order, `batch_size` at a time.

    Only the next batch is computed while the caller holds the current one.
    """
    executor = ThreadPoolExecutor(count_usable_cores())
    try:
        for futures in _prefetch_batches(
            lambda batch: [executor.submit(function, item) for item in batch], items, batch_size
        ):
            yield [future.result() for future in futures]
    finally:
        executor.shutdown(cancel_futures=True)


def map_with_workers(
    function: Callable[[T], R], items: Iterable[T], batch_size: int
) -> Generator[list[tuple[T, R]], None, None]:
    """Yield batches of (item, result) as `map_in_batches` does, but use processes if threads are too slow.

    Worker processes start once the caller has had to wait for results, and end with the generator.

    Args:
        function: An importable function without side effects. If it raises in a worker, it is called again
            in this process.
        items: Picklable arguments, whose `str` names them in an error message.
        batch_size: The number of results to yield at a time.

    Raises:
        CocktailError: If a worker process crashes.
    """
    core_count = count_usable_cores()
    wait_seconds = 0.0
    item_count = 0
    start_time = None  # The first batch is not timed, because it cannot be prefetched.

    with closing(_ChunkExecutor(function, min(core_count, _MAX_WORKER_COUNT))) as executor:

        def submit_batch(batch: list[T]) -> list[Future[list[tuple[T, R]]]]:
            elapsed_seconds = 0 if start_time is None else time.perf_counter() - start_time
            if _should_start_workers(core_count, item_count, wait_seconds, elapsed_seconds):
                executor.enable_workers()
            return executor.submit_batch(batch)

        for futures in _prefetch_batches(submit_batch, items, batch_size):
            wait_start_time = time.perf_counter()
            results = [pair for future in futures for pair in future.result()]
            if start_time is None:
                start_time = time.perf_counter()
            else:
                wait_seconds += time.perf_counter() - wait_start_time
                item_count += len(results)
            yield results


def _should_start_workers(
    core_count: int, item_count: int, wait_seconds: float, elapsed_seconds: float
) -> bool:
    """Return whether the GIL is a likely cause of the caller's `wait_seconds` for `item_count` results."""
    return (
        core_count >= _MIN_CORES_FOR_WORKERS
        and wait_seconds >= max(_MIN_WAIT_SECONDS, _MIN_WAIT_FRACTION * elapsed_seconds)
        and item_count >= _MIN_ITEMS_PER_SECOND * elapsed_seconds
    )


def _prefetch_batches(submit: Callable[[list[T]], R], items: Iterable[T], batch_size: int) -> Iterator[R]:
    """Yield `submit` of each batch of `items`, after submitting the following batch."""
    iterator = iter(items)
    pending: deque[R] = deque()
    while batch := list(islice(iterator, batch_size)):
        pending.append(submit(batch))
        if len(pending) > 1:
            yield pending.popleft()
    yield from pending


class _ChunkExecutor(Generic[T, R]):
    """Applies `function` to chunks of items in `thread_count` threads, each of which may own a worker."""

    def __init__(self, function: Callable[[T], R], thread_count: int) -> None:
        self._function = function
        self._thread_count = thread_count
        self._executor = ThreadPoolExecutor(thread_count)
        self._workers_by_thread: dict[int, WorkerProcess[T, R]] = {}
        self._uses_workers = False
        self._is_closed = False

    def enable_workers(self) -> None:
        """Make each thread start a worker process, and use it as soon as it is ready."""
        self._uses_workers = can_start_worker()

    def submit_batch(self, batch: list[T]) -> list[Future[list[tuple[T, R]]]]:
        """Return a future for each chunk of `batch`, whose result pairs each item with its result."""
        chunk_size = min(_MAX_CHUNK_SIZE, max(1, len(batch) // (2 * self._thread_count)))
        return [
            self._executor.submit(self._map_chunk, batch[start : start + chunk_size])
            for start in range(0, len(batch), chunk_size)
        ]

    def close(self) -> None:
        """Abandon the pending items, and stop the threads and the workers."""
        self._is_closed = True
        for worker in list(self._workers_by_thread.values()):
            worker.kill()
        self._executor.shutdown(cancel_futures=True)
        for worker in self._workers_by_thread.values():
            worker.close()

    def _map_chunk(self, items: list[T]) -> list[tuple[T, R]]:
        worker = self._get_worker()
        try:
            results = worker.map_items(items) if worker and worker.is_ready() else {}
        except WorkerExitedError as error:
            raise CocktailError(
                f"A worker process ended with {error} while reading one of "
                f"{format_examples(list(map(str, items)), _MAX_CHUNK_SIZE)}. "
                "Free some memory or remove a damaged file, and run again."
            ) from error
        return [
            (item, results[index] if index in results else self._function(item))
            for index, item in enumerate(takewhile(lambda _: not self._is_closed, items))
        ]

    def _get_worker(self) -> WorkerProcess[T, R] | None:
        """Return the calling thread's worker, starting it on first use, or None if there is none."""
        thread_id = threading.get_ident()
        if self._uses_workers and thread_id not in self._workers_by_thread:
            with suppress(OSError):  # At a limit on processes or open files, the thread does the work.
                self._workers_by_thread[thread_id] = WorkerProcess(self._function)
        return self._workers_by_thread.get(thread_id)
