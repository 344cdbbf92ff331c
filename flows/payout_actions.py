"""The use cases of a payout: sending it, hearing how it went, and what staff do when it has failed.

A change, its entry in the trail, its event and its ticket are one transaction. None is open while the gateway
is being called, and a crash at any point leaves the payout due again under the same key.
"""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from attrs import evolve

from frontdesk.domain.errors import FrontdeskError, require
from frontdesk.domain.gateway_refunds import stopped
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.payout_life import GatewayRefund, PayoutRecord
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import to_json
from frontdesk.ports.payment_gateway import (
    CreditingPayments,
    ListingPayments,
    PaymentRequest,
    PaymentResult,
    Payments,
    name_of,
)
from frontdesk.ports.payouts import PayoutStore, PayoutWork
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter

log = logging.getLogger("frontdesk")
LONGEST_TEXT = 300  # of a reason or a reference
_CLAIM_LASTS = timedelta(minutes=2)
_UNKNOWN_FOR = timedelta(hours=1)  # then a ticket is opened


class PaymentActions:
    """`by` and `note` go to the trail, which is never erased."""

    def __init__(self, store: PayoutStore, clock: Clock) -> None:
        self._store, self._clock = store, clock

    def retry(
        self, payout_id: str, *, attempt: int | None = None, by: str | None = None, note: str | None = None
    ) -> PayoutRecord:
        """Order a failed payout again, under a new key. A form gives the `attempt` that it showed, so that
        sending it twice retries once. One that the desk stopped, as it may have been paid, needs a `note`."""
        with self._store.for_payout(payout_id) as work:
            before, now = work.payout, self._clock.now()
            if attempt is not None and attempt < before.attempt:
                return before
            after, ledger = before.retried(by_gateway=work.has_gateway()), Ledger.of(work.order())
            message = (
                f"Payment {before.id} cannot be retried: with it, order {before.order} has {ledger.refunded} "
                f"of refunds against {ledger.captured} charged. If it has been paid another way, settle it."
            )
            require(ledger.refunded <= ledger.captured, "nothing_left_to_refund", message)
            message = (
                f"Payment {before.id} may have been paid by the refund {', '.join(before.stopped_by)}. "
                "Settle it with that reference, or retry it with a note that says why it is still owed."
            )
            require(not before.stopped_by or (note and note.strip()), "note_needed", message)
            if before.ticket:
                work.close_ticket(before.ticket, now)
            work.save(after, now if after.by_gateway else None)
            work.record(payout_entry(after, "retried", now, {"by": by, "note": note}))
            return after

    def settle(
        self, payout_id: str, *, reference: str | None = None, by: str | None = None, note: str | None = None
    ) -> PayoutRecord:
        """A failed payout has been paid another way. `reference` is that refund's id in the shop's orders."""
        _check_reference(reference)
        with self._store.for_payout(payout_id) as work:
            if work.payout.status == "settled":
                return work.payout
            now = self._clock.now()
            return _move(work, work.payout.settled(reference, now), now, {"by": by, "note": note})

    def report(
        self,
        payout_id: str,
        status: Literal["paid", "failed"],
        *,
        reference: str | None = None,
        reason: str = "",
        attempt: int = 1,
    ) -> PayoutRecord:
        """The host's word on a payout that it was to pay. A repeat, or word of an earlier attempt, changes
        nothing."""
        require(status in ("paid", "failed"), "bad_status", 'A payment is reported as "paid" or "failed".')
        _check_reference(reference)
        with self._store.for_payout(payout_id) as work:
            before, now = work.payout, self._clock.now()
            name = f"Payment {before.id}"
            require(1 <= attempt <= before.attempt, "bad_attempt", f"{name} has had no such attempt.")
            if attempt < before.attempt:
                return before
            message = f"{name} goes through the gateway, so only the gateway can say how it went."
            require(not (before.by_gateway and work.has_gateway()), "sent_by_gateway", message)
            message = f"{name} has failed. If it has been paid since, settle it."
            require((before.status, status) != ("failed", "paid"), "has_failed", message)
            after = before.answered(status, reference, reason[:LONGEST_TEXT], now)
            return _move(work, after, now, {"by": "host"})

    def _ask(self, port: Payments, payout_id: str, *, if_due: bool) -> PayoutRecord | None:
        """Send it, or look it up once the gateway is known to have it. None if there was nothing to ask."""
        with self._store.for_payout(payout_id) as work:
            payout, now = work.payout, self._clock.now()
            is_open = payout.by_gateway and payout.status in ("pending", "paid")
            is_open = is_open and not (payout.is_credit and payout.status == "paid")
            if not is_open or (if_due and (work.due is None or work.due > now)):
                return None
            work.save(evolve(payout, since=payout.since or now), now + _CLAIM_LASTS)
            request = PaymentRequest(
                *(payout.key, payout.id, payout.order, payout.charge, payout.amount),
                *(payout.reference, work.subject(), work.exported().email if payout.is_credit else None),
            )
            is_known = payout.status == "paid" or payout.reference is not None
            charges = () if is_known else Ledger.of(work.order()).charges
        answer: PaymentResult | str | None = None
        try:
            if payout.is_credit:
                answer = _credited(port, request)
            elif not is_known and isinstance(port, ListingPayments):
                names = dict.fromkeys((payout.charge, *(charge.id for charge in charges)))
                answer = self._compare(request, port.list_refunds(request, list(names)))
            answer = answer or _answer(port, request, is_known=is_known)
        except Exception as error:
            answer = cause_of(error)
        with self._store.for_payout(payout_id) as work:
            payout, now = work.payout, self._clock.now()
            if payout.key != request.key or payout.status not in ("pending", "paid"):
                return payout
            if isinstance(answer, PaymentResult):
                after = payout.answered(answer.status, answer.reference, answer.reason[:LONGEST_TEXT], now)
            else:
                log.warning("The outcome of payment %s is unknown: %s", payout.id, answer)
                after = evolve(payout, reason=answer)
            return _move(work, after, now, {})

    def _compare(self, request: PaymentRequest, listed: Sequence[GatewayRefund]) -> PaymentResult | None:
        """Count the refunds that our records lack, and fail the payout if they may have paid it.

        None if it is to be sent.
        """
        with self._store.for_payout(request.payout) as work:
            payout, payouts, now = work.payout, work.payouts(), self._clock.now()
            if (payout.key, payout.status, payout.reference) != (request.key, "pending", None):
                return PaymentResult("pending", reason=payout.reason)  # another process has its answer
            others = (refund for refund in listed if not any(ours.made(refund) for ours in payouts))
            payout = evolve(payout, other_refunds=tuple(others))
            work.save(payout, work.due)
            for refund in listed:
                # An earlier attempt can have passed for failed, and a restore can forget a later one.
                if payout.made(refund) and refund.status != "failed":
                    return PaymentResult(refund.status, refund.id)
            if stop := stopped(payout, work.exported(), work.order(), work.payouts()):
                refunds, reason = stop
                payout = evolve(payout, stopped_by=payout.stopped_by + refunds)
                _move(work, payout.answered("failed", None, reason, now), now, {})
                return PaymentResult("failed")
        return None


