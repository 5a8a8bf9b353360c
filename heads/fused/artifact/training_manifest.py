"""The training manifest, `seen.npz`: hashes of the images that a model was trained and evaluated on.

It contains no images and no file names.
"""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from featurestore.base.digest import compute_digest
from featurestore.base.errors import CorruptFileError, ModelError, StoreError
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.groups import compute_group_ids, find_leaks
from featurestore.dataset.listing import add_content_hashes
from featurestore.dataset.records import ImageRecord
from featurestore.images.batches import load_signatures
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.duplicates.fingerprints import FINGERPRINT_DTYPE, compute_fingerprints
from featurestore.images.duplicates.links import SignatureGetter
from featurestore.images.find import escape_path, resolve_image_path
from featurestore.store.cache import ClassPrompts
from featurestore.store.directory import Store
from featurestore.store.duplicates import open_signatures
from featurestore.store.join import Features, read_features
from featurestore.store.manifest import Manifest
from featurestore.store.relinking import compute_pixel_hashes
from heads.fused.artifact.metadata import TRAINING_MANIFEST_FILE
from heads.fused.artifact.metadata_file import read_model_metadata

EXCLUDED = "excluded"
LEAKED = "leaked"  # A test image with a duplicate, or a member of its group, in the training data.
_SEEN_ROLES = b"train", b"valid"
# Among identical images, the role with the lowest rank applies.
_ROLE_RANKS = {b"train": 0, b"valid": 1, EXCLUDED.encode(): 3}
_DEFAULT_ROLE_RANK = 2
_HASHED_GROUP_PREFIX = "recorded group hash "
_ENTRY_DTYPE = np.dtype(
    [
        ("hash", "S32"),  # A prefix of the content hash.
        # The next three are prefixes of digests. The path distinguishes an image from an excluded duplicate.
        ("path", "S12"),
        ("label", "S12"),
        ("group", "S12"),
        ("role", "S8"),  # A split name, "excluded" or "leaked".
    ]
)


