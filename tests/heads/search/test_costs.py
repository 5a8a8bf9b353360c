from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.errors import SearchError
from featurestore.base.progress import SILENT
from heads import Settings
from heads.search.costs import BackboneCost
from heads.search.model_selection import select_head
from tests.heads.synthetic_features import (
    SPLITS,
    Y,
    make_bit_features,
    make_blobs,
    make_examples,
    make_features,
)

BACKBONE_COSTS = {"high": BackboneCost(30, 100), "low": BackboneCost(20, 50), "noise": BackboneCost(10, 10)}


def run_selection(dataset, costs, **settings):
    return select_head(dataset, costs, Settings(head="ridge", **settings), SILENT)


def test_size_budget_excludes_larger_combinations():
    combinations = run_selection(
        make_examples(make_bit_features()), BACKBONE_COSTS, size_budget=120
    ).combinations
    assert sorted(round(c.megabytes) for c in combinations) == [10, 50, 60, 100, 110]
    with pytest.raises(SearchError, match=r"noise, takes 10\.0 MB"):
        run_selection(make_examples(make_bit_features()), BACKBONE_COSTS, size_budget=5)


def test_ties_are_broken_by_prior_rank_and_then_by_cost():
    identical_backbones = make_examples(
        make_features(dict.fromkeys("abc", make_blobs(Y, separation=1)), Y, SPLITS)
    )
    costs = {"a": BackboneCost(10), "b": BackboneCost(90, prior_rank=1), "c": BackboneCost(50, prior_rank=1)}
    assert run_selection(identical_backbones, costs).winner.backbones == ("c",)


@pytest.mark.parametrize(
    ("informative_blocks", "expected_offsets", "expected_cost"),
    [({0}, (0, 8), 100), ({1}, (8, 16), 75), ({0, 2}, (0, 8, 16, 24), 100)],
)
def test_heads_use_the_informative_blocks_and_inner_blocks_cost_less(
    informative_blocks, expected_offsets, expected_cost
):
    blocks = [make_blobs(Y, 8, 0.6 if block in informative_blocks else 0.0, seed=block) for block in range(3)]
    dataset = replace(
        make_examples(make_features({"a": np.hstack(blocks)}, Y, SPLITS)), block_offsets={"a": (0, 8, 16, 24)}
    )
    selection = run_selection(dataset, {"a": BackboneCost(100, 100, depths=(0.75, 1))})
    assert (selection.head.block_offsets["a"], selection.winner.cost_ms) == (expected_offsets, expected_cost)


def test_selecting_feature_blocks_does_not_report_cross_validation():
    blocks = [make_blobs(Y, 8, separation, seed=seed) for seed, separation in enumerate((0.6, 0.0))]
    features = make_features({"a": np.hstack(blocks)}, Y, SPLITS)
    selection = run_selection(
        replace(make_examples(features), block_offsets={"a": (0, 8, 16)}), {}, refit=False
    )
    assert selection.head.block_offsets["a"] == (0, 8)
    assert selection.diagnostics.folds == 0
