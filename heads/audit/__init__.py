"""Label issues, duplicates and exclusions."""
