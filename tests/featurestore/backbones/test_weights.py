import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from featurestore import CATALOGUE, DEFAULT_SET, extract_features, read_features
from featurestore.backbones import weights
from featurestore.backbones.catalogue import BACKBONE_SETS
from featurestore.backbones.names import find_backbone, resolve_recipes
from featurestore.backbones.network import build_network
from featurestore.backbones.recipe import Recipe, make_recipe
from featurestore.base import digest
from featurestore.base.errors import BackboneError, WeightsUnavailableError
from featurestore.base.progress import SILENT
from featurestore.extraction import embed
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.request import resolve_request
from featurestore.store.directory import Store
from tests.samples import write_file
from tests.tiny import make_fake_backbone, make_tiny_resnet


@pytest.fixture
def tiny_backbone(tmp_path):
    return make_tiny_resnet(tmp_path, "tiny", 32)


@pytest.mark.parametrize("name", CATALOGUE)
def test_recipe_round_trips_through_json(name):
    recipe = make_recipe(CATALOGUE[name])
    assert Recipe.from_json(recipe.to_json()) == recipe


def test_recipe_ids_are_stable():
    assert make_recipe(CATALOGUE["efficientnet-b0"]).id == "6273144aea69d63f"
    base = make_recipe(CATALOGUE["dinov2-small"])
    for expected_id, recipe in {
        "e09ac048873fe1f3": base,
        "c796f68766b609e0": replace(base, framing="pad"),
        "c2340780c0b03841": replace(base, revision=0),
        "fc388f0e927c3f89": replace(base, pooling="by-shape", framing="crop"),
        "f52f2adcc0a41230": replace(base, precision="int8", quantised_model_hash="x"),
    }.items():
        assert recipe.id == expected_id
        assert Recipe.from_json(recipe.to_json()) == recipe


def test_default_set_expands_to_its_backbones():
    recipes, explicit_names = resolve_recipes(["default"], {})
    names = ["resnet152v2", "xception", "inception-resnet-v2", "efficientnet-b0"]
    names += ["siglip2-base", "convnext-tiny-22k"]
    assert ([recipe.backbone for recipe in recipes], explicit_names) == (names, set())


def test_weights_argument_adds_its_backbone(tiny_backbone, store):
    options = ExtractionOptions({"resnet18": tiny_backbone.weights.source}, "auto", "auto")
    request = resolve_request(None, options, Store(store), SILENT)
    assert [recipe.backbone for recipe in request.recipes] == [*DEFAULT_SET, "resnet18"]
    assert request.named_backbones == {"resnet18"}


def test_default_backbone_without_weights_is_skipped(
    tiny_backbone, data, store, notices, keras_host_unreachable, monkeypatch
):
    monkeypatch.setitem(CATALOGUE, "tiny", tiny_backbone)
    monkeypatch.setitem(BACKBONE_SETS, "default", ("xception", "tiny"))
    result = extract_features(data, store, progress=notices)
    assert (result.computed, list(result.unavailable)) == ({"tiny": 36}, ["xception"])
    assert "no route to host" in notices.text
    assert "--weights xception=FILE" in notices.text
    assert list(read_features(store).arrays) == ["tiny"]
    assert list(extract_features(data, store).unavailable) == ["xception"]  # The next run tries it again.


def test_explicit_backbone_without_weights_raises_before_extraction(
    tiny_backbone, data, store, keras_host_unreachable, monkeypatch
):
    monkeypatch.setattr(
        "featurestore.engines.engine.Engine.load_runner", lambda *args: pytest.fail("work began")
    )
    with pytest.raises(WeightsUnavailableError, match="xception"):
        extract_features(data, store, [tiny_backbone, "xception"])


def test_unreachable_hub_error_includes_download_url(monkeypatch):
    def raise_connection_error(*args, **kwargs):
        raise ConnectionError("offline")

    monkeypatch.setattr(weights.load_huggingface_hub(), "hf_hub_download", raise_connection_error)
    monkeypatch.setattr(weights.load_huggingface_hub(), "try_to_load_from_cache", lambda *_, **__: None)
    with pytest.raises(
        WeightsUnavailableError, match=r"offline.*huggingface.co/timm/resnet18.*'resnet18': 'FILE'"
    ):
        weights.locate_weights(make_recipe(CATALOGUE["resnet18"]))


@pytest.mark.parametrize(
    ("backbones", "files", "message"),
    [
        (["resnet-50"], {}, "Did you mean resnet50"),
        ([], {}, "No backbone was specified"),
        (["resnet18"], {"resnet18": "absent.safetensors"}, "does not exist"),
        (["resnet18"], {"xception": __file__}, "not in `backbones`"),
        (["resnet18"], {"resnet18": __file__}, "Pass a .safetensors file"),
    ],
)
def test_invalid_backbone_arguments_are_rejected(backbones, files, message):
    with pytest.raises(BackboneError, match=message):
        resolve_recipes(backbones, files)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("layer1.0.bn2.bias"), "missing tensor layer1.0.bn2.bias"),
        (lambda tensors: tensors.update(extra=np.zeros(1)), "unexpected tensor extra"),
    ],
)
def test_missing_or_unexpected_tensor_is_rejected(change, message, tiny_backbone, tmp_path):
    tensors = load_file(tiny_backbone.weights.source)
    change(tensors)
    save_file(tensors, tmp_path / "changed.safetensors")
    with pytest.raises(BackboneError, match=message):
        build_network(make_recipe(tiny_backbone, tmp_path / "changed.safetensors"))


