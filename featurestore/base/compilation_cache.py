"""Saving compiled GPU programs between runs, in the Keras backend's own persistent cache."""

import os
import re
import sys
from pathlib import Path

# TensorFlow names the device in one way or the other, depending on its compiler client.
_TENSORFLOW_DEVICE_TYPES = "GPU,XLA_GPU_JIT"


def enable_compilation_cache(backend: str, directory: Path) -> None:
    """Make `backend` cache its compiled programs under `directory`, unless the user has configured a cache.

    Call this before Keras is imported. TensorFlow's cache keys omit the GPU and the library versions, so
    `directory` must be specific to them. PyTorch runs eagerly, and compiles nothing.
    """
    directory = directory / backend
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError:
        return
    if not os.access(directory, os.W_OK):  # TensorFlow fails a compilation whose result it cannot save.
        return
    if backend == "tensorflow":
        _add_tensorflow_flags(directory)
    elif backend == "jax":
        os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(directory))
        jax = sys.modules.get("jax")  # It reads the variable on import.
        if jax and jax.config.jax_compilation_cache_dir is None:
            jax.config.update("jax_compilation_cache_dir", os.environ["JAX_COMPILATION_CACHE_DIR"])


def _add_tensorflow_flags(directory: Path) -> None:
    """Append to `TF_XLA_FLAGS`. TensorFlow aborts the process if it cannot parse that variable."""
    flags = os.environ.get("TF_XLA_FLAGS", "").strip()
    is_file_name = flags and not flags.startswith("-")  # The variable may name a file of flags.
    if is_file_name or "tf_xla_persistent_cache" in flags:
        return
    escaped_directory = re.sub(r'["\\]', r"\\\g<0>", str(directory))
    os.environ["TF_XLA_FLAGS"] = (
        f'{flags} --tf_xla_persistent_cache_directory="{escaped_directory}" '
        f"--tf_xla_persistent_cache_device_types={_TENSORFLOW_DEVICE_TYPES}"
    ).strip()
