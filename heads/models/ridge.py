"""Ridge heads in closed form, with computation shared between backbone combinations, penalties and folds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve

from heads.models.block_cholesky import (
    RIGHT_HAND_SIDE_KEY,
    CholeskyStep,
    LazyBlockSystem,
    solve_by_back_substitution,
)
from heads.models.head import Layer, Member, ZeroShotPrior
from heads.models.least_squares import (
    compute_feature_sums,
    compute_logit_transform,
    compute_target_sums,
    make_imputed_targets,
)
from heads.models.training_set import TrainingSet

_MAX_SYSTEM_WIDTH = 16_000  # The blocks and Schur complements of such a system take about 3 GB.
_MIN_PENALTY_PER_SAMPLE = 3e-6  # With less, rounding could make the system indefinite.
_MIN_WITHIN_CLASS_VARIANCE = 1e-4  # As a fraction of the total. Below this, float32 rounding dominates.


@dataclass(frozen=True)
class RidgeSpec:
    """The hyperparameters of a ridge head."""

    backbones: tuple[str, ...]
    penalty: float
    discriminant: bool  # Whether the solution is converted to linear discriminant analysis.
    prior_backbone: str = ""  # If set, the head fits the residuals of this backbone's zero-shot prior.

    @property
    def kind(self) -> str:
        """The type of head, as reports show it."""
        return "ridge"

    def __str__(self) -> str:
        text = f"ridge, L2 {self.penalty:g}"
        if self.discriminant:
            text += ", discriminant"
        if self.prior_backbone:
            text += ", with names"
        return text


class GramCache:
    """Gram matrices of a whole training set, cached. A fold's are derived by subtraction or indexing."""

    def __init__(self, training_set: TrainingSet) -> None:
        self.training_set = training_set
        self._cache: dict[tuple[str, ...], np.ndarray] = {}
        self.prior_predictions = {
            backbone: prior(training_set.normalised_features)
            for backbone, prior in training_set.priors.items()
            if prior.weight
        }

    def get_feature_gram(self, a: str, b: str) -> np.ndarray:
        """Return Xa'Xb for the backbones `a` and `b`, in the column-major order that BLAS uses."""
        if (a, b) not in self._cache:
            self._cache[a, b] = (
                self.training_set.normalised_features[b].T @ self.training_set.normalised_features[a]
            ).T
        return self._cache[a, b]

    def get_sample_gram(self, backbone: str) -> np.ndarray:
        """Return XX', `[N, N]`, for the features of `backbone`."""
        if (backbone,) not in self._cache:
            self._cache[backbone,] = (
                self.training_set.normalised_features[backbone]
                @ self.training_set.normalised_features[backbone].T
            )
        return self._cache[backbone,]


