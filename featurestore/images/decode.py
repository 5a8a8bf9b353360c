"""Decoding an image file as a viewer displays it: EXIF-oriented, 8-bit sRGB, on a white background."""

import hashlib
import io
import logging
import math
import re
import stat
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from featurestore.base.digest import compute_file_digest
from featurestore.base.errors import ImageTooLargeError, UnreadableImageError
from featurestore.base.worker_process import is_worker_process
from featurestore.images.avif import register_avif_opener
from featurestore.images.colour import convert_to_8_bit, convert_to_srgb
from featurestore.images.decoding_options import DEFAULT_DECODING, MAX_PIXELS, DecodingOptions
from featurestore.images.unsupported_formats import describe_unidentified_file, describe_unsupported_extension

MAX_BYTES = 2_000_000_000

# JPEGs are decoded at 1/2, 1/4 or 1/8 scale while both sides stay at least this long. It is the largest
# input of any backbone, so one decode serves them all, and features don't depend on which others run.
MIN_REDUCED_SIDE = 600
_MAX_MISSING_ROW_FRACTION = 0.1  # Of a truncated JPEG.
_MAX_CONCURRENT_DECODE_PIXELS = 40_000_000  # Larger images are decoded one at a time, to bound memory.
_MAX_PNG_TEXT_BYTES = 32 << 20  # Photoshop's edit history often exceeds Pillow's limit of 1 MB.
_JPEG_START_MARKER = b"\xff\xd8"
_JPEG_END_MARKER = b"\xff\xd9"
_EXIF_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# An allowlist, because Pillow runs external programs for some formats, such as EPS.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM", "JPEG2000")

_large_image_lock = threading.Lock()
register_avif_opener()
pillow_heif.register_heif_opener(thumbnails=False)  # Otherwise `draft` would decode an embedded thumbnail.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, _MAX_PNG_TEXT_BYTES)
logging.getLogger("PIL.TiffImagePlugin").addHandler(logging.NullHandler())  # Our own errors give the cause.
# glibc returns freed blocks of over 32 MB to the OS. Pillow's 16 MB blocks would stay in each thread's arena.
Image.core.set_block_size(max(Image.core.get_block_size(), 64 << 20))
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_header_mode(path: str | Path) -> str:
    """Return the Pillow mode in the file's header, such as "RGB", with ";16" appended for 16-bit data.

    Return "" if `path` is not an image in a supported format.
    """
    try:
        with Image.open(path, formats=_FORMATS) as image:
            is_16_bit = image.mode.startswith("I") or _has_16_bit_tiles(image)
            return image.mode.partition(";")[0] + (";16" if is_16_bit else "")
    except Exception:
        return ""


def _check_file(path: Path) -> None:
    """Raise `UnreadableImageError` if the type, size or name of `path` rules it out. May raise `OSError`."""
    file_status = path.stat()
    size = file_status.st_size
    if not stat.S_ISREG(file_status.st_mode):
        raise UnreadableImageError("not a regular file")
    if size == 0:
        raise UnreadableImageError("the file is empty")
    if size > MAX_BYTES:
        raise UnreadableImageError(f"larger than the limit of {MAX_BYTES / 1e9:g} GB")
    if reason := describe_unsupported_extension(path.name):
        raise UnreadableImageError(reason)


def compute_content_hash(path: Path) -> str:
    """Return the SHA-256 of the image file at `path`. May raise `UnreadableImageError` or `OSError`."""
    _check_file(path)
    return compute_file_digest(path)


def read_image_bytes(path: Path, expected_hash: str = "") -> bytes:
    """Return the content of the image file at `path`.

    Raises:
        UnreadableImageError: If the file cannot be read, or does not match a non-empty `expected_hash`.
    """
    try:
        _check_file(path)
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableImageError(error.strerror) from error
    if expected_hash and hashlib.sha256(data).hexdigest() != expected_hash:
        raise UnreadableImageError("it changed during the run; run again")
    return data


def decode_image(data: bytes, decoding: DecodingOptions = DEFAULT_DECODING) -> Image.Image:
    """Decode `data`, the content of an image file, to an EXIF-oriented RGB image.

    Raises:
        UnreadableImageError: If the file is damaged, too large or in an unsupported format.
    """
    try:
        image: Image.Image = _open_image(data, decoding.reduced, decoding.max_pixels)
        with _get_decode_lock(image):
            try:
                image.load()
            except OSError as error:
                if image.format not in ("JPEG", "MPO") or "truncated" not in str(error):
                    raise
                image = _load_truncated_jpeg(data, decoding.reduced)
            info = image.info
            if decoding.white_level and image.mode == "RGB":
                values = read_16_bit_pixels(data)
                if values is not None:
                    image = convert_to_8_bit(values, decoding.white_level)
                    image.info = info
            image = _apply_exif_orientation(image)
            srgb_image = convert_to_srgb(image, decoding.white_level)
            srgb_image.info["exif"] = info.get("exif", b"")  # Signatures need the capture time.
            return srgb_image
    except UnreadableImageError:
        raise
    except UnidentifiedImageError:
        raise UnreadableImageError(describe_unidentified_file(data)) from None
    except Exception as error:  # A damaged file can make a decoder raise anything.
        raise UnreadableImageError(f"damaged ({str(error).strip()})") from error


