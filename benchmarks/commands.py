"""Time every command, its Python call and a baseline, on a small and a large input."""

import argparse
import gc
import http.client
import json
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import featurestore
import heads
from benchmarks.datasets import SMALL_IMAGES_PER_DIRECTORY, subsample_dataset
from benchmarks.peer_commands import PEER_DIRECTORY, build_timm_command
from benchmarks.process import COCKTAIL, RunResult, run_command, start_model_server
from benchmarks.tables import Table, format_speedup
from benchmarks.workspace import Step, Workspace
from heads import fused

EXPORTED_BACKBONE = "efficientnet-b0"
BACKBONES = [EXPORTED_BACKBONE, "resnet18"]
TIMM_BATCH_SIZE = 16
REQUEST_COUNT = 30


@dataclass(frozen=True)
class Job:
    """A command and its equivalent Python call.

    Commands and calls have separate working directories, where each job uses the outputs of earlier jobs.
    """

    title: str
    command: Sequence[object]
    call: Callable[[], object]
    baseline_seconds: float | None = None


def run_script(name: str, *arguments: object) -> RunResult:
    """Run the baseline script `name`, which needs only cocktail's own dependencies."""
    return run_command([sys.executable, PEER_DIRECTORY / name, *arguments])


def generate_jobs(data: Path, peer_python: Path) -> Iterator[Job]:
    """Yield the jobs in dependency order. Baselines run lazily, because some read earlier jobs' outputs."""

    def time_timm(backbone: str, directory: Path) -> float:
        command = build_timm_command(peer_python, backbone, directory, Path("peer.h5"), TIMM_BATCH_SIZE)
        return run_command(command).seconds

    timm_seconds = [time_timm(backbone, data) for backbone in BACKBONES]
    image = min(data.rglob("*.jpg"))
    backbone_option = "--backbones", ",".join(BACKBONES)
    for title, baseline_seconds in (("`features`", sum(timm_seconds)), ("`features`, cached", None)):
        yield Job(
            title,
            ["features", data, *backbone_option],
            lambda: featurestore.extract_features(data, backbones=BACKBONES),
            baseline_seconds,
        )
    search_seconds = run_script("sklearn_search.py", "features").seconds
    audit_seconds = run_script("sklearn_audit.py", "features").seconds
    yield Job("`heads`", ["heads"], heads.search_heads, search_seconds)
    yield Job("`audit`", ["audit"], heads.audit_store, audit_seconds)
    yield Job("`compare`", ["compare"], heads.compare_sweeps, audit_seconds)
    yield Job("`store`", ["store"], featurestore.inspect_store)
    yield Job("`backbones`", ["backbones"], lambda: list(featurestore.CATALOGUE))
    yield Job(
        "`export`",
        ["export", "--backbones", EXPORTED_BACKBONE],
        lambda: fused.export_model(backbones=[EXPORTED_BACKBONE]),
        run_script("keras_export.py", "peer.keras").seconds,
    )
    yield Job(
        "`predict`, one image",
        ["predict", "model", image],
        lambda: fused.Classifier("model").predict(image),
        run_script("keras_predict.py", "model", image).seconds,
    )
    yield Job(
        "`predict`, all images",
        ["predict", "model", data],
        lambda: fused.Classifier("model").predict(data),
        timm_seconds[0],
    )
    yield Job(
        "`evaluate`, test split",
        ["evaluate", "model", data],
        lambda: fused.evaluate_model("model", data),
        time_timm(EXPORTED_BACKBONE, data / "test"),
    )
    yield Job(
        "`fit`",
        ["fit", data, *backbone_option, "--store", "new", "--out", "fitted"],
        lambda: fused.fit(data, "new", BACKBONES, "fitted"),
        sum(timm_seconds) + search_seconds,
    )
    tuning = fused.Tuning(epochs=1)
    yield Job(
        "`finetune`, one epoch",
        ["finetune", "model", data, "--epochs", 1],
        lambda: fused.finetune("model", data, "finetuned", tuning),
        run_script("keras_finetune.py", data, 1, "peer.keras").seconds,
    )


def measure_request_seconds(image: Path) -> float:
    """Return the median latency of a prediction request to `cocktail serve`."""
    with start_model_server(Path("model")) as port:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        body = image.read_bytes()

        def send_request() -> None:
            connection.request("POST", "/predict", body)
            assert json.load(connection.getresponse())["label"]

        return statistics.median(timeit.repeat(send_request, number=1, repeat=REQUEST_COUNT))


