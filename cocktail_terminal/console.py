"""A command's terminal output: progress and notices on standard error, and the result on standard output."""

import atexit
import gc
import json
import os
import signal
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich import progress as rich_progress
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from cocktail_terminal.message_formatting import format_for_cli
from featurestore.base.cores import limit_thread_pools
from featurestore.base.errors import CocktailError
from featurestore.base.messages import Message
from featurestore.base.progress import Progress
from featurestore.base.text import escape_control_characters

_LOG_INTERVAL_SECONDS = 10  # Between progress lines, when standard error is not an interactive terminal.


def to_literal_text(text: object, style: str = "") -> Text:
    """Return `text` as literal Rich text, in which neither markup nor escape codes are interpreted."""
    return Text(escape_control_characters(str(text)), style)


def build_rich_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    numeric_columns: Sequence[int] = (),
    highlighted_row: int | None = None,
) -> Table:
    """Return a Rich table of literal text.

    Args:
        headers: The column headers.
        rows: The cells of each row.
        numeric_columns: The indices of the columns to align right and never wrap.
        highlighted_row: The index of a row to highlight.
    """
    rich_table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column_index, header in enumerate(headers):
        is_numeric = column_index in numeric_columns
        rich_table.add_column(
            to_literal_text(header),
            overflow="fold",
            justify="right" if is_numeric else "left",
            no_wrap=is_numeric,
        )
    for row_index, row in enumerate(rows):
        rich_table.add_row(
            *map(to_literal_text, row), style="bold green" if row_index == highlighted_row else None
        )
    return rich_table


def has_desktop() -> bool:
    """Return whether the session is interactive and has a graphical display.

    Without a display, opening a URL would start a text browser that takes over the terminal.
    """
    has_display = sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(has_display) and sys.stderr.isatty()


class _RateColumn(rich_progress.ProgressColumn):
    """Shows the completed steps, the rate and the estimated time remaining."""

    def render(self, task: rich_progress.Task) -> Text:
        if task.total is None:
            return Text()
        text = f"{task.completed:.0f}/{task.total:.0f}"
        if task.completed and task.elapsed:
            rate = task.completed / task.elapsed
            minutes, seconds = divmod(round((task.total - task.completed) / rate), 60)
            text += f", {rate:.1f}/s, {minutes}:{seconds:02} left"
        return Text(text)


class Terminal(Progress):
    """Shows a command's progress bar and notices, and prints its result as text or, with `as_json`, JSON."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._console = Console(stderr=True)
        self._progress_bar = rich_progress.Progress(
            rich_progress.SpinnerColumn(),
            rich_progress.TextColumn("{task.description}", markup=False),
            rich_progress.BarColumn(20),
            _RateColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        self._task_id = self._progress_bar.add_task("", total=None)
        self._last_log_time = time.monotonic()
        self._signal_number = 0
        self._progress_bar.start()

    def handle_signal(self, signal_number: int, _frame: object) -> None:
        """Unwind the stack as Ctrl-C does, so that embeddings are saved and temporary files are removed."""
        self._signal_number = signal_number
        self._exit_if_signalled()

    def _exit_if_signalled(self) -> None:
        """Raise `SystemExit` if a signal has arrived.

        Every step calls this too, because Python discards an exception that is raised inside a finaliser.
        """
        if self._signal_number:
            raise SystemExit(128 + self._signal_number)

    def stage(self, title: str, total: int | None = None) -> None:
        """Restart the progress bar for a new stage."""
        self._exit_if_signalled()
        self._progress_bar.remove_task(self._task_id)
        self._task_id = self._progress_bar.add_task(to_literal_text(title).plain, total=total)
        self._last_log_time = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        """Advance the progress bar. Without an interactive terminal, log a line periodically instead."""
        self._exit_if_signalled()
        self._progress_bar.advance(self._task_id, steps)
        if self._progress_bar.disable and time.monotonic() - self._last_log_time > _LOG_INTERVAL_SECONDS:
            (task,) = self._progress_bar.tasks
            self.notice(f"{task.description}: {_RateColumn().render(task)}")
            self._last_log_time = time.monotonic()

    def notice(self, text: str, style: str = "") -> None:
        """Print `text` to standard error, with argument names converted to options."""
        self._console.print(to_literal_text(format_for_cli(text), style), soft_wrap=True)

    def print_result(self, document: object, *lines: RenderableType) -> None:
        """Stop the progress bar, and print either `document` as JSON or `lines` to standard output."""
        self.close()
        if self.as_json:
            print(json.dumps(document, indent=2, default=str))
            return
        console = Console()
        if not console.is_terminal:
            console.width = 10_000  # Output to a file or a pipe is not wrapped.
        for line in lines:
            console.print(line, soft_wrap=isinstance(line, Text))

    def close(self) -> None:
        """Stop the progress bar."""
        self._progress_bar.live.stop()


@contextmanager
def open_terminal(as_json: bool) -> Iterator[Terminal]:
    """Yield a `Terminal`, and convert a `CocktailError` or `OSError` to a short message and exit status 1."""
    if not sys.warnoptions:
        warnings.simplefilter("ignore")  # Warnings are for developers. `python -W default` shows them.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    atexit.register(gc.freeze)  # At exit, Python would otherwise scan TensorFlow's objects several times.
    limit_thread_pools()
    terminal = Terminal(as_json)
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) == signal.SIG_DFL:  # Under nohup, SIGHUP stays ignored.
            signal.signal(signal_number, terminal.handle_signal)
    try:
        yield terminal
    except BrokenPipeError:
        raise  # Typer exits silently, as `| head` expects.
    except (CocktailError, OSError) as error:
        terminal.notice(Message("Error: ", getattr(error, "message", str(error))), "red")
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        terminal.notice("Interrupted. Features computed so far are kept; run the command again to resume.")
        raise SystemExit(130) from None
    finally:
        terminal.close()
