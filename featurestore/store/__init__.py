"""The store: published feature caches, the shards they are built from, and state saved between runs."""
