from collections import Counter

import numpy as np

from featurestore.dataset.records import ImageRecord
from heads.models.tasks.classification import Classification
from heads.report.confusion import build_confusion_matrix, list_confused_pairs, select_most_confused_classes
from heads.sweeps.predictions import LabelledPredictions


def make_predictions(outcomes, class_count):
    """Return one-hot predictions from pairs of a true and a predicted class index."""
    images = [ImageRecord(str(index), str(label)) for index, (label, _) in enumerate(outcomes)]
    task = Classification(tuple(map(str, range(class_count))))
    return LabelledPredictions(task, images, np.eye(class_count)[[predicted for _, predicted in outcomes]])


def test_most_confused_classes_are_those_with_the_most_errors():
    """Class 0 has no error, but gets one image of each other class. The worst ones spread their errors."""
    correct = [(label, label) for label in range(60)]
    outcomes = correct + [(label, 0) for label in range(1, 60)]
    outcomes += [(label, (label + step) % 29 + 1) for label in range(36, 60) for step in (1, 2, 3)]
    predictions = make_predictions(outcomes, 60)
    assert set(select_most_confused_classes(predictions)) == set(map(str, range(36, 60)))
    matrix = build_confusion_matrix(predictions, select_most_confused_classes(predictions))
    assert {sum(cell.image_count for cell in row) for row in matrix.rows.values()} == {5}
    assert "0" in matrix.columns
    assert select_most_confused_classes(make_predictions([*correct, (3, 4)], 60)) == ["3"]


def test_confused_pair_sums_errors_in_both_directions():
    first, second = list_confused_pairs(make_predictions([(0, 1)] * 2 + [(1, 0)] * 3 + [(2, 3)] * 4, 4))
    assert first.classes == ("1", "0")
    assert first.counts == (3, 2)
    assert first.image_indices == [0, 1, 2, 3, 4]
    assert second.counts == (4, 0)


def test_counts_stay_in_their_columns_beyond_the_colspan_limit():
    outcomes = np.random.default_rng(0).integers(0, 2100, (300, 2)).tolist()
    actual_counts = Counter()
    for label, cells in build_confusion_matrix(make_predictions(outcomes, 2100)).rows.items():
        ends = np.cumsum([cell.span for cell in cells]).tolist()
        assert ends[-1] == 2100
        assert max(cell.span for cell in cells) <= 1000
        actual_counts += {
            (int(label), end - 1): cell.image_count for end, cell in zip(ends, cells, strict=True)
        }
    assert actual_counts == Counter(map(tuple, outcomes))
