"""What the staff's use cases need of a database: a unit of work for each change."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from typing import NamedTuple, Protocol, TypeVar

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.reconciliation import Baseline
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter, Ticket

Kind = TypeVar("Kind", bound=Return | Amendment | Ticket)


class History(NamedTuple):
    """An order as it was exported, and what the desk has done with it, oldest first."""

    exported: Order
    returns: Sequence[tuple[Return, Baseline]]
    amendments: Sequence[Amendment]


class UnitOfWork(Protocol):
    """One transaction under a lock. It commits when its block ends, and an exception undoes all of it."""

    def known(self, kind: type[Kind], record_id: str) -> Kind:
        """Raises `unknown_return`, `unknown_amendment` or `unknown_ticket`."""

    def order(self, order_id: str) -> Order:
        """As it stands, with its returns and amendments counted. Raises `unknown_order`."""

    def history(self, order_id: str) -> History: ...

    def open_return(self, verdict: Verdict, today: date) -> Return:
        """Under a new id."""

    def save(self, changed: Return | Amendment | Ticket) -> None:
        """With what follows from its status: its payouts, and the stock that it holds."""

    def record(self, entry: Entry, changed: Return | Amendment | Ticket) -> None:
        """Add to the audit trail, and queue an event that carries the record as it is now."""

    def payout(self, payout_id: str) -> PayoutRecord: ...

    def open_ticket(self, matter: Matter, at: datetime, detail: Mapping[str, str]) -> str:
        """The id of the open ticket of this topic, else of a new one. `detail` is for the trail."""


class StaffRecords(Protocol):
    def has_gateway(self) -> bool:
        """Whether payouts go through a payments port."""

    def overdue(self, kind: type[Return | Amendment], today: date) -> Sequence[str]:
        """The ids of those whose last day, as `DEADLINES` names it, is before that day."""

    def for_order(self, order_id: str) -> AbstractContextManager[UnitOfWork]:
        """It holds the order's lock, as every refund on that order does."""

    def for_record(self, kind: type[Kind], record_id: str) -> AbstractContextManager[UnitOfWork]:
        """It holds the lock of a ticket, or of the order of a return or an amendment."""
