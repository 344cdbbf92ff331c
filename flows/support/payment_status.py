"""Telling a customer how the money stands. Why a payment failed is for staff alone."""

from collections.abc import Iterable, Iterator, Sequence

from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.support.order_job import OrderCase


def payouts_in(case: OrderCase, subject: str | None = None) -> Sequence[PayoutRecord]:
    return [one for one in case._shared or () if subject in (None, one.subject)]


def payment_says(payouts: Iterable[PayoutRecord]) -> Iterator[Say]:
    """Nothing is known of a payout that the host was to pay, until it reports."""
    for one in payouts:
        if one.status != "ordered":
            yield Say(f"payment_{one.status}", amount=one.amount, method=one.method)


def status_with(status: str, payouts: Iterable[PayoutRecord]) -> str:
    """An outcome is not shown as refunded while its money is held up."""
    statuses = {one.status for one in payouts}
    return next((f"payment_{one}" for one in ("failed", "pending") if one in statuses), status)
