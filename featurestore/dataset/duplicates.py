"""Grouping duplicate images by their pixels, file names and capture times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from featurestore.base.components import find_connected_components, find_equal_key_pairs
from featurestore.base.labels import CLASS
from featurestore.base.progress import Progress, format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.images.duplicates.links import DuplicateMatches, get_index_pairs

# Images from a fixed camera are aligned to within this displacement, as a fraction of the side length.
_MAX_ALIGNED_DISPLACEMENT = 0.05
_MIN_FIXED_CAMERA_AGREEMENT = 0.9  # Required of an edited duplicate in a fixed-camera dataset.
_MIN_FIXED_CAMERA_MATCH_COUNT = 20
# The fraction of matches that cross classes. Lower suggests label errors, and higher re-sorted images.
_FIXED_CAMERA_CROSS_CLASS_RANGE = (0.04, 0.6)

# A component may contain a whole class up to this many images: of aligned matches, and of any matches.
_MAX_ALIGNED_COMPONENT_SIZE = 4
_MAX_EDITED_COMPONENT_SIZE = 12
# The images that a class needs outside a component, so that it can be evaluated without it.
_MIN_REMAINING_COUNT = 5
_MIN_REMAINING_FRACTION = 0.05

_BURST_GAPS_SECONDS = (10, 5, 2, 1, 0)  # A sequence too long for a burst is split again at the next gap.
_MAX_BURST_SECONDS = 60
_MAX_BURST_IMAGE_COUNT = 100

# Roboflow's and Augmentor's file names contain the original's name, and are otherwise random.
_EXPORTED_NAME_PATTERN = re.compile(
    r"(.+)\.rf\.[0-9a-z]{16,}|.*_original_(.+)_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
# These suffixes count only if the original exists: `cat_aug_1` to `cat_aug_500` may be 500 different cats.
_EDIT_SUFFIX_PATTERN = re.compile(
    r"(?:[ _-]+\(?(?:copy|edit(?:ed)?|aug(?:mented)?|[hv]?flip(?:ped)?|mirror(?:ed)?|rot(?:ated?)?"
    r"|crop(?:ped)?|bright(?:ness|ened)?)[ _-]?\(?-?\d{0,4}\)?){1,4}$"
)

_Capture = tuple[int, int, int]  # Camera ID, timestamp in seconds, and image index.


def mark_duplicates(
    images: Sequence[ImageRecord], matches: DuplicateMatches, progress: Progress, task: str = CLASS
) -> list[ImageRecord]:
    """Return `images`, with a shared value of `copies` for each connected component of duplicates.

    Args:
        images: Records with content hashes.
        matches: The pixel matches and capture times of `images`.
        progress: Receives a warning for classes that would collapse into one component.
        task: Determines the strata, which serve as classes for multi-label and regression tasks.
    """
    strata = TARGETS[task].compute_strata([image.label for image in images])
    classes = [strata[image.label][0] for image in images]
    y = np.unique(classes, return_inverse=True)[1]
    index_by_hash = {image.hash: index for index, image in enumerate(images)}
    image_indices = np.array([index_by_hash[file_hash] for file_hash in matches.hashes])

    links = matches.links
    pixel_pairs = image_indices[get_index_pairs(links)]
    is_aligned = links["moved"] < _MAX_ALIGNED_DISPLACEMENT
    is_inexact = ~links["equal"]
    if _is_fixed_camera_dataset(y[pixel_pairs[is_aligned & is_inexact]], len(links)):
        is_displaced = links["moved"] >= 2 * _MAX_ALIGNED_DISPLACEMENT
        is_kept = ~is_inexact | (is_displaced & (links["agreement"] >= _MIN_FIXED_CAMERA_AGREEMENT))
        pixel_pairs = pixel_pairs[is_kept]
        is_aligned = is_aligned[is_kept]

    captures = [(camera, timestamp, image_indices[row]) for camera, timestamp, row in matches.capture_times]
    burst_pairs = find_equal_key_pairs(_compute_burst_keys(y, captures))
    name_pairs = find_equal_key_pairs(_compute_name_keys(images, classes))
    identical_pairs = find_equal_key_pairs(image.hash for image in images)
    has_rejected_match = np.zeros(len(y), bool)

    def filter_pairs(pairs: np.ndarray, max_size: int) -> np.ndarray:
        """Drop components that cover most of a class: its images were merely captured or named alike."""
        is_rejected = _find_dominant_components(find_connected_components(len(y), pairs), y, max_size)[
            pairs[:, 0]
        ]
        has_rejected_match[pairs[is_rejected]] = True
        return pairs[~is_rejected]

    aligned_pairs = filter_pairs(pixel_pairs[is_aligned], _MAX_ALIGNED_COMPONENT_SIZE)
    burst_pairs = filter_pairs(burst_pairs, max_size=1)
    similar_pairs = np.vstack([aligned_pairs, pixel_pairs[~is_aligned], burst_pairs, name_pairs])
    pairs = np.vstack([identical_pairs, filter_pairs(similar_pairs, _MAX_EDITED_COMPONENT_SIZE)])
    rejected_classes = sort_classes(classes[index] for index in np.flatnonzero(has_rejected_match).tolist())
    if rejected_classes:
        progress.notice(
            f"Most images of {format_examples(rejected_classes)} look alike, "
            "or have related capture times or file names. "
            "They are not grouped as duplicates, so independently captured images may score lower."
        )
    return _assign_duplicate_ids(images, pairs)


def _assign_duplicate_ids(images: Sequence[ImageRecord], pairs: np.ndarray) -> list[ImageRecord]:
    """Set `copies` to a prefix of the smallest hash in each connected component of `pairs` `[M, 2]`."""
    paired_indices = np.unique(pairs)
    component_ids = find_connected_components(len(images), pairs)[paired_indices]
    indices_by_component = defaultdict(list)
    for index, component_id in zip(paired_indices.tolist(), component_ids.tolist(), strict=True):
        indices_by_component[component_id].append(index)
    marked_images = list(images)
    for indices in indices_by_component.values():
        duplicate_id = min(images[index].hash for index in indices)[:16]
        for index in indices:
            marked_images[index] = replace(images[index], copies=duplicate_id)
    return marked_images


def _is_fixed_camera_dataset(pair_classes: np.ndarray, match_count: int) -> bool:
    """Return whether the matches are of similar objects under a fixed camera, rather than of duplicates.

    Scans of similar parts can agree better than duplicates do. But only duplicates share their labels.

    Args:
        pair_classes: `[M, 2]` class indices of the matches that are aligned and not exact.
        match_count: The number of all matches.
    """
    low, high = _FIXED_CAMERA_CROSS_CLASS_RANGE
    return (
        len(pair_classes) >= max(_MIN_FIXED_CAMERA_MATCH_COUNT, match_count / 2)
        and low <= np.mean(pair_classes[:, 0] != pair_classes[:, 1]) <= high
    )


def _find_dominant_components(component_ids: np.ndarray, y: np.ndarray, max_size: int) -> np.ndarray:
    """Return a mask `[N]` of the components that hold over `max_size` images of a class, and nearly all."""
    keys = component_ids * (y.max() + 1) + y
    _, key_indices, key_counts = np.unique(keys, return_inverse=True, return_counts=True)
    inside_counts = key_counts[key_indices]
    class_sizes = np.bincount(y)[y]
    required_counts = np.maximum(_MIN_REMAINING_COUNT, _MIN_REMAINING_FRACTION * class_sizes)
    has_few_remaining = class_sizes - inside_counts < np.minimum(inside_counts, required_counts)
    return np.isin(component_ids, component_ids[(inside_counts > max_size) & has_few_remaining])


def _compute_burst_keys(y: np.ndarray, captures: list[_Capture]) -> list[tuple[int, int] | None]:
    """Return each image's (burst index, class index), or None if it is in no burst."""
    keys: list[tuple[int, int] | None] = [None] * len(y)
    for burst_index, burst in enumerate(_find_bursts(sorted(captures), _BURST_GAPS_SECONDS)):
        for *_, image_index in burst:
            keys[image_index] = (burst_index, y[image_index])
    return keys


