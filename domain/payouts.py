"""Where a refund goes: back to the original charges, never more to one than it has left."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve

from frontdesk.domain.errors import require
from frontdesk.domain.ledger import Ledger, refunds_of
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order, Payment
from frontdesk.domain.verdicts import Payout


def split_refund(order: Order, refund: Money, methods: Sequence[str] = ()) -> tuple[Payout, ...]:
    """`methods` names those to repay first ("gift card"); the rest follow as they were charged."""
    require(refund.minor >= 0, "negative_amount", "A refund cannot be negative.")
    left, duplicates = left_on_charges(order), set(Ledger.of(order).duplicates)
    payouts = []
    # A duplicate comes last: goods refunded to it would pass for its reversal, and hide what is still owed.
    for charge in sorted(left, key=lambda charge: (charge.id in duplicates, _rank(charge, methods))):
        if share := min(refund, left[charge]):
            payouts.append(Payout(charge.id, charge.method, share))
            refund -= share
    require(not refund, "capped_at_paid", "The refund is more than the order's charges have left.")
    return tuple(payouts)


def payouts_of(amount: Money, authorised: Sequence[Payout]) -> tuple[Payout, ...]:
    """A smaller amount goes to the same charges in the same order, so the last ones get less."""
    payouts = []
    for payout in authorised:
        if share := min(amount, payout.amount):
            payouts.append(evolve(payout, amount=share))
            amount -= share
    return tuple(payouts)


def refitted(order: Order, amount: Money, authorised: Sequence[Payout]) -> tuple[Payout, ...]:
    """As `payouts_of`, unless those charges no longer have that much left. It is then split afresh."""
    payouts, methods = payouts_of(amount, authorised), [payout.method for payout in authorised]
    return split_refund(order, amount, methods) if overdraws(order, payouts) else payouts


def overdraws(order: Order, payouts: Sequence[Payout]) -> bool:
    left = {charge.id: amount.minor for charge, amount in left_on_charges(order).items()}
    return any(payout.amount.minor > left.get(payout.charge, 0) for payout in payouts)


def left_on_charges(order: Order) -> dict[Payment, Money]:
    """A past refund counts against the charge that it names, then against its own method, then any."""
    charges = Ledger.of(order).charges
    refunds = sorted(refunds_of(order), key=lambda refund: refund.reverses is None)
    left = left_after([Payout(charge.id, charge.method, charge.amount) for charge in charges], refunds)
    return {charge: Money(minor, order.currency) for charge, minor in zip(charges, left, strict=True)}


def left_after(parts: Sequence[Payout], refunds: Iterable[Payment]) -> list[int]:
    """What each part has left, in minor units, once each refund is set against the parts most like it."""
    left = [part.amount.minor for part in parts]
    # Places in `left`, with the earliest on top. One that is used up is dropped, and not looked at again.
    stacks: defaultdict[tuple[str, str | None], list[int]] = defaultdict(list)
    for place, part in reversed(list(enumerate(parts))):
        for likeness in (("charge", part.charge), ("method", part.method), ("any", None)):
            stacks[likeness].append(place)
    for refund in refunds:
        amount = refund.amount.minor
        for stack in (
            stacks["charge", refund.reverses],
            stacks["method", refund.method],
            stacks["any", None],
        ):
            while amount and stack:
                share = min(amount, left[stack[-1]])
                left[stack[-1]] -= share
                amount -= share
                if not left[stack[-1]]:
                    stack.pop()
    return left


def _rank(charge: Payment, methods: Sequence[str]) -> int:
    """The place of the method that names the charge best: a gift card is "gift card" before it is "card"."""
    fitting = [method for method in methods if method_words(method) <= method_words(charge.method)]
    return methods.index(max(fitting, key=len)) if fitting else len(methods)


def method_words(method: str) -> set[str]:
    return set(re.findall(r"\d+|[^\W\d_]+", method.casefold()))
