"""A change to an order after the sale. `life.py` has the table of its statuses.

An exchange is in review for staff to judge it, and any other amendment for the shop to confirm that the order
is still open.
"""

from collections import Counter
from datetime import date, datetime, timedelta
from typing import Literal, Self

from attrs import evolve, field, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.life import AMENDMENT_LIFE, Lifecycle
from frontdesk.domain.line_matching import LineMark
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Address, Order, Payment
from frontdesk.domain.products import Variant
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import DeniedLine, Payout

Kind = Literal["cancellation", "exchange", "item_change", "address_change"]
Status = Literal["in_review", "due", "authorised", "completed", "rejected", "cancelled", "lapsed", "undone"]
PREFIXES: dict[Kind, str] = {
    "cancellation": "CAN-",
    "exchange": "EXC-",
    "item_change": "CHG-",
    "address_change": "ADR-",
}
DAYS_TO_PAY = 7  # where the policy has no `send_within_days`
UNNAMED_METHOD = "payment for "  # and the id, where staff did not say how a difference was paid


@frozen
class ChangedLine(Value):
    """Units of one line that are cancelled, or swapped for `new`."""

    line: LineMark
    sku: str | None
    quantity: int
    bought: int  # the line's whole quantity
    goods: Money  # what was paid for these units
    tax: Money
    difference: Money  # above zero the customer owes it
    new: Variant | None = None  # with a stock of 0, since a quote must outlast a change in stock
    reason: str | None = None
    kept: int = 0  # the line's units that a cancellation leaves

    @property
    def paid(self) -> Money:
        return self.goods + self.tax


@stored_as("Change")
@frozen
class Change(Value):
    """The verdict on a cancellation, change or exchange. If anything is `denied`, nothing is done.

    Besides a return's denial codes, there are `too_late` (the order is not open, or the line was
    delivered), `already_cancelled`, `cancellation_in_review`, `other_product` (the sku is no variant of the
    line's product), `same_variant` (it is what was bought, and no replacement), `out_of_stock`,
    `other_currency` (the variant has no price in the order's currency) and `other_country` (the address is in
    another country, or the order names none).
    """

    kind: Kind
    order: str
    policy: str
    refund: Money
    due: Money  # at most one of the two is above zero
    shipping: Money  # the part of a cancellation's refund that is for it
    lines: tuple[ChangedLine, ...] = ()
    denied: tuple[DeniedLine, ...] = ()
    payouts: tuple[Payout, ...] = ()
    is_capped: bool = False
    undoes: tuple[str, ...] = ()  # the unpaid changes of items that it replaces
    address: Address | None = field(default=None, repr=False, metadata={"private": True})
    needs_review: bool = False
    waits_for_goods: bool = False
    within_days: int | None = None

    @property
    def codes(self) -> tuple[str, ...]:
        return (*dict.fromkeys(line.code for line in self.denied), *("capped_at_paid",) * self.is_capped)

    @property
    def amount(self) -> Money | None:
        """A cancellation's refund, or a swap's difference, which is negative when it is refunded."""
        if self.kind == "address_change":
            return None
        return self.refund if self.kind == "cancellation" else self.due - self.refund

    @property
    def stock(self) -> Counter[str]:
        """The units that it takes, by sku. Going back to the variant that was ordered takes none."""
        taken: Counter[str] = Counter()
        for changed in self.lines:
            if changed.new and (self.kind == "exchange" or changed.new.sku != changed.sku):
                taken[changed.new.sku] += changed.quantity
        return taken


@frozen
class Bill(Value):
    """A way to pay a difference, which a gateway has made. With no `url`, the gateway mails it itself."""

    amount: Money
    reference: str
    url: str | None = None
    is_open: bool = True


