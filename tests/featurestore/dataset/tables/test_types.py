"""Column type inference: one type must parse every cell and determines the task, or `DataError` is raised."""

import pytest

from featurestore.base.errors import DataError
from featurestore.base.labels import decode_tags
from tests.featurestore.dataset.tables.helpers import format_rows, format_table, get_labels

ONE_HOT = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


@pytest.mark.parametrize(
    "classes",
    [
        ["A", "A+", "B", "B+", "AB+"],
        ["C", "C++"],
        ["Corn, healthy", "Corn, rust", "Apple, healthy", "Apple, rust"],
        ["animal;fox;red fox", "animal;fox;arctic fox", "plant;fern;bracken"],
        ["aves;;;bird", "mammalia;canidae;vulpes;fox", "mammalia;;;mammal", ";;;blank"],
        ["golden retriever", "labrador retriever", "poodle"],
        ["none", "NA", "unknown"],
        ["1.1", "1.10", "2.1"],
        ["[draft]", "final"],
    ],
)
def test_class_names_are_not_split_into_tags(classes, read_table):
    listing = read_table(format_table("label", classes))
    assert listing.task == "class"
    assert get_labels(listing, len(classes)) == classes


@pytest.mark.parametrize("task", [None, "tags"])
@pytest.mark.parametrize(
    "cells",
    [
        ["a|b c", "b c", "a", ""],
        ["a; b c;", "b c;", "a;", "none"],
        ["a,\u00a0b\u00a0c", "b c", "a", "-"],
        ["a+b c", "b c", "a", "None"],
        ['["a", "b c"]', '["b c"]', '["a"]', "[]"],
        ["['a' 'b c']", "['b c']", "['a']", "[]"],
        ['c("a", "b c")', "b c", "a", ""],
        ["a、b c", "b c", "a", ""],
        ["a;#b c", "b c", "a", ""],
        ['a, "b c"', "'b c'", "a", ""],
        ["[a, b c]", "[b c]", "[a]", "[]"],
        ["('a', 'b c')", "('b c',)", "('a',)", ""],
        ['{"choices": ["a", "b c"]}', "b c", "a", ""],
        [("a", "b c"), ("b c",), ("a",), ()],
    ],
)
def test_all_tag_list_notations_give_the_same_labels(cells, task, read_table):
    listing = read_table(format_table("label", cells), task=task)
    assert get_labels(listing, 4) == [["a", "b c"], ["b c"], ["a"], []]


@pytest.mark.parametrize(
    ("cells", "known_tags", "expected"),
    [
        (["golden retriever", "labrador retriever", "poodle"], (), [["golden retriever"]]),
        (["clear fern", "haze fern", "clear moss", "clear fern moss"], (), [["clear", "fern"]]),
        (["13 405", "7"], (), [["13", "405"]]),
        (["[Men's, Women's]", "[]"], (), [["Men's", "Women's"]]),
        (["[1 0\n 1]", "[0 1\n 0]"], (), [["0", "2"], ["1"]]),
        (["A+", "B"], (), [["A+"]]),
        (["Corn, healthy|Apple, rust", "Corn, healthy"], (), [["Apple, rust", "Corn, healthy"]]),
        (["sea lion|sea", "lion|rock", "sea", "lion"], (), [["sea", "sea lion"]]),
        (["sea lion", "sea", "lion"], {"sea lion", "sea", "lion"}, [["sea lion"]]),
        (["sea sky", "sun"], {"sea", "sky", "sun"}, [["sea", "sky"]]),
        (["Corn, healthy", "rust"], {"Corn, healthy", "blight"}, [["Corn, healthy"]]),
        (["none", "sea"], {"none", "sea"}, [["none"]]),
        (["NA", "#N/A", "sea"], (), [None, None]),
    ],
)
def test_tags_are_split_only_at_their_separator(cells, known_tags, expected, read_table):
    listing = read_table(format_table("label", cells), task="tags", known_labels=known_tags)
    assert get_labels(listing, len(expected)) == expected


