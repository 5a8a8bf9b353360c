"""The strata of numeric labels, shared by the splits and the cross-validation folds."""

import numpy as np

QUANTILE_BIN_COUNT = 5


def compute_quantile_bins(values: np.ndarray) -> np.ndarray:
    """Return the `[N]` index of each value's quantile bin. Equal values share a bin, so some may be empty."""
    bin_edges = np.quantile(values, np.arange(1, QUANTILE_BIN_COUNT) / QUANTILE_BIN_COUNT)
    return np.searchsorted(bin_edges, values)
