"""The evaluation job: scores a model on a dataset, and writes the HTML report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import DataError, ModelError
from featurestore.base.labels import TAGS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress, format_examples
from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.preview import Preview
from featurestore.dataset.records import ImageRecord, SkippedFile
from featurestore.dataset.source import Source
from featurestore.dataset.unknown_tags import mark_unannotated_tags
from featurestore.images.decoding_options import DEFAULT_DECODING
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.preview import list_images_for_model
from heads.fused.artifact.metadata import MODEL_CARD_FILE
from heads.fused.artifact.training_manifest import find_training_manifest
from heads.fused.inference.predict import Classifier
from heads.fused.inference.prediction import Prediction
from heads.fused.pipelines.evaluate.images import UnseenImages, predict_unseen_images
from heads.fused.pipelines.evaluate.labels import map_labels_to_classes
from heads.metrics.selective_classification import AbstentionPolicy
from heads.models.descriptions import describe_abstention_test
from heads.models.metrics import AnyEvaluation
from heads.models.primary_score import PrimaryScore
from heads.report.page import EvaluationPageContext, check_report_path, write_evaluation_page
from heads.report.scores import describe_score_context
from heads.report.trust import describe_model_comparison, describe_trivial_target_accuracy
from heads.sweeps.comparison import Comparison, compare_predictions
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.selective_classification import evaluate_abstention_threshold


@dataclass(frozen=True)
class Scoring:
    """The result of `evaluate_model`.

    Attributes:
        evaluation: All metrics of the model's task.
        primary_score: The score in the metric that the model was optimised for.
        unfamiliar: The number of images flagged as out of distribution, which are scored like the others.
            None if the model has no out-of-distribution detector.
        skipped: The files that were skipped, each with the reason.
        summary: The results as sentences.
        seen: The number of images omitted because a model has seen them, their duplicates or their groups.
            None if no model has a training manifest.
        excluded: The number of images omitted because they were excluded when a model was trained.
        promise: The model's target accuracy and threshold, tested on these images. None if it has none.
        comparison: The paired comparison with the model `against`, or None without one.
    """

    evaluation: AnyEvaluation
    primary_score: PrimaryScore
    unfamiliar: int | None
    skipped: list[SkippedFile] = field(repr=False)
    summary: list[str]
    seen: int | None
    excluded: int
    promise: AbstentionPolicy | None
    comparison: Comparison | None


@check_argument_types
def evaluate_model(
    model: str | Path,
    data: str | Path | Source,
    *,
    against: str | Path | None = None,
    split: str | None = None,
    new_groups: bool = False,
    page: str | Path | None = None,
    store: str | Path = DEFAULT_STORE,
    engine: str = "auto",
    progress: Progress = SILENT,
) -> Scoring:
    """Evaluate an exported model on labelled images.

    Images that `model` or `against` has seen are omitted, with their duplicates and groups. So are images
    that were excluded when either was trained.

    Args:
        model: The model's directory.
        data: The image directory, or a `Source`.
        against: The directory of an older model to compare with on the same images.
        split: The split of `data` to evaluate on, or "all". Default: its last held-out split, if it has one.
        new_groups: Whether the groups of `data` are different subjects from the model's training groups,
            even where their names match.
        page: The HTML file to write a report to. Default: no report.
        store: The store whose annotations apply. It also provides the splits and exclusions for an old
            model that has no training manifest.
        engine: The inference engine.
        progress: Receives stages, steps and notices.

    Returns:
        The metrics, the counts of omitted images, and any comparison.

    Raises:
        CocktailError: If no unseen image remains, the two models are not comparable, or `page` exists and is
            not a report.
    """
    new_model = Classifier(model, progress, engine=engine)
    old_model = None if against is None else Classifier(against, progress, engine=engine)
    classifiers = [new_model]
    if old_model:
        _check_comparable(new_model, old_model)
        classifiers.append(old_model)
    report_file = Path(page).expanduser() if page else None
    if report_file:
        check_report_path(report_file)

    known_labels = {label for classifier in classifiers for label in classifier.classes}
    source, listing = list_images_for_model(
        data,
        Store(store),
        task=new_model.task.kind,
        known_labels=known_labels,
        progress=progress,
        min_class_count=1,
    )
    listing = mark_unannotated_tags(listing, known_labels, progress)
    # The model has its own white level.
    progress.understood(Preview.from_listing(replace(listing, decoding=DEFAULT_DECODING)).format_lines())
    manifest_by_model = {
        classifier: find_training_manifest(classifier.directory, Store(store), unchanged=True)
        for classifier in classifiers
    }
    manifests = [manifest for manifest in manifest_by_model.values() if manifest]
    model_phrase = "one of the models" if old_model else "the model"
    unseen = predict_unseen_images(
        new_model,
        manifests,
        listing,
        data_directory=source.directory,
        split=split,
        progress=progress,
        new_groups=new_groups,
    )
    _check_has_unseen_images(unseen, model_phrase, new_model.directory)
    if unseen.matched_groups:
        progress.notice(_describe_matched_groups(unseen))

    predictions = _stack_predictions(new_model, unseen.images, unseen.predictions)
    primary_score = predictions.compute_primary_score(new_model.metric)
    score = primary_score.score
    promise = new_model.promise and evaluate_abstention_threshold(new_model.promise, predictions)
    summary = [f"{score.name.capitalize()}: {score}, on {score.photos}{unseen.split_phrase}."]
    summary += describe_score_context(primary_score)
    if promise:
        summary += [
            describe_abstention_test(promise, "them"),
            *describe_trivial_target_accuracy(promise, predictions),
        ]
    comparison = None
    if old_model:
        old_predictions = _predict_with_old_model(old_model, unseen.images, source.directory, progress)
        comparison = compare_predictions(old_predictions, predictions, new_model.metric)
        summary += describe_model_comparison(comparison, str(old_model.directory))
    flagged_indices = [index for index, prediction in enumerate(unseen.predictions) if prediction.unfamiliar]
    flagged_count = None if unseen.predictions[0].unfamiliar is None else len(flagged_indices)
    models_without_manifest = [
        classifier.directory for classifier, manifest in manifest_by_model.items() if not manifest
    ]
    summary += _list_caveats(unseen, model_phrase, models_without_manifest, flagged_count)

    if report_file:
        context = EvaluationPageContext(
            models=[f"{classifier.directory.resolve()}. {classifier.about}" for classifier in classifiers],
            data=source.directory.resolve(),
            predictions=predictions,
            summary=summary,
            unfamiliar=flagged_indices,
            skipped=unseen.skipped,
            comparison=comparison,
        )
        write_evaluation_page(report_file, context)
    return Scoring(
        evaluation=predictions.evaluation,
        primary_score=primary_score,
        unfamiliar=flagged_count,
        skipped=unseen.skipped,
        summary=summary,
        seen=unseen.seen_count if manifests else None,
        excluded=unseen.excluded_count,
        promise=promise,
        comparison=comparison,
    )


def _check_has_unseen_images(unseen: UnseenImages, model_phrase: str, model_directory: Path) -> None:
    if unseen.images:
        return
    message = (
        f"{model_phrase.capitalize()} has seen all {unseen.seen_count} images{unseen.split_phrase}, "
        "their duplicates or their groups, so a score would be biased. Pass new images. "
        f"Its own estimate is in {model_directory / MODEL_CARD_FILE}."
    )
    if unseen.matched_groups:
        raise DataError(message, " ", _describe_matched_groups(unseen))
    raise DataError(message)


def _describe_matched_groups(unseen: UnseenImages) -> Message:
    return Message(
        f"Groups omitted because they have the name of a training group: {len(unseen.matched_groups)} "
        f"({format_examples(unseen.matched_groups)}). If they are other subjects, pass ",
        Argument("new_groups", True),
        ".",
    )


def _list_caveats(
    unseen: UnseenImages,
    model_phrase: str,
    models_without_manifest: Sequence[Path],
    flagged_count: int | None,
) -> list[str]:
    """Return sentences on omitted, out-of-distribution and skipped images, and on missing manifests."""
    lines = []
    if unseen.seen_count:
        lines.append(
            f"Omitted because {model_phrase} has seen them, their duplicates or their groups: "
            f"{unseen.seen_count}."
        )
    if unseen.excluded_count:
        lines.append(
            f"Omitted because they were excluded when {model_phrase} was trained: {unseen.excluded_count}."
        )
    for directory in dict.fromkeys(models_without_manifest):  # A model may be compared with itself.
        lines.append(
            f"{directory} has no training manifest, so any training images here inflate its score. "
            "Export it again, or name the store that it came from, if that is unchanged."
        )
    if flagged_count is not None:
        flagged_fraction = flagged_count / len(unseen.images)
        lines.append(f"Flagged as out of distribution: {flagged_count} ({flagged_fraction:.1%}).")
    if unseen.skipped:
        lines.append(
            f"Skipped {len(unseen.skipped)}: {format_examples([file.path for file in unseen.skipped])}."
        )
    return lines


def _check_comparable(new: Classifier, old: Classifier) -> None:
    if new.task.kind != old.task.kind:
        mismatch = f"has the task {new.task.kind}, and {old.directory} has {old.task.kind}"
    elif new.task.kind == TAGS and set(map(normalise_class_name, new.classes)).isdisjoint(
        map(normalise_class_name, old.classes)
    ):
        mismatch = f"has no tag in common with {old.directory}"
    else:
        return
    raise ModelError(f"{new.directory} {mismatch}. Pass another model as ", Argument("against"), ".")


def _stack_predictions(
    model: Classifier, images: list[ImageRecord], predictions: Sequence[Prediction]
) -> LabelledPredictions:
    return LabelledPredictions(
        model.task, images, np.array([prediction.probabilities for prediction in predictions])
    )


def _predict_with_old_model(
    model: Classifier, images: list[ImageRecord], data_directory: Path, progress: Progress
) -> LabelledPredictions:
    """Return the predictions of `model` for `images`, which the new model has already read."""
    images = map_labels_to_classes(images, model.task, str(model.directory), progress)
    predictions = model.predict([data_directory / image.path for image in images], 1)
    failed = next((prediction for prediction in predictions if prediction.error), None)
    if failed:
        raise DataError(f"{failed.path} is no longer readable: {failed.error}. Run this again.")
    return _stack_predictions(model, images, predictions)
