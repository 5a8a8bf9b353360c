"""The benchmarks behind docs/performance.md. `make bench-all` runs them."""

# This sets OPENBLAS_THREAD_TIMEOUT, which has an effect only before NumPy is imported.
import featurestore  # noqa: F401
