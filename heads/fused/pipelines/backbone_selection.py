"""Backbone selection for `fit`: decides which to run on all images, from samples without test images.

There are two algorithms, because only the predefined sets have a prior ranking.

Forward selection runs the best-ranked backbone on all images, and downloads another only if it is expected to
help. It never drops the first, so it is fast only if the ranking is right. In an arbitrary order, such as the
one in which a user names backbones, it is as accurate as backward elimination, but can take twice as long.
It also compares operation counts, which custom backbones lack and a latency budget cannot use.

Backward elimination loads every backbone and measures its latency. It needs no ranking, and drops a backbone
only if the others together fit the latency budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from featurestore.backbones.catalogue import BACKBONE_PRIORITY_ORDER
from featurestore.base.labels import CLASS
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.dataset import HashedDataset
from featurestore.extraction.embedding import embed_remaining_images, embed_sample
from featurestore.extraction.loading import LoadedBackbones, add_backbones, load_backbones
from featurestore.extraction.run import ExtractionRun
from heads.models.examples import Examples
from heads.search.backward_elimination import BackwardElimination
from heads.search.forward_selection import ForwardSelection
from heads.search.results import DroppedBackbone
from heads.search.settings import Settings
from heads.sweeps.examples import build_examples


@dataclass(frozen=True)
class BackboneSelection:
    """The result of backbone selection.

    Attributes:
        loaded: The loaded backbones. Those that are not in `dropped` are selected.
        dropped: The evidence for each backbone that was evaluated on a sample, and rejected.
        untried: The backbones that were not loaded, because their expected gain was too small.
    """

    loaded: LoadedBackbones
    dropped: Sequence[DroppedBackbone] = ()
    untried: Sequence[str] = ()

    @property
    def dropped_backbones(self) -> list[str]:
        """The names of the backbones in `dropped`."""
        return [record.backbone for record in self.dropped]


def select_backbones(run: ExtractionRun, settings: Settings, exhaustive: bool) -> BackboneSelection:
    """Load the candidate backbones of `run`, and select those to run on all images.

    Backbones of a predefined set go through forward selection. If the user named any, or there is a latency
    budget, they go through backward elimination. With `exhaustive` or `settings.together`, all are selected.
    """
    if exhaustive or settings.together:
        return BackboneSelection(load_backbones(run, run.recipes))
    size_budget = settings.size_budget
    within_budget = [
        name
        for name, recipe in run.recipes.items()
        if not size_budget or (recipe.megabytes or 0) <= size_budget
    ]
    names = within_budget or list(run.recipes)  # If none fits, the search reports the minimum budget.
    is_ranked = set(names) <= set(BACKBONE_PRIORITY_ORDER)
    if run.request.named_backbones or settings.latency_budget or not is_ranked:
        return _run_backward_elimination(run, names, settings)
    return _run_forward_selection(run, sorted(names, key=BACKBONE_PRIORITY_ORDER.index), settings)


def _run_forward_selection(run: ExtractionRun, queue: list[str], settings: Settings) -> BackboneSelection:
    """Embed all images with the first available backbone in `queue`, and try the others on samples.

    A further backbone is downloaded only if its expected gain justifies its cost.
    """
    loaded = load_backbones(run, [queue.pop(0)])
    while queue and not loaded.completion_by_backbone:
        add_backbones(loaded, [queue.pop(0)])
    embed_remaining_images(loaded)
    if not queue:
        return BackboneSelection(loaded)
    sampler = _Sampler(loaded)
    (first_backbone,) = loaded.completion_by_backbone
    gmacs = {name: entry.gmacs for name in queue if (entry := run.recipes[name].catalogue_entry)}
    selector = ForwardSelection(sampler.strata, first_backbone, gmacs, settings)
    selector.evaluate_subsample(sampler.embed_subsample(selector.subsample_indices, [first_backbone]))
    untried_backbones = []
    for name in queue:
        if not (selector.should_evaluate_backbone(name) or run.is_cached(name)):
            untried_backbones.append(name)
            continue
        add_backbones(loaded, [name])
        is_decided = name not in loaded.completion_by_backbone or not selector.should_evaluate_backbone(name)
        while not is_decided:
            subsample = sampler.embed_subsample(
                selector.subsample_indices, [*selector.selected_backbones, name]
            )
            is_decided = selector.evaluate_subsample(subsample, name)
    dropped = [record for record in selector.dropped if not loaded.completion_by_backbone[record.backbone]]
    return BackboneSelection(loaded, dropped, untried_backbones)


def _run_backward_elimination(run: ExtractionRun, names: list[str], settings: Settings) -> BackboneSelection:
    """Load all of `names`, compare them on samples, and drop those not worth running on all images."""
    loaded = load_backbones(run, names)
    complete_backbones = {name for name, is_complete in loaded.completion_by_backbone.items() if is_complete}
    if len(loaded.completion_by_backbone) in (1, len(complete_backbones)):
        return BackboneSelection(loaded)
    sampler = _Sampler(loaded)
    selector = BackwardElimination(sampler.strata, loaded.get_costs_ms(), complete_backbones, settings)
    while indices := selector.get_next_subsample():
        selector.evaluate_subsample(sampler.embed_subsample(indices, selector.remaining_backbones))
    return BackboneSelection(loaded, selector.dropped)


class _Sampler:
    """Embeds subsamples of the images that are eligible for backbone selection.

    Attributes:
        strata: The stratum of each eligible image, for stratified sampling.
    """

    def __init__(self, loaded: LoadedBackbones) -> None:
        dataset = loaded.run.dataset
        self._loaded = loaded
        self._images = _list_eligible_images(dataset)
        strata_by_label = TARGETS[dataset.task].compute_strata([image.label for image in self._images])
        self.strata = [strata_by_label[image.label][0] for image in self._images]

    def embed_subsample(self, indices: list[int], backbones: list[str]) -> Examples:
        """Return the features of `backbones` for the images at `indices`, which index `strata`."""
        features = embed_sample(self._loaded, [self._images[index] for index in indices], backbones)
        self._loaded.run.progress.stage(f"Comparing {', '.join(backbones)} on {len(features.photos)} images")
        return build_examples(features)


def _list_eligible_images(dataset: HashedDataset) -> list[ImageRecord]:
    """Return the distinct images outside the test split, except those of classes with no training image."""
    training_labels = {image.label for image in dataset.images_with_splits if image.split == "train"}
    image_by_key = {
        image.hash or image.path: image
        for image in dataset.images_with_splits
        if image.split != "test" and (image.label in training_labels or dataset.task != CLASS)
    }
    return [image_by_key[key] for key in sorted(image_by_key)]
