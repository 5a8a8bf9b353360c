"""Which Keras backends work on this machine's NVIDIA GPU, determined without importing any of them."""

import functools
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from featurestore.base import gpu_probe
from featurestore.base.atomic import write_text_atomically
from featurestore.base.digest import compute_digest
from featurestore.base.directories import get_cache_directory
from featurestore.base.errors import get_first_line

# Covers all three backends. The last alternative is TensorFlow's, when a batch does not fit in GPU memory.
OUT_OF_MEMORY_PATTERN = re.compile(
    r"resource.?exhausted|out.?of.?memory|dst tensor is not initialized", re.IGNORECASE
)
# Otherwise TensorFlow and JAX reserve most of the GPU's memory at once.
MEMORY_GROWTH_VARIABLES = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}

_NVIDIA_SMI_COMMAND = ("nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader")
_NVIDIA_SMI_TIMEOUT_SECONDS = 20
_GPU_LINE_PATTERN = re.compile(r"^(.+), (\d+\.\d+), (\d+)[\d.]*$", re.MULTILINE)
_PROBE_COMMAND = (sys.executable, "-P", gpu_probe.__file__)
_PROBE_TIMEOUT_SECONDS = 180  # Allows for importing a backend from a network file system.
_BUSY_PATTERN = re.compile(r"busy or unavailable|DEVICE_UNAVAILABLE")  # A GPU in exclusive-process mode.
# A failure can be fixed in ways that the cache key misses, such as a reboot or a system-wide CUDA library.
_FAILURE_EXPIRY_SECONDS = 24 * 3600
_PACKAGE_PREFIXES = ("tensorflow", "tf_nightly", "jax", "torch", "nvidia", "cuda")
_CACHE_KEY_VARIABLES = ("CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "JAX_PLATFORMS")


@dataclass(frozen=True)
class Gpu:
    """The NVIDIA GPU with the highest compute capability on this machine.

    Attributes:
        name: The product name.
        compute_capability: NVIDIA's version number of its architecture.
        driver_major_version: The major version of the driver.
        cache_directory: Holds probe results and compiled programs. It is specific to the GPUs, the driver and
            the installed backends.
    """

    name: str
    compute_capability: float
    driver_major_version: int
    cache_directory: Path


class ProbeResult(msgspec.Struct, frozen=True):
    """The outcome of `gpu_probe` with one backend.

    Attributes:
        error: Why the backend cannot use the GPU, or None if it can.
        is_gpu_listed: False if the backend lists no GPU, and so ran no operation.
    """

    error: str | None = None
    is_gpu_listed: bool = True


@functools.cache
def query_gpu() -> Gpu | str | None:
    """Return the GPU, or why the driver exposes none, or None if there is no NVIDIA driver."""
    if not shutil.which("nvidia-smi"):  # The driver installs it, in WSL2 and NVIDIA's containers too.
        return None
    visible_devices = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible_devices in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES={visible_devices} hides it."
    try:
        process = subprocess.run(
            _NVIDIA_SMI_COMMAND, capture_output=True, text=True, timeout=_NVIDIA_SMI_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"`nvidia-smi` fails ({error}). Fix the driver."
    rows = _GPU_LINE_PATTERN.findall(process.stdout)
    if process.returncode or not rows:
        output = get_first_line(process.stdout + process.stderr)
        return f"`nvidia-smi` fails ({output}). Fix the driver, or reboot."
    name, compute_capability, driver_major_version = max(rows, key=lambda row: float(row[1]))
    variables = [os.environ.get(variable) for variable in _CACHE_KEY_VARIABLES]
    cache_key = compute_digest(process.stdout, variables, _list_backend_packages())
    cache_directory = get_cache_directory().absolute() / "gpu" / cache_key[:16]
    return Gpu(name, float(compute_capability), int(driver_major_version), cache_directory)


def _list_backend_packages() -> list[str]:
    """Return the name and version of each backend and CUDA package, without parsing any metadata file."""
    names = {path.name.lower() for directory in sys.path for path in Path(directory).glob("*.dist-info")}
    return sorted(name for name in names if name.startswith(_PACKAGE_PREFIXES))


def get_probe_result_file(gpu: Gpu, backend: str) -> Path:
    """Return the file in which `probe_backend` caches its result."""
    return gpu.cache_directory / f"{backend}.json"


@functools.cache
def probe_backend(gpu: Gpu, backend: str) -> ProbeResult:
    """Return whether `backend` works on `gpu`. The result is cached on disk, as a probe imports `backend`."""
    file = get_probe_result_file(gpu, backend)
    with suppress(OSError, msgspec.DecodeError):
        cached_result = msgspec.json.decode(file.read_bytes(), type=ProbeResult)
        if not cached_result.error or time.time() - file.stat().st_mtime < _FAILURE_EXPIRY_SECONDS:
            return cached_result
    result = _run_probe(backend)
    if result is None:
        return ProbeResult()  # The process that occupies the GPU may be this one.
    with suppress(OSError):  # A read-only cache only costs another probe.
        write_text_atomically(file, msgspec.json.encode(result).decode())
    return result


def _run_probe(backend: str) -> ProbeResult | None:
    """Run `gpu_probe` in a subprocess. Return None if it is inconclusive, because the GPU is occupied."""
    try:
        process = subprocess.run(
            _PROBE_COMMAND,
            env={**MEMORY_GROWTH_VARIABLES, **os.environ, "KERAS_BACKEND": backend},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PROBE_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return ProbeResult(f"no result within {_PROBE_TIMEOUT_SECONDS} seconds")
    if process.returncode == 0:
        return ProbeResult()
    if OUT_OF_MEMORY_PATTERN.search(process.stderr) or _BUSY_PATTERN.search(process.stderr):
        return None
    if process.returncode == gpu_probe.NO_GPU_EXIT_STATUS:
        return ProbeResult("it lists no GPU", is_gpu_listed=False)
    if cuda_error := re.search(r"CUDA_ERROR_\w+|no kernel image is available", process.stderr):
        return ProbeResult(cuda_error[0])
    last_line = get_first_line(process.stderr.strip().rpartition("\n")[2])
    return ProbeResult(last_line or f"exit status {process.returncode}")
