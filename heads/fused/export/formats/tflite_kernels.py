"""Embedding kernels in a TFLite model that was converted with those kernels as inputs.

TensorFlow's converter holds about 20 copies of each constant, so it is given only the kernels' shapes. This
module then does what the converter does for a constant kernel: it folds the kernel's layout changes, fuses
the multiplications and additions that follow its operator, and quantises it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools.flatbuffer_utils import get_builtin_code_from_operator_code

_Code = schema.BuiltinOperator
_ABSENT_TENSOR = -1  # The tensor index of an optional input that is omitted.
_INT8_MAX = 127
_MIN_QUANTISATION_RANGE = 1e-6  # Keeps the scale of an all-zero channel positive, as runtimes require.
# A file declares the operator version that has each feature, and the first runtime with that version.
_INT8_VERSIONS = {_Code.CONV_2D: (5, "2.4.0"), _Code.FULLY_CONNECTED: (12, "2.17.0")}
_KEEP_DIMS_VERSION = 5, "2.0.0"  # Of a fully connected operator whose output has the rank of its input.


def embed_kernels(model: Any, kernels: Mapping[int, np.ndarray], int8: bool) -> None:
    """Replace inputs of `model` with constants, in place.

    Args:
        model: A `schema.ModelT` with one subgraph.
        kernels: The float32 value of each input to replace, by tensor index. The arrays are not modified.
        int8: Whether to quantise the kernels of convolutions and fully connected operators.
    """
    editor = _ModelEditor(model, kernels)
    editor.fold_layout_operators()
    editor.replace_batch_matmuls()
    editor.embed_operator_kernels(int8)
    editor.embed_remaining_kernels()
    _remove_unused_entries(model)


class _ModelEditor:
    """The passes of `embed_kernels`. Each one leaves the model's function unchanged, but for quantisation."""

    def __init__(self, model: Any, kernels: Mapping[int, np.ndarray]) -> None:
        self._model = model
        (self._graph,) = model.subgraphs
        self._kernels = dict(kernels)
        self._graph.inputs = [index for index in self._graph.inputs if index not in kernels]

    def fold_layout_operators(self) -> None:
        """Evaluate each transposition and reshape of a kernel, and remove its operator."""
        for operator in list(self._graph.operators):
            code = self._get_code(operator)
            if code not in (_Code.TRANSPOSE, _Code.RESHAPE) or operator.inputs[0] not in self._kernels:
                continue
            argument = self._read_constant(operator.inputs[1], np.int32)
            if argument is not None:
                kernel = self._kernels[operator.inputs[0]]
                result = kernel.transpose(argument) if code == _Code.TRANSPOSE else kernel.reshape(argument)
                self._kernels[operator.outputs[0]] = result
                self._graph.operators.remove(operator)

    def replace_batch_matmuls(self) -> None:
        """Replace each product with a rank-2 kernel by a fully connected operator, which is faster."""
        for operator in self._graph.operators:
            if self._get_code(operator) != _Code.BATCH_MATMUL:
                continue
            input_index, kernel_index = operator.inputs
            kernel = self._kernels.get(kernel_index)
            if kernel is None or kernel.ndim != 2 or operator.builtinOptions.adjX:
                continue
            if not operator.builtinOptions.adjY:
                kernel = kernel.T
            new_index = self._add_tensor(self._graph.tensors[kernel_index].name, kernel.shape)
            self._kernels[new_index] = kernel
            operator.inputs = [input_index, new_index, _ABSENT_TENSOR]
            operator.builtinOptionsType = schema.BuiltinOptions.FullyConnectedOptions
            keep_dims = len(self._graph.tensors[input_index].shape) != 2
            operator.builtinOptions = schema.FullyConnectedOptionsT(keepNumDims=keep_dims)
            operator.opcodeIndex = self._declare_operator(_Code.FULLY_CONNECTED)
            if keep_dims:
                self._require_version(operator, *_KEEP_DIMS_VERSION)

    def embed_operator_kernels(self, int8: bool) -> None:
        """Give each convolution and fully connected operator its final kernel, `[out, ..., in]`."""
        consumers = defaultdict(list)
        for operator in self._graph.operators:
            for index in operator.inputs:
                consumers[index].append(operator)
        # The operators of a layer that is called several times share one stored kernel.
        embedded_indices: dict[Hashable, int] = {}
        for operator in list(self._graph.operators):
            code = self._get_code(operator)
            if code not in _INT8_VERSIONS or operator.inputs[1] not in self._kernels:
                continue
            kernel = self._kernels[operator.inputs[1]]
            name = self._graph.tensors[operator.inputs[1]].name
            scales = self._fuse_following_operators(operator, len(kernel), consumers)
            key = kernel.ctypes.data, kernel.shape, kernel.strides, scales.tobytes()
            if key not in embedded_indices:
                scaled = np.multiply(kernel, scales.reshape(-1, *[1] * (kernel.ndim - 1)), order="C")
                add_kernel = self._add_int8_constant if int8 else self._add_constant
                embedded_indices[key] = add_kernel(name, scaled)
            operator.inputs[1] = embedded_indices[key]
            if int8:
                self._require_version(operator, *_INT8_VERSIONS[code])
                if code == _Code.FULLY_CONNECTED:
                    operator.builtinOptions.asymmetricQuantizeInputs = True

    def embed_remaining_kernels(self) -> None:
        """Store as float32 constants the kernels that any other operator reads."""
        read_indices = {index for operator in self._graph.operators for index in operator.inputs}
        for index in sorted(read_indices.intersection(self._kernels)):
            self._graph.tensors[index].buffer = self._add_buffer(self._kernels[index])

    def _fuse_following_operators(
        self, operator: Any, channel_count: int, consumers: Mapping[int, list[Any]]
    ) -> np.ndarray:
        """Fuse into `operator` the per-channel arithmetic on its output, such as batch normalisation.

        Returns:
            The factors `[channel_count]` by which the caller must multiply the kernel.
        """
        scales = np.ones(channel_count, np.float32)
        bias_index = operator.inputs[2]
        has_bias = bias_index != _ABSENT_TENSOR
        bias = self._read_constant(bias_index, np.float32) if has_bias else np.zeros_like(scales)
        options = operator.builtinOptions
        while bias is not None and options.fusedActivationFunction == schema.ActivationFunctionType.NONE:
            (output_index,) = operator.outputs
            if output_index in self._graph.outputs or len(consumers[output_index]) != 1:
                break
            (consumer,) = consumers[output_index]
            operand = self._read_channel_operand(consumer, channel_count)
            if operand is None:
                break
            if self._get_code(consumer) == _Code.MUL:
                scales = scales * operand
                bias = bias * operand
            else:
                bias = bias + operand
            operator.inputs[2] = self._add_constant(self._graph.tensors[consumer.inputs[1]].name, bias)
            operator.outputs = consumer.outputs
            options.fusedActivationFunction = consumer.builtinOptions.fusedActivationFunction
            self._graph.operators.remove(consumer)
        return scales

    def _read_channel_operand(self, operator: Any, channel_count: int) -> np.ndarray | None:
        """Return the scalar or per-channel constant that `operator` adds or multiplies by, if it does."""
        if self._get_code(operator) not in (_Code.ADD, _Code.MUL):
            return None
        operand = self._read_constant(operator.inputs[1], np.float32)
        if operand is None or operand.size not in (1, channel_count):
            return None
        input_shape, operand_shape = (self._graph.tensors[index].shape or [] for index in operator.inputs)
        is_per_channel = len(operand_shape) <= len(input_shape) and set(operand_shape[:-1]) <= {1}
        return operand if is_per_channel else None

    def _get_code(self, operator: Any) -> int:
        return int(get_builtin_code_from_operator_code(self._model.operatorCodes[operator.opcodeIndex]))

    def _read_constant(self, tensor_index: int, dtype: type) -> np.ndarray | None:
        """Return the flattened value of a tensor, or None if it is not a constant of `dtype`."""
        tensor = self._graph.tensors[tensor_index]
        data = self._model.buffers[tensor.buffer].data
        if data is None or tensor.type != getattr(schema.TensorType, dtype.__name__.upper()):
            return None
        return np.frombuffer(data, dtype)

    def _add_tensor(self, name: bytes, shape: Iterable[int]) -> int:
        self._graph.tensors.append(schema.TensorT(shape=list(shape), name=name, hasRank=True))
        return len(self._graph.tensors) - 1

    def _add_buffer(self, value: np.ndarray) -> int:
        self._model.buffers.append(schema.BufferT(data=value.ravel().view(np.uint8)))
        return len(self._model.buffers) - 1

    def _add_constant(self, name: bytes, value: np.ndarray) -> int:
        index = self._add_tensor(name, value.shape)
        self._graph.tensors[index].type = getattr(schema.TensorType, value.dtype.name.upper())
        self._graph.tensors[index].buffer = self._add_buffer(value)
        return index

    def _add_int8_constant(self, name: bytes, kernel: np.ndarray) -> int:
        """Add `kernel`, quantised symmetrically with one scale for each index of its first axis."""
        ranges = np.abs(kernel).max(axis=tuple(range(1, kernel.ndim)), keepdims=True)
        scales = np.maximum(ranges, _MIN_QUANTISATION_RANGE) / _INT8_MAX
        index = self._add_constant(name, np.rint(kernel / scales).astype(np.int8))
        self._graph.tensors[index].quantization = schema.QuantizationParametersT(
            scale=scales.ravel(), zeroPoint=np.zeros(len(kernel), np.int64)
        )
        return index

    def _declare_operator(self, code: int) -> int:
        """Return the index of `code` among the model's operator codes, adding it if it is missing."""
        operator_codes = self._model.operatorCodes
        codes = [get_builtin_code_from_operator_code(operator_code) for operator_code in operator_codes]
        if code not in codes:
            codes.append(code)
            operator_codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        return codes.index(code)

    def _require_version(self, operator: Any, min_version: int, min_runtime_version: str) -> None:
        operator_code = self._model.operatorCodes[operator.opcodeIndex]
        if operator_code.version < min_version:
            operator_code.version = min_version
            _raise_runtime_version(self._model, min_runtime_version)


