"""Selection of the images on which models can be evaluated without data leakage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from natsort import natsorted

from featurestore.base.errors import DataError
from featurestore.base.progress import SILENT, Progress
from featurestore.base.splits import SPLITS
from featurestore.dataset.classes import build_no_readable_images_error
from featurestore.dataset.duplicates import mark_duplicates
from featurestore.dataset.listing import Listing, add_content_hashes
from featurestore.dataset.records import ImageRecord, SkippedFile
from featurestore.images.duplicates.fingerprints import match_fingerprints
from featurestore.images.duplicates.links import SignatureGetter, find_duplicate_matches
from featurestore.images.find import escape_path
from featurestore.images.signature import compute_signature
from heads.fused.artifact.training_manifest import EXCLUDED, TrainingManifest
from heads.fused.inference.predict import Classifier
from heads.fused.inference.prediction import Prediction
from heads.fused.pipelines.evaluate.groups import find_seen_groups
from heads.fused.pipelines.evaluate.labels import map_labels_to_classes


@dataclass(frozen=True)
class UnseenImages:
    """The images that no model has seen, with their predictions and the counts of the omitted images."""

    images: list[ImageRecord]  # Labels are spelled as in the evaluated model.
    predictions: list[Prediction]  # From the evaluated model, one for each image.
    split_phrase: str  # A phrase for messages, such as " of the test split". Empty for all splits.
    seen_count: int  # Training and validation images, their duplicates and the other images of their groups.
    matched_groups: list[str]  # The seen groups that were matched only by name.
    excluded_count: int  # Images that were excluded when a model was trained.
    skipped: list[SkippedFile]


def predict_unseen_images(
    model: Classifier,
    manifests: Sequence[TrainingManifest],
    listing: Listing,
    *,
    data_directory: Path,
    split: str | None,
    progress: Progress,
    new_groups: bool,
) -> UnseenImages:
    """Run `model` on the images of `split` that none of the `manifests` has seen or excluded.

    Duplicates of seen images are removed after prediction, because detecting them needs the decoded images.

    Args:
        model: The model to evaluate.
        manifests: The training manifests of all models in the evaluation.
        listing: The images of the dataset.
        data_directory: The directory that the image paths are relative to.
        split: The name of a split, "all", or None for the default.
        progress: Receives stages and notices.
        new_groups: If true, a group does not count as seen just because a training group has its name.

    Raises:
        DataError: If `split` does not exist, no label is a class of `model`, or no image is readable.
    """
    images, split = _select_split(listing.images, split, manifests, data_directory, progress)
    images = map_labels_to_classes(images, model.task, "the model", progress)
    manifests = [manifest.relink_exclusions(images, data_directory) for manifest in manifests]
    roles = [{manifest.get_role(image) for manifest in manifests} for image in images]
    group_members = _list_other_group_members(listing, images, data_directory, progress)
    seen_groups = find_seen_groups([*images, *group_members], manifests, match_names=not new_groups)
    seen_group_names = seen_groups.by_image | seen_groups.by_name
    candidates = [
        image
        for image, image_roles in zip(images, roles, strict=True)
        if image_roles <= {None, "test"}
        and image.group not in seen_group_names
        and not any(manifest.has_seen_subject(image) for manifest in manifests)
    ]

    prediction_by_path = {}
    signature_by_hash = {}
    failures = []
    results = model.predict_and_look(
        [data_directory / image.path for image in candidates], 1, compute_signature
    )
    for image, (prediction, image_signature) in zip(candidates, results, strict=True):
        if image_signature is None:
            failures.append(SkippedFile(escape_path(image.path), str(prediction.error)))
        else:
            prediction_by_path[image.path] = prediction
            signature_by_hash[image.hash] = image_signature
    if failures and len(failures) == len(images):
        raise build_no_readable_images_error(data_directory, failures)

    readable_images = [image for image in candidates if image.path in prediction_by_path]
    unseen_images = _remove_seen_duplicates(
        readable_images, signature_by_hash, manifests, listing.task, progress
    )
    excluded_count = sum(EXCLUDED in image_roles for image_roles in roles)
    return UnseenImages(
        images=unseen_images,
        predictions=[prediction_by_path[image.path] for image in unseen_images],
        split_phrase="" if split == "all" else f" of the {split} split",
        seen_count=len(images) - excluded_count - len(failures) - len(unseen_images),
        matched_groups=natsorted(seen_groups.by_name),
        excluded_count=excluded_count,
        skipped=listing.skipped + failures,
    )


def _list_other_group_members(
    listing: Listing, images: Sequence[ImageRecord], data_directory: Path, progress: Progress
) -> list[ImageRecord]:
    """Return, with their hashes, the images of other splits that share a group with any of `images`."""
    groups = {image.group for image in images} - {""}
    paths = {image.path for image in images}
    members = [image for image in listing.images if image.group in groups and image.path not in paths]
    return add_content_hashes(members, data_directory, progress) if members else []


def _select_split(
    images: list[ImageRecord],
    split: str | None,
    manifests: Sequence[TrainingManifest],
    data_directory: Path,
    progress: Progress,
) -> tuple[list[ImageRecord], str]:
    """Return the images of `split` or of the default split, with their hashes, and that split's name."""
    available_splits = [name for name in SPLITS if any(image.split == name for image in images)]
    if manifests and split is None and "test" not in available_splits:
        images = add_content_hashes(images, data_directory, progress)
        if any(manifest.get_role(image) for manifest in manifests for image in images):
            split = "all"  # The model's generated test split is mixed in with the other images.
    if split is None:
        has_held_out_split = available_splits and available_splits[-1] != "train"
        split = available_splits[-1] if has_held_out_split else "all"
    allowed_splits = [*available_splits, "all"]
    if split not in allowed_splits:
        raise DataError(f"The dataset has no split {split!r}. Choose from {', '.join(allowed_splits)}.")
    selected = [image for image in images if split in (image.split, "all")]
    return add_content_hashes(selected, data_directory, progress), split


def _remove_seen_duplicates(
    images: list[ImageRecord],
    signature_by_hash: Mapping[str, np.ndarray],
    manifests: Sequence[TrainingManifest],
    task: str,
    progress: Progress,
) -> list[ImageRecord]:
    """Mark the duplicates among `images`, and drop each set of them in which any matches a seen image."""
    if not images:
        return []
    progress.stage("Finding duplicates")

    def create_signature_reader(hashes: Sequence[str]) -> SignatureGetter:
        return lambda indices: np.array([signature_by_hash[hashes[index]] for index in indices])

    all_hashes = sorted(signature_by_hash)
    duplicate_matches = find_duplicate_matches(all_hashes, create_signature_reader(all_hashes))
    images = mark_duplicates(images, duplicate_matches, SILENT, task)
    for manifest in manifests:
        # A model's own test images were checked for duplicates when it was trained.
        new_images = [image for image in images if manifest.get_role(image) is None]
        signature_reader = create_signature_reader([image.hash for image in new_images])
        is_duplicate = match_fingerprints(manifest.fingerprints, signature_reader, len(new_images))
        seen_identities = {image.identity for image in compress(new_images, is_duplicate)}
        images = [
            image
            for image in images
            if image.identity not in seen_identities or manifest.get_role(image) == "test"
        ]
    return images
