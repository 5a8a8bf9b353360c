"""The model directory: its metadata, training manifest and runtime, and how it is replaced safely."""
