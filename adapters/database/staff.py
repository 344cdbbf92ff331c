"""The staff's side. A change, its entry in the trail and its event are one transaction.

An action that has been taken already changes nothing, and gives the record as it stands.
Approving and receiving judge the order again under its lock, and cut the return or refuse it.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import get_args

from attrs import evolve

from frontdesk.adapters.database.effects import remember
from frontdesk.adapters.database.orders import history, returns_where
from frontdesk.adapters.database.refunds import find_return, lock_of, save_return
from frontdesk.adapters.database.sql import Backend, Sql, Table
from frontdesk.adapters.database.tickets import find_ticket
from frontdesk.adapters.database.trail import append, entries
from frontdesk.domain.bookings import Booking
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.orders import Order
from frontdesk.domain.reconciliation import baseline_when_paid, payable
from frontdesk.domain.return_life import UNPAID_ENDS, Return, Status
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import dumps, loads, to_json
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

RETURN_STATUSES = get_args(Status)
TICKET_STATUSES = ("open", "closed")
_LAST_TIME_ZONE = timedelta(hours=12)  # behind UTC

Step = Callable[[Return, Order], Return]


class Staff(Table):
    """`by` and `note` go to the trail, which is never erased."""

    def __init__(self, backend: Backend, clock: Clock) -> None:
        super().__init__(backend)
        self._clock = clock

    def returns(self, status: str | None = None) -> list[Return]:
        """Oldest first, as the other lists are."""
        _check_status(status, RETURN_STATUSES)
        with self._backend.read() as sql:
            found = returns_where(sql, "status = ?", status) if status else returns_where(sql, "TRUE")
        return [one for one in found if status in (None, one.status)]

    def tickets(self, status: str | None = None) -> list[Ticket]:
        _check_status(status, TICKET_STATUSES)
        where = {None: "TRUE", "open": "open_topic IS NOT NULL", "closed": "open_topic IS NULL"}[status]
        with self._backend.read() as sql:
            rows = sql.rows(f"SELECT body FROM desk_tickets WHERE {where} ORDER BY seq")
        return [loads(body, Ticket) for (body,) in rows]

    def bookings(self) -> list[Booking]:
        with self._backend.read() as sql:
            rows = sql.rows("SELECT body FROM desk_bookings ORDER BY seq")
        return [loads(body, Booking) for (body,) in rows]

    def show_return(self, return_id: str) -> Return:
        with self._backend.read() as sql:
            return _known_return(sql, return_id)

    def show_ticket(self, ticket_id: str) -> Ticket:
        with self._backend.read() as sql:
            return _known_ticket(sql, ticket_id)

    def trail(self, subject: str) -> list[Entry]:
        """All that has happened to a return, a ticket or a booking."""
        with self._backend.read() as sql:
            return entries(sql, "subject = ?", subject)

    def approve(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        now = self._clock.now()
        return self._take(return_id, [lambda one, _: one.approve(now.date())], now, by, note)

    def reject(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        return self._take(return_id, [lambda one, _: one.reject()], self._clock.now(), by, note)

    def receive(
        self,
        return_id: str,
        units: Mapping[str, int] | None = None,
        *,
        by: str | None = None,
        note: str | None = None,
    ) -> Return:
        """Refund what came: all of it, or `units` of each line named. The rest is freed."""
        steps: list[Step] = [lambda one, order: one.receive(order, units), lambda one, _: one.pay()]
        return self._take(return_id, steps, self._clock.now(), by, note)

    def lapse(self, now: datetime | None = None) -> list[Return]:
        """End the returns whose last day to send is over in every time zone."""
        now = now or self._clock.now()
        today: date = (now.astimezone(UTC) - _LAST_TIME_ZONE).date()
        overdue = [one.id for one in self.returns("authorised") if one.is_overdue(today)]
        after = (self._take(one, [lambda one, _: one.lapse(today)], now, None, None) for one in overdue)
        return [one for one in after if one.status == "lapsed"]  # the others were received meanwhile

    def close(self, ticket_id: str, *, by: str | None = None, note: str | None = None) -> Ticket:
        with self._backend.write(f"ticket {ticket_id}") as sql:
            ticket = _known_ticket(sql, ticket_id)
            closed = evolve(ticket, status="closed")
            if closed != ticket:
                sql.run(
                    "UPDATE desk_tickets SET open_topic = NULL, body = ? WHERE id = ?",
                    dumps(closed),
                    ticket_id,
                )
                _record(sql, closed, self._clock.now(), {"was": ticket.status, "by": by, "note": note})
            return closed

    def _take(
        self, return_id: str, steps: Sequence[Step], now: datetime, by: str | None, note: str | None
    ) -> Return:
        with self._backend.write(lock_of(self._backend, return_id)) as sql:
            before = _known_return(sql, return_id)
            exported, returns = history(sql, before.verdict.order)
            for step in steps:
                after = step(before, exported)
                if after != before:
                    if after.status not in UNPAID_ENDS:  # a step towards payment
                        after = payable(after, exported, returns)
                    if after.status == "refunded":
                        baseline = dumps(baseline_when_paid(after, exported, returns))
                        sql.run("UPDATE desk_returns SET baseline = ? WHERE id = ?", baseline, after.id)
                    save_return(sql, after)
                    was, before = before.status, _known_return(sql, return_id)  # `unmatched` may change too
                    _record(sql, before, now, {"was": was, "by": by, "note": note})
            return before


def _record(sql: Sql, changed: Return | Ticket, at: datetime, detail: dict[str, object]) -> None:
    """No record reaches a status twice, so the two make a stable id."""
    key, kind = f"{changed.id}:{changed.status}", "ticket"
    if isinstance(changed, Return):
        kind = "refund"
        detail |= {"amount": str(changed.amount.amount), "units": changed.units}
        if changed.cuts:
            detail["cuts"] = changed.cuts
    remember(sql, key, "staff", changed)
    append(sql, Entry(key, at, f"{kind}.{changed.status}", changed.id, to_json(detail)))


def _known_return(sql: Sql, return_id: str) -> Return:
    if found := find_return(sql, return_id):
        return found
    raise RuleError("unknown_return", f"There is no return {return_id}.")


def _known_ticket(sql: Sql, ticket_id: str) -> Ticket:
    if found := find_ticket(sql, ticket_id):
        return found
    raise RuleError("unknown_ticket", f"There is no ticket {ticket_id}.")


def _check_status(status: str | None, known: Sequence[str]) -> None:
    message = f"{status!r} is not a status. There are: {', '.join(known)}."
    require(status is None or status in known, "unknown_status", message)
