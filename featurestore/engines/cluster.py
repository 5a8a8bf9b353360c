"""A Dask cluster with the interface of one `Worker`. Results return to the client, the only shard writer."""

import functools
import logging
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import ClusterError, get_first_line
from featurestore.base.messages import Argument
from featurestore.base.progress import SILENT, Progress
from featurestore.engines.engine import choose_engine
from featurestore.engines.precision_check import PrecisionDecision
from featurestore.engines.worker import EmbeddingRequest, EmbeddingResult, Worker
from featurestore.images.augmentation import parse_content_hash
from featurestore.images.batches import LoadRequest, load_request

_CONNECT_TIMEOUT_SECONDS = 10
# The target duration of a Dask task, which is the work that is lost with a worker. Scheduling takes about
# a millisecond per task.
_TARGET_TASK_MS = 5000
# Tasks start small and grow, so that a small job is also distributed.
_MIN_IMAGES_PER_TASK = 4
_MAX_IMAGES_PER_TASK = 4096
_PENDING_TASKS_PER_WORKER = 3
_task_lock = threading.Lock()  # One task uses all of a worker's cores, or its GPU.


class Cluster:
    """A connection to a Dask scheduler, whose workers each run a `Worker`.

    Args:
        address: The scheduler's address.
        engine_name: One of `ENGINES`. Each worker resolves it for its own hardware.
        int8_directory: The store's directory of int8 models, which workers must see at the same path.
        progress: Receives stages and notices on the client.

    Raises:
        ClusterError: If Dask is not installed, or the scheduler does not respond.
    """

    def __init__(self, address: str, engine_name: str, int8_directory: Path, progress: Progress) -> None:
        try:
            import distributed
        except ImportError:
            raise ClusterError(
                Argument("scheduler"), " needs cocktail's `cluster` extra: pip install '.[cluster]'."
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Failures are raised as `ClusterError`.
        self._dask = distributed
        self._address = address
        self._progress = progress
        self._worker_config = (uuid.uuid4().hex, _get_version(), engine_name, int8_directory.resolve())
        self._ms_per_image: dict[Recipe, float] = {}
        progress.stage(f"Connecting to {address}")
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ClusterError(
                f"Cannot connect to a Dask scheduler at {address} ({get_first_line(error)}). "
                "Start one with `dask scheduler`, and pass its address, as in tcp://HOST:8786."
            ) from error

    def describe_engine(self) -> str:
        """Return a description of one worker's engine, with the number of workers."""
        description = self._call_worker(Worker.describe_engine)
        worker_count = self._wait_for_workers()
        noun = "workers" if worker_count > 1 else "worker"
        return f"{description}, with {worker_count} {noun}"

    def uses_gpu(self) -> bool:
        """Run `Worker.uses_gpu` on one worker."""
        return self._call_worker(Worker.uses_gpu)

    def check_weights(self, recipe: Recipe) -> None:
        """Run `Worker.check_weights` on one worker."""
        self._call_worker(Worker.check_weights, recipe)

    def check_precision(
        self, recipe: Recipe, precision: str, sample: Sequence[EmbeddingRequest]
    ) -> PrecisionDecision:
        """Run `Worker.check_precision` on one worker."""
        return self._call_worker(Worker.check_precision, recipe, precision, sample)

    def load_backbone(self, recipe: Recipe) -> float:
        """Load a backbone on one worker, and return its latency in milliseconds per image."""
        self._ms_per_image[recipe] = self._call_worker(Worker.load_backbone, recipe)
        return self._ms_per_image[recipe]

    def compute_embeddings(
        self, requests: Iterable[EmbeddingRequest], recipes: Sequence[Recipe]
    ) -> Generator[EmbeddingResult, None, None]:
        """Distribute `Worker.compute_embeddings`, and yield the results in order of completion.

        `load_backbone` must have been called for each of `recipes`.
        """
        ms_per_image = sum(self._ms_per_image[recipe] for recipe in recipes)
        max_task_size = int(
            min(_MAX_IMAGES_PER_TASK, max(_MIN_IMAGES_PER_TASK, _TARGET_TASK_MS / ms_per_image))
        )
        requests = iter(requests)
        submitted_count = 0
        files_by_task = {}
        with self._translate_errors():
            pending = self._dask.as_completed(loop=self._client.loop)
            while True:
                max_pending = _PENDING_TASKS_PER_WORKER * self._wait_for_workers()
                while pending.count() < max_pending:
                    task_size = min(max_task_size, _MIN_IMAGES_PER_TASK + submitted_count // max_pending)
                    task_requests = list(islice(requests, task_size))
                    if not task_requests:
                        break
                    future = self._submit_task(Worker.compute_embeddings, task_requests, recipes)
                    pending.add(future)
                    files_by_task[future.key] = {request.key: request.file for request in task_requests}
                    submitted_count += len(task_requests)
                if pending.is_empty():
                    return
                future = next(pending)
                results = future.result()
                _verify_read_errors(results, files_by_task.pop(future.key))
                yield from results

    def close(self) -> None:
        """Disconnect from the scheduler."""
        self._client.close()

    def _wait_for_workers(self) -> int:
        """Block until the cluster has a worker, and return the number of workers."""
        with self._translate_errors():
            if not self._client.nthreads():
                self._progress.notice(f"{self._address} has no workers. Waiting for one.")
                self._client.wait_for_workers(1)
            return max(1, len(self._client.nthreads()))

    def _submit_task(self, method: Callable[..., object], *arguments: object) -> Any:
        """Return the future of a call of the `Worker` method `method`, which is sent by name."""
        # A partial prevents Dask from searching the arguments for futures and keys.
        task = functools.partial(_on_worker, self._worker_config, method.__name__, *arguments)
        return self._client.submit(task, key=f"cocktail-{method.__name__}-{uuid.uuid4().hex}")

    def _call_worker(self, method: Callable[..., object], *arguments: object) -> Any:
        self._wait_for_workers()
        with self._translate_errors():
            return self._submit_task(method, *arguments).result()

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        try:
            yield
        except (self._dask.KilledWorker, CancelledError, OSError, ImportError, RuntimeError) as error:
            raise ClusterError(
                f"The cluster at {self._address} failed ({get_first_line(error)}). "
                "Check that its workers have cocktail and enough memory, and retry; finished work is kept."
            ) from error


def _verify_read_errors(results: list[EmbeddingResult], file_by_key: dict[str, Path]) -> None:
    """Raise if the client can read an image that a worker could not, so it is not recorded as corrupt."""
    for result in results:
        if (
            result.error
            and not load_request(
                LoadRequest(file_by_key[result.key], (), parse_content_hash(result.key))
            ).error
        ):
            raise ClusterError(
                f"A worker cannot read {file_by_key[result.key]} ({result.error}), but the client can. "
                "Every worker needs the images at the same path."
            )


def _get_version() -> str:
    return metadata.version("cnn-cocktail")


@functools.lru_cache(maxsize=1)  # A new `run_id` evicts the previous worker, which frees its backbones.
def _get_worker(run_id: str, client_version: str, engine_name: str, int8_directory: Path) -> Worker:
    if client_version != _get_version():
        raise ClusterError(
            f"A worker has cocktail {_get_version()}, but the client has {client_version}. "
            "Install the same version on both."
        )
    return Worker(choose_engine(engine_name, SILENT), int8_directory, SILENT)


def _on_worker(worker_config: tuple[str, str, str, Path], method_name: str, *arguments: object) -> object:
    """Call a method of this process's `Worker`.

    Pickle refers to this function by name, so a worker of another version needs that name to reach the
    version check.
    """
    with _task_lock:
        result = getattr(_get_worker(*worker_config), method_name)(*arguments)
        return list(result) if isinstance(result, Generator) else result
