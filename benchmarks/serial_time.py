"""Measure the serial time per image of `cocktail features`, which limits any number of cores or a GPU.

The method:

- `extract_features` runs in this process, from listing to publishing, on an empty store and on the images of
  `DATASETS`. A run on a few images precedes it, so that imports are not counted.
- The backbone does no work. It has SigLIP 2's input size and embedding width, and a GPU's batch size.
- The run takes the path of a long run on many cores: worker processes are used from the first image.
- A timer interrupts the running thread at fixed intervals of this process's processor time. A sample is
  serial if that thread holds the GIL, or is the main thread, which every stage waits for. The serial time is
  the processor time multiplied by the fraction of such samples, so other load on the machine barely
  affects it. Only C code can take the sample without acquiring the GIL, so `cc` is required.
- Stages have their progress titles. "Reading images" is the listing, "Checking images" is the hashing, and
  "Finding duplicates" includes assigning the splits.
- The ceiling is the reciprocal of the serial time. It omits the time to hand the GIL between threads, and the
  overhead of a real runner, so a real machine stays below it.
"""

import ctypes
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.tables import Table
from benchmarks.workspace import SIGLIP, Step, Workspace
from featurestore import CATALOGUE, Backbone, Progress, extract_features
from featurestore.backbones.recipe import Recipe, make_recipe

DATASETS = "clothing", "grocery", "dogs"
_WARM_UP_IMAGE_COUNT = 64
_WORKER_COUNT = 4
_SAMPLE_INTERVAL_SECONDS = 0.001  # The kernel rounds it up to its tick.
_SAMPLER_SOURCE = """
#include <pthread.h>
#include <signal.h>

extern int PyGILState_Check(void);
static pthread_t main_thread;
_Atomic long sample_count, serial_count;

static void take_sample(int signal_number) {
    sample_count += 1;
    serial_count += PyGILState_Check() || pthread_equal(pthread_self(), main_thread);
}

void install_handler(void) {
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    main_thread = pthread_self();
    sigaction(SIGPROF, &action, 0);
}
"""

_STAGE_TABLE = Table("Stage", "Serial time per image")
_TOTAL_TABLE = Table(
    "Images", "Serial time per image", "Ceiling", "Processor time per image", "Of that, in worker processes"
)


class NullRunner:
    """A `Runner` that returns one constant embedding of `width` for every image."""

    concurrency = 128
    preferred_batch_size = 512

    def __init__(self, width: int) -> None:
        self._embedding = np.ones(width, np.float32)

    def __call__(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield the constant embedding once for each of `images`."""
        return repeat(self._embedding, len(images))


class NullEngine:
    """An engine that needs no weights, and loads every backbone as a `NullRunner`."""

    name = "null"
    half_precision = None

    def check_weights(self, recipe: Recipe, progress: Progress) -> None:
        """Do nothing."""

    def load_runner(self, recipe: Recipe, progress: Progress) -> NullRunner:
        """Return a runner with the embedding width of `recipe`."""
        return NullRunner(recipe.width)


class SerialTimeSampler(Progress):
    """Counts the serial samples of each stage. The signal handler is compiled into `directory`."""

    def __init__(self, directory: Path) -> None:
        file = directory / "sampler.so"
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", str(file)]
        subprocess.run(command, input=_SAMPLER_SOURCE, text=True, check=True)
        self._library = ctypes.CDLL(str(file))
        self._title = "Starting"
        self._serial_counts: Counter[str] = Counter()
        self.processor_seconds = 0.0

    def stage(self, title: str, total: int | None = None) -> None:
        """Attribute the samples since the previous call to the stage that ends."""
        serial_count = ctypes.c_long.in_dll(self._library, "serial_count").value
        self._serial_counts[self._title] += serial_count - self._serial_counts.total()
        self._title = title

    @contextmanager
    def record_samples(self) -> Iterator[None]:
        """Sample this process while the context is open."""
        self._library.install_handler()
        start_seconds = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, _SAMPLE_INTERVAL_SECONDS, _SAMPLE_INTERVAL_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        self.processor_seconds = time.process_time() - start_seconds
        self.stage("")

    def compute_serial_seconds(self) -> dict[str, float]:
        """Return the serial time of each stage that has a sample."""
        sample_count = ctypes.c_long.in_dll(self._library, "sample_count").value
        return {
            title: self.processor_seconds * count / sample_count
            for title, count in self._serial_counts.items()
            if count
        }


@contextmanager
def force_worker_processes() -> Iterator[None]:
    """Start worker processes on any machine, and wait for them instead of using threads meanwhile."""
    with (
        patch("featurestore.base.parallel.count_usable_cores", lambda: _WORKER_COUNT),
        patch("featurestore.base.parallel._should_start_workers", lambda *arguments: True),
        patch("featurestore.base.worker_process._READY_TIMEOUT_SECONDS", None),
    ):
        yield


def copy_images(files: Sequence[Path], directory: Path) -> Path:
    """Copy `files` into class directories, named after their parents, in `directory`, and return it."""
    for index, file in enumerate(files):
        copy = directory / file.parent.name / f"{index}{file.suffix}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return directory


def get_child_processor_seconds() -> float:
    """Return the processor time of the child processes that have exited."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def benchmark_serial_time(workspace: Workspace) -> None:
    """Print the serial time per image of each stage, its total, and the ceiling that the total sets."""
    files = [file for dataset in DATASETS for file in sorted((workspace.data / dataset).rglob("*.jpg"))]
    siglip = make_recipe(CATALOGUE[SIGLIP])
    weights = replace(siglip.weights, architecture="null")  # This has no text encoder to run.
    backbones = [Backbone("null", size=siglip.size, width=siglip.width, gmacs=0, licence="", weights=weights)]
    with (
        workspace.create_temporary_directory() as directory,
        patch("featurestore.extraction.embed.choose_engine", lambda name, progress: NullEngine()),
    ):
        warm_up_images = copy_images(files[:_WARM_UP_IMAGE_COUNT], directory / "warm-up")
        extract_features(warm_up_images, directory / "warm-up-store", backbones, precision="f32")
        images = copy_images(files, directory / "images")
        sampler = SerialTimeSampler(directory)
        start_child_seconds = get_child_processor_seconds()
        with force_worker_processes(), sampler.record_samples():
            extract_features(images, directory / "store", backbones, precision="f32", progress=sampler)
        worker_seconds = get_child_processor_seconds() - start_child_seconds

    def format_per_image(seconds: float) -> str:
        return f"{1000 * seconds / len(files):.3f} ms"

    seconds_by_stage = sampler.compute_serial_seconds()
    for title, seconds in seconds_by_stage.items():
        _STAGE_TABLE.print_row(title.replace(f"{directory}/", ""), format_per_image(seconds))
    serial_seconds = sum(seconds_by_stage.values())
    _TOTAL_TABLE.print_row(
        f"{len(files):,}",
        format_per_image(serial_seconds),
        f"{len(files) / serial_seconds:,.0f} images/s",
        format_per_image(sampler.processor_seconds + worker_seconds),
        format_per_image(worker_seconds),
    )


STEPS: dict[str, Step] = {"serial-time": benchmark_serial_time}
