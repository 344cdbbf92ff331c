"""What the staff's use cases need of a database: a unit of work for each change."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import date
from typing import Protocol

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order
from frontdesk.domain.reconciliation import Baseline
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Verdict
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket


class UnitOfWork(Protocol):
    """One transaction under a lock. It commits when its block ends, and an exception undoes all of it."""

    def find_return(self, return_id: str) -> Return | None: ...

    def find_ticket(self, ticket_id: str) -> Ticket | None: ...

    def history(self, order_id: str) -> tuple[Order, Sequence[tuple[Return, Baseline]]]:
        """The order as it was exported, and its returns, oldest first."""

    def find_amendment(self, amendment_id: str) -> Amendment | None: ...

    def amendments(self, order_id: str) -> Sequence[Amendment]:
        """Oldest first."""

    def save_amendment(self, changed: Amendment) -> None:
        """With what follows from its status: its payouts, and the stock that it holds."""

    def save_return(self, changed: Return) -> None: ...

    def save_ticket(self, changed: Ticket) -> None: ...

    def record(self, entry: Entry, changed: Return | Amendment | Ticket) -> None:
        """Add to the audit trail, and queue an event that carries the record as it is now."""


class OrderWork(UnitOfWork, Protocol):
    """A unit of work that can also open a return."""

    def find_order(self, order_id: str) -> Order | None:
        """As it stands, with its returns and amendments counted."""

    def open_return(self, verdict: Verdict, today: date) -> Return:
        """Under a new id."""


class StaffRecords(Protocol):
    def returns(self, status: str | None = None) -> Sequence[Return]:
        """Oldest first."""

    def overdue(self, today: date) -> Sequence[str]:
        """The ids of the authorised returns whose `send_by` is before that day, oldest first."""

    def for_return(self, return_id: str) -> AbstractContextManager[UnitOfWork]:
        """It holds the lock of the return's order, as every refund on that order does."""

    def for_order(self, order_id: str) -> AbstractContextManager[OrderWork]: ...

    def amendments(self, status: str | None = None) -> Sequence[Amendment]:
        """Oldest first."""

    def for_amendment(self, amendment_id: str) -> AbstractContextManager[UnitOfWork]:
        """It holds the lock of the amendment's order."""

    def for_ticket(self, ticket_id: str) -> AbstractContextManager[UnitOfWork]: ...
