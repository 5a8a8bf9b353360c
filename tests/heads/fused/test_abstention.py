import csv
import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from scipy.special import softmax

from featurestore import CocktailError
from heads import Settings, load_sweep
from heads.fused import Classifier, evaluate_model, export_model, fit
from heads.fused.export import int8
from heads.report.trust import describe_abstention
from heads.sweeps.selective_classification import UnreachableAccuracyError, fit_abstention_threshold
from tests.samples import generate_png, read_directory_files, write_file
from tests.test_cli import COCKTAIL
from tests.tiny import make_tiny_resnet

RUNTIME_ONLY = {"formats": ["runtime"]}


@pytest.fixture(scope="module")
def selective_export(tmp_path_factory):
    """A selective classifier for two overlapping classes. `data/` and `store/` are sibling directories."""
    directory = tmp_path_factory.mktemp("abstention")
    rng = np.random.default_rng(0)
    for index in range(400):
        colour_offset = rng.normal(25 if index % 2 else -25, 22)
        write_file(
            directory / f"data/{'ab'[index % 2]}/{index}.png",
            generate_png(index, (128 + colour_offset, 128, 128 - colour_offset)),
        )
    backbones = [make_tiny_resnet(directory, "tiny", 32)]
    result = fit(
        directory / "data",
        directory / "store",
        backbones,
        directory / "model",
        settings=Settings(head="ridge"),
        precision="f32",
        min_accuracy=0.88,
        **RUNTIME_ONLY,
    )
    return result.export


@pytest.fixture(scope="module")
def fitted_store(selective_export):
    return selective_export.folder.parent / "store"


@pytest.mark.slow
def test_predict_evaluate_and_model_card_use_the_abstention_threshold(selective_export, tmp_path):
    directory = selective_export.folder.parent
    abstention = selective_export.promise
    classifier = Classifier(directory / "model")
    predictions = classifier.predict(directory / "data", sort_into=tmp_path)
    assert [p.unsure for p in predictions] == [p.probability < abstention.threshold for p in predictions]
    abstained = [p for p in predictions if p.unsure and not p.unfamiliar]
    assert 0.3 < abstention.answered < 0.95
    assert len(list((tmp_path / "unsure").iterdir())) == len(abstained) > 0
    assert classifier.describe(abstained[0]) == f"unsure (best guess: {abstained[0].label})"
    assert evaluate_model(directory / "model", directory / "data").promise == abstention
    assert f"confidence of {abstention.threshold:.1%}" in (directory / "model/model-card.md").read_text()
    command = COCKTAIL, "predict", directory / "model", abstained[0].path, "--csv"
    (row,) = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
    assert row["unsure"] == "True"


def test_threshold_is_independent_of_the_test_split(selective_export, fitted_store):
    sweep = load_sweep(fitted_store)
    perfect_predictions = structs.replace(
        sweep.test_predictions, probabilities=np.eye(2)[sweep.test_predictions.y]
    )
    abstention = fit_abstention_threshold(structs.replace(sweep, test_predictions=perfect_predictions), 0.88)
    assert abstention.threshold == selective_export.promise.threshold
    assert abstention.test_accuracy == 1


@pytest.mark.parametrize("target", [0.88, 0.999])
def test_target_contradicted_by_the_test_split_is_rejected_without_a_suggestion(fitted_store, target):
    sweep = load_sweep(fitted_store)
    inverted_predictions = structs.replace(
        sweep.test_predictions, probabilities=sweep.test_predictions.probabilities[:, ::-1]
    )
    with pytest.raises(UnreachableAccuracyError, match="contradicts") as error:
        fit_abstention_threshold(structs.replace(sweep, test_predictions=inverted_predictions), target)
    assert "min_accuracy" not in str(error.value)


def test_target_reached_by_the_majority_class_baseline_is_flagged(selective_export, fitted_store):
    sweep = load_sweep(fitted_store)
    assert "majority class" not in " ".join(describe_abstention(selective_export.promise, sweep))
    warning = describe_abstention(replace(selective_export.promise, min_accuracy=0.5), sweep)[-1]
    assert re.search(r"majority class.* 50\.0%", warning)


def add_int8_logit_noise(monkeypatch, noise):
    """Add Gaussian `noise` to the logits of each int8 file, as a stand-in for quantisation error."""
    rng = np.random.default_rng(0)
    predict = int8._predict

    def predict_with_noise(*arguments):
        probabilities = predict(*arguments)
        return softmax(np.log(probabilities) + rng.normal(0, noise, probabilities.shape), axis=1)

    monkeypatch.setattr(int8, "_predict", predict_with_noise)


@pytest.mark.slow
def test_quantisation_error_increases_the_threshold(fitted_store, tmp_path, monkeypatch):
    float_threshold = fit_abstention_threshold(load_sweep(fitted_store), 0.84).threshold
    add_int8_logit_noise(monkeypatch, noise=1)
    export = export_model(fitted_store, tmp_path, precision="int8", min_accuracy=0.84, **RUNTIME_ONLY)
    assert export.promise.threshold > float_threshold + 0.02
    assert Classifier(tmp_path).promise == export.promise
    assert f"confidence of {export.promise.threshold:.1%}" in (tmp_path / "model-card.md").read_text()


@pytest.mark.slow
def test_int8_file_below_the_target_accuracy_is_not_written(fitted_store, tmp_path, monkeypatch):
    add_int8_logit_noise(monkeypatch, noise=10)
    with pytest.raises(UnreachableAccuracyError, match="88% in int8"):
        export_model(fitted_store, tmp_path, precision="int8", min_accuracy=0.88, **RUNTIME_ONLY)
    assert not read_directory_files(tmp_path)


def test_unreachable_target_suggests_a_reachable_one_and_leaves_the_model_unchanged(
    selective_export, tmp_path
):
    directory = selective_export.folder.parent
    before = read_directory_files(directory / "model")
    with pytest.raises(CocktailError, match=r"Cannot reach .* 99\.9%") as error:
        export_model(directory / "store", directory / "model", min_accuracy=0.999, **RUNTIME_ONLY)
    suggested_accuracy = float(re.search(r"min_accuracy=(0\.\d+)", str(error.value))[1])
    assert read_directory_files(directory / "model") == before
    export = export_model(directory / "store", tmp_path, min_accuracy=suggested_accuracy, **RUNTIME_ONLY)
    assert export.promise.answered > 0


@pytest.mark.slow
def test_export_warns_when_it_removes_the_abstention_threshold(fitted_store, tmp_path, notices):
    export_model(fitted_store, tmp_path, min_accuracy=0.88, **RUNTIME_ONLY)
    export_model(fitted_store, tmp_path, progress=notices, **RUNTIME_ONLY)
    assert "--min-accuracy" in notices.text
    assert json.loads((tmp_path / "model.json").read_text())["promise"] is None
    assert Classifier(tmp_path).predict(generate_png(0))[0].unsure is None


@pytest.mark.parametrize("min_accuracy", [0, 1, 98, float("nan")])
def test_invalid_min_accuracy_is_rejected_before_data_is_read(min_accuracy, tmp_path):
    with pytest.raises(CocktailError, match=r"such as 0\.98"):
        fit(tmp_path / "absent", tmp_path / "store", out=tmp_path / "model", min_accuracy=min_accuracy)
