"""Valid UTF-8 is always decoded as UTF-8. Other encodings are detected and reported, or set by `encoding`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore import Source, extract_features, inspect_store, preview_data
from featurestore.base.errors import DataError
from featurestore.base.text_files import read_text
from tests.featurestore.dataset.tables.helpers import format_table, get_labels
from tests.samples import write_file
from tests.tiny import A


@pytest.mark.slow
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"])), st.sampled_from([0, 300, 30_000]))
def test_valid_utf8_is_read_as_utf8(tmp_path_factory, label, ascii_row_count):
    text = "file,label\n" + "a.png,cat\n" * ascii_row_count + f"b.png,{label}\n"
    file = write_file(tmp_path_factory.getbasetemp() / "utf8.csv", text.encode())
    assert read_text(file) == text
    assert read_text(file, "gbk") == text


@pytest.mark.parametrize("label", ["猫", "açaí", "C+ABC-", "~{VP~}"])
def test_utf8_gets_no_notice(label, read_table, notices):
    assert get_labels(read_table(format_table("label", [label, "x"]), task="class"), 2) == [label, "x"]
    assert not notices.text


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gb18030", ["正常", "划痕", "裂纹"]),
        ("cp932", ["りんご", "みかん"]),
        ("cp1251", ["кошка", "собака"]),
        ("cp1252", ["10 € note", "größe"]),
    ],
)
def test_a_code_page_is_detected_and_reported(encoding, labels, read_table, notices):
    assert get_labels(read_table(format_table("label", labels).encode(encoding)), len(labels)) == labels
    assert encoding in notices.text
    assert "--encoding" in notices.text


def test_explicit_encoding_is_used_and_saved(engine, data_directory, tmp_path, store):
    table = write_file(tmp_path / "labels.csv", format_table("label", ["猫", "狗"]).encode("gbk"))
    extract_features(Source(data_directory, table, encoding="gbk"), store, [A])
    assert inspect_store(store).remembered["encoding"] == "gbk"
    assert preview_data(data_directory, store).counts == {"猫": 12, "狗": 12}


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "base64"])
def test_a_wrong_encoding_is_rejected(encoding, read_table):
    with pytest.raises(DataError, match=encoding):
        read_table(format_table("label", ["猫", "狗"]).encode("gbk"), encoding=encoding)
