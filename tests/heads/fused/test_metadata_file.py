"""Reading and writing `model.json`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from featurestore.base.errors import ModelError
from heads.fused.artifact.metadata_file import (
    read_export_inventory,
    read_model_metadata,
    write_model_metadata,
)
from heads.fused.artifact.staging import list_exported_files

RELEASED = Path(__file__).parents[2] / "released"
LATEST_MODEL = RELEASED / "v9/model"
RELEASED_MODELS = sorted(str(file.parent.relative_to(RELEASED)) for file in RELEASED.rglob("model.json"))


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(LATEST_MODEL, tmp_path / "model")


@pytest.mark.parametrize("name", RELEASED_MODELS)
def test_rewriting_released_metadata_preserves_every_value(name, tmp_path):
    directory = shutil.copytree(RELEASED / name, tmp_path / "model")
    expected = json.loads((directory / "model.json").read_bytes())
    write_model_metadata(directory, read_model_metadata(directory))
    actual = json.loads((directory / "model.json").read_bytes())
    for key in expected.keys() - {"checksum"}:
        assert actual[key] == expected[key], key


def test_rewriting_current_metadata_gives_the_same_bytes(model_directory):
    metadata = read_model_metadata(model_directory)
    write_model_metadata(model_directory, structs.replace(metadata, cost_ms=np.float64(metadata.cost_ms)))
    assert (model_directory / "model.json").read_bytes() == (LATEST_MODEL / "model.json").read_bytes()
    assert read_export_inventory(model_directory).is_metadata_unmodified


@pytest.mark.parametrize("key", ["classes", "promise", "credits", "finetuned"])
def test_corrupt_value_is_named_and_the_file_list_stays_readable(key, model_directory):
    file = model_directory / "model.json"
    document = json.loads(file.read_bytes())
    file.write_text(json.dumps(document | {key: 1}))
    with pytest.raises(ModelError, match=rf"model\.json is corrupt: .*{key}"):
        read_model_metadata(model_directory)
    assert list_exported_files(model_directory) == document["files"]
    assert not read_export_inventory(model_directory).is_metadata_unmodified
