from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featurestore.base.digest import compute_digest
from featurestore.base.progress import SILENT
from featurestore.dataset.groups import Leak, find_leaks
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.splits import assign_splits, select_pinned_train_images


def make_images(label, count, split="", start=0):
    names = (f"{split}/{label}/{index}" for index in range(start, start + count))
    return [ImageRecord(name, label, split, hash=compute_digest(name)) for name in names]


def get_split_by_hash(images):
    return {image.hash: image.split for image in images}


@pytest.mark.parametrize(
    ("count", "expected"),
    [(1, (1, 0, 0)), (2, (1, 1, 0)), (3, (1, 1, 1)), (20, (14, 3, 3)), (100, (70, 15, 15))],
)
def test_splits_are_stratified_by_class(count, expected):
    images = assign_splits(make_images("x", count) + make_images("y", 500), {}, SILENT)
    split_counts = Counter(image.split for image in images if image.label == "x")
    assert (split_counts["train"], split_counts["valid"], split_counts["test"]) == expected


@pytest.mark.parametrize(
    ("user_splits", "expected"),
    [
        (("train", "valid", "test"), (20, 20, 20)),
        (("train", "test"), (17, 3, 20)),
        (("train", "valid"), (17, 20, 3)),
        (("train",), (14, 3, 3)),
        (("valid", "test"), (17, 3, 20)),
        (("test",), (14, 3, 3)),
    ],
)
def test_only_missing_splits_are_generated(user_splits, expected):
    images = assign_splits(
        [image for split in user_splits for image in make_images("x", 20, split)],
        {},
        SILENT,
        test_fraction=0.15,
    )
    split_counts = Counter(image.split for image in images)
    assert (split_counts["train"], split_counts["valid"], split_counts["test"]) == expected


def test_splits_are_independent_of_names_and_order():
    original = make_images("x", 30) + make_images("y", 30)
    renamed = [replace(image, path=compute_digest(image.path, 1)) for image in reversed(original)]
    assert get_split_by_hash(assign_splits(original, {}, SILENT)) == get_split_by_hash(
        assign_splits(renamed, {}, SILENT)
    )


def test_image_keeps_its_split_after_relabelling_and_additions():
    record = {}
    original = make_images("x", 20)
    before = get_split_by_hash(assign_splits(original, record, SILENT, test_fraction=0.15))
    later = (
        [replace(image, label="y") for image in original[:7]] + original[7:] + make_images("x", 80, start=20)
    )
    after = get_split_by_hash(assign_splits(later, record, SILENT, test_fraction=0.15))
    assert before.items() <= after.items()
    assert abs(Counter(after.values())["test"] - 15) <= 1


def test_duplicate_across_user_splits_is_a_leak_in_the_later_split():
    user_images = make_images("x", 2, "train") + make_images("x", 2, "valid") + make_images("x", 2, "test")
    duplicates = [
        replace(user_images[0], path="copy1", split="test"),
        replace(user_images[2], path="copy2", split="test"),
    ]
    images = assign_splits(duplicates + user_images, {}, SILENT)
    assert images == duplicates + user_images
    assert find_leaks(images) == [Leak(duplicates[0], user_images[0]), Leak(duplicates[1], user_images[2])]


def test_group_in_the_user_test_split_stays_out_of_generated_splits(notices):
    user_images = make_images("x", 20, "train") + make_images("x", 20, "test")
    images = assign_splits(
        [replace(image, group=str(index % 20)) for index, image in enumerate(user_images)], {}, notices
    )
    assert Counter(image.split for image in images) == {"train": 20, "test": 20}
    assert "groups span" in notices.text


@given(
    st.lists(
        st.tuples(st.sampled_from("xyz"), st.integers(0, 30), st.sampled_from(["", *"abcdef"])), min_size=2
    )
)
def test_groups_and_duplicates_never_span_generated_splits(rows):
    all_images = [
        ImageRecord(str(index), label, "", group, compute_digest(content))
        for index, (label, content, group) in enumerate(rows)
    ]
    record = {}
    # The first run has no groups. They are added in the second run.
    assign_splits([replace(image, group="") for image in all_images[::2]], record, SILENT)
    images = assign_splits(all_images, record, SILENT)
    splits_by_key = defaultdict(set)
    for image in images:
        for key in filter(None, (image.hash, image.group)):
            splits_by_key[key].add(image.split)
    assert all(len(split_names) == 1 for split_names in splits_by_key.values())


