"""`db.staff`: the staff's use cases on this database, and the lists that staff read."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date

from frontdesk.adapters.database.payouts import gateway, payouts
from frontdesk.adapters.database.records import STATUSES, TABLES, SqlUnitOfWork, lock_of, order_lock, select
from frontdesk.adapters.database.sql import Backend, Table
from frontdesk.adapters.database.trail import entries, in_order
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.bookings import Booking
from frontdesk.domain.errors import require
from frontdesk.domain.life import DEADLINES
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.flows.staff import StaffActions
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.codec import loads
from frontdesk.ports.staff import Kind, UnitOfWork
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

RETURN_STATUSES = STATUSES[Return]
_BATCH = 500


class SqlStaffRecords(Table):
    def __init__(self, backend: Backend, ids: Identifiers) -> None:
        super().__init__(backend)
        self._ids = ids

    def has_gateway(self) -> bool:
        with self._backend.read() as sql:
            return gateway(sql) is not None

    def overdue(self, kind: type[Return | Amendment], today: date) -> list[str]:
        """In batches, and without their orders, so that a long list keeps no conversation waiting."""
        batch = f"SELECT seq, id, body FROM {TABLES[kind]} WHERE status = ? AND seq > ? ORDER BY seq LIMIT ?"
        found = []
        for status, (field, _) in DEADLINES.items():
            after = 0
            while True:
                with self._backend.read() as sql:
                    rows = sql.rows(batch, status, after, _BATCH)
                last_days = ((record_id, json.loads(body).get(field)) for _, record_id, body in rows)
                found += [
                    record_id for record_id, day in last_days if day and date.fromisoformat(day) < today
                ]
                if len(rows) < _BATCH:
                    break
                after = rows[-1][0]
        return found

    def for_order(self, order_id: str) -> AbstractContextManager[UnitOfWork]:
        return self._holding(order_lock(order_id))

    def for_record(self, kind: type[Kind], record_id: str) -> AbstractContextManager[UnitOfWork]:
        return self._holding(lock_of(self._backend, kind, record_id))

    @contextmanager
    def _holding(self, lock: str) -> Iterator[UnitOfWork]:
        with self._backend.write(lock) as sql:
            yield SqlUnitOfWork(sql, self._ids)


class Staff(StaffActions):
    def __init__(self, backend: Backend, clock: Clock, ids: Identifiers) -> None:
        super().__init__(SqlStaffRecords(backend, ids), clock)
        self._backend, self._ids = backend, ids
        self.blocking = backend.blocking

    def returns(self, status: str | None = None) -> list[Return]:
        """Oldest first, as the other lists are."""
        return self._list(Return, status)

    def amendments(self, status: str | None = None) -> list[Amendment]:
        return self._list(Amendment, status)

    def tickets(self, status: str | None = None) -> list[Ticket]:
        return self._list(Ticket, status)

    def payouts(self) -> list[PayoutRecord]:
        """All the money that has been ordered back to a charge."""
        with self._backend.read() as sql:
            return payouts(sql)

    def bookings(self) -> list[Booking]:
        with self._backend.read() as sql:
            rows = sql.rows("SELECT body FROM desk_bookings ORDER BY seq")
        return [loads(body, Booking) for (body,) in rows]

    def show_return(self, return_id: str) -> Return:
        return self._show(Return, return_id)

    def show_amendment(self, amendment_id: str) -> Amendment:
        return self._show(Amendment, amendment_id)

    def show_ticket(self, ticket_id: str) -> Ticket:
        return self._show(Ticket, ticket_id)

    def trail(self, subject: str) -> list[Entry]:
        """All that has happened to a return, an amendment, a ticket or a booking."""
        with self._backend.read() as sql:
            return in_order(entries(sql, "subject = ?", subject))

    def _list(self, kind: type[Kind], status: str | None) -> list[Kind]:
        check_status(status, STATUSES[kind])
        column = "CASE WHEN open_topic IS NULL THEN 'closed' ELSE 'open' END" if kind is Ticket else "status"
        with self._backend.read() as sql:
            found = select(sql, kind, f"{column} = ?", status) if status else select(sql, kind, "TRUE")
        return [record for record in found if status in (None, record.status)]

    def _show(self, kind: type[Kind], record_id: str) -> Kind:
        with self._backend.read() as sql:
            return SqlUnitOfWork(sql, self._ids).known(kind, record_id)


def check_status(status: str | None, known: Sequence[str]) -> None:
    message = f"{status!r} is not a status. There are: {', '.join(known)}."
    require(status is None or status in known, "unknown_status", message)
