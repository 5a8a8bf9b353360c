"""Images with invalid metadata, images of more than 8 bits, and unsupported formats."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin, TiffImagePlugin, TiffTags

from featurestore import extract_features, preview_data, read_features
from featurestore.base.errors import DataError
from featurestore.images.decode import decode_image
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.probe import infer_white_level
from heads import Settings
from heads.fused import Classifier, fit
from tests.samples import encode_image, write_file
from tests.tiny import make_tiny_resnet

NOISE = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)


def encode_16_bit_png(values):
    """Return `values` as a 16-bit PNG file. Pillow cannot write 16-bit RGB."""

    def make_chunk(chunk_type, data):
        return (
            struct.pack(">I", len(data))
            + chunk_type
            + data
            + struct.pack(">I", zlib.crc32(chunk_type + data))
        )

    colour_type = 2 if values.ndim == 3 else 0
    header = struct.pack(">IIBBBBB", *values.shape[1::-1], 16, colour_type, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in values)
    return (
        b"\x89PNG\r\n\x1a\n"
        + make_chunk(b"IHDR", header)
        + make_chunk(b"IDAT", zlib.compress(rows))
        + make_chunk(b"IEND", b"")
    )


def test_exif_orientation_is_applied_when_another_tag_has_the_wrong_type():
    # The resolution tag has the ASCII type instead of RATIONAL.
    entries = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72\0")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    assert decode_image(encode_image(Image.fromarray(NOISE), "JPEG", exif=exif)).size == (16, 24)


@pytest.mark.parametrize(("image_format", "options"), [("PNG", {}), ("WEBP", {"lossless": True})])
def test_invalid_exif_is_ignored(image_format, options):
    np.testing.assert_array_equal(
        decode_image(encode_image(Image.fromarray(NOISE), image_format, exif=b"junk" * 5, **options)), NOISE
    )


def test_a_png_with_megabytes_of_xmp_is_read():
    png_info = PngImagePlugin.PngInfo()
    png_info.add_itxt("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    np.testing.assert_array_equal(decode_image(encode_image(Image.fromarray(NOISE), pnginfo=png_info)), NOISE)


def test_a_heic_files_nclx_colours_become_srgb():
    image = decode_image((Path(__file__).parents[2] / "images/display-p3.heic").read_bytes())
    assert image.getpixel((9, 9)) == pytest.approx((200, 60, 60), abs=2)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("is_greyscale", [True, False])
def test_16_bit_files_are_scaled_by_the_datasets_white_level(bits, is_greyscale):
    levels = NOISE[..., :1].repeat(3, axis=2) if is_greyscale else NOISE
    values = np.rint((levels[..., 0] if is_greyscale else levels) * ((2**bits - 1) / 255))
    files = [encode_16_bit_png(values), encode_16_bit_png(values // 8)]
    white_level = infer_white_level(files)
    assert white_level == (2**bits - 1 if bits < 16 else 0)
    for file, expected in zip(files, (levels, levels / 8), strict=True):
        np.testing.assert_allclose(
            decode_image(file, DecodingOptions(white_level=white_level)), expected, atol=1.01
        )


@pytest.mark.slow
def test_predict_scales_16_bit_files_by_the_training_white_level(tmp_path, store):
    data = tmp_path / "data"
    backbone = make_tiny_resnet(tmp_path, "tiny", 32)
    for index in range(24):
        label = "bright" if index % 2 else "dark"
        values = np.random.default_rng(index).integers(0, 4096 if index % 2 else 1000, (20, 20))
        write_file(data / label / f"{index}.png", encode_16_bit_png(values))
        write_file(
            tmp_path / "plain" / label / f"{index}.png",
            encode_image(Image.fromarray(np.rint(values * 255 / 4095).astype("u1"))),
        )
    sweep = fit(data, store, [backbone], tmp_path / "model", settings=Settings(head="ridge")).sweep
    extract_features(tmp_path / "plain", tmp_path / "other", [backbone])
    features = read_features(store)
    np.testing.assert_allclose(
        features.arrays["tiny"], read_features(tmp_path / "other").arrays["tiny"], atol=1e-4
    )
    file = data / features.photos[-1].path
    with Image.open(file) as image:
        for prediction in Classifier(tmp_path / "model").predict([file, image]):
            np.testing.assert_allclose(
                prediction.probabilities, sweep.head.probabilities(features.arrays)[-1], atol=1e-4
            )


def encode_multiband_tiff():
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, value in {256: 4, 257: 4, 258: (16,) * 9, 262: 1, 277: 9}.items():
        tags[tag] = value
        tags.tagtype[tag] = TiffTags.SHORT
    return b"II*\0\x08\0\0\0" + tags.tobytes(8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (encode_multiband_tiff(), "a TIFF of 9 bands of 16-bit numbers; save one or three bands"),
        (
            encode_image(Image.new("F", (4, 4), -3.5), "TIFF"),
            "float values are not within 0 to 1; save it as an 8- or 16-bit PNG",
        ),
        (bytes(128) + b"DICM", "a DICOM file; convert it"),
    ],
    ids=["bands", "floats", "dicom"],
)
def test_the_error_names_the_format_when_no_file_is_readable(content, cause, tmp_path):
    for name in ("a/1.tif", "b/1.tif"):
        write_file(tmp_path / name, content)
    with pytest.raises(DataError, match=cause):
        preview_data(tmp_path)


@pytest.mark.parametrize("alpha", [200, 255])
def test_an_alpha_channel_that_is_never_opaque_is_reported(alpha, tmp_path, notices):
    for name in ("a/1.png", "b/1.png"):
        write_file(tmp_path / name, encode_image(Image.new("RGBA", (4, 4), (9, 9, 9, alpha))))
    preview_data(tmp_path, progress=notices)
    assert ("infrared" in notices.text) == (alpha < 255)
