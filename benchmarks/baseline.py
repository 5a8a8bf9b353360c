"""Compare `cocktail fit` and `cocktail predict` with the SigLIP 2 baseline script, end to end."""

import csv
import json
import shutil
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.datasets import SMALL_IMAGES_PER_DIRECTORY, subsample_dataset
from benchmarks.peer_commands import MALLOC_TUNING_PREFIX, PEER_DIRECTORY
from benchmarks.process import COCKTAIL, RunResult, run_command
from benchmarks.tables import Table, format_speedup
from benchmarks.workspace import SIGLIP, Step, Workspace
from heads import load_sweep
from heads.metrics.statistics import compare_paired

SMALL_CLOTHING = "clothing-120"
DATASETS = "clothing", SMALL_CLOTHING, "solar-cells", "grocery", "dogs"
# The first backbones that `fit` evaluates. It reaches the others only if most of these reduce the error.
WARM_UP_BACKBONES = SIGLIP, "convnext-tiny-22k", "inception-resnet-v2", "efficientnet-b0"

_FIT_TABLE = Table(
    "Data set",
    "Selected backbones",
    "Accuracy of `fit`",
    "Of the baseline",
    "Difference, points",
    "`fit`",
    "Baseline",
    "Speed-up",
    "Ceiling",
)
_PREDICT_TABLE = Table("Input", "`predict`", "Baseline", "Speed-up")


def run_baseline(
    workspace: Workspace, mode: str, rows: Sequence[tuple[Path, str, str]], directory: Path
) -> RunResult:
    """Run the baseline script in `mode` ("fit" or "predict") on `rows` of file, label and split.

    The script's classifier is saved in `directory`, or loaded from it.
    """
    table = directory / "images.csv"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    script = [*MALLOC_TUNING_PREFIX, workspace.peer_python, PEER_DIRECTORY / "siglip_script.py"]
    precision = select_baseline_precision(workspace)
    return run_command([*script, mode, table, directory / "baseline.joblib", precision])


@cache
def fit_baseline(workspace: Workspace, dataset: str, rows: tuple[tuple[Path, str, str], ...]) -> RunResult:
    """Train the baseline on the `rows` of `dataset`, once for all the `fit` runs with the same splits."""
    directory = workspace.get_fit_directory(dataset)
    directory.mkdir(exist_ok=True)
    return run_baseline(workspace, "fit", rows, directory)


@cache
def select_baseline_precision(workspace: Workspace) -> str:
    """Return the precision in which PyTorch is faster on this machine: "float32" or "bfloat16"."""
    return run_command([workspace.peer_python, PEER_DIRECTORY / "torch_precision.py"]).output.strip()


@cache
def warm_up(workspace: Workspace) -> None:
    """Download and convert the weights of both sides, by running each once on a few images."""
    with workspace.create_temporary_directory() as directory:
        files = sorted(workspace.data.glob("clothing/train/*/*.jpg"))
        rows = []
        for index, file in enumerate((files[0], files[-1])):
            link = directory / "images" / file.parent.name / file.name
            link.parent.mkdir(parents=True)
            link.symlink_to(file)
            rows += [(link, str(index), "train"), (link, str(index), "valid")]
        run_baseline(workspace, "fit", rows, directory)
        options = ["--store", directory / "store", "--backbones", ",".join(WARM_UP_BACKBONES)]
        run_command([COCKTAIL, "features", directory / "images", *options, "--precision", "f32"])


def prepare_data_arguments(workspace: Workspace, dataset: str) -> list[object]:
    """Return the arguments with which `cocktail fit` reads `dataset`."""
    if dataset == SMALL_CLOTHING:
        images = workspace.get_fit_directory(dataset) / "images"
        return [subsample_dataset(workspace.data / "clothing", images, SMALL_IMAGES_PER_DIRECTORY)]
    data = workspace.data / dataset
    if dataset == "solar-cells":
        return [data, "--labels", data / "labels.csv", "--label-column", "state"]
    return [data]


def benchmark_fit(workspace: Workspace, dataset: str, backbone: str | None = None) -> None:
    """Print the row of `fit`, from an empty store, and of the baseline on the same splits.

    `fit` has its default options, except that `backbone`, if given, is the only one. The ceiling is the
    speed-up if `fit` did nothing but run the selected backbones on every image.
    """
    warm_up(workspace)
    name = f"{dataset}-{backbone}" if backbone else dataset
    directory = workspace.get_fit_directory(name)
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    store = workspace.get_store(name)
    options = ["--store", store, "--out", workspace.get_model(name), "--json"]
    if backbone:
        options += ["--backbones", backbone]
    run = run_command([COCKTAIL, "fit", *prepare_data_arguments(workspace, dataset), *options])

    features = workspace.read_siglip_features(name)
    rows = tuple((features.data / image.path, image.label, image.split) for image in features.photos)
    baseline = fit_baseline(workspace, dataset, rows)
    baseline_labels = json.loads(baseline.output)

    sweep = load_sweep(store)
    test = sweep.test_predictions
    assert test
    is_baseline_correct = np.array(
        [baseline_labels[str(features.data / image.path)] == image.label for image in test.images]
    )
    precisions = json.loads(run.output)["features"]["precisions"]
    assert sweep.winner.cost_ms
    backbone_seconds = len(rows) * sweep.winner.cost_ms / 1000
    _FIT_TABLE.print_row(
        f"{name}, {len(rows):,} images",
        ", ".join(f"{selected} ({precisions[selected]})" for selected in sweep.winner.backbones),
        f"{test.sample_scores.mean():.1%}",
        f"{is_baseline_correct.mean():.1%}",
        compare_paired(test.sample_scores, is_baseline_correct, test.groups),
        run,
        f"{baseline}, {select_baseline_precision(workspace)}",
        format_speedup(run.seconds, baseline.seconds),
        format_speedup(backbone_seconds, baseline.seconds),
    )


def benchmark_predict(workspace: Workspace) -> None:
    """Print the rows of prediction with the clothing models: on the test split, and on one image."""
    model = workspace.get_model("clothing")
    directory = workspace.get_fit_directory("clothing")
    data = workspace.data / "clothing" / "test"
    rows = [(file, "", "") for file in sorted(data.rglob("*.jpg"))]
    run = run_command([COCKTAIL, "predict", model, data])
    baseline = run_baseline(workspace, "predict", rows, directory)
    title = f"clothing's test split, {len(rows)} images"
    _PREDICT_TABLE.print_row(title, run, baseline, format_speedup(run.seconds, baseline.seconds))

    run = run_command([COCKTAIL, "predict", model, rows[0][0]])
    baseline = run_baseline(workspace, "predict", rows[:1], directory)
    title = "One image, cold start"
    _PREDICT_TABLE.print_row(title, run, baseline, format_speedup(run.seconds, baseline.seconds))


STEPS: dict[str, Step] = {
    **{dataset: partial(benchmark_fit, dataset=dataset) for dataset in DATASETS},
    **{
        f"{dataset}-{SIGLIP}": partial(benchmark_fit, dataset=dataset, backbone=SIGLIP)
        for dataset in ("clothing", "grocery")
    },
    "predict": benchmark_predict,
}
