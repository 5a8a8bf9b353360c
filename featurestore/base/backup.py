"""Backing up a file that may be the user's, before cocktail writes to its path."""

import time
from pathlib import Path

from featurestore.base.progress import Progress


def move_to_backup(file: Path, root: Path, progress: Progress) -> None:
    """Move `file`, which is below `root`, into `root/replaced/` under a timestamped name, and report it."""
    backup_path = root / "replaced" / f"{file.stem}-{time.time_ns()}{file.suffix}"
    backup_path.parent.mkdir(exist_ok=True)
    file.rename(backup_path)
    progress.notice(f"{file} was modified or not written by cocktail. Moved it to {backup_path}.")
