"""A return's life, from the verdict to the money.

    in_review -> authorised -> received -> refunded
    An open return can also end unpaid: rejected by staff, cancelled by the customer, or lapsed.

While it is open its units and its amount are reserved. One that ends unpaid frees them.
A step that has already been taken changes nothing, and one that can no longer be taken raises `RuleError`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Literal

from attrs import evolve, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.json_form import Value
from frontdesk.domain.ledger import Ledger, refunded_for_returns
from frontdesk.domain.line_matching import LineMark, match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.payouts import left_on_charges, split_refund
from frontdesk.domain.receipts import lines_received, payouts_of, shipping_earned
from frontdesk.domain.tags import stored_as
from frontdesk.domain.verdicts import Payout, RefundedLine, Verdict
from frontdesk.domain.words import folded

Status = Literal["in_review", "authorised", "received", "refunded", "rejected", "cancelled", "lapsed"]
OPEN = ("in_review", "authorised", "received")
UNPAID_ENDS = ("rejected", "cancelled", "lapsed")
CUTS = {
    "unknown_line": "the order no longer has one of its items",
    "already_returned": "the order shows that units of it have gone back already",
    "shipping_refunded": "the order's shipping has been refunded already",
    "capped_at_paid": "no more is left of what was paid for the order",
    "already_refunded": "the shop has since made a refund that seems to be for it",
}


@stored_as("Return")
@frozen
class Return(Value):
    """An accepted verdict, and how far the return has got.

    `lines`, `amount` and `payouts` shrink if fewer units arrive, or if `capped` cuts them. A step taken too
    early or after the end raises `in_review`, `not_received` or `not_open`, and a receipt of no units
    raises `nothing_received`. If the order has changed so that nothing can be paid, `capped` raises
    `unknown_line`, `already_returned`, `nothing_left_to_refund` or `already_refunded`.
    """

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

    def authorise(self, today: date) -> "Return":
        if not self.verdict.paid_on_receipt:
            return evolve(self, status="refunded")
        days = self.verdict.send_within_days
        return evolve(self, status="authorised", send_by=None if days is None else today + timedelta(days))

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def units(self) -> Counter[str]:
        """By line."""
        units: Counter[str] = Counter()
        for line in self.lines:
            units[line.line] += line.quantity
        return units

    @property
    def shipping(self) -> Money:
        earned = shipping_earned(self.verdict, self.lines)
        return earned.times(0) if "shipping_refunded" in self.cuts else earned

    def approve(self, today: date) -> "Return":
        if self.status in UNPAID_ENDS:
            raise self._too_late("approved")
        return self.authorise(today) if self.status == "in_review" else self

    def receive(self, order: Order, units: Mapping[str, int] | None = None) -> "Return":
        """The goods have come: all of them, or so many units of each line named and none of the others."""
        require(self.status != "in_review", "in_review", f"{self.id} is in review: approve it first.")
        if self.status != "authorised":
            other_units = units is not None and Counter(units) != self.units
            repeated = self.cuts and Counter(units) >= self.units  # the same goods came, and were cut
            if self.status in UNPAID_ENDS or (other_units and not repeated):
                raise self._too_late(
                    "received" if self.status in UNPAID_ENDS else "received with other units"
                )
            return self
        if units is None:
            return evolve(self, status="received")
        self._check_units(units)
        return evolve(self._only(units, order), status="received")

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
        if self.shipping and order.shipping_refunded:
            cuts.append("shipping_refunded")
        cut = self if tuple(cuts) == self.cuts else evolve(self, cuts=tuple(cuts))._only(units, order)
        if cut.amount > ledger.refundable:
            if not ledger.refundable:
                raise self._unpayable("nothing_left_to_refund", "nothing is left to refund", ledger)
            cuts.append("capped_at_paid")
        amount = min(cut.amount, ledger.refundable)
        payouts = payouts_of(amount, cut.payouts)
        if overdraws(order, payouts):
            payouts = split_refund(order, amount, [payout.method for payout in self.payouts])
        return evolve(cut, amount=amount, payouts=payouts, cuts=tuple(dict.fromkeys(cuts)))

    def pay(self, deduction: Money | None = None) -> "Return":
        """A deduction, as for wear or a missing part, comes off what would otherwise be paid."""
        require(self.status in ("received", "refunded"), "not_received", f"{self.id} has not been received.")
        if not deduction or deduction == self.deduction:
            return evolve(self, status="refunded")
        if self.status == "refunded":
            raise self._too_late("paid less another deduction")
        fits = deduction.currency == self.amount.currency and 0 < deduction.minor < self.amount.minor
        message = f"A deduction from {self.id} is above zero and below the {self.amount} that is due."
        require(fits, "bad_deduction", message)
        amount = self.amount - deduction
        payouts = payouts_of(amount, self.payouts)
        return evolve(self, status="refunded", amount=amount, payouts=payouts, deduction=deduction)

    def reject(self) -> "Return":
        return self._end("rejected")

    def cancel(self) -> "Return":
        return self._end("cancelled")

    def is_overdue(self, today: date) -> bool:
        return self.status == "authorised" and self.send_by is not None and today > self.send_by

    def lapse(self, today: date) -> "Return":
        """Changes nothing unless the goods are overdue."""
        return self._end("lapsed") if self.is_overdue(today) else self

    def _end(self, status: Status) -> "Return":
        if not self.is_open and self.status != status:
            raise self._too_late(status)
        return evolve(self, status=status)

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

    def _check_units(self, units: Mapping[str, int]) -> None:
        expected = self.units
        for line, count in units.items():
            require(
                line in expected, "unknown_line", f"{self.id} has no line {line}, only {', '.join(expected)}."
            )
            fits = type(count) is int and 0 <= count <= expected[line]
            require(fits, "bad_quantity", f"Line {line} of {self.id}: units go from 0 to {expected[line]}.")
        require(any(units.values()), "nothing_received", f"If nothing of {self.id} came, reject it.")

    def _too_late(self, step: str) -> RuleError:
        return RuleError("not_open", f"{self.id} was {self.status}, so it cannot be {step}.")


def line_marks(ours: Return) -> tuple[LineMark, ...]:
    """What identifies the return's lines in a later export, whose line ids may have shifted."""
    return tuple({one.line: LineMark(one.line, one.name) for one in ours.verdict.lines}.values())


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
    changed = overdraws(order, verdict.payouts) or (verdict.shipping and order.shipping_refunded)
    return "order_changed" if changed else None


def overdraws(order: Order, payouts: Sequence[Payout]) -> bool:
    left = {charge.id: amount.minor for charge, amount in left_on_charges(order).items()}
    return any(payout.amount.minor > left.get(payout.charge, 0) for payout in payouts)
