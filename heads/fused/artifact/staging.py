"""Replacing the export in a directory, keeping the replaced model and any files that a user added."""

import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from featurestore.base.atomic import convert_write_errors
from featurestore.base.backup import move_to_backup
from featurestore.base.digest import compute_crc32
from featurestore.base.errors import ModelError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress
from heads.fused.artifact.files import list_files_recursively
from heads.fused.artifact.metadata import (
    COMMON_FILES,
    FILE_BY_FORMAT,
    METADATA_FILE,
    RUNTIME_DIRECTORY,
)
from heads.fused.artifact.metadata_file import ExportInventory, read_export_inventory

PREVIOUS_DIRECTORY = "previous"  # The subdirectory that holds the last replaced model.
_STAGING_PREFIX = ".export-"
_LOCK_FILE = "cocktail-export.lock"
# Models before format version 4 store no checksums, so their files can only be recognised by name.
_LEGACY_FILE_PATTERN = re.compile(
    r"[^/]+|runtime/model\.(xml|bin)|saved_model/((saved_model|fingerprint)\.pb|variables/variables\.[-\w]+)"
)


def plan_export_files(output_directory: Path, formats: Collection[str]) -> list[str]:
    """Return the names of the files and directories that an export in `formats` will write.

    Raises:
        ModelError: If a format is unknown, or the export would overwrite a file that cocktail did not write.
        WriteError: If `output_directory` is not writable.
    """
    if not formats or not {*FILE_BY_FORMAT, RUNTIME_DIRECTORY} >= set(formats):
        raise ModelError(
            f"Cannot export as {','.join(formats)!r}. Choose from {', '.join(FILE_BY_FORMAT)}, runtime."
        )
    files = [*(file for name, file in FILE_BY_FORMAT.items() if name in formats), *COMMON_FILES]
    current_files = list_exported_files(output_directory)
    conflicts = [name for name in files if (output_directory / name).exists() and name not in current_files]
    if conflicts:
        raise ModelError(
            f"{output_directory / conflicts[0]} was not written by cocktail. Choose another ", Argument("out")
        )
    with convert_write_errors(output_directory, "out"):
        candidates = output_directory, *output_directory.absolute().parents
        nearest_existing = next(directory for directory in candidates if directory.exists())
        tempfile.TemporaryFile(dir=nearest_existing).close()
    return files


def list_exported_files(directory: Path) -> list[str]:
    """Return the names of the existing files and subdirectories of the export in `directory`, if any."""
    try:
        listed_files = read_export_inventory(directory).files
    except ModelError:
        return []
    return [
        name
        for name in (*FILE_BY_FORMAT.values(), *COMMON_FILES)
        if name in listed_files and (directory / name).exists()
    ]


@contextmanager
def stage_export(output_directory: Path, files: Collection[str], progress: Progress) -> Iterator[Path]:
    """Yield a staging directory whose `files` replace the export in `output_directory` on success.

    The whole earlier export moves to `previous/`, so that no remaining file disagrees with `labels.txt`.
    """
    with convert_write_errors(output_directory, "out"):
        output_directory.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=output_directory) as temporary_directory,
            FileLock(Path(temporary_directory, _LOCK_FILE)),
        ):
            new_directory = Path(temporary_directory, "new")
            discard_directory = Path(temporary_directory, "old")
            new_directory.mkdir()
            discard_directory.mkdir()
            yield new_directory
            _replace_export(output_directory, new_directory, files, discard_directory, progress)
        _remove_stale_staging_directories(output_directory)


def _remove_stale_staging_directories(output_directory: Path) -> None:
    """Remove the staging directories of killed exports. A running export still holds its lock."""
    for lock_file in output_directory.glob(f"{_STAGING_PREFIX}*/{_LOCK_FILE}"):
        with suppress(OSError), FileLock(lock_file, blocking=False):
            shutil.rmtree(lock_file.parent)


def _replace_export(
    output_directory: Path,
    new_directory: Path,
    new_files: Collection[str],
    discard_directory: Path,
    progress: Progress,
) -> None:
    """Move the current export to `previous/`, discarding the one there, and move `new_files` in."""
    current_files = list_exported_files(output_directory)
    previous = output_directory / PREVIOUS_DIRECTORY
    # Exporting one model again, such as in another format, must not displace the model before it.
    is_repeated_export = bool(
        current_files and list_exported_files(previous) and _is_same_model(output_directory, new_directory)
    )
    archives_current = bool(current_files) and not is_repeated_export
    _back_up_conflicts(output_directory, new_files, output_directory, progress)
    if archives_current:
        if previous.is_symlink() or previous.is_file():
            move_to_backup(previous, output_directory, progress)
        previous.mkdir(exist_ok=True)
        _back_up_conflicts(previous, current_files, output_directory, progress)
    moves = _prepare_discard(
        previous if archives_current else output_directory, discard_directory, output_directory, progress
    )
    if archives_current:
        moves += [(output_directory / name, previous / name) for name in current_files]
    # `new_files` ends with `model.json`. It moves first, so that a killed export's files are still listed.
    moves += [(new_directory / name, output_directory / name) for name in reversed(list(new_files))]
    _move_all(moves)
    if archives_current:
        progress.notice(
            Message(
                f"The replaced model is now in {previous}. To compare the two, evaluate the new one with ",
                Argument("against", str(previous)),
                ".",
            )
        )


def _is_same_model(directory: Path, other_directory: Path) -> bool:
    checksum = read_export_inventory(directory).runtime_checksum
    return checksum is not None and checksum == read_export_inventory(other_directory).runtime_checksum


def _back_up_conflicts(
    directory: Path, names: Collection[str], output_directory: Path, progress: Progress
) -> None:
    """Back up each of `names` that exists in `directory` but is not part of the export there."""
    export_files = list_exported_files(directory)
    for name in names:
        if name not in export_files and (directory / name).exists():
            move_to_backup(directory / name, output_directory, progress)


def _prepare_discard(
    directory: Path, discard_directory: Path, output_directory: Path, progress: Progress
) -> list[tuple[Path, Path]]:
    """Back up added or edited files of the export in `directory`, and return the moves that discard it."""
    export_files = list_exported_files(directory)
    if not export_files:
        return []
    inventory = read_export_inventory(directory)
    for name in list_files_recursively(directory, export_files):
        if not _is_unmodified(directory, name, inventory):
            move_to_backup(directory / name, output_directory, progress)
    return [
        (directory / name, discard_directory / name) for name in export_files if (directory / name).exists()
    ]


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Rename each source to its target, or none of them."""
    completed_moves = []
    try:
        for source, target in moves:
            source.rename(target)
            completed_moves.append((source, target))
    except BaseException:
        for source, target in reversed(completed_moves):
            target.rename(source)
        raise


def _is_unmodified(directory: Path, name: str, inventory: ExportInventory) -> bool:
    """Return whether the file `name` is exactly as the export described by `inventory` wrote it."""
    file = directory / name
    if not file.is_file() or file.is_symlink():
        return False
    if inventory.file_checksums is None:
        return bool(_LEGACY_FILE_PATTERN.fullmatch(name))
    if name == METADATA_FILE:
        return inventory.is_metadata_unmodified
    return inventory.file_checksums.get(name) == compute_crc32(file)
