"""The options that determine which pixels an image file decodes to."""

from dataclasses import dataclass

MAX_PIXELS = 250_000_000  # Phone cameras reach 200 megapixels.


@dataclass(frozen=True, kw_only=True)
class DecodingOptions:
    """How to decode the images of one dataset or model.

    Attributes:
        white_level: The value of a 16-bit file that maps to 255, or 0 for the full range.
        reduced: Whether to decode a large JPEG at a reduced scale, which is several times faster.
        max_pixels: The limit on width times height.
    """

    white_level: int = 0
    reduced: bool = True
    max_pixels: int = MAX_PIXELS


DEFAULT_DECODING = DecodingOptions()
