"""Matching file names, as users write them in tables and lists, to the image paths on disk."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from featurestore.images.find import escape_path

_URL_PATTERN = re.compile(r"[a-z][a-z0-9+]+://|/data/(upload|local-files)/")
_UPLOAD_PREFIX_PATTERN = re.compile(
    r"(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{6,})(?:__|[-_])(.+\.\w+)"
)


class ImagePathIndex:
    """An index of image paths by full path and by every path suffix, with and without the extension.

    Attributes:
        example_path: The first path, for error messages.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_suffix: dict[str, list[str]] = defaultdict(list)
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self.example_path = ""
        for path in paths:
            self.example_path = self.example_path or escape_path(path)
            full_key = _normalise_path(escape_path(path))
            stem_key = full_key.rpartition(".")[0] if "." in full_key.rpartition("/")[2] else full_key
            for key in {full_key, stem_key}:
                self._by_path[key].append(path)
                for suffix in _list_path_suffixes(key)[1:]:
                    self._by_suffix[suffix].append(path)

    def match(self, name: str) -> list[str]:
        """Return the image paths that `name` may refer to.

        `name` may omit the extension, omit or add leading directories, and differ in letter case.
        Only a URL, whose directories are the server's, matches a file of the same name in another directory.
        """
        key = _normalise_path(name).removeprefix("./")
        matches = self._lookup_key(key) or self._match_longer_path(key) or self._match_uploaded_name(key)
        if len(matches) > 1:
            return [path for path in matches if f"/{path}".endswith(f"/{name}")] or matches
        return matches

    def match_full_path(self, path: str) -> list[str]:
        """Return the image paths that equal the whole of `path`, with or without their extension."""
        return self._by_path.get(_normalise_path(posixpath.normpath(path.replace("\\", "/"))), [])

    def _lookup_key(self, key: str) -> list[str]:
        return self._by_path.get(key) or self._by_suffix.get(key) or []

    def _match_longer_path(self, key: str) -> list[str]:
        """Match a `key` that has additional leading directories."""
        for suffix in _list_path_suffixes(key):
            if suffix in self._by_path:
                return self._by_path[suffix]
        return []

    def _match_uploaded_name(self, key: str) -> list[str]:
        """Match a URL, or a file name to which an upload added a random prefix."""
        suffixes = [key]
        if _URL_PATTERN.match(key):
            url, _, query = key.partition("?")
            quoted_path = query.removeprefix("d=") if query.startswith("d=") else url
            suffixes = _list_path_suffixes(_normalise_path(unquote(quoted_path)))
        if match := _UPLOAD_PREFIX_PATTERN.fullmatch(suffixes[-1].rpartition("/")[2]):
            suffixes.append(match[1])
        return next(filter(None, map(self._lookup_key, suffixes)), [])


def _normalise_path(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/")


def _list_path_suffixes(path: str) -> list[str]:
    """Return `["a/b/c", "b/c", "c"]` for `"a/b/c"`."""
    suffixes = [path]
    while "/" in suffixes[-1]:
        suffixes.append(suffixes[-1].partition("/")[2])
    return suffixes
