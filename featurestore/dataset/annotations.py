"""Annotations from `cocktail label`: their CSV format (docs/labelling.md), and applying them to images."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.labels import CLASS, NUMBER, TAGS, decode_tags, encode_tags
from featurestore.base.messages import Argument
from featurestore.base.spreadsheet import escape_csv_cell, format_csv, unescape_csv_cell
from featurestore.dataset.records import ImageRecord, Listing
from featurestore.dataset.tables.delimited import find_delimiter, split_text
from featurestore.dataset.tables.numbers import is_number, parse_numbers
from featurestore.images.find import escape_path

# Decisions: the values of the `answer` column.
LABEL = "label"
NONE = "none"
EXCLUDE = "exclude"
SKIP = "skip"
KEEP = "keep"
_DECISIONS = (LABEL, NONE, EXCLUDE, SKIP, KEEP)

# Selection methods: the values of the `asked` column, which says why an image was shown.
ACTIVELY_SELECTED = "chosen"  # Selected by active learning, as a hard example.
RANDOM = "random"
REVIEW = "review"

LABEL_COLUMN_HEADER = (
    "label column"  # Optional header. Its cell names the table column that supplied the image's labels.
)
_REQUIRED_HEADERS = ("path", "label", "answer", "asked", "reviewed", "hash")
_PIXEL_HASH_HEADER = "pixel hash"  # Optional: versions up to 0.6 did not write it.
_LABEL_FINDING_ID = "label"
_FINDING_HASH_LENGTH = 12


@dataclass(frozen=True, slots=True)
class Annotation:
    """One row of the annotation file.

    Attributes:
        path: The image's path when it was annotated. It distinguishes identical files.
        hash: The image's content hash. A manually typed row has none, and is matched by `path`.
        decision: The action taken. With SKIP or KEEP, the image keeps the dataset's label, if it has one.
        label: With LABEL, the label. With NONE or EXCLUDE, the label that applies if the image is restored.
        selection_method: Why the image was shown.
        reviewed_findings: The audit findings that are resolved, as returned by `get_finding_id`.
        extra_cells: The (header, cell) pairs of additional columns, such as those that the user added.
        pixel_hash: Identifies the image after its metadata has been edited.
    """

    path: str
    hash: str
    decision: str = KEEP
    label: str = ""
    selection_method: str = ""
    reviewed_findings: tuple[str, ...] = ()
    extra_cells: tuple[tuple[str, str], ...] = ()
    pixel_hash: str = field(default="", compare=False)

    @property
    def is_exclusion(self) -> bool:
        """Whether the annotation removes its image from the dataset."""
        return self.decision in (NONE, EXCLUDE)


def get_finding_id(similar_image: ImageRecord | None = None) -> str:
    """Return the ID of an audit finding: similarity to `similar_image`, or a label issue if that is None."""
    return f"like-{similar_image.hash[:_FINDING_HASH_LENGTH]}" if similar_image else _LABEL_FINDING_ID


def is_finding_open(annotation: Annotation | None, similar_image: ImageRecord | None = None) -> bool:
    """Return whether the finding for `similar_image` may be reported for the image of `annotation`.

    Randomly sampled images are used to evaluate the model, so it must not flag their labels as issues.
    """
    if not annotation:
        return True
    if get_finding_id(similar_image) in annotation.reviewed_findings:
        return False
    return annotation.selection_method != RANDOM or similar_image is not None


def format_annotations_csv(annotations: Sequence[Annotation]) -> str:
    """Return the text of the CSV file for `annotations`."""
    extra_headers = list(dict.fromkeys(header for row in annotations for header, _ in row.extra_cells))
    rows: list[list[str | None]] = [[*_REQUIRED_HEADERS, _PIXEL_HASH_HEADER, *extra_headers]]
    for row in annotations:
        cells = [
            row.path,
            row.label,
            row.decision,
            row.selection_method,
            " ".join(row.reviewed_findings),
            row.hash,
        ]
        rows.append([*cells, row.pixel_hash, *map(dict(row.extra_cells).get, extra_headers)])
    return "\ufeff" + format_csv(rows)  # Without a byte order mark, Excel misreads non-ASCII characters.


def read_annotations(file: Path) -> list[Annotation]:
    """Return the annotations in `file`, oldest first, or none if it does not exist.

    The file may have been saved by a spreadsheet, with rows and columns reordered or added.

    Raises:
        DataError: If the file is not UTF-8, lacks a required column, or has an invalid row.
    """
    try:
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
    except UnicodeDecodeError as error:
        raise DataError(f"{file} is not UTF-8. In your spreadsheet, save it again as CSV UTF-8.") from error
    header_line = text.lstrip().partition("\n")[0]
    delimiter = find_delimiter(header_line, lambda cell: cell.lower() in _REQUIRED_HEADERS, ",;\t")
    rows = split_text(text, delimiter, _REQUIRED_HEADERS.__contains__, file)
    if not rows:
        return []
    header_row = rows.pop(min(rows))
    headers = [cell.lower() if cell.lower() in _REQUIRED_HEADERS else cell for cell in header_row]
    if missing_headers := [header for header in _REQUIRED_HEADERS if header not in headers]:
        raise DataError(
            f"{file} should contain the annotations of `cocktail label`, "
            f"but has no column {missing_headers[0]!r}. "
            "Restore the column, or move the file out of the store."
        )
    column_count = max(map(len, rows.values()), default=0)
    headers += [""] * (column_count - len(headers))
    # An empty or repeated header is replaced by the column's number.
    unique_headers = [
        header if header and headers.index(header) == index else f"column {index + 1}"
        for index, header in enumerate(headers)
    ]
    return [
        _parse_row(
            dict(zip(unique_headers, map(unescape_csv_cell, row), strict=False)), f"{file}, row {number}"
        )
        for number, row in rows.items()
    ]


def _parse_row(cells: dict[str, str], location: str) -> Annotation:
    """Return the annotation for `cells`, which are keyed by header. Errors start with `location`."""
    path, label, decision, method, reviewed, file_hash = (cells.pop(name, "") for name in _REQUIRED_HEADERS)
    decision = decision.lower() or (LABEL if label else KEEP)
    if decision not in _DECISIONS:
        raise DataError(
            f"{location}: {decision!r} is not a valid `answer`. Use one of {', '.join(_DECISIONS)}."
        )
    if decision not in (NONE, EXCLUDE) and (decision == LABEL) != bool(label):
        cause = f"the label is {label!r}, but `answer` is {decision!r}" if label else "it has no label"
        raise DataError(f"{location}: {cause}. Fix the row, or delete it.")
    pixel_hash = cells.pop(_PIXEL_HASH_HEADER, "").lower()
    return Annotation(
        path=path,
        hash=file_hash.lower(),
        decision=decision,
        label=label,
        selection_method=method.lower(),
        reviewed_findings=tuple(reviewed.split()),
        extra_cells=tuple((header, text) for header, text in cells.items() if text),
        pixel_hash=pixel_hash,
    )


def get_path_key(path: str) -> str:
    """Return a key that is equal for an image's `path` and for that path as read back from the file."""
    return escape_csv_cell(escape_path(path))


