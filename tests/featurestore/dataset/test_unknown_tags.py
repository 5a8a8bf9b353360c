"""A tag with an empty or missing 0/1 column is unknown, not absent."""

import pytest

from featurestore import Source
from featurestore.base.errors import DataError
from featurestore.base.labels import decode_tags
from featurestore.dataset.listing import list_images
from featurestore.dataset.unknown_tags import mark_unannotated_tags
from tests.samples import write_file, write_images

FULL_TABLE = "file,sea,sky,sun\n0.png,1,1,1\n1.png,0,0,0\n"


@pytest.fixture
def read_tables(tmp_path, notices):
    data = write_images(tmp_path / "data", [f"{index}.png" for index in range(4)])

    def read_listing(*tables):
        files = [
            write_file(tmp_path / f"table{index}.csv", text.encode()) for index, text in enumerate(tables)
        ]
        return list_images(Source(data, files, task="tags"), notices)

    return read_listing


def get_tags(listing):
    return {image.path: decode_tags(image.label) for image in listing.images}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    "partial_table", ["file,sea,sky\n2.png,1,0\n3.png,0,\n", "file,sea,sky,sun\n2.png,1,0,\n3.png,0,,\n"]
)
def test_a_tag_that_only_another_table_has_is_unknown(partial_table, is_first, read_tables, notices):
    tables = [partial_table, FULL_TABLE] if is_first else [FULL_TABLE, partial_table]
    assert get_tags(read_tables(*tables)) == {
        "0.png": (["sea", "sky", "sun"], []),
        "1.png": ([], []),
        "2.png": (["sea"], ["sun"]),
        "3.png": ([], ["sky", "sun"]),
    }
    assert f"table{0 if is_first else 1}.csv are unknown there: sun" in notices.text


def test_tables_with_different_tags_for_one_image_are_merged(read_tables):
    listing = read_tables("file,sea,sky\n0.png,1,\n1.png,0,1\n", "file,sea,sun\n0.png,1,0\n1.png,,1\n")
    assert get_tags(listing) == {"0.png": (["sea"], ["sky"]), "1.png": (["sky", "sun"], [])}


def test_tables_that_contradict_each_other_are_rejected(read_tables):
    with pytest.raises(DataError, match=r"table1\.csv, row 2.*0\.png.*'sky'"):
        read_tables(FULL_TABLE, "file,sea,sky\n0.png,1,0\n")


def test_only_model_tags_without_values_become_unknown(read_tables, notices):
    listing = read_tables("file,Sea,sky,sun\n0.png,1,0,\n1.png,0,0,\n")
    marked = mark_unannotated_tags(listing, ["sea", "sky", "sun", "tree"], notices)
    assert get_tags(marked) == {"0.png": (["Sea"], ["sun", "tree"]), "1.png": ([], ["sun", "tree"])}
    assert "ignored: sun, tree" in notices.text


def test_a_tag_missing_from_every_tag_list_is_absent(read_tables, notices):
    listing = read_tables("file,tags\n0.png,sea|sky\n1.png,sea\n")
    assert mark_unannotated_tags(listing, ["sea", "sun"], notices) == listing
