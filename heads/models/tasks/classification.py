"""Single-label classification with a softmax. `y` holds indices into `classes`."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from featurestore.base.labels import CLASS
from featurestore.base.text import sort_classes
from heads.metrics.statistics import Score
from heads.models.tasks.task import AUTO_METRIC, Task, ValidationScores

# The largest class's size over the smallest's. From this ratio on, a model can gain accuracy by ignoring
# the smallest class, so the default metric is balanced accuracy.
MIN_IMBALANCE_RATIO = 3


class Classification(Task, frozen=True, tag=CLASS):
    """Each sample has exactly one class. `Task` documents the methods."""

    metrics: ClassVar = ("accuracy", "balanced-accuracy", "log-loss")
    exclusive: ClassVar = True
    max_prior_weight: ClassVar = 1.5  # Adding or removing the class frequencies needs 1.

    @staticmethod
    def from_labels(labels: Sequence[str]) -> "Classification":
        """Return a task whose classes are the distinct `labels`."""
        return Classification(tuple(sort_classes(labels)))

    def select_metric(self, requested: str, y: np.ndarray) -> str:
        if requested == AUTO_METRIC and self.compute_imbalance_ratio(y) >= MIN_IMBALANCE_RATIO:
            return "balanced-accuracy"
        return super().select_metric(requested, y)

    def compute_imbalance_ratio(self, y: np.ndarray) -> float:
        """Return the size of the largest class in `y` over that of the smallest."""
        class_counts = np.unique(y, return_counts=True)[1]
        return float(class_counts.max() / class_counts.min())

    def encode_labels(self, labels: Sequence[str]) -> np.ndarray:
        """Return class indices. Each label that is not in `classes` gets a distinct negative index."""
        index_by_label = {label: index for index, label in enumerate(self.classes)}
        for label in labels:
            if label not in index_by_label:
                index_by_label[label] = self.output_count - len(index_by_label) - 1
        return np.array([index_by_label[label] for label in labels], int)

    def get_learnable_mask(self, y: np.ndarray) -> np.ndarray:
        return y >= 0

    def compute_strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def make_targets(self, y: np.ndarray, smoothing: float = 0) -> np.ndarray:
        targets = np.full((len(y), self.output_count), smoothing / self.output_count, "f4")
        targets[np.arange(len(y)), y] += 1 - smoothing
        return targets

    def compute_losses(self, logits: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        log_probabilities = log_softmax(logits)
        return -np.einsum("nc,nc->n", targets, log_probabilities), np.exp(log_probabilities) - targets

    def compute_hessian_products(
        self, gradients: np.ndarray, targets: np.ndarray, vectors: np.ndarray
    ) -> np.ndarray:
        probabilities = gradients + targets  # The Hessian is diag(p) - pp'.
        return probabilities * (vectors - np.einsum("knc,nc->kn", vectors, probabilities)[:, :, None])

    def count_by_class(self, y: np.ndarray) -> np.ndarray:
        """Return the `[classes]` number of samples in each class."""
        return np.bincount(y, minlength=self.output_count)

    def compute_logit_offsets(self, y: np.ndarray) -> np.ndarray:
        """Return centred log priors, which are all zero if the classes are balanced."""
        log_counts = np.log(self.count_by_class(y) + 0.5)
        return (log_counts - log_counts.mean()).astype("f4")

    def compute_sample_weights(self, y: np.ndarray, metric: str) -> np.ndarray:
        if metric != "balanced-accuracy":
            return super().compute_sample_weights(y, metric)
        _, class_indices, class_counts = np.unique(y, return_inverse=True, return_counts=True)
        return 1 / (class_counts[class_indices] * len(class_counts))

    def compute_predictions(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(logits))

    def score_logits(
        self, logits: np.ndarray, y: np.ndarray, metric: str, groups: np.ndarray
    ) -> ValidationScores:
        log_probabilities = log_softmax(logits)
        balanced_weights = self.compute_sample_weights(y, "balanced-accuracy")
        sample_weights = self.compute_sample_weights(y, metric)
        is_correct = log_probabilities.argmax(axis=1) == y
        true_log_probabilities = log_probabilities[np.arange(len(y)), y].astype(float)
        sample_scores_by_metric = {
            "accuracy": is_correct,
            "balanced-accuracy": is_correct * balanced_weights * len(y),
            "log-loss": true_log_probabilities,
        }
        return ValidationScores(
            score=Score.from_mask(is_correct, groups),
            is_correct=is_correct,
            sample_scores=sample_scores_by_metric[metric],
            soft_scores=np.exp(true_log_probabilities.astype("f4")) * sample_weights * len(y),
            balanced_accuracy=float(is_correct @ balanced_weights),
            log_loss=-float(true_log_probabilities @ sample_weights),
        )

    def score_predictions(
        self, predictions: np.ndarray, y: np.ndarray, groups: np.ndarray
    ) -> tuple[Score, np.ndarray]:
        is_correct = predictions.argmax(axis=1) == y
        return Score.from_mask(is_correct, groups), is_correct


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Return the log softmax of each row. Importing SciPy's would take longer than loading a sweep."""
    x = logits - logits.max(axis=1, keepdims=True)
    return x - np.log(np.exp(x).sum(axis=1, keepdims=True))
