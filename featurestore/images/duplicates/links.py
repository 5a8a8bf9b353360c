"""Linking near-duplicate images, by verifying a few candidate pairs for each image."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from featurestore.base.components import find_connected_components
from featurestore.base.cores import count_usable_cores
from featurestore.images.duplicates.alignment import compare_thumbnails
from featurestore.images.duplicates.descriptors import (
    ORIENTATION_COUNT,
    CandidateIndex,
    apply_orientation,
    compute_descriptors,
)

# A pair of image indices, followed by the three results of `compare_thumbnails`.
LINK_DTYPE = np.dtype(
    [("image", "i4"), ("other", "i4"), ("agreement", "f4"), ("moved", "f4"), ("equal", "?")]
)
# Edited duplicates typically exceed 0.95. Similar objects in a similar layout reach 0.75.
_MIN_CORRELATION = 0.77
# A component's distance to the nearest image outside it must be this multiple of its internal distance.
MIN_SEPARATION_RATIO = 2.5
_MAX_RETRY_FRACTION = 0.15  # The fraction of the images that may get a second, thorough search.
_MIN_SCORES_BY_RANK = (0, 0.75, 0.82)  # For a component's first, second and third candidate to be verified.
_BLOCK_SIZE = 192
_MAX_THREADS = 6  # Each holds the GIL for about a sixth of its time, so more would wait for it.

SignatureGetter = Callable[[np.ndarray], np.ndarray]  # Maps image indices to their signatures.


@dataclass(frozen=True)
class DuplicateMatches:
    """The duplicate links and capture times of a set of images. Image indices refer to `hashes`."""

    hashes: list[str]
    links: np.ndarray  # Records of `LINK_DTYPE`.
    capture_times: list[
        tuple[int, int, int]
    ]  # (camera id, time in seconds, index) of images with a capture time.


def find_duplicate_matches(hashes: list[str], get_signatures: SignatureGetter) -> DuplicateMatches:
    """Return the duplicate links and capture times of the images with these content `hashes`."""
    capture_times: list[tuple[int, int, int]] = []
    for indices in split_into_blocks(np.arange(len(hashes))):
        signatures = get_signatures(indices)
        records = zip(
            signatures["camera"].tolist(), signatures["taken"].tolist(), indices.tolist(), strict=True
        )
        capture_times += [(camera, seconds, index) for camera, seconds, index in records if seconds]
    return DuplicateMatches(hashes, link_duplicates(len(hashes), get_signatures), capture_times)


def link_duplicates(image_count: int, get_signatures: SignatureGetter) -> np.ndarray:
    """Return records of `LINK_DTYPE` that span each connected component of duplicates.

    As in Borůvka's algorithm, each component verifies its best candidate outside itself, and is queried
    again whenever it has grown. The number of verifications is therefore proportional to `image_count`, and
    many duplicates of one image cannot crowd each other out of the candidates.
    """
    verified_pairs = np.empty(0, LINK_DTYPE)
    if image_count < 2:
        return verified_pairs
    component_ids = np.arange(image_count)
    query_indices = np.arange(image_count)
    verified_keys = np.empty(0, int)
    is_thorough = False
    with open_thread_pool() as executor:
        descriptors = executor.map(
            lambda block: compute_descriptors(get_signatures(block)), split_into_blocks(query_indices)
        )
        search_index = CandidateIndex(list(descriptors))
        while len(query_indices):
            candidates = search_index.find_candidates(query_indices, component_ids, executor, is_thorough)
            previous_ids = component_ids
            for min_score in _MIN_SCORES_BY_RANK:
                is_external = component_ids[candidates["image"]] != component_ids[candidates["other"]]
                candidates = candidates[is_external]
                if not is_thorough:
                    candidates = candidates[candidates["score"] >= min_score]

                # Take each component's best remaining candidate, and verify no pair twice.
                _, best_indices = np.unique(component_ids[candidates["image"]], return_index=True)
                best_candidates = candidates[best_indices]
                candidates = np.delete(candidates, best_indices)
                keys, key_indices = np.unique(_encode_pairs(best_candidates, image_count), return_index=True)
                new_candidates = best_candidates[key_indices[~np.isin(keys, verified_keys)]]
                verified_keys = np.append(verified_keys, keys)

                new_pairs = executor.map(
                    lambda block: _verify_candidates(block, get_signatures), split_into_blocks(new_candidates)
                )
                verified_pairs = np.concatenate([verified_pairs, *new_pairs])
                links = verified_pairs[verified_pairs["agreement"] >= _MIN_CORRELATION]
                component_ids = find_connected_components(image_count, get_index_pairs(links))

            # One image represents each component that has grown.
            query_indices = np.unique(component_ids[component_ids != previous_ids])
            if not len(query_indices) and not is_thorough:
                query_indices = _select_retry_indices(component_ids)
                is_thorough = True
    return _select_separated_links(verified_pairs, component_ids)


def _select_retry_indices(component_ids: np.ndarray) -> np.ndarray:
    """Return the indices of the images in the smallest components, for a thorough search.

    In a dataset with many duplicates, an image with few or none has probably had some missed.
    """
    unique_ids, sizes = np.unique(component_ids, return_counts=True)
    duplicate_count = len(component_ids) - len(unique_ids)
    max_image_count = min(duplicate_count, int(_MAX_RETRY_FRACTION * len(component_ids)))
    ids_by_size = unique_ids[np.argsort(sizes, kind="stable")]
    smallest_ids = ids_by_size[np.cumsum(np.sort(sizes)) <= max_image_count]
    return np.flatnonzero(np.isin(component_ids, smallest_ids))


def _select_separated_links(verified_pairs: np.ndarray, component_ids: np.ndarray) -> np.ndarray:
    """Return the links of well-separated components, and all links between nearly identical images.

    True duplicates are much closer to each other than to any other image. Images that are merely similar,
    such as simple drawings, have no such gap.
    """
    endpoint_ids = component_ids[get_index_pairs(verified_pairs)]
    is_external = endpoint_ids[:, 0] != endpoint_ids[:, 1]
    max_external_correlations = np.zeros(len(component_ids))
    np.maximum.at(
        max_external_correlations, endpoint_ids[is_external], verified_pairs["agreement"][is_external, None]
    )
    links = verified_pairs[verified_pairs["agreement"] >= _MIN_CORRELATION]
    link_component_ids = component_ids[links["image"]]
    distance_sums = np.bincount(link_component_ids, 1 - links["agreement"])[link_component_ids]
    internal_distances = distance_sums / np.bincount(link_component_ids)[link_component_ids]
    external_distances = 1 - max_external_correlations[link_component_ids]
    return links[(MIN_SEPARATION_RATIO * internal_distances <= external_distances) | links["equal"]]


@contextmanager
def open_thread_pool() -> Iterator[Executor]:
    """Yield a thread pool, with BLAS limited to one thread, which is faster for many small products."""
    with threadpool_limits(1), ThreadPoolExecutor(min(count_usable_cores(), _MAX_THREADS)) as executor:
        yield executor


def get_index_pairs(links: np.ndarray) -> np.ndarray:
    """Return the `[M, 2]` image indices of `M` links or candidates."""
    return np.column_stack([links["image"], links["other"]])


def _encode_pairs(candidates: np.ndarray, image_count: int) -> np.ndarray:
    """Return an integer key for each candidate's unordered pair of images and its orientation."""
    low, high = np.sort(get_index_pairs(candidates).astype(int)).T
    return (low * image_count + high) * ORIENTATION_COUNT + candidates["turn"]


def _verify_candidates(candidates: np.ndarray, get_signatures: SignatureGetter) -> np.ndarray:
    """Return a `LINK_DTYPE` record for each candidate, however low its correlation."""
    other_thumbnails = get_signatures(candidates["other"])["grey"]
    other_thumbnails = np.array(list(map(apply_orientation, other_thumbnails, candidates["turn"])))
    query_thumbnails = get_signatures(candidates["image"])["grey"]
    links = np.empty(len(candidates), LINK_DTYPE)
    links["image"] = candidates["image"]
    links["other"] = candidates["other"]
    links["agreement"], links["moved"], links["equal"] = compare_thumbnails(
        query_thumbnails, other_thumbnails
    )
    return links


def split_into_blocks(array: np.ndarray) -> list[np.ndarray]:
    """Return consecutive slices of `array`, each small enough for one thread pool task."""
    return [array[start : start + _BLOCK_SIZE] for start in range(0, len(array), _BLOCK_SIZE)]
