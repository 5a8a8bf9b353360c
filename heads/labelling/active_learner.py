"""Active learning: selects the images to label next, and estimates the accuracy of the suggestions."""

from functools import cached_property

import numpy as np

from featurestore.dataset.annotations import ACTIVELY_SELECTED, KEEP, LABEL, NONE, RANDOM, REVIEW, SKIP
from heads.labelling.active_learning.accuracy_estimate import AccuracyEstimate, compute_accuracy_estimate
from heads.labelling.active_learning.acquisition import (
    MAX_TRAINING_SAMPLES,
    select_samples_to_label,
    select_training_indices,
)
from heads.labelling.active_learning.fast_ridge import FastRidgeHead
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.collection import ImageCollection
from heads.labelling.feature_file import FeatureFile
from heads.labelling.zero_shot import ZeroShotEncoder

_ACTIVE_LABELS_BEFORE_RANDOM = 48  # Actively selected labels before the first random batch.
_ACTIVE_LABELS_PER_RANDOM_LABEL = 3
_TREND_SAMPLE_SIZE = 2000  # Images on which the predictions of two heads are compared.
_MIN_LABELS_FOR_TREND = 48
_BATCH_SIZE = 24
# With fewer training labels, each one changes the head more, so batches are half as large.
_MIN_LABELS_FOR_FULL_BATCH = 192


