"""Extraction keeps the store in sync with the dataset, and computes only what is missing."""

import os
import shutil

import numpy as np
import pytest

from featurestore import extract_features, inspect_store, prune_store, read_features
from featurestore.base.errors import DataError, StoreError
from featurestore.images import batches
from featurestore.store import hashes
from tests.samples import generate_png, read_cache, write_colour_dataset, write_external_cache, write_file
from tests.tiny import A, B, make_fake_backbone

pytestmark = pytest.mark.usefixtures("engine")


def test_a_second_run_computes_loads_and_rewrites_nothing(data, store, engine):
    write_file(data / "red/broken.jpg", b"not an image")
    first = extract_features(data, store, [A, B])
    assert (first.images, first.computed, first.engine) == (36, {"a": 36, "b": 36}, "a fake engine")
    inode = (store / "a.h5").stat().st_ino
    engine.loaded_backbones = []
    second = extract_features(data, store, [A, B])
    assert (second.computed, second.skipped, engine.loaded_backbones) == ({"a": 0, "b": 0}, first.skipped, [])
    assert (store / "a.h5").stat().st_ino == inode


def test_unreadable_files_are_skipped_without_misaligning_labels(data, store, tmp_path):
    extract_features(data, tmp_path / "clean", [A])
    write_file(data / "blue/0a.jpg", b"")
    write_file(data / "blue/1a.jpg", b"<!DOCTYPE html>")
    write_file(data / "green/0a.png", generate_png(7)[:200])
    write_file(data / "green/1a.NEF", generate_png(8))
    (data / "red/0a.jpg").symlink_to("nowhere")
    os.mkfifo(data / "red/1a.jpg")
    result = extract_features(data, store, [A])
    reasons = ["empty", "web page", "damaged", "camera raw", "No such file", "not a regular file"]
    assert all(reason in skipped.reason for reason, skipped in zip(reasons, result.skipped, strict=True))
    assert read_cache(store / "a.h5") == read_cache(tmp_path / "clean/a.h5")


def test_one_readable_class_is_an_error(store, tmp_path):
    write_file(tmp_path / "data/x/1.png", generate_png(0))
    write_file(tmp_path / "data/y/1.png", b"junk")
    with pytest.raises(DataError, match="one class"):
        extract_features(tmp_path / "data", store, [A])


def test_features_do_not_depend_on_the_other_backbones(data, store, tmp_path):
    extract_features(data, store, [A, B])
    extract_features(data, tmp_path / "alone", [B])
    assert read_cache(store / "b.h5") == read_cache(tmp_path / "alone/b.h5")


def test_renaming_relabelling_and_moving_compute_nothing(data, store, tmp_path):
    extract_features(data, store, [A, B])
    before = read_cache(store / "b.h5")
    (data / "red/0.png").rename(data / "blue/renamed.png")
    (data / "red/1.png").unlink()
    assert extract_features(data.rename(tmp_path / "moved"), store, [A]).computed == {"a": 0}
    after = read_cache(store / "b.h5")  # Not requested, but updated because it needs no computation.
    assert after["blue/renamed.png"] == ("blue", *before["red/0.png"][1:])
    assert len(after) == 35


def test_overwrite_with_the_same_size_and_mtime_is_detected(data, store, monkeypatch):
    monkeypatch.setattr(hashes, "TIMESTAMP_RESOLUTION_SECONDS", -1)
    file = write_file(data / "red/0.png", generate_png(1).ljust(9999, b"\0"))
    extract_features(data, store, [A])
    stat = file.stat()
    while file.stat().st_ctime_ns == stat.st_ctime_ns:
        file.write_bytes(generate_png(99).ljust(9999, b"\0"))
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    hashed_paths = []
    file_digest = batches.compute_content_hash
    monkeypatch.setattr(
        batches, "compute_content_hash", lambda path: hashed_paths.append(path) or file_digest(path)
    )
    assert extract_features(data, store, [A]).computed == {"a": 1}
    assert hashed_paths == [file]


def test_image_modified_during_the_run_is_not_stored_under_its_old_hash(data, store, engine):
    engine.before_image = lambda: write_file(data / "red/9.png", generate_png(99))
    assert [file.path for file in extract_features(data, store, [A]).skipped] == ["red/9.png"]
    engine.before_image = lambda: None
    assert extract_features(data, store, [A]).computed == {"a": 1}


