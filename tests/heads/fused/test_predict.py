import functools
import io
import json
import operator
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from featurestore.base.errors import DataError, ModelError
from heads.fused import Classifier, evaluate_model
from heads.fused.inference import faces
from tests.samples import COLOURS, MARKUP, encode_image, flip_byte, generate_png, write_file

PORTRAIT = Path(__file__).parents[2] / "images/grace-hopper.jpg"
RED = generate_png(77, COLOURS["red"], (30, 40))


@pytest.fixture(scope="module")
def classifier(exported):
    return Classifier(exported.folder / "model.onnx")


def test_unreadable_paths_do_not_stop_other_predictions(classifier, tmp_path):
    write_file(tmp_path / "images/a.jpg", b"junk")
    write_file(tmp_path / "images/deep/b.png", RED)
    (tmp_path / "empty").mkdir()
    predictions = classifier.predict(
        [tmp_path / name for name in ("absent.jpg", "x" * 300, "empty", "images")], top=2
    )
    assert [p.error for p in predictions] == [
        "No such file or directory",
        "File name too long",
        "a directory with no images",
        "not an image in a known format",
        None,
    ]
    assert predictions[-1].label == "red"
    assert len(predictions[-1].top) == 2
    assert predictions[-1].unfamiliar is False
    assert predictions[0].unfamiliar is None


def test_prediction_is_the_same_for_every_input_type(classifier, tmp_path):
    image = Image.open(io.BytesIO(RED))
    array = np.asarray(image)
    exif = Image.Exif()
    exif[0x0112] = 6
    rotated = Image.open(io.BytesIO(encode_image(image.transpose(Image.Transpose.ROTATE_90), exif=exif)))
    file = write_file(tmp_path / "a.png", RED)
    inputs = [
        file,
        str(file),
        RED,
        image,
        rotated,
        array,
        np.asarray(image.convert("RGBA")),
        np.stack([array] * 9),
    ]
    predictions = classifier.predict(inputs) + [p for source in inputs for p in classifier.predict(source)]
    np.testing.assert_allclose(
        [p.probabilities for p in predictions], [predictions[0].probabilities] * 32, atol=1e-5
    )
    assert rotated.size == (30, 40)
    assert [p.path for p in predictions[:3]] == [file, file, None]
    grey = classifier.predict([array[:, :, 0], array[:, :, :1], image.getchannel(0)])
    assert grey[0] == grey[1] == grey[2]
    assert classifier.predict([]) == []


@pytest.mark.parametrize(
    "invalid_input", [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), "u1"), np.zeros((0, 8, 3), "u1"), 5]
)
def test_ambiguous_input_is_rejected(invalid_input, classifier):
    with pytest.raises(DataError, match="Cannot classify"):
        classifier.predict(invalid_input)


def test_out_of_distribution_image_is_flagged_and_checked_for_a_face(classifier, monkeypatch):
    yellow, portrait = classifier.predict([generate_png(0, (230, 230, 20)), PORTRAIT])
    assert yellow.format_output("red") == "unfamiliar (nearest: red)"
    assert yellow.label
    assert portrait.format_output("red") == "unfamiliar, perhaps a person (nearest: red)"
    monkeypatch.setattr(faces, "OPENCV_AVAILABLE", False)
    assert [(p.unfamiliar, p.person) for p in classifier.predict(PORTRAIT)] == [(True, None)]


def test_corrupt_or_mixed_model_directory_raises_model_error(exported, tmp_path):
    with pytest.raises(ModelError, match="cocktail export"):
        Classifier(tmp_path)
    copy = shutil.copytree(exported.folder, tmp_path / "copy")
    for corrupt_files in (
        lambda: flip_byte(copy / "runtime/backbone1/model.bin"),
        lambda: shutil.copytree(
            exported.folder.parent / "winner", copy, dirs_exist_ok=True, ignore=lambda *_: ["model.json"]
        ),
        lambda: shutil.rmtree(copy / "runtime"),
    ):
        corrupt_files()
        with pytest.raises(ModelError, match="another export"):
            Classifier(copy).predict(RED)
    with pytest.raises(ModelError, match="different exports"):
        Classifier(copy, engine="keras").predict(RED)
    write_file(copy / "model.keras", b"junk")
    with pytest.raises(ModelError, match="missing or corrupt"):
        Classifier(copy, engine="keras").predict(RED)


@pytest.mark.slow
def test_metadata_missing_any_key_works_or_raises_model_error(exported, tmp_path):
    copy = shutil.copytree(exported.folder.parent / "winner", tmp_path / "copy")
    text = (copy / "model.json").read_text()
    required_keys = set()
    full_metadata = json.loads(text)
    expected = Classifier(copy).predict(RED)
    key_paths = [(key,) for key in full_metadata] + [("classes", 0), ("recipes", 0)]
    key_paths += [("recipes", 0, key) for key in full_metadata["recipes"][0]] + [
        ("recipes", 0, "weights", "mean")
    ]
    for *parent_keys, key in key_paths:
        metadata = json.loads(text)
        del functools.reduce(operator.getitem, parent_keys, metadata)[key]
        (copy / "model.json").write_text(json.dumps(metadata))
        try:
            assert Classifier(copy).predict(RED) == expected
        except ModelError as error:
            required_keys.add((*parent_keys, key))
            assert "model.json" in str(error)
    assert required_keys >= {
        ("classes",),
        ("classes", 0),
        ("recipes",),
        ("runtime_crc32",),
        ("recipes", 0, "size"),
    }


@pytest.mark.slow
def test_evaluate_uses_the_test_split_and_matches_labels_case_insensitively(
    exported, page, notices, tmp_path
):
    colour_by_path = {
        "train/red/0": "blue",
        "test/Red/0": "red",
        "test/Red/1": "blue",
        "test/blue/0": "blue",
        "test/pink/0": "red",
    }
    for seed, (path, colour) in enumerate(colour_by_path.items()):
        write_file(tmp_path / f"data/{path}.png", generate_png(seed, COLOURS[colour]))
    write_file(tmp_path / "data/test/blue/bad.jpg", b"junk")
    result = evaluate_model(exported.folder, tmp_path / "data", page=tmp_path / "e.html", progress=notices)
    assert result.summary[0].startswith("Accuracy: 50.0% ")
    assert result.summary[0].endswith("4 images of the test split.")
    assert result.evaluation.balanced_accuracy == 0.5
    assert [s.path for s in result.skipped] == ["test/blue/bad.jpg"]
    assert "count as errors: pink" in notices.text
    page.goto((tmp_path / "e.html").as_uri())
    assert MARKUP in page.inner_text("body")
    assert page.locator("h3:text('Worst errors') ~ .photos img").count() >= 2
    assert evaluate_model(exported.folder, tmp_path / "data", split="train").evaluation.score.correct == 0
    with pytest.raises(DataError, match="from train, test, all"):
        evaluate_model(exported.folder, tmp_path / "data", split="valid")


def test_evaluate_accepts_one_class_but_rejects_only_unknown_labels(exported, tmp_path):
    write_file(tmp_path / "red/a.png", RED)
    assert evaluate_model(exported.folder, tmp_path).evaluation.score.accuracy == 1
    (tmp_path / "red").rename(tmp_path / "cat")
    with pytest.raises(DataError, match=r"None of these labels \(cat\)"):
        evaluate_model(exported.folder, tmp_path)
