import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.quality.saliency import compute_occlusion_drops
from featurestore import CocktailError
from heads import Settings
from heads.fused import Classifier, fit
from tests.samples import COLOURS, generate_png, write_file
from tests.tiny import make_tiny_resnet

RELEASED = Path(__file__).parents[2] / "released"
RED = generate_png(77, COLOURS["red"], (30, 40))


def draw_square_image(seed, colour, left, top):
    """Return a grey 90 × 60 image with a coloured 18 × 18 square at (`left`, `top`)."""
    pixels = np.random.default_rng(seed).normal(128, 6, (60, 90, 3)).astype("u1")
    pixels[top : top + 18, left : left + 18] = COLOURS[colour]
    return Image.fromarray(pixels)


@pytest.mark.slow
@pytest.mark.parametrize("framing", ["squash", "crop", "pad"])
def test_saliency_of_combined_backbones_peaks_on_the_discriminative_region(framing, tmp_path):
    rng = np.random.default_rng(0)
    for index, colour in enumerate(list(COLOURS) * 15):
        directory = tmp_path / "data" / colour
        directory.mkdir(parents=True, exist_ok=True)
        draw_square_image(index, colour, rng.integers(15, 57), rng.integers(42)).save(
            directory / f"{index}.png"
        )
    backbones = [make_tiny_resnet(tmp_path, "large", 64, seed=1), make_tiny_resnet(tmp_path, "small", 48)]
    options = {"settings": Settings(head="ridge", together=True), "formats": ["runtime"], "framing": framing}
    fit(tmp_path / "data", tmp_path / "store", backbones, tmp_path / "model", test_share=0.15, **options)
    classifier = Classifier(tmp_path / "model")
    squares = [("red", 17, 4), ("blue", 55, 38), ("green", 55, 4)]
    images = [draw_square_image(99, *square) for square in squares]
    for (colour, left, top), explanation, prediction in zip(
        squares, classifier.explain(images), classifier.predict(images), strict=True
    ):
        y, x = np.array(np.unravel_index(explanation.heat.argmax(), explanation.heat.shape)) * 90 / 224
        assert explanation.prediction.label == colour
        assert max(abs(x - left - 9), abs(y - top - 9)) < 14
        assert explanation.prediction.probabilities == pytest.approx(prediction.probabilities, abs=1e-4)
        assert explanation.picture.size == (224, 149)
        assert explanation.heat[:, :30].any() == (framing != "crop")
    salient_drop, random_drop = compute_occlusion_drops(classifier, images)
    assert salient_drop > 2 * random_drop


@pytest.mark.slow
def test_cli_writes_one_heat_map_per_image_without_tensorflow(exported, tmp_path):
    write_file(tmp_path / "a.png", RED)
    write_file(tmp_path / "deep/a.png", generate_png(0, COLOURS["blue"]))
    write_file(tmp_path / "bad.jpg", b"junk")
    script = "import sys; sys.modules.update(tensorflow=None, keras=None); import cli; cli.app()"
    command = (
        sys.executable,
        "-c",
        script,
        "predict",
        exported.folder,
        tmp_path,
        "--explain",
        tmp_path / "maps",
    )
    first, second = (json.loads(subprocess.check_output([*command, "--json"])) for _ in range(2))
    heat_map_files = sorted(Path(result["heat_map"]) for result in first if not result["error"])
    assert first == second
    assert heat_map_files == sorted((tmp_path / "maps").iterdir())
    assert len(heat_map_files) == 2


@pytest.mark.parametrize("model", ["v6/model", "v7/tags/model", "v7/number/model"])
def test_saliency_works_for_every_task_and_earlier_formats(model):
    classifier = Classifier(RELEASED / model)
    (explanation,) = classifier.explain(RED)
    (prediction,) = classifier.predict(RED)
    assert explanation.heat.max() == 1
    assert explanation.prediction.probabilities == pytest.approx(prediction.probabilities, abs=1e-3)


@pytest.mark.parametrize("model", ["v1/model", "v3/model"])
def test_legacy_model_without_saliency_support_requires_a_new_export(model):
    with pytest.raises(CocktailError, match=r"Export .* again"):
        list(Classifier(RELEASED / model).explain(RED))
