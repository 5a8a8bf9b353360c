"""Backward compatibility with every released format. Add a directory to `released/` for each version."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from featurestore import Backbone, CocktailError, Source, extract_features, preview_data, read_features
from featurestore.base.progress import SILENT
from featurestore.engines import precision_check
from featurestore.engines.precision_check import compute_feature_error
from featurestore.store.directory import Store
from heads import Score, compare_sweeps, load_sweep
from heads.fused import Classifier, evaluate_model, export_model
from heads.fused.export.backbones import find_int8_model_directory
from heads.report.documents import serialise_sweep
from heads.sweeps.files import save_sweep
from tests.featurestore.store.test_relinking import add_comment
from tests.samples import COLOURS, encode_image, generate_png, read_cache, write_file

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def v1(tmp_path):
    return shutil.copytree(RELEASED / "v1", tmp_path / "v1")


def get_v1_extraction_options(v1):
    """Return the `extract_features` arguments that reproduce the recipe of the v1 store."""
    recipe = read_features(v1 / "store").origins["tiny"].recipe
    backbone = Backbone(
        "tiny", size=recipe.size, width=recipe.width, gmacs=0, licence="MIT", weights=recipe.weights
    )
    return {"backbones": [backbone], "weights": {"tiny": v1 / "tiny.safetensors"}}


def test_cache_and_sweep_of_format_1_load(v1, notices):
    features = read_features(v1 / "store", progress=notices)
    image = features.photos[8]
    assert (image.path, image.label, image.split) == ("red/0.png", "red", "test")
    assert features.arrays["tiny"][8, :3] == pytest.approx([0.18897174, 3.7660832, 0.47563583])
    sweep = load_sweep(v1 / "store", notices)
    assert (sweep.winner.backbones, sweep.test, notices.text) == (("tiny",), Score(3, 3), "")


def test_shards_and_splits_are_reused_and_the_sweep_exports(v1, notices):
    original_cache = read_cache(v1 / "store/tiny.h5")
    options = get_v1_extraction_options(v1)
    (v1 / "store/tiny.h5").unlink()
    assert extract_features(v1 / "data", v1 / "store", progress=notices, **options).computed == {"tiny": 0}
    assert read_cache(v1 / "store/tiny.h5") == original_cache
    assert not notices.text
    assert export_model(v1 / "store", v1 / "exported").check.agreement == 1


def test_recipe_of_format_1_reproduces_the_stored_embeddings(v1):
    extract_features(v1 / "data", v1 / "fresh", **get_v1_extraction_options(v1))
    fresh, stored = (read_features(v1 / name).arrays["tiny"] for name in ("fresh", "store"))
    np.testing.assert_allclose(fresh, stored, rtol=1e-4, atol=1e-5)


def test_model_of_format_1_predicts(v1):
    (prediction,) = Classifier(v1 / "model").predict(v1 / "data/red/0.png")
    assert (prediction.label, prediction.probability) == ("red", pytest.approx(0.85894, abs=1e-4))


def test_sweep_of_format_1_has_a_report_and_its_model_is_replaced(v1):
    assert "Use tiny" in compare_sweeps(v1 / "store").page.read_text()
    extract_features(v1 / "data", v1 / "store", **get_v1_extraction_options(v1))
    export_model(v1 / "store", v1 / "model")
    (prediction,) = Classifier(v1 / "model").predict(v1 / "data/red/0.png")
    assert prediction.probability == pytest.approx(0.85894, abs=1e-4)
    assert prediction.unfamiliar is not None


def test_sweep_of_format_2_loads(v1):
    shutil.copy(RELEASED / "v2/mine.npz", v1 / "store/sweeps")
    sweep = load_sweep(v1 / "store", name="mine")
    assert (sweep.name, sweep.diagnostics.folds, sweep.settings.branches) == ("mine", 5, (0.5,))
    probabilities = sweep.head.probabilities(read_features(v1 / "store").arrays)[8]
    assert [probabilities[2], sweep.test_predictions.probabilities[2, 2]] == pytest.approx(
        [0.89860] * 2, abs=1e-4
    )
    assert "Learning curves" in compare_sweeps(v1 / "store", "mine").page.read_text()


@pytest.mark.parametrize("engine", ["openvino", "keras"])
def test_model_of_format_2_predicts(engine):
    (prediction,) = Classifier(RELEASED / "v2/model", engine=engine).predict(RELEASED / "v1/data/red/0.png")
    assert (prediction.probability, prediction.unfamiliar_score) == pytest.approx(
        (0.89860, -0.9062), abs=1e-3
    )


@pytest.fixture
def v3(tmp_path):
    return shutil.copytree(RELEASED / "v3", tmp_path / "v3")


def test_store_of_format_2_and_the_sweep_of_format_3_load(v3, notices):
    features = read_features(v3 / "store")
    sweep = load_sweep(v3 / "store", notices)
    assert features.augmentations["tiny"][0, 1, :3] == pytest.approx([1.0022538, 3.5132668, 3.1726034])
    assert sweep.diagnostics.augmentation_count == 2
    assert sweep.int8 == ("tiny",)
    assert sweep.settings.noises == ((0.1,),)
    assert sweep.head.probabilities(features.arrays)[0, 0] == pytest.approx(0.99550, abs=1e-4)
    assert not notices.text


def test_legacy_int8_embeddings_are_recomputed_and_their_model_is_not_exportable(
    v3, v1, notices, monkeypatch
):
    monkeypatch.setattr(precision_check, "MIN_SPEEDUP", 0)
    stored = read_features(v3 / "store")
    options = {"precision": "int8", "progress": notices, **get_v1_extraction_options(v1)}
    recipe = stored.origins["tiny"].recipe
    assert recipe.quantised_model_hash
    assert not find_int8_model_directory(recipe, Store(v3 / "store"))
    assert extract_features(v3 / "data", v3 / "store", **options).computed == {"tiny": 63}
    fresh = read_features(v3 / "store")
    assert "incorrect results" in notices.text
    assert fresh.photos == stored.photos
    # A small error shows that the recipe's framing and augmentations are unchanged.
    fresh_embeddings = fresh.augmentations["tiny"].reshape(-1, 16)
    stored_embeddings = stored.augmentations["tiny"].reshape(-1, 16)
    assert compute_feature_error(fresh_embeddings, stored_embeddings) < 0.05


@pytest.mark.parametrize("engine", ["openvino", "keras"])
def test_model_of_format_3_predicts(engine):
    (prediction,) = Classifier(RELEASED / "v3/model", engine=engine).predict(RELEASED / "v3/data/red/0.png")
    assert (prediction.label, prediction.probability) == ("red", pytest.approx(0.858, abs=0.03))


def test_evaluating_a_model_of_format_3_uses_its_store_or_warns_of_a_missing_manifest(v3):
    result = evaluate_model(v3 / "model", v3 / "data", store=v3 / "store")
    assert (result.evaluation.score.total, result.seen) == (3, 24)
    result = evaluate_model(v3 / "model", v3 / "data", store=v3 / "none")
    assert result.seen is None
    assert "no training manifest" in " ".join(result.summary)


@pytest.fixture
def v4(tmp_path):
    return shutil.copytree(RELEASED / "v4", tmp_path / "v4")


def test_store_of_format_3_and_the_sweep_of_format_4_load(v4, v1, notices):
    original = read_features(v4 / "store")
    sweep = load_sweep(v4 / "store", notices)
    assert len({image.copies for image in original.photos} - {""}) == 3
    assert not notices.text
    assert sweep.nested.total == 19
    assert sweep.nested.independent < 20
    assert sweep.duplicates_checked
    (v4 / "store/state/copies.json").unlink()
    result = extract_features(v4 / "data", v4 / "store", progress=notices, **get_v1_extraction_options(v1))
    assert result.computed == {"tiny": 0}
    assert read_features(v4 / "store").photos == original.photos
    assert "--exclude" in notices.text
    assert "--test-share 0.15" in notices.text


def test_model_of_format_4_detects_training_images_and_their_duplicates(v4):
    result = evaluate_model(v4 / "model", v4 / "data")
    assert (result.evaluation.score, result.seen, result.excluded) == (load_sweep(v4 / "store").test, 19, 1)
    for image in read_features(v4 / "store").photos:
        if image.split != "test":
            mirrored = ImageOps.mirror(Image.open(v4 / "data" / image.path))
            write_file(v4 / "mirrored" / image.path, encode_image(mirrored, "JPEG"))
    with pytest.raises(CocktailError, match="seen all 19"):
        evaluate_model(v4 / "model", v4 / "mirrored")


def test_sweep_of_format_5_loads(v4):
    shutil.copy(RELEASED / "v5/mine.npz", v4 / "store/sweeps")
    sweep = load_sweep(v4 / "store", name="mine")
    assert sweep.winner.kind == "ridge"
    assert sweep.diagnostics.best_dense.kind == "dense"
    assert sweep.nested.correct == 13
    assert "Best dense head, training" in compare_sweeps(v4 / "store", "mine").page.read_text()


def test_sweep_of_format_1_serialises_to_valid_json_and_round_trips(v1):
    sweep = load_sweep(v1 / "store")
    assert json.loads(json.dumps(serialise_sweep(sweep), allow_nan=False))["winner"]["valid_log_loss"] is None
    save_sweep(sweep, Store(v1 / "store"), SILENT)
    assert serialise_sweep(load_sweep(v1 / "store")) == serialise_sweep(sweep)


def test_store_of_format_4_and_the_model_of_format_5_load(tmp_path, notices):
    v6 = shutil.copytree(RELEASED / "v6", tmp_path / "v6")
    features = read_features(v6 / "store")
    sweep = load_sweep(v6 / "store", notices)
    origin = features.origins["siglip"]
    assert features.arrays["siglip"][0, ::64] == pytest.approx([-0.583006, 0.308021, -0.026027], abs=1e-5)
    assert origin.class_prompts.texts["red"] == "a tomato"
    assert origin.class_prompts.embeddings[2, 0] == pytest.approx(-0.9355438)
    assert find_int8_model_directory(origin.recipe, Store(v6 / "store"))
    assert not notices.text
    (prediction,) = Classifier(v6 / "model").predict(v6 / "data/blue/0.png")
    head_probability = sweep.head.probabilities(features.arrays)[0, 0]
    assert [prediction.probability, head_probability] == pytest.approx([0.97333] * 2, abs=2e-3)
    assert evaluate_model(v6 / "model", v6 / "data").evaluation.score == sweep.test


@pytest.mark.parametrize("task", ["tags", "number"])
def test_store_of_format_5_and_the_sweep_and_model_of_format_6_load(task, tmp_path):
    v7 = shutil.copytree(RELEASED / "v7", tmp_path / "v7")
    features = read_features(v7 / task / "store")
    sweep = load_sweep(v7 / task / "store")
    expected = json.loads((v7 / task / "answer.json").read_text())
    (prediction,) = Classifier(v7 / task / "model").predict(v7 / "data" / features.photos[0].path)
    assert features.task == sweep.head.task.kind == task
    assert prediction.probabilities == pytest.approx(expected, abs=2e-3)
    assert sweep.head.probabilities(features.arrays)[0] == pytest.approx(expected, abs=2e-3)


def test_model_of_format_7_applies_its_abstention_threshold():
    classifier = Classifier(RELEASED / "v8/model")
    images = [generate_png(0, (128 + shift, 128, 128 - shift), (12, 12)) for shift in (40, -8)]
    accepted, abstained = classifier.predict(images)
    assert classifier.promise.min_accuracy == 0.85
    assert accepted.label == "b"
    assert (accepted.unsure, abstained.unsure) == (False, True)


def test_annotations_of_the_first_format_are_applied():
    preview = preview_data(Source(RELEASED / "v7/data", RELEASED / "v7/tags.csv"), RELEASED / "v7/tags/store")
    assert (preview.images, preview.counts["bright"]) == (23, 1)


def test_store_of_format_6_restores_saved_backbones_and_annotations(tmp_path):
    v9 = shutil.copytree(RELEASED / "v9", tmp_path / "v9")
    assert extract_features(v9 / "data", v9 / "store").computed == {"tiny": 0}
    for name in ("relabelled", "excluded"):
        add_comment(v9 / f"data/red/{name}.jpg")
    assert preview_data(v9 / "data", v9 / "store").counts == {"blue": 4, "red": 12}
    assert load_sweep(v9 / "store").settings.metric == "balanced-accuracy"


def test_model_of_format_7_with_a_primary_score_is_evaluated_in_its_metric(tmp_path):
    classifier = Classifier(RELEASED / "v9/model")
    assert "trivial baseline 50.0%" in classifier.about
    prediction = classifier.predict(RELEASED / "v9/data/red/0.png")[0]
    assert prediction.probability == pytest.approx(0.9725, abs=2e-3)
    for seed, name in enumerate(("red", "blue"), start=500):
        write_file(tmp_path / name / "new.png", generate_png(seed, COLOURS[name]))
    assert evaluate_model(classifier.directory, tmp_path).primary_score.metric == "balanced-accuracy"


def test_model_without_a_primary_score_reports_its_stored_accuracy():
    description = Classifier(RELEASED / "v8/model").about
    assert "86.7% (79.4–91.6)" in description
    assert "nested" in description
