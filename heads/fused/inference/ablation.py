"""Computes a backbone's embedding with each spatial position ablated, in little more than one forward pass.

Every backbone ends by pooling a feature map or tokens, so the model is split at its pooling nodes. The body
runs once. Only the short tail after the pooling runs for each position, on the pooled vector minus that
position's contribution. The split is found in the graph, so it works for converted, quantised and
fine-tuned models.

Networks accumulate global information in a few high-norm positions (attention sinks), such as a corner or a
patch of sky, and attention pooling attends mostly to those. They do not indicate where an object is.
Sinks therefore get a weight of zero, and all other positions get equal weights.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from featurestore.base.runtimes import load_openvino
from featurestore.engines.openvino_runner import compile_for_processor

# A sink is more than this many times as far from the mean as its neighbours. Most sinks exceed 10.
_SINK_DISTANCE_RATIO = 3
_MEAN_OP_TYPES = ("ReduceMean", "AvgPool")
_SELECTION_OP_TYPES = ("Gather", "StridedSlice", "Slice")


class NoSpatialPoolingError(ValueError):
    """The model does not end by pooling a square grid of spatial positions."""


class AblationRunner:
    """A thread-safe runner for leave-one-position-out embeddings, with `compile_for_processor`'s arguments.

    Raises:
        NoSpatialPoolingError: If `model` does not end by pooling a square grid of at least 2 × 2.
    """

    def __init__(self, model: Any, precision: str, optimise_throughput: bool) -> None:
        pooling_nodes = _find_pooling_nodes(model)
        # By index in `pooling_nodes`. A selection of the class token has no spatial input.
        self._pooling_inputs = {
            index: _get_pooling_input(node)
            for index, node in enumerate(pooling_nodes)
            if node.get_type_name() not in _SELECTION_OP_TYPES
        }
        position_counts = {values.shape[1] for values in self._pooling_inputs.values()}
        self._side = math.isqrt(max(position_counts, default=0))
        if position_counts != {self._side**2} or self._side < 2:
            raise NoSpatialPoolingError
        # The tail runs in f32, because ablating one position causes only a small change.
        self._tail = compile_for_processor(_build_tail(model.clone(), self._side**2), optimise_throughput)
        outputs = [
            model.get_result().input_value(0),
            *(node.output(0) for node in (*pooling_nodes, *self._pooling_inputs.values())),
        ]
        self._body = compile_for_processor(
            load_openvino().Model(outputs, model.get_parameters()), optimise_throughput, precision
        )

    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the embedding, `[width]`, and the embedding without each position, `[side, side, width]`."""
        embedding, *intermediates = self._body.run([image])
        pooled = [vector.ravel() for vector in intermediates[: -len(self._pooling_inputs)]]
        for index, values in zip(self._pooling_inputs, intermediates[len(pooled) :], strict=True):
            pooled[index] = pooled[index] - compute_position_contributions(values)
        return embedding, self._tail.run(pooled)[0].reshape(self._side, self._side, -1)


def compute_position_contributions(values: np.ndarray) -> np.ndarray:
    """Return how far each position shifts the mean of the others, or 0 for a sink.

    `values` and the result are `[positions, channels]`.
    """
    distances = np.linalg.norm(values - values.mean(axis=0), axis=1).reshape(math.isqrt(len(values)), -1)
    neighbourhoods = sliding_window_view(np.pad(distances, 1), (3, 3)).reshape(-1, 9)
    # The reference is the third largest distance in each 3 × 3 window: two sinks may be adjacent, and even a
    # small object affects three positions.
    is_regular = distances.ravel() <= _SINK_DISTANCE_RATIO * np.sort(neighbourhoods)[:, -3]
    return (values - values[is_regular].mean(axis=0)) * (is_regular[:, None] / np.float32(len(values) - 1))


def _is_pooling(node: Any) -> bool:
    """Return whether `node` averages positions, attends to them, or selects the class token."""
    op_type = node.get_type_name()
    output_size = math.prod(node.output(0).shape)
    if op_type == "MatMul":
        return all(map(_depends_on_input, node.input_values()))
    return (
        op_type in _MEAN_OP_TYPES + _SELECTION_OP_TYPES
        and 1 < output_size < math.prod(node.input_value(0).shape)
        and _depends_on_input(node.output(0))
    )


def _depends_on_input(tensor: Any) -> bool:
    stack = [tensor.node]
    while stack:
        node = stack.pop()
        if node.get_type_name() == "Parameter":
            return True
        stack += [x.node for x in node.input_values()]
    return False


def _find_pooling_nodes(model: Any) -> list[Any]:
    """Return the last pooling node on each path from the input to the output."""
    pooling_nodes = []
    visited_ids = set()
    stack = [model.get_result()]
    while stack:
        node = stack.pop()
        if node.get_instance_id() in visited_ids:
            continue
        visited_ids.add(node.get_instance_id())
        if node.get_type_name() == "Parameter":
            raise NoSpatialPoolingError
        if _is_pooling(node):
            pooling_nodes.append(node)
        else:
            stack += [x.node for x in node.input_values()]
    return pooling_nodes


def _get_pooling_input(node: Any) -> Any:
    """Return the values that a mean or attention `node` pools, as `[1, positions, channels]`."""
    ops = load_openvino().opset13
    op_type = node.get_type_name()
    channel_count = math.prod(node.output(0).shape)
    x = node.input_value(1 if op_type == "MatMul" else 0)
    if op_type == "MatMul":  # The values are split by attention head.
        if len(x.shape) != 4 or node.output(0).shape[2] != 1:
            raise NoSpatialPoolingError
        x = ops.transpose(x, [0, 3, 1, 2] if node.get_attributes()["transpose_b"] else [0, 2, 1, 3])
    elif op_type == "AvgPool" or 1 not in node.input_value(1).node.data % len(x.shape):  # Channels-first.
        x = ops.transpose(x, [0, *range(2, len(x.shape)), 1])
    return ops.reshape(x, [1, -1, channel_count], False)


def _build_tail(model: Any, position_count: int) -> Any:
    """Return the part of `model` after its pooling nodes, batched over positions. This modifies `model`.

    It has one `[1, positions, channels]` input per pooling node, and its output is `[1, positions, width]`.
    """
    openvino = load_openvino()
    ops = openvino.opset13
    reshape_shapes = {
        node.get_instance_id(): list(node.shape)
        for node in model.get_ops()
        if node.get_type_name() == "Reshape"
    }
    parameters = []
    for node in _find_pooling_nodes(model):
        shape = list(node.output(0).shape)
        parameter = ops.parameter([1, position_count, math.prod(shape)], np.float32)
        parameters.append(parameter)
        node.output(0).replace(ops.reshape(parameter, [position_count, *shape[1:]], False).output(0))
    tail = openvino.Model([model.get_result().input_value(0)], parameters)
    for node in tail.get_ordered_ops():
        if node.get_instance_id() in reshape_shapes and _depends_on_input(node.output(0)):
            shape = reshape_shapes[node.get_instance_id()]
            node.input(1).replace_source_output(ops.constant(np.array([-1, *shape[1:]])).output(0))
    tail.validate_nodes_and_infer_types()
    return openvino.Model([ops.unsqueeze(tail.get_result().input_value(0), 0)], parameters)