def test_numbered_tag_columns_are_merged(read_table):
    listing = read_table(format_table("label,label_2", [("a", "b"), ("c", "")]), task="tags")
    assert get_labels(listing, 2) == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("header", "rows", "names"),
    [
        ("a,b,c", [(1, 1, 0), (0, 1, 0), (0, 0, 1)], "abc"),
        ("a,b,c", [(1, 1, -1), (-1, 1, -1), (-1, -1, 1)], "abc"),
        ("a,b,c", [("1.0", "1,00", "no"), ("FALSCH", "WAHR", "0.0"), ("n", "0", "Y")], "abc"),
        ("", [(1, 1, 0), (0, 1, 0), (0, 0, 1)], "012"),
        ("label", ["1,1,0", "0,1,0", "0,0,1"], "012"),
        ("label", ["[1. 1. 0.]", "[0. 1. 0.]", "[0. 0. 1.]"], "012"),
    ],
)
def test_all_multi_hot_notations_give_the_same_labels(header, rows, names, read_table):
    listing = read_table(format_table(header, rows))
    assert get_labels(listing, 3) == [[names[0], names[1]], [names[1]], [names[2]]]
    assert not any(decode_tags(image.label)[1] for image in listing.images)


def test_minus_one_is_unknown_if_the_table_also_contains_zero(read_table, notices):
    listing = read_table(format_table("a,b,c", [(1, 1, "-1.0"), (0, "NA", 0), (0, 0, 1)]))
    labels = {image.path: decode_tags(image.label) for image in listing.images}
    assert labels["p0.png"] == (["a", "b"], ["c"])
    assert labels["p1.png"] == ([], ["b"])
    assert "8 cells" in notices.text


def test_a_one_hot_class_of_one_image_in_a_long_table_is_kept(read_table):
    rows = [("p0.png", 1, 0, 0), ("p1.png", 0, 1, 0)] * 1000
    rows.insert(1001, ("p2.png", 0, 0, 1))
    assert get_labels(read_table(format_rows([("file", "a", "b", "rare"), *rows])), 3) == ["a", "b", "rare"]


@pytest.mark.parametrize("header", ["Confidence", "is_present"])
def test_a_presence_column_marks_absent_tags(header, read_table):
    rows = [("p0", "a", 1), ("p0", "b", 0), ("p1", "a", 0), ("p2", "a", 1), ("p2", "b", 1)]
    listing = read_table(format_rows([("ImageID", "LabelName", header), *rows]), task="tags")
    assert get_labels(listing, 3) == [["a"], [], ["a", "b"]]


@pytest.mark.parametrize(("header", "values"), [("confidence", (0.9, 0.1)), ("flag", (1, 0))])
def test_a_column_that_may_mark_absent_tags_is_rejected(header, values, read_table):
    rows = [("file", "tag", header), ("p0", "a", values[0]), ("p0", "b", values[1])]
    with pytest.raises(DataError, match=f"{header}.*`present`"):
        read_table(format_rows(rows), task="tags")


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["898", "1,035.5", "12.25"], ",", [898, 1035.5, 12.25]),
        (["898", "1.035,5", "12,25"], ";", [898, 1035.5, 12.25]),
        (["898", "1.035", "1.250.000"], ";", [898, 1035, 1250000]),
        (["898", "1.035", "2.125"], ",", [898, 1.035, 2.125]),
        (["-$5.50", "$1\u202f200.00", "$3e2", "n/a", "#DIV/0!"], ",", [-5.5, 1200, 300, None, None]),
    ],
)
def test_number_format_is_inferred_per_column(cells, delimiter, expected, read_table):
    assert get_labels(read_table(format_table("price", cells, delimiter)), len(cells)) == expected


def test_integer_and_float_notations_are_one_class(read_table):
    assert get_labels(read_table(format_table("label", ["1", "1.0", "2"])), 3) == ["1", "1", "2"]
    assert get_labels(read_table(format_table("label", ["1"]), known_labels={"1.0"}), 1) == ["1.0"]
    listing = read_table(format_table("label", ["1.0", "2.0"]), known_labels={"1", "2"})
    assert get_labels(listing, 2) == ["1", "2"]