@contextmanager
def load_stored_pixels(data: bytes, min_jpeg_side: int) -> Iterator[Image.Image]:
    """Yield the image as its decoder gives it, without applying its colour profile or EXIF orientation.

    A JPEG is decoded at the smallest scale that keeps both sides at least `min_jpeg_side` long.
    """
    try:
        is_jpeg = data.startswith(_JPEG_START_MARKER)
        # A truncated JPEG needs an end marker.
        image = _open_image(data + _JPEG_END_MARKER if is_jpeg else data, reduced=False)
        if is_jpeg:
            image.draft(None, (min_jpeg_side, min_jpeg_side))
        with _get_decode_lock(image):
            image.load()
            yield image
    except Exception as error:  # A damaged file can make a decoder raise anything.
        raise UnreadableImageError(f"damaged ({error})") from error


def count_decoded_pixels(data: bytes, max_pixels: int) -> int:
    """Return the number of pixels that `decode_image` would produce, or 0 if the header is unreadable.

    Only the header is read. Raise `ImageTooLargeError` if the full-size image exceeds `max_pixels`.
    """
    try:
        return math.prod(_open_image(data, reduced=True, max_pixels=max_pixels).size)
    except ImageTooLargeError:
        raise
    except Exception:  # `decode_image` reports the cause later.
        return 0


def convert_opened_image(image: Image.Image, decoding: DecodingOptions) -> Image.Image:
    """Return a copy of the caller's `image`, oriented and converted as `decode_image` does."""
    try:
        if not image.width * image.height:
            raise ValueError("it has no pixels")
        image.load()
        return convert_to_srgb(_apply_exif_orientation(image), decoding.white_level).copy()
    except (OSError, ValueError, SyntaxError) as error:  # Pillow reads the file lazily, in `load`.
        raise UnreadableImageError(f"damaged ({error})") from error


def _get_decode_lock(image: Image.Image) -> AbstractContextManager[object]:
    """Return the lock to hold while decoding `image`, which is a no-op unless the image is large."""
    if image.width * image.height <= _MAX_CONCURRENT_DECODE_PIXELS:
        return nullcontext()
    if is_worker_process():  # Workers share no lock, so their parent decodes the image instead.
        raise ImageTooLargeError("too large for a worker process")
    return _large_image_lock


def _open_image(data: bytes, reduced: bool, max_pixels: int = MAX_PIXELS) -> ImageFile.ImageFile:
    size_error = ImageTooLargeError(f"larger than the limit of {max_pixels // 10**6} megapixels")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise size_error from None
    if image.width * image.height > max_pixels:
        raise size_error
    if reduced:
        image.draft(None, (MIN_REDUCED_SIDE, MIN_REDUCED_SIDE))
    return image


def _load_truncated_jpeg(data: bytes, reduced: bool) -> Image.Image:
    """Decode a truncated JPEG, unless too many rows are missing.

    With an end marker appended, the decoder fills the missing rows with one colour, so they can be counted.
    """
    image = _open_image(data + _JPEG_END_MARKER, reduced)
    pixels = np.asarray(image)
    is_blank_row = (pixels == pixels[-1, -1]).reshape(len(pixels), -1).all(axis=1)
    missing_fraction = np.logical_and.accumulate(is_blank_row[::-1]).mean()
    if missing_fraction > _MAX_MISSING_ROW_FRACTION:
        raise UnreadableImageError(f"truncated, with {missing_fraction:.0%} of the image missing")
    return image


def _apply_exif_orientation(image: Image.Image) -> Image.Image:
    """Return `image` transposed according to its EXIF orientation.

    Pillow's `exif_transpose` also rewrites all the other tags, and fails if any has the wrong type.
    """
    try:
        transposition = _EXIF_TRANSPOSITIONS.get(int(image.getexif().get(ExifTags.Base.Orientation, 1)))
    except Exception:  # Invalid metadata can make Pillow raise anything. Image viewers ignore it.
        return image
    return image if transposition is None else image.transpose(transposition)


def read_16_bit_pixels(data: bytes) -> np.ndarray | None:
    """Return a 16-bit file's `[H, W]` or `[H, W, 3]` pixels, before EXIF orientation, or else None."""
    image = _open_image(data, reduced=False)
    if image.mode.startswith("I"):
        return np.asarray(image)
    if image.mode != "RGB" or not _has_16_bit_tiles(image):
        return None
    # Pillow keeps only the high bytes of 16-bit RGB. With the byte order swapped, it keeps the low bytes.
    low_bytes = _open_image(data, reduced=False)
    low_bytes.tile = [tile._replace(args=_swap_byte_order(tile.args)) for tile in low_bytes.tile]
    return np.asarray(image).astype(np.uint16) << 8 | np.asarray(low_bytes)


def _has_16_bit_tiles(image: ImageFile.ImageFile) -> bool:
    return any(re.search(";16[BLN]", str(tile.args)) for tile in image.tile)


def _swap_byte_order(decoder_arguments: Any) -> Any:
    """Swap the byte order of a Pillow raw mode, such as "RGB;16B", or of a tuple that starts with one."""
    if isinstance(decoder_arguments, tuple):
        return _swap_byte_order(decoder_arguments[0]), *decoder_arguments[1:]
    return decoder_arguments[:-1] + ("L" if decoder_arguments.endswith("B") else "B")
