"""The annotation file, and matching its rows to images."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore import CocktailError
from featurestore.dataset.annotations import (
    Annotation,
    format_annotations_csv,
    match_annotations,
    read_annotations,
)
from featurestore.dataset.records import ImageRecord
from tests.samples import write_file

ANNOTATIONS = [
    Annotation("=cmd().jpg", "a" * 64, "label", "@crème, brûlée", "chosen"),
    Annotation(
        "b.jpg",
        "b" * 64,
        "exclude",
        label="",
        selection_method="review",
        reviewed_findings=("label", "like-aaaaaaaaaaaa"),
        extra_cells=(("why", "blurred"),),
    ),
]


def export_csv(encoding, delimiter=",", transform_row=lambda row: row):
    text = io.StringIO()
    rows = csv.reader(io.StringIO(format_annotations_csv(ANNOTATIONS).lstrip("\ufeff")))
    csv.writer(text, delimiter=delimiter).writerows(map(transform_row, rows))
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        format_annotations_csv(ANNOTATIONS).encode(),
        export_csv("utf-8", ";") + b";;;;;;\r\n",
        export_csv("utf-8-sig", "\t"),
        export_csv("utf-8", transform_row=lambda row: row[::-1]),
        export_csv("utf-8").replace(b"path,label", b"Path, Label"),
    ],
)
def test_annotations_are_read_from_any_spreadsheet_export(content, tmp_path):
    assert read_annotations(write_file(tmp_path / "answers.csv", content)) == ANNOTATIONS


def test_annotation_file_must_be_utf8(tmp_path):
    annotations = [Annotation(f"{index}.jpg", "a" * 64, "label", "猫") for index in range(300)]
    assert (
        read_annotations(
            write_file(tmp_path / "answers.csv", format_annotations_csv(annotations)[1:].encode())
        )
        == annotations
    )
    with pytest.raises(CocktailError, match="not UTF-8"):
        read_annotations(write_file(tmp_path / "answers.csv", export_csv("cp1252")))


def test_no_cell_is_written_as_a_formula():
    assert [
        cell
        for row in csv.reader(io.StringIO(format_annotations_csv(ANNOTATIONS)))
        for cell in row
        if cell.startswith(("=", "@"))
    ] == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,cat,maybe,,,", "row 2: 'maybe' is not a valid `answer`"),
        ("a.jpg,,label,,,", "it has no label"),
        ("a.jpg,cat,skip,,,", "the label is 'cat', but `answer` is 'skip'"),
        ('"a.jpg,cat', "quotation marks"),
    ],
)
def test_invalid_row_is_rejected(row, cause, tmp_path):
    with pytest.raises(CocktailError, match=cause):
        read_annotations(
            write_file(tmp_path / "answers.csv", f"path,label,answer,asked,reviewed,hash\n{row}".encode())
        )


def test_file_without_the_required_columns_is_rejected(tmp_path):
    with pytest.raises(CocktailError, match="has no column 'path'"):
        read_annotations(write_file(tmp_path / "answers.csv", b"question,answer\nwhy,because"))


def match_labels(hash_by_path, annotations):
    matches = match_annotations(
        [ImageRecord(path, "", hash=content) for path, content in hash_by_path.items()], annotations
    )
    return {
        list(hash_by_path)[index]: annotation.label or annotation.decision
        for index, annotation in matches.items()
    }


def test_annotations_match_by_hash_or_else_by_path():
    annotations = [
        Annotation("a", "1", "label", "x"),
        Annotation("b", "2", "label", "y"),
        Annotation("c", "", "label", "z"),
    ]
    assert match_labels({"a": "2", "b": "9", "c": "3", "d": "1"}, annotations) == {
        "d": "x",
        "a": "y",
        "c": "z",
    }


@given(st.lists(st.sampled_from(["a", "b", "moved1", "moved2"]), min_size=1, max_size=3, unique=True))
def test_excluding_one_of_two_identical_images_never_excludes_both(paths):
    matches = match_labels(
        dict.fromkeys(paths, "1"), [Annotation("a", "1", "exclude"), Annotation("b", "1", "keep")]
    )
    assert list(matches.values()).count("exclude") == (len(paths) > 1)
