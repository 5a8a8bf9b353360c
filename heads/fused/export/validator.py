"""Running the checks on each exported file, and collecting their results."""

from pathlib import Path

from featurestore.base.progress import Progress
from heads.fused.artifact.metadata import (
    VerificationResult,
)
from heads.fused.export.evaluated_model import EvaluatedModel
from heads.fused.export.formats import InferenceFunction
from heads.fused.export.int8 import (
    Int8File,
    estimate_held_out_predictions,
    evaluate_int8_file,
)
from heads.fused.export.verification import ExportVerifier
from heads.metrics.selective_classification import AbstentionPolicy
from heads.sweeps.selective_classification import (
    ModelVariant,
    fit_abstention_threshold,
    get_held_out_predictions,
)


class ExportValidator:
    """Verifies each written file, evaluates the int8 ones, and collects the results.

    Attributes:
        checks: The verification result of each file so far, by file name.
        int8_files: The size and test predictions of each quantised file so far, by file name.
        verifier: Compares a file's outputs with the evaluated model's.
    """

    def __init__(
        self,
        model: EvaluatedModel,
        quantised_files: set[str],
        promise: AbstentionPolicy | None,
        progress: Progress,
    ) -> None:
        self._model = model
        self._quantised_files = quantised_files
        self._promise = promise
        self._progress = progress
        self.checks: dict[str, VerificationResult] = {}
        self.int8_files: dict[str, Int8File] = {}
        self._int8_variants: list[ModelVariant] = []
        self.verifier = ExportVerifier(
            model.features,
            model.top.head.task,
            lambda indices: model.top(model.examples.select_features(indices)),
            progress,
        )

    def validate_file(self, file: Path, infer: InferenceFunction) -> None:
        """Verify `file`, which `infer` runs, and evaluate it if it was quantised."""
        is_quantised = file.name in self._quantised_files
        self.checks[file.name] = self.verifier.verify_file(file.name, infer, is_quantised)
        if is_quantised:
            self._evaluate_int8_file(file, infer)

    def _evaluate_int8_file(self, file: Path, infer: InferenceFunction) -> None:
        model = self._model
        result = evaluate_int8_file(file, infer, model.sweep, model.features, self._progress)
        self.int8_files[file.name] = result
        if self._promise:
            held_out = estimate_held_out_predictions(
                infer, get_held_out_predictions(model.sweep), model.top.head, model.features, self._progress
            )
            self._int8_variants.append(ModelVariant(file.name, held_out, result.test_predictions))

    def recalibrate_abstention(self) -> AbstentionPolicy | None:
        """Return the target accuracy, with an abstention threshold that holds for the int8 files too."""
        if self._promise and self._int8_variants:
            return fit_abstention_threshold(
                self._model.sweep, self._promise.min_accuracy, self._int8_variants
            )
        return self._promise
