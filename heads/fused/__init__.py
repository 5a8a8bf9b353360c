"""The fused model: building, exporting and running it. Only this package touches both images and heads."""

import lazy_loader

# The names are in __init__.pyi. Each is imported when first used, so that `predict` starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
