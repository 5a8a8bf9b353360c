"""The same training in Keras, on its default device, for heads that are too slow to train on a CPU."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from featurestore.base.runtimes import use_keras_defaults
from heads.models.dense.network import BATCH_NORM_EPSILON, BATCH_NORM_MOMENTUM, DenseNetwork
from heads.models.dense.optimisers import ADAM_DECAY, MOMENTUM, RMSPROP_DECAY
from heads.models.dense.training import Trainer, TrainingState
from heads.models.head import Member
from heads.models.keras_losses import build_keras_loss
from heads.models.ridge import RidgeSpec
from heads.models.tasks import AnyTask
from heads.models.training_set import TrainingSet


class KerasTrainer(Trainer):
    """Trains a Keras replica of each network, and copies its weights back after every epoch.

    The features are sent to the device once, as lookup tables that all replicas share. A batch is then just
    sample indices.
    """

    def __init__(
        self,
        training_set: TrainingSet,
        validation_indices: np.ndarray,
        seed: int,
        ridge_members: Mapping[RidgeSpec, Member] | None = None,
    ) -> None:
        super().__init__(training_set, validation_indices, seed, ridge_members)
        self._lookup_tables: dict[Hashable, Any] = {}
        self._replicas: WeakKeyDictionary[TrainingState, _KerasReplica] = WeakKeyDictionary()

    def run_epoch(self, states: Sequence[TrainingState]) -> None:
        """Train each of `states` for one epoch, one after another."""
        for state in states:
            if state not in self._replicas:
                self._replicas[state] = self._create_replica(state)
            replica = self._replicas[state]
            rng = np.random.default_rng([self._seed, state.epoch])
            losses = []
            for batch_index, indices in enumerate(self._shuffle_into_batches(rng)):
                replica.model.optimizer.learning_rate = self._compute_learning_rate(state, batch_index)
                targets = self._training_set.task.make_targets(self._training_set.y[indices])
                losses.append(replica.model.train_on_batch(indices.astype("i4"), targets)[1])
            state.epoch += 1
            state.loss = float(np.mean(losses))
            replica.copy_weights_to(state.network)

    def _create_replica(self, state: TrainingState) -> "_KerasReplica":
        spec = state.spec
        feature_tables = [
            self._get_lookup_table(backbone, self._training_set.normalised_features[backbone])
            for backbone in spec.backbones
        ]
        base_table = (
            self._get_lookup_table(spec.base_heads, self._base_logits[spec.base_heads])
            if spec.base_heads
            else None
        )
        return _KerasReplica(state.network, self._training_set.task, feature_tables, base_table, self._seed)

    def _get_lookup_table(self, key: Hashable, values: np.ndarray) -> Any:
        """Return a frozen Embedding layer that maps an index to its row of `values`, cached under `key`."""
        if key not in self._lookup_tables:
            with use_keras_defaults() as keras:
                table = keras.layers.Embedding(*values.shape, weights=[values], trainable=False)
            self._lookup_tables[key] = table
        return self._lookup_tables[key]


class _KerasReplica:
    """A compiled Keras model with the architecture and the initial weights of `network`."""

    def __init__(
        self, network: DenseNetwork, task: AnyTask, feature_tables: Sequence[Any], base_table: Any, seed: int
    ) -> None:
        spec = network.spec
        seeds = count(int(np.random.default_rng(seed).integers(1 << 30)))
        branch_count = len(network.gammas)
        with use_keras_defaults() as keras:
            layers = keras.layers
            regulariser = keras.regularizers.L2(spec.l2)
            indices = keras.Input((), dtype="int32")
            self._dense_layers = [
                layers.Dense(len(bias), use_bias=i >= branch_count, kernel_regularizer=regulariser)
                for i, bias in enumerate(network.biases)
            ]
            # Initialised to zero, the moving statistics are proportional to `network.moments`.
            self._batch_norms = [
                layers.BatchNormalization(
                    axis=-1,
                    momentum=BATCH_NORM_MOMENTUM,
                    epsilon=BATCH_NORM_EPSILON,
                    moving_variance_initializer="zeros",
                )
                for _ in range(branch_count)
            ]
            blocks = []
            for i, (table, noise) in enumerate(zip(feature_tables, spec.noises, strict=True)):
                x = table(indices) * network.input_scale
                if noise:
                    x = layers.GaussianNoise(1.0, seed=next(seeds))(x / noise) * noise
                x = layers.Dropout(spec.dropout, seed=next(seeds))(x)
                if branch_count:
                    x = self._batch_norms[i](self._dense_layers[i](x))
                blocks.append(x)
            x = keras.ops.concatenate(blocks, axis=1)
            for i in range(branch_count, len(self._dense_layers)):
                if i > 0:
                    x = layers.Dropout(spec.dropout, seed=next(seeds))(keras.ops.relu(x))
                x = self._dense_layers[i](x)
            if spec.base_heads:
                x = x + base_table(indices)
            self.model = keras.Model(indices, x)
            optimiser = {
                "adam": lambda: keras.optimizers.Adam(beta_1=MOMENTUM, beta_2=ADAM_DECAY),
                "rmsprop": lambda: keras.optimizers.RMSprop(rho=RMSPROP_DECAY),
                "sgd": lambda: keras.optimizers.SGD(momentum=MOMENTUM),
            }[spec.optimiser]()
            self.model.compile(
                optimiser, build_keras_loss(task, spec.smoothing), metrics=[build_keras_loss(task)]
            )
        for variable, array in self._pair_weights(network):
            variable.assign(array)

    def copy_weights_to(self, network: DenseNetwork) -> None:
        """Overwrite the parameters and the BatchNorm statistics of `network`."""
        for variable, array in self._pair_weights(network):
            array[:] = variable.numpy()
        for batch_norm, moments in zip(self._batch_norms, network.moments, strict=True):
            moments[:] = batch_norm.moving_mean.numpy(), batch_norm.moving_variance.numpy()
        network.moments_weight = 1 - BATCH_NORM_MOMENTUM ** int(self.model.optimizer.iterations.numpy())

    def _pair_weights(self, network: DenseNetwork) -> list[tuple[Any, np.ndarray]]:
        """Return each trainable Keras variable with the corresponding array of `network`."""
        variables = [layer.kernel for layer in self._dense_layers]
        variables += [layer.beta for layer in self._batch_norms]
        variables += [layer.bias for layer in self._dense_layers if layer.use_bias]
        variables += [layer.gamma for layer in self._batch_norms]
        return list(zip(variables, [*network.kernels, *network.biases, *network.gammas], strict=True))
