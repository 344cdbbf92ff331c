"""The staff's use cases. A change, its entry in the trail and its event are one unit of work.

An action that has been taken already changes nothing, and gives the record as it stands.
Approving and receiving judge the order again under its lock, and cut the return or refuse it.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from attrs import evolve

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.reconciliation import payable
from frontdesk.domain.return_life import UNPAID_ENDS, Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.standing import before_returns, still_possible, with_exchanges
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.domain.waivers import repeated_exception, waived
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import to_json
from frontdesk.ports.staff import OrderWork, StaffRecords, UnitOfWork
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

_LAST_TIME_ZONE = timedelta(hours=12)  # behind UTC

Step = Callable[[Return, Order], Return]


class StaffActions:
    """What staff can do to returns, amendments and tickets. The trail keeps `by` and `note` for good."""

    def __init__(self, records: StaffRecords, clock: Clock) -> None:
        self._records = records
        self._clock = clock

    def approve(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        """End a return's review. It is then refunded, or waits for its goods, as its policy says."""
        now = self._clock.now()
        return self._take(return_id, [lambda one, _: one.approve(now.date())], now, by, note)

    def reject(self, return_id: str, *, by: str | None = None, note: str | None = None) -> Return:
        """End an open return unpaid, and free its units and its money."""
        return self._take(return_id, [lambda one, _: one.reject()], self._clock.now(), by, note)

    def receive(
        self,
        return_id: str,
        units: Mapping[str, int] | None = None,
        *,
        deduction: Money | None = None,
        by: str | None = None,
        note: str | None = None,
    ) -> Return:
        """Refund what came: all of it, or `units` of each line named. The rest is freed.

        A `deduction` is kept back from that refund, and needs a note.
        """
        if deduction:
            _require_note(note, "A deduction")
        steps: list[Step] = [lambda one, order: one.receive(order, units), lambda one, _: one.pay(deduction)]
        return self._take(return_id, steps, self._clock.now(), by, note)

    def quote_exception(self, order_id: str, items: Sequence[ReturnItem], policies: PolicyEngine) -> Verdict:
        """What `make_exception` would grant now. It changes nothing."""
        with self._records.for_order(order_id) as work:
            order = known_order(work, order_id)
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
    ) -> Return:
        """Open a return that the policy denies. If the order has an exception already, `after` names it."""
        _require_note(note, "An exception")
        now = self._clock.now()
        with self._records.for_order(order_id) as work:
            order = known_order(work, order_id)
            returns = [one for one, _ in work.history(order.id)[1]]
            if repeated := repeated_exception(returns, items, after):
                return repeated
            today = _shop_day(policies, order, now)
            opened = work.open_return(waived(policies, order, items, today), today)
            _record(work, opened, now, {"was": None, "by": by, "note": note, "codes": opened.verdict.codes})
            return opened

    def lapse(self, now: datetime | None = None) -> list[Return]:
        """End the returns whose last day to send is over in every time zone."""
        now = now or self._clock.now()
        today = _earliest_day(now)
        overdue = self._records.overdue(today)
        after = (self._take(one, [lambda one, _: one.lapse(today)], now, None, None) for one in overdue)
        return [one for one in after if one.status == "lapsed"]  # the others were received meanwhile

    def approve_amendment(
        self, amendment_id: str, *, by: str | None = None, note: str | None = None
    ) -> Amendment:
        """Agree to an exchange in review, or confirm that an order can still be changed or cancelled."""
        now = self._clock.now()
        return self._amend(amendment_id, lambda one: one.approve(now.date()), now, by, note)

    def reject_amendment(
        self, amendment_id: str, *, by: str | None = None, note: str | None = None
    ) -> Amendment:
        """Free its units and its stock, pay back a difference that was paid, and reject what rests on it."""
        return self._amend(amendment_id, lambda one: one.end("rejected"), self._clock.now(), by, note)

    def receive_exchange(
        self, amendment_id: str, *, by: str | None = None, note: str | None = None
    ) -> Amendment:
        """Record that all of an exchange's goods came. If only some did, reject it instead."""
        return self._amend(amendment_id, Amendment.receive, self._clock.now(), by, note)

    def mark_paid(
        self,
        amendment_id: str,
        *,
        charge: str | None = None,
        method: str | None = None,
        by: str | None = None,
        note: str | None = None,
    ) -> Amendment:
        """The difference has been paid. `charge` is that payment's id, to which any refund of it will go."""
        now = self._clock.now()
        today = _earliest_day(now)  # money that is overdue is refused, whether or not a sweep has run
        self._amend(
            amendment_id, lambda one: one.lapse(today) if one.status == "due" else one, now, None, None
        )
        return self._amend(amendment_id, lambda one: one.mark_paid(charge, method), now, by, note)

    def lapse_amendments(self, now: datetime | None = None) -> list[Amendment]:
        """End the swaps whose last day to pay, or to send the goods, is over in every time zone."""
        now = now or self._clock.now()
        step = partial(Amendment.lapse, today=_earliest_day(now))
        waiting = (*self._records.amendments("due"), *self._records.amendments("authorised"))
        after = [self._amend(one.id, step, now, None, None) for one in waiting if step(one) != one]
        return [one for one in after if one.status in ("lapsed", "undone")]

    def close(self, ticket_id: str, *, by: str | None = None, note: str | None = None) -> Ticket:
        """Close a ticket. The same matter can then open a new one."""
        with self._records.for_ticket(ticket_id) as work:
            ticket = known_ticket(work, ticket_id)
            closed = evolve(ticket, status="closed")
            if closed != ticket:
                work.save_ticket(closed)
                _record(work, closed, self._clock.now(), {"was": ticket.status, "by": by, "note": note})
            return closed

    def _amend(
        self,
        amendment_id: str,
        step: Callable[[Amendment], Amendment],
        now: datetime,
        by: str | None,
        note: str | None,
    ) -> Amendment:
        with self._records.for_amendment(amendment_id) as work:
            before = known_amendment(work, amendment_id)
            after = step(before)
            if after == before:
                return before
            if after.stands:
                order = after.change.order
                after = still_possible(after, *work.history(order), work.amendments(order))
            save_step(work, before, after, now, {"by": by, "note": note})
            return after

    def _take(
        self, return_id: str, steps: Sequence[Step], now: datetime, by: str | None, note: str | None
    ) -> Return:
        with self._records.for_return(return_id) as work:
            before = known_return(work, return_id)
            exported, returns = work.history(before.verdict.order)
            amendments = work.amendments(exported.id)
            exported = before_returns(exported, amendments)
            for step in steps:
                after = step(before, exported)
                if after == before:
                    continue
                if after.status not in UNPAID_ENDS:  # a step towards payment
                    after = payable(after, exported, returns, partial(with_exchanges, amendments=amendments))
                work.save_return(after)
                was, before = before.status, known_return(work, return_id)  # `unmatched` may change too
                _record(work, before, now, {"was": was, "by": by, "note": note})
            return before