def _find_bursts(captures: list[_Capture], gaps_seconds: Sequence[int]) -> Iterator[list[_Capture]]:
    """Yield the bursts in sorted `captures`. Long sessions, time-lapses and stuck clocks have none."""
    boundaries = [
        index
        for index, (previous, current) in enumerate(pairwise(captures), start=1)
        if previous[0] != current[0] or current[1] - previous[1] > gaps_seconds[0]
    ]
    for start, end in pairwise([0, *boundaries, len(captures)]):
        if end - start <= 1:
            continue
        sequence = captures[start:end]
        duration_seconds = sequence[-1][1] - sequence[0][1]
        if duration_seconds <= _MAX_BURST_SECONDS and len(sequence) <= _MAX_BURST_IMAGE_COUNT:
            yield sequence
        elif gaps_seconds[1:]:
            yield from _find_bursts(sequence, gaps_seconds[1:])


def _compute_name_keys(images: Sequence[ImageRecord], classes: Sequence[str]) -> list[tuple[str, ...] | None]:
    """Return a key that is equal for images whose file names derive from one original, or else None.

    The key includes the class, because a name such as `1.jpg` often occurs in every class.
    """
    stems = [
        (label, image.path.rpartition("/")[2].rpartition(".")[0].lower())
        for image, label in zip(images, classes, strict=True)
    ]
    stem_counts = Counter(stems)
    keys: list[tuple[str, ...] | None] = [None] * len(images)
    originals = set()
    for index, (label, stem) in enumerate(stems):
        if (".rf." in stem or "_original_" in stem) and (match := _EXPORTED_NAME_PATTERN.fullmatch(stem)):
            keys[index] = (label, match[1] or match[2], "exported")
        elif match := _EDIT_SUFFIX_PATTERN.search(stem):
            original = (label, stem[: match.start()])
            if stem_counts[original] == 1:
                keys[index] = original
                originals.add(original)
    return [stem if stem in originals else key for stem, key in zip(stems, keys, strict=True)]