def format_timings(command_seconds: float, call_seconds: float, baseline_seconds: float | None) -> list[str]:
    """Return the table cells of one job."""
    cells = [f"{command_seconds:.3g}", f"{call_seconds:.3g}"]
    if baseline_seconds is None:
        return [*cells, "", ""]
    return [*cells, f"{baseline_seconds:.3g}", format_speedup(command_seconds, baseline_seconds)]


def benchmark_commands(data: Path, directory: Path, peer_python: Path) -> None:
    """Print the table of timings for `data`. All outputs go to the empty `directory`."""
    files = sorted(data.rglob("*.jpg"))
    table = Table(f"{len(files):,} images", "Command, s", "Python call, s", "Baseline, s", "Speed-up")
    with chdir(directory):
        warm_up(data, peer_python)
        Path("python").mkdir()
        for job in generate_jobs(data, peer_python):
            command_seconds = run_command([COCKTAIL, *job.command]).seconds
            with chdir("python"):
                call_seconds = timeit.timeit(job.call, gc.enable, number=1)
            table.print_row(job.title, *format_timings(command_seconds, call_seconds, job.baseline_seconds))
        classifier = fused.Classifier("model")
        call_timings = timeit.repeat(lambda: classifier.predict(files[0]), number=1, repeat=REQUEST_COUNT)
        keras_run = run_script("keras_predict.py", "model", files[0], REQUEST_COUNT)
        keras_seconds = float(keras_run.output.split()[-1]) / 1000
        cells = format_timings(
            measure_request_seconds(files[0]), statistics.median(call_timings), keras_seconds
        )
        table.print_row("`serve`, one request", *cells)


def warm_up(data: Path, peer_python: Path) -> None:
    """Download and convert the weights, and load timm from disk, by running both sides on a few images."""
    sample = subsample_dataset(data / "test", Path("warm-up"), 1)
    options = ["--store", "warm-up-store", "--backbones", ",".join(BACKBONES), "--precision", "f32"]
    run_command([COCKTAIL, "features", sample, *options])
    run_command(build_timm_command(peer_python, EXPORTED_BACKBONE, sample, Path("peer.h5"), TIMM_BATCH_SIZE))


def benchmark_small_input(data: Path, scratch: Path | None, peer_python: Path) -> None:
    """Print the table for a few images from each class directory of `data`."""
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        sample = subsample_dataset(data, Path(directory, "images"), SMALL_IMAGES_PER_DIRECTORY)
        benchmark_commands(sample, Path(directory), peer_python)


def benchmark_large_input(data: Path, scratch: Path | None, peer_python: Path) -> None:
    """Print the table for all of `data`."""
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        benchmark_commands(data, Path(directory), peer_python)


def benchmark_head_search(workspace: Workspace) -> None:
    """Print the row of `cocktail heads` on the dog caches, against tuned logistic regression."""
    with workspace.copy_caches("dogs") as store:
        run = run_command([COCKTAIL, "heads", "--store", store, "--json"])
        baseline = run_script("sklearn_search.py", store)
        image_count = len(featurestore.read_features(store).photos)
    document = json.loads(run.output)
    table = Table("Head search", "Accuracy of `heads`", "Of the baseline", "`heads`", "Baseline", "Speed-up")
    table.print_row(
        f"dogs, {image_count:,} images, {len(document['combinations'])} combinations",
        f"{document['winner']['test_accuracy']:.1%}",
        f"{float(baseline.output):.1%}",
        run,
        baseline,
        format_speedup(run.seconds, baseline.seconds),
    )


def _create_step(benchmark: Callable[[Path, Path, Path], None]) -> Step:
    return lambda workspace: benchmark(workspace.data / "clothing", workspace.scratch, workspace.peer_python)


# The head search is first, since the Python calls raise this process's peak memory. See `run_command`.
STEPS: dict[str, Step] = {
    "head-search": benchmark_head_search,
    "small-input": _create_step(benchmark_small_input),
    "large-input": _create_step(benchmark_large_input),
}


def main() -> None:
    """Print the two tables of timings for any data set. This is `make bench`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help=".jpg files in SPLIT/CLASS/ directories, with all three splits"
    )
    parser.add_argument("--peer-python", type=Path, default=sys.executable, help="Python with timm and h5py")
    arguments = parser.parse_args()
    for benchmark in (benchmark_small_input, benchmark_large_input):
        benchmark(arguments.data.resolve(), None, arguments.peer_python.absolute())


if __name__ == "__main__":
    main()
