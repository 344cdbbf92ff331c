"""Cancelling, swapping and redirecting, judged under a policy. Each function gives a `Change`.

`order` is the order as it stands, and `amendments` are its earlier ones. `is_live` says that the order
was read from the shop's own system just now. A copy may be out of date, so a change to it waits for the shop.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from fractions import Fraction
from itertools import product

from attrs import converters, evolve, field, frozen

from frontdesk.domain.amendments import Amendment, Change, ChangedLine, Kind
from frontdesk.domain.countries import country_key
from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.ledger import NO_MONEY, Ledger, refunded_for_returns, unpaid
from frontdesk.domain.line_matching import LineMark
from frontdesk.domain.line_terms import line_terms
from frontdesk.domain.money import Money, half_up
from frontdesk.domain.orders import Address, Line, Order
from frontdesk.domain.payouts import overdraws, split_refund
from frontdesk.domain.policy import Policy
from frontdesk.domain.products import Catalogue, Variant
from frontdesk.domain.returns import Rule, part
from frontdesk.domain.typecheck import checked, expect_many
from frontdesk.domain.verdicts import Denial, DeniedLine, ReturnItem
from frontdesk.domain.words import folded

JOB_OF: dict[Kind, str] = {
    "cancellation": "cancel",
    "exchange": "exchange",
    "item_change": "change_items",
    "address_change": "change_address",
}
WHY = {
    "job_off": "The shop's policy does not allow that here.",
    "too_late": "The order is no longer open to changes.",
    "unknown_line": "The order has no such line.",
    "already_cancelled": "It has already been cancelled.",
    "cancellation_in_review": "Its cancellation is waiting for the shop to confirm it.",
    "not_delivered": "It has not been delivered yet.",
    "final_sale": "It was a final sale.",
    "already_returned": "Not that many of it are left on the order.",
    "window_expired": "Its return window has ended.",
    "other_product": "That is not a variant of the same product.",
    "same_variant": "That is the variant that was ordered.",
    "out_of_stock": "That variant is out of stock.",
    "other_currency": "That variant has no price in the order's currency.",
    **NO_MONEY,
    "other_country": "An address can change only within the country that the order is going to.",
}


@frozen(field_transformer=checked)
class SwapItem(Value):
    """A request to swap units of one line for the variant `sku`."""

    line: str
    sku: str
    quantity: int | None = None  # None is all that remain
    reason: str | None = field(default=None, converter=converters.optional(folded))

    def __attrs_post_init__(self) -> None:
        some = self.quantity is None or self.quantity > 0
        require(some, "bad_quantity", f"Line {self.line}: a quantity is a whole number, 1 or more.")


def judge_cancellation(
    policy: Policy,
    order: Order,
    lines: Iterable[str] | Mapping[str, int | None] = (),
    amendments: Sequence[Amendment] = (),
    *,
    is_live: bool = True,
) -> Change:
    """Judge the cancellation of some lines of an open order or, with no `lines`, of all that is left.

    A mapping gives each line's units, where None is all that remain.
    """
    expect_many(lines, "lines")
    asked = list(lines) or [line.id for line in order.lines if line.left] or [line.id for line in order.lines]
    counts = dict.fromkeys(asked) | (dict(lines) if isinstance(lines, Mapping) else {})
    is_counted = all(count is None or count > 0 for count in counts.values())
    require(is_counted, "bad_quantity", "A quantity is a whole number, 1 or more.")
    change, goods = _nothing("cancellation", policy, order, amendments), order.goods()
    chosen = {line.id: (line, counts[line.id] or line.left) for line in order.lines if line.id in counts}
    denied = [_denied(line_id, "unknown_line") for line_id in counts if line_id not in chosen]
    for line, count in chosen.values():
        too_many = _denied(line.id, "already_returned", line.name) if count > line.left else None
        denied += filter(None, [obstacle("cancellation", policy, order, line) or too_many])
    if denied:
        return evolve(change, denied=tuple(denied))
    cancelled = tuple(
        evolve(_units(order, goods, line, count, line.returned), kept=line.left - count)
        for line, count in chosen.values()
    )
    shipping = freed_shipping(order, {units.line.id: units.quantity for units in cancelled})
    change = evolve(change, lines=cancelled, shipping=shipping, needs_review=_waits(policy, order, is_live))
    return _refunding(change, _paid_for(change, order), policy, order)


def _paid_for(cancellation: Change, order: Order) -> Money:
    """What is cancelled comes first off what the shop has yet to collect."""
    worth = sum((units.paid for units in cancellation.lines), cancellation.shipping)
    return worth - min(worth, unpaid(order))


def judge_exchange(
    policy: Policy,
    order: Order,
    items: Iterable[SwapItem],
    variants: Sequence[Variant],
    today: date,
    amendments: Sequence[Amendment] = (),
    rules: Sequence[Rule] = (),
) -> Change:
    """Judge an exchange of delivered units for a variant. The shop's own `rules` see them as a return."""
    change = _swap("exchange", policy, order, items, variants, today, amendments)
    if change.denied:
        return change
    lines = {line.id: line for line in order.lines}
    review = any(line_terms(policy, order, lines[swap.line.id], swap.reason).review for swap in change.lines)
    for swap, rule in product(change.lines, rules):
        item = ReturnItem(swap.line.id, swap.reason or "no_longer_needed", swap.quantity)
        if isinstance(answer := rule(order, lines[item.line], item, today), Denial):
            denied = DeniedLine(item.line, swap.line.name, answer.code, answer.why)
            return evolve(_nothing("exchange", policy, order, amendments), denied=(denied,))
        review = review or answer is not None
    if change.refund and policy.review_above:
        limit = policy.review_above.get(order.currency)
        review = review or limit is None or (refunded_for_returns(order) + change.refund).amount > limit
    return evolve(change, needs_review=review, waits_for_goods=policy.refund_on == "receipt")


