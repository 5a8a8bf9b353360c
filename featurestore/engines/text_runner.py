"""Runs a backbone's text tower on OpenVINO. It embeds a few class prompts once, so it needs no GPU."""

from collections.abc import Iterator, Sequence

import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.text_tower import load_text_tower
from featurestore.base.progress import Progress
from featurestore.engines.openvino_runner import compile_for_processor
from featurestore.engines.timing import select_half_precision


class TextRunner:
    """A compiled text tower. It uses the CPU's 16-bit precision, if any, unless `recipe` is in f32."""

    def __init__(self, recipe: Recipe, progress: Progress) -> None:
        self._tower = load_text_tower(recipe, progress)
        reduced_precision = None if recipe.precision == "f32" else select_half_precision()
        self._model = compile_for_processor(
            self._tower.model, optimise_throughput=True, precision=reduced_precision or "f32"
        )

    def __call__(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """Yield a float32 `[width]` embedding for each text."""
        inputs = ([self._tower.embed_tokens(text)] for text in texts)
        return (embedding for (embedding,) in self._model.map(inputs))


def embed_texts(recipe: Recipe, texts: Sequence[str], progress: Progress) -> list[np.ndarray]:
    """Return a float32 `[width]` embedding for each text, as one stage of `progress`."""
    progress.stage(f"Encoding class prompts with {recipe.backbone}", len(texts))
    embeddings = []
    for embedding in TextRunner(recipe, progress)(texts):
        embeddings.append(embedding)
        progress.advance()
    return embeddings
