"""The columns of Shopify's order export, and an order in the export's own terms."""

from datetime import date
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

from attrs import frozen

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.order_lines import extended
from frontdesk.adapters.files.order_rows import Part
from frontdesk.adapters.files.order_shapes import SHORTENED, TAGS, order_id, postal_code
from frontdesk.adapters.files.parsers import Context, FinePrice, Parser
from frontdesk.adapters.files.shapes import Many, Shape
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Address

STATUSES: dict[str, Literal["succeeded", "pending", "failed"]] = {
    **dict.fromkeys(("paid", "partially_paid", "partially_refunded", "refunded"), "succeeded"),
    **dict.fromkeys(("pending", "authorized", "unpaid", "due", "overdue"), "pending"),
    **dict.fromkeys(("voided", "expired"), "failed"),
}
_TAXES = range(1, 6)
_SPREADSHEET_DIGITS = 15
_ADDRESS = {
    "line1": "Address1",
    "line2": "Address2",
    "city": "City",
    "region": "Province",
    "country": "Country",
}


@frozen
class Item:
    name: str
    quantity: int | Decimal
    price: Money | FinePrice
    discount: Money | None = None
    sku: str = ""
    taxable: bool = True
    requires_shipping: bool | None = None
    fulfillment_status: str | None = None

    @property
    def full_price(self) -> Money:
        return extended(self.quantity, self.price)

    @property
    def unsent(self) -> bool:
        return self.fulfillment_status not in (None, "fulfilled")

    def matches(self, pattern: str) -> bool:
        return any(fnmatchcase(name.casefold(), pattern.casefold()) for name in (self.sku, self.name))


class NamedTax(NamedTuple):
    name: str  # with its rate: "VAT 20%"
    value: Money | FinePrice | None


@frozen
class Exported:
    id: str
    currency: str
    status: str
    created: date
    subtotal: Money  # the goods, after every discount on them
    shipping: Money  # before a discount on it
    taxes: Money
    total: Money
    refunded: Money
    items: tuple[Item, ...]
    email: str | None = None
    fulfilment: str = "unfulfilled"
    fulfilled: date | None = None
    cancelled: date | None = None
    discounts: Money | None = None  # on goods and on shipping
    outstanding: Money | None = None
    method: str = "original payment method"
    reference: str | None = None  # the gateway's id for the charge
    shipping_zip: str | None = None
    billing_zip: str | None = None
    named_taxes: tuple[NamedTax, ...] = ()
    tags: tuple[str, ...] = ()
    ship_to: Address | None = None


def _exported(**keys: Any) -> Exported:
    taxes = [NamedTax(keys.pop(f"tax_{n}_name", ""), keys.pop(f"tax_{n}_value", None)) for n in _TAXES]
    if address := {key: keys.pop(key) for key in _ADDRESS if key in keys}:
        keys["ship_to"] = Address(**address, postal_code=keys.get("shipping_zip", ""))
    return Exported(**keys, named_taxes=tuple(tax for tax in taxes if tax.name or tax.value))


def _reference(value: object, _: Context) -> str | None:
    """None if a spreadsheet has rounded it, as it then names no charge."""
    if isinstance(value, Decimal) and value.adjusted() >= _SPREADSHEET_DIGITS:
        return None
    written = parsers.text(value)
    return None if SHORTENED.fullmatch(written) else written


ITEM = Shape(
    Item,
    {"name": parsers.text, "quantity": parsers.quantity, "price": parsers.price},
    {
        "discount": parsers.money,
        "sku": parsers.text,
        "taxable": parsers.flag,
        "requires_shipping": parsers.flag,
        "fulfillment_status": parsers.word,
    },
)
ITEMS = Part({key: f"Lineitem {key.replace('_', ' ')}" for key in ITEM.parser_of})
_NEEDED: dict[str, tuple[str, Parser]] = {
    "id": ("Name", order_id),
    "currency": ("Currency", parsers.currency),
    "status": ("Financial Status", parsers.one_of(STATUSES, "a financial status")),
    "created": ("Created at", parsers.day),
    "subtotal": ("Subtotal", parsers.money),
    "shipping": ("Shipping", parsers.money),
    "taxes": ("Taxes", parsers.money),
    "total": ("Total", parsers.money),
    "refunded": ("Refunded Amount", parsers.money),
}
_OPTIONAL: dict[str, tuple[str, Parser]] = {
    "email": ("Email", parsers.text),
    "fulfilment": ("Fulfillment Status", parsers.word),
    "fulfilled": ("Fulfilled at", parsers.day),
    "cancelled": ("Cancelled at", parsers.day),
    "discounts": ("Discount Amount", parsers.money),
    "outstanding": ("Outstanding Balance", parsers.money),
    "method": ("Payment Method", parsers.text),
    "reference": ("Payment Reference", _reference),
    "shipping_zip": ("Shipping Zip", postal_code),
    "billing_zip": ("Billing Zip", postal_code),
    **{f"tax_{n}_name": (f"Tax {n} Name", parsers.text) for n in _TAXES},
    **{f"tax_{n}_value": (f"Tax {n} Value", parsers.price) for n in _TAXES},
}
_LENIENT: dict[str, tuple[str, Parser]] = {
    "tags": ("Tags", TAGS),
    **{key: (f"Shipping {column}", parsers.text) for key, column in _ADDRESS.items()},
}
COLUMNS = {key: column for key, (column, _) in (_NEEDED | _OPTIONAL | _LENIENT).items()}
REQUIRED = (
    *(column for column, _ in _NEEDED.values()),
    *(ITEMS.columns[key] for key in ITEM.required),
    COLUMNS["fulfilment"],
)
EXPORTED = Shape(
    _exported,
    {key: kind for key, (_, kind) in _NEEDED.items()} | {"items": Many(ITEM)},
    {key: kind for key, (_, kind) in _OPTIONAL.items()},
    lenient={key: kind for key, (_, kind) in _LENIENT.items()},
)
