"""Identifying unsupported image formats, for error messages that say how to convert them."""

import io
from contextlib import suppress

from PIL import TiffImagePlugin

_DICOM_REASON = "a DICOM file; convert it to PNG with dcmj2pnm or pydicom"
_EXTENSIONS_BY_REASON = {
    # Pillow would decode only the small embedded preview.
    "a camera raw file; export it as JPEG": ".cr2 .cr3 .nef .arw .dng .orf .raf .rw2",
    _DICOM_REASON: ".dcm .dicom .dic .ima",
    "a 3D scan volume; save its slices as PNG": ".nii .nii.gz .mha .nrrd",
    "a proprietary microscopy format; export it as PNG or plain TIFF": ".svs .ndpi .czi .nd2 .lif",
    "a floating-point image; save it as an 8- or 16-bit PNG": ".exr .fits",
}
_REASONS_BY_EXTENSION = {
    extension: reason
    for reason, extensions in _EXTENSIONS_BY_REASON.items()
    for extension in extensions.split()
}
UNSUPPORTED_EXTENSIONS = tuple(_REASONS_BY_EXTENSION)
HEADER_BYTES = 256
_BIGTIFF_VERSION = 43
_TIFF_FLOAT_SAMPLE_FORMAT = 3


def describe_unsupported_extension(file_name: str) -> str | None:
    """Return why the extension of `file_name` is unsupported, or None if it is not known to be."""
    file_name = file_name.lower()
    if not file_name.endswith(UNSUPPORTED_EXTENSIONS):
        return None
    return next(
        reason for extension, reason in _REASONS_BY_EXTENSION.items() if file_name.endswith(extension)
    )


def is_dicom(data: bytes) -> bool:
    """Return whether `data`, the start of a file, has DICOM's magic bytes."""
    return data[128:132] == b"DICM"


def describe_unidentified_file(data: bytes) -> str:
    """Return a description of the file `data`, which Pillow does not recognise, for an error message."""
    if data[:HEADER_BYTES].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "a web page, not an image"
    if is_dicom(data):
        return _DICOM_REASON
    with suppress(Exception):  # The file is not a TIFF, or is a damaged one.
        header_size = 16 if data[2] == _BIGTIFF_VERSION else 8
        tags = TiffImagePlugin.ImageFileDirectory_v2(data[:header_size])
        file = io.BytesIO(data)
        file.seek(tags.next)
        tags.load(file)
        band_count = tags.get(TiffImagePlugin.SAMPLESPERPIXEL, 1)
        bit_depth = tags[TiffImagePlugin.BITSPERSAMPLE][0]
        is_float = _TIFF_FLOAT_SAMPLE_FORMAT in tags.get(TiffImagePlugin.SAMPLEFORMAT, ())
        sample_type = "floats" if is_float else "numbers"
        return (
            f"a TIFF of {band_count} bands of {bit_depth}-bit {sample_type}; "
            "save one or three bands as an 8- or 16-bit PNG"
        )
    return "not an image in a known format"
