"""A desk as the command line talks to it: each message may bring its own time."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from frontdesk.adapters.process.system import MessageClock
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.errors import MessageError


class Talk:
    def __init__(
        self,
        desk: Desk,
        clock: MessageClock,
        today: date | None = None,
        *,
        lapse: Callable[[datetime], object] | None = None,
        is_kept: bool = True,
    ) -> None:
        """No sweep runs beside a chat, so it calls `lapse` before the first message of each hour.

        A false clock is for trying things, so under one it leaves alone a database that `is_kept`.
        """
        self._lapse, self._is_kept = lapse, is_kept
        self._hour: datetime | None = None
        self.desk = desk
        self._clock = clock
        # With --today the conversation starts at noon on that day, and time passes as usual.
        noon = today and datetime.combine(today, time(12), ZoneInfo(desk.flow.timezone))
        self._shift = noon and noon - datetime.now(UTC)

    def say(
        self,
        session: str,
        text: str | Command,
        at: datetime | None = None,
        message_id: str | None = None,
        reply_to: str | None = None,
    ) -> Reply:
        with self._clock.at(self._arrive(at)):
            return self.desk.send(session, text, message_id, reply_to)

    def sign_in(
        self, session: str, email: str, at: datetime | None = None, message_id: str | None = None
    ) -> Reply:
        from frontdesk.flows.jobs import CustomerSignedIn, JobFlow

        if not isinstance(self.desk.flow, JobFlow):
            raise MessageError("no_orders", f"The {self.desk.flow.name} flow cannot sign a customer in.")
        with self._clock.at(self._arrive(at)):
            return self.desk.instruct(session, CustomerSignedIn(email), message_id)

    def _arrive(self, at: datetime | None) -> datetime:
        now = at or self.now()
        hour = now.replace(minute=0, second=0, microsecond=0)
        is_true = at is None and self._shift is None
        if self._lapse and (is_true or not self._is_kept) and hour != self._hour:
            self._lapse(now)
            self._hour = hour
        return now

    def now(self) -> datetime:
        return datetime.now(UTC) + self._shift if self._shift else datetime.now(UTC)
