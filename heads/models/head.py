"""A trained head as plain data, and its forward pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import msgspec
import numpy as np

from heads.models.tasks import AnyTask
from heads.models.tasks.classification import log_softmax

NORM_EPSILON = 1e-12  # Added to a squared norm, so that an embedding equal to the mean stays finite.
# Least squares estimates probabilities with an error of about this size. asinh converts the estimates to
# logits: it is logarithmic above this size, and linear through zero below it. Temperature scaling alone
# leaves them miscalibrated.
ASINH_SCALE = 0.05


@dataclass(frozen=True)
class Layer:
    """A fully connected layer with an optional ReLU."""

    kernel: np.ndarray  # [inputs, outputs]
    bias: np.ndarray  # [outputs]
    relu: bool = False

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Map `[N, inputs]` to `[N, outputs]`."""
        x = x @ self.kernel + self.bias
        return np.maximum(x, 0, out=x) if self.relu else x


@dataclass(frozen=True)
class ZeroShotPrior:
    """Zero-shot probabilities from one backbone's normalised features, times a weight."""

    backbone: str
    layer: Layer
    weight: float
    exclusive: bool = True  # False for tags: `layer` then outputs centred probabilities, with no softmax.

    def __call__(self, normalised: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the weighted `[N, classes]` probabilities, given each backbone's normalised features."""
        x = self.layer(normalised[self.backbone])
        return self.weight * (np.exp(log_softmax(x)) if self.exclusive else x)


class Member(msgspec.Struct, frozen=True):
    """One model of an ensemble: an optional branch for each backbone, concatenation, and then `layers`."""

    backbones: tuple[str, ...]
    layers: tuple[Layer, ...]
    branches: tuple[Layer, ...] = ()
    # Whether the last layer estimates probabilities rather than logits.
    estimates_probabilities: bool = msgspec.field(default=False, name="shares")
    prior: ZeroShotPrior | None = None  # Added to those probabilities.
    # Base members, whose weighted logits are added.
    base_members: "tuple[tuple[float, Member], ...]" = msgspec.field(default=(), name="start")

    def compute_logits(self, normalised: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return `[N, outputs]` logits, given each backbone's `[N, width]` normalised features."""
        blocks = [normalised[backbone] for backbone in self.backbones]
        if self.branches:
            blocks = [branch(block) for branch, block in zip(self.branches, blocks, strict=True)]
        x = np.hstack(blocks)
        for layer in self.layers:
            x = layer(x)
        if self.estimates_probabilities:
            x = compute_asinh_logits(x + self.prior(normalised) if self.prior else x)
        return sum((weight * member.compute_logits(normalised) for weight, member in self.base_members), x)


class Head(msgspec.Struct, frozen=True):
    """A trained, calibrated model on backbone features. Use `probabilities` to predict.

    Its logits are the weighted sum of its members' logits, plus `shift`.

    Attributes:
        means: By backbone, the training mean of the feature columns in use.
        members: The models. More than one form an ensemble.
        weights: The weight of each member. For a single member, it is 1 / temperature.
        shift: `[outputs]`, a correction for the class frequencies.
        task: Converts logits to predictions.
        block_offsets: By backbone, the column offsets of the feature blocks in use.
    """

    means: dict[str, np.ndarray]
    members: tuple[Member, ...]
    weights: tuple[float, ...]
    shift: np.ndarray
    task: AnyTask
    block_offsets: dict[str, tuple[int, ...]] = msgspec.field(default_factory=dict, name="edges")

    def __repr__(self) -> str:
        return f"<Head from {' + '.join(self.means)} to {self.task.output_count} outputs>"

    @property
    def classes(self) -> tuple[str, ...]:
        """The name of each column of `probabilities`."""
        return self.task.classes

    def probabilities(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the head's predictions.

        Args:
            features: An `[N, width]` array for each of the head's backbones, such as `Features.arrays`.

        Returns:
            `[N, len(classes)]`: the probability of each class or tag. For regression, the columns are the
            predicted value and the lower and upper bounds of its 90% interval.
        """
        return self.task.compute_predictions(self.compute_logits(features))

    def compute_logits(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return calibrated `[N, outputs]` logits, given each backbone's `[N, width]` features."""
        normalised = normalise_backbone_features(features, self.means, self.block_offsets)
        pairs = zip(self.weights, self.members, strict=True)
        return sum((weight * member.compute_logits(normalised) for weight, member in pairs), self.shift)


def compute_asinh_logits(estimates: np.ndarray) -> np.ndarray:
    """Return logits for least squares `estimates` of probabilities, which may be negative."""
    return np.arcsinh(estimates / ASINH_SCALE)


def normalise_backbone_features(
    features: Mapping[str, np.ndarray],
    means: Mapping[str, np.ndarray],
    block_offsets: Mapping[str, Sequence[int]],
) -> dict[str, np.ndarray]:
    """Return the result of `normalise_features` for each backbone in `means`."""
    return {
        backbone: normalise_features(features[backbone], mean, block_offsets.get(backbone, ()))
        for backbone, mean in means.items()
    }


def normalise_features(
    features: np.ndarray, mean: np.ndarray, block_offsets: Sequence[int] = ()
) -> np.ndarray:
    """Return `features` centred on `mean`, with each row scaled to unit length.

    This gives every backbone the same weight, regardless of its width and the scale of its features.

    Args:
        features: `[N, width]`.
        mean: The mean of the columns in use.
        block_offsets: The column offsets of feature blocks. Only the columns between the first and the last
            offset are used, and every block gets the same norm. The default is one block of all columns.
    """
    block_offsets = block_offsets or (0, features.shape[1])
    block_count = len(block_offsets) - 1
    first_column = block_offsets[0]
    x = features[:, first_column : block_offsets[-1]] - mean
    for start, stop in pairwise(block_offsets):
        block = x[:, start - first_column : stop - first_column]
        block /= np.sqrt(block_count * (np.einsum("nd,nd->n", block, block) + NORM_EPSILON))[:, None]
    return x
