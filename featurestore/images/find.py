"""Listing the image files under a directory, and telling them from other files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.images.decode import read_header_mode
from featurestore.images.unsupported_formats import HEADER_BYTES, UNSUPPORTED_EXTENSIONS, is_dicom

MAX_FILES = 2_000_000
MAX_CLUSTER_FILES = 20_000_000

# A file with one of these extensions counts as an image, so it is reported if it is unreadable.
# Any other file counts only if its content is an image.
IMAGE_EXTENSIONS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".gif", ".bmp", ".webp", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".hif", ".ppm", ".pgm", ".jp2", ".jxl", *UNSUPPORTED_EXTENSIONS),
)
_ARCHIVE_EXTENSIONS = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z", ".rar")
# These are not opened, because some datasets have one for each image and that would be slow.
_TEXT_EXTENSIONS = (".txt", ".xml", ".json", ".csv")
_IGNORED_NAMES = {"__macosx", "@eadir", "$recycle.bin", "#recycle", "system volume information", "lost+found"}


def find_images(directory: Path) -> list[str]:
    """Return the sorted relative paths of the images under `directory`."""
    return find_files(directory)[0]


def find_files(directory: Path, cluster: bool = False) -> tuple[list[str], list[str]]:
    """List the files under `directory`, following symbolic links and skipping hidden files.

    Args:
        directory: The root of the listing.
        cluster: Whether the limit is `MAX_CLUSTER_FILES` instead of `MAX_FILES`.

    Returns:
        The image paths and the other paths. Both are sorted, relative to `directory`, and separated by `/`.

    Raises:
        DataError: If `directory` is not a directory, cannot be listed or has too many files.
    """
    if directory.is_file() and is_archive(directory.name):
        raise DataError(f"{directory} is an archive. Unpack it first, and pass the directory.")
    if not directory.is_dir():
        cause = "is not a directory" if directory.exists() else "does not exist"
        raise DataError(f"{directory} {cause}. Pass the directory that contains the images.")
    max_file_count = MAX_CLUSTER_FILES if cluster else MAX_FILES
    image_paths = []
    other_paths = []
    for index, (path, entry) in enumerate(_walk_directory(str(directory), "", frozenset())):
        if index >= max_file_count:
            raise DataError(
                f"{directory} contains more than {max_file_count:,} files. Pass a smaller directory."
            )
        if path.lower().endswith(IMAGE_EXTENSIONS) or _may_be_image(entry):
            image_paths.append(path)
        else:
            other_paths.append(path)
    return sorted(image_paths), sorted(other_paths)


def is_archive(name: str) -> bool:
    """Return whether the file `name` has an archive's extension."""
    return name.lower().endswith(_ARCHIVE_EXTENSIONS)


def escape_path(path: str) -> str:
    r"""Return `path` as valid UTF-8, with bytes of any other encoding escaped, as in `\xe9`."""
    return path if path.isascii() else path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def resolve_image_path(data_directory: Path, path: str) -> Path:
    """Return the file under `data_directory` for the stored `path`, reversing `escape_path` if needed."""
    if "\\x" not in path or os.path.lexists(data_directory / path):
        return data_directory / path
    unescaped_path = re.sub(r"\\x([89a-f][0-9a-f])", lambda match: chr(0xDC00 + int(match[1], 16)), path)
    return data_directory / unescaped_path


def _may_be_image(entry: os.DirEntry[str]) -> bool:
    """Return whether `entry` has an image header or is a broken link.

    A broken link counts so that it is reported: it may be a class directory on an unmounted drive.
    """
    if not entry.is_file():
        return not Path(entry.path).exists()
    if entry.name.lower().endswith(_TEXT_EXTENSIONS):
        return False
    with suppress(OSError), Path(entry.path).open("rb") as file:
        return is_dicom(file.read(HEADER_BYTES)) or bool(read_header_mode(entry.path))
    return False


def _walk_directory(
    directory: str, prefix: str, ancestors: frozenset[str]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield each file's relative path, after `prefix`, and its entry. `ancestors` holds real paths."""
    real_path = os.path.realpath(directory)
    if real_path in ancestors:  # A cycle of symbolic links.
        return
    try:
        with os.scandir(directory) as entries:
            for entry in entries:
                if entry.name.startswith(".") or entry.name.lower() in _IGNORED_NAMES:
                    continue
                if entry.is_dir():
                    yield from _walk_directory(entry.path, f"{prefix}{entry.name}/", ancestors | {real_path})
                else:
                    yield prefix + entry.name, entry
    except OSError as error:
        raise DataError(f"Cannot list {error.filename}: {error.strerror}. Fix or move it.") from error
