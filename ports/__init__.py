"""What flows need of the world, as small Protocols, with the values that cross them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
