"""Telling the host of each entry in the trail, at least once.

A deliverer claims an event by counting the attempt and putting its next one off. If it dies, the event falls
due again. No transaction is open while the host is being called. A host that asks for a pause gets it
from every deliverer, since the pause is kept in the database. The queue's table is `desk_outbox`.
"""

import inspect
import json
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any, get_args

from attrs import frozen

from frontdesk.adapters.database.effects import OWN_ACTION, read_answer
from frontdesk.adapters.database.facts import fact, set_fact
from frontdesk.adapters.database.payouts import payouts
from frontdesk.adapters.database.sql import Backend, Row, Sql, Table, micros, moment
from frontdesk.adapters.database.tickets import find_ticket
from frontdesk.adapters.database.trail import COLUMNS, entry_of
from frontdesk.adapters.database.views import Outcome, View, view
from frontdesk.domain.errors import FrontdeskError, require
from frontdesk.domain.money import Money
from frontdesk.domain.words import order_key
from frontdesk.ports.clock import Clock
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError
from frontdesk.ports.store import Entry

Event = dict[str, Any]  # in JSON's own types
Handler = Callable[[Event], object]

# The wait after each failure. After one failure more, the event is set aside until it is retried by hand.
BACKOFF = tuple(timedelta(seconds=wait) for wait in (5, 60, 300, 1800, 7200, 18_000, 36_000, 86_400, 86_400))
_CLAIM_LASTS = timedelta(minutes=2)
_LONGEST_ERROR = 300
_LONGEST_PAUSE = timedelta(days=1)
_JITTER = 0.2  # the largest part of a wait that is taken off it
_PAUSE, _GONE = "events_paused", "gone"  # a fact, which holds the end of the pause or else this word
_WAITING = (
    f"SELECT o.id, o.attempts, o.due, o.error, t.seq, {COLUMNS} FROM {{}} o"
    " JOIN desk_trail t ON t.id = o.entry"
)
# Both read a short run of one index, however many events are waiting.
_NEW = _WAITING.format("(SELECT * FROM desk_outbox WHERE due = 0 ORDER BY due, seq LIMIT ?)")
_AGAIN = _WAITING.format("(SELECT * FROM desk_outbox WHERE due > 0 AND due <= ? ORDER BY due, seq LIMIT ?)")


class HostError(FrontdeskError):
    """A failure of a host on the network. With the code "gone", nothing is sent until a retry by hand."""

    retry_after: timedelta | None = None  # how long the host asks to be sent nothing


@frozen
class Waiting:
    """An event that the host has not taken yet."""

    id: str
    type: str
    subject: str
    attempts: int
    due: datetime | None  # None when it has been set aside
    error: str | None
    since: datetime


@frozen
class Backlog:
    """All the events that the host has not taken yet, and what holds them back."""

    waiting: int
    oldest_seconds: int | None  # the age of the oldest
    paused_until: datetime | None  # as the host asked with Retry-After
    gone: bool  # the host answered 410


@frozen
class Delivery:
    delivered: int = 0
    failed: int = 0


