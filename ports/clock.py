"""Time and chance, which tests replace."""

from datetime import datetime
from typing import Protocol


class Clock(Protocol):
    """The source of the current time."""

    def now(self) -> datetime:
        """The present, with a time zone."""


class Identifiers(Protocol):
    """The source of random tokens and reference numbers."""

    def token(self) -> str:
        """A string that is never repeated and cannot be guessed."""

    def number(self, digits: int) -> int:
        """A random number of exactly so many digits. The caller sees to it that it is unused."""
