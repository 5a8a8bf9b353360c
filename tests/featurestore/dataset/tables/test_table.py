"""Matching the rows and columns of a label table to images, labels, splits and groups."""

import re

import openpyxl
import pytest

from featurestore import Columns, Source
from featurestore.base.errors import DataError
from featurestore.dataset.listing import list_images
from tests.samples import write_file, write_images

EXPECTED_LABELS = {"a.png": "NA", "b.png": "None", "img/c.png": "007", "é.png": "Café"}
VALID_CSV = "file,label\na.png,NA\nb.png,None\nimg/c.png,007\né.png,Café\n"


@pytest.fixture
def read_listing(tmp_path, notices):
    """Return a function that lists the images of `EXPECTED_LABELS` with a table that contains `content`."""
    directory = write_images(tmp_path / "data", EXPECTED_LABELS)

    def write_table_and_list_images(content, name="labels.csv", **columns):
        file = write_file(tmp_path / name, content.encode() if isinstance(content, str) else content)
        return list_images(Source(directory, file, Columns(**columns)), notices)

    return write_table_and_list_images


def get_labels_by_path(listing):
    return {image.path: image.label for image in listing.images}


@pytest.mark.parametrize(
    "content",
    [
        VALID_CSV,
        VALID_CSV.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        VALID_CSV.replace(",", "\t").encode("utf-16"),
        VALID_CSV.encode("cp1252"),
        VALID_CSV.replace("\n", "\r"),
        VALID_CSV.replace(",", " , "),
        "My labels, March 2026\n,\n\n" + VALID_CSV.replace("\nb", "\n,,\n\nb"),
        "sep=;\n" + VALID_CSV.replace(",", ";"),
        VALID_CSV.replace("file,label", "FILE NAME,Breed"),
        VALID_CSV.replace("file,label", "Bild,Rasse"),
        VALID_CSV.replace("file,label\n", ""),
        VALID_CSV.replace(".png", ""),
        VALID_CSV.replace("a.png", "A.PNG").replace("img/c", "c").replace("é.png", "e\u0301.png"),
        VALID_CSV.replace("a.png", "C:\\photos\\a.png").replace("img/c", ".\\img\\c"),
        VALID_CSV + "a.png,NA\n",
        ",label,file\n0,NA,a\n1,None,b\n2,007,c\n3,Café,é\n",
        "id,file,class\na,a.png,NA\nb,b.png,None\nc,c.png,007\né,é.png,Café\n",
    ],
)
def test_table_variants_give_the_same_labels(content, read_listing):
    listing = read_listing(content)
    assert (get_labels_by_path(listing), listing.skipped) == (EXPECTED_LABELS, [])


def test_workbook_cells_are_read_as_formatted(read_listing, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes about this file"])
    sheet = workbook.create_sheet("Labels")
    for row in (["My labels"], [], ["File", "Label"], ["a", "NA"], ["b", 2.0], ["c", 7], ["é", True]):
        sheet.append([None, *row])
    sheet["C6"].number_format = "000"
    workbook.save(tmp_path / "book.xlsx")
    labels = get_labels_by_path(read_listing((tmp_path / "book.xlsx").read_bytes(), "labels.xlsx"))
    assert labels == {"a.png": "NA", "b.png": "2", "img/c.png": "007", "é.png": "TRUE"}


def test_split_and_group_columns_are_parsed(read_listing):
    listing = read_listing("file,label,Split,Group\na,x,Training,g\nb,y,VAL,g\nc,x,test,\né,y,,h\n")
    assert [(image.split, image.group) for image in listing.images] == [
        ("train", "g"),
        ("valid", "g"),
        ("test", ""),
        ("", "h"),
    ]


def test_missing_files_and_labels_are_reported(read_listing, notices):
    listing = read_listing("file,label\ngone.png,x\nother/c.png,x\na.png,x\nb.png,y\né.png,\n")
    assert get_labels_by_path(listing) == {"a.png": "x", "b.png": "y"}
    assert [(skipped.path, skipped.reason[:5]) for skipped in listing.skipped] == [
        ("gone.png", "row 2"),
        ("other/c.png", "row 3"),
        ("é.png", "row 6"),
    ]
    assert "missing file: 2" in notices.text
    assert re.search(r"no row.*labels\.csv.*excluded.*img/c\.png", notices.text)


def test_ambiguous_label_columns_are_listed_and_can_be_selected(read_listing, notices):
    content = "file,colour,shape,owner\na,red,round,p\nb,blue,square,q\n"
    with pytest.raises(DataError, match=r"columns.label='colour'.*'red'.*columns.label='shape'"):
        read_listing(content)
    assert get_labels_by_path(read_listing(content, label="Shape")) == {"a.png": "round", "b.png": "square"}
    assert "--group-column" in notices.text
    images = read_listing(content, label="2", group="owner").images
    assert [(image.label, image.group) for image in images] == [("red", "p"), ("blue", "q")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VALID_CSV + "A,other\n", "row 2.*labels.csv.*row 6.*a.png.*two labels.*'NA'.*'other'"),
        (VALID_CSV.replace("None", "shirt, blue"), "row 3 .*more cells"),
        (VALID_CSV.replace("None", '"None'), "quotation marks"),
        ("file,label,split\na,x,train\nb,y,holdout\n", "row 3.*'holdout'.*not a split"),
        ("file,label,breed\na,x,1\nb,y,2\n", "more than one column.* labels"),
        ("left,right,label\na,b,x\nb,c,y\n", "more than one column.* images"),
        ("file,group\na,x\nb,y\n", "no labels"),
        ("file,label,split\na,,train\nb,,test\n", "no labels"),
        ("file\na\nb\n", "no labels"),
        ("file,label\nx.png,1\n", "No row"),
        ("", "No row"),
    ],
)
def test_invalid_table_raises_with_the_cause(content, message, read_listing):
    with pytest.raises(DataError, match=message):
        read_listing(content)


def test_ambiguous_file_name_requires_a_directory_or_split(tmp_path, notices):
    directory = write_images(tmp_path / "data", ["train/1.png", "train/2.png", "test/1.png"])
    table = write_file(tmp_path / "labels.csv", b"id,label,split\n1,x,train\n2,y,\n1,y,test\n")
    images = list_images(Source(directory, table), notices).images
    assert [(image.path, image.label, image.split) for image in images] == [
        ("test/1.png", "y", "test"),
        ("train/1.png", "x", "train"),
        ("train/2.png", "y", "train"),
    ]
    with pytest.raises(DataError, match=r"row 2.*'1'.*test/1.png.*train/1.png"):
        list_images(Source(directory, write_file(table, b"id,label\n1,x\n2,y\n")), notices)
