"""Verifying on real images that each exported file matches the evaluated model."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np

from featurestore.base.errors import ModelError, UnreadableImageError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress
from featurestore.images.decode import decode_image, read_image_bytes
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.find import resolve_image_path
from featurestore.store.join import Features
from heads.fused.artifact.metadata import RUNTIME_DIRECTORY, VerificationResult
from heads.fused.export.formats import InferenceFunction
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression

STRICT_CHECK_IMAGE_COUNT = 5
# Sample sizes for a file that fails the strict check. The second keeps two near-ties from failing an export.
_EXTENDED_IMAGE_COUNTS = 100, 500
_MAX_PIXELS = 50_000_000  # A graph needs 40 bytes per pixel, so larger images are downscaled first.
_THREAD_COUNT = 2  # One image at a time leaves cores idle, and more than two could use too much memory.
# The strict check compares all log-probabilities, which reveal errors that an easy image's top label hides.
# In-graph resizing is within one intensity level of Pillow's, and changes them and the out-of-distribution
# score by less than these tolerances.
_ABSOLUTE_TOLERANCE = 0.03
_RELATIVE_TOLERANCE = 0.01
_TAG_AGREEMENT_TOLERANCE = 0.1  # In probability.
_REGRESSION_LABEL_RANGE = 4  # The typical range of the labels, in standard deviations.


@dataclass(frozen=True)
class _Tolerances:
    """What a file must meet to pass, and the hints to show if it does not."""

    min_agreement: float
    max_mean_differences: tuple[float, float]  # In the probabilities, and in the out-of-distribution score.
    agreement_hint: Message
    difference_hint: Message


_REFIT_HINT = Message("Fit again with a new ", Argument("store"), "; a second failure is a bug.")
_NEAR_TIE_HINT = Message(
    "If many predictions are near-ties, change ", Argument("formats"), " or ", Argument("backbones"), "."
)
_INT8_HINT = Message("Export it without ", Argument("precision", "int8"), ".")

# A bug, such as a wrong normalisation, changes the outputs by far more than this on average. Decoding at
# full resolution, where the cache used a reduced one, changes them by far less.
_DEFAULT_TOLERANCES = _Tolerances(0.99, (0.03, 0.5), _NEAR_TIE_HINT, _REFIT_HINT)
# For a file that matches the float32 reference of a model that was evaluated in a lower precision.
_REDUCED_PRECISION_TOLERANCES = _Tolerances(0.97, (0.05, 0.5), _NEAR_TIE_HINT, _REFIT_HINT)
# For a file that was quantised during export, which gets its own test score.
_INT8_TOLERANCES = _Tolerances(0.9, (0.1, 1.0), _INT8_HINT, _INT8_HINT)


class ExportMismatchError(ModelError):
    """An exported file's outputs do not match those of the evaluated model."""


def iterate_verification_images(features: Features) -> Iterator[tuple[int, Path]]:
    """Yield the index and path of each non-test image whose file is unchanged since it was cached.

    The most informative come first: the largest file, then the classes in round-robin order. Validation
    images precede training images.

    Raises:
        ModelError: If there is no such image.
    """
    data_directory = features.data
    images = features.photos
    ordered_indices = sorted(
        range(len(images)), key=lambda index: (images[index].split != "valid", images[index].hash)
    )
    file_sizes = {}
    for index in ordered_indices:
        with suppress(OSError):
            if images[index].split != "test":
                file_sizes[index] = resolve_image_path(data_directory, images[index].path).stat().st_size
    indices_by_label: dict[str, list[int]] = {}
    for index in file_sizes:
        indices_by_label.setdefault(images[index].label, []).append(index)
    largest_first = sorted(file_sizes, key=lambda index: (images[index].split != "valid", -file_sizes[index]))
    round_robin = [index for index in chain(*zip_longest(*indices_by_label.values())) if index is not None]
    has_readable_image = False
    for index in dict.fromkeys([*largest_first[:1], *round_robin]):
        with suppress(UnreadableImageError):
            file = resolve_image_path(data_directory, images[index].path)
            read_image_bytes(file, images[index].hash)  # Raises if the content has changed.
            has_readable_image = True
            yield index, file
    if not has_readable_image:
        raise ModelError(
            f"Export verifies the model on the validation images, which are no longer in {data_directory}. "
            "Run `cocktail features` on their current directory; nothing will be recomputed."
        )


