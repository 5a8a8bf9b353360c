"""Common dataset layouts: each is read correctly, or rejected with a hint that resolves the error."""

import json
import zipfile
from collections import Counter

import pytest
from PIL import Image

from cocktail_terminal.message_formatting import format_for_cli
from featurestore import Columns, Source, extract_features, inspect_store, preview_data
from featurestore.base.errors import DataError
from featurestore.dataset.listing import list_images
from tests.samples import encode_image, generate_png, write_file, write_images
from tests.tiny import A

CLASSES = "ash", "elm", "oak"
LABELLED_IMAGES = [(f"{n + 1}.png", CLASSES[n // 8]) for n in range(24)]
MASK = encode_image(Image.new("L", (20, 20)))


@pytest.fixture
def read_dataset(tmp_path, notices):
    """Return a function that writes images and text files, and returns each image's label and split."""

    def read_dataset(image_paths=(), texts=None, *labels, columns=None, **options):
        write_images(tmp_path, image_paths)
        for name, text in (texts or {}).items():
            write_file(tmp_path / name, text if isinstance(text, bytes) else "\n".join(text).encode())
        source = Source(tmp_path, [tmp_path / name for name in labels], Columns(**columns or {}), **options)
        return {
            image.path: (image.label, image.split)
            for image in list_images(source, notices, need_labels=True).images
        }

    return read_dataset


def get_error_message(read_dataset, *arguments, **options):
    with pytest.raises(DataError) as caught:
        read_dataset(*arguments, **options)
    return format_for_cli(caught.value.message)


@pytest.mark.parametrize(
    ("pattern", "splits"),
    [
        ("{kind}/{split}/{n}.png", ("train", "test")),
        ("set/{kind}/{split}/{n}.png", None),
        ("{kind}_{split}/{n}.png", ("train", "test")),
        ("{split}/images/{kind}/{n}.png", ("train", "valid")),
        ("all/v2/{split}/{kind}/images/{n}.png", ("train", "test")),
        ("images/{kind}/{n}.png", ("",)),
    ],
)
def test_splits_are_found_at_any_level(pattern, splits, read_dataset):
    expected = {
        pattern.format(kind=kind, split=split, n=n): (kind, split)
        for kind in CLASSES
        for split in splits or ("train", "test")
        for n in range(2)
    }
    assert read_dataset(expected, classes_from=None if splits else 2) == expected


def test_class_names_with_a_split_suffix_are_classes(read_dataset):
    assert {*read_dataset(["positive_test/1.png", "negative_test/1.png"]).values()} == {
        ("positive_test", ""),
        ("negative_test", ""),
    }


@pytest.mark.parametrize("extra", ["test_images/1.png", "Unlabelled/1.png", "_unlabeled/1.png", "val/1.png"])
def test_unlabelled_directory_is_not_a_class(extra, read_dataset, notices):
    assert list(read_dataset(["ash/1.png", "elm/1.png", extra])) == ["ash/1.png", "elm/1.png"]
    assert "Images excluded: 1" in notices.text
    assert extra in read_dataset(classes_from=1)


@pytest.mark.parametrize("directory", ["images", "unsorted", "all"])
def test_sole_validation_subdirectory_is_not_a_class(directory, read_dataset):
    assert len(read_dataset(["train/ash/1.png", "train/elm/1.png", f"val/{directory}/1.png"])) == 2


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{}/images/1.png", "{}/masks/1.png"),
        ("{}/1.png", "{}/1_mask.png"),
        ("{}/1.jpg", "{}/1.png"),
        ("{}/1.png", "{}/1.tif"),
        ("{}/1.png", "ground_truth/{}/1.png"),
        ("{}/1.png", "{} GT/1.png"),
    ],
)
def test_masks_are_excluded(image, mask, read_dataset, notices):
    image_paths = [image.format(kind) for kind in CLASSES]
    assert list(read_dataset(image_paths, {mask.format(kind): MASK for kind in CLASSES})) == image_paths
    assert "masks: 3" in notices.text


def test_images_that_share_a_stem_are_kept(read_dataset):
    assert len(read_dataset(["ash/1.jpg", "ash/1.png", "elm/1.jpg", "elm/1.png"])) == 4


def test_class_named_mask_is_kept(read_dataset):
    assert (
        len(read_dataset(["mask/1.png", "no_mask/1.png", "with mask/1.png", "face/1.png", "face/1_mask.png"]))
        == 5
    )


@pytest.mark.parametrize("parents", [["colour", "grey"], [f"patient{n}" for n in range(9)]])
def test_ambiguous_class_level_raises_and_the_parent_level_defines_groups(
    parents, read_dataset, tmp_path, notices
):
    image_paths = [f"{parent}/{kind}/{n}.png" for parent in parents for kind in CLASSES for n in range(2)]
    assert "--classes-from 2 for ash, elm, oak" in get_error_message(read_dataset, image_paths)
    assert [{label for label, _ in read_dataset(classes_from=n).values()} for n in (1, 2)] == [
        set(parents),
        set(CLASSES),
    ]
    groups = Counter(image.group for image in list_images(Source(tmp_path, classes_from=2), notices).images)
    assert set(groups.values()) == {2 if len(parents) == 2 else 6}


@pytest.mark.parametrize(
    ("header", "is_rejected"),
    [("id,grade,x", True), ("file,label,batch", True), ("file,author,x", False), ("file,x,label", False)],
)
def test_table_that_conflicts_with_directories_raises(header, is_rejected, read_dataset):
    image_paths = [f"part{n % 2}/{name}" for n, (name, _) in enumerate(LABELLED_IMAGES)]
    third_column = [n % 2 if header.endswith(("batch", "label")) else 0 for n in range(24)]
    table = {
        "about.csv": [
            header,
            *(f"{name},{kind},{x}" for (name, kind), x in zip(LABELLED_IMAGES, third_column, strict=True)),
        ]
    }
    if is_rejected:
        assert "about.csv. If the directories (part0, part1) are the classes" in get_error_message(
            read_dataset, image_paths, table
        )
    assert read_dataset(image_paths, table, classes_from=1 if is_rejected else None)["part0/1.png"] == (
        "part0",
        "",
    )


@pytest.mark.parametrize(
    "name", ["{kind}.{n}.png", "{kind}_{n}_b.png", "{kind} ({n}).png", "{n}-{kind}.png", "{kind}{n}.png"]
)
def test_classes_in_file_names_are_suggested(name, read_dataset):
    expected = {name.format(kind=kind, n=n): (kind, "") for kind in ("red oak", "elm") for n in range(3)}
    assert "--classes-from name" in get_error_message(read_dataset, expected)
    assert read_dataset(classes_from="name") == expected


def format_rows(line):
    return [
        line.format(n=n, name=name, kind=kind, hot=",".join(str(int(k == kind)) for k in CLASSES))
        for n, (name, kind) in enumerate(LABELLED_IMAGES)
    ]


@pytest.mark.parametrize(
    ("file", "lines"),
    [
        ("t.csv", ["file,ash,elm,oak", *format_rows("{name},{hot}")]),
        (
            "t.csv",
            [
                "Trees",
                "",
                "FILE;ash;elm;oak",
                *(row.replace(",", ";").replace(";1", ";TRUE") for row in format_rows("{name},{hot}")),
            ],
        ),
        ("t.txt", format_rows("{name} {kind}")),
        ("t.txt", ["# A remark, and another", "#image label size", "", *format_rows("{name}  {kind} {n}")]),
        ("t.jsonl", [*format_rows('{{"file_name": "{name}", "label": "{kind}"}}'), ""]),
        (
            "t.json",
            [
                json.dumps(
                    [{"data": {"image": name}, "label": [kind]} for name, kind in LABELLED_IMAGES], indent=1
                )
            ],
        ),
        ("t.json", [json.dumps(dict(LABELLED_IMAGES))]),
        ("t.csv", format_rows("gs://bucket/batch%201/{name},{kind}")),
        ("t.csv", format_rows("https://host.example/a/{name}?signature=a.b,{kind}")),
        (
            "t.csv",
            [
                "id,image,label",
                *(
                    f"{24 - n},/data/upload/3/0a1b2c3d-{name},{kind}"
                    for n, (name, kind) in enumerate(LABELLED_IMAGES)
                ),
            ],
        ),
        ("t.csv", ["id,name,label", *format_rows("{n},{name},{kind}")]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_table_formats_give_the_same_labels(file, lines, encoding, read_dataset):
    actual = read_dataset(dict(LABELLED_IMAGES), {file: "\r\n".join(lines).encode(encoding)}, file)
    assert actual == {name: (kind, "") for name, kind in LABELLED_IMAGES}


def test_list_file_allows_spaces_in_names_and_labels(read_dataset):
    table = {"t.txt": ["my ash.png red oak", "b.png elm"]}
    assert read_dataset(["my ash.png", "b.png"], table, "t.txt") == {
        "my ash.png": ("red oak", ""),
        "b.png": ("elm", ""),
    }


def test_row_ids_are_not_used_when_the_image_column_matches_nothing(read_dataset):
    table = {"t.csv": ["id,image,label", *format_rows("{n},scan-{kind}{n}.jpg,{kind}")]}
    assert "--photo-column id" in get_error_message(read_dataset, dict(LABELLED_IMAGES), table, "t.csv")


@pytest.mark.parametrize(
    ("header", "values", "splits"),
    [
        ("dataset", ("Train", "TEST"), ("train", "test")),
        ("fold type", ("training", "val"), ("train", "valid")),
        ("isValid", ("False", "True"), ("train", "valid")),
        ("IS_TRAINING_IMAGE", ("1", "0"), ("train", "test")),
        ("is_blurry", ("0", "1"), ("", "")),
    ],
)
def test_split_column_is_detected_by_its_values(header, values, splits, read_dataset):
    table = [
        f"file,label,{header}",
        *(f"{name},{kind},{values[n % 2]}" for n, (name, kind) in enumerate(LABELLED_IMAGES)),
    ]
    actual = read_dataset(dict(LABELLED_IMAGES), {"t.csv": table}, "t.csv")
    assert (actual["1.png"][1], actual["2.png"][1]) == splits


def test_one_hot_columns_may_include_train_and_are_selected_together(read_dataset):
    table = {"t.csv": ["file,car,train,boat", *format_rows("{name},{hot}")]}
    for columns in ({}, {"label": "car"}):
        assert {*read_dataset(dict(LABELLED_IMAGES), table, "t.csv", columns=columns).values()} == {
            ("car", ""),
            ("train", ""),
            ("boat", ""),
        }


@pytest.mark.parametrize("name", ["_classes.csv", "metadata.csv", "mine.tsv"])
def test_table_in_each_split_directory_is_discovered(name, read_dataset):
    expected = {
        f"{split}/{n}.png": (CLASSES[n + k], split)
        for k, split in enumerate(("train", "test"))
        for n in (0, 1)
    }
    tables = {
        f"{split}/{name}": ["file,label", f"0.png,{CLASSES[k]}", f"1.png,{CLASSES[k + 1]}"]
        for k, split in enumerate(("train", "test"))
    }
    assert read_dataset(expected, tables) == read_dataset((), None, f"train/{name}") == expected


def test_multiple_tables_define_splits_and_are_saved(engine, tmp_path, store):
    data = write_images(tmp_path / "data", dict(LABELLED_IMAGES))
    lines = format_rows("{name} {kind}")
    tables = [
        write_file(data / name, "\n".join(part).encode())
        for name, part in (("train_list.txt", lines[::2]), ("Test.txt", lines[1::2]))
    ]
    assert extract_features(Source(data, tables), store, [A]).splits["test"] == 12
    assert preview_data(data, store).splits == {"train": 12, "test": 12}
    assert inspect_store(store).remembered["labels"] == tuple(map(str, tables))


def test_archives_raise_or_warn(tmp_path, notices):
    with zipfile.ZipFile(tmp_path / "ash.zip", "w") as archive:
        archive.writestr("1.png", generate_png(0))
    for path in (tmp_path, tmp_path / "ash.zip"):
        with pytest.raises(DataError, match="Unpack"):
            preview_data(path)
    preview_data(write_images(tmp_path, ["elm/1.png", "oak/1.png"]), progress=notices)
    assert "Archives are not read: ash.zip" in notices.text


@pytest.mark.parametrize(
    ("name", "expected_text"),
    [("1.dcm", "DICOM"), ("IM0001", "DICOM"), ("1.mp4", "no images: ash/")],
)
def test_class_without_readable_images_is_reported(name, expected_text, engine, tmp_path, store, notices):
    data = write_images(tmp_path / "data", ["elm/1.png", "oak/1.png"])
    write_file(data / "ash" / name, bytes(128) + (b"DICM" if expected_text == "DICOM" else b""))
    assert extract_features(data, store, [A], progress=notices).classes == 2
    assert expected_text in notices.text


def test_single_training_class_raises_before_extraction(tmp_path, store):
    with pytest.raises(DataError, match=r"training split .* contains one class, 'good'"):
        extract_features(
            write_images(tmp_path / "data", ["train/good/1.png", "test/good/1.png", "test/bad/1.png"]),
            store,
            [A],
        )
    assert not store.exists()


def test_preview_is_reported_before_extraction(engine, data, store, notices):
    engine.before_image = lambda: notices.preview
    extract_features(data, store, [A], progress=notices)
    assert notices.preview.startswith(
        "Found 36 images of 3 classes: blue (12), green (12), red (12).\n  Labels from directory level 1"
    )


def test_each_class_may_have_only_a_test_subdirectory(read_dataset):
    expected = {
        f"{kind}/{name}": (kind, split)
        for kind in CLASSES
        for name, split in (("1.png", "train"), ("2.png", "train"), ("test/3.png", "test"))
    }
    assert read_dataset(expected) == expected


def test_table_images_keep_the_split_of_their_directory(read_dataset):
    actual = read_dataset(["images/a.png", "test/b.png"], {"t.csv": ["a,ash", "b,elm"]}, "t.csv")
    assert actual == {"images/a.png": ("ash", ""), "test/b.png": ("elm", "test")}
