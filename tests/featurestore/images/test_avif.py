"""The `nclx` colours of AVIF files."""

import io
import struct

import pytest
from PIL import Image, ImageCms

from featurestore.images.decode import convert_opened_image, decode_image
from featurestore.images.decoding_options import DEFAULT_DECODING
from featurestore.images.isobmff import read_primary_properties
from tests.samples import encode_avif

SRGB_RED = (200, 60, 60)
P3_RED = (185, 71, 66)  # The same colour in Display P3.


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "expected"),
    [
        (1, 13, SRGB_RED, SRGB_RED),
        (12, 13, P3_RED, SRGB_RED),
        (9, 13, (166, 81, 65), SRGB_RED),
        (9, 16, (148, 148, 148), (255, 255, 255)),  # 58% in PQ is diffuse white.
    ],
)
def test_nclx_colours_become_srgb(primaries, transfer, stored, expected):
    data = encode_avif(Image.new("RGB", (32, 32), stored), primaries, transfer)
    assert decode_image(data).getpixel((9, 9)) == pytest.approx(expected, abs=3)


def test_an_image_that_the_caller_loaded_is_converted_too():
    image = Image.open(io.BytesIO(encode_avif(Image.new("RGB", (32, 32), P3_RED), 12))).convert("RGB")
    assert convert_opened_image(image, DEFAULT_DECODING).getpixel((9, 9)) == pytest.approx(SRGB_RED, abs=3)


def test_an_icc_profile_takes_precedence_over_nclx():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = encode_avif(Image.new("RGB", (32, 32), SRGB_RED), 12, icc_profile=profile)
    assert decode_image(data).getpixel((9, 9)) == pytest.approx(SRGB_RED, abs=3)


def make_box(box_type, *parts):
    payload = b"".join(parts)
    return struct.pack(">I", 8 + len(payload)) + box_type + payload


@pytest.mark.parametrize(
    "associations",
    [
        struct.pack(">II HBB HBB", 0, 2, 1, 1, 1, 7, 1, 0x82),
        struct.pack(">II IBH IBH", 0x01000001, 2, 1, 1, 1, 7, 1, 0x8002),
    ],
    ids=["narrow fields", "wide fields"],
)
def test_only_the_primary_items_properties_are_read(associations):
    properties = make_box(b"ipco", make_box(b"colr", b"gain map"), make_box(b"colr", b"primary"))
    data = make_box(b"ftyp", b"avif") + make_box(
        b"meta",
        bytes(4),
        make_box(b"pitm", struct.pack(">IH", 0, 7)),
        make_box(b"iprp", properties, make_box(b"ipma", associations)),
    )
    assert read_primary_properties(data) == [(b"colr", b"primary")]
    for length in range(len(data) - 2):
        assert read_primary_properties(data[:length]) == []
