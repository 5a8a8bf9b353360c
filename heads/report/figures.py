"""The plots of the HTML reports. The templates call the public functions by name."""

import math
from collections.abc import Sequence

import numpy as np

from featurestore.dataset.classes import get_display_names
from heads.metrics.ranking import count_positives_by_threshold
from heads.models.metrics import get_label_scores
from heads.report.plot import AxisOptions, Dot, Line, Plot
from heads.report.tables import format_metric_name, format_validation_score, get_shared_metric
from heads.search.results import Combination
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.sweep import Sweep

_MAX_CLASS_CURVES = 5  # The style sheet has this many colours.
_MAX_SCATTER_POINTS = 2000
_RECALL_AXIS = AxisOptions("Recall", percent=True)
_PRECISION_AXIS = AxisOptions("Precision", percent=True)


def _get_cost(combination: Combination) -> float:
    """Return the milliseconds for one image, or the number of backbones if no cost was measured."""
    return len(combination.backbones) if combination.cost_ms is None else combination.cost_ms


def compute_pareto_front(combinations: Sequence[Combination], metric: str = "accuracy") -> list[Combination]:
    """Return the combinations that none of equal or lower cost outperforms, by ascending cost."""
    front: list[Combination] = []
    by_cost = sorted(
        combinations, key=lambda combination: (_get_cost(combination), -combination.get_signed_value(metric))
    )
    for combination in by_cost:
        if not front or combination.get_signed_value(metric) > front[-1].get_signed_value(metric):
            front.append(combination)
    return front


def build_cost_plot(sweep: Sweep, adjacent_sweep: Sweep | None = None) -> Plot | None:
    """Return the plot of validation score against cost, or None if a winner's score is undefined.

    Args:
        sweep: The sweep to plot.
        adjacent_sweep: A sweep that is plotted beside it. Both plots use one metric, and the same axes if
            the sweeps have the same task and unit of cost.
    """
    if any(math.isnan(plotted.winner.valid.value) for plotted in (sweep, adjacent_sweep) if plotted):
        return None
    metric = get_shared_metric(sweep, adjacent_sweep) if adjacent_sweep else sweep.settings.metric
    front = compute_pareto_front(sweep.contenders, metric)
    front_costs = [_get_cost(combination) for combination in front]
    front_scores = [combination.get_value(metric) for combination in front]
    adjacent_dots = []
    if adjacent_sweep and _has_same_units(sweep, adjacent_sweep):
        adjacent_dots = _build_cost_dots(adjacent_sweep, metric)
    x_title = "Backbones (no cost was measured)" if sweep.winner.cost_ms is None else "Milliseconds per image"
    return Plot(
        AxisOptions(x_title),
        AxisOptions(f"Validation {format_metric_name(metric)}", percent=metric.endswith("accuracy")),
        [Line(front_costs, front_scores, "c0", "Pareto front"), Line([], [], "c1", "Winner")],
        _build_cost_dots(sweep, metric),
        adjacent_dots,
    )


def _has_same_units(first: Sweep, second: Sweep) -> bool:
    has_same_cost_unit = (first.winner.cost_ms is None) == (second.winner.cost_ms is None)
    return first.head.task.kind == second.head.task.kind and has_same_cost_unit


def _build_cost_dots(sweep: Sweep, metric: str) -> list[Dot]:
    """Return a marker for each contender, the best last. Its label is its rank in the table."""
    front = compute_pareto_front(sweep.contenders, metric)
    has_interval = metric == sweep.head.task.metrics[0]  # No other metric has a confidence interval.
    dots = []
    for rank, combination in reversed(list(enumerate(sweep.contenders, start=1))):
        if combination == sweep.winner:
            style = "c1"
        elif combination in front:
            style = "c0"
        else:
            style = "faint"
        value = combination.get_value(metric)
        dots.append(
            Dot(
                x=_get_cost(combination),
                y=value,
                interval=combination.valid.interval if has_interval else (value, value),
                style=style,
                label="" if style == "faint" else f"#{rank}",
                title=f"{combination.name}: {format_validation_score(combination, metric)}",
            )
        )
    return dots


def build_learning_curve_plot(sweep: Sweep) -> Plot | None:
    """Return the learning curves of the dense heads, or None if no head was trained in epochs."""
    trials = [trial for trial in sweep.diagnostics.trials if trial.curve]
    if not trials:
        return None
    best = sweep.diagnostics.best_dense or min(trials, key=lambda trial: trial.log_loss)
    max_loss = 1.5 * max(epoch.valid_loss for epoch in best.curve)

    def build_line(losses: list[float], style: str, name: str = "") -> Line:
        return Line(range(1, len(losses) + 1), np.minimum(losses, max_loss), style, name)

    background_lines = [build_line([epoch.valid_loss for epoch in trial.curve], "faint") for trial in trials]
    return Plot(
        AxisOptions("Epoch"),
        AxisOptions("Loss" if sweep.winner.valid.is_error else "Log loss"),
        [
            *background_lines,
            build_line([epoch.train_loss for epoch in best.curve], "c0", f"Best {best.kind} head, training"),
            build_line([epoch.valid_loss for epoch in best.curve], "c1", "Same head, validation"),
            Line([], [], "faint", "Other settings, validation"),
        ],
    )