def judge_item_change(
    policy: Policy,
    order: Order,
    items: Iterable[SwapItem],
    variants: Sequence[Variant],
    amendments: Sequence[Amendment] = (),
    *,
    is_live: bool = True,
) -> Change:
    """Judge a change of an open order's units to another variant of the same product."""
    change = _swap("item_change", policy, order, items, variants, date.min, amendments)
    return evolve(change, needs_review=_waits(policy, order, is_live))


def judge_address_change(policy: Policy, order: Order, address: Address, *, is_live: bool = True) -> Change:
    """Judge a change of an open order's address. An address with no country is in the order's.

    The caller must check that the customer is allowed to ask for this.
    """
    change = _nothing("address_change", policy, order, ())
    denied = list(filter(None, (obstacle("address_change", policy, order, line) for line in _to_send(order))))
    if not denied and not _is_in_country(order, address):
        denied = [_denied(order.id, "other_country")]
    if denied or order.ship_to is None:
        return evolve(change, denied=tuple(denied))
    address = evolve(address, country=order.ship_to.country)
    return evolve(change, address=address, needs_review=_waits(policy, order, is_live))


def _to_send(order: Order) -> Sequence[Line]:
    return [line for line in order.lines if line.left and line.needs_shipping] or order.lines


def _waits(policy: Policy, order: Order, is_live: bool) -> bool:
    """Once one change waits for the shop, those that are judged on top of it wait too."""
    return (
        not (is_live or policy.trust_stage)
        or order.ship_to_awaits
        or any(line.awaits for line in order.lines)
    )


def obstacle(
    kind: Kind, policy: Policy, order: Order, line: Line, today: date = date.min, reason: str | None = None
) -> DeniedLine | None:
    """Why this cannot be done with the line, whatever else is asked. Only an exchange depends on the day."""
    terms = line_terms(policy, order, line, reason)
    code = "job_off" if JOB_OF[kind] not in terms.jobs else _stage_code(kind, order, line)
    if code is None and kind == "exchange":
        if terms.deny:
            return DeniedLine(line.id, line.name, "denied_by_rule", terms.deny)
        if (order.delivery_of(line) or date.max) > today:
            code = "not_delivered"
        elif line.final_sale and not terms.allow_final_sale:
            code = "final_sale"
        elif terms.window.ends and today > terms.window.ends:
            return evolve(_denied(line.id, "window_expired", line.name), window=terms.window)
    return _denied(line.id, code, line.name) if code else None


