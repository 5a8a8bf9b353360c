import json
import os
import subprocess
import time
from datetime import date
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from featurestore import CocktailError, extract_features, read_features
from featurestore.base.errors import BackboneError, ModelError, StoreError, WriteError
from featurestore.base.runtimes import load_keras
from heads import Settings, audit_store, compare_sweeps, search_heads
from heads.fused import Tuning, export_model, finetune, fit
from heads.fused.export import model_files
from heads.fused.export import network as build
from tests.samples import MARKUP, read_directory_files, write_colour_dataset, write_external_cache, write_file
from tests.test_cli import COCKTAIL
from tests.tiny import make_tiny_resnet


@pytest.fixture
def searched_backbone(data, store, tmp_path):
    """A tiny backbone, whose features and sweep are in `store`."""
    backbone = make_tiny_resnet(tmp_path, "small", 32)
    extract_features(data, store, [backbone])
    search_heads(store, settings=Settings(head="ridge"))
    return backbone


def test_export_records_each_check_and_contains_no_local_path(exported):
    files = read_directory_files(exported.folder)
    assert not [name for name, data in files.items() if str(exported.folder.parent).encode() in data]
    checks = json.loads(files["model.json"])["checks"]
    assert list(checks) == ["runtime", "model.keras", "saved_model", "model.onnx", "model.tflite"]
    assert all(check["agreement"] == 1 for check in checks.values())
    card = files["model-card.md"].decode()
    assert f"Created on {date.today()} with cocktail {metadata.version('cnn-cocktail')}," in card
    assert f"| `model.onnx` | {len(files['model.onnx']) / 1000:.1f} kB |" in card
    assert "| `blue` | 17 | 100.0% | 100.0% | 100.0% | 1.000 | 1.000 |" in card
    assert f"`{MARKUP}`" in card
    assert "| `model.onnx` | 5 | 100.0% |" in card


def test_results_have_short_reprs(exported):
    store = exported.folder.parent / "store"
    sweep = exported.sweep
    results = [
        exported,
        sweep.head,
        sweep.valid_predictions,
        sweep.valid_predictions.evaluation,
        read_features(store),
    ]
    assert all(len(repr(result)) < 1000 for result in (*results, audit_store(store), compare_sweeps(store)))
    assert f"large + small, accuracy: valid {sweep.winner.valid}" in repr(sweep)


@pytest.mark.slow
def test_export_replaces_the_earlier_one_atomically(searched_backbone, store, tmp_path, monkeypatch):
    load_keras()  # This process then writes `model.keras`, and not a worker that lacks the patch.
    output_directory = tmp_path / "model"
    write_file(output_directory / "notes.txt", b"mine")
    export_model(store, output_directory)
    before = read_directory_files(output_directory)

    def build_negated_model(recipes, head, ood_detector):
        return build.build_fused_model(
            recipes, structs.replace(head, weights=(-head.weights[0],)), ood_detector
        )

    with monkeypatch.context() as patch, pytest.raises(ModelError, match="was not written"):
        patch.setattr(model_files, "build_fused_model", build_negated_model)
        export_model(store, output_directory)
    assert read_directory_files(output_directory) == before

    def rename_or_interrupt(source, target, original=Path.rename):
        if source.parent.name == "new" and source.name == "runtime":
            raise KeyboardInterrupt
        return original(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_or_interrupt)
        export_model(store, output_directory, formats=["onnx"])
    assert read_directory_files(output_directory) == before

    export_model(store, output_directory, formats=["onnx"])
    names = "labels.txt model-card.md model.json model.onnx notes.txt previous runtime seen.npz"
    assert sorted(file.name for file in output_directory.iterdir()) == names.split()


@pytest.mark.slow
def test_named_sweep_is_exported(searched_backbone, store, tmp_path):
    search_heads(store, settings=Settings(head="linear"), name="mine")
    search_heads(store, settings=Settings(head="ridge"))
    assert export_model(store, tmp_path / "model", sweep="mine").sweep.winner.kind == "linear"


def test_external_model_is_not_overwritten_and_fit_fails_early(searched_backbone, data, store, tmp_path):
    write_file(tmp_path / "out/model.keras", b"mine")
    with pytest.raises(ModelError, match="not written by cocktail"):
        export_model(store, tmp_path / "out")
    with pytest.raises(WriteError, match="Cannot write to"):
        fit(data, tmp_path / "new", [searched_backbone], tmp_path / "out/model.keras/below")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("change", ["relabel", "weights"])
