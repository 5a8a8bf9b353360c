"""Export verification: a strict check on a few images, and a larger sample if that fails."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from featurestore import Features, extract_features, read_features
from featurestore.base.errors import ModelError
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from featurestore.images.resize import resize_in_graph
from heads import Settings, search_heads
from heads.fused import export_model
from heads.fused.artifact.metadata import RUNTIME_DIRECTORY
from heads.fused.export import model_files, network, verification, write
from heads.fused.export.verification import ExportVerifier
from heads.models.tasks.classification import Classification
from tests.samples import generate_png, write_colour_dataset, write_file
from tests.tiny import A, make_tiny_resnet


@pytest.fixture(scope="module")
def store_with_sweep(tmp_path_factory):
    directory = tmp_path_factory.mktemp("verification")
    extract_features(
        write_colour_dataset(directory / "data"),
        directory / "store",
        [make_tiny_resnet(directory, "tiny", 32)],
    )
    search_heads(directory / "store", settings=Settings(head="ridge"))
    return directory / "store"


def inject_wrong_mean(patch):
    def build_with_wrong_mean(recipe, original=network.build_network):
        return original(replace(recipe, weights=replace(recipe.weights, mean=(0.5, 0.5, 0.5))))

    patch.setattr(network, "build_network", build_with_wrong_mean)


def inject_swapped_channels(patch):
    patch.setattr(
        network, "resize_in_graph", lambda x, *frame: resize_in_graph(load_keras().ops.flip(x, 3), *frame)
    )


def inject_nearest_resize(patch):
    patch.setattr(
        network,
        "resize_in_graph",
        lambda x, size, _: load_keras().ops.image.resize(x, (size, size), "nearest"),
    )


def inject_permuted_classes(patch):
    def build_permuted_logits(*arguments, original=network.build_head_logits):
        return load_keras().ops.take(original(*arguments), [0, 2, 1], axis=1)

    patch.setattr(network, "build_head_logits", build_permuted_logits)


@pytest.mark.slow
@pytest.mark.parametrize(
    "inject_bug",
    [inject_wrong_mean, inject_swapped_channels, inject_nearest_resize, inject_permuted_classes],
)
def test_injected_bug_fails_verification(inject_bug, store_with_sweep, tmp_path, monkeypatch):
    load_keras()  # This process then writes the file, and not a worker that lacks the patches.
    inject_bug(monkeypatch)
    with pytest.raises(ModelError, match=r"model\.keras .* not written"):
        export_model(store_with_sweep, tmp_path / "model")


def test_runtime_only_export_does_not_use_keras(store_with_sweep, tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "build_fused_model", None)
    for name in ("is_tensorflow_backend", "require_tensorflow"):
        monkeypatch.setattr(write, name, None)
    export = export_model(store_with_sweep, tmp_path / "model", formats=["runtime"])
    assert export.check.photos == verification.STRICT_CHECK_IMAGE_COUNT


@pytest.mark.parametrize(("mismatch_count", "image_count"), [(0, 5), (1, 100), (3, 300), (4, None)])
def test_file_failing_the_strict_check_needs_99_percent_agreement(
    mismatch_count, image_count, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        verification,
        "iterate_verification_images",
        lambda _: enumerate([write_file(tmp_path / "a.png", generate_png(0))] * 300),
    )
    expected = np.tile([0.501, 0.499], (300, 1))
    outputs = iter([*expected[:mismatch_count, ::-1], *expected])
    verifier = ExportVerifier(
        Features([], {}, {}, {}),
        Classification(("a", "b")),
        lambda indices: (expected[indices], 0 * indices),
        SILENT,
    )
    if image_count:
        result = verifier.verify_file("model.x", lambda _: (next(outputs), 0))
        assert (result.photos, result.agreement) == pytest.approx(
            (image_count, 0.99 if mismatch_count else 1)
        )
    else:
        with pytest.raises(ModelError, match=r"model\.x .* 98\.7% of 300"):
            verifier.verify_file("model.x", lambda _: (next(outputs), 0))


def test_verification_covers_largest_image_and_all_classes_at_each_formats_resolution(data, store, engine):
    paths = [f"train/{c}/{i}.png" for c in "abc" for i in range(3)] + [f"valid/a/{i}.png" for i in range(3)]
    for seed, path in enumerate(paths):
        write_file(data / "split" / path, generate_png(seed))
    Image.new("RGB", (4000, 3000)).save(data / "split/valid/a/large.jpg")
    extract_features(data / "split", store, [A])
    features = read_features(store)
    heights = []
    files = [file for _, file in verification.iterate_verification_images(features)][
        : verification.STRICT_CHECK_IMAGE_COUNT
    ]
    assert (files[0].name, {file.parent.name for file in files}) == ("large.jpg", set("abc"))
    verifier = ExportVerifier(
        features, Classification(tuple("abc")), lambda indices: (1 + 0 * indices, 0 * indices), SILENT
    )
    verifier.record_reference_outputs(lambda _: (1, 0))
    for name in ("model.x", RUNTIME_DIRECTORY):
        verifier.verify_file(name, lambda pixels: heights.append(pixels.shape[1]) or (1, 0))
    assert (max(heights[:5]), max(heights[5:])) == (3000, 750)
