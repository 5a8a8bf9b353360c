"""Annotations and exclusions survive an edit of metadata, and never pass to a different image."""

import csv
import io
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from featurestore import Source, extract_features, preview_data, prune_store, read_features
from featurestore.base.digest import compute_file_digest
from featurestore.dataset.annotations import read_annotations
from featurestore.images.pixel_hash import compute_pixel_hash
from heads import Settings, audit_store, search_heads
from heads.labelling.annotation_store import AnnotationChange
from tests.heads.labelling.sessions import open_embedded_session, read_cached_labels
from tests.samples import encode_image, generate_png, write_file
from tests.tiny import A

pytestmark = pytest.mark.usefixtures("engine")
FORMATS = "JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM", "JPEG2000"


def encode_seeded_image(seed, image_format="JPEG", **options):
    return encode_image(Image.open(io.BytesIO(generate_png(seed, shape=(40, 50)))), image_format, **options)


def make_exif(**tags):
    exif = Image.Exif()
    exif.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return exif


def add_metadata(image_format):
    """Return `encode_seeded_image(1, image_format)` with metadata of a kind that the format has."""
    original = encode_seeded_image(1, image_format)
    if image_format == "BMP":
        return encode_seeded_image(1, image_format, dpi=(300, 300))
    if image_format == "PPM":
        return original.replace(b"\n", b"\n# comment\n", 1)
    if image_format in ("GIF", "JPEG2000"):
        return encode_seeded_image(1, image_format, comment=b"comment")
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "comment")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = make_exif(Rating=5, Orientation=6)
    return encode_seeded_image(1, image_format, exif=exif, icc_profile=profile, pnginfo=text)


def add_comment(file):
    content = file.read_bytes()
    file.write_bytes(content[:2] + b"\xff\xfe" + struct.pack(">H", 9) + b"comment" + content[2:])


def hash_pixels(directory, content):
    file = write_file(directory / "image", content)
    return compute_pixel_hash(file, compute_file_digest(file))


def extract_labels(data, store, **options):
    extract_features(data, store, [A], precision="f32", **options)
    return read_cached_labels(store)


def annotate(data, store, annotations):
    with open_embedded_session(data, store) as session:
        paths = [image.path for image in session.api.collection.images]
        session.api.save_annotations(
            [AnnotationChange(paths.index(path), *rest) for path, *rest in annotations], "review"
        )