class RidgeSolver:
    """Ridge regression onto the task's targets Y, with an intercept, on all but `validation_indices`.

    With X and Y centred and a penalty a, W = (X'X + aI)^-1 X'Y = X'(XX' + aI)^-1 Y. These are the primal and
    the dual form, and the cheaper one is solved. For concatenated X, X'X is a grid of blocks Xi'Xj and XX'
    is a sum of XiXi'.

    The penalty is scaled by the number of training samples over the number of original images, so that folds
    and augmentations do not change the scale of the logits.

    W is linear in Y. So with the zero-shot probabilities P as additional targets, the solution for Y - P is
    the difference of two solutions.
    """

    def __init__(self, grams: GramCache, validation_indices: np.ndarray) -> None:
        training_set = grams.training_set
        task = training_set.task
        indices = training_set.get_training_indices(validation_indices)
        self._grams = grams
        self._training_set = training_set
        self._training_indices = indices
        self.validation_features = training_set.select_features(validation_indices)
        if len(training_set.augmentation_sources):
            self._excluded_features = training_set.select_features(
                training_set.include_augmentations(validation_indices)
            )
        else:
            self._excluded_features = self.validation_features
        self._target_sums = compute_target_sums(task, training_set.y[indices]).astype("f4")
        self._target_means = self._target_sums / len(indices)
        priors = [predictions[indices] for predictions in grams.prior_predictions.values()]
        self._prior_means = [prior.mean(axis=0, dtype=float).astype("f4") for prior in priors]
        self._centred_priors = [prior - mean for prior, mean in zip(priors, self._prior_means, strict=True)]
        self._feature_means = {}
        self._right_hand_sides = {}  # Centred X'[Y, P1, P2, ...] for each backbone.
        for backbone, x in training_set.normalised_features.items():
            target_products, feature_sums = compute_feature_sums(task, x, indices, training_set.y)
            mean = feature_sums / len(indices)
            self._feature_means[backbone] = mean.astype("f4")
            prior_products = [x[indices].T @ prior for prior in self._centred_priors]
            products = np.hstack([target_products - np.outer(mean, self._target_sums), *prior_products])
            self._right_hand_sides[backbone] = products.astype("f4", order="F")
        self._gram_cache: dict[tuple[str, ...], np.ndarray] = {}

    def solve(
        self, combinations: Collection[tuple[str, ...]], penalty: float
    ) -> Iterator[dict[RidgeSpec, Member]]:
        """Yield the heads of each combination of backbones, in the order that shares the most computation."""
        sample_count = len(self._training_indices)
        scaled_penalty = sample_count * max(
            penalty / len(self._training_set.example_indices), _MIN_PENALTY_PER_SAMPLE
        )
        full_system = LazyBlockSystem(lambda a, b: self._get_primal_block(a, b, scaled_penalty))
        steps: list[CholeskyStep] = []
        # Widest first, since only the work on a combination's last backbone is not shared.
        orders = {backbones: sorted(backbones, key=self._get_sort_key) for backbones in combinations}
        always_use_primal = self._is_shared_elimination_cheaper(orders.values())
        for backbones in sorted(combinations, key=lambda key: list(map(self._get_sort_key, orders[key]))):
            if self._training_set.get_total_width(backbones) > sample_count and not always_use_primal:
                kernels = self._solve_dual(backbones, scaled_penalty)
            else:
                for depth, backbone in enumerate(orders[backbones]):
                    if depth >= len(steps) or steps[depth].pivot != backbone:
                        system = steps[depth - 1].schur_complement if depth else full_system
                        steps[depth:] = [CholeskyStep(system, backbone)]
                kernels = solve_by_back_substitution(steps[: len(backbones)])
            solution = np.vstack([kernels[backbone] for backbone in backbones])
            yield self._build_members(RidgeSpec(backbones, penalty, False), solution)

    def _build_members(self, spec: RidgeSpec, solution: np.ndarray) -> dict[RidgeSpec, Member]:
        """Return the head of `spec` and its discriminant and zero-shot variants, from one `solution`."""
        backbones = spec.backbones
        task = self._training_set.task
        kernel, *prior_kernels = np.hsplit(solution, 1 + len(self._centred_priors))
        mean = np.concatenate([self._feature_means[backbone] for backbone in backbones])

        def build_member(
            kernel: np.ndarray,
            bias: np.ndarray,
            estimates_probabilities: bool,
            prior: ZeroShotPrior | None = None,
        ) -> Member:
            layer = Layer(kernel, bias - mean @ kernel)
            return Member(backbones, (layer,), estimates_probabilities=estimates_probabilities, prior=prior)

        if not task.exclusive:
            scale, shift = compute_logit_transform(task, self._target_means)
            members = {spec: build_member(kernel * scale, shift, estimates_probabilities=False)}
            for backbone, prior_kernel in zip(self._grams.prior_predictions, prior_kernels, strict=True):
                if backbone in backbones:
                    combined_kernel = kernel - prior_kernel + self._pad_prior_kernel(backbones, backbone)
                    members[replace(spec, prior_backbone=backbone)] = build_member(
                        combined_kernel * scale, shift, estimates_probabilities=False
                    )
            return members
        members = {spec: build_member(kernel, self._target_means, estimates_probabilities=True)}
        lda_kernel, lda_bias = self._convert_to_discriminant(backbones, kernel)
        members[replace(spec, discriminant=True)] = build_member(
            lda_kernel, lda_bias, estimates_probabilities=False
        )
        for backbone, prior_kernel, prior_mean in zip(
            self._grams.prior_predictions, prior_kernels, self._prior_means, strict=True
        ):
            if backbone in backbones:
                members[replace(spec, prior_backbone=backbone)] = build_member(
                    kernel - prior_kernel,
                    self._target_means - prior_mean,
                    estimates_probabilities=True,
                    prior=self._training_set.priors[backbone],
                )
        return members

    def _pad_prior_kernel(self, backbones: tuple[str, ...], prior_backbone: str) -> np.ndarray:
        """Return the weighted kernel of a linear prior, padded with zeros for the other `backbones`."""
        prior = self._training_set.priors[prior_backbone]
        index = backbones.index(prior_backbone)
        width_before = self._training_set.get_total_width(backbones[:index])
        width_after = self._training_set.get_total_width(backbones[index + 1 :])
        return np.pad(prior.weight * prior.layer.kernel, ((width_before, width_after), (0, 0)))

    def _is_shared_elimination_cheaper(self, orders: Collection[Sequence[str]]) -> bool:
        """Return whether one shared primal elimination costs less than each combination's smaller system."""
        get_width = self._training_set.get_total_width
        successors_by_prefix = defaultdict[tuple[str, ...], set[str]](set)
        for order in orders:
            for depth in range(1, len(order) + 1):
                successors_by_prefix[tuple(order[:depth])].update(order[depth:])
        # A step costs (width before ** 3 - width after ** 3) / 3 operations.
        shared_cost = sum(
            get_width([prefix[-1], *successors]) ** 3 - get_width([*successors]) ** 3
            for prefix, successors in successors_by_prefix.items()
        )
        separate_cost = sum(min(get_width(order), len(self._training_indices)) ** 3 for order in orders)
        return shared_cost < separate_cost and max(map(get_width, orders)) <= _MAX_SYSTEM_WIDTH

    def _get_sort_key(self, backbone: str) -> tuple[int, str]:
        return -len(self._feature_means[backbone]), backbone

    def _get_primal_block(self, a: str, b: str, penalty: float) -> np.ndarray:
        """Return block (`a`, `b`) of this fold's centred X'X + aI, or of the right-hand side."""
        if b == RIGHT_HAND_SIDE_KEY:
            return self._right_hand_sides[a]
        if (a, b) not in self._gram_cache:
            # Centring is the same as excluding one more sample: the mean times the root of the sample count.
            root_count = len(self._training_indices) ** 0.5
            left, right = (
                np.vstack([self._excluded_features[backbone], self._feature_means[backbone] * root_count]).T
                for backbone in (a, b)
            )
            full_gram = self._grams.get_feature_gram(a, b)
            self._gram_cache[a, b] = blas.sgemm(-1, left, right, 1, full_gram, trans_b=True)
        gram = self._gram_cache[a, b]
        return _add_to_diagonal(gram.copy("F"), penalty) if a == b else gram

    def _get_centred_sample_gram(self, backbone: str) -> np.ndarray:
        if (backbone,) not in self._gram_cache:
            indices = self._training_indices
            gram = self._grams.get_sample_gram(backbone)[indices].take(indices, axis=1)
            gram -= gram.mean(axis=1, keepdims=True)
            gram -= gram.mean(axis=0, dtype=float).astype("f4")
            # It is symmetric, and its transpose has the column-major order that LAPACK can overwrite.
            self._gram_cache[backbone,] = gram.T
        return self._gram_cache[backbone,]

    def _solve_dual(self, backbones: tuple[str, ...], penalty: float) -> dict[str, np.ndarray]:
        """Return each backbone's block of W = X'(XX' + aI)^-1 Y."""
        training_set = self._training_set
        first_gram, *other_grams = map(self._get_centred_sample_gram, backbones)
        system = first_gram.copy("F")
        for gram in other_grams:
            system += gram
        system = _add_to_diagonal(system, penalty)
        y = training_set.y[self._training_indices]
        targets = np.hstack(
            [make_imputed_targets(training_set.task, y) - self._target_means, *self._centred_priors]
        )
        factor = cho_factor(system, lower=True, overwrite_a=True, check_finite=False)
        dual = cho_solve(factor, targets, check_finite=False)
        padded_dual = np.zeros((len(training_set.y), targets.shape[1]), "f4")
        padded_dual[self._training_indices] = dual - dual.mean(axis=0)
        return {
            backbone: training_set.normalised_features[backbone].T @ padded_dual for backbone in backbones
        }

    def _convert_to_discriminant(
        self, backbones: tuple[str, ...], kernel: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the kernel and bias of linear discriminant analysis with the same penalty and equal priors.

        It needs (S + aI)^-1 M, for the class means M and the within-class scatter S = X'X - MNM', where N
        holds the class counts. By Woodbury's identity, that is W N^-1/2 (I - R)^-1 N^-1/2, where W is the
        ridge `kernel` and R = N^1/2 M'W N^-1/2. Unlike least squares, it does not let frequent classes mask
        rare ones.
        """
        root_counts = np.sqrt(np.maximum(self._target_sums, 1), dtype=float)
        scales = np.outer(root_counts, root_counts)
        class_sums = np.vstack(
            [self._right_hand_sides[backbone][:, : len(root_counts)] for backbone in backbones]
        )
        explained_variance, eigenvectors = np.linalg.eigh(class_sums.T @ kernel / scales)
        gains = len(self._training_indices) / np.maximum(1 - explained_variance, _MIN_WITHIN_CLASS_VARIANCE)
        bias = -0.5 * (eigenvectors**2 @ (gains * explained_variance)) / root_counts**2
        return kernel @ ((eigenvectors * gains) @ eigenvectors.T / scales).astype("f4"), bias.astype("f4")


def _add_to_diagonal(gram: np.ndarray, penalty: float) -> np.ndarray:
    """Add `penalty` to the diagonal of `gram` in place, and return `gram`."""
    gram[np.diag_indices_from(gram)] += penalty
    return gram
