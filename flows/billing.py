"""Taking a swap's difference: making its bill, hearing what was paid, and giving back what is not owed.

Only the gateway's answer to our own question says that something is paid. No transaction is open while it is
asked, and each answer is applied to the swap as it then stands, so asking twice changes nothing.
"""

import logging
import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from attrs import evolve

from frontdesk.domain.amendments import Amendment, Bill
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.payout_life import WATCHED_FOR, key_digest
from frontdesk.domain.standing import cut_to_fit
from frontdesk.domain.verdicts import Payout
from frontdesk.flows.payout_actions import cause_of
from frontdesk.flows.staff import earliest_day, save_step, telling_overpayments, ticket_for
from frontdesk.ports.billing import Billing, BillPayment, BillRequest
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import to_json
from frontdesk.ports.staff import StaffRecords, UnitOfWork
from frontdesk.ports.store import Entry

log = logging.getLogger("frontdesk")
_LEAST_WAIT, _WHILE_DUE, _AFTERWARDS = timedelta(seconds=5), timedelta(minutes=10), timedelta(days=1)
_STUCK_AFTER = timedelta(hours=1)  # then a ticket is opened
_LINK = re.compile(r"https://[!-~]{1,2000}")


class Biller:
    def __init__(self, records: StaffRecords, clock: Clock) -> None:
        self._records, self._clock = records, clock

    def attend(self, port: Billing, amendment_id: str, age: timedelta) -> timedelta | None:
        """`age` is the time since the swap's last step. Gives the wait until next time, or None for never."""
        try:
            swap = self._in_step(port, amendment_id)
        except Exception as error:
            log.warning("The bill of %s could not be made or read: %s", amendment_id, cause_of(error))
            self._failed(amendment_id, cause_of(error), age)
            return min(max(age, _LEAST_WAIT), _WHILE_DUE)
        if swap.status != "due" and (age >= WATCHED_FOR or not swap.bills):
            return None
        return min(max(age, _LEAST_WAIT), _WHILE_DUE if swap.status == "due" else _AFTERWARDS)

    def _in_step(self, port: Billing, amendment_id: str) -> Amendment:
        """Each change makes the swap due again, so what follows from it is done at the next call."""
        swap, today = self._read(amendment_id), earliest_day(self._clock.now())
        for place, bill in enumerate(swap.bills):
            if bill.is_open and bill != swap.bill:
                port.close_bill(_request(swap, place))
                swap = self._closed(swap, place)
        made = [paid for place in range(len(swap.bills)) for paid in port.payments_to(_request(swap, place))]
        for paid in made:
            if paid.has_cleared and paid.id not in swap.billed_payments:
                swap = self._paid(swap, paid)
        if swap.bill and swap.is_overdue(today) and all(paid.has_cleared for paid in made):
            swap = self._lapsed(swap, today)
        elif swap.status == "due" and swap.bill is None:
            link = port.bill(request := _request(swap, len(swap.bills)))
            is_link = link.url is None or _LINK.fullmatch(link.url)
            require(is_link, "bad_link", "A link for paying begins with https://, and has no spaces.")
            swap = self._billed(swap, Bill(request.amount, link.reference, link.url))
        if swap.bill_fault is not None:
            with self._records.for_order(swap.order_id) as work:
                work.save(evolve(work.known(Amendment, swap.id), bill_fault=None))
        return swap

    def _lapsed(self, asked: Amendment, today: date) -> Amendment:
        with self._records.for_order(asked.order_id) as work:
            if (swap := work.known(Amendment, asked.id)).status == "due":
                save_step(work, swap := swap.lapse(today), self._clock.now(), {"was": "due", "by": None})
            return swap

    def _read(self, amendment_id: str) -> Amendment:
        with self._records.for_record(Amendment, amendment_id) as work:
            return work.known(Amendment, amendment_id)

    def _billed(self, asked: Amendment, bill: Bill) -> Amendment:
        """If another process has stored its own, nobody ever sees this one."""
        with self._records.for_order(asked.order_id) as work:
            swap = work.known(Amendment, asked.id)
            if len(swap.bills) == len(asked.bills):
                work.save(swap := evolve(swap, bills=(*swap.bills, bill)))
                detail = to_json({"amount": str(bill.amount.amount), "reference": bill.reference})
                name, event = f"{swap.id}:billed:{len(swap.bills)}", f"{swap.kind}.billed"
                work.record(Entry(name, self._clock.now(), event, swap.id, detail), swap)
            return swap

    def _closed(self, asked: Amendment, place: int) -> Amendment:
        with self._records.for_order(asked.order_id) as work:
            swap = work.known(Amendment, asked.id)
            bills = (
                evolve(bill, is_open=False) if at == place else bill for at, bill in enumerate(swap.bills)
            )
            work.save(swap := evolve(swap, bills=tuple(bills)))
            return swap

    def _paid(self, asked: Amendment, paid: BillPayment) -> Amendment:
        with self._records.for_order(asked.order_id) as work:
            swap = work.known(Amendment, asked.id)
            if paid.id not in swap.billed_payments:
                _take(
                    work,
                    evolve(swap, billed_payments=(*swap.billed_payments, paid.id)),
                    paid,
                    self._clock.now(),
                )
            return work.known(Amendment, swap.id)

    def _failed(self, amendment_id: str, reason: str, age: timedelta) -> None:
        """The first failure is saved as a step, so that `age` is then how long it has lasted."""
        with self._records.for_record(Amendment, amendment_id) as work:
            swap = work.known(Amendment, amendment_id)
            if swap.bill_fault is None:
                work.save(evolve(swap, bill_fault="new"))
            elif swap.bill_fault == "new" and age >= _STUCK_AFTER:
                why = f"For an hour, its bill could not be made or read ({reason})."
                ticket_for(work, "failed_bill", swap, why, self._clock.now())
                work.save(evolve(swap, bill_fault="reported"))

    def abandon(self, amendment_id: str) -> None:
        """The gateway is being turned off, so nobody would hear of a payment."""
        with self._records.for_record(Amendment, amendment_id) as work:
            swap = work.known(Amendment, amendment_id)
            if names := ", ".join(bill.reference for bill in swap.bills if bill.is_open):
                reason = f"Its gateway was turned off. Close {names} there, and see whether it was paid."
                ticket_for(work, "failed_bill", swap, reason, self._clock.now())


