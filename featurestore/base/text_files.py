"""Reading the text files that users supply: tables, lists and configuration files."""

from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument

MAX_BYTES = 200_000_000
UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Excel writes for "CSV" on Windows. Given all encodings, chardet takes short tables for DOS.
_CODE_PAGES = (*(f"cp{number}" for number in range(1250, 1257)), "gb18030", "big5hkscs", "cp932", "cp949")


def check_encoding(encoding: str | None) -> None:
    """Raise `DataError` unless `encoding` is None or the name of a text encoding."""
    try:
        "text".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise DataError(
            Argument("encoding", encoding), " is unknown. Try cp1252, gbk or shift_jis."
        ) from None


def read_bytes(file: Path) -> bytes:
    """Return the content of `file`. Raise `DataError` if it is missing or larger than `MAX_BYTES`."""
    if not file.is_file():
        raise DataError(f"{file} does not exist, or is not a file. Check the path.")
    if file.stat().st_size > MAX_BYTES:
        raise DataError(f"{file} is larger than the limit of {MAX_BYTES // 10**6} MB. Remove unused columns.")
    return file.read_bytes()


def decode_file(file: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return the text of `file` and its encoding. `encoding` applies if the file is not UTF-8 or UTF-16."""
    import chardet

    content = read_bytes(file)
    detected = chardet.detect(
        content,
        max_bytes=MAX_BYTES,
        include_encodings=UNICODE_ENCODINGS if encoding else UNICODE_ENCODINGS + _CODE_PAGES,
        no_match_encoding=None,
        compat_names=False,
    )
    encoding = detected["encoding"] or encoding or "utf-8"
    try:
        return content.decode(encoding), encoding
    except UnicodeError as error:
        raise DataError(
            f"{file} is not valid {encoding} text. Save it as UTF-8, or specify its encoding with ",
            Argument("encoding"),
        ) from error


def read_text(file: Path, encoding: str | None = None) -> str:
    """Return the text of `file`, as `decode_file` decodes it."""
    return decode_file(file, encoding)[0]
