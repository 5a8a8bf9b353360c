"""Generate datasets with near-duplicates, edited in the way that augmentation tools edit images."""

import random
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageEnhance, ImageOps


def apply_random_edits(image: Image.Image, rng: random.Random) -> Image.Image:
    """Return `image` with a random flip, rotation (up to 4°), crop (up to 10% per side) and brightness."""
    image = ImageOps.mirror(image) if rng.random() < 0.5 else image
    image = image.rotate(rng.uniform(-4, 4), Image.Resampling.BILINEAR)
    left, top, right, bottom = (rng.uniform(0, 0.1) * side for side in image.size * 2)
    image = image.crop((left, top, image.width - right, image.height - bottom))
    return ImageEnhance.Brightness(image).enhance(rng.uniform(0.8, 1.25))


def write_duplicates(
    files: Iterable[Path], output_directory: Path, count_per_image: int, seed: int = 0
) -> dict[str, Path]:
    """Write edited duplicates into class directories under random names. Return each one's source file."""
    rng = random.Random(seed)
    source_by_path = {}
    for file in files:
        image = Image.open(file).convert("RGB")
        (output_directory / file.parent.name).mkdir(parents=True, exist_ok=True)
        for _ in range(count_per_image):
            path = f"{file.parent.name}/{rng.getrandbits(64):016x}.jpg"
            apply_random_edits(image, rng).save(output_directory / path, quality=rng.randint(70, 92))
            source_by_path[path] = file
    return source_by_path
