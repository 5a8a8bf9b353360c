"""Stratified subsamples of the training images, and a fast comparison of backbones on one."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from heads.metrics.statistics import Difference, compare_paired
from heads.models.examples import Examples
from heads.models.training_set import make_training_set
from heads.search.duplicates import find_near_duplicates
from heads.search.fitting import HeadFitter
from heads.search.folds import make_folds
from heads.search.results import DroppedBackbone
from heads.search.settings import Settings
from heads.search.trials import HeadEvaluator, Trial

# The first subsample has at least this many images, in total and per class. Each later one doubles.
_MIN_SUBSAMPLE_SIZE = 300
_MIN_IMAGES_PER_CLASS = 4
# A larger subsample would leave too little feature extraction to save.
_MAX_SUBSAMPLE_SIZE = 4000
_MAX_SUBSAMPLE_FRACTION = 0.6


class SubsampleSchedule:
    """Nested, stratified subsamples that double in size.

    Args:
        labels: The stratum of each training image.
        seed: The seed of the random order.

    Attributes:
        image_count: The number of training images.
        size: The size of the current subsample.
        max_size: The size of the largest useful subsample.
        is_dataset_small: Whether there are fewer images than the minimum size of a subsample.
    """

    def __init__(self, labels: Sequence[Hashable], seed: int) -> None:
        self._order = _make_stratified_order(labels, seed)
        self._initial_size = max(_MIN_SUBSAMPLE_SIZE, _MIN_IMAGES_PER_CLASS * len(set(labels)))
        self.image_count = len(labels)
        self.size = self._initial_size
        self.max_size = min(_MAX_SUBSAMPLE_SIZE, _MAX_SUBSAMPLE_FRACTION * self.image_count)
        self.is_dataset_small = self.image_count < _MIN_SUBSAMPLE_SIZE

    @property
    def indices(self) -> list[int]:
        """The indices of the images in the current subsample."""
        return self._order[: self.size]

    def double_size(self) -> None:
        """Advance to the next subsample, which contains the current one."""
        self.size *= 2

    def reset_size(self) -> None:
        """Return to the first subsample."""
        self.size = self._initial_size


def _make_stratified_order(labels: Sequence[Hashable], seed: int) -> list[int]:
    """Return a random order of indices in which every prefix is stratified, after a few of each class."""
    shuffled_indices = np.random.default_rng(seed).permutation(len(labels)).tolist()
    class_sizes = Counter(labels)
    seen_counts = Counter[Hashable]()
    sort_keys = {}
    for index in shuffled_indices:
        label = labels[index]
        seen_counts[label] += 1
        position = seen_counts[label]
        sort_keys[index] = (min(position, _MIN_IMAGES_PER_CLASS + 1), position / class_sizes[label])
    return sorted(shuffled_indices, key=sort_keys.__getitem__)


class SubsampleEvaluator:
    """Scores combinations on a subsample, as calibrated ensembles of each backbone's own ridge head."""

    def __init__(
        self, evaluator: HeadEvaluator, trial_by_backbone: dict[str, Trial], image_count: int
    ) -> None:
        self._evaluator = evaluator
        self._image_count = image_count
        self._trials = {frozenset([backbone]): trial for backbone, trial in trial_by_backbone.items()}

    @staticmethod
    def from_subsample(subsample: Examples, settings: Settings) -> "SubsampleEvaluator | None":
        """Cross-validate each backbone. Return None if groups prevent holding out half of `subsample`."""
        training_set = make_training_set(subsample)
        image_count = len(training_set.y)
        duplicate_pairs = find_near_duplicates(training_set.normalised_features, training_set.strata)[0]
        folds = make_folds(training_set, np.arange(image_count), duplicate_pairs, settings.seed)
        if sum(map(len, folds)) < image_count / 2:
            return None
        evaluator, trial_by_backbone = HeadFitter(training_set, settings).evaluate_single_backbones(folds)
        return SubsampleEvaluator(evaluator, trial_by_backbone, image_count)

    def evaluate_combination(self, backbones: Sequence[str]) -> Trial:
        """Return the trial of the ensemble of `backbones`. Results are cached."""
        key = frozenset(backbones)
        if key not in self._trials:
            members = [self.evaluate_combination([backbone]) for backbone in sorted(backbones)]
            self._trials[key] = self._evaluator.evaluate_ensemble(members)
        return self._trials[key]

    def _get_true_class_probabilities(self, backbones: Sequence[str]) -> np.ndarray:
        """Return the ensemble's true-class probability for each held-out sample."""
        return self.evaluate_combination(backbones).true_class_probabilities

    def compute_error(self, backbones: Sequence[str]) -> float:
        """Return the mean probability that the ensemble of `backbones` gives to the incorrect classes."""
        return 1 - self._get_true_class_probabilities(backbones).mean()

    def compute_gain(self, backbones: Sequence[str], baseline_backbones: Sequence[str]) -> Difference:
        """Return the paired gain in true-class probability of `backbones` over `baseline_backbones`."""
        return compare_paired(
            self._get_true_class_probabilities(backbones),
            self._get_true_class_probabilities(baseline_backbones),
            self._evaluator.groups,
        )

    def make_drop_record(
        self, backbone: str, other_backbones: Sequence[str], gain: Difference
    ) -> DroppedBackbone:
        """Return the record of dropping `backbone`, which added only `gain` to `other_backbones`."""
        return DroppedBackbone(
            backbone=backbone,
            photos=self._image_count,
            alone=self.evaluate_combination([backbone]).validation_score,
            others=tuple(sorted(other_backbones)),
            without=self.evaluate_combination(other_backbones).validation_score,
            gain=gain,
        )
