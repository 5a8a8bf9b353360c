"""Measure the faithfulness of saliency maps, by occluding the most salient pixels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.quality.splits import sample_test_indices
from benchmarks.workspace import Workspace
from heads.fused import Classifier

DATASETS = "clothing", "solar-cells"
IMAGE_COUNT = 30
OCCLUDED_FRACTION = 0.2
OCCLUSION_GREY_LEVEL = 128
SHIFT_COUNT = 3


def measure_saliency_maps(workspace: Workspace) -> Iterator[str]:
    """Yield the probability drops of each data set's model on a sample of its test images."""
    results = []
    for dataset in DATASETS:
        features = workspace.read_siglip_features(dataset)
        indices = sample_test_indices(features, IMAGE_COUNT)
        files = [features.data / features.photos[index].path for index in indices]
        salient_drop, random_drop = compute_occlusion_drops(Classifier(workspace.get_model(dataset)), files)
        results.append(f"{salient_drop:.3f} against {random_drop:.3f} on {dataset} ({len(files)} images)")
    yield (
        f"Drop in the predicted probability from masking the most salient {OCCLUDED_FRACTION:.0%} of pixels, "
        f"against a randomly shifted mask: {', '.join(results)}"
    )


def compute_occlusion_drops(classifier: Classifier, files: list[Path]) -> np.ndarray:
    """Return the mean drop in the predicted class's probability under occlusion, with shape (2,).

    The first value is for masking the most salient pixels. The second is for the same mask, randomly shifted.
    """
    rng = np.random.default_rng(0)
    drops = []
    for explanation in classifier.explain(files):
        saliency = explanation.heat
        probabilities = explanation.prediction.probabilities
        assert saliency is not None and probabilities is not None
        salient_mask = saliency > np.quantile(saliency, 1 - OCCLUDED_FRACTION)
        shifted_masks = [
            np.roll(salient_mask, rng.integers(salient_mask.shape), (0, 1)) for _ in range(SHIFT_COUNT)
        ]
        images = [
            np.where(mask[..., None], OCCLUSION_GREY_LEVEL, np.asarray(explanation.photo)).astype("u1")
            for mask in (salient_mask, *shifted_masks)
        ]
        occluded = np.array([prediction.probabilities for prediction in classifier.predict(images)])
        class_probabilities = occluded[:, probabilities.argmax()]
        drops.append(probabilities.max() - np.array([class_probabilities[0], class_probabilities[1:].mean()]))
    return np.mean(drops, axis=0)
