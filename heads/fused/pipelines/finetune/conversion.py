"""Converting the parts of a partitioned network to OpenVINO, and joining them into one model."""

from typing import Any

from featurestore.base.messages import Argument
from featurestore.base.runtimes import load_openvino, use_keras_defaults
from featurestore.engines.conversion import require_tensorflow


def convert_keras_model(model: Any) -> Any:
    """Return an OpenVINO model for one image, with the current weights, inputs and outputs of `model`."""
    require_tensorflow("Converting for OpenVINO", Argument("engine", "keras"))
    import tensorflow as tf

    openvino = load_openvino()
    input_specs = [
        tf.TensorSpec((1, *x.shape[1:]), x.dtype, f"input_{index}") for index, x in enumerate(model.inputs)
    ]
    output_names = [f"output_{index}" for index in range(len(model.outputs))]
    with use_keras_defaults() as keras:

        def call_model(*inputs: Any) -> dict[str, Any]:
            return dict(zip(output_names, keras.tree.flatten(model(list(inputs))), strict=True))

        graph = tf.function(call_model, autograph=False).get_concrete_function(*input_specs)
        converted = openvino.convert_model(graph)
    # TensorFlow's variable reads become extra outputs, which are dropped here.
    return openvino.Model(
        [converted.output(name).node for name in output_names],
        [converted.input(spec.name).node for spec in input_specs],
    )


def join_models(prefix: Any, suffix: Any) -> Any:
    """Return a new OpenVINO model that feeds the outputs of `prefix` to the inputs of `suffix`."""
    prefix = prefix.clone()
    suffix = suffix.clone()
    for result, parameter in zip(prefix.get_results(), suffix.get_parameters(), strict=True):
        parameter.output(0).replace(result.input_value(0))
    return load_openvino().Model(suffix.get_results(), prefix.get_parameters())
