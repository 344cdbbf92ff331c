"""The product list: each variant of a product, its price and its stock."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property

from attrs import evolve, field, frozen

from frontdesk.domain.currencies import digits_of
from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import exact
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.typecheck import checked
from frontdesk.domain.words import folded

UNKNOWN_CURRENCY = "XXX"  # ISO 4217's code for none. Such a price compares only with others of its list.


@frozen(field_transformer=checked)
class Variant(Value):
    """One variant of a product, with its list price and stock.

    One with no sku or no product raises `bad_variant`.
    """

    sku: str
    product: str
    options: tuple[str, ...]  # what tells it from the product's other variants: "M", "blue"
    price: Decimal = field(converter=exact)
    stock: int | None  # None is not counted, and never runs out
    currency: str | None = None  # None is whatever the order is in
    amendment_ids: tuple[str, ...] = field(default=(), eq=False)  # the swaps that `stock` has already lost
    option_names: tuple[str, ...] = field(default=(), eq=False)  # one for each option, or none: "Size"

    def __attrs_post_init__(self) -> None:
        require(
            self.sku.strip() and self.product.strip(), "bad_variant", "A variant needs a sku and a product."
        )
        require(self.price >= 0, "negative_amount", f"{self.sku}: a price cannot be negative.")
        require((self.stock or 0) >= 0, "bad_quantity", f"{self.sku}: stock cannot be negative.")
        is_named = len(self.option_names) in (0, len(self.options))
        require(is_named, "bad_variant", f"{self.sku}: give a name for each of its options, or for none.")
        if self.currency not in (None, UNKNOWN_CURRENCY):
            digits_of(str(self.currency))

    def has(self, units: int = 1) -> bool:
        """Whether that many are in stock."""
        return self.stock is None or self.stock >= units

    def less(self, units: int) -> "Variant":
        """With that many fewer in stock, or none."""
        return evolve(self, stock=max(self.stock - units, 0)) if self.stock and units else self

    @property
    def label(self) -> str:
        """Such as "Size: M, Colour: blue", or "M, blue" where its options have no names."""
        named = map(": ".join, zip(self.option_names, self.options, strict=False))
        return ", ".join(named) or ", ".join(self.options) or self.sku


class Catalogue:
    """A list of variants, read once for any number of lines. Of two that are alike, the first counts."""

    def __init__(self, variants: Iterable[Variant]) -> None:
        self._last_first = tuple(variants)[::-1]
        self._by_sku = {folded(variant.sku): variant for variant in self._last_first}

    @cached_property
    def _by_traits(self) -> dict[tuple[str, ...], Variant]:
        return {_traits(variant.product, variant.options): variant for variant in self._last_first}

    @cached_property
    def _families(self) -> dict[str, tuple[Variant, ...]]:
        families: dict[str, list[Variant]] = {}
        for variant in reversed(self._last_first):
            families.setdefault(folded(variant.product), []).append(variant)
        return {product: tuple(family) for product, family in families.items()}

    @cached_property
    def _by_title(self) -> dict[str, Variant]:
        """Shopify names a line "Tee - M / blue", and WooCommerce "Tee - M, blue"."""
        return {
            folded(f"{variant.product} - {between.join(variant.options)}"): variant
            for variant in self._last_first
            for between in (" / ", ", ")
        }

    def bought(self, line: Line) -> Variant | None:
        """By its sku or, on a line with none, by its name and options; or else by a name that holds both."""
        if line.sku:
            found = self._by_sku.get(folded(line.sku))
        else:
            found = self._by_traits.get(_traits(line.name, line.options))
        return found or self._by_title.get(folded(line.name))

    def family(self, line: Line) -> tuple[Variant, ...]:
        """Every variant of the line's product."""
        return self._families.get(self._product(line), ())

    def sibling(self, line: Line, sku: str) -> Variant | None:
        """The variant with this sku, if it is of the line's product."""
        found = self._by_sku.get(folded(sku))
        return found if found and folded(found.product) == self._product(line) else None

    def has(self, sku: str, units: int) -> bool:
        return found.has(units) if (found := self._by_sku.get(folded(sku))) else not units

    def _product(self, line: Line) -> str:
        """If the line's own variant is gone from the list, its name gives the product."""
        if own := self.bought(line):
            return folded(own.product)
        whole, *shorter = product_names(line)
        with_options = (name for name in shorter if any(it.options for it in self._families.get(name, ())))
        return whole if whole in self._families else next(with_options, whole)


def product_names(line: Line) -> list[str]:
    """What the line's product may be called, folded and the longest first."""
    parts = folded(line.name).split(" - ")
    return [" - ".join(parts[:stop]) for stop in range(len(parts), 0, -1)]


def among_currencies(order: Order, variants: Sequence[Variant]) -> list[Variant]:
    """For a shop that sells in several. A price that names no currency is in this order's only if the
    order's lines were sold at the listed prices."""
    catalogue = Catalogue(variants)
    agreed = {
        own.price == line.unit_price.amount
        for line in order.lines
        if (own := catalogue.bought(line)) and own.currency is None
    }
    unnamed = None if agreed == {True} else UNKNOWN_CURRENCY
    return [evolve(variant, currency=variant.currency or unnamed) for variant in variants]


# Each call of these reads the whole list, so a loop over lines needs a `Catalogue`.


def variant_of(line: Line, variants: Iterable[Variant]) -> Variant | None:
    return Catalogue(variants).bought(line)


def variants_for(line: Line, variants: Iterable[Variant]) -> tuple[Variant, ...]:
    return Catalogue(variants).family(line)


def variants_by_line(variants: Iterable[Variant]) -> Callable[[Line], tuple[Variant, ...]]:
    return Catalogue(variants).family


def _traits(name: str, options: Iterable[str]) -> tuple[str, ...]:
    return folded(name), *sorted(map(folded, options))
