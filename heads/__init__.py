"""HDF5 in, model out: the search, its report and the audit. `heads.fused` builds and runs the fused model."""

import lazy_loader

import featurestore  # noqa: F401  It must come before NumPy.

# The names are in __init__.pyi. Each is imported when first used, so that `predict` starts without SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