@stored_as("Amendment")
@frozen
class Amendment(Lifecycle):
    """A cancellation, change or exchange that the customer has agreed to, and how far it has got.

    Each step gives a new value. One that does not fit the status or the kind of change raises `denied`,
    `in_review`, `not_open`, `no_goods` or `nothing_due`.
    """

    life = AMENDMENT_LIFE

    id: str
    status: Status
    opened: date
    change: Change
    earlier_payments: tuple[str, ...] = ()  # the order's when it was opened, none of which can be its own
    payouts: tuple[Payout, ...] = ()  # of the refund, which shrinks if the order can no longer bear it
    payment: Payment | None = None  # of the difference
    received: bool = False
    pay_by: date | None = None
    send_by: date | None = None
    rests_on: tuple[str, ...] = ()  # the changes in review that it was priced after; it falls with them
    bills: tuple[Bill, ...] = ()  # there is a further one if the difference changes
    billed_payments: tuple[str, ...] = ()  # the ids of all that were made to them
    marked_paid: datetime | None = None  # when staff or the host recorded `payment`
    bill_fault: Literal["new", "reported"] | None = None  # while the gateway fails to make or read one
    overpaid: tuple[Payout, ...] = ()  # what was paid and is not owed. It goes back at once

    @classmethod
    def open(cls, amendment_id: str, change: Change, order: Order, today: date) -> "Amendment":
        require(not change.denied, "denied", "A change that is denied cannot be made.")
        earlier = tuple(
            paid.id for paid in order.payments if paid.status == "succeeded" or paid.kind == "refund"
        )
        touched = {changed.line.id for changed in change.lines}
        rests_on = tuple(sorted({name for line in order.lines if line.id in touched for name in line.awaits}))
        opened = cls(amendment_id, "in_review", today, change, earlier, change.payouts, rests_on=rests_on)
        return opened if change.needs_review or rests_on else opened.authorise(today)

    @property
    def kind(self) -> Kind:
        return self.change.kind

    @property
    def order_id(self) -> str:
        return self.change.order

    @property
    def units(self) -> Counter[str]:
        units: Counter[str] = Counter()
        for changed in self.change.lines:
            units[changed.line.id] += changed.quantity
        return units

    @property
    def bill(self) -> Bill | None:
        """The one that the customer is to pay now."""
        live = (bill for bill in self.bills if bill.is_open and bill.amount == self.change.due)
        return next(live, None) if self.status == "due" else None

    @property
    def overpayments(self) -> dict[str, Payout]:
        """By the id of the payout that gives each back."""
        return {f"{self.id}/X{number}": part for number, part in enumerate(self.overpaid, 1)}

    @property
    def awaits_shop(self) -> bool:
        """The shop has yet to confirm that the order is still open."""
        return self.status == "in_review" and self.kind != "exchange"

    @property
    def is_unpaid_change(self) -> bool:
        """A further change or a cancellation undoes it."""
        return self.kind == "item_change" and self.is_open and bool(self.change.due)

    @property
    def refund(self) -> Money:
        return Money.sum((payout.amount for payout in self.payouts), self.change.refund.currency)

    @property
    def amount(self) -> Money | None:
        return evolve(self.change, refund=self.refund).amount

    @property
    def paid_out(self) -> tuple[Payout, ...]:
        """The refund once it is completed; or a difference paid for a swap that then fell through."""
        if self.status == "completed":
            return self.payouts
        paid = None if self.stands else self.payment
        return (Payout(paid.id, paid.method, paid.amount),) if paid else ()

    def authorise(self, today: date) -> Self:
        change, days = self.change, self.change.within_days
        pay_by = today + timedelta(DAYS_TO_PAY if days is None else days) if change.due else None
        send_by = today + timedelta(days) if change.waits_for_goods and days is not None else None
        return evolve(self, pay_by=pay_by, send_by=send_by)._advanced()

    def mark_paid(
        self, charge: str | None = None, method: str | None = None, at: datetime | None = None
    ) -> "Amendment":
        """`charge` is the payment's id in the shop's books."""
        self._require_approved()
        require(self.change.due, "nothing_due", f"Nothing is due on {self.id}.")
        if self.status != "due":
            return self._repeated("marked paid")
        paid = Payment(charge or self.id, "charge", self.change.due, method or UNNAMED_METHOD + self.id)
        return evolve(self, payment=paid, marked_paid=at)._advanced()

    def receive(self) -> "Amendment":
        """All of the goods have come back."""
        self._require_approved()
        require(self.kind == "exchange", "no_goods", f"{self.id} is not an exchange, so no goods come back.")
        return evolve(self, received=True)._advanced() if self.is_open else self._repeated("received")

    def end(self, status: Status) -> "Amendment":
        """`status` is one of the unpaid ends."""
        return self.set_status(status)

    def _advanced(self) -> Self:
        if self.change.due and self.payment is None:
            return self.set_status("due")
        waits = self.change.waits_for_goods and not self.received
        return self.set_status("authorised" if waits else "completed")