def _build_precision_recall_line(
    scores: np.ndarray, is_positive: np.ndarray, style: str, name: str, positive_count: int | None = None
) -> Line:
    """Return the precision-recall curve as a step function.

    Args:
        scores: The predicted scores, of shape (n,).
        is_positive: The true labels, as booleans of shape (n,).
        style: The line's CSS class.
        name: The legend entry, to which the average precision is appended.
        positive_count: The denominator of recall. Default: the number of positives in `is_positive`.
    """
    counts = count_positives_by_threshold(scores, is_positive)
    steps = np.flatnonzero(np.diff(counts.true_positives, prepend=0))  # Where recall increases.
    recall = np.append(0, counts.compute_recalls(positive_count)[steps])
    precision = counts.precisions[steps]
    legend = f"{name} (average precision {counts.compute_average_precision(positive_count):.2f})"
    return Line(np.repeat(recall, 2)[1:-1], np.repeat(precision, 2), style, legend)


def _select_weakest_classes(predictions: LabelledPredictions) -> list[tuple[int, str, str]]:
    """Return the column, CSS class and name of the model's classes or tags of lowest average precision."""
    class_scores = get_label_scores(predictions.evaluation)[: len(predictions.classes)]
    names = get_display_names(predictions.classes)
    ranked = sorted(
        (scores.average_precision, column)
        for column, scores in enumerate(class_scores)
        if scores.average_precision is not None
    )
    return [
        (column, f"c{rank}", names[predictions.classes[column]])
        for rank, (_, column) in enumerate(ranked[:_MAX_CLASS_CURVES])
    ]


def build_class_precision_recall_plot(predictions: LabelledPredictions) -> Plot | None:
    """Return the precision-recall curves of the weakest classes and of all classes, or None if undefined."""
    probabilities = predictions.probabilities
    one_hot = predictions.y[:, None] == np.arange(len(predictions.classes))
    lines = [
        _build_precision_recall_line(probabilities[:, column], one_hot[:, column], style, name)
        for column, style, name in _select_weakest_classes(predictions)
    ]
    if not lines:
        return None
    # Images of classes that the model lacks count as positives too.
    micro_average = _build_precision_recall_line(
        probabilities.ravel(), one_hot.ravel(), "ink", "All classes", positive_count=len(probabilities)
    )
    return Plot(_RECALL_AXIS, _PRECISION_AXIS, [*lines, micro_average])


def build_tag_precision_recall_plot(predictions: LabelledPredictions) -> Plot | None:
    """Return the precision-recall curves of the weakest tags, or None if all are undefined."""
    lines = []
    for column, style, name in _select_weakest_classes(predictions):
        is_annotated = predictions.y[:, column] >= 0
        scores = predictions.probabilities[is_annotated, column]
        is_positive = predictions.y[is_annotated, column] > 0
        lines.append(_build_precision_recall_line(scores, is_positive, style, name))
    return Plot(_RECALL_AXIS, _PRECISION_AXIS, lines) if lines else None


def build_regression_plot(predictions: LabelledPredictions) -> Plot:
    """Return the scatter plot of predicted against true values.

    An outlier label is clipped to the edge of the plot, because it would compress all other points.
    """
    indices = np.arange(len(predictions))[:: 1 + len(predictions) // _MAX_SCATTER_POINTS]
    inlier_labels = predictions.y[predictions.task.get_learnable_mask(predictions.y)]
    visible_values = [*inlier_labels, *predictions.probabilities[:, 0]]
    bounds = [min(visible_values), max(visible_values)]
    predicted_values = predictions.probabilities[:, 0].tolist()
    dots = [
        Dot(
            x=float(np.clip(predictions.y[index], *bounds)),
            y=predicted_values[index],
            interval=(predicted_values[index], predicted_values[index]),
            style="c0 many",
            label="",
            title=predictions.images[index].path,
        )
        for index in indices
    ]
    diagonal = Line(bounds, bounds, "faint", "Perfect prediction")
    return Plot(AxisOptions("True", from_zero=False), AxisOptions("Predicted"), [diagonal], dots)


def build_coverage_plot(predictions: LabelledPredictions) -> Plot:
    """Return the plot of accuracy against coverage, as the confidence threshold decreases."""
    counts = count_positives_by_threshold(predictions.confidence, predictions.sample_scores)
    covered_counts = counts.predicted_positives
    line = Line(covered_counts / covered_counts[-1], counts.precisions, "c0")
    return Plot(
        AxisOptions("Coverage, by descending confidence", percent=True),
        AxisOptions("Accuracy", percent=True),
        [line],
    )
