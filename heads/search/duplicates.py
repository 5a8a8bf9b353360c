"""Near-duplicate detection (resized, cropped, flipped or retouched images) from features alone."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

# Distances are 1 - cosine similarity. How close distinct images are depends on the backbone and the class,
# so a duplicate must also be several times closer than the image's reference neighbour.
MAX_DUPLICATE_DISTANCE = 0.12
_MAX_DISTANCE_RATIO = 0.3
_IDENTICAL_DISTANCE = 1e-5  # Equal up to rounding. This always matches, however many duplicates there are.
# The k-th nearest neighbour is the reference for a typical distance. More edited duplicates than this mask
# each other.
_MAX_REFERENCE_RANK = 5
_PROJECTION_WIDTH = 512  # A random projection to this width preserves distances to within about 6%.
_MAX_EXACT_SEARCH_SIZE = (
    10_000  # With more images, each is compared only with those in its cell of an inverted index.
)
_IMAGES_PER_CELL = 1000
_CELLS_PER_IMAGE = 3
_QUERY_BATCH_SIZE = 512


def find_near_duplicates(features: Mapping[str, np.ndarray], y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of samples that are near-duplicates.

    Args:
        features: `[N, width]` normalised features by backbone.
        y: `[N]` class indices.

    Returns:
        `[M, 2]` sample indices, the lower first, and their `[M]` cosine distances.
    """
    x = _project_features(features)
    if len(x) < 2:
        return np.empty((0, 2), int), np.empty(0, "f4")
    _, class_indices, class_counts = np.unique(y, return_inverse=True, return_counts=True)
    # With small classes, a farther reference neighbour would belong to another class, and distinct images of
    # one class would look like duplicates.
    neighbour_count = min(len(x) - 1, int(np.clip(np.median(class_counts) // 2, 2, _MAX_REFERENCE_RANK)))
    neighbours, distances = _find_nearest_neighbours(x, neighbour_count)
    # Likewise for a rare class among large ones: the reference is the farthest sample of the same class.
    reference_ranks = np.minimum(np.maximum(class_counts[class_indices] - 1, 2), neighbour_count)
    reference_distances = distances[np.arange(len(x)), reference_ranks - 1]
    pair_references = np.minimum(reference_distances[:, None], reference_distances[neighbours])
    thresholds = np.clip(_MAX_DISTANCE_RATIO * pair_references, _IDENTICAL_DISTANCE, MAX_DUPLICATE_DISTANCE)
    is_duplicate = distances < thresholds
    pairs = np.sort(np.column_stack([np.nonzero(is_duplicate)[0], neighbours[is_duplicate]]), axis=1)
    pairs, first_indices = np.unique(pairs, axis=0, return_index=True)
    return pairs, np.maximum(distances[is_duplicate][first_indices], 0)


def _project_features(features: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return the concatenated features at unit length, randomly projected if they are too wide."""
    blocks = list(features.values())
    widths = tuple(block.shape[1] for block in blocks)
    if sum(widths) <= _PROJECTION_WIDTH:
        x = np.hstack(blocks)
    else:
        x = np.zeros((len(blocks[0]), _PROJECTION_WIDTH), "f4")
        for block, projection in zip(blocks, _make_projections(widths), strict=True):
            x += block @ projection
    x /= np.linalg.norm(x, axis=1, keepdims=True) + 1e-12
    return x


@lru_cache(1)  # Each search of a nested cross-validation needs the same matrices.
def _make_projections(widths: tuple[int, ...]) -> list[np.ndarray]:
    """Return a Gaussian `[width, _PROJECTION_WIDTH]` matrix for each of `widths`."""
    rng = np.random.default_rng(0)
    return [rng.standard_normal((width, _PROJECTION_WIDTH), np.float32) for width in widths]


def _find_nearest_neighbours(x: np.ndarray, neighbour_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `[N, neighbour_count]` indices and distances of each sample's neighbours, nearest first."""
    neighbours = np.empty((len(x), neighbour_count), int)
    distances = np.empty((len(x), neighbour_count), "f4")
    for query_indices, candidate_indices in _iterate_query_batches(x):
        batch_rows = np.arange(len(query_indices))
        batch_distances = 1 - x[query_indices] @ x[candidate_indices].T
        batch_distances[batch_rows, np.searchsorted(candidate_indices, query_indices)] = np.inf  # Itself.
        for rank in range(neighbour_count):
            nearest_columns = batch_distances.argmin(axis=1)
            neighbours[query_indices, rank] = candidate_indices[nearest_columns]
            distances[query_indices, rank] = batch_distances[batch_rows, nearest_columns]
            batch_distances[batch_rows, nearest_columns] = np.inf
    return neighbours, distances


def _iterate_query_batches(x: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield query indices, each once, with the sorted indices of their candidates, which include them."""
    cells = np.zeros((len(x), 1), int)
    if len(x) > _MAX_EXACT_SEARCH_SIZE:
        centres = np.random.default_rng(0).choice(x, len(x) // _IMAGES_PER_CELL, replace=False)
        cells = np.argsort(-x @ centres.T, axis=1)[:, :_CELLS_PER_IMAGE]
    for cell in np.unique(cells[:, 0]):
        query_indices = np.flatnonzero(cells[:, 0] == cell)
        candidate_indices = np.flatnonzero((cells == cell).any(axis=1))
        for start in range(0, len(query_indices), _QUERY_BATCH_SIZE):
            yield query_indices[start : start + _QUERY_BATCH_SIZE], candidate_indices
