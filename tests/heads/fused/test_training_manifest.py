"""The training manifest of a model, and its use by `evaluate` and `finetune`."""

import json
import shutil

import numpy as np
import pytest

from featurestore import CocktailError, Source, read_features
from heads import Settings
from heads.fused import Tuning, evaluate_model, finetune, fit
from tests.samples import COLOURS, write_file
from tests.scenes import encode_duplicate, generate_scene, write_scenes
from tests.tiny import make_tiny_resnet

DIVERGENT_TUNING = Tuning(unfreeze="all", epochs=1, rate=1, schedule="constant")


@pytest.fixture(scope="module")
def fitted_model(tmp_path_factory):
    """The root directory and the sweep of a model, whose store is renamed after training.

    One excluded image is identical to an included image with a different label.
    """
    directory = tmp_path_factory.mktemp("manifest")
    data = write_scenes(directory / "data", 20)
    shutil.copy(data / "red/0_0.jpg", data / "blue/secret.jpg")
    source = Source(data, exclude=write_file(directory / "exclude.txt", b"red/1_0.jpg\nblue/secret.jpg"))
    backbone = make_tiny_resnet(directory, "tiny", 32)
    settings = Settings(head="ridge")
    sweep = fit(
        source, directory / "features", [backbone], directory / "model", test_share=0.2, settings=settings
    ).sweep
    (directory / "features").rename(directory / "moved-store")
    return directory, sweep


def test_evaluate_on_the_training_directory_reproduces_the_test_score(fitted_model):
    directory, sweep = fitted_model
    scoring = evaluate_model(directory / "model", directory / "data")
    assert (scoring.evaluation.score, scoring.seen, scoring.excluded) == (
        sweep.test,
        59 - sweep.test.total,
        2,
    )
    assert f"groups: {scoring.seen}." in " ".join(scoring.summary)


def test_model_exclusions_survive_metadata_edits_but_not_a_different_image(fitted_model, tmp_path):
    directory, _ = fitted_model
    data = shutil.copytree(directory / "data", tmp_path / "data")
    content = (data / "red/1_0.jpg").read_bytes()
    write_file(data / "red/1_0.jpg", content[:2] + b"\xff\xfe\x00\x09comment" + content[2:])
    assert evaluate_model(directory / "model", data).excluded == 2
    shutil.copy(data / "red/2_0.jpg", data / "red/1_0.jpg")
    assert evaluate_model(directory / "model", data).excluded == 1


def test_evaluate_finds_the_generated_test_split_in_the_train_directory(fitted_model, tmp_path):
    directory, sweep = fitted_model
    shutil.copytree(directory / "data", tmp_path / "train")
    seen_image = next(
        image for image in read_features(directory / "moved-store").photos if image.split == "valid"
    )
    write_file(tmp_path / "valid" / seen_image.path, (directory / "data" / seen_image.path).read_bytes())
    assert evaluate_model(directory / "model", tmp_path).evaluation.score == sweep.test


def test_evaluate_omits_near_duplicates_of_seen_images_and_groups_unseen_duplicates(fitted_model, tmp_path):
    directory, _ = fitted_model
    seen_images = [
        image for image in read_features(directory / "moved-store").photos if image.split != "test"
    ][::5]
    for index, image in enumerate(seen_images):
        seed = int(image.path.partition("/")[2].partition("_")[0])
        write_file(
            tmp_path / f"{image.label}/old{index}.jpg",
            encode_duplicate(generate_scene(seed, COLOURS[image.label]), index),
        )
    scoring = evaluate_model(directory / "model", write_scenes(tmp_path, 3, copies=4, first_seed=500))
    assert scoring.seen == len(seen_images)
    assert scoring.evaluation.score.total == 36
    assert scoring.evaluation.score.independent == 9


def test_manifest_is_small_contains_no_file_names_and_is_validated(fitted_model, tmp_path):
    directory, _ = fitted_model
    model = shutil.copytree(directory / "model", tmp_path / "model")
    with np.load(model / "seen.npz") as archive:
        content = b"".join(archive[name].tobytes() for name in archive)
    assert len(content) < 61 * 300
    assert b"secret" not in content
    assert b".jpg" not in content
    write_file(model / "seen.npz", b"junk")
    with pytest.raises(CocktailError, match=r"seen\.npz .*corrupt"):
        evaluate_model(model, directory / "data")


def test_model_card_reports_the_nested_score_and_the_ood_false_positive_interval(fitted_model):
    directory, sweep = fitted_model
    card = " ".join((directory / "model/model-card.md").read_text().split())
    assert f"nested cross-validation: {sweep.nested}" in card
    assert "about 2%" not in card
    assert "flag 0 to 8% (95% interval)" in card
    assert f"of the {sweep.test.total} test images" in card


@pytest.mark.slow
@pytest.mark.parametrize("manifest_source", ["model", "store"])
def test_finetune_preserves_splits_and_exclusions_and_reports_the_written_model(
    manifest_source, fitted_model, tmp_path
):
    directory, sweep = fitted_model
    model = shutil.copytree(directory / "model", tmp_path / "model")
    data = shutil.copytree(directory / "data", tmp_path / "data")
    store = tmp_path / "none"
    if manifest_source == "store":
        store = directory / "moved-store"
        metadata = json.loads((model / "model.json").read_text())
        metadata["files"].remove("seen.npz")
        (model / "model.json").write_text(json.dumps(metadata))
    write_scenes(data, 5, first_seed=500)
    result = finetune(model, data, tmp_path / "out", DIVERGENT_TUNING, store=store)
    new_sweep = result.export.sweep
    original_splits = {image.path: image.split for image in read_features(directory / "moved-store").photos}
    assert {image.path for image in new_sweep.test_predictions.images} & original_splits.keys() == {
        image.path for image in sweep.test_predictions.images
    }
    assert (result.trained, result.tuned, result.test_accuracy) == (False, None, new_sweep.test.accuracy)
    assert sum(result.metadata_document["photos"].values()) == 59 + 15
    scoring = evaluate_model(result.folder, data)
    assert (scoring.evaluation.score, scoring.excluded) == (new_sweep.test, 2)


@pytest.mark.slow
def test_finetune_requires_labels_if_the_model_was_trained_from_a_table(fitted_model, tmp_path):
    directory, _ = fitted_model
    data = directory / "data"
    rows = "".join(
        f"{file.relative_to(data)},{file.parent.name == 'red'}\n" for file in data.rglob("*_0.jpg")
    )
    source = Source(data, write_file(tmp_path / "t.csv", f"file,label\n{rows}".encode()))
    backbone = make_tiny_resnet(tmp_path, "tiny", 32)
    fit(source, tmp_path / "store", [backbone], tmp_path / "model", settings=Settings(head="ridge"))
    with pytest.raises(CocktailError, match="Pass `labels`"):
        finetune(tmp_path / "model", data, tmp_path / "out")
