"""The image signatures in a store, and the duplicate matches, which are cached until the images change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from featurestore.base.digest import compute_digest
from featurestore.base.progress import Progress
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.duplicates.links import (
    LINK_DTYPE,
    DuplicateMatches,
    SignatureGetter,
    find_duplicate_matches,
)
from featurestore.images.signature import SIGNATURE_DTYPE
from featurestore.store.directory import Store


def load_duplicate_matches(
    store: Store, hashes: list[str], decoding: DecodingOptions, progress: Progress
) -> DuplicateMatches | None:
    """Return the saved duplicate matches, or None unless they are for these `hashes` and `decoding`."""
    state = store.load_state("copies", progress)
    if not state or state["photos"] != _compute_signatures_digest(store, hashes, decoding):
        return None
    links = np.array(list(map(tuple, state["links"])), LINK_DTYPE)
    return DuplicateMatches(hashes, links, list(map(tuple, state["shots"])))


def update_duplicate_matches(
    store: Store, hashes: list[str], decoding: DecodingOptions, progress: Progress
) -> DuplicateMatches:
    """Compute, save and return the duplicate matches among `hashes`, which must all have signatures."""
    progress.stage("Finding duplicates")
    with open_signatures(store, hashes, decoding) as signatures:
        matches = find_duplicate_matches(hashes, signatures)
    key = _compute_signatures_digest(store, hashes, decoding)
    state = {"photos": key, "links": matches.links.tolist(), "shots": matches.capture_times}
    store.save_state("copies", state, progress)
    return matches


def _compute_signatures_digest(store: Store, hashes: list[str], decoding: DecodingOptions) -> str:
    return compute_digest(store.get_signature_shards(decoding).directory.name, hashes)


@contextmanager
def open_signatures(
    store: Store, hashes: Sequence[str], decoding: DecodingOptions
) -> Iterator[SignatureGetter]:
    """Yield a function from indices into `hashes` to their signatures under `decoding`."""
    with store.get_signature_shards(decoding).open_reader(hashes) as read_rows:
        yield lambda indices: read_rows([hashes[index] for index in indices]).view(SIGNATURE_DTYPE)
