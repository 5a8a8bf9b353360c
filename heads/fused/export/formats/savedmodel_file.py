"""The SavedModel format, `saved_model/`, for TensorFlow and TensorFlow Serving."""

from pathlib import Path
from typing import Any

from heads.fused.export.formats import FusedModel, InferenceFunction, wrap_with_lock
from heads.fused.export.network import add_ood_output

SNIPPET = """\
import tensorflow as tf

model = tf.saved_model.load("saved_model")
probabilities = model.serve(np.asarray(image)[None]).numpy()
# To get the out-of-distribution score too:
outputs = model.signatures["with_unfamiliar"](photos=np.asarray(image)[None])
unfamiliar = outputs["unfamiliar"].numpy()
"""


def write(fused: FusedModel, file: Path) -> None:
    """Write `fused` as a SavedModel. Only its `with_unfamiliar` signature has both outputs."""
    import tensorflow as tf

    def make_tf_function(body: Any) -> Any:
        input_spec = tf.TensorSpec((None, None, None, 3), tf.uint8, "photos")
        return tf.function(body, input_signature=[input_spec], autograph=False)

    model = add_ood_output(fused.model)
    root = tf.Module()
    root.weights = [weight.value for weight in model.weights]
    # The lambdas' parameter name is stored in the SavedModel.
    full_signature = make_tf_function(
        lambda photos: dict(zip(fused.output_names, model(photos), strict=True))
    )
    root.serve = make_tf_function(lambda photos: full_signature(photos)[fused.output_name])
    default_signature = make_tf_function(
        lambda photos: {fused.output_name: full_signature(photos)[fused.output_name]}
    )
    signatures = {"serving_default": default_signature, "with_unfamiliar": full_signature}
    tf.saved_model.save(root, str(file), signatures)


def load(fused: FusedModel, file: Path) -> InferenceFunction:
    """Return a function that runs the SavedModel `file` on TensorFlow."""
    import tensorflow as tf

    model = tf.saved_model.load(str(file))

    def infer(pixels: Any) -> list[Any]:
        outputs = model.signatures["with_unfamiliar"](photos=tf.constant(pixels))
        return [outputs[name] for name in fused.output_names]

    return wrap_with_lock(infer)
