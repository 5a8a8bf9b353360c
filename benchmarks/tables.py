"""Print Markdown tables one row at a time."""


class Table:
    """A Markdown table on standard output. The header is printed with the first row."""

    def __init__(self, *headers: str) -> None:
        self._headers = headers
        self._has_rows = False

    def print_row(self, *cells: object) -> None:
        """Print one row, and flush it."""
        if not self._has_rows:
            print(f"\n| {' | '.join(self._headers)} |")
            print("|---" * len(self._headers) + "|")
            self._has_rows = True
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def format_speedup(seconds: float, baseline_seconds: float) -> str:
    """Return `baseline_seconds / seconds` as a table cell."""
    return f"{baseline_seconds / seconds:.1f}×"
