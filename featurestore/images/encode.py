"""Encoding images for display."""

import base64
import io

from PIL import Image


def encode_jpeg(image: Image.Image, quality: int = 85) -> bytes:
    """Return `image` as a JPEG file without metadata."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, comment=b"")
    return buffer.getvalue()


def encode_data_url(jpeg: bytes) -> str:
    """Return a base64 `data:` URL for the file `jpeg`."""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
