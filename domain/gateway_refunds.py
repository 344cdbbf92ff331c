"""The refunds at a gateway, set beside the shop's export and our payouts.

The gateway can know more than either: the shop may have refunded by hand since its last export, and a
database that was restored from a backup has forgotten its own later refunds.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from frontdesk.domain.ledger import Ledger, refunded_for_returns, refunds_of
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order, Payment
from frontdesk.domain.payout_life import PayoutRecord


def recognised(exported: Order, payouts: Sequence[PayoutRecord]) -> Order:
    """The export with the refunds that it lacks, and with each of our references named after its payout.

    Reconciliation knows a refund as ours by that name. One that we know to have failed is marked so, even in
    an older export, and the payout is then counted in its place.
    """
    if not payouts:
        return exported
    ours = {payout.reference: payout.id for payout in payouts if payout.reference}
    failed = {reference for payout in payouts for reference in payout.failed_references}
    used = {payment.id for payment in exported.payments}

    def named(payment: Payment) -> Payment:
        if payment.kind != "refund":
            return payment
        if payment.id in failed:
            return evolve(payment, status="failed")
        name = f"{ours.get(payment.id)} {payment.id}"
        return evolve(payment, id=name) if payment.id in ours and name not in used else payment

    return evolve(exported, payments=tuple(map(named, (*exported.payments, *_lacking(exported, payouts)))))


def stopped(
    payout: PayoutRecord, exported: Order, order: Order, payouts: Sequence[PayoutRecord]
) -> tuple[tuple[str, ...], str] | None:
    """The refunds that may have paid this payout already, and what to tell staff. None if it can be sent.

    `order` is as it stands, with the payout counted. What has stopped it once has been judged by staff.
    """
    new = [
        refund
        for refund in payout.other_refunds
        if refund.status != "failed" and refund.id not in payout.stopped_by
    ]
    lacking = {payment.id for payment in _lacking(exported, payouts)}
    by_shop = [refund for refund in new if refund.id in lacking]
    unexplained = {refund.id for refund in by_shop if not refund.has_lines}
    without = evolve(order, payments=tuple(paid for paid in order.payments if paid.id not in unexplained))
    covers_it = refunded_for_returns(order) - refunded_for_returns(without) >= payout.amount
    ledger = Ledger.of(order)
    if found := [refund for refund in new if refund.key]:
        why = "made by a desk, but unknown to this database, as after a restore"
    elif (found := by_shop) and (covers_it or ledger.refunded > ledger.captured):
        why = "which the shop's orders lack"
    else:
        return None
    listed = ", ".join(f"{refund.id} of {refund.amount}" for refund in found)
    return tuple(refund.id for refund in found), (
        f"It was not sent. The gateway shows the refund {listed}, {why}. If that was for the same goods, "
        "settle this payment with that reference. If not, retry it with a note."
    )


def _lacking(exported: Order, payouts: Sequence[PayoutRecord]) -> Iterator[Payment]:
    """What the gateway has refunded to each charge, beyond our payouts and the export's refunds to it.

    An export may have ids of its own. A refund there that goes to the same charge must be among the
    gateway's, so it is not counted again. One that may have been paid another way explains nothing.
    """
    seen = [refund for payout in payouts for refund in payout.other_refunds]
    left_out = {refund.id for refund in seen if refund.status == "failed"}
    left_out |= {payment.id for payment in exported.payments}
    others = {refund.id: refund for refund in seen if refund.id not in left_out}
    if not others:
        return
    known = {refund.id for refund in seen}
    known |= {name for payout in payouts for name in (payout.reference, *payout.failed_references) if name}
    sent = {payout.subject.casefold() for payout in payouts if payout.by_gateway}
    spare = {
        payment: payment.amount.minor
        for payment in refunds_of(exported)
        if payment.id not in known and not any(subject in payment.id.casefold() for subject in sent)
    }
    methods = {charge.id: charge.method for charge in Ledger.of(exported).charges}
    for refund in others.values():
        left, method = refund.amount.minor, methods.get(refund.charge, "unknown")
        for payment in spare:
            if (payment.reverses == refund.charge) if payment.reverses else (payment.method == method):
                share = min(left, spare[payment])
                left, spare[payment] = left - share, spare[payment] - share
        if left:
            yield Payment(refund.id, "refund", Money(left, exported.currency), method, reverses=refund.charge)
