"""The latency and size of backbone combinations, and whether they are within the budgets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from featurestore.base.errors import SearchError
from featurestore.base.messages import Argument
from featurestore.base.progress import format_examples
from heads.models.dense.network import DenseSpec
from heads.models.training_set import TrainingSet
from heads.search.settings import Settings
from heads.search.trials import HeadSpec, list_ridge_specs

_OOD_LAYER_COUNT = 2  # Every model's out-of-distribution detector has these, each as large as a linear head.
_MEGABYTES_PER_WEIGHT = 4e-6  # In float32.


@dataclass(frozen=True)
class BackboneCost:
    """The cost of one backbone."""

    latency_ms: float  # The latency per image.
    megabytes: float | None = None
    prior_rank: int = 0  # Higher for a backbone that is usually more accurate.
    depths: tuple[float, ...] = ()  # For each inner block: the fraction of the backbone up to its end.


class CostModel:
    """Computes the cost of combinations. The cost of a backbone with an external cache is unknown."""

    def __init__(
        self, backbone_costs: Mapping[str, BackboneCost], training_set: TrainingSet, settings: Settings
    ) -> None:
        self._backbone_costs = backbone_costs
        self._training_set = training_set
        self._settings = settings
        self.has_all_latencies = (
            backbone_costs.keys() >= training_set.means.keys()
        )  # Whether every latency is known.

    def _get_used_fraction(self, backbone: str) -> float:
        """Return the fraction of `backbone` that must run: below 1 if the heads use only inner blocks."""
        block_offsets = self._training_set.block_offsets.get(backbone, (0,))
        depths = self._backbone_costs[backbone].depths
        return depths[len(block_offsets) - 2] if block_offsets[0] and depths else 1

    def _compute_latency_ms(self, backbones: Sequence[str]) -> float | None:
        if not all(backbone in self._backbone_costs for backbone in backbones):
            return None
        return sum(
            self._backbone_costs[backbone].latency_ms * self._get_used_fraction(backbone)
            for backbone in backbones
        )

    def compute_cost(self, backbones: Sequence[str]) -> float:
        """Return the milliseconds per image or, if any backbone's latency is unknown, the feature width."""
        if not self.has_all_latencies:
            return self._training_set.get_total_width(backbones)
        return self._compute_latency_ms(backbones) or 0

    def compute_megabytes(self, backbones: Sequence[str], specs: Sequence[HeadSpec] = ()) -> float | None:
        """Return the float32 size of a model with the heads `specs` (default: linear), or None if unknown."""
        costs = self._backbone_costs
        if not all(backbone in costs and costs[backbone].megabytes for backbone in backbones):
            return None
        backbone_megabytes = sum(
            (costs[backbone].megabytes or 0) * self._get_used_fraction(backbone) for backbone in backbones
        )
        return backbone_megabytes + _MEGABYTES_PER_WEIGHT * self._count_head_weights(backbones, specs)

    def _count_head_weights(self, backbones: Sequence[str], specs: Sequence[HeadSpec]) -> int:
        """Return the number of weights in the heads and the out-of-distribution detector."""
        get_width = self._training_set.get_total_width
        output_count = self._training_set.task.output_count
        linear_input_count = 0 if specs else get_width(backbones)
        dense_weight_count = 0
        for spec in specs:
            for ridge in list_ridge_specs(spec):
                linear_input_count += get_width(ridge.backbones)
                if ridge.prior_backbone:  # The zero-shot prior is one more linear layer.
                    linear_input_count += get_width([ridge.prior_backbone])
            if isinstance(spec, DenseSpec):
                dense_weight_count += spec.count_kernel_parameters(self._training_set)
        linear_input_count += _OOD_LAYER_COUNT * get_width(backbones)
        return output_count * linear_input_count + dense_weight_count

    def compute_tie_break_key(self, backbones: Sequence[str]) -> tuple[int, float]:
        """Return a tie-breaking key for equal scores, lowest best: the prior rank first, then the cost."""
        prior_rank = 0
        if self.has_all_latencies:
            prior_rank = max(self._backbone_costs[backbone].prior_rank for backbone in backbones)
        return -prior_rank, self.compute_cost(backbones)

    def is_within_budgets(self, backbones: Sequence[str], specs: Sequence[HeadSpec] = ()) -> bool:
        """Return whether `backbones` with the heads `specs` are within the latency and size budgets."""
        latency_budget = self._settings.latency_budget
        size_budget = self._settings.size_budget
        if latency_budget and self.compute_cost(backbones) > latency_budget:
            return False
        return not size_budget or (self.compute_megabytes(backbones, specs) or 0) <= size_budget

    def check_budgets(self) -> None:
        """Raise `SearchError` if a budget needs a cost that is unknown, or if no candidate can meet it."""
        backbones = sorted(self._training_set.means)
        self._check_budget("latency_budget", "ms per image", self._compute_latency_ms, backbones)
        self._check_budget("size_budget", "MB", self.compute_megabytes, backbones)
        if not any(self.is_within_budgets([backbone]) for backbone in backbones):
            raise SearchError(
                "No backbone is within both budgets. Increase ",
                Argument("latency_budget"),
                " or ",
                Argument("size_budget"),
            )

    def _check_budget(
        self,
        setting_name: str,
        unit: str,
        cost_function: Callable[[Sequence[str]], float | None],
        backbones: Sequence[str],
    ) -> None:
        budget = getattr(self._settings, setting_name)
        if budget is None:
            return
        argument = Argument(setting_name)
        if unmeasured := [backbone for backbone in backbones if cost_function([backbone]) is None]:
            cause = f" needs measured costs, which these external caches lack: {format_examples(unmeasured)}."
            raise SearchError(argument, f"{cause} Exclude them with ", Argument("backbones"))
        costs = {backbone: cost_function([backbone]) or 0 for backbone in backbones}
        cheapest = min(costs, key=costs.__getitem__)
        if costs[cheapest] > budget:
            raise SearchError(
                f"The cheapest backbone, {cheapest}, takes {costs[cheapest]:.1f} {unit}. Increase ", argument
            )
        total_cost = cost_function(backbones) or 0
        if self._settings.together and total_cost > budget:
            raise SearchError(f"Together the backbones take {total_cost:.1f} {unit}. Increase ", argument)
