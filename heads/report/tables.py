"""The tables that both the terminal and the HTML reports show, and the formatting of their cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import structs

from featurestore.dataset.classes import get_display_names
from heads.metrics.statistics import UNDEFINED, Difference, compare_paired
from heads.models.metrics import (
    AnyEvaluation,
    ClassScores,
    Evaluation,
    MultiLabelEvaluation,
    RegressionEvaluation,
    TagScores,
    get_label_scores,
)
from heads.models.tasks.regression import INTERVAL_COVERAGE
from heads.models.tasks.task import MetricValue
from heads.search.results import Combination, TrialRecord
from heads.sweeps.comparison import Comparison
from heads.sweeps.sweep import Sweep

_PHONE_WIDTH_CHARACTERS = 46
_TEXT_COLUMN_CHARACTERS = 12  # The assumed width of a column whose text can wrap.
# The column headers of the metrics that a combination's `valid` score does not hold.
_EXTRA_METRIC_HEADERS = {"balanced-accuracy": "Balanced", "log-loss": "Log loss"}
_METRIC_ABBREVIATIONS = {"mean average precision": "mAP", "mean absolute error": "MAE"}


@dataclass(frozen=True)
class TextTable:
    """A table of formatted cells."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # The indices of the columns that are right-aligned and never wrapped.
    marked: int | None = None  # The index of the highlighted row.

    @property
    def is_wide(self) -> bool:
        """Whether a row is wider than a phone's screen, even with its text wrapped."""
        return sum(map(self._measure_column, range(len(self.headers)))) > _PHONE_WIDTH_CHARACTERS

    def _measure_column(self, column: int) -> int:
        if column not in self.numeric:
            return _TEXT_COLUMN_CHARACTERS
        unbreakable_texts = [*self.headers[column].split(), *(row[column] for row in self.rows)]
        return max(map(len, unbreakable_texts))


def build_ranking_table(sweep: Sweep, details: bool = False) -> TextTable:
    """Return the table of the sweep's combinations. Those that cannot win come last, without a rank.

    With `details`, each row also has its paired difference from the winner.
    """
    metric = sweep.settings.metric
    contenders = sweep.contenders
    extra_headers = [_EXTRA_METRIC_HEADERS[metric]] if metric in _EXTRA_METRIC_HEADERS else []

    def format_row(rank: int | None, combination: Combination) -> list[str]:
        if combination == sweep.winner:
            outcome = "winner"
        elif rank is None:
            outcome = "ineligible"
        else:
            outcome = _compare_with_winner(combination, metric, details)
        extra_cells = [format_validation_score(combination, metric)] if extra_headers else []
        return [
            str(rank or ""),
            combination.name,
            *extra_cells,
            str(combination.valid),
            format_cost(combination.cost_ms),
            format_cost(combination.megabytes),
            outcome,
            combination.kind,
        ]

    validation_header = format_validation_header(sweep.winner.valid, is_primary=not extra_headers)
    rows = [format_row(rank, combination) for rank, combination in enumerate(contenders, start=1)]
    rows += [
        format_row(None, combination) for combination in sweep.combinations if combination not in contenders
    ]
    return TextTable(
        ["#", "Backbones", *extra_headers, validation_header, "ms/image", "MB", "vs winner", "Head"],
        rows,
        numeric=[0, *range(2, 7 + len(extra_headers))],
        marked=contenders.index(sweep.winner),
    )


def _compare_with_winner(combination: Combination, metric: str, include_difference: bool) -> str:
    if combination.measurably_worse:
        outcome = "worse"
    elif combination.difference.measurable:
        outcome = "better"
    else:
        outcome = "close"
    return f"{outcome}, {_format_gain(combination.difference, metric)}" if include_difference else outcome


def format_validation_score(candidate: Combination | TrialRecord, metric: str) -> str:
    """Return the validation score of `candidate` in `metric`, as text."""
    if metric not in _EXTRA_METRIC_HEADERS:
        return str(candidate.valid)
    return (
        f"{candidate.log_loss:.3f}"
        if metric == "log-loss"
        else format_percentage(candidate.balanced_accuracy)
    )


def format_metric_name(metric: str) -> str:
    """Return the display name of `metric`, such as "log loss" for "log-loss"."""
    return metric.replace("-", " ")


def get_shared_metric(first: Sweep, second: Sweep) -> str:
    """Return the metric that ranked both sweeps, or else the first metric of the task of `first`."""
    if first.settings.metric == second.settings.metric:
        return first.settings.metric
    return first.head.task.metrics[0]


def format_validation_header(validation_score: MetricValue, is_primary: bool = True) -> str:
    """Return the column header for `validation_score`. It names accuracy only if that is not primary."""
    if abbreviation := _METRIC_ABBREVIATIONS.get(validation_score.name):
        return f"Valid {abbreviation} (95%)"
    return "Valid (95%)" if is_primary else "Accuracy (95%)"


