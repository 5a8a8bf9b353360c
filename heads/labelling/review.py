"""The audit's findings, as a paginated list for the review page.

An audit determines which images to review. Whether a finding is open, its kind and its suggested action
are derived from the current labels, which may have changed since the audit.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from featurestore.dataset.annotations import EXCLUDE, LABEL, get_finding_id, is_finding_open
from featurestore.dataset.records import ImageRecord
from featurestore.images.find import escape_path
from heads.audit.summary import Audit, DuplicatePair, SuspectedLabel
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.finding_resolver import Labels, find_disagreements

_PAGE_SIZE = 24


@dataclass(frozen=True)
class SuggestedAction:
    """The action that the page suggests for one image of a finding."""

    position: int  # The image's position in the finding's `image_indices`.
    action: str
    label: str = ""


@dataclass(frozen=True)
class Finding:
    """An open label issue, or an open pair of duplicates."""

    number: int  # Its position among the audit's results.
    kind: str  # "suspect", "conflict", "leak" or "duplicate".
    image_indices: tuple[int, ...]  # The listing indices of one image, or of a pair.
    splits: tuple[str, ...]
    score: float  # The other class's probability, or a pair's similarity.
    suggestion: SuggestedAction | None  # Never changes a test image.
    questions: tuple[str, ...] = ()  # The keys of `Labels` whose values may be wrong.


class Findings:
    """The results of an audit, matched to the images of a labelling session."""

    def __init__(self, audit: Audit, images: Sequence[ImageRecord]) -> None:
        indices_by_path = {escape_path(image.path): index for index, image in enumerate(images)}
        self._images = images
        self._results: list[tuple[SuspectedLabel | DuplicatePair, tuple[int, ...]]] = []
        for result in _order_results(audit):
            result_images = (
                [result.photo] if isinstance(result, SuspectedLabel) else [result.keep, result.copy]
            )
            # Skip a result that involves an image which was added after the session started.
            if all(image.path in indices_by_path for image in result_images):
                self._results.append((result, tuple(indices_by_path[image.path] for image in result_images)))

    def list_open(
        self, annotation_store: AnnotationStore, involving: Collection[int] | None = None
    ) -> list[Finding]:
        """Return the open findings: all, or those with an image whose index is in `involving`."""
        findings = (
            self._build_finding(number, annotation_store)
            for number, (_, indices) in enumerate(self._results)
            if involving is None or any(index in involving for index in indices)
        )
        return [finding for finding in findings if finding]

    def get_page(
        self, annotation_store: AnnotationStore, kind: str, after_number: int
    ) -> tuple[list[Finding], Counter[str]]:
        """Return a page of open findings of one kind, and the number of open findings of each kind.

        An image appears at most once on a page, because annotating it may resolve its other findings.

        Args:
            annotation_store: The current annotations.
            kind: The kind to list. If it has no open finding, the first open finding's kind is used.
            after_number: List the findings with a higher `number`. If there are none, start from the first.
        """
        open_findings = self.list_open(annotation_store)
        counts_by_kind = Counter(finding.kind for finding in open_findings)
        if open_findings and not counts_by_kind[kind]:
            kind = open_findings[0].kind
        candidates = [finding for finding in open_findings if finding.kind == kind]
        later_candidates = [finding for finding in candidates if finding.number > after_number]
        page: list[Finding] = []
        shown_indices: set[int] = set()
        for finding in later_candidates or candidates:
            if len(page) < _PAGE_SIZE and shown_indices.isdisjoint(finding.image_indices):
                page.append(finding)
                shown_indices.update(finding.image_indices)
        return page, counts_by_kind

    def _build_finding(self, number: int, annotation_store: AnnotationStore) -> Finding | None:
        """Return the finding under the current labels, or None if it is closed."""
        result, indices = self._results[number]
        annotations = [annotation_store.annotations.get(index) for index in indices]
        other_images = [self._images[index] for index in indices[::-1]] if len(indices) > 1 else [None]
        is_excluded = any(annotation and annotation.is_exclusion for annotation in annotations)
        if is_excluded or not any(map(is_finding_open, annotations, other_images)):
            return None
        labels = list(map(annotation_store.get_labels, indices, annotations))
        if not all(labels):
            return None
        if isinstance(result, SuspectedLabel):
            return _build_label_finding(number, result, indices, labels[0], annotation_store)
        return _build_pair_finding(number, result, indices, labels, annotation_store)


def _order_results(audit: Audit) -> Iterator[SuspectedLabel | DuplicatePair]:
    yield from audit.suspects
    yield from audit.conflicts
    yield from (pair for pair in audit.leaks + audit.duplicates if pair.keep.label == pair.copy.label)


def _build_label_finding(
    number: int,
    suspect: SuspectedLabel,
    indices: tuple[int, ...],
    labels: Labels,
    annotation_store: AnnotationStore,
) -> Finding | None:
    audited_labels = annotation_store.parse_labels(suspect.photo.label)
    predicted_labels = annotation_store.parse_labels(suspect.likely)
    for question in find_disagreements(audited_labels, predicted_labels):
        if labels.get(question) == audited_labels[question]:
            return Finding(
                number=number,
                kind="suspect",
                image_indices=indices,
                splits=(suspect.photo.split,),
                score=suspect.probability,
                suggestion=SuggestedAction(0, LABEL, predicted_labels[question]),
                questions=(question,),
            )
    return None


def _build_pair_finding(
    number: int,
    pair: DuplicatePair,
    indices: tuple[int, ...],
    labels: Sequence[Labels],
    annotation_store: AnnotationStore,
) -> Finding:
    questions = find_disagreements(*labels)
    if questions:
        kind = "conflict"
        suggestion = _suggest_label(pair, indices, labels, questions, annotation_store)
    else:
        kind = "duplicate" if pair.keep.split == pair.copy.split else "leak"
        suggestion = SuggestedAction(1, EXCLUDE) if pair.copy.split != "test" else None
    return Finding(
        number=number,
        kind=kind,
        image_indices=indices,
        splits=(pair.keep.split, pair.copy.split),
        score=pair.similarity,
        suggestion=suggestion,
        questions=tuple(questions),
    )


def _suggest_label(
    pair: DuplicatePair,
    indices: tuple[int, ...],
    labels: Sequence[Labels],
    questions: Sequence[str],
    annotation_store: AnnotationStore,
) -> SuggestedAction | None:
    """Suggest the other image's label for the probably mislabelled one, if neither has been corrected."""
    if not pair.wrong or pair.wrong.split == "test":
        return None
    position = (pair.keep, pair.copy).index(pair.wrong)
    audited_labels = [annotation_store.parse_labels(image.label) for image in (pair.keep, pair.copy)]
    annotation = annotation_store.annotations.get(indices[position])
    is_reviewed = annotation is not None and get_finding_id() in annotation.reviewed_findings
    for question in questions:
        current_values = [image_labels[question] for image_labels in labels]
        audited_values = [image_labels.get(question) for image_labels in audited_labels]
        is_unchanged = current_values == audited_values
        if is_unchanged and not (is_reviewed and annotation_store.is_annotated(annotation, question)):
            return SuggestedAction(position, LABEL, labels[1 - position][question])
    return None
