"""End-to-end tests of the `cocktail` command, run as a subprocess."""

import csv
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

import cli
from cocktail_terminal.option_groups.extraction import ExtractionOptions
from cocktail_terminal.option_groups.finetuning import FinetuningOptions
from cocktail_terminal.option_groups.search import SearchOptions
from cocktail_terminal.signatures import expand_option_groups
from featurestore import CATALOGUE, DEFAULT_SET
from heads.fused import Tuning
from heads.sweeps.options import OPTION_BY_FIELD
from tests.samples import write_colour_dataset, write_file, write_images

COCKTAIL = Path(sys.executable).with_name("cocktail")
ROOT = Path(__file__).parents[1]


def run_cocktail(*arguments, cwd, status=0):
    process = subprocess.run([COCKTAIL, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert process.returncode == status, process.stderr
    return process


@pytest.fixture(scope="module")
def fit_run(tmp_path_factory, hub_reachable):
    """The working directory and the completed process of a `cocktail fit` with real weights."""
    directory = tmp_path_factory.mktemp("job")
    data = write_colour_dataset(directory / "my images")
    (data / "red").rename(data / "[red]\x1b[2J")
    write_file(data / "blue/[bold].jpg", b"")
    process = run_cocktail("fit", "my images", "--backbones", "resnet18", "--json", cwd=directory)
    return SimpleNamespace(directory=directory, process=process)


@pytest.mark.slow
def test_fit_prints_one_json_document_and_no_third_party_logs(fit_run):
    process = fit_run.process
    document = json.loads(process.stdout)
    assert document["winner"]["backbones"] == document["combinations"][0]["backbones"] == ["resnet18"]
    assert (document["winner"]["valid_accuracy"], document["winner"]["nested_accuracy"]) == (1, 1)
    assert document["winner"]["test_accuracy"] is None
    assert document["features"]["splits"]["test"] == 0
    assert process.stderr.startswith("Found 37 images of 3 classes: ")
    assert all(
        re.match(r"Found |  Labels |  No splits |Engine: |.* left$", line)
        for line in process.stderr.splitlines()
    ), process.stderr


@pytest.mark.slow
def test_features_reuses_cached_embeddings(fit_run):
    process = run_cocktail(
        "features", "my images", "--backbones", "resnet18", "--json", cwd=fit_run.directory
    )
    document = json.loads(process.stdout)
    assert (document["images"], document["computed"]) == (36, {"resnet18": 0})
    assert document["skipped"] == [{"path": "blue/[bold].jpg", "reason": "the file is empty"}]


@pytest.mark.slow
def test_compare_output_starts_with_the_output_of_heads(fit_run):
    table = run_cocktail("heads", cwd=fit_run.directory).stdout
    assert "Winner: resnet18" in table
    assert run_cocktail("compare", cwd=fit_run.directory).stdout.startswith(table)
    assert (fit_run.directory / "features/sweeps/latest.html").exists()
    assert (
        json.loads(run_cocktail("store", "--json", cwd=fit_run.directory).stdout)["caches"][0]["state"]
        == "ready"
    )


@pytest.mark.slow
def test_named_sweeps_apply_their_settings_and_audit_writes_exclusions(fit_run):
    write_file(fit_run.directory / "grid.toml", b'head = "linear"\nl2 = 0.5')
    arguments = ["heads", "--name", "a", "--config", "grid.toml", "--dropout", "0"]
    run_cocktail(*arguments, cwd=fit_run.directory)
    run_cocktail("heads", "--name", "b", "--head", "ridge", cwd=fit_run.directory)
    process = run_cocktail("compare", "a", "b", "--json", cwd=fit_run.directory)
    linear_sweep, ridge_sweep = json.loads(process.stdout)["sweeps"]
    assert linear_sweep["winner"]["head"].startswith("linear, dropout 0, L2 0.5")
    assert ridge_sweep["name"] == "b"
    audit = json.loads(run_cocktail("audit", "--out", "exclude.txt", "--json", cwd=fit_run.directory).stdout)
    assert (fit_run.directory / "exclude.txt").read_text().splitlines() == audit["exclude"]
    assert not audit["suspects"]


@pytest.mark.slow
def test_predict_prints_the_documented_keys_and_escapes_names(fit_run):
    arguments = ["predict", "model", "my images/green", "--top", "2", "--json"]
    process = run_cocktail(*arguments, cwd=fit_run.directory)
    for row in json.loads(process.stdout):
        assert row.keys() >= {"path", "label", "probability", "unfamiliar", "top"}
        assert len(row["top"]) == 2
        assert row["top"][0] == {"label": "green", "probability": row["probability"]}
    table = run_cocktail("predict", "model", "my images", cwd=fit_run.directory).stdout
    assert "[red]\\x1b[2J" in table
    assert "[bold].jpg" in table
    assert "\x1b" not in table


@pytest.mark.slow
def test_predict_prints_csv_without_importing_training_dependencies(fit_run):
    script = "import sys, cli; cli.app(standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "predict", "model", "my images/blue", "--csv"]
    process = subprocess.run(command, cwd=fit_run.directory, capture_output=True, text=True, check=True)
    assert {"tensorflow", "keras", "scipy", "h5py"}.isdisjoint(process.stderr.split())
    rows = list(csv.DictReader(process.stdout.splitlines()))
    assert [row["label"] for row in rows] == ["blue"] * 12 + [""]
    assert rows[-1]["error"] == "the file is empty"
    process = run_cocktail(
        "predict", "model", "my images/green/3.png", "--csv", "--all", cwd=fit_run.directory
    )
    header, (name, *probabilities) = csv.reader(process.stdout.splitlines())
    assert (header[0], header[-1], name) == ("id", "green", "3")
    assert float(probabilities[-1]) > 0.8
    assert header[1] == "[red]\\x1b[2J"
    assert "\x1b" not in process.stdout
    assert sum(map(float, probabilities)) == pytest.approx(1)


@pytest.mark.slow
def test_evaluate_scores_unseen_images_and_writes_a_report(fit_run):
    process = run_cocktail("evaluate", "model", "my images", cwd=fit_run.directory, status=1)
    assert "seen all 36" in process.stderr
    extended_data = shutil.copytree(fit_run.directory / "my images", fit_run.directory / "extended")
    write_colour_dataset(extended_data, 3, first_seed=500)
    shutil.rmtree(extended_data / "red")
    process = run_cocktail("evaluate", "model", extended_data, "--json", cwd=fit_run.directory)
    document = json.loads(process.stdout)
    assert document["photos"] == 6
    assert document["accuracy"] == 1
    assert len(document["skipped"]) == 1
    assert document["seen"] == 30
    assert "Confusion matrix" in (fit_run.directory / document["report"]).read_text()


@pytest.mark.slow
def test_progress_bar_on_a_tty_shows_rate_and_remaining_time(fit_run, tmp_path):
    primary_fd, secondary_fd = pty.openpty()
    command = [COCKTAIL, "features", write_colour_dataset(tmp_path / "data", 40), "--backbones", "resnet18"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=secondary_fd, env=environment
    ):
        os.close(secondary_fd)
        output = b""
        with suppress(OSError):
            while chunk := os.read(primary_fd, 4096):
                output += chunk
    os.close(primary_fd)
    assert re.search(rb"Extracting features.*\d+/120, [\d.]+/s, \d+:\d\d left", output)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("features absent", "absent does not exist. Pass the directory"),
        ("features empty", "empty contains no images. Pass a directory"),
        ("features single", "one class, 'cat'"),
        ("features two --backbones resnet", "Unknown backbone 'resnet'. Did you mean"),
        ("features two --engine tpu", "Choose from auto, openvino, keras"),
        ("features two --precision f8", "Choose from auto, f32, int8"),
        ("features two --framing zoom", "Choose from squash, crop, pad"),
        ("features two --test-share 20", "For 20%, write 0.2"),
        ("features two --views 51", "--views takes 0 to 50"),
        ("features two --backbones xception@64", "from 71 to 600"),
        ("fit two --preset three-layer", "Choose from cocktail, linear, noisy-pair"),
        ("finetune model two", "`cocktail export`"),
        ("finetune model two --unfreeze most", "--unfreeze takes 1 or more, or all"),
        ("export --precision f16", "Choose from auto, f32, int8"),
        ("fit two --labels absent.csv", "absent.csv does not exist"),
        ("heads", "`cocktail features DATA`"),
        ("heads --dropout half", "--dropout cannot be 'half'"),
        ("audit", "`cocktail features DATA`"),
        ("compare", "`cocktail features DATA`"),
        ("export", "`cocktail features DATA`"),
        ("store --prune", "`cocktail features DATA`"),
        ("export --format pickle", "Choose from keras, savedmodel, onnx, tflite"),
        ("evaluate model two", "`cocktail export`"),
        ("serve model --port 0", "`cocktail export`"),
        ("predict model two", "`cocktail export`"),
    ],
)
def test_invalid_input_prints_one_error_line_with_a_hint(arguments, message, tmp_path):
    (tmp_path / "empty").mkdir()
    write_images(tmp_path, ["single/cat/1.png", "two/cat/1.png", "two/dog/1.png"])
    process = run_cocktail(*arguments.split(), cwd=tmp_path, status=1)
    assert message in process.stderr
    assert len(process.stderr.splitlines()) == 1
    assert not process.stdout
    assert not (tmp_path / "features").exists()


