"""The files that decode to other pixels than they did for stores before format 6."""

from pathlib import Path

from PIL import Image

from featurestore.images.colour import needs_nclx_conversion
from featurestore.images.decode import read_image_bytes
from featurestore.images.isobmff import read_primary_properties

_ORIENTATION_BOXES = (b"irot", b"imir")


def has_decoding_changed(file: Path) -> bool:
    """Return whether `file` is of one of these kinds, without decoding it.

    - An AVIF file with wide-gamut `nclx` colours, which used to be read as sRGB.
    - A rotated or mirrored HEIC file with an odd width or height, which libheif 1.23.0 decoded differently.
    """
    try:
        if not file.is_file():
            return False
        with Image.open(file, formats=("AVIF", "HEIF")) as image:
            if image.format == "AVIF":
                return needs_nclx_conversion(image.info)
            if image.width % 2 == 0 and image.height % 2 == 0:
                return False
        properties = read_primary_properties(read_image_bytes(file))
    except Exception:  # Another format, or a damaged file, for which decoders raise arbitrary exceptions.
        return False
    return any(box_type in _ORIENTATION_BOXES for box_type, _ in properties)
