"""`db.staff`: the staff's use cases on this database, and the lists that staff read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import get_args

from frontdesk.adapters.database.amendment_rows import (
    amendments_of,
    amendments_where,
    find_amendment,
    lock_of_amendment,
    save_amendment,
)
from frontdesk.adapters.database.effects import remember
from frontdesk.adapters.database.orders import history, returns_where, standing
from frontdesk.adapters.database.payouts import PayoutRecord, payouts
from frontdesk.adapters.database.refunds import find_return, lock_of, open_return, save_return
from frontdesk.adapters.database.sql import Backend, Sql, Table
from frontdesk.adapters.database.tickets import find_ticket
from frontdesk.adapters.database.trail import append, entries
from frontdesk.domain.amendments import Amendment, Status as AmendmentStatus
from frontdesk.domain.bookings import Booking
from frontdesk.domain.errors import require
from frontdesk.domain.orders import Order, order_key
from frontdesk.domain.reconciliation import Baseline
from frontdesk.domain.return_life import Return, Status
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows.staff import StaffActions, known_amendment, known_return, known_ticket
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.staff import OrderWork, UnitOfWork
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

RETURN_STATUSES = get_args(Status)
AMENDMENT_STATUSES = get_args(AmendmentStatus)
TICKET_STATUSES = ("open", "closed")
_BATCH = 500


class SqlUnitOfWork:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def find_return(self, return_id: str) -> Return | None:
        return find_return(self._sql, return_id)

    def find_ticket(self, ticket_id: str) -> Ticket | None:
        return find_ticket(self._sql, ticket_id)

    def history(self, order_id: str) -> tuple[Order, Sequence[tuple[Return, Baseline]]]:
        return history(self._sql, order_id)

    def find_amendment(self, amendment_id: str) -> Amendment | None:
        return find_amendment(self._sql, amendment_id)

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        return amendments_of(self._sql, order_id)

    def save_amendment(self, changed: Amendment) -> None:
        save_amendment(self._sql, changed)

    def save_return(self, changed: Return) -> None:
        save_return(self._sql, changed)

    def save_ticket(self, changed: Ticket) -> None:
        topic = "open_topic" if changed.status == "open" else "NULL"  # closing frees the topic
        self._sql.run(
            f"UPDATE desk_tickets SET open_topic = {topic}, body = ? WHERE id = ?", dumps(changed), changed.id
        )

    def record(self, entry: Entry, changed: Return | Amendment | Ticket) -> None:
        remember(self._sql, entry.id, "staff", changed)
        append(self._sql, entry)


class SqlOrderWork(SqlUnitOfWork):
    def __init__(self, sql: Sql, ids: Identifiers) -> None:
        super().__init__(sql)
        self._ids = ids

    def find_order(self, order_id: str) -> Order | None:
        found = standing(self._sql, order_id)
        return found.order if found else None

    def open_return(self, verdict: Verdict, today: date) -> Return:
        found = standing(self._sql, verdict.order)
        assert found is not None  # it was judged under the same lock
        return open_return(self._sql, self._ids, verdict, today, found.baseline)


class SqlStaffRecords(Table):
    def __init__(self, backend: Backend, ids: Identifiers) -> None:
        super().__init__(backend)
        self._ids = ids

    @contextmanager
    def for_order(self, order_id: str) -> Iterator[OrderWork]:
        with self._backend.write(f"order {order_key(order_id)}") as sql:
            yield SqlOrderWork(sql, self._ids)

    def returns(self, status: str | None = None) -> list[Return]:
        with self._backend.read() as sql:
            found = returns_where(sql, "status = ?", status) if status else returns_where(sql, "TRUE")
        return [one for one in found if status in (None, one.status)]

    def overdue(self, today: date) -> list[str]:
        """In batches, and without their orders, so that a long list keeps no conversation waiting."""
        found, after = [], 0
        while True:
            with self._backend.read() as sql:
                rows = sql.rows(
                    "SELECT seq, id, body FROM desk_returns WHERE status = 'authorised' AND seq > ?"
                    " ORDER BY seq LIMIT ?",
                    *(after, _BATCH),
                )
            last_days = ((return_id, json.loads(body).get("send_by")) for _, return_id, body in rows)
            found += [return_id for return_id, day in last_days if day and date.fromisoformat(day) < today]
            if len(rows) < _BATCH:
                return found
            after = rows[-1][0]

    @contextmanager
    def for_return(self, return_id: str) -> Iterator[UnitOfWork]:
        with self._backend.write(lock_of(self._backend, return_id)) as sql:
            yield SqlUnitOfWork(sql)

    def amendments(self, status: str | None = None) -> list[Amendment]:
        with self._backend.read() as sql:
            return amendments_where(sql, "status = ?", status) if status else amendments_where(sql, "TRUE")

    @contextmanager
    def for_amendment(self, amendment_id: str) -> Iterator[UnitOfWork]:
        with self._backend.write(lock_of_amendment(self._backend, amendment_id)) as sql:
            yield SqlUnitOfWork(sql)

    @contextmanager
    def for_ticket(self, ticket_id: str) -> Iterator[UnitOfWork]:
        with self._backend.write(f"ticket {ticket_id}") as sql:
            yield SqlUnitOfWork(sql)


class Staff(StaffActions):
    def __init__(self, backend: Backend, clock: Clock, ids: Identifiers) -> None:
        super().__init__(SqlStaffRecords(backend, ids), clock)
        self._backend = backend
        self.blocking = backend.blocking

    def returns(self, status: str | None = None) -> list[Return]:
        """Oldest first, as the other lists are."""
        _check_status(status, RETURN_STATUSES)
        return list(self._records.returns(status))

    def amendments(self, status: str | None = None) -> list[Amendment]:
        _check_status(status, AMENDMENT_STATUSES)
        return list(self._records.amendments(status))

    def payouts(self) -> list[PayoutRecord]:
        """All the money that has been ordered back to a charge."""
        with self._backend.read() as sql:
            return payouts(sql)

    def show_amendment(self, amendment_id: str) -> Amendment:
        with self._backend.read() as sql:
            return known_amendment(SqlUnitOfWork(sql), amendment_id)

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
            return known_return(SqlUnitOfWork(sql), return_id)

    def show_ticket(self, ticket_id: str) -> Ticket:
        with self._backend.read() as sql:
            return known_ticket(SqlUnitOfWork(sql), ticket_id)

    def trail(self, subject: str) -> list[Entry]:
        """All that has happened to a return, an amendment, a ticket or a booking."""
        with self._backend.read() as sql:
            return entries(sql, "subject = ?", subject)


def _check_status(status: str | None, known: Sequence[str]) -> None:
    message = f"{status!r} is not a status. There are: {', '.join(known)}."
    require(status is None or status in known, "unknown_status", message)
