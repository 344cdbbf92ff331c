"""Lines as shops write them, turned into the domain's: whole units of goods, at prices in whole cents."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple

from attrs import evolve

from frontdesk.adapters.files.parsers import FinePrice
from frontdesk.domain.errors import require
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order

_TIPS = ("tip", "gratuity")


class Voucher(NamedTuple):
    """A line with a negative price. Both amounts are what it takes off, so neither is negative."""

    value: Money
    tax: Money


def extended(quantity: int | Decimal, price: Money | FinePrice) -> Money:
    """The quantity times the price, rounded once."""
    return Money(1, price.currency).times(Fraction(quantity) * price.minor)


def read_line(quantity: int | Decimal, unit_price: Money | FinePrice, **keys: Any) -> Line | Voucher:
    keys.pop("currency", None)
    if unit_price.minor >= 0:
        return goods_line(quantity, unit_price, **keys)
    nothing, label = Money(0, unit_price.currency), f"Line {keys['id']}"
    require(quantity > 0, "bad_quantity", f"{label}: quantity must be above 0.")
    tax = keys.get("tax", nothing)
    plain = tax <= nothing and not keys.get("discount")
    message = f"{label}: a negative price makes it a voucher, which has no discount and no positive tax."
    require(plain, "negative_amount", message)
    return Voucher(nothing - extended(quantity, unit_price), nothing - tax)


def goods_line(
    quantity: int | Decimal, unit_price: Money | FinePrice, returned: int | Decimal = 0, **keys: Any
) -> Line:
    if isinstance(quantity, Decimal):
        # Goods sold by weight or length are one piece, and go back whole.
        require(quantity > 0, "bad_quantity", f"Line {keys['id']}: quantity must be above 0.")
        message = f"Line {keys['id']}: returned goes from 0 to {quantity}."
        require(0 <= returned <= quantity, "bad_quantity", message)
        keys["options"] = (*keys.get("options", ()), f"{quantity.normalize():f}")
        return Line(quantity=1, unit_price=extended(quantity, unit_price), returned=int(returned > 0), **keys)
    units_back = ceil(returned) if returned >= 0 else -1
    if isinstance(unit_price, Money):
        return Line(quantity=quantity, unit_price=unit_price, returned=units_back, **keys)
    # The price is rounded up, and the excess taken off again, so that the line is worth what was billed.
    rounded = Money(ceil(unit_price.minor), unit_price.currency)
    line = Line(quantity=quantity, unit_price=rounded, returned=units_back, **keys)
    return evolve(line, discount=line.discount + rounded.times(quantity) - extended(quantity, unit_price))


def read_order(lines: Sequence[Line | Voucher], **keys: Any) -> Order:
    """Tips and vouchers are written as lines, but are not goods. They become the order's own amounts."""
    vouchers = [line for line in lines if isinstance(line, Voucher)]
    goods = [line for line in lines if isinstance(line, Line)]
    if tips := [line for line in goods if line.name.casefold() in _TIPS and line.category in (None, *_TIPS)]:
        order = _with_tips(Order(lines=tuple(goods), **keys), tips)
    else:
        order = Order(lines=tuple(goods), **keys)
    if order.delivered is None and all(line.delivered for line in order.lines):
        order = evolve(order, delivered=max(line.delivered or order.placed for line in order.lines))
    return _with_vouchers(order, vouchers) if vouchers else order


def _with_tips(order: Order, tips: Sequence[Line]) -> Order:
    ids = {tip.id for tip in tips}
    if len(ids) == len(order.lines):  # an order needs a line
        return evolve(order, lines=tuple(evolve(tip, final_sale=True) for tip in tips))
    tip = sum((line.value + order.added_tax(line) for line in tips), order.tip)
    return evolve(order, lines=tuple(line for line in order.lines if line.id not in ids), tip=tip)


def _with_vouchers(order: Order, vouchers: Sequence[Voucher]) -> Order:
    """They come off the goods, then off the shipping, then off the tax."""
    value = Money.sum((voucher.value for voucher in vouchers), order.currency)
    off_goods = min(value, Money.sum(order.goods().values(), order.currency))
    off_shipping = min(value - off_goods, order.shipping)
    off_tax = value - off_goods - off_shipping
    if not order.prices_include_tax:
        off_tax = sum((voucher.tax for voucher in vouchers), off_tax)
    taxes = [order.added_tax(line).minor for line in order.lines]
    require(off_tax.minor <= sum(taxes), "discount_too_large", "Its negative lines are more than the rest.")
    shares = zip(order.lines, off_tax.allocate(taxes), strict=True)
    return evolve(
        order,
        lines=tuple(evolve(line, tax=line.tax - share) for line, share in shares),
        discount=order.discount + off_goods,
        shipping=order.shipping - off_shipping,
    )
