"""Fine-tune EfficientNet-B0's top third with Keras' `fit`: `keras_finetune.py DATA EPOCHS OUT`."""

import sys
from pathlib import Path

import keras
import tensorflow as tf

IMAGE_SIZE = (224, 224)
BATCH_SIZE = 16
data = Path(sys.argv[1])
epochs = int(sys.argv[2])
output_file = sys.argv[3]
train, valid = (
    keras.utils.image_dataset_from_directory(
        next(data.glob(f"{split}*")), image_size=IMAGE_SIZE, batch_size=BATCH_SIZE
    )
    for split in ("train", "val")
)
base = keras.applications.EfficientNetB0(
    weights=None, include_top=False, pooling="avg", input_shape=(*IMAGE_SIZE, 3)
)
convolution_indices = [i for i, layer in enumerate(base.layers) if hasattr(layer, "kernel")]
for i, layer in enumerate(base.layers):
    is_batch_norm = isinstance(layer, keras.layers.BatchNormalization)
    layer.trainable = i >= convolution_indices[-len(convolution_indices) // 3] and not is_batch_norm
model = keras.Sequential([base, keras.layers.Dense(len(train.class_names))])
model.compile(keras.optimizers.Adam(2e-4), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
augment = keras.Sequential([keras.layers.RandomFlip("horizontal"), keras.layers.RandomRotation(12 / 360)])
augmented_train = train.map(lambda x, y: (augment(x, training=True), y), tf.data.AUTOTUNE).prefetch(
    tf.data.AUTOTUNE
)
model.fit(augmented_train, epochs=epochs, validation_data=valid, verbose=0)
model.save(output_file)
