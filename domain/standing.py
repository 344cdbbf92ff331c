"""An order as it stands: the shop's export, with our amendments and our returns counted once each.

What was done before the order shipped reshapes its lines, so it is applied first. Returns are then reconciled
with that order, and exchanges are added last. What waits for the shop counts as if it will go ahead, with its
refund reserved, and the lines say what they await.

The export counts an amendment's refund where a refund's id holds the amendment's, and its units
where the line's `return_ids` names it. Any other refund may be the shop's own, whatever its amount, so ours
is added. That can only make a later refund smaller.
"""

from collections import Counter
from collections.abc import Container, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Literal, TypeVar

from attrs import evolve

from frontdesk.domain.after_sale import freed_shipping, in_currency
from frontdesk.domain.amendments import Amendment, ChangedLine
from frontdesk.domain.errors import require
from frontdesk.domain.ledger import Ledger, refunds_naming, refunds_of
from frontdesk.domain.line_matching import match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order, Payment
from frontdesk.domain.payouts import payouts_of, refitted
from frontdesk.domain.reconciliation import Baseline, Reconciled, counted, payable, reconcile
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import folded

Returns = Sequence[tuple[Return, Baseline]]
R = TypeVar("R", Return, Amendment)


def standing_order(exported: Order, returns: Returns, amendments: Sequence[Amendment]) -> Reconciled:
    """`returns` and `amendments` are the order's, oldest first."""
    found = reconcile(before_returns(exported, amendments), returns)
    return evolve(found, order=with_exchanges(found.order, amendments)) if amendments else found


def amended(order: Order, amendments: Sequence[Amendment]) -> Order:
    """For an `Orders` port of your own: the order with these amendments, oldest first, counted in it."""
    return with_exchanges(before_returns(order, amendments), amendments)


def as_if_returned(order: Order, made: Return) -> Order:
    """An order that already stands, once one more return is opened."""
    return reconcile(order, [(made, reconcile(order, []).baseline)]).order


def before_returns(exported: Order, amendments: Sequence[Amendment]) -> Order:
    """The order that returns are reconciled with. What the export shows of an exchange is set aside."""
    order = _with_differences_paid(exported, amendments)
    for amendment in amendments:
        if amendment.kind == "exchange" and amendment.stands:
            order = _without(order, amendment)
        elif amendment.status != "completed" and (not amendment.awaits_shop or amendment.is_unpaid_change):
            continue
        elif amendment.change.address:
            order = evolve(order, ship_to=amendment.change.address, ship_to_awaits=amendment.awaits_shop)
        else:
            reshape = _cancelled if amendment.kind == "cancellation" else _changed
            order = _with_refund(reshape(order, amendment), amendment)
    return order


def with_exchanges(order: Order, amendments: Sequence[Amendment]) -> Order:
    """Each exchange that stands uses up its units, and reserves or has paid its refund."""
    for amendment in amendments:
        if amendment.kind == "exchange" and amendment.stands:
            units = _units(order, amendment)
            lines = (
                evolve(line, exchanged=line.exchanged + units[line.id]) for line in counted(order, units)
            )
            order = _with_refund(evolve(order, lines=tuple(lines)), amendment)
    return order


def cut_to_fit(ours: R, exported: Order, returns: Returns, amendments: Sequence[Amendment]) -> R:
    """One of the order's records, about to move on, with its refund cut to what the order can still bear.

    Raises `RuleError` if its units have gone another way, or nothing is left to refund.
    """
    if isinstance(ours, Amendment):
        return _still_possible(ours, exported, returns, amendments)
    order = before_returns(exported, amendments)
    return payable(ours, order, returns, partial(with_exchanges, amendments=amendments))


