"""The labelling API and the effect of its annotations, with a stub backbone."""

import re
import shutil
from collections import Counter

import numpy as np
import pytest

from featurestore import CocktailError, Columns, Source, extract_features, preview_data, read_features
from featurestore.base.progress import SILENT
from featurestore.dataset.annotations import read_annotations
from featurestore.store.directory import Store
from heads import Settings, audit_store, next_photos, search_heads
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.api import LabellingApi
from tests.heads.labelling.sessions import (
    annotate_batch,
    assign_labels,
    get_class_counts,
    get_colour,
    list_colours,
    open_embedded_session,
    open_session,
    read_cached_labels,
    run_audit,
    write_unlabelled_images,
)
from tests.samples import (
    COLOURS,
    generate_png,
    read_directory_files,
    write_colour_dataset,
    write_file,
    write_images,
)
from tests.tiny import A, make_tiny_siglip

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture
def data_directory(tmp_path):
    return write_unlabelled_images(tmp_path / "images", 20)


def test_only_annotations_become_labels_and_they_survive_a_file_rename(data_directory, store, notices):
    original_contents = read_directory_files(data_directory)
    with open_embedded_session(data_directory, store) as session:
        api = session.api
        first_batch = annotate_batch(api)
        assert first_batch["kind"] == "diverse"
        assert set(list_colours(first_batch["images"])) == set(COLOURS)
        omitted_image, skipped_image, *other_images = api.select_batch()["images"]
        assert all(image["suggested_label"] in COLOURS for image in other_images)
        changes = [
            AnnotationChange(omitted_image["id"], "none"),
            AnnotationChange(skipped_image["id"], "skip"),
        ]
        api.save_annotations(changes, "chosen")
    assert read_directory_files(data_directory) == original_contents
    old_path, *other_paths = (image["path"] for image in first_batch["images"])
    new_path = f"moved {old_path}"
    (data_directory / old_path).rename(data_directory / new_path)
    assert preview_data(data_directory, store).images == 12
    summary = extract_features(data_directory, store, [A], precision="f32", progress=notices)
    assert summary.computed == {"a": 0}
    assert read_cached_labels(store) == {path: get_colour(path) for path in [new_path, *other_paths]}
    for expected_text in (": 14", "12 labelled", "1 excluded", "1 unchanged", "excluded: 47"):
        assert expected_text in notices.text


@pytest.mark.slow
def test_random_images_have_no_suggestions_estimate_accuracy_and_form_the_test_split(tmp_path, store):
    data_directory = write_unlabelled_images(tmp_path / "images", 150)
    with open_embedded_session(data_directory, store) as session:
        api = session.api
        kinds_by_path = {}
        assert api.estimate_accuracy()["image_count"] == 0
        while Counter(kinds_by_path.values())["random"] < 60:
            batch = annotate_batch(api)
            kinds_by_path |= {image["path"]: batch["kind"] for image in batch["images"]}
            assert batch["kind"] != "random" or not any(image["suggested_label"] for image in batch["images"])
        estimate = api.estimate_accuracy()
        assert estimate["image_count"] == 60
        assert estimate["trend"] == "level"
        assert estimate["accuracy"] > 0.95
    extract_features(data_directory, store, [A], precision="f32")
    test_counts_by_kind = Counter(
        kinds_by_path[image.path] for image in read_features(store).photos if image.split == "test"
    )
    assert list(test_counts_by_kind) == ["random"]
    assert test_counts_by_kind["random"] >= 50


def test_head_is_not_trained_on_random_images(data_directory, store):
    with open_embedded_session(data_directory, store) as session:
        assert annotate_batch(session.api, prefer_random=True)["kind"] == "random"
        assert not session.api.active_learner.head.has_multiple_classes


