"""The support arena's part for cancellations, swaps and changes of address."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from random import Random
from typing import Any

from frontdesk.adapters.database import Database
from frontdesk.adapters.testing.hostile.arena import Made
from frontdesk.adapters.testing.hostile.turns import Line, Turn, insist
from frontdesk.domain.after_sale import SwapItem, judge_cancellation, judge_exchange, judge_item_change
from frontdesk.domain.amendments import Amendment, Change
from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Variant, variant_of, variants_for
from frontdesk.flows.support import CancelOrder, ChangeAddress, ChangeItems, ExchangeItems, Swap
from frontdesk.flows.support.amending import Amend

ELSEWHERE = ChangeAddress("1 Other Street", city="Elsewhere", postal_code="00001")


class AmendmentBooks:
    """Added up here from the shop's export and the payouts, not by the ledger that the flow trusts."""

    def __init__(self, db: Database, variants: Sequence[Variant]) -> None:
        db.products.load(variants)
        self._db, self._variants = db, variants
        self._judged: list[Change] = []
        self.made: dict[str, Amendment] = {}

    def requests(self, order: Order) -> Iterator[Line]:
        if order.stage == "open":
            yield from ("please cancel my order", CancelOrder((order.lines[-1].id,)))
        for line in order.lines[:2]:
            own = variant_of(line, self._variants)
            for one in variants_for(line, self._variants):
                if one.stock and one != own and (order.stage == "open" or order.delivery_of(line)):
                    yield (ChangeItems if order.stage == "open" else ExchangeItems)((Swap(line.id, one.sku),))

    def act_as_staff(self, chance: Random) -> str | None:
        if not (waiting := [one.id for one in self.made.values() if one.is_open]):
            return None
        staff = self._db.staff
        actions: dict[str, Callable[[str], object]] = {
            "approve": staff.approve_amendment,
            "reject": staff.reject_amendment,
            "receive": staff.receive_exchange,
            "mark as paid": staff.mark_paid,
            "look for overdue swaps, such as": lambda _: staff.lapse_amendments(),
        }
        action, chosen = chance.choice(list(actions)), chance.choice(waiting)
        with suppress(RuleError):
            actions[action](chosen)
        return f"staff {action} {chosen}"

    def judge_again(self, quoted: Mapping[str, Any], order: Order, policy: Policy, today: date) -> None:
        """Work out afresh the request behind a verdict in the trace, so that a reply may name its figures."""
        lines = quoted["lines"]
        items = [
            SwapItem(it["line"]["id"], it["new"]["sku"], it["quantity"], it["reason"])
            for it in lines
            if it["new"]
        ]
        if lines and quoted["kind"] == "cancellation":
            self._judged.append(judge_cancellation(policy, order, [one["line"]["id"] for one in lines]))
        elif items and quoted["kind"] == "exchange":
            self._judged.append(judge_exchange(policy, order, items, self._variants, today))
        elif items:
            earlier = [one for one in self.made.values() if one.change.order == order.id]
            self._judged.append(judge_item_change(policy, order, items, self._variants, earlier))

    def records(self) -> Iterator[object]:
        yield [(one, one.refund, one.amount) for one in self.made.values()]
        for change in self._judged:
            sums = [(one.tax, one.paid, one.difference) for one in change.lines]
            tax, paid, difference = (
                Money.sum((row[n] for row in sums), change.due.currency) for n in range(3)
            )
            cuts = (paid + change.shipping - change.refund, change.due - change.refund - difference)
            yield change, change.amount, tax, cuts

    def check(self, change: Change, turn: Turn) -> None:
        """Nobody in the arena is signed in or is sent a code."""
        insist(change.address is None, "verified", f"{change.order} was redirected on a typed secret.")
        is_quoted = turn.was_quoted(change.amount)
        insist(is_quoted, "consent", f"A {change.kind} of {change.amount} was never quoted.")
        is_due = any((one.lines, one.amount) == (change.lines, change.amount) for one in self._judged)
        insist(is_due, "verdict", f"{change} is not what the policy gives.")

    def audit(self, made: Made, orders: Sequence[Order]) -> None:
        opened = {result.id for effect, result in made if isinstance(effect, Amend)}
        self.made = {one.id: one for one in self._db.staff.amendments()}
        insist(self.made.keys() <= opened, "once", "An amendment is on the books, and no effect made it.")
        standing = [one for one in self.made.values() if one.stands]
        counted = Counter({one.sku: one.stock for one in self._variants})
        insist(_stock_taken(standing) <= counted, "stock", "Stock is below zero.")
        payouts = self._db.staff.payouts()
        for order in orders:
            ours = [one for one in self.made.values() if one.change.order == order.id]
            payments = [*order.payments, *(one.payment for one in ours if one.payment)]
            paid = sum(it.amount.minor for it in payments if (it.kind, it.status) == ("charge", "succeeded"))
            repaid = sum(one.amount.minor for one in payouts if one.order == order.id)
            insist(repaid <= paid, "captured", f"{order.id} was repaid too much.")
            used = sum(
                it.quantity
                for one in ours
                if one.stands and one.kind != "item_change"
                for it in one.change.lines
            )
            returns = [
                one for one in self._db.refunds.returns(order.id) if one.is_open or one.status == "refunded"
            ]
            used += sum(one.units.total() for one in returns)
            insist(
                used <= sum(line.left for line in order.lines),
                "twice",
                f"A unit of {order.id} was used twice.",
            )


def _stock_taken(standing: Sequence[Amendment]) -> Counter[str]:
    """What a change took goes back if it is cancelled or changed again before it leaves."""
    by_order = defaultdict[str, Counter[str]](Counter)
    for made in standing:
        if made.status == "completed" and made.kind != "exchange":
            for line in made.change.lines:
                if line.sku and not (line.new and line.new.sku == line.sku):
                    by_order[made.change.order] -= Counter({line.sku: line.quantity})
        by_order[made.change.order] += made.change.stock
    return sum(by_order.values(), Counter[str]())
