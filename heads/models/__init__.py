"""Heads as plain data, and the numerical code that fits and scores them. It depends only on arrays."""
