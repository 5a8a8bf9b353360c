"""Class prompts, from class names or from a file, and their embeddings in the cache."""

import h5py
import numpy as np
import pytest

from featurestore import CATALOGUE, CocktailError, Source, extract_features, preview_data, read_features
from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.dataset.prompts import build_class_prompts
from featurestore.engines.text_runner import embed_texts
from featurestore.extraction import prompt_encoder
from tests.samples import write_file
from tests.tiny import make_tiny_resnet, make_tiny_siglip

CLASSES = ["NG", "OK", "a", "a, b"]


def test_class_names_are_normalised_into_prompts():
    prompts = build_class_prompts(["001.Golden_retriever", "002.pink-lady", "003.GrannySmith"])
    assert list(prompts.values()) == ["Golden retriever", "pink lady", "Granny Smith"]


@pytest.mark.parametrize(
    "text",
    [
        b"NG: a cracked, dull tile\na, b: both\n",
        b'class,description\r\nNG,"a cracked, dull tile"\r\n"a, b",both\r\nOK,\r\n,\r\n',
        "ng\ta cracked, dull tile\n\n# a remark\na, b = both".encode("utf-16"),
        b"\xef\xbb\xbfsep=;\nNG;a cracked, dull tile;;\na, b;both;;",
    ],
)
def test_prompt_file_is_read_in_any_format_and_encoding(text, tmp_path):
    prompts = build_class_prompts(
        CLASSES, Source(tmp_path, describe=write_file(tmp_path / "words.txt", text))
    )
    assert prompts == {"NG": "a cracked, dull tile", "OK": "OK", "a": "a", "a, b": "both"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"NGG: cracked", "Did you mean 'NG'"),
        (b"NG: a\nNG: b", "again in line 2"),
        (b"cracked", "'cracked', which is not a class"),
        (b"", "no class"),
    ],
)
def test_invalid_prompt_file_raises_with_the_cause(text, cause, tmp_path):
    with pytest.raises(CocktailError, match=cause):
        build_class_prompts(CLASSES, Source(tmp_path, describe=write_file(tmp_path / "words.txt", text)))


def test_prompt_file_that_covers_every_class_may_have_extra_entries(tmp_path):
    mapping = write_file(tmp_path / "mapping.txt", b"n01 fern, bracken\nn02 lichen\nn03 peat moss\n")
    source = Source(tmp_path, describe=mapping)
    assert build_class_prompts(["n01", "n03"], source) == {"n01": "fern, bracken", "n03": "peat moss"}


def test_preview_validates_the_prompt_file(data, tmp_path):
    with pytest.raises(CocktailError, match="Did you mean 'red'"):
        preview_data(Source(data, describe=write_file(tmp_path / "words.txt", b"redd: a tomato")), None)


@pytest.mark.slow
def test_only_new_prompts_are_embedded_and_the_file_is_saved(data, store, tmp_path, monkeypatch):
    embedded_prompts = []
    siglip = [make_tiny_siglip(tmp_path)]
    monkeypatch.setattr(
        prompt_encoder,
        "embed_texts",
        lambda *arguments: embedded_prompts.append(arguments[1]) or embed_texts(*arguments),
    )
    extract_features(data, store, siglip)
    before = read_features(store)
    source = Source(data, describe=write_file(tmp_path / "words.txt", b"red: a tomato"))
    assert extract_features(source, store, siglip).computed == {"siglip": 0}
    extract_features(data, store, siglip)
    after = read_features(store)
    old, new = (features.origins["siglip"].class_prompts for features in (before, after))
    assert embedded_prompts == [["blue", "green", "red"], ["a tomato"]]
    assert new.texts["red"] == "a tomato"
    assert (old.embeddings == new.embeddings).all(axis=1).tolist() == [True, True, False]
    assert before.versions != after.versions
    with h5py.File(store / "siglip.h5") as h5:
        assert (h5["features"].shape, h5["inner"].shape) == ((36, 128), (36, 256))
        np.testing.assert_array_equal(h5["class_features"], new.embeddings)


def test_prompts_without_a_text_tower_give_a_notice(data, store, tmp_path, notices):
    source = Source(data, describe=write_file(tmp_path / "words.txt", b"red: a tomato"))
    extract_features(source, store, [make_tiny_resnet(tmp_path, "tiny", 32)], progress=notices)
    assert "--describe has no effect" in notices.text


@pytest.mark.slow
def test_the_text_tower_matches_transformers(hub_reachable):
    (embedding,) = embed_texts(make_recipe(CATALOGUE["siglip2-base"]), ["Golden Retriever"], SILENT)
    assert [*embedding[:3], *embedding[-3:]] == pytest.approx(
        [-0.3311, -0.2966, 0.1339, -0.8134, -0.6618, -0.3596], abs=2e-4
    )