def test_stale_sweep_is_rejected(change, searched_backbone, data, store, tmp_path):
    if change == "relabel":
        (data / "red/0.png").rename(data / "blue/moved.png")
    extract_features(data, store, [make_tiny_resnet(tmp_path, "small", 32, seed=int(change == "weights"))])
    with pytest.raises(StoreError, match=r"stale.*search_heads\(store="):
        export_model(store, tmp_path / "model")


@pytest.mark.slow
def test_moved_images_need_extraction_but_no_new_sweep(searched_backbone, data, store, tmp_path):
    moved = data.rename(tmp_path / "moved")
    with pytest.raises(ModelError, match="no longer in"):
        export_model(store, tmp_path / "model")
    extract_features(moved, store, [searched_backbone])
    assert export_model(store, tmp_path / "model").check.agreement == 1


def test_changed_or_missing_weights_are_rejected(searched_backbone, store, tmp_path):
    make_tiny_resnet(tmp_path, "small", 32, seed=5)
    with pytest.raises(BackboneError, match="have changed"):
        export_model(store, tmp_path / "model")
    Path(searched_backbone.weights.source).unlink()
    with pytest.raises(BackboneError, match="no longer at"):
        export_model(store, tmp_path / "model")


def test_cache_without_a_recipe_is_ranked_but_not_exported(store, tmp_path):
    write_external_cache(
        store / "theirs.h5", np.eye(2)[[0, 1, 0, 1]], "pqrs", "xyxy", ["train"] * 2 + ["valid"] * 2
    )
    assert search_heads(store).winner.valid.accuracy == 1
    with pytest.raises(CocktailError, match="no recipe"):
        export_model(store, tmp_path / "model")


@pytest.mark.slow
def test_non_utf8_file_names_work_in_int8_export_and_fine_tuning(store, tmp_path):
    data = write_colour_dataset(tmp_path / "data")
    for file in list(data.rglob("*.png")):
        file.rename(file.with_name(os.fsdecode(b"th\xe9 ") + file.name))
    fit(
        data,
        store,
        [make_tiny_resnet(tmp_path, "small", 32)],
        tmp_path / "model",
        settings=Settings(head="ridge"),
    )
    assert export_model(store, tmp_path / "small", precision="int8").check.agreement == 1
    assert len(finetune(tmp_path / "model", data, tmp_path / "tuned", Tuning(epochs=1)).epochs) == 2


@pytest.mark.slow
def test_files_edited_or_added_by_the_user_are_backed_up(searched_backbone, store, tmp_path):
    output_directory = export_model(store, tmp_path / "model").folder
    user_contents = [
        write_file(output_directory / name, name.encode()).read_bytes()
        for name in ("labels.txt", "runtime/notes/a.txt")
    ]
    user_contents.append(
        write_file(
            output_directory / "model.json",
            (output_directory / "model.json").read_bytes().replace(b'"red"', b'"rot"'),
        ).read_bytes()
    )
    write_file(output_directory / ".export-killed/cocktail-export.lock", b"")
    write_file(output_directory / ".export-mine/notes.txt", b"mine")
    export_model(store, output_directory)
    assert set(user_contents) < set(read_directory_files(output_directory / "previous").values())
    assert [directory.name for directory in output_directory.glob(".export-*")] == [".export-mine"]


@pytest.mark.slow
def test_sigterm_leaves_no_staging_directory(searched_backbone, store, tmp_path):
    with subprocess.Popen([COCKTAIL, "export", "--store", store, "--out", tmp_path / "model"]) as export:
        while export.poll() is None and not list(tmp_path.glob("model/.export-*/old")):
            time.sleep(0.01)
        export.terminate()
    assert (export.returncode, list((tmp_path / "model").iterdir())) == (143, [])


@pytest.mark.slow
def test_compare_describes_the_exported_head(searched_backbone, data, store, tmp_path):
    extract_features(data, store, [searched_backbone, make_tiny_resnet(tmp_path, "other", 32, seed=3)])
    sweep = search_heads(store, settings=Settings(head="ridge"), name="mine")
    runner_up = next(row for row in sweep.combinations if row != sweep.winner)
    exported = export_model(store, tmp_path / "model", runner_up.backbones, formats=["runtime"]).sweep
    for name in ("mine", "latest"):
        report = compare_sweeps(store, name)
        assert (report.sweeps[0].winner, report.sweeps[0].exported.winner) == (sweep.winner, exported.winner)
        assert (
            f"Last exported: {runner_up.name} (ridge), accuracy {exported.nested}" in report.page.read_text()
        )
    assert export_model(store, tmp_path / "model", formats=["runtime"]).sweep.winner == sweep.winner
    assert compare_sweeps(store).sweeps[0].exported is None
