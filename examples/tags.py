"""Multi-label classification: which of 0, 1 and 2 appear in an image of two digits? Writes to demo/."""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from featurestore import Source
from heads.fused import Classifier, fit

TAG_NAMES = ["zero", "one", "two"]

digits = load_digits()
csv_lines = ["file,tags"]
Path("demo/pairs").mkdir(parents=True, exist_ok=True)
pairs = np.random.default_rng(0).choice(np.flatnonzero(digits.target < 4), (400, 2))
for index, pair in enumerate(pairs):
    pixels = np.hstack(list(digits.images[pair]))
    Image.fromarray((255 - pixels * 15).astype(np.uint8)).save(f"demo/pairs/{index}.png")
    tags = [TAG_NAMES[digit] for digit in digits.target[pair] if digit < len(TAG_NAMES)]
    csv_lines.append(f"{index}.png," + "|".join(tags))
Path("demo/pairs.csv").write_text("\n".join(csv_lines))

source = Source("demo/pairs", labels="demo/pairs.csv", task="tags")
result = fit(source, "demo/pairs-store", ["resnet18@96"], "demo/pairs-model", formats=["runtime"])
print("Test mean average precision:", result.sweep.test)
print("Tags:", Classifier("demo/pairs-model").predict("demo/pairs/0.png")[0].tags)
