"""Scores, confidence intervals and the bounds of selective classification."""
