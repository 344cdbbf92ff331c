"""The test kit: scripted models, scenarios and conformance suites. It needs no key and no network.

The names in `testing.pyi` are imported on first use, so only those that need pytest or Hypothesis load them.
"""

import lazy_loader

from frontdesk.ports.errors import SetupError

_find, __dir__, __all__ = lazy_loader.attach_stub("frontdesk", __file__)


def __getattr__(name: str) -> object:
    try:
        return _find(name)
    except ModuleNotFoundError as error:
        if error.name not in ("pytest", "hypothesis"):
            raise
        message = f"{name} needs {error.name}. Install it with: pip install 'frontdesk[testing]'"
        raise SetupError("missing_extra", message) from None
