"""No action loses an annotation that it is not about."""

import pytest

from featurestore.base.labels import encode_tags
from featurestore.dataset.annotations import parse_tag_annotation, read_annotations
from featurestore.dataset.records import ImageRecord
from featurestore.store.directory import Store
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.tags import TagAnnotationStore


@pytest.fixture
def open_store(tmp_path):
    """Return a function that opens an annotation store over images with the given dataset labels."""

    def open_for_labels(store_type, labels, names=()):
        images = [
            ImageRecord(f"{index}.png", label, hash=str(index) * 64) for index, label in enumerate(labels)
        ]
        annotation_store = store_type(Store(tmp_path), tmp_path, images)
        annotation_store.initialise_classes(names)
        return annotation_store

    return open_for_labels


def apply_change(annotation_store, index, action, label=""):
    change = AnnotationChange(index, action, label, annotation_store.get_version(index))
    _, rejected_indices = annotation_store.save_changes([change], "")
    assert rejected_indices == []


def read_tag_values(directory):
    return [parse_tag_annotation(row) for row in read_annotations(directory / "answers.csv")]


def test_none_of_these_marks_only_the_current_tag_as_absent(open_store, tmp_path):
    annotation_store = open_store(TagAnnotationStore, [""], ["sea", "sky"])
    apply_change(annotation_store, 0, "label", "sea")
    annotation_store.select_tag("sky")
    apply_change(annotation_store, 0, "none")
    assert read_tag_values(tmp_path) == [{"sea": True, "sky": False}]
    assert annotation_store.count_labels() == {"sea": 1}


@pytest.mark.parametrize(
    ("store_type", "action"),
    [(AnnotationStore, "exclude"), (AnnotationStore, "none"), (TagAnnotationStore, "exclude")],
)
def test_keep_restores_an_excluded_image_with_its_label(store_type, action, open_store):
    annotation_store = open_store(store_type, [""], ["sea"])
    apply_change(annotation_store, 0, "label", "sea")
    apply_change(annotation_store, 0, action)
    annotation_store = open_store(store_type, [""])
    assert annotation_store.labels == [""]
    apply_change(annotation_store, 0, "keep")
    assert annotation_store.labels == ["sea"]


def test_skip_and_keep_never_restore_a_renamed_class(open_store):
    annotation_store = open_store(AnnotationStore, ["cat", "cat"])
    apply_change(annotation_store, 0, "exclude")
    annotation_store.rename_class("cat", "feline")
    assert annotation_store.labels == ["", "feline"]
    apply_change(annotation_store, 0, "keep")
    apply_change(annotation_store, 1, "skip")
    assert annotation_store.labels == ["feline", "feline"]


def test_renaming_a_tag_keeps_a_correction_of_the_dataset(open_store):
    annotation_store = open_store(TagAnnotationStore, [encode_tags(["sea"])] * 2)
    apply_change(annotation_store, 0, "label", "no sea")
    annotation_store.rename_class("sea", "ocean")
    assert annotation_store.names == ["ocean"]
    assert annotation_store.labels == ["no ocean", "ocean"]


def test_renaming_a_tag_creates_no_extra_annotation(open_store, tmp_path):
    annotation_store = open_store(TagAnnotationStore, ["", ""], ["sea", "sky"])
    apply_change(annotation_store, 0, "label", "no sea")
    apply_change(annotation_store, 1, "label", "sky")
    annotation_store.rename_class("sea", "ocean")
    assert read_tag_values(tmp_path) == [{"ocean": False}, {"sky": True}]


def test_two_tabs_conflict_only_on_the_same_tag(open_store):
    annotation_store = open_store(TagAnnotationStore, [""], ["sea", "sky"])
    apply_change(annotation_store, 0, "label", "sea")
    for label, expected_rejections in (("sky", []), ("no sea", [0])):
        stale_change = AnnotationChange(0, "label", label, expected_version="")
        _, rejected_indices = annotation_store.save_changes([stale_change], "")
        assert rejected_indices == expected_rejections


def test_tag_annotation_is_not_read_as_a_class(open_store):
    apply_change(open_store(TagAnnotationStore, [""], ["sea"]), 0, "label", "sea")
    annotation_store = open_store(AnnotationStore, ["cat"])
    assert annotation_store.get_labels(0, annotation_store.annotations[0]) == {"": "cat"}
