"""Inference with an exported model."""
