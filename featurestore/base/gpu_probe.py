"""A script that runs one small computation on the GPU, with the backend that `KERAS_BACKEND` names.

It runs in its own process, because a missing kernel can abort the process, and Keras cannot change its
backend once it is imported. It imports nothing from cocktail.
"""

import sys
from typing import Any

NO_GPU_EXIT_STATUS = 3


def is_keras_on_gpu(keras: Any) -> bool:
    """Return whether the backend of the module `keras` lists a GPU."""
    if keras.backend.backend() == "torch":
        return bool(sys.modules["torch"].cuda.is_available())
    return any(name.startswith(("gpu", "cuda")) for name in keras.distribution.list_devices())


def check_operations(keras: Any) -> None:
    """Run the backend's own kernels, cuDNN and cuBLAS. Raise `ArithmeticError` if the result is wrong."""
    ops = keras.ops
    pixels = ops.cast(ops.ones((1, 4, 4, 3), "uint8"), "float32") * 2
    features = ops.reshape(ops.conv(pixels, ops.ones((3, 3, 3, 2))), (4, 2))
    actual = float(ops.convert_to_numpy(ops.mean(ops.matmul(features, ops.ones((2, 2))))))
    expected = 2 * (3 * 3 * 3) * 2
    if not abs(actual - expected) < 1:
        raise ArithmeticError(f"expected {expected}, got {actual}")


if __name__ == "__main__":
    import keras

    if not is_keras_on_gpu(keras):
        sys.exit(NO_GPU_EXIT_STATUS)
    check_operations(keras)
