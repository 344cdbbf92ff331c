"""Whether an export shows an order at an earlier point of its life than the one that is stored."""

from collections.abc import Iterator

from attrs import evolve

from frontdesk.domain.ledger import refunds_of
from frontdesk.domain.line_matching import LineMark, match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order, Payment


def setbacks(stored: Order, exported: Order) -> tuple[str, ...]:
    """Each way in which the order has moved backwards, in words."""
    return (*_freeing_money(stored, exported), *_freeing_nothing(stored, exported))


def to_store(stored: Order, exported: Order) -> Order:
    """The export, unless it would make money payable again by forgetting what has happened.

    One that only forgets is older, and the stored order stays. One that also brings news is taken, with what
    it forgot put back, since to ignore a new refund or a failed charge would overpay as well.
    """
    if not any(_freeing_money(stored, exported)):
        return exported
    if stored.currency != exported.currency or not any(_freeing_money(exported, stored)):
        return stored
    returned = {line.id: was.returned for was, line in _fewer_returned(stored, exported)}
    lines = (
        evolve(line, returned=min(returned.get(line.id, line.returned), line.quantity))
        for line in exported.lines
    )
    payments = {paid.id: paid for paid in exported.payments}
    payments |= {paid.id: paid for paid in (*_revived(stored, exported), *_lost_refunds(stored, exported))}
    return evolve(
        exported,
        lines=tuple(lines),
        payments=tuple(payments.values()),
        shipping_refunded=stored.shipping_refunded or exported.shipping_refunded,
        stage=stored.stage if _is_reopened(stored, exported) else exported.stage,
    )


def with_failed_charges(stored: Order, exported: Order) -> Order:
    """A failed charge stays on record when an export drops it, or an older export could bring it back."""
    listed = {payment.id for payment in exported.payments}
    failed = (paid for paid in stored.payments if paid.kind == "charge" and paid.status == "failed")
    dropped = [
        charge for charge in failed if charge.id not in listed and stored.currency == exported.currency
    ]
    return evolve(exported, payments=(*exported.payments, *dropped)) if dropped else exported


def _freeing_money(stored: Order, exported: Order) -> Iterator[str]:
    for refund in _lost_refunds(stored, exported):
        yield f"the refund {refund.id} of {refund.amount} is missing or smaller"
    for charge in _revived(stored, exported):
        yield f"the charge {charge.id} had failed, and now has not"
    for was, line in _fewer_returned(stored, exported):
        yield f"the returned units of {line.name} fell from {was.returned} to {line.returned}"
    if stored.shipping_refunded and not (exported.shipping_refunded or exported.returns_estimated):
        yield "its shipping is no longer refunded"
    if _is_reopened(stored, exported):
        yield f"it was {stored.stage}, and is now open"


def _is_reopened(stored: Order, exported: Order) -> bool:
    """Which would let goods that have left be cancelled."""
    return exported.stage == "open" and stored.stage in ("packing", "shipped", "cancelled")


def _freeing_nothing(stored: Order, exported: Order) -> Iterator[str]:
    statuses = {payment.id: payment.status for payment in exported.payments}
    for payment in stored.payments:
        if payment.status == "succeeded" and statuses.get(payment.id) == "pending":
            yield f"the {payment.kind} {payment.id} had succeeded, and is now pending"
    if any(map(stored.delivery_of, stored.lines)) and not any(map(exported.delivery_of, exported.lines)):
        yield "it is no longer delivered"


def _lost_refunds(stored: Order, exported: Order) -> list[Payment]:
    """A refund may fail or change its id, and one that failed may be dropped. None that stands can vanish."""
    now = {refund.id: refund for refund in exported.payments if refund.kind == "refund"}
    failed = {refund.id for refund in now.values() if refund.status == "failed"}
    owed = [refund for refund in refunds_of(stored) if refund.id not in failed]
    shown = sum(refund.amount.minor for refund in now.values() if refund.id not in failed)
    if shown >= Money.sum((refund.amount for refund in owed), stored.currency).minor:
        return []
    return [
        refund for refund in owed if refund.id not in now or now[refund.id].amount.minor < refund.amount.minor
    ]


def _revived(stored: Order, exported: Order) -> list[Payment]:
    standing = {paid.id for paid in exported.payments if paid.kind == "charge" and paid.status != "failed"}
    return [charge for charge in stored.payments if charge.status == "failed" and charge.id in standing]


def _fewer_returned(stored: Order, exported: Order) -> Iterator[tuple[Line, Line]]:
    """An estimate may fall as the refunds grow, so it shows nothing."""
    if (
        stored.returns_estimated
        or exported.returns_estimated
        or not any(line.returned for line in stored.lines)
    ):
        return
    ids = match_lines([LineMark.of(line) for line in stored.lines], exported.lines)
    lines = {line.id: line for line in exported.lines}
    for was in stored.lines:
        if was.id in ids and (line := lines[ids[was.id]]).returned < min(was.returned, line.quantity):
            yield was, line
