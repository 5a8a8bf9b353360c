"""Labels in any supported table format either round-trip unchanged or raise `DataError`."""

import json
from contextlib import suppress

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from featurestore.base.errors import DataError
from tests.featurestore.dataset.tables.helpers import format_rows, get_labels
from tests.featurestore.dataset.tables.test_readers import save_workbook

ROUND_TRIP_SETTINGS = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
LETTERS = st.characters(categories=["L"])
WORDS = st.text(LETTERS, min_size=1, max_size=6)
# Names start with a letter, and may contain any delimiter, separator or quotation mark.
NAMES = st.builds(str.__add__, WORDS, st.text(LETTERS | st.sampled_from(list(" ,;|+\"'#.-19")), max_size=6))
NAMES = NAMES.map(str.strip).filter(lambda name: name.lower() not in ("na", "nan", "null", "none", "unknown"))
TEXT_FORMATS = st.tuples(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from(["", "Survey of March\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
TABLE_FORMATS = TEXT_FORMATS | st.sampled_from(["xlsx", "jsonl"])


def round_trip_labels(read_table, table_format, header, rows, task):
    """Write one row per image in `table_format`, and return the labels parsed for `task`."""
    header = ["file", *header]
    rows = [[f"p{index}.png", *row] for index, row in enumerate(rows)]
    if table_format == "xlsx":
        listing = read_table(save_workbook([header, [], *rows]), "labels.xlsx", task=task)
    elif table_format == "jsonl":
        lines = [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows]
        listing = read_table("\n".join(lines), "labels.jsonl", task=task)
    else:
        delimiter, encoding, title, line_terminator = table_format
        text = title + format_rows([header, [], *rows], delimiter, lineterminator=line_terminator)
        with suppress(UnicodeError):  # Skip GB18030 bytes that are also valid UTF-8.
            assume(encoding != "gb18030" or text.isascii() or not text.encode(encoding).decode())
        listing = read_table(text.encode(encoding), task=task, encoding=encoding)
    return get_labels(listing, len(rows))


@ROUND_TRIP_SETTINGS
@given(st.lists(NAMES, min_size=2, max_size=8), TABLE_FORMATS)
def test_class_labels_round_trip(read_table, classes, table_format):
    assert (
        round_trip_labels(read_table, table_format, ["label"], [[name] for name in classes], "class")
        == classes
    )


@ROUND_TRIP_SETTINGS
@given(st.data(), TABLE_FORMATS, st.sampled_from(["json", "python", "columns", "|", "; ", ","]))
def test_tags_round_trip_or_are_rejected(read_table, data, table_format, notation):
    names = NAMES if notation in ("json", "python") else WORDS.map("x{}".format)
    tags = sorted(data.draw(st.sets(names, min_size=2, max_size=4)))
    tag_lists = [tags, *map(sorted, data.draw(st.lists(st.sets(st.sampled_from(tags)), max_size=6)))]
    header = ["label"]
    if notation == "columns":
        header = tags
        rows = [[int(tag in tag_list) for tag in tags] for tag_list in tag_lists]
    else:
        format_list = {"json": json.dumps, "python": repr}.get(notation, notation.join)
        rows = [[format_list(tag_list)] for tag_list in tag_lists]
    try:
        assert round_trip_labels(read_table, table_format, header, rows, "tags") == tag_lists
    except DataError:
        assert notation != "json"  # Error messages recommend JSON, so it must always parse.


@ROUND_TRIP_SETTINGS
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=6),
    st.sampled_from([0, 2, 3]),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ","), ("", ".")]),
    st.sampled_from(["{}", "{} €", "${}", "{} kg"]),
    TABLE_FORMATS,
)
def test_numeric_labels_round_trip_or_are_rejected(
    read_table, integers, decimals, separators, template, table_format
):
    thousands_separator, decimal_separator = separators
    # With other delimiters, 1.035 is parsed as a decimal fraction.
    assume(thousands_separator != "." or decimals or table_format[0] == ";")
    values = [float(f"{integer}e-{decimals}") for integer in integers]
    translation = str.maketrans({",": thousands_separator, ".": decimal_separator})
    cells = [template.format(f"{value:,.{decimals}f}".translate(translation)) for value in values]
    try:
        assert (
            round_trip_labels(read_table, table_format, ["label"], [[cell] for cell in cells], "number")
            == values
        )
    except DataError as error:
        assert "could be" in str(error)
        assert decimals != 2
