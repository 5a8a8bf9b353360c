"""Duplicate images in a store: how they are matched, and how they affect the splits."""

import io
import shutil
from collections import defaultdict

import numpy as np
import pytest
from PIL import ExifTags, Image

from featurestore import Columns, Source, extract_features, prune_store, read_features
from featurestore.base.digest import compute_digest
from featurestore.base.progress import SILENT
from featurestore.dataset.duplicates import mark_duplicates
from featurestore.dataset.listing import list_images
from featurestore.dataset.records import ImageRecord
from featurestore.extraction import dataset
from featurestore.images import batches
from featurestore.images.decode import decode_image
from featurestore.images.duplicates.links import LINK_DTYPE, DuplicateMatches, find_duplicate_matches
from featurestore.images.signature import compute_signature
from tests.samples import encode_image, flip_byte, generate_png, write_file
from tests.scenes import encode_duplicate, generate_scene, write_scenes
from tests.tiny import A, B

pytestmark = pytest.mark.usefixtures("engine")


def list_duplicate_sets(images):
    paths_by_set = defaultdict(set)
    for image in images:
        paths_by_set[image.copies].add(image.path)
    return sorted(sorted(paths) for name, paths in paths_by_set.items() if name)


def find_duplicate_sets(paths, shots=(), links=(), progress=SILENT):
    images = [ImageRecord(path, path.partition("/")[0], hash=compute_digest(path)) for path in paths]
    return list_duplicate_sets(
        mark_duplicates(
            images,
            DuplicateMatches(
                [image.hash for image in images], np.array(list(links), LINK_DTYPE), list(shots)
            ),
            progress,
        )
    )


def read_splits_by_scene(store):
    scene_splits = defaultdict(set)
    for image in read_features(store).photos:
        scene_splits[image.path.partition("_")[0]].add(image.split)
    return scene_splits


@pytest.mark.slow
def test_duplicates_share_a_split_with_any_backbone_and_images_are_decoded_once(tmp_path, monkeypatch):
    data = write_scenes(tmp_path / "data", 8, copies=6)
    decoded = []
    monkeypatch.setattr(
        batches, "decode_image", lambda data, decoding: decoded.append(1) or decode_image(data)
    )
    assert extract_features(data, tmp_path / "a", [A], test_share=0.2).copies == 24 * 5
    assert len(decoded) < 144 + 5
    extract_features(data, tmp_path / "b", [B], test_share=0.2)
    scene_splits = read_splits_by_scene(tmp_path / "a")
    assert scene_splits == read_splits_by_scene(tmp_path / "b")
    assert set(map(tuple, scene_splits.values())) == {("train",), ("valid",), ("test",)}


@pytest.mark.slow
def test_saved_splits_that_separate_duplicates_are_corrected_with_a_warning(
    store, notices, tmp_path, monkeypatch
):
    data = write_scenes(tmp_path / "data", 8, copies=6)
    with monkeypatch.context() as patch:
        patch.setattr(dataset, "mark_duplicates", lambda images, *_: images)
        extract_features(data, store, [A], test_share=0.2)
    shutil.rmtree(store / "signatures")
    (store / "state/copies.json").unlink()
    assert extract_features(data, store, [A], progress=notices).computed == {"a": 0}
    assert set(map(tuple, read_splits_by_scene(store).values())) == {("train",), ("valid",), ("test",)}
    assert "moved to another split" in notices.text
    assert "to join their duplicates" in notices.text


def test_duplicate_across_user_splits_is_reported_as_a_leak(store, tmp_path):
    write_scenes(tmp_path / "data/train", 4)
    write_scenes(tmp_path / "data/test", 2, first_seed=50)
    write_file(tmp_path / "data/test/red/again.jpg", encode_duplicate(generate_scene(1, (200, 50, 50)), 7))
    (leak,) = extract_features(tmp_path / "data", store, [A]).leaks
    assert leak.to_dict() == {"path": "test/red/again.jpg", "split": "test", "like": "train/red/1_0.jpg"}


def test_damaged_signatures_are_recomputed_and_unused_ones_are_pruned(data, store, notices):
    extract_features(data, store, [A])
    flip_byte(next(store.glob("signatures/*/*.npz")))
    (data / "red/0.png").unlink()
    assert extract_features(data, store, [A], progress=notices).images == 35
    assert "damaged" in notices.text
    (data / "red/1.png").unlink()
    extract_features(data, store, [A])
    prune_store(store)
    assert sum(len(np.load(file)["hashes"]) for file in store.glob("signatures/*/*.npz")) == 34


