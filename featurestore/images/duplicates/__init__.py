"""Near-duplicate detection: DCT descriptors propose candidate pairs, and pixel alignment verifies them."""
