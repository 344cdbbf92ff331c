"""Answers that are sums: what some lines cost, how an order was paid, and what a whole chat comes to."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from attrs import astuple

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.life import UNPAID_ENDS
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import part
from frontdesk.domain.verdicts import Payout
from frontdesk.flows import Say, Series
from frontdesk.flows.support import replies
from frontdesk.flows.support.amending import Amend, SwapWithdrawal
from frontdesk.flows.support.jobs.return_items import Refund
from frontdesk.flows.support.jobs.withdraw import Withdrawal
from frontdesk.flows.support.shop import OrderCase

MOST_NAMED = 20  # lines, in a sentence
# How an amount above zero is worded. Any other kind may go either way, and is left out.
_WAYS = {"refund": "sum_back", "cancellation": "sum_back", "exchange": "sum_due", "item_change": "sum_due"}
_Sum = tuple[str, Money]  # with the template that words it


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
    undone = {key for it in case.earlier for key in _undoes(it.terms)}
    planned = [
        _worded(it.terms.change.kind, it.amount, is_credit=False)
        if isinstance(it.terms, Amend)
        else _worded("refund", it.amount, is_credit=it.terms.verdict.as_credit)
        for it in case.earlier
        if isinstance(it.terms, Amend | Refund) and it.amount
    ]
    in_all = [*_made(case, undone), *planned]
    before, after = _sums(_made(case, ())), _sums(in_all)
    yield from [Say("total_made", sums=Series(before))] if before else []
    yield from [Say("total_planned", sums=Series(after or [Say("sum_nothing")]))] if after != before else []
    yield from [] if before or after else [Say("total_none")]
    net = _sums(in_all, is_net=True)
    yield from [Say("total_net", sums=Series(net))] if net and net != after else []


def _undoes(terms: object) -> Sequence[str]:
    if isinstance(terms, Amend):
        return terms.change.undoes
    return astuple(terms) if isinstance(terms, Withdrawal | SwapWithdrawal) else ()


def _made(case: OrderCase, undone: Collection[str]) -> Iterator[_Sum]:
    """Only a record shows whether a refund is credit, and whether a difference has been paid."""
    records = {
        it.id: it for facts in case.facts.of_chat.values() for it in (*facts.returns, *facts.amendments)
    }
    for outcome in case.outcomes:
        made = records.get(outcome.id)  # a job of the shop's own may keep none
        stands = outcome.id not in undone and (made or outcome).status not in UNPAID_ENDS
        if isinstance(made, Amendment):
            for extra in made.overpaid:
                yield from (("sum_paid", extra.amount), ("sum_back", extra.amount))
        if isinstance(made, Amendment) and made.payment:
            yield "sum_paid", made.payment.amount
            yield from [] if stands else [("sum_back", made.payment.amount)]
        elif stands and outcome.amount and outcome.kind in _WAYS:
            is_credit = isinstance(made, Return) and made.verdict.as_credit
            yield _worded(outcome.kind, outcome.amount, is_credit=is_credit)


def _worded(kind: str, amount: Money, *, is_credit: bool) -> _Sum:
    if amount.minor < 0:  # a cheaper swap
        return "sum_back", amount.times(-1)
    return "credit.amount" if is_credit else _WAYS[kind], amount


def _sums(amounts: Iterable[_Sum], *, is_net: bool = False) -> list[Say]:
    """In each currency. Only money that goes back is set against what is due, since credit is no money."""
    sums = Counter[tuple[str, str]]()
    for template, amount in amounts:
        sums[amount.currency, template] += amount.minor
    for currency in {currency for currency, _ in sums} if is_net else ():
        both = (currency, "sum_back"), (currency, "sum_due")
        sums.subtract(dict.fromkeys(both, min(sums[key] for key in both)))
    return [
        Say(template, amount=Money(minor, currency))
        for (currency, template), minor in sorted(sums.items())
        if minor
    ]
