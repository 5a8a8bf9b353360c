"""The images to fine-tune on, with the splits and exclusions of the starting model."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from featurestore.base.errors import DataError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress
from featurestore.dataset.duplicates import mark_duplicates
from featurestore.dataset.listing import add_content_hashes
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.source import Source
from featurestore.dataset.splits import (
    SplitRecord,
    assign_splits,
    get_source_split,
    get_split_record_key,
    list_generated_splits,
)
from featurestore.dataset.targets import TARGETS
from featurestore.images.duplicates.links import DuplicateMatches
from featurestore.images.find import escape_path
from featurestore.store.annotations import read_selection_methods
from featurestore.store.cache import ClassPrompts
from featurestore.store.directory import Store
from featurestore.store.manifest import DataOptions, Manifest
from featurestore.store.preview import list_images_for_model
from heads.fused.artifact.training_manifest import EXCLUDED, LEAKED, TrainingManifest


@dataclass(frozen=True)
class DatasetPlan:
    """The images to fine-tune on, and what is needed to split them once their duplicates are known."""

    images: list[ImageRecord]  # With content hashes.
    splits: SplitRecord  # The split assignments that the starting model has fixed.
    manifest: Manifest  # The manifest that a store of these images would have.
    class_prompts: dict[str, ClassPrompts]  # By backbone name.
    selection_methods: dict[str, str]  # How each annotated image was selected, as `assign_splits` takes it.
    task: str

    def assign_splits(self, duplicate_matches: DuplicateMatches, progress: Progress) -> list[ImageRecord]:
        """Return the readable images with their duplicates and splits, sorted by path as in a cache."""
        readable_hashes = set(duplicate_matches.hashes)
        data_options = self.manifest.data_options
        targets = TARGETS[self.task]
        images = [image for image in self.images if image.hash in readable_hashes]
        targets.check_labels(images, Path(data_options.data))
        images = mark_duplicates(images, duplicate_matches, progress, self.task)
        images = assign_splits(
            images,
            deepcopy(self.splits),
            progress,
            test_fraction=data_options.test_fraction,
            selection_methods=self.selection_methods,
            task=self.task,
        )
        targets.warn_about_labels(images, progress)
        images = [replace(image, path=escape_path(image.path)) for image in images]
        return sorted(images, key=lambda image: image.path)


def plan_dataset(
    data: str | Path | Source,
    store: Store,
    *,
    task: str,
    training_manifest: TrainingManifest | None,
    progress: Progress,
    known_labels: Collection[str] = (),
) -> DatasetPlan:
    """List the images of `data`, and apply the starting model's splits and exclusions to them.

    Images that are new to the model are split later, as `cocktail features` would split them.

    Args:
        data: The image directory, or a `Source`.
        store: The store whose annotations apply.
        task: The starting model's task.
        training_manifest: The starting model's training manifest, or None if it has none.
        progress: Receives stages and notices.
        known_labels: The starting model's classes or tags.

    Raises:
        DataError: If `training_manifest` excludes every image, or its labels came from a table and the class
            directories contradict them.
    """
    source, listing = list_images_for_model(
        data, store, task=task, known_labels=known_labels, progress=progress, min_class_count=2
    )
    images = [image for image in add_content_hashes(listing.images, source.directory, progress) if image.hash]
    data_options = DataOptions.from_source(
        source, training_manifest.test_fraction if training_manifest else None
    )
    manifest = Manifest(data_options, excluded_paths=listing.excluded, from_table=listing.from_table)
    if not training_manifest:
        progress.notice(
            Message(
                "The model has no training manifest, so its splits and exclusions are unknown. "
                "To keep them, name the ",
                Argument("store"),
                " that it came from.",
            )
        )
        return DatasetPlan(
            images,
            splits={},
            manifest=manifest,
            class_prompts={},
            selection_methods=read_selection_methods(store),
            task=task,
        )

    training_manifest = training_manifest.relink_exclusions(images, source.directory)
    included = [image for image in images if training_manifest.get_role(image) != EXCLUDED]
    if excluded_count := len(images) - len(included):
        progress.notice(f"Omitted images that were excluded when the model was trained: {excluded_count}.")
    if (
        training_manifest.from_table
        and not listing.from_table
        and any(map(training_manifest.is_relabelled, included))
    ):
        raise DataError(
            "The model's labels came from a table, and the class directories contradict them. Pass ",
            Argument("labels"),
        )
    if not included:
        raise DataError(
            f"Every image in {source.directory} was excluded when the model was trained. Pass other images."
        )
    included, splits = _restore_splits(included, training_manifest)
    return DatasetPlan(
        included,
        splits=splits,
        manifest=manifest,
        class_prompts=training_manifest.class_prompts,
        selection_methods=read_selection_methods(store),
        task=task,
    )


def _restore_splits(
    images: list[ImageRecord], training_manifest: TrainingManifest
) -> tuple[list[ImageRecord], SplitRecord]:
    """Return `images` with their recorded splits and groups, and fixed assignments for `assign_splits`."""
    source_split = get_source_split(images)  # The split from which the generated splits are drawn.
    generated_splits = list_generated_splits(images)
    split_by_hash = {}
    restored = []
    for image in images:
        role = training_manifest.get_role(image)
        if role is None:
            restored.append(image)
            continue
        recorded_split = "test" if role == LEAKED else role
        split_by_hash[image.hash] = recorded_split
        input_split = source_split if recorded_split in ("train", *generated_splits) else recorded_split
        restored.append(
            replace(image, split=input_split, group=image.group or training_manifest.get_group(image))
        )

    drawn_splits = ("train", *list_generated_splits(restored))
    assignments = {image_hash: split for image_hash, split in split_by_hash.items() if split in drawn_splits}
    return restored, {get_split_record_key(restored, training_manifest.test_fraction): assignments}
