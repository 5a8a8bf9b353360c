"""Forward selection of backbones on subsamples, starting from the one that is expected to be best."""

from collections.abc import Hashable, Mapping, Sequence

from heads.models.examples import Examples
from heads.search.results import DroppedBackbone
from heads.search.settings import Settings
from heads.search.subsamples import SubsampleEvaluator, SubsampleSchedule

# Beyond the tolerance, a backbone must add one point for every 20 GMACs (billion multiply-adds) per image.
_REQUIRED_POINTS_PER_GMAC = 1 / 20
_OVERHEAD_GMACS = 2  # Added to every backbone, for loading and resizing an image.
# The fixed cost of loading, compiling and exporting a backbone, which is divided among the images.
_LOADING_GMACS = 1000
# The fraction of the errors that another backbone is expected to fix. It halves with each dropped backbone.
_INITIAL_ERROR_REDUCTION = 0.2
_MIN_MISCLASSIFIED_COUNT = 8  # With fewer errors in the subsample, no gain could be told from chance.


class ForwardSelection:
    """Adds each backbone whose gain justifies its cost.

    The cost is the operation count, not a measured time, so the outcome is the same on every machine.

    Attributes:
        dropped: The evidence for each dropped backbone.
    """

    def __init__(
        self, labels: Sequence[Hashable], first_backbone: str, gmacs: Mapping[str, float], settings: Settings
    ) -> None:
        """Start with `first_backbone` selected.

        Args:
            labels: The stratum of each training image.
            first_backbone: The backbone that is expected to be best. It is never dropped.
            gmacs: Each backbone's billions of multiply-adds per image.
            settings: Provides the tolerance and the seed.
        """
        self.selected_backbones = [first_backbone]
        self.dropped: list[DroppedBackbone] = []
        self._gmacs = gmacs
        self._settings = settings
        self._schedule = SubsampleSchedule(labels, settings.seed)
        # The error of the selected backbones on the last subsample that led to a decision.
        self._error_percent = 0.0
        self._misclassified_count = 0.0
        self._misclassified_fraction = 0.0

    @property
    def subsample_indices(self) -> list[int]:
        """The indices of the images that `evaluate_subsample` expects next."""
        return self._schedule.indices

    def _compute_required_gain(self, backbone: str) -> float:
        """Return the gain, in points, that justifies the cost of `backbone`."""
        gmacs = self._gmacs[backbone] + _OVERHEAD_GMACS + _LOADING_GMACS / self._schedule.image_count
        return self._settings.tolerance + _REQUIRED_POINTS_PER_GMAC * gmacs

    def should_evaluate_backbone(self, backbone: str) -> bool:
        """Return whether the expected gain of `backbone` reaches its required gain, and is detectable."""
        if self._misclassified_count < _MIN_MISCLASSIFIED_COUNT:
            return False
        # Each dropped backbone halves the expected gain, so detecting it takes twice as many errors.
        discount = 2 ** len(self.dropped)
        if self._misclassified_fraction * self._schedule.image_count < discount * _MIN_MISCLASSIFIED_COUNT:
            return False
        expected_reduction = _INITIAL_ERROR_REDUCTION / discount
        return expected_reduction * self._error_percent >= self._compute_required_gain(backbone)

    def evaluate_subsample(self, subsample: Examples, backbone: str | None = None) -> bool:
        """Select or drop `backbone`, if `subsample` is large enough to decide.

        Args:
            subsample: The images of `subsample_indices`, all in the train split.
            backbone: The candidate. If None, only the error of the selected backbones is measured.

        Returns:
            False if the decision needs the next, larger subsample. Otherwise True.
        """
        evaluator = SubsampleEvaluator.from_subsample(subsample, self._settings)
        if not evaluator:
            return True
        if backbone:
            gain = evaluator.compute_gain([*self.selected_backbones, backbone], self.selected_backbones)
            required_gain = self._compute_required_gain(backbone) / 100
            is_inconclusive = gain.low < required_gain < gain.high
            if is_inconclusive and 2 * self._schedule.size <= self._schedule.max_size:
                self._schedule.double_size()
                return False
            # On a small dataset, chance alone often exceeds the required gain.
            lacks_evidence = self._schedule.is_dataset_small and gain.low <= 0
            if gain.mean < required_gain or lacks_evidence:
                self.dropped.append(evaluator.make_drop_record(backbone, self.selected_backbones, gain))
            else:
                self.selected_backbones.append(backbone)
                self._drop_redundant_backbones(evaluator)
        trial = evaluator.evaluate_combination(self.selected_backbones)
        self._schedule.reset_size()
        self._error_percent = 100 * evaluator.compute_error(self.selected_backbones)
        self._misclassified_count = (~trial.is_correct).sum()
        self._misclassified_fraction = (~trial.is_correct).mean()
        return True

    def _drop_redundant_backbones(self, evaluator: SubsampleEvaluator) -> None:
        """Drop the earlier backbones that the newest has made redundant.

        The first backbone stays: its features are complete, so it costs no further extraction.
        """
        for backbone in self.selected_backbones[1:-1]:
            others = [other for other in self.selected_backbones if other != backbone]
            gain = evaluator.compute_gain(self.selected_backbones, others)
            if 100 * gain.mean < self._compute_required_gain(backbone):
                self.dropped.append(evaluator.make_drop_record(backbone, others, gain))
                self.selected_backbones = others
