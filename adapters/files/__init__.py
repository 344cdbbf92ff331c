"""Data files, read as they are really saved. Each loader raises one `DataError` that lists every problem."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
