import csv
from dataclasses import replace

import numpy as np
import pytest

from featurestore import CocktailError, read_features
from featurestore.base.errors import CorruptFileError, SearchError, StoreError
from featurestore.base.progress import SILENT
from heads import Settings, load_sweep, search_heads
from heads.models.training_set import make_training_set
from heads.report.documents import serialise_sweep
from heads.report.sentences import describe_recommendation, describe_sweep
from heads.search import fitting
from heads.search.folds import select_folds
from heads.search.settings import HEAD_KINDS
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import (
    SPLITS,
    Y,
    make_bit_features,
    make_blobs,
    make_examples,
    make_features,
    write_store,
)
from tests.samples import flip_byte

RIDGE = Settings(head="ridge")
COSTS = {"high": 30, "low": 20, "noise": 10}
SMALL_VALIDATION_SPLITS = np.repeat(["train", "valid", "test"], [1400, 100, 300])


def run_search(features, progress=SILENT, **settings):
    return run_sweep(features, Settings(**{"hidden": ((32,),)} | settings), progress)


@pytest.mark.slow
@pytest.mark.parametrize("splits", [SPLITS, SMALL_VALIDATION_SPLITS], ids=["validation", "cross-validation"])
@pytest.mark.parametrize("head", HEAD_KINDS)
def test_every_head_kind_selects_the_complementary_pair_and_reproduces_its_test_score(head, splits, store):
    features = make_bit_features(splits=splits)
    sweep = search_heads(write_store(store, features), settings=Settings(head=head, hidden=((32,),)))
    assert len({c.backbones for c in sweep.combinations}) == 7
    assert sweep.winner == sweep.combinations[0]
    assert {"high", "low"} <= set(sweep.winner.backbones)
    assert sweep.test.accuracy > 0.9
    assert all(c.measurably_worse for c in sweep.combinations[2:])
    assert not sweep.winner.measurably_worse
    assert head in ("auto", sweep.winner.kind)
    assert bool(sweep.diagnostics.best_dense) != (head in ("ridge", "linear"))
    assert {c.backbone for c in sweep.diagnostics.contributions if c.gain.mean > 0.3} == {"high", "low"}
    assert (sweep.diagnostics.folds, sweep.winner.valid.total) == (
        (0, 500) if splits is SPLITS else (5, 1500)
    )

    saved = load_sweep(store)
    assert serialise_sweep(saved) == serialise_sweep(sweep)
    assert saved.settings == sweep.settings
    assert saved.diagnostics == sweep.diagnostics
    is_correct = saved.head.probabilities(features.arrays).argmax(axis=1) == Y
    assert (
        is_correct[splits == "test"].mean()
        == saved.test.accuracy
        == saved.test_predictions.sample_scores.mean()
    )
    assert saved.valid_predictions.sample_scores.mean() == saved.winner.valid.accuracy


@pytest.mark.parametrize("head", HEAD_KINDS[1:])
def test_head_without_refit_reproduces_the_validation_predictions(head):
    sweep = run_search(make_bit_features(), head=head, refit=False)
    probabilities = sweep.head.probabilities(make_bit_features().arrays)[SPLITS == "valid"]
    np.testing.assert_allclose(probabilities, sweep.valid_predictions.probabilities, atol=1e-4)


@pytest.mark.slow
def test_refit_trains_on_the_validation_split_and_is_recalibrated(monkeypatch):
    y = np.arange(9000) % 30
    splits = np.repeat(["train", "valid", "test"], [150, 600, 8250])
    features = make_features({"a": make_blobs(y, 200, 0.25)}, y, splits)
    without_refit, with_refit = (run_search(features, refit=refit) for refit in (False, True))
    assert with_refit.test.accuracy > without_refit.test.accuracy + 0.15
    monkeypatch.setattr(fitting, "_MAX_HELD_OUT_FRACTION", 1)
    errors = [
        sweep.test_predictions.evaluation.calibration_error for sweep in (with_refit, run_search(features))
    ]
    assert errors[0] < min(0.06, errors[1] / 2)


