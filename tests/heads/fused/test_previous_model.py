import shutil

import pytest

from heads import Settings, search_heads
from heads.fused import evaluate_model, export_model, fit
from tests.samples import read_directory_files, write_colour_dataset, write_file
from tests.tiny import make_tiny_resnet


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """A store with three sweeps, whose winners differ."""
    directory = tmp_path_factory.mktemp("previous")
    data = write_colour_dataset(directory / "data", 8)
    backbones = [make_tiny_resnet(directory, "tiny", 32)]
    fit(
        data,
        directory / "store",
        backbones,
        directory / "model",
        settings=Settings(head="ridge"),
        formats=["runtime"],
    )
    for name, penalty in (("first", 0.1), ("second", 1.0), ("third", 10.0)):
        search_heads(directory / "store", settings=Settings(head="ridge", ridge_l2s=(penalty,)), name=name)
    return directory / "store"


def export_sweep(store, output_directory, name, **options):
    """Return the files of the new export, without `previous/` and `replaced/`."""
    export_model(store, output_directory, sweep=name, formats=["runtime"], **options)
    files = read_directory_files(output_directory)
    return {path: data for path, data in files.items() if not path.startswith(("previous", "replaced"))}


@pytest.mark.slow
def test_replaced_model_is_backed_up_intact_and_can_be_compared_against(store, tmp_path, notices):
    model = tmp_path / "model"
    first = export_sweep(store, model, "first", progress=notices)
    assert not (model / "previous").exists()
    assert "previous" not in notices.text
    second = export_sweep(store, model, "second", progress=notices)
    assert read_directory_files(model / "previous") == first != second
    assert f"--against {model / 'previous'}" in notices.text
    new_images = write_colour_dataset(tmp_path / "new", 4, first_seed=500)
    assert evaluate_model(model, new_images, against=model / "previous").comparison.old.total == 12
    export_sweep(store, model, "third")
    assert read_directory_files(model / "previous") == second


def test_reexporting_the_same_model_preserves_the_previous_model(store, tmp_path):
    first = export_sweep(store, tmp_path, "first")
    export_sweep(store, tmp_path, "second")
    export_sweep(store, tmp_path, "second")
    assert read_directory_files(tmp_path / "previous") == first


@pytest.mark.slow
def test_edited_file_stays_with_its_model_and_is_backed_up_when_that_is_discarded(store, tmp_path):
    export_sweep(store, tmp_path, "first")
    write_file(tmp_path / "model-card.md", b"edited")
    export_sweep(store, tmp_path, "second")
    assert (tmp_path / "previous/model-card.md").read_bytes() == b"edited"
    export_sweep(store, tmp_path, "third")
    assert list(read_directory_files(tmp_path / "replaced").values()) == [b"edited"]


@pytest.mark.parametrize("path", ["previous", "previous/labels.txt"])
def test_user_file_conflicting_with_the_previous_directory_is_backed_up(store, tmp_path, path):
    first = export_sweep(store, tmp_path, "first")
    write_file(tmp_path / path, b"the user's")
    export_sweep(store, tmp_path, "second")
    assert read_directory_files(tmp_path / "previous") == first
    assert list(read_directory_files(tmp_path / "replaced").values()) == [b"the user's"]


def test_symlink_target_named_previous_is_not_modified(store, tmp_path):
    model = tmp_path / "model"
    first = export_sweep(store, model, "first")
    (model / "previous").symlink_to(shutil.copytree(model, tmp_path / "archive"))
    export_sweep(store, model, "second")
    assert read_directory_files(tmp_path / "archive") == first
