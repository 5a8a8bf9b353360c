"""A dense head during training: its parameters, backpropagation, and conversion to a `Member`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from heads.models.head import Layer, Member
from heads.models.ridge import RidgeSpec
from heads.models.tasks.task import Task
from heads.models.training_set import TrainingSet

BATCH_NORM_EPSILON = 1e-3  # Keras' default.
BATCH_NORM_MOMENTUM = 0.9  # With Keras' 0.99, the statistics would not converge within 100 steps.


@dataclass(frozen=True)
class DenseSpec:
    """The hyperparameters of a dense head. With no branch and no hidden layer, the head is linear."""

    backbones: tuple[str, ...]
    branch: float  # The width of each backbone's branch, as a fraction of its input's. 0 for no branches.
    hidden: tuple[int, ...]  # The width of each hidden layer.
    dropout: float
    l2: float
    noise: float | tuple[float, ...]  # The input noise's standard deviation, for all backbones or for each.
    smoothing: float  # Label smoothing.
    optimiser: str
    rate: float  # The initial learning rate.
    schedule: str
    epochs: int  # The length of the learning rate schedule.
    stop: int = 0  # The best epoch, once it is known.
    # The network learns a residual on these weighted logits.
    base_heads: tuple[tuple[float, RidgeSpec], ...] = ()

    @property
    def kind(self) -> str:
        """The type of head, as reports show it."""
        return "dense" if self.branch or self.hidden else "linear"

    @property
    def noises(self) -> tuple[float, ...]:
        """The input noise's standard deviation for each backbone."""
        return self.noise if isinstance(self.noise, tuple) else (self.noise,) * len(self.backbones)

    def __str__(self) -> str:
        parts = [self.kind]
        if self.base_heads:
            has_prior = any(ridge.prior_backbone for _, ridge in self.base_heads)
            parts.append("from ridge with names" if has_prior else "from ridge")
        if self.branch:
            parts.append(f"branches {self.branch:g}")
        if self.hidden:
            parts.append("x".join(map(str, self.hidden)) + " units")
        parts.append(f"dropout {self.dropout:g}, L2 {self.l2:g}")
        if any(self.noises):
            parts.append("noise " + "/".join(f"{noise:g}" for noise in np.atleast_1d(self.noise)))
        if self.smoothing:
            parts.append(f"smoothing {self.smoothing:g}")
        parts.append(f"{self.optimiser} {self.rate:g}")
        if self.stop:
            parts.append(f"epoch {self.stop} of {self.epochs}")
        return ", ".join(parts)

    def compute_kernel_shapes(self, widths: Sequence[int], output_count: int) -> list[tuple[int, int]]:
        """Return the kernel shapes of the branches and then of the layers, for backbones of `widths`."""
        branch_shapes = [(width, max(1, round(width * self.branch))) for width in widths if self.branch]
        concatenated_width = sum(outputs for _, outputs in branch_shapes) or sum(widths)
        return branch_shapes + list(pairwise((concatenated_width, *self.hidden, output_count)))

    def count_kernel_parameters(self, training_set: TrainingSet) -> int:
        """Return the number of weights in all kernels, for the features and the task of `training_set`."""
        widths = [training_set.get_total_width([backbone]) for backbone in self.backbones]
        return sum(map(math.prod, self.compute_kernel_shapes(widths, training_set.task.output_count)))


