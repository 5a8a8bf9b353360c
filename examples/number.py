"""Regression: predict how much ink a handwritten digit uses. Writes to demo/."""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from featurestore import Source
from heads.fused import Classifier, fit

digits = load_digits()
csv_lines = ["file,ink"]
Path("demo/ink").mkdir(parents=True, exist_ok=True)
for index, pixels in enumerate(digits.images[:400]):
    Image.fromarray((255 - pixels * 15).astype(np.uint8)).save(f"demo/ink/{index}.png")
    csv_lines.append(f"{index}.png,{pixels.sum()}")
Path("demo/ink.csv").write_text("\n".join(csv_lines))

source = Source("demo/ink", labels="demo/ink.csv", task="number")
result = fit(source, "demo/ink-store", ["resnet18@96"], "demo/ink-model", formats=["runtime"])
print("Test mean absolute error:", result.sweep.test)
(prediction,) = Classifier("demo/ink-model").predict("demo/ink/0.png")
print("Ink:", prediction.value, "within", prediction.interval)