def match_annotations(
    images: Sequence[ImageRecord], annotations: Sequence[Annotation]
) -> dict[int, Annotation]:
    """Return the annotation of each annotated image, by its index in `images`, oldest first.

    `images` must have content hashes. A later row for an image overrides an earlier one.
    """
    annotated_hashes = {annotation.hash for annotation in annotations}
    index_by_path = {
        get_path_key(image.path): index
        for index, image in enumerate(images)
        if image.hash in annotated_hashes or "" in annotated_hashes
    }
    latest_rows = {
        (get_path_key(annotation.path), annotation.hash): row for row, annotation in enumerate(annotations)
    }
    rows = sorted(latest_rows.values())
    # If one of several identical files was deleted, assume it was the excluded one, or all could be lost.
    image_counts = Counter(images[index].hash for index in index_by_path.values())
    deleted_counts = Counter(annotations[row].hash for row in rows) - image_counts

    row_by_index: dict[int, int] = {}
    moved_rows = []
    for row in rows:
        annotation = annotations[row]
        index = index_by_path.get(get_path_key(annotation.path))
        if annotation.hash and annotation.is_exclusion and deleted_counts[annotation.hash]:
            deleted_counts[annotation.hash] -= 1
        elif index is not None and annotation.hash in ("", images[index].hash):
            row_by_index[index] = row
        else:
            moved_rows.append(row)

    # A row whose path no longer matches takes an unmatched image with the same hash.
    unmatched_indices: dict[str, list[int]] = defaultdict(list)
    for index in index_by_path.values():
        if index not in row_by_index:
            unmatched_indices[images[index].hash].append(index)
    for row in sorted(moved_rows, key=lambda row: annotations[row].path):
        if candidates := unmatched_indices[annotations[row].hash]:
            row_by_index[candidates.pop(0)] = row
    return {index: annotations[row] for index, row in sorted(row_by_index.items(), key=lambda item: item[1])}


