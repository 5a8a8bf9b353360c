"""Calibrate and score a head from its logits on held-out samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from heads.metrics.statistics import Difference, compare_paired
from heads.models.calibration import Calibration, fit_calibration
from heads.models.dense.network import DenseSpec
from heads.models.ridge import RidgeSpec
from heads.models.tasks import AnyTask
from heads.models.tasks.task import MetricValue
from heads.models.training_set import TrainingSet

HeadSpec = RidgeSpec | DenseSpec


def list_ridge_specs(spec: HeadSpec) -> list[RidgeSpec]:
    """Return `spec` itself if it is a ridge head, or else the ridge heads from which it warm-starts."""
    return [spec] if isinstance(spec, RidgeSpec) else [ridge for _, ridge in spec.base_heads]


@dataclass(frozen=True, eq=False)
class Trial:
    """The evaluation of one head or ensemble on N held-out samples."""

    kind: str  # "average" for an ensemble, or else the kind of its only spec.
    specs: tuple[HeadSpec, ...]
    logits: tuple[np.ndarray, ...]  # For each spec: `[N, outputs]`, before calibration.
    calibration: Calibration
    is_correct: np.ndarray  # `[N]`: whether each prediction is correct.
    sample_scores: (
        np.ndarray
    )  # `[N]` per-sample scores. Their mean is the metric, negated if lower is better.
    true_class_probabilities: np.ndarray  # `[N]`: 1 for a prediction that is both certain and correct.
    validation_score: MetricValue
    balanced_accuracy: float
    log_loss: float
    groups: np.ndarray  # `[N]` group indices.

    def compare_with(self, other: "Trial") -> Difference:
        """Return the paired difference in the metric. It is positive if this trial is better than `other`."""
        return compare_paired(self.sample_scores, other.sample_scores, self.groups)

    @property
    def backbones(self) -> tuple[str, ...]:
        """The sorted backbones of all specs."""
        return tuple(sorted({backbone for spec in self.specs for backbone in spec.backbones}))

    @property
    def uses_zero_shot_prior(self) -> bool:
        """Whether any spec uses the zero-shot prior."""
        return any(ridge.prior_backbone for spec in self.specs for ridge in list_ridge_specs(spec))

    @property
    def sort_key(self) -> tuple[float, float]:
        """The sort key, lowest best: the metric first, then log loss."""
        return -round(float(self.sample_scores.mean()), 9), self.log_loss

    def __str__(self) -> str:
        if self.kind != "average":
            return str(self.specs[0])
        descriptions = [
            str(spec) if spec.backbones == self.backbones else f"{spec} on {spec.backbones[0]}"
            for spec in self.specs
        ]
        return "average, of " + "; ".join(descriptions)


class HeadEvaluator:
    """Calibrates and scores logits for the held-out samples of `folds`, concatenated in order."""

    def __init__(self, training_set: TrainingSet, folds: Sequence[np.ndarray], metric: str) -> None:
        self.held_out_indices = np.concatenate(folds)
        self.y = training_set.y[self.held_out_indices]
        self.groups = training_set.groups[self.held_out_indices]
        self._metric = training_set.select_metric(metric)
        self._unlearnable_count = training_set.unlearnable_count
        self._task = training_set.task
        self._log_priors = np.mean([training_set.compute_log_priors(fold) for fold in folds], axis=0)
        self._sample_weights = training_set.task.compute_sample_weights(self.y, self._metric)

    def evaluate_head(self, spec: HeadSpec, logits: np.ndarray) -> Trial:
        """Return the trial of the head `spec`, given its `[N, outputs]` held-out logits."""
        return replace(self.evaluate_logits(logits), kind=spec.kind, specs=(spec,))

    def evaluate_logits(self, logits: np.ndarray) -> Trial:
        """Return the trial of a model that has no spec, given its `[N, outputs]` held-out logits."""
        return self._build_trial("", (), (logits,), self._fit_calibration([logits]))

    def evaluate_ensemble(self, trials: Sequence[Trial], prune: bool = True) -> Trial:
        """Return the ensemble of the single-head `trials`, weighted to minimise log loss.

        With `prune`, the heads that get no weight are omitted, unless none gets any.
        """
        single_head_weights = [trial.calibration.weights[0] for trial in trials]
        calibration = self._fit_calibration([trial.logits[0] for trial in trials], single_head_weights)
        keep_all = not (prune and any(calibration.weights))
        kept_indices = [index for index, weight in enumerate(calibration.weights) if weight > 0 or keep_all]
        return self._build_trial(
            "average",
            tuple(trials[index].specs[0] for index in kept_indices),
            tuple(trials[index].logits[0] for index in kept_indices),
            Calibration(
                tuple(calibration.weights[index] for index in kept_indices), calibration.prior_weight
            ),
        )

    def fit_task(self, trial: Trial) -> AnyTask:
        """Return the task with its parameters, such as tag thresholds, fitted on the trial's logits."""
        return self._task.fit_postprocessing(self.compute_logits(trial), self.y)

    def compute_logits(self, trial: Trial) -> np.ndarray:
        """Return the trial's calibrated logits on the held-out samples."""
        return trial.calibration.apply(trial.logits, self._log_priors)

    def compute_predictions(self, trial: Trial) -> np.ndarray:
        """Return the trial's calibrated predictions for the held-out samples."""
        return self.fit_task(trial).compute_predictions(self.compute_logits(trial))

    def _fit_calibration(
        self, logits: Sequence[np.ndarray], single_head_weights: Sequence[float] | None = None
    ) -> Calibration:
        return fit_calibration(
            self._task,
            logits,
            self.y,
            log_priors=self._log_priors,
            sample_weights=self._sample_weights,
            individual_weights=single_head_weights,
        )

    def _build_trial(
        self, kind: str, specs: tuple[HeadSpec, ...], logits: tuple[np.ndarray, ...], calibration: Calibration
    ) -> Trial:
        calibrated_logits = calibration.apply(logits, self._log_priors)
        scores = self._task.score_logits(calibrated_logits, self.y, self._metric, self.groups)
        score = scores.score
        if self._task.exclusive:  # Images of classes that cannot be learned count as errors.
            score = msgspec.structs.replace(score, total=len(self.y) + self._unlearnable_count)
        return Trial(
            kind=kind,
            specs=specs,
            logits=logits,
            calibration=calibration,
            is_correct=scores.is_correct,
            sample_scores=scores.sample_scores,
            true_class_probabilities=scores.soft_scores,
            validation_score=score,
            balanced_accuracy=scores.balanced_accuracy,
            log_loss=scores.log_loss,
            groups=self.groups,
        )