def _raise_runtime_version(model: Any, min_version: str) -> None:
    """Raise the `min_runtime_version` in the metadata of `model` to at least `min_version`."""
    for metadata in model.metadata:
        if metadata.name == b"min_runtime_version":
            buffer = model.buffers[metadata.buffer]
            versions = bytes(buffer.data).rstrip(b"\0").decode() or min_version, min_version
            latest = max(versions, key=lambda version: tuple(map(int, version.split("."))))
            buffer.data = np.frombuffer(latest.encode().ljust(len(buffer.data), b"\0"), np.uint8)


def _remove_unused_entries(model: Any) -> None:
    """Remove the tensors, buffers and operator codes of `model` that nothing refers to."""
    (graph,) = model.subgraphs
    owners = [graph, *graph.operators]
    used_tensors = {index for owner in owners for index in (*owner.inputs, *owner.outputs)}
    graph.tensors, tensor_indices = _select_entries(graph.tensors, used_tensors - {_ABSENT_TENSOR})
    tensor_indices[_ABSENT_TENSOR] = _ABSENT_TENSOR
    for owner in owners:
        owner.inputs = [tensor_indices[index] for index in owner.inputs]
        owner.outputs = [tensor_indices[index] for index in owner.outputs]

    buffer_owners = [*graph.tensors, *model.metadata]
    used_buffers = {0, *(owner.buffer for owner in buffer_owners)}  # The schema reserves buffer 0.
    model.buffers, buffer_indices = _select_entries(model.buffers, used_buffers)
    for owner in buffer_owners:
        owner.buffer = buffer_indices[owner.buffer]

    used_codes = {operator.opcodeIndex for operator in graph.operators}
    model.operatorCodes, code_indices = _select_entries(model.operatorCodes, used_codes)
    for operator in graph.operators:
        operator.opcodeIndex = code_indices[operator.opcodeIndex]


def _select_entries(entries: list[Any], indices: set[int]) -> tuple[list[Any], dict[int, int]]:
    """Return the `entries` at `indices`, and the new index for each old one."""
    new_indices = {index: new_index for new_index, index in enumerate(sorted(indices))}
    return [entries[index] for index in new_indices], new_indices
