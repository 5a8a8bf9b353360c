"""Callbacks for progress and notices. The library never prints."""


class Progress:
    """Receives the library's progress updates and notices, and ignores them by default.

    To show them, override any of the methods in a subclass and pass an instance as `progress=`.
    """

    def stage(self, title: str, total: int | None = None) -> None:
        """Start a stage of work, which ends the previous stage.

        Args:
            title: A short description of the stage.
            total: The number of steps in the stage, or None if it is unknown.
        """

    def advance(self, steps: int = 1) -> None:
        """Record progress in the current stage.

        Args:
            steps: The number of steps completed since the previous call.
        """

    def notice(self, text: str) -> None:
        """Report a message that the user should read.

        Args:
            text: The message.
        """

    def understood(self, lines: list[str]) -> None:
        """Report how the dataset was interpreted, before any long computation.

        Args:
            lines: The preview of the dataset. By default, each line is passed to `notice`.
        """
        for line in lines:
            self.notice(line)


class ProgressWithoutNotices(Progress):
    """Forwards stages and steps but drops notices, for work that would repeat earlier notices."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def stage(self, title: str, total: int | None = None) -> None:
        """Forward the start of a stage."""
        self._progress.stage(title, total)

    def advance(self, steps: int = 1) -> None:
        """Forward the completed steps."""
        self._progress.advance(steps)


SILENT = Progress()


def format_examples(names: list[str], max_count: int = 3) -> str:
    """Return the first `max_count` of `names`, and count the remainder: "a, b, c and 2 more"."""
    suffix = f" and {len(names) - max_count} more" if len(names) > max_count else ""
    return ", ".join(names[:max_count]) + suffix
