import os
from dataclasses import replace

import numpy as np
import pytest

from featurestore import CocktailError, Source, extract_features, read_features
from featurestore.base.text_files import read_text
from featurestore.dataset.records import ImageRecord
from featurestore.images.find import escape_path
from heads import Audit
from heads.audit.summary import SuspectedLabel, audit_features
from heads.models.head import normalise_features
from heads.search import duplicates
from heads.search.duplicates import find_near_duplicates
from tests.heads.synthetic_features import make_blobs, make_features
from tests.samples import generate_png, write_file
from tests.tiny import A

Y = np.arange(900) % 6
SPLITS = np.repeat(["train", "valid", "test"], [600, 150, 150])


@pytest.mark.slow
@pytest.mark.parametrize("max_exact_size", [10_000, 100], ids=["all pairs", "cells"])
def test_near_duplicate_search_finds_exactly_the_inserted_duplicates(max_exact_size, monkeypatch):
    monkeypatch.setattr(duplicates, "_MAX_EXACT_SEARCH_SIZE", max_exact_size)
    y = np.arange(6000) % 50
    x = make_blobs(y, 600, separation=3)  # Images of one class are as close as duplicates can be.
    x[5000:5200] = x[:200] + 0.3 * make_blobs(y[:200], 600, 0, seed=1)
    normalised_features = normalise_features(x, x.mean(axis=0)).astype("f4")
    pairs, distances = find_near_duplicates({"a": normalised_features}, y)
    assert pairs.tolist() == [[i, 5000 + i] for i in range(200)]
    np.testing.assert_allclose(
        distances, 1 - (normalised_features[:200] * normalised_features[5000:5200]).sum(axis=1), rtol=0.35
    )


def test_audit_finds_duplicates_leaks_and_label_issues_and_excludes_no_test_image():
    x = make_blobs(Y, 60, 1)
    labels = Y.copy()
    for duplicate, original in ((6, 0), (12, 600), (18, 750), (606, 756), (768, 762)):
        x[duplicate] = x[original] + 0.01
    flipped = [1, 50, 333, 700]
    labels[[*flipped, 800, 801]] = (Y[[*flipped, 800, 801]] + 1) % 6
    audit = audit_features(make_features({"a": x}, labels, SPLITS))

    def get_index_pairs(pairs):
        return {(int(pair.keep.path), int(pair.copy.path)) for pair in pairs}

    assert get_index_pairs(audit.duplicates) == {(0, 6), (762, 768)}
    assert get_index_pairs(audit.leaks) == {(600, 12), (750, 18), (756, 606)}
    assert {(int(issue.photo.path), int(issue.likely)) for issue in audit.suspects} == {
        (i, Y[i]) for i in flipped
    }
    assert list(map(int, audit.exclusions)) == sorted([6, 12, 18, 606, *flipped])


def test_rare_class_is_not_reported_as_mislabelled():
    y = np.where(np.arange(900) % 60, 0, 1)
    audit = audit_features(make_features({"a": make_blobs(y, 20, 0.3)}, y, SPLITS))
    assert sum(issue.photo.label == "1" for issue in audit.suspects) <= 1


def test_exclusion_list_keeps_existing_lines_and_applies_to_extraction(data, store, engine, tmp_path):
    file = write_file(tmp_path / "exclude.txt", "red/0.png".encode("utf-16"))
    audit = Audit(36, [], [], [SuspectedLabel(ImageRecord("blue/1.png", "blue", "train"), "red", 1, 0)])
    for _ in range(2):
        audit.write_exclusions(file)
    assert file.read_bytes() == "red/0.png\nblue/1.png\n".encode("utf-16")
    assert extract_features(Source(data, exclude=file), store, [A]).images == 34


@pytest.mark.parametrize(
    "content",
    [b"file,label\nred/0.png,red\n", b"red;red/0.png\n", b"0 red/0.png\n", b"caf\xe9 notes", b"\x00\x9f\x81"],
)
def test_file_that_is_not_an_exclusion_list_is_not_modified(content, tmp_path):
    audit = Audit(
        1, [], [], [SuspectedLabel(ImageRecord("blue/1.png", "blue", "train"), "red", 1, 0)], ["red/0.png"]
    )
    with pytest.raises(CocktailError):
        audit.write_exclusions(write_file(tmp_path / "labels.csv", content))
    assert (tmp_path / "labels.csv").read_bytes() == content


@pytest.mark.parametrize("existing_bytes", [b"", "red/\xe9t\xe9.png\r\n".encode("cp1252")])
def test_special_file_names_round_trip_through_the_exclusion_list(
    existing_bytes, data, store, engine, tmp_path
):
    names = [
        "a\nb.png",
        "a\u2028b.png",
        "a, b.png",
        '"a".png',
        " a.png",
        "\x1b[2J.png",
        "長靴.png",
        os.fsdecode(b"\xe9.png"),
    ]
    for seed, name in enumerate(names):
        write_file(data / "red" / name, generate_png(500 + seed))
    label_issues = [
        SuspectedLabel(ImageRecord(escape_path(f"red/{name}"), "red", "train"), "blue", 1, 0)
        for name in names
    ]
    file = write_file(tmp_path / "exclude.txt", existing_bytes)
    for _ in range(2):
        Audit(44, [], [], label_issues).write_exclusions(file)
    assert len(read_text(file).splitlines()) == len(names) + bool(existing_bytes)
    assert file.read_bytes().startswith(existing_bytes)
    assert extract_features(Source(data, exclude=file), store, [A]).images == 36


@pytest.mark.parametrize(
    ("correct_index", "mislabelled_index"), [(0, 7), (7, 0), (0, 601), (601, 0), (751, 0), (0, 751)]
)
def test_only_the_mislabelled_image_of_a_conflicting_pair_is_excluded(correct_index, mislabelled_index):
    x = make_blobs(Y, 60, 1)
    x[mislabelled_index] = x[correct_index] + 0.01
    audit = audit_features(make_features({"a": x}, Y, SPLITS))
    assert [int(pair.wrong.path) for pair in audit.conflicts] == [mislabelled_index]
    assert list(map(int, audit.exclusions)) == (
        [] if SPLITS[mislabelled_index] == "test" else [mislabelled_index]
    )


def test_every_known_duplicate_is_reported():
    x = make_blobs(Y, 60, 1)
    x[0:120:6] = x[750] + 0.2 * make_blobs(Y[:20], 60, 0, seed=1)
    features = make_features({"a": x}, Y, SPLITS)
    for index in (*range(0, 120, 6), 750):
        features.photos[index] = replace(features.photos[index], copies="one")
    assert sorted((int(pair.keep.path), int(pair.copy.path)) for pair in audit_features(features).leaks) == [
        (750, index) for index in range(0, 120, 6)
    ]


@pytest.mark.slow
def test_flipped_labels_are_detected_on_real_features(shared):
    features = read_features(shared / "data/features/flowers", ["efficientnet-b0"])
    rng = np.random.default_rng(0)
    images = features.photos
    train = [i for i, image in enumerate(images) if image.split == "train"]
    issues_before = {issue.photo.path for issue in audit_features(features).suspects}
    indices = rng.choice(train, len(train) // 20, replace=False)
    for index in indices:
        images[index] = replace(
            images[index], label=rng.choice(sorted({image.label for image in images} - {images[index].label}))
        )
    issues_after = {issue.photo.path for issue in audit_features(features).suspects}
    flipped = {images[index].path for index in indices}
    assert len(issues_after & flipped) >= 0.8 * len(flipped)
    assert len(flipped & issues_after - issues_before) >= len(issues_after - issues_before) / 2
