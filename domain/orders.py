"""An order, and what was paid for each of its lines."""

from collections import Counter
from datetime import date
from functools import cached_property
from typing import Literal, get_args

from attrs import Factory, field, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money
from frontdesk.domain.typecheck import checked

Stage = Literal["open", "packing", "shipped", "cancelled"]
STAGES: tuple[Stage, ...] = get_args(Stage)


def _nothing_for_line(line: "Line") -> Money:
    return Money(0, line.unit_price.currency)


def _nothing_for_order(order: "Order") -> Money:
    return Money(0, order.currency)


@frozen(field_transformer=checked)
class Line(Value):
    """Some units of one item on an order. `discount` and `tax` are for the whole line.

    Impossible values raise `bad_quantity`, `negative_amount` or `discount_too_large`.
    """

    id: str
    name: str
    quantity: int
    unit_price: Money
    category: str | None = None
    discount: Money = field(default=Factory(_nothing_for_line, takes_self=True))  # for the whole line
    tax: Money = field(default=Factory(_nothing_for_line, takes_self=True))  # for the whole line
    opened: bool = False
    final_sale: bool = False
    returned: int = 0
    options: tuple[str, ...] = ()  # what tells it from a line of the same name: "blue", "XL"
    return_ids: tuple[str, ...] = ()  # which of the desk's own returns `returned` already counts
    delivered: date | None = None  # its own day, where the order came in parts; else the order's holds
    sku: str | None = None  # the variant, as the product list knows it
    exchanged: int = 0  # how many of `returned` the desk's exchanges have used
    cancelled: bool = False  # all that was left of it, by the desk; `returned` then counts its units
    awaits: tuple[str, ...] = ()  # the amendments in review that it is shown with, as if they had gone ahead
    dropped: int = 0  # how many of `returned` the desk has cancelled
    needs_shipping: bool = True  # a download that has been delivered leaves the rest of the order open

    def __attrs_post_init__(self) -> None:
        if self.quantity < 1:
            raise RuleError("bad_quantity", f"Line {self.id}: quantity must be 1 or more.")
        if not 0 <= self.returned <= self.quantity:
            raise RuleError("bad_quantity", f"Line {self.id}: returned goes from 0 to {self.quantity}.")
        if min(self.unit_price, self.discount, self.tax).minor < 0:
            raise RuleError("negative_amount", f"Line {self.id}: an amount cannot be negative.")
        if self.value.minor < 0:
            raise RuleError("discount_too_large", f"Line {self.id}: the discount is more than the price.")

    @property
    def left(self) -> int:
        return self.quantity - self.returned

    @property
    def value(self) -> Money:
        """After the line's own discount, before the order's."""
        return Money(self.unit_price.minor * self.quantity, self.unit_price.currency) - self.discount


@frozen(field_transformer=checked)
class Payment(Value):
    """A charge or a refund on an order. A refund may name the charge that it `reverses`.

    An unknown kind or status raises `bad_payment`, and an amount below zero `negative_amount`.
    """

    id: str
    kind: Literal["charge", "refund"]
    amount: Money
    method: str
    status: Literal["succeeded", "pending", "failed"] = "succeeded"
    reverses: str | None = None  # the charge that a refund takes back

    def __attrs_post_init__(self) -> None:
        if self.kind not in ("charge", "refund"):
            raise RuleError("bad_payment", f"Payment {self.id}: kind is charge or refund.")
        if self.status not in ("succeeded", "pending", "failed"):
            raise RuleError("bad_payment", f"Payment {self.id}: status is succeeded, pending or failed.")
        if self.amount.minor < 0:
            raise RuleError("negative_amount", f"Payment {self.id}: an amount cannot be negative.")


@frozen(field_transformer=checked)
class Address(Value):
    """Where a parcel goes. A part that is not known is empty."""

    line1: str = ""
    line2: str = ""
    city: str = ""
    region: str = ""
    postal_code: str = ""
    country: str = ""


