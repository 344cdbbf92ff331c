"""A clock that is set by hand and identifiers that repeat, for tests and evaluations."""

from datetime import UTC, datetime, timedelta
from random import Random

from frontdesk.ports.errors import SetupError

NOON = datetime(2027, 7, 15, 12, tzinfo=UTC)


class ManualClock:
    """A clock that stands still until it is moved, by default at noon UTC on July 15, 2027.

    A time is a `datetime` or ISO 8601 text, with a time zone.
    """

    def __init__(self, start: datetime | str = NOON) -> None:
        self.set(start)

    def now(self) -> datetime:
        return self._now

    def set(self, time: datetime | str) -> None:
        time = datetime.fromisoformat(time) if isinstance(time, str) else time
        if time.utcoffset() is None:
            raise SetupError("bad_time", f"A clock's time needs a time zone, and {time} has none.")
        self._now = time

    def advance(
        self,
        by: timedelta = timedelta(0),
        *,
        days: float = 0,
        hours: float = 0,
        minutes: float = 0,
        seconds: float = 0,
    ) -> datetime:
        """By time that elapses, whatever the zone's clocks do meanwhile."""
        by += timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        self._now = (self._now.astimezone(UTC) + by).astimezone(self._now.tzinfo)
        return self._now


class SeededIdentifiers:
    """The same seed gives the same identifiers. They can be guessed, so they are for tests alone."""

    def __init__(self, seed: int = 0) -> None:
        # Apart, so that a booking's number does not depend on how many tokens were drawn before it.
        self._tokens, self._numbers = Random(f"tokens {seed}"), Random(f"numbers {seed}")

    def token(self) -> str:
        return f"{self._tokens.getrandbits(128):032x}"

    def number(self, digits: int) -> int:
        return self._numbers.randrange(10 ** (digits - 1), 10**digits)
