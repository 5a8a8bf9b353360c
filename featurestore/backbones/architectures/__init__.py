"""The networks that are built from checkpoints, one module for each architecture."""
