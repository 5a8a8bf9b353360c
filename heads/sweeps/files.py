"""Save and load a store's sweeps: `sweeps/NAME.npz` (JSON and arrays, without pickle) and two CSV files."""

import json
import re
import zipfile
from dataclasses import astuple
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from featurestore.base.arguments import check_argument_types
from featurestore.base.atomic import convert_write_errors, open_atomic
from featurestore.base.backup import move_to_backup
from featurestore.base.errors import CorruptFileError, StoreError
from featurestore.base.progress import SILENT, Progress
from featurestore.base.spreadsheet import write_csv_table
from featurestore.base.versions import check_version
from featurestore.store.directory import DEFAULT_STORE, Store
from heads.metrics.statistics import get_metric_key
from heads.models.serialisation import deserialise_record, serialise_record
from heads.sweeps.migrations import migrate_sweep_document
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep

FORMAT_VERSION = 6
_ARCHIVE_STEM_LENGTH = 44  # Leaves room for a numeric suffix within the 50 characters of a sweep's name.


def get_sweep_path(store: Store, name: str, suffix: str = ".npz") -> Path:
    """Return the path of one of a sweep's files. Raise `StoreError` if `name` is not a valid sweep name."""
    if not re.fullmatch(r"\w[\w.-]{0,49}", name):
        raise StoreError(f"Invalid sweep name {name!r}. Use up to 50 letters, digits, dots and hyphens.")
    return store.directory / "sweeps" / f"{name}{suffix}"


def save_sweep(sweep: Sweep, store: Store, progress: Progress) -> None:
    """Save `sweep` under its name and as the latest.

    An earlier sweep of that name is archived if its features have changed, since it cannot be reproduced.
    """
    with convert_write_errors(store.directory, "store"):
        previous = _try_read_sweep(store, sweep.name) if sweep.name != LATEST_SWEEP_NAME else None
        if previous and previous.list_changed_caches(store, previous.versions):
            _archive_sweep(previous, store, progress)
        for name in dict.fromkeys([sweep.name, LATEST_SWEEP_NAME]):
            _write_sweep(sweep, store, name, progress)


def update_sweep(sweep: Sweep, previous: Sweep, store: Store, progress: Progress) -> None:
    """Save `sweep` under its name and as the latest, but only where the file still holds `previous`."""
    with convert_write_errors(store.directory, "store"):
        for name in dict.fromkeys([sweep.name, LATEST_SWEEP_NAME]):
            saved = _try_read_sweep(store, name)
            if saved and (saved.name, saved.combinations) == (previous.name, previous.combinations):
                _write_sweep(sweep, store, name, progress)


def _try_read_sweep(store: Store, name: str) -> Sweep | None:
    try:
        return read_sweep(store, name)
    except StoreError:
        return None


def _archive_sweep(sweep: Sweep, store: Store, progress: Progress) -> None:
    """Save `sweep` under the first unused name `NAME.1`, `NAME.2` and so on, and move its report there."""
    candidates = (f"{sweep.name[:_ARCHIVE_STEM_LENGTH]}.{number}" for number in count(1))
    new_name = next(name for name in candidates if not any(store.directory.glob(f"sweeps/{name}.*")))
    _write_sweep(structs.replace(sweep, name=new_name), store, new_name, progress)
    report_file = get_sweep_path(store, sweep.name, ".html")
    if report_file.is_file():
        report_file.rename(get_sweep_path(store, new_name, ".html"))
    progress.notice(f"The earlier sweep {sweep.name} used different features. Renamed it to {new_name}.")


def _write_sweep(sweep: Sweep, store: Store, name: str, progress: Progress) -> None:
    fields, arrays = serialise_record(sweep)
    document = json.dumps({"format_version": FORMAT_VERSION, **fields})
    file = get_sweep_path(store, name)
    if file.exists() and not _try_read_sweep(store, name):  # Back up a file that cannot be read.
        move_to_backup(file, store.directory, progress)
    with open_atomic(file) as stream:
        np.savez(stream, sweep=document.encode(), **arrays)
    for suffix, rows in _build_csv_tables(sweep).items():
        write_csv_table(get_sweep_path(store, name, suffix), rows, store.directory, progress)


def _build_csv_tables(sweep: Sweep) -> dict[str, list[Any]]:
    """Return the rows of the trial table and of the learning curve table, by file suffix."""
    metric_key = get_metric_key(sweep.winner.valid)
    is_single_label = sweep.head.task.exclusive
    extra_headers = ("balanced_accuracy", "log_loss") if is_single_label else ("loss",)
    trial_rows: list[Any] = [("trial", "backbones", "head", "outcome", "photos", metric_key, *extra_headers)]
    curve_rows: list[Any] = [("trial", "epoch", "train_loss", "valid_loss", f"valid_{metric_key}")]
    for number, trial in enumerate(sweep.diagnostics.trials, start=1):
        extra_values = (trial.balanced_accuracy, trial.log_loss) if is_single_label else (trial.log_loss,)
        scores = (trial.valid.total, trial.valid.value, *extra_values)
        trial_rows.append((number, " + ".join(trial.backbones), trial.head, trial.outcome, *scores))
        curve_rows += [(number, epoch, *astuple(point)) for epoch, point in enumerate(trial.curve, start=1)]
    return {".trials.csv": trial_rows, ".curves.csv": curve_rows}


@check_argument_types
def load_sweep(
    store: str | Path = DEFAULT_STORE, progress: Progress = SILENT, *, name: str = LATEST_SWEEP_NAME
) -> Sweep:
    """Return a saved sweep.

    Args:
        store: The store's directory.
        progress: Receives a notice if the store's features have changed since the sweep.
        name: The name that the sweep was saved under. Defaults to the latest sweep.

    Raises:
        CocktailError: If there is no such sweep, or its file is damaged or has a newer format.
    """
    opened_store = Store(store)
    sweep = read_sweep(opened_store, name)
    if changed_backbones := sweep.list_changed_caches(opened_store, sweep.versions):
        progress.notice(
            f"The sweep {sweep.name} used outdated features of {', '.join(changed_backbones)}. "
            "Its scores apply to those features, and it cannot be exported."
        )
    return sweep


def read_sweep(store: Store, name: str = LATEST_SWEEP_NAME) -> Sweep:
    """Return the sweep `name`, migrated to the current format, without checking its features' versions."""
    file = get_sweep_path(store, name)
    search_command = store.build_call("search_heads")
    if not file.exists():
        if saved_names := sorted(path.stem for path in file.parent.glob("*.npz")):
            raise StoreError(f"{store.directory} has no sweep named {name}. It has {', '.join(saved_names)}.")
        if store.list_backbones():
            raise StoreError(f"{store.directory} has no sweeps. Run ", search_command, " first.")
        raise store.build_empty_error()
    try:
        with file.open("rb") as stream, np.load(stream) as arrays:
            document = json.loads(arrays["sweep"].item())
            check_version(document["format_version"], FORMAT_VERSION, file)
            return deserialise_record(Sweep, migrate_sweep_document(document, arrays), arrays)
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, IndexError, EOFError) as error:
        raise CorruptFileError(f"{file} is damaged. Run ", search_command, " again.") from error
