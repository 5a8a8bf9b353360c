"""Report label issues, near-duplicates and metrics with scikit-learn: `sklearn_audit.py STORE`."""

import sys
from pathlib import Path

import h5py
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

blocks = []
for file in sorted(Path(sys.argv[1]).glob("*.h5")):
    with h5py.File(file) as h5:
        blocks.append(normalize(h5["features"][:]))
        y = np.unique(h5["labels"].asstr()[:], return_inverse=True)[1]
x = np.hstack(blocks)
probabilities = cross_val_predict(LogisticRegression(C=30, max_iter=300), x, y, method="predict_proba")
print(np.flatnonzero(probabilities.max(axis=1) > 10 * probabilities[np.arange(len(y)), y]))
print(np.flatnonzero(NearestNeighbors(n_neighbors=1).fit(x).kneighbors()[0] < 0.3))
print(
    classification_report(y, probabilities.argmax(axis=1)), confusion_matrix(y, probabilities.argmax(axis=1))
)