def parse_tag_annotation(annotation: Annotation | None) -> dict[str, bool | None]:
    """Parse a multi-label annotation, whose label is a JSON object: true, false, or null if skipped."""
    with suppress(ValueError):
        if annotation and annotation.label.startswith("{"):
            return dict(json.loads(annotation.label))
    return {}


def compute_annotated_labels(
    images: Sequence[ImageRecord], annotations: Mapping[int, Annotation], task: str
) -> list[str]:
    """Return each image's label after applying `annotations`, which are keyed by image index.

    An unlabelled or excluded image gets "". Negative indices, and labels for another task, are ignored.
    """
    labels = [image.label for image in images]
    annotations = {index: annotation for index, annotation in annotations.items() if index >= 0}
    if task == TAGS:
        included = {
            index: parse_tag_annotation(row) for index, row in annotations.items() if not row.is_exclusion
        }
        labels = _merge_tag_annotations(labels, included)
    for index, annotation in annotations.items():
        if annotation.is_exclusion:
            labels[index] = ""
        elif annotation.label and task == CLASS and not parse_tag_annotation(annotation):
            labels[index] = annotation.label
        elif task == NUMBER and is_number(annotation.label):
            labels[index] = repr(parse_numbers([annotation.label], "An annotation")[annotation.label])
    return labels


def _merge_tag_annotations(labels: list[str], annotations: Mapping[int, dict[str, bool | None]]) -> list[str]:
    """Return the merged labels. A tag that only annotations have is unknown wherever it is not annotated."""
    dataset_tags = {tag for label in set(labels) for tags in decode_tags(label) for tag in tags}
    annotated_tags = {
        tag for annotation in annotations.values() for tag, value in annotation.items() if value
    }
    new_tags = annotated_tags - dataset_tags

    def merge_label(label: str, annotation: dict[str, bool | None]) -> str:
        present, unknown = decode_tags(label) if label else ([], sorted(dataset_tags))
        overrides = {tag: value for tag, value in annotation.items() if value is not None}
        if not (label or overrides):
            return ""
        present = [tag for tag, value in (dict.fromkeys(present, True) | overrides).items() if value]
        return encode_tags(present, {*unknown, *new_tags} - overrides.keys())

    unannotated_labels = {label: merge_label(label, {}) for label in set(labels)}
    return [
        merge_label(label, annotations[index]) if index in annotations else unannotated_labels[label]
        for index, label in enumerate(labels)
    ]


def check_annotation_column(listing: Listing, annotations: Iterable[Annotation], file: Path) -> None:
    """Raise `DataError` if an annotation was made for another label column, such as breed and not colour.

    A column that the table no longer has is assumed to have been renamed, and is accepted.
    """
    for annotation in annotations:
        column = dict(annotation.extra_cells).get(LABEL_COLUMN_HEADER)
        if annotation.decision == LABEL and column in listing.other_columns:
            raise DataError(
                f"{file} has annotations for the column {column!r}, which is not the current label column. "
                "Move that file out of the store for now, or pass ",
                Argument("columns.label", column),
                ".",
            )


def apply_annotations(listing: Listing, annotations: dict[int, Annotation]) -> Listing:
    """Apply `annotations` to a partial `listing`, and keep only the labelled images, or all if none is."""
    labelled_images: list[ImageRecord] = []
    unlabelled_images: list[ImageRecord] = []
    excluded = []
    labels = compute_annotated_labels(listing.images, annotations, listing.task)
    for index, (image, label) in enumerate(zip(listing.images, labels, strict=True)):
        annotation = annotations.get(index)
        if annotation and annotation.is_exclusion:
            excluded.append(image.path)
        destination = labelled_images if label else unlabelled_images
        destination.append(image if label == image.label else replace(image, label=label))
    if not labelled_images:
        return replace(listing, images=unlabelled_images)
    excluded = sorted([*listing.excluded, *excluded])
    return replace(listing, images=labelled_images, unlabelled_images=unlabelled_images, excluded=excluded)


def summarise_annotation_effects(
    images: Sequence[ImageRecord], annotations: dict[int, Annotation], task: str
) -> str:
    """Return a summary of the effect of `annotations` on `images`, such as "3 labelled, 1 relabelled"."""
    new_labels = compute_annotated_labels(images, annotations, task)
    label_pairs = [(images[index].label, new_labels[index]) for index in annotations if new_labels[index]]
    counts = {
        "labelled": sum(not old for old, _ in label_pairs),
        "relabelled": sum(old not in ("", new) for old, new in label_pairs),
        "excluded": sum(annotation.is_exclusion for annotation in annotations.values()),
    }
    counts["unchanged"] = len(annotations) - sum(counts.values())
    return ", ".join(f"{count} {effect}" for effect, count in counts.items() if count)
