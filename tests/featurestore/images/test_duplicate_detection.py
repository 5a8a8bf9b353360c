"""Near-duplicate detection, from signatures and from fingerprints."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from benchmarks.image_edits import apply_random_edits
from featurestore.base.components import find_connected_components
from featurestore.images.decode import decode_image
from featurestore.images.duplicates import descriptors
from featurestore.images.duplicates.fingerprints import compute_fingerprints, match_fingerprints
from featurestore.images.duplicates.links import get_index_pairs, link_duplicates
from featurestore.images.signature import compute_signature
from tests.scenes import encode_duplicate, generate_scene


def make_signature_getter(images):
    return np.array(list(map(compute_signature, images))).__getitem__


def compute_component_ids(images):
    links = link_duplicates(len(images), make_signature_getter(images))
    return find_connected_components(len(images), get_index_pairs(links))


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29))))
def test_connected_components_match_scipy(pairs):
    pairs = np.array(pairs, int).reshape(-1, 2)
    _, expected = connected_components(sparse.coo_array((np.ones(len(pairs)), pairs.T), (30, 30)))
    _, actual = np.unique(find_connected_components(30, pairs), return_inverse=True)
    np.testing.assert_array_equal(actual, expected)


def test_expanded_descriptors_match_those_of_reoriented_thumbnails():
    thumbnails = np.random.default_rng(0).integers(0, 256, (5, 64, 64), np.uint8)
    expanded = descriptors._expand_orientations(descriptors.compute_dct_descriptors(thumbnails)[:, 0])
    for orientation, actual in enumerate(expanded):
        expected = descriptors.compute_dct_descriptors(descriptors.apply_orientation(thumbnails, orientation))
        np.testing.assert_allclose(actual, expected[:, 0].reshape(5, -1), atol=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("max_brute_force_images", [4000, 50], ids=["all pairs", "cells"])
def test_any_number_of_edited_duplicates_form_one_component(max_brute_force_images, monkeypatch):
    monkeypatch.setattr(descriptors, "_MAX_BRUTE_FORCE_IMAGES", max_brute_force_images)
    monkeypatch.setattr(descriptors, "_IMAGES_PER_CELL", 30)
    seeds = np.repeat(range(64), [1] * 40 + [2] * 15 + [8] * 8 + [70])
    images = [decode_image(encode_duplicate(generate_scene(seed), index)) for index, seed in enumerate(seeds)]
    component_ids = compute_component_ids(images)
    component_counts = Counter(seed for seed, _ in set(zip(seeds, component_ids, strict=True)))
    assert component_counts.total() == len(set(component_ids)) <= 65
    assert all(component_counts[seed] == 1 for seed in range(55, 64))


def test_reoriented_and_resized_images_are_duplicates():
    images = [
        generate_scene(0),
        generate_scene(0).resize((900, 500)),
        *map(generate_scene(0).transpose, Image.Transpose),
    ]
    assert not compute_component_ids(images).any()
    fingerprints = compute_fingerprints(make_signature_getter(images[:1]), np.arange(1))
    assert match_fingerprints(fingerprints, make_signature_getter(images), len(images)).all()


def test_blank_and_striped_images_are_not_duplicates():
    stripes = np.tile(np.arange(64, dtype="u1") % 8 * 30, (64, 1))
    images = [Image.new("RGB", (level, 9), (level, level, level)) for level in (1, 2, 128, 129, 254, 255)]
    images += [Image.fromarray(np.roll(stripes, shift, 1)).convert("RGB") for shift in range(3)]
    assert compute_component_ids(images).tolist() == list(range(9))


@pytest.mark.slow
def test_similar_handwritten_digits_are_not_merged():
    from sklearn.datasets import load_digits

    images = [
        Image.fromarray((255 - 15 * digit).astype("u1")).convert("RGB") for digit in load_digits().images
    ]
    component_ids = compute_component_ids(images)
    assert len(set(component_ids)) > 0.98 * len(component_ids)


def test_fingerprints_match_only_duplicates():
    fingerprints = compute_fingerprints(
        make_signature_getter(list(map(generate_scene, range(50)))), np.arange(50)
    )
    queries = [decode_image(encode_duplicate(generate_scene(seed), seed)) for seed in range(100)]
    is_match = match_fingerprints(fingerprints, make_signature_getter(queries), 100)
    assert is_match[:50].mean() > 0.95
    assert not is_match[50:].any()
    assert fingerprints.itemsize < 256


@pytest.mark.slow
def test_duplicates_of_real_images_are_detected(shared):
    rng = random.Random(1)
    files = sorted(shared.glob("data/clothing/test/*/*.jpg"))[::3]
    images = [apply_random_edits(decode_image(file.read_bytes()), rng) for file in files for _ in range(3)]
    component_ids = compute_component_ids(images).reshape(-1, 3)
    assert (component_ids == component_ids[:, :1]).all(axis=1).mean() > 0.93
    assert len(set(component_ids[:, 0])) >= len(files) - 1
