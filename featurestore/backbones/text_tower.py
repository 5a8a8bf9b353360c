"""SigLIP 2's text tower and tokeniser. No exported model contains them, so they run only on OpenVINO."""

import re
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from featurestore.backbones.architectures.siglip import build_text_encoder
from featurestore.backbones.checkpoint import Checkpoint
from featurestore.backbones.recipe import Recipe
from featurestore.backbones.weights import fetch_tokeniser_file, locate_weights
from featurestore.base.errors import BackboneError, get_first_line
from featurestore.base.progress import Progress
from featurestore.base.runtimes import load_openvino

_NON_TEXT_KEYS = re.compile(r"^(?!text_model)")


def load_text_tower(recipe: Recipe, progress: Progress) -> "TextTower":
    """Return the text tower in `recipe`'s weights, or raise `BackboneError` if they have none."""
    weights_file = locate_weights(recipe, progress)
    assert weights_file
    try:
        return TextTower(weights_file, fetch_tokeniser_file(recipe))
    except (SafetensorError, ValueError, OSError, RuntimeError) as error:
        raise BackboneError(
            f"{weights_file} has no SigLIP 2 text tower ({get_first_line(error)})."
        ) from error


class TextTower:
    """A tokeniser and a text encoder.

    Attributes:
        model: An OpenVINO model from one text's `embed_tokens` result to an embedding in the same space as
            the image tower's pooled output.
    """

    def __init__(self, weights_file: Path, vocabulary_file: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        from featurestore.backbones import openvino_ops

        self._tokeniser = SentencePieceProcessor(model_file=str(vocabulary_file))
        tensors = safe_open(weights_file, "numpy")
        # A slice reads only the requested rows from disk.
        self._embedding_table = tensors.get_slice("text_model.embeddings.token_embedding.weight")
        if self._embedding_table.get_shape()[0] != self._tokeniser.vocab_size():
            raise ValueError(f"its vocabulary size does not match {vocabulary_file}")
        positions = tensors.get_slice("text_model.embeddings.position_embedding.weight")
        self._context_length, width = positions.get_shape()
        token_embeddings = openvino_ops.ops.parameter([1, self._context_length, width], np.float32)
        text_embedding = build_text_encoder(
            token_embeddings, Checkpoint(weights_file, openvino_ops, _NON_TEXT_KEYS)
        )
        self.model = load_openvino().Model([text_embedding], [token_embeddings])

    def embed_tokens(self, text: str) -> np.ndarray:
        """Return the token embeddings of `text`, `[context length, width]`.

        The model was trained on lower-case text, and also attends to padding tokens.
        """
        tokeniser = self._tokeniser
        token_ids = [*tokeniser.encode(text.lower())[: self._context_length - 1], tokeniser.eos_id()]
        token_ids += [tokeniser.pad_id()] * (self._context_length - len(token_ids))
        return np.vstack([self._embedding_table[token_id : token_id + 1] for token_id in token_ids])
