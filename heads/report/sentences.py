"""The results of a sweep as sentences."""

from collections.abc import Callable, Sequence
from pathlib import Path

from featurestore.base.progress import format_examples
from featurestore.store.directory import DEFAULT_STORE
from heads.metrics.statistics import Score, compare_unpaired
from heads.models.descriptions import describe_baseline_failure, summarise_primary_score
from heads.models.metrics import AnyEvaluation, MultiLabelEvaluation, RegressionEvaluation
from heads.models.tasks.classification import MIN_IMBALANCE_RATIO
from heads.models.tasks.regression import INTERVAL_COVERAGE
from heads.report.commands import format_command
from heads.report.scores import describe_score_context
from heads.report.tables import (
    compute_winner_difference,
    describe_gain,
    format_cost,
    format_metric_name,
    format_validation_score,
    get_shared_metric,
)
from heads.search.results import DroppedBackbone, ZeroShotSummary
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep

# Without near-duplicate bursts, test and validation images are equally far from the training images. A ratio
# of their distances below this one counts as equal.
_MIN_DISTANCE_RATIO = 1.1


def describe_recommendation(sweep: Sweep, store: Path | None = DEFAULT_STORE) -> str:
    """Return which combination to use, and why. `store` is None if the sweep can no longer be exported."""
    winner = sweep.winner
    cheapest = sweep.cheapest
    primary = sweep.primary_score
    if primary and primary.better_than_baseline is False:
        return (
            f"No model is recommended: the winner, {winner.name}, is {describe_baseline_failure(primary)}. "
            "Check the labels, and add images of the smallest classes."
        )
    reason = "for the best score" if winner == sweep.contenders[0] else "as the safest choice"
    if len(sweep.combinations) == 1:
        return f"Use {winner.name}, or cache another backbone to see whether it does better."
    if cheapest and cheapest != winner:
        hint = f": {_format_export_command(sweep, store, cheapest.backbones)}" if store else ""
        return (
            f"Use {winner.name} {reason}, or {cheapest.name}, which is not significantly worse at "
            f"{format_cost(cheapest.cost_ms)} ms per image against {format_cost(winner.cost_ms)}{hint}."
        )
    if len(winner.backbones) == 1:
        return f"Use {winner.name}: one backbone is enough."
    if len(sweep.contenders) == 1:
        return f"Use {winner.name}: it is the only combination with a {sweep.settings.head} head."
    if cheapest:
        qualifier = "" if sweep.contenders == sweep.combinations else " and eligible"
        return f"Use {winner.name}: everything cheaper{qualifier} is significantly worse."
    competitive = [combination for combination in sweep.contenders if not combination.measurably_worse]
    smallest = min(competitive, key=lambda combination: len(combination.backbones))
    if len(smallest.backbones) < len(winner.backbones):
        return f"Use {winner.name} {reason}, or just {smallest.name}, which is not significantly worse."
    return f"Use {winner.name}: fewer backbones are significantly worse."


def _format_export_command(sweep: Sweep, store: Path, backbones: Sequence[str]) -> str:
    options = ["--backbones", ",".join(backbones)]
    if sweep.name != LATEST_SWEEP_NAME:
        options += ["--sweep", sweep.name]
    return format_command(store, "export", *options)


def format_primary_score_clause(sweep: Sweep) -> str:
    """Return the winner's primary score as a clause to append to its name, or "" if there is none."""
    if sweep.primary_score and sweep.primary_source:
        return f", {summarise_primary_score(sweep.primary_score, sweep.primary_source)}"
    return f", test {sweep.test.name} {sweep.test}" if sweep.test else ""


