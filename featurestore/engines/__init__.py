"""Runs backbones: the choice of runtime and precision, and local or distributed execution."""
