"""Reported scores exclude the images that the head trained on, and state their uncertainty."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from featurestore.base.progress import SILENT
from heads import Score, Settings
from heads.metrics.statistics import compare_paired
from heads.models.tasks.classification import Classification
from heads.report.documents import serialise_sweep
from heads.report.sentences import describe_sweep
from heads.report.tables import build_metrics_table
from heads.search import nested
from heads.sweeps.predictions import LabelledPredictions
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import SPLITS, Y, make_bit_features, make_blobs, make_features

RIDGE = Settings(head="ridge")


def assign_duplicate_sets(features, duplicate_sets):
    images = [
        replace(image, copies=name) for image, name in zip(features.photos, duplicate_sets, strict=True)
    ]
    return replace(features, photos=images)


def format_summary(sweep):
    return "\n".join(describe_sweep(sweep))


def test_duplicating_every_image_does_not_narrow_intervals():
    rng = np.random.default_rng(0)
    groups = np.repeat(range(40), 8)
    is_correct = rng.random(40) < 0.9
    is_other_correct = rng.random(40) < 0.6
    a = rng.random(40)
    b = rng.random(40)
    assert Score.from_mask(is_correct[groups], groups).interval == pytest.approx(
        Score.from_mask(is_correct).interval
    )
    for x, y in ((is_correct, is_other_correct), (a, b)):
        assert vars(compare_paired(x[groups], y[groups], groups)) == pytest.approx(vars(compare_paired(x, y)))


def test_duplicates_share_a_fold_and_the_estimate_holds_on_new_images():
    y = np.arange(3000) % 4
    indices = np.repeat(range(100), 8)
    x = make_blobs(y, 200, 0.15)
    duplicates = x[indices] + make_blobs(0 * indices, 200, 0, seed=1) / 2
    sweep = run_sweep(
        assign_duplicate_sets(
            make_features({"a": duplicates}, y[indices], ["train"] * 800), map(str, indices)
        ),
        RIDGE,
        SILENT,
    )
    new_accuracy = (sweep.head.probabilities({"a": x[100:].astype("f4")}).argmax(axis=1) == y[100:]).mean()
    assert sweep.nested.interval[0] < new_accuracy < sweep.nested.interval[1] < 0.9
    assert sweep.winner.valid.independent == 100
    assert "800 images (effective n = 100" in format_summary(sweep)


def test_held_out_images_with_a_duplicate_in_an_earlier_split_are_not_scored():
    duplicate_sets = [""] * len(Y)
    duplicate_sets[0] = duplicate_sets[1000] = duplicate_sets[1500] = "a"
    duplicate_sets[1001] = duplicate_sets[1501] = "b"
    sweep = run_sweep(
        assign_duplicate_sets(make_bit_features(), duplicate_sets), replace(RIDGE, refit=False), SILENT
    )
    assert (sweep.winner.valid.total, sweep.test.total) == (499, 298)
    assert [leak["path"] for leak in serialise_sweep(sweep)["leaks"]] == ["01000", "01500", "01501"]
    assert "training set: 2." in format_summary(sweep)


def test_bursts_are_reported_as_the_cause_of_a_validation_test_gap():
    y = np.arange(600) % 4
    indices = np.append(np.arange(800) % 100, np.arange(100, 600))
    x = make_blobs(y, 200, 0.1)[indices] + make_blobs(0 * indices, 200, 0, seed=1) / 2
    splits = np.repeat(["train", "valid", "test"], [700, 100, 500])
    text = format_summary(run_sweep(make_features({"a": x}, y[indices], splits), RIDGE, SILENT))
    assert "differ significantly" in text
    assert "bursts" in text
    assert "`group` column" in text


@pytest.mark.parametrize(
    ("noisy_split", "cause"), [("test", "their labels or class distribution"), ("valid", "probably easier")]
)
def test_gap_without_bursts_is_attributed_to_another_cause(noisy_split, cause):
    labels = np.where((noisy_split == SPLITS) & (np.arange(len(Y)) % 3 == 0), (Y + 1) % 4, Y)
    text = format_summary(run_sweep(make_bit_features(labels), RIDGE, SILENT))
    assert cause in text
    assert "bursts" not in text
    assert "optimistic" not in text


def test_validation_is_reported_as_optimistic_only_when_it_exceeds_test():
    sweep = run_sweep(make_bit_features(), RIDGE, SILENT)
    correct_count = round(300 * sweep.winner.valid.accuracy)
    texts = [
        format_summary(structs.replace(sweep, test=Score(correct_count + offset, 300))) for offset in (-1, 1)
    ]
    assert ["optimistic" in text for text in texts] == [True, False]
    assert "differ significantly" not in "".join(texts)


@pytest.mark.slow
def test_nested_estimate_has_no_selection_bias():
    y = np.arange(20) % 2
    scores = []
    for seed in range(6):
        noise = {name: make_blobs(0 * y, 5, seed=10 * seed + n) for n, name in enumerate("abcd")}
        sweep = run_sweep(make_features(noise, y, ["train"] * 20), RIDGE, SILENT)
        scores.append((sweep.winner.valid.accuracy, sweep.nested.accuracy))
    validation_accuracy, estimate = np.mean(scores, axis=0)
    assert estimate < 0.56
    assert validation_accuracy > 0.62


@pytest.mark.parametrize("refit", [True, False])
def test_inner_searches_exclude_their_outer_fold_and_the_test_split(refit, monkeypatch):
    y = np.arange(60) % 3
    searched_examples = []
    features = make_features({"a": make_blobs(y)}, y, np.repeat(["train", "valid", "test"], [36, 18, 6]))
    features.augmentations["a"] = features.arrays["a"][:36, None] + 0.01

    def record_search(inner_examples, *arguments, select_head=nested.select_head, **options):
        searched_examples.append(inner_examples)
        return select_head(inner_examples, *arguments, **options)

    monkeypatch.setattr(nested, "select_head", record_search)
    sweep = run_sweep(features, replace(RIDGE, refit=refit), SILENT)
    held_out_images = [
        image
        for inner_examples in searched_examples
        for image in features.photos[:54]
        if image.path not in inner_examples.duplicate_keys
    ]
    assert held_out_images == sorted(sweep.nested_predictions.images, key=held_out_images.index)
    assert len(held_out_images) == (54 if refit else 18)
    for inner_examples in searched_examples:
        assert set(inner_examples.splits) == {"train", "valid"}
        np.testing.assert_allclose(
            inner_examples.augmentations["a"][:, 0],
            inner_examples.features["a"][: len(inner_examples.augmentations["a"])] + 0.01,
        )
    assert "nested cross-validation" in describe_sweep(sweep)[1]
    assert "too small to be reliable" in describe_sweep(sweep)[3]


def test_unknown_class_counts_in_the_auc_and_is_noted_in_the_log_loss():
    images = make_features({}, "aabc", ["test"] * 4).photos
    evaluation = LabelledPredictions(
        Classification(("a", "b")), images, np.array([[0.9, 0.1], [0.9, 0.1], [0.1, 0.9], [0.5, 0.5]])
    ).evaluation
    assert (evaluation.average_precision, evaluation.log_loss) == pytest.approx((2 / 3, -np.log(0.9)))
    assert ["Log loss, on the 3 images of the model's classes", "0.105"] in build_metrics_table(
        evaluation
    ).rows


def test_single_image_classes_are_reported_as_unscored():
    y = np.append(np.arange(20) % 2, 2)
    assert "no scored image: 2." in format_summary(
        run_sweep(make_features({"a": make_blobs(y)}, y, ["train"] * 21), RIDGE, SILENT)
    )