def build_contributions_table(sweep: Sweep) -> TextTable:
    """Return the table of each backbone's score alone, its cost, and its gain in the best combination."""
    metric = sweep.settings.metric
    single_backbone_results = {
        combination.backbones[0]: combination
        for combination in sweep.combinations
        if len(combination.backbones) == 1
    }
    rows = [
        [
            contribution.backbone,
            format_validation_score(single_backbone_results[contribution.backbone], metric),
            format_cost(single_backbone_results[contribution.backbone].cost_ms),
            _format_gain(contribution.gain, metric),
            "yes" if contribution.gain.measurable else "no",
        ]
        for contribution in sweep.diagnostics.contributions
    ]
    return TextTable(["Backbone", "Alone", "ms/image", "Gain (95%)", "Significant"], rows, range(1, 5))


def build_sweep_pair_table(first: Sweep, second: Sweep, combinations: bool = True) -> TextTable:
    """Return a table with one column for each sweep. With `combinations`, each contender gets a row too."""
    metric = get_shared_metric(first, second)
    left = _format_sweep_column(first, metric, combinations)
    right = _format_sweep_column(second, metric, combinations)
    rows = [
        [header, left.get(header, ""), right.get(header, "")]
        for header in left | right
        if left.get(header) or right.get(header)
    ]
    return TextTable(["Sweep", first.name, second.name], rows)


def _format_sweep_column(sweep: Sweep, metric: str, include_combinations: bool) -> dict[str, str]:
    """Return one sweep's cells in `build_sweep_pair_table`, by row header."""
    winner = sweep.winner
    metric_name = format_metric_name(metric) if metric in _EXTRA_METRIC_HEADERS else winner.valid.name
    primary = sweep.primary_score
    baseline = "" if not primary or primary.baseline is None else primary.score.format_value(primary.baseline)
    primary_metric_name = sweep.scores["valid"].name
    cells = {
        "Winner": winner.name,
        "Head": winner.kind,
        "Selected by": sweep.settings.metric,
        "ms/image": format_cost(winner.cost_ms),
        "MB": format_cost(winner.megabytes),
        f"Test {primary_metric_name}": str(sweep.scores.get("test", "")),
        f"Nested cross-validation, {primary_metric_name}": str(sweep.scores.get("nested", "")),
        "Trivial baseline": baseline,
        "Lowest recall": format_percentage(primary.weakest.recall if primary and primary.weakest else None),
        f"Valid {metric_name}": format_validation_score(winner, metric),
        "Validation images": str(winner.valid.total),
    }
    if include_combinations:
        for combination in sweep.contenders:
            cells[f"Valid, {combination.name}"] = format_validation_score(combination, metric)
    return cells


def compute_winner_difference(first: Sweep, second: Sweep) -> tuple[Difference, int] | None:
    """Compare the winners of two sweeps on the validation images that they share.

    Returns:
        How much better the winner of `second` is, and the number of shared images. None if the tasks differ,
        or no image has the same path and label in both sweeps.
    """
    second_index_by_key = {
        (image.path, image.label): index for index, image in enumerate(second.valid_predictions.images)
    }
    first_keys = [(image.path, image.label) for image in first.valid_predictions.images]
    first_indices = [index for index, key in enumerate(first_keys) if key in second_index_by_key]
    if first.head.task.kind != second.head.task.kind or not first_indices:
        return None
    second_indices = [second_index_by_key[first_keys[index]] for index in first_indices]
    first_predictions = first.valid_predictions.select_subset(first_indices)
    second_predictions = second.valid_predictions.select_subset(second_indices)
    if not first_predictions.task.exclusive and first_predictions.classes == second_predictions.classes:
        # Per-sample scores depend on the task's parameters, and must be on the same scale.
        second_predictions = structs.replace(second_predictions, task=first_predictions.task)
    metric = get_shared_metric(first, second)
    groups = first.valid_predictions.groups[first_indices]
    second_sample_scores = second_predictions.compute_score(metric)[1]
    first_sample_scores = first_predictions.compute_score(metric)[1]
    return compare_paired(second_sample_scores, first_sample_scores, groups), len(first_indices)


def build_changed_classes_table(comparison: Comparison) -> TextTable:
    """Return the table of the classes whose scores differ between the old and the new model."""
    names = get_display_names([change.new.label for change in comparison.moved])
    rows = [
        [
            names[change.new.label],
            str(change.new.photos),
            *map(format_percentage, (change.old.recall, change.new.recall, change.old.f1, change.new.f1)),
        ]
        for change in comparison.moved
    ]
    return TextTable(["Class", "Images", "Old recall", "New recall", "Old F1", "New F1"], rows, range(1, 6))


def build_changed_predictions_table(comparison: Comparison) -> TextTable:
    """Return the table of the images whose predictions differ between the old and the new model."""
    rows = [
        [change.photo.path, change.label, change.old, change.new, change.outcome]
        for change in comparison.changed
    ]
    return TextTable(["Image", "Label", "Old prediction", "New prediction", "Outcome"], rows)


