"""Times each reduced precision on this CPU. No flag tells whether one is faster than f32.

A Xeon without AMX supports bf16 at about half the speed of f32, and OpenVINO only simulates int8 on ARM.
"""

import functools
import os
import time
from contextlib import suppress
from typing import Any

import numpy as np

from featurestore.base.atomic import write_text_atomically
from featurestore.base.digest import compute_digest
from featurestore.base.directories import get_cache_directory
from featurestore.base.runtimes import load_openvino
from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.processor import detect_half_precision, detect_max_int8_weight
from featurestore.engines.quantisation import quantise_model, run_calibration

MIN_SPEEDUP = 1.15  # The speedup over f32 that justifies a reduced precision.
# The probe model is a transformer's MLP, the layers in which the heavy backbones spend most of their time.
_PROBE_INPUT_SHAPE = (14, 14, 3)
_PROBE_WIDTHS = (512, 2048, 512)
_TIMING_ROUND_COUNT = 8


def select_half_precision() -> str | None:
    """Return this CPU's 16-bit precision, "bf16" or "f16", if it is faster than f32. Otherwise None."""
    precision = detect_half_precision()
    return precision if precision and get_speedup(precision) >= MIN_SPEEDUP else None


@functools.cache
def get_speedup(precision: str) -> float:
    """Return the speedup of `precision` over f32. It is measured once for each kind of CPU, and saved."""
    file = get_cache_directory() / "speedups" / f"{precision}-{_compute_processor_id()}"
    with suppress(OSError, ValueError):
        return float(file.read_text())
    speedup = measure_speedup(precision)
    with suppress(OSError):
        write_text_atomically(file, str(speedup))
    return speedup


def _compute_processor_id() -> str:
    """Return a digest of what the speedups depend on. Machines may share a cache directory."""
    openvino = load_openvino()
    core = openvino.Core()
    return compute_digest(
        openvino.get_version(),
        core.get_property("CPU", "FULL_DEVICE_NAME"),
        # A hypervisor may report one name for several generations of processors.
        core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
        np.show_config(mode="dicts")["SIMD Extensions"],
        os.environ.get("ONEDNN_MAX_CPU_ISA"),
    )[:16]


def measure_speedup(precision: str) -> float:
    """Return the speedup of the probe model in `precision`, "int8", "bf16" or "f16", over f32 on one core."""
    image = np.random.default_rng(0).integers(0, 256, _PROBE_INPUT_SHAPE, np.uint8)
    model = _build_probe_model()
    reference = CompiledModel(model, optimise_throughput=False, thread_count=1)
    if precision == "int8":
        model = quantise_model(model, run_calibration(model, [image]), detect_max_int8_weight())
        precision = "f32"
    reduced = CompiledModel(model, optimise_throughput=False, precision=precision, thread_count=1)
    # The two alternate and each keeps its best time, so that other processes do not affect the ratio.
    durations = [
        [_measure_seconds(compiled, image) for compiled in (reference, reduced)]
        for _ in range(_TIMING_ROUND_COUNT)
    ]
    reference_seconds, reduced_seconds = np.min(durations, axis=0)
    return float(reference_seconds / reduced_seconds)


def _measure_seconds(compiled: CompiledModel, image: np.ndarray) -> float:
    start = time.perf_counter()
    compiled.run([image])
    return time.perf_counter() - start


def _build_probe_model() -> Any:
    openvino = load_openvino()
    ops = openvino.opset13
    rng = np.random.default_rng(0)

    def apply_dense_layer(x: Any, width: int) -> Any:
        input_width = x.shape[2]
        kernel = (rng.random((width, input_width), "f4") - 0.5) / input_width**0.5
        return ops.matmul(x, kernel, False, True)

    input_width, hidden_width, output_width = _PROBE_WIDTHS
    pixels = ops.parameter([1, *_PROBE_INPUT_SHAPE], np.uint8)
    x = ops.reshape(ops.convert(pixels, np.float32), [1, -1, 3], False)
    x = ops.mvn(apply_dense_layer(x, input_width), [2], True, 1e-6, "inside_sqrt")
    x = ops.gelu(apply_dense_layer(x, hidden_width), "tanh")
    return openvino.Model([apply_dense_layer(x, output_width)], [pixels])
