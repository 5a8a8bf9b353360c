"""The backbones, head and out-of-distribution detector as one Keras model of built-in layers."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import Recipe
from featurestore.base.runtimes import load_keras, use_keras_defaults
from featurestore.images.resize import resize_in_graph
from heads.fused.artifact.metadata import HEAD_LAYER, SCORES_LAYER
from heads.models.head import ASINH_SCALE, NORM_EPSILON, Head, Layer, Member
from heads.models.out_of_distribution import OutOfDistributionDetector
from heads.models.tasks import AnyTask, MultiLabelClassification, Regression


def build_fused_model(
    recipes: Sequence[Recipe],
    head: Head,
    ood_detector: OutOfDistributionDetector,
    networks: Mapping[Recipe, Any] | None = None,
) -> Any:
    """Return a Keras model from uint8 images `[N, H, W, 3]` to probabilities `[N, classes]`.

    Each backbone is a layer that is named after it. `networks` has their `build_network` results by f32
    recipe, if they are already built.
    """
    networks = networks or {recipe.f32_recipe: build_network(recipe) for recipe in recipes}
    with use_keras_defaults() as keras:
        images = keras.Input((None, None, 3), dtype="uint8", name="photos")
        float_images = keras.ops.cast(images, "float32")
        frames = sorted({recipe.frame for recipe in recipes})
        resized = {frame: resize_in_graph(float_images, *frame) for frame in frames}
        embeddings = {
            recipe.backbone: networks[recipe.f32_recipe](resized[recipe.frame]) for recipe in recipes
        }
        widths = {recipe.backbone: recipe.width for recipe in recipes}
        head_model = build_keras_head(head, ood_detector, widths)
        outputs = head_model([embeddings[name] for name in head.means])
        # Keras drops layers that do not lead to the model's output. Passing both outputs through one layer
        # keeps the out-of-distribution score accessible.
        probabilities, _ = keras.layers.Identity(name=SCORES_LAYER)(outputs)
        model = keras.Model(images, probabilities, name="cocktail")
    model.trainable = False
    return model


def add_ood_output(model: Any) -> Any:
    """Return a view of the fused `model` that outputs `[probabilities, out-of-distribution scores]`."""
    with use_keras_defaults() as keras:
        return keras.Model(model.input, model.get_layer(SCORES_LAYER).output)


def build_keras_head(head: Head, ood_detector: OutOfDistributionDetector, widths: Mapping[str, int]) -> Any:
    """Return a Keras model that is equivalent to `head` and `ood_detector`.

    Its inputs are embeddings `[N, widths[backbone]]`, one for each backbone of `head`. Its outputs are
    probabilities `[N, classes]` and out-of-distribution scores `[N]`.
    """
    with use_keras_defaults() as keras:
        ops = keras.ops
        inputs = {name: keras.Input((widths[name],)) for name in head.means}
        logits = build_head_logits(head, inputs)
        similarities = []
        for reference in ood_detector.reference_points:
            normalised = _normalise_embeddings(inputs, reference.origins, ood_detector.block_offsets)
            concatenated = ops.concatenate(list(normalised.values()), axis=1)
            similarities.append(ops.max(_apply_dense_layers(concatenated, reference.layer), axis=1))
        probabilities = build_keras_predictions(head.task, logits)
        ood_scores = -ops.min(ops.stack(similarities, axis=1), axis=1)
        return keras.Model(list(inputs.values()), [probabilities, ood_scores], name=HEAD_LAYER)


def build_keras_predictions(task: AnyTask, logits: Any) -> Any:
    """Return the equivalent of `task.compute_predictions` for a Keras tensor of `logits`."""
    if isinstance(task, Regression):
        return _build_regression_predictions(task, logits)
    layers = load_keras().layers
    if isinstance(task, MultiLabelClassification):
        return layers.Activation("sigmoid")(layers.Rescaling(list(task.slopes), list(task.biases))(logits))
    return layers.Softmax()(logits)


def _build_regression_predictions(task: Regression, logits: Any) -> Any:
    """Return `[N, 3]`: the value and the bounds of its interval, in the labels' units."""
    ops = load_keras().ops
    x = ops.concatenate([logits, logits - task.half_width, logits + task.half_width], axis=1)
    x = ops.clip(x, *task.bounds)
    x = x * task.spread + task.centre
    if not task.asinh_scale:
        return x
    return (ops.exp(x) - ops.exp(-x)) * (task.asinh_scale / 2) + task.origin


def build_head_logits(head: Head, embeddings: Mapping[str, Any]) -> Any:
    """Return the logits `[N, classes]` of `head` for Keras tensors `[N, width]` by backbone name."""
    normalised = _normalise_embeddings(embeddings, head.means, head.block_offsets)
    weighted_logits = [
        _build_member_logits(member, normalised) * weight
        for weight, member in zip(head.weights, head.members, strict=True)
    ]
    bias_layer = load_keras().layers.Rescaling(1.0, offset=head.shift.tolist())
    return bias_layer(sum(weighted_logits[1:], weighted_logits[0]))


def _build_member_logits(member: Member, normalised: Mapping[str, Any]) -> Any:
    """Return the logits `[N, classes]` of one ensemble member, including those it was initialised from."""
    ops = load_keras().ops
    branch_outputs = [
        _apply_dense_layers(normalised[name], *member.branches[index : index + 1])
        for index, name in enumerate(member.backbones)
    ]
    x = _apply_dense_layers(ops.concatenate(branch_outputs, axis=1), *member.layers)
    if prior := member.prior:
        x = x + ops.softmax(_apply_dense_layers(normalised[prior.backbone], prior.layer)) * prior.weight
    if member.estimates_probabilities:  # This is asinh, for which TFLite has no operator.
        x = ops.log((x + ops.sqrt(x * x + ASINH_SCALE**2)) / ASINH_SCALE)
    return sum((_build_member_logits(base, normalised) * weight for weight, base in member.base_members), x)


def _normalise_embeddings(
    embeddings: Mapping[str, Any], means: Mapping[str, np.ndarray], block_offsets: Mapping[str, Sequence[int]]
) -> dict[str, Any]:
    """Centre and L2-normalise each feature block, scaled so that each backbone's result has unit norm."""
    keras = load_keras()
    normalised = {}
    for name, mean in means.items():
        embedding = embeddings[name]
        offsets = block_offsets.get(name) or (0, len(mean))
        block_count = len(offsets) - 1
        blocks = []
        for start, stop in pairwise(offsets):
            x = embedding if stop - start == embedding.shape[1] else embedding[:, start:stop]
            shift = -mean[start - offsets[0] : stop - offsets[0]]
            if shift.any():
                x = keras.layers.Rescaling(1.0, offset=shift.tolist())(x)
            squared_norm = keras.ops.sum(x * x, axis=1, keepdims=True) + NORM_EPSILON
            blocks.append(x / keras.ops.sqrt(squared_norm * block_count))
        normalised[name] = keras.ops.concatenate(blocks, axis=1) if len(blocks) > 1 else blocks[0]
    return normalised


def _apply_dense_layers(x: Any, *layers: Layer) -> Any:
    from featurestore.backbones.keras_ops import apply_with_weights

    for layer in layers:
        activation = "relu" if layer.relu else None
        dense = load_keras().layers.Dense(len(layer.bias), activation, kernel_initializer="zeros")
        x = apply_with_weights(dense, x, layer.kernel, layer.bias)
    return x
