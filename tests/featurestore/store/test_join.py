"""Reading and joining external caches."""

import h5py
import numpy as np
import pytest

from featurestore import read_features
from featurestore.base.errors import StoreError
from tests.samples import write_external_cache

DATASETS = {
    "features": np.arange(6, dtype="f2").reshape(3, 2),
    "paths": ["p", "q", "r"],
    "labels": ["x", "y", "x"],
    "splits": ["train", "train", "valid"],
}


def test_rows_are_joined_by_path_and_dropped_rows_are_reported(store, notices):
    write_external_cache(store / "one.h5", **DATASETS)
    write_external_cache(
        store / "two.h5", np.array([[7.0], [8], [9]]), "rsp", "xxx", ["valid", "test", "train"]
    )
    features = read_features(store, progress=notices)
    assert [image.path for image in features.photos] == ["p", "r"]
    assert {name: array.tolist() for name, array in features.arrays.items()} == {
        "one": [[0, 1], [4, 5]],
        "two": [[9], [7]],
    }
    assert "excluded: 1 of one, 1 of two" in notices.text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"labels": "xyy"}, "disagree on the label of r: 'x' and 'y'"),
        ({"splits": ["train", "test", "valid"]}, "disagree on the split of q"),
        ({"splits": ["train", "train", "validation"]}, "the split 'validation'"),
        ({"paths": "abc"}, "No image path is in all"),
        ({"paths": "ppq"}, "two rows with the same path"),
        ({"labels": "xy"}, "labels are not one string for each row"),
        ({"features": np.array([[0], [np.nan], [1]])}, r"two\.h5 has NaN or infinite features for q"),
        ({"features": np.zeros((3, 2, 2))}, "not a 2D array of floats"),
    ],
)
def test_inconsistent_cache_raises_with_the_cause(overrides, message, store):
    write_external_cache(store / "one.h5", **DATASETS)
    write_external_cache(store / "two.h5", **DATASETS | overrides)
    with pytest.raises(StoreError, match=message):
        read_features(store)
    assert list(read_features(store, ["one"]).arrays) == ["one"]


def test_extra_datasets_and_attributes_are_ignored(store):
    write_external_cache(store / "one.h5", **DATASETS)
    with h5py.File(store / "one.h5", "r+") as h5:
        h5["groups"] = np.arange(3)
        h5["hashes"] = np.arange(7)
        h5.attrs.update(recipe="my own notes", format_version="3.1")
    features = read_features(store)
    assert (len(features.photos), features.origins) == (3, {})


def test_missing_backbone_raises(store):
    write_external_cache(store / "one.h5", **DATASETS)
    with pytest.raises(StoreError, match="contains one, but not two"):
        read_features(store, ["two"])


def write_with_task(file, task, labels):
    write_external_cache(file, **DATASETS | {"labels": labels})
    with h5py.File(file, "a") as h5:
        h5.attrs["task"] = task


@pytest.mark.parametrize("string_type", [str, np.bytes_])
@pytest.mark.parametrize(
    ("task", "labels", "expected"),
    [
        ("tags", ['["b","a"]', "[]", '["a", null, "b"]'], ['["a", "b"]', "[]", '["a", null, "b"]']),
        ("number", ["1", "2.50", "-3e2"], ["1.0", "2.5", "-300.0"]),
        ("class", ["1", "[]", "x"], ["1", "[]", "x"]),
    ],
)
def test_task_attribute_determines_label_parsing(task, labels, expected, string_type, store):
    write_with_task(store / "declared.h5", string_type(task), labels)
    write_external_cache(store / "undeclared.h5", **DATASETS | {"labels": labels})
    features = read_features(store)
    assert features.task == task
    assert [image.label for image in features.photos] == expected


@pytest.mark.parametrize(
    ("task", "label"),
    [("tags", "a|b"), ("tags", '"a"'), ("tags", "[1, 0]"), ("number", "heavy"), ("number", "nan")],
)
def test_label_that_is_invalid_for_the_task_raises(task, label, store):
    write_with_task(store / "one.h5", task, [label] * 3)
    with pytest.raises(StoreError, match=rf"one\.h5.*task='{task}'"):
        read_features(store)


def test_caches_with_different_tasks_raise(store):
    write_with_task(store / "one.h5", "class", ["1", "2", "3"])
    write_with_task(store / "two.h5", "number", ["1", "2", "3"])
    with pytest.raises(StoreError, match=r"one\.h5 has task='class', two\.h5 has task='number'"):
        read_features(store)


def test_an_unrelated_task_attribute_is_reported_and_the_cache_opens(store, notices):
    write_with_task(store / "one.h5", "dog breeds", DATASETS["labels"])
    assert read_features(store, progress=notices).task == "class"
    assert "task='dog breeds'" in notices.text
