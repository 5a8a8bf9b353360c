"""Reading caches and joining them on image paths. This is the head search's only view of a store."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from featurestore.backbones.catalogue import BACKBONE_SETS
from featurestore.backbones.names import format_backbone_argument, get_cache_name
from featurestore.backbones.recipe import Recipe, get_shared_decoding
from featurestore.base.arguments import check_argument_types
from featurestore.base.digest import compute_digest
from featurestore.base.errors import CorruptFileError, StoreError
from featurestore.base.labels import CLASS, TASKS, normalise_label
from featurestore.base.messages import Argument, Call, Message
from featurestore.base.progress import SILENT, Progress, format_examples
from featurestore.dataset.records import ImageRecord
from featurestore.images.decoding_options import DecodingOptions
from featurestore.store.cache import CacheMetadata, compute_records_digest, open_cache
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.manifest import Manifest
from featurestore.store.migration import find_outdated_caches


@dataclass(frozen=True)
class Features:
    """The embeddings of several backbones for the same images. Row i of each array is for `photos[i]`.

    Attributes:
        photos: The image records, sorted by path, each with `path`, `label` and `split`.
        arrays: By backbone, float32 `[N, width]`, with any inner blocks last.
        origins: By backbone, the metadata of each cache that cocktail wrote.
        versions: By backbone, a digest that changes when the cache's records or recipe change.
        augmentations: For each backbone that has them, float32 `[training images, augmentations, width]`,
            in the order of `photos`.
        task: "class", "tags" or "number".
    """

    photos: list[ImageRecord]
    arrays: dict[str, np.ndarray]
    origins: dict[str, CacheMetadata]
    versions: dict[str, str]
    augmentations: dict[str, np.ndarray] = field(default_factory=dict)
    task: str = CLASS

    def __repr__(self) -> str:
        return f"<Features of {len(self.photos)} images: {', '.join(self.arrays)}>"

    @property
    def duplicates_checked(self) -> bool:
        """Whether the images were searched for duplicates."""
        return any(metadata.has_duplicate_ids for metadata in self.origins.values())

    @property
    def decoding(self) -> DecodingOptions:
        """The options with which the images were decoded."""
        return get_shared_decoding(metadata.recipe for metadata in self.origins.values())

    @property
    def data(self) -> Path:
        """The data directory. Only caches that cocktail wrote record it."""
        return Path(next(iter(self.origins.values())).data_directory)


@check_argument_types
def read_features(
    store: str | Path = DEFAULT_STORE, backbones: Sequence[str] | None = None, progress: Progress = SILENT
) -> Features:
    """Read a store's caches, and join them on image paths.

    Args:
        store: The store's directory.
        backbones: Names of backbones or backbone sets. By default, all complete caches are read.
        progress: Receives warnings, such as for incomplete caches or images that are dropped.

    Returns:
        The embeddings and records of the images that all of those caches contain.

    Raises:
        CocktailError: If a requested cache is missing, incomplete or corrupt, if no cache is complete, or
            if the caches disagree on the task or on an image's label, split or hash.
    """
    caches = _read_complete_caches(Store(store), backbones, progress)
    task = _resolve_task(caches, progress)
    images_by_cache = {
        name: cache.images if cache.metadata else _normalise_labels(cache.images, task, cache.file)
        for name, cache in caches.items()
    }
    images = _join_records(images_by_cache, progress)
    augmented = {name: cache.select_augmented_embeddings(images) for name, cache in caches.items()}
    return Features(
        photos=images,
        arrays={name: cache.select_embeddings(images) for name, cache in caches.items()},
        origins={name: cache.metadata for name, cache in caches.items() if cache.metadata},
        versions={name: _compute_version(cache.images, cache.metadata) for name, cache in caches.items()},
        augmentations={name: embeddings for name, embeddings in augmented.items() if embeddings is not None},
        task=task,
    )


@dataclass(frozen=True)
class _CacheContents:
    file: Path
    images: list[ImageRecord]
    embeddings: np.ndarray
    metadata: CacheMetadata | None
    augmented_embeddings: np.ndarray | None
    task_attribute: str

    def select_embeddings(self, images: list[ImageRecord]) -> np.ndarray:
        return _select_rows(self.embeddings, self.images, images)

    def select_augmented_embeddings(self, images: list[ImageRecord]) -> np.ndarray | None:
        if self.augmented_embeddings is None:
            return None
        stored_images = [image for image in self.images if image.split == "train"]
        selected_images = [image for image in images if image.split == "train"]
        return _select_rows(self.augmented_embeddings, stored_images, selected_images)


def _read_complete_caches(
    store: Store, backbones: Sequence[str] | None, progress: Progress
) -> dict[str, _CacheContents]:
    """Read the caches of `backbones`, which must be complete, or all complete caches if it is None."""
    manifest = store.load_manifest(progress)
    names = _resolve_cache_names(store, manifest, backbones)
    caches = {
        name: _read_cache(store, manifest, name) for name in names if store.get_cache_file(name).exists()
    }

    def select_current_caches(reference: Manifest) -> dict[str, _CacheContents]:
        return {
            name: cache
            for name, cache in caches.items()
            if not reference.is_cache_stale(name, cache.metadata)
        }

    complete = select_current_caches(manifest)
    native = {name: cache.metadata for name, cache in caches.items() if cache.metadata}
    if len(complete) < len(names) and native and store.is_being_written():
        progress.notice(f"{store.directory} is being written to. Using the caches published so far.")
        newest = max(native, key=lambda name: store.get_cache_file(name).stat().st_mtime_ns)
        complete = select_current_caches(
            Manifest(
                listing_digest=native[newest].listing_digest, records_digest=native[newest].records_digest
            )
        )
    if outdated := sorted(complete.keys() & find_outdated_caches(store)):
        progress.notice(f"Some AVIF or HEIC images now decode differently than for {', '.join(outdated)}.")
        complete = {name: cache for name, cache in complete.items() if name not in outdated}
    if incomplete := [name for name in names if name not in complete]:
        cause = f"Extraction is incomplete for {', '.join(incomplete)}"
        hint = Message("Finish it with ", _build_extraction_call(store, manifest, incomplete), ".")
        if backbones is not None or not complete:
            raise StoreError(f"{cause}. ", hint)
        progress.notice(Message(f"{cause}: skipped. ", hint))
    return complete


def _resolve_task(caches: dict[str, _CacheContents], progress: Progress) -> str:
    """Return the task that the caches declare. One that declares none follows the others."""
    tasks = {name: cache.task_attribute for name, cache in caches.items() if cache.task_attribute in TASKS}
    if len(set(tasks.values())) > 1:
        declarations = ", ".join(f"{name}.h5 has task={task!r}" for name, task in tasks.items())
        raise StoreError(
            f"The caches disagree on the task: {declarations}. Select caches of one task with ",
            Argument("backbones"),
        )
    task = next(iter(tasks.values()), CLASS)
    for name, cache in caches.items():
        if cache.task_attribute and name not in tasks:
            progress.notice(
                f"{name}.h5 has task={cache.task_attribute!r}, which is not one of {', '.join(TASKS)}. "
                f"Its labels are read as task={task!r}."
            )
    return task


def _normalise_labels(images: list[ImageRecord], task: str, file: Path) -> list[ImageRecord]:
    """Validate the labels of the external cache `file`, and return `images` with canonical labels."""
    normalised_images = []
    for image in images:
        try:
            normalised_images.append(replace(image, label=normalise_label(image.label, task)))
        except ValueError as error:
            raise StoreError(
                f"{file} gives {image.path} the label {image.label!r}, which is not valid for task={task!r}. "
                'Write tags as a JSON list such as ["sea", "sky"], and a number such as 1.5.'
            ) from error
    return normalised_images


def _select_rows(
    array: np.ndarray, stored_images: list[ImageRecord], selected_images: list[ImageRecord]
) -> np.ndarray:
    """Return the rows of `array`, which is aligned with `stored_images`, for `selected_images`."""
    if selected_images == stored_images:
        return array
    index_by_path = {image.path: index for index, image in enumerate(stored_images)}
    return array[[index_by_path[image.path] for image in selected_images]]


def _read_cache(store: Store, manifest: Manifest, backbone: str) -> _CacheContents:
    file = store.get_cache_file(backbone)
    try:
        with open_cache(file) as cache:
            contents = _CacheContents(
                file=file,
                images=cache.read_records(),
                embeddings=cache.read_embeddings(),
                metadata=cache.metadata,
                augmented_embeddings=cache.read_augmented_embeddings(),
                task_attribute=cache.task_attribute,
            )
    except CorruptFileError as error:
        call = _build_extraction_call(store, manifest, [backbone])
        raise CorruptFileError(f"{error} Remove it, or rebuild it with ", call) from error
    is_finite = np.isfinite(contents.embeddings).all(axis=1)
    if not is_finite.all():
        paths = [contents.images[index].path for index in np.flatnonzero(~is_finite)]
        raise StoreError(
            f"{file} has NaN or infinite features for {format_examples(paths)}. Remove or rebuild it."
        )
    return contents


def read_cache_version(store: Store, backbone: str) -> str | None:
    """Return the value for `Features.versions` without reading embeddings. None if missing or corrupt."""
    try:
        with open_cache(store.get_cache_file(backbone)) as cache:
            return _compute_version(cache.read_records(), cache.metadata)
    except (CorruptFileError, FileNotFoundError):
        return None


def _compute_version(images: list[ImageRecord], metadata: CacheMetadata | None) -> str:
    values: list[object] = [compute_records_digest(images), metadata.recipe.id if metadata else None]
    if metadata and metadata.augmentation_count:
        values.append(metadata.augmentation_count)
    if metadata and metadata.class_prompts:
        values.append(metadata.class_prompts.texts)
    if metadata and metadata.task != CLASS:
        values.append(metadata.task)
    return compute_digest(*values)


def _build_extraction_call(store: Store, manifest: Manifest, names: list[str]) -> Call:
    """Return the call that repeats the latest extraction for the backbones `names`."""
    recipes = {name: Recipe.from_json(manifest.recipes[name]) for name in names if name in manifest.recipes}
    backbones = [format_backbone_argument(recipes[name]) if name in recipes else name for name in names]
    weight_files = {
        name: recipe.weights.source
        for name, recipe in recipes.items()
        if recipe.weights.is_local and name in backbones
    }
    arguments = [Argument("data", manifest.data_options.data or "DATA"), Argument("backbones", backbones)]
    if weight_files:
        arguments.append(Argument("weights", weight_files))
    return store.build_call("extract_features", *arguments)


def _resolve_cache_names(store: Store, manifest: Manifest, backbones: Sequence[str] | None) -> list[str]:
    """Return the sorted cache names for `backbones`, or all of them if it is None."""
    available = sorted({*store.list_backbones(), *manifest.unfinished_backbones})
    if not available:
        raise store.build_empty_error()
    if backbones is None:
        return available
    names = []
    for name in backbones:
        if name in available:
            names.append(name)
        elif members := BACKBONE_SETS.get(name):  # A set needs only those of its members that are available.
            names += [member for member in members if member in available] or members
        else:
            names.append(get_cache_name(name))
    if missing := [name for name in names if name not in available]:
        raise StoreError(
            f"{store.directory} contains {', '.join(available)}, but not {', '.join(missing)}. "
            "Choose among those, or run ",
            _build_extraction_call(store, manifest, missing),
        )
    if not names:
        raise StoreError(f"No backbone was specified. {store.directory} contains {', '.join(available)}.")
    return sorted(set(names))


def _join_records(images_by_cache: dict[str, list[ImageRecord]], progress: Progress) -> list[ImageRecord]:
    """Return the images that every cache has, sorted by path so that no result depends on row order."""
    records: dict[str, tuple[str, ImageRecord]] = {}  # By path: a cache's name, and its record.
    for name, images in images_by_cache.items():
        for image in images:
            other_name, other = records.setdefault(image.path, (name, image))
            if image.hash and not other.hash:  # Prefer native records, which have groups and duplicates.
                records[image.path] = (name, image)
            if image != other:
                _check_records_agree(other_name, other, name, image)
    path_sets = ({image.path for image in images} for images in images_by_cache.values())
    shared_paths = set.intersection(*path_sets)
    if not shared_paths:
        raise StoreError(
            f"No image path is in all of {', '.join(images_by_cache)}. Select caches with ",
            Argument("backbones"),
        )
    dropped = [
        f"{len(images) - len(shared_paths)} of {name}"
        for name, images in images_by_cache.items()
        if len(images) > len(shared_paths)
    ]
    if dropped:
        progress.notice(f"The caches share {len(shared_paths)} images. Rows excluded: {', '.join(dropped)}.")
    return [records[path][1] for path in sorted(shared_paths)]


def _check_records_agree(first_name: str, first: ImageRecord, second_name: str, second: ImageRecord) -> None:
    """Raise `StoreError` if two caches' records of an image differ in label, split or known hash."""
    for column in ("label", "split", "hash"):
        first_value = getattr(first, column)
        second_value = getattr(second, column)
        is_comparable = column != "hash" or (first_value and second_value)
        if is_comparable and first_value != second_value:
            raise StoreError(
                f"{first_name}.h5 and {second_name}.h5 disagree on the {column} of {second.path}: "
                f"{first_value!r} and {second_value!r}. Rebuild one of them, or exclude it with ",
                Argument("backbones"),
            )
