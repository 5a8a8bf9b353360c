"""The cache format: `STORE/NAME.h5`, which plain h5py reads. docs/formats.md describes it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

import h5py
import numpy as np

from featurestore.backbones.recipe import Recipe
from featurestore.base.atomic import open_atomic
from featurestore.base.digest import compute_digest
from featurestore.base.errors import CorruptFileError
from featurestore.base.labels import CLASS, TASKS
from featurestore.base.splits import SPLITS
from featurestore.base.versions import check_version
from featurestore.dataset.records import ImageRecord
from featurestore.images.augmentation import format_augmentation_key
from featurestore.images.find import escape_path

FORMAT_VERSION = 6
BLOCK_ROWS = 256  # Features are written, checksummed and streamed in blocks of this many rows.

_VERSION_ATTRIBUTE = "cocktail_format_version"  # Its presence marks a file as written by cocktail.
_STRING_ATTRIBUTES = ("recipe", "data", "listing", "rows")
# The field of `ImageRecord` that each HDF5 dataset stores, in the order of the fields.
_FIELD_BY_COLUMN = {
    "paths": "path",
    "labels": "label",
    "splits": "split",
    "groups": "group",
    "hashes": "hash",
    "copies": "copies",
}
_REQUIRED_COLUMNS = ("paths", "labels", "splits")
_PROMPT_DATASETS = ("classes", "descriptions", "class_features")


@dataclass(frozen=True)
class CacheMetadata:
    """The metadata that native caches have, and external caches lack.

    Attributes:
        recipe: How the embeddings were computed.
        cost_ms: The measured inference time per image.
        data_directory: The data directory.
        listing_digest: A digest of the files, labels and user-defined splits that the cache was built from.
        records_digest: A digest of the cache's image records.
        augmentation_count: The number of augmentations of each training image.
        has_duplicate_ids: Whether the images were searched for duplicates.
        class_prompts: The class prompts, if the backbone has a text encoder.
        task: "class", "tags" or "number".
        has_legacy_decoding: Whether the cache predates format 6. See `decoder_changes`.
    """

    recipe: Recipe
    cost_ms: float
    data_directory: str
    listing_digest: str
    records_digest: str
    augmentation_count: int = 0
    has_duplicate_ids: bool = False
    class_prompts: "ClassPrompts | None" = None
    task: str = CLASS
    has_legacy_decoding: bool = False


@dataclass(frozen=True)
class ClassPrompts:
    """The class prompts, and their text embeddings from an image–text backbone."""

    texts: dict[str, str]  # The prompt of each class.
    embeddings: np.ndarray = field(compare=False)  # float32 [classes, width of the pooled output].


def list_augmentation_keys(images: Iterable[ImageRecord], augmentation_count: int) -> list[str]:
    """Return the shard key of each row of a cache's `views` dataset, in order."""
    if not augmentation_count:
        return []
    train_hashes = [image.hash for image in images if image.split == "train"]
    return [
        format_augmentation_key(file_hash, index)
        for file_hash in train_hashes
        for index in range(augmentation_count)
    ]


def compute_records_digest(images: Sequence[ImageRecord]) -> str:
    """Return a digest of the records `images`.

    The duplicate IDs are omitted if all are empty, to match the digests in existing caches and sweeps.
    """
    *columns, duplicate_ids = (list(map(attrgetter(name), images)) for name in _FIELD_BY_COLUMN.values())
    if any(duplicate_ids):
        columns.append(duplicate_ids)
    return compute_digest(*columns)


def write_cache(
    file: Path,
    images: Sequence[ImageRecord],
    read_blocks: Callable[[list[str]], Iterable[np.ndarray]],
    metadata: CacheMetadata,
) -> None:
    """Write a cache atomically.

    Args:
        file: The cache's path. An existing file is replaced.
        images: The record for each row.
        read_blocks: Returns the embeddings of the given shard keys, in order, as blocks `[rows, width]`.
        metadata: Stored in the file's attributes.
    """
    hashes = [image.hash for image in images]
    pooled_width = metadata.recipe.block_offsets[1]
    width = metadata.recipe.width
    # This version of HDF5's format checksums its own metadata, and `fletcher32` covers the data.
    with open_atomic(file) as stream, h5py.File(stream, "w", libver=("v110", "v110")) as h5:
        column_ranges = {"features": range(pooled_width), "inner": range(pooled_width, width)}
        _write_embeddings(h5, column_ranges, len(hashes), read_blocks(hashes))
        if keys := list_augmentation_keys(images, metadata.augmentation_count):
            _write_embeddings(h5, {"views": range(width)}, len(keys), read_blocks(keys))
        datasets = {
            column: _encode_strings([escape_path(getattr(image, field_name)) for image in images])
            for column, field_name in _FIELD_BY_COLUMN.items()
        }
        if prompts := metadata.class_prompts:
            classes = _encode_strings(list(prompts.texts))
            texts = _encode_strings(list(prompts.texts.values()))
            datasets |= zip(_PROMPT_DATASETS, (classes, texts, prompts.embeddings), strict=True)
        for name, values in datasets.items():
            h5.create_dataset(name, data=values, compression="gzip", compression_opts=1, fletcher32=True)
        h5.attrs.update(
            {
                _VERSION_ATTRIBUTE: FORMAT_VERSION,
                "cost_ms": metadata.cost_ms,
                "views": metadata.augmentation_count,
            }
        )
        string_attributes = {
            "recipe": metadata.recipe.to_json(),
            "data": metadata.data_directory,
            "listing": metadata.listing_digest,
            "rows": metadata.records_digest,
            "task": metadata.task,
        }
        for name, text in string_attributes.items():
            h5.attrs[name] = _encode_strings([text]).reshape(())


