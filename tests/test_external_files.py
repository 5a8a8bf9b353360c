"""Property tests: no command loses a user's file in the store or output directory, even if interrupted."""

import itertools
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from featurestore import CocktailError, extract_features, prune_store
from heads import Settings, audit_store, compare_sweeps, search_heads
from heads.fused import Tuning, export_model, finetune, fit
from tests.samples import (
    generate_png,
    read_directory_files,
    write_colour_dataset,
    write_external_cache,
    write_file,
)
from tests.tiny import A, B, make_tiny_resnet

pytestmark = pytest.mark.slow

RIDGE = Settings(head="ridge", ridge_l2s=(2,))
SHARDS = "shards/a-0123456789abcdef"
STORE_PATHS = [
    *("a.h5", "b.h5", "notes.txt", "list.txt", "page.html", "replaced/a.h5", ".mine.partial"),
    *(f"state/{name}.json" for name in ("manifest", "splits", "hashes", "copies", "mine")),
    *("state/lock", f"{SHARDS}/mine.npz", "shards/*/mine.npz", "shards/*/notes.txt", "signatures/*/mine.npz"),
    *(f"quantised/{name}/model.bin" for name in ("mine", "a-0123456789abcdef")),
    *(
        f"sweeps/{name}.{extension}"
        for name in ("latest", "jan")
        for extension in ("npz", "trials.csv", "curves.csv", "html")
    ),
]
MODEL_PATHS = [
    *("model.keras", "model.onnx", "labels.txt", "model-card.md", "model.json", "seen.npz", "finetune.csv"),
    *(
        "runtime/backbone1/model.bin",
        "runtime/mine/a.txt",
        "saved_model/a.txt",
        ".export-mine/old/a.txt",
        "checkpoint-1/a",
        "previous/labels.txt",
        "previous/notes.txt",
    ),
]
ALLOW_FUNCTION_FIXTURES = {"suppress_health_check": [HealthCheck.function_scoped_fixture]}


@contextmanager
def interrupt_file_operation(call_index):
    """Raise `KeyboardInterrupt` at call number `call_index` of those that move or delete a file."""
    call_counter = itertools.count()

    def wrap_operation(operation):
        def call_or_interrupt(*args, **kwargs):
            if next(call_counter) == call_index:
                raise KeyboardInterrupt
            return operation(*args, **kwargs)

        return call_or_interrupt

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt, CocktailError):
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, wrap_operation(getattr(os, name)))
        yield


def write_user_file(root, path, file_id):
    """Write unique content at `path`, and return `{file: content}`, or `{}` if its glob has no match.

    It may overwrite a file that cocktail wrote, as a user's edit does.
    """
    if "*" in path:
        files = [directory / Path(path).name for directory in root.glob(str(Path(path).parent))]
    else:
        files = [root / path]
    if not files:
        return {}
    file = files[0]
    write_file(file, f"user file {file_id}\n".encode())
    if file.suffix == ".h5" and file_id % 2:
        write_external_cache(file, [[float(file_id)]], ["p"], ["x"], ["train"])
    return {file: file.read_bytes()}


def assert_steps_preserve_user_files(steps, root, commands):
    """In each step, write user files, run an interrupted command, and check that their contents exist."""
    user_contents = []
    for step_index, (paths, command, call_index) in enumerate(steps):
        for path in paths:
            previous_files = read_directory_files(root)
            written_files = write_user_file(root, path, step_index * 100 + len(user_contents) + 1)
            # Content that the user overwrote is not expected to be preserved.
            overwritten = [previous_files.get(str(file.relative_to(root))) for file in written_files]
            user_contents = [content for content in user_contents if content not in overwritten]
            user_contents.extend(written_files.values())
        with interrupt_file_operation(call_index):
            commands[command]()
        assert set(user_contents) <= set(read_directory_files(root).values()), command


def make_steps_strategy(paths, commands, max_steps):
    """Return a strategy for lists of `(user file paths, command, index of the interrupted call)`."""
    step = st.tuples(
        st.lists(st.sampled_from(paths), max_size=3), st.sampled_from(commands), st.integers(0, 40)
    )
    return st.lists(step, min_size=2, max_size=max_steps)


@settings(max_examples=80, **ALLOW_FUNCTION_FIXTURES)
@given(
    make_steps_strategy(
        STORE_PATHS, ["features", "features", "extend", "heads", "compare", "audit", "prune"], 8
    )
)
@example([(["a.h5"], "features", 6), ([], "features", 99)])
@example(
    [
        ([], "features", 99),
        ([], "heads", 99),
        (STORE_PATHS[2:], "prune", 99),
        ([], "extend", 99),
        ([], "heads", 99),
    ]
)
def test_store_commands_preserve_user_files(engine, steps):
    with tempfile.TemporaryDirectory() as name:
        data = write_colour_dataset(Path(name, "data"), 3)
        store = Path(name, "store")
        seeds = itertools.count(5000)
        store.mkdir()

        def add_image_and_extract():
            seed = next(seeds)
            write_file(data / f"red/{seed}.png", generate_png(seed))
            extract_features(data, store, [A, B])

        commands = {
            "features": lambda: extract_features(data, store, [A]),
            "extend": add_image_and_extract,
            "heads": lambda: search_heads(store, settings=RIDGE, name="jan"),
            "compare": lambda: (compare_sweeps(store), compare_sweeps(store, out=store / "page.html")),
            "audit": lambda: audit_store(store).write_exclusions(store / "list.txt"),
            "prune": lambda: prune_store(store),
        }
        assert_steps_preserve_user_files(steps, store, commands)


@pytest.fixture(scope="module")
def fitted_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("external")
    backbone = make_tiny_resnet(directory, "tiny", 32)
    fit(
        write_colour_dataset(directory / "data", 6),
        directory / "store",
        [backbone],
        directory / "model",
        settings=RIDGE,
    )
    return directory


@settings(max_examples=10, **ALLOW_FUNCTION_FIXTURES)
@given(st.booleans(), make_steps_strategy(MODEL_PATHS, ["export"], 2))
@example(True, [([name for name in MODEL_PATHS if name != "model.json"], "export", 9), ([], "export", 99)])
@example(False, [(["finetune.csv", "checkpoint-1/a", "model.onnx"], "finetune", 999)])
def test_export_and_finetune_preserve_user_files(fitted_directory, has_previous_export, steps):
    with tempfile.TemporaryDirectory() as name:
        output_directory = (
            shutil.copytree(fitted_directory / "model", Path(name, "out"))
            if has_previous_export
            else Path(name)
        )
        commands = {
            "export": lambda: export_model(fitted_directory / "store", output_directory, formats=["runtime"]),
            "finetune": lambda: finetune(
                fitted_directory / "model", fitted_directory / "data", output_directory, Tuning(epochs=1)
            ),
        }
        assert_steps_preserve_user_files(steps, output_directory, commands)