def test_every_readable_image_is_offered_once_and_skipped_ones_come_last(data_directory, store):
    write_file(data_directory / "broken.png", b"junk")
    with open_embedded_session(data_directory, store) as session:
        skipped_image = session.api.select_batch()["images"][0]
        session.api.save_annotations([AnnotationChange(skipped_image["id"], "skip")], "chosen")
        offered_paths = []
        while (batch := session.api.select_batch())["kind"] != "skipped":
            offered_paths += [image["path"] for image in annotate_batch(session.api)["images"]]
        assert len(offered_paths) == len(set(offered_paths)) == 59
        assert batch["images"][0]["path"] == skipped_image["path"]


def test_api_responds_while_images_are_being_embedded(tmp_path, store, engine):
    data_directory = write_unlabelled_images(tmp_path / "images", 60)
    with open_session(data_directory, store, classes=()) as session:
        api: LabellingApi = session.api
        observed_states = set()

        def record_state():
            embedded_count = int(api.feature_file.is_embedded.sum())
            observed_states.add((embedded_count, api.select_batch()["kind"]))

        engine.before_image = record_state
        session.embed_images()
        assert observed_states == {(0, "waiting"), (64, "diverse")}
        assert api.get_state()["state"]["embedded_fraction"] is None


def test_concurrent_sessions_lose_no_annotation(data_directory, store):
    with (
        open_embedded_session(data_directory, store) as first_session,
        open_embedded_session(data_directory, store) as second_session,
    ):
        undo_key = assign_labels(first_session.api, {0: "red", 1: "red"})["undo_key"]
        assert assign_labels(second_session.api, {0: "blue", 2: "blue"})["rejected_indices"] == [0]
        correction = AnnotationChange(1, "label", "green", expected_version="label:red")
        second_session.api.save_annotations([correction], "chosen")
        first_session.api.undo_edit(undo_key)
        assert first_session.api.annotation_store.labels[:3] == ["", "green", "blue"]
        second_session.api.rename_class("red", "crimson")
        with pytest.raises(CocktailError, match="'red'"):
            assign_labels(first_session.api, {3: "red"})


def test_classes_can_be_removed_renamed_merged_and_restored(data, store):
    renamed_counts = {"blue": 12, "green": 12, "=warm": 12}
    with open_embedded_session(data, store, ["RED", "pink"]) as session:
        api = session.api
        assert get_class_counts(api.rename_class("pink", "")) == {"blue": 12, "green": 12, "red": 12}
        assert get_class_counts(api.rename_class("red", "=warm")) == renamed_counts
        merge_response = api.rename_class("green", "Blue")
        assert get_class_counts(merge_response) == {"blue": 24, "=warm": 12}
        assert get_class_counts(api.undo_edit(merge_response["undo_key"])) == renamed_counts
        with pytest.raises(CocktailError, match=r"'blue'.*has images"):
            api.rename_class("blue", " ")
        with pytest.raises(CocktailError, match=r"'a\\x1b'"):
            api.rename_class("blue", "a\x1b")
    extract_features(data, store, [A], precision="f32")
    assert Counter(read_cached_labels(store).values()) == renamed_counts


def test_restarting_with_the_same_classes_keeps_renames_merges_and_removals(data_directory, store, notices):
    classes = ["red", "green", "blue", "pink"]
    with open_embedded_session(data_directory, store, classes) as session:
        assign_labels(session.api, {0: "red", 1: "green"})
        for old_name, new_name in (("red", "warm"), ("green", "blue"), ("pink", "")):
            session.api.rename_class(old_name, new_name)
    moved_directory = data_directory.rename(data_directory.with_name("moved"))
    with open_session(moved_directory, store, classes=[*classes, "grey"], progress=notices) as session:
        assert session.api.annotation_store.names == ["warm", "blue", "grey"]
    assert "red, green, pink" in notices.text


@pytest.mark.parametrize("is_legacy_store", [False, True])
def test_classes_are_saved_per_data_directory(is_legacy_store, data_directory, store, tmp_path):
    with open_embedded_session(data_directory, store, ["red", "blue"]):
        pass
    if is_legacy_store:
        Store(store).get_state_file("class-lists").unlink()
        Store(store).save_state("classes", ["red", "blue"], SILENT)
    other_directory = write_images(tmp_path / "other", ["a.png", "b.png"])
    for directory, classes, expected_names in (
        (other_directory, ["cat"], ["cat"]),
        (other_directory, [], ["cat"]),
        (data_directory, [], ["red", "blue"]),
    ):
        with open_embedded_session(directory, store, classes) as session:
            assert session.api.annotation_store.names == expected_names


