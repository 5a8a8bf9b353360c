"""A model's predictions for labelled images, and the metrics that are computed from them."""

from functools import cached_property

import msgspec
import numpy as np

from featurestore.dataset.groups import compute_group_ids
from featurestore.dataset.records import ImageRecord
from heads.models.metrics import AnyEvaluation, Coverage, compute_coverage_at_threshold, compute_evaluation
from heads.models.primary_score import PrimaryScore, compute_primary_score, compute_score
from heads.models.tasks import AnyTask
from heads.models.tasks.task import MetricValue


class LabelledPredictions(msgspec.Struct, frozen=True, eq=False, dict=True):
    """A model's predictions for N labelled images."""

    task: AnyTask
    images: list[ImageRecord] = msgspec.field(name="photos")
    probabilities: np.ndarray  # `[N, classes]`. For regression: the value and the bounds of its interval.

    def __repr__(self) -> str:
        return f"<Predictions for {len(self.images)} images>"

    def __len__(self) -> int:
        return len(self.images)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the columns of `probabilities`."""
        return self.task.classes

    @property
    def _labels(self) -> list[str]:
        return [image.label for image in self.images]

    @cached_property
    def y(self) -> np.ndarray:
        """The true labels, as the task encodes them."""
        return self.task.encode_labels(self._labels)

    @cached_property
    def groups(self) -> np.ndarray:
        """`[N]` group indices, equal for images that are not independent of each other."""
        return compute_group_ids(self.images)

    @cached_property
    def _first_metric_scores(self) -> tuple[MetricValue, np.ndarray]:
        return self.task.score_predictions(self.probabilities, self.y, self.groups)

    @property
    def score(self) -> MetricValue:
        """The value of the task's first metric, with its interval."""
        return self._first_metric_scores[0]

    @property
    def sample_scores(self) -> np.ndarray:
        """`[N]` per-sample scores in the first metric: for classification, whether each is correct."""
        return self._first_metric_scores[1]

    def compute_score(self, metric: str) -> tuple[MetricValue, np.ndarray]:
        """Return the value of `metric` with its interval, and the per-sample scores for a paired test."""
        return compute_score(self.task, metric, self.probabilities, self.y, self.groups)

    def compute_primary_score(self, metric: str) -> PrimaryScore:
        """Return the score in `metric`, with its trivial baseline."""
        return compute_primary_score(self.task, metric, self._labels, self.probabilities, self.groups)

    @cached_property
    def evaluation(self) -> AnyEvaluation:
        """All of the task's metrics."""
        return compute_evaluation(self.task, self._labels, self.probabilities, self.groups)

    @property
    def confidence(self) -> np.ndarray:
        """For classification: the `[N]` probabilities of the predicted classes."""
        return self.probabilities.max(axis=1)

    def compute_coverage(self, threshold: float) -> Coverage | None:
        """Return the coverage and accuracy of the predictions that reach the confidence `threshold`."""
        return compute_coverage_at_threshold(threshold, self.confidence, self.sample_scores, self.groups)

    def select_subset(self, indices: list[int]) -> "LabelledPredictions":
        """Return the predictions for the images at `indices`."""
        return LabelledPredictions(
            self.task, [self.images[index] for index in indices], self.probabilities[indices]
        )