def _describe_scores(sweep: Sweep, quote: Callable[[str], str]) -> list[str]:
    """Return the primary score with its context, and then the test score if that is not the primary one."""
    test = sweep.scores.get("test")
    nested = sweep.scores.get("nested")
    metric_name = sweep.scores["valid"].name
    if nested:
        lines = [
            f"{metric_name.capitalize()} by nested cross-validation: {nested}, on {nested.photos}. "
            "Each image was predicted by a full search that excluded it."
        ]
    elif test:
        lines = [f"Test {metric_name}: {test}, on {test.photos}, held out from model selection."]
    else:
        lines = [f"There are no test images, so there is no test {metric_name}."]
    if sweep.primary_score and sweep.primary_predictions:
        if sweep.primary_source == "valid":
            lines.append(f"Validation {metric_name}: {sweep.primary_score.score}.")
        lines += describe_score_context(sweep.primary_score, quote)
        scored_labels = {image.label for image in sweep.primary_predictions.images}
        unscored_classes = [quote(label) for label in sweep.head.classes if label not in scored_labels]
        if sweep.head.task.exclusive and unscored_classes:
            lines.append(
                f"The score omits classes with no scored image: {format_examples(unscored_classes)}."
            )
    if test and nested:
        result = f"{test.correct} correct of" if isinstance(test, Score) else f"{metric_name} {test} on"
        cause = " in its smallest classes" if sweep.settings.metric == "balanced-accuracy" else ""
        lines.append(f"The test split is too small{cause} to be reliable: {result} {test.photos}.")
    return lines


def describe_winner_scores(
    sweep: Sweep, store: Path = DEFAULT_STORE, quoted: Callable[[str], str] = str
) -> list[str]:
    """Return sentences on the winner's scores, and on how reliable they are.

    Args:
        sweep: The sweep to describe.
        store: The store that the suggested commands refer to.
        quoted: Escapes a class name for the output format.
    """
    lines = _describe_scores(sweep, quoted)
    predictions = sweep.nested_predictions or sweep.test_predictions
    if predictions and not predictions.task.exclusive:
        lines.append(_describe_secondary_metrics(predictions.evaluation))
    lines += _describe_test_leaks(sweep, store)
    lines.append(_describe_validation_score(sweep, store))
    if not sweep.duplicates_checked:
        lines.append(
            "These caches were built without near-duplicate detection, so every score may be too high. "
            "Extract the features again to run it."
        )
    return lines


def describe_score_with_warnings(sweep: Sweep, store: Path) -> list[str]:
    """Return the winner's primary score with its baseline, and any reason to distrust it.

    The validation score is included only if no score is held out, or if it contradicts the test score.
    """
    lines = _describe_scores(sweep, str) + _describe_test_leaks(sweep, store)
    is_held_out = sweep.primary_source in ("nested", "test")
    if not is_held_out or sweep.diagnostics.unvalidated or explain_validation_gap(sweep, store):
        lines.append(_describe_validation_score(sweep, store))
    return lines


def _describe_test_leaks(sweep: Sweep, store: Path) -> list[str]:
    test_leaks = [leak for leak in sweep.leaks if leak.photo.split == "test"]
    if not test_leaks:
        return []
    hint = f" See {format_command(store, 'audit')}." if any(leak.is_duplicate for leak in test_leaks) else ""
    return [
        "Test images not scored because a duplicate or their group is in the training set: "
        f"{len(test_leaks)}.{hint}"
    ]


def _describe_validation_score(sweep: Sweep, store: Path) -> str:
    """Return the validation score, with the reason why it may be biased."""
    if sweep.diagnostics.unvalidated:
        return (
            "With one image per class, none could be held out. The validation score is the zero-shot score "
            "of the class names, and the probabilities are uncalibrated. Add images to evaluate the model."
        )
    if explanation := explain_validation_gap(sweep, store):
        return explanation
    valid = sweep.scores["valid"]
    unbiased_score = sweep.scores.get("nested") or sweep.scores.get("test")
    if unbiased_score and compare_unpaired(valid, unbiased_score).mean <= 0:
        return f"Its validation {valid.name} is {valid.brief}. Those images were used for model selection."
    return (
        f"Its validation {valid.name}, {valid.brief}, is optimistic: the model was selected on those images."
    )


