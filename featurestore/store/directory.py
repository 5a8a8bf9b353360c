"""A store's directory layout, its locks, and its state files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from featurestore.backbones.recipe import Recipe
from featurestore.base.atomic import PARTIAL_SUFFIX, convert_write_errors, write_text_atomically
from featurestore.base.backup import move_to_backup
from featurestore.base.digest import compute_digest
from featurestore.base.errors import CorruptFileError, StoreError
from featurestore.base.messages import Argument, Call
from featurestore.base.progress import SILENT, Progress
from featurestore.base.versions import check_version
from featurestore.images.decoding_options import DEFAULT_DECODING, DecodingOptions
from featurestore.images.signature import SIGNATURE_NAME as SIGNATURE_NAME
from featurestore.store.cache import FORMAT_VERSION
from featurestore.store.manifest import Manifest
from featurestore.store.manifest_migration import migrate_manifest_document
from featurestore.store.shards import Shards

DEFAULT_STORE = Path("features")
_RECIPE_DIRECTORY_GLOB = f"*-{'[0-9a-f]' * 16}/"
_TEMPORARY_FILE_GLOB = f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"


class Store:
    """A store's directory. Constructing it does not access the disk.

    Attributes:
        directory: The root directory.
        int8_directory: The directory that has a subdirectory for each calibrated model.
        annotation_file: The annotation file.
    """

    def __init__(self, directory: str | Path) -> None:
        self.directory = Path(directory).expanduser()
        self.int8_directory = self.directory / "quantised"
        self.annotation_file = self.directory / "answers.csv"
        self._lock_file = self.directory / "state" / "lock"

    def build_call(self, function: str, *arguments: Argument) -> Call:
        """Return a call to suggest in a message, with a `store` argument unless this is the default store."""
        if self.directory != DEFAULT_STORE:
            arguments = (*arguments, Argument("store", str(self.directory)))
        return Call(function, arguments)

    def build_empty_error(self) -> StoreError:
        """Return the error for a store that has no caches."""
        call = self.build_call("extract_features", Argument("data", "DATA"))
        if self.load_manifest(SILENT).unlabelled_counts:
            return StoreError(f"The images in {self.directory} have no labels. Label them, and run ", call)
        return StoreError(f"{self.directory} contains no features. Run ", call, " first.")

    def get_cache_file(self, backbone: str) -> Path:
        """Return the path of the cache of `backbone`, which may not exist."""
        return self.directory / f"{backbone}.h5"

    def list_backbones(self) -> list[str]:
        """Return the sorted names of the caches."""
        return sorted(file.stem for file in self.directory.glob("*.h5") if not file.name.startswith("."))

    def get_shards(self, recipe: Recipe) -> Shards:
        """Return the shards of the embeddings for `recipe`."""
        return Shards(self.directory / "shards" / recipe.directory_name)

    def get_signature_shards(self, decoding: DecodingOptions) -> Shards:
        """Return the shards of the signatures of images decoded with `decoding`."""
        white_level = decoding.white_level
        name = f"{SIGNATURE_NAME}-white{white_level}" if white_level else SIGNATURE_NAME
        return Shards(self.directory / "signatures" / name)

    def list_signature_shards(self) -> list[Shards]:
        """Return the shards of signatures for every white level."""
        directories = self.directory.glob(f"signatures/{SIGNATURE_NAME}-white[0-9]*/")
        return [self.get_signature_shards(DEFAULT_DECODING), *map(Shards, sorted(directories))]

    def list_embedding_shards(self) -> list[Shards]:
        """Return the shards of embeddings for every recipe."""
        directories = self.directory.glob(f"shards/{_RECIPE_DIRECTORY_GLOB}")
        return [Shards(directory) for directory in sorted(directories)]

    def list_int8_directories(self) -> list[Path]:
        """Return the directory of each calibrated int8 model."""
        return sorted(self.int8_directory.glob(_RECIPE_DIRECTORY_GLOB))

    def load_manifest(self, progress: Progress) -> Manifest:
        """Return the saved manifest, or an empty one if it is missing or corrupt."""
        document = self.load_state("manifest", progress) or {}
        return msgspec.convert(migrate_manifest_document(document), Manifest)

    def save_manifest(self, manifest: Manifest, progress: Progress) -> None:
        """Replace the saved manifest."""
        self.save_state("manifest", msgspec.to_builtins(manifest), progress)

    def load_state(self, name: str, progress: Progress) -> Any:
        """Return the content that `save_state` saved as `name`, or None if it is missing or corrupt."""
        try:
            return _read_state(self.get_state_file(name))
        except CorruptFileError as error:
            progress.notice(error.message)
            return None

    def save_state(self, name: str, content: Any, progress: Progress) -> None:
        """Save `content` as JSON with a checksum. An existing file that is corrupt is backed up first."""
        file = self.get_state_file(name)
        try:
            _read_state(file)
        except CorruptFileError:
            move_to_backup(file, self.directory, progress)
        checksum = compute_digest(FORMAT_VERSION, content)
        document = {"format_version": FORMAT_VERSION, "checksum": checksum, "content": content}
        write_text_atomically(file, json.dumps(document))

    def get_state_file(self, name: str) -> Path:
        """Return the path of the state file `name`."""
        return self.directory / "state" / f"{name}.json"

    def _is_lock_file_external(self) -> bool:
        """Return whether a user's file is at the lock's path. Ours is empty, and locking truncates it."""
        return self._lock_file.is_file() and self._lock_file.stat().st_size > 0

    def is_being_written(self) -> bool:
        """Return whether a writer holds the write lock."""
        from filelock import FileLock, Timeout

        if self._is_lock_file_external():
            return False
        try:
            with FileLock(self._lock_file, blocking=False):
                return False
        except OSError as error:  # Any error other than `Timeout` means that the store is read-only.
            return isinstance(error, Timeout)

    @contextmanager
    def lock_for_writing(self, progress: Progress) -> Iterator[None]:
        """Hold the exclusive write lock. Readers need none, and the OS releases it if the process dies."""
        from filelock import FileLock, Timeout

        with convert_write_errors(self.directory, "store"):
            self._lock_file.parent.mkdir(parents=True, exist_ok=True)
            if self._is_lock_file_external():
                move_to_backup(self._lock_file, self.directory, progress)
            lock = FileLock(self._lock_file)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress.stage(f"Waiting for another cocktail process that is writing to {self.directory}")
                lock.acquire()
            try:
                self._remove_temporary_files()
                yield
            finally:
                lock.release()

    def _remove_temporary_files(self) -> None:
        prefixes = ("", "state/", "shards/*/", "signatures/*/")
        files = [file for prefix in prefixes for file in self.directory.glob(prefix + _TEMPORARY_FILE_GLOB)]
        if files:
            with self.lock_annotations():  # One of them may be the annotation file while it is being saved.
                for file in files:
                    file.unlink(missing_ok=True)

    @contextmanager
    def lock_annotations(self) -> Iterator[None]:
        """Hold the annotation lock. It is separate from the write lock, so that brief edits need not wait."""
        from filelock import FileLock

        with (
            convert_write_errors(self.directory, "store"),
            FileLock(self._lock_file.with_name("answers.lock")),
        ):
            yield


def _read_state(file: Path) -> Any:
    try:
        document = json.loads(file.read_bytes())
        if compute_digest(document["format_version"], document["content"]) != document["checksum"]:
            raise ValueError("checksum")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise CorruptFileError(f"{file} is damaged. `cocktail features` rebuilds it.") from error
    check_version(document["format_version"], FORMAT_VERSION, file)
    return document["content"]