@dataclass(frozen=True, eq=False)
class TrainingManifest:
    """The images that a model was built from, and the role that each one had.

    Attributes:
        entries: Structured array `[images]` of `_ENTRY_DTYPE`.
        fingerprints: Near-duplicate fingerprints of the training and validation images.
        from_table: Whether the labels came from a table.
        test_fraction: The fraction of images that was requested for the test split, if any.
        class_prompts: Class prompts and their embeddings by backbone, so that fine-tuning needs no text
            encoder.
    """

    entries: np.ndarray
    fingerprints: np.ndarray
    from_table: bool
    test_fraction: float | None
    class_prompts: dict[str, ClassPrompts]

    @cached_property
    def _index_by_key(self) -> dict[bytes, int]:
        """Entry indices, keyed both by content hash and by content hash plus path hash."""
        indexed_entries = sorted(
            enumerate(self.entries.tolist()),
            key=lambda item: -_ROLE_RANKS.get(item[1][-1], _DEFAULT_ROLE_RANK),
        )
        index_by_key = {}
        for index, (content_hash, path_hash, *_) in indexed_entries:  # Lower ranks overwrite higher ones.
            index_by_key[content_hash] = index
            index_by_key[content_hash + path_hash] = index
        return index_by_key

    def _find_entry(self, image: ImageRecord) -> np.void | None:
        content_hash, path_hash = _compute_keys(image)
        index = self._index_by_key.get(content_hash + path_hash, self._index_by_key.get(content_hash))
        return None if index is None else self.entries[index]

    def get_role(self, image: ImageRecord) -> str | None:
        """Return the recorded role of `image`, or None if it is new to the model."""
        entry = self._find_entry(image)
        return None if entry is None else str(entry["role"].decode())

    def relink_exclusions(self, images: Sequence[ImageRecord], data_directory: Path) -> "TrainingManifest":
        """Return a manifest that also excludes those `images` whose metadata was edited after exclusion."""
        excluded_entries = self.entries[self.entries["role"] == EXCLUDED.encode()]
        excluded_keys = set(excluded_entries[["hash", "path"]].tolist())
        excluded_paths = {path_hash for _, path_hash in excluded_keys}
        changed_images = [
            image
            for image in images
            if _compute_keys(image)[1] in excluded_paths and _compute_keys(image) not in excluded_keys
        ]
        pixel_hashed_images = _substitute_pixel_hashes(changed_images, data_directory)
        new_entries = [
            _build_entry(image, EXCLUDED)
            for image, pixel_hashed in zip(changed_images, pixel_hashed_images, strict=True)
            if _compute_keys(pixel_hashed) in excluded_keys
        ]
        return replace(self, entries=np.append(self.entries, np.array(new_entries, _ENTRY_DTYPE)))

    def get_group(self, image: ImageRecord) -> str:
        """Return a name for the recorded group of `image`, which a new manifest stores as the same hash."""
        entry = self._find_entry(image)
        return "" if entry is None or not entry["group"] else _HASHED_GROUP_PREFIX + entry["group"].decode()

    @cached_property
    def _seen_group_hashes(self) -> set[bytes]:
        return set(self.entries["group"][np.isin(self.entries["role"], _SEEN_ROLES)].tolist()) - {b""}

    def has_seen_group(self, group: str) -> bool:
        """Return whether a training or validation image was in a group of this name."""
        return _hash_group(group) in self._seen_group_hashes

    def has_seen_subject(self, image: ImageRecord) -> bool:
        """Return whether `image`, or another of its recorded group, is a training or validation image."""
        entry = self._find_entry(image)
        return entry is not None and (
            entry["role"] in _SEEN_ROLES or entry["group"] in self._seen_group_hashes
        )

    def has_same_group(self, image: ImageRecord) -> bool:
        """Return whether `image` was recorded with the group name that it has now."""
        return _hash_group(self.get_group(image)) == _hash_group(image.group)

    def is_relabelled(self, image: ImageRecord) -> bool:
        """Return whether `image` was recorded with a different label than it has now."""
        entry = self._find_entry(image)
        return entry is not None and entry["label"] not in (b"", _hash_text(image.label))

    def has_same_data(self, other: "TrainingManifest") -> bool:
        """Return whether `other` has the same images, labels and splits, ignoring exclusions."""
        return _list_included_entries(self.entries) == _list_included_entries(other.entries)

    def merge_with_parent(self, parent: "TrainingManifest", include_seen_images: bool) -> "TrainingManifest":
        """Return this manifest merged with that of the model that fine-tuning started from.

        Args:
            parent: The starting model's manifest. Its exclusions are always inherited.
            include_seen_images: Whether to inherit its training and validation images too, because the
                backbones were trained on them.
        """
        roles = [EXCLUDED.encode()]
        if include_seen_images:
            roles += _SEEN_ROLES
        inherited = parent.entries[np.isin(parent.entries["role"], roles)]
        is_excluded = inherited["role"] == EXCLUDED.encode()
        inherited = inherited[is_excluded | ~np.isin(inherited["hash"], self.entries["hash"])]
        fingerprints = [self.fingerprints]
        if (inherited["role"] != EXCLUDED.encode()).any():
            fingerprints.append(parent.fingerprints)
        entries = np.unique(np.append(self.entries, inherited))
        return replace(self, entries=entries, fingerprints=np.concatenate(fingerprints))

    def save(self, directory: Path) -> None:
        """Write `seen.npz` into `directory`."""
        test_fraction = np.nan if self.test_fraction is None else self.test_fraction
        arrays = {"entries": self.entries, "fingerprints": self.fingerprints}
        for backbone, prompts in self.class_prompts.items():
            arrays[f"words/{backbone}"] = np.array(list(prompts.texts.items()))
            arrays[f"rows/{backbone}"] = prompts.embeddings
        np.savez_compressed(
            directory / TRAINING_MANIFEST_FILE,
            allow_pickle=False,
            from_table=self.from_table,
            test_share=test_fraction,
            **arrays,
        )


def read_training_manifest(directory: Path) -> TrainingManifest | None:
    """Return the training manifest of the model in `directory`, or None for a model before format 4."""
    if TRAINING_MANIFEST_FILE not in read_model_metadata(directory).files:
        return None
    try:
        with (directory / TRAINING_MANIFEST_FILE).open("rb") as file, np.load(file) as arrays:
            test_fraction = None if np.isnan(arrays["test_share"]) else float(arrays["test_share"])
            entries = arrays["entries"].astype(_ENTRY_DTYPE)
            fingerprints = arrays["fingerprints"].astype(FINGERPRINT_DTYPE)
            backbones = [key.removeprefix("words/") for key in arrays if key.startswith("words/")]
            class_prompts = {
                backbone: ClassPrompts(dict(arrays[f"words/{backbone}"].tolist()), arrays[f"rows/{backbone}"])
                for backbone in backbones
            }
            return TrainingManifest(
                entries, fingerprints, bool(arrays["from_table"]), test_fraction, class_prompts
            )
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError) as error:
        raise ModelError(
            f"{directory / TRAINING_MANIFEST_FILE} is missing or corrupt. Copy or export the model again."
        ) from error


