"""The variants of an order's lines, as a customer can name them."""

from collections import Counter
from collections.abc import Sequence

from frontdesk.domain.after_sale import in_currency
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line
from frontdesk.domain.products import Variant, variant_of, variants_by_line
from frontdesk.flows.jobs import Thing
from frontdesk.flows.support.amending import Amend
from frontdesk.flows.support.shop import OrderCase


class Stock:
    """What the plan's earlier requests would take is gone."""

    def __init__(self, case: OrderCase) -> None:
        taken = sum(
            (it.terms.change.stock for it in case.earlier if isinstance(it.terms, Amend)), Counter[str]()
        )
        self.variants = [variant.less(taken[variant.sku]) for variant in case.facts.variants]
        self.of, self._picker = variants_by_line(self.variants), case.picker

    def own(self, line: Line) -> Variant | None:
        return variant_of(line, self.of(line))

    def offered(self, line: Line) -> list[Variant]:
        own = self.own(line)
        return [variant for variant in self.of(line) if variant.has() and variant != own]

    def having(self, options: Sequence[str], line: Line) -> list[Variant]:
        keys = {thing.key for thing in self._picker(map(as_thing, self.of(line))).having(options)}
        return [variant for variant in self.of(line) if variant.sku in keys]

    def named(self, options: Sequence[str], line: Line) -> list[Variant]:
        """Those with every option named. If one of them keeps the line's other options, it is the one."""
        own, fitting = self.own(line), self.having(options, line)
        shared = set.intersection(*(set(variant.options) for variant in fitting)) if fitting else set()
        closest = [
            variant for variant in fitting if own and shared.union(own.options).issuperset(variant.options)
        ]
        is_best = closest and (closest[0].has() or not any(it.has() for it in fitting if it != own))
        if len(closest) == 1 and closest != [own] and is_best:
            return closest
        return [variant for variant in fitting if variant != own] or fitting


def price_of(variant: Variant, currency: str) -> Money | None:
    return in_currency(variant, currency) if variant.currency in (None, currency) else None


def as_thing(variant: Variant, currency: str | None = None) -> Thing:
    return Thing(
        variant.sku, options=variant.options, price=price_of(variant, currency) if currency else None
    )


def by_price(variants: Sequence[Variant], currency: str) -> list[Variant]:
    """Those in stock, the cheapest first. Of a product with prices in several currencies, those in this."""
    in_stock = [variant for variant in variants if variant.has()]
    if len({variant.currency for variant in variants}) > 1:
        in_stock = [variant for variant in in_stock if variant.currency in (None, currency)]
    return sorted(in_stock, key=lambda variant: variant.price)
