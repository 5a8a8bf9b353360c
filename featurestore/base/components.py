"""Connected components of an undirected graph that is given as pairs of node indices."""

from collections.abc import Hashable, Iterable

import numpy as np


def find_connected_components(node_count: int, pairs: np.ndarray) -> np.ndarray:
    """Label each node with the lowest index in its connected component.

    SciPy implements this too, but importing it would double the time of a run with nothing to compute.

    Args:
        node_count: The number of nodes.
        pairs: The edges, `[M, 2]`.

    Returns:
        The component ids, `[node_count]`.
    """
    roots = np.arange(node_count)
    while True:
        pairs = np.sort(roots[pairs])
        if len(pairs):
            pairs = pairs[pairs[:, 0] < pairs[:, 1]]  # Drops the edges within a component.
        if not len(pairs):
            return roots
        np.minimum.at(roots, pairs[:, 1], pairs[:, 0])
        while (roots != roots[roots]).any():  # Path compression.
            roots = roots[roots]


def find_equal_key_pairs(*columns: Iterable[Hashable]) -> np.ndarray:
    """Return `[M, 2]` index pairs that connect the rows with equal values in any of `columns`.

    Empty values connect nothing.
    """
    pairs = []
    for column in columns:
        first_indices: dict[Hashable, int] = {}
        for index, key in enumerate(column):
            if not key:
                continue
            first_index = first_indices.setdefault(key, index)
            if first_index != index:
                pairs.append((first_index, index))
    return np.array(pairs, int).reshape(-1, 2)
