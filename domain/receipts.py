"""What is paid when fewer units arrive than were authorised."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from attrs import evolve

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.returns import part
from frontdesk.domain.verdicts import RefundedLine, Verdict


def lines_received(
    authorised: Sequence[RefundedLine], units: Mapping[str, int], order: Order
) -> tuple[RefundedLine, ...]:
    """Where one line was returned for several reasons, its units are taken in the verdict's order."""
    left, received = Counter(units), []
    lines, goods = {line.id: line for line in order.lines}, order.goods()
    for line in authorised:
        if count := min(line.quantity, left[line.line]):
            left[line.line] -= count
            received.append(_first_units(line, count, order, lines.get(line.line), goods.get(line.line)))
    return tuple(received)


def shipping_earned(verdict: Verdict, received: Sequence[RefundedLine]) -> Money:
    """A unit that earns the shipping must have come. If the whole order earned it, all of it must have."""
    earned = sum(line.quantity for line in received) == sum(line.quantity for line in verdict.lines) or any(
        line.sellers_fault if line.earns_shipping is None else line.earns_shipping for line in received
    )
    return verdict.shipping if earned else Money(0, verdict.shipping.currency)


def _first_units(
    asked: RefundedLine, count: int, order: Order, line: Line | None, worth: Money | None
) -> RefundedLine:
    """Rounded as a return of just these units is, so that they and the rest add up to the line."""

    def share(authorised: Money, value: Money | None) -> Money:
        if line and value and part(value, asked.quantity, asked.after, line.quantity) == authorised:
            return part(value, count, asked.after, line.quantity)
        return authorised.times(Fraction(count, asked.quantity))  # the order has changed since the verdict

    goods = share(asked.goods, worth)
    tax = share(asked.tax, order.added_tax(line) if line else None)
    if asked.fee_each:
        fee = min(asked.fee_each.times(count), goods)
    else:
        fee = asked.fee.times(Fraction(goods.minor, asked.goods.minor or 1))
    return evolve(asked, quantity=count, goods=goods, tax=tax, fee=fee)