def find_training_manifest(directory: Path, store: Store, unchanged: bool = False) -> TrainingManifest | None:
    """Return the model's training manifest, a substitute derived from `store`, or None.

    Args:
        directory: The model directory.
        store: The fallback for a model without a manifest. It must have a cache with the model's recipe.
        unchanged: Whether `store` must also have as many images in each split as the model had.
    """
    if training_manifest := read_training_manifest(directory):
        return training_manifest
    metadata = read_model_metadata(directory)
    recipe = metadata.recipes[0]
    with suppress(StoreError):
        features = read_features(store.directory, [recipe.backbone])
        if unchanged and Counter(image.split for image in features.photos) != metadata.image_counts:
            return None
        if any(origin.recipe.f32_recipe.id == recipe.f32_recipe.id for origin in features.origins.values()):
            return _build_without_fingerprints(features, store.load_manifest(SILENT))
    return None


def build_training_manifest(
    features: Features, store: Store, store_manifest: Manifest, progress: Progress
) -> TrainingManifest:
    """Return the training manifest for a model that is trained on `features`."""
    training_manifest = _build_without_fingerprints(features, store_manifest)
    seen_images = list({image.hash: image for image in features.photos if image.split != "test"}.values())
    signature_context = _open_signatures(seen_images, features.data, features.decoding, store, progress)
    with signature_context as (images, signatures):
        progress.stage("Computing image fingerprints")
        duplicate_set_ids = compute_group_ids([replace(image, group="") for image in images])
        if not images:
            return training_manifest
        return replace(training_manifest, fingerprints=compute_fingerprints(signatures, duplicate_set_ids))


def _build_without_fingerprints(features: Features, store_manifest: Manifest) -> TrainingManifest:
    leaked_images = {leak.photo for leak in find_leaks(features.photos)}
    entries = [
        _build_entry(image, LEAKED if image.split == "test" and image in leaked_images else image.split)
        for image in features.photos
    ]
    excluded_images = [ImageRecord(path, "") for path in store_manifest.excluded_paths]
    excluded_images = add_content_hashes(excluded_images, features.data, SILENT)
    # Entries with pixel hashes still match after a file's metadata is edited.
    excluded_images += _substitute_pixel_hashes(excluded_images, features.data)
    entries += [_build_entry(image, EXCLUDED) for image in excluded_images if image.hash]
    options = store_manifest.data_options
    class_prompts = {
        name: origin.class_prompts for name, origin in features.origins.items() if origin.class_prompts
    }
    fingerprints = np.empty(0, FINGERPRINT_DTYPE)
    from_table = store_manifest.from_table or bool(options.labels)
    return TrainingManifest(
        np.array(entries, _ENTRY_DTYPE), fingerprints, from_table, options.test_fraction, class_prompts
    )


@contextmanager
def _open_signatures(
    images: list[ImageRecord],
    data_directory: Path,
    decoding: DecodingOptions,
    store: Store,
    progress: Progress,
) -> Iterator[tuple[list[ImageRecord], SignatureGetter]]:
    """Yield the images that have a signature, and a function from their indices to the signatures.

    If `store` is too old to have signatures, they are computed from the files that are still readable.
    """
    with ExitStack() as stack:
        try:
            content_hashes = [image.hash for image in images]
            result = images, stack.enter_context(open_signatures(store, content_hashes, decoding))
        except CorruptFileError:
            files = [(resolve_image_path(data_directory, image.path), image.hash) for image in images]
            readable = [
                (image, loaded.signature)
                for image, loaded in zip(images, load_signatures(files, decoding, progress), strict=True)
                if not loaded.error
            ]
            readable_images = [image for image, _ in readable]
            result = readable_images, lambda indices: np.array([readable[index][1] for index in indices])
        yield result


def _list_included_entries(entries: np.ndarray) -> list[tuple[bytes, bytes, bytes]]:
    """Return the sorted (hash, label, role) of each entry that is not an exclusion."""
    return sorted(entries[entries["role"] != EXCLUDED.encode()][["hash", "label", "role"]].tolist())


def _substitute_pixel_hashes(images: Sequence[ImageRecord], data_directory: Path) -> list[ImageRecord]:
    pixel_hashes = compute_pixel_hashes(images, data_directory, SILENT)
    return [replace(image, hash=pixel_hash) for image, pixel_hash in zip(images, pixel_hashes, strict=True)]


def _build_entry(image: ImageRecord, role: str) -> tuple[bytes, ...]:
    return *_compute_keys(image), _hash_text(image.label), _hash_group(image.group), role.encode()


def _hash_group(group: str) -> bytes:
    if group.startswith(_HASHED_GROUP_PREFIX):
        return group.removeprefix(_HASHED_GROUP_PREFIX).encode()
    return _hash_text(group)


def _compute_keys(image: ImageRecord) -> tuple[bytes, bytes]:
    """Return the content hash and the path hash of `image`, as an entry stores them."""
    return image.hash[:32].encode(), _hash_text(escape_path(image.path))


def _hash_text(text: str) -> bytes:
    return compute_digest(text)[:12].encode() if text else b""
