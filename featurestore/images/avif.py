"""An AVIF opener for Pillow that reports the `nclx` colour description, which Pillow's own discards."""

import struct

from PIL import AvifImagePlugin, Image

from featurestore.images.isobmff import read_primary_properties

# The colour type, the primaries, transfer characteristics and matrix coefficients, and the range flag.
_NCLX = struct.Struct(">4sHHHB")


class AvifImageFile(AvifImagePlugin.AvifImageFile):
    """Sets `info["nclx_profile"]` as pillow-heif does for HEIC."""

    def _open(self) -> None:
        assert self.fp is not None
        start = self.fp.tell()
        super()._open()
        self.fp.seek(start)
        for box_type, payload in read_primary_properties(self.fp.read()):
            if box_type == b"colr" and payload.startswith(b"nclx") and len(payload) >= _NCLX.size:
                _, primaries, transfer, matrix, range_byte = _NCLX.unpack_from(payload)
                self.info["nclx_profile"] = {
                    "color_primaries": primaries,
                    "transfer_characteristics": transfer,
                    "matrix_coefficients": matrix,
                    "full_range_flag": range_byte >> 7,
                }


def register_avif_opener() -> None:
    """Replace Pillow's opener, so that images that the caller opens have their colour description too."""
    _, accept = Image.OPEN[AvifImageFile.format]
    Image.register_open(AvifImageFile.format, AvifImageFile, accept)