@pytest.mark.slow
def test_backbones_lists_each_catalogue_entry_with_its_values(tmp_path):
    entries = json.loads(run_cocktail("backbones", "--json", cwd=tmp_path).stdout)
    assert [entry["name"] for entry in entries] == list(CATALOGUE)
    assert {entry["name"] for entry in entries if entry["default"]} == set(DEFAULT_SET)
    rows = [line.split() for line in run_cocktail("backbones", cwd=tmp_path).stdout.splitlines()]
    leading_cells = [row[:4] for row in rows]
    for entry, backbone in zip(entries, CATALOGUE.values(), strict=True):
        expected_values = [backbone.size, backbone.width, backbone.gmacs]
        assert [entry["size"], entry["width"], entry["gmacs"]] == expected_values
        assert entry["licence"] == backbone.licence
        default_marker = "*" if backbone.name in DEFAULT_SET else ""
        assert [backbone.name + default_marker, *map(str, expected_values)] in leading_cells


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "forbidden_modules"),
    [
        ("import cli", {"numpy", "featurestore"}),
        ("from cocktail_terminal.message_formatting import *; get_option_name('views')", {"scipy"}),
        ("from featurestore import *", {"heads", "tensorflow", "keras", "openvino"}),
        ("from heads.fused import *", {"tensorflow", "keras", "openvino"}),
    ],
)
def test_imports_load_no_heavy_or_higher_level_module(statement, forbidden_modules):
    command = [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"]
    assert forbidden_modules.isdisjoint(subprocess.check_output(command, text=True).split())


def test_version_matches_the_latest_changelog_entry(tmp_path):
    latest = re.search(r"## (.+)", (ROOT / "CHANGELOG.md").read_text())[1]
    assert run_cocktail("--version", cwd=tmp_path).stdout == f"cocktail {latest}\n"


@pytest.mark.parametrize("target", ["features", "fit"])
def test_make_passes_paths_with_special_characters_unchanged(target, tmp_path):
    write_file(tmp_path / "cocktail", b'#!/bin/sh\nprintf "%s\\n" "$@"\n').chmod(0o755)
    data = 'it\'s my "dogs"; $HOME `x`, 100%'
    command = [
        "make",
        "-s",
        target,
        f"BIN={tmp_path}",
        "INSTALLED=",
        f"DATA={data}",
        "STORE=a b",
        "ARGS=--json",
    ]
    output = subprocess.check_output(
        command, cwd=ROOT, text=True, env={"PATH": os.environ["PATH"], "BACKBONES": "x"}
    )
    assert output.splitlines() == [target, data, "--store", "a b", "--json"]


def get_option_defaults(command_name):
    """Return the default of each option of a command, by flag."""
    command = typer.main.get_command(cli.app).commands[command_name]
    return {parameter.opts[0]: parameter.default for parameter in command.params}


def test_fit_has_the_options_and_defaults_of_features_and_heads():
    fit_defaults = get_option_defaults("fit")
    assert get_option_defaults("features").items() <= fit_defaults.items()
    assert get_option_defaults("heads").items() <= fit_defaults.items()


def test_finetune_has_the_defaults_of_tuning():
    assert FinetuningOptions().build_tuning() == Tuning()


def test_every_setting_has_an_option():
    expected_flags = {f"--{option}" for option in OPTION_BY_FIELD.values()}
    assert expected_flags <= get_option_defaults("heads").keys()


def test_nested_option_groups_receive_the_values_of_their_flags():
    received = []

    def record_options(*, search: SearchOptions, extraction: ExtractionOptions):
        received.extend([search.build_settings(), extraction.build_kwargs()])

    app = typer.Typer()
    app.command()(expand_option_groups(record_options))
    arguments = "--preset linear --ridge-l2 2,4 --no-warm-start --views 3 --test-share 0.2 --weights a=a.h5"
    app(arguments.split(), standalone_mode=False)
    settings, kwargs = received
    assert (settings.head, settings.ridge_l2s, settings.warm_start) == ("linear", (2, 4), False)
    assert (kwargs["views"], kwargs["test_share"], kwargs["weights"]) == (3, 0.2, {"a": "a.h5"})


@pytest.mark.slow
def test_unlabelled_images_are_cached_and_the_next_command_is_suggested(fit_run, tmp_path):
    data = fit_run.directory / "my images/green"
    process = run_cocktail("features", data, "--backbones", "resnet18", cwd=tmp_path)
    assert "12 images" in process.stdout
    assert "no labels" in process.stdout
    assert "unlabelled" in run_cocktail("store", cwd=tmp_path).stdout
    assert "`cocktail features DATA`" in run_cocktail("heads", cwd=tmp_path, status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("command", ["features", "fit", "evaluate model"])
def test_dry_run_prints_the_dataset_preview_and_writes_nothing(command, tmp_path):
    write_images(tmp_path / "data", ["cat.1.png", "cat.2.png", "dog.1.png", "7.png"])
    arguments = [*command.split(), "data", "--classes-from", "name", "--dry-run", "--json"]
    process = run_cocktail(*arguments, cwd=tmp_path)
    preview = json.loads(process.stdout)
    assert (preview["counts"], preview["skipped"][0]["path"]) == ({"cat": 2, "dog": 1}, "7.png")
    assert [file.name for file in tmp_path.iterdir()] == ["data"]
