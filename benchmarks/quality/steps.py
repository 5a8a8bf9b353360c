"""The steps that print the table of quality measurements."""

from collections.abc import Callable, Iterator

from benchmarks.quality.active_learning import measure_active_learning
from benchmarks.quality.class_prompts import measure_class_prompts
from benchmarks.quality.duplicates import measure_duplicate_detection
from benchmarks.quality.label_audit import measure_label_audit
from benchmarks.quality.multi_label import measure_multi_label
from benchmarks.quality.out_of_distribution import measure_out_of_distribution_detection
from benchmarks.quality.rare_classes import measure_rare_class_recall
from benchmarks.quality.reduced_precision import measure_reduced_precision
from benchmarks.quality.regression import measure_regression
from benchmarks.quality.saliency import measure_saliency_maps
from benchmarks.quality.target_accuracy import measure_target_accuracy
from benchmarks.quality.target_accuracy_simulation import measure_simulated_miss_rates
from benchmarks.tables import Table
from benchmarks.workspace import Step, Workspace

_TABLE = Table("Subject", "Result")


def _create_step(subject: str, measure: Callable[[Workspace], Iterator[str]]) -> Step:
    def print_rows(workspace: Workspace) -> None:
        for result in measure(workspace):
            _TABLE.print_row(subject, result)

    return print_rows


STEPS: dict[str, Step] = {
    "class-prompts": _create_step("Class prompts", measure_class_prompts),
    "rare-classes": _create_step("Rare classes", measure_rare_class_recall),
    "multi-label": _create_step("Multi-label", measure_multi_label),
    "regression": _create_step("Regression", measure_regression),
    "active-learning": _create_step("Active learning", measure_active_learning),
    "label-audit": _create_step("Label audit", measure_label_audit),
    "duplicates": _create_step("Duplicates", measure_duplicate_detection),
    "min-accuracy-simulated": _create_step("`--min-accuracy`, simulated", measure_simulated_miss_rates),
    "min-accuracy-real": _create_step("`--min-accuracy`, real", measure_target_accuracy),
    "out-of-distribution": _create_step("Out of distribution", measure_out_of_distribution_detection),
    "saliency": _create_step("Saliency maps", measure_saliency_maps),
    "precision": _create_step("Reduced precision", measure_reduced_precision),
}