class DenseNetwork:
    """An optional Dense–BatchNorm–ReLU branch per backbone, then Dense–ReLU layers. Dropout precedes each.

    `parameters` is one flat vector, of which `kernels`, `biases` and `gammas` are views.

    Args:
        spec: The hyperparameters.
        task: Defines the loss.
        widths: The feature width of each backbone.
        baseline_logits: `[outputs]`, the initial output bias. The parameters get its dtype.
        seed: The seed of the initial kernels.
    """

    def __init__(
        self, spec: DenseSpec, task: Task, widths: Sequence[int], baseline_logits: np.ndarray, seed: int
    ) -> None:
        self.spec = spec
        self._task = task
        self._block_offsets = np.cumsum(widths)[:-1]
        self.input_scale = math.sqrt(sum(widths) / len(widths))  # Scales normalised features to variance 1.
        self._branch_count = len(widths) if spec.branch else 0
        kernel_shapes = spec.compute_kernel_shapes(widths, len(baseline_logits))
        bias_shapes = [(outputs,) for _, outputs in kernel_shapes]
        gamma_shapes = bias_shapes[: self._branch_count]
        self._shape_groups = (kernel_shapes, bias_shapes, gamma_shapes)
        self.kernel_parameter_count = sum(
            map(math.prod, kernel_shapes)
        )  # These come first, and get the L2 penalty.
        parameter_count = sum(math.prod(shape) for group in self._shape_groups for shape in group)
        self.parameters = np.zeros(parameter_count, baseline_logits.dtype)
        self.kernels, self.biases, self.gammas = self._split_parameters(self.parameters)
        rng = np.random.default_rng(seed)
        if spec.kind == "dense":  # A linear head has no symmetry to break, and starts at zero.
            for kernel in self.kernels:
                kernel[:] = rng.standard_normal(kernel.shape, np.float32) / math.sqrt(len(kernel))
        for gamma in self.gammas:
            gamma[:] = 1
        if spec.base_heads:
            self.kernels[-1][:] = 0  # The residual starts at zero.
        else:
            self.biases[-1][:] = baseline_logits
        # Exponentially decaying sums of each branch's batch mean and variance, and the sum of their weights.
        self.moments = [np.zeros((2, len(gamma))) for gamma in self.gammas]
        self.moments_weight = 0.0

    def _split_parameters(self, flat: np.ndarray) -> list[list[np.ndarray]]:
        """Return views of `flat`: the kernels, the biases (BatchNorm's betas in branches), and the gammas."""
        sizes = [math.prod(shape) for group in self._shape_groups for shape in group]
        segments = iter(np.split(flat, np.cumsum(sizes)))
        return [[next(segments).reshape(shape) for shape in group] for group in self._shape_groups]

    def compute_gradients(
        self,
        x: np.ndarray,
        y: np.ndarray,
        sample_dropout_mask: Callable[[tuple[int, ...]], np.ndarray],
        out: np.ndarray,
        base_logits: np.ndarray | float = 0,
    ) -> float:
        """Write the gradients of one batch's mean loss to `out`, and update the BatchNorm statistics.

        Args:
            x: `[N, width]` features, with `input_scale`, noise and input dropout already applied.
            y: The encoded labels.
            sample_dropout_mask: Returns a dropout mask of a given shape.
            out: A flat array with the layout of `parameters`.
            base_logits: `[N, outputs]` logits that are added to the network's.

        Returns:
            The mean loss, without label smoothing.
        """
        kernel_gradients, bias_gradients, gamma_gradients = self._split_parameters(out)

        # Forward pass. A gate is the product of a dropout mask and the ReLU's derivative.
        blocks = np.split(x, self._block_offsets, axis=1) if self._branch_count else []
        branch_outputs = self._run_branches(blocks)
        layer_inputs = []
        gates = []
        if branch_outputs:
            x = np.hstack([z * self.gammas[i] + self.biases[i] for i, (z, _) in enumerate(branch_outputs)])
        for i in range(self._branch_count, len(self.kernels)):
            gate = sample_dropout_mask(x.shape) * (x > 0) if i else None
            gates.append(gate)
            layer_inputs.append(x if gate is None else x * gate)
            x = layer_inputs[-1] @ self.kernels[i] + self.biases[i]

        # Backward pass. `delta` is the gradient with respect to the current layer's output.
        logits = x + base_logits
        losses, delta = self._task.compute_losses(logits, self._task.make_targets(y))
        if self.spec.smoothing:
            _, delta = self._task.compute_losses(logits, self._task.make_targets(y, self.spec.smoothing))
        delta = delta / len(y)
        for i in reversed(range(self._branch_count, len(self.kernels))):
            np.matmul(layer_inputs.pop().T, delta, out=kernel_gradients[i])
            bias_gradients[i][:] = delta.sum(axis=0)
            gate = gates.pop()
            if gate is not None:
                delta = (delta @ self.kernels[i].T) * gate
        for i, (z, std) in enumerate(branch_outputs):
            branch_delta = delta[:, : z.shape[1]]
            delta = delta[:, z.shape[1] :]
            bias_gradients[i][:] = branch_delta.sum(axis=0)
            gamma_gradients[i][:] = (branch_delta * z).sum(axis=0)
            batch_correction = (bias_gradients[i] + z * gamma_gradients[i]) / len(y)
            branch_delta = (branch_delta - batch_correction) * (self.gammas[i] / std)
            np.matmul(blocks[i].T, branch_delta, out=kernel_gradients[i])
        return float(losses.mean())

    def _run_branches(self, blocks: Sequence[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each branch's batch-standardised output and standard deviation, and update `moments`."""
        outputs = []
        self.moments_weight = BATCH_NORM_MOMENTUM * self.moments_weight + 1
        for block, kernel, moments in zip(blocks, self.kernels, self.moments, strict=False):
            z = block @ kernel
            mean = z.mean(axis=0)
            variance = z.var(axis=0)
            moments[:] = BATCH_NORM_MOMENTUM * moments + (mean, variance)
            std = np.sqrt(variance + BATCH_NORM_EPSILON)
            outputs.append(((z - mean) / std, std))
        return outputs

    def to_member(self) -> Member:
        """Return a copy of the network for inference, with `input_scale` and BatchNorm folded in."""
        branches = []
        layers = []
        for i, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            if i < self._branch_count:
                mean, variance = (self.moments[i] / self.moments_weight).astype(kernel.dtype)
                scale = self.gammas[i] / np.sqrt(variance + BATCH_NORM_EPSILON)
                branches.append(Layer(kernel * (self.input_scale * scale), bias - mean * scale, relu=True))
            else:
                input_scale = self.input_scale if i == 0 else 1
                layers.append(Layer(kernel * input_scale, bias.copy(), relu=i < len(self.kernels) - 1))
        return Member(self.spec.backbones, tuple(layers), tuple(branches))
