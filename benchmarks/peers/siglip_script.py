"""The baseline: logistic regression on standardised SigLIP 2 features from transformers.

`siglip_script.py fit TABLE MODEL PRECISION` trains on a CSV of file, label and split, with C selected on
validation. `siglip_script.py predict TABLE MODEL PRECISION` classifies every file. Both print predictions by
file as JSON. PRECISION is `float32` or `bfloat16`.
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import SiglipVisionModel

BATCH_SIZE = 8
C_VALUES = 0.001, 0.01, 0.1, 1, 10

mode, table, model_file, precision_name = sys.argv[1:]
with Path(table).open(newline="") as rows:
    files, y, splits = np.array(list(csv.reader(rows))).T
precision = getattr(torch, precision_name)
encoder = SiglipVisionModel.from_pretrained("google/siglip2-base-patch16-224", dtype=precision).eval()


@torch.inference_mode()
def embed_batch(batch: np.ndarray) -> np.ndarray:
    """Return pooled embeddings. Preprocessing matches the model's own image processor, which is slower."""
    images = [Image.open(file).convert("RGB").resize((224, 224), Image.Resampling.BILINEAR) for file in batch]
    pixels = torch.from_numpy(np.array(images)).permute(0, 3, 1, 2) / 127.5 - 1
    return encoder(pixels.to(precision)).pooler_output.float().numpy()


def fit_classifier(c: float, mask: np.ndarray) -> Any:
    """Return a classifier trained on the samples in `mask`."""
    return make_pipeline(StandardScaler(), LogisticRegression(C=c, max_iter=1000)).fit(x[mask], y[mask])


x = np.vstack([embed_batch(files[start : start + BATCH_SIZE]) for start in range(0, len(files), BATCH_SIZE)])
if mode == "fit":
    valid = splits == "valid"
    best_c = max(C_VALUES, key=lambda c: fit_classifier(c, splits == "train").score(x[valid], y[valid]))
    joblib.dump(fit_classifier(best_c, splits != "test"), model_file)
print(json.dumps(dict(zip(files, joblib.load(model_file).predict(x), strict=True))))