@pytest.mark.slow
@pytest.mark.parametrize("splits", [SPLITS, SMALL_VALIDATION_SPLITS], ids=["validation", "cross-validation"])
def test_selection_is_independent_of_the_test_split_and_of_sample_order(splits, tmp_path):
    scrambled = make_bit_features(
        np.where(splits == "test", np.random.default_rng(1).integers(0, 6, len(Y)), Y), splits
    )
    scrambled.arrays["high"][splits == "test"] += 9
    settings = Settings(hidden=((32,),))
    plain = search_heads(write_store(tmp_path / "a", make_bit_features(Y, splits)), settings=settings)
    other = search_heads(write_store(tmp_path / "b", scrambled, slice(None, None, -1)), settings=settings)
    assert (other.combinations, other.diagnostics) == (plain.combinations, plain.diagnostics)
    np.testing.assert_array_equal(*(sweep.head.probabilities(scrambled.arrays) for sweep in (plain, other)))
    assert other.test.accuracy < 0.3


@pytest.mark.parametrize(("tolerance", "winner"), [(1, ("high", "low")), (60, ("low",)), (100, ("noise",))])
def test_cheaper_combination_wins_only_within_the_tolerance(tolerance, winner):
    sweep = run_search(make_bit_features(costs=COSTS), head="ridge", tolerance=tolerance)
    assert (sweep.winner.backbones, tuple(sweep.head.means), sweep.cheapest) == (winner, winner, sweep.winner)
    is_uninformative = sweep.winner.name == "noise"
    assert describe_recommendation(sweep).startswith(
        "No model is recommended" if is_uninformative else f"Use {sweep.winner.name}: "
    )


@pytest.mark.parametrize("head", HEAD_KINDS)
def test_together_keeps_an_uninformative_backbone_in_the_head(head):
    features = make_features({"a": make_blobs(Y, 8, 1), "b": make_blobs(0 * Y, 300, seed=1)}, Y, SPLITS)
    sweep = run_sweep(features, Settings(head=head, hidden=((8,),), together=True), SILENT)
    assert [c.backbones for c in sweep.combinations] == [("a", "b")] == [tuple(sweep.head.means)]


def test_latency_budget_bounds_every_combination():
    sweep = run_search(make_bit_features(costs=COSTS), head="ridge", latency_budget=29)
    assert [c.backbones for c in sweep.combinations] == [("low",), ("noise",)]
    with pytest.raises(SearchError, match=r"noise, takes 10\.0 ms"):
        run_search(make_bit_features(costs=COSTS), latency_budget=5)
    with pytest.raises(SearchError, match="needs measured costs"):
        run_search(make_bit_features(), latency_budget=5)


@pytest.mark.parametrize("head", HEAD_KINDS)
def test_exceeded_time_budget_yields_a_winner_and_is_reported(head):
    sweep = run_search(make_bit_features(splits=SMALL_VALIDATION_SPLITS), head=head, time_budget=1e-9)
    assert len(sweep.combinations) == 3
    assert all(len(trial.curve) <= 1 for trial in sweep.diagnostics.trials)
    assert any("time budget ended" in line for line in describe_sweep(sweep))
    assert sweep.test.accuracy > 0.3


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy", "log-loss"])
def test_combinations_are_ranked_by_the_metric(metric):
    field = {"accuracy": "valid_accuracy", "log-loss": "valid_log_loss"}.get(
        metric, "valid_balanced_accuracy"
    )
    rows = serialise_sweep(run_search(make_bit_features(np.minimum(Y, 2)), metric=metric))["combinations"]
    scores = [round(row[field], 8) for row in rows]
    assert scores == sorted(scores, reverse=metric != "log-loss")