def test_wrong_width_or_corrupt_weights_file_is_rejected(tiny_backbone, tmp_path):
    with pytest.raises(BackboneError, match="512 features, got 16"):
        build_network(make_recipe(CATALOGUE["resnet18"], Path(tiny_backbone.weights.source)))
    with pytest.raises(BackboneError, match="no valid weights"):
        build_network(make_recipe(tiny_backbone, write_file(tmp_path / "page.safetensors", b"<html>")))


def test_moved_weights_are_recorded_without_recomputation(tiny_backbone, data, store, tmp_path):
    extract_features(data, store, [tiny_backbone])
    moved = Path(tiny_backbone.weights.source).rename(tmp_path / "moved.safetensors")
    assert extract_features(data, store, [tiny_backbone], weights={"tiny": moved}).computed == {"tiny": 0}
    assert read_features(store).origins["tiny"].recipe.weights.source == str(moved)


def test_non_finite_features_raise(tiny_backbone, data, store, tmp_path):
    tensors = load_file(tiny_backbone.weights.source)
    tensors["layer1.0.bn2.bias"] = np.full(16, np.inf, "f4")
    file = tmp_path / "broken.safetensors"
    save_file(tensors, file)
    with pytest.raises(BackboneError, match="NaN or infinite"):
        extract_features(data, store, [tiny_backbone], weights={"tiny": file})


def test_set_members_are_optional(engine, data, store):
    recipes, explicit_names = resolve_recipes(["classic", "xception", "quick", "resnet18"], {})
    assert [recipe.backbone for recipe in recipes] == [*DEFAULT_SET[:4], "convnext-tiny-22k", "resnet18"]
    assert explicit_names == {"xception", "resnet18"}
    extract_features(data, store, [make_fake_backbone("efficientnet-b0"), make_fake_backbone("other")])
    assert list(read_features(store, ["classic"]).arrays) == ["efficientnet-b0"]


def test_download_is_reported_once_with_its_size(hub_reachable, notices, monkeypatch):
    recipe = make_recipe(CATALOGUE["resnet18"])
    weights.locate_weights(recipe, notices)
    monkeypatch.setattr(weights.load_huggingface_hub(), "try_to_load_from_cache", lambda *_, **__: None)
    weights.locate_weights(recipe, notices)
    assert notices.text == "Downloading the weights of resnet18 (47 MB, first use only).\n"


@pytest.mark.parametrize(("cost_ms", "expects_notice"), [(10_000, True), (100, False)])
def test_long_extraction_reports_estimated_duration(
    cost_ms, expects_notice, engine, data, store, notices, monkeypatch
):
    monkeypatch.setattr(embed.Worker, "load_backbone", lambda *_: cost_ms)
    extract_features(data, store, [make_fake_backbone("a")], progress=notices)
    assert ("will take about 6 minutes" in notices.text, "will take" in notices.text) == (
        expects_notice,
        expects_notice,
    )


@pytest.mark.parametrize("source", ["resnet18", "hf://someone/model"])
@pytest.mark.parametrize(
    ("status", "headers", "message"),
    [
        (429, {"Retry-After": "280"}, "429.*Wait five minutes"),
        (403, {"X-Error-Code": "GatedRepo"}, "gated.*HF_TOKEN"),
    ],
)
def test_hub_http_error_is_raised_without_retries(status, headers, message, source, tmp_path, monkeypatch):
    import httpx2
    from huggingface_hub import constants
    from huggingface_hub.utils import _http

    transport = httpx2.MockTransport(lambda _: httpx2.Response(status, headers=headers))
    monkeypatch.setattr(_http, "_GLOBAL_CLIENT", httpx2.Client(transport=transport))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("it waited"))
    with pytest.raises(WeightsUnavailableError, match=message):
        weights.locate_weights(make_recipe(find_backbone(source)))


def test_large_file_is_rehashed_only_after_it_changes(tmp_path, monkeypatch):
    file = write_file(tmp_path / "weights", b"one")
    read_paths = []
    monkeypatch.setattr(digest, "_MIN_CACHED_FILE_BYTES", 0)
    monkeypatch.setattr(digest, "TIMESTAMP_RESOLUTION_SECONDS", -1)
    monkeypatch.setattr(
        digest, "compute_file_digest", lambda path: read_paths.append(path) or path.read_text()
    )
    assert (digest.get_cached_file_digest(file), digest.get_cached_file_digest(file), len(read_paths)) == (
        "one",
        "one",
        1,
    )
    assert digest.get_cached_file_digest(write_file(file, b"other")) == "other"
