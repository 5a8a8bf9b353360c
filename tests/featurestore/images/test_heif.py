"""The HEIC decoder."""

import numpy as np
import pillow_heif
from PIL import Image

from featurestore.images.decode import MIN_REDUCED_SIDE, decode_image
from tests.samples import encode_image


def test_the_loaded_libheif_has_the_security_fixes():
    version = tuple(int(part) for part in pillow_heif.libheif_version().split("."))
    assert version >= (1, 23, 7)


def test_an_embedded_thumbnail_does_not_replace_the_image():
    side = MIN_REDUCED_SIDE + 100
    image = Image.new("RGB", (side, side), (200, 60, 60))
    data = encode_image(image, "HEIF", thumbnails=[MIN_REDUCED_SIDE + 40], enc_params={"preset": "ultrafast"})
    np.testing.assert_allclose(decode_image(data), image, atol=2)
