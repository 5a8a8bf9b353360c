"""Classifying images with an exported model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np
from PIL import Image

from featurestore.backbones.recipe import get_shared_decoding
from featurestore.base.arguments import check_argument_types, check_type
from featurestore.base.cores import count_usable_cores, limit_thread_pools
from featurestore.base.errors import DataError, ModelError, UnreadableImageError
from featurestore.base.messages import Argument
from featurestore.base.parallel import map_in_batches
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.classes import get_display_names
from featurestore.engines.engine import check_engine, choose_engine
from featurestore.images.decoding_options import MAX_PIXELS
from featurestore.images.inputs import ImageInput, ImageLike, iterate_inputs
from featurestore.images.resize import resize_image
from heads.fused.artifact.metadata import KERAS_FILE, RUNTIME_DIRECTORY
from heads.fused.artifact.metadata_file import read_model_metadata
from heads.fused.artifact.runtime import ResizedImage
from heads.fused.artifact.scores import describe_model_score
from heads.fused.inference.faces import detect_face
from heads.fused.inference.output_writer import (
    create_image_sorter,
    is_heat_map,
    prepare_output_directory,
    write_heat_map,
)
from heads.fused.inference.prediction import Explanation, Prediction
from heads.fused.inference.predictors import KerasPredictor, Predictor, open_explainer, open_runtime
from heads.fused.inference.saliency import Explainer, resize_for_display
from heads.models.descriptions import format_prediction
from heads.models.tasks import MultiLabelClassification, Regression

K = TypeVar("K")
T = TypeVar("T")
_DecodeCallback = Callable[[ImageInput, Image.Image], object]
_THROUGHPUT_IMAGES_PER_CORE = 4  # From this many on, each core processes its own images.
_MIN_IMAGES_FOR_GPU = 1000  # The CPU finishes fewer images before TensorFlow has loaded.


class Classifier:
    """An exported model, for inference. The weights are loaded when they are first needed.

    Args:
        model: A model directory, or a file in one.
        progress: Receives stages, steps and notices.
        engine: The inference engine. "auto" runs `runtime/` on OpenVINO, or Keras on a GPU for many images.
        max_pixels: Images with more pixels than this are reported as unreadable.

    Attributes:
        folder: The model directory.
        classes: The class names, in the order of the probabilities.
        task: The model's task: classification, multi-label classification or regression.
        promise: The target accuracy and abstention threshold, or None if the model never abstains.
        metric: The metric that the model was optimised for.

    Raises:
        CocktailError: If `model` has no valid `model.json`, or `engine` is unknown.
    """

    @check_argument_types
    def __init__(
        self,
        model: str | Path,
        progress: Progress = SILENT,
        *,
        engine: str = "auto",
        max_pixels: int = MAX_PIXELS,
    ) -> None:
        check_engine(engine)
        limit_thread_pools()
        path = Path(model).expanduser()
        self.directory = path.parent if path.is_file() else path
        self._metadata = read_model_metadata(self.directory)
        self._progress = progress
        self._engine = engine
        self._recipes = self._metadata.recipes
        self._frames = {recipe.frame for recipe in self._recipes}
        self._decoding = replace(get_shared_decoding(self._recipes), max_pixels=max_pixels)
        self._predictors: dict[str, Predictor] = {}  # By mode: "keras", "throughput" or "latency".
        self._explainers: dict[bool, Explainer] = {}  # By whether they are in throughput mode.
        self._loading_lock = Lock()
        self.classes: list[str] = self._metadata.classes
        self.task = self._metadata.task
        self.promise = self._metadata.abstention_policy
        self.metric = self._metadata.metric or self.task.metrics[0]

    @property
    def about(self) -> str:
        """A summary of the backbones and the score, and from format 7 on the dataset's name and the date."""
        metadata = self._metadata
        backbones = " + ".join(recipe.backbone for recipe in self._recipes)
        provenance = ""
        if metadata.export_date is not None and metadata.dataset_name is not None:
            provenance = f" on {metadata.export_date} from {metadata.dataset_name},"
        summary = f"Created{provenance} with {backbones}."
        score = describe_model_score(metadata)
        return f"{summary} {score[0].upper()}{score[1:]}." if score else summary

    def describe(self, prediction: Prediction) -> str:
        """Return `prediction` as text for display. Its image must have been readable."""
        assert prediction.probabilities is not None
        text = format_prediction(self.task, prediction.probabilities)
        return prediction.format_output(self._display_name_by_class.get(text, text))

    @cached_property
    def _display_name_by_class(self) -> dict[str, str]:
        return get_display_names(self.classes)

    def predict(
        self,
        paths: ImageLike | Iterable[ImageLike],
        top: int = 5,
        *,
        explain: str | Path | None = None,
        sort_into: str | Path | None = None,
        link: bool = False,
    ) -> list[Prediction]:
        """Classify images.

        Args:
            paths: One or more files, directories, encoded images as bytes, Pillow images or uint8 RGB arrays.
            top: The number of most probable classes in each prediction's `top`.
            explain: A directory to write a heat map for each image into.
            sort_into: A directory to copy each file into, under a subdirectory for its prediction.
            link: Whether `sort_into` creates symlinks instead of copies.

        Returns:
            One prediction for each image, in order. That of an unreadable image has its `error` set.

        Raises:
            CocktailError: If an argument is invalid, the model is corrupt, or a directory is not writable.
        """
        inputs = self._collect_inputs(paths, top)
        heat_map_directory = None if explain is None else prepare_output_directory("explain", explain)
        sorter = create_image_sorter(sort_into, link, self.task, inputs)
        if heat_map_directory:
            originals = [source for source in inputs if not is_heat_map(source.path, heat_map_directory)]
            postprocess = partial(write_heat_map, heat_map_directory)
            predictions = list(self._explain_inputs(originals or inputs, top, postprocess))
        else:
            predictions = self._predict_inputs(inputs, top)
        return sorter.sort_images(predictions, self._progress) if sorter else predictions

    def explain(self, paths: ImageLike | Iterable[ImageLike], top: int = 5) -> Iterator[Explanation]:
        """Classify images, and compute their saliency maps.

        Args:
            paths: The images, as for `predict`.
            top: The number of most probable classes in each prediction's `top`.

        Returns:
            An iterator that yields an `Explanation` for each image, in order, as they are computed.
        """
        return self._explain_inputs(self._collect_inputs(paths, top), top, lambda explanation: explanation)

    def features(self, paths: ImageLike | Iterable[ImageLike]) -> np.ndarray:
        """Compute the embeddings that the head takes as input.

        Args:
            paths: The images, as for `predict`.

        Returns:
            float32 `[images, total width]`: the backbones' embeddings, concatenated in the model's order.

        Raises:
            CocktailError: If an image is unreadable.
        """
        inputs = list(iterate_inputs(paths, self._decoding))
        predictor = self._get_predictor(len(inputs))
        total_width = sum(recipe.width for recipe in self._recipes)
        embeddings = [np.empty((0, total_width), "f4")]
        with closing(map_in_batches(self._load_input, inputs, predictor.batch_size)) as batches:
            for batch in batches:
                images = []
                for source, pixels_or_error in batch:
                    if isinstance(pixels_or_error, str):
                        raise DataError(f"Cannot read {source.path or 'an image'}: {pixels_or_error}.")
                    images.append(pixels_or_error)
                embeddings.append(np.hstack(list(predictor.compute_embeddings(images).values())))
        return np.vstack(embeddings)

    def predict_and_look(
        self, paths: ImageLike | Iterable[ImageLike], top: int, look: Callable[[Image.Image], T]
    ) -> list[tuple[Prediction, T | None]]:
        """Classify images, and apply a function to each one without decoding it twice.

        Args:
            paths: The images, as for `predict`.
            top: The number of most probable classes in each prediction's `top`.
            look: Called with each decoded image.

        Returns:
            Each image's prediction and the result of `look`, which is None for an unreadable image.
        """
        inputs = self._collect_inputs(paths, top)
        result_by_input_id: dict[int, T] = {}

        def record_result(source: ImageInput, image: Image.Image) -> None:
            result_by_input_id.setdefault(id(source), look(image))

        predictions = self._predict_inputs(inputs, top, record_result)
        return [
            (prediction, result_by_input_id.get(id(source)))
            for source, prediction in zip(inputs, predictions, strict=True)
        ]

    def _collect_inputs(self, paths: ImageLike | Iterable[ImageLike], top_k: int) -> list[ImageInput]:
        """Validate `top_k`, and return one input for each image in `paths`."""
        check_type("top", top_k, int)
        if top_k < 1:
            raise ModelError(Argument("top"), " must be 1 or more.")
        return list(iterate_inputs(paths, self._decoding))

    def _predict_inputs(
        self, inputs: list[ImageInput], top_k: int, on_decode: _DecodeCallback | None = None
    ) -> list[Prediction]:
        predictor = self._get_predictor(len(inputs))
        predictions = []
        self._progress.stage("Classifying", len(inputs))
        load_input = partial(self._load_input, on_decode=on_decode)
        with closing(map_in_batches(load_input, inputs, predictor.batch_size)) as batches:
            for batch in batches:
                images = [pixels for _, pixels in batch if not isinstance(pixels, str)]
                outputs = iter(predictor(images) if images else ())
                for source, pixels_or_error in batch:
                    if isinstance(pixels_or_error, str):
                        predictions.append(Prediction(source.path, [], error=pixels_or_error))
                    else:
                        predictions.append(self._build_prediction(source, next(outputs), top_k))
                self._progress.advance(len(batch))
        return predictions

    def _explain_inputs(
        self, inputs: list[ImageInput], top_k: int, postprocess: Callable[[Explanation], T]
    ) -> Iterator[T]:
        """Yield `postprocess` of each explanation. One worker thread does all steps for an image."""
        throughput_mode = len(inputs) >= get_throughput_threshold()
        load = partial(open_explainer, self.directory, self._metadata, throughput_mode)
        explainer = self._load_once(self._explainers, throughput_mode, load)

        def explain_input(source: ImageInput) -> T:
            try:
                image = source.load_image(self._decoding)
            except UnreadableImageError as error:
                return postprocess(Explanation(Prediction(source.path, [], error=str(error))))
            preview = resize_for_display(image)
            outputs, saliency = explainer(self._resize_for_backbones(image), (preview.height, preview.width))
            return postprocess(Explanation(self._build_prediction(source, outputs, top_k), preview, saliency))

        self._progress.stage("Classifying", len(inputs))
        with closing(map_in_batches(explain_input, inputs, get_throughput_threshold())) as batches:
            for batch in batches:
                yield from batch
                self._progress.advance(len(batch))

    def _get_predictor(self, image_count: int) -> Predictor:
        """Return the fastest predictor for `image_count` images, loading it on first use."""
        files = self._metadata.files
        needs_keras = self._engine == "keras" or RUNTIME_DIRECTORY not in files
        # A GPU would run the float model, which decides near-ties differently from an evaluated int8 model.
        is_float = not any(recipe.quantised_model_hash for recipe in self._recipes)
        can_use_gpu = is_float and (self.directory / KERAS_FILE).exists() and KERAS_FILE in files
        use_gpu = False
        if needs_keras or (image_count >= _MIN_IMAGES_FOR_GPU and can_use_gpu):
            use_gpu = choose_engine(self._engine, self._progress).gpu

        if needs_keras or use_gpu:
            return self._load_once(
                self._predictors, "keras", lambda: KerasPredictor(self.directory, self._metadata, use_gpu)
            )
        throughput_mode = image_count >= get_throughput_threshold()
        load = partial(self._open_runtime, throughput_mode)
        return self._load_once(self._predictors, "throughput" if throughput_mode else "latency", load)

    def _open_runtime(self, throughput_mode: bool) -> Predictor:
        """Load `runtime/`. If an export has replaced it, return a predictor that was loaded earlier."""
        try:
            return open_runtime(self.directory, self._metadata, throughput_mode)
        except ModelError:
            if not self._predictors:
                raise
            return next(iter(self._predictors.values()))

    def _load_once(self, cache: dict[K, T], key: K, load: Callable[[], T]) -> T:
        """Return `cache[key]`, calling `load` if it is missing. A hit never waits for the lock."""
        if key not in cache:
            with self._loading_lock:
                if key not in cache:
                    self._progress.stage(f"Loading {self.directory}")
                    cache[key] = load()
        return cache[key]

    def _load_input(
        self, source: ImageInput, on_decode: _DecodeCallback | None = None
    ) -> tuple[ImageInput, ResizedImage | str]:
        """Return `source` with its resized pixels, or with an error message if it is unreadable."""
        try:
            image = source.load_image(self._decoding)
        except UnreadableImageError as error:
            return source, str(error)
        if on_decode:
            on_decode(source, image)
        return source, self._resize_for_backbones(image)

    def _resize_for_backbones(self, image: Image.Image) -> ResizedImage:
        return {frame: resize_image(image, *frame) for frame in self._frames}

    def _build_prediction(self, source: ImageInput, outputs: Sequence[np.ndarray], top_k: int) -> Prediction:
        """Return the prediction for one image's `outputs`, as a predictor gives them."""
        probabilities = outputs[0]
        ood_score = float(outputs[1]) if len(outputs) > 1 else None
        if isinstance(self.task, Regression):
            value, lower_bound, upper_bound = probabilities.tolist()
            return Prediction(
                source.path,
                [],
                unfamiliar_score=ood_score,
                probabilities=probabilities,
                value=value,
                interval=(lower_bound, upper_bound),
            )
        top_indices = np.argsort(-probabilities, kind="stable")[:top_k]
        top_classes = [(self.classes[index], float(probabilities[index])) for index in top_indices]
        if isinstance(self.task, MultiLabelClassification):
            tags = self.task.list_predicted_tags(probabilities)
            return Prediction(
                source.path, top_classes, unfamiliar_score=ood_score, probabilities=probabilities, tags=tags
            )
        has_face = None
        # In an in-distribution image, a face is incidental, such as a dog's owner, or is what is classified.
        if ood_score and ood_score > 0:
            with suppress(UnreadableImageError):
                has_face = detect_face(source.load_image)
        abstains = top_classes[0][1] < self.promise.threshold if self.promise else None
        return Prediction(
            source.path,
            top_classes,
            unfamiliar_score=ood_score,
            person=has_face,
            probabilities=probabilities,
            unsure=abstains,
        )


def get_throughput_threshold() -> int:
    """Return the number of images in one call from which `Classifier` optimises throughput, not latency."""
    return _THROUGHPUT_IMAGES_PER_CORE * count_usable_cores()
