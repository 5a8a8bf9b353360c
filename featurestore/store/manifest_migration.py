"""Migration of the manifests of stores before format 3."""

from typing import Any

import msgspec

from featurestore.base.errors import DataError
from featurestore.base.progress import SILENT
from featurestore.dataset.listing import read_excluded_paths
from featurestore.dataset.source import Columns, Source
from featurestore.images.find import find_images
from featurestore.store.manifest import DataOptions


def migrate_manifest_document(document: dict[str, Any]) -> dict[str, Any]:
    """Return `document` in the current format. Before format 3, it stored command-line arguments."""
    argv = document.get("arguments")
    if not argv:
        return document
    flags = dict(zip(argv[1::2], argv[2::2], strict=True))
    columns = Columns(*(flags.get(f"--{role}-column") for role in vars(Columns())))
    source = Source(argv[0], labels=flags.get("--labels"), columns=columns, exclude=flags.get("--exclude"))
    options = DataOptions.from_source(source, test_fraction=None)
    return document | {
        "choices": msgspec.to_builtins(options),
        "excluded": _recover_excluded_paths(options.source),
    }


def _recover_excluded_paths(source: Source) -> list[str]:
    """Return the paths that `source.exclude` matches now, since old manifests did not store them."""
    if not source.exclude:
        return []
    try:
        return sorted(read_excluded_paths(find_images(source.directory), source, SILENT))
    except DataError:
        return []
