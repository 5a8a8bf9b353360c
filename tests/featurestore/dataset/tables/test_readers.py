"""The file formats of label tables."""

import io
import json

import openpyxl
import pytest

from featurestore import Columns, Source, extract_features, preview_data
from featurestore.base.errors import DataError
from featurestore.base.progress import SILENT
from featurestore.dataset.listing import list_images
from tests.featurestore.dataset.tables.helpers import format_table, get_labels
from tests.samples import write_file, write_images
from tests.tiny import A

COCO = {
    "images": [{"id": 7 - index, "file_name": f"p{index}.png"} for index in range(3)],
    "annotations": [
        {"image_id": image, "category_id": tag} for image, tag in [(7, 1), (7, 5), (7, 5), (6, 5)]
    ],
    "categories": [{"id": 1, "name": "a"}, {"id": 5, "name": "b, c"}],
}


def save_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "document",
    [
        COCO,
        {"classes": ["a", "b, c"], "labels": {"p0": [0, 1], "p1": 1, "p2": None}},
        {"classes": None, "labels": {"p0": [{"label": "a"}, {"label": "b, c"}], "p1": "b, c", "p2": []}},
        [
            {"image": "p0.png", "label": {"choices": ["a", "b, c"]}},
            {"image": "p1.png", "label": "b, c"},
            {"image": "p2.png"},
        ],
        [
            {"image": "p0.png", "result": [{"label": ["a"]}, {"label": ["b, c"]}]},
            {"image": "p1.png", "result": [{"label": ["b, c"]}]},
            {"image": "p2.png", "result": []},
        ],
    ],
    ids=["COCO", "FiftyOne indices", "FiftyOne objects", "Label Studio", "nested lists"],
)
def test_all_json_formats_give_the_same_labels(document, read_table):
    listing = read_table(json.dumps(document), "labels.json", task="tags")
    assert get_labels(listing, 3) == [["a", "b, c"], ["b, c"], []]


def test_json_lines_are_recognised_under_any_extension(read_table):
    lines = [
        json.dumps({"source-ref": f"s3://bucket/p{index}.png", "label": "ab"[index]}) for index in (0, 1)
    ]
    assert get_labels(read_table("\n".join(lines), "output.manifest"), 2) == ["a", "b"]


def test_a_coco_file_that_conflicts_with_class_directories_raises(tmp_path):
    write_images(tmp_path, ["site1/p0.png", "site1/p1.png", "site2/p2.png"])
    write_file(tmp_path / "instances.json", json.dumps(COCO).encode())
    with pytest.raises(DataError, match=r"labels=.*instances\.json"):
        preview_data(tmp_path, None)


@pytest.mark.parametrize(
    "text",
    [
        "2\nsea sky\np0.png  1 -1\np1.png -1  1\n",
        '"file" "label"\n"1" "p0.png" "sea"\n"2" "p1.png" "sky"\n',
        "Labels\nBild;Klasse\np0.png;sea\np1.png;sky\n",
        "# image label\np0.png sea\np1.png sky\n",
    ],
)
def test_headers_may_be_short_or_follow_titles(text, read_table):
    assert get_labels(read_table(text, "labels.txt"), 2) == ["sea", "sky"]


@pytest.mark.parametrize("header", ["file,label", "Bild,Klasse,"])
def test_an_unquoted_delimiter_in_every_row_is_rejected(header, read_table):
    with pytest.raises(DataError, match=r"row 2 .*more cells"):
        read_table(f"{header}\np0.png,Corn, healthy\np1.png,Apple, rust\n")


def test_an_error_value_in_a_workbook_is_a_missing_label(read_table):
    listing = read_table(save_workbook([("file", "label"), ("p0", "a"), ("p1", "#N/A")]), "labels.xlsx")
    assert get_labels(listing, 2) == ["a", None]
    assert [row.path for row in listing.skipped] == ["p1.png"]


def test_a_formula_with_no_stored_value_is_rejected_only_in_a_used_column(read_table):
    content = save_workbook([("file", "label", "check"), ("p0", "a", "=B2")])
    assert get_labels(read_table(content, "labels.xlsx"), 1) == ["a"]
    with pytest.raises(DataError, match=r"row 2.*formula"):
        read_table(content, "labels.xlsx", columns={"label": "check"})


def test_a_table_without_labels_still_gives_splits_and_groups(data_directory, tmp_path):
    table = write_file(tmp_path / "labels.csv", b"file,label,split,group\np0.png,,test,g\n")
    image = list_images(Source(data_directory, table), SILENT, partial=True).images[0]
    assert (image.path, image.label, image.split, image.group) == ("p0.png", "", "test", "g")


class StubDataFrame:
    """A stub of the pandas DataFrame methods that the reader calls. As in pandas, `bool()` raises."""

    def convert_dtypes(self):
        return self

    def to_csv(self):
        return format_table("label,size", [("a", "big"), ("a", "small"), ("b", "big")])

    def __bool__(self):
        raise ValueError("ambiguous")


def test_a_data_frame_is_accepted_but_cannot_be_reloaded_from_the_store(engine, data_directory, store):
    source = Source(data_directory, StubDataFrame(), Columns(label="size"))
    assert extract_features(source, store, [A]).classes == 2
    assert preview_data(Source(data_directory, StubDataFrame()), store).counts == {"big": 16, "small": 8}
    with pytest.raises(DataError, match="DataFrame"):
        preview_data(data_directory, store)
