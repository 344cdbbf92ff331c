"""Exports that are listed once and imported on first use, so that a program loads only what it needs.

A package lists them under `if TYPE_CHECKING:` as `from module import Name as Name`, which is what type
checkers and editors read. At run time the same statements are read from the package's compiled code.
"""

import dis
import sys
from collections.abc import Callable
from importlib import import_module


def lazy_exports() -> tuple[list[str], Callable[[str], object], Callable[[], list[str]]]:
    """The `__all__`, `__getattr__` and `__dir__` of the module that calls it."""
    caller = sys._getframe(1)
    namespace, homes, module = caller.f_globals, {}, ""
    for instruction in dis.get_instructions(caller.f_code):
        if instruction.opname == "IMPORT_NAME":
            module = instruction.argval
        elif instruction.opname == "IMPORT_FROM" and module.startswith("frontdesk."):
            homes[instruction.argval] = module
    homes = {name: home for name, home in homes.items() if name not in namespace}  # less its own imports

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(homes[name]), name)
        return namespace[name]

    return sorted(homes), find, lambda: sorted(homes)