class ExportVerifier:
    """Compares exported files with the evaluated model.

    Each file is first checked strictly on a few images. Only a file that fails that runs on many.

    Args:
        features: The cached features, and the images that they were computed from.
        task: Defines when two predictions agree.
        predict_cached: Maps image indices `[N]` to the head's probabilities `[N, classes]` and the
            out-of-distribution scores `[N]` on their cached features.
        progress: Receives a stage for each check.
    """

    def __init__(
        self,
        features: Features,
        task: AnyTask,
        predict_cached: Callable[[np.ndarray], tuple[np.ndarray, ...]],
        progress: Progress,
    ) -> None:
        self._task = task
        self._predict_cached = predict_cached
        self._progress = progress
        self._decoding = features.decoding
        self._remaining_images = iterate_verification_images(features)
        self._sampled_images: list[tuple[int, Path]] = []
        self._reference_outputs: np.ndarray | None = None
        self._tolerances_after_strict_match = _DEFAULT_TOLERANCES

    def record_reference_outputs(self, infer: InferenceFunction, is_evaluated_precision: bool = True) -> None:
        """Record the float32 model's outputs. Float files must match these as well as the evaluated head's.

        Args:
            infer: The model in float32.
            is_evaluated_precision: Whether the cached features were computed in float32 too.
        """
        self._tolerances_after_strict_match = (
            _DEFAULT_TOLERANCES if is_evaluated_precision else _REDUCED_PRECISION_TOLERANCES
        )
        self._reference_outputs = self._compute_outputs(
            infer, 0, STRICT_CHECK_IMAGE_COUNT, full_resolution_count=1
        )

    def verify_file(
        self, file_name: str, infer: InferenceFunction, is_quantised: bool = False
    ) -> VerificationResult:
        """Return how closely an exported file matches the evaluated model.

        Args:
            file_name: The file's name in the model directory.
            infer: The file, loaded in its own runtime.
            is_quantised: Whether the file was quantised to int8 during export.

        Raises:
            ExportMismatchError: If the outputs are outside the tolerances.
        """
        self._progress.stage(f"Checking {file_name} on real images")
        # `predict` decodes images as feature extraction did. Users of other files pass full-resolution ones.
        is_runtime = file_name == RUNTIME_DIRECTORY
        reference = None if is_runtime else self._reference_outputs
        full_resolution_count = 0 if reference is None else 1
        outputs = self._compute_outputs(infer, 0, STRICT_CHECK_IMAGE_COUNT, full_resolution_count)
        expected = self._compute_expected_outputs(len(outputs))
        is_strict_match = _is_strict_match(self._task, outputs, expected if reference is None else reference)
        tolerances = self._select_tolerances(is_quantised, is_strict_match)
        result, mean_differences = _compare_outputs(self._task, outputs, expected)
        is_close = np.less_equal(mean_differences, tolerances.max_mean_differences).all()
        if is_strict_match and result.agreement == 1 and is_close:
            return result

        for image_count in _EXTENDED_IMAGE_COUNTS:
            self._progress.stage(f"Checking {file_name} on up to {image_count} real images")
            full_resolution_count = 0 if is_runtime else image_count
            new_outputs = self._compute_outputs(infer, len(outputs), image_count, full_resolution_count)
            outputs = np.vstack([outputs, *new_outputs])
            expected = self._compute_expected_outputs(len(outputs))
            result, mean_differences = _compare_outputs(self._task, outputs, expected)
            if not np.less_equal(mean_differences, tolerances.max_mean_differences).all():
                prediction_difference, ood_difference = mean_differences
                raise ExportMismatchError(
                    f"{file_name} differs from the evaluated model by {prediction_difference:.2f} in its "
                    f"predictions and {ood_difference:.2f} in its out-of-distribution score, "
                    "so the model was not written. ",
                    tolerances.difference_hint,
                )
            if result.agreement >= tolerances.min_agreement:
                return result
        raise ExportMismatchError(
            f"{file_name} matches the evaluated model on {result.agreement:.1%} of {result.photos} "
            f"images, below the required {tolerances.min_agreement:.0%}, so the model was not written. ",
            tolerances.agreement_hint,
        )

    def _select_tolerances(self, is_quantised: bool, is_strict_match: bool) -> _Tolerances:
        if is_quantised:
            return _INT8_TOLERANCES
        return self._tolerances_after_strict_match if is_strict_match else _DEFAULT_TOLERANCES

    def _compute_expected_outputs(self, image_count: int) -> np.ndarray:
        """Return the outputs `[image_count, classes + 1]` on the first sampled images' cached features."""
        indices = np.array([index for index, _ in self._sampled_images[:image_count]])
        return np.column_stack(self._predict_cached(indices))

    def _compute_outputs(
        self, infer: InferenceFunction, start: int, stop: int, full_resolution_count: int
    ) -> np.ndarray:
        """Return the outputs `[N, classes + 1]` of `infer` on the sampled images from `start` to `stop`.

        The last column is the out-of-distribution score. The first `full_resolution_count` images of the
        sample are decoded at full resolution.
        """
        self._sampled_images += islice(self._remaining_images, max(0, stop - len(self._sampled_images)))

        def infer_image(index: int) -> np.ndarray:
            _, file = self._sampled_images[index]
            pixels = _load_pixels(file, index < full_resolution_count, self._decoding)
            return np.append(*infer(pixels))

        indices = range(start, min(stop, len(self._sampled_images)))
        executor = ThreadPoolExecutor(_THREAD_COUNT)
        try:
            return np.array(list(executor.map(infer_image, indices)))
        finally:
            executor.shutdown(cancel_futures=True)


