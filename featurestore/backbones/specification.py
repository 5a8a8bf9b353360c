"""The types and constants that describe any backbone, built in or external."""

from dataclasses import dataclass
from typing import Literal

Channels = tuple[float, float, float]  # One value each for red, green and blue.
# How a trunk's output becomes an embedding:
#   average: the mean over spatial positions.
#   token+average: the class token, followed by that mean.
#   attention: the backbone's own attention pooling.
#   by-shape: for external models. The mean, after the class token if there is one. A vector is unchanged.
#   none: for a truncated network, which ends at an inner block.
Pooling = Literal["average", "token+average", "attention", "by-shape", "none"]


@dataclass(frozen=True)
class Weights:
    """A weights file, and the input normalisation it was trained with: `(pixels / 255 - mean) / std`."""

    # A module of this package, `keras.applications.NAME`, `KERAS_HUB` or `CUSTOM_MODEL`.
    architecture: str
    source: str  # `hf://REPO@COMMIT`, the URL that Keras downloads, or a local path.
    hash: str
    mean: Channels
    std: Channels

    @property
    def is_local(self) -> bool:
        """Whether `source` is a local path."""
        return not self.source.startswith(("hf://", "https://"))

    @property
    def is_checkpoint(self) -> bool:
        """Whether this package's builders read the file, so that running it on OpenVINO needs no Keras."""
        return not self.architecture.startswith((KERAS_APPLICATION_PREFIX, KERAS_HUB, CUSTOM_MODEL))


@dataclass(frozen=True)
class Backbone:
    """The specification of a pretrained feature extractor.

    Attributes:
        name: Its key in `CATALOGUE`, and the name of its cache.
        size: The height and width of its input, in pixels.
        width: The number of features in its pooled output.
        gmacs: Billions of multiply-accumulates per image, a machine-independent cost. 0 if unknown.
        licence: The licence of its weights.
        weights: Its default weights.
        keras_layout: How to read a local Keras weights file, if `weights` has another format.
        pooling: How its last feature map becomes an embedding.
        min_size: The minimum input size, which leaves at least one pixel after all strides.
        blocks: The inner blocks whose mean patches are also stored, each with `width` features. They are
            numbered from 1, and end with the network's last block.
        megabytes: The size of its weights in an exported file. 0 if unknown.
        standing: Its prior rank. It is higher for backbones that usually perform better, because they were
            pretrained on more, and more diverse, images.
    """

    name: str
    size: int
    width: int
    gmacs: float
    licence: str
    weights: Weights
    keras_layout: Weights | None = None
    pooling: Pooling = "average"
    min_size: int = 32
    blocks: tuple[int, ...] = ()
    megabytes: float = 0
    prior_rank: int = 0

    @property
    def is_trained_on_imagenet(self) -> bool:
        """Whether ImageNet's terms may apply. Of the built-in backbones, only SigLIP 2 is exempt."""
        return self.weights.architecture not in (SIGLIP, KERAS_HUB, CUSTOM_MODEL)


# Input normalisations, each as `(mean, std)`.
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PLUS_MINUS_ONE = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)
RAW_PIXELS = (0.0, 0.0, 0.0), (1 / 255, 1 / 255, 1 / 255)  # For networks that normalise their own input.
CAFFE = (123.68 / 255, 116.779 / 255, 103.939 / 255), RAW_PIXELS[1]

# Values of `Weights.architecture`.
KERAS_APPLICATION_PREFIX = "keras.applications."  # A prefix, which the application's name follows.
KERAS_HUB = "keras_hub"
CUSTOM_MODEL = "model.keras"
SIGLIP = "siglip"  # The only architecture that also has a text tower.
