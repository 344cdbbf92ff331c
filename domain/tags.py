"""The type tag under which a class is stored. Pinning it lets the class be renamed."""

from collections.abc import Callable
from typing import TypeVar

C = TypeVar("C", bound=type)


def stored_as(tag: str) -> Callable[[C], C]:
    """Pin a class's tag, which is part of the stored format. A subclass does not inherit it."""

    def pin(kind: C) -> C:
        kind.__stored_as__ = tag  # type: ignore[attr-defined]
        return kind

    return pin


def tag_of(kind: type) -> str:
    """The pinned tag, or else the class's name."""
    tag: str = vars(kind).get("__stored_as__", kind.__name__)
    return tag