def count_splits(images):
    split_counts = Counter(image.split for image in images)
    return split_counts["train"], split_counts["valid"], split_counts["test"]


def make_duplicate_sets(size, count):
    return [
        replace(image, copies=f"set{index // size}")
        for index, image in enumerate(make_images("x", size * count))
    ]


@pytest.mark.parametrize(
    ("count", "test_fraction", "expected"),
    [(320, None, (272, 48, 0)), (340, None, (238, 51, 51)), (400, 0, (340, 60, 0)), (20, 0.3, (11, 3, 6))],
)
def test_test_split_needs_50_images_or_an_explicit_fraction(count, test_fraction, expected):
    assert (
        count_splits(assign_splits(make_images("x", count), {}, SILENT, test_fraction=test_fraction))
        == expected
    )


def test_duplicates_count_once_towards_the_minimum_test_size():
    assert count_splits(assign_splits(make_duplicate_sets(8, 180), {}, SILENT))[2] == 0


def test_test_split_appears_when_the_dataset_grows_and_persists_when_it_shrinks():
    record = {}
    sizes = [
        count_splits(assign_splits(make_images("x", count), record, SILENT))[2]
        for count in (300, 320, 340, 100)
    ]
    assert sizes[:3] == [0, 0, 51]
    assert sizes[3] > 0


def test_zero_test_fraction_trains_on_the_user_test_split():
    assert count_splits(
        assign_splits(
            make_images("x", 20, "train") + make_images("x", 5, "test"), {}, SILENT, test_fraction=0
        )
    ) == (22, 3, 0)


def test_new_duplicates_join_their_earliest_split_unless_another_is_depleted():
    unique_images = make_images("x", 4000)
    record = {}
    before = assign_splits(unique_images, record, SILENT)
    pair = [next(image.hash for image in before if image.split == split) for split in ("train", "test")]
    marked_images = [replace(image, copies="a" if image.hash in pair else "") for image in unique_images]
    after = get_split_by_hash(assign_splits(marked_images, record, SILENT))
    assert [(image.hash, after[image.hash]) for image in before if after[image.hash] != image.split] == [
        (pair[1], "train")
    ]
    images = assign_splits(make_duplicate_sets(8, 500), record, SILENT)
    assert count_splits(images) == (2800, 600, 600)
    assert len({(image.copies, image.split) for image in images}) == 500


def test_pinned_images_stay_in_train_after_duplicates_are_found():
    pinned_images = select_pinned_train_images(make_images("x", 800), {})
    split_by_hash = get_split_by_hash(
        assign_splits(make_duplicate_sets(4, 200), {}, SILENT, test_fraction=0.5)
    )
    assert [split_by_hash[image.hash] for image in pinned_images] == ["train"] * 16


def test_identical_images_with_different_labels_are_kept_as_a_leak():
    user_images = make_images("x", 2, "train") + make_images("x", 2, "valid") + make_images("x", 2, "test")
    conflict = replace(user_images[0], path="conflict", label="y", split="test")
    images = assign_splits([*user_images, conflict], {}, SILENT)
    assert find_leaks(images) == [Leak(conflict, user_images[0])]


@pytest.mark.parametrize(("group_count", "has_notice"), [(2, True), (400, False)])
def test_warning_names_groups_that_prevent_a_test_split(group_count, has_notice, notices):
    images = [
        ImageRecord(str(index), "ab"[index % 2], "", f"g{index % group_count}", f"{index}")
        for index in range(400)
    ]
    split_names = {image.split for image in assign_splits(images, {}, notices)}
    assert ("test" not in split_names) == has_notice
    assert (f"{group_count} groups" in notices.text) == has_notice
