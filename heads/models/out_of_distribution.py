"""Out-of-distribution detection: how far an image's features are from the mean of every class or stratum."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
import numpy as np

from heads.metrics.statistics import Score
from heads.models.head import Layer, normalise_backbone_features


@dataclass(frozen=True)
class ReferencePoint:
    """A reference point from which cosine similarities to the class means are measured."""

    origins: dict[str, np.ndarray]  # By backbone: the point that is subtracted before normalising.
    # Maps concatenated normalised features to each class's standardised similarity, minus the threshold.
    layer: Layer


class OutOfDistributionDetector(msgspec.Struct, frozen=True):
    """Tests the cosine similarity to the nearest class mean from two reference points. Both must pass.

    Measured from zero, it separates a shoe from any dog. Measured from the training mean, it is better at
    separating a new breed from the known ones, but alone it misses most images from an unrelated domain.
    """

    reference_points: tuple[ReferencePoint, ...] = msgspec.field(name="vantages")
    flagged: Score  # The fraction flagged among the held-out images that set the threshold.
    # The block offsets by backbone, as in `Head`.
    block_offsets: dict[str, tuple[int, ...]] = msgspec.field(name="edges")

    def compute_scores(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return `[N]` scores. Above 0 is out of distribution, and a typical known image scores about -2."""
        similarities = [
            reference.layer(concatenate_normalised(features, reference.origins, self.block_offsets)).max(
                axis=1
            )
            for reference in self.reference_points
        ]
        return -np.min(similarities, axis=0)


def concatenate_normalised(
    features: Mapping[str, np.ndarray],
    origins: Mapping[str, np.ndarray],
    block_offsets: Mapping[str, tuple[int, ...]],
) -> np.ndarray:
    """Return `[N, width]`: each backbone's features, normalised around its origin, side by side."""
    return np.hstack(list(normalise_backbone_features(features, origins, block_offsets).values()))
