"""Verifying a near-duplicate: one image is aligned to the other, and their fine detail is correlated.

A transform is a `[2, 3]` affine map from points of a reference image to points of a moving image, in
coordinates that run from -1 to 1. `P` is the number of image pairs.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from featurestore.images.signature import THUMBNAIL_SIDE


class _PyramidLevel(NamedTuple):
    side: int
    sigma: float  # Of the Gaussian blur, in the signature's pixels.
    margin: int  # The pixels at each border that alignment ignores.
    step_count: int


# Coarse to fine. The last level gives the score. At a finer one, stripes and woven textures would differ
# between duplicates.
_PYRAMID = (
    _PyramidLevel(side=16, sigma=2.5, margin=1, step_count=4),
    _PyramidLevel(side=32, sigma=1.1, margin=3, step_count=3),
)
_MIN_CORRELATION_TO_REFINE = 0.5  # Most pairs that are not duplicates stop after the first level.
_NEAR_IDENTICAL_CORRELATION = 0.99  # At full size. Re-encoding, mirroring or brightening stays above it.
_MAX_STEP = 0.15  # In half sides.
_MAX_VALID_COORDINATE = 0.94  # Beyond this, a rotated image has blank corners.
# Darkening or brightening clips the detail beyond these intensities.
_BLACK_LEVEL = 4
_WHITE_LEVEL = 250
_SCORED_FRACTION = 0.75  # The central fraction of each side that is scored.
_TILES_PER_SIDE = 4
_MIN_TILE_COUNT = 3  # A smaller overlap is too little evidence, and lowers the score.


def compare_thumbnails(
    references: np.ndarray, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Align each candidate to its reference, and compare the two.

    Args:
        references: Greyscale thumbnails, `[P, THUMBNAIL_SIDE, THUMBNAIL_SIDE]`.
        candidates: The other thumbnail of each pair, of the same shape.

    Returns:
        Three `[P]` arrays: the correlation of fine detail, the displacement that aligned the pair as a
        fraction of a side, and whether the pair is nearly identical.
    """
    pair_count = len(references)
    transforms = create_identity_transforms(pair_count)
    correlations = np.zeros(pair_count, "f4")
    active = np.arange(pair_count)
    for side, sigma, margin, step_count in _PYRAMID:
        downsampling = build_downsampling_matrix(side, sigma)
        reference = downsampling @ references[active].astype("f4") @ downsampling.T
        moving = downsampling @ candidates[active].astype("f4") @ downsampling.T
        transforms[active] = refine_transforms(reference, moving, transforms[active], margin, step_count)
        correlations[active] = _correlate_detail(reference, moving, transforms[active])
        active = active[correlations[active] >= _MIN_CORRELATION_TO_REFINE]

    active = active[correlations[active] >= _NEAR_IDENTICAL_CORRELATION]
    full_size_correlations = _correlate_detail(
        references[active].astype("f4"), candidates[active].astype("f4"), transforms[active]
    )
    is_near_identical = np.zeros(pair_count, bool)
    is_near_identical[active] = full_size_correlations >= _NEAR_IDENTICAL_CORRELATION
    displacements = abs(transforms - create_identity_transforms(1)).sum(axis=2).max(axis=1) / 2
    return correlations, displacements, is_near_identical


def _correlate_detail(reference: np.ndarray, moving: np.ndarray, transforms: np.ndarray) -> np.ndarray:
    """Return `[P]` correlations of mixed derivatives, averaged over tiles.

    Each tile is normalised separately, so that one shared contour or logo cannot dominate the score.
    """
    tile_side = round(_SCORED_FRACTION * reference.shape[1] / _TILES_PER_SIDE)
    margin = (reference.shape[1] - _TILES_PER_SIDE * tile_side - 2) // 2
    warped, is_valid = warp_images(moving, transforms, margin)
    reference = reference[:, margin:-margin, margin:-margin]
    is_valid &= np.maximum(reference, warped) < _WHITE_LEVEL
    is_valid &= np.minimum(reference, warped) > _BLACK_LEVEL
    is_valid = is_valid[:, 2:, 2:] & is_valid[:, 2:, :-2] & is_valid[:, :-2, 2:] & is_valid[:, :-2, :-2]
    reference_detail = compute_mixed_derivative(reference) * is_valid
    warped_detail = compute_mixed_derivative(warped) * is_valid
    pooling = np.eye(_TILES_PER_SIDE, dtype="f4").repeat(tile_side, axis=1)

    def sum_tiles(values: np.ndarray) -> np.ndarray:
        return pooling @ values @ pooling.T

    products = sum_tiles(reference_detail * warped_detail)
    reference_energy = sum_tiles(reference_detail * reference_detail)
    warped_energy = sum_tiles(warped_detail * warped_detail)
    weights = sum_tiles(is_valid.astype("f4"))
    weights *= reference_energy + warped_energy > weights  # Ignores tiles that are blank in both images.
    total_weight = np.maximum(weights.sum(axis=(1, 2)), _MIN_TILE_COUNT * tile_side**2)
    weighted_correlations = weights * products / np.sqrt(reference_energy * warped_energy + 1e-6)
    return weighted_correlations.sum(axis=(1, 2)) / total_weight


def create_identity_transforms(count: int) -> np.ndarray:
    """Return `[count, 2, 3]` identity transforms."""
    return np.tile(np.eye(2, 3, dtype="f4"), (count, 1, 1))


