"""Embeds class prompts with a backbone's text tower, reusing the embeddings that its cache already has."""

from collections.abc import Mapping

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import SIGLIP
from featurestore.base.errors import BackboneError
from featurestore.base.messages import Message
from featurestore.base.progress import Progress
from featurestore.engines.text_runner import embed_texts
from featurestore.store.cache import CacheMetadata, ClassPrompts


class PromptEncoder:
    """Embeds a dataset's class prompts once for each set of weights.

    Args:
        prompts: The text prompt of each class.
        cache_origins: The metadata of the store's caches, by backbone.
        progress: Receives stages, and a notice if a text tower cannot be loaded.
    """

    def __init__(
        self, prompts: Mapping[str, str], cache_origins: Mapping[str, CacheMetadata], progress: Progress
    ) -> None:
        self._prompts = dict(prompts)
        self._progress = progress
        self._results: dict[str, ClassPrompts | None] = {}  # By the hash of the weights.
        self._text_embeddings: dict[str, dict[str, np.ndarray]] = {}  # By that hash, and then by prompt.
        for origin in cache_origins.values():
            if cached := origin.class_prompts:
                embeddings = self._text_embeddings.setdefault(origin.recipe.weights.hash, {})
                embeddings.update(zip(cached.texts.values(), cached.embeddings, strict=True))

    def encode_prompts(self, recipe: Recipe) -> ClassPrompts | None:
        """Return the prompts' embeddings, or None if there are no prompts or no usable text tower."""
        weights = recipe.weights
        if self._prompts and weights.architecture == SIGLIP and weights.hash not in self._results:
            self._results[weights.hash] = self._compute_embeddings(recipe)
        return self._results.get(weights.hash)

    def _compute_embeddings(self, recipe: Recipe) -> ClassPrompts | None:
        embeddings = self._text_embeddings.get(recipe.weights.hash, {})
        if new_prompts := sorted(set(self._prompts.values()) - embeddings.keys()):
            try:
                new_embeddings = embed_texts(recipe, new_prompts, self._progress)
            except BackboneError as error:
                self._progress.notice(Message("Continuing without the zero-shot prior. ", error.message))
                return None
            embeddings.update(zip(new_prompts, new_embeddings, strict=True))
        return ClassPrompts(
            self._prompts, np.array([embeddings[prompt] for prompt in self._prompts.values()])
        )
