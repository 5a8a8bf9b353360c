"""Construction of the trainable Keras model from the backbones and a head."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from featurestore.base.runtimes import load_keras, use_keras_defaults
from heads.fused.export.network import build_head_logits
from heads.fused.pipelines.finetune.backbone import TrainableBackbone
from heads.fused.pipelines.finetune.partition import has_kernel
from heads.fused.pipelines.finetune.settings import Tuning
from heads.models.head import Head
from heads.models.keras_losses import build_keras_loss

# With Keras' default of 0.99, the moving statistics would not converge in an epoch of a few hundred images.
_FROM_SCRATCH_BATCH_NORM_MOMENTUM = 0.9


def build_trainable_model(backbones: Mapping[str, TrainableBackbone], head: Head, tuning: Tuning) -> Any:
    """Return a compiled Keras model that ends in logits, and shares its weights with `backbones`.

    Args:
        backbones: The backbones, by name. The model's inputs are those of their suffixes, in this order.
        head: The initial head. With `tuning.from_scratch`, only its task is used.
        tuning: Determines whether the weights are reinitialised.
    """
    with use_keras_defaults() as keras:
        inputs = []
        features = {}
        for name, backbone in backbones.items():
            if tuning.from_scratch:
                _reinitialise_weights(backbone.network, tuning.seed)
            suffix = backbone.partition.suffix
            suffix_inputs = [keras.Input(x.shape[1:], dtype=x.dtype) for x in suffix.inputs]
            features[name] = suffix(suffix_inputs)
            inputs += suffix_inputs
        if tuning.from_scratch:
            concatenated = keras.ops.concatenate(list(features.values()), axis=1)
            initialiser = keras.initializers.RandomNormal(stddev=0.01, seed=tuning.seed)
            logits = keras.layers.Dense(head.task.output_count, kernel_initializer=initialiser)(concatenated)
        else:
            logits = build_head_logits(head, features)
        model = keras.Model(inputs, logits)
        model.compile(keras.optimizers.Adam(), build_keras_loss(head.task))
        model.optimizer.build(model.trainable_variables)
    return model


def _iterate_leaf_layers(layer: Any) -> Iterator[Any]:
    """Yield the layers that have weights and no sublayers, from input to output."""
    sublayers = layer._flatten_layers(include_self=False, recursive=False)  # Only models have `layers`.
    if not sublayers and layer.weights:
        yield layer
    for sublayer in sublayers:
        yield from _iterate_leaf_layers(sublayer)


def unfreeze_top_layers(network: Any, tuning: Tuning) -> None:
    """Make the top layers of `network` trainable, and freeze the others.

    BatchNorm layers stay frozen unless training is from scratch. That also fixes their moving statistics,
    which small batches would degrade.
    """
    network.trainable = True
    layers = list(_iterate_leaf_layers(network))
    kernel_indices = [index for index, layer in enumerate(layers) if has_kernel(layer)] or [0]
    first_trainable_index = kernel_indices[-tuning.count_unfrozen_layers(len(kernel_indices))]
    for index, layer in enumerate(layers):
        is_batch_norm = isinstance(layer, load_keras().layers.BatchNormalization)
        layer.trainable = index >= first_trainable_index and (tuning.from_scratch or not is_batch_norm)


def _reinitialise_weights(network: Any, seed: int) -> None:
    """Apply He initialisation to `network`.

    The layers' own initialisers are often zeros, because the layers were built to load pretrained weights.
    """
    rng = np.random.default_rng(seed)
    keras_layers = load_keras().layers
    for layer in _iterate_leaf_layers(network):
        if isinstance(layer, keras_layers.Normalization):  # It normalises the input pixels.
            continue
        if isinstance(layer, keras_layers.BatchNormalization):
            layer.momentum = _FROM_SCRATCH_BATCH_NORM_MOMENTUM
        for weight in layer.weights:
            shape = tuple(weight.shape)
            if "kernel" in weight.name:
                is_depthwise = isinstance(layer, keras_layers.DepthwiseConv2D) or "depthwise" in weight.name
                fan_in = math.prod(shape[:2] if is_depthwise else shape[:-1])
                weight.assign(rng.normal(0, math.sqrt(2 / fan_in), shape))
            elif weight.name in ("bias", "beta", "moving_mean"):
                weight.assign(np.zeros(shape))
            elif len(shape) == 1:
                weight.assign(np.ones(shape))
            else:
                weight.assign(rng.normal(0, 0.02, shape))
