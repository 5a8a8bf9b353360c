"""Partitioning a Keras network into its frozen prefix and its trainable suffix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from featurestore.base.runtimes import load_keras, use_keras_defaults


@dataclass(frozen=True)
class Partition:
    """Keras models that share the layers of a network, and whose composition equals that network.

    Attributes:
        prefix: From uint8 `[N, size, size, 3]` to float32 activations `[N, ...]` that training cannot change.
            None if the network is not cut.
        suffix: From the outputs of `prefix`, or else from the uint8 pixels, to the embeddings `[N, width]`.
    """

    prefix: Any | None
    suffix: Any


def wrap_network(network: Any) -> Partition:
    """Return the partition whose suffix is all of `network`."""
    with use_keras_defaults() as keras:
        pixels = keras.Input(network.input_shape[1:], dtype="uint8")
        return Partition(None, keras.Model([pixels], network(keras.ops.cast(pixels, "float32"))))


def partition_network(network: Any) -> Partition:
    """Cut the functional `network` in front of the layers that are trainable or random.

    The network is not cut if no frozen kernel precedes those layers, or if the activations at the cut cannot
    be computed one image at a time.
    """
    with use_keras_defaults() as keras:
        cutter = _GraphCutter(network)
        pixels = keras.Input(network.input_shape[1:], dtype="uint8")
        embeddings = cutter.get_suffix_value(
            cutter.apply_operation(network, keras.ops.cast(pixels, "float32"))
        )
        with _use_unique_names(cutter.operations):
            prefix = keras.Model([pixels], list(cutter.cut_tensors.values()))
            suffix = keras.Model(list(cutter.suffix_inputs.values()), embeddings)
        if has_kernel(prefix) and _has_per_image_outputs(prefix):
            return Partition(prefix, suffix)
    return wrap_network(network)


def has_kernel(layer: Any) -> bool:
    """Return whether `layer` is or contains a convolutional or dense layer."""
    return any("kernel" in weight.name for weight in layer.weights)


class _GraphCutter:
    """Applies a network's operations to new symbolic tensors, and replaces those at the cut by new inputs.

    Keras tensors overload `==`, so the dictionaries are keyed by `id`.
    """

    def __init__(self, network: Any) -> None:
        self.operations: list[Any] = []
        self.cut_tensors: dict[int, Any] = {}
        self.suffix_inputs: dict[int, Any] = {}  # By the `id` of the cut tensor that each one replaces.
        self._suffix_tensors: dict[int, Any] = {}
        self._functional_call = type(network).call

    def apply_operation(self, operation: Any, *args: Any, **kwargs: Any) -> Any:
        """Apply `operation` in the prefix if possible, and else in the suffix. Nested models are inlined."""
        keras = load_keras()
        if graph := self._find_inlinable_graph(operation, args):
            return graph._run_through_graph(args[0], call_fn=self.apply_operation)
        self.operations.append(operation)
        has_suffix_input = any(id(x) in self._suffix_tensors for x in keras.tree.flatten((args, kwargs)))
        if not has_suffix_input and not _changes_in_training(operation):
            return operation(*args, **kwargs)
        args, kwargs = keras.tree.map_structure(self.get_suffix_value, (args, kwargs))
        outputs = operation(*args, **kwargs)
        self._suffix_tensors.update((id(output), output) for output in keras.tree.flatten(outputs))
        return outputs

    def get_suffix_value(self, value: Any) -> Any:
        """Return the suffix input that replaces `value` if it is a tensor of the prefix, and else `value`."""
        keras = load_keras()
        if not isinstance(value, keras.KerasTensor) or id(value) in self._suffix_tensors:
            return value
        if id(value) not in self.cut_tensors:
            self.cut_tensors[id(value)] = value
            self.suffix_inputs[id(value)] = keras.Input(batch_shape=value.shape, dtype=value.dtype)
        return self.suffix_inputs[id(value)]

    def _find_inlinable_graph(self, operation: Any, args: tuple[Any, ...]) -> Any | None:
        """Return the functional model that `operation` runs on `args` unchanged, or None."""
        keras = load_keras()
        graph = operation._functional if type(operation) is keras.Sequential else operation
        if getattr(type(graph), "call", None) is not self._functional_call or len(args) != 1:
            return None
        # A call casts and reshapes the inputs that differ from those that the model declares.
        actual, declared = (
            [(x.dtype, x.ndim) for x in keras.tree.flatten(xs)] for xs in (args, graph.inputs)
        )
        return graph if actual == declared else None


def _changes_in_training(operation: Any) -> bool:
    """Return whether `operation` has trainable weights, or the state of a random generator as dropout has."""
    is_layer = isinstance(operation, load_keras().Layer)
    return is_layer and len(operation.variables) > len(operation.non_trainable_weights)


@contextmanager
def _use_unique_names(operations: Iterable[Any]) -> Iterator[None]:
    """Rename `operations` temporarily. A new model rejects equal names, which nested models can have."""
    names = {operation: operation.name for operation in operations}
    for index, operation in enumerate(names):
        operation.name = f"operation_{index}"
    try:
        yield
    finally:
        for operation, name in names.items():
            operation.name = name


def _has_per_image_outputs(model: Any) -> bool:
    """Return whether each output of `model` is float32, and has a fixed shape with one row for each image."""
    keras = load_keras()
    image = keras.KerasTensor((1, *model.inputs[0].shape[1:]), "uint8")
    outputs = keras.tree.flatten(model.compute_output_spec([image]))
    return all(
        output.dtype == "float32" and output.shape[:1] == (1,) and None not in output.shape
        for output in outputs
    ) and all(output.shape[0] is None for output in model.outputs)
