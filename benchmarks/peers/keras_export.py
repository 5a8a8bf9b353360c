"""Save EfficientNet-B0 with a dense head, without an export check: `keras_export.py FILE`."""

import sys

import keras

base = keras.applications.EfficientNetB0(weights=None, include_top=False, pooling="avg")
layers = [keras.layers.Resizing(224, 224), base, keras.layers.Dense(100, activation="softmax")]
keras.Sequential([keras.Input((None, None, 3)), *layers]).save(sys.argv[1])
