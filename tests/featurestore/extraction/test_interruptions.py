"""After any dataset edit or process interruption, the store ends in the same state as after a clean run."""

import itertools
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from featurestore import extract_features, prune_store, read_features
from featurestore.base.errors import StoreError
from featurestore.store import shards
from tests.samples import generate_png, read_cache, write_colour_dataset, write_file
from tests.tiny import A, B, make_fake_backbone

pytestmark = pytest.mark.usefixtures("engine")


def start_writer(*arguments):
    command = [sys.executable, "-m", "tests.featurestore.extraction.writer", *map(str, arguments)]
    root = Path(__file__).parents[3]
    writer = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert writer.stdout.readline() == "ready\n"
    return writer


def assert_equals_a_clean_run(data, store):
    extract_features(data, store, [A, B])
    with tempfile.TemporaryDirectory() as clean_store:
        write_file(Path(clean_store, "state/splits.json"), (store / "state/splits.json").read_bytes())
        extract_features(data, clean_store, [A, B])
        for name in ("a.h5", "b.h5"):
            assert read_cache(store / name) == read_cache(Path(clean_store, name))
    assert not list(store.rglob("*.partial"))


def interrupt_after(embedding_count):
    counter = itertools.count()

    def interrupt_at_count():
        if next(counter) == embedding_count:
            raise KeyboardInterrupt

    return interrupt_at_count


PATHS = st.builds(
    "{}/{}/{}.png".format,
    st.sampled_from(["train", "train", "test"]),
    st.sampled_from("xyz"),
    st.integers(0, 3),
)
BACKBONES = st.sampled_from([[A], [B], [A, B], [make_fake_backbone("a", weights="two"), B]])
STEPS = st.one_of(
    st.tuples(st.just("write"), PATHS, st.integers(0, 12)),  # Adds, overwrites and copies.
    st.tuples(st.just("move"), st.integers(0, 99), PATHS),  # Renames, relabels and re-splits.
    st.tuples(st.sampled_from(["delete", "break"]), st.integers(0, 99), st.none()),
    st.tuples(st.just("run"), BACKBONES, st.integers(0, 30)),
    st.tuples(st.sampled_from(["relocate", "prune"]), st.none(), st.none()),
)


@pytest.mark.slow
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=5, max_size=20))
def test_any_sequence_of_edits_and_interruptions_matches_a_clean_run(steps, engine):
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        store = Path(name, "store")
        write_colour_dataset(data / "train", images_per_class=3, first_seed=50)
        for action, first, second in steps:
            files = sorted(data.glob("*/[xyz]/*.png"))
            file = files[first % len(files)] if files and isinstance(first, int) else None
            if action == "write":
                write_file(data / first, generate_png(second))
            elif action == "move" and file:
                (data / second).parent.mkdir(parents=True, exist_ok=True)
                file.replace(data / second)
            elif action == "delete" and file:
                file.unlink()
            elif action == "break" and file:
                file.write_bytes(b"junk")
            elif action == "relocate":
                data = data.rename(f"{data}+")
            elif action == "prune":
                with suppress(StoreError):
                    prune_store(store)
            elif action == "run":
                engine.before_image = interrupt_after(second)
                with suppress(KeyboardInterrupt):
                    extract_features(data, store, first)
        engine.before_image = lambda: None
        assert_equals_a_clean_run(data, store)


def test_ctrl_c_keeps_computed_embeddings_and_marks_the_cache_incomplete(data, store, engine):
    engine.before_image = interrupt_after(3 + 20)  # The first three embeddings measure the cost.
    with pytest.raises(KeyboardInterrupt):
        extract_features(data, store, [A])
    with pytest.raises(StoreError, match="incomplete for a"):
        read_features(store)
    assert extract_features(data, store, [A]).computed == {"a": 16}


@pytest.mark.parametrize("external_content", [b"not HDF5", b""])
def test_external_cache_is_backed_up_once_when_the_first_run_is_repeated(
    external_content, data, store, engine
):
    write_file(store / "a.h5", external_content)
    engine.before_image = interrupt_after(10)
    with pytest.raises(KeyboardInterrupt):
        extract_features(data, store, [A])
    extract_features(data, store, [A])
    assert [file.read_bytes() for file in (store / "replaced").iterdir()] == [external_content]


def test_embeddings_are_saved_periodically_into_few_shards(data, store, engine, monkeypatch):
    monkeypatch.setattr(shards, "SAVE_SECONDS", 0)
    monkeypatch.setattr(shards, "_SHARD_ROWS", 16)
    saved_counts = []
    engine.before_image = lambda: saved_counts.append(
        sum(len(shards.Shards(directory).read_keys()) for directory in store.glob("shards/*"))
    )
    extract_features(data, store, [A])
    assert saved_counts[3:] == list(range(36))
    assert len(list(store.glob("shards/*/*"))) == 3


@pytest.mark.slow
def test_store_survives_50_kills(data, store, tmp_path):
    rng = random.Random(0)
    kill_count = 0
    writer = start_writer(data, tmp_path / "timing")
    start_time = time.monotonic()
    writer.stdout.readline()
    duration = time.monotonic() - start_time
    writer.communicate()
    for iteration in itertools.count():
        if iteration % 2:
            write_colour_dataset(data, first_seed=20 * iteration)
        else:
            write_file(data / "red/0.png", generate_png(iteration))
        writer = start_writer(data, store)
        time.sleep(rng.uniform(0, duration))
        writer.kill()
        kill_count += writer.communicate()[0] == ""
        for file in store.glob("*.h5"):
            assert len(read_cache(file)) == 36
        if iteration % 5 == 0 or kill_count == 50:
            assert_equals_a_clean_run(data, shutil.copytree(store, tmp_path / f"copy{iteration}"))
        if kill_count == 50:
            break


@pytest.mark.slow
@pytest.mark.parametrize("max_file_bytes", [0, 1500, 3000, 4000, 4500])
def test_full_disk_gives_a_clear_error_and_keeps_the_cache(max_file_bytes, data, store):
    extract_features(data, store, [A, B])
    before = read_cache(store / "a.h5")
    write_colour_dataset(data, images_per_class=4, first_seed=500)
    writer = start_writer(data, store, max_file_bytes)
    _, error = writer.communicate()
    assert writer.returncode == 1
    assert "Cannot write to" in error
    assert len(error.splitlines()) == 1
    assert read_cache(store / "a.h5") == before
    assert_equals_a_clean_run(data, store)


@pytest.mark.slow
def test_reader_sees_the_published_cache_during_a_write(data, store, engine, notices):
    extract_features(data, store, [A])
    write_file(data / "red/new.png", generate_png(99))
    snapshots = []
    engine.before_image = lambda: snapshots.append(read_features(store, progress=notices))
    extract_features(data, store, [A, B])
    assert (len(snapshots[-1].photos), list(snapshots[-1].arrays)) == (36, ["a"])
    assert "being written to" in notices.text
    assert "incomplete for b: skipped" in notices.text


@pytest.mark.slow
def test_concurrent_writers_are_serialised_while_a_reader_reads(data, store):
    extract_features(data, store, [A, B])
    write_colour_dataset(data, images_per_class=40, first_seed=500)
    writers = [start_writer(data, store) for _ in range(2)]
    while any(writer.poll() is None for writer in writers):
        try:
            assert len(read_features(store).photos) in (36, 120)
        except StoreError as error:
            assert "incomplete" in str(error)
    assert sorted(int(writer.communicate()[0]) for writer in writers) == [0, 240]
    assert_equals_a_clean_run(data, store)
