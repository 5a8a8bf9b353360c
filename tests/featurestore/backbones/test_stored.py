"""A recipe's stored keys and id do not depend on its Python field names."""

import json

import msgspec
import pytest

from featurestore.backbones.recipe import Recipe
from featurestore.backbones.specification import Weights

WEIGHTS = Weights("siglip", "/weights/model.safetensors", "sha256:0", (0.1, 0.2, 0.3), (0.4, 0.5, 0.6))
# Every optional key is set. The arguments are positional, so that renaming a field needs no edit here.
RECIPE = Recipe("example", WEIGHTS, 224, 24, "attention", "pad", "int8", "sha256:1", 1, (2, 3), True, 4095)
EXPECTED_DOCUMENT = {
    "backbone": "example",
    "weights": {
        "architecture": "siglip",
        "source": "/weights/model.safetensors",
        "hash": "sha256:0",
        "mean": [0.1, 0.2, 0.3],
        "std": [0.4, 0.5, 0.6],
    },
    "size": 224,
    "width": 24,
    "pooling": "attention",
    "precision": "int8",
    "quantised": "sha256:1",
    "blocks": [2, 3],
    "portable": True,
    "white": 4095,
    "decode": "upright sRGB on white, JPEG reduced to no less than 600",
    "resize": "pad, bicubic, antialiased",
}


def test_stored_keys_and_id_are_pinned():
    assert RECIPE.to_json() == json.dumps(EXPECTED_DOCUMENT)
    assert RECIPE.id == "6ec92304d16c49ef"


def test_every_stored_key_is_read():
    assert Recipe.from_json(json.dumps(EXPECTED_DOCUMENT)) == RECIPE


def test_unset_optional_keys_are_omitted():
    recipe = Recipe("example", WEIGHTS, 224, 8, "average")
    omitted_keys = EXPECTED_DOCUMENT.keys() - json.loads(recipe.to_json()).keys()
    assert omitted_keys == {"quantised", "blocks", "portable", "white"}
    assert Recipe.from_json(recipe.to_json()) == recipe


def test_value_of_wrong_type_is_rejected():
    with pytest.raises(msgspec.ValidationError, match=r"\$\.size"):
        Recipe.from_json(json.dumps(EXPECTED_DOCUMENT | {"size": "224"}))
