"""Multi-label classification and regression through every pipeline stage, on a tiny backbone."""

import csv
import json
import re
import subprocess
import sys
from ast import literal_eval
from types import SimpleNamespace

import numpy as np
import pytest

from featurestore import CocktailError, Source, extract_features, read_features
from heads import Settings, compare_sweeps, load_sweep, search_heads
from heads.fused import Classifier, Tuning, evaluate_model, export_model, finetune, fit
from heads.fused.artifact.metadata import FILE_BY_FORMAT
from heads.report.documents import serialise_evaluation, serialise_sweep
from tests.heads.fused.test_serve import run_server
from tests.samples import MARKUP, generate_png, write_file
from tests.test_cli import run_cocktail
from tests.tiny import make_tiny_resnet

METRIC_KEY_BY_TASK = {"tags": "test_mean_average_precision", "number": "test_mean_absolute_error"}


@pytest.fixture(scope="module")
def dataset_and_backbone(tmp_path_factory):
    """An image's tags are its bright colour channels, and its target is exponential in its red channel."""
    directory = tmp_path_factory.mktemp("tasks")
    rng = np.random.default_rng(0)
    tables = {"tags": [("file", "red", MARKUP, "blue")], "number": [("file", "weight")]}
    for index in range(360):
        is_bright = rng.random(3) < 0.4
        colour = 60 + 110 * is_bright + rng.uniform(-25, 25, 3)
        write_file(directory / f"data/{index}.png", generate_png(index, colour, (32, 32)))
        blue_cell = int(is_bright[2]) if index % 9 else ""
        tables["tags"].append((f"{index}.png", *map(int, is_bright[:2]), blue_cell))
        tables["number"].append((f"{index}.png", f"{np.exp(colour[0] / 40):.2f}".replace(".", ",")))
    for task, rows in tables.items():
        with (directory / f"{task}.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
    return directory, make_tiny_resnet(directory, "tiny", 32)


@pytest.fixture(scope="module", params=list(METRIC_KEY_BY_TASK))
def fitted(request, dataset_and_backbone):
    directory, backbone = dataset_and_backbone
    task = request.param
    source = Source(directory / "data", directory / f"{task}.csv")
    store = directory / f"{task}-store"
    result = fit(source, store, [backbone], directory / f"{task}-model", test_share=0.25)
    return SimpleNamespace(
        task=task, source=source, store=store, model=result.export.folder, sweep=result.sweep
    )


def test_selected_head_scores_well_and_is_saved_with_its_task(fitted):
    test_score = fitted.sweep.test
    document = serialise_sweep(fitted.sweep)
    if fitted.task == "tags":
        assert test_score.value > 0.97
    else:
        assert test_score.value < 0.3 * fitted.sweep.head.task.baseline_error
    assert document["task"] == fitted.task
    assert document["winner"][METRIC_KEY_BY_TASK[fitted.task]] == test_score.value
    assert load_sweep(fitted.store).head.task == fitted.sweep.head.task == Classifier(fitted.model).task


@pytest.mark.slow
def test_changing_the_task_reuses_cached_embeddings(dataset_and_backbone, tmp_path):
    directory, backbone = dataset_and_backbone
    runs = [
        extract_features(Source(directory / "data", directory / f"{task}.csv"), tmp_path, [backbone])
        for task in METRIC_KEY_BY_TASK
    ]
    assert [(run.task, run.computed["tiny"]) for run in runs] == [("tags", 360), ("number", 0)]
    assert read_features(tmp_path).task == "number"


def test_evaluate_reproduces_the_test_score_of_the_sweep(fitted, tmp_path):
    result = evaluate_model(fitted.model, fitted.source, page=tmp_path / "page.html")
    assert result.evaluation.score.value == pytest.approx(fitted.sweep.test.value, rel=1e-3)
    expected_keys = {"f1_interval", "tags"} if fitted.task == "tags" else {"rmse_interval", "r2", "covered"}
    assert expected_keys < json.loads(json.dumps(serialise_evaluation(result.evaluation))).keys()
    with pytest.raises(CocktailError, match="requested task is class"):
        evaluate_model(fitted.model, Source(fitted.source.data, fitted.source.labels, task="class"))


@pytest.mark.slow
def test_report_shows_task_specific_metrics(fitted, page):
    page.goto(compare_sweeps(fitted.store).page.as_uri())
    text = page.inner_text("body")
    expected_texts = {"tags": ("Threshold", MARKUP), "number": ("Predicted against true", "R²")}[fitted.task]
    assert all(expected in text for expected in expected_texts)
    assert "accuracy" not in text.lower()


@pytest.mark.slow
def test_predict_prints_json_csv_and_text(fitted):
    def run_predict(*options):
        return run_cocktail(
            "predict", fitted.model, "0.png", "none.png", *options, cwd=fitted.source.data
        ).stdout

    json_record, _ = json.loads(run_predict("--json"))
    csv_row, _ = csv.DictReader(run_predict("--csv").splitlines())
    if fitted.task == "tags":
        assert csv_row["tags"].split("|") == json_record["tags"]
        assert json_record["tags"][0] in run_predict()
    else:
        assert float(csv_row["value"]) == json_record["value"]
        assert json_record["interval"][0] < json_record["value"] < json_record["interval"][1]
        assert re.search(r"0\.png +[\d.]+ \([\d.]+ to [\d.]+\)", run_predict())


@pytest.mark.slow
def test_served_page_shows_the_prediction(fitted, page):
    classifier = Classifier(fitted.model)
    image_file = fitted.source.data / "0.png"
    with run_server(fitted.model) as (port, _):
        page.goto(f"http://127.0.0.1:{port}/")
        page.set_input_files("#file", image_file)
        expected_text = classifier.describe(classifier.predict(image_file)[0])
        page.get_by_text(expected_text, exact=True).first.wait_for()


def test_classifier_features_equal_the_cached_embeddings(fitted):
    cached = read_features(fitted.store)
    files = [fitted.source.data / image.path for image in cached.photos[:3]]
    for engine in ("auto", "keras"):
        embeddings = Classifier(fitted.model, engine=engine).features(files)
        assert np.allclose(embeddings, cached.arrays["tiny"][:3], atol=1e-4)


@pytest.mark.slow
def test_every_format_passes_the_export_check_and_model_card_snippets_run(fitted, tmp_path):
    export = export_model(fitted.store, tmp_path, formats=list(FILE_BY_FORMAT))
    assert len(export.checks) == 5
    assert export.check.agreement == 1
    write_file(tmp_path / "photo.jpg", (fitted.source.data / "0.png").read_bytes())
    script = "\n".join(re.findall(r"```python\n(.*?)```", (tmp_path / "model-card.md").read_text(), re.S))
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    (prediction,) = Classifier(tmp_path).predict(tmp_path / "photo.jpg")
    snippet_outputs = [
        literal_eval(line.rpartition(" ")[0]) for line in process.stdout.splitlines() if "familiar" in line
    ]
    if fitted.task == "tags":
        assert [set(tags) for tags in snippet_outputs] == [set(prediction.tags)] * 4
    else:
        assert [output["value"] for output in snippet_outputs] == pytest.approx(
            [prediction.value] * 4, rel=0.02
        )


@pytest.mark.slow
def test_finetuning_reduces_training_loss_and_preserves_the_task(fitted, tmp_path):
    source = Source(fitted.source.data, fitted.source.labels)
    result = finetune(fitted.model, source, tmp_path, Tuning(epochs=3, rate=0.001), store=fitted.store)
    assert result.epochs[3].train_loss < result.epochs[1].train_loss
    assert result.metadata_document[METRIC_KEY_BY_TASK[fitted.task]]
    assert Classifier(tmp_path).task.kind == fitted.task


def test_single_label_metric_is_rejected(fitted):
    with pytest.raises(CocktailError, match="`metric` takes mean-"):
        search_heads(fitted.store, settings=Settings(metric="balanced-accuracy"))
