"""Confidence intervals and significance tests."""

import math
from dataclasses import dataclass
from typing import ClassVar

import msgspec
import numpy as np

_Z_95 = 1.959964  # The normal quantile for a two-sided 95% interval.
UNDEFINED = "undefined"  # Shown for a metric that the data does not define.


def compute_effective_size(groups: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return Kish's effective sample size: the number of groups if they have equal weight, or else less.

    Args:
        groups: `[N]` group IDs.
        weights: `[N]` weights of the samples in a metric. They are equal by default.
    """
    if not len(groups):
        return 0.0
    # Scaled to a maximum of 1, so that equal weights give exactly the unweighted size.
    scaled_weights = None if weights is None else weights / weights.max()
    group_weights = np.bincount(np.unique(groups, return_inverse=True)[1], scaled_weights)
    return float(group_weights.sum() ** 2 / (group_weights @ group_weights))


class Score(msgspec.Struct, frozen=True, tag="accuracy"):
    """An accuracy with its 95% confidence interval.

    Attributes:
        correct: The number of correct predictions.
        total: The number of images.
        independent: The effective sample size, if duplicates or groups make it less than `total`.
        accuracy: `correct / total`. `value` is an alias.
        interval: The lower and upper bounds of the accuracy, at the effective sample size.
    """

    correct: int
    total: int
    independent: float | None = None

    name: ClassVar = "accuracy"
    is_error: ClassVar = False

    @staticmethod
    def from_mask(is_correct: np.ndarray, groups: np.ndarray | None = None) -> "Score":
        """Return the accuracy of the `[N]` mask `is_correct`. `groups` has a group ID for each image."""
        total = len(is_correct)
        effective_size = total if groups is None else compute_effective_size(groups)
        return Score(int(is_correct.sum()), total, effective_size if effective_size < total else None)

    @property
    def accuracy(self) -> float:
        """The fraction of predictions that are correct."""
        return self.correct / self.total

    value = accuracy

    def format_value(self, value: float) -> str:
        """Return `value` formatted as a percentage."""
        return f"{value:.1%}"

    @property
    def brief(self) -> str:
        """The formatted accuracy, without its interval."""
        return self.format_value(self.accuracy)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the accuracy."""
        return compute_wilson_interval(self.accuracy, self.independent or self.total)

    @property
    def photos(self) -> str:
        """The formatted sample size."""
        return _format_sample_size(self.total, self.independent)

    def __str__(self) -> str:
        return format_with_interval(self.accuracy, self.interval)


class Estimate(msgspec.Struct, frozen=True, tag="estimate"):
    """A metric other than accuracy, with its 95% confidence interval.

    Attributes:
        name: The metric's display name.
        value: The metric's value, or NaN if the data does not define it.
        interval: The lower and upper bounds of `value`.
        total: The number of images.
        independent: The effective sample size, given duplicates and groups.
        is_error: Whether lower is better.
    """

    name: str
    value: float
    interval: tuple[float, float]
    total: int
    independent: float
    is_error: bool = False

    @staticmethod
    def make_undefined(name: str, groups: np.ndarray) -> "Estimate":
        """Return an estimate whose value and interval are NaN."""
        return Estimate(name, math.nan, (math.nan, math.nan), len(groups), compute_effective_size(groups))

    @staticmethod
    def from_errors(name: str, errors: np.ndarray, groups: np.ndarray) -> "Estimate":
        """Return the mean of the `[N]` non-negative `errors`, with Student's interval."""
        if not len(errors):
            return Estimate.make_undefined(name, groups)
        from_zero = compare_paired(errors, 0 * errors, groups)
        interval = (max(from_zero.low, 0), from_zero.high)
        return Estimate(
            name, from_zero.mean, interval, len(errors), compute_effective_size(groups), is_error=True
        )

    @staticmethod
    def from_sample_scores(name: str, sample_scores: np.ndarray, groups: np.ndarray) -> "Estimate":
        """Return the mean of the `[N]` `sample_scores`, for a metric that ranges from 0 to 1.

        The interval is Wilson's, at the sample size at which a proportion would have the same variance.
        """
        from_zero = compare_paired(sample_scores, 0 * sample_scores, groups)
        effective_size = compute_effective_size(groups)
        value = min(max(from_zero.mean, 0.0), 1.0)
        standard_error = (from_zero.high - from_zero.low) / (2 * _Z_95)
        if standard_error > 1e-9:
            trial_count = max(value * (1 - value) / standard_error**2, 1)
        else:
            trial_count = effective_size
        return Estimate(
            name, value, compute_wilson_interval(value, trial_count), len(sample_scores), effective_size
        )

    def format_value(self, value: float) -> str:
        """Return `value` formatted with the decimals that give `self.value` about 3 significant digits."""
        if math.isnan(value):
            return UNDEFINED
        if self._is_percentage:
            return f"{value:.1%}"
        exponent = math.floor(math.log10(abs(self.value))) if self.is_error and self.value else -1
        decimals = min(max(2 - exponent, 0), 12)
        return f"{value:.{decimals}f}"

    @property
    def brief(self) -> str:
        """The formatted value, without its interval."""
        return self.format_value(self.value)

    @property
    def photos(self) -> str:
        """The formatted sample size."""
        return _format_sample_size(self.total, self.independent)

    @property
    def _is_percentage(self) -> bool:
        return self.name.endswith("accuracy")

    def __str__(self) -> str:
        if math.isnan(self.value):
            return UNDEFINED
        if self._is_percentage:
            return format_with_interval(self.value, self.interval)
        low, high = map(self.format_value, self.interval)
        separator = " to " if low.startswith("-") else "–"
        return f"{self.brief} ({low}{separator}{high})"


def compute_wilson_interval(p: float, n: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a proportion `p` of `n` trials. It is valid at 100% and small `n`."""
    centre = n * p + _Z_95**2 / 2
    half_width = _Z_95 * math.sqrt(n * p * (1 - p) + _Z_95**2 / 4)
    denominator = n + _Z_95**2
    return max(0.0, (centre - half_width) / denominator), min(1.0, (centre + half_width) / denominator)


def _format_sample_size(total: int, effective_size: float | None) -> str:
    rounded_size = round(effective_size or total)
    text = f"{total} image" if total == 1 else f"{total} images"
    if rounded_size < 0.95 * total:
        text += f" (effective n = {rounded_size} after grouping)"
    return text


def get_metric_key(score: Score | Estimate) -> str:
    """Return the name of the metric of `score` as a JSON key or CSV header."""
    return score.name.replace(" ", "_")


def compare_unpaired(score: Score | Estimate, reference: Score | Estimate) -> "Difference":
    """Return how much better `score` is than `reference`, with Newcombe's interval for unpaired samples."""
    first, second = (reference, score) if score.is_error else (score, reference)
    mean = first.value - second.value
    low = mean - math.hypot(first.value - first.interval[0], second.interval[1] - second.value)
    high = mean + math.hypot(first.interval[1] - first.value, second.value - second.interval[0])
    return Difference(mean, low, high, low > 0 or high < 0)


def format_with_interval(fraction: float, interval: tuple[float, float]) -> str:
    """Return `fraction` and its `interval` as percentages, such as "91.0% (88.2–93.2)"."""
    return f"{fraction:.1%} ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})"


@dataclass(frozen=True)
class Difference:
    """How much better one candidate is than another on the same images, with a 95% interval."""

    mean: float
    low: float
    high: float
    measurable: bool  # Whether it is statistically significant at 5%, two-sided.

    @property
    def measurably_worse(self) -> bool:
        """Whether the candidate is statistically significantly worse than the other."""
        return self.measurable and self.mean < 0

    def __str__(self) -> str:
        return f"{100 * self.mean:+.1f} ({100 * self.low:+.1f} to {100 * self.high:+.1f})"


def compare_paired(
    sample_scores: np.ndarray, reference_scores: np.ndarray, groups: np.ndarray | None = None
) -> Difference:
    """Return the mean of `sample_scores - reference_scores`, with its interval and significance.

    Boolean scores are compared by McNemar's exact test, and others by the paired t-test.

    Args:
        sample_scores: `[N]`, where higher is better. Samples with a NaN on either side are ignored.
        reference_scores: `[N]`, on the same samples.
        groups: `[N]` group IDs. The samples of one group count as one observation.
    """
    from scipy.special import betainc, stdtrit

    deltas = sample_scores.astype(float) - reference_scores
    groups = np.arange(len(deltas)) if groups is None else groups
    is_defined = ~np.isnan(deltas)
    if not is_defined.any():
        return Difference(0.0, 0.0, 0.0, False)
    deltas = deltas[is_defined]
    groups = groups[is_defined]
    mean = float(deltas.mean())
    if sample_scores.dtype != bool:
        group_residuals = np.bincount(np.unique(groups, return_inverse=True)[1], deltas - mean)
        group_count = len(group_residuals)
        if group_count == 1:
            return Difference(mean, mean - abs(mean), mean + abs(mean), False)
        t_quantile = float(stdtrit(group_count - 1, 0.975))
        variance_of_sum = group_residuals @ group_residuals * group_count / (group_count - 1)
        half_width = t_quantile * math.sqrt(variance_of_sum) / len(deltas)
        return Difference(mean, mean - half_width, mean + half_width, abs(mean) > half_width)
    n = compute_effective_size(groups)
    wins = n * int((deltas > 0).sum()) / len(deltas)
    losses = n * int((deltas < 0).sum()) / len(deltas)
    # Bonett and Price's interval adds a win and a loss, so that full agreement does not give zero width.
    centre = (wins - losses) / (n + 2)
    half_width = _Z_95 * math.sqrt(((wins + losses + 2) / (n + 2) - centre**2) / (n + 2))
    is_significant = wins != losses and bool(
        2 * betainc(max(wins, losses), min(wins, losses) + 1, 0.5) < 0.05
    )
    return Difference(mean, max(centre - half_width, -1), min(centre + half_width, 1), is_significant)


def is_significantly_more_accurate(score: Score, reference: Score) -> bool:
    """Return whether `score` is significantly above `reference`, on disjoint images, at 1%, one-sided.

    The test is binomial: given the total error count, each error falls in a set in proportion to its size.
    """
    from scipy.special import betainc

    size = score.independent or score.total
    reference_size = reference.independent or reference.total
    error_count = size * (1 - score.accuracy)
    reference_error_count = reference_size * (1 - reference.accuracy)
    return reference_error_count > 0 and bool(
        betainc(reference_error_count, error_count + 1, reference_size / (size + reference_size)) < 0.01
    )
