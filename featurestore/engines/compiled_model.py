"""Runs models on a CPU with OpenVINO, with one stream per core and one image per stream."""

import functools
import queue
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from featurestore.base.cores import count_usable_cores
from featurestore.base.runtimes import load_openvino

# Streams are idle while the last image of a batch finishes. At this size, that is about 3% of the time.
_IMAGES_PER_STREAM = 16
_MAX_BATCH_SIZE = 512  # Limits the decoded images in memory on machines with many cores.


def build_compile_options(
    optimise_throughput: bool, precision: str = "f32", thread_count: int | None = None
) -> dict[str, object]:
    """Return OpenVINO's CPU options. The arguments are those of `CompiledModel`."""
    return {
        "PERFORMANCE_HINT": "THROUGHPUT" if optimise_throughput else "LATENCY",
        "INFERENCE_PRECISION_HINT": precision,  # OpenVINO's default is 16 bits.
        # OpenVINO ignores a container's CPU quota.
        "INFERENCE_NUM_THREADS": thread_count or count_usable_cores(),
        # Under a quota, every container would pin its threads to the same first few cores.
        "ENABLE_CPU_PINNING": False,
    }


class CompiledModel:
    """A thread-safe compiled model for one image, usually with uint8 `[1, size, size, 3]` inputs.

    Args:
        model: An OpenVINO model.
        optimise_throughput: If true, each core processes its own image. If false, all cores process one
            image, which minimises latency.
        precision: The precision of its floats: "f32", or a 16-bit precision that this CPU supports.
        thread_count: The maximum number of threads. Default: the number of usable cores.
    """

    def __init__(
        self, model: Any, optimise_throughput: bool, precision: str = "f32", thread_count: int | None = None
    ) -> None:
        options = build_compile_options(optimise_throughput, precision, thread_count)
        if optimise_throughput:
            model = _fold_constants(model)
        compiled = load_openvino().Core().compile_model(model, "CPU", options)
        self.concurrency: int = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self.preferred_batch_size = min(_IMAGES_PER_STREAM * self.concurrency, _MAX_BATCH_SIZE)
        self._executor = ThreadPoolExecutor(self.concurrency)
        self._idle_requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(self.concurrency):
            self._idle_requests.put(compiled.create_infer_request())
        if self.concurrency > 1:
            _initialise_bindings()

    def map(self, inputs_per_image: Iterable[Sequence[np.ndarray]]) -> Iterator[list[np.ndarray]]:
        """Call `run` on each item in parallel, and yield the results in order."""
        return self._executor.map(self.run, inputs_per_image)

    def run(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the outputs for one image, given an array per model input. No array has a batch axis."""
        request = self._idle_requests.get()
        try:
            for tensor, values in zip(request.input_tensors, inputs, strict=True):
                tensor.data[0] = values
            request.start_async()
            request.wait()
            return [tensor.data[0].copy() for tensor in request.output_tensors]
        finally:
            self._idle_requests.put(request)


@functools.cache
def _initialise_bindings() -> None:
    """Run a trivial model. OpenVINO's bindings initialise on first use, and deadlock in two threads."""
    openvino = load_openvino()
    parameter = openvino.opset13.parameter([1, 1], np.float32)
    model = openvino.Model([openvino.opset13.relu(parameter)], [parameter])
    CompiledModel(model, optimise_throughput=False, thread_count=1).run([np.zeros(1, "f4")])


def _fold_constants(model: Any) -> Any:
    """Replace constant subgraphs, such as DINOv2's position embeddings, by their values, in place.

    OpenVINO's streams share those values and race to compute them, which can corrupt every output.
    """
    openvino = load_openvino()
    constant_ids = set()
    foldable_outputs = []
    for node in model.get_ordered_ops():
        inputs = node.input_values()
        # int8 weights keep their Convert node. Without it, OpenVINO would run the layer in float.
        if node.get_type_name() == "Convert" and inputs[0].element_type == openvino.Type.i8:
            continue
        constant_inputs = [x for x in inputs if x.node.get_instance_id() in constant_ids]
        if node.get_type_name() != "Parameter" and len(constant_inputs) == len(inputs):
            constant_ids.add(node.get_instance_id())
        else:
            computed_inputs = [x for x in constant_inputs if x.node.get_input_size()]
            foldable_outputs += [x for x in computed_inputs if x not in foldable_outputs]
    if foldable_outputs:
        options = {"NUM_STREAMS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        subgraph = openvino.Model(foldable_outputs, []).clone()
        values = openvino.Core().compile_model(subgraph, "CPU", options)()
        for output, value in zip(foldable_outputs, values.to_tuple(), strict=True):
            output.replace(openvino.opset13.constant(value).output(0))
    return model
