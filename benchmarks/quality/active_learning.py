"""Simulate `cocktail label` on a store's features, annotating with the true labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.quality.splits import get_splits
from benchmarks.workspace import SIGLIP, Workspace
from featurestore import Features
from featurestore.base.digest import compute_digest
from featurestore.base.progress import SILENT
from featurestore.dataset.annotations import ACTIVELY_SELECTED, LABEL
from featurestore.store.directory import Store
from heads.labelling.active_learning.fast_ridge import FastRidgeHead
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.api import LabellingApi
from heads.labelling.collection import ImageCollection
from heads.labelling.feature_file import FeatureFile
from heads.labelling.session import INITIAL_ROW_COUNT
from heads.labelling.zero_shot import ZeroShotEncoder
from heads.models.head import Layer
from heads.sweeps.examples import build_examples

DATASETS = "clothing", "grocery", "solar-cells"
LABEL_BUDGETS = 48, 96, 192, 384
RUN_COUNT = 5
RANDOM_DRAW_COUNT = 5  # Per active learning run, because random sampling is cheap.


def measure_active_learning(workspace: Workspace) -> Iterator[str]:
    """Yield how many random labels one actively selected label is worth, on each data set."""
    results = [f"{_compute_label_ratio(workspace, dataset):.1f}× on {dataset}" for dataset in DATASETS]
    yield (
        f"Random sampling needs this many times as many labels for the same accuracy, in simulation at "
        f"{LABEL_BUDGETS[0]} to {LABEL_BUDGETS[-1]} labels ({RUN_COUNT} runs): {', '.join(results)}"
    )


def _compute_label_ratio(workspace: Workspace, dataset: str) -> float:
    """Return the ratio of random to selected labels at equal accuracy, as a geometric mean over budgets."""
    features = workspace.read_siglip_features(dataset)
    pool_indices = np.flatnonzero(get_splits(features) != "test")
    rng = np.random.default_rng(0)
    active_curves = []
    random_curves = []
    for seed in range(RUN_COUNT):
        with workspace.create_temporary_directory() as directory:
            simulation = LabellingSimulation(features, pool_indices, seed, directory)
            active_curves.append(simulation.compute_active_curve())
            random_curves += [simulation.compute_random_curve(rng) for _ in range(RANDOM_DRAW_COUNT)]
    label_counts, active_accuracies = np.mean(active_curves, axis=0).T
    ratios = [
        budget / _interpolate_label_count(label_counts, active_accuracies, random_accuracy)
        for budget, random_accuracy in zip(LABEL_BUDGETS, np.mean(random_curves, axis=0), strict=True)
    ]
    return float(np.exp(np.log(ratios).mean()))


def _interpolate_label_count(
    label_counts: np.ndarray, accuracies: np.ndarray, target_accuracy: float
) -> float:
    """Return the label count that reaches `target_accuracy`, interpolated between batches.

    The minimum is one batch. A curve that never reaches the target counts as twice its final label count.
    """
    if accuracies.max() < target_accuracy:
        return 2 * label_counts[-1]
    batch_index = int(np.argmax(accuracies >= target_accuracy))
    segment = slice(max(batch_index - 1, 0), batch_index + 1)
    return float(np.interp(target_accuracy, accuracies[segment], label_counts[segment]))


class LabellingSimulation(ZeroShotEncoder):
    """A labelling session on the images at `pool_indices`. All other images are the test set.

    It is also the session's text encoder, so that class embeddings come from the cache.
    """

    def __init__(self, features: Features, pool_indices: np.ndarray, seed: int, directory: Path) -> None:
        examples = build_examples(features)
        x = features.arrays[SIGLIP]
        self.classes = examples.task.classes
        self.pool_size = len(pool_indices)
        # The hashes determine the session's random sample, so derive them from `seed`.
        pool_images = [features.photos[index] for index in pool_indices]
        images = [
            replace(image, label="", split="", hash=compute_digest(seed, image.path)) for image in pool_images
        ]
        collection = ImageCollection(images)
        store = Store(directory)
        # The test images' rows follow the pool's, where the API cannot see them.
        order = np.append(pool_indices[collection.image_indices], np.delete(np.arange(len(x)), pool_indices))
        self.y = examples.y[order]
        recipe = features.origins[SIGLIP].recipe
        self.feature_file = FeatureFile((directory / "rows").open("w+b"), len(x))
        for rows in np.split(np.arange(len(x)), [INITIAL_ROW_COUNT]):
            self.feature_file.write_rows(rows, {recipe: x[order[rows]]})
        self.feature_file.is_embedded = self.feature_file.is_embedded[: self.pool_size]
        self.x_test = self.feature_file.read_rows(np.arange(self.pool_size, len(x)))
        self.zero_shot_layer = self.feature_file.build_zero_shot_layer(examples.class_embeddings[SIGLIP])
        super().__init__(self.feature_file, {}, SILENT)
        self.annotation_store = AnnotationStore(store, directory, images)
        self.api = LabellingApi(
            data_directory=directory,
            store=store,
            collection=collection,
            annotation_store=self.annotation_store,
            feature_file=self.feature_file,
            text_encoder=self,
        )
        self.annotation_store.add_classes(self.classes)
        self.api.is_embedding = False

    @property
    def label_count(self) -> int:
        """The number of annotations so far."""
        return len(self.annotation_store.annotations)

    def build_class_layer(self, classes: Sequence[str]) -> Layer | None:
        """Return the layer that was built from the cached class embeddings."""
        return self.zero_shot_layer

    def compute_test_accuracy(self, head: FastRidgeHead) -> float:
        """Return the accuracy of `head` on the images outside the pool."""
        return float(np.mean(head.predict_classes(self.x_test) == self.y[self.pool_size :]))

    def annotate_rows(self, rows: np.ndarray) -> None:
        """Submit the true labels of `rows`."""
        image_indices = self.api.collection.image_indices
        classes = self.annotation_store.classes
        changes = [AnnotationChange(int(image_indices[row]), LABEL, classes[self.y[row]]) for row in rows]
        self.api.save_annotations(changes, ACTIVELY_SELECTED)

    def compute_active_curve(self) -> list[tuple[int, float]]:
        """Return the label count and the test accuracy after each actively selected batch."""
        curve = []
        while self.label_count < min(max(LABEL_BUDGETS), self.pool_size):
            learner = self.api.active_learner
            self.annotate_rows(learner.select_informative_rows(learner.batch_size))
            curve.append((self.label_count, self.compute_test_accuracy(self.api.active_learner.head)))
        return curve

    def compute_random_curve(self, rng: np.random.Generator) -> list[float]:
        """Return the test accuracy with randomly sampled labels, at each of `LABEL_BUDGETS`."""
        accuracies = []
        for budget in LABEL_BUDGETS:
            rows = rng.permutation(self.pool_size)[:budget]
            x = self.feature_file.read_rows(rows)
            head = FastRidgeHead(x, self.y[rows], len(self.classes) + 1, self.zero_shot_layer)
            accuracies.append(self.compute_test_accuracy(head))
        return accuracies