def change_objection(
    order: Order, change: Change, variants: Sequence[Variant] = (), amendments: Sequence[Amendment] = ()
) -> str | None:
    """Why a change can no longer be made as it was quoted, as a code; None if it can.

    Whatever makes a change calls this in the same transaction, with the order and the stock as they are then.
    """
    if change.denied:
        return "denied"
    if change.address is not None:
        code = next(filter(None, (_stage_code(change.kind, order, line) for line in _to_send(order))), None)
        return code or (None if _is_in_country(order, change.address) else "other_country")
    used: Counter[str] = Counter()
    goods, catalogue = order.goods(), Catalogue(variants)
    for quoted in change.lines:
        if (line := order.line(quoted.line.id)) is None:
            return "unknown_line"
        if code := _line_objection(order, goods, line, change.kind, quoted, used[line.id], catalogue):
            return code
        used[quoted.line.id] += quoted.quantity
    if not all(catalogue.has(sku, units) for sku, units in change.stock.items()):
        return "out_of_stock"
    if change.refund > Ledger.of(order).refundable:
        return "nothing_left_to_refund"
    other_sum = change.kind == "cancellation" and (
        change.shipping != freed_shipping(order, used)
        or not (change.is_capped or change.refund == _paid_for(change, order))
    )
    changed = other_sum or overdraws(order, change.payouts) or change.undoes != _unpaid(amendments)
    return "order_changed" if changed else None


def _line_objection(
    order: Order,
    goods: Mapping[str, Money],
    line: Line,
    kind: Kind,
    quoted: ChangedLine,
    used: int,
    catalogue: Catalogue,
) -> str | None:
    if code := _stage_code(kind, order, line):
        return code
    if used + quoted.quantity > line.left:
        return "already_returned"
    units = _units(order, goods, line, quoted.quantity, line.returned + used)
    now: ChangedLine | None = evolve(units, kept=line.left - quoted.quantity)
    if quoted.new is not None:
        if (new := catalogue.sibling(line, quoted.new.sku)) is None:
            return "out_of_stock"
        now = _priced(evolve(units, reason=quoted.reason), line, new, catalogue)
    return None if now == quoted else "order_changed"


def cancelled_code(line: Line) -> str:
    return "cancellation_in_review" if line.cancelled and line.awaits else "already_cancelled"


def _stage_code(kind: Kind, order: Order, line: Line) -> str | None:
    if order.stage == "cancelled" or line.cancelled:
        return cancelled_code(line)
    if kind == "exchange":
        if not order.delivery_of(line):
            return "not_delivered"
    elif order.stage != "open" or order.delivery_of(line):
        return "too_late"
    return None if line.left else "already_returned"


def _swap(
    kind: Kind,
    policy: Policy,
    order: Order,
    items: Iterable[SwapItem],
    variants: Sequence[Variant],
    today: date,
    amendments: Sequence[Amendment],
) -> Change:
    expect_many(items, "items")
    asked = sorted(items, key=lambda item: item.quantity is None)  # an item with no count takes the rest
    require(asked, "empty_request", "A swap needs at least one item.")
    change = _nothing(kind, policy, order, amendments)
    undone = {swap.line.id for ours in amendments if ours.id in change.undoes for swap in ours.change.lines}
    swapped, denied, used = list[ChangedLine](), list[DeniedLine](), Counter[str]()
    goods, catalogue, taken = order.goods(), Catalogue(variants), Counter[str]()
    for item in asked:
        line = order.line(item.line)
        if line is None:
            denied.append(_denied(item.line, "unknown_line"))
            continue
        found = obstacle(kind, policy, order, line, today, item.reason)
        answer = found or _swapped(order, goods, line, item, used[line.id], catalogue)
        if isinstance(answer, ChangedLine) and answer.new:
            sku = answer.new.sku
            may_be_at_fault = item.reason in policy.seller_fault if item.reason else bool(policy.seller_fault)
            is_replacement = kind == "exchange" and may_be_at_fault
            if sku == answer.sku and not (is_replacement or line.id in undone):
                answer = _denied(line.id, "same_variant", line.name)
            elif units := evolve(change, lines=(answer,)).stock.total():
                if not catalogue.has(sku, taken[sku] + units):
                    answer = _denied(line.id, "out_of_stock", line.name)
                else:
                    taken[sku] += units
        if isinstance(answer, DeniedLine):
            denied.append(answer)
        else:
            swapped.append(answer)
            used[line.id] += answer.quantity
    if denied:
        return evolve(change, denied=tuple(denied))
    change = evolve(change, lines=tuple(swapped), within_days=policy.send_within_days)
    difference = Money.sum((swap.difference for swap in swapped), order.currency)
    if difference.minor < 0 and unpaid(order):
        return evolve(change, lines=(), denied=(_denied(order.id, "not_paid"),))
    if difference.minor >= 0:
        return evolve(change, due=difference)
    return _refunding(change, difference.times(-1), policy, order)


