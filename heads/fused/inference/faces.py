"""Detecting a human face in an image. Requires the `faces` extra."""

import importlib.util
import threading
from collections.abc import Callable

import numpy as np
from PIL import Image

OPENCV_AVAILABLE = importlib.util.find_spec("cv2") is not None
_THUMBNAIL_SIZE = 400  # In pixels. Enough for a face that is the image's subject.
_MIN_FACE_FRACTION = 0.1  # Of the image's shorter side.
_SCALE_FACTOR = 1.15
_MIN_NEIGHBOURS = 5
# Both cascades must detect a face, because each has different false positives, such as folds and laces.
_CASCADE_NAMES = "alt2", "default"

_thread_state = threading.local()  # Detectors are not thread-safe.


def detect_face(load_image: Callable[[], Image.Image]) -> bool | None:
    """Return whether the image shows a face, or None, without loading it, if no detector is available."""
    if not OPENCV_AVAILABLE:
        return None
    cv2 = importlib.import_module("cv2")

    if not hasattr(cv2, "CascadeClassifier"):  # The user may have OpenCV 5, which removed it.
        return None
    if not hasattr(_thread_state, "detectors"):
        files = (f"{cv2.data.haarcascades}haarcascade_frontalface_{name}.xml" for name in _CASCADE_NAMES)
        _thread_state.detectors = list(map(cv2.CascadeClassifier, files))
    greyscale = load_image().convert("L")
    greyscale.thumbnail((_THUMBNAIL_SIZE, _THUMBNAIL_SIZE))
    pixels = np.asarray(greyscale)
    min_side = round(_MIN_FACE_FRACTION * min(greyscale.size))
    return all(
        len(detector.detectMultiScale(pixels, _SCALE_FACTOR, _MIN_NEIGHBOURS, minSize=(min_side, min_side)))
        for detector in _thread_state.detectors
    )
