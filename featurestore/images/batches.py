"""Hashing and decoding image files in parallel, with bounded prefetching."""

from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from msgspec import Struct

from featurestore.base.errors import UnreadableImageError
from featurestore.base.parallel import map_with_workers
from featurestore.base.progress import Progress
from featurestore.base.worker_process import is_worker_process
from featurestore.images.augmentation import augment_image
from featurestore.images.decode import compute_content_hash, decode_image, read_image_bytes
from featurestore.images.decoding_options import DEFAULT_DECODING, DecodingOptions
from featurestore.images.resize import Frame, resize_image
from featurestore.images.signature import compute_signature

_SIGNATURE_BATCH_SIZE = 512
_HASH_BATCH_SIZE = 512

# The fields of a `LoadedImage` after `request`, which a worker process need not send back.
_Outputs = tuple[dict[Frame, np.ndarray], str | None, np.ndarray | None]


class LoadRequest(Struct, frozen=True):
    """An image file to decode, and the outputs to produce from it."""

    file: Path
    frames: Collection[Frame]
    expected_hash: str = ""  # The expected content hash. If empty, it is not checked.
    augmentation_seed: str = ""  # If empty, the image is not augmented.
    allow_flip: bool = True  # Whether the augmentation may flip the image horizontally.
    with_signature: bool = False  # Whether to compute the signature too, which saves a second decode.
    decoding: DecodingOptions = DEFAULT_DECODING

    def __str__(self) -> str:
        return str(self.file)


class LoadedImage(Struct, frozen=True):
    """The result of a `LoadRequest`: the resized pixels, or the reason that the file is unreadable."""

    request: LoadRequest
    pixels: dict[Frame, np.ndarray]  # uint8 [size, size, 3]. Empty if the file is unreadable.
    error: str | None = None
    signature: np.ndarray | None = None


def load_request(request: LoadRequest) -> LoadedImage:
    """Decode the file once, and resize it to each of `request.frames`. An unreadable file sets `error`."""
    return LoadedImage(request, *_compute_outputs(request))


def _compute_outputs(request: LoadRequest) -> _Outputs:
    try:
        image = decode_image(read_image_bytes(request.file, request.expected_hash), request.decoding)
    except UnreadableImageError as error:
        if is_worker_process():  # The parent tries again. It decodes large images, with its Pillow settings.
            raise
        return {}, str(error), None
    if request.augmentation_seed:
        image = augment_image(image, request.augmentation_seed, request.allow_flip)
    pixels = {frame: resize_image(image, *frame) for frame in request.frames}
    return pixels, None, compute_signature(image) if request.with_signature else None


def load_batches(
    requests: Iterable[LoadRequest], batch_size: int
) -> Generator[list[LoadedImage], None, None]:
    """Yield the results of `requests` in order, `batch_size` at a time, prefetching one batch."""
    with closing(map_with_workers(_compute_outputs, requests, batch_size)) as batches:
        for batch in batches:
            yield [LoadedImage(request, *outputs) for request, outputs in batch]


def load_signatures(
    files: Sequence[tuple[Path, str]], decoding: DecodingOptions, progress: Progress
) -> Generator[LoadedImage, None, None]:
    """Yield a result with a signature but no pixels for each (path, expected content hash) of `files`."""
    progress.stage("Reading images to find duplicates", len(files))
    requests = (
        LoadRequest(file, (), file_hash, with_signature=True, decoding=decoding) for file, file_hash in files
    )
    with closing(load_batches(requests, _SIGNATURE_BATCH_SIZE)) as batches:
        for batch in batches:
            yield from batch
            progress.advance(len(batch))


def hash_files(files: Iterable[str], progress: Progress) -> dict[str, str | UnreadableImageError]:
    """Return the content hash of each of `files`, or why it has none. Each advances `progress` by a step."""
    results: dict[str, str | UnreadableImageError] = {}
    with closing(map_with_workers(_hash_file, files, _HASH_BATCH_SIZE)) as batches:
        for batch in batches:
            results.update(batch)
            progress.advance(len(batch))
    return results


def _hash_file(file: str) -> str | UnreadableImageError:
    try:
        return compute_content_hash(Path(file))
    except (OSError, UnreadableImageError) as error:
        return UnreadableImageError(getattr(error, "strerror", None) or str(error))
