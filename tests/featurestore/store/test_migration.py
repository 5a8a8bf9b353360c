"""Stores before format 6: only the rows of images that now decode differently are recomputed."""

import io
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image

from featurestore import Embedder, extract_features, inspect_store, read_features
from featurestore.base.errors import StoreError
from featurestore.images import avif
from featurestore.images.decoder_changes import has_decoding_changed
from featurestore.images.decoding_options import DEFAULT_DECODING
from featurestore.store import cache
from featurestore.store.directory import Store
from featurestore.store.duplicates import open_signatures
from tests.samples import encode_avif, encode_image, generate_png, write_file
from tests.tiny import A, B

pytestmark = pytest.mark.usefixtures("engine")


def make_image(seed):
    return Image.open(io.BytesIO(generate_png(seed, (200, 50, 50))))


def write_legacy_store(data, store, backbones, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(avif, "read_primary_properties", lambda data: [])
        patch.setattr(cache, "FORMAT_VERSION", 5)
        extract_features(data, store, backbones, **options)
    Store(store).get_state_file("unchecked").unlink()


@pytest.fixture
def data(data):
    write_file(data / "red/srgb.avif", encode_avif(make_image(501), primaries=1))
    # The format is detected from the content, not the file extension.
    write_file(data / "red/wide.jpg", encode_avif(make_image(502), primaries=12))
    return data


def check_equals_clean_run(data, store, tmp_path):
    extract_features(data, tmp_path / "clean", [A])
    contents = []
    for directory in (store, tmp_path / "clean"):
        features = read_features(directory, ["a"])
        hashes = [image.hash for image in features.photos]
        with open_signatures(Store(directory), hashes, DEFAULT_DECODING) as read_signatures:
            contents.append((features.arrays["a"].tobytes(), read_signatures(range(len(hashes))).tobytes()))
    assert contents[0] == contents[1]


@pytest.mark.parametrize("change", ["none", "data moved", "shards lost"])
def test_only_the_affected_image_is_recomputed_and_only_once(change, data, store, tmp_path):
    write_legacy_store(data, store, [A])
    if change == "data moved":
        data = data.rename(tmp_path / "moved")
    if change == "shards lost":
        shutil.rmtree(store / "shards")
    assert extract_features(data, store, [A]).computed == {"a": 1}
    assert extract_features(data, store, [A]).computed == {"a": 0}
    check_equals_clean_run(data, store, tmp_path)


def test_augmentations_of_an_affected_image_are_recomputed(data, store):
    (data / "train").mkdir()
    (data / "valid").mkdir()
    for name in ("red", "green"):
        (data / name).rename(data / "train" / name)
        write_file(data / f"valid/{name}/0.png", generate_png(len(name) + 700))
    shutil.rmtree(data / "blue")
    write_legacy_store(data, store, [A], views=2)
    assert extract_features(data, store, [A]).computed == {"a": 3}


def test_an_affected_image_that_returns_later_is_recomputed_then(data, store, tmp_path):
    write_legacy_store(data, store, [A])
    removed = (data / "red/wide.jpg").rename(tmp_path / "wide.jpg")
    assert extract_features(data, store, [A]).computed == {"a": 0}
    removed.rename(data / "red/wide.jpg")
    assert extract_features(data, store, [A]).computed == {"a": 1}
    check_equals_clean_run(data, store, tmp_path)


def test_a_cache_with_outdated_rows_is_incomplete_until_it_is_extracted_again(data, store, notices):
    write_legacy_store(data, store, [A, B])
    Embedder([A], store).transform([data / "red/wide.jpg"])
    with pytest.raises(StoreError, match="incomplete for a, b"):
        read_features(store, progress=notices)
    assert "AVIF" in notices.text
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert [entry.state for entry in inspect_store(store).caches] == ["ready", "incomplete"]
    assert list(read_features(store).arrays) == ["a"]


def test_a_store_without_affected_images_opens_and_needs_no_computing(data, store, notices):
    (data / "red/wide.jpg").unlink()
    write_legacy_store(data, store, [A])
    versions = read_features(store, progress=notices).versions
    assert not notices.text
    assert extract_features(data, store, [A]).computed == {"a": 0}
    assert read_features(store).versions == versions


def test_signatures_from_an_unrecorded_white_level_are_recomputed(store, tmp_path):
    for index in range(8):
        values = np.random.default_rng(index).integers(0, 2**10, (32, 32), np.uint16)
        write_file(tmp_path / f"scans/class{index % 2}/{index}.png", encode_image(Image.fromarray(values)))
    write_legacy_store(tmp_path / "scans", store, [A])
    (store / "signatures/grey64-white1023").rename(store / "signatures/grey64")
    write_file(tmp_path / "scans/class0/bright.png", encode_image(Image.fromarray(values * 64)))
    extract_features(tmp_path / "scans", store, [A])
    check_equals_clean_run(tmp_path / "scans", store, tmp_path)


@pytest.mark.parametrize(
    ("height", "orientation", "expected"), [(65, 6, True), (65, 1, False), (66, 6, False)]
)
def test_a_heic_file_is_affected_if_it_is_rotated_and_has_an_odd_side(
    height, orientation, expected, tmp_path
):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = encode_image(Image.new("RGB", (64, height)), "HEIF", exif=exif.tobytes())
    assert has_decoding_changed(write_file(tmp_path / "image.heic", data)) == expected
