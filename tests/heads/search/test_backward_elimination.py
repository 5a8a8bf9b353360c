from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from featurestore import extract_features, inspect_store, read_features
from featurestore.extraction.embedding import embed_sample
from featurestore.extraction.loading import LoadedBackbones
from heads import Settings
from heads.fused import fit
from heads.fused.pipelines import backbone_selection
from heads.report.sentences import describe_sweep
from heads.search import subsamples
from tests.heads.search.fake_extraction import FakeExtraction
from tests.heads.synthetic_features import make_blobs
from tests.samples import write_colour_dataset
from tests.tiny import make_tiny_resnet

Y = np.arange(6000) % 4


def run_elimination(arrays, costs, labels=Y, cached=(), **settings):
    """Return the kept and dropped backbones, and the image indices of each round."""
    run = FakeExtraction(arrays, labels, dict.fromkeys(costs), named=costs, cached=cached, costs_ms=costs)
    kept_backbones = sorted(run.select_backbones(**settings))
    rounds = [sample.indices for sample in run.samples]
    return SimpleNamespace(kept=kept_backbones, dropped=list(run.selection.dropped)), rounds


def test_uninformative_backbones_are_dropped_and_their_scores_recorded():
    arrays = {
        "good": make_blobs(Y, separation=1),
        "poor": make_blobs(Y, separation=0.1, seed=1),
        "noise": make_blobs(Y, separation=0, seed=2),
    }
    result, rounds = run_elimination(arrays, {"good": 10, "poor": 50, "noise": 90})
    assert (result.kept, [record.backbone for record in result.dropped]) == (["good"], ["noise", "poor"])
    assert [len(indices) for indices in rounds] == [300]
    assert result.dropped[0].alone.accuracy < 0.4
    assert result.dropped[0].without.accuracy > 0.97


def test_cheaper_of_two_identical_backbones_is_kept():
    x = make_blobs(Y, separation=0.3)
    assert run_elimination({"cheap": x, "costly": x}, {"cheap": 20, "costly": 90})[0].kept == ["cheap"]


@pytest.mark.slow
def test_complementary_backbones_are_all_kept():
    arrays = {"high": make_blobs(Y // 2, separation=0.4), "low": make_blobs(Y % 2, separation=0.4, seed=1)}
    result, rounds = run_elimination(arrays, {"high": 20, "low": 200})
    assert (result.kept, result.dropped) == (["high", "low"], [])
    assert [len(indices) for indices in rounds] == [300, 600, 1200, 2400]
    assert rounds[-1][:300] == rounds[0]


@pytest.mark.slow
def test_subsamples_are_stratified_and_include_the_rarest_class():
    y = np.repeat([0, 1, 2], [4000, 1995, 5])
    _, (first, *_) = run_elimination({"a": make_blobs(y), "b": make_blobs(y, seed=1)}, {"a": 50, "b": 50}, y)
    assert Counter(y[first]) == {0: pytest.approx(197, abs=3), 1: pytest.approx(99, abs=3), 2: 4}


@pytest.mark.slow
def test_backbone_is_kept_if_cached_or_the_only_one_within_the_latency_budget():
    arrays = {"good": make_blobs(Y, separation=1), "poor": make_blobs(Y, separation=0.1, seed=1)}
    costs = {"good": 90, "poor": 10}
    assert run_elimination(arrays, costs)[0].kept == ["good"]
    assert run_elimination(arrays, costs, cached=["poor"])[0].kept == ["good", "poor"]
    assert "poor" in run_elimination(arrays, costs, latency_budget=20)[0].kept


def test_small_dataset_skips_backward_elimination():
    result, rounds = run_elimination(
        {"a": make_blobs(Y[:400]), "b": make_blobs(Y[:400])}, {"a": 50, "b": 50}, Y[:400]
    )
    assert (result.kept, rounds) == (["a", "b"], [])


@pytest.mark.slow
def test_fit_drops_a_backbone_without_test_images_and_keeps_its_embeddings(store, tmp_path, monkeypatch):
    data = write_colour_dataset(tmp_path / "data", 40)
    sampled_images = []
    backbone_pair = [
        make_tiny_resnet(tmp_path, "cheap", 32),
        make_tiny_resnet(tmp_path, "costly", 32, seed=1),
    ]
    monkeypatch.setattr(subsamples, "_MIN_SUBSAMPLE_SIZE", 60)
    monkeypatch.setattr(LoadedBackbones, "get_costs_ms", lambda _: {"cheap": 50, "costly": 90})

    def record_sample(loaded, images, backbones):
        sampled_images.extend(images)
        return embed_sample(loaded, images, backbones)

    monkeypatch.setattr(backbone_selection, "embed_sample", record_sample)
    result = fit(
        data,
        store,
        backbone_pair,
        tmp_path / "model",
        test_share=0.1,
        settings=Settings(head="ridge", tolerance=2),
    )
    assert (result.extraction.computed, result.sweep.winner.name) == ({"cheap": 120}, "cheap")
    assert "dropped costly after 60 images" in " ".join(describe_sweep(result.sweep))
    assert len(sampled_images) == 60
    assert set(sampled_images) < {image for image in read_features(store).photos if image.split != "test"}
    assert [(entry.backbone, entry.state) for entry in inspect_store(store).caches] == [("cheap", "ready")]
    assert extract_features(data, store, backbone_pair).computed == {"cheap": 0, "costly": 60}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected_kept", "expected_dropped"),
    [
        ("flowers", {"dinov2-small"}, {"inception-resnet-v2", "resnet50"}),
        ("dogs", {"inception-resnet-v2"}, set()),
    ],
)
def test_best_backbone_is_kept_on_real_features(name, expected_kept, expected_dropped, shared):
    features = read_features(shared / "data/features" / name)
    indices = [i for i, image in enumerate(features.photos) if image.split != "test"][::-1]
    costs = {"efficientnet-b0": 10, "resnet50": 50, "dinov2-small": 80, "inception-resnet-v2": 150}
    arrays = {backbone: x[indices] for backbone, x in features.arrays.items()}
    result, _ = run_elimination(arrays, costs, [features.photos[index].label for index in indices])
    assert expected_kept <= set(result.kept)
    assert expected_dropped.isdisjoint(result.kept)