def _write_embeddings(
    h5: h5py.File, column_ranges: dict[str, range], row_count: int, blocks: Iterable[np.ndarray]
) -> None:
    """Write each non-empty range of the columns of `blocks` as a dataset of that name."""
    chunk_row_count = min(BLOCK_ROWS, row_count)
    datasets = {
        columns: h5.create_dataset(
            name, (row_count, len(columns)), "f4", chunks=(chunk_row_count, len(columns)), fletcher32=True
        )
        for name, columns in column_ranges.items()
        if columns
    }
    for start, block in zip(range(0, row_count, BLOCK_ROWS), blocks, strict=True):
        for columns, dataset in datasets.items():
            dataset[start : start + BLOCK_ROWS] = block[:, columns.start : columns.stop]


def _encode_strings(values: list[str]) -> np.ndarray:
    """Return fixed-length strings, because HDF5's checksums do not cover variable-length ones."""
    max_length = max(len(value.encode()) for value in values)
    return np.fromiter(map(str.encode, values), h5py.string_dtype("utf-8", max(max_length, 1)), len(values))


class Cache:
    """An open cache. It keeps reading the same content even if a writer replaces the file.

    Attributes:
        file: The cache's path.
        metadata: Its metadata, or None for an external cache.
        task_attribute: The file's `task` attribute, which is not validated, or "".
        task: That attribute if it is a valid task, or else "class".
    """

    def __init__(self, file: Path, h5: h5py.File) -> None:
        self.file = file
        self._h5 = h5
        check_version(int(h5.attrs.get(_VERSION_ATTRIBUTE, 0)), FORMAT_VERSION, file)
        if missing_names := [name for name in ("features", *_REQUIRED_COLUMNS) if name not in h5]:
            raise ValueError(f"it has no dataset {missing_names[0]!r}")
        self._features = h5["features"]
        if self._features.ndim != 2 or self._features.dtype.kind != "f" or 0 in self._features.shape:
            raise ValueError("its features are not a 2D array of floats")
        self.task_attribute = _read_task_attribute(h5)
        self.task = self.task_attribute if self.task_attribute in TASKS else CLASS
        self.metadata = self._read_metadata()
        self._feature_datasets = [self._features]
        if self.metadata and self.metadata.recipe.blocks:
            self._feature_datasets.append(h5["inner"])

    def _read_metadata(self) -> CacheMetadata | None:
        attributes = self._h5.attrs
        if _VERSION_ATTRIBUTE not in attributes:
            return None
        augmentation_count = int(attributes.get("views", 0))
        texts = {name: attributes[name].decode() for name in _STRING_ATTRIBUTES}
        metadata = CacheMetadata(
            recipe=Recipe.from_json(texts["recipe"]),
            cost_ms=float(attributes["cost_ms"]),
            data_directory=texts["data"],
            listing_digest=texts["listing"],
            records_digest=texts["rows"],
            augmentation_count=augmentation_count,
            has_duplicate_ids="copies" in self._h5,
            class_prompts=_read_class_prompts(self._h5),
            task=self.task,
            has_legacy_decoding=int(attributes[_VERSION_ATTRIBUTE]) < 6,
        )
        # A renamed copy belongs to the user, and is treated as an external cache.
        return metadata if metadata.recipe.backbone == self.file.stem else None

    def is_unmodified(self) -> bool:
        """Return whether the cache is native, with no datasets, attributes or records edited by the user."""
        known_datasets = {"features", "inner", "views", *_FIELD_BY_COLUMN, *_PROMPT_DATASETS}
        known_names = known_datasets | {_VERSION_ATTRIBUTE, "cost_ms", "task", *_STRING_ATTRIBUTES}
        if not (self.metadata and known_names.issuperset([*self._h5, *self._h5.attrs])):
            return False
        images = self._read_unvalidated_records()
        # The digest covers the paths as they are on disk, so it cannot be verified if any was escaped.
        return compute_records_digest(images) == self.metadata.records_digest or any(
            "\\x" in image.path for image in images
        )

    def read_column(self, name: str) -> list[str]:
        """Return the string dataset `name`, or empty strings for an optional one that is not recorded."""
        is_recorded = self.metadata and (name != "copies" or self.metadata.has_duplicate_ids)
        if name not in _REQUIRED_COLUMNS and not is_recorded:
            return [""] * len(self._features)
        dataset = self._h5[name]
        if dataset.shape != self._features.shape[:1] or not h5py.check_string_dtype(dataset.dtype):
            raise ValueError(f"its {name} are not one string for each row of features")
        return [value.decode() for value in dataset[:].tolist()]

    def _read_unvalidated_records(self) -> list[ImageRecord]:
        return [ImageRecord(*row) for row in zip(*map(self.read_column, _FIELD_BY_COLUMN), strict=True)]

    def read_records(self) -> list[ImageRecord]:
        """Return the record of each row. An unknown split or a repeated path raises `ValueError`."""
        images = self._read_unvalidated_records()
        if unknown_splits := {image.split for image in images} - set(SPLITS):
            raise ValueError(f"it has the split {min(unknown_splits)!r}, which is not train, valid or test")
        if len({image.path for image in images}) < len(images):
            raise ValueError("it has two rows with the same path")
        return images

    def read_embeddings(self) -> np.ndarray:
        """Return the embeddings as float32 `[N, width]`, including any inner blocks."""
        return np.hstack([dataset[:] for dataset in self._feature_datasets], dtype=np.float32)

    def read_augmented_embeddings(self) -> np.ndarray | None:
        """Return the augmented embeddings as float32 `[training images, augmentations, width]`, or None."""
        if not (self.metadata and self.metadata.augmentation_count):
            return None
        return self._h5["views"][:].reshape(-1, self.metadata.augmentation_count, self.metadata.recipe.width)

    def read_row_keys(self) -> list[str]:
        """Return the shard key of each row that `iter_blocks` yields."""
        keys = self.read_column("hashes")
        if self.metadata and self.metadata.augmentation_count:
            keys += list_augmentation_keys(self.read_records(), self.metadata.augmentation_count)
        return keys

    def iter_blocks(self) -> Iterator[np.ndarray]:
        """Yield the embeddings, then the augmented embeddings, as blocks `[rows, width]`."""
        dataset_groups = [self._feature_datasets]
        if self.metadata and self.metadata.augmentation_count:
            dataset_groups.append([self._h5["views"]])
        for datasets in dataset_groups:
            for start in range(0, len(datasets[0]), BLOCK_ROWS):
                yield np.hstack([dataset[start : start + BLOCK_ROWS] for dataset in datasets])

    def verify(self) -> None:
        """Read all embeddings and columns, so that HDF5 verifies their checksums."""
        for _ in self.iter_blocks():
            pass
        for name in self._h5.keys() & _FIELD_BY_COLUMN.keys():
            self._h5[name][:]


