"""Runs a backbone through Keras' backend-independent API, mainly for GPUs."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import Any

import numpy as np

from featurestore.base.errors import BackboneError, get_first_line
from featurestore.base.gpu import is_out_of_memory
from featurestore.base.messages import Argument
from featurestore.base.runtimes import load_keras, use_keras_defaults

# Batches are limited by pixel count, so that larger inputs get smaller batches.
_GPU_PIXELS_PER_BATCH = 128 * 224**2
_CPU_PIXELS_PER_BATCH = 8 * 224**2
_GPU_BATCHES_PER_CALL = 4  # Each batch after the first is transferred while the previous one is computed.


class KerasRunner:
    """A `Runner` for a Keras `network`, as `build_network` returns it. `gpu` is whether Keras has a GPU."""

    def __init__(self, network: Any, gpu: bool) -> None:
        self._input_shape = network.input_shape[1:]
        self._name = network.name
        max_batch_size = (_GPU_PIXELS_PER_BATCH if gpu else _CPU_PIXELS_PER_BATCH) // self._input_shape[
            0
        ] ** 2
        # A power of two divides the other backbones' batch sizes, so only the last batch needs padding.
        self.concurrency = 1 << max(0, max_batch_size.bit_length() - 1)
        self.preferred_batch_size = self.concurrency * (_GPU_BATCHES_PER_CALL if gpu else 1)
        with use_keras_defaults() as keras:
            pixels = keras.Input(self._input_shape, dtype="uint8")
            features = network(keras.ops.cast(pixels, "float32"))
            self._model = keras.Model(pixels, keras.ops.cast(features, "float32"))
        # On a CPU, XLA's convolutions are slower than TensorFlow's own. PyTorch has no XLA.
        backend = keras.backend.backend()
        self._model.jit_compile = backend == "jax" or (gpu and backend == "tensorflow")
        self._transfer_executor = ThreadPoolExecutor(1)

    def __call__(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield a float32 `[width]` embedding for each uint8 `[size, size, 3]` image, in order."""
        completed_count = 0
        while completed_count < len(images):
            try:
                for embeddings in self._predict_batches(images[completed_count:]):
                    completed_count += len(embeddings)
                    yield from embeddings
            except Exception as error:
                self._apply_fallback(error)

    def _apply_fallback(self, error: Exception) -> None:
        """Halve the batch size, or disable XLA, which lacks some kernels. Raise if neither is possible."""
        if is_out_of_memory(error) and self.concurrency > 1:
            self.concurrency //= 2
        elif is_out_of_memory(error):
            cause = f"The GPU has too little free memory to run {self._name} on one image."
            raise BackboneError(
                f"{cause} Stop other processes that use it, or pass ", Argument("engine", "openvino")
            ) from error
        elif self._model.jit_compile:
            self._model.jit_compile = False
            self._model.make_predict_function(force=True)
        else:
            cause = f"Keras cannot run {self._name} on this device ({get_first_line(error)})."
            raise BackboneError(f"{cause} Pass ", Argument("engine", "openvino")) from error

    def _predict_batches(self, images: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield each batch's embeddings, while the next batch is transferred to the device."""
        batches = [
            images[start : start + self.concurrency] for start in range(0, len(images), self.concurrency)
        ]
        transfer = self._transfer_executor.submit(self._transfer_batch, batches[0], self.concurrency)
        for batch, next_batch in zip_longest(batches, batches[1:]):
            tensor = transfer.result()
            if next_batch is not None:
                transfer = self._transfer_executor.submit(self._transfer_batch, next_batch, self.concurrency)
            yield self._model.predict_on_batch(tensor)[: len(batch)]

    def _transfer_batch(self, images: Sequence[np.ndarray], batch_size: int) -> Any:
        """Return `images` as a device tensor, padded with zeros to `batch_size`.

        A fixed shape is compiled once, and makes an image's result independent of the rest of its batch.
        """
        padded = np.zeros((batch_size, *self._input_shape), np.uint8)
        np.stack(images, out=padded[: len(images)])
        ops = load_keras().ops
        # Without the copy, TensorFlow leaves the tensor on the host until it is used.
        return ops.copy(ops.convert_to_tensor(padded))
