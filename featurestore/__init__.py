"""Photos in, HDF5 out: data sets, decoding, backbones, engines and the store."""

import os

import lazy_loader

# NumPy and SciPy each bring an OpenBLAS, whose idle threads spin on the cores that the other needs. This
# shortens the spin to 2^18 cycles, and takes a third off a search. Each reads it once, as it is imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")

# The names are in __init__.pyi. Each is imported when first used, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
