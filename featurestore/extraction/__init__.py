"""Feature extraction: `embed` computes embeddings, and `publish` writes caches with labels and splits."""
