"""A scikit-learn transformer from images to embeddings, cached in a store."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from featurestore.backbones.catalogue import BACKBONE_PRIORITY_ORDER
from featurestore.backbones.names import resolve_recipes
from featurestore.backbones.specification import Backbone
from featurestore.base.arguments import check_type
from featurestore.base.errors import DataError, UnreadableImageError
from featurestore.base.progress import SILENT
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.run_context import open_run_on_files
from featurestore.images.inputs import ImageInput, ImageLike, iterate_inputs
from featurestore.store.directory import DEFAULT_STORE, Store


class Embedder(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that concatenates the pooled outputs of frozen backbones.

    Images are paths, Pillow images, uint8 RGB arrays or the bytes of image files. Embeddings are cached by
    content, so each image is computed once, whatever its name or fold. Nothing is learned from the data.

    Args:
        backbones: A list of backbone names or `Backbone` objects, or a comma-separated string of names.
        store: The directory of the store that caches the embeddings.
        weights: Local weight files, by backbone name.
        engine: The inference engine. "auto" selects one for this machine.
        precision: "auto", "f32" or "int8". Pass "f32" for the same embeddings in any store.
        framing: How an image is fitted to a backbone's square input. None uses the store's saved value.

    Attributes:
        widths_: The value of `widths` when `fit` was called.
    """

    def __init__(
        self,
        backbones: str | Sequence[str | Backbone] = BACKBONE_PRIORITY_ORDER[0],
        store: str | Path = DEFAULT_STORE,
        *,
        weights: Mapping[str, str | Path] | None = None,
        engine: str = "auto",
        precision: str = "auto",
        framing: str | None = None,
    ) -> None:
        self.backbones = backbones
        self.store = store
        self.weights = weights
        self.engine = engine
        self.precision = precision
        self.framing = framing

    @property
    def _backbones(self) -> Sequence[str | Backbone]:
        check_type("backbones", self.backbones, str | Sequence[str | Backbone])
        return self.backbones.split(",") if isinstance(self.backbones, str) else self.backbones

    @property
    def widths(self) -> dict[str, int]:
        """The number of columns of each backbone, in order. `HeadClassifier` takes this as `blocks`."""
        recipes, _ = resolve_recipes(self._backbones, self.weights or {})
        return {recipe.backbone: recipe.block_offsets[1] for recipe in recipes}

    def fit(self, X: ImageLike | Iterable[ImageLike], y: Any = None) -> "Embedder":
        """Set `widths_` and return `self`. `X` and `y` are ignored."""
        self.widths_ = self.widths
        return self

    def transform(self, X: ImageLike | Iterable[ImageLike]) -> np.ndarray:
        """Return the embeddings of the images in `X`.

        Args:
            X: An image, an iterable of images, or a data frame with one column of images.

        Returns:
            float32 `[image_count, sum(widths.values())]`.

        Raises:
            CocktailError: If an image cannot be read, or a backbone's weights cannot be loaded.
        """
        options = ExtractionOptions(self.weights, self.engine, self.precision, self.framing)
        with tempfile.TemporaryDirectory() as temporary_directory:
            is_data_frame = hasattr(X, "columns")
            images = iterate_inputs(np.asarray(X) if is_data_frame else X)
            files = [
                _ensure_file(image, Path(temporary_directory, f"image {index}"))
                for index, image in enumerate(images)
            ]
            if not files:
                return np.empty((0, sum(self.widths.values())), "f4")
            store = Store(self.store)
            with open_run_on_files(files, store, self._backbones, options, SILENT) as (hashes, run):
                run.load_backbones(run.recipes)
                embeddings_by_hash: dict[str, np.ndarray] = {}
                for batch in run.stream_embeddings(list(dict.fromkeys(hashes)), ()):
                    pooled = np.hstack(
                        [array[:, : recipe.block_offsets[1]] for recipe, array in batch.embeddings.items()]
                    )
                    embeddings_by_hash.update(zip(batch.hashes, pooled, strict=True))
                if skipped := run.build_summary().skipped:
                    name = skipped[0].path.removeprefix(temporary_directory + "/")
                    raise DataError(f"Cannot read {name}: {skipped[0].reason}.")
        features = np.array([embeddings_by_hash[image_hash] for image_hash in hashes])
        if features.shape[1] != sum(self.widths.values()):
            raise DataError(
                "The weights of some backbones are unavailable. List the available backbones individually."
            )
        return features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the name of each output column, such as "resnet18_0". `input_features` is ignored."""
        names = [f"{backbone}_{index}" for backbone, width in self.widths.items() for index in range(width)]
        return np.array(names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def _ensure_file(image: ImageInput, temporary_file: Path) -> Path:
    """Return the absolute path of a file that contains `image`.

    An in-memory image is written losslessly to `temporary_file`, so that it is hashed like any other file.
    """
    if image.path and not image.error:
        return image.path.absolute()
    try:
        if isinstance(image.source, bytes) and not image.error:
            temporary_file.write_bytes(image.source)
        else:
            image.load_image().save(temporary_file, "PPM")
    except UnreadableImageError as error:
        raise DataError(f"Cannot read {image.path or temporary_file.name}: {error}.") from error
    return temporary_file
