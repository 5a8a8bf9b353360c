"""Migration of the embeddings of stores before format 6.

Such an embedding is outdated if its image's decoding has since changed. Only those are
recomputed. The images are identified by their files' headers.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from featurestore.base.errors import CorruptFileError
from featurestore.base.progress import SILENT, Progress
from featurestore.images.augmentation import parse_content_hash
from featurestore.images.decode import read_header_mode
from featurestore.images.decoder_changes import has_decoding_changed
from featurestore.images.decoding_options import DEFAULT_DECODING
from featurestore.images.find import resolve_image_path
from featurestore.store.cache import open_cache
from featurestore.store.directory import Store

_STATE_NAME = "unchecked"


def discard_outdated_embeddings(
    store: Store, data_directory: Path, paths: Mapping[str, str], progress: Progress
) -> None:
    """Delete outdated embeddings and signatures from the shards. The caller holds the store's write lock.

    `paths` maps the content hash of each current image to its path in `data_directory`. Each stored hash is
    checked once, in the first run that has its file.
    """
    saved_hashes = store.load_state(_STATE_NAME, progress)
    unchecked_hashes = _list_stored_hashes(store) if saved_hashes is None else set(saved_hashes)
    files = {
        key: resolve_image_path(data_directory, paths[key]) for key in unchecked_hashes.intersection(paths)
    }
    if saved_hashes is not None and not files:
        return
    outdated_hashes = {key for key, file in files.items() if has_decoding_changed(file)}
    if outdated_hashes:
        progress.notice(
            f"AVIF or HEIC images that now decode differently, and are recomputed: {len(outdated_hashes)}. "
            "Earlier sweeps and models were fitted on their old features, so fit them again."
        )
        for shards in store.list_embedding_shards():
            shards.discard(
                {key for key in shards.read_keys() if parse_content_hash(key) in outdated_hashes}, progress
            )
    # Before format 6, the white level of a 16-bit file's signature was not recorded.
    high_depth_hashes = {key for key, file in files.items() if read_header_mode(file).endswith(";16")}
    if outdated_hashes or high_depth_hashes:
        store.get_signature_shards(DEFAULT_DECODING).discard(outdated_hashes | high_depth_hashes, progress)
        store.save_state("copies", None, progress)
    store.save_state(_STATE_NAME, sorted(unchecked_hashes.difference(files)), progress)


def find_outdated_caches(
    store: Store, data_directory: Path = Path(), paths: Mapping[str, str] | None = None
) -> dict[str, set[str]]:
    """Return the hashes of the outdated embeddings in each cache that has any, by backbone.

    `paths` maps content hashes to current paths in `data_directory`. For other images, the last known
    path is used.
    """
    latest_directory = store.load_manifest(SILENT).data_options.data
    has_changed: dict[str, bool] = {}  # By hash, since caches share their images.
    outdated_hashes: dict[str, set[str]] = {}
    for backbone, (cache_directory, cache_paths) in _read_legacy_caches(store).items():
        for key in cache_paths.keys() - has_changed.keys():
            if paths and key in paths:
                file = resolve_image_path(data_directory, paths[key])
            else:
                file = resolve_image_path(Path(latest_directory or cache_directory), cache_paths[key])
            has_changed[key] = has_decoding_changed(file)
        if hashes := {key for key in cache_paths if has_changed[key]}:
            outdated_hashes[backbone] = hashes
    return outdated_hashes


def _read_legacy_caches(store: Store) -> dict[str, tuple[str, dict[str, str]]]:
    """Return the data directory and the paths by hash of each cache before format 6, by backbone."""
    caches = {}
    for backbone in store.list_backbones():
        with (
            suppress(CorruptFileError, FileNotFoundError),
            open_cache(store.get_cache_file(backbone)) as cache,
        ):
            if cache.metadata and cache.metadata.has_legacy_decoding:
                paths = dict(zip(cache.read_column("hashes"), cache.read_column("paths"), strict=True))
                caches[backbone] = (cache.metadata.data_directory, paths)
    return caches


def _list_stored_hashes(store: Store) -> set[str]:
    hashes = {key for _, paths in _read_legacy_caches(store).values() for key in paths}
    for shards in (*store.list_embedding_shards(), store.get_signature_shards(DEFAULT_DECODING)):
        hashes.update(map(parse_content_hash, shards.read_keys()))
    return hashes
