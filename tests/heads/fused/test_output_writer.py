from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore import CocktailError
from featurestore.base.progress import SILENT
from heads.fused import Classifier, Prediction
from heads.fused.inference.output_writer import ImageSorter
from tests.samples import COLOURS, generate_png, read_directory_files, write_file

RED, OTHER_RED = (generate_png(seed, COLOURS["red"], (30, 40)) for seed in (77, 78))
UNSAFE_CLASS_NAMES = [
    "..",
    ".",
    "../out",
    "/etc",
    "a/b",
    "a_b",
    "a\\b",
    "Rex",
    "rex",
    "unsure",
    "",
    "nul",
    ".hidden",
    "é" * 300,
]


@pytest.mark.parametrize("link", [False, True])
def test_sorting_never_overwrites_and_is_idempotent(link, exported, tmp_path):
    image_files = [write_file(tmp_path / "in/1/a.png", RED), write_file(tmp_path / "in/2/a.png", OTHER_RED)]
    write_file(tmp_path / "in/bad.jpg", b"junk")
    write_file(tmp_path / "out/red/a.png", b"mine")
    classifier = Classifier(exported.folder)
    before = read_directory_files(tmp_path / "in")
    predictions = classifier.predict(tmp_path / "in", sort_into=tmp_path / "out", link=link)
    files = [file for prediction in predictions for file in prediction.sorted_into]
    assert [file.read_bytes() for file in files] == [image_file.read_bytes() for image_file in image_files]
    assert {(file.parent.name, file.is_symlink()) for file in files} == {("red", link)}
    assert classifier.predict(tmp_path / "in", sort_into=tmp_path / "out", link=link) == predictions
    assert sorted(read_directory_files(tmp_path / "out").values()) == sorted([b"mine", RED, OTHER_RED])
    assert read_directory_files(tmp_path / "in") == before


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(UNSAFE_CLASS_NAMES) | st.text(max_size=4), min_size=1, max_size=8, unique=True)
)
def test_each_class_gets_a_unique_visible_subdirectory(tmp_path_factory, classes):
    output_directory = tmp_path_factory.mktemp("sorted")
    image_file = write_file(output_directory / "a.png", RED)
    predictions = [Prediction(image_file, [(name, 1)]) for name in classes] + [
        Prediction(image_file, [(classes[0], 0)], unsure=True)
    ]
    class_directories = [
        p.sorted_into[0].parent
        for p in ImageSorter(output_directory, classes, False).sort_images(predictions, SILENT)
    ]
    assert {directory.resolve().parent for directory in class_directories} == {output_directory}
    assert len(
        {directory.name.casefold() for directory in class_directories if directory.name[0] != "."}
    ) == len(predictions)


def test_multi_label_image_is_copied_under_each_tag(tmp_path):
    image_file = write_file(tmp_path / "a.png", RED)
    predictions = [Prediction(image_file, [("sea", 1)], tags=tags) for tags in (["sea", "sun"], [])]
    ImageSorter(tmp_path, ["sea", "sun"], False).sort_images(predictions, SILENT)
    assert set(read_directory_files(tmp_path)) == {"a.png", "sea/a.png", "sun/a.png", "no tag/a.png"}


def test_invalid_sort_arguments_are_rejected(exported, tmp_path):
    image_file = write_file(tmp_path / "a.png", RED)
    classifier = Classifier(exported.folder)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/red").symlink_to(tmp_path)
    regressor = Classifier(Path(__file__).parents[2] / "released/v7/number/model")
    for call, cause in (
        (lambda: classifier.predict(image_file, sort_into=tmp_path / "out"), "symlink to outside"),
        (lambda: classifier.predict(image_file, sort_into=image_file), "Cannot write to"),
        (lambda: classifier.predict(RED, sort_into=tmp_path), "in memory"),
        (lambda: classifier.predict(image_file, link=True), "requires"),
        (lambda: regressor.predict(image_file, sort_into=tmp_path), "regression model"),
    ):
        with pytest.raises(CocktailError, match=cause):
            call()