def _shop_day(policies: PolicyEngine, order: Order, now: datetime) -> date:
    return now.astimezone(ZoneInfo(policies.policy_for(order).timezone)).date()


def _require_note(note: str | None, what: str) -> None:
    require(note and note.strip(), "note_needed", f"{what} needs a note that says why.")


def _earliest_day(now: datetime) -> date:
    return (now.astimezone(UTC) - _LAST_TIME_ZONE).date()


def save_step(
    work: UnitOfWork, before: Amendment, after: Amendment, at: datetime, detail: Mapping[str, object]
) -> None:
    """Save an amendment's step with its entry in the trail."""
    work.save_amendment(after)
    step = "received" if after.status == before.status else after.status  # goods may come before the money
    said = {
        "was": before.status,
        **detail,
        "amount": None if after.amount is None else str(after.amount.amount),
    }
    work.record(Entry(f"{after.id}:{step}", at, f"{after.kind}.{step}", after.id, to_json(said)), after)
    end_dependents(work, after, at)


def end_dependents(work: UnitOfWork, changed: Amendment, at: datetime) -> None:
    """If it has fallen through, so does each amendment that was priced as if it would go ahead."""
    while not changed.stands and (
        resting := [
            later
            for later in work.amendments(changed.change.order)
            if later.is_open and changed.id in later.rests_on
        ]
    ):
        save_step(work, resting[0], resting[0].end(changed.status), at, {"by": changed.id})


def _record(work: UnitOfWork, changed: Return | Ticket, at: datetime, detail: dict[str, object]) -> None:
    """No record reaches a status twice, so the two make a stable id."""
    key, kind = f"{changed.id}:{changed.status}", "ticket"
    if isinstance(changed, Return):
        kind = "refund"
        detail |= {"amount": str(changed.amount.amount), "units": changed.units}
        if changed.cuts:
            detail["cuts"] = changed.cuts
        if changed.deduction:
            detail["deduction"] = str(changed.deduction.amount)
    work.record(Entry(key, at, f"{kind}.{changed.status}", changed.id, to_json(detail)), changed)


def known_order(work: OrderWork, order_id: str) -> Order:
    if found := work.find_order(order_id):
        return found
    raise RuleError("unknown_order", f"There is no order {order_id}.")


def known_return(work: UnitOfWork, return_id: str) -> Return:
    if found := work.find_return(return_id):
        return found
    raise RuleError("unknown_return", f"There is no return {return_id}.")


def known_amendment(work: UnitOfWork, amendment_id: str) -> Amendment:
    if found := work.find_amendment(amendment_id):
        return found
    raise RuleError("unknown_amendment", f"There is no amendment {amendment_id}.")


def known_ticket(work: UnitOfWork, ticket_id: str) -> Ticket:
    if found := work.find_ticket(ticket_id):
        return found
    raise RuleError("unknown_ticket", f"There is no ticket {ticket_id}.")
