"""Selective classification: find the confidence threshold for a target accuracy, and test it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from featurestore.base.errors import ModelError
from featurestore.base.labels import CLASS
from featurestore.base.messages import Argument, Message
from heads.metrics.selective_classification import AbstentionPolicy, list_supported_promises
from heads.metrics.statistics import format_with_interval
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class ModelVariant:
    """The predictions of one form of a model that must reach the target accuracy, such as an int8 file."""

    name: str  # For messages.
    held_out: LabelledPredictions  # On the images of `get_held_out_predictions`.
    test: LabelledPredictions | None


class UnreachableAccuracyError(ModelError):
    """No confidence threshold reaches the target accuracy."""


def check_target_accuracy(min_accuracy: float | None, task: str = CLASS) -> None:
    """Raise `ModelError` unless `min_accuracy` is None, or is between 0 and 1 for single-label `task`."""
    if min_accuracy is None:
        return
    if not 0 < min_accuracy < 1:
        raise ModelError(
            Argument("min_accuracy"), f" must be above 0 and below 1, such as 0.98, not {min_accuracy}."
        )
    if task != CLASS:
        raise ModelError(
            Argument("min_accuracy"), " requires single-label classification, not multi-label or regression."
        )


def get_held_out_predictions(sweep: Sweep) -> LabelledPredictions:
    """Return the nested predictions, which have no selection bias, or else the validation predictions."""
    return sweep.nested_predictions or sweep.valid_predictions


def fit_abstention_threshold(
    sweep: Sweep, min_accuracy: float, int8_variants: Sequence[ModelVariant] = ()
) -> AbstentionPolicy:
    """Return the lowest threshold at which the winner and its `int8_variants` all reach `min_accuracy`.

    The test split is not used to select the threshold.

    Raises:
        UnreachableAccuracyError: If there is no such threshold, or if the test split contradicts it.
    """
    held_out = get_held_out_predictions(sweep)
    failure = f"Cannot reach a target accuracy of {100 * min_accuracy:g}%"
    if int8_variants:
        failure += " in int8"
    if sweep.diagnostics.unvalidated or not held_out:
        raise UnreachableAccuracyError(
            f"{failure}: the sweep has no held-out images. Add images, and search again."
        )
    variants = [ModelVariant("the model", held_out, sweep.test_predictions), *int8_variants]
    probabilities = [variant.held_out.probabilities for variant in variants]
    candidates = list_supported_promises(probabilities, held_out.y, held_out.groups)
    guarantee = _select_guarantee(candidates, min_accuracy)
    if not guarantee:
        raise UnreachableAccuracyError(f"{failure}. ", _describe_limit(candidates, variants))
    if contradiction := _describe_contradiction(guarantee, variants):
        raise UnreachableAccuracyError(f"{failure}. The held-out images support it, but {contradiction}")
    return (
        evaluate_abstention_threshold(guarantee, sweep.test_predictions)
        if sweep.test_predictions
        else guarantee
    )


def _select_guarantee(candidates: Sequence[AbstentionPolicy], min_accuracy: float) -> AbstentionPolicy | None:
    """Return the last of `candidates` that reaches `min_accuracy`, which has the lowest threshold."""
    sufficient = [candidate for candidate in candidates if candidate.min_accuracy >= min_accuracy]
    return replace(sufficient[-1], min_accuracy=min_accuracy) if sufficient else None


def _describe_limit(candidates: Sequence[AbstentionPolicy], variants: Sequence[ModelVariant]) -> Message:
    """Return a message with the highest reachable target. Suggest it only if an export would accept it."""
    max_accuracy = math.floor(1000 * max(candidate.min_accuracy for candidate in candidates)) / 1000
    guarantee = _select_guarantee(candidates, max_accuracy)
    if not guarantee or not max_accuracy:
        return Message("The held-out images support no target accuracy. Add images, or fix labels.")
    limit = (
        f"The highest target that {len(variants[0].held_out)} held-out images support is {max_accuracy:.1%}"
    )
    if contradiction := _describe_contradiction(guarantee, variants):
        return Message(f"{limit}, but {contradiction}")
    return Message(
        f"{limit}, at {guarantee.answered:.0%} coverage. Add images or fix labels, or export with ",
        Argument("min_accuracy", max_accuracy),
        ".",
    )


def _describe_contradiction(guarantee: AbstentionPolicy, variants: Sequence[ModelVariant]) -> str | None:
    """Return a clause with the evidence if the test split contradicts `guarantee` for any of `variants`."""
    for variant in variants:
        result = evaluate_abstention_threshold(guarantee, variant.test) if variant.test else guarantee
        if result.is_contradicted and result.test_accuracy is not None and result.test_interval:
            return (
                f"the test split contradicts that: above the threshold, {variant.name} has a test accuracy "
                f"of {format_with_interval(result.test_accuracy, result.test_interval)}. "
                "The held-out images are easier than the test images, e.g. if taken in bursts. "
                "Identify each burst in a `group` column of the label table, "
                "or add more varied training images."
            )
    return None


def evaluate_abstention_threshold(
    guarantee: AbstentionPolicy, test_predictions: LabelledPredictions
) -> AbstentionPolicy:
    """Return `guarantee` with the coverage and accuracy that its threshold gives on `test_predictions`."""
    result = test_predictions.compute_coverage(guarantee.threshold)
    if not result:
        return replace(guarantee, test_answered=0.0, test_accuracy=None, test_interval=None)
    return replace(
        guarantee,
        test_answered=result.coverage,
        test_accuracy=result.score.accuracy,
        test_interval=result.score.interval,
    )
