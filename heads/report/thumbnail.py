"""Thumbnails to embed in a report, and links to the image files."""

import os
from pathlib import Path

from featurestore.base.errors import UnreadableImageError
from featurestore.dataset.records import ImageRecord
from featurestore.images.decode import MIN_REDUCED_SIDE, decode_image, read_image_bytes
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.encode import encode_data_url, encode_jpeg
from featurestore.images.find import resolve_image_path
from featurestore.images.probe import infer_white_level

_THUMBNAIL_SIDE_PIXELS = 160


class ThumbnailCache:
    """The thumbnails and file links of one report. `data_directory` is None if it is unknown."""

    def __init__(self, data_directory: Path | None) -> None:
        self.data_directory = data_directory
        self._url_by_image: dict[ImageRecord, str | None] = {}

    def get_data_url(self, image: ImageRecord) -> str | None:
        """Return the thumbnail of `image` as a `data:` URL, or None if it is unavailable."""
        if image not in self._url_by_image:
            directory = self.data_directory
            self._url_by_image[image] = create_thumbnail_url(directory, image) if directory else None
        return self._url_by_image[image]

    def get_file_url(self, path: str) -> str | None:
        """Return the `file:` URL of the image at the relative `path`, or None if there is no such file."""
        file = _join_safely(self.data_directory, path) if self.data_directory else None
        if file and os.path.isfile(file):  # noqa: PTH113  Unlike `Path.is_file`, it never raises.
            return file.absolute().as_uri()
        return None

    @property
    def missing_count(self) -> int:
        """The number of thumbnails that were requested so far and are unavailable."""
        return sum(url is None for url in self._url_by_image.values())


def _join_safely(data_directory: Path, path: str) -> Path | None:
    """Return the file at `path`, or None if that could escape `data_directory`. Caches are untrusted."""
    if Path(path).is_absolute() or ".." in Path(path).parts:
        return None
    return resolve_image_path(data_directory, path)


def create_thumbnail_url(data_directory: Path, image: ImageRecord) -> str | None:
    """Return a thumbnail as a `data:` URL, or None if the image's file is missing or has changed."""
    jpeg = encode_resized_jpeg(data_directory, image, _THUMBNAIL_SIDE_PIXELS)
    return None if jpeg is None else encode_data_url(jpeg)


def encode_resized_jpeg(
    data_directory: Path, image: ImageRecord, max_side: int, quality: int = 75
) -> bytes | None:
    """Return `image` as a JPEG without metadata, decoded as for the backbones.

    Args:
        data_directory: The directory that the image's path is relative to.
        image: The image's path and content hash.
        max_side: The maximum width and height, in pixels.
        quality: The JPEG quality.

    Returns:
        The encoded image, or None if its file is outside `data_directory`, unreadable or changed.
    """
    file = _join_safely(data_directory, image.path)
    if not file:
        return None
    try:
        content = read_image_bytes(file, image.hash)
        decoding = DecodingOptions(
            white_level=infer_white_level([content]), reduced=max_side <= MIN_REDUCED_SIDE
        )
        decoded = decode_image(content, decoding)
    except UnreadableImageError:
        return None
    decoded.thumbnail((max_side, max_side))
    return encode_jpeg(decoded, quality)
