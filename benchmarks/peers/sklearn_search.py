"""Tune logistic regression on every combination of a store's caches: `sklearn_search.py STORE`.

It selects on validation, refits, and prints the test accuracy. It is optimised for speed: float32, each
backbone scaled once, and a warm start from the previous C.
"""

import sys
from itertools import combinations
from pathlib import Path

import h5py
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

C_VALUES = 0.001, 0.01, 0.1, 1
MAX_ITERATIONS = 300

scaled: dict[str, np.ndarray] = {}
for file in sorted(Path(sys.argv[1]).glob("*.h5")):
    with h5py.File(file) as h5:
        paths, y, splits = (h5[key].asstr()[:].astype(str) for key in ("paths", "labels", "splits"))
        order = np.argsort(paths)
        x = h5["features"][:].astype("f4")[order]
        y = y[order]
        splits = splits[order]
    train, valid, test = (splits == split for split in ("train", "valid", "test"))
    scaled[file.stem] = StandardScaler().fit(x[train]).transform(x)

trials = []
for subset in (subset for size in range(len(scaled)) for subset in combinations(scaled, size + 1)):
    x = np.hstack([scaled[name] for name in subset])
    x_train = x[train]
    model = LogisticRegression(warm_start=True, max_iter=MAX_ITERATIONS)
    for c in C_VALUES:
        trials.append((model.set_params(C=c).fit(x_train, y[train]).score(x[valid], y[valid]), subset, c))

_, subset, c = max(trials, key=lambda trial: trial[0])
x = np.hstack([scaled[name] for name in subset])
print(LogisticRegression(C=c, max_iter=MAX_ITERATIONS).fit(x[~test], y[~test]).score(x[test], y[test]))
