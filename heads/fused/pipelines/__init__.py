"""The top-level jobs. Each calls the pipeline's stages in order, and no stage depends on a job."""
