"""The labelling page's API. Each endpoint returns a JSON document, and `routes.py` gives its route."""

import shlex
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from featurestore.base.errors import DataError
from featurestore.dataset.annotations import REVIEW
from featurestore.dataset.classes import get_display_names
from featurestore.images.find import escape_path
from featurestore.store.directory import DEFAULT_STORE, Store
from heads.labelling.active_learner import ActiveLearner
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.collection import ImageCollection
from heads.labelling.documents import Document, DocumentSerialiser
from heads.labelling.feature_file import FeatureFile
from heads.labelling.review import Findings
from heads.labelling.statuses import count_statuses, list_image_indices
from heads.labelling.tags import TagAnnotationStore
from heads.labelling.zero_shot import ZeroShotEncoder

_RANDOM_BATCH_SIZE = 12
_PAGE_SIZE = 48
_NEIGHBOUR_COUNT = 6
_TOP_CLASS_COUNT = 5


class LabellingApi:
    """The state and endpoints of the labelling page. The caller holds `lock` during each call.

    Attributes:
        audit_requested: Set when the page needs a new audit, and cleared when that has finished.
        is_embedding: Whether embeddings are still being computed.
        current_stage: The title of the background stage that is running, or "".
        findings: The last audit's findings, the reason why it failed, or None if there is no result yet.
    """

    def __init__(
        self,
        data_directory: Path,
        store: Store,
        *,
        collection: ImageCollection,
        annotation_store: AnnotationStore,
        feature_file: FeatureFile,
        text_encoder: ZeroShotEncoder,
    ) -> None:
        self.data_directory = data_directory
        self.store = store
        self.collection = collection
        self.annotation_store = annotation_store
        self.feature_file = feature_file
        self.lock = threading.Lock()
        self.audit_requested = threading.Event()
        self.is_embedding = True
        self.current_stage = ""
        self.findings: Findings | str | None = None
        self._text_encoder = text_encoder
        self._serialiser = DocumentSerialiser(collection.images, annotation_store)
        self._cached_learner: ActiveLearner | None = None
        self._learner_cache_key: object = None
        self._is_audit_stale = True  # Whether labels have changed, outside a review, since the audit began.

    @property
    def active_learner(self) -> ActiveLearner:
        """The active learner, rebuilt whenever the annotations or the available embeddings have changed."""
        self.annotation_store.refresh()
        cache_key = (
            self.annotation_store.revision,
            int(self.feature_file.is_embedded.sum()),
            self.is_embedding,
        )
        if self._cached_learner is None or self._learner_cache_key != cache_key:
            self._cached_learner = ActiveLearner(
                self.collection, self.annotation_store, self.feature_file, self._text_encoder
            )
            self._learner_cache_key = cache_key
        return self._cached_learner

    def select_tag(self, tag: str) -> None:
        """Select the tag that the following calls apply to. Do nothing if the labels are classes."""
        if isinstance(self.annotation_store, TagAnnotationStore):
            self.annotation_store.select_tag(tag)

    def get_state(self) -> Document:
        """Return the dataset's counts and classes, and the progress of the background work."""
        annotation_store = self.annotation_store
        annotation_store.refresh()
        label_counts = Counter(annotation_store.labels)
        image_count = len(self.collection.images)
        fit_command = ["cocktail", "fit", str(self.data_directory)]
        if self.store.directory != DEFAULT_STORE:
            fit_command += ["--store", str(self.store.directory)]
        state = {
            "directory_name": escape_path(self.data_directory.resolve().name),
            "annotation_file": escape_path(str(self.store.annotation_file)),
            "fit_command": escape_path(shlex.join(fit_command)),
            "image_count": image_count,
            "labelled_count": image_count - label_counts[""],
            "status_counts": count_statuses(annotation_store),
            "classes": [
                {"name": name, "display_name": display_name, "count": label_counts[name]}
                for name, display_name in get_display_names(annotation_store.classes).items()
            ],
            "embedded_fraction": float(self.feature_file.is_embedded.mean()) if self.is_embedding else None,
            "stage_title": self.current_stage,
            "has_text_search": self._text_encoder.is_available,
        }
        if isinstance(annotation_store, TagAnnotationStore):
            tag_counts = annotation_store.count_labels()
            state["tag"] = annotation_store.tag
            state["tags"] = [{"name": name, "count": tag_counts[name]} for name in annotation_store.names]
        return {"state": state}

    def get_initial_state(self) -> Document:
        """Return the state for a newly opened page, and whether any image still needs an annotation."""
        return self.get_state() | {"has_unannotated_images": bool(self.active_learner.is_unannotated.any())}

    def select_batch(self, prefer_random: bool = False) -> Document:
        """Return the next images to label. With `prefer_random`, those of the random sample come first."""
        learner = self.active_learner
        prefer_random = prefer_random or learner.is_random_batch_due
        if not (learner.has_random_candidates and prefer_random):
            rows = learner.select_informative_rows(learner.batch_size)
            if len(rows):
                images = self._serialise_with_suggestions(rows)
                kind = "informative" if learner.head.has_multiple_classes else "diverse"
                return {"kind": kind, "images": images}
        rows = learner.list_random_rows()[:_RANDOM_BATCH_SIZE]
        if len(rows) and (not self.is_embedding or prefer_random):
            return {"kind": "random", "images": self._serialise_rows(rows)}
        if self.is_embedding:
            return {"kind": "waiting", "images": []}
        rows = learner.list_skipped_rows()[: learner.batch_size]
        return {"kind": "skipped" if len(rows) else "done", "images": self._serialise_rows(rows)}

    def _serialise_with_suggestions(self, rows: np.ndarray) -> list[Document]:
        """Return the images of `rows`, sorted by predicted class and then by descending probability."""
        images = self._serialise_rows(rows)
        class_names = [*self.active_learner.classes, ""]
        probabilities = self.active_learner.predict_probabilities(rows)
        if probabilities is None:
            return images
        for image, image_probabilities in zip(images, probabilities, strict=True):
            top_classes = [
                class_names[index] for index in np.argsort(-image_probabilities)[:_TOP_CLASS_COUNT]
            ]
            image["suggested_label"] = top_classes[0]
            image["probability"] = float(image_probabilities.max())
            image["top_classes"] = [name for name in top_classes if name]
        order = np.lexsort((-probabilities.max(axis=1), probabilities.argmax(axis=1)))
        return [images[index] for index in order]

    def _serialise_rows(self, rows: np.ndarray) -> list[Document]:
        return self._serialise_images(self.collection.image_indices[rows].tolist())

    def _serialise_images(self, indices: Sequence[int]) -> list[Document]:
        return [self._serialiser.serialise_image(index) for index in indices]

    def estimate_accuracy(self) -> Document:
        """Return the estimated accuracy of the suggestions, and whether more labels would improve it."""
        learner = self.active_learner
        estimate = learner.estimate_accuracy()
        score = estimate.score
        metrics = {"accuracy": score.accuracy, "interval": score.interval} if score else {}
        return {
            **metrics,
            "image_count": score.total if score else 0,
            "can_measure": learner.has_random_candidates,
            "leaked_count": estimate.leaked_count,
            "changed_fraction": estimate.changed_fraction,
            "trend": estimate.trend,
        }

    def list_images(self, label: str = "", status: str = "", offset: int = 0) -> Document:
        """Return the page at `offset` of the images with `label`, or of the unlabelled ones with `status`."""
        self.annotation_store.refresh()
        indices = list_image_indices(self.annotation_store, label, status)
        stop = offset + _PAGE_SIZE
        return {"images": self._serialise_images(indices[offset:stop]), "has_more": len(indices) > stop}

    def search_images(self, text: str = "", image_index: int | None = None, offset: int = 0) -> Document:
        """Return a page of the unlabelled images, by descending similarity to a query.

        Args:
            text: A text query, which is used if `image_index` is None.
            image_index: The index of a query image.
            offset: The offset of the page in the results.
        """
        learner = self.active_learner
        rows = np.flatnonzero(learner.is_unannotated & learner.is_embedded & ~self.collection.is_test)
        rows = self._sort_by_similarity(rows, self._compute_query_vector(text, image_index))
        stop = offset + _PAGE_SIZE
        return {"images": self._serialise_rows(rows[offset:stop]), "has_more": len(rows) > stop}

    def _compute_query_vector(self, text: str, image_index: int | None) -> np.ndarray:
        """Return the features of the image at `image_index`, or if that is None, the direction of `text`."""
        if image_index is None:
            layer = self._text_encoder.build_text_layer([text])
            if not layer:
                raise DataError("Cannot search by text: no backbone has a usable text tower.")
            return layer.kernel[:, 0]
        row = self.collection.image_rows[image_index]
        if not self.feature_file.is_embedded[row]:
            raise DataError("This image has not been embedded yet. Try again shortly.")
        return self.feature_file.read_rows(np.array([row]))[0]

    def _sort_by_similarity(self, rows: np.ndarray, query_vector: np.ndarray) -> np.ndarray:
        similarities = self.feature_file.map_rows(lambda features: features @ query_vector, rows)
        return rows[np.argsort(-similarities, kind="stable")]

    def find_neighbours(self, image_index: int) -> Document:
        """Return the labelled images that are nearest to the image at `image_index`."""
        learner = self.active_learner
        query_row = self.collection.image_rows[image_index]
        rows = np.flatnonzero((learner.y >= 0) & (learner.y < len(learner.classes)) & learner.is_embedded)
        rows = self._sort_by_similarity(rows[rows != query_row], self._compute_query_vector("", image_index))
        return {"images": self._serialise_rows(rows[:_NEIGHBOUR_COUNT])}

    def save_annotations(self, changes: Sequence[AnnotationChange], selection_method: str) -> Document:
        """Save `changes`. Return the new state, the changed images and an undo key."""
        undo_key, rejected_indices = self.annotation_store.save_changes(changes, selection_method)
        self._is_audit_stale |= selection_method != REVIEW
        indices = [change.image_index for change in changes]
        result: Document = {
            "undo_key": undo_key,
            "rejected_indices": rejected_indices,
            "images": self._serialise_images(indices),
        }
        if selection_method == REVIEW and isinstance(self.findings, Findings):
            open_findings = self.findings.list_open(self.annotation_store, set(indices))
            result["findings"] = [self._serialiser.serialise_finding(finding) for finding in open_findings]
        return self.get_state() | result

    def undo_edit(self, undo_key: str, image_indices: Sequence[int] = ()) -> Document:
        """Revert the edit that returned `undo_key`. Return the new state, and the images at those indices."""
        self.annotation_store.undo_edit(undo_key)
        return self.get_state() | {"images": self._serialise_images(image_indices)}

    def add_classes(self, names: Sequence[str]) -> Document:
        """Create the classes in `names`. Return the new state and an undo key."""
        undo_key = self.annotation_store.add_classes(names)
        return self.get_state() | {"undo_key": undo_key}

    def rename_class(self, old_name: str, new_name: str) -> Document:
        """Rename or merge a class, or remove it if `new_name` is blank. Return the state and an undo key."""
        undo_key = self.annotation_store.rename_class(old_name, new_name)
        self._is_audit_stale = True
        return self.get_state() | {"undo_key": undo_key}

    def list_findings(self, kind: str = "", after_number: int = -1, rerun_audit: bool = False) -> Document:
        """Return a page of open findings, or the status of the audit if it has produced none.

        Args:
            kind: The preferred kind of finding.
            after_number: The number of the last finding that the page has shown, or -1.
            rerun_audit: Whether to request a new audit even if no label has changed.
        """
        if not self.audit_requested.is_set() and (rerun_audit or self._is_audit_stale):
            self.findings = None
            self._is_audit_stale = False
            self.audit_requested.set()
        if self.findings is None:
            return {"findings": [], "stage_title": self.current_stage or "Starting the audit."}
        if isinstance(self.findings, str):
            return {"findings": [], "error": self.findings}
        self.annotation_store.refresh()
        page, counts_by_kind = self.findings.get_page(self.annotation_store, kind, after_number)
        return {
            "findings": [self._serialiser.serialise_finding(finding) for finding in page],
            "counts_by_kind": counts_by_kind,
            "kind": page[0].kind if page else "",
        }
