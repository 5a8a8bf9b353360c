"""Reusing a store's saved data options in the next run."""

from contextlib import suppress
from pathlib import Path

from featurestore.base.errors import CorruptFileError, DataError
from featurestore.base.messages import Argument, Message, join_message_parts
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.source import DATA_FRAME_PREFIX
from featurestore.images.find import resolve_image_path
from featurestore.store.cache import open_cache
from featurestore.store.directory import Store
from featurestore.store.manifest import DataOptions

_PATH_SAMPLE_SIZE = 50


def merge_saved_options(options: DataOptions, store: Store, progress: Progress) -> DataOptions:
    """Return `options`, with the store's saved values for those that are unset, unless the dataset differs.

    Raises:
        DataError: If a saved option refers to a DataFrame, or to a file that no longer exists.
    """
    saved_options = store.load_manifest(SILENT).data_options
    merged_options = options.merge_defaults(saved_options)
    explicit_arguments = options.to_arguments()
    inherited_arguments = [
        Argument(name, value)
        for name, value in merged_options.to_arguments().items()
        if name not in explicit_arguments
    ]
    if not inherited_arguments:
        return options
    summary = join_message_parts(inherited_arguments, " ")
    if options.data != saved_options.data and not _contains_cached_images(Path(options.data), store):
        progress.notice(
            Message("The dataset differs from the previous run's, so ", summary, " no longer applies.")
        )
        return options
    for argument in inherited_arguments:
        _check_files_exist(merged_options.list_files(argument.name), argument)
    progress.notice(
        Message("Using saved options: ", summary, ". ", Argument("forget", True), " resets them.")
    )
    return merged_options


def _check_files_exist(files: list[Path], argument: Argument) -> None:
    """Raise `DataError` for a missing file, since continuing without it would silently change the data."""
    if any(file.name.startswith(DATA_FRAME_PREFIX) for file in files):
        cause = "The labels came from a DataFrame, which the store does not keep. Pass "
        raise DataError(cause, Argument("labels"), " again, or ", Argument("forget", True))
    if not all(file.is_file() for file in files):
        hint = ("Pass its new path, or ", Argument("forget", True), ".")
        raise DataError(
            "The store has the saved option ", argument, ", but the file no longer exists. ", *hint
        )


def _contains_cached_images(data_directory: Path, store: Store) -> bool:
    """Return whether most cached paths exist in `data_directory`, as after the dataset is moved or copied."""
    for backbone in store.list_backbones():
        with suppress(CorruptFileError), open_cache(store.get_cache_file(backbone)) as cache:
            if cache.metadata:
                paths = cache.read_column("paths")
                sample = paths[:: 1 + len(paths) // _PATH_SAMPLE_SIZE]
                existing_count = sum(resolve_image_path(data_directory, path).exists() for path in sample)
                return 2 * existing_count > len(sample)
    return False