@pytest.mark.parametrize(
    ("header", "rows", "options", "message"),
    [
        ("price", ["898", "1.035", "2.125"], {}, "'1.035'.*1.035 or 1035"),
        ("price", ["898", "1.2k", "950"], {}, "'898'|'950'.* and '1.2k'"),
        ("price", [*(f"{n}.5" for n in range(23)), "ask"], {}, "'ask'.*not a number"),
        ("cost,year", [("ask", 2001), (3, 2002), (4, 2003)], {"task": "number"}, "label='cost'"),
        ("Target", ["0", "1", "2", "3", "0 1"], {}, "'0 1'.*task='tags' or task='class'"),
        ("label", ["1", "1,5", "2", "5"], {}, "'1,5'.*task='tags' or task='number'"),
        ("label1,label2", [("a", "b"), ("b", "")], {}, "label='label1'.*task='tags'"),
        ("label,label", [("a", "b"), ("b", "a")], {}, "label='2'.*label='3'"),
        ("label", ["a;b", "a", "c"], {}, "'a;b'.*task='tags' or task='class'"),
        ("label", [*["a", "b"] * 11, "a", "a;b"], {}, r"row 25 .*several.*\(a, b\).*task='tags'"),
        ("label", ["a,b", "b,c", "a", "b", "a;c"], {"task": "tags"}, "'a;c'.*'a,b'"),
        ("label", ["a b", "b c", "a", "c"] * 5 + ["a;b", "a", "b", "c"], {"task": "tags"}, "'a;b'.*'a b'"),
        ("label", ["polo shirt", "shirt", "hat"], {"task": "tags"}, "'polo shirt'.*one tag or several"),
        ("label", ['{"a": true, "b": false}', "a"], {}, "not a list of names"),
        ("label", ["['a\\x']", "[]"], {}, "not a list of names"),
        ("label", ["1 0 0", "0 1"], {}, "different lengths"),
        ("label", ["1 0 0", "0 1 0", "0 0 2"], {}, "'0 0 2'.*vectors"),
        ("a,b,c", [*ONE_HOT * 7, *ONE_HOT[:2], (1, 1, 0)], {}, "row 25 .*several"),
        ("a,b,c", [*ONE_HOT, (1, 1, 2)], {"task": "tags"}, "column c .*'2'"),
        ("a,b", [(1, -1), (-1, 1), (-1, 0)], {"task": "tags"}, "absent or unknown"),
        ("label,part", [("a", "train"), ("b", "train"), ("a", "holdout")], {}, "'holdout'.*not a split"),
    ],
)
def test_ambiguous_columns_are_rejected_with_an_example(header, rows, options, message, read_table):
    with pytest.raises(DataError, match=message):
        read_table(format_table(header, rows, ";"), **options)


def test_repeated_integers_under_an_unknown_header_need_a_task(read_table):
    rows = [(f"p{index % 12}.png", 20 + 3 * (index % 12)) for index in range(48)]
    table = format_rows([("file", "Alter"), *rows])
    with pytest.raises(DataError, match="task='number' or task='class'"):
        read_table(table)
    assert get_labels(read_table(table, task="number"), 2) == [20, 23]


@pytest.mark.parametrize("marker", ["#N/A", "NULL", "<NA>", "\\N"])
def test_a_null_marker_is_a_missing_label(marker, read_table):
    assert get_labels(read_table(format_table("label", ["a", marker])), 2) == ["a", None]


def test_a_fold_column_is_not_read_as_a_tag(read_table):
    listing = read_table(format_table("a,b,fold", [(1, 1, 0), (0, 1, 1), (0, 0, 2)]), task="tags")
    assert get_labels(listing, 3) == [["a", "b"], ["b"], []]


def test_a_binary_column_named_group_does_not_define_groups(read_table):
    listing = read_table(format_table("label,Group", [("a", 0), ("b", 1)]))
    assert {image.group for image in listing.images} == {""}


def test_unassigned_rows_have_no_split(read_table):
    listing = read_table("UNASSIGNED,gs://bucket/p0.png,a\nTEST,gs://bucket/p1.png,b\n")
    assert [(image.label, image.split) for image in listing.images] == [("a", ""), ("b", "test")]