@pytest.mark.slow
@pytest.mark.parametrize("head", ["auto", "dense"])
def test_balanced_accuracy_metric_improves_rare_classes(head):
    y = np.random.default_rng(0).choice(3, 6000, p=[0.9, 0.07, 0.03])
    features = make_features(
        {"a": make_blobs(y, 20, 0.35)}, y, np.repeat(["train", "valid", "test"], [2200, 700, 3100])
    )
    plain, balanced = (
        run_search(features, head=head, metric=metric) for metric in ("accuracy", "balanced-accuracy")
    )
    plain_metrics = plain.test_predictions.evaluation
    balanced_metrics = balanced.test_predictions.evaluation
    assert balanced_metrics.balanced_accuracy > plain_metrics.balanced_accuracy + 0.1
    assert plain_metrics.score.accuracy > balanced_metrics.score.accuracy
    assert "--metric balanced-accuracy" in describe_sweep(plain)[1]
    assert plain_metrics.calibration_error < 0.025


@pytest.mark.slow
def test_many_backbones_are_searched_greedily_with_a_notice(notices):
    features = make_bit_features()
    features.arrays.update({f"noise{i}": make_blobs(0 * Y, 8, seed=i + 1).astype("f4") for i in range(9)})
    sweep = run_search(features, notices, head="ridge")
    assert {"high", "low"} <= set(sweep.winner.backbones)
    assert len(sweep.combinations) < 70
    assert "searching greedily" in notices.text
    assert sweep.diagnostics.greedy


def test_folds_are_stratified_and_keep_groups_and_duplicates_together():
    y = np.append(np.arange(300) % 3, 3)
    x = make_blobs(y)
    groups = [f"g{i % 30}" if i < 90 else "" for i in range(301)]
    x[200:230] = x[101:131] + 0.01
    folds = select_folds(
        make_training_set(make_examples(make_features({"a": x}, y, ["train"] * 301, groups=groups))), seed=0
    )
    fold_by_index = {index: fold_index for fold_index, fold in enumerate(folds) for index in fold}
    assert sorted(fold_by_index) == list(range(300))
    assert all(abs(np.bincount(y[fold]) - 20).max() <= 2 for fold in folds)
    assert all(fold_by_index[i] == fold_by_index[i + 30] == fold_by_index[i + 60] for i in range(30))
    assert all(fold_by_index[200 + i] == fold_by_index[101 + i] for i in range(30))


def test_augmented_duplicates_in_the_train_split_disable_cross_validation(notices):
    y = np.arange(200) % 4
    splits = ["train"] * 1000 + ["valid"] * 100
    indices = np.append(np.arange(1000) % 100, np.arange(100, 200))
    x = make_blobs(y, 200, 0.1)[indices] + make_blobs(0 * indices, 200, 0, seed=1) / 2
    sweep = run_search(make_features({"a": x}, y[indices], splits), notices, head="ridge")
    assert "augmented duplicates" in notices.text
    assert sweep.winner.valid.total == 100


def test_custom_grid_is_used_and_every_trial_is_saved_as_csv(store):
    write_store(store, make_bit_features())
    (store / "low.h5").rename(store / "=low.h5")
    settings = Settings("dense", (np.float64(0.1),), (1e-4, 50), hidden=((16, 8),), branches=(0.5,), epochs=4)
    sweep = search_heads(store, ["=low"], settings, name="mine")
    assert load_sweep(store).settings == replace(settings, backbones=("=low",), metric="accuracy")
    assert sweep.winner.head.startswith("dense, from ridge, branches 0.5, 16x8 units, dropout 0.1, L2 ")
    trials, curves = (
        list(csv.DictReader((store / f"sweeps/mine.{name}.csv").read_text().splitlines()))
        for name in ("trials", "curves")
    )
    assert {row["backbones"] for row in trials} == {"'=low"}
    assert [row["outcome"] for row in trials[8:]] == ["dropped early", "finished"]
    assert [(row["trial"], row["epoch"]) for row in curves] == [("9", "1")] + [("10", e) for e in "1234"]


def test_sweeps_are_saved_and_loaded_by_name(store):
    search_heads(write_store(store, make_bit_features()), ["low"], RIDGE, name="a")
    assert load_sweep(store).name == "a"
    search_heads(store, ["high"], RIDGE)
    assert [load_sweep(store, name=name).winner.name for name in ("a", "latest")] == ["low", "high"]
    with pytest.raises(StoreError, match=r"no sweep named b\. It has a, latest"):
        load_sweep(store, name="b")
    with pytest.raises(StoreError, match="Invalid sweep name"):
        search_heads(store, name="../a")


