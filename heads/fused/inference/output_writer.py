"""Writing sorted images and heat maps into a user's directory, without ever overwriting a file."""

import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from featurestore.base.arguments import check_type
from featurestore.base.atomic import convert_write_errors
from featurestore.base.errors import ModelError
from featurestore.base.labels import NUMBER
from featurestore.base.messages import Argument
from featurestore.base.progress import Progress
from featurestore.dataset.classes import normalise_class_name
from featurestore.images.encode import encode_jpeg
from featurestore.images.inputs import ImageInput
from heads.fused.inference.prediction import Explanation, Prediction
from heads.models.tasks import AnyTask

_HEAT_MAP_SUFFIX = ".heat.jpg"
# Directory names for predictions that belong in no class directory.
_OUT_OF_DISTRIBUTION = "unfamiliar"
_ABSTAINED = "unsure"
_NO_TAG = "no tag"
# Matches what some file systems reject or hide, and what would allow path traversal.
_UNSAFE_NAME_PATTERN = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|^[. ]|[. ]$|^$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)
_MAX_NAME_BYTES = 200  # Leaves room for a suffix within the usual limit of 255.


def prepare_output_directory(argument_name: str, path: str | Path) -> Path:
    """Create the directory `path` and return it. Raises if it is not writable, before any image is read."""
    check_type(argument_name, path, str | Path)
    directory = Path(path).expanduser()
    with convert_write_errors(directory, argument_name):
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    return directory


def is_heat_map(file: Path | None, directory: Path) -> bool:
    """Return whether `file` is an earlier run's heat map in `directory`, which may be among the inputs."""
    return (
        file is not None
        and file.name.endswith(_HEAT_MAP_SUFFIX)
        and file.parent.resolve() == directory.resolve()
    )


def write_heat_map(directory: Path, explanation: Explanation) -> Prediction:
    """Write the heat map into `directory`, and return the prediction with `heat_map` set to its path."""
    prediction = explanation.prediction
    overlay = explanation.picture
    if not overlay:
        return prediction
    stem = prediction.path.stem if prediction.path else "photo"
    content = encode_jpeg(overlay)
    with convert_write_errors(directory, "explain"):
        create_file = partial(_write_new_file, content)
        file = _create_unique_file(directory, stem, _HEAT_MAP_SUFFIX, content, create_file)
    return replace(prediction, heat_map=file)


class ImageSorter:
    """Copies or symlinks each image into a subdirectory of `output_directory` for its predicted class."""

    def __init__(self, output_directory: Path, classes: Sequence[str], use_symlinks: bool) -> None:
        self._output_directory = output_directory
        self._use_symlinks = use_symlinks
        used_names: set[str] = set()

        def reserve_directory(name: str) -> Path:
            """Return a path that is unique even on case-insensitive file systems."""
            safe_name = _truncate_name(_UNSAFE_NAME_PATTERN.sub("_", name))
            candidates = chain([safe_name], (f"{safe_name} ({number})" for number in count(2)))
            unique_name = next(
                candidate for candidate in candidates if normalise_class_name(candidate) not in used_names
            )
            used_names.add(normalise_class_name(unique_name))
            return output_directory / unique_name

        # Classes with safe names go first, so that they keep them.
        ordered_classes = sorted(classes, key=lambda name: bool(_UNSAFE_NAME_PATTERN.search(name)))
        self._class_directories = {name: reserve_directory(name) for name in ordered_classes}
        self._special_directories = {
            name: reserve_directory(name) for name in (_OUT_OF_DISTRIBUTION, _ABSTAINED, _NO_TAG)
        }
        for directory in (*self._class_directories.values(), *self._special_directories.values()):
            if not directory.resolve().is_relative_to(output_directory.resolve()):
                raise ModelError(
                    f"{directory} is a symlink to outside {output_directory}. Choose another ",
                    Argument("sort_into"),
                )

    def sort_images(self, predictions: Sequence[Prediction], progress: Progress) -> list[Prediction]:
        """Copy or link each image, and return `predictions` with `sorted_into` set to the new files."""
        progress.stage(f"Sorting into {self._output_directory}", len(predictions))
        results = []
        with convert_write_errors(self._output_directory, "sort_into"):
            for prediction in predictions:
                directories = self._select_directories(prediction)
                source = prediction.path
                files = [self._copy_or_link(source, directory) for directory in directories] if source else []
                results.append(replace(prediction, sorted_into=files))
                progress.advance()
        return results

    def _select_directories(self, prediction: Prediction) -> list[Path]:
        if prediction.label is None:
            return []
        if prediction.unfamiliar:
            return [self._special_directories[_OUT_OF_DISTRIBUTION]]
        if prediction.unsure:
            return [self._special_directories[_ABSTAINED]]
        labels = [prediction.label] if prediction.tags is None else prediction.tags
        return [self._class_directories[label] for label in labels] or [self._special_directories[_NO_TAG]]

    def _copy_or_link(self, source: Path, directory: Path) -> Path:
        content = source.read_bytes()

        def create_file(file: Path) -> None:
            if self._use_symlinks:
                file.symlink_to(source.resolve())
                return
            _write_new_file(content, file)
            with suppress(OSError):  # Some file systems do not support timestamps or permissions.
                shutil.copystat(source, file)

        directory.mkdir(exist_ok=True)
        return _create_unique_file(directory, source.stem, source.suffix, content, create_file)


def create_image_sorter(
    output_directory: str | Path | None, use_symlinks: bool, task: AnyTask, inputs: Sequence[ImageInput]
) -> ImageSorter | None:
    """Validate the `sort_into` and `link` arguments, and return a sorter, or None if none is requested."""
    if output_directory is None:
        if use_symlinks:
            raise ModelError(Argument("link"), " requires ", Argument("sort_into"), ".")
        return None
    if task.kind == NUMBER:
        raise ModelError(
            "This is a regression model, so there are no class directories for ", Argument("sort_into"), "."
        )
    if not all(source.path for source in inputs):
        raise ModelError(Argument("sort_into"), " requires files, but some of these images are in memory.")
    return ImageSorter(prepare_output_directory("sort_into", output_directory), task.classes, use_symlinks)


def _create_unique_file(
    directory: Path, stem: str, suffix: str, content: bytes, create_file: Callable[[Path], None]
) -> Path:
    """Return a file in `directory` that has `content`, calling `create_file` for it if necessary.

    If the name belongs to a different file, a checksum is appended to `stem`. An identical file is reused,
    so that a repeated run adds nothing. `create_file` must raise `FileExistsError` rather than overwrite.
    """
    checksum_suffixes = chain([""], (f"-{zlib.crc32(content, seed):08x}" for seed in count()))
    while True:
        file = directory / f"{_truncate_name(stem)}{next(checksum_suffixes)}{suffix}"
        try:
            create_file(file)
        except FileExistsError:
            if not (file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content):
                continue
        return file


def _write_new_file(content: bytes, file: Path) -> None:
    """Create `file`, which must not exist. A partially written file is removed."""
    stream = file.open("xb")
    try:
        with stream:
            stream.write(content)
    except BaseException:
        file.unlink()
        raise


def _truncate_name(name: str) -> str:
    encoded = name.encode(errors="surrogateescape")
    return name if len(encoded) <= _MAX_NAME_BYTES else encoded[:_MAX_NAME_BYTES].decode(errors="ignore")
