"""HTML reports of saved sweeps: one in detail, or two side by side."""

from dataclasses import dataclass
from pathlib import Path

from featurestore.base.arguments import check_argument_types
from featurestore.base.errors import DataError, StoreError
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.join import read_features
from heads.audit.summary import audit_features
from heads.report.page import (
    SweepPageContext,
    add_stale_warning,
    check_report_path,
    is_report_of_sweep,
    write_pair_page,
    write_sweep_page,
)
from heads.sweeps.files import get_sweep_path, load_sweep
from heads.sweeps.sweep import LATEST_SWEEP_NAME, Sweep


@dataclass(frozen=True)
class Report:
    """The result of `compare_sweeps`.

    Attributes:
        sweeps: The one or two sweeps in the report.
        page: The path of the HTML file.
        store: The directory of the store that has the sweeps.
    """

    sweeps: list[Sweep]
    page: Path
    store: Path


@check_argument_types
def compare_sweeps(
    store: str | Path = DEFAULT_STORE,
    *names: str,
    out: str | Path | None = None,
    photos: str | Path | None = None,
    progress: Progress = SILENT,
) -> Report:
    """Write the HTML report of one saved sweep, or a comparison of two.

    An existing report of the same sweep is kept if its audit or its thumbnails can no longer be produced.

    Args:
        store: The store that has the sweeps.
        *names: The names of one or two sweeps. Default: the latest sweep.
        out: The HTML file to write. Default: a file beside the sweep in `store`.
        photos: The image directory, for thumbnails. Default: the directory saved in `store`.
        progress: Receives stages and notices.

    Returns:
        The sweeps, and the path of the report.

    Raises:
        CocktailError: If there are more than two `names`, a sweep does not exist, `photos` is not a
            directory, or `out` exists and is not a report.
    """
    if len(names) > 2:
        raise StoreError(f"Cannot compare {len(names)} sweeps. Pass one or two sweep names.")
    data_directory = Path(photos).expanduser() if photos else None
    if data_directory and not data_directory.is_dir():
        raise DataError(
            f"{data_directory} is not a directory. Set ",
            Argument("photos"),
            " to the directory that the features were extracted from.",
        )
    feature_store = Store(store)
    sweeps = [load_sweep(store, progress, name=name) for name in names or [LATEST_SWEEP_NAME]]
    suffix = "".join(f"+{sweep.name}" for sweep in sweeps[1:]) + ".html"
    default_file = get_sweep_path(feature_store, sweeps[0].name, suffix)
    report_file = Path(out).expanduser() if out else default_file
    check_report_path(report_file)
    report = Report(sweeps, report_file, feature_store.directory)
    stale_sweeps = [sweep for sweep in sweeps if sweep.list_changed_caches(feature_store, sweep.versions)]
    if len(sweeps) == 2:
        write_pair_page(report_file, sweeps[0], sweeps[1], stale_sweeps)
        return report

    (sweep,) = sweeps
    is_stale = bool(stale_sweeps)
    audit = None
    has_native_caches = False
    if not is_stale:
        try:
            features = read_features(store, list(sweep.versions))
        except StoreError as error:
            progress.notice(Message("The report has no audit. ", error.message))
        else:
            audit = audit_features(features, progress, feature_store)
            has_native_caches = bool(features.origins)
            if not data_directory and has_native_caches:
                data_directory = features.data
    if not data_directory and (saved_directory := feature_store.load_manifest(SILENT).data_options.data):
        data_directory = Path(saved_directory)  # Safe, because only unchanged images get thumbnails.

    would_be_incomplete = not audit or (data_directory and not data_directory.is_dir())
    if would_be_incomplete and is_report_of_sweep(report_file, sweep):
        progress.notice(f"Kept {report_file}, because its audit or thumbnails cannot be regenerated.")
        if is_stale:
            add_stale_warning(report_file)
        return report
    progress.stage("Writing the report")
    context = SweepPageContext(
        store=feature_store.directory.resolve(),
        data=data_directory and data_directory.resolve(),
        audit=audit,
        stale=is_stale,
        has_native_caches=has_native_caches,
    )
    write_sweep_page(report_file, sweep, context)
    return report