def _still_possible(
    ours: Amendment, exported: Order, returns: Returns, amendments: Sequence[Amendment]
) -> Amendment:
    place = [amendment.id for amendment in amendments].index(ours.id)
    earlier, later = amendments[:place], amendments[place + 1 :]
    for first in earlier:
        message = f"{ours.id} depends on {first.id}, which is in review: approve or reject that first."
        require(not _follows(ours, first), "in_review", message)
    others = [*earlier, *(other for other in later if not other.awaits_shop)]
    if ours.kind == "exchange":
        exported = _without(exported, ours, refunds_too=False)
    order = standing_order(exported, returns, others).order
    left = Counter({line.id: line.left for line in order.lines})
    units = _units(order, ours)
    fits = units.total() == sum(changed.quantity for changed in ours.change.lines) and units <= left
    if ours.kind == "cancellation":  # the shop may take the units off before it confirms, and leave us to pay
        fits = fits or all(refund.id in ours.earlier_payments for refund in refunds_of(exported))
    advice = "Reject it to close it."
    require(fits, "already_returned", f"The units of {ours.id} are no longer on order {order.id}. {advice}")
    if paid := ours.payment:
        taken = {other.payment.id for other in others if other.payment} | set(ours.earlier_payments)
        message = f"{paid.id} is another payment of order {order.id}, so it cannot pay for {ours.id}."
        require(paid.id not in taken, "repeated_id", message)
    if ours.change.shipping and not freed_shipping(order, units):  # something is sent after all
        goods = Money.sum((changed.paid for changed in ours.change.lines), order.currency)
        unshipped = evolve(ours.change, shipping=goods.times(0))
        ours = evolve(ours, change=unshipped, payouts=payouts_of(goods, ours.payouts))
    if not ours.refund:
        return ours
    is_listed = refunds_naming(exported, ours.id)
    require(
        not is_listed, "already_refunded", f"Order {order.id} already shows a refund for {ours.id}. {advice}"
    )
    refund = min(ours.refund, Ledger.of(order).refundable)
    require(refund, "nothing_left_to_refund", f"Nothing is left to refund on order {order.id}. {advice}")
    return evolve(ours, payouts=refitted(order, refund, ours.payouts))


def _follows(ours: Amendment, earlier: Amendment) -> bool:
    """Whether what `ours` comes to depends on the shop's word on `earlier`, which it has not given."""
    both_send = ours.change.address and earlier.change.address
    shares_shipping = ours.change.shipping and earlier.kind == "cancellation"
    return earlier.awaits_shop and bool(earlier.id in ours.rests_on or both_send or shares_shipping)


def _awaiting(line: Line, ours: Amendment) -> Line:
    return evolve(line, awaits=(*line.awaits, ours.id)) if ours.awaits_shop else line


# Money


def _with_differences_paid(order: Order, amendments: Sequence[Amendment]) -> Order:
    """A difference counts as paid once its swap is completed. Until then it may have to go back, so no other
    refund can draw on it, nor ever on an overpayment. Any charge that is new in the export may be either."""
    # Each with whether it counts, and with the name of its refund if it has gone back.
    paid = [
        (swap, swap.payment, swap.status == "completed", None if swap.stands else swap.id)
        for swap in amendments
        if swap.payment
    ]
    paid[:0] = [
        (swap, Payment(part.charge, "charge", part.amount, part.method), False, payout_id)
        for swap in amendments
        for payout_id, part in swap.overpayments.items()
    ]
    if not paid:
        return order
    payments, billed = {payment.id: payment for payment in order.payments}, order.adjustment
    unclaimed = {charge.id: charge.amount for charge in Ledger.of(order).charges}
    for ours, payment, counts, refunded_as in paid:
        unshown = payment.amount
        not_its = {*ours.earlier_payments, *(other.id for _, other, *_ in paid if other.id != payment.id)}
        for charge in sorted(unclaimed.keys() - not_its, key=lambda name: (name != payment.id, name)):
            share = min(unshown, unclaimed[charge])
            unclaimed[charge] -= share
            unshown -= share
            if not counts:
                payments[charge] = evolve(payments[charge], amount=payments[charge].amount - share)
        if counts and unshown:
            payments.setdefault(payment.id, evolve(payment, amount=unshown))
        if counts and ours.kind == "exchange":  # a changed line holds its own
            billed += payment.amount
        back = [it for it in refunds_naming(order, refunded_as) if it.id in payments] if refunded_as else []
        for refund in back if _sum(back, order) <= payment.amount else ():
            payments.pop(refund.id, None)
    return evolve(order, payments=tuple(payments.values()), adjustment=billed)


