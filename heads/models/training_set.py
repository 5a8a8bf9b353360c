"""The samples that heads may learn from: the training and validation splits. Test samples are excluded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from heads.models.examples import Examples
from heads.models.head import ZeroShotPrior, normalise_features
from heads.models.tasks import AnyTask
from heads.models.zero_shot import fit_class_prior_weight, fit_tag_prior_weight, make_zero_shot_prior

NO_INDICES = np.empty(0, int)


@dataclass(frozen=True)
class TrainingSet:
    """Normalised features and labels of N samples: first the original ones, then their augmentations.

    Augmentations are used for training, and never for validation. Dictionaries are keyed by backbone.
    """

    task: AnyTask
    example_indices: np.ndarray  # The index in `Examples` of each original sample.
    y: np.ndarray  # [N] labels, as the task encodes them.
    validation_indices: (
        np.ndarray
    )  # Validation samples that share no group or duplicate with a training sample.
    means: dict[str, np.ndarray]  # The mean of the training split's features.
    normalised_features: dict[str, np.ndarray]  # [N, width], centred and of unit length.
    unlearnable_count: (
        int  # The number of validation samples excluded because their labels cannot be learned.
    )
    augmentation_sources: np.ndarray  # For each augmentation, the index of its original sample.
    groups: np.ndarray  # For each original sample: an ID shared within a group and among duplicates.
    block_offsets: dict[str, tuple[int, ...]] = field(default_factory=dict)  # Of the feature blocks in use.
    priors: dict[str, ZeroShotPrior] = field(default_factory=dict)  # A weight of 0 disables the prior.

    @property
    def without_augmentations(self) -> "TrainingSet":
        """A copy that has only the original samples."""
        original_count = len(self.example_indices)
        features = {backbone: x[:original_count] for backbone, x in self.normalised_features.items()}
        return replace(
            self, y=self.y[:original_count], normalised_features=features, augmentation_sources=NO_INDICES
        )

    def include_augmentations(self, indices: np.ndarray) -> np.ndarray:
        """Return `indices`, followed by the indices of those samples' augmentations."""
        return np.append(
            indices, len(self.example_indices) + np.flatnonzero(np.isin(self.augmentation_sources, indices))
        )

    def get_training_indices(self, validation_indices: np.ndarray) -> np.ndarray:
        """Return the indices of all samples except `validation_indices` and their augmentations."""
        return np.delete(np.arange(len(self.y)), self.include_augmentations(validation_indices))

    def select_features(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        """Return each backbone's normalised features at `indices`."""
        return {backbone: x[indices] for backbone, x in self.normalised_features.items()}

    @cached_property
    def strata(self) -> np.ndarray:
        """`[N]`: the stratum of each sample."""
        return self.task.compute_strata(self.y)

    def count_by_stratum(self, indices: np.ndarray) -> np.ndarray:
        """Return how many of the samples at `indices` are in each stratum."""
        return np.bincount(self.strata[indices], minlength=self.strata.max() + 1)

    def compute_log_priors(self, validation_indices: np.ndarray) -> np.ndarray:
        """Return the task's `[outputs]` logit offsets, computed without `validation_indices`."""
        return self.task.compute_logit_offsets(self.y[self.get_training_indices(validation_indices)])

    def select_metric(self, requested: str) -> str:
        """Return the metric to optimise. Augmentations do not count towards a class's size."""
        return self.task.select_metric(requested, self.without_augmentations.y)

    def get_total_width(self, backbones: Sequence[str]) -> int:
        """Return the number of feature columns of `backbones` together."""
        return sum(len(self.means[backbone]) for backbone in backbones)


def make_training_set(
    examples: Examples,
    augmentation_count: int = 0,
    block_offsets: Mapping[str, tuple[int, ...]] | None = None,
) -> TrainingSet:
    """Return the learnable training and validation samples of `examples`, with normalised features.

    Args:
        examples: The samples of all splits.
        augmentation_count: How many augmentations of each training sample to include, from the first.
        block_offsets: By backbone, the column offsets of the feature blocks to use. Defaults to all.
    """
    y = examples.y
    splits = examples.splits
    is_learnable = examples.task.get_learnable_mask(y)
    is_training = splits == "train"
    indices = np.flatnonzero((splits != "test") & is_learnable)
    augmentation_sources = np.repeat(np.flatnonzero(is_training[indices]), augmentation_count)
    block_offsets = examples.block_offsets | dict(block_offsets or {})
    means = {}
    normalised = {}
    priors = {}
    for backbone, features in examples.features.items():
        offsets = block_offsets.get(backbone, (0, features.shape[1]))
        mean = features[:, offsets[0] : offsets[-1]].mean(axis=0, dtype=float, where=is_training[:, None])
        mean = examples.origins.get(backbone, mean.astype("f4"))
        means[backbone] = mean
        x = features[indices]
        if augmentation_count:
            x = np.vstack(
                [
                    x,
                    examples.augmentations[backbone][:, :augmentation_count].reshape(
                        len(augmentation_sources), -1
                    ),
                ]
            )
        normalised[backbone] = normalise_features(x, mean, offsets)
        # Class embeddings are comparable only with the first block, which is the backbone's output.
        if backbone in examples.class_embeddings and offsets[0] == 0:
            output_width = offsets[1]
            output_mean = mean[:output_width]
            centred = x[: len(indices), :output_width] - output_mean
            prior = make_zero_shot_prior(
                backbone, examples.class_embeddings[backbone], centred, output_mean, len(offsets) - 1
            )
            fit_weight = fit_class_prior_weight if examples.task.exclusive else fit_tag_prior_weight
            priors[backbone] = fit_weight(prior, normalised[backbone][: len(indices)], y[indices])
    return TrainingSet(
        task=examples.task,
        example_indices=indices,
        y=np.concatenate([y[indices], y[indices][augmentation_sources]]),
        validation_indices=np.flatnonzero(np.isin(indices, examples.get_unleaked_indices("valid"))),
        means=means,
        normalised_features=normalised,
        unlearnable_count=int(((splits == "valid") & ~is_learnable).sum()),
        augmentation_sources=augmentation_sources,
        groups=examples.find_connected_components(indices),
        block_offsets=block_offsets,
        priors=priors,
    )
