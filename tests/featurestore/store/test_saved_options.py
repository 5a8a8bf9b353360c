"""The store saves the options that define the dataset."""

import os
import shutil

import pytest

from cocktail_terminal.store_output import serialise_inventory
from featurestore import Columns, Source, extract_features, inspect_store, read_features
from featurestore.base.errors import DataError
from featurestore.base.progress import SILENT
from featurestore.store.directory import Store
from tests.samples import write_file, write_images
from tests.tiny import A, B

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture
def extracted_images(data, store, tmp_path):
    rows = "".join(
        f"{file.relative_to(data)},x,{index % 2}\n" for index, file in enumerate(sorted(data.rglob("*.png")))
    )
    table = write_file(data / "t.csv", f"file,a,b\n{rows}".encode())
    exclude = write_file(tmp_path / "x.txt", b"red/0.png")
    extract_features(Source(data, table, Columns(label="b"), exclude), store, [A], test_share=0.3, views=1)
    return read_features(store).photos


@pytest.mark.slow
def test_saved_options_are_reused_reported_and_reset_by_forget(
    extracted_images, data, store, notices, tmp_path
):
    assert extract_features(data, store, [A], progress=notices).views == 1
    assert read_features(store).photos == extracted_images
    assert len(extracted_images) == 35
    expected_options = {
        "--labels": f"{data}/t.csv",
        "--exclude": f"{tmp_path}/x.txt",
        "--test-share": "0.3",
        "--label-column": "b",
    }
    assert serialise_inventory(inspect_store(store))["remembered"] == expected_options | {"--backbones": "a"}
    assert all(f"{option} {value}" in notices.text for option, value in expected_options.items())
    (data / "t.csv").unlink()
    for forget in (True, False):
        result = extract_features(data, store, [A], forget=forget)
        assert (result.images, result.classes, result.splits["test"], result.views) == (36, 3, 0, 0)


def test_saved_options_follow_a_moved_dataset_and_not_a_different_one(
    extracted_images, data, store, tmp_path
):
    extract_features(shutil.move(data, tmp_path / "moved"), store, [A])
    assert read_features(store).photos == extracted_images
    other_directory = write_images(tmp_path / "other", ["red/0.png", "red/a.png", "pink/a.png"])
    assert extract_features(other_directory, store, [A]).images == 3


def test_missing_saved_file_raises(extracted_images, data, store, tmp_path):
    (tmp_path / "x.txt").unlink()
    with pytest.raises(DataError, match=r"saved option exclude=.*x\.txt.*forget=True"):
        extract_features(data, store, [A])
    assert read_features(store).photos == extracted_images


def test_options_of_a_format_2_store_are_migrated(data, store, tmp_path):
    argv = [str(data), "--exclude", str(write_file(tmp_path / "x.txt", b"red/0.png"))]
    Store(store).save_state(
        "manifest", {"arguments": argv, "listing": "", "recipes": {}, "unfinished": []}, SILENT
    )
    assert Store(store).load_manifest(SILENT).excluded_paths == ["red/0.png"]
    assert extract_features(data, store, [A]).images == 35


def test_non_utf8_names_are_saved(data, store, tmp_path):
    data = data.rename(tmp_path / os.fsdecode(b"caf\xe9"))
    (data / "red/0.png").rename(data / os.fsdecode(b"red/th\xe9.png"))
    extract_features(Source(data, exclude=write_file(data / "x.txt", rb"red/th\xe9.png")), store, [A])
    assert extract_features(data, store, [A]).images == 35


def test_cache_without_augmentations_for_the_new_splits_is_incomplete(data, store, notices):
    extract_features(data, store, [A, B], test_share=0.5, views=1)
    extract_features(data, store, [A], test_share=0)
    assert list(read_features(store, progress=notices).arrays) == ["a"]
    assert "incomplete for b" in notices.text
