"""The subcommands. Each imports what it calls, so that `--help` imports nothing heavy.

A command's docstring is its help text.
"""
