"""Augmentations of the training images, and their embeddings in the store."""

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from featurestore import extract_features, inspect_store, prune_store, read_features
from featurestore.images.augmentation import augment_image
from tests.samples import generate_png, read_cache, write_file
from tests.tiny import A, B


@given(st.integers(8, 300), st.integers(8, 300), st.integers())
def test_augmentation_has_no_blank_corner(width, height, seed):
    assert np.min(augment_image(Image.new("RGB", (width, height), "white"), str(seed))) == 255


def test_augmentations_are_seeded_and_half_are_flipped_unless_disabled():
    ramp = Image.fromarray(np.tile(np.arange(200, dtype="u1"), (100, 1)))

    def measure_gradients(flip):
        augmentations = [np.array(augment_image(ramp, str(seed), flip), int) for seed in range(100)]
        return [augmentation[:, -1].mean() - augmentation[:, 0].mean() for augmentation in augmentations]

    assert measure_gradients(True) == measure_gradients(True)
    assert 35 < sum(gradient < 0 for gradient in measure_gradients(True)) < 65
    assert 110 < min(measure_gradients(False)) < 150
    assert len(set(measure_gradients(False))) == 100


def test_augmentations_do_not_change_the_other_cache_datasets(engine, data, store):
    baseline = extract_features(data, store, [A])
    before = read_cache(store / "a.h5")
    assert extract_features(data, store, [A], views=3).computed == {"a": 3 * baseline.splits["train"]}
    assert read_cache(store / "a.h5") == before
    augmentations = read_features(store).augmentations["a"]
    assert augmentations.shape == (baseline.splits["train"], 3, 6)
    assert len(np.unique(augmentations.reshape(-1, 6), axis=0)) == 3 * len(augmentations)


def test_augmentations_do_not_depend_on_path_count_or_other_backbones(engine, data, store, tmp_path):
    def read_augmentations_by_hash(store):
        features = read_features(store, ["a"])
        hashes = [image.hash for image in features.photos if image.split == "train"]
        return dict(zip(hashes, features.augmentations["a"][:, :2].tolist(), strict=True))

    extract_features(data, store, [A], views=2)
    (data / "red").rename(data / "a red")
    extract_features(data, tmp_path / "other", [B, A], views=4)
    assert read_augmentations_by_hash(store) == read_augmentations_by_hash(tmp_path / "other")


def test_augmentation_count_and_framing_persist_until_changed(engine, data, store):
    extract_features(data, store, [A], views=2, framing="pad")
    write_file(data / "red/new.png", generate_png(99))
    second_run = extract_features(data, store, [A])
    (new_image,) = (image for image in read_features(store).photos if image.path == "red/new.png")
    assert (second_run.views, second_run.computed["a"]) == (2, 3 if new_image.split == "train" else 1)
    assert (inspect_store(store).caches[0].framing, prune_store(store).spare_rows) == ("pad", 0)
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert extract_features(data, store, [A], views=0).computed == {"a": 0}
    with h5py.File(store / "a.h5") as h5:
        assert "views" not in h5
    assert extract_features(data, store, [A], framing="crop").computed == {"a": 37}


def test_interrupted_augmentation_resumes(engine, data, store):
    training_count = extract_features(data, store, [A]).splits["train"]
    remaining_steps = iter(range(23))  # The first three embeddings measure the cost.

    def interrupt_when_exhausted():
        if next(remaining_steps, None) is None:
            raise KeyboardInterrupt

    engine.before_image = interrupt_when_exhausted
    with pytest.raises(KeyboardInterrupt):
        extract_features(data, store, [A], views=2)
    engine.before_image = lambda: None
    assert extract_features(data, store, [A]).computed == {"a": 2 * training_count - 20}
