"""Checks, on a sample of training images, whether reduced precision preserves a backbone's embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.digest import get_cached_file_digest
from featurestore.base.errors import BackboneError
from featurestore.base.progress import Progress
from featurestore.engines.conversion import load_converted_model, save_model_with_checksum
from featurestore.engines.engine import Engine, Runner, measure_latency_ms
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.engines.processor import detect_max_int8_weight
from featurestore.engines.quantisation import quantise_model, run_calibration
from featurestore.engines.timing import MIN_SPEEDUP, get_speedup

# The maximum numbers of images for the check and for int8 calibration. The two sets are disjoint.
MAX_CHECK_IMAGES = 16
MAX_CALIBRATION_IMAGES = 32
MIN_INT8_IMAGES = 12
MAX_FEATURE_ERROR = 0.2  # docs/performance.md lists the fraction of predictions that a given error changes.
_INT8_SUITED_ARCHITECTURES = ("siglip", "dinov2", "convnext")


@dataclass(frozen=True)
class PrecisionDecision:
    """The result of a precision check."""

    recipe: Recipe  # In the requested precision if that was accepted, and otherwise in f32.
    reason: str
    was_checked: bool = True  # False if the check could not run, so that another run may decide differently.


@dataclass(frozen=True)
class _Int8Check:
    """A quantised model, and its error on the images that were held out from calibration."""

    model: object
    runner: Runner
    is_accurate: bool
    reason: str


def compute_feature_error(
    embeddings: np.ndarray, reference: np.ndarray, block_offsets: Sequence[int] = ()
) -> float:
    """Return `|embeddings - reference| / |reference - its mean|`, or infinity if that is not finite.

    The denominator is centred because heads see centred features.

    Args:
        embeddings: Reduced-precision embeddings, `[N, width]`.
        reference: The f32 embeddings, `[N, width]`.
        block_offsets: If given, the result is the maximum over these feature blocks.
    """
    reference = np.asarray(reference)
    errors = []
    for start, end in pairwise(block_offsets or (0, reference.shape[1])):
        reference_block = reference[:, start:end]
        spread = float(np.linalg.norm(reference_block - reference_block.mean(axis=0)))
        distance = float(np.linalg.norm(np.subtract(embeddings, reference)[:, start:end]))
        errors.append(distance / max(spread, 1e-30))
    return max(errors) if np.isfinite(errors).all() else np.inf


def _check_error(recipe: Recipe, reduced: np.ndarray, reference: np.ndarray) -> tuple[bool, str]:
    """Return whether the feature error of `reduced` is within the limit, and a message that states it."""
    error = compute_feature_error(reduced, reference, recipe.block_offsets) if len(reference) > 1 else np.inf
    reason = f"its {recipe.precision} features differ from f32 by {error:.1%}"
    if error > MAX_FEATURE_ERROR:
        reason += f", above the limit of {MAX_FEATURE_ERROR:.0%}"
    return error <= MAX_FEATURE_ERROR, reason


def check_half_precision(
    engine: Engine, recipe: Recipe, images: Sequence[np.ndarray], progress: Progress
) -> tuple[PrecisionDecision, Runner | None]:
    """Check the f32 `recipe` in `engine`'s own 16-bit precision. Any other would fall back to f32.

    Returns:
        The decision, and a runner for its recipe, or None if the check could not run.
    """
    if not engine.half_precision or not len(images):
        return PrecisionDecision(recipe, "this device has no 16-bit support", was_checked=False), None
    half_recipe = replace(recipe, precision=engine.half_precision)
    f32_runner = engine.load_runner(recipe, progress)
    reference = f32_runner(images)  # OpenVINO runs these in the background, during the second compilation.
    try:
        half_runner = engine.load_runner(half_recipe, progress)
        reduced = np.array(list(half_runner(images)))
    except (RuntimeError, BackboneError):
        return PrecisionDecision(
            recipe, f"this device cannot compile it in {half_recipe.precision}"
        ), f32_runner
    is_accurate, reason = _check_error(half_recipe, reduced, np.array(list(reference)))
    if not is_accurate:
        return PrecisionDecision(recipe, reason), f32_runner
    return PrecisionDecision(half_recipe, reason), half_runner


def check_int8_precision(
    engine: Engine, recipe: Recipe, images: Sequence[np.ndarray], model_directory: Path, progress: Progress
) -> tuple[PrecisionDecision, Runner | None]:
    """Quantise the f32 `recipe`, and check its speedup and error.

    An accepted model is saved in `model_directory`.

    Returns:
        The decision, and a runner for its recipe if it is int8.
    """
    obstacle = _find_int8_obstacle(engine, recipe, len(images))
    if obstacle:
        return PrecisionDecision(recipe, obstacle, was_checked=False), None
    check = _quantise_and_check(recipe, images, progress)
    if not check.is_accurate:
        return PrecisionDecision(recipe, check.reason), None
    if not is_suited_to_int8(recipe):  # The timing probe does not represent this architecture.
        f32_runner = engine.load_runner(recipe, progress)
        speedup = measure_latency_ms(f32_runner, recipe.size) / measure_latency_ms(check.runner, recipe.size)
        if speedup < MIN_SPEEDUP:
            return PrecisionDecision(recipe, f"the int8 speedup over f32 is only {speedup:.2f}×"), None
    save_model_with_checksum(check.model, model_directory)
    return PrecisionDecision(make_int8_recipe(recipe, model_directory), check.reason), check.runner


def _find_int8_obstacle(engine: Engine, recipe: Recipe, image_count: int) -> str | None:
    """Return why this run cannot use int8, if that is known before calibration."""
    if engine.name != "openvino":
        return f"int8 requires OpenVINO, but the engine is {engine}"
    if image_count < MIN_INT8_IMAGES:
        return f"int8 needs {MIN_INT8_IMAGES} training images"
    if is_suited_to_int8(recipe) and get_speedup("int8") < MIN_SPEEDUP:
        return f"the int8 speedup over f32 on this processor is only {get_speedup('int8'):.2f}×"
    return None


def is_suited_to_int8(recipe: Recipe) -> bool:
    """Return whether the architecture resembles the timing probe, and needs few calibration images."""
    return recipe.weights.architecture in _INT8_SUITED_ARCHITECTURES


def _quantise_and_check(recipe: Recipe, images: Sequence[np.ndarray], progress: Progress) -> _Int8Check:
    """Measure the error on up to half of `images`, after calibrating on the rest."""
    f32_model = load_converted_model(recipe, progress)
    check_count = min(MAX_CHECK_IMAGES, len(images) // 2)
    check_images = images[:check_count]
    calibration_images = images[check_count:]
    progress.stage(f"Calibrating {recipe.backbone} for int8")
    # The check images come last, so that they run while the int8 model is built and compiled.
    outputs = run_calibration(f32_model, [*calibration_images, *check_images])
    model = quantise_model(f32_model, islice(outputs, len(calibration_images)), detect_max_int8_weight())
    runner = OpenVinoRunner(model)
    reference = np.array([output.embedding for output in outputs])
    is_accurate, reason = _check_error(recipe.to_int8(), np.array(list(runner(check_images))), reference)
    return _Int8Check(model, runner, is_accurate, reason)


def quantise_if_accurate(
    recipe: Recipe, images: Sequence[np.ndarray], progress: Progress
) -> tuple[object | None, str]:
    """Return the int8 model, or None if its error exceeds the limit, and a message that states the error.

    Its speed is not checked.
    """
    check = _quantise_and_check(recipe, images, progress)
    return (check.model if check.is_accurate else None), check.reason


def make_int8_recipe(recipe: Recipe, model_directory: Path) -> Recipe:
    """Return `recipe` in int8, identified by the hash of the model in `model_directory`."""
    return recipe.to_int8(f"sha256:{get_cached_file_digest(model_directory / 'model.bin')}")
