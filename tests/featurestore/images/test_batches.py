"""Hashing and decoding give the same results in worker processes as one file at a time in this process."""

import hashlib
from itertools import chain

import pytest
from PIL import Image

from featurestore.base import worker_process
from featurestore.base.errors import ImageTooLargeError
from featurestore.base.progress import SILENT
from featurestore.images import batches, decode
from featurestore.images.batches import LoadRequest, hash_files, load_batches, load_request
from featurestore.images.resize import Frame
from tests.samples import encode_avif, encode_image, generate_png, write_file
from tests.workers import force_worker_processes

FRAMES = Frame(8), Frame(224, "crop"), Frame(128, "pad")


def serialise_image(image):
    pixels = {frame: (array.shape, array.tobytes()) for frame, array in image.pixels.items()}
    return image.request, pixels, image.error, None if image.signature is None else image.signature.tobytes()


@pytest.mark.slow
def test_workers_load_the_same_pixels_signatures_and_errors(data, monkeypatch):
    gradient = Image.radial_gradient("L").convert("RGB")
    readable_files = [
        *sorted(data.glob("red/*")),
        write_file(data / "wide-gamut.avif", encode_avif(gradient, 9)),
        write_file(data / "gradient.jpg", encode_image(gradient, "JPEG")),
    ]
    requests = [
        LoadRequest(file, FRAMES, augmentation_seed=seed, with_signature=not seed)
        for file in readable_files
        for seed in ("", "seed")
    ]
    requests[3:3] = [
        LoadRequest(write_file(data / "junk.png", b"junk"), FRAMES),
        LoadRequest(data / "missing.png", FRAMES),
        LoadRequest(readable_files[0], FRAMES, expected_hash="0"),
    ]
    expected = [serialise_image(load_request(request)) for request in requests]
    local_reads = []
    monkeypatch.setattr(
        batches, "read_image_bytes", lambda *args: local_reads.append(args) or decode.read_image_bytes(*args)
    )
    with force_worker_processes():
        images = list(chain.from_iterable(load_batches(requests, 8)))
    assert list(map(serialise_image, images)) == expected
    assert len(local_reads) == 3


def test_worker_leaves_large_images_to_its_parent(monkeypatch):
    monkeypatch.setattr(decode, "_MAX_CONCURRENT_DECODE_PIXELS", 100)
    assert decode.decode_image(generate_png(0)).size == (24, 20)
    monkeypatch.setattr(worker_process, "_is_worker", True)
    with pytest.raises(ImageTooLargeError):
        decode.decode_image(generate_png(0))


@pytest.mark.slow
def test_workers_compute_the_same_hashes_and_errors(data):
    expected = {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in data.rglob("*.png")}
    expected[str(write_file(data / "empty.png", b""))] = "the file is empty"
    expected[str(data / "missing.png")] = "No such file or directory"
    expected[str(data / "red")] = "not a regular file"
    with force_worker_processes():
        results = hash_files(expected, SILENT)
    assert {file: str(result) for file, result in results.items()} == expected