def _load_pixels(file: Path, full_resolution: bool, decoding: DecodingOptions) -> np.ndarray:
    """Return the image as uint8 `[1, H, W, 3]`, downscaled to about `_MAX_PIXELS` if it is larger."""
    image = decode_image(read_image_bytes(file), replace(decoding, reduced=not full_resolution))
    reduction_factor = math.ceil(math.sqrt(image.width * image.height / _MAX_PIXELS))
    return np.array(image.reduce(reduction_factor))[None]


def _is_strict_match(task: AnyTask, actual: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether two output arrays `[N, classes + 1]` are equal within the strict tolerances."""
    actual_logs = _convert_to_sensitive_scale(task, actual[:, :-1])
    expected_logs = _convert_to_sensitive_scale(task, expected[:, :-1])
    predictions_match = np.allclose(actual_logs, expected_logs, _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE)
    ood_scores_match = np.allclose(actual[:, -1], expected[:, -1], _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE)
    return predictions_match and ood_scores_match


def _compare_outputs(
    task: AnyTask, actual: np.ndarray, expected: np.ndarray
) -> tuple[VerificationResult, tuple[float, float]]:
    """Return the result, and the mean differences in the predictions and the out-of-distribution scores."""
    actual_predictions = actual[:, :-1]
    expected_predictions = expected[:, :-1]
    differences = np.abs(actual - expected)
    actual_scaled = _convert_to_unit_scale(task, actual_predictions)
    expected_scaled = _convert_to_unit_scale(task, expected_predictions)
    max_scaled_differences = np.abs(actual_scaled - expected_scaled).max(axis=1)
    agreement = float(compute_agreement(task, actual_predictions, expected_predictions).mean())
    result = VerificationResult(len(actual), agreement, float(differences[:, :-1].max()))
    return result, (max_scaled_differences.mean(), differences[:, -1].mean())


def _convert_to_sensitive_scale(task: AnyTask, predictions: np.ndarray) -> np.ndarray:
    """Return `predictions` as log-probabilities, or for regression in standard deviations."""
    if isinstance(task, Regression):
        return task.convert_to_logits(predictions.astype(float))
    return np.log(np.maximum(predictions, 1e-12))


def _convert_to_unit_scale(task: AnyTask, predictions: np.ndarray) -> np.ndarray:
    """Return `predictions` on a scale whose range is about 1."""
    if isinstance(task, Regression):
        return _convert_to_sensitive_scale(task, predictions) / _REGRESSION_LABEL_RANGE
    return predictions


def compute_agreement(task: AnyTask, actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return an `[N]` mask of the images whose two predictions `[N, classes]` are equivalent for a user."""
    if isinstance(task, Regression):
        return task.is_close(actual, expected)
    if isinstance(task, MultiLabelClassification):
        is_same_decision = task.apply_thresholds(actual) == task.apply_thresholds(expected)
        # Among many tags, some are always near their threshold, so a small difference is tolerated.
        is_close = abs(actual - expected) < _TAG_AGREEMENT_TOLERANCE
        return (is_same_decision | is_close).all(axis=1)
    return actual.argmax(axis=1) == expected.argmax(axis=1)
