"""The confusion matrix and the most confused pairs of classes, for the HTML templates."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from featurestore.base.text import sort_classes
from featurestore.dataset.classes import get_display_names
from heads.sweeps.prediction_errors import rank_errors
from heads.sweeps.predictions import LabelledPredictions

MATRIX_CLASSES = 24  # The most classes that fit on a screen with their names.
_MAX_EXTRA_COLUMNS = 9  # For predicted classes that have no row in a partial matrix.
_MAX_COLSPAN = 1000  # HTML's limit.
_PHONE_WIDTH_PIXELS = 260  # The width available for the cells.
_PAPER_WIDTH_PIXELS = 470


@dataclass(frozen=True)
class Cell:
    """One cell of the matrix, or a run of empty cells.

    Empty cells are merged, because otherwise the page would grow quadratically with the number of classes.
    """

    span: int  # The number of columns.
    predicted_class: str = ""
    image_count: int = 0
    row_fraction: float = 0  # The cell's fraction of the images in its row.
    is_correct: bool = False


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix, laid out as an HTML table."""

    columns: list[str]  # The predicted classes.
    rows: dict[str, list[Cell]]  # By true class.

    @property
    def cell_side_pixels(self) -> int:
        """The side length of a cell, in pixels."""
        max_count = max(cell.image_count for cells in self.rows.values() for cell in cells)
        min_side = 26 if len(self.columns) > 4 else 60
        return max(min_side, 8 * len(str(max_count)) + 2)

    @property
    def overflow_css_classes(self) -> str:
        """The CSS classes of the media on which the matrix does not fit, and is shown as a list."""
        width = len(self.columns) * self.cell_side_pixels
        max_widths = {"for-phone": _PHONE_WIDTH_PIXELS, "for-paper": _PAPER_WIDTH_PIXELS}
        return " ".join(css_class for css_class, max_width in max_widths.items() if width > max_width)


@dataclass(frozen=True)
class ConfusedPair:
    """Two classes, and the images of each that were predicted as the other."""

    classes: tuple[str, str]  # The class with more such images comes first.
    counts: tuple[int, int]  # The number of such images in each class.
    image_indices: list[int]  # All of them, by descending confidence.


def _list_predicted_classes(predictions: LabelledPredictions) -> list[str]:
    return [predictions.classes[index] for index in predictions.probabilities.argmax(axis=1)]


def list_confused_pairs(predictions: LabelledPredictions) -> list[ConfusedPair]:
    """Return the confused pairs of classes, by descending number of errors in both directions."""
    images = predictions.images
    predicted_classes = _list_predicted_classes(predictions)
    indices_by_pair = defaultdict(list)
    for index in rank_errors(predictions).tolist():
        indices_by_pair[frozenset((images[index].label, predicted_classes[index]))].append(index)
    pairs = []
    for pair, indices in sorted(indices_by_pair.items(), key=lambda item: -len(item[1])):
        counts = Counter(images[index].label for index in indices)
        first, second = sorted(pair, key=lambda name: (-counts[name], name))
        pairs.append(ConfusedPair((first, second), (counts[first], counts[second]), indices))
    return pairs


def select_most_confused_classes(predictions: LabelledPredictions) -> list[str]:
    """Return the classes with the most errors, in an order that keeps confused pairs together."""
    images = predictions.images
    image_counts = Counter(image.label for image in images)
    error_counts = Counter(
        image.label
        for image, is_correct in zip(images, predictions.sample_scores, strict=True)
        if not is_correct
    )
    ranked = sorted(error_counts, key=lambda name: (-error_counts[name], image_counts[name], name))
    selected = set(ranked[:MATRIX_CLASSES])
    in_pair_order = [
        name for pair in list_confused_pairs(predictions) for name in pair.classes if name in selected
    ]
    return list(dict.fromkeys(in_pair_order))


def build_confusion_matrix(predictions: LabelledPredictions, row_classes: list[str] | None = None) -> Matrix:
    """Return the confusion matrix of `predictions`.

    Args:
        predictions: The predictions of a single-label model.
        row_classes: The true classes that get a row. Default: all. The other classes that their images are
            most often predicted as get extra columns, and the remainder share one last column.
    """
    labels = [image.label for image in predictions.images]
    outcomes = list(zip(labels, _list_predicted_classes(predictions), strict=True))
    all_classes = sort_classes([*predictions.classes, *labels])
    names = get_display_names(all_classes)
    row_labels = dict.fromkeys(row_classes or all_classes)
    other_counts = Counter(
        predicted for label, predicted in outcomes if label in row_labels and predicted not in row_labels
    )
    extra_classes = [name for name, _ in other_counts.most_common(_MAX_EXTRA_COLUMNS)]
    column_by_class = {name: column for column, name in enumerate([*row_labels, *extra_classes])}
    headers = [names[name] for name in column_by_class]
    if len(other_counts) > _MAX_EXTRA_COLUMNS:
        headers.append("(any other)")

    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for label, predicted in outcomes:
        counts[label][column_by_class.get(predicted, len(column_by_class))] += 1
    rows = {names[label]: _build_row(counts[label], headers, column_by_class[label]) for label in row_labels}
    return Matrix(headers, rows)


def _build_row(count_by_column: Counter[int], headers: list[str], correct_column: int) -> list[Cell]:
    """Return the cells of one row, with consecutive empty cells merged."""
    cells = []
    next_column = 0
    for column in (*sorted(count_by_column), len(headers)):
        for start in range(next_column, column, _MAX_COLSPAN):
            cells.append(Cell(min(column - start, _MAX_COLSPAN)))
        if count := count_by_column[column]:
            cells.append(
                Cell(
                    span=1,
                    predicted_class=headers[column],
                    image_count=count,
                    row_fraction=count / count_by_column.total(),
                    is_correct=column == correct_column,
                )
            )
        next_column = column + 1
    return cells
