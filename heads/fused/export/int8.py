"""Quantisation during export: which backbones tolerate int8, and each int8 file's own test score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from featurestore.base.errors import ModelError, UnreadableImageError
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress
from featurestore.dataset.records import ImageRecord
from featurestore.engines.precision_check import MIN_INT8_IMAGES, quantise_if_accurate
from featurestore.extraction.precision import sample_training_images
from featurestore.images.batches import LoadRequest, load_request
from featurestore.images.decode import decode_image, read_image_bytes
from featurestore.images.find import resolve_image_path
from featurestore.store.join import Features
from heads.fused.artifact.files import compute_size_bytes
from heads.fused.artifact.metadata import FILE_BY_FORMAT, RUNTIME_DIRECTORY
from heads.fused.export.formats import InferenceFunction
from heads.metrics.statistics import get_metric_key
from heads.models.head import Head
from heads.models.primary_score import MIN_PROBABILITY
from heads.models.tasks.task import MetricValue
from heads.report.scores import serialise_score
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class Int8File:
    """The size and test predictions of a file that was quantised during export."""

    bytes: int
    test_predictions: LabelledPredictions | None  # None if there is no test split.

    @property
    def test_score(self) -> MetricValue | None:
        """The file's score on the test split, if there is one."""
        return self.test_predictions.score if self.test_predictions else None

    def to_dict(self) -> dict[str, object]:
        """Return the size and the test score as a JSON-serialisable dict."""
        value_key = f"test_{get_metric_key(self.test_score) if self.test_score else 'accuracy'}"
        return {"bytes": self.bytes, **serialise_score(self.test_score, value_key, "test_interval")}


def quantise_backbones(features: Features, progress: Progress) -> dict[str, Any]:
    """Quantise the float backbones, and return the OpenVINO models that stay accurate, by backbone name.

    Speed is not a criterion, because speed on this machine does not predict speed on the target machine.
    """
    float_recipes = {
        name: origin.recipe.f32_recipe
        for name, origin in features.origins.items()
        if not origin.recipe.quantised_model_hash
    }
    models = {}
    for name, recipe in float_recipes.items():
        calibration_images = []
        for image in sample_training_images(features.photos):
            file = resolve_image_path(features.data, image.path)
            loaded = load_request(LoadRequest(file, [recipe.frame], image.hash, decoding=recipe.decoding))
            if not loaded.error:
                calibration_images.append(loaded.pixels[recipe.frame])
        if len(calibration_images) < MIN_INT8_IMAGES:
            raise ModelError(
                f"int8 needs {MIN_INT8_IMAGES} training images, but found {len(calibration_images)}. "
                "Export without ",
                Argument("precision"),
            )
        model, reason = quantise_if_accurate(recipe, calibration_images, progress)
        if model:
            models[name] = model
        else:
            progress.notice(f"In {RUNTIME_DIRECTORY}/, {name} stays in float: {reason}.")
    return models


def select_quantised_files(files: Sequence[str], is_runtime_quantised: bool, progress: Progress) -> set[str]:
    """Return the file names that an int8 export quantises, and report which of `files` stay in float."""
    float_files = [file for name, file in FILE_BY_FORMAT.items() if file in files and name != "tflite"]
    if float_files:
        progress.notice(
            f"int8 applies only to {RUNTIME_DIRECTORY}/ and {FILE_BY_FORMAT['tflite']}. "
            f"Kept in float: {', '.join(float_files)}."
        )
    quantised_files = {FILE_BY_FORMAT["tflite"]}
    if is_runtime_quantised:
        quantised_files.add(RUNTIME_DIRECTORY)
    return quantised_files


def evaluate_int8_file(
    file: Path, infer: InferenceFunction, sweep: Sweep, features: Features, progress: Progress
) -> Int8File:
    """Return the size of the int8 `file`, and the predictions of `infer` on the test split of `sweep`."""
    test_predictions = sweep.test_predictions
    if not test_predictions:
        return Int8File(compute_size_bytes(file), None)
    progress.stage(f"Evaluating {file.name} on the test images", len(test_predictions))
    probabilities = _predict(infer, test_predictions.images, features, progress)
    return Int8File(compute_size_bytes(file), structs.replace(test_predictions, probabilities=probabilities))


def estimate_held_out_predictions(
    infer: InferenceFunction,
    held_out: LabelledPredictions,
    head: Head,
    features: Features,
    progress: Progress,
) -> LabelledPredictions:
    """Return `held_out` as an int8 file would have predicted it, had its `head` not seen those images.

    The exported head was refitted on them, so the file's own predictions are too accurate. Their difference
    from that head's float logits is the quantisation error alone, which is added to the held-out logits.
    """
    progress.stage("Measuring the int8 error on held-out images", len(held_out))
    index_by_path = {image.path: index for index, image in enumerate(features.photos)}
    indices = [index_by_path[image.path] for image in held_out.images]
    embeddings = {name: array[indices] for name, array in features.arrays.items()}
    float_logits = _compute_logits(head.probabilities(embeddings))
    int8_logits = _compute_logits(_predict(infer, held_out.images, features, progress))
    logits = _compute_logits(held_out.probabilities) + int8_logits - float_logits
    return structs.replace(held_out, probabilities=head.task.compute_predictions(logits))


def _compute_logits(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, MIN_PROBABILITY))


def _predict(
    infer: InferenceFunction, images: Sequence[ImageRecord], features: Features, progress: Progress
) -> np.ndarray:
    """Return the probabilities `[images, classes]` that `infer` gives for the image files."""
    predictions = []
    for image in images:
        file = resolve_image_path(features.data, image.path)
        try:
            pixels = decode_image(read_image_bytes(file, image.hash), decoding=features.decoding)
        except UnreadableImageError as error:
            raise ModelError(f"Cannot evaluate on {file}: {error}. Run `cocktail fit` again.") from error
        probabilities = infer(np.array(pixels)[None])[0]
        predictions.append(np.asarray(probabilities)[0])
        progress.advance()
    return np.array(predictions)
