"""`db.payments`: the payouts' use cases on this database, their lists, and sending those that are due."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from threading import Lock, Thread
from typing import get_args

from attrs import evolve

from frontdesk.adapters.database.bills import SqlBills
from frontdesk.adapters.database.effects import Effects
from frontdesk.adapters.database.facts import set_fact
from frontdesk.adapters.database.payouts import GATEWAY, RECORDS, gateway, held_up, payouts
from frontdesk.adapters.database.records import SqlUnitOfWork, find, order_lock
from frontdesk.adapters.database.shop_writes import ShopWrites
from frontdesk.adapters.database.sql import Backend, Sql, Value, micros, moment
from frontdesk.adapters.database.staff import check_status
from frontdesk.adapters.database.tickets import find_ticket
from frontdesk.adapters.database.trail import append
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord, Status
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.flows.payout_actions import PaymentActions
from frontdesk.ports.billing import Billing
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.codec import dumps, loads, to_json
from frontdesk.ports.errors import SetupError, check_port
from frontdesk.ports.payment_gateway import CreditingPayments, Payments, RecordingPayments, name_of
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter

log = logging.getLogger("frontdesk")
PAYMENT_STATUSES = get_args(Status)
LONGEST_PAGE = 1000


class _Work:
    def __init__(self, sql: Sql, payout_id: str, ids: Identifiers) -> None:
        self._sql, self._records = sql, SqlUnitOfWork(sql, ids)
        self.payout = _known(sql, payout_id)
        due = sql.value("SELECT due FROM desk_payouts WHERE id = ?", self.payout.id)
        self.due = None if due is None else moment(due)

    def has_gateway(self) -> bool:
        return gateway(self._sql) is not None

    def order(self) -> Order:
        return self._records.order(self.payout.order)

    def exported(self) -> Order:
        key = order_key(self.payout.order)
        return loads(self._sql.value("SELECT body FROM desk_orders WHERE order_key = ?", key), Order)

    def payouts(self) -> Sequence[PayoutRecord]:
        return payouts(self._sql, "order_key = ?", order_key(self.payout.order))

    def subject(self) -> Return | Amendment:
        subject = self.payout.subject
        return find(self._sql, Amendment, subject) or self._records.known(Return, subject)

    def save(self, changed: PayoutRecord, due: datetime | None) -> None:
        self._sql.run(
            "UPDATE desk_payouts SET status = ?, due = ?, body = ? WHERE id = ?",
            *(changed.status, None if due is None else micros(due), dumps(changed), changed.id),
        )

    def record(self, entry: Entry) -> None:
        self._records.record(entry, self.subject())

    def open_ticket(self, matter: Matter, at: datetime) -> str:
        return self._records.open_ticket(matter, at, {"payment": self.payout.id})

    def close_ticket(self, ticket_id: str, at: datetime) -> None:
        if (ticket := find_ticket(self._sql, ticket_id)) and ticket.status == "open":
            self._records.save(evolve(ticket, status="closed"))
            detail = to_json({"was": "open", "payment": self.payout.id})
            append(self._sql, Entry(f"{ticket_id}:closed", at, "ticket.closed", ticket_id, detail))


class _Store(Effects):
    @contextmanager
    def for_payout(self, payout_id: str) -> Iterator[_Work]:
        with self._backend.read() as sql:
            order = _known(sql, payout_id).order
        with self._backend.write(order_lock(order)) as sql:
            yield _Work(sql, payout_id, self._ids)


class SqlPayments(PaymentActions):
    def __init__(self, backend: Backend, ids: Identifiers, clock: Clock) -> None:
        super().__init__(_Store(backend, ids), clock)
        self._backend = backend
        self.blocking = backend.blocking
        self.port: Payments | None = None
        self.writes = ShopWrites(backend, ids, clock)
        self.bills = SqlBills(backend, ids, clock)
        self._seconds = 3.0
        self._is_waking = Lock()

    def connect(self, port: Payments, *, seconds: float = 3) -> None:
        """From now on every new payout goes through a port, whichever process orders it.

        A turn waits that many `seconds` for the gateway, and then says that the payment is pending.
        """
        if not all(callable(getattr(port, name, None)) for name in ("send", "look_up")):
            message = f"A {type(port).__name__} is not a Payments port: it needs `send` and `look_up`."
            raise SetupError("bad_payments", message)
        with self._backend.write() as sql:
            set_fact(sql, GATEWAY, name_of(port))
            set_fact(sql, RECORDS, "yes" if isinstance(port, RecordingPayments) else None)
        self.port, self._seconds, self.blocking = port, seconds, True
        if self.bills.port is None and isinstance(port, Billing):
            self.bill_with(port)

    def bill_with(self, port: Billing) -> None:
        """Take swaps' differences through this port, in place of the gateway's own bills."""
        check_port(port, Billing)
        self.bills.port, self.blocking = port, True

    def disconnect(self) -> None:
        """New payouts are the host's to pay again. Those that are pending stay so, until it reports them."""
        with self._backend.write() as sql:
            set_fact(sql, GATEWAY, None)
            set_fact(sql, RECORDS, None)
        self.port = None
        self.bills.abandon()

    @property
    def issues_credit(self) -> bool:
        return self.port is None or isinstance(self.port, CreditingPayments)

    @property
    def sends_bills(self) -> bool:
        return self.bills.port is not None

    def gateway(self) -> str | None:
        """The name of the port that this database pays through, if it has one."""
        with self._backend.read() as sql:
            return gateway(sql)

    def show(self, payout_id: str) -> PayoutRecord:
        with self._backend.read() as sql:
            return _known(sql, payout_id)

    def of_order(self, order_id: str) -> Sequence[PayoutRecord]:
        return self._where("order_key = ?", order_key(order_id))

    def page(
        self, status: str | None = None, *, after: str | None = None, limit: int = 100
    ) -> Sequence[PayoutRecord]:
        """Oldest first. `after` is the id of the last one of the page before."""
        check_status(status, PAYMENT_STATUSES)
        require(1 <= limit <= LONGEST_PAGE, "bad_limit", f"A page has 1 to {LONGEST_PAGE:,} payments.")
        with self._backend.read() as sql:
            last = after and sql.value("SELECT seq FROM desk_payouts WHERE id = ?", _known(sql, after).id)
            if status is None:
                return payouts(sql, "seq > ?", last or 0, limit=limit)
            return payouts(sql, "status = ? AND seq > ?", status, last or 0, limit=limit)

    def held_up(self, *orders: str) -> dict[str, str]:
        with self._backend.read() as sql:
            return held_up(sql, *orders)

    def count(self, status: str) -> int:
        with self._backend.read() as sql:
            return int(sql.value("SELECT COUNT(*) FROM desk_payouts WHERE status = ?", status))

    def send(self, *, all_pending: bool = False) -> Counter[str]:
        """Send the payouts that are due, then look up the paid ones that are. Counts them by new status."""
        port, now = self._connected(), micros(self._clock.now())
        self.bills.attend_due()  # first, since an overpayment is a payout
        self.writes.send(port, if_due=not all_pending)
        pending = self._where("status = 'pending' AND (due <= ? OR 1 = ?)", now, int(all_pending))
        asked = (
            self._ask(port, payout.id, if_due=not (all_pending and payout.status == "pending"))
            for payout in (*pending, *self._where("status = 'paid' AND due <= ?", now))
        )
        return Counter(payout.status for payout in asked if payout)

    def refresh(self, key: str) -> None:
        """Ask the gateway about the payment of this key, as its webhook suggests. Another key is ignored."""
        port = self._connected()
        if order := self.bills.order_of(subject := key.rpartition("/")[0]):
            self.hasten(order, subject)
        for payout in self._where("id = ? AND status IN ('pending', 'paid')", key.rpartition("/")[0]):
            if payout.by_gateway:
                due_now = "UPDATE desk_payouts SET due = 0 WHERE id = ? AND status = ?"
                with self._backend.write() as sql:  # so that it is asked again if this process dies
                    sql.run(due_now, payout.id, payout.status)
                self._briefly(lambda: self._ask(port, key.rpartition("/")[0], if_due=False))

    def hasten(self, order_id: str, subject: str | None = None) -> None:
        def ask() -> None:
            self.bills.attend_order(order_id, subject)
            self.writes.send(self.port, order_id, if_due=False)
            for payout in self._where("order_key = ? AND due IS NOT NULL", order_key(order_id)):
                if self.port is not None and subject in (None, payout.subject):
                    self._ask(self.port, payout.id, if_due=False)

        if self.port is not None or self.sends_bills:
            self._briefly(ask)

    def wake(self) -> None:
        def send() -> None:
            try:
                self.bills.attend_due() if self.port is None else self.send()
            finally:
                self._is_waking.release()

        if (self.port is not None or self.sends_bills) and self._is_waking.acquire(blocking=False):
            self._briefly(send)

    def _briefly(self, work: Callable[[], object]) -> None:
        """Wait until the deadline, and leave the work running. Cut off, its payout falls due again."""

        def logged() -> None:
            try:
                work()
            except Exception:
                log.exception("The waiting payments could not be read or saved.")

        thread = Thread(target=logged, name="frontdesk-payments", daemon=True)
        thread.start()
        thread.join(self._seconds)

    def _connected(self) -> Payments:
        if self.port is None:
            raise SetupError("no_payments", "There is no payments port. Name one with --payments.")
        return self.port

    def _where(self, where: str, *values: Value) -> Sequence[PayoutRecord]:
        with self._backend.read() as sql:
            return payouts(sql, where, *values)


def _known(sql: Sql, payout_id: str) -> PayoutRecord:
    """The id of a return or an amendment will do, where it has only one payout."""
    found = payouts(sql, "id IN (?, ?, ?)", payout_id, f"{payout_id}/1", f"{payout_id}/2")
    if len(found) == 1:
        return found[0]
    if found:
        raise RuleError("several_payments", f"{payout_id} has several payments. Name one, as {found[0].id}.")
    raise RuleError("unknown_payment", f"There is no payment {payout_id[:80]}.")
