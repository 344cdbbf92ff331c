"""Answers that are sums: what some lines cost, how an order was paid, and what a whole chat comes to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import astuple

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.life import UNPAID_ENDS
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.returns import part
from frontdesk.domain.verdicts import Payout
from frontdesk.flows import Say, Series
from frontdesk.flows.support import replies
from frontdesk.flows.support.amending import Amend, SwapWithdrawal
from frontdesk.flows.support.jobs.return_items import Refund
from frontdesk.flows.support.jobs.withdraw import Withdrawal
from frontdesk.flows.support.shop import OrderCase

MOST_NAMED = 20  # lines, in a sentence
# Whether an amount above zero is for the customer to pay. Any other kind may mean either, and is left out.
_IS_DUE = {"refund": False, "cancellation": False, "exchange": True, "item_change": True}


def items(order: Order, lines: Sequence[Line]) -> Iterator[Say]:
    """Cancelled units are left out. The sum is after discounts, and with tax."""
    goods, kept = (
        order.goods(),
        [line for line in lines if line.dropped < line.quantity and not line.cancelled],
    )
    if not kept:
        yield Say("amend_why_already_cancelled")
        return
    told = [
        Say(
            "units_at",
            count=line.quantity - line.dropped,
            item=replies.described(line),
            price=line.unit_price,
        )
        for line in kept[:MOST_NAMED]
    ]
    more = [Say("more_lines", count=len(kept) - MOST_NAMED)] * (len(kept) > MOST_NAMED)
    yield Say("items_of", order=order.id, items=Series((*told, *more), ";"))
    parts = (
        part(value, line.quantity - line.dropped, line.dropped, line.quantity)
        for line in kept
        for value in (goods[line.id], order.added_tax(line))
    )
    if [amount := Money.sum(parts, order.currency)] != [line.unit_price for line in kept]:
        yield Say("items_sum", amount=amount)


def paid(order: Order) -> Iterator[Say]:
    ledger = Ledger.of(order)
    if not ledger.charges:
        yield Say("no_charges", total=ledger.total)
        return
    yield Say("order_total", order=order.id, total=ledger.total)
    parts = [Payout(charge.id, charge.method, charge.amount) for charge in ledger.charges]
    whole = Say("payout", method=parts[0].method, amount=ledger.captured)
    is_plain = len(parts) > 1 or ledger.captured == ledger.total
    yield Say("paid_with", payouts=replies.payouts(parts) if is_plain else whole)
    if ledger.refunded:
        yield Say("refunded_so_far", amount=ledger.refunded)


def total(case: OrderCase) -> Iterator[Say]:
    made = {it.id: (it.kind, it.amount) for it in case.outcomes if it.status not in UNPAID_ENDS}
    undone = {key for it in case.earlier for key in _undoes(it.terms)}
    planned = [
        (it.terms.change.kind if isinstance(it.terms, Amend) else "refund", it.amount)
        for it in case.earlier
        if isinstance(it.terms, Amend | Refund)
    ]
    in_all = [*(amount for key, amount in made.items() if key not in undone), *planned]
    before, after = _sums(made.values()), _sums(in_all)
    yield from [Say("total_made", sums=Series(before))] if before else []
    yield from [Say("total_planned", sums=Series(after or [Say("sum_nothing")]))] if after != before else []
    yield from [] if before or after else [Say("total_none")]
    net = _sums(in_all, is_net=True)
    yield from [Say("total_net", sums=Series(net))] if net and net != after else []


def _undoes(terms: object) -> Sequence[str]:
    if isinstance(terms, Amend):
        return terms.change.undoes
    return astuple(terms) if isinstance(terms, Withdrawal | SwapWithdrawal) else ()


def _sums(amounts: Iterable[tuple[str, Money | None]], *, is_net: bool = False) -> list[Say]:
    """For each currency, what goes back and what is due, or else their balance."""
    sums = Counter[tuple[str, bool]]()
    for kind, amount in amounts:
        if amount and kind in _IS_DUE:
            due = amount.minor if _IS_DUE[kind] else -amount.minor
            sums[amount.currency, is_net or due > 0] += due
    return [
        Say("sum_due" if due > 0 else "sum_back", amount=Money(abs(due), currency))
        for (currency, _), due in sorted(sums.items())
        if due
    ]