def build_metrics_table(evaluation: AnyEvaluation) -> TextTable:
    """Return the table of the overall metrics in `evaluation`."""
    return TextTable(["Metric", f"On {evaluation.score.total} images"], _format_metric_rows(evaluation), [1])


def _format_metric_rows(evaluation: AnyEvaluation) -> list[list[str]]:
    if isinstance(evaluation, MultiLabelEvaluation):
        return [
            ["Mean average precision (95%)", str(evaluation.score)],
            ["ROC AUC, mean over tags", _format_ranking_metric(evaluation.roc_auc)],
            ["Micro F1 (95%)", str(evaluation.f1)],
            ["Macro F1 (95%)", str(evaluation.macro_f1)],
            ["Exact match of all tags (95%)", str(evaluation.exact)],
            ["Calibration error", f"{evaluation.calibration_error:.3f}"],
        ]
    if isinstance(evaluation, RegressionEvaluation):
        return [
            ["Mean absolute error (95%)", str(evaluation.score)],
            ["RMSE (95%)", str(evaluation.rmse)],
            ["R² (95%)", str(evaluation.r2 or UNDEFINED)],
            [f"Coverage of the {INTERVAL_COVERAGE:.0%} interval (95%)", str(evaluation.covered)],
            ["Mean interval width", evaluation.score.format_value(evaluation.width)],
        ]
    rows = [["Accuracy (95%)", str(evaluation.score)]]
    if len(evaluation.classes) > 5:
        rows.append(["Top-5 accuracy (95%)", str(evaluation.top5)])
    log_loss_header = "Log loss"
    if evaluation.log_loss_photos < evaluation.score.total:
        log_loss_header += f", on the {evaluation.log_loss_photos} images of the model's classes"
    rows += [
        ["Balanced accuracy", format_percentage(evaluation.balanced_accuracy)],
        [log_loss_header, f"{evaluation.log_loss:.3f}"],
        ["Calibration error", f"{evaluation.calibration_error:.3f}"],
        ["Calibration error from chance alone", f"{evaluation.calibration_floor:.3f}"],
        ["Average precision, mean over classes", _format_ranking_metric(evaluation.average_precision)],
        ["ROC AUC, mean over classes", _format_ranking_metric(evaluation.roc_auc)],
    ]
    return rows


def build_coverage_table(evaluation: Evaluation) -> TextTable:
    """Return the table of coverage and accuracy at each confidence threshold."""
    rows = [
        [f"{point.threshold:.0%}", format_percentage(point.coverage), str(point.score)]
        for point in evaluation.coverage
    ]
    return TextTable(["Min confidence", "Coverage", "Accuracy (95%)"], rows, range(3))


def build_per_label_table(evaluation: AnyEvaluation) -> TextTable | None:
    """Return the table of each class's or tag's metrics, by ascending F1, or None for regression."""
    label_scores = get_label_scores(evaluation)
    if not label_scores:
        return None
    is_multi_label = isinstance(evaluation, MultiLabelEvaluation)
    headers = [
        "Tag" if is_multi_label else "Class",
        "Images",
        "Precision",
        "Recall",
        "F1",
        "Average precision",
        "ROC AUC",
    ]
    if is_multi_label:
        headers.append("Threshold")
    names = get_display_names([scores.label for scores in label_scores])
    by_f1 = sorted(label_scores, key=lambda scores: 2 if scores.f1 is None else scores.f1)  # Undefined last.
    rows = [[names[scores.label], *_format_class_scores(scores)] for scores in by_f1]
    return TextTable(headers, rows, range(1, len(headers)))


def _format_class_scores(scores: ClassScores) -> list[str]:
    cells = [str(scores.photos)]
    cells += [format_percentage(value) or UNDEFINED for value in (scores.precision, scores.recall, scores.f1)]
    cells += [_format_ranking_metric(value) for value in (scores.average_precision, scores.roc_auc)]
    if isinstance(scores, TagScores):
        cells.append(format_percentage(scores.threshold))
    return cells


def _format_ranking_metric(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.3f}"


def format_percentage(fraction: float | None) -> str:
    """Return `fraction` as a percentage with one decimal, or "" for None."""
    return "" if fraction is None else f"{fraction:.1%}"


def format_cost(cost: float | None) -> str:
    """Return a latency or a size as text, with one decimal if it is below 10, or "" for None."""
    if cost is None:
        return ""
    return f"{cost:.0f}" if cost >= 10 else f"{cost:.1f}"


def _format_gain(gain: Difference, metric: str) -> str:
    """Return `gain` for a table cell, in points or as a decrease in log loss, so that higher is better."""
    return f"{gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})" if metric == "log-loss" else str(gain)


def describe_gain(gain: Difference, metric: str) -> str:
    """Return `gain` with its unit, for a sentence. An improvement in log loss is negative here."""
    if metric != "log-loss":
        return f"{gain} points"
    return f"{-gain.mean:+.3f} ({-gain.high:+.3f} to {-gain.low:+.3f}) in log loss"
