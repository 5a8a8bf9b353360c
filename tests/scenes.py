"""Synthetic images with detail at several scales, as duplicate detection needs."""

import random

import numpy as np
from PIL import Image

from benchmarks.image_edits import apply_random_edits
from tests.samples import COLOURS, encode_image, write_file


def generate_scene(seed, colour=(128, 128, 128)):
    """Return a 160 × 120 image of multi-scale noise around `colour`."""
    rng = np.random.default_rng(seed)
    pixels = np.zeros((120, 160, 3)) + colour
    for grid_size, amplitude in ((3, 30), (7, 20), (16, 14), (40, 8)):
        noise = Image.fromarray(rng.normal(size=(grid_size, grid_size)).astype("f4"))
        pixels += amplitude * np.asarray(noise.resize((160, 120), Image.Resampling.BICUBIC))[..., None]
    return Image.fromarray((0.8 * pixels + 15).clip(0, 255).astype("u1"))


def encode_duplicate(image, seed):
    """Return the JPEG bytes of a randomly edited duplicate of `image`."""
    return encode_image(apply_random_edits(image, random.Random(seed)), "JPEG", quality=85)


def write_scenes(directory, scenes_per_class, copies=1, first_seed=0):
    """Write `copies` duplicates of each scene as `CLASS/SEED_INDEX.jpg`, and return `directory`."""
    for class_index, (class_name, colour) in enumerate(COLOURS.items()):
        start = first_seed + 1000 * class_index
        for seed in range(start, start + scenes_per_class):
            image = generate_scene(seed, colour)
            for index in range(copies):
                write_file(
                    directory / f"{class_name}/{seed}_{index}.jpg",
                    encode_duplicate(image, 100 * seed + index),
                )
    return directory
