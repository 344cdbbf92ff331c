"""What an order should have cost and what was taken for it, recomputed from its payments."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from attrs import field, frozen

from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import Money, exact
from frontdesk.domain.orders import Order, Payment
from frontdesk.domain.typecheck import checked, expect, expect_many

Impact = Literal["low", "medium", "high"]
NO_MONEY = {  # why a refund that is due is denied
    "nothing_left_to_refund": "Nothing is left to refund on this order.",
    "not_paid": "The shop has not yet collected the whole payment for this order.",
}


@frozen(field_transformer=checked)
class ImpactBands(Value):
    """The amounts at which a dispute's impact is medium or high, in whole units of the order's currency.

    Bands out of order raise `bad_impact`.
    """

    medium_from: Decimal = field(default=Decimal(50), converter=exact)
    high_above: Decimal = field(default=Decimal(250), converter=exact)

    def __attrs_post_init__(self) -> None:
        in_order = 0 <= self.medium_from <= self.high_above
        require(in_order, "bad_impact", "medium_from goes from 0 to high_above.")

    def of(self, amount: Money) -> Impact:
        if amount.amount > self.high_above:
            return "high"
        return "medium" if amount.amount >= self.medium_from else "low"


@frozen
class Dispute(Value):
    """Charges that a customer questions. It promises no credit.

    Its kind is `duplicate_charge` if they include a duplicate or its original, else `wrong_amount`.
    """

    kind: Literal["duplicate_charge", "wrong_amount"]
    charges: tuple[str, ...]
    amount: Money
    impact: Impact


@frozen
class Ledger(Value):
    """What an order should have cost, beside what was captured and refunded.

    `total` is the goods after discounts, added tax, shipping and tip. `captured` counts successful charges,
    and `refunded` counts successful and pending refunds. `overcharged` is what was captured above the
    total, less refunds of duplicates. `dispute` raises `unknown_charge` if it is given no captured charge.
    """

    total: Money
    captured: Money
    refunded: Money  # pending refunds too
    overcharged: Money
    duplicates: tuple[str, ...]
    charges: tuple[Payment, ...]  # those that succeeded

    @classmethod
    def of(cls, order: Order) -> "Ledger":
        expect(order, Order, "order")
        nothing = Money(0, order.currency)
        charges = tuple(
            paid for paid in order.payments if paid.kind == "charge" and paid.status == "succeeded"
        )
        refunds = refunds_of(order)
        lines = sum((line.value + order.added_tax(line) for line in order.lines), nothing)
        total = lines - order.discount + order.shipping + order.tip + order.adjustment
        captured = sum((charge.amount for charge in charges), nothing)

        taken_back: Counter[str | None] = Counter()
        for refund in refunds:
            taken_back[refund.reverses] += refund.amount.minor
        duplicates, given_back = [], nothing
        for charge in _repeats(charges, total):
            reversed_ = Money(taken_back[charge.id], order.currency)
            given_back += min(reversed_, charge.amount)
            if reversed_ < charge.amount:
                duplicates.append(charge.id)

        refunded = sum((refund.amount for refund in refunds), nothing)
        overcharged = max(captured - total - given_back, nothing)
        return cls(total, captured, refunded, overcharged, tuple(duplicates), charges)

    @property
    def refundable(self) -> Money:
        """The most that any further refund can be."""
        return max(self.captured - self.refunded, Money(0, self.total.currency))

    def dispute(self, charge_ids: Iterable[str], bands: ImpactBands | None = None) -> Dispute:
        """The amount is that of the distinct, known charges selected, whatever anyone says it is."""
        expect_many(charge_ids, "charge_ids")
        wanted, duplicates = set(charge_ids), set(self.duplicates)
        selected = [charge for charge in self.charges if charge.id in wanted]
        require(selected, "unknown_charge", "None of those is a charge on this order.")
        amount = Money.sum((charge.amount for charge in selected), self.total.currency)
        # A customer who was charged twice may point at either of the two.
        doubled = {(charge.amount, charge.method) for charge in self.charges if charge.id in duplicates}
        twice = any((charge.amount, charge.method) in doubled for charge in selected)
        return Dispute(
            "duplicate_charge" if twice else "wrong_amount",
            tuple(charge.id for charge in selected),
            amount,
            (bands or ImpactBands()).of(amount),
        )


def refunded_for_returns(order: Order) -> Money:
    """What has been refunded or reserved, apart from what only took back a duplicate charge."""
    ledger = Ledger.of(order)
    repeats = {charge.id for charge in _repeats(ledger.charges, ledger.total)}
    amounts = (refund.amount for refund in refunds_of(order) if refund.reverses not in repeats)
    return Money.sum(amounts, order.currency)


def unpaid(order: Order) -> Money:
    """What the shop has yet to collect for the goods that are left, if it says that there is a balance."""
    nothing = Money(0, order.currency)
    if not order.has_balance:
        return nothing
    goods = order.goods()
    left = (
        value - value.times(Fraction(line.returned, line.quantity))
        for line in order.lines
        for value in (goods[line.id], order.added_tax(line))
    )
    billed = sum(left, order.shipping_left + order.tip + order.adjustment)
    return max(billed - Ledger.of(order).refundable, nothing)


def refunds_of(order: Order) -> list[Payment]:
    """Those that are paid or pending."""
    return [payment for payment in order.payments if payment.kind == "refund" and payment.status != "failed"]


def refunds_naming(order: Order, record_id: str) -> list[Payment]:
    """RMA-123456 is named by "rma-123456/2" and "re_RMA-123456", and not by "RMA-1234567"."""
    name = rf"(?<![a-z0-9]){re.escape(record_id)}(?![0-9])"
    return [refund for refund in refunds_of(order) if re.search(name, refund.id, re.IGNORECASE)]


def _repeats(charges: Sequence[Payment], total: Money) -> Iterator[Payment]:
    """Charges like an earlier one, taken when the total was already covered. So equal halves are not."""
    seen, taken = set(), Money(0, total.currency)
    for charge in charges:
        if (charge.amount, charge.method) in seen and taken >= total:
            yield charge
        seen.add((charge.amount, charge.method))
        taken += charge.amount
