"""Finding candidate duplicates, by nearest-neighbour search on low-frequency DCT and colour descriptors."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

# The symmetries of a square: bit 0 flips it horizontally, bit 1 flips it vertically, bit 2 transposes it.
ORIENTATION_COUNT = 8
_FREQUENCY_COUNT = 6  # For each axis. Higher frequencies do not survive a crop.
# Each window is (x offset, y offset, half-width), in fractions of the side. It is compared with the first
# window of another image, so the smaller windows find tighter crops.
_WINDOWS = (
    (0, 0, 0.42),
    (0, 0, 0.35),
    *(
        (x * offset, y * offset, half_width)
        for offset, half_width in ((0.04, 0.42), (0.07, 0.35))
        for x in (-1, 1)
        for y in (-1, 1)
    ),
)
COLOUR_DESCRIPTOR_SIZE = 3 * 4  # Four quantiles of each of three log ratios.
_COLOUR_WEIGHT = 0.75
_SHORTLIST_SIZE = 8
_MAX_CANDIDATES_PER_QUERY = 6
_MIN_SCORE = 0.62  # Few duplicates score less, and most other images do.
_MAX_BRUTE_FORCE_IMAGES = 4000  # With more images, each is compared only with the images in its cell.
_IMAGES_PER_CELL = 600  # The number of images for each cell centroid.
_CELLS_PER_IMAGE = 4
_QUERY_BLOCK_SIZE = 128

# The query's index, the candidate's index, the orientation to apply to the candidate, and the similarity.
_CANDIDATE_DTYPE = np.dtype([("image", "i4"), ("other", "i4"), ("turn", "i1"), ("score", "f4")])


@dataclass(frozen=True)
class ImageDescriptors:
    """The DCT and colour descriptors of `N` images."""

    dct: np.ndarray  # float16 [N, windows, frequencies, frequencies], with unit norm in each window.
    colours: np.ndarray  # [N, COLOUR_DESCRIPTOR_SIZE]


def apply_orientation(images: np.ndarray, orientation: int) -> np.ndarray:
    """Return a view of `images [..., side, side]`, transposed and flipped by the bits of `orientation`."""
    if orientation & 4:
        images = images.swapaxes(-1, -2)
    row_step = -1 if orientation & 2 else 1
    column_step = -1 if orientation & 1 else 1
    return images[..., ::row_step, ::column_step]


def compute_descriptors(signatures: np.ndarray) -> ImageDescriptors:
    """Return the descriptors of `signatures`, which are records of `SIGNATURE_DTYPE`."""
    return ImageDescriptors(
        compute_dct_descriptors(signatures["grey"]), compute_colour_descriptors(signatures)
    )


def compute_dct_descriptors(thumbnails: np.ndarray) -> np.ndarray:
    """Return the windowed DCT of `thumbnails [N, side, side]`, as `ImageDescriptors.dct` holds it."""
    thumbnails = thumbnails.astype("f4")
    side = thumbnails.shape[1]
    coefficients = np.stack(
        [
            _build_dct_basis(side, y, half_width) @ thumbnails @ _build_dct_basis(side, x, half_width).T
            for x, y, half_width in _WINDOWS
        ],
        axis=1,
    )
    # Without this weighting, the lowest frequency would dominate.
    frequencies = np.arange(_FREQUENCY_COUNT, dtype="f4")
    coefficients *= np.hypot(frequencies[:, None], frequencies) ** 0.5
    norms = np.sqrt(np.square(coefficients).sum(axis=(2, 3), keepdims=True))
    return (coefficients / (norms + 1e-3)).astype("f2")


def compute_colour_descriptors(signatures: np.ndarray) -> np.ndarray:
    """Return quantiles of log intensity ratios, as `[N, COLOUR_DESCRIPTOR_SIZE]`.

    The ratios are invariant to brightness, and their quantiles are nearly invariant to crops and rotations.
    """
    image_count = len(signatures)
    pixels = signatures["colour"][:, 1:-1, 1:-1].reshape(image_count, -1, 3)
    red, green, blue = np.log(pixels + np.float32(4)).T
    log_ratios = np.sort([red - green, blue - green, green - green.mean(axis=0)], axis=1)
    return _COLOUR_WEIGHT * log_ratios.reshape(COLOUR_DESCRIPTOR_SIZE, -1, image_count).mean(axis=1).T


@cache
def _build_dct_basis(side: int, offset: float, half_width: float) -> np.ndarray:
    """Return a `[frequencies, side]` cosine basis, tapered towards the borders, which edits change most."""
    positions = ((np.arange(side) + 0.5) / side - 0.5 - offset) / half_width
    window = np.where(abs(positions) < 1, np.cos(positions * np.pi / 2), 0)
    window /= window.sum()
    basis = np.cos(np.pi * np.arange(_FREQUENCY_COUNT)[:, None] * (positions + 1) / 2) * window
    basis[1:] -= basis[1:].sum(axis=1, keepdims=True) * window
    return basis.astype("f4")


def _expand_orientations(coefficients: np.ndarray) -> np.ndarray:
    """Map DCT `coefficients [N, F, F]` to those of every orientation, `[ORIENTATION_COUNT, N, F * F]`.

    Flipping an image negates its odd frequencies.
    """
    image_count = len(coefficients)
    is_odd = np.indices(coefficients.shape[1:]).reshape(2, -1) % 2 == 1  # By row, and by column.
    flat_variants = [
        variant.reshape(image_count, -1) for variant in (coefficients, coefficients.swapaxes(1, 2))
    ]
    expanded = np.empty((ORIENTATION_COUNT, *flat_variants[0].shape), "f4")
    for orientation in range(ORIENTATION_COUNT):
        is_negated = (is_odd[0] & bool(orientation & 2)) ^ (is_odd[1] & bool(orientation & 1))
        signs = np.where(is_negated, -1, 1).astype("f4")
        np.multiply(flat_variants[bool(orientation & 4)], signs, out=expanded[orientation])
    return expanded


class CandidateIndex:
    """A nearest-neighbour index over blocks of descriptors. It is approximate for large datasets."""

    def __init__(self, blocks: Sequence[ImageDescriptors]) -> None:
        self._dct = np.vstack([block.dct for block in blocks])
        self._colours = np.vstack([block.colours for block in blocks])
        self._cells = self._assign_cells()
        flat_cells = self._cells.ravel()
        image_indices = np.argsort(flat_cells, kind="stable") // self._cells.shape[1]
        self._members_by_cell = np.split(image_indices, np.bincount(flat_cells).cumsum()[:-1])

    def find_candidates(
        self,
        query_indices: np.ndarray,
        component_ids: np.ndarray,
        executor: Executor,
        is_thorough: bool = False,
    ) -> np.ndarray:
        """Find candidate duplicates of each query image, outside its own component.

        Args:
            query_indices: The indices of the images to search for.
            component_ids: The component of every indexed image, `[N]`.
            executor: Runs the blocks of queries.
            is_thorough: Whether to shortlist by every window, and only one image of each component.

        Returns:
            Records of `_CANDIDATE_DTYPE`, by descending score.
        """
        query_blocks = []
        query_cells = self._cells[query_indices, 0]
        for cell in np.unique(query_cells):
            cell_queries = query_indices[query_cells == cell]
            query_blocks += np.split(
                cell_queries, range(_QUERY_BLOCK_SIZE, len(cell_queries), _QUERY_BLOCK_SIZE)
            )
        search_block = partial(self._search_cell, component_ids=component_ids, is_thorough=is_thorough)
        candidates = np.concatenate(list(executor.map(search_block, query_blocks)))
        return candidates[np.argsort(-candidates["score"], kind="stable")]

    def _search_cell(
        self,
        query_indices: np.ndarray,
        component_ids: np.ndarray,
        is_thorough: bool,
    ) -> np.ndarray:
        """Return each query's top candidates in the cell that the queries share. Identical images score 1.

        The first window selects a shortlist, and all windows rank it. With `is_thorough`, all windows select
        it too, and it has at most one image of each component.
        """
        member_indices = self._members_by_cell[self._cells[query_indices[0], 0]]
        member_dct = _expand_orientations(self._dct[member_indices, 0].astype("f4"))
        query_count = len(query_indices)
        query_dct = self._dct[query_indices].astype("f4").reshape(query_count, len(_WINDOWS), -1)
        query_colours = self._colours[query_indices]
        member_colours = self._colours[member_indices]
        member_ids = component_ids[member_indices]

        similarities = np.full((query_count, len(member_indices)), -1, "f4")
        window_count = len(_WINDOWS) if is_thorough else 1
        for window, oriented_dct in product(range(window_count), member_dct):
            np.maximum(similarities, query_dct[:, window] @ oriented_dct.T, out=similarities)
        # Subtracts the squared colour distance, up to a constant for each query.
        similarities += 2 * query_colours @ member_colours.T - np.square(member_colours).sum(axis=1)
        similarities[component_ids[query_indices, None] == member_ids] = -np.inf
        shortlist, is_valid = _select_shortlist(similarities, member_ids, is_thorough)

        shortlist_dct = member_dct.swapaxes(0, 1)[shortlist].reshape(
            query_count, _SHORTLIST_SIZE * ORIENTATION_COUNT, -1
        )
        scores = (query_dct @ shortlist_dct.swapaxes(1, 2)).max(axis=1)
        colour_distances = np.square(member_colours[shortlist] - query_colours[:, None]).sum(axis=2)
        scores -= np.where(is_valid, colour_distances, np.inf).repeat(ORIENTATION_COUNT, axis=1)

        top_columns = np.argsort(-scores, axis=1, kind="stable")[:, :_MAX_CANDIDATES_PER_QUERY]
        rows = np.arange(query_count)[:, None]
        candidates = np.empty(top_columns.shape, _CANDIDATE_DTYPE)
        candidates["image"] = query_indices[:, None]
        candidates["other"] = member_indices[shortlist[rows, top_columns // ORIENTATION_COUNT]]
        candidates["turn"] = top_columns % ORIENTATION_COUNT
        candidates["score"] = scores[rows, top_columns]
        return candidates[candidates["score"] >= _MIN_SCORE]

    def _assign_cells(self) -> np.ndarray:
        """Return each image's nearest cells, `[N, cells]`. It is indexed in all, and searches the first."""
        image_count = len(self._dct)
        if image_count <= _MAX_BRUTE_FORCE_IMAGES:
            return np.zeros((image_count, 1), int)
        # The magnitudes plus their transposes are invariant to orientation.
        magnitudes = abs(self._dct[:, 0].astype("f4"))
        symmetric_magnitudes = (magnitudes + magnitudes.swapaxes(1, 2)).reshape(image_count, -1) / 2
        vectors = np.hstack([symmetric_magnitudes, self._colours])
        centroids = np.random.default_rng(0).choice(vectors, image_count // _IMAGES_PER_CELL, replace=False)
        squared_norms = np.square(centroids).sum(axis=1)
        return np.vstack(
            [
                np.argsort(squared_norms - 2 * block @ centroids.T)[:, :_CELLS_PER_IMAGE].copy()
                for block in np.array_split(vectors, image_count // _MAX_BRUTE_FORCE_IMAGES)
            ]
        )


def _select_shortlist(
    similarities: np.ndarray, member_ids: np.ndarray, one_per_component: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Select each query's most similar members.

    Args:
        similarities: `[queries, members]`, with -inf for excluded members. It is modified in place.
        member_ids: The component of each member, `[members]`.
        one_per_component: Whether selecting a member excludes the rest of its component.

    Returns:
        The selected columns, and a mask that is False where no member remained. Both are
        `[queries, _SHORTLIST_SIZE]`.
    """
    rows = np.arange(len(similarities))
    shortlist = np.empty((len(rows), _SHORTLIST_SIZE), int)
    is_valid = np.empty((len(rows), _SHORTLIST_SIZE), bool)
    for rank in range(_SHORTLIST_SIZE):
        columns = similarities.argmax(axis=1)
        shortlist[:, rank] = columns
        is_valid[:, rank] = np.isfinite(similarities[rows, columns])
        if one_per_component:
            similarities[member_ids[columns, None] == member_ids] = -np.inf
        else:
            similarities[rows, columns] = -np.inf
    return shortlist, is_valid
