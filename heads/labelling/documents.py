"""The JSON forms of images and findings, as the labelling page receives them."""

from collections.abc import Sequence
from typing import Any

from featurestore.base.labels import TAGS
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.images.find import escape_path
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.review import Finding
from heads.labelling.statuses import get_status
from heads.labelling.tags import TagAnnotationStore, format_tag_label

Document = dict[str, Any]


class DocumentSerialiser:
    """Serialises `images`, and findings about them, with their current annotations."""

    def __init__(self, images: Sequence[ImageRecord], annotation_store: AnnotationStore) -> None:
        self._images = images
        self._annotation_store = annotation_store

    def serialise_image(self, index: int) -> Document:
        """Return the document of the image at `index`, without a suggested label."""
        annotation_store = self._annotation_store
        annotation = annotation_store.question_annotations.get(index)
        document: Document = {
            "id": index,
            "path": escape_path(self._images[index].path),
            "label": annotation_store.labels[index],
            "action": annotation.decision if annotation else "",
            "status": get_status(annotation_store, index),
            "version": annotation_store.get_version(index),
            "suggested_label": None,
        }
        if isinstance(annotation_store, TagAnnotationStore):
            document["tags"] = TARGETS[TAGS].format_label(annotation_store.encoded_labels[index])
        return document

    def serialise_finding(self, finding: Finding) -> Document:
        """Return the document of `finding`, which contains those of its images."""
        suggestion = None
        if finding.suggestion:
            annotation = {"action": finding.suggestion.action, "label": finding.suggestion.label}
            suggestion = {"position": finding.suggestion.position, "annotation": annotation}
        return {
            "number": finding.number,
            "kind": finding.kind,
            "score": finding.score,
            "images": [
                self.serialise_image(index) | {"split": split}
                for index, split in zip(finding.image_indices, finding.splits, strict=True)
            ],
            "suggestion": suggestion,
            "candidate_labels": [
                format_tag_label(tag, value) for tag in finding.questions if tag for value in (True, False)
            ],
        }
