from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.progress import SILENT
from heads import Settings
from heads.models.tasks import MultiLabelClassification, Regression
from heads.models.training_set import make_training_set
from heads.search import model_selection, nested
from heads.search.candidate_search import CandidateSearch
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_blobs, make_examples, make_features


def make_training_features(sample_count, widths):
    y = np.arange(sample_count) % 3
    arrays = {f"width-{width}": make_blobs(y, width, separation=0.3, seed=width) for width in widths}
    return make_features(arrays, y, np.where(np.arange(sample_count) < 18, "train", "valid"))


@pytest.mark.parametrize(
    ("sample_count", "widths", "expected"),
    [(399, [512], False), (400, [512], True), (63, [64, 512], False), (64, [64, 512], True)],
)
def test_grid_is_skipped_only_below_the_sample_limit_and_every_width(sample_count, widths, expected):
    training_set = make_training_set(make_examples(make_training_features(sample_count, widths)))
    assert model_selection._should_train_grid(training_set, Settings()) == expected


@pytest.mark.parametrize("task", [MultiLabelClassification(("a", "b")), Regression.from_labels([0, 1, 2])])
def test_other_tasks_always_train_the_grid(task):
    training_set = make_training_set(make_examples(make_training_features(30, [64])))
    assert model_selection._should_train_grid(replace(training_set, task=task), Settings())


@pytest.mark.parametrize(
    "overrides",
    [
        {"head": "dense"},
        {"head": "linear"},
        {"head": "average"},
        {"dropouts": (0.3,)},
        {"hidden": ((8,),)},
        {"rates": (0.01,)},
        {"epochs": 16},
        {"warm_start": False},
        {"trainer": "keras"},
    ],
)
def test_grid_is_trained_if_any_of_its_settings_is_given(overrides):
    training_set = make_training_set(make_examples(make_training_features(30, [64])))
    assert model_selection._should_train_grid(training_set, Settings(**overrides))


def test_small_search_ensembles_ridge_heads_and_trains_no_other_kind():
    settings = Settings(seed=1, metric="log-loss", tolerance=1)
    sweep = run_sweep(make_training_features(30, [64, 96]), settings, SILENT, estimate=False)
    assert {trial.kind for trial in sweep.diagnostics.trials} == {"ridge", "average"}


@pytest.mark.parametrize(("width", "expected_search_count"), [(28, 6), (64, 0)])
def test_nested_searches_try_the_same_head_kinds_as_the_outer_search(
    width, expected_search_count, monkeypatch
):
    trained_combinations = []
    monkeypatch.setattr(
        CandidateSearch, "_train_grid", lambda _, combinations: trained_combinations.append(combinations)
    )
    # A width of 28 is below the outer search's 30 samples, and above each inner search's 24.
    examples = make_examples(make_training_features(30, [width]))
    selection = model_selection.select_head(examples, {}, Settings(), SILENT)
    assert nested.run_nested_cross_validation(examples, {}, selection, Settings(), SILENT)
    assert len(trained_combinations) == expected_search_count
