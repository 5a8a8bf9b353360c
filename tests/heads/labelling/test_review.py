"""Findings follow the current labels, whatever those were when the audit ran."""

import pytest

from featurestore import CocktailError
from featurestore.base.labels import encode_tags
from featurestore.dataset.records import ImageRecord
from featurestore.store.directory import Store
from heads.audit.summary import Audit, DuplicatePair, SuspectedLabel
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.review import Findings, SuggestedAction
from heads.labelling.tags import TagAnnotationStore


def open_review(directory, store_type, labels, names=()):
    """Return an annotation store and its findings: images 0 and 1 are a pair, and 1 has a label issue."""
    images = [
        ImageRecord(f"{index}.png", label, "train", hash=str(index) * 64)
        for index, label in enumerate(labels)
    ]
    annotation_store = store_type(Store(directory), directory, images)
    annotation_store.initialise_classes(names)
    label_issue = SuspectedLabel(images[1], labels[0], 0.9, 0.1)
    pair = DuplicatePair(*images, 1.0, images[1])
    return annotation_store, Findings(Audit(2, [pair], [], [label_issue]), images)


def resolve_pair(annotation_store, index, action, label=""):
    paired_index = 1 - index
    changes = [
        AnnotationChange(index, action, label, annotation_store.get_version(index), paired_index),
        AnnotationChange(paired_index, "keep", "", annotation_store.get_version(paired_index), index),
    ]
    annotation_store.save_changes(changes, "review")


def get_suggestions(findings, annotation_store):
    return {finding.kind: finding.suggestion for finding in findings.list_open(annotation_store)}


def test_a_conflict_loses_its_suggestion_once_the_image_is_corrected(tmp_path):
    annotation_store, findings = open_review(tmp_path, AnnotationStore, ["cat", "dog"], ["fox"])
    assert get_suggestions(findings, annotation_store)["conflict"] == SuggestedAction(1, "label", "cat")
    annotation_store.save_changes([AnnotationChange(1, "label", "fox")], "review")
    assert get_suggestions(findings, annotation_store) == {"conflict": None}


def test_a_label_issue_closes_when_the_label_changes_outside_the_review(tmp_path):
    annotation_store, findings = open_review(tmp_path, AnnotationStore, ["cat", "dog"], ["fox"])
    undo_key, _ = annotation_store.save_changes([AnnotationChange(1, "label", "fox")], "")
    assert "suspect" not in get_suggestions(findings, annotation_store)
    annotation_store.undo_edit(undo_key)
    assert get_suggestions(findings, annotation_store)["suspect"] == SuggestedAction(0, "label", "cat")


def test_a_conflict_stays_open_until_the_labels_agree_and_reopens_if_they_differ_again(tmp_path):
    annotation_store, findings = open_review(tmp_path, AnnotationStore, ["cat", "dog"], ["fox"])
    resolve_pair(annotation_store, 1, "label", "fox")
    assert get_suggestions(findings, annotation_store) == {"conflict": None}
    resolve_pair(annotation_store, 0, "label", "fox")
    assert get_suggestions(findings, annotation_store) == {}
    annotation_store.save_changes([AnnotationChange(0, "label", "dog", annotation_store.get_version(0))], "")
    assert get_suggestions(findings, annotation_store) == {"conflict": None}


def test_a_conflict_of_tags_is_resolved_one_tag_at_a_time(tmp_path):
    labels = [encode_tags(["sea"]), encode_tags(["sky"])]
    annotation_store, findings = open_review(tmp_path, TagAnnotationStore, labels)
    for label in ("sea", "no sky"):
        assert get_suggestions(findings, annotation_store)["conflict"] == SuggestedAction(1, "label", label)
        resolve_pair(annotation_store, 1, "label", label)
    assert get_suggestions(findings, annotation_store) == {}


def test_one_image_of_a_pair_always_remains(tmp_path):
    annotation_store, _ = open_review(tmp_path, AnnotationStore, ["cat", "cat"])
    resolve_pair(annotation_store, 0, "exclude")
    resolve_pair(annotation_store, 1, "exclude")
    assert annotation_store.labels == ["cat", ""]
    change = AnnotationChange(0, "exclude", expected_version=annotation_store.get_version(0), paired_index=1)
    with pytest.raises(CocktailError, match="already excluded"):
        annotation_store.save_changes([change], "review")
    assert annotation_store.labels == ["cat", ""]
