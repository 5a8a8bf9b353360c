"""Compare GPU features with CPU features, and GPU speed with Keras and timm. See docs/training.md."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.datasets import augment_dataset, subsample_dataset
from benchmarks.peer_commands import build_keras_command, build_timm_command
from benchmarks.process import RunResult, run_command
from featurestore import read_features
from featurestore.engines.precision_check import MAX_FEATURE_ERROR, compute_feature_error

COCKTAIL = sys.executable, "-c", "import cli; cli.app()"  # Runs from a clone, without installation.
CPU_ONLY_PREFIX = "env", "CUDA_VISIBLE_DEVICES=-1", "JAX_PLATFORMS=cpu"
MAX_F32_ERROR = 1e-3


def run_extraction(
    data: Path, store: Path, backbone: str, *options: str, prefix: tuple[str, ...] = ()
) -> RunResult:
    """Run `cocktail features`, with `prefix` before the command."""
    return run_command(
        [*prefix, *COCKTAIL, "features", data, "--store", store, "--backbones", backbone, "--json", *options]
    )


def compute_store_error(store: Path, reference_store: Path, backbone: str) -> float:
    """Return the feature error of `store` on the images of `reference_store`."""
    actual = read_features(store)
    expected = read_features(reference_store)
    embedding_by_hash = dict(
        zip((image.hash for image in actual.photos), actual.arrays[backbone], strict=True)
    )
    embeddings = np.array([embedding_by_hash[image.hash] for image in expected.photos])
    return compute_feature_error(embeddings, expected.arrays[backbone])


def check_backbone(
    backbone: str, data: Path, sample: Path, scratch: Path, arguments: argparse.Namespace
) -> bool:
    """Print errors and timings, and return whether the GPU features match the CPU features."""
    weight_files = [file for name, file in arguments.weights if name == backbone]
    weight_options = [f"--weights={backbone}={file}" for file in weight_files]
    f32_options = *weight_options, "--precision", "f32"
    run_extraction(sample, scratch / "cpu", backbone, *f32_options, prefix=CPU_ONLY_PREFIX)
    run_extraction(sample, scratch / "f32", backbone, *f32_options, "--engine", "keras")
    run = run_extraction(data, scratch / "auto", backbone, *weight_options, "--engine", "keras")
    document = json.loads(run.output)
    f32_error = compute_store_error(scratch / "f32", scratch / "cpu", backbone)
    default_error = compute_store_error(scratch / "auto", scratch / "cpu", backbone)
    print(f"{backbone}, {document['engine']}, in {document['precisions'][backbone]}: {run}")
    print(f"  error against CPU features: {f32_error:.1e} in f32, {default_error:.1e} by default", flush=True)
    output_file = scratch / "peer.h5"
    policy = "mixed_float16" if "GPU" in document["engine"] else "float32"
    commands_by_baseline = {
        f"Keras in {policy}": [
            build_keras_command(backbone, data, output_file, batch_size, policy, *weight_files)
            for batch_size in arguments.batches
        ],
        "timm": [
            build_timm_command(arguments.peer_python, backbone, data, output_file, batch_size)
            for batch_size in arguments.batches
        ],
    }
    for name, commands in commands_by_baseline.items():
        baseline = min((run_command(command) for command in commands), key=lambda result: result.seconds)
        print(f"  {name}: {baseline}; cocktail is {baseline.seconds / run.seconds:.2f}× as fast", flush=True)
    # The precision check used different images, so allow a margin over its limit.
    return f32_error <= MAX_F32_ERROR and default_error <= 1.5 * MAX_FEATURE_ERROR


def main() -> None:
    """Check each backbone, and exit with status 1 if any fails."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=".jpg files in SPLIT/CLASS/ directories")
    parser.add_argument("--peer-python", type=Path, default=sys.executable, help="Python with timm and h5py")
    parser.add_argument("--backbones", nargs="+", default=["siglip2-base", "efficientnet-b0"])
    parser.add_argument("--weights", nargs=2, action="append", default=[], metavar=("NAME", "FILE"))
    parser.add_argument("--images", type=int, default=20_000, help="augment the dataset to this many images")
    parser.add_argument("--batches", type=int, nargs="+", default=[64, 256], help="baseline batch sizes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        data = augment_dataset(arguments.data, scratch / "data", arguments.images)
        sample = subsample_dataset(data, scratch / "sample", 1)
        failed_backbones = [
            backbone
            for backbone in arguments.backbones
            if not check_backbone(backbone, data, sample, scratch / backbone, arguments)
        ]
        if failed_backbones:
            sys.exit(f"GPU features differ from CPU features for: {', '.join(failed_backbones)}.")


if __name__ == "__main__":
    main()