def warp_images(images: np.ndarray, transforms: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """Warp `images [P, side, side]` by `transforms [P, 2, 3]`, omitting `margin` pixels at each border.

    Returns:
        The warped images, and a mask of the pixels that were sampled inside the source image.
    """
    output_side = images.shape[1] - 2 * margin
    intensities, is_inside = _sample_bilinear(images, transforms, _build_grid(images.shape[1], margin))
    return intensities.reshape(-1, output_side, output_side), is_inside.reshape(-1, output_side, output_side)


def refine_transforms(
    reference: np.ndarray, moving: np.ndarray, transforms: np.ndarray, margin: int, step_count: int
) -> np.ndarray:
    """Refine affine transforms by the Lucas-Kanade method.

    Each step regresses the warped `moving` image on `reference`, a constant, and the derivatives of
    `reference` with respect to the six affine parameters. The first two absorb contrast and brightness.

    Args:
        reference: Greyscale images, `[P, side, side]`.
        moving: The images to align to them, of the same shape.
        transforms: The initial transforms, `[P, 2, 3]`.
        margin: The number of pixels to ignore at each border.
        step_count: The number of iterations.

    Returns:
        The refined transforms, `[P, 2, 3]`.
    """
    pair_count, side = reference.shape[:2]
    points = _build_grid(side, margin)
    interior = slice(margin, -margin)
    gradient_y, gradient_x = (
        gradient[:, interior, interior].reshape(pair_count, 1, points.shape[1])
        for gradient in np.gradient(reference, 2 / side, axis=(1, 2))
    )
    intensities = reference[:, interior, interior].reshape(gradient_x.shape)
    intensities = intensities - intensities.mean(axis=2, keepdims=True)
    regressors = np.concatenate(  # [P, 8, points]
        [gradient_x * points, gradient_y * points, intensities, np.ones_like(intensities)], axis=1
    )
    for _ in range(step_count):
        warped, is_inside = _sample_bilinear(moving, transforms, points)
        masked_regressors = regressors * (is_inside & (warped > _BLACK_LEVEL))[:, None]
        warped -= warped.mean(axis=1, keepdims=True)
        normal_matrix = (masked_regressors @ regressors.swapaxes(1, 2)).astype(float)
        # Damping, because blank and striped images leave the system underdetermined.
        normal_matrix += (1 + 1e-5 * normal_matrix) * np.eye(8)
        solution = np.linalg.solve(normal_matrix, masked_regressors @ warped[..., None])[..., 0].astype("f4")
        contrast = np.maximum(solution[:, 6:7], 0.3)
        step = np.clip(solution[:, :6] / contrast, -_MAX_STEP, _MAX_STEP)
        transforms = transforms - transforms[:, :, :2] @ step.reshape(pair_count, 2, 3)
    return transforms


def _sample_bilinear(
    images: np.ndarray, transforms: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the intensities at the transformed `points` and whether each is inside, both `[P, points]`."""
    image_count, side = images.shape[:2]
    coordinates = transforms @ points
    is_inside = np.maximum(abs(coordinates[:, 0]), abs(coordinates[:, 1])) < _MAX_VALID_COORDINATE
    positions = np.clip(coordinates * (side / 2) + (side - 1) / 2, 0, side - 1.001)
    top_left = np.floor(positions)
    positions -= top_left
    x_fraction = positions[:, 0]
    y_fraction = positions[:, 1]
    image_offsets = np.arange(image_count)[:, None] * side**2
    flat_indices = (top_left[:, 1] * side + top_left[:, 0]).astype(np.intp) + image_offsets
    corners = [images.ravel()[offset:].take(flat_indices) for offset in (0, 1, side, side + 1)]
    top, bottom = (left + (right - left) * x_fraction for left, right in (corners[:2], corners[2:]))
    return top + (bottom - top) * y_fraction, is_inside


@cache
def _build_grid(side: int, margin: int) -> np.ndarray:
    """Return the homogeneous coordinates (x, y, 1) of the pixels inside `margin`, as `[3, points]`."""
    centres = (np.arange(margin, side - margin, dtype="f4") + 0.5) * 2 / side - 1
    x, y = (coordinates.ravel() for coordinates in np.meshgrid(centres, centres))
    return np.stack([x, y, np.ones_like(x)])


@cache
def build_downsampling_matrix(side: int, sigma: float) -> np.ndarray:
    """Return the `[side, THUMBNAIL_SIDE]` matrix that blurs one axis by `sigma` and downsamples it."""
    distances = (np.arange(side)[:, None] + 0.5) * THUMBNAIL_SIDE / side - np.arange(THUMBNAIL_SIDE) - 0.5
    # The kernel is truncated to avoid subnormal floats, which are slow.
    weights = np.exp(-0.5 * (distances / sigma) ** 2) * (abs(distances) < 4 * sigma)
    return (weights / weights.sum(axis=1, keepdims=True)).astype("f4")


def compute_mixed_derivative(images: np.ndarray) -> np.ndarray:
    """Return the mixed derivative of `images [P, H, W]`, as `[P, H - 2, W - 2]`.

    It is zero along horizontal and vertical edges, which a frame adds to unrelated images alike.
    """
    vertical_differences = images[:, 2:] - images[:, :-2]
    return vertical_differences[:, :, 2:] - vertical_differences[:, :, :-2]
