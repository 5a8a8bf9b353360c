"""Extract features with Keras: `keras_features.py DATA OUT MODEL SIZE BATCH [POLICY [WEIGHTS]]`.

MODEL is a name in `keras.applications` or in cocktail's catalogue, which also uses only built-in layers.
"""

import math
import os
import sys
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
from PIL import Image

data, output_file, name = sys.argv[1:4]
size, batch_size = map(int, sys.argv[4:6])
policy = sys.argv[6] if len(sys.argv) > 6 else "float32"
paths = sorted(map(str, Path(data).rglob("*.jpg")))
keras.config.set_dtype_policy(policy)
if application := getattr(keras.applications, name, None):
    # Random weights cost the same computation, and save the time of loading a file.
    model = application(weights=None, include_top=False, pooling="avg", input_shape=(size, size, 3))
    preprocess = sys.modules[application.__module__].preprocess_input
else:
    from featurestore import CATALOGUE
    from featurestore.backbones.network import build_network
    from featurestore.backbones.recipe import make_recipe

    recipe = make_recipe(CATALOGUE[name], *map(Path, sys.argv[7:]))
    model = build_network(recipe, policy)
    preprocess = lambda x: x  # noqa: E731


class ImageDataset(keras.utils.PyDataset):
    """Loads image batches on backends without tf.data."""

    def __len__(self) -> int:
        return math.ceil(len(paths) / batch_size)

    def __getitem__(self, index: int) -> np.ndarray:
        images = map(Image.open, paths[index * batch_size : (index + 1) * batch_size])
        return preprocess(np.array([image.convert("RGB").resize((size, size)) for image in images], "f4"))


dataset: Any = ImageDataset(workers=os.cpu_count())
if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    def load_image(path: tf.Tensor) -> tf.Tensor:
        """Return the decoded, resized and preprocessed image at `path`."""
        return preprocess(tf.image.resize(tf.io.decode_jpeg(tf.io.read_file(path), channels=3), (size, size)))

    dataset = tf.data.Dataset.from_tensor_slices(paths).map(load_image, tf.data.AUTOTUNE)
    dataset = dataset.batch(batch_size).prefetch(tf.data.AUTOTUNE)
with h5py.File(output_file, "w") as h5:
    h5["features"] = model.predict(dataset, verbose=0)