def cause_of(error: Exception) -> str:
    """Another program's message may hold a key."""
    return str(error)[:LONGEST_TEXT] if isinstance(error, FrontdeskError) else type(error).__name__


def _credited(port: Payments, request: PaymentRequest) -> PaymentResult | str:
    """A return may have been agreed to before the shop changed its gateway."""
    if not isinstance(port, CreditingPayments):
        return PaymentResult("failed", reason=f"{name_of(port)} cannot issue store credit.")
    return _valid(port, port.issue_credit(request))


def _answer(port: Payments, request: PaymentRequest, *, is_known: bool) -> PaymentResult | str:
    """The gateway's answer, or why there is none."""
    result = port.look_up(request) if is_known else port.send(request)
    if result is None and is_known:
        return "The gateway no longer shows it. Has its account changed?"
    return _valid(port, result)


def _valid(port: Payments, result: object) -> PaymentResult | str:
    if isinstance(result, PaymentResult) and result.status in ("pending", "paid", "failed"):
        return result
    return f"{name_of(port)} gave no valid PaymentResult."


def _move(work: PayoutWork, after: PayoutRecord, now: datetime, detail: dict[str, Any]) -> PayoutRecord:
    has_moved = after.status != work.payout.status
    is_stuck = after.status == "pending" and after.reason and now - (after.since or now) >= _UNKNOWN_FOR
    if has_moved and after.ticket:
        work.close_ticket(after.ticket, now)
    if has_moved and after.status == "failed":
        after = evolve(after, ticket=work.open_ticket(_matter("failed_payment", after), now))
    elif is_stuck and not after.ticket:
        after = evolve(after, ticket=work.open_ticket(_matter("unknown_payment", after), now))
    work.save(after, after.next_check(now))
    if has_moved:
        work.record(payout_entry(after, after.status, now, detail))
    return after


def _matter(kind: str, payout: PayoutRecord) -> Matter:
    case = {"order": payout.order, "payment": payout.id, "charge": payout.charge, "reason": payout.reason}
    return Matter(kind, f"{kind}:{payout.id}", case, payout.amount, "high")


def payout_entry(payout: PayoutRecord, step: str, at: datetime, detail: dict[str, Any]) -> Entry:
    """No attempt takes a step twice, so the two make a stable id."""
    said = to_json({"payment": payout_view(payout), **detail})
    return Entry(f"{payout.id}:{payout.attempt}:{step}", at, f"payment.{step}", payout.subject, said)


def _check_reference(reference: str | None) -> None:
    fits = reference is None or (0 < len(reference) <= LONGEST_TEXT and reference.isprintable())
    require(fits, "bad_reference", f"A reference is 1 to {LONGEST_TEXT} printable characters.")


def payout_view(payout: PayoutRecord) -> dict[str, Any]:
    """In JSON's own types, as `--json`, the HTTP API and events show it. These names are kept for good."""
    return {
        "id": payout.id,
        "status": payout.status,
        "subject": payout.subject,
        "order": payout.order,
        "charge": payout.charge,
        "method": payout.method,
        "amount": str(payout.amount.amount),
        "currency": payout.amount.currency,
        "attempt": payout.attempt,
        "payer": "desk" if payout.by_gateway else "host",
        "reference": payout.reference,
        "reason": payout.reason or None,
        "ticket": payout.ticket,
    }