def _take(work: UnitOfWork, swap: Amendment, paid: BillPayment, now: datetime) -> None:
    """A payment lets the swap go ahead, or goes back. Only one that may be on record does neither."""
    history = work.history(swap.order_id)
    on_record = {other.payment.id for other in history.amendments if other.payment}
    if paid.id in {*on_record, *swap.earlier_payments, *(part.charge for part in swap.overpaid)}:
        work.save(swap)
        return
    if swap.status == "due" and paid.amount == swap.change.due:
        after: Amendment = swap.end("undone")
        with suppress(RuleError):  # it came too late, or the units have gone another way
            in_time = swap.lapse(earliest_day(paid.at)).mark_paid(paid.id, paid.method)
            after = cut_to_fit(in_time, *history)
        save_step(work, after, now, {"was": swap.status, "by": "gateway"})
        if (swap := after).payment:
            return
    if swap.marked_paid and paid.at < swap.marked_paid and swap.billed_payments == (paid.id,):
        work.save(swap)
        reason = (
            f"The gateway took {paid.amount} as {paid.id} before {swap.id} was marked paid under another id. "
            "If those were two payments, refund one."
        )
        ticket_for(work, "double_payment", swap, reason, now)
    else:
        swap = evolve(swap, overpaid=(*swap.overpaid, Payout(paid.id, paid.method, paid.amount)))
        with telling_overpayments(work, swap, now):
            work.save(swap)


def _request(swap: Amendment, place: int) -> BillRequest:
    """The amount is in the key, since the difference may change while a bill is being made."""
    bill = swap.bills[place] if place < len(swap.bills) else None
    amount = bill.amount if bill else swap.change.due
    key = f"{swap.id}/bill-{place + 1}-{key_digest(f'{swap.order_id} {amount.minor}')}"
    return BillRequest(key, swap.order_id, amount, swap, bill.reference if bill else None)
