"""The child process of `KerasWorker`: writes, reloads and runs `model.keras` on Keras' OpenVINO backend."""

import functools
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import get_first_line
from featurestore.base.runtimes import load_keras, load_openvino
from heads.fused.export.formats import FusedModel, InferenceFunction, keras_file
from heads.fused.export.network import build_fused_model
from heads.models.head import Head
from heads.models.out_of_distribution import OutOfDistributionDetector

# Keras imports each of these if it is installed, and works without it.
_BLOCKED_PACKAGES = frozenset({"tensorflow", "jax", "torch", "sklearn", "pandas", "matplotlib", "IPython"})
# Keras requires these, but only for spectrograms and for types such as bfloat16. They triple its import time.
_DEFERRED_MODULES = "scipy.signal", "ml_dtypes"


class _ImportBlocker(MetaPathFinder, Loader):
    """Fails the import of `_BLOCKED_PACKAGES`.

    Setting their `sys.modules` entries to None does not work: Keras calls TensorFlow if the key is present.
    """

    def find_spec(self, fullname: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in _BLOCKED_PACKAGES else None

    def exec_module(self, module: ModuleType) -> None:
        raise ModuleNotFoundError(f"{module.__name__} is blocked in this process", name=module.__name__)


def _defer_import(name: str) -> None:
    """Import the module `name` on first use. `LazyLoader` would do so at the next `import` statement."""
    placeholder = ModuleType(name)

    def import_attribute(attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        if sys.modules.get(name) is placeholder:
            del sys.modules[name]
        return getattr(importlib.import_module(name), attribute)

    vars(placeholder)["__getattr__"] = import_attribute
    sys.modules.setdefault(name, placeholder)


@functools.cache
def _import_keras() -> None:
    """Import Keras with its OpenVINO backend, and with no other framework."""
    os.environ["KERAS_BACKEND"] = "openvino"
    sys.meta_path.insert(0, _ImportBlocker())
    for name in _DEFERRED_MODULES:
        _defer_import(name)
    load_openvino()  # Keras would import it with telemetry.
    load_keras()
    gc.freeze()


class _KerasSession:
    """The models that the process keeps between requests."""

    _infer: InferenceFunction

    def __init__(self) -> None:
        self._networks: dict[Recipe, Any] = {}

    def build_backbones(self, recipes: Sequence[Recipe]) -> None:
        """Build the networks of `recipes` that are missing, and release all others."""
        _import_keras()
        f32_recipes = [recipe.f32_recipe for recipe in recipes]
        self._networks = {
            recipe: self._networks[recipe] for recipe in f32_recipes if recipe in self._networks
        }
        gc.collect()  # Keras' layers have reference cycles.
        for recipe in f32_recipes:
            if recipe not in self._networks:
                self._networks[recipe] = build_network(recipe)

    def write_model(
        self, file: Path, recipes: Sequence[Recipe], head: Head, ood_detector: OutOfDistributionDetector
    ) -> None:
        """Write the fused model to `file`, and reload it for `infer`."""
        self.build_backbones(recipes)
        model = build_fused_model(recipes, head, ood_detector, self._networks)
        keras_file.write(FusedModel(model, recipes), file)
        del model
        self._networks.clear()
        gc.collect()
        self._infer = keras_file.load(FusedModel(None, recipes), file)

    def infer(self, pixels: np.ndarray) -> Sequence[Any]:
        """Return the outputs of the reloaded model for uint8 `[1, H, W, 3]`."""
        return self._infer(pixels)


_session = _KerasSession()


def handle_request(request: tuple[str, Sequence[object]]) -> tuple[Any, str | None]:
    """Call a method of this process's session, given its name and arguments.

    Returns:
        The result, and the description of an error or None.
    """
    gc.disable()  # The session collects garbage when it releases a model.
    method_name, arguments = request
    try:
        return getattr(_session, method_name)(*arguments), None
    except Exception as error:
        return None, f"{type(error).__name__}: {get_first_line(error)}"
