"""Image signatures: the thumbnails and EXIF data for duplicate detection, independent of any backbone."""

import hashlib
from datetime import UTC, datetime

import numpy as np
from PIL import ExifTags, Image

THUMBNAIL_SIDE = 64
_COLOUR_THUMBNAIL_SIDE = 8
# Stores cache signatures under this name, so change it whenever an image's signature would change.
SIGNATURE_NAME = "grey64"
SIGNATURE_DTYPE = np.dtype(
    [
        ("grey", "u1", (THUMBNAIL_SIDE, THUMBNAIL_SIDE)),
        ("colour", "u1", (_COLOUR_THUMBNAIL_SIDE, _COLOUR_THUMBNAIL_SIDE, 3)),
        ("camera", "<u8"),  # A hash of the camera's make, model and serial number.
        ("taken", "<i8"),  # The capture time in seconds, by the camera's clock, or 0 if it is unknown.
    ]
)
# Samples along each axis of a thumbnail pixel. Averaging these is much faster than averaging every pixel.
_MAX_SUPERSAMPLING = 3


def compute_signature(image: Image.Image) -> np.ndarray:
    """Return one record of `SIGNATURE_DTYPE` for an `image` from `decode_image`."""
    colour_thumbnail = image.resize((4 * _COLOUR_THUMBNAIL_SIDE,) * 2, Image.Resampling.NEAREST).reduce(4)
    supersampling = min(_MAX_SUPERSAMPLING, min(image.size) // THUMBNAIL_SIDE)
    if supersampling < 2:
        grey_thumbnail = image.convert("L").resize(
            (THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR
        )
    else:
        samples = image.resize((supersampling * THUMBNAIL_SIDE,) * 2, Image.Resampling.NEAREST)
        grey_thumbnail = samples.convert("L").reduce(supersampling)
    camera_id, capture_seconds = _read_capture_metadata(image)
    fields = (np.asarray(grey_thumbnail), np.asarray(colour_thumbnail), camera_id, capture_seconds)
    return np.array(fields, SIGNATURE_DTYPE)


def _read_capture_metadata(image: Image.Image) -> tuple[int, int]:
    """Return the camera's id and the capture time in seconds, or (0, 0) if EXIF gives no valid time."""
    tags = ExifTags.Base
    try:
        exif = image.getexif()
        exif_ifd = exif.get_ifd(ExifTags.IFD.Exif)
        capture_time = datetime.strptime(exif_ifd[tags.DateTimeOriginal][:19], "%Y:%m:%d %H:%M:%S")
        camera = ascii([exif.get(tags.Make), exif.get(tags.Model), exif_ifd.get(tags.BodySerialNumber)])
    except Exception:  # Damaged metadata can make Pillow raise anything.
        return 0, 0
    camera_id = int.from_bytes(hashlib.sha256(camera.encode()).digest()[:8])
    return camera_id, int(capture_time.replace(tzinfo=UTC).timestamp())
