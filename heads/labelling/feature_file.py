"""Normalised features in a temporary file, so that memory use does not grow with their width."""

import errno
import math
import os
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import IO

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import SIGLIP
from heads.models.head import Layer, normalise_features
from heads.models.zero_shot import make_zero_shot_prior

_CHUNK_ROW_COUNT = 512
_FLOAT32_BYTES = 4


class FeatureFile:
    """A file-backed matrix whose rows concatenate the normalised features of all backbones.

    One thread may write rows while others read.

    Attributes:
        is_embedded: Whether each row has been written.
        width: The number of columns. 0 until the first write.
        text_recipe: The recipe of the backbone that has a text tower, if any. Its columns come first.
    """

    def __init__(self, file: IO[bytes], row_count: int) -> None:
        self.is_embedded = np.zeros(row_count, bool)
        self.width = 0
        self.text_recipe: Recipe | None = None
        self._file = file
        self._means: dict[Recipe, np.ndarray] = {}

    def write_rows(self, rows: np.ndarray, embeddings: Mapping[Recipe, np.ndarray]) -> None:
        """Normalise `embeddings`, each `[len(rows), recipe.width]`, and write them at the indices `rows`.

        The first call must pass a random sample, because all rows are centred on its mean.
        """
        if not self._means:
            recipes = sorted(embeddings, key=lambda recipe: recipe.weights.architecture != SIGLIP)
            first_recipe = recipes[0]
            self._sample_embeddings = embeddings[first_recipe]
            self._means = {recipe: embeddings[recipe].mean(axis=0) for recipe in recipes}
            self.text_recipe = first_recipe if first_recipe.weights.architecture == SIGLIP else None
            self.width = sum(recipe.width for recipe in recipes)
        features = np.hstack(
            [
                normalise_features(embeddings[recipe], mean, recipe.block_offsets)
                for recipe, mean in self._means.items()
            ]
        )
        features /= math.sqrt(len(self._means))
        for row, vector in zip(rows.tolist(), features, strict=True):
            if os.pwrite(self._file.fileno(), vector, row * vector.nbytes) < vector.nbytes:
                raise OSError(errno.ENOSPC, "the disk is full")
        self.is_embedded[rows] = True

    def read_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return the features at the indices `rows`, as float32 `[len(rows), width]`."""
        features = np.empty((len(rows), self.width), "f4")
        # Each run of consecutive indices takes one system call.
        run_starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1).tolist()
        for start, stop in pairwise([*run_starts, len(rows)]):
            offset = int(rows[start]) * _FLOAT32_BYTES * self.width
            os.preadv(self._file.fileno(), [features[start:stop].data], offset)
        return features

    def map_rows(self, function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
        """Return `function(self.read_rows(rows))`, computed in chunks to limit memory use."""
        starts = range(0, max(len(rows), 1), _CHUNK_ROW_COUNT)
        chunks = (rows[start : start + _CHUNK_ROW_COUNT] for start in starts)
        return np.concatenate([function(self.read_rows(chunk)) for chunk in chunks])

    def build_zero_shot_layer(self, text_embeddings: np.ndarray) -> Layer:
        """Return a layer from the features to one logit for each of the text tower's `text_embeddings`."""
        assert self.text_recipe
        pooled_width = self.text_recipe.block_offsets[1]
        block_count = len(self.text_recipe.block_offsets) - 1
        mean = self._means[self.text_recipe][:pooled_width]
        centred_sample = self._sample_embeddings[:, :pooled_width] - mean
        layer = make_zero_shot_prior("", text_embeddings, centred_sample, mean, block_count).layer
        kernel = layer.kernel * math.sqrt(len(self._means))
        return Layer(np.pad(kernel, ((0, self.width - len(kernel)), (0, 0))), layer.bias)
