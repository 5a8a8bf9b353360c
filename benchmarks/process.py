"""Measure the wall time and peak memory of a subprocess."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

COCKTAIL = Path(sys.executable).with_name("cocktail")
_SAMPLING_INTERVAL_SECONDS = 0.25


@dataclass(frozen=True)
class RunResult:
    """The wall time, peak memory and standard output of a finished process."""

    seconds: float
    megabytes: float  # The peak resident set size, summed over the process and its descendants.
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run_command(command: Sequence[object]) -> RunResult:
    """Run `command` and measure it. Raise `RuntimeError` with its standard error if it fails.

    Linux counts this process's peak memory towards the child's, so measure memory before allocating much.
    """
    arguments = list(map(str, command))
    # cocktail sets OPENBLAS_THREAD_TIMEOUT for itself. It also speeds up the scikit-learn baselines.
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "OPENBLAS_THREAD_TIMEOUT": "18"}
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdout=stdout, stderr=stderr, env=environment)
        with ThreadPoolExecutor(1) as executor:
            finished = threading.Event()
            sampled_peak = executor.submit(_sample_peak_bytes, psutil.Process(process.pid), finished)
            try:
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
            finally:
                finished.set()
        stdout.seek(0)
        stderr.seek(0)
        if status:
            raise RuntimeError(f"{shlex.join(arguments)} failed:\n{stderr.read()}")
        peak_bytes = max(1024 * usage.ru_maxrss, sampled_peak.result())
        return RunResult(seconds, peak_bytes / 2**20, stdout.read())


def _sample_peak_bytes(process: psutil.Process, finished: threading.Event) -> int:
    """Return the largest total memory of `process` and its descendants until `finished` is set."""
    peak_bytes = 0
    while not finished.wait(_SAMPLING_INTERVAL_SECONDS):
        with suppress(psutil.NoSuchProcess):
            members = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in members))
    return peak_bytes


@contextmanager
def start_model_server(model: Path) -> Iterator[int]:
    """Run `cocktail serve` on loopback, and yield its port."""
    command = [COCKTAIL, "serve", model, "--port", "0"]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield int(re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])
        finally:
            server.terminate()