def _describe_secondary_metrics(evaluation: AnyEvaluation) -> str:
    """Return the metrics other than the first, for multi-label classification or regression."""
    if isinstance(evaluation, MultiLabelEvaluation):
        return f"At the tags' thresholds, micro F1 is {evaluation.f1}, and macro F1 is {evaluation.macro_f1}."
    assert isinstance(evaluation, RegressionEvaluation)
    text = f"RMSE is {evaluation.rmse}"
    if evaluation.r2:
        text += f", and R² is {evaluation.r2}"
    return f"{text}. The {INTERVAL_COVERAGE:.0%} intervals cover {evaluation.covered} of the true values."


def explain_validation_gap(sweep: Sweep, store: Path) -> str | None:
    """Return the likely cause and a fix if the validation and test scores differ significantly, or None."""
    valid = sweep.scores["valid"]
    test = sweep.scores.get("test")
    distances = sweep.distances  # From the validation images and the test images to the training images.
    if not test or sweep.diagnostics.unvalidated or not compare_unpaired(valid, test).measurable:
        return None
    finding = f"Validation ({valid.brief}) and test ({test.brief}) differ significantly."
    if compare_unpaired(test, valid).mean > 0:
        return (
            f"{finding} The test images are probably easier or better labelled than the rest, unless the "
            f"refit gained that much. Check the labels with {format_command(store, 'audit')}, and test on "
            "images like those expected in production."
        )
    if distances and distances[1] < _MIN_DISTANCE_RATIO * distances[0]:
        return (
            f"{finding} The test images are no farther from the training images than the validation images "
            "are, so their labels or class distribution probably differ. Inspect the errors in "
            f"{format_command(store, 'compare', sweep.name)}, and fix labels or add test images."
        )
    distances_text = " (at a distance of {:.2f} against {:.2f})".format(*distances) if distances else ""
    return (
        f"{finding} Rely on the test score. Validation images seem closer to the training images than test "
        f"images do{distances_text}, as when images come in bursts or from one session. Identify each burst "
        "in a `group` column of --labels, and add training images from more sessions."
    )


def describe_sweep(sweep: Sweep, store: Path = DEFAULT_STORE) -> list[str]:
    """Return all sentences on `sweep`: the winner, its scores, and how the search went."""
    winner = sweep.winner
    notes = sweep.diagnostics
    settings = sweep.settings
    head_description = winner.kind if winner.kind == "average" else winner.head
    refit_clause = ", refitted on train and validation" if settings.refit else ""
    lines = [
        f"Winner: {winner.name} ({head_description}){refit_clause}.",
        *_describe_imbalance(sweep),
        *describe_winner_scores(sweep, store),
    ]
    if exported := sweep.exported:
        lines.append(
            f"Last exported: {exported.winner.name} ({exported.winner.kind})"
            f"{format_primary_score_clause(exported)}."
        )
    if notes.folds:
        lines.append(
            f"The validation score is cross-validated on {winner.valid.total} training and validation "
            "images, because the validation split alone is too small."
        )
    dense = notes.best_dense
    if dense and (dense.kind, dense.backbones) != (winner.kind, winner.backbones):
        dense_score = format_validation_score(dense, settings.metric)
        lines.append(f"Best dense head: {dense_score} on {' + '.join(dense.backbones)} ({dense.head}).")
    lines += [_describe_zero_shot_prior(note, settings.metric) for note in notes.zero_shot_summaries]
    lines += [_describe_dropped_backbone(dropped) for dropped in sweep.dropped]
    return lines + _list_search_notes(sweep)


