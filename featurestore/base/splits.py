"""Split names and leakage detection, shared by the store and the search."""

from collections.abc import Hashable, Sequence

SPLITS = ("train", "valid", "test")
# In images, with a group counted once. With fewer, a 90% accuracy is uncertain by over 8 percentage points.
MIN_TEST_SIZE = 50


def find_leaked_indices(identities: Sequence[Hashable], splits: Sequence[str]) -> dict[int, int]:
    """Find the samples whose identity also occurs in an earlier split, in the order of `SPLITS`.

    Args:
        identities: A key for each sample. Samples with equal keys must not be in different splits.
        splits: The split of each sample.

    Returns:
        For the index of each leaked sample, the index of the first sample with its identity in the
        earliest split.
    """
    first_indices: dict[Hashable, int] = {}
    for index in sorted(range(len(splits)), key=lambda index: SPLITS.index(splits[index])):
        first_indices.setdefault(identities[index], index)
    return {
        index: first_indices[identity]
        for index, identity in enumerate(identities)
        if splits[first_indices[identity]] != splits[index]
    }
