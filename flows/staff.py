"""The staff's use cases. A change, its entry in the trail and its event are one unit of work.

An action that has been taken already changes nothing, and gives the record as it stands.
Approving and receiving judge the order again under its lock, and cut the refund or refuse it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import require
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import key_digest
from frontdesk.domain.receipts import exchange_received
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.standing import before_returns, cut_to_fit, standing_order
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.domain.waivers import repeated_exception, waived
from frontdesk.flows.payout_actions import payout_entry
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import dumps, to_json
from frontdesk.ports.staff import History, StaffRecords, UnitOfWork
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Matter, Ticket

_LAST_TIME_ZONE = timedelta(hours=12)  # behind UTC
_BILL_GRACE = timedelta(days=21)  # longer than a bank debit takes

R = TypeVar("R", Return, Amendment)
Step = Callable[[R, History], R]


class StaffActions:
    """What staff can do to returns, amendments and tickets. The trail keeps `by` and `note` for good."""

    def __init__(self, records: StaffRecords, clock: Clock) -> None:
        self._records = records
        self._clock = clock

    def approve(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        """End a return's review. It is then refunded, or waits for its goods, as its policy says."""
        return self._take(Return, return_id, [self._approved], by, note)

    def reject(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        """End an open return unpaid, and free its units and its money."""
        return self._take(Return, return_id, [_rejected], by, note)

    def quote_receipt(
        self, return_id: str, units: Mapping[str, int] | None = None, *, deduction: Money | None = None
    ) -> Return:
        """The return as `receive` would leave it now. It changes nothing."""
        return self._quote(Return, return_id, _receipt(units, deduction))

    def receive(
        self,
        return_id: str,
        units: Mapping[str, int] | None = None,
        *,
        deduction: Money | None = None,
        by: str | None = None,
        note: str | None = None,
        quoted: str | None = None,
    ) -> Return:
        """Refund what came: all of it, or `units` of each line named. The rest is freed.

        A `deduction` is kept back from that refund, and needs a note. The fee shrinks with the units, and
        shipping is paid only if one came that earns it. The deduction comes off last, and its units still
        count as returned.
        """
        if deduction:
            _require_note(note, "A deduction")
        return self._take(Return, return_id, _receipt(units, deduction), by, note, quoted=quoted)

    def fingerprint(self, quote: Return | Amendment | Verdict) -> str:
        """Given to the action as `quoted`, it has any other result refused with `quote_changed`."""
        return key_digest(dumps(quote))

    def quote_exception(self, order_id: str, items: Sequence[ReturnItem], policies: PolicyEngine) -> Verdict:
        """What `make_exception` would grant now. It changes nothing."""
        with self._records.for_order(order_id) as work:
            order = work.order(order_id)
        return waived(policies, order, items, _shop_day(policies, order, self._clock.now()))

    def make_exception(
        self,
        order_id: str,
        items: Sequence[ReturnItem],
        policies: PolicyEngine,
        *,
        note: str,
        by: str | None = None,
        after: str | None = None,
        quoted: str | None = None,
    ) -> Return:
        """Open a return that the policy denies. If the order has an exception already, `after` names it."""
        _require_note(note, "An exception")
        now = self._clock.now()
        with self._records.for_order(order_id) as work:
            order = work.order(order_id)
            returns = [ours for ours, _ in work.history(order.id).returns]
            if repeated := repeated_exception(returns, items, after):
                return repeated
            today = _shop_day(policies, order, now)
            self._require_quoted(verdict := waived(policies, order, items, today), quoted)
            opened = work.open_return(verdict, today)
            _record(work, opened, now, {"was": None, "by": by, "note": note, "codes": opened.verdict.codes})
            return opened

    def lapse(self, now: datetime | None = None) -> list[Return]:
        """End the returns whose last day to send is over in every time zone."""
        return self._lapse(Return, now)

    def approve_amendment(
        self, amendment_id: str, *, by: str | None = None, note: str | None = None
    ) -> Amendment:
        """Agree to an exchange in review, or confirm that an order can still be changed or cancelled."""
        return self._take(Amendment, amendment_id, [self._approved], by, note)

    def reject_amendment(
        self, amendment_id: str, *, by: str | None = None, note: str | None = None
    ) -> Amendment:
        """Free its units and its stock, pay back a difference that was paid, and reject what rests on it."""
        return self._take(Amendment, amendment_id, [_rejected], by, note)

    def quote_exchange_receipt(self, amendment_id: str, units: Mapping[str, int] | None = None) -> Amendment:
        """The exchange as `receive_exchange` would leave it now. It changes nothing."""
        return self._quote(Amendment, amendment_id, _exchange_receipt(units))

    def receive_exchange(
        self,
        amendment_id: str,
        units: Mapping[str, int] | None = None,
        *,
        by: str | None = None,
        note: str | None = None,
        quoted: str | None = None,
    ) -> Amendment:
        """Exchange what came: all of it, or `units` of each line named. The rest is freed, with its stock."""
        return self._take(Amendment, amendment_id, _exchange_receipt(units), by, note, quoted=quoted)

    def mark_paid(
        self,
        amendment_id: str,
        *,
        charge: str | None = None,
        method: str | None = None,
        by: str | None = None,
        note: str | None = None,
    ) -> Amendment:
        """The difference has been paid. `charge` is that payment's id, to which any refund of it will go.

        With a payments port it is needed, since a gateway can refund nothing else.
        """
        now, charge, has_gateway = self._clock.now(), (charge or "").strip(), self._records.has_gateway()

        def lapsed(ours: Amendment, _: History) -> Amendment:
            """Overdue money is refused, whether or not a sweep has run."""
            return ours.lapse(earliest_day(now)) if ours.status == "due" else ours

        def paid(ours: Amendment, _: History) -> Amendment:
            message = (
                f"Give the id of the payment for {ours.id}, as the gateway has it. A refund would go to it."
            )
            require(charge or not has_gateway or ours.status != "due", "charge_needed", message)
            return ours.mark_paid(charge, method, now)

        self._take(Amendment, amendment_id, [lapsed])
        return self._take(Amendment, amendment_id, [paid], by, note)

    def lapse_amendments(self, now: datetime | None = None) -> list[Amendment]:
        """End the swaps whose last day to pay, or to send the goods, is over in every time zone."""
        return self._lapse(Amendment, now)

    def close(self, ticket_id: str, *, by: str | None = None, note: str | None = None) -> Ticket:
        """Close a ticket. The same matter can then open a new one."""
        with self._records.for_record(Ticket, ticket_id) as work:
            ticket = work.known(Ticket, ticket_id)
            closed = evolve(ticket, status="closed")
            if closed != ticket:
                work.save(closed)
                _record(work, closed, self._clock.now(), {"was": ticket.status, "by": by, "note": note})
            return closed

    def _approved(self, ours: R, _: History) -> R:
        return ours.approve(self._clock.now().date())

    def _lapse(self, kind: type[R], now: datetime | None) -> list[R]:
        today = earliest_day(now := now or self._clock.now())
        overdue = self._records.overdue(kind, today)

        def lapsed(ours: R, _: History) -> R:
            """A billed swap is undone once its gateway says that it is unpaid, so this is a last resort."""
            return ours.lapse(today - _BILL_GRACE if isinstance(ours, Amendment) and ours.bill else today)

        after = (self._take(kind, late, [lapsed], at=now) for late in overdue)
        return [ours for ours in after if ours.status in ("lapsed", "undone")]  # others moved on meanwhile

    def _take(
        self,
        kind: type[R],
        record_id: str,
        steps: Sequence[Step[R]],
        by: str | None = None,
        note: str | None = None,
        at: datetime | None = None,
        quoted: str | None = None,
    ) -> R:
        at = at or self._clock.now()
        with self._records.for_record(kind, record_id) as work:
            ours = work.known(kind, record_id)
            if stages := list(_stages(ours, work.history(ours.order_id), steps)):
                self._require_quoted(stages[-1], quoted)
            for stage in stages:
                save_step(work, stage, at, {"was": ours.status, "by": by, "note": note})
                ours = work.known(kind, record_id)
            return ours

    def _quote(self, kind: type[R], record_id: str, steps: Sequence[Step[R]]) -> R:
        with self._records.for_record(kind, record_id) as work:
            ours = work.known(kind, record_id)
            stages = list(_stages(ours, work.history(ours.order_id), steps))
        require(stages, "not_open", f"{ours.id} waits for no goods.")
        return stages[-1]

    def _require_quoted(self, result: Return | Amendment | Verdict, quoted: str | None) -> None:
        message = "This is no longer what was shown, so nothing was done. Look at it again."
        require(quoted is None or quoted == self.fingerprint(result), "quote_changed", message)


def _stages(ours: R, history: History, steps: Sequence[Step[R]]) -> Iterator[R]:
    """The record after each step that changes it."""
    for step in steps:
        if (after := step(ours, history)) != ours:
            yield (ours := cut_to_fit(after, *history) if after.stands else after)


def _receipt(units: Mapping[str, int] | None, deduction: Money | None) -> list[Step[Return]]:
    return [
        lambda ours, history: ours.receive(before_returns(history.exported, history.amendments), units),
        lambda ours, _: ours.pay(deduction),
    ]


def _exchange_receipt(units: Mapping[str, int] | None) -> list[Step[Amendment]]:
    def received(ours: Amendment, history: History) -> Amendment:
        others = [other for other in history.amendments if other.id != ours.id]
        order = standing_order(history.exported, history.returns, others).order
        return exchange_received(ours, ours.units if units is None else units, order)

    return [received]


def _rejected(ours: R, _: History) -> R:
    return ours.reject()


def _shop_day(policies: PolicyEngine, order: Order, now: datetime) -> date:
    return now.astimezone(ZoneInfo(policies.policy_for(order).timezone)).date()


def _require_note(note: str | None, what: str) -> None:
    require(note and note.strip(), "note_needed", f"{what} needs a note that says why.")


def earliest_day(now: datetime) -> date:
    return (now.astimezone(UTC) - _LAST_TIME_ZONE).date()


def save_step(work: UnitOfWork, after: Return | Amendment, at: datetime, detail: dict[str, object]) -> None:
    """Save a step with its entry in the trail. `detail` says what the status `was`, and who took the step."""
    with telling_overpayments(work, after, at):
        work.save(after)
        _record(work, work.known(type(after), after.id), at, detail)  # read again: `unmatched` may change
    end_dependents(work, after, at)


def ticket_for(work: UnitOfWork, kind: str, swap: Amendment, reason: str, at: datetime) -> None:
    case = {"order": swap.order_id, "amendment": swap.id, "reason": reason}
    matter = Matter(kind, f"{kind}:{swap.id}", case, swap.change.due, "high")
    work.open_ticket(matter, at, {"amendment": swap.id})


@contextmanager
def telling_overpayments(work: UnitOfWork, after: Return | Amendment, at: datetime) -> Iterator[None]:
    """Each that the block saves has an event of its own, since a swap's `payouts` are paid only once."""
    known = work.known(Amendment, after.id).overpayments if isinstance(after, Amendment) else {}
    yield
    for payout_id in after.overpayments if isinstance(after, Amendment) else ():
        if payout_id not in known:
            work.record(payout_entry(work.payout(payout_id), "overpaid", at, {}), after)


def end_dependents(work: UnitOfWork, changed: Return | Amendment, at: datetime) -> None:
    """If it has fallen through, so does each amendment that was priced as if it would go ahead.

    However it ended, staff are told of any goods that had come for it.
    """
    if isinstance(changed, Amendment) and changed.received and not changed.stands:
        ticket_for(work, "goods_held", changed, "Its goods came, and its difference was never paid.", at)
    while not changed.stands and (
        resting := [
            later
            for later in work.history(changed.order_id).amendments
            if later.is_open and changed.id in later.rests_on
        ]
    ):
        save_step(
            work, resting[0].set_status(changed.status), at, {"was": resting[0].status, "by": changed.id}
        )


def _record(
    work: UnitOfWork, changed: Return | Amendment | Ticket, at: datetime, detail: dict[str, object]
) -> None:
    """No record takes a step twice, so the two make a stable id."""
    step = "received" if changed.status == detail["was"] else changed.status  # goods may come before money
    kind = "ticket" if isinstance(changed, Ticket) else changed.kind
    if not isinstance(changed, Ticket):
        detail["amount"] = None if changed.amount is None else str(changed.amount.amount)
    if not isinstance(changed, Ticket) and changed.units:
        detail["units"] = changed.units
    if isinstance(changed, Return):
        if changed.verdict.as_credit:
            detail["credit"] = str(changed.total.amount)
        if changed.cuts:
            detail["cuts"] = changed.cuts
        if changed.deduction:
            detail["deduction"] = str(changed.deduction.amount)
    work.record(Entry(f"{changed.id}:{step}", at, f"{kind}.{step}", changed.id, to_json(detail)), changed)
