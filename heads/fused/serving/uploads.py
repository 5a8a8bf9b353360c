"""Classifying uploaded images, and describing each result as a JSON document. Needs the `serve` extra."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image
from starlette.exceptions import HTTPException

from featurestore.base.errors import ImageTooLargeError
from featurestore.dataset.classes import get_display_names
from featurestore.images.decode import count_decoded_pixels
from featurestore.images.encode import encode_data_url, encode_jpeg
from heads.fused.inference.predict import Classifier
from heads.fused.inference.prediction import Prediction
from heads.fused.inference.saliency import resize_for_display

MAX_UPLOAD_PIXELS = 120_000_000  # Allows for a 108-megapixel phone camera.

# Images above a typical phone's 12 megapixels are processed one at a time, whatever their file size.
_LARGE_IMAGE_PIXELS = 13_000_000
_MAX_BATCH_PIXELS = 200_000_000  # Each core decodes an image, so this bounds the memory on many cores.

UploadResult = dict[str, Any] | HTTPException


@dataclass(frozen=True)
class Query:
    """The query parameters of a prediction request."""

    top: int
    explain: bool
    preview: bool


class UploadClassifier:
    """Loads `model`, and classifies uploads with it. Thread-safe."""

    def __init__(self, model: str | Path) -> None:
        self.classifier = Classifier(model, max_pixels=MAX_UPLOAD_PIXELS)
        self.classifier.predict(np.zeros((1, 1, 3), np.uint8))  # Loads the weights before the first request.
        self.display_name_by_class = get_display_names(self.classifier.classes)
        self._large_image_lock = threading.Lock()

    def classify_files(self, files: Sequence[IO[bytes]], query: Query) -> list[UploadResult]:
        """Return each file's document, or the error that describes why it cannot be classified."""
        result_by_index: dict[int, UploadResult] = {}
        batches: list[dict[int, bytes]] = []
        batch_pixel_count = 0
        for index, file in enumerate(files):
            file.seek(0)
            data = file.read()
            try:
                pixel_count = _count_upload_pixels(data)
            except HTTPException as error:
                result_by_index[index] = error
                continue
            if pixel_count > _LARGE_IMAGE_PIXELS:
                with self._large_image_lock:
                    (result_by_index[index],) = self._classify_batch([data], query)
                continue
            if not batches or batch_pixel_count + pixel_count > _MAX_BATCH_PIXELS:
                batches.append({})
                batch_pixel_count = 0
            batches[-1][index] = data
            batch_pixel_count += pixel_count
        for batch_by_index in batches:
            results = self._classify_batch(list(batch_by_index.values()), query)
            result_by_index.update(zip(batch_by_index, results, strict=True))
        return [result_by_index[index] for index in range(len(files))]

    def _classify_batch(self, batch: list[bytes], query: Query) -> list[UploadResult]:
        if query.explain:
            return [
                self._build_result(
                    explanation.prediction,
                    heat_map=_encode_image(explanation.picture),
                    preview=_encode_image(explanation.photo) if query.preview else None,
                )
                for explanation in self.classifier.explain(batch, query.top)
            ]
        if query.preview:
            pairs = self.classifier.predict_and_look(
                batch, query.top, lambda image: _encode_image(resize_for_display(image))
            )
            return [self._build_result(prediction, preview=preview) for prediction, preview in pairs]
        return list(map(self._build_result, self.classifier.predict(batch, query.top)))

    def _build_result(self, prediction: Prediction, **data_urls: str | None) -> UploadResult:
        if prediction.error:
            return HTTPException(422, f"Cannot read the image: {prediction.error}.")
        top_classes = [
            {"label": label, "name": self.display_name_by_class[label], "probability": probability}
            for label, probability in prediction.top
        ]
        return prediction.to_document() | {
            "top": top_classes,
            "answer": self.classifier.describe(prediction),
            **{key: data_url for key, data_url in data_urls.items() if data_url},
        }


def _count_upload_pixels(data: bytes) -> int:
    """Return the decoded size of the upload `data`. Raise `HTTPException` if it is empty or too large."""
    if not data:
        raise HTTPException(400, "The upload is empty. Send an image as the body, or as a form's file.")
    try:
        return count_decoded_pixels(data, MAX_UPLOAD_PIXELS)
    except ImageTooLargeError as error:
        raise HTTPException(413, f"Cannot read the image: {error}.") from None


def _encode_image(image: Image.Image | None) -> str | None:
    return None if image is None else encode_data_url(encode_jpeg(image))