def _with_refund(order: Order, ours: Amendment) -> Order:
    listed = [refund for refund in refunds_naming(order, ours.id) if refund.id not in ours.earlier_payments]
    unlisted = payouts_of(max(ours.refund - _sum(listed, order), ours.refund.times(0)), ours.payouts[::-1])
    used = {payment.id for payment in order.payments}
    ids = (name for number in count(1) if (name := f"{ours.id}/{number}") not in used)
    status: Literal["pending", "succeeded"] = "pending" if ours.is_open else "succeeded"
    added = [
        Payment(name, "refund", payout.amount, payout.method, status, payout.charge)
        for payout, name in zip(unlisted[::-1], ids, strict=False)
    ]
    return evolve(order, payments=(*order.payments, *added))


def _sum(payments: Sequence[Payment], order: Order) -> Money:
    return Money.sum((payment.amount for payment in payments), order.currency)


# Lines


def _line_ids(order: Order, ours: Amendment) -> dict[str, str]:
    """Today's id for each of its lines. One that the shop has removed must not be taken for another item."""
    marks = {changed.line.id: changed for changed in ours.change.lines}
    ids = match_lines([changed.line for changed in marks.values()], order.lines)

    def is_same(was: ChangedLine, line: Line | None) -> bool:
        names = {folded(was.line.name), folded(was.new.product if was.new else was.line.name)}
        skus = {was.sku, was.new and was.new.sku} - {None}
        is_alike = line is not None and (folded(line.name) in names or line.sku in skus)
        return is_alike or (line is not None and (line.id, line.unit_price) == (was.line.id, was.line.price))

    return {was: now for was, now in ids.items() if is_same(marks[was], order.line(now))}


def _units(order: Order, ours: Amendment) -> Counter[str]:
    ids, units = _line_ids(order, ours), Counter[str]()
    for changed in ours.change.lines:
        if changed.line.id in ids:
            units[ids[changed.line.id]] += changed.quantity
    return units


def _without(order: Order, exchange: Amendment, *, refunds_too: bool = True) -> Order:
    units = _units(order, exchange)
    lines = (
        evolve(
            line,
            returned=max(line.returned - units[line.id], 0),
            return_ids=tuple(name for name in line.return_ids if name != exchange.id),
        )
        if exchange.id in line.return_ids
        else line
        for line in order.lines
    )
    listed = refunds_naming(order, exchange.id)
    is_ours = refunds_too and _sum(listed, order) <= exchange.refund  # if it is more, the shop paid it too
    payments = (paid for paid in order.payments if not (is_ours and paid in listed))
    return evolve(order, lines=tuple(lines), payments=tuple(payments))


def _cancelled(order: Order, ours: Amendment) -> Order:
    """The order without those units. The shop may have taken them off already, or off the line's quantity."""
    ids, lines = _line_ids(order, ours), {line.id: line for line in order.lines}
    is_listed = bool(refunds_naming(order, ours.id))
    for changed in (changed for changed in ours.change.lines if changed.line.id in ids):
        line = lines[ids[changed.line.id]]
        is_shown = changed.kept and (
            ours.id in line.return_ids or is_listed or line.quantity < changed.bought
        )
        units = max(min(changed.quantity, line.left - changed.kept), 0) if is_shown else changed.quantity
        returned = min(line.returned + units, line.quantity)
        dropped = min(line.dropped + changed.quantity, returned)
        lines[line.id] = _awaiting(
            evolve(line, returned=returned, dropped=dropped, cancelled=not changed.kept), ours
        )
    is_over = not any(line.left or line.awaits or order.delivery_of(line) for line in lines.values())
    is_over = is_over and not any(changed.kept for changed in ours.change.lines)
    stage = "cancelled" if is_over else order.stage
    shipping = order.shipping_refunded or bool(ours.change.shipping)
    return evolve(order, lines=tuple(lines.values()), stage=stage, shipping_refunded=shipping)


