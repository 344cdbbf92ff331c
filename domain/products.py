"""The product list: each variant of a product, its price and its stock."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property

from attrs import field, frozen

from frontdesk.domain.currencies import digits_of
from frontdesk.domain.errors import require
from frontdesk.domain.json_form import Value
from frontdesk.domain.money import exact
from frontdesk.domain.orders import Line
from frontdesk.domain.typecheck import checked
from frontdesk.domain.words import folded


@frozen(field_transformer=checked)
class Variant(Value):
    """One variant of a product, with its list price and stock.

    One with no sku or no product raises `bad_variant`.
    """

    sku: str
    product: str
    options: tuple[str, ...]  # what tells it from the product's other variants: "M", "blue"
    price: Decimal = field(converter=exact)
    stock: int
    currency: str | None = None  # None is whatever the order is in
    amendment_ids: tuple[str, ...] = field(default=(), eq=False)  # the swaps that `stock` has already lost

    def __attrs_post_init__(self) -> None:
        require(
            self.sku.strip() and self.product.strip(), "bad_variant", "A variant needs a sku and a product."
        )
        require(self.price >= 0, "negative_amount", f"{self.sku}: a price cannot be negative.")
        require(self.stock >= 0, "bad_quantity", f"{self.sku}: stock cannot be negative.")
        if self.currency is not None:
            digits_of(self.currency)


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

    def bought(self, line: Line) -> Variant | None:
        """By its sku or, on a line with none, by its name and options."""
        if line.sku:
            return self._by_sku.get(folded(line.sku))
        return self._by_traits.get(_traits(line.name, line.options))

    def family(self, line: Line) -> tuple[Variant, ...]:
        """Every variant of the line's product."""
        return self._families.get(self._product(line), ())

    def sibling(self, line: Line, sku: str) -> Variant | None:
        """The variant with this sku, if it is of the line's product."""
        found = self._by_sku.get(folded(sku))
        return found if found and folded(found.product) == self._product(line) else None

    def stock(self, sku: str) -> int:
        return found.stock if (found := self._by_sku.get(folded(sku))) else 0

    def _product(self, line: Line) -> str:
        """If the line's own variant is gone from the list, its name gives the product."""
        return folded(own.product if line.sku and (own := self.bought(line)) else line.name)


# Each call of these reads the whole list, so a loop over lines needs a `Catalogue`.


def variant_of(line: Line, variants: Iterable[Variant]) -> Variant | None:
    return Catalogue(variants).bought(line)


def variants_for(line: Line, variants: Iterable[Variant]) -> tuple[Variant, ...]:
    return Catalogue(variants).family(line)


def variants_by_line(variants: Iterable[Variant]) -> Callable[[Line], tuple[Variant, ...]]:
    return Catalogue(variants).family


def _traits(name: str, options: Iterable[str]) -> tuple[str, ...]:
    return folded(name), *sorted(map(folded, options))
