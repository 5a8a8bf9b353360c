"""Zero-shot logits for class names and search queries, from a backbone's text tower."""

from collections.abc import Mapping, Sequence

import numpy as np

from featurestore.base.errors import BackboneError
from featurestore.base.messages import Message
from featurestore.base.progress import Progress, ProgressWithoutNotices
from featurestore.dataset.prompts import build_class_prompts
from featurestore.engines.text_runner import TextRunner
from heads.labelling.feature_file import FeatureFile
from heads.models.head import Layer

_TAG_SAMPLE_SIZE = 256  # Images from which the mean and standard deviation of a tag's logit are estimated.
_TAG_LOGIT_STD = 2
_TAG_THRESHOLD_Z_SCORE = 0.7  # About a quarter of the images exceed this.


class ZeroShotEncoder:
    """Builds linear layers that score normalised image features against texts.

    Args:
        feature_file: The images' features, which determine the text tower to use.
        prompts: The text prompt of each class that is known at the start.
        progress: Receives a notice if the text tower cannot be loaded.
    """

    def __init__(self, feature_file: FeatureFile, prompts: Mapping[str, str], progress: Progress) -> None:
        self._feature_file = feature_file
        self._prompts = prompts
        self._progress = progress
        self._text_runner: TextRunner | None = None
        self._has_load_failed = False
        self._text_embeddings: dict[str, np.ndarray] = {}

    @property
    def is_available(self) -> bool:
        """Whether a backbone has a text tower, and that has not failed to load."""
        return bool(self._feature_file.text_recipe) and not self._has_load_failed

    def build_class_layer(self, classes: Sequence[str]) -> Layer | None:
        """Return a layer with a logit for each class, or None if there are no classes or no text tower."""
        prompts = build_class_prompts(classes) | dict(self._prompts)
        return self.build_text_layer([prompts[name] for name in classes]) if classes else None

    def build_text_layer(self, texts: Sequence[str]) -> Layer | None:
        """Return a layer with a logit for each of `texts`, or None if there is no text tower."""
        if not (self.is_available and self._feature_file.text_recipe):
            return None
        if not self._text_runner:
            try:
                self._text_runner = TextRunner(
                    self._feature_file.text_recipe, ProgressWithoutNotices(self._progress)
                )
            except BackboneError as error:
                self._progress.notice(Message("Continuing without the zero-shot prior. ", error.message))
                self._has_load_failed = True
                return None
        new_texts = sorted(set(texts) - self._text_embeddings.keys())
        self._text_embeddings.update(zip(new_texts, self._text_runner(new_texts), strict=True))
        return self._feature_file.build_zero_shot_layer(
            np.array([self._text_embeddings[text] for text in texts])
        )


class TagZeroShotEncoder(ZeroShotEncoder):
    """A text encoder for one tag at a time, whose two classes are the tag's presence and its absence."""

    def build_class_layer(self, classes: Sequence[str]) -> Layer | None:
        """Return a layer with a standardised logit for the tag, and a zero logit for its absence.

        A text tower ignores negation, so the tag is predicted where its logit is well above the mean.
        """
        layer = super().build_class_layer(classes[:1])
        if not layer:
            return None
        sample_rows = np.flatnonzero(self._feature_file.is_embedded)[:_TAG_SAMPLE_SIZE]
        logits = layer(self._feature_file.read_rows(sample_rows))
        scale = _TAG_LOGIT_STD / (logits.std() + np.float32(1e-9))
        bias = (layer.bias - logits.mean()) * scale - _TAG_LOGIT_STD * _TAG_THRESHOLD_Z_SCORE
        return Layer(np.pad(layer.kernel * scale, ((0, 0), (0, 1))), np.pad(bias, (0, 1)))
