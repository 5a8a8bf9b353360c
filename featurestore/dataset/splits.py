"""Generating the splits that the user did not define, keeping duplicates and groups within one split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from featurestore.base.labels import CLASS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import Progress, format_examples
from featurestore.base.splits import MIN_TEST_SIZE, SPLITS
from featurestore.dataset.annotations import ACTIVELY_SELECTED, RANDOM
from featurestore.dataset.groups import compute_group_ids
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS

_DEFAULT_HELD_OUT_FRACTION = 0.15  # Of each class, for each generated split.
MAX_TEST_FRACTION = 0.8
MAX_PINNED_IMAGE_COUNT = 16  # The maximum number of images that are pinned to the training split.
_MIN_IMAGE_COUNT_FOR_PINNING = 200  # With fewer, pinning images to the training split would bias the split.
_MAX_RANDOM_TEST_FRACTION = 1 / 3  # Limits the randomly sampled annotations in the test split, of all images.
_MIN_RETAINED_FRACTION = 0.8  # Of its size, which a generated split keeps when images join their duplicates.
_RESERVE = "reserve"  # Assigned to a test split that is still too small, and used for training until then.

# The split of each content hash, recorded separately for each configuration, such as "valid+test".
SplitRecord = dict[str, dict[str, str]]
_Strata = Mapping[str, Sequence[str]]  # By label: its class, its tags, or its quantile bin.
_Component = list[ImageRecord]  # Images connected by duplicates or groups, which must share a split.


def assign_splits(
    images: Sequence[ImageRecord],
    record: SplitRecord,
    progress: Progress,
    *,
    test_fraction: float | None = None,
    selection_methods: Mapping[str, str] | None = None,
    task: str = CLASS,
) -> list[ImageRecord]:
    """Return `images`, each with a split.

    Missing splits are taken from the source split: the training images and those without a split.
    If there are none, the validation images are the source, or failing that the test images.

    Args:
        images: Records with content hashes.
        record: Earlier assignments, which are preserved. It is updated in place.
        progress: Receives warnings.
        test_fraction: The size of a generated test split. 0 generates none, and None uses the default.
        selection_methods: Why `cocktail label` showed each image, by hash. A generated test split takes
            randomly sampled images first, and never actively selected ones.
        task: Determines the strata.
    """
    source_split = get_source_split(images)
    generated_splits = list_generated_splits(images)
    if source_split != "train":
        progress.notice(f"There is no train split, so one is created from the {source_split} images.")
    if test_fraction and "test" not in generated_splits:
        progress.notice(
            Message("The dataset already has a test split, so ", Argument("test_share"), " is ignored.")
        )
    selection_methods = selection_methods or {}
    strata = TARGETS[task].compute_strata([image.label for image in images])
    split_by_hash: dict[str, str] = {}
    if generated_splits:
        split_by_hash = record.setdefault(get_split_record_key(images, test_fraction), {})
        _update_assignments(images, split_by_hash, test_fraction, selection_methods, strata)
    active_count = sum(selection_methods.get(image.hash) == ACTIVELY_SELECTED for image in images)
    if "test" in generated_splits and active_count:
        progress.notice(
            f"Actively selected images, which are excluded from the test split: {active_count}. "
            "Validation and cross-validation include them, and understate the accuracy."
        )

    def apply_split(image: ImageRecord) -> ImageRecord:
        split = image.split
        if (split or "train") == source_split:
            split = split_by_hash.get(image.hash, "train")
        if split == _RESERVE or (split == "test" and test_fraction == 0):
            split = "train"
        if split == image.split:
            return image
        return ImageRecord(
            image.path, image.label, split, group=image.group, hash=image.hash, copies=image.copies
        )

    split_images = [apply_split(image) for image in images]
    is_test_expected = (
        test_fraction is None
        and "test" in generated_splits
        and _DEFAULT_HELD_OUT_FRACTION * len(images) >= MIN_TEST_SIZE
    )
    _warn_about_groups(split_images, is_test_expected, progress)
    return split_images


def _warn_about_groups(images: Sequence[ImageRecord], is_test_expected: bool, progress: Progress) -> None:
    """Warn if there are too few groups for a test split, or if a group spans user-defined splits."""
    group_splits = {(image.group, image.split) for image in images if image.group}
    split_counts = Counter(group for group, _ in group_splits)
    if split_counts and is_test_expected and not any(image.split == "test" for image in images):
        progress.notice(
            Message(
                f"The images form {len(split_counts)} groups, too few for a test split. "
                "If those are not subjects, rename their column or pass another ",
                Argument("columns.group"),
                ".",
            )
        )
    if divided := sorted(group for group, split_count in split_counts.items() if split_count > 1):
        progress.notice(
            "These groups span several of the dataset's splits, so only their earliest split counts: "
            f"{format_examples(divided)}. "
            "If one name means different subjects in different splits, give them different names."
        )


def get_source_split(images: Iterable[ImageRecord]) -> str:
    """Return the split from which the missing splits are taken: the earliest that has images."""
    return min({image.split or "train" for image in images}, key=SPLITS.index)


def list_generated_splits(images: Iterable[ImageRecord]) -> list[str]:
    """Return the held-out splits that must be generated."""
    present_splits = {image.split or "train" for image in images}
    user_held_out_splits = [split for split in SPLITS if split in present_splits][1:]
    return [split for split in SPLITS[1:] if split not in user_held_out_splits]


def get_split_record_key(images: Iterable[ImageRecord], test_fraction: float | None) -> str:
    """Return the key of this configuration in a `SplitRecord`, such as "valid+test 0.2"."""
    generated_splits = list_generated_splits(images)
    suffix = f" {test_fraction:g}" if test_fraction and "test" in generated_splits else ""
    return "+".join(generated_splits) + suffix


def select_pinned_train_images(
    images: Sequence[ImageRecord], split_by_hash: dict[str, str]
) -> list[ImageRecord]:
    """Return a few images that stay out of the test split, whichever duplicates are found later.

    They serve decisions that must be made before the splits exist. `split_by_hash` has earlier assignments.
    """
    if len(images) < _MIN_IMAGE_COUNT_FOR_PINNING:
        return []
    source_split = get_source_split(images)
    candidates = {image.hash: image for image in images if (image.split or "train") == source_split}
    class_budgets = Counter(image.label for image in candidates.values())
    pinned_images = []
    for file_hash in sorted(candidates):
        image = candidates[file_hash]
        if split_by_hash.get(file_hash, "train") == "train" and class_budgets[image.label] > 0:
            class_budgets[image.label] -= 3  # Pin at most a third of each class.
            pinned_images.append(replace(image, split="train"))
        if len(pinned_images) == MAX_PINNED_IMAGE_COUNT:
            break
    return pinned_images


def _update_assignments(
    images: Sequence[ImageRecord],
    split_by_hash: dict[str, str],
    test_fraction: float | None,
    selection_methods: Mapping[str, str],
    strata: _Strata,
) -> None:
    """Record a split in `split_by_hash` for each image of the source split.

    Components that extend into a user-defined held-out split stay in train.
    """
    source_split = get_source_split(images)
    held_out_fractions = {
        split: test_fraction if split == "test" and test_fraction else _DEFAULT_HELD_OUT_FRACTION
        for split in list_generated_splits(images)
    }
    fractions = {"train": 1 - sum(held_out_fractions.values())} | held_out_fractions
    had_test_split = "test" in split_by_hash.values()
    pinned_hashes = set()
    if "test" in fractions:
        pinned_hashes = {image.hash for image in select_pinned_train_images(images, split_by_hash)}
    images_by_component = defaultdict(list)
    for image, component_id in zip(images, compute_group_ids(images).tolist(), strict=True):
        images_by_component[component_id].append(image)

    assigned: dict[str, list[_Component]] = {split: [] for split in fractions}
    unassigned = []
    conflicts = []  # Components that were recorded in several splits, each with the earliest of those.
    for members in images_by_component.values():
        component = [image for image in members if (image.split or "train") == source_split]
        earlier_splits = {
            "test" if split == _RESERVE else split
            for image in component
            if (split := split_by_hash.get(image.hash))
        }
        if _is_actively_selected(component, selection_methods):
            earlier_splits.discard("test")
        is_pinned = len(earlier_splits) != 1 and any(image.hash in pinned_hashes for image in component)
        if len(component) < len(members) or is_pinned:
            assigned["train"].append(component)
        elif len(earlier_splits) == 1:
            assigned[earlier_splits.pop()].append(component)
        elif earlier_splits:
            conflicts.append((min(earlier_splits, key=SPLITS.index), component))
        else:
            unassigned.append(component)

    # A conflict goes to its earliest split, where it has been seen, unless that depletes another split.
    resolved = {
        split: assigned[split] + [component for earliest, component in conflicts if earliest == split]
        for split in fractions
    }
    if conflicts and _is_any_split_depleted(resolved, split_by_hash):
        unassigned += [component for _, component in conflicts]
    else:
        assigned = resolved
    if "test" in assigned and selection_methods:
        max_fraction = test_fraction or _MAX_RANDOM_TEST_FRACTION
        unassigned = _assign_random_samples(assigned, unassigned, selection_methods, strata, max_fraction)
    _assign_stratified(assigned, unassigned, fractions, selection_methods, strata)

    is_test_enabled = had_test_split or test_fraction or len(assigned.get("test", ())) >= MIN_TEST_SIZE
    for split, components in assigned.items():
        name = _RESERVE if split == "test" and not is_test_enabled else split
        split_by_hash.update((image.hash, name) for component in components for image in component)


def _is_actively_selected(component: _Component, selection_methods: Mapping[str, str]) -> bool:
    return bool(selection_methods) and any(
        selection_methods.get(image.hash) == ACTIVELY_SELECTED for image in component
    )


def _assign_random_samples(
    assigned: dict[str, list[_Component]],
    unassigned: list[_Component],
    selection_methods: Mapping[str, str],
    strata: _Strata,
    max_fraction: float,
) -> list[_Component]:
    """Add randomly sampled components to the test split, and return those that remain unassigned.

    This is not stratified, because stratifying would bias the test split towards the hard classes.
    """
    images = [
        image
        for components in (*assigned.values(), unassigned)
        for component in components
        for image in component
    ]
    trained_strata = {
        strata[image.label][0] for image in images if selection_methods.get(image.hash) != RANDOM
    }
    capacity = max_fraction * len(images) - sum(map(len, assigned["test"]))
    remaining = []
    for component in sorted(unassigned, key=_get_shuffle_key):
        is_eligible = all(
            selection_methods.get(image.hash) == RANDOM and strata[image.label][0] in trained_strata
            for image in component
        )
        if is_eligible and len(component) <= capacity:
            assigned["test"].append(component)
            capacity -= len(component)
        else:
            remaining.append(component)
    return remaining


def _get_shuffle_key(component: _Component) -> str:
    """Return the smallest hash. That order is pseudo-random, and independent of machine and file names."""
    return min(image.hash for image in component)


def _is_any_split_depleted(assigned: dict[str, list[_Component]], split_by_hash: dict[str, str]) -> bool:
    """Return whether `assigned` leaves a split under `_MIN_RETAINED_FRACTION` of its recorded size."""
    recorded_sizes = Counter(
        split_by_hash.get(image.hash)
        for components in assigned.values()
        for component in components
        for image in component
    )
    recorded_sizes["test"] += recorded_sizes[_RESERVE]
    return any(
        sum(map(len, components)) < _MIN_RETAINED_FRACTION * recorded_sizes[split]
        for split, components in assigned.items()
    )


def _assign_stratified(
    assigned: dict[str, list[_Component]],
    unassigned: list[_Component],
    fractions: dict[str, float],
    selection_methods: Mapping[str, str],
    strata: _Strata,
) -> None:
    """Add each unassigned component to the split in which its strata are furthest below their fraction."""
    if not unassigned:
        return
    # The image counts by stratum, then by split. These are plain dicts, which are much faster than `Counter`.
    counts: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(fractions, 0))

    def count_strata(component: _Component) -> dict[str, int]:
        stratum_counts: dict[str, int] = {}
        for image in component:
            for stratum in strata[image.label]:
                stratum_counts[stratum] = stratum_counts.get(stratum, 0) + 1
        return stratum_counts

    def update_counts(stratum_counts: dict[str, int], split: str) -> None:
        for stratum, image_count in stratum_counts.items():
            counts[stratum][split] += image_count

    def compute_priority(stratum_counts: dict[str, int], split: str) -> tuple[bool, bool, float]:
        lacks_stratum = False
        deficits = []
        for stratum, count in stratum_counts.items():
            split_counts = counts[stratum]
            lacks_stratum |= not split_counts[split]
            deficits.append(
                count * (fractions[split] * (sum(split_counts.values()) + count) - split_counts[split])
            )
        # Before balancing, give every split one image of each stratum, starting with train.
        return lacks_stratum and split == "train", lacks_stratum, sum(deficits)

    for split, components in assigned.items():
        for component in components:
            update_counts(count_strata(component), split)
    ordered = sorted(unassigned, key=_get_shuffle_key)
    if any(len(tags) > 1 for tags in strata.values()):
        # Assign the rarest tags first, while their images are still unassigned.
        totals = Counter(stratum for component in unassigned for stratum in count_strata(component))
        ordered.sort(key=lambda component: min(totals[stratum] for stratum in count_strata(component)))
    non_test_splits = [split for split in fractions if split != "test"]
    for component in ordered:
        stratum_counts = count_strata(component)
        allowed_splits = non_test_splits if _is_actively_selected(component, selection_methods) else fractions
        split = max(allowed_splits, key=partial(compute_priority, stratum_counts))
        assigned[split].append(component)
        update_counts(stratum_counts, split)