@pytest.mark.slow
def test_search_warns_when_the_caches_are_missing_annotations(data, store, notices):
    extract_features(data, store, [A], precision="f32")
    with open_embedded_session(data, store) as session:
        session.api.save_annotations([AnnotationChange(0, "exclude")], "review")
    for _ in range(2):
        search_heads(store, settings=Settings(head="ridge"), progress=notices)
        extract_features(data, store, [A], precision="f32")
    assert notices.text.count("latest annotations") == 1


def test_user_added_rows_and_columns_survive_a_save(data_directory, store):
    rows = b"path,label,answer,asked,reviewed,hash,note\n0r.png,red,,,,,mine\ngone.png,blue,label,,,ff,\n"
    write_file(store / "answers.csv", rows)
    with open_embedded_session(data_directory, store) as session:
        session.api.save_annotations([AnnotationChange(5, "skip")], "chosen")
    manual_row, absent_row, _ = read_annotations(store / "answers.csv")
    assert manual_row.label == "red"
    assert manual_row.extra_cells == (("note", "mine"),)
    assert absent_row.path == "gone.png"


def test_search_finds_images_by_similarity_and_by_class(data_directory, store):
    with open_embedded_session(data_directory, store) as session:
        api = session.api
        batch_images = annotate_batch(api)["images"]
        red_indices = [image["id"] for image in batch_images if get_colour(image["path"]) == "red"]
        results = api.search_images(image_index=red_indices[0])["images"][:5]
        assert list_colours(results) == ["red"] * 5
        assert {image["label"] for image in results} == {""}
        assert api.find_neighbours(results[0]["id"])["images"][0]["label"] == "red"
        assert {image["id"] for image in api.list_images(label="red")["images"]} == set(red_indices)
        with pytest.raises(CocktailError, match="text tower"):
            api.search_images("a red one")


@pytest.mark.slow
def test_text_search_ranks_every_image_once_and_depends_on_the_query(
    data_directory, store, tmp_path, monkeypatch
):
    monkeypatch.undo()  # Restores the real engine, which SigLIP needs.
    with open_embedded_session(data_directory, store, backbone=make_tiny_siglip(tmp_path)) as session:
        api = session.api
        assert api.get_state()["state"]["has_text_search"]
        assert all(image["suggested_label"] in COLOURS for image in api.select_batch()["images"])
        first_page = api.search_images("red")
        last_page = api.search_images("red", offset=len(first_page["images"]))
        assert first_page["has_more"]
        assert not last_page["has_more"]
        assert sorted(image["id"] for image in first_page["images"] + last_page["images"]) == list(range(60))
        assert api.search_images("blue") != first_page
        assert api.search_images("red") == first_page


@pytest.mark.slow
def test_zero_shot_suggestions_and_text_search_match_the_text_embeddings(
    data_directory, store, tmp_path, monkeypatch
):
    """The text tower is a stub that embeds a colour's name as the mean direction of that colour's images."""
    monkeypatch.undo()  # Restores the real engine, which SigLIP needs.
    backbone = make_tiny_siglip(tmp_path)
    embeddings_by_colour = {}

    def embed_texts(texts):
        return [embeddings_by_colour[re.search(r"\b(red|green|blue)\b", text)[0]] for text in texts]

    monkeypatch.setattr("heads.labelling.zero_shot.TextRunner", lambda *_: embed_texts)
    with open_embedded_session(data_directory, store, backbone=backbone) as session:
        api = session.api
        pooled_features = api.feature_file.read_rows(api.collection.image_rows)[:, : backbone.width]
        image_colours = np.array([get_colour(image.path) for image in api.collection.images])
        for colour in COLOURS:
            mean_features = pooled_features[image_colours == colour].mean(axis=0)
            embeddings_by_colour[colour] = mean_features / np.linalg.norm(mean_features)
        batch_images = api.select_batch()["images"]
        assert len(batch_images) == 12
        assert [image["suggested_label"] for image in batch_images] == list_colours(batch_images)
        for colour in COLOURS:
            assert list_colours(api.search_images(colour)["images"][:20]) == [colour] * 20
    assert not (store / "answers.csv").exists()