def test_class_without_training_images_counts_as_errors(notices):
    sweep = run_search(
        make_bit_features(np.where((SPLITS != "train") & (Y == 3), 9, Y)), notices, head="ridge"
    )
    assert 0.65 < sweep.test.accuracy <= 0.75
    assert sweep.winner.valid.total == len(sweep.valid_predictions.images) + 125
    assert "count as errors: 9" in notices.text


@pytest.mark.slow
def test_train_split_alone_is_cross_validated_and_has_no_test_accuracy():
    winner = serialise_sweep(run_search(make_bit_features(splits=["train"] * len(Y)), head="ridge"))["winner"]
    assert winner["test_accuracy"] is None
    assert winner["valid_accuracy"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("x", [np.zeros((6, 3)), np.eye(6), np.arange(6.0)[:, None]])
def test_degenerate_features_give_finite_probabilities(x):
    sweep = run_search(
        make_features({"a": x, "b": x}, "xyxyxy", ["train"] * 3 + ["valid"] + ["test"] * 2), branches=(0, 1)
    )
    np.testing.assert_allclose(sweep.test_predictions.probabilities.sum(axis=1), [1, 1], atol=1e-5)


def test_unsearchable_inputs_raise_errors_that_name_the_cause():
    with pytest.raises(SearchError, match="no validation images"):
        run_search(make_features({"a": np.eye(2)}, "xy", ["train"] * 2))
    with pytest.raises(StoreError, match="fewer than two classes"):
        run_search(make_bit_features(0 * Y))
    with pytest.raises(CocktailError, match="Lower `rates`"):
        run_search(make_bit_features(), head="dense", optimisers=("sgd",), rates=(10,), l2s=(100,))
    with pytest.raises(CocktailError, match="Reduce `hidden`"):
        run_search(make_bit_features(), hidden=((8192,) * 4,))


def test_missing_stale_or_corrupt_sweep_is_reported(store, notices):
    with pytest.raises(StoreError, match=r"Run `search_heads\(store=\S+\)` first"):
        load_sweep(write_store(store, make_bit_features()))
    search_heads(store, settings=replace(RIDGE, refit=False))
    load_sweep(write_store(store, make_bit_features(Y[::-1])), notices)
    assert "used outdated features" in notices.text
    flip_byte(store / "sweeps/latest.npz", 0.3)
    with pytest.raises(CorruptFileError, match=r"latest\.npz is damaged"):
        load_sweep(store)


@pytest.mark.slow
def test_real_features_score_better_than_a_tuned_linear_model(shared, tmp_path):
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    (tmp_path / "b0.h5").symlink_to(shared / "data/features/flowers/efficientnet-b0.h5")
    features = read_features(tmp_path)
    y, split = np.array([(image.label, image.split) for image in features.photos]).T
    x = StandardScaler().fit_transform(features.arrays["b0"])
    is_training = split != "test"
    baseline_accuracy = max(
        LogisticRegression(C=c).fit(x[is_training], y[is_training]).score(x[~is_training], y[~is_training])
        for c in (0.01, 0.1, 1)
    )
    evaluation = search_heads(tmp_path).test_predictions.evaluation
    assert evaluation.score.accuracy > baseline_accuracy
    assert evaluation.calibration_error < evaluation.calibration_floor + 0.015


@pytest.mark.slow
@pytest.mark.parametrize("trainer", ["numpy", "keras"])
def test_warm_started_dense_heads_match_ridge_on_many_classes(trainer):
    y = np.arange(2400) % 300
    features = make_features(
        {"a": make_blobs(y, 96)}, y, np.repeat(["train", "valid", "test"], [1500, 600, 300])
    )
    ridge = run_search(features, head="ridge").winner.valid.accuracy
    warm, cold = (
        run_search(
            features, head="dense", trainer=t, warm_start=start, l2s=(0.01,), dropouts=(0.2,)
        ).winner.valid.accuracy
        for t, start in ((trainer, True), ("numpy", False))
    )
    assert warm > cold + 0.05
    assert warm > ridge - 0.01
