"""Unlabelled images are embedded, and their caches are published once they have labels."""

import shutil

import pytest

from featurestore import Source, extract_features, inspect_store, prune_store, read_features
from featurestore.base.errors import DataError, StoreError
from featurestore.extraction import embed, precision
from featurestore.images import batches
from heads.fused import fit
from tests.featurestore.extraction.test_precision import HalfEngine
from tests.samples import read_cache, write_colour_dataset, write_file
from tests.tiny import A, B

pytestmark = pytest.mark.usefixtures("engine")


def copy_to_flat_directory(data, flat_directory):
    for file in data.glob("*/*.png"):
        write_file(flat_directory / f"{file.parent.name}-{file.name}", file.read_bytes())
    return flat_directory


@pytest.mark.parametrize("label_source", ["directories", "table"])
def test_adding_labels_later_computes_and_decodes_nothing(label_source, data, store, tmp_path, monkeypatch):
    extract_features(data, tmp_path / "clean", [A], framing="crop")
    flat_directory = copy_to_flat_directory(data, tmp_path / "flat")
    write_file(flat_directory / "broken.jpg", b"junk")
    first = extract_features(flat_directory, store, [A, B], framing="crop")
    assert (first.images, first.classes, first.computed, len(first.skipped)) == (36, 0, {"a": 36, "b": 36}, 1)
    assert extract_features(flat_directory, store, [A]).computed == {"a": 0}
    assert [entry.state for entry in prune_store(store).caches] == ["unlabelled"] * 2
    with pytest.raises(StoreError, match="have no labels"):
        read_features(store)

    monkeypatch.setattr(batches, "decode_image", None)
    rows = "".join(f"{file.name},{file.name.partition('-')[0]}\n" for file in flat_directory.glob("*.png"))
    source = (
        data
        if label_source == "directories"
        else Source(flat_directory, write_file(tmp_path / "t.csv", rows.encode()))
    )
    assert extract_features(source, store, [A, B]).computed == {"a": 0, "b": 0}
    assert sorted(read_cache(store / "a.h5").values()) == sorted(read_cache(tmp_path / "clean/a.h5").values())
    assert [entry.state for entry in inspect_store(store).caches] == ["ready"] * 2


def test_unlabelled_run_does_not_change_a_labelled_store(data, store, tmp_path):
    extract_features(Source(data, exclude=write_file(tmp_path / "x.txt", b"red/0.png")), store, [A])
    before = read_features(store).versions
    extra_data = write_colour_dataset(tmp_path / "more", 2, first_seed=500)
    assert extract_features(copy_to_flat_directory(extra_data, tmp_path / "flat"), store, [A]).computed == {
        "a": 6
    }
    assert read_features(store).versions == before
    assert prune_store(store).remembered
    shutil.copytree(extra_data, data, dirs_exist_ok=True)
    assert extract_features(data, store, [A]).computed == {"a": 0}


def test_labelled_subset_keeps_the_precision_of_the_unlabelled_run(data, store, tmp_path, monkeypatch):
    monkeypatch.setattr(precision.PrecisionSelector, "_saves_time", lambda self, *_: self._image_count >= 30)
    monkeypatch.setattr(embed, "choose_engine", lambda *_: HalfEngine(0.001))
    extract_features(copy_to_flat_directory(data, tmp_path / "flat"), store, [A])
    shutil.rmtree(data / "red")
    later = extract_features(data, store, [A])
    assert (later.computed, later.precisions) == ({"a": 0}, {"a": "f16"})


def test_fit_rejects_unlabelled_images_early_and_unreadable_datasets_raise(data, store, tmp_path):
    with pytest.raises(DataError, match="no class directories"):
        fit(copy_to_flat_directory(data, tmp_path / "flat"), store, [A], tmp_path / "model")
    assert not store.exists()
    for content in (b"junk", b""):
        with pytest.raises(DataError, match="can be read"):
            extract_features(write_file(tmp_path / "junk/a.jpg", content).parent, store, [A])
