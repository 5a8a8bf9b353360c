"""Inferring properties of a dataset from a small sample of its files."""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import nsmallest
from pathlib import Path

import numpy as np
from PIL import Image

from featurestore.base.errors import UnreadableImageError
from featurestore.images.decode import decode_image, read_16_bit_pixels, read_header_mode, read_image_bytes

_SAMPLE_SIZE = 48
_ALPHA_SAMPLE_SIZE = 3
_COLOUR_SAMPLE_SIZE = 7
_BIT_DEPTHS = (8, 10, 12, 14)
_HOT_PIXEL_PERCENTILE = 99.9  # Brighter pixels may be sensor defects.
_COLOUR_COVERAGE = 0.95  # The fraction of the pixels that the counted colours must cover.
_COLOUR_STEP = 4  # Channel values are quantised by this step, so that compression noise adds no colours.


def sample_image_files(data_directory: Path, paths: Iterable[str]) -> list[Path]:
    """Return a pseudo-random sample of `paths` as files. Adding images changes the sample very little."""
    sampled_paths = nsmallest(_SAMPLE_SIZE, paths, key=lambda path: zlib.crc32(ascii(path).encode()))
    return [data_directory / path for path in sampled_paths]


def infer_white_level(file_contents: Iterable[bytes]) -> int:
    """Return the maximum value of the smallest bit depth that holds the files' 16-bit data.

    Return 0 if the data needs all 16 bits, or if no file has 16-bit data.
    """
    peaks = []
    for data in file_contents:
        with suppress(Exception):  # `decode_image` reports the cause later.
            values = read_16_bit_pixels(data)
            if values is not None:
                peaks.append(np.percentile(values[::2, ::2], _HOT_PIXEL_PERCENTILE))
    if not peaks:
        return 0
    return next((2**bit_depth - 1 for bit_depth in _BIT_DEPTHS if max(peaks) < 2**bit_depth), 0)


def read_16_bit_files(files: Sequence[Path]) -> Iterator[bytes]:
    """Yield the content of each of `files` that is a readable 16-bit image."""
    for file in files:
        with suppress(UnreadableImageError):
            if file.is_file() and read_header_mode(file).endswith(";16"):
                yield read_image_bytes(file)


def has_non_opacity_alpha(files: Sequence[Path]) -> bool:
    """Return whether the first few `files` are all RGBA with no opaque pixel.

    That suggests a fourth band, such as infrared, stored as alpha.
    """
    try:
        return bool(files) and all(
            read_header_mode(file) == "RGBA"
            and np.asarray(Image.open(io.BytesIO(read_image_bytes(file))).getchannel("A")).max() < 255
            for file in files[:_ALPHA_SAMPLE_SIZE]
        )
    except Exception:  # `decode_image` reports the cause later.
        return False


def estimate_colour_count(files: Sequence[Path]) -> float:
    """Return the median number of colours that cover most of an image. A segmentation mask has very few."""
    return float(np.median([_count_dominant_colours(file) for file in files[:_COLOUR_SAMPLE_SIZE]]))


def _count_dominant_colours(file: Path) -> float:
    """Return how many quantised colours cover `_COLOUR_COVERAGE` of `file`, or inf if it is unreadable."""
    try:
        thumbnail = decode_image(read_image_bytes(file)).resize((64, 64), Image.Resampling.NEAREST)
    except UnreadableImageError:
        return np.inf
    _, pixel_counts = np.unique(
        np.asarray(thumbnail).reshape(-1, 3) // _COLOUR_STEP, axis=0, return_counts=True
    )
    cumulative_counts = np.sort(pixel_counts)[::-1].cumsum()
    return 1 + int(np.count_nonzero(cumulative_counts < _COLOUR_COVERAGE * pixel_counts.sum()))


def collect_decode_errors(files: Sequence[Path]) -> dict[Path, str]:
    """Return the decoding error of each of `files`, or an empty dict as soon as one is readable."""
    errors = {}
    for file in files:
        try:
            decode_image(read_image_bytes(file))
        except UnreadableImageError as error:
            errors[file] = str(error)
        else:
            return {}
    return errors
