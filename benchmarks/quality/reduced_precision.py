"""Measure the fraction of predictions that reduced precision changes."""

from collections.abc import Iterator

import numpy as np

from benchmarks.quality.splits import get_labels, sample_test_indices
from benchmarks.workspace import SIGLIP, Workspace
from featurestore import Features, extract_features, read_features
from featurestore.base.progress import SILENT
from featurestore.engines.precision_check import compute_feature_error
from heads import Settings
from heads.sweeps.search import run_sweep

DATASET = "grocery"
IMAGE_COUNT = 250


def measure_reduced_precision(workspace: Workspace) -> Iterator[str]:
    """Train on the store's reduced-precision features, and predict test images from those and from f32.

    Doubling the difference between the two shows what the limit of the precision check allows.
    """
    features = workspace.read_siglip_features(DATASET)
    recipe = features.origins[SIGLIP].recipe
    head = run_sweep(features, Settings(), SILENT).head
    indices = sample_test_indices(features, IMAGE_COUNT)
    x_reduced = features.arrays[SIGLIP][indices]
    x_f32 = _embed_in_f32(workspace, features, indices)

    def predict_labels(x: np.ndarray) -> np.ndarray:
        return np.array(head.classes, object)[head.probabilities({SIGLIP: x}).argmax(axis=1)]

    def describe_changes(x: np.ndarray) -> str:
        error = compute_feature_error(x, x_f32, recipe.block_offsets)
        changed_fraction = np.mean(predict_labels(x) != predict_labels(x_f32))
        return f"{error:.0%} changes {changed_fraction:.1%}"

    labels = get_labels(features)[indices]
    yield (
        f"SigLIP 2 scores {np.mean(predict_labels(x_reduced) == labels):.1%} in {recipe.precision} and "
        f"{np.mean(predict_labels(x_f32) == labels):.1%} in f32 on {len(indices)} {DATASET} test images. "
        f"Its feature error of {describe_changes(x_reduced)} of predictions; "
        f"doubled, {describe_changes(2 * x_reduced - x_f32)}"
    )


def _embed_in_f32(workspace: Workspace, features: Features, indices: np.ndarray) -> np.ndarray:
    """Return the f32 SigLIP 2 embeddings of the images at `indices`, with the inner blocks."""
    images = [features.photos[index] for index in indices]
    # Class directories, because `extract_features` writes no cache for unlabelled images.
    paths = [f"{image.label}/{index}.jpg" for index, image in enumerate(images)]
    with workspace.create_temporary_directory() as directory:
        for path, image in zip(paths, images, strict=True):
            link = directory / "images" / path
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(features.data / image.path)
        extract_features(directory / "images", directory / "store", [SIGLIP], precision="f32", test_share=0)
        f32_features = read_features(directory / "store")
    index_by_path = {image.path: index for index, image in enumerate(f32_features.photos)}
    return f32_features.arrays[SIGLIP][[index_by_path[path] for path in paths]]
