"""Use two backbones and the head search in a scikit-learn pipeline. Embeddings are cached in demo/."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from featurestore import Embedder
from heads import HeadClassifier

digits = load_digits()
images = list((255 - digits.images[:300] * 15).astype(np.uint8))  # Paths and Pillow images also work.

embedder = Embedder(["resnet18@64", "resnet18@96"], store="demo/pipeline-store")
pipeline = make_pipeline(embedder, HeadClassifier(blocks=embedder.widths))
print("Accuracy:", cross_val_score(pipeline, images, digits.target[:300], cv=3).mean())
