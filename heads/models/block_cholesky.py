"""Block Cholesky factorisation of a float32 system that has one block row for each backbone."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import blas, cholesky

RIGHT_HAND_SIDE_KEY = ""  # The column key of a system's right-hand side. No backbone has this name.


class LazyBlockSystem:
    """A symmetric linear system whose blocks, on and above the diagonal, are computed on first access."""

    def __init__(self, compute_block: Callable[[str, str], np.ndarray]) -> None:
        self._compute_block = compute_block
        self._cache: dict[tuple[str, str], np.ndarray] = {}

    def __getitem__(self, key: tuple[str, str]) -> np.ndarray:
        if key not in self._cache:
            self._cache[key] = self._compute_block(*key)
        return self._cache[key]


class CholeskyStep:
    """One step of a block Cholesky factorisation U'U, which eliminates the backbone `pivot`.

    Its Schur complement is shared by every combination that starts with the same backbones. For four
    backbones, that takes about a third of the operations of 15 separate factorisations.
    """

    def __init__(self, system: LazyBlockSystem, pivot: str) -> None:
        # The closures use locals instead of `self`, which would make a reference cycle.
        factor = cholesky(system[pivot, pivot], check_finite=False)
        row = LazyBlockSystem(lambda _, key: blas.strsm(1, factor, system[pivot, key], trans_a=True))

        def compute_complement_block(a: str, b: str) -> np.ndarray:
            if a == b:
                return blas.ssyrk(-1, row[pivot, a], 1, system[a, a], trans=True)
            return blas.sgemm(-1, row[pivot, a], row[pivot, b], 1, system[a, b], trans_a=True)

        self.pivot = pivot
        self.factor = factor  # The diagonal block of U.
        self.row = row  # The blocks of U to its right.
        self.schur_complement = LazyBlockSystem(compute_complement_block)


def solve_by_back_substitution(steps: Sequence[CholeskyStep]) -> dict[str, np.ndarray]:
    """Return the solution's block for the pivot of each of `steps`."""
    kernels: dict[str, np.ndarray] = {}
    for step in reversed(steps):
        right_hand_side = step.row[step.pivot, RIGHT_HAND_SIDE_KEY]
        for backbone, kernel in kernels.items():
            right_hand_side = blas.sgemm(-1, step.row[step.pivot, backbone], kernel, 1, right_hand_side)
        kernels[step.pivot] = blas.strsm(1, step.factor, right_hand_side)
    return kernels
