"""Task inference from a label table, and label parsing for each task."""

from collections import Counter

import pytest

from featurestore import CocktailError, Columns, Source
from featurestore.base.labels import decode_tags, encode_tags
from featurestore.base.progress import SILENT
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.splits import assign_splits
from featurestore.store.preview import list_images_for_store
from tests.samples import write_file, write_images


@pytest.fixture
def read_tsv(tmp_path, notices):
    """Return a function that writes a TSV table and returns its task and its labels by file stem."""
    write_images(tmp_path / "data", [f"{index}.png" for index in range(24)])

    def read_task_and_labels(header, cells, task=None, stems=range(24), **columns):
        rows = [
            f"file\t{header}",
            *(f"{stem}.png\t{cells[index % len(cells)]}" for index, stem in enumerate(stems)),
        ]
        source = Source(
            tmp_path / "data",
            write_file(tmp_path / "t.tsv", "\n".join(rows).encode()),
            Columns(**columns),
            task=task,
        )
        listing = list_images_for_store(source, None, notices, min_class_count=2)
        return listing.task, {image.path.removesuffix(".png"): image.label for image in listing.images}

    return read_task_and_labels


@pytest.mark.parametrize(
    ("header", "cells", "task", "expected_second_label"),
    [
        ("weight_g", [str(100 + n % 12) for n in range(24)], "number", "101.0"),
        ("label", [str(37 * n) for n in range(24)], "number", "37.0"),
        ("y", [f"{n},5 kg" for n in range(24)], "number", "1.5"),
        ("defect", ["0", "0.33", "0.67", "1", "NA"], "number", "0.33"),
        ("label", ["a|b", "a", "b"], "tags", '["a"]'),
        ("label", ["['a']", "['a', 'b c']"], "tags", '["a", "b c"]'),
        ("tags", ["sky", "sky sea", "sea"], "tags", '["sea", "sky"]'),
        ("label", ["a; b", "", "b"], "tags", "[]"),
        ("sea\tsky", ["1\t1", "1\t", "0\t0", "0\t1"], "tags", '["sea", null, "sky"]'),
        ("label", [str(n) for n in range(24)], "class", "1"),
        ("grade", ["1", "2", "3"], "class", "2"),
        ("label", ["1.1", "1.2", "2.1"], "class", "1.2"),
        ("label", ["shirt", "polo shirt", "t shirt", "red apple", "green apple"], "class", "polo shirt"),
        ("label", ["red apple", "green apple", "red pear", "green pear"], "class", "green apple"),
        ("label", ["tench, Tinca tinca", "carp, Cyprinus"], "class", "carp, Cyprinus"),
    ],
)
def test_task_is_inferred_from_the_table(header, cells, task, expected_second_label, read_tsv, notices):
    inferred_task, labels = read_tsv(header, cells)
    assert (inferred_task, labels["1"]) == (task, expected_second_label)
    if task != "class" and "\t" not in header and header != "tags" and "[" not in cells[0]:
        assert "--task class" in notices.text
        assert read_tsv(header, cells, "class")[1]["0"] == cells[0]


def test_integer_class_labels_give_a_regression_hint(read_tsv, notices):
    assert read_tsv("grade", ["1", "2", "3"])[0] == "class"
    assert "--task number" in notices.text
    assert read_tsv("grade\tstate", ["1\tok", "2\tbad", "3\tok"], "number")[1]["1"] == "2.0"


def test_multiple_rows_for_one_image_are_merged_into_tags(read_tsv):
    rows = {"cells": ["red car", "tree", "tree"], "stems": [0, 0, 1]}
    expected = "tags", {"0": '["red car", "tree"]', "1": '["tree"]'}
    assert read_tsv("tag", **rows) == read_tsv("label", task="tags", **rows) == expected
    with pytest.raises(CocktailError, match=r"two labels.*task='tags'"):
        read_tsv("label", **rows)


def test_selected_tag_column_is_read_like_a_single_binary_column(read_tsv):
    assert read_tsv("sea\tsky", ["1\t1", "0\t0"], label="sea") == read_tsv("sea", ["1", "0"])


@pytest.mark.parametrize(
    ("header", "cells", "task", "message"),
    [
        ("label", ["sky", "sky sea", "sea", "sea sun", "sun sky"], None, "task='tags' or task='class'"),
        ("text", [f"a photo of tree number {n}" for n in range(24)], None, "captions"),
        ("sea\tsky", ["1\t1", "1\t", "\t1"], None, "unknown.* 0"),
        ("sea\tsky", ["1\t1", "0\t1"], "class", "row 2 .*several"),
        ("age", ["3", "old"], "number", "'old'.*not a number"),
        ("age", ["3"], "number", "label 3"),
        ("mass", ["3 kg", "500 g"], "number", "one unit"),
        ("mass", ["1,250", "12"], "number", "1.250 or 1250"),
        ("mass", ["1,5", "2.5"], "number", "decimal separator"),
        ("mass", ["1", "1e99"], "number", "the limit"),
    ],
)
def test_ambiguous_or_invalid_labels_are_rejected(header, cells, task, message, read_tsv):
    with pytest.raises(CocktailError, match=message):
        read_tsv(header, cells, task)


def test_rare_tags_are_stratified_across_splits():
    images = []
    for index in range(600):
        tags = [f"rare {index % 40}", f"rare {(index * 7 + 1) % 40}"] if index < 80 else []
        if index % 3 == 0:
            tags.append("common")
        images.append(ImageRecord(str(index), encode_tags(tags), hash=f"{index * 7919 % 600:03}"))
    assigned_images = assign_splits(images, {}, SILENT, task="tags")
    tag_split_pairs = {(tag, image.split) for image in assigned_images for tag in decode_tags(image.label)[0]}
    split_count_by_tag = Counter(tag for tag, _ in tag_split_pairs)
    assert Counter(split_count_by_tag.values())[3] >= 38
    assert min(split_count_by_tag.values()) >= 2
    assert 80 < sum(image.split == "test" for image in assigned_images) < 115
