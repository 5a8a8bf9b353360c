"""A hash of an image's stored pixels, which an edit of the file's metadata leaves unchanged."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from featurestore.base.errors import UnreadableImageError
from featurestore.images.decode import load_stored_pixels, read_image_bytes

# Annotation files store these hashes, so neither value may change.
_MIN_JPEG_SIDE = 256
_SAMPLE_STRIDE = 8
_FORMATS_ORIENTED_BY_DECODER = "TIFF", "HEIF"
_CACHE_SIZE = 1 << 16


def compute_pixel_hash(file: Path, content_hash: str) -> str:
    """Return the pixel hash of `file`, or "" if it is unreadable or does not have `content_hash`."""
    try:
        return _hash_pixels(file, content_hash)
    except UnreadableImageError:
        return ""


def list_orientations(pixels: np.ndarray) -> list[np.ndarray]:
    """Return the eight rotations and reflections of `pixels [H, W, ...]`, as views."""
    return [np.rot90(side, quarter_turns) for side in (pixels, pixels[::-1]) for quarter_turns in range(4)]


@lru_cache(maxsize=_CACHE_SIZE)
def _hash_pixels(file: Path, content_hash: str) -> str:
    with load_stored_pixels(read_image_bytes(file, content_hash), _MIN_JPEG_SIDE) as image:
        pixels = np.asarray(image.convert("RGBA") if image.mode == "P" else image)
        if image.format in _FORMATS_ORIENTED_BY_DECODER:
            pixels = min(list_orientations(pixels), key=_sample_pixels)
        digest = hashlib.sha256(str(pixels.shape).encode())
        digest.update(pixels.tobytes())
    return digest.hexdigest()


def _sample_pixels(pixels: np.ndarray) -> tuple[tuple[int, ...], bytes]:
    """Return a sort key that selects the same orientation whichever one the decoder produced."""
    return pixels.shape, pixels[::_SAMPLE_STRIDE, ::_SAMPLE_STRIDE].tobytes()
