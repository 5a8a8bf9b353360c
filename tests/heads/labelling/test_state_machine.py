"""The labelling API against a reference model, over seeded sequences of actions, undo_stack and restarts."""

import csv
import json
import shutil
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field, replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from featurestore import Source
from featurestore.base.labels import encode_tags
from heads.audit.summary import Audit, DuplicatePair, SuspectedLabel
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.api import LabellingApi
from heads.labelling.review import Findings
from tests.heads.labelling.sessions import open_embedded_session
from tests.samples import write_file, write_images

pytestmark = pytest.mark.slow

CLASS_KEY = ""  # The model's labels map this key to an image's class, or each known tag to a boolean.
DATASET_LABELS = {
    "class": [{CLASS_KEY: name} for name in "abaa"] + [{}, {}],
    "tags": [{"a": a, "b": b} for a, b in ((True, False), (False, True), (True, True), (True, True))]
    + [{}, {}],
}
CLASS_ARGUMENTS = ["a", "b", "c"]
PAIRS = (0, 1), (2, 3), (1, 4)
IMAGE_COUNT = 6
INDICES = st.integers(0, IMAGE_COUNT - 1)
SELECTORS = st.integers(0, 11)  # Taken modulo the number of options.
SESSION_INDICES = st.integers(0, 1)


def select_option(options, selector):
    return options[selector % len(options)]


def format_page_label(key, value):
    if key == CLASS_KEY:
        return value
    return key if value else f"no {key}"


def parse_page_label(task, label):
    if task == "class":
        return CLASS_KEY, label
    return label.removeprefix("no "), not label.startswith("no ")


@dataclass
class ReferenceModel:
    task: str
    names: list
    labels: list  # For each image, even an excluded one.
    exclusions: dict = field(default_factory=dict)  # "none" or "exclude", by image index.
    annotated: set = field(default_factory=set)  # The (index, key) pairs that answers.csv must state.
    accepted_conflicts: dict = field(default_factory=dict)  # By pair: those that the user chose to keep.

    def apply_change(self, index, action, label="", tag=CLASS_KEY):
        if action == "exclude" or (action == "none" and self.task == "class"):
            self.exclusions[index] = action
            return
        self.exclusions.pop(index, None)
        if action in ("label", "none"):
            key, value = parse_page_label(self.task, label) if action == "label" else (tag, False)
            self.labels[index][key] = value
            self.annotated.add((index, key))
        elif action == "skip" and tag not in DATASET_LABELS[self.task][index]:
            self.labels[index].pop(tag, None)
            self.annotated.discard((index, tag))

    def rename_class(self, old_name, new_name):
        is_merge = any(self.labels[index].get(new_name) for index in self.list_included())
        for labels in self.labels:
            if labels.get(CLASS_KEY) == old_name:
                labels[CLASS_KEY] = new_name
            elif old_name in labels:
                value = labels.pop(old_name)
                if value or not is_merge:
                    labels[new_name] = value or labels.get(new_name, False)
        self.names = list(dict.fromkeys(new_name if name == old_name else name for name in self.names))
        self.annotated = {(index, key) for index, key in self.annotated if key != old_name}
        self.accepted_conflicts = {pair: self.find_conflicts(pair) for pair in PAIRS}

    def list_included(self):
        return [index for index in range(IMAGE_COUNT) if index not in self.exclusions]

    def find_conflicts(self, pair):
        first, second = (self.labels[index] for index in pair)
        return {(key, first[key]) for key in first.keys() & second.keys() if first[key] != second[key]}

    def format_label(self, labels):
        if self.task == "class":
            return labels[CLASS_KEY]
        return encode_tags([tag for tag in labels if labels[tag]], set(self.names) - labels.keys())


