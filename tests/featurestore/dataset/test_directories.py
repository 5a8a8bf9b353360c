import os

import pytest

from featurestore import Source
from featurestore.base.errors import DataError
from featurestore.base.text import sort_classes
from featurestore.dataset.classes import check_classes, get_display_names
from featurestore.dataset.listing import list_images
from tests.samples import write_file, write_images

TRAIN = {"train/cat/1.png": ("cat", "train"), "train/dog/1.png": ("dog", "train")}
FLAT = {"cat/1.png": ("cat", ""), "dog/1.png": ("dog", "")}


@pytest.mark.parametrize(
    "layout",
    [
        FLAT,
        FLAT | {"dog/2019/spring/1.png": ("dog", ""), "stray.png": None, "test/1.png": None},
        FLAT | {"train/1.png": ("train", ""), "bullet_train/1.png": ("bullet_train", "")},
        TRAIN | {"Validation/cat/1.png": ("cat", "valid"), "TEST/dog/1.png": ("dog", "test")},
        TRAIN | {"val/cat/1.png": ("cat", "valid"), "test/1.png": None, "train/loose.png": None},
        TRAIN | {"test/unknown/1.png": None},
        TRAIN | {"test1/test1/1.png": None},
        TRAIN | {"test_set/cat/1.png": ("cat", "test"), "seg_pred/1.png": None},
        {f"dogImages/{path}": row for path, row in TRAIN.items()},
        {f"train/{path}": row for path, row in TRAIN.items()} | {"test/test/cat/1.png": ("cat", "test")},
        {"test/cat/1.png": ("cat", "test"), "test/dog/1.png": ("dog", "test")},
        {"1/a.png": ("1", ""), "01/a.png": ("01", ""), "Cat/a.png": ("Cat", ""), "cat /a.png": ("cat ", "")},
    ],
)
def test_labels_and_splits_are_inferred_from_the_layout(layout, tmp_path, notices):
    listing = list_images(Source(write_images(tmp_path, layout)), notices)
    assert {image.path: (image.label, image.split) for image in listing.images} == {
        path: row for path, row in layout.items() if row
    }
    for path in (path for path, row in layout.items() if row is None):
        assert (
            path in [file.path for file in listing.skipped]
            or f"{path.partition('/')[0]}/ is not" in notices.text
        )


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ([], "contains no images"),
        (["1.png", "2.png"], "`labels`"),
        (["train/1.png", "test/1.png"], "`labels`"),
        (["cat/1.png", "cat/2.png"], "one class, 'cat'"),
        (["train/cat/1.png", "test/cat/1.png"], "one class, 'cat'"),
        (
            ["car/1.png", "boat/1.png", "train/steam/1.png", "train/diesel/1.png"],
            "could be a split, or a class",
        ),
        (
            ["car/1.png", "train/2019/1.png", "train/2020/1.png", "train/1.png"],
            "could be a split, or a class",
        ),
        ([*TRAIN, "valid/Cat/1.png"], "'Cat' is spelled 'cat' in another split"),
        (["train/caf\xe9/1.png", "train/tea/1.png", "test/cafe\u0301/1.png"], "spelled"),
    ],
)
def test_invalid_layout_raises_with_the_cause(paths, message, tmp_path, notices):
    with pytest.raises(DataError, match=message):
        check_classes(list_images(Source(write_images(tmp_path, paths)), notices).images, tmp_path)


def test_missing_directory_raises(tmp_path, notices):
    with pytest.raises(DataError, match="does not exist"):
        list_images(Source(tmp_path / "absent"), notices)


def test_exclusion_file_accepts_varied_path_spellings(data, tmp_path, notices):
    lines = f'\ufeffred/0.png\r\n\r\nGREEN\\1.png\r\n"{data}/blue/2.png"\r\ngone.png\r\n'
    listing = list_images(Source(data, exclude=write_file(tmp_path / "bad.txt", lines.encode())), notices)
    all_paths = {os.path.relpath(file, data) for file in data.rglob("*.png")}
    assert all_paths - {image.path for image in listing.images} == {"red/0.png", "green/1.png", "blue/2.png"}
    assert "match no image: gone.png" in notices.text
    with pytest.raises(DataError, match=r"line 1: '3.png' could be"):
        list_images(Source(data, exclude=write_file(tmp_path / "bad.txt", b"3.png")), notices)


def test_classes_are_sorted_naturally():
    assert sort_classes(["10", "Pear", "2", "apple", "1", "2"]) == ["1", "2", "10", "apple", "Pear"]


def test_display_names_drop_numeric_prefixes_unless_they_collide():
    names = ["001.Affenpinscher", "n02085620-Toy_terrier", "007", "3.5", "01_cat", "02_cat", "4-door"]
    assert list(get_display_names(names).values()) == ["Affenpinscher", "Toy terrier", *names[2:]]
