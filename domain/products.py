"""The product list: each variant of a product, its price and its stock."""

from collections.abc import Callable, Iterable
from decimal import Decimal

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


def find_variant(variants: Iterable[Variant], sku: str) -> Variant | None:
    return next((one for one in variants if folded(one.sku) == folded(sku)), None)


def variant_of(line: Line, variants: Iterable[Variant]) -> Variant | None:
    """The variant that was bought: by its sku or, on a line with none, by its name and options."""
    if line.sku:
        return find_variant(variants, line.sku)
    bought = _traits(line.name, line.options)
    return next((one for one in variants if _traits(one.product, one.options) == bought), None)


def variants_for(line: Line, variants: Iterable[Variant]) -> tuple[Variant, ...]:
    """Every variant of the line's product. If its own is gone from the list, its name gives the product."""
    return variants_by_line(variants)(line)


def variants_by_line(variants: Iterable[Variant]) -> Callable[[Line], tuple[Variant, ...]]:
    """`variants_for`, with the list read once for any number of lines."""
    families: dict[str, list[Variant]] = {}
    products: dict[str, str] = {}  # by sku
    for one in variants:
        product = folded(one.product)
        families.setdefault(product, []).append(one)
        products.setdefault(folded(one.sku), product)

    def family(line: Line) -> tuple[Variant, ...]:
        name = folded(line.name)
        return tuple(families.get(products.get(folded(line.sku), name) if line.sku else name, ()))

    return family


def _traits(name: str, options: Iterable[str]) -> tuple[str, list[str]]:
    return folded(name), sorted(map(folded, options))
