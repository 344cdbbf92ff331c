"""Answers that are sums: what some lines cost, how an order was paid, and what a whole chat comes to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from frontdesk.domain.ledger import Ledger
from frontdesk.domain.life import UNPAID_ENDS
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.verdicts import Payout
from frontdesk.flows import Say, Series
from frontdesk.flows.support import replies
from frontdesk.flows.support.amending import Amend
from frontdesk.flows.support.jobs.return_items import Refund
from frontdesk.flows.support.shop import OrderCase

# Whether an amount above zero is for the customer to pay. Any other kind may mean either, and is left out.
_IS_DUE = {"refund": False, "cancellation": False, "exchange": True, "item_change": True}


def items(order: Order, lines: Sequence[Line]) -> Iterator[Say]:
    """The sum is after discounts, and with tax."""
    goods = order.goods()
    told = (
        Say("units_at", count=it.quantity, item=replies.described(it), price=it.unit_price) for it in lines
    )
    yield Say("items_of", order=order.id, items=Series(told, ";"))
    amount = Money.sum((goods[line.id] + order.added_tax(line) for line in lines), order.currency)
    if [amount] != [line.unit_price for line in lines]:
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
    made = [(it.kind, it.amount) for it in case.outcomes if it.status not in UNPAID_ENDS]
    planned = [
        (it.terms.change.kind if isinstance(it.terms, Amend) else "refund", it.amount)
        for it in case.earlier
        if isinstance(it.terms, Amend | Refund)
    ]
    before, after = _sums(made), _sums([*made, *planned])
    yield from [Say("total_made", sums=Series(before))] if before else []
    yield from [Say("total_planned", sums=Series(after))] if after != before else []
    yield from [] if after else [Say("total_none")]
    net = _sums([*made, *planned], is_net=True)
    yield from [Say("total_net", sums=Series(net))] if net and net != after else []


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