def _list_search_notes(sweep: Sweep) -> list[str]:
    """Return a sentence for each setting or event that affected the result of the search."""
    winner = sweep.winner
    notes = sweep.diagnostics
    settings = sweep.settings
    lines = []
    if sweep.untried:
        lines.append(
            f"Not evaluated, because the expected error reduction does not justify their cost: "
            f"{', '.join(sweep.untried)}. --exhaustive evaluates all backbones."
        )
    if truncated_backbones := [name for name, offsets in sweep.head.block_offsets.items() if offsets[0]]:
        lines.append(
            f"The winner uses only intermediate blocks of {', '.join(truncated_backbones)}, so export omits "
            "the later blocks."
        )
    if winner.valid.is_error and (sweep.dropped or len(sweep.combinations) > 1):
        lines.append("A point is 1% of the error of always predicting the median.")
    if notes.augmentation_count:
        lines.append(
            f"The heads were also trained on {notes.augmentation_count} augmentations of each training image."
        )
    if sweep.refitted_in:
        lines.append(
            f"Export refitted the winner on {sweep.refitted_in} features. The scores are for that head."
        )
    if winner != sweep.contenders[0]:
        is_log_loss = settings.metric == "log-loss"
        margin = f"{settings.tolerance / 100:g}" if is_log_loss else f"{settings.tolerance:g} points"
        lines.append(
            f"Within {margin} of the best score, the winner is selected by prior rank, and then by cost."
        )
    if sweep.contenders != sweep.combinations:
        lines.append(f"Rows without a {settings.head} head were only screened, and are ineligible.")
    if winner.cost_ms is None:
        lines.append("Ranked on score alone, because an external cache has no measured cost.")
    if notes.greedy:
        lines.append("The search was greedy: it added one backbone at a time.")
    if notes.out_of_time:
        lines.append("The time budget ended the search early.")
    if settings.latency_budget:
        lines.append(f"Combinations over {settings.latency_budget} ms per image were excluded.")
    if settings.size_budget:
        lines.append(f"Combinations over {settings.size_budget} MB were excluded.")
    return lines


def _describe_imbalance(sweep: Sweep) -> list[str]:
    """Return the metric and how to change it, if the classes are imbalanced."""
    if sweep.diagnostics.imbalance < MIN_IMBALANCE_RATIO:
        return []
    metric = sweep.settings.metric
    message = (
        f"Metric: {format_metric_name(metric)}. The largest class has {sweep.diagnostics.imbalance:.0f} "
        "times the images of the smallest"
    )
    if metric == "balanced-accuracy":
        return [f"{message}, and each class counts the same. --metric accuracy counts each image the same."]
    return [f"{message}. If rare classes matter as much as common ones, use --metric balanced-accuracy."]


def _describe_zero_shot_prior(note: ZeroShotSummary, metric: str) -> str:
    zero_shot_score = note.alone
    if isinstance(zero_shot_score, Score):
        result = f"{zero_shot_score.brief} correct"
    else:
        result = f"a {zero_shot_score.name} of {zero_shot_score.brief}"
    finding = f"Zero-shot from the class names, {note.backbone} gets {result}"
    if not note.weight:
        return f"{finding}, which does not help, so they are not used. Set class prompts with --describe."
    gain_clause = f", and they add {describe_gain(note.gain, metric)} to a ridge head" if note.gain else ""
    usage = "uses them" if note.in_winner else "does not use them"
    return f"{finding}{gain_clause}. The winner {usage}."


def _describe_dropped_backbone(dropped: DroppedBackbone) -> str:
    return (
        f"Backbone selection dropped {dropped.backbone} after {dropped.photos} images: "
        f"its {dropped.alone.name} was {dropped.alone.brief} alone, "
        f"and it added {dropped.gain} points to the {dropped.without.brief} of {' + '.join(dropped.others)}."
    )


def describe_winner_difference(first: Sweep, second: Sweep) -> str:
    """Return which sweep's winner is significantly better, if either is.

    The comparison uses validation images, because selecting a sweep on the test split would bias its score.
    """
    paired_result = compute_winner_difference(first, second)
    if not paired_result:
        return "The sweeps share no validation images with the same labels, so there is no paired comparison."
    gain, image_count = paired_result
    metric = get_shared_metric(first, second)
    comparative = "more accurate" if metric == "accuracy" else f"better in {format_metric_name(metric)}"
    if not gain.measurable:
        better_sweep = "neither"
    elif gain.mean > 0:
        better_sweep = second.name
    else:
        better_sweep = first.name
    return (
        f"On the {image_count} validation images that they share, {second.name} differs from {first.name} by "
        f"{describe_gain(gain, metric)}: {better_sweep} is significantly {comparative}."
    )
