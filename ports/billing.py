"""Taking the difference of a dearer swap. The customer pays at the gateway, so no card passes through here.

Every method is called with no transaction open, and may be called again, from several processes at once. An
exception means "unknown", and the desk asks again later. A `FrontdeskError`'s text is shown to staff.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol, runtime_checkable

from attrs import field, frozen

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.money import Money


@frozen
class BillRequest:
    """One bill for one swap. If the difference changes, there is another, with a new key."""

    key: str  # as a `PaymentRequest`'s
    order: str
    amount: Money
    record: Amendment = field(repr=False)
    reference: str | None = None  # the gateway's id for the bill, once it has been made


@frozen
class PayLink:
    """A bill that has been made. Its `url` begins with https://, or is None if the gateway has mailed it."""

    reference: str
    url: str | None = None


@frozen
class BillPayment:
    """Money that the gateway has taken for a bill, or is taking."""

    id: str  # of the charge, to which any refund of it will go
    amount: Money
    method: str  # as the customer is told it: "visa 4242"
    at: datetime
    has_cleared: bool = True  # a bank debit takes days, and the swap waits for it even past its last day


@runtime_checkable
class Billing(Protocol):
    """Makes bills, and says what has been paid to them. A `Payments` port may be one too."""

    def bill(self, request: BillRequest) -> PayLink:
        """Make a bill that can be paid until it is closed, or give the one that this key has made before."""

    def payments_to(self, request: BillRequest) -> Sequence[BillPayment]:
        """Every payment of the bill that has not failed, oldest first. It changes nothing."""

    def close_bill(self, request: BillRequest) -> None:
        """Take no new payment for the bill. One that comes all the same is refunded."""