@pytest.mark.parametrize(
    "changed_backbone", [make_fake_backbone("a", size=10), make_fake_backbone("a", weights="two")]
)
def test_different_recipe_neither_reuses_nor_deletes_embeddings(changed_backbone, data, store, notices):
    extract_features(data, store, [A])
    before = read_cache(store / "a.h5")
    assert extract_features(data, store, [changed_backbone], progress=notices).computed == {"a": 36}
    assert "its previous recipe" in notices.text
    assert all(row != before[path] for path, row in read_cache(store / "a.h5").items())
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert read_cache(store / "a.h5") == before


@pytest.mark.parametrize("keeps_only_cache", [False, True])
def test_different_or_partial_dataset_deletes_no_embeddings(keeps_only_cache, data, store, tmp_path):
    extract_features(data, store, [A])
    before = read_cache(store / "a.h5")
    if keeps_only_cache:
        shutil.rmtree(store / "shards")
        shutil.rmtree(store / "state")
    partial_data = shutil.copytree(data, tmp_path / "half", ignore=shutil.ignore_patterns("red"))
    assert extract_features(partial_data, store, [A]).computed == {"a": 0}
    assert extract_features(write_colour_dataset(tmp_path / "other", 3, 500), store, [A]).computed == {"a": 9}
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert read_cache(store / "a.h5") == before


def test_external_cache_is_backed_up_instead_of_overwritten(data, store, notices):
    write_external_cache(store / "a.h5", np.ones((1, 2)), ["p"], ["x"], ["train"])
    external_content = (store / "a.h5").read_bytes()
    extract_features(data, store, [A], progress=notices)
    (backup_file,) = (store / "replaced").iterdir()
    assert backup_file.read_bytes() == external_content
    assert str(backup_file) in notices.text


def test_renamed_copy_of_a_cache_is_treated_as_external(data, store):
    extract_features(data, store, [A])
    shutil.copy(store / "a.h5", store / "backup.h5")
    features = read_features(store)
    assert (list(features.arrays), list(features.origins)) == (["a", "backup"], ["a"])


def test_stale_backbone_is_reported_and_skipped(data, store, notices):
    extract_features(data, store, [A, B])
    write_file(data / "red/new.png", generate_png(99))
    assert extract_features(data, store, [A]).computed == {"a": 1}
    assert list(read_features(store, progress=notices).arrays) == ["a"]
    assert f"`cocktail features {data} --backbones b" in notices.text
    assert "incomplete for b: skipped" in notices.text
    with pytest.raises(StoreError, match="incomplete for b"):
        read_features(store, ["a", "b"])
    assert [entry.state for entry in inspect_store(store).caches] == ["ready", "incomplete"]


def test_pruning_frees_only_what_no_cache_uses(data, store):
    extract_features(data, store, [make_fake_backbone("a", weights="old")])
    extract_features(data, store, [A])
    (data / "red/0.png").unlink()
    extract_features(data, store, [A])
    before = inspect_store(store)
    cache = read_cache(store / "a.h5")
    after = prune_store(store)
    assert (before.spare_rows, after.spare_rows) == (37, 0)
    assert after.shard_bytes < before.shard_bytes
    (store / "a.h5").unlink()
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert read_cache(store / "a.h5") == cache


def test_data_directory_is_never_modified(data, store):
    def read_change_times():
        return {path: path.stat().st_ctime_ns for path in (data, *data.rglob("*"))}

    before = read_change_times()
    extract_features(data, store, [A])
    assert read_change_times() == before


def test_names_in_any_script_or_encoding_are_stored(data, store):
    write_file(data / "長靴/été.png", generate_png(90))
    write_file(data / os.fsdecode(b"caf\xe9/th\xe9.png"), generate_png(91))
    extract_features(data, store, [A])
    cache = read_cache(store / "a.h5")
    assert (cache["長靴/été.png"][0], cache["caf\\xe9/th\\xe9.png"][0]) == ("長靴", "caf\\xe9")


def test_small_and_case_variant_classes_give_warnings(data, store, notices):
    write_file(data / "Red/only.png", (data / "red/0.png").read_bytes())
    write_file(data / "lone/only.png", generate_png(99))
    extract_features(data, store, [A], progress=notices)
    assert read_cache(store / "a.h5")["lone/only.png"][1] == "train"
    for expected_text in ("'Red' and 'red' are separate", "no valid image: lone", "Red/only.png = red/0.png"):
        assert expected_text in notices.text
