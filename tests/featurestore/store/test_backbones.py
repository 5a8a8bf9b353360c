"""The store saves its backbone list, and later runs reuse it."""

import shutil
from dataclasses import replace

import pytest
from msgspec import structs

from featurestore import CATALOGUE, Embedder, Source, extract_features, inspect_store, read_features
from featurestore.backbones.catalogue import BACKBONE_SETS, DEFAULT_SET
from featurestore.base.progress import SILENT
from featurestore.extraction.embedding import embed_remaining_images
from featurestore.extraction.loading import load_backbones
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.publish import publish_caches
from featurestore.extraction.run_context import open_run
from featurestore.store.directory import Store
from heads import Settings, next_photos
from heads.fused import fit
from heads.labelling.session import open_labelling_session
from tests.samples import generate_png, write_external_cache, write_file
from tests.test_released import RELEASED
from tests.tiny import A, B, make_fake_backbone, make_tiny_resnet

OPTIONS = ExtractionOptions(weights=None, engine="auto", precision="auto")


@pytest.fixture
def default_set(engine, monkeypatch):
    """Replace the default set's backbones with stubs."""
    for name in DEFAULT_SET:
        monkeypatch.setitem(CATALOGUE, name, make_fake_backbone(name))


def add_image(data):
    write_file(data / "red/new.png", generate_png(99))


def test_a_run_without_backbones_uses_the_latest_ones(default_set, data, store, tmp_path, notices):
    extract_features(data, store, [A, B])
    source = Source(data, exclude=write_file(tmp_path / "exclude.txt", b"red/0.png"))
    assert extract_features(source, store, progress=notices).computed == {"a": 0, "b": 0}
    assert "--backbones a,b" in notices.text
    extract_features(data, store, [B])
    add_image(data)
    assert extract_features(data, store).computed == {"b": 1}
    assert inspect_store(store).remembered["backbones"] == "b"


def test_forget_option_resets_to_the_default_set(default_set, data, store):
    extract_features(data, store, [A])
    assert set(extract_features(data, store, forget=True).computed) == set(DEFAULT_SET)
    assert set(extract_features(data, store).computed) == set(DEFAULT_SET)


@pytest.mark.parametrize(("backbones", "members"), [(None, DEFAULT_SET), (["quick"], BACKBONE_SETS["quick"])])
def test_rejected_backbones_are_skipped_by_features_and_reconsidered_by_fit(
    backbones, members, default_set, data, store
):
    with open_run(data, Store(store), backbones, OPTIONS, SILENT, is_selecting=True) as run:
        loaded = load_backbones(run, ["efficientnet-b0"])
        publish_caches(embed_remaining_images(loaded))
    add_image(data)
    assert extract_features(data, store).computed == {"efficientnet-b0": 1}
    with open_run(data, Store(store), None, OPTIONS, SILENT, is_selecting=True) as run:
        assert set(run.recipes) == set(members)
        assert not run.request.named_backbones


def test_a_store_that_saved_no_backbones_uses_its_native_caches(default_set, data, store):
    extract_features(data, store, [A])
    extract_features(data, store, [B])
    write_external_cache(store / "external.h5", [[1.0]], ["red/0.png"], ["red"], ["train"])
    Store(store).save_manifest(
        structs.replace(Store(store).load_manifest(SILENT), requested_backbones=[]), SILENT
    )
    add_image(data)
    assert extract_features(data, store).computed == {"a": 1, "b": 1}


@pytest.mark.parametrize("version", ["v1", "v4"])
def test_a_released_store_uses_its_backbones_and_computes_nothing(version, default_set, tmp_path):
    directory = shutil.copytree(RELEASED / version, tmp_path / version)
    assert extract_features(directory / "data", directory / "store").computed == {"tiny": 0}


def test_an_interrupted_run_resumes_with_its_backbones(default_set, engine, data, store):
    with open_run(data, Store(store), [A], OPTIONS, SILENT) as run:
        load_backbones(run, run.recipes)
    assert extract_features(data, store).computed == {"a": 36}


def test_labelling_and_the_embedder_do_not_replace_the_saved_backbones(default_set, data, store):
    extract_features(data, store, [A])
    Embedder([B], store).transform([data / "red/0.png"])
    with open_labelling_session(
        data, Store(store), [B], classes=(), options=OPTIONS, progress=SILENT
    ) as session:
        session.embed_images()
        session.run_audit()
    assert (store / "b.h5").exists()
    assert list(extract_features(data, store).computed) == ["a"]


@pytest.mark.parametrize(("backbones", "expected"), [(None, "default"), ([A], "a")])
def test_labelling_saves_the_backbones_in_a_new_store(backbones, expected, default_set, data, store):
    write_file(data / "unlabelled.png", generate_png(99))
    next_photos(data, 1, store, backbones)
    assert inspect_store(store).remembered["backbones"] == expected
    assert len(extract_features(data, store).computed) == 1


def test_a_saved_backbone_keeps_its_size_and_weights_file(data, store, tmp_path, monkeypatch, notices):
    local = make_tiny_resnet(tmp_path, "tiny", 32)
    monkeypatch.setitem(CATALOGUE, "tiny", replace(local, weights=CATALOGUE["resnet18"].weights))
    extract_features(data, store, ["tiny@48"], weights={"tiny": local.weights.source})
    add_image(data)
    assert extract_features(data, store, progress=notices).computed == {"tiny@48": 1}
    assert local.weights.source in notices.text
    other = make_tiny_resnet(tmp_path, "other", 32, seed=1)
    assert extract_features(data, store, weights={"tiny": other.weights.source}).computed == {"tiny@48": 37}
    assert read_features(store).origins["tiny@48"].recipe.weights.source == other.weights.source


def test_fit_uses_the_saved_backbones(data, store, tmp_path):
    extract_features(data, store, [make_tiny_resnet(tmp_path, "tiny", 32)])
    result = fit(data, store, out=tmp_path / "model", settings=Settings(head="ridge"), formats=["runtime"])
    assert result.extraction.computed == {"tiny": 0}