def _read_task_attribute(h5: h5py.File) -> str:
    """Return the `task` attribute, or "" if an external cache has none.

    h5py returns `str` or `bytes`, depending on how the string was written.
    """
    value = h5.attrs.get("task", CLASS if _VERSION_ATTRIBUTE in h5.attrs else "")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _read_class_prompts(h5: h5py.File) -> ClassPrompts | None:
    if not all(name in h5 for name in _PROMPT_DATASETS):
        return None
    classes, texts, embeddings = (h5[name][:] for name in _PROMPT_DATASETS)
    prompts = {label.decode(): text.decode() for label, text in zip(classes, texts, strict=True)}
    return ClassPrompts(prompts, embeddings)


@contextmanager
def open_cache(file: Path) -> Iterator[Cache]:
    """Open `file` for reading. Format errors, also in the `with` block, raise `CorruptFileError`."""
    try:
        # Given a Python file object, HDF5 neither takes locks, which fail on many network drives, nor
        # shares the handle of a caller that has the cache open. Cache files are never modified in place.
        with file.open("rb") as stream, h5py.File(stream, "r") as h5:
            yield Cache(file, h5)
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno:  # A full disk or a permission error is not corruption.
            raise
        raise CorruptFileError(f"{file} is damaged, or is not a cache: {error}.") from error