@frozen(field_transformer=checked)
class Shipment(Value):
    """A parcel of an order, with what is known of its carrier, tracking and expected day."""

    carrier: str | None = None
    tracking: str | None = None
    url: str | None = None
    expected: date | None = None


@frozen(field_transformer=checked, cache_hash=True)
class Order(Value):
    """A shop's order, with its lines and payments.

    Impossible values raise `no_lines`, `repeated_id`, `bad_stage`, `negative_amount`, `discount_too_large`,
    `delivered_before_placed` or `mixed_currencies`.
    """

    id: str
    currency: str
    placed: date
    lines: tuple[Line, ...]
    payments: tuple[Payment, ...]
    delivered: date | None = None
    email: str | None = field(default=None, repr=False)
    postal_code: str | None = field(default=None, repr=False)
    shipping: Money = field(default=Factory(_nothing_for_order, takes_self=True))
    shipping_refunded: bool = False
    discount: Money = field(default=Factory(_nothing_for_order, takes_self=True))
    prices_include_tax: bool = False
    tip: Money = field(default=Factory(_nothing_for_order, takes_self=True))  # paid for, never refunded
    # `returned` and `shipping_refunded` are guessed from the amount refunded, as the export gives no more.
    returns_estimated: bool = False
    stage: Stage | None = None  # an order with no stage is never open
    tags: tuple[str, ...] = ()
    ship_to: Address | None = field(default=None, repr=False)
    shipments: tuple[Shipment, ...] = ()
    # What the desk's swaps have billed that no line shows. It is part of the total, and of no refund.
    adjustment: Money = field(default=Factory(_nothing_for_order, takes_self=True))
    ship_to_awaits: bool = False  # `ship_to` is that of an amendment in review
    # The part of `shipping` that has gone back, where `shipping_refunded` does not say that all of it has.
    shipping_returned: Money = field(default=Factory(_nothing_for_order, takes_self=True))
    has_balance: bool = False  # the shop has yet to collect some of the total, as with an authorisation

    def __attrs_post_init__(self) -> None:
        require(self.lines, "no_lines", "An order needs at least one line.")
        require(self.stage in (None, *STAGES), "bad_stage", f"stage is one of: {', '.join(STAGES)}.")
        for what, things in (("line", self.lines), ("payment", self.payments)):
            for name, count in Counter(thing.id for thing in things).items():
                require(count == 1, "repeated_id", f"Two {what}s have the id {name}.")
        Money.sum((self.shipping, *(payment.amount for payment in self.payments)), self.currency)  # no mix
        least = min(self.shipping, self.discount, self.tip, self.shipping_returned)
        require(least.minor >= 0, "negative_amount", "An amount cannot be negative.")
        value = Money.sum((line.value for line in self.lines), self.currency)
        require(self.discount <= value, "discount_too_large", "The order's discount is more than its goods.")
        days = (self.delivered, *(line.delivered for line in self.lines))
        in_order = all(day is None or day >= self.placed for day in days)
        require(in_order, "delivered_before_placed", "Delivery must be on or after the day of the order.")

    @property
    def shipping_left(self) -> Money:
        """What can still be refunded of it."""
        gone = self.shipping if self.shipping_refunded else min(self.shipping_returned, self.shipping)
        return self.shipping - gone

    def line(self, line_id: str) -> Line | None:
        return self._lines_by_id.get(line_id)

    @cached_property
    def _lines_by_id(self) -> dict[str, Line]:
        return {line.id: line for line in self.lines}

    def delivery_of(self, line: Line) -> date | None:
        """The line's own day, or else the order's. An order with a line still to come has no day."""
        return line.delivered or self.delivered

    def goods(self) -> dict[str, Money]:
        """Each line's goods value: less its own discount, and its share of the order's."""
        shares = self.discount.allocate([line.value.minor for line in self.lines])
        return {line.id: line.value - share for line, share in zip(self.lines, shares, strict=True)}

    def added_tax(self, line: Line) -> Money:
        return Money(0, self.currency) if self.prices_include_tax else line.tax
