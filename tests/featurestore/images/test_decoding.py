"""Finding, decoding and resizing images."""

import csv
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_image

from featurestore.base.errors import DataError, UnreadableImageError
from featurestore.base.runtimes import load_keras
from featurestore.images import batches, find
from featurestore.images.batches import LoadRequest, load_batches
from featurestore.images.decode import decode_image, read_image_bytes
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.find import find_images
from featurestore.images.resize import Frame, resize_image, resize_in_graph
from tests.samples import encode_image, generate_png, write_file, write_images

SAMPLE_IMAGE = Image.fromarray(load_sample_image("china.jpg"))


def compute_absolute_error(actual, expected):
    return np.abs(np.asarray(actual, float) - np.asarray(expected, float))


def test_edge_case_files_have_their_expected_outcomes(shared):
    directory = shared / "awkward"
    image_paths = find_images(directory / "photos")
    rows = list(csv.DictReader((directory / "expected.csv").read_text("utf-8").splitlines()))
    assert sorted(row["file"] for row in rows if row["outcome"] != "ignore") == image_paths
    for row in rows:
        file = directory / "photos" / row["file"]
        if row["outcome"] == "skip":
            with pytest.raises(UnreadableImageError, match=r"empty|web page|image missing"):
                decode_image(read_image_bytes(file))
        elif row["outcome"] == "read":
            expected = Image.open(directory / "expected" / row["expected"]).convert("RGB")
            assert compute_absolute_error(decode_image(read_image_bytes(file)), expected).mean() <= float(
                row["tolerance"]
            ), file


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = encode_image(SAMPLE_IMAGE.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=95)
    assert compute_absolute_error(decode_image(data), SAMPLE_IMAGE).mean() < 4


def test_an_image_with_invalid_metadata_is_decoded():
    data = encode_image(SAMPLE_IMAGE, "JPEG", quality=95, exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert compute_absolute_error(decode_image(data), SAMPLE_IMAGE).mean() < 4


@pytest.mark.parametrize(
    ("image", "image_format", "expected"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "PNG", (127, 127, 127)),
        (Image.new("I;16", (4, 4), 257 * 100), "PNG", (100, 100, 100)),
        (Image.new("F", (4, 4), 0.2), "TIFF", (51, 51, 51)),
        (Image.new("CMYK", (4, 4), (255, 0, 0, 0)), "TIFF", (0, 255, 255)),
    ],
)
def test_every_mode_is_converted_to_rgb_on_white(image, image_format, expected):
    assert decode_image(encode_image(image, image_format)).getpixel((0, 0)) == expected


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_truncated_jpeg_is_decoded_only_if_few_rows_are_missing(mode):
    data = encode_image(SAMPLE_IMAGE.convert(mode), "JPEG")
    assert decode_image(data[:-200]).size == SAMPLE_IMAGE.size
    with pytest.raises(UnreadableImageError, match="image missing"):
        decode_image(data[: len(data) // 2])


def test_reduced_jpeg_decoding_is_close_to_full_size_decoding():
    data = encode_image(SAMPLE_IMAGE.resize((4000, 3000)), "JPEG")
    assert decode_image(data).size == (1000, 750)
    assert (
        compute_absolute_error(
            resize_image(decode_image(data), 224),
            resize_image(decode_image(data, DecodingOptions(reduced=False)), 224),
        ).mean()
        < 1
    )


@pytest.mark.parametrize("side", [16_000, 100_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_pixel_limit_is_checked_from_the_header(side):
    data = generate_png(0)
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(UnreadableImageError, match="250 megapixels"):
        decode_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_a_200_megapixel_image_is_decoded():
    assert decode_image(encode_image(Image.new("L", (16320, 12240)), "JPEG")).size == (2040, 1530)


def test_listing_follows_symlinks_skips_system_files_and_detects_images_by_content(tmp_path):
    root = write_images(
        tmp_path / "data", ["a/1.PNG", "a/no-suffix", "a/._1.PNG", "__MACOSX/a/1.png", ".git/1.png"]
    )
    write_file(root / "a/Thumbs.db", b"\xd0\xcf\x11\xe0")
    (root / "b").symlink_to(write_images(tmp_path / "elsewhere", ["deep/2.png"]))
    (root / "a/loop").symlink_to(root)
    os.mkfifo(root / "a/pipe")
    (root / "c").symlink_to("unmounted")
    assert find_images(root) == ["a/1.PNG", "a/no-suffix", "b/deep/2.png", "c"]


def test_exceeding_the_file_limit_raises_except_on_a_cluster(data, monkeypatch):
    monkeypatch.setattr(find, "MAX_FILES", 10)
    with pytest.raises(DataError, match="more than 10 files"):
        find_images(data)
    assert len(find.find_files(data, cluster=True)[0]) == 36


def test_images_are_decoded_once_with_one_batch_prefetched(data, monkeypatch):
    decoded = []
    requested = []
    monkeypatch.setattr(
        batches, "decode_image", lambda raw, decoding: decoded.append(raw) or decode_image(raw)
    )
    files = sorted(data.rglob("*.png"))
    requests = (requested.append(file) or LoadRequest(file, (Frame(8), Frame(12))) for file in files)
    stream = load_batches(requests, 5)
    results = next(stream)
    assert len(requested) == 10
    results += [result for batch in stream for result in batch]
    assert [result.request.file for result in results] == files
    assert len(decoded) == len(files)
    assert results[0].pixels[Frame(12)].shape == (12, 12, 3)


@pytest.mark.parametrize("shape", [(640, 427), (1, 1), (8, 8), (2000, 12), (64, 64), (65, 30)])
@pytest.mark.parametrize("framing", ["squash", "crop", "pad"])
def test_in_graph_resize_matches_pillow(shape, framing):
    keras = load_keras()
    pixels = keras.Input((None, None, 3))
    model = keras.Model(pixels, resize_in_graph(pixels, 64, framing))
    image = ImageOps.autocontrast(SAMPLE_IMAGE, cutoff=20).resize(shape)  # Hard edges make bicubic overshoot.
    error = compute_absolute_error(model(np.asarray(image, "f4")[None])[0], resize_image(image, 64, framing))
    assert error.max() <= 1
    assert error.mean() < 0.02


def test_each_framing_keeps_the_expected_region():
    pixels = np.repeat([[0, 200, 0]], 30, axis=1).repeat(30, axis=0).astype("u1")
    stripes = Image.fromarray(pixels).convert("RGB")
    squashed, cropped, padded = (
        resize_image(stripes, 12, framing)[..., 0] for framing in ("squash", "crop", "pad")
    )
    assert squashed[:, [0, 6, 11]].tolist() == [[0, pytest.approx(200, abs=5), 0]] * 12
    assert (cropped[:, 2:-2] == 200).all()
    assert (padded[:4] == 128).all()
    assert (padded[8:] == 128).all()
    assert (padded[4:8] == squashed[:4]).all()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "I;16", "L"])
def test_converting_in_strips_changes_no_pixel(mode, monkeypatch):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (50, 30, 4), "u1"))
    data = encode_image((noise.convert("I") if mode == "I;16" else noise).convert(mode))
    expected = np.asarray(decode_image(data))
    monkeypatch.setattr("featurestore.images.colour._STRIP_PIXELS", 200)
    np.testing.assert_array_equal(decode_image(data), expected)
