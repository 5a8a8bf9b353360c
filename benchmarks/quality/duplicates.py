"""Measure the pair recall and pair precision of duplicate detection."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from benchmarks.image_edits import write_duplicates
from benchmarks.workspace import Workspace
from featurestore import extract_features, read_features

SOURCE_IMAGE_COUNT = 180
DUPLICATES_PER_IMAGE = 4
BACKBONE = "efficientnet-b0"


def measure_duplicate_detection(workspace: Workspace) -> Iterator[str]:
    """Yield the recall and precision on randomly edited duplicates of clothing images."""
    files = sorted((workspace.data / "clothing").rglob("*.jpg"))
    random.Random(0).shuffle(files)
    files = files[:SOURCE_IMAGE_COUNT]
    with workspace.create_temporary_directory() as directory:
        source_by_path = write_duplicates(files, directory / "images", DUPLICATES_PER_IMAGE)
        extract_features(directory / "images", directory / "store", [BACKBONE])
        images = read_features(directory / "store").photos
    assignments = [(source_by_path[image.path], image.identity) for image in images]
    correct_count = _count_equal_pairs(assignments)
    true_count = _count_equal_pairs(source for source, _ in assignments)
    detected_count = _count_equal_pairs(identity for _, identity in assignments)
    yield (
        f"On {DUPLICATES_PER_IMAGE} mirrored, rotated, cropped and brightened duplicates of each of "
        f"{len(files)} clothing images, pair recall is {correct_count / true_count:.1%} and precision "
        f"{correct_count / detected_count:.1%}"
    )


def _count_equal_pairs(keys: Iterable[Hashable]) -> int:
    """Return the number of unordered pairs of equal keys."""
    return sum(count * (count - 1) // 2 for count in Counter(keys).values())