class ActiveLearner:
    """An active learner for one snapshot of the annotations and of the embeddings computed so far.

    Its arrays have one item for each row of `collection`.

    Attributes:
        classes: The class names.
        y: Each row's class index. -1 is unlabelled, and `len(classes)` is "none of these".
        is_embedded: Whether each row's embedding has been computed.
        is_unannotated: Whether each row is readable, and has neither a label nor an annotation but KEEP.
    """

    def __init__(
        self,
        collection: ImageCollection,
        annotation_store: AnnotationStore,
        feature_file: FeatureFile,
        text_encoder: ZeroShotEncoder,
    ) -> None:
        self._collection = collection
        self._feature_file = feature_file
        self._text_encoder = text_encoder
        self.classes = annotation_store.classes

        row_count = len(collection.hashes)
        class_indices = {name: index for index, name in enumerate(self.classes)} | {"": -1}
        image_targets = np.fromiter(map(class_indices.__getitem__, annotation_store.labels), int)
        is_annotated = np.zeros(row_count, bool)
        is_randomly_selected = np.zeros(row_count, bool)
        self._annotation_order = np.zeros(row_count, int)  # 0 if not annotated, and highest for the newest.
        self._is_skipped = np.zeros(row_count, bool)
        self._is_actively_selected = np.zeros(row_count, bool)
        self._is_corrected_in_review = np.zeros(row_count, bool)
        for order, (index, annotation) in enumerate(annotation_store.question_annotations.items(), start=1):
            if index < 0:
                continue
            row = collection.image_rows[index]
            if annotation.decision == NONE:
                image_targets[index] = len(self.classes)
            is_annotated[row] |= annotation.decision != KEEP
            is_randomly_selected[row] = annotation.selection_method == RANDOM
            self._annotation_order[row] = order
            self._is_skipped[row] = annotation.decision == SKIP
            self._is_actively_selected[row] = annotation.selection_method == ACTIVELY_SELECTED
            self._is_corrected_in_review[row] = (
                annotation.selection_method == REVIEW and annotation.decision == LABEL
            )
        has_target = image_targets >= 0
        self.y = np.full(row_count, -1)
        self.y[collection.image_rows[has_target]] = image_targets[has_target]
        self.is_embedded = feature_file.is_embedded.copy()
        self.is_unannotated = (self.y < 0) & ~is_annotated & ~collection.is_unreadable

        # The sample is unbiased only up to its first unannotated row, however the later ones were labelled.
        unannotated_positions = np.flatnonzero(self.is_unannotated[collection.random_rows])
        sample_size = unannotated_positions[0] if len(unannotated_positions) else None
        self._evaluation_rows = collection.random_rows[:sample_size]
        is_held_out = collection.is_test | is_randomly_selected
        is_held_out[self._evaluation_rows] = True
        self._training_rows = self._sort_oldest_first(
            np.flatnonzero((self.y >= 0) & ~is_held_out & self.is_embedded)
        )

    def _sort_oldest_first(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(self._annotation_order[rows], kind="stable")]

    @cached_property
    def head(self) -> FastRidgeHead:
        """The classifier, fitted on the labelled rows that are not held out."""
        return self._fit_head(self._training_rows)

    def _fit_head(self, rows: np.ndarray) -> FastRidgeHead:
        rows = rows[select_training_indices(self.y[rows])]
        zero_shot_layer = self._text_encoder.build_class_layer(self.classes)
        return FastRidgeHead(
            self._feature_file.read_rows(rows), self.y[rows], len(self.classes) + 1, zero_shot_layer
        )

    @property
    def batch_size(self) -> int:
        """The number of images to show at once."""
        return _BATCH_SIZE if len(self._training_rows) >= _MIN_LABELS_FOR_FULL_BATCH else _BATCH_SIZE // 2

    def select_informative_rows(self, count: int) -> np.ndarray:
        """Return up to `count` rows whose labels would be the most informative."""
        is_candidate = self.is_unannotated & self.is_embedded & ~self._collection.is_test
        is_candidate[self._collection.random_rows] = False
        candidate_rows = np.flatnonzero(is_candidate)
        if not len(candidate_rows):
            return candidate_rows
        return select_samples_to_label(self._feature_file.read_rows, candidate_rows, self.head, count)

    def list_random_rows(self) -> np.ndarray:
        """Return the rows to label without suggestions: the random sample, then the user's test images."""
        sample_rows = self._collection.random_rows
        test_rows = np.setdiff1d(np.flatnonzero(self._collection.is_test), sample_rows)
        rows = np.append(sample_rows, test_rows)
        return rows[(self.is_unannotated & self.is_embedded)[rows]]

    def list_skipped_rows(self) -> np.ndarray:
        """Return the unlabelled rows that were skipped, oldest first."""
        rows = np.flatnonzero(self._is_skipped & (self.y < 0) & self.is_embedded)
        return rows[np.argsort(self._annotation_order[rows])]

    @property
    def has_random_candidates(self) -> bool:
        """Whether the random sample has an embedded image that still needs a label."""
        return bool((self.is_unannotated & self.is_embedded)[self._collection.random_rows].any())

    @property
    def is_random_batch_due(self) -> bool:
        """Whether enough actively selected images have been annotated for another random batch."""
        evaluation_count = len(self._evaluation_rows)
        required_count = _ACTIVE_LABELS_BEFORE_RANDOM + _ACTIVE_LABELS_PER_RANDOM_LABEL * evaluation_count
        return self.has_random_candidates and self._is_actively_selected.sum() >= required_count

    def predict_probabilities(self, rows: np.ndarray) -> np.ndarray | None:
        """Return probabilities `[len(rows), len(classes) + 1]`, or None if the head cannot predict yet."""
        return (
            self._feature_file.map_rows(self.head.predict_probabilities, rows)
            if self.head.has_multiple_classes
            else None
        )

    def estimate_accuracy(self) -> AccuracyEstimate:
        """Return the head's accuracy on the random sample, and whether more labels would improve it."""
        if not (self.is_embedded.any() and self.head.has_multiple_classes):
            return AccuracyEstimate()
        group_ids = self._collection.group_ids
        rows = self._evaluation_rows[self.is_embedded[self._evaluation_rows]]
        rows = rows[(self.y[rows] >= 0) & (self.y[rows] < len(self.classes))]
        is_leaked = np.isin(group_ids[rows], group_ids[self._training_rows])
        rows = rows[~is_leaked]
        # A label that a review corrected counts as an error, because the heads had mispredicted that image.
        y = np.where(self._is_corrected_in_review, -1, self.y)[rows]

        # Above the maximum, both heads train on a subset of their labels, so comparing them shows no trend.
        training_count = len(self._training_rows)
        earlier_head = None
        if _MIN_LABELS_FOR_TREND <= training_count <= MAX_TRAINING_SAMPLES:
            earlier_head = self._fit_head(self._training_rows[: training_count // 2])
        trend_features = self._feature_file.read_rows(np.flatnonzero(self.is_embedded)[:_TREND_SAMPLE_SIZE])
        features = self._feature_file.read_rows(rows)
        leaked_count = int(is_leaked.sum())
        return compute_accuracy_estimate(
            self.head,
            earlier_head,
            features=features,
            y=y,
            groups=group_ids[rows],
            probe_features=trend_features,
            leaked_count=leaked_count,
        )
