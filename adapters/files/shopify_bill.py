"""What was paid for each part of a Shopify order, worked out from the sums that the export gives."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice
from math import lcm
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
) -> tuple[list[Line], Money, Money]:
    """The lines, the shipping and the other charges, each with its share of the order's discount and tax."""
    discount = Money.sum((line.value for line in listed), exported.currency) - bill.goods
    shares = discount.allocate([line.value.minor for line in listed])
    lines = [evolve(line, discount=line.discount + share) for line, share in zip(listed, shares, strict=True)]
    taxed = [line.value.minor * contents.goods[line.id].taxable for line in lines]
    *taxes, shipping_tax, other_tax = bill.added_tax.allocate(_tax_weights(exported, taxed, bill))
    lines = [evolve(line, tax=tax) for line, tax in zip(lines, taxes, strict=True)]
    return lines, bill.shipping + shipping_tax, bill.other + other_tax


def _tax_weights(exported: Exported, taxed: Sequence[int], bill: Bill) -> list[int]:
    """For each line, the shipping and the other charges. A tax was on those whose sum fits its rate best.

    Where that does not tell, it was on the other charges, which are never refunded, and not on the shipping.
    """
    shipping, other, whole = max(bill.shipping.minor, 0), bill.other.minor, exported.taxes.minor
    extras = ((0, other), (0, 0), (shipping, other), (shipping, 0))
    bases = [base for extra in extras if any(base := (*taxed, *extra))]
    taxes = [(_rate(tax.name), tax.value.minor if tax.value else 0) for tax in exported.named_taxes]
    if sum(value for _, value in taxes) != whole or any(value < 0 for _, value in taxes):
        taxes = [(sum((rate for rate, _ in taxes), Fraction()), whole)]
    if not bases or whole <= 0:
        return [*taxed, not any(taxed), 0]
    fits = [(min(bases, key=lambda base: abs(rate * sum(base) - value)), value) for rate, value in taxes]
    scale = lcm(*(sum(base) for base, _ in fits))
    shares = [[part * value * scale // sum(base) for part in base] for base, value in fits]
    return [sum(column) for column in zip(*shares, strict=True)]


def _rate(name: str) -> Fraction:
    return sum((Fraction(rate.replace(",", ".")) for rate in _RATE.findall(name)), Fraction()) / 100
