"""Converting a Pillow image of any mode to 8-bit sRGB, composited on a white background."""

import functools
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from featurestore.base.errors import UnreadableImageError

_MAX_16_BIT_VALUE = 65535  # The white level of a 16-bit file, unless its dataset uses fewer bits.
_STRIP_PIXELS = 4_000_000
# Matrices from linear light in an `nclx` box's primaries, keyed by their ITU-T H.273 code, to linear sRGB.
_PRIMARIES_TO_SRGB = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],  # BT.2020
    12: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],  # Display P3
}
_PQ_TRANSFER_CODE = 16  # The H.273 code of the perceptual quantiser, an HDR transfer function.
_PQ_DIFFUSE_WHITE = 203 / 10_000  # As a fraction of the peak luminance.


def convert_to_srgb(image: Image.Image, white_level: int = 0) -> Image.Image:
    """Return `image` as 8-bit sRGB on white. `white_level` is as in `convert_to_8_bit`.

    A large image is converted in strips, because each step would otherwise allocate a full copy.
    """
    info = image.info
    needs_conversion = image.has_transparency_data or info.get("icc_profile") or _get_primaries_matrix(info)
    if (image.mode == "RGB" and not needs_conversion) or image.width * image.height <= _STRIP_PIXELS:
        return _convert_strip(image, white_level)
    result = Image.new("RGB", image.size, None)
    strip_height = -(-_STRIP_PIXELS // image.width)  # Ceiling division.
    for top in range(0, image.height, strip_height):
        strip = image.crop((0, top, image.width, min(top + strip_height, image.height)))
        result.paste(_convert_strip(strip, white_level), (0, top))
    return result


def _convert_strip(image: Image.Image, white_level: int) -> Image.Image:
    info = image.info
    profile = info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = convert_to_8_bit(np.asarray(image), white_level)

    alpha = None
    if image.has_transparency_data:
        is_greyscale = image.mode in ("1", "L", "LA")
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        image = image.convert("L" if is_greyscale else "RGB")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")

    if profile and (transform := _build_icc_transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if not profile and (matrix := _get_primaries_matrix(info)):
        is_pq = info["nclx_profile"].get("transfer_characteristics") == _PQ_TRANSFER_CODE
        image = _convert_from_nclx(image, matrix, is_pq)

    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


def convert_to_8_bit(values: np.ndarray, white_level: int) -> Image.Image:
    """Scale 16-bit or float pixels to an 8-bit image. Pillow's own conversion clips them to white instead.

    Args:
        values: `[H, W]` or `[H, W, 3]` integers from 0 to 65535, or floats from 0 to 1.
        white_level: The integer that maps to 255, or 0 for the full range.

    Raises:
        UnreadableImageError: If a value is out of range.
    """
    is_float = values.dtype.kind == "f"
    max_value = 1 if is_float else _MAX_16_BIT_VALUE
    if not (values.min() >= 0 and values.max() <= max_value):
        value_type = "float" if is_float else "whole"
        raise UnreadableImageError(
            f"its {value_type} values are not within 0 to {max_value}; save it as an 8- or 16-bit PNG"
        )
    scale = np.float32(255 / (min(white_level, max_value) or max_value))
    return Image.fromarray(np.rint(np.minimum(values * scale, 255)).astype(np.uint8))


def needs_nclx_conversion(info: Mapping[Any, Any]) -> bool:
    """Return whether `convert_to_srgb` converts an image with this `info` from its `nclx` primaries."""
    return not info.get("icc_profile") and _get_primaries_matrix(info) is not None


def _get_primaries_matrix(info: Mapping[Any, Any]) -> list[list[float]] | None:
    return _PRIMARIES_TO_SRGB.get((info.get("nclx_profile") or {}).get("color_primaries", 0))


def _convert_from_nclx(image: Image.Image, matrix: list[list[float]], is_pq: bool) -> Image.Image:
    """Linearise `image`, apply the primaries `matrix`, and encode the result as sRGB.

    Every transfer function except PQ is approximated by sRGB's. HLG is close to it by design.
    """
    levels = np.linspace(0, 1, 256, dtype="f4")
    if is_pq:  # SMPTE ST 2084.
        root = levels ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        linear_levels = ratio ** (1 / 0.1593018) / _PQ_DIFFUSE_WHITE
    else:
        linear_levels = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    pixels = (linear_levels[np.asarray(image)] @ np.array(matrix, "f4").T).clip(0, 1)
    pixels = np.where(pixels > 0.0031308, 1.055 * pixels ** (1 / 2.4) - 0.055, 12.92 * pixels)
    return Image.fromarray(np.rint(255 * pixels).astype(np.uint8))


@functools.lru_cache(maxsize=32)
def _build_icc_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform from the ICC `profile` to sRGB, or None if it is already sRGB or is invalid.

    Image viewers ignore an invalid profile too.
    """
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and (source.profile.profile_description or "").startswith("sRGB"):
            return None
        target = ImageCms.createProfile("sRGB")
        # Without its one-pixel cache, a transform is thread-safe.
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None
