"""Measurements of quality. Each takes a `Workspace`, and yields the text of its table rows."""
