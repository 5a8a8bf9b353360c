"""Runtime type checks of the public API: the error names the argument and its expected type."""

import inspect
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import featurestore
import heads
from featurestore import CocktailError, Columns, Source, extract_features
from heads import Settings, compare_sweeps, fused, search_heads
from tests.tiny import A

PUBLIC_OBJECTS = [
    getattr(package, name) for package in (featurestore, heads, fused) for name in package.__all__
]
PUBLIC_FUNCTIONS = list(filter(inspect.isfunction, PUBLIC_OBJECTS))
# A value of the right type for each required parameter of those functions.
VALID_ARGUMENTS = {
    "data": "images",
    "model": "model",
    "count": 1,
    "name": "mine",
    "out": "out",
    "mean": 0.5,
    "std": 0.5,
}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: extract_features("images", backbones="resnet18"),
            "`backbones` .* 'resnet18'. .* a single value in a list",
        ),
        (lambda: extract_features(["a.jpg"]), r"`data` takes str \| Path \| Source, not the list"),
        (lambda: extract_features("images", ["resnet18"]), "`store` takes"),
        (lambda: extract_features("images", views="3"), r"`views` takes int \| None, not the str '3'\.$"),
        (lambda: extract_features("images", weights={"a": 1}), "`weights` takes"),
        (lambda: extract_features("images", progress=print), "`progress` takes Progress"),
        (lambda: search_heads(settings={"head": "ridge"}), "`settings` takes Settings"),
        (lambda: compare_sweeps("features", ["a", "b"]), "`names` takes str"),
        (lambda: fused.export_model(formats="onnx"), "`formats`"),
        (lambda: fused.Classifier(None), "`model`"),
        (lambda: fused.Tuning(epochs=2.5), "`epochs`"),
        (lambda: Settings(dropouts=0.3), r"`dropouts` takes tuple\[float, \.\.\.\], not the float"),
        (lambda: Settings(hidden=(256,)), "`hidden`"),
        (lambda: Settings(refit="false"), "`refit`"),
        (lambda: Source("images", columns={"label": "breed"}), "`columns`"),
        (lambda: Columns(label=2), "`label`"),
    ],
)
def test_type_error_names_the_argument(call, message):
    with pytest.raises(CocktailError, match=message) as caught:
        call()
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize("function", PUBLIC_FUNCTIONS, ids=lambda function: function.__name__)
def test_every_public_function_rejects_a_wrong_type_for_each_parameter(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if parameter.kind is parameter.VAR_POSITIONAL or parameter.annotation is Any:
            continue
        required_arguments = {
            other.name: VALID_ARGUMENTS[other.name]
            for other in parameters
            if other.default is other.empty and other.kind is not other.VAR_POSITIONAL
        }
        with pytest.raises(TypeError, match=f"`{parameter.name}`") as caught:
            function(**required_arguments | {parameter.name: object()})
        assert isinstance(caught.value, CocktailError)
    assert not list(tmp_path.iterdir())


def test_equivalent_types_are_accepted(engine, data, store):
    assert extract_features(data, str(store), {A}, test_share=0, forget=np.True_).images == 36
    settings = Settings("ridge", dropouts=[0.3], tolerance=1, seed=np.int64(1), ridge_l2s=(np.float32(2),))
    assert search_heads(store, np.array(["a"]), settings).winner.name == "a"


def test_python_reference_documents_every_public_name():
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    names = [name for package in (featurestore, heads, fused) for name in package.__all__]
    assert [name for name in names if not re.search(f"`{name}[`(]", page)] == []