class EventQueue(Table):
    def __init__(self, backend: Backend, clock: Clock) -> None:
        super().__init__(backend)
        self._clock = clock

    def deliver(self, handler: Handler, *, limit: int = 100) -> Delivery:
        """Give the handler the events that are due, oldest first. It refuses one by raising an exception."""
        limit = max(limit, 0)
        with self._backend.read() as sql:
            if any(self._pause(sql)):
                return Delivery()
            rows = [*sql.rows(_NEW, limit), *sql.rows(_AGAIN, self._now(), limit)]
        due = sorted(rows, key=lambda row: row[4])[:limit]
        results = [self._attempt(row, handler) for row in due]
        return Delivery(results.count(True), results.count(False))

    def list(self, *, failing: bool = False) -> Sequence[Waiting]:
        where = "o.error IS NOT NULL" if failing else "TRUE"
        with self._backend.read() as sql:
            rows = sql.rows(f"{_WAITING.format('desk_outbox')} WHERE {where} ORDER BY t.seq")
        return [_waiting(row) for row in rows]

    def _backlog(self) -> Backlog:
        with self._backend.read() as sql:
            ((count, oldest),) = sql.rows(
                "SELECT COUNT(*), MIN(t.at) FROM desk_outbox o JOIN desk_trail t ON t.id = o.entry"
            )
            age = None if oldest is None else max(self._now() - oldest, 0) // 1_000_000
            return Backlog(count, age, *self._pause(sql))

    def retry(self, event_id: str | None = None) -> int:
        """Make one event due now, or all that have failed, with a fresh round of attempts. Ends a pause."""
        again = "UPDATE desk_outbox SET attempts = 0, due = 0 WHERE"
        with self._backend.write() as sql:
            if event_id is None:
                found = sql.run(f"{again} error IS NOT NULL")
            else:
                found = sql.run(f"{again} id = ?", event_id)
                require(found, "unknown_event", f"No event {event_id} is waiting.")
            set_fact(sql, _PAUSE, None)
        return found

    def _attempt(self, row: Row, handler: Handler) -> bool | None:
        """None if another deliverer has it, or the host has asked for a pause."""
        event_id, attempts, due = row[:3]
        with self._backend.write() as sql:
            if any(self._pause(sql)) or not sql.run(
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
                wait = _wait(event_id, attempts, error)
                why = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
                sql.run(
                    "UPDATE desk_outbox SET due = ?, error = ? WHERE id = ? AND attempts = ?",
                    *(None if wait is None else self._now(wait), why, event_id, attempts + 1),
                )
        if isinstance(error, HostError):
            self._heed(error)
        return error is None

    def _heed(self, error: HostError) -> None:
        """A pause is only ever made longer, since several deliverers may each be told of one."""
        if error.code == _GONE or error.retry_after:
            with self._backend.write(_PAUSE) as sql:
                until, gone = self._pause(sql)
                asked = self._now(min(error.retry_after or timedelta(0), _LONGEST_PAUSE))
                ends = max(asked, micros(until) if until else 0)
                set_fact(sql, _PAUSE, _GONE if gone or error.code == _GONE else str(ends))

    def _pause(self, sql: Sql) -> tuple[datetime | None, bool]:
        """When the pause ends, if there is one, and whether the host is gone."""
        kept = fact(sql, _PAUSE) or "0"
        if kept == _GONE:
            return None, True
        return moment(int(kept)) if int(kept) > self._now() else None, False

    def _now(self, later: timedelta = timedelta(0)) -> int:
        return micros(self._clock.now() + later)


def _wait(event_id: str, attempts: int, error: Exception) -> timedelta | None:
    """Events that a host failed together are spread out, so that they do not all come back at once."""
    if attempts >= len(BACKOFF):
        return None
    jitter = Random(f"{event_id} {attempts}").uniform(0, _JITTER) if isinstance(error, HostError) else 0
    return BACKOFF[attempts] * (1 - jitter)


def _refusal(handler: Handler, event: Event) -> Exception | None:
    try:
        result = handler(event)
    except Exception as error:
        return error
    if inspect.iscoroutine(result):  # it has not run, and must not pass for a delivery
        result.close()
        raise SetupError("async_handler", "An event handler must be a plain function, not `async def`.")
    return None


def _event(sql: Sql, row: Row) -> Event:
    entry = entry_of(row[5:])
    # A ticket about an effect whose outcome is unknown has a key of its own.
    record = _outcome_of(sql, entry.id, entry.subject) or find_ticket(sql, entry.subject)
    data, kind = view(record) if record else None, entry.event
    if data and data.get("to") == "credit":
        data, kind = data | _as_credit(sql, entry, data), f"credit.{kind.partition('.')[2]}"
    elif data and data.get("payouts"):
        data |= _by_payer(sql, entry, data)
    return {
        "id": row[0],
        "type": kind,
        "timestamp": entry.at.isoformat(),
        "sequence": row[4],
        "subject": entry.subject,
        "data": data,
        "detail": json.loads(entry.detail),
    }


def _by_payer(sql: Sql, entry: Entry, data: View) -> View:
    """Leave in an event only the money that it orders the host to pay, since a payer may be left running.

    This is judged at delivery, so it holds for an event that has waited. A retry is ordered by its own event.
    The amount is zero and not null, which a gateway would take for the whole charge.
    """
    taken = _not_the_hosts(sql, entry, data)
    hosts: list[View] = []
    desks: list[View] = []
    for number, payout in enumerate(data["payouts"], 1):
        (desks if f"{entry.subject}/{number}" in taken else hosts).append(payout)
    if not desks:
        return {}

    def total(parts: Sequence[View]) -> str:
        currency = data["currency"]
        return str(Money.sum((Money.of(part["amount"], currency) for part in parts), currency).amount)

    name = "amount" if "amount" in data else "refund"  # a return's, or an amendment's
    return {"payouts": hosts, name: total(hosts), "desk_payouts": desks, f"desk_{name}": total(desks)}


def _as_credit(sql: Sql, entry: Entry, data: View) -> View:
    """A payer that knows nothing of store credit must find no money in its event, nor a known type."""
    nothing = str(Money(0, data["currency"]).amount)
    if f"{entry.subject}/1" in _not_the_hosts(sql, entry, data):
        return {"amount": nothing, "credit": nothing, "desk_credit": data["amount"]}
    return {"amount": nothing, "credit": data["amount"]}


def _not_the_hosts(sql: Sql, entry: Entry, data: View) -> set[str]:
    return {
        payout.id
        for payout in payouts(sql, "order_key = ?", order_key(data["order"]))
        if payout.by_gateway or (payout.attempt > 1 and entry.id != f"{payout.id}:{payout.attempt}:retried")
    }


def _waiting(row: Row) -> Waiting:
    event_id, attempts, due, error = row[:4]
    entry = entry_of(row[5:])
    when = None if due is None else moment(due) if due else entry.at
    return Waiting(event_id, entry.event, entry.subject, attempts, when, error, entry.at)


def _outcome_of(sql: Sql, key: str, subject: str) -> Outcome | None:
    """The record as it stood just after the effect of this key."""
    rows = sql.rows("SELECT answer FROM desk_answers WHERE key = ? AND action <> ?", key, OWN_ACTION)
    answers = (read_answer(text, *get_args(Outcome)) for (text,) in rows)
    return next((made for made in answers if not isinstance(made, Refusal) and made.id == subject), None)