@pytest.mark.slow
def test_review_corrects_excludes_and_keeps_but_never_flags_a_test_image(tmp_path, store, monkeypatch):
    # To the stub backbone, images of one colour are near-duplicates.
    monkeypatch.setattr("heads.audit.detection.find_near_duplicates", lambda *_: [np.empty((0, 2), int)])
    data = tmp_path / "data"
    for seed, split in enumerate(("train", "test")):
        write_colour_dataset(data / split, 30, 100 * seed)
        (data / split / "red/0.png").rename(data / split / "blue/0r.png")
        (data / split / "green/1.png").rename(data / split / "red/1g.png")
    shutil.copy(data / "train/green/0.png", data / "train/green/copy.png")
    corrected_path = "train/blue/0r.png"
    kept_path = "train/red/1g.png"
    with open_embedded_session(data, store) as session:
        api = session.api
        page = run_audit(session)
        assert page["counts_by_kind"] == {"suspect": 2, "duplicate": 1}
        assert {finding["suggestion"]["annotation"]["label"] for finding in page["findings"]} == {
            "red",
            "green",
        }
        flagged_images = [finding["images"][0] for finding in page["findings"]]
        indices_by_path = {image["path"]: image["id"] for image in flagged_images}
        assert indices_by_path.keys() == {corrected_path, kept_path}
        label_changes = [
            AnnotationChange(indices_by_path[corrected_path], "label", "red"),
            AnnotationChange(indices_by_path[kept_path], "keep"),
        ]
        api.save_annotations(label_changes, "review")
        original_index, copy_index = (image["id"] for image in api.list_findings()["findings"][0]["images"])
        pair_changes = [
            AnnotationChange(original_index, "keep", paired_index=copy_index),
            AnnotationChange(copy_index, "exclude", paired_index=original_index),
        ]
        api.save_annotations(pair_changes, "review")
        stale_changes = [
            AnnotationChange(original_index, "exclude", paired_index=copy_index),
            AnnotationChange(copy_index, "keep", paired_index=original_index),
        ]
        assert api.save_annotations(stale_changes, "review")["rejected_indices"] == [copy_index]
        assert run_audit(session)["findings"] == []
    labels = read_cached_labels(store)
    assert len(labels) == 180
    assert labels[corrected_path] == labels[kept_path] == "red"
    audit = audit_store(store)
    assert not audit.suspects
    assert not audit.duplicates


@pytest.mark.parametrize(
    ("table", "labelled_count"),
    [
        (b"", 0),
        (b"file,label\n", 0),
        (b"file,label\n0r.png,\n1r.png,\n", 0),
        (b"file,label,group\n0r.png,,a\n1r.png,,b\n", 0),
        (b"file,label\n0r.png,red\n1r.png,\n", 1),
        (b"file,label\n0r.png,red\n0b.png,blue\n", 2),
    ],
)
def test_image_selection_accepts_a_table_with_any_number_of_labels(
    table, labelled_count, data_directory, store, tmp_path
):
    results = next_photos(Source(data_directory, write_file(tmp_path / "labels.csv", table)), 100, store, [A])
    assert len({image.path for image in results}) == 60 - labelled_count
    assert all(
        (image.label is None) == (image.probability is None) == (labelled_count < 2) for image in results
    )


def test_actively_selected_images_stay_out_of_the_test_split(data_directory, store, tmp_path):
    selected_paths = {image.path for image in next_photos(data_directory, 30, store, [A])}
    rows = "".join(f"{file.name},{get_colour(file.name)}\n" for file in data_directory.iterdir())
    source = Source(data_directory, write_file(tmp_path / "labels.csv", rows.encode()))
    extract_features(source, store, [A], test_share=0.3)
    test_paths = {image.path for image in read_features(store).photos if image.split == "test"}
    assert len(test_paths) > 12
    assert not test_paths & selected_paths