class LabellingMachine(RuleBasedStateMachine):
    """Two sessions share a store. Each image is read from the API before it is changed, as on the page."""

    def __init__(self, task, source, store):
        super().__init__()
        shutil.rmtree(store, ignore_errors=True)
        self.source = source
        self.store = store
        self.model = ReferenceModel(task, list(CLASS_ARGUMENTS), deepcopy(DATASET_LABELS[task]))
        self.rename_count = 0
        self.sessions = ExitStack()
        self.restart_sessions()

    def teardown(self):
        self.sessions.close()

    def list_keys(self):
        return self.model.names if self.model.task == "tags" else [CLASS_KEY]

    def list_images(self, api: LabellingApi, key):
        """Return every image that the sidebar leads to, and check each of its counts."""
        api.select_tag(key)
        state = api.get_state()["state"]
        queries = [(entry["name"], "", entry["count"]) for entry in state["classes"]]
        queries += [("", status, count) for status, count in state["status_counts"].items()]
        images = []
        for label, status, count in queries:
            results = api.list_images(label, status)["images"]
            assert len(results) == count
            images += results
        return sorted(images, key=lambda image: image["id"])

    def list_findings(self, api):
        """Return the open findings, after a simulated audit if the API asks for one."""
        if "stage_title" in api.list_findings():
            api.findings = Findings(self.simulate_audit(api.collection.images), api.collection.images)
            api.audit_requested.clear()
        findings = {}
        for kind, count in api.list_findings()["counts_by_kind"].items():
            after_number = -1
            expected_count = len(findings) + count
            while len(findings) < expected_count:
                page = api.list_findings(kind, after_number)["findings"]
                findings |= {finding["number"]: finding for finding in page}
                after_number = page[0]["number"]
        return [findings[number] for number in sorted(findings)]

    def simulate_audit(self, listing):
        """Report every pair, and a label issue for the second image of each conflict."""
        model = self.model
        images = {
            index: replace(listing[index], label=model.format_label(model.labels[index]), split="train")
            for index in model.list_included()
            if model.labels[index]
        }
        self.audited_pairs = [pair for pair in PAIRS if images.keys() >= set(pair)]
        pairs = [
            DuplicatePair(images[first], images[second], 1.0, images[second])
            for first, second in self.audited_pairs
        ]
        suspects = []
        for first, second in self.audited_pairs:
            for key, value in sorted(model.find_conflicts((first, second)))[:1]:
                predicted_label = model.format_label(model.labels[second] | {key: value})
                suspects.append(SuspectedLabel(images[second], predicted_label, 0.9, 0.1))
        return Audit(len(images), pairs, [], suspects, task=model.task)

    def save_changes(self, api: LabellingApi, changes, selection_method, key):
        api.select_tag(key)
        result = api.save_annotations(changes, selection_method)
        assert result["rejected_indices"] == []
        self.undo_stack.append((api, result["undo_key"], deepcopy(self.model)))
        for change in changes:
            self.model.apply_change(change.image_index, change.action, change.label, key)

    def select_page_label(self, key, selector):
        return format_page_label(
            key, select_option(self.model.names if key == CLASS_KEY else [True, False], selector)
        )

    @rule()
    def restart_sessions(self):
        self.sessions.close()
        sessions = [open_embedded_session(self.source, self.store, CLASS_ARGUMENTS) for _ in range(2)]
        self.apis: list[LabellingApi] = [self.sessions.enter_context(session).api for session in sessions]
        self.undo_stack = []

    @rule(
        session_index=SESSION_INDICES,
        index=INDICES,
        action=st.sampled_from(["label", "label", "none", "exclude", "skip", "keep"]),
        key_selector=SELECTORS,
        selector=SELECTORS,
    )
    def annotate_image(self, session_index, index, action, key_selector, selector):
        api = self.apis[session_index]
        key = select_option(self.list_keys(), key_selector)
        label = self.select_page_label(key, selector) if action == "label" else ""
        version = self.list_images(api, key)[index]["version"]
        self.save_changes(api, [AnnotationChange(index, action, label, version)], "chosen", key)

    @rule(
        finding_selector=SELECTORS,
        action=st.sampled_from(["accept", "label", "exclude", "keep"]),
        position=st.integers(0, 1),
        key_selector=SELECTORS,
        selector=SELECTORS,
    )
    def resolve_finding(self, finding_selector, action, position, key_selector, selector):
        if not (findings := self.list_findings(self.apis[0])):
            return
        finding = select_option(findings, finding_selector)
        key = select_option(self.list_keys(), key_selector)
        indices = tuple(image["id"] for image in finding["images"])
        target = select_option(indices, position)
        annotation = {
            "action": action,
            "label": self.select_page_label(key, selector) if action == "label" else "",
        }
        if action == "accept":
            if not finding["suggestion"]:
                return
            target = indices[finding["suggestion"]["position"]]
            annotation = finding["suggestion"]["annotation"]
        changes = []
        for image, other_index in zip(finding["images"], indices[::-1], strict=True):
            fields = annotation if image["id"] == target else {"action": "keep"}
            paired_index = other_index if len(indices) == 2 else None
            changes.append(
                AnnotationChange(
                    image["id"], expected_version=image["version"], paired_index=paired_index, **fields
                )
            )
        self.save_changes(self.apis[0], changes, "review", key)
        if len(indices) == 2 and annotation["action"] != "label":
            self.model.accepted_conflicts[indices] = self.model.find_conflicts(indices)

    @rule(session_index=SESSION_INDICES, old_selector=SELECTORS, new_selector=SELECTORS)
    def rename_or_merge_class(self, session_index, old_selector, new_selector):
        self.rename_count += 1
        old_name = select_option(self.model.names, old_selector)
        other_names = [name for name in self.model.names if name != old_name]
        new_name = select_option([f"name{self.rename_count}", *other_names], new_selector)
        api = self.apis[session_index]
        undo_key = api.rename_class(old_name, new_name)["undo_key"]
        self.undo_stack.append((api, undo_key, deepcopy(self.model)))
        self.model.rename_class(old_name, new_name)

    @precondition(lambda self: self.undo_stack)
    @rule()
    def undo_edit(self):
        api, undo_key, self.model = self.undo_stack.pop()
        api.undo_edit(undo_key)

    @invariant()
    def check_file_contains_the_last_annotations(self):
        file = self.store / "answers.csv"
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines())) if file.exists() else []
        rows_by_index = {int(row["path"].removesuffix(".png")): row for row in rows}
        assert len(rows_by_index) == len(rows)
        exclusions = {
            index: row["answer"]
            for index, row in rows_by_index.items()
            if row["answer"] in ("none", "exclude")
        }
        assert exclusions == self.model.exclusions
        for index, expected in enumerate(self.model.labels):
            stored = {}
            if cell := rows_by_index.get(index, {}).get("label"):
                stored = json.loads(cell) if self.model.task == "tags" else {CLASS_KEY: cell}
            stored = {key: value for key, value in stored.items() if value is not None}
            assert stored.keys() >= {key for annotated, key in self.model.annotated if annotated == index}
            actual = DATASET_LABELS[self.model.task][index] | stored
            # A dataset's tag that was renamed remains, with no positive image.
            actual = {key: value for key, value in actual.items() if value or key in self.list_keys()}
            assert actual == expected

    @invariant()
    def check_page_shows_each_image_once_with_its_label(self):
        for api in self.apis:
            state = api.get_state()["state"]
            assert {entry["name"] for entry in state.get("tags", state["classes"])} == set(self.model.names)
            for key in self.list_keys():
                expected = [""] * IMAGE_COUNT
                for index in self.model.list_included():
                    if key in self.model.labels[index]:
                        expected[index] = format_page_label(key, self.model.labels[index][key])
                assert [image["label"] for image in self.list_images(api, key)] == expected

    @invariant()
    def check_findings_agree_with_the_labels(self):
        model = self.model
        open_pairs = set()
        for finding in self.list_findings(self.apis[0]):
            indices = tuple(image["id"] for image in finding["images"])
            assert model.exclusions.keys().isdisjoint(indices)
            if len(indices) == 2:
                open_pairs.add(indices)
                assert (finding["kind"] == "conflict") == bool(model.find_conflicts(indices))
            if finding["suggestion"]:
                self.check_suggestion(finding, indices)
        for pair in self.audited_pairs:
            has_new_conflict = model.find_conflicts(pair) - model.accepted_conflicts.get(pair, set())
            if has_new_conflict and model.exclusions.keys().isdisjoint(pair):
                assert pair in open_pairs

    def check_suggestion(self, finding, indices):
        annotation = finding["suggestion"]["annotation"]
        assert (annotation["action"] == "exclude") == (finding["kind"] == "duplicate")
        if annotation["action"] == "label":
            key, value = parse_page_label(self.model.task, annotation["label"])
            target = indices[finding["suggestion"]["position"]]
            assert (key or value) in self.model.names
            assert self.model.labels[target][key] != value
            assert all(self.model.labels[index][key] == value for index in indices if index != target)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("task", DATASET_LABELS)
def test_annotations_and_findings_match_the_model(task, tmp_path, store):
    data = write_images(tmp_path / "data", [f"{index}.png" for index in range(IMAGE_COUNT)])
    rows = ["file,label" if task == "class" else "file,a,b"]
    for index, labels in enumerate(filter(None, DATASET_LABELS[task])):
        cells = [value if task == "class" else str(int(value)) for value in labels.values()]
        rows.append(",".join([f"{index}.png", *cells]))
    source = Source(data, write_file(tmp_path / "labels.csv", "\n".join(rows).encode()), task=task)
    run_state_machine_as_test(
        lambda: LabellingMachine(task, source, store),
        settings=settings(max_examples=25, stateful_step_count=25, derandomize=True),
    )
