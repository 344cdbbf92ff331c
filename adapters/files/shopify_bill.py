"""What was paid for each part of a Shopify order, worked out from the sums that the export gives."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

from attrs import evolve

from frontdesk.adapters.files.shopify_columns import Exported, Item
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line

_MOST_GUESSES = 256  # at which unsent items were removed; every choice among eight of them
_RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,6})?) ?%")


class Contents(NamedTuple):
    goods: dict[str, Item]  # by line id
    tip: Money
    full_prices: Money  # of the goods, less any voucher
    subtotal: Money
    removed: tuple[Item, ...]  # still listed, but not in Total


class Bill(NamedTuple):
    """The parts of an order's total, besides the tip."""

    goods: Money
    shipping: Money
    added_tax: Money
    other: Money


def contents_of(exported: Exported, items: Mapping[str, Item]) -> Contents:
    """Sets apart the rows that are not goods: tips, vouchers, and items that an edit took off the bill."""
    tips = {key: item for key, item in items.items() if _is_tip(item, exported)}
    tip = min(_full_price(tips.values(), exported), exported.total)
    rest = {key: item for key, item in items.items() if key not in tips}
    removed, subtotal = _removed(rest, exported, tip)
    billed = {key: item for key, item in rest.items() if key not in removed}
    goods = {key: item for key, item in billed.items() if item.price.minor >= 0}
    full_prices = _full_price(billed.values(), exported)
    return Contents(goods, tip, full_prices, subtotal, tuple(items[key] for key in removed))


def _full_price(items: Iterable[Item], exported: Exported) -> Money:
    return Money.sum((item.full_price for item in items), exported.currency)


def _is_tip(item: Item, exported: Exported) -> bool:
    """A product may be named Tip too. It has a SKU or is shipped, and it counts towards Subtotal."""
    if item.name.casefold() != "tip" or item.price.minor < 0:
        return False
    others = _full_price(exported.items, exported) - item.full_price
    if item.sku or item.requires_shipping:
        return exported.subtotal == others and not exported.discounts and item.unsent
    return item.requires_shipping is False or item.unsent or exported.subtotal <= others


def _removed(items: Mapping[str, Item], exported: Exported, tip: Money) -> tuple[Sequence[str], Money]:
    """The fewest unsent items without which the order's sums add up, and its subtotal without them."""
    subtotal, nothing = exported.subtotal, Money(0, exported.currency)
    unsent = {key: item.full_price for key, item in items.items() if item.unsent and item.price.minor > 0}
    if not unsent:
        return (), subtotal
    choices = (some for size in range(len(unsent)) for some in combinations(unsent, size))
    guesses = [
        (some, sum((unsent[key] for key in some), nothing))
        for some in (*islice(choices, _MOST_GUESSES), tuple(unsent))
    ]
    discounts = exported.discounts or nothing
    on_lines = sum((item.discount or nothing for item in items.values()), nothing)
    # Discount Amount may include free shipping, and may leave out the lines' own discounts.
    on_goods = (discounts, max(discounts - exported.shipping, nothing), discounts + on_lines)
    beyond_subtotal = _full_price(items.values(), exported) - subtotal
    for some, price in guesses:
        if some and beyond_subtotal - price in on_goods and beyond_subtotal not in on_goods:
            return some, subtotal
    for some, price in guesses if beyond_subtotal > max(on_goods) else ():
        if nothing <= beyond_subtotal - price <= max(on_goods):  # some of the discount went with them
            return some, subtotal
    beyond_total = subtotal + exported.shipping + tip - exported.total
    for some, price in guesses if not discounts else ():
        if price in (beyond_total, beyond_total + exported.taxes):
            return some, subtotal - price
    return (), subtotal


def bill_of(exported: Exported, contents: Contents, listed: Money) -> Bill:
    """The export does not say whether prices include tax, nor what a discount was on. The total shows it."""
    nothing, total = Money(0, exported.currency), exported.total - contents.tip
    goods = max(min(contents.subtotal, listed), nothing)
    off_shipping = max((exported.discounts or nothing) - (contents.full_prices - goods), nothing)
    discounted = max(exported.shipping - off_shipping, nothing)
    for shipping in (discounted, exported.shipping):
        for tax in (exported.taxes, nothing):
            if goods + shipping + tax == total:
                return Bill(goods, shipping, tax, nothing)
    tax = exported.taxes if goods + discounted + exported.taxes <= total else nothing
    goods = max(min(goods, total - discounted - tax), nothing)
    return Bill(goods, discounted, tax, max(total - goods - discounted - tax, nothing))


def as_paid(
    listed: Sequence[Line], contents: Contents, bill: Bill, exported: Exported
) -> tuple[list[Line], Money]:
    """The lines and the shipping, each with its share of what the export gives only for the whole order."""
    discount = Money.sum((line.value for line in listed), exported.currency) - bill.goods
    shares = discount.allocate([line.value.minor for line in listed])
    lines = [evolve(line, discount=line.discount + share) for line, share in zip(listed, shares, strict=True)]
    taxed = [line.value.minor * contents.goods[line.id].taxable for line in lines]
    of_shipping, of_all = _shippings_share(exported, sum(taxed), bill.shipping.minor).as_integer_ratio()
    weights = [*(value * (of_all - of_shipping) for value in taxed), of_shipping * (sum(taxed) or 1)]
    *taxes, shipping_tax = bill.added_tax.allocate(weights)
    lines = [evolve(line, tax=tax) for line, tax in zip(lines, taxes, strict=True)]
    return lines, bill.shipping + shipping_tax


def _shippings_share(exported: Exported, goods: int, shipping: int) -> Fraction:
    """Of the tax. A tax was on shipping too if its value is nearer to its rate of both than of the goods."""
    whole = exported.taxes.minor
    if not goods or not whole:
        return Fraction(not goods)
    taxes = [(_rate(tax.name), tax.value.minor if tax.value else 0) for tax in exported.named_taxes]
    if sum(value for _, value in taxes) != whole or any(value < 0 for _, value in taxes):
        taxes = [(sum((rate for rate, _ in taxes), Fraction()), whole)]
    on_both = sum(
        value for rate, value in taxes if abs(rate * (goods + shipping) - value) < abs(rate * goods - value)
    )
    return Fraction(on_both) / whole * Fraction(shipping, goods + shipping) if shipping > 0 else Fraction()


def _rate(name: str) -> Fraction:
    return sum((Fraction(rate.replace(",", ".")) for rate in _RATE.findall(name)), Fraction()) / 100
