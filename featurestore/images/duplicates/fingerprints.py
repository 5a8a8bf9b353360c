"""Detecting duplicates of images that are no longer available, from fingerprints too small to show them."""

from concurrent.futures import Executor

import numpy as np

from featurestore.images.duplicates.alignment import (
    build_downsampling_matrix,
    compute_mixed_derivative,
    create_identity_transforms,
    refine_transforms,
    warp_images,
)
from featurestore.images.duplicates.descriptors import (
    COLOUR_DESCRIPTOR_SIZE,
    CandidateIndex,
    ImageDescriptors,
    apply_orientation,
    compute_colour_descriptors,
    compute_dct_descriptors,
)
from featurestore.images.duplicates.links import (
    MIN_SEPARATION_RATIO,
    SignatureGetter,
    open_thread_pool,
    split_into_blocks,
)
from featurestore.images.signature import THUMBNAIL_SIDE

_BLURRED_SIDE = 12
_BLURRED_SIGMA = 3.0
_ALIGNMENT_STEP_COUNT = 6
_HALF_SIDE = THUMBNAIL_SIDE // 2
_HALF_SIGMA = 1.3
_MARGIN = 3
_SIGN_BIT_COUNT = (_HALF_SIDE - 2 * _MARGIN - 2) ** 2 // 2
_MIN_MATCH_SCORE = 0.65
_MAX_CANDIDATES_PER_IMAGE = 3
# The inverse of each orientation. A transposition swaps the two flips.
_INVERSE_ORIENTATIONS = np.array([0, 1, 2, 3, 4, 6, 5, 7])
# Model directories store fingerprints, so a change here needs a new version of their format.
FINGERPRINT_DTYPE = np.dtype(
    [
        ("smudge", "u1", (_BLURRED_SIDE, _BLURRED_SIDE)),  # A blurred thumbnail, to align an image to.
        ("colours", "<f2", COLOUR_DESCRIPTOR_SIZE),  # The colour descriptor.
        ("signs", "u1", _SIGN_BIT_COUNT // 8),  # Sign bits of the mixed derivative, which verify a match.
        ("bar", "<f2"),  # The match threshold. It is higher for an image that resembles other images.
    ]
)


def compute_fingerprints(get_signatures: SignatureGetter, component_ids: np.ndarray) -> np.ndarray:
    """Compute a fingerprint for each image.

    Args:
        get_signatures: Returns the signatures of the images at an array of indices.
        component_ids: `[N]` ids, which are equal for known duplicates.

    Returns:
        `[N]` records of `FINGERPRINT_DTYPE`.
    """
    indices = np.arange(len(component_ids))
    with open_thread_pool() as executor:
        blocks = executor.map(
            lambda block: _encode_signatures(get_signatures(block)), split_into_blocks(indices)
        )
        fingerprints = np.concatenate(list(blocks))
        candidates = CandidateIndex([_describe_fingerprints(fingerprints)]).find_candidates(
            indices, component_ids, executor
        )
        candidates, scores = _score_candidates(candidates, fingerprints, get_signatures, 0, executor)
    max_non_duplicate_scores = np.zeros(len(indices))
    for endpoint in ("image", "other"):
        np.maximum.at(max_non_duplicate_scores, candidates[endpoint], scores)
    fingerprints["bar"] = np.maximum(
        _MIN_MATCH_SCORE, 1 - (1 - max_non_duplicate_scores) / MIN_SEPARATION_RATIO
    )
    return fingerprints


def match_fingerprints(
    fingerprints: np.ndarray, get_signatures: SignatureGetter, image_count: int
) -> np.ndarray:
    """Find the query images that are duplicates of a fingerprinted image.

    Args:
        fingerprints: Records of `FINGERPRINT_DTYPE`.
        get_signatures: Returns the signatures of the query images at an array of indices.
        image_count: The number of query images.

    Returns:
        A boolean mask, `[image_count]`.
    """
    fingerprint_count = len(fingerprints)
    if not fingerprint_count or not image_count:
        return np.zeros(image_count, bool)
    indices = np.arange(image_count)
    with open_thread_pool() as executor:
        query_descriptors = executor.map(
            lambda block: _describe_fingerprints(_encode_signatures(get_signatures(block))),
            split_into_blocks(indices),
        )
        # The queries follow the fingerprints and form one component, so they match only fingerprints.
        is_query = np.arange(fingerprint_count + image_count) >= fingerprint_count
        search_index = CandidateIndex([_describe_fingerprints(fingerprints), *query_descriptors])
        candidates = search_index.find_candidates(fingerprint_count + indices, is_query, executor)
        candidates, scores = _score_candidates(
            candidates, fingerprints, get_signatures, fingerprint_count, executor
        )
    is_match = scores >= fingerprints["bar"][candidates["other"]]
    return np.isin(indices, candidates["image"][is_match] - fingerprint_count)


def _encode_signatures(signatures: np.ndarray) -> np.ndarray:
    """Return the fingerprints of `signatures`, with their match thresholds left at 0."""
    thumbnails = signatures["grey"].astype("f4")
    fingerprints = np.zeros(len(signatures), FINGERPRINT_DTYPE)
    fingerprints["smudge"] = _blur_thumbnails(thumbnails).round()
    fingerprints["colours"] = compute_colour_descriptors(signatures)
    interiors = _halve_thumbnails(thumbnails)[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    fingerprints["signs"] = np.packbits(_sample_derivatives(interiors) > 0, axis=1)
    return fingerprints


def _describe_fingerprints(fingerprints: np.ndarray) -> ImageDescriptors:
    return ImageDescriptors(
        compute_dct_descriptors(fingerprints["smudge"]), fingerprints["colours"].astype("f4")
    )


def _score_candidates(
    candidates: np.ndarray,
    fingerprints: np.ndarray,
    get_signatures: SignatureGetter,
    query_offset: int,
    executor: Executor,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query image's top candidates, and their match scores.

    `query_offset` is the index in `candidates` of the image that is index 0 for `get_signatures`.
    """
    candidates = candidates[np.argsort(candidates["image"], kind="stable")]
    ranks = np.arange(len(candidates)) - np.searchsorted(candidates["image"], candidates["image"])
    top_candidates = candidates[ranks < _MAX_CANDIDATES_PER_IMAGE]

    def score_block(block: np.ndarray) -> np.ndarray:
        # A fingerprint cannot be reoriented, so the query gets the inverse orientation.
        orientations = _INVERSE_ORIENTATIONS[block["turn"]]
        thumbnails = get_signatures(block["image"] - query_offset)["grey"]
        thumbnails = np.array(list(map(apply_orientation, thumbnails, orientations)), "f4")
        references = fingerprints[block["other"]]
        transforms = refine_transforms(
            references["smudge"].astype("f4"),
            _blur_thumbnails(thumbnails),
            create_identity_transforms(len(block)),
            margin=1,
            step_count=_ALIGNMENT_STEP_COUNT,
        )
        warped, _ = warp_images(_halve_thumbnails(thumbnails), transforms, _MARGIN)
        derivatives = _sample_derivatives(warped)
        # Strong detail weighs more than faint detail, but saturates so that one contour cannot dominate.
        votes = np.tanh(derivatives / (np.median(abs(derivatives), axis=1, keepdims=True) + 0.5))
        signs = 2.0 * np.unpackbits(references["signs"], axis=1) - 1
        return (votes * signs).sum(axis=1) / np.maximum(abs(votes).sum(axis=1), _SIGN_BIT_COUNT / 10)

    return top_candidates, np.concatenate([[], *executor.map(score_block, split_into_blocks(top_candidates))])


def _blur_thumbnails(thumbnails: np.ndarray) -> np.ndarray:
    downsampling = build_downsampling_matrix(_BLURRED_SIDE, _BLURRED_SIGMA)
    return downsampling @ thumbnails @ downsampling.T


def _halve_thumbnails(thumbnails: np.ndarray) -> np.ndarray:
    downsampling = build_downsampling_matrix(_HALF_SIDE, _HALF_SIGMA)
    return downsampling @ thumbnails @ downsampling.T


def _sample_derivatives(images: np.ndarray) -> np.ndarray:
    """Return the mixed derivative on every second row of `images`, as `[N, _SIGN_BIT_COUNT]`."""
    return compute_mixed_derivative(images)[:, ::2].reshape(len(images), _SIGN_BIT_COUNT)
