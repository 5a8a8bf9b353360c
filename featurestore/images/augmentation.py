"""Deterministic image augmentation: a horizontal flip, a small rotation and a crop, drawn from a seed."""

import hashlib
import math

from PIL import Image

# Stores cache augmentations by seed. If a seed's output changes, change `format_augmentation_key` too.
_MAX_ROTATION_DEGREES = 12
_MIN_CROP_FRACTION = 0.7  # Of each side of the image.


def format_augmentation_key(content_hash: str, augmentation_number: int) -> str:
    """Return the storage key of an augmentation's embedding, which is also its seed.

    The key of the unaugmented image is `content_hash` itself.
    """
    return f"{content_hash}:{augmentation_number}"


def parse_content_hash(key: str) -> str:
    """Return the content hash in the storage `key` of an image or of one of its augmentations."""
    return key.partition(":")[0]


def augment_image(image: Image.Image, seed: str, allow_flip: bool = True) -> Image.Image:
    """Return a rotated and possibly flipped crop of `image`, at the original scale, determined by `seed`.

    The crop lies entirely inside the image, so it has no blank corners.
    """
    draws = (byte / 255 for byte in hashlib.sha256(seed.encode()).digest())  # Uniform from 0 to 1.
    flip_sign = -1 if next(draws) < 0.5 and allow_flip else 1
    angle = math.radians(_MAX_ROTATION_DEGREES * (2 * next(draws) - 1))
    cos = math.cos(angle)
    sin = math.sin(angle)
    crop_width = image.width * (_MIN_CROP_FRACTION + (1 - _MIN_CROP_FRACTION) * next(draws))
    crop_height = image.height * (_MIN_CROP_FRACTION + (1 - _MIN_CROP_FRACTION) * next(draws))

    # Shrink the crop until its rotated bounding box fits in the image.
    box_width = crop_width * cos + crop_height * abs(sin)
    box_height = crop_width * abs(sin) + crop_height * cos
    scale = min(1, image.width / box_width, image.height / box_height)
    width = max(1, int(crop_width * scale))
    height = max(1, int(crop_height * scale))
    centre_x = box_width * scale / 2 + next(draws) * (image.width - box_width * scale)
    centre_y = box_height * scale / 2 + next(draws) * (image.height - box_height * scale)

    # Pillow samples the output pixel (x, y) from the input at (a x + b y + c, d x + e y + f).
    a, b = flip_sign * cos, -sin
    d, e = flip_sign * sin, cos
    c = centre_x - (a * width + b * height) / 2
    f = centre_y - (d * width + e * height) / 2
    return image.transform(
        (width, height), Image.Transform.AFFINE, (a, b, c, d, e, f), Image.Resampling.BILINEAR
    )
