"""Utilities for every layer: errors, progress, atomic writes, user directories and runtime loading."""
