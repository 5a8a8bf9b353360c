"""Duplicate signatures of 16-bit files are computed at the dataset's white level."""

import shutil

import numpy as np
import pytest
from PIL import Image

from featurestore import extract_features, prune_store, read_features
from featurestore.base.progress import SILENT
from featurestore.images.decode import decode_image
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.signature import compute_signature
from featurestore.store.directory import Store
from featurestore.store.duplicates import open_signatures
from heads.fused.artifact.training_manifest import build_training_manifest
from tests.samples import encode_image, write_file
from tests.tiny import A

pytestmark = pytest.mark.usefixtures("engine")


def write_scan(file, seed, bit_count):
    values = np.random.default_rng(seed).integers(0, 2**bit_count, (32, 32), np.uint16)
    write_file(file, encode_image(Image.fromarray(values)))


@pytest.fixture
def data(tmp_path):
    for index in range(12):
        write_scan(tmp_path / f"data/class{index % 2}/{index}.png", index, bit_count=10)
    return tmp_path / "data"


def check_signatures(store, data, white_level):
    decoding = DecodingOptions(white_level=white_level)
    features = read_features(store)
    assert features.decoding == decoding
    files = [data / image.path for image in features.photos]
    expected = np.array([compute_signature(decode_image(file.read_bytes(), decoding)) for file in files])
    with open_signatures(
        Store(store), [image.hash for image in features.photos], decoding
    ) as read_signatures:
        assert read_signatures(range(len(files))).tobytes() == expected.tobytes()


def test_signatures_computed_without_features_use_the_white_level(data, store):
    extract_features(data, store, [A])
    shutil.rmtree(store / "signatures")
    assert extract_features(data, store, [A]).computed == {"a": 0}
    prune_store(store)
    check_signatures(store, data, white_level=1023)


def test_signatures_are_recomputed_when_the_white_level_changes(data, store):
    extract_features(data, store, [A])
    write_scan(data / "class0/bright.png", 99, bit_count=12)
    extract_features(data, store, [A])
    check_signatures(store, data, white_level=4095)


def test_a_models_fingerprints_do_not_depend_on_stored_signatures(data, store):
    extract_features(data, store, [A])
    arguments = (read_features(store), Store(store), Store(store).load_manifest(SILENT), SILENT)
    expected = build_training_manifest(*arguments).fingerprints
    shutil.rmtree(store / "signatures")
    assert build_training_manifest(*arguments).fingerprints.tobytes() == expected.tobytes()
