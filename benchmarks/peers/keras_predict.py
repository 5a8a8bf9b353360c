"""Classify an image with `model.keras`: `keras_predict.py MODEL IMAGE [REPEATS]`.

With REPEATS, it also prints the median warm latency in milliseconds.
"""

import statistics
import sys
import timeit
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from PIL import Image

model = keras.saving.load_model(f"{sys.argv[1]}/model.keras", compile=False)
image = np.asarray(Image.open(sys.argv[2]).convert("RGB"))[None]
print(np.argmax(model(image)))  # For one image, an eager call is fastest, because it skips tracing.
if len(sys.argv) > 3:
    repeat_count = int(sys.argv[3])
    graph = tf.function(model)
    calls: list[Any] = [lambda: graph(image).numpy(), lambda: model.predict_on_batch(image)]
    latencies = [statistics.median(timeit.repeat(call, number=1, repeat=repeat_count)) for call in calls]
    print(1000 * min(latencies))