def test_file_names_identify_duplicates_within_a_class():
    uuid = "0f8fad5b-d9cb-469f-a165-70867728950"
    expected_sets = [
        [f"a/IMG_1_jpg.rf.{compute_digest(n)[:32]}.jpg" for n in range(3)],
        [f"a/a_original_2.jpg_{uuid}{n}.jpg" for n in range(2)],
        [
            "a/rex.jpg",
            "a/rex - Copy (2).jpg",
            "a/rex_flipped.png",
            "a/rex_aug_3.jpg",
            "a/rex_rot-15_crop.jpg",
        ],
    ]
    distinct_paths = [
        f"b/IMG_1_jpg.rf.{'0' * 32}.jpg",
        "b/rex_flipped.jpg",
        "a/rex (2).jpg",
        "a/cat_aug_1.jpg",
        "a/cat_aug_2.jpg",
    ]
    assert find_duplicate_sets(
        [path for paths in expected_sets for path in paths] + distinct_paths
    ) == sorted(map(sorted, expected_sets))


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_signature_includes_exif_camera_and_timestamp(mode):
    def read_camera_and_time(model, time):
        exif = Image.Exif()
        exif[ExifTags.Base.Model] = model
        exif[ExifTags.Base.Orientation] = 6
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
        image = Image.open(io.BytesIO(generate_png(0))).convert(mode)
        return compute_signature(decode_image(encode_image(image, "JPEG", exif=exif)))[
            ["camera", "taken"]
        ].item()

    a = read_camera_and_time("X", "2024:12:31 23:59:59")
    b = read_camera_and_time("X", "2025:01:01 00:00:02")
    c = read_camera_and_time("Y", "2025:01:01 00:00:02")
    assert (b[1] - a[1], a[0] == b[0], b[0] == c[0], read_camera_and_time("X", "0000:00:00 00:00:00")) == (
        3,
        True,
        False,
        (0, 0),
    )


def test_short_bursts_are_duplicates_but_long_sequences_are_not(notices):
    paths = [f"a/{n:03}" for n in range(300)] + ["b/0", "b/1", "b/2"]
    burst = [(1, 100, 0), (1, 102, 1), (1, 107, 2), (2, 103, 3), (1, 500, 4), (1, 104, 300)]
    assert find_duplicate_sets(paths, burst) == [paths[:3]]
    for step in (0, 1, 3):
        assert find_duplicate_sets(paths, [(1, 1 + step * n, n) for n in range(120)]) == []
    assert len(find_duplicate_sets(paths, [(1, 1 + n + 7 * (n // 3), n) for n in range(120)])) == 40
    assert find_duplicate_sets(paths, [(1, n, n) for n in (300, 301, 302)], progress=notices) == []
    assert "Most images of b" in notices.text


def test_similar_scans_are_duplicates_only_with_a_strong_match():
    paths = [f"{'ab'[n % 10 == 0]}/{n:03}" for n in range(200)]
    links = [(n, n + 1, 0.95, 0.01, False) for n in range(60)] + [
        (101, 102, 1, 0, True),
        (103, 104, 0.95, 0.12, False),
    ]
    assert find_duplicate_sets(paths, links=links) == [paths[101:103], paths[103:105]]


@pytest.mark.parametrize(("other_count", "set_count"), [(20, 1), (2, 0)])
def test_duplicate_set_may_cover_most_but_not_all_of_a_class(other_count, set_count):
    paths = [f"a/{n:03}" for n in range(100 + other_count)] + ["b/0"]
    assert (
        find_duplicate_sets(paths, links=[(n, n + 1, 0.95, 0.1, False) for n in range(99)])
        == [paths[:100]] * set_count
    )


@pytest.mark.slow
def test_real_solar_cells_are_not_chained_together(shared):
    data = shared / "data/solar-cells"
    images = list_images(Source(data, data / "labels.csv", Columns(label="state")), SILENT).images
    images = [ImageRecord(image.path, image.label, hash=compute_digest(image.path)) for image in images]
    signatures = np.array(
        [compute_signature(decode_image((data / image.path).read_bytes())) for image in images]
    )
    duplicate_sets = list_duplicate_sets(
        mark_duplicates(
            images, find_duplicate_matches([image.hash for image in images], signatures.__getitem__), SILENT
        )
    )
    assert sum(map(len, duplicate_sets)) < 12
