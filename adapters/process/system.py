"""The machine's own clock and randomness."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from random import SystemRandom

_override: ContextVar[datetime | None] = ContextVar("frontdesk.time", default=None)

_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


class MessageClock:
    """A clock for tests. It gives the machine's time, except for a message that brings its own."""

    def now(self) -> datetime:
        return _override.get() or datetime.now(UTC)

    @contextmanager
    def at(self, time: datetime | None) -> Iterator[None]:
        """Set the time within a `with` block, for this thread or task alone."""
        token = _override.set(time)
        try:
            yield
        finally:
            _override.reset(token)


class RandomIdentifiers:
    def token(self) -> str:
        return os.urandom(16).hex()

    def number(self, digits: int) -> int:
        return SystemRandom().randrange(10 ** (digits - 1), 10**digits)


def printable(text: str) -> str:
    """Without the control characters through which a file or a customer could drive the terminal."""
    return text.translate(_CONTROLS)
