"""A return, from the verdict to the money. `life.py` has the table of its statuses."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Literal, Self

from attrs import evolve, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.ledger import Ledger, refunded_for_returns, unpaid
from frontdesk.domain.life import RETURN_LIFE, UNPAID_ENDS as UNPAID_ENDS, Lifecycle
from frontdesk.domain.line_matching import LineMark, match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.payouts import overdraws, payouts_of, refitted
from frontdesk.domain.receipts import lines_received, shipping_earned
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import CREDIT, Payout, RefundedLine, Verdict
from frontdesk.domain.words import folded

Status = Literal["in_review", "authorised", "received", "refunded", "rejected", "cancelled", "lapsed"]
CUTS = {
    "unknown_line": "the order no longer has one of its items",
    "already_returned": "the order shows that units of it have gone back already",
    "shipping_refunded": "the order's shipping has been refunded already",
    "shipping_returned": "some of the order's shipping has been refunded already",
    "capped_at_paid": "no more is left of what was paid for the order",
    "already_refunded": "the shop has since made a refund that seems to be for it",
}


@stored_as("Return")
@frozen
class Return(Lifecycle):
    """An accepted verdict, and how far the return has got.

    `lines`, `amount` and `payouts` shrink if fewer units arrive, or if `capped` cuts them. A step taken too
    early or after the end raises `in_review`, `not_received` or `not_open`, and a receipt of no units
    raises `nothing_received`. If the order has changed so that nothing can be paid, `capped` raises
    `unknown_line`, `already_returned`, `nothing_left_to_refund` or `already_refunded`.
    """

    life = RETURN_LIFE

    id: str
    status: Status
    opened: date
    verdict: Verdict
    lines: tuple[RefundedLine, ...]
    amount: Money
    payouts: tuple[Payout, ...]
    send_by: date | None = None
    unmatched: bool = False  # the shop's export may already count it, so it may be counted twice
    cuts: tuple[str, ...] = ()  # why `capped` made it smaller, as keys of CUTS
    deduction: Money | None = None  # what staff kept back on receipt; `amount` is already less it

    @classmethod
    def open(cls, return_id: str, verdict: Verdict, today: date) -> "Return":
        opened = cls(return_id, "in_review", today, verdict, verdict.lines, verdict.refund, verdict.payouts)
        return opened if verdict.needs_review else opened.authorise(today)

    def authorise(self, today: date) -> Self:
        if not self.verdict.paid_on_receipt:
            return self.set_status("refunded")
        days = self.verdict.send_within_days
        send_by = None if days is None else today + timedelta(days)
        return evolve(self.set_status("authorised"), send_by=send_by)

    @property
    def kind(self) -> Literal["refund"]:
        """As its events name it."""
        return "refund"

    @property
    def order_id(self) -> str:
        return self.verdict.order

    @property
    def bonus(self) -> Money:
        """What store credit adds to `amount`. It is the shop's gift, so it counts against no cap."""
        return self.verdict.bonus_on(self.lines if self.verdict.as_credit else ())

    @property
    def total(self) -> Money:
        """What the customer gets."""
        return self.amount + self.bonus

    @property
    def owed(self) -> tuple[Payout, ...]:
        """Its `payouts`, or its store credit. That goes to no charge, so it is never among them."""
        return (Payout("", CREDIT, self.total),) if self.verdict.as_credit else self.payouts

    @property
    def paid_out(self) -> tuple[Payout, ...]:
        return self.owed if self.status == "refunded" else ()

    @property
    def units(self) -> Counter[str]:
        units: Counter[str] = Counter()
        for line in self.lines:
            units[line.line] += line.quantity
        return units

    @property
    def shipping(self) -> Money:
        earned = shipping_earned(self.verdict, self.lines)
        return earned.times(0) if "shipping_refunded" in self.cuts else earned

    def receive(self, order: Order, units: Mapping[str, int] | None = None) -> "Return":
        """The goods have come: all of them, or so many units of each line named and none of the others."""
        self._require_approved()
        if self.status != "authorised":
            other_units = units is not None and Counter(units) != self.units
            were_cut = self.cuts and Counter(units) >= self.units  # the same goods came
            if self.stands and other_units and not were_cut:
                raise self._not_open("received with other units")
            return self._repeated("received")
        if units is None:
            return self.set_status("received")
        self.check_receipt(units)
        return self._only(units, order).set_status("received")

    def capped(self, order: Order, line_ids: Mapping[str, str] | None = None) -> "Return":
        """Cut to what the order can still bear. Raises `RuleError` if that is nothing.

        Call it whenever a return is approved or received, in the same transaction. `order` counts every other
        return, and not this one. `line_ids` gives each line's id today; without it, lines are found by name.
        """
        ids = match_lines(line_marks(self), order.lines) if line_ids is None else line_ids
        left, units, cuts = {line.id: line.left for line in order.lines}, {}, list(self.cuts)
        for line, asked in self.units.items():
            units[line] = min(asked, left[ids[line]]) if line in ids else 0
            if line in ids:
                left[ids[line]] -= units[line]
            if units[line] < asked:
                cuts.append("already_returned" if line in ids else "unknown_line")
        ledger = Ledger.of(order)
        if not any(units.values()):
            raise self._unpayable(cuts[-1], CUTS[cuts[-1]], ledger)
        verdict = self.verdict
        if self.shipping and order.shipping_refunded:
            cuts.append("shipping_refunded")
        elif order.shipping_returned and self.shipping > order.shipping_left:
            cuts.append("shipping_returned")
            verdict = evolve(verdict, shipping=order.shipping_left)
        cut = evolve(self, cuts=tuple(cuts), verdict=verdict)
        cut = self if cut == self else cut._only(units, order)
        if cut.amount > ledger.refundable:
            if not ledger.refundable:
                raise self._unpayable("nothing_left_to_refund", "nothing is left to refund", ledger)
            cuts.append("capped_at_paid")
        amount = min(cut.amount, ledger.refundable)
        payouts = refitted(order, amount, self.payouts)
        return evolve(cut, amount=amount, payouts=payouts, cuts=tuple(dict.fromkeys(cuts)))

    def pay(self, deduction: Money | None = None) -> "Return":
        """A deduction, as for wear or a missing part, comes off what would otherwise be paid."""
        require(self.status in ("received", "refunded"), "not_received", f"{self.id} has not been received.")
        if not deduction or deduction == self.deduction:
            return self.set_status("refunded")
        if self.status == "refunded":
            raise self._not_open("paid less another deduction")
        fits = deduction.currency == self.amount.currency and 0 < deduction.minor < self.amount.minor
        message = f"A deduction from {self.id} is above zero and below the {self.amount} that is due."
        require(fits, "bad_deduction", message)
        amount = self.amount - deduction
        payouts = payouts_of(amount, self.payouts)
        return evolve(self.set_status("refunded"), amount=amount, payouts=payouts, deduction=deduction)

    def _only(self, units: Mapping[str, int], order: Order) -> "Return":
        fewer = evolve(self, lines=lines_received(self.lines, units, order))
        due = sum((line.refund for line in fewer.lines), fewer.shipping)
        amount = min(due, self.amount)  # the verdict may have been cut to what was paid
        return evolve(fewer, amount=amount, payouts=payouts_of(amount, self.payouts))

    def _unpayable(self, code: str, why: str, ledger: Ledger) -> RuleError:
        return RuleError(
            code,
            f"{self.id} cannot be paid: {why}. On order {self.verdict.order}, {ledger.captured} was captured "
            f"and {ledger.refunded} is refunded or reserved. Reject the return, or load a corrected export.",
        )


