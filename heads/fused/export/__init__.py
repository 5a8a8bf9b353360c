"""Fusing backbones and a head into one model, writing it in each format, and verifying the files."""
