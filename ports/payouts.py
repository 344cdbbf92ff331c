"""What the desk and the staff's use cases need of the database that keeps the payouts."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Protocol

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter


class Payouts(Protocol):
    """The support desk's view. The two that send wait a few seconds at most, and never raise."""

    @property
    def issues_credit(self) -> bool:
        """Whether somebody would issue store credit: the gateway or, with none, the host."""

    @property
    def sends_bills(self) -> bool:
        """Whether a swap's difference can be paid through a gateway."""

    def of_order(self, order_id: str) -> Sequence[PayoutRecord]:
        """Oldest first."""

    def hasten(self, order_id: str, subject: str | None = None) -> None:
        """Send or look up the order's bills and payouts now, or only those of one return or amendment."""

    def wake(self) -> None:
        """Start on whatever is due."""


class PayoutWork(Protocol):
    """One transaction on one payout, under the lock of its order."""

    payout: PayoutRecord
    due: datetime | None  # when the gateway is next to be asked

    def has_gateway(self) -> bool:
        """Whether new payouts go through a payments port, in this process or in another."""

    def order(self) -> Order:
        """As it stands, with this payout counted."""

    def exported(self) -> Order:
        """As the shop gave it."""

    def payouts(self) -> Sequence[PayoutRecord]:
        """All those of the order."""

    def subject(self) -> Return | Amendment: ...

    def save(self, changed: PayoutRecord, due: datetime | None) -> None: ...

    def record(self, entry: Entry) -> None:
        """Add to the audit trail, and queue an event that carries the subject."""

    def open_ticket(self, matter: Matter, at: datetime) -> str:
        """The id of the open ticket of this topic, else of a new one."""

    def close_ticket(self, ticket_id: str, at: datetime) -> None: ...


class PayoutStore(Protocol):
    def for_payout(self, payout_id: str) -> AbstractContextManager[PayoutWork]:
        """Raises `RuleError` for an unknown id."""
