"""Backward elimination of backbones on growing subsamples, to avoid extracting all of their features."""

import math
from collections.abc import Hashable, Mapping, Sequence, Set

from heads.models.examples import Examples
from heads.search.results import DroppedBackbone
from heads.search.settings import Settings
from heads.search.subsamples import SubsampleEvaluator, SubsampleSchedule

# What a dropped backbone may add beyond the tolerance, because small subsamples overstate its gain.
_GAIN_MARGIN_POINTS = 0.2
_SATURATED_SCORE = 0.97  # If the other backbones score this, so little is left that one round decides.
_COMPARABLE_ERROR_RATIO = 1.25  # A backbone with under this multiple of the others' error is comparable.
_ROUND_MS_PER_IMAGE = 0.5  # The time to fit one round's heads, per backbone.
# The limit on one round's time, relative to the remaining extraction. All rounds take under twice the last.
_MAX_OVERHEAD_FRACTION = 0.04


class BackwardElimination:
    """In each round, drops backbones, the slowest first, while the rest score as well as all of them did.

    A backbone must add nothing in two consecutive rounds, and must not be projected to catch up, because some
    backbones need more data than others.

    Attributes:
        dropped: The evidence for each dropped backbone.
    """

    def __init__(
        self,
        labels: Sequence[Hashable],
        latencies_ms: Mapping[str, float],
        cached_backbones: Set[str],
        settings: Settings,
    ) -> None:
        """Start with all backbones as candidates.

        Args:
            labels: The stratum of each training image.
            latencies_ms: Each backbone's extraction time per image.
            cached_backbones: The backbones with complete features. They are never listed in `dropped`.
            settings: Provides the tolerance, the latency budget and the seed.
        """
        self.remaining_backbones = sorted(latencies_ms, key=lambda backbone: -latencies_ms[backbone])
        self.dropped: list[DroppedBackbone] = []
        self._latencies_ms = latencies_ms
        self._cached_backbones = cached_backbones
        self._settings = settings
        self._schedule = SubsampleSchedule(labels, settings.seed)
        # For each backbone that added nothing in the last round: its error divided by the others' error.
        self._error_ratios: dict[str, float] = {}

    def get_next_subsample(self) -> list[int]:
        """Return the indices of the next subsample, or an empty list if another round is not worthwhile."""
        size = self._schedule.size
        image_count = self._schedule.image_count
        remaining_extraction_ms = (image_count - size) * self._compute_total_latency(self.remaining_backbones)
        round_ms = _ROUND_MS_PER_IMAGE * size * len(self.remaining_backbones)
        is_worthwhile = (
            len(self.remaining_backbones) > 1
            and not self._cached_backbones >= set(self.remaining_backbones)
            and size <= self._schedule.max_size
            and round_ms <= _MAX_OVERHEAD_FRACTION * remaining_extraction_ms
        )
        return self._schedule.indices if is_worthwhile else []

    def evaluate_subsample(self, subsample: Examples) -> None:
        """Run one round. `subsample` has only a train split, with the remaining backbones' features."""
        settings = self._settings
        initial_backbones = list(self.remaining_backbones)
        previous_ratios = self._error_ratios
        self._error_ratios = {}
        remaining_doublings = math.log2(self._schedule.image_count / self._schedule.size)
        evaluator = SubsampleEvaluator.from_subsample(subsample, settings)
        if not evaluator:
            self._schedule.size = self._schedule.image_count  # This ends the elimination.
            return
        self._schedule.double_size()
        for backbone in initial_backbones:
            others = [other for other in self.remaining_backbones if other != backbone]
            if not others or self._compute_total_latency(others) > (settings.latency_budget or math.inf):
                continue
            gain = evaluator.compute_gain(initial_backbones, others)
            if 100 * gain.high >= settings.tolerance + _GAIN_MARGIN_POINTS:
                continue
            ratio = evaluator.compute_error([backbone]) / evaluator.compute_error(others)
            self._error_ratios[backbone] = ratio
            # Extrapolate the change since the previous round to the full dataset.
            final_ratio = ratio * (ratio / previous_ratios.get(backbone, ratio)) ** remaining_doublings
            is_catching_up = final_ratio < _COMPARABLE_ERROR_RATIO < ratio
            record = evaluator.make_drop_record(backbone, others, gain)
            is_saturated = record.without.value >= _SATURATED_SCORE and not record.without.is_error
            if is_saturated or (backbone in previous_ratios and not is_catching_up):
                self.remaining_backbones.remove(backbone)
                if backbone not in self._cached_backbones:
                    self.dropped.append(record)

    def _compute_total_latency(self, backbones: Sequence[str]) -> float:
        return sum(self._latencies_ms[backbone] for backbone in backbones)
