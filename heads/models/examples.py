"""The input of the head search: arrays with one row for each sample."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from featurestore.base.components import find_connected_components, find_equal_key_pairs
from featurestore.base.splits import find_leaked_indices
from heads.models.tasks import AnyTask


@dataclass(frozen=True, eq=False)
class Examples:
    """The features, labels and splits of N samples. Dictionaries are keyed by backbone."""

    task: AnyTask
    y: np.ndarray  # The labels, as the task encodes them.
    features: dict[str, np.ndarray]  # float32 [N, width].
    splits: np.ndarray  # [N] of "train", "valid" and "test".
    groups: np.ndarray  # [N] keys. An empty key means no group.
    duplicate_keys: np.ndarray  # [N] keys, equal for a sample and its duplicates.
    # float32 [training samples, augmentations, width], if there are any.
    augmentations: dict[str, np.ndarray]
    # For features that have several blocks: their column offsets, from 0 to the width. The backbone's
    # output is the first block, and its inner blocks follow.
    block_offsets: dict[str, tuple[int, ...]] = field(default_factory=dict)
    # For backbones with a text encoder: the embedded class prompts, [outputs, width of the first block].
    class_embeddings: dict[str, np.ndarray] = field(default_factory=dict)
    # [width] vectors to centre the features on, in place of the training split's mean.
    origins: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def _leaked_indices(self) -> list[int]:
        components = self.find_connected_components(np.arange(len(self.splits)))
        return list(find_leaked_indices(components.tolist(), self.splits.tolist()))

    def get_unleaked_indices(self, split: str) -> np.ndarray:
        """Return the indices of the samples of `split` with no duplicate or group in an earlier split."""
        return np.setdiff1d(np.flatnonzero(self.splits == split), self._leaked_indices)

    def select_metric(self, requested: str) -> str:
        """Return the metric to optimise. The test split's labels do not affect the selection."""
        is_learned = (self.splits != "test") & self.task.get_learnable_mask(self.y)
        return self.task.select_metric(requested, self.y[is_learned])

    def find_connected_components(self, indices: np.ndarray) -> np.ndarray:
        """Return a component ID for each of `indices`. Shared groups and duplicates connect samples.

        The ID is the position in `indices` of the component's first sample.
        """
        return find_connected_components(
            len(indices), find_equal_key_pairs(self.groups[indices], self.duplicate_keys[indices])
        )

    def select_features(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        """Return each backbone's features at `indices`."""
        return {backbone: x[indices] for backbone, x in self.features.items()}

    def select_subset(self, indices: np.ndarray) -> "Examples":
        """Return the samples at `indices`. A stratum left with no training sample is moved to training."""
        was_training = self.splits == "train"
        y = self.y[indices]
        strata = self.task.compute_strata(y)
        splits = np.where(np.isin(strata, strata[was_training[indices]]), self.splits[indices], "train")
        training_indices = indices[splits == "train"]
        is_moved = ~was_training[training_indices]
        augmentations = {}
        for backbone, stored in self.augmentations.items():
            selected = stored[was_training.cumsum()[training_indices] - 1]
            # A moved sample has no augmentations, so its own features are repeated.
            selected[is_moved] = self.features[backbone][training_indices[is_moved], None]
            augmentations[backbone] = selected
        return replace(
            self,
            y=y,
            features=self.select_features(indices),
            splits=splits,
            augmentations=augmentations,
            groups=self.groups[indices],
            duplicate_keys=self.duplicate_keys[indices],
        )