def _swapped(
    order: Order,
    goods: Mapping[str, Money],
    line: Line,
    item: SwapItem,
    used: int,
    catalogue: Catalogue,
) -> ChangedLine | DeniedLine:
    quantity = item.quantity or line.left - used
    if not 0 < quantity <= line.left - used:
        return _denied(line.id, "already_returned", line.name)
    if (new := catalogue.sibling(line, item.sku)) is None:
        return _denied(line.id, "other_product", line.name)
    units = evolve(_units(order, goods, line, quantity, line.returned + used), reason=item.reason)
    return _priced(units, line, new, catalogue) or _denied(line.id, "other_currency", line.name)


def _priced(units: ChangedLine, line: Line, new: Variant, catalogue: Catalogue) -> ChangedLine | None:
    """None if the new variant has no price that compares."""
    old, nothing = catalogue.bought(line), units.paid.times(0)
    differences = (
        [nothing] if old == new else [value - units.paid for value in _values(units, line, old, new)]
    )
    if not differences:
        return None
    # The one nearest to zero, so a price that has moved since the sale is held against no one.
    difference = max(min(differences), min(max(differences), nothing))
    return evolve(units, sku=old.sku if old else line.sku, new=evolve(new, stock=0), difference=difference)


def _values(units: ChangedLine, line: Line, old: Variant | None, new: Variant) -> list[Money]:
    """What was paid, scaled by the new price against the old: as it is listed now, and as it was sold.

    So a discount carries over. A free item pays the new price. A price of zero is a gap in the list.
    """
    currency = units.paid.currency
    priced_in = new.currency or currency
    if not line.unit_price:
        return [in_currency(new, currency).times(units.quantity)] if priced_in == currency else []
    old_prices = [
        (line.unit_price.amount, currency),
        *([(old.price, old.currency or currency)] if old else []),
    ]
    return [
        units.paid.times(Fraction(new.price) / Fraction(price))
        for price, code in old_prices
        if price and new.price and code == priced_in
    ]


def in_currency(variant: Variant, currency: str) -> Money:
    """Its price, rounded to the currency's minor unit."""
    return Money(
        half_up(*(Fraction(variant.price) * Money.of(1, currency).minor).as_integer_ratio()), currency
    )


def _units(order: Order, worth: Mapping[str, Money], line: Line, quantity: int, after: int) -> ChangedLine:
    values = (worth[line.id], order.added_tax(line))
    goods, tax = (part(value, quantity, after, line.quantity) for value in values)
    nothing = Money(0, order.currency)
    return ChangedLine(LineMark.of(line), line.sku, quantity, line.quantity, goods, tax, nothing)


def freed_shipping(order: Order, cancelled: Mapping[str, int]) -> Money:
    """Refunded when nothing is left to send, and nothing has been sent."""
    sent = (line for line in order.lines if line.needs_shipping)
    is_used = any(order.delivery_of(line) or line.left > cancelled.get(line.id, 0) for line in sent)
    return Money(0, order.currency) if is_used else order.shipping_left


def _refunding(change: Change, due: Money, policy: Policy, order: Order) -> Change:
    refund = min(due, Ledger.of(order).refundable)
    if due and not refund:
        return evolve(change, lines=(), denied=(_denied(order.id, "nothing_left_to_refund"),))
    payouts = split_refund(order, refund, policy.refund_to)
    return evolve(change, refund=refund, payouts=payouts, is_capped=refund < due)


def _is_in_country(order: Order, address: Address) -> bool:
    """Where the order names no country, no address can be shown to be in it."""
    country = country_key(order.ship_to.country) if order.ship_to else ""
    return bool(country) and country_key(address.country) in ("", country)


def _unpaid(amendments: Sequence[Amendment]) -> tuple[str, ...]:
    return tuple(earlier.id for earlier in amendments if earlier.is_unpaid_change)


def _nothing(kind: Kind, policy: Policy, order: Order, amendments: Sequence[Amendment]) -> Change:
    zero = Money(0, order.currency)
    return Change(kind, order.id, policy.name, zero, zero, zero, undoes=_unpaid(amendments))


def _denied(line: str, code: str, name: str | None = None) -> DeniedLine:
    return DeniedLine(line, name or line, code, WHY[code])
