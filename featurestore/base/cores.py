"""The CPU core count, which sizes thread pools, and its application to other libraries' pools."""

import functools
import os
import warnings

# OpenBLAS and MKL read OMP_NUM_THREADS only if their own variable is unset. PJRT_NPROC is JAX's.
_THREAD_COUNT_VARIABLES = (
    "OMP_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "ORT_INTRA_OP_NUM_THREADS",
    "PJRT_NPROC",
)
_BLAS_THREAD_COUNT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@functools.cache
def count_usable_cores() -> int:
    """Return the number of CPU cores that this process may use, given its CPU affinity and cgroup quota."""
    # `joblib.cpu_count` wraps this, but returns 1 without POSIX semaphores, which threads do not need.
    with warnings.catch_warnings(action="ignore"):  # Importing joblib also warns about them.
        from joblib.externals.loky import cpu_count

    return int(cpu_count())


@functools.cache
def limit_thread_pools() -> None:
    """Limit the thread pools of BLAS, OpenMP, ONNX Runtime and the Keras backends to the CPU quota.

    Their defaults ignore the quota, so a container on a large host starts many threads and is throttled.
    Nothing changes without a quota, and a variable that the user has set takes precedence.
    """
    core_count = count_usable_cores()
    visible_core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if core_count >= (visible_core_count or 1):
        return
    if os.environ.keys().isdisjoint(_BLAS_THREAD_COUNT_VARIABLES):
        from threadpoolctl import ThreadpoolController

        # A library that is already loaded has read its variables.
        for library in ThreadpoolController().lib_controllers:
            library.set_num_threads(min(library.num_threads, core_count))
    for name in _THREAD_COUNT_VARIABLES:
        os.environ.setdefault(name, str(core_count))
