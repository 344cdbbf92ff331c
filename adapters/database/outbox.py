"""Telling the host of each entry in the trail, at least once.

A deliverer claims an event by counting the attempt and putting its next one off. If it dies, the event falls
due again. No transaction is open while the host is being called.
"""

import inspect
import json
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, get_args

from attrs import frozen

from frontdesk.adapters.database.effects import OWN_ACTION, read_answer
from frontdesk.adapters.database.sql import Backend, Row, Sql, Table, micros, moment
from frontdesk.adapters.database.tickets import find_ticket
from frontdesk.adapters.database.trail import COLUMNS, entry_of
from frontdesk.adapters.database.views import Outcome, view
from frontdesk.domain.errors import require
from frontdesk.ports.clock import Clock
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError

Event = dict[str, Any]  # in JSON's own types
Handler = Callable[[Event], object]

# The wait after each failure. After one failure more, the event is set aside until it is retried by hand.
BACKOFF = tuple(timedelta(seconds=wait) for wait in (5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400, 86_400))
_CLAIM_LASTS = timedelta(minutes=2)
_LONGEST_ERROR = 300
_WAITING = (
    f"SELECT o.id, o.attempts, o.due, o.error, t.seq, {COLUMNS}"
    " FROM desk_outbox o JOIN desk_trail t ON t.id = o.entry"
)


@frozen
class Waiting:
    """An event that the host has not taken yet."""

    id: str
    type: str
    subject: str
    attempts: int
    due: datetime | None  # None when it has been set aside
    error: str | None


@frozen
class Delivery:
    delivered: int = 0
    failed: int = 0


class Outbox(Table):
    def __init__(self, backend: Backend, clock: Clock) -> None:
        super().__init__(backend)
        self._clock = clock

    def deliver(self, handler: Handler, *, limit: int = 100) -> Delivery:
        """Give the handler the events that are due, oldest first. It refuses one by raising an exception."""
        with self._backend.read() as sql:
            due = sql.rows(f"{_WAITING} WHERE o.due <= ? ORDER BY t.seq LIMIT ?", self._now(), max(limit, 0))
        results = [self._attempt(row, handler) for row in due]
        return Delivery(results.count(True), results.count(False))

    def list(self, *, failing: bool = False) -> Sequence[Waiting]:
        with self._backend.read() as sql:
            rows = sql.rows(f"{_WAITING} WHERE {'o.error IS NOT NULL' if failing else 'TRUE'} ORDER BY t.seq")
        return [_waiting(row) for row in rows]

    def retry(self, event_id: str | None = None) -> int:
        """Make one event due now, or all that have failed, with a fresh round of attempts."""
        again = "UPDATE desk_outbox SET attempts = 0, due = 0 WHERE"
        with self._backend.write() as sql:
            if event_id is None:
                return sql.run(f"{again} error IS NOT NULL")
            found = sql.run(f"{again} id = ?", event_id)
        require(found, "unknown_event", f"No event {event_id} is waiting.")
        return found

    def _attempt(self, row: Row, handler: Handler) -> bool | None:
        """None if another deliverer has it."""
        event_id, attempts, due = row[:3]
        with self._backend.write() as sql:
            if not sql.run(
                "UPDATE desk_outbox SET attempts = attempts + 1, due = ?"
                " WHERE id = ? AND attempts = ? AND due = ?",
                *(self._now(_CLAIM_LASTS), event_id, attempts, due),
            ):
                return None
            event = _event(sql, row)
        error = _refusal(handler, event)
        with self._backend.write() as sql:
            if error is None:
                sql.run("DELETE FROM desk_outbox WHERE id = ?", event_id)
            else:
                next_due = self._now(BACKOFF[attempts]) if attempts < len(BACKOFF) else None
                sql.run(
                    "UPDATE desk_outbox SET due = ?, error = ? WHERE id = ? AND attempts = ?",
                    *(next_due, error, event_id, attempts + 1),
                )
        return error is None

    def _now(self, later: timedelta = timedelta(0)) -> int:
        return micros(self._clock.now() + later)


def _refusal(handler: Handler, event: Event) -> str | None:
    try:
        result = handler(event)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
    if inspect.iscoroutine(result):  # it has not run, and must not pass for a delivery
        result.close()
        raise SetupError("async_handler", "An event handler must be a plain function, not `async def`.")
    return None


def _event(sql: Sql, row: Row) -> Event:
    entry = entry_of(row[5:])
    # A ticket about an effect whose outcome is unknown has a key of its own.
    record = _outcome_of(sql, entry.id, entry.subject) or find_ticket(sql, entry.subject)
    return {
        "id": row[0],
        "type": entry.event,
        "timestamp": entry.at.isoformat(),
        "sequence": row[4],
        "subject": entry.subject,
        "data": view(record) if record else None,
        "detail": json.loads(entry.detail),
    }


def _waiting(row: Row) -> Waiting:
    event_id, attempts, due, error = row[:4]
    entry = entry_of(row[5:])
    when = None if due is None else moment(due) if due else entry.at
    return Waiting(event_id, entry.event, entry.subject, attempts, when, error)


def _outcome_of(sql: Sql, key: str, subject: str) -> Outcome | None:
    """The record as it stood just after the effect of this key."""
    rows = sql.rows("SELECT answer FROM desk_answers WHERE key = ? AND action <> ?", key, OWN_ACTION)
    answers = (read_answer(text, *get_args(Outcome)) for (text,) in rows)
    return next((one for one in answers if not isinstance(one, Refusal) and one.id == subject), None)