def remove_pixel_hashes(store):
    """Reduce the annotation file to the columns that version 0.6 wrote."""
    with (store / "answers.csv").open(newline="") as file:
        rows = [row[:6] for row in csv.reader(file)]
    with (store / "answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def annotated_data(data, store):
    """A dataset in which red/fixed.jpg is relabelled blue, and red/excluded.jpg is excluded."""
    write_file(data / "red/fixed.jpg", encode_seeded_image(1))
    write_file(data / "red/excluded.jpg", encode_seeded_image(2))
    annotate(data, store, [("red/fixed.jpg", "label", "blue"), ("red/excluded.jpg", "exclude")])
    return data


@pytest.mark.parametrize("image_format", FORMATS)
def test_pixel_hash_depends_on_pixels_and_not_on_metadata(image_format, tmp_path):
    original = encode_seeded_image(1, image_format)
    edited = add_metadata(image_format)
    assert original != edited
    assert hash_pixels(tmp_path, original) == hash_pixels(tmp_path, edited) != ""
    assert hash_pixels(tmp_path, original) != hash_pixels(tmp_path, encode_seeded_image(2, image_format))


def test_pixel_hash_of_heic_ignores_added_boxes(tmp_path):
    original = (Path(__file__).parents[2] / "images/display-p3.heic").read_bytes()
    edited = original + struct.pack(">I", 15) + b"freecomment"
    assert hash_pixels(tmp_path, original) == hash_pixels(tmp_path, edited) != ""


def test_pixel_hash_is_stable_and_empty_for_an_unreadable_file(tmp_path):
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    assert hash_pixels(tmp_path, encode_image(Image.fromarray(pixels))).startswith("357827e7a0fd8faa")
    assert hash_pixels(tmp_path, b"junk") == ""


@pytest.mark.parametrize("match_source", ["pixel hash", "signature", "signature after prune", "migration"])
def test_annotations_survive_metadata_edits(match_source, annotated_data, store, notices):
    if match_source == "signature after prune":
        extract_labels(annotated_data, store)
    if match_source != "pixel hash":
        remove_pixel_hashes(store)
    if match_source == "signature after prune":
        prune_store(store)
    if match_source == "migration":
        extract_labels(annotated_data, store)
    if not match_source.startswith("signature"):
        shutil.rmtree(store / "signatures")
    add_comment(annotated_data / "red/excluded.jpg")
    write_file(annotated_data / "red/fixed.jpg", add_metadata("JPEG"))
    before = (store / "answers.csv").read_bytes()
    assert preview_data(annotated_data, store).images == 37
    assert (store / "answers.csv").read_bytes() == before
    labels = extract_labels(annotated_data, store, progress=notices)
    assert labels["red/fixed.jpg"] == "blue"
    assert "red/excluded.jpg" not in labels
    assert "not applied" not in notices.text
    for row in read_annotations(store / "answers.csv"):
        assert row.hash == compute_file_digest(annotated_data / row.path)
        assert row.pixel_hash


def test_annotation_survives_edits_combined_with_renames(annotated_data, store):
    (annotated_data / "red/fixed.jpg").rename(annotated_data / "red/renamed.jpg")
    extract_labels(annotated_data, store)
    moved = (annotated_data / "red/renamed.jpg").rename(annotated_data / "green/renamed.jpg")
    add_comment(moved)
    assert extract_labels(annotated_data, store)["green/renamed.jpg"] == "blue"


def test_annotation_survives_an_edit_during_a_labelling_session(annotated_data, store):
    with open_embedded_session(annotated_data, store) as session:
        add_comment(annotated_data / "red/fixed.jpg")
        session.run_audit()
        assert {entry["name"]: entry["count"] for entry in session.api.get_state()["state"]["classes"]} == {
            "blue": 13,
            "green": 12,
            "red": 12,
        }
        session.api.save_annotations([AnnotationChange(0, "skip")], "")
    assert extract_labels(annotated_data, store)["red/fixed.jpg"] == "blue"


@pytest.mark.parametrize("edited_path", ["red/kept.jpg", "red/copy.jpg"])
def test_editing_one_of_two_identical_files_keeps_the_same_one_excluded(edited_path, data, store):
    for path in ("red/kept.jpg", "red/copy.jpg"):
        write_file(data / path, encode_seeded_image(1))
    annotate(data, store, [("red/kept.jpg", "keep"), ("red/copy.jpg", "exclude")])
    add_comment(data / edited_path)
    assert {"red/kept.jpg", "red/copy.jpg"} & extract_labels(data, store).keys() == {"red/kept.jpg"}


def test_a_kept_pair_stays_resolved_after_both_files_are_edited(data, store):
    paths = ["red/a.jpg", "red/b.jpg"]
    for path in paths:
        write_file(data / path, encode_seeded_image(1, comment=path))
    with open_embedded_session(data, store) as session:
        first, second = (
            index for index, image in enumerate(session.api.collection.images) if image.path in paths
        )
        session.api.save_annotations(
            [
                AnnotationChange(first, "keep", paired_index=second),
                AnnotationChange(second, "keep", paired_index=first),
            ],
            "review",
        )
    for path in paths:
        add_comment(data / path)
    extract_labels(data, store)
    assert set(paths) not in [{pair.keep.path, pair.copy.path} for pair in audit_store(store).duplicates]


@pytest.mark.parametrize("has_pixel_hash", [True, False])
def test_a_different_image_at_the_same_path_inherits_nothing(has_pixel_hash, annotated_data, store, notices):
    if not has_pixel_hash:
        remove_pixel_hashes(store)
    write_file(annotated_data / "red/fixed.jpg", encode_seeded_image(3))
    (annotated_data / "red/excluded.jpg").unlink()
    assert extract_labels(annotated_data, store, progress=notices)["red/fixed.jpg"] == "red"
    reasons = [line for line in notices.text.splitlines() if "not applied" in line]
    assert ["has changed" in line and "1 (red/fixed.jpg)" in line for line in reasons] == [True, False]
    assert "no longer exists: 1 (red/excluded.jpg)" in reasons[1]


def test_a_file_on_the_exclusion_list_stays_excluded_and_is_not_reported_as_missing(
    annotated_data, store, notices
):
    source = Source(annotated_data, exclude=write_file(store.parent / "exclude.txt", b"red/fixed.jpg"))
    extract_labels(source, store)
    add_comment(annotated_data / "red/fixed.jpg")
    assert "red/fixed.jpg" not in extract_labels(annotated_data, store, progress=notices)
    assert "the file is excluded" in notices.text
    assert "no longer exists" not in notices.text


def test_migration_keeps_all_rows_and_columns_and_does_not_outdate_the_caches(annotated_data, store, notices):
    digest = compute_file_digest(annotated_data / "red/fixed.jpg")
    rows = f"red/fixed.jpg,blue,label,,,{digest},mine\nred/0.png,green,,,,,\ngone.png,blue,label,,,ff,\n"
    file = write_file(store / "answers.csv", f"path,label,answer,asked,reviewed,hash,note\n{rows}".encode())
    expected = read_annotations(file)
    modified = file.stat().st_mtime_ns
    extract_labels(annotated_data, store)
    assert read_annotations(file) == expected
    assert [bool(row.pixel_hash) for row in read_annotations(file)] == [True, False, False]
    assert file.stat().st_mtime_ns == modified
    search_heads(store, settings=Settings(head="ridge"), progress=notices)
    assert "missing the latest" not in notices.text
    assert len(read_features(store).photos) == 38
