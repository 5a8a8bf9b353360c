"""`evaluate` scores only the tags that the table annotates."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from featurestore import Source
from heads import Settings
from heads.fused import Classifier, evaluate_model, fit
from tests.samples import generate_png, write_file
from tests.tiny import make_tiny_resnet

TAGS = ("red", "green", "blue")


def write_dataset(directory, seed):
    """Write 60 images, and return which of `TAGS` each has as `[60, 3]`."""
    targets = np.random.default_rng(seed).integers(0, 2, (60, 3))
    for index, target in enumerate(targets):
        write_file(directory / f"{index}.png", generate_png(1000 * seed + index, 90 + 40 * target, (32, 32)))
    return targets


def write_table(file, headers, targets):
    rows = [",".join([f"{index}.png", *map(str, target)]) for index, target in enumerate(targets)]
    return write_file(file, "\n".join([",".join(["file", *headers]), *rows]).encode())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tags")
    table = write_table(directory / "tags.csv", TAGS, write_dataset(directory / "data", seed=0))
    result = fit(
        Source(directory / "data", table),
        directory / "store",
        [make_tiny_resnet(directory, "tiny", 32)],
        directory / "model",
        settings=Settings(head="ridge"),
        formats=["runtime"],
    )
    return result.export.folder


@pytest.mark.slow
@pytest.mark.parametrize("headers", [TAGS, TAGS[:2]], ids=["empty column", "missing column"])
def test_f1_covers_only_the_annotated_tags(headers, model, store, tmp_path):
    targets = write_dataset(tmp_path / "new", seed=1)[:, :2]
    source = Source(tmp_path / "new", write_table(tmp_path / "new.csv", headers, targets))
    predictions = Classifier(model).predict(tmp_path / f"new/{index}.png" for index in range(len(targets)))
    assert any("blue" in prediction.tags for prediction in predictions)
    predicted = [[tag in prediction.tags for tag in TAGS[:2]] for prediction in predictions]

    result = evaluate_model(model, source, against=model, store=store, page=tmp_path / "report.html")

    assert result.evaluation.f1.value == pytest.approx(f1_score(targets, predicted, average="micro"))
    assert result.evaluation.exact.correct == (targets == predicted).all(axis=1).sum()


def test_model_tags_determine_the_cell_delimiter(model, store, tmp_path):
    write_dataset(tmp_path / "new", seed=1)
    table = write_file(tmp_path / "new.csv", b"file,label\n0.png,red green\n1.png,blue\n")
    result = evaluate_model(model, Source(tmp_path / "new", table), store=store)
    assert {tag.label: tag.photos for tag in result.evaluation.tags} == dict.fromkeys(TAGS, 1)
