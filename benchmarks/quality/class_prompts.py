"""Measure one-shot accuracy with and without class prompts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.workspace import SIGLIP, Workspace
from featurestore import Features
from featurestore.base.progress import SILENT
from heads import Settings
from heads.models.examples import Examples
from heads.search.model_selection import select_head
from heads.sweeps.examples import build_examples, get_backbone_cost

DATASETS = "clothing", "grocery", "solar-cells"
DRAW_COUNT = 10


def measure_class_prompts(workspace: Workspace) -> Iterator[str]:
    """Yield the mean test accuracies of heads that are trained on one image per class."""
    results = []
    for dataset in DATASETS:
        features = workspace.read_siglip_features(dataset)
        with_prompts = _compute_one_shot_accuracy(features, use_prompts=True)
        without_prompts = _compute_one_shot_accuracy(features, use_prompts=False)
        results.append(f"{with_prompts:.1%} and {without_prompts:.1%} on {dataset}")
    yield (
        f"Accuracy from one image per class, with and without class names ({DRAW_COUNT} draws): "
        + ", ".join(results)
    )


def _compute_one_shot_accuracy(features: Features, use_prompts: bool) -> float:
    examples = build_examples(features)
    if not use_prompts:
        # Zero embeddings give a uniform prior.
        examples = replace(examples, class_embeddings={SIGLIP: 0 * examples.class_embeddings[SIGLIP]})
    test_indices = examples.get_unleaked_indices("test")
    x_test = examples.select_features(test_indices)
    costs = {SIGLIP: get_backbone_cost(features.origins[SIGLIP])}
    accuracies = []
    for seed in range(DRAW_COUNT):
        head = select_head(_sample_one_per_class(examples, seed), costs, Settings(), SILENT).head
        accuracies.append(np.mean(head.probabilities(x_test).argmax(axis=1) == examples.y[test_indices]))
    return float(np.mean(accuracies))


def _sample_one_per_class(examples: Examples, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    indices = [
        rng.choice(np.flatnonzero((examples.y == label) & (examples.splits == "train")))
        for label in range(examples.task.output_count)
    ]
    return examples.select_subset(np.array(indices))
