from types import SimpleNamespace

import numpy as np
import pytest

from featurestore import CATALOGUE
from featurestore.backbones.catalogue import BACKBONE_PRIORITY_ORDER
from featurestore.backbones.recipe import make_recipe
from heads import Settings
from heads.search.forward_selection import ForwardSelection
from heads.search.subsamples import SubsampleEvaluator
from heads.sweeps.examples import build_examples
from tests.heads.search.fake_extraction import FakeExtraction
from tests.heads.synthetic_features import make_blobs, make_features

Y = np.arange(1600) % 4
FIRST, SECOND, THIRD, *REST = BACKBONE_PRIORITY_ORDER


def make_run(arrays, labels=Y, **options):
    """Return a fake run on the default set. Backbones that are not in `arrays` give noise."""
    noise_arrays = {
        name: make_blobs(labels, separation=0, seed=9 + index)
        for index, name in enumerate(BACKBONE_PRIORITY_ORDER)
    }
    recipes = {name: make_recipe(CATALOGUE[name]) for name in sorted(BACKBONE_PRIORITY_ORDER)}
    return FakeExtraction(noise_arrays | arrays, labels, recipes, **options)


def test_no_other_backbone_is_loaded_when_the_first_makes_no_errors():
    run = make_run({FIRST: make_blobs(Y, separation=1)})
    assert run.select_backbones() == [FIRST]
    assert list(run.completion_by_backbone) == [FIRST]
    assert run.selection.untried == list(BACKBONE_PRIORITY_ORDER[1:])


def test_informative_backbone_is_selected_and_uninformative_one_runs_only_on_a_subsample():
    run = make_run({FIRST: make_blobs(Y // 2, separation=1), THIRD: make_blobs(Y % 2, separation=1, seed=1)})
    assert run.select_backbones() == [FIRST, THIRD]
    assert max(len(sample.indices) for sample in run.samples if SECOND in sample.backbones) == 600
    assert run.selection.untried == REST


def test_forward_selection_runs_on_a_small_dataset():
    y = Y[:60]
    run = make_run(
        {FIRST: make_blobs(y // 2, separation=1), SECOND: make_blobs(y % 2, separation=1, seed=1)}, y
    )
    assert (run.select_backbones(), run.selection.untried) == ([FIRST, SECOND], [THIRD, *REST])


def test_forward_selection_stops_when_no_backbone_reduces_error():
    run = make_run({FIRST: make_blobs(Y, separation=0.35)})
    assert run.select_backbones() == [FIRST]
    assert run.selection.dropped
    assert run.selection.untried


def test_second_backbone_is_first_when_the_first_is_unavailable_or_too_large():
    arrays = {SECOND: make_blobs(Y, separation=1)}
    assert (
        make_run(arrays, unavailable=[FIRST]).select_backbones()
        == make_run(arrays).select_backbones(size_budget=200)
        == [SECOND]
    )


def test_cached_backbones_are_included_and_exhaustive_includes_all():
    arrays = {FIRST: make_blobs(Y, separation=1)}
    assert make_run(arrays, cached=[THIRD]).select_backbones() == [FIRST, THIRD]
    assert set(make_run(arrays).select_backbones(exhaustive=True)) == set(BACKBONE_PRIORITY_ORDER)


def make_selector_with_errors(image_count, error_count):
    """Return a selector whose first backbone misclassifies about `error_count` of `image_count` images."""
    y = Y[:image_count]
    apparent_labels = y.copy()
    apparent_labels[:error_count] = (y[:error_count] + 1) % 4
    features = make_features({FIRST: make_blobs(apparent_labels, separation=2)}, y, ["train"] * image_count)
    selector = ForwardSelection(y.tolist(), FIRST, {SECOND: 4.5}, Settings())
    selector.evaluate_subsample(build_examples(features))
    return selector


@pytest.mark.parametrize(("error_count", "expected"), [(10, False), (24, True)])
def test_after_a_dropped_backbone_the_next_needs_twice_as_many_errors(error_count, expected):
    selector = make_selector_with_errors(64, error_count)
    assert selector.should_evaluate_backbone(SECOND)
    selector.dropped.append(None)
    assert selector.should_evaluate_backbone(SECOND) == expected


@pytest.mark.parametrize(("image_count", "expected"), [(100, [FIRST]), (400, [FIRST, SECOND])])
def test_insignificant_gain_is_rejected_on_a_small_dataset(image_count, expected, monkeypatch):
    gain = SimpleNamespace(mean=0.03, low=-0.001, high=0.06)
    monkeypatch.setattr(SubsampleEvaluator, "compute_gain", lambda *_: gain)
    y = Y[:image_count]
    selected = make_run({FIRST: make_blobs(y // 2, separation=1)}, y).select_backbones()
    assert selected[:2] == expected


@pytest.mark.parametrize(("image_count", "expected"), [(320, False), (1600, True)])
def test_loading_cost_raises_the_required_gain_on_fewer_images(image_count, expected, monkeypatch):
    required_gain = (Settings().tolerance + (4.5 + 2) / 20) / 100  # Without loading.
    gain = SimpleNamespace(mean=required_gain + 0.001, low=required_gain + 0.001, high=1)
    monkeypatch.setattr(SubsampleEvaluator, "compute_gain", lambda *_: gain)
    y = Y[:image_count]
    selected = make_run({FIRST: make_blobs(y // 2, separation=1)}, y).select_backbones()
    assert (SECOND in selected) == expected
