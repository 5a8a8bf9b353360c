"""Synthetic images, datasets and feature caches, and file helpers."""

import io
import struct

import h5py
import numpy as np
from PIL import Image

from cocktail_terminal.message_formatting import format_for_cli
from featurestore import Progress

MARKUP = "<img src=x onerror=alert(1)>&\"'"
COLOURS = {"red": (200, 50, 50), "green": (50, 200, 50), "blue": (50, 50, 200)}


class NoticeRecorder(Progress):
    """Records warnings, formatted as in the CLI, and the dataset preview."""

    def __init__(self):
        self.text = ""

    def notice(self, text):
        self.text += format_for_cli(text) + "\n"

    def understood(self, lines):
        self.preview = "\n".join(lines)


def encode_image(image, image_format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()


def generate_png(seed, colour=(128, 128, 128), shape=(20, 24)):
    noise = np.random.default_rng(seed).normal(colour, 40, (*shape, 3))
    return encode_image(Image.fromarray(noise.clip(0, 255).astype(np.uint8)))


def write_file(file, data):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file


def write_images(directory, paths):
    """Write a distinct image at each of `paths`, and return `directory`."""
    for seed, path in enumerate(paths):
        write_file(directory / path, generate_png(seed))
    return directory


def write_colour_dataset(directory, images_per_class=12, first_seed=0):
    """Write one class directory per colour, with `images_per_class` noisy images of varying shape."""
    for class_index, (class_name, colour) in enumerate(COLOURS.items()):
        for index in range(images_per_class):
            shape = (20 + 9 * (index % 4), 50 - 7 * (index % 5))
            data = generate_png(first_seed + 1000 * class_index + index, colour, shape)
            write_file(directory / class_name / f"{index}.png", data)
    return directory


def read_cache(file):
    """Read a cache with h5py alone, and return `{path: (label, split, embedding bytes)}`."""
    with h5py.File(file) as h5:
        paths, labels, splits = (h5[name].asstr()[:] for name in ("paths", "labels", "splits"))
        records = zip(paths, labels, splits, h5["features"][:], strict=True)
        return {path: (label, split, embedding.tobytes()) for path, label, split, embedding in records}


def write_external_cache(file, features, paths, labels, splits):
    file.parent.mkdir(exist_ok=True)
    with h5py.File(file, "w") as h5:
        h5["features"] = features
        for name, values in (("paths", paths), ("labels", labels), ("splits", splits)):
            h5.create_dataset(name, data=list(values), dtype=h5py.string_dtype())


def flip_byte(file, position=0.5):
    data = bytearray(file.read_bytes())
    data[int(len(data) * position)] ^= 0xFF
    file.write_bytes(data)


def read_directory_files(directory):
    return {
        str(file.relative_to(directory)): file.read_bytes() for file in directory.rglob("*") if file.is_file()
    }


def encode_avif(image, primaries, transfer=13, **options):
    """Return an AVIF file whose `nclx` box declares these ITU-T H.273 codes. Pillow writes only sRGB's."""
    data = encode_image(image, "AVIF", quality=100, subsampling="4:4:4", **options)
    start = data.index(b"colrnclx") + len(b"colrnclx")
    return data[:start] + struct.pack(">HH", primaries, transfer) + data[start + 4 :]
