"""The only module that imports the ML runtimes: lazily, with logging suppressed and telemetry disabled."""

import functools
import gc
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from featurestore.base.compilation_cache import enable_compilation_cache
from featurestore.base.cores import limit_thread_pools
from featurestore.base.errors import BackboneError
from featurestore.base.gpu_support import MEMORY_GROWTH_VARIABLES, Gpu, probe_backend, query_gpu

GPU_BACKENDS = ("tensorflow", "jax", "torch")  # In order of preference.


def list_installed_backends() -> list[str]:
    """Return those of `GPU_BACKENDS` that are installed."""
    return [name for name in GPU_BACKENDS if find_spec(name)]


def get_backend_name() -> str:
    """Return the backend that Keras has, or that `load_keras` would give it, without importing Keras."""
    if sys.modules.get("keras"):
        import keras  # Waits, if another thread is still importing it.

        return str(keras.backend.backend())
    return os.environ.get("KERAS_BACKEND") or next(iter(list_installed_backends()), "tensorflow")


@functools.cache
def load_keras() -> Any:
    """Import and return Keras, with the first installed backend unless `KERAS_BACKEND` is set.

    A backend that fails on this machine's GPU is restricted to the CPU. `detect_gpu` can select another
    backend instead, if it is called first.
    """
    backend = get_backend_name()
    os.environ.setdefault("KERAS_BACKEND", backend)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    for name, value in MEMORY_GROWTH_VARIABLES.items():
        os.environ.setdefault(name, value)
    limit_thread_pools()
    gpu = query_gpu() if backend in GPU_BACKENDS else None
    is_gpu_unusable = isinstance(gpu, Gpu) and probe_backend(gpu, backend).error is not None
    with _suppress_stderr(), _disable_garbage_collection():
        if is_gpu_unusable:
            _hide_gpu(backend)
        elif isinstance(gpu, Gpu):
            enable_compilation_cache(backend, gpu.cache_directory)
        import keras

        if gpu and backend != "tensorflow" and sys.modules.get("tensorflow"):
            _hide_gpu("tensorflow")  # Keras also imports it with other backends, for its input pipelines.
        if keras.backend.backend() == "tensorflow":
            keras.distribution.list_devices()  # The first device query also logs to stderr.

    _disable_tf32(keras.backend.backend())
    _memoise_attribute_skipset()
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).setLevel(logging.ERROR)
    return keras


def _memoise_attribute_skipset() -> None:
    """Speed up saving and loading, in which Keras 3.15 constructs a new layer for each one of the model.

    It reads the cache of `get_attr_skipset` under another key than it writes.
    """
    saving_lib: Any = sys.modules.get("keras.src.saving.saving_lib")
    if hasattr(saving_lib, "get_attr_skipset"):
        saving_lib.get_attr_skipset = functools.cache(saving_lib.get_attr_skipset)


def _hide_gpu(backend: str) -> None:
    """Restrict `backend` to the CPU. `CUDA_VISIBLE_DEVICES` would affect the caller's other libraries too."""
    if backend == "tensorflow":
        import tensorflow as tf

        with suppress(RuntimeError):  # The calling program has already initialised its devices.
            tf.config.set_visible_devices([], "GPU")
    elif backend == "jax":
        import jax

        jax.config.update("jax_platforms", "cpu")
    else:
        os.environ["KERAS_TORCH_DEVICE"] = "cpu"


def _disable_tf32(backend: str) -> None:
    """Disable TF32, in which recent NVIDIA GPUs multiply float32 values with 10-bit mantissas.

    The setting is process-wide. It is made in each backend, because XLA ignores `NVIDIA_TF32_OVERRIDE`.
    """
    library = sys.modules[backend]
    if backend == "tensorflow":
        library.config.experimental.enable_tensor_float_32_execution(False)
    elif backend == "jax":
        library.config.update("jax_default_matmul_precision", "highest")
    elif backend == "torch":
        library.backends.cudnn.allow_tf32 = False
        library.backends.cuda.matmul.allow_tf32 = False


@contextmanager
def _suppress_stderr() -> Iterator[None]:
    """Redirect file descriptor 2: TensorFlow's native code logs on import, before it reads its log level."""
    with Path(os.devnull).open("wb") as devnull, os.fdopen(os.dup(2), "wb") as original_stderr:
        os.dup2(devnull.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original_stderr.fileno(), 2)


@contextmanager
def _disable_garbage_collection() -> Iterator[None]:
    """Pause the collector, which would spend seconds rescanning Keras' millions of long-lived objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_tensorflow_backend() -> bool:
    """Return whether the Keras backend is TensorFlow."""
    return bool(load_keras().backend.backend() == "tensorflow")


@functools.cache
def load_keras_hub() -> Any:
    """Import and return KerasHub. Raise `BackboneError` if the import fails."""
    load_keras()
    load_huggingface_hub()
    try:
        with _suppress_stderr():
            import keras_hub
    except ImportError as error:
        raise BackboneError(
            f"Cannot import KerasHub ({error}). Install cocktail's `hub` extra: pip install '.[hub]'."
        ) from error
    return keras_hub


@contextmanager
def use_keras_defaults(policy: str = "float32") -> Iterator[Any]:
    """Yield Keras configured with float32, channels-last and the dtype `policy`.

    This overrides keras.json and the calling program's settings, and suspends garbage collection. Both are
    restored on exit.
    """
    keras = load_keras()
    config = keras.config
    previous_config = config.floatx(), config.image_data_format(), config.dtype_policy()

    def set_config(floatx: str, data_format: str, policy: Any) -> None:
        config.set_floatx(floatx)
        config.set_image_data_format(data_format)
        config.set_dtype_policy(policy)

    set_config("float32", "channels_last", policy)
    try:
        with _disable_garbage_collection():
            yield keras
    finally:
        set_config(*previous_config)


def trace_function(function: Callable[[Any], Any], size: int | None, batch: int | None = 1) -> Any:
    """Return `function` as a TensorFlow concrete function of uint8 `[batch, size, size, 3]`.

    A `size` or `batch` of None makes that dimension dynamic.
    """
    load_keras()
    import tensorflow as tf

    input_spec = tf.TensorSpec((batch, size, size, 3), tf.uint8)
    return tf.function(lambda pixels: function(pixels), autograph=False).get_concrete_function(input_spec)


@functools.cache
def load_openvino() -> Any:
    """Import and return OpenVINO, with telemetry disabled."""
    # Importing openvino sends a telemetry event, unless this import fails and it uses its no-op stub.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@functools.cache
def load_onnxruntime() -> Any:
    """Import and return ONNX Runtime, with telemetry disabled."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import time.
    limit_thread_pools()
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(3)  # Errors only.
    return onnxruntime


@functools.cache
def load_huggingface_hub() -> Any:
    """Import and return `huggingface_hub`, with telemetry disabled."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub
    from huggingface_hub import constants, utils

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The calling program may have imported it first.
    utils.logging.set_verbosity_error()
    return huggingface_hub
