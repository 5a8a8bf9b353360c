"""No command scores an image that the model has seen, a duplicate of one, or a member of its group."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from featurestore import CocktailError, Source
from featurestore.dataset.records import ImageRecord
from heads import Settings, audit_store
from heads.fused import evaluate_model, fit
from heads.fused.artifact import training_manifest
from heads.report.sentences import describe_sweep
from tests.samples import NoticeRecorder, generate_png, write_colour_dataset, write_file
from tests.test_cli import COCKTAIL
from tests.tiny import make_tiny_resnet


def fit_tiny_model(source, directory, **options):
    backbones = [make_tiny_resnet(directory, "tiny", 32)]
    options |= {"settings": Settings(head="ridge"), "formats": ["runtime"]}
    return fit(source, directory / "store", backbones, directory / "model", **options)


@pytest.mark.slow
def test_every_command_counts_the_same_exact_duplicates_across_splits(tmp_path):
    data = tmp_path / "data"
    write_colour_dataset(data / "train", 12)
    write_colour_dataset(data / "test", 6, first_seed=100)
    original_by_leak = {f"test/red/leak{index}.png": f"train/red/{index % 4}.png" for index in range(5)}
    for leak, original in original_by_leak.items():
        shutil.copy(data / original, data / leak)
    result = fit_tiny_model(data, tmp_path)
    audit = audit_store(tmp_path / "store")
    assert {(pair.keep.path, pair.copy.path) for pair in audit.leaks} >= original_by_leak.items()
    assert {leak.photo.path for leak in result.extraction.leaks} == set(original_by_leak)
    assert "in the training set: 5." in " ".join(describe_sweep(result.sweep))
    scoring = evaluate_model(tmp_path / "model", data)
    assert scoring.seen == 5
    assert scoring.evaluation.score == result.sweep.test
    assert result.sweep.test.total == 18

    notices = NoticeRecorder()
    fit_tiny_model(data, tmp_path, progress=notices)
    assert "moved to another split" not in notices.text


SUBJECT_COUNT = 40


def write_subjects(directory, subjects, image_indices, group_offset=0, split=""):
    """Write images whose colour identifies a subject and whose label is random. Return their rows."""
    rows = []
    for subject in subjects:
        rng = np.random.default_rng(subject)
        colour = rng.integers(40, 215, 3)
        label = rng.choice(["a", "b"])
        for index in image_indices:
            name = f"subject{subject}-{index}.png"
            write_file(directory / name, generate_png(1000 * subject + index, colour))
            rows.append(f"{name},{label},{subject + group_offset},{split}")
    return rows


def make_source(directory, rows):
    return Source(
        directory, write_file(directory / "labels.csv", "\n".join(["file,label,group,split", *rows]).encode())
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("subjects")
    data = directory / "data"
    rows = write_subjects(data, range(SUBJECT_COUNT), range(3))
    return fit_tiny_model(make_source(data, rows), directory).export.folder


@pytest.mark.slow
def test_new_images_of_training_groups_are_omitted(model, tmp_path, notices):
    rows = write_subjects(tmp_path, range(30, 55), [7, 8])
    scoring = evaluate_model(model, make_source(tmp_path, rows), progress=notices)
    assert scoring.seen == 20
    assert scoring.evaluation.score.total == 30
    assert "10 (30, 31, 32 and 7 more)" in notices.text
    assert "--new-groups" in notices.text


@pytest.mark.slow
def test_unrelated_groups_with_colliding_ids_are_scored_on_request(model, tmp_path):
    source = make_source(tmp_path, write_subjects(tmp_path, range(100, 120), [0, 1], group_offset=-100))
    with pytest.raises(CocktailError, match=r"has seen all 40.*new_groups=True"):
        evaluate_model(model, source)
    command = COCKTAIL, "evaluate", model, tmp_path, "--labels", source.labels, "--new-groups", "--json"
    document = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert document["photos"] == 40
    assert document["seen"] == 0


@pytest.mark.parametrize("new_groups", [False, True])
def test_renumbered_groups_are_matched_through_their_training_images(model, tmp_path, new_groups):
    rows = write_subjects(tmp_path, range(10), [0, 7], group_offset=500)
    rows += write_subjects(tmp_path, range(100, 120), [0], group_offset=-100)
    scoring = evaluate_model(model, make_source(tmp_path, rows), new_groups=new_groups)
    assert scoring.seen == 20
    assert scoring.evaluation.score.total == 20


def test_training_image_in_another_split_marks_its_group_as_seen(model, tmp_path):
    rows = write_subjects(tmp_path, range(10), [0], group_offset=500, split="train")
    rows += write_subjects(tmp_path, [*range(10), *range(100, 105)], [7], group_offset=500, split="test")
    scoring = evaluate_model(model, make_source(tmp_path, rows))
    assert scoring.seen == 10
    assert scoring.evaluation.score.total == 5


def test_group_hash_is_preserved_in_a_later_manifest(model):
    manifest = training_manifest.read_training_manifest(model)
    image = ImageRecord("subject3-0.png", "a", hash=manifest.entries["hash"][0].decode())
    assert manifest.has_seen_group(manifest.get_group(image))
    assert (
        training_manifest._build_entry(replace(image, group=manifest.get_group(image)), "train")[3]
        == manifest.entries["group"][0]
    )


@pytest.mark.slow
def test_group_that_spans_predefined_splits_is_not_scored(tmp_path):
    data = tmp_path / "data"
    rows = write_subjects(data, range(SUBJECT_COUNT), range(3), split="train")
    rows += write_subjects(data, range(20, 100), [7], split="test")
    source = make_source(data, rows)
    result = fit_tiny_model(source, tmp_path)
    assert result.sweep.test.total == 60
    assert len(result.extraction.leaks) == 20
    assert result.sweep.primary_score.better_than_baseline is False
    scoring = evaluate_model(tmp_path / "model", source)
    assert scoring.seen == 20
    assert scoring.evaluation.score == result.sweep.test
