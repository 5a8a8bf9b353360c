"""A worker process for `model.keras`, which runs beside the other stages and never imports TensorFlow.

Keras' backend is fixed at import, so the calling program's process cannot use a faster one for this file.
"""

import sys
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import CUSTOM_MODEL, KERAS_HUB
from featurestore.base.worker_process import WorkerExitedError, WorkerProcess, can_start_worker
from heads.fused.artifact.metadata import FILE_BY_FORMAT, KERAS_FILE
from heads.fused.artifact.runtime import ModelTop
from heads.fused.export.keras_process import handle_request


class KerasWorkerError(Exception):
    """A request to the worker process failed. The message is the cause."""


class KerasWorker:
    """A context manager that starts the worker process, if it helps, and stops it on exit.

    It does not help if Keras is already imported, or has to be for another format.

    Args:
        files: The names that the export writes, from `plan_export_files`.
    """

    def __init__(self, files: Collection[str]) -> None:
        is_only_format = set(files) & set(FILE_BY_FORMAT.values()) == {KERAS_FILE}
        self._is_enabled = is_only_format and _should_use_process()
        self._process: _ChildProcess | None = None

    def __enter__(self) -> Self:
        self.build_backbones([])  # This starts the process, and its import of Keras.
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def can_write(self, recipes: Iterable[Recipe]) -> bool:
        """Return whether the worker writes the model of `recipes`.

        The layers of KerasHub and of custom models may need TensorFlow, or the calling program's own classes.
        """
        return self._is_enabled and all(
            recipe.weights.architecture not in (KERAS_HUB, CUSTOM_MODEL) for recipe in recipes
        )

    def build_backbones(self, recipes: Sequence[Recipe]) -> None:
        """Start to build the networks of `recipes` ahead of `write_model`, which reports any failure."""
        if self.can_write(recipes):
            self._submit_request("build_backbones", recipes)

    def write_model(self, file: Path, recipes: Sequence[Recipe], top: ModelTop) -> Future[None]:
        """Start to write the fused model to `file` and to reload it. The future raises `KerasWorkerError`."""
        return self._submit_request("write_model", file.absolute(), recipes, top.head, top.ood_detector)

    def infer(self, pixels: np.ndarray) -> Sequence[Any]:
        """The `InferenceFunction` of the reloaded file."""
        return self._submit_request("infer", pixels).result()

    def stop(self) -> None:
        """Kill the process, if there is one. A later request starts another."""
        if self._process:
            self._process.kill()
            self._process = None

    def _submit_request(self, method_name: str, *arguments: object) -> Future[Any]:
        try:
            self._process = self._process or _ChildProcess()
        except OSError as error:
            failure: Future[Any] = Future()
            failure.set_exception(KerasWorkerError(f"cannot start {sys.executable}: {error.strerror}"))
            return failure
        return self._process.submit_request(method_name, arguments)


def _should_use_process() -> bool:
    """Return whether Keras has yet to be imported, and another interpreter can be started."""
    return can_start_worker() and "keras" not in sys.modules


class _ChildProcess:
    """A running `keras_process`, and the thread that sends it one request at a time."""

    def __init__(self) -> None:
        self._worker = WorkerProcess(handle_request)
        self._executor = ThreadPoolExecutor(1)

    def submit_request(self, method_name: str, arguments: Sequence[object]) -> Future[Any]:
        return self._executor.submit(self._send_request, method_name, arguments)

    def _send_request(self, method_name: str, arguments: Sequence[object]) -> Any:
        try:
            result, error_description = self._worker.map_items([(method_name, arguments)])[0]
        except WorkerExitedError as error:
            raise KerasWorkerError(str(error)) from error
        if error_description:
            raise KerasWorkerError(error_description)
        return result

    def kill(self) -> None:
        self._worker.kill()
        self._executor.shutdown(cancel_futures=True)
        self._worker.close()