def test_images_outside_class_directories_are_offered_but_test_images_come_last(tmp_path, store):
    write_colour_dataset(tmp_path / "data/train")
    for seed, path in enumerate(["loose.png", "unlabelled/a.png", "test/b.png"]):
        write_file(tmp_path / "data" / path, generate_png(5000 + seed))
    results = [image.path for image in next_photos(tmp_path / "data", 9, store, [A])]
    assert sorted(results) == ["loose.png", "test/b.png", "unlabelled/a.png"]
    assert results[0] != "test/b.png"


def test_tags_are_annotated_one_at_a_time_and_the_others_stay_unknown(data_directory, store, tmp_path):
    table = write_file(tmp_path / "tags.csv", b"file,warm,dull\n0r.png,1,1\n0b.png,0,0\n1b.png,0,1\n")
    with open_embedded_session(Source(data_directory, table), store, ["leafy"]) as session:
        api = session.api
        indices_by_path = {image.path: index for index, image in enumerate(api.collection.images)}

        def annotate_tag(tag, labels_by_path):
            api.select_tag(tag)
            assign_labels(api, {indices_by_path[path]: label for path, label in labels_by_path.items()})

        annotate_tag("leafy", {"0g.png": "leafy", "0r.png": "no leafy", "2b.png": "no leafy"})
        assert {image["suggested_label"] for image in api.select_batch()["images"]} <= {"leafy", "no leafy"}
        annotate_tag("warm", {"0g.png": "no warm"})
        api.save_annotations([AnnotationChange(indices_by_path["1r.png"], "skip")], "chosen")
        assert get_class_counts(api.get_state()) == {"warm": 1, "no warm": 3}
        api.rename_class("dull", "dim")
    extract_features(data_directory, store, [A], precision="f32")
    assert read_cached_labels(store) == {
        "0r.png": '["dim", "warm"]',
        "0b.png": '[null, "leafy"]',
        "1b.png": '["dim", null, "leafy"]',
        "0g.png": '["leafy", null, "dim", "dull"]',
        "2b.png": '[null, "dim", "dull", "warm"]',
    }


def test_directories_that_match_no_class_raise_an_error(tmp_path, store):
    for year in ("2024", "2025"):
        write_file(tmp_path / "images" / year / "1.png", generate_png(int(year)))
    with pytest.raises(CocktailError, match=r"2024, 2025.*classes_from='none'"):
        next_photos(tmp_path / "images", 5, store, [A], classes=["cat", "dog"])
    assert len(next_photos(Source(tmp_path / "images", classes_from="none"), 5, store, [A])) == 2


def test_annotations_of_one_table_column_never_change_another(data_directory, store, tmp_path):
    names = sorted(file.name for file in data_directory.iterdir())
    rows = "".join(
        f"{name},{get_colour(name)},{'SL'[index % 2]},{index}.5\n" for index, name in enumerate(names)
    )
    table = tmp_path / "table.csv"

    def create_source(header):
        return Source(data_directory, labels=table, columns=Columns(label=header))

    table.write_text("file,colour,size,weight\n" + rows)
    other_colour = next(name for name in COLOURS if name != get_colour(names[0]))
    with open_embedded_session(create_source("colour"), store) as session:
        assign_labels(session.api, {0: other_colour})
    with pytest.raises(CocktailError, match=r"column 'colour'.*label"):
        extract_features(create_source("size"), store, [A])
    with (
        pytest.raises(CocktailError, match="column 'colour'"),
        open_embedded_session(create_source("size"), store, ()),
    ):
        pass
    extract_features(create_source("weight"), store, [A])
    assert read_cached_labels(store)[names[0]] == "0.5"
    table.write_text("file,renamed,size,weight\n" + rows)
    extract_features(create_source("renamed"), store, [A])
    assert read_cached_labels(store)[names[0]] == other_colour
