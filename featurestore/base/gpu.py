"""Selecting a Keras backend that can use the NVIDIA GPU, and diagnosing a GPU that none can use."""

import os
import sys

from featurestore.base.gpu_probe import is_keras_on_gpu
from featurestore.base.gpu_support import (
    OUT_OF_MEMORY_PATTERN,
    Gpu,
    get_probe_result_file,
    probe_backend,
    query_gpu,
)
from featurestore.base.progress import Progress
from featurestore.base.runtimes import GPU_BACKENDS, get_backend_name, list_installed_backends, load_keras

_MAX_TENSORFLOW_COMPUTE_CAPABILITY = 9.0  # The newest that its wheel has kernels for. RTX 50 cards have 12.0.
_MIN_CUDA_13_DRIVER_VERSION = 580


def is_out_of_memory(error: Exception) -> bool:
    """Return whether `error` is a Keras backend's out-of-memory error."""
    return bool(OUT_OF_MEMORY_PATTERN.search(f"{type(error).__name__} {error}"))


def detect_gpu(progress: Progress) -> bool:
    """Return whether Keras can use an NVIDIA GPU. If one is present but unusable, tell `progress` why.

    If the default backend fails on the GPU, this selects another installed backend that works, unless
    `KERAS_BACKEND` is set or Keras is already imported.
    """
    gpu = query_gpu()
    if gpu is None:
        return False
    reason = _select_backend(gpu, progress) if isinstance(gpu, Gpu) else gpu
    if reason:
        progress.notice(f"An NVIDIA GPU is present, but the CPU is used: {reason}")
    return not reason


def _select_backend(gpu: Gpu, progress: Progress) -> str | None:
    """Load Keras with a backend that works on `gpu`, or return why there is none and how to install one."""
    backend = get_backend_name()
    if backend not in GPU_BACKENDS:
        return f"Keras' {backend} backend does not support it. Unset KERAS_BACKEND."
    result = probe_backend(gpu, backend)
    if not result.error:
        if is_keras_on_gpu(load_keras()):
            return None
        return f"Keras' {backend} backend no longer lists it. Check the driver, or reboot."

    lacks_kernels = backend == "tensorflow" and gpu.compute_capability > _MAX_TENSORFLOW_COMPUTE_CAPABILITY
    hint = f"Run `{_get_install_command(gpu, backend)}`, or update the driver."
    if lacks_kernels:
        cause = f"TensorFlow has no kernels for the {gpu.name} (compute capability {gpu.compute_capability})."
        hint = f"Run `{_get_install_command(gpu, 'jax')}` to use it through JAX."
    elif result.is_gpu_listed:
        cause = f"Keras' {backend} backend fails a test operation on the {gpu.name} ({result.error})."
    else:
        cause = f"Keras' {backend} backend cannot load a CUDA version that is compatible with the driver."

    # Other backends export fewer formats, so they do not replace one that only lacks its CUDA libraries.
    if lacks_kernels or result.is_gpu_listed:
        if "KERAS_BACKEND" in os.environ or sys.modules.get("keras"):
            if lacks_kernels:
                hint = f"Run `{_get_install_command(gpu, 'jax')}`, and set KERAS_BACKEND=jax."
        elif alternative := _find_working_backend(gpu):
            os.environ["KERAS_BACKEND"] = alternative
            progress.notice(f"{cause} Keras' {alternative} backend is used instead.")
            return _select_backend(gpu, progress)
    return f"{cause} {hint} To test the GPU again, delete {get_probe_result_file(gpu, backend)}."


def _find_working_backend(gpu: Gpu) -> str | None:
    return next((name for name in list_installed_backends() if not probe_backend(gpu, name).error), None)


def _get_install_command(gpu: Gpu, backend: str) -> str:
    """Return the command that installs the CUDA build of `backend`."""
    cuda_version = 13 if gpu.driver_major_version >= _MIN_CUDA_13_DRIVER_VERSION else 12
    requirement_by_backend = {
        "tensorflow": "'tensorflow[and-cuda]'",
        "jax": f"'jax[cuda{cuda_version}]'",
        "torch": "--upgrade torch",
    }
    return f"pip install {requirement_by_backend[backend]}"
