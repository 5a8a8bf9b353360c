"""Corrupt files are reported and rebuilt, and files of a newer format are not modified."""

import h5py
import pytest

from featurestore import CocktailError, extract_features, prune_store, read_features
from featurestore.base.errors import CorruptFileError, StoreError
from tests.samples import flip_byte, generate_png, read_cache, write_file
from tests.tiny import A, B

pytestmark = pytest.mark.usefixtures("engine")


def truncate_file(file):
    file.write_bytes(file.read_bytes()[:-100])


@pytest.mark.parametrize("corrupt_file", [truncate_file, lambda file: file.write_bytes(b"")])
def test_corrupt_cache_is_reported_and_rebuilt_from_shards(corrupt_file, data, store, notices):
    extract_features(data, store, [A, B])
    expected = read_cache(store / "b.h5")
    corrupt_file(store / "b.h5")
    with pytest.raises(CorruptFileError, match=r"b\.h5 is damaged.*extract_features"):
        read_features(store)
    with pytest.raises(StoreError, match="pruning would delete"):
        prune_store(store)
    assert extract_features(data, store, [A], progress=notices).computed == {"a": 0}
    assert "b.h5 is damaged" in notices.text
    assert read_cache(store / "b.h5") == expected


@pytest.mark.slow
def test_flipped_cache_byte_never_affects_the_result(data, store):
    extract_features(data, store, [A])
    file = store / "a.h5"
    original_bytes = file.read_bytes()
    expected = read_cache(file)
    for step in range(200):
        file.write_bytes(original_bytes)
        flip_byte(file, step / 200)
        assert extract_features(data, store, [A]).computed == {"a": 0}
        assert read_cache(file) == expected


@pytest.mark.parametrize("is_cache_corrupt", [False, True])
def test_corrupt_shard_is_reported_and_recomputed(is_cache_corrupt, data, store, notices):
    extract_features(data, store, [A])
    expected = read_cache(store / "a.h5")
    (shard,) = store.glob("shards/*/*.npz")
    flip_byte(shard, 0.8)
    if is_cache_corrupt:
        truncate_file(store / "a.h5")
    write_file(data / "red/new.png", generate_png(99))
    assert extract_features(data, store, [A], progress=notices).computed == {
        "a": 37 if is_cache_corrupt else 1
    }
    assert shard.name in notices.text
    assert expected.items() < read_cache(store / "a.h5").items()


@pytest.mark.parametrize("name", ["manifest", "hashes", "splits"])
def test_corrupt_state_file_is_reported_and_does_not_change_the_cache(name, data, store, notices):
    extract_features(data, store, [A])
    for seed in range(90, 99):  # So that regenerated splits would differ from the recorded ones.
        write_file(data / f"red/{seed}.png", generate_png(seed))
    extract_features(data, store, [A])
    expected = read_cache(store / "a.h5")
    flip_byte(store / f"state/{name}.json")
    assert extract_features(data, store, [A], progress=notices).computed == {"a": 0}
    assert f"{name}.json is damaged" in notices.text
    assert read_cache(store / "a.h5") == expected


def test_newer_format_is_rejected_and_not_modified(data, store):
    extract_features(data, store, [A])
    with h5py.File(store / "a.h5", "r+") as h5:
        h5.attrs["cocktail_format_version"] += 1
    expected = (store / "a.h5").read_bytes()
    for action in (lambda: read_features(store), lambda: extract_features(data, store, [A])):
        with pytest.raises(CocktailError, match="newer cocktail"):
            action()
    assert (store / "a.h5").read_bytes() == expected


def test_cache_opened_by_the_caller_is_not_reported_as_corrupt(data, store, notices):
    extract_features(data, store, [A])
    with h5py.File(store / "a.h5"):
        assert len(read_features(store).photos) == 36
        extract_features(data, store, [A], progress=notices)
    assert "damaged" not in notices.text


@pytest.mark.parametrize("is_relabelled", [False, True])
def test_user_modified_cache_is_backed_up(is_relabelled, data, store):
    extract_features(data, store, [A])
    with h5py.File(store / "a.h5", "r+") as h5:
        if is_relabelled:
            h5["labels"][0] = "red"
        else:
            h5["notes"] = [1, 2]
    modified_bytes = (store / "a.h5").read_bytes()
    write_file(data / "red/new.png", generate_png(99))
    assert extract_features(data, store, [A]).computed == {"a": 1}
    assert [file.read_bytes() for file in (store / "replaced").iterdir()] == [modified_bytes]
