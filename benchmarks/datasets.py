"""Subsample or augment a dataset of `.jpg` files in `SPLIT/CLASS/` directories."""

import csv
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from PIL import Image

from featurestore.images.augmentation import augment_image

SMALL_IMAGES_PER_DIRECTORY = 4  # Gives 120 images of clothing, which has 3 splits of 10 classes.


def subsample_dataset(data: Path, output_directory: Path, max_per_directory: int) -> Path:
    """Symlink the first images of each class directory into `output_directory`, and return it."""
    counts = Counter[Path]()
    for file in sorted(data.rglob("*.jpg")):
        counts[file.parent] += 1
        if counts[file.parent] <= max_per_directory:
            link = output_directory / file.relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file.resolve())
    return output_directory


def augment_dataset(data: Path, output_directory: Path, min_image_count: int) -> Path:
    """Write at least `min_image_count` augmented images into `output_directory`, and return it.

    Its `labels.csv` puts all augmentations of one image in one group.
    """
    files = sorted(data.rglob("*.jpg"))
    count_per_image = math.ceil(min_image_count / len(files))
    with ProcessPoolExecutor() as executor:
        rows = list(
            executor.map(partial(_save_augmentations, data, output_directory, count_per_image), files)
        )
    with (output_directory / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "label", "group"), *chain(*rows)])
    return output_directory


def _save_augmentations(
    data: Path, output_directory: Path, count: int, file: Path
) -> list[tuple[str, str, str]]:
    image = Image.open(file).convert("RGB")
    path = file.relative_to(data)
    (output_directory / path.parent).mkdir(parents=True, exist_ok=True)
    output_paths = [path.with_stem(f"{path.stem}-{index}") for index in range(count)]
    for output_path in output_paths:
        augment_image(image, str(output_path)).save(output_directory / output_path, quality=90)
    return [(str(output_path), path.parent.name, str(path)) for output_path in output_paths]