def line_marks(ours: Return) -> tuple[LineMark, ...]:
    """What identifies the return's lines in a later export, whose line ids may have shifted."""
    return tuple({line.line: LineMark(line.line, line.name) for line in ours.verdict.lines}.values())


def less_refunded(ours: Return, by_shop: Money) -> Return:
    """Cut so that, with what the shop has refunded for it by itself, no more is paid than was agreed."""
    left = ours.verdict.refund - by_shop
    if left >= ours.amount:
        return ours
    require(
        left.minor > 0,
        "already_refunded",
        f"{ours.id} cannot be paid: since it was opened, order {ours.verdict.order} shows {by_shop} refunded "
        "that seems to be for it. Reject it to close it. If that money was for something else, "
        "a new return can then be opened.",
    )
    cuts = tuple(dict.fromkeys((*ours.cuts, "already_refunded")))
    return evolve(ours, amount=left, payouts=payouts_of(left, ours.payouts), cuts=cuts)


def objection(order: Order, verdict: Verdict) -> str | None:
    """Why a verdict can no longer be paid on the order as it stands now, as a code; None if it can.

    Whatever pays a refund calls this in the same transaction, so that two conversations cannot both be
    paid. The codes are `denied`, `unknown_line`, `already_returned`, `nothing_left_to_refund` and
    `order_changed`. The last also covers a line id that now names another item, and another return that has
    since taken the order over `review_above`.
    """
    if verdict.decision == "deny":
        return "denied"
    returned = {line.id: line.returned for line in order.lines}
    for asked in verdict.lines:
        line = order.line(asked.line)
        if line is None:
            return "unknown_line"
        if returned[line.id] + asked.quantity > line.quantity:
            return "already_returned"
        if returned[line.id] != asked.after or folded(line.name) != folded(asked.name):
            return "order_changed"
        returned[line.id] += asked.quantity
    if verdict.refund > Ledger.of(order).refundable:
        return "nothing_left_to_refund"
    limit = None if verdict.needs_review else verdict.review_above
    if limit is not None and refunded_for_returns(order) + verdict.refund > limit:
        return "order_changed"  # another return has taken the order over the limit meanwhile
    changed = overdraws(order, verdict.payouts) or verdict.shipping > order.shipping_left or unpaid(order)
    return "order_changed" if changed else None