def _changed(order: Order, ours: Amendment) -> Order:
    """The order with the new variants, each worth what was really paid."""
    goods, ids = order.goods(), _line_ids(order, ours)
    # Each line takes its share of the order's discount, so that a new price moves no other line's share.
    before = {
        line.id: evolve(line, discount=line.discount + line.value - goods[line.id]) for line in order.lines
    }
    after = {line.id: [line] for line in before.values()}  # what each line has become
    is_shown = any(ours.id in line.return_ids for line in order.lines)  # whatever has been changed since
    used, alike = set(before), dict[tuple[str | None, int], list[Line]]()
    for line in before.values():
        alike.setdefault((line.sku, line.quantity), []).append(line)
    for swap in ours.change.lines:
        if swap.new is None or swap.new.sku == swap.sku:
            continue
        was = before.get(ids.get(swap.line.id, ""))
        old = was if was and was.sku != swap.new.sku and not is_shown else None
        theirs = alike.get((swap.new.sku, swap.quantity), [])
        while theirs and after[theirs[-1].id] != [theirs[-1]]:  # an earlier swap has taken that line
            theirs.pop()
        if theirs and not (old and old.quantity >= swap.bought):  # the shop has made the change
            after[theirs[-1].id] = [_as_new(_awaiting(theirs[-1], ours), swap, order)]
        elif old:
            after[old.id][:1] = _split(_awaiting(after[old.id][0], ours), swap, order, used)
            used.update(part.id for part in after[old.id])
    lines = (part for parts in after.values() for part in parts)
    billed = (
        order.adjustment
        + ours.change.due
        - Money.sum((swap.difference for swap in ours.change.lines), order.currency)
    )
    return evolve(order, lines=tuple(lines), discount=Money(0, order.currency), adjustment=billed)


def _split(line: Line, swap: ChangedLine, order: Order, used: Container[str]) -> list[Line]:
    """What is left of the line, if anything, and the units that were swapped."""
    rest = line.quantity - swap.quantity
    if rest <= 0:
        return [_as_new(line, swap, order)]
    new_id = next(name for number in count(2) if (name := f"{line.id}.{number}") not in used)
    nothing, full = Money(0, order.currency), line.unit_price.times(rest)
    value = min(max(line.value - swap.goods, nothing), full)
    tax = line.tax.times(Fraction(rest, line.quantity)) if order.prices_include_tax else line.tax - swap.tax
    kept = evolve(
        line, quantity=rest, returned=min(line.returned, rest), discount=full - value, tax=max(tax, nothing)
    )
    moved = evolve(
        line,
        id=new_id,
        returned=line.returned - kept.returned,
        dropped=max(line.dropped - kept.returned, 0),
        tax=line.tax - kept.tax,
    )
    return [kept, _as_new(moved, swap, order)]


def _as_new(line: Line, swap: ChangedLine, order: Order) -> Line:
    assert swap.new is not None
    value, units = swap.paid + swap.difference, swap.quantity
    goods = value.times(Fraction(swap.goods.minor, swap.paid.minor)) if swap.paid else value
    price = Money(-(-goods.minor // units), order.currency)
    if swap.new.currency in (None, order.currency):
        price = max(in_currency(swap.new, order.currency), price)
    return evolve(
        line,
        name=swap.new.product,
        sku=swap.new.sku,
        options=swap.new.options,
        quantity=units,
        returned=min(line.returned, units),
        unit_price=price,
        discount=price.times(units) - goods,
        tax=line.tax if order.prices_include_tax else value - goods,
    )
