"""Evaluation of a fused model on labelled images, alone or against another model."""
