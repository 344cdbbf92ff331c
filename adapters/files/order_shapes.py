"""The keys of an order, of its lines and of its payments. Every format of orders is read through these."""

import re
from decimal import Decimal
from typing import Any

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.order_lines import read_line, read_order
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import Unreadable, shown
from frontdesk.adapters.files.shapes import Many, Shape
from frontdesk.domain.orders import STAGES, Address, Payment, Shipment
from frontdesk.domain.words import order_key

SHORTENED = re.compile(r"\d[.,]\d+E\+\d\d")


def order_id(value: object, _: Context | None = None) -> str:
    written = parsers.text(value)
    if SHORTENED.fullmatch(written):
        raise Unreadable(f"A spreadsheet has rounded this id to {written}. Export it again, as text.")
    if not order_key(written):
        raise Unreadable(f"{shown(written)} has no letter or digit for a customer to type.")
    return written


def postal_code(value: object, context: Context) -> str:
    code = parsers.text(value).removesuffix(".0")  # a data frame writes 97205.0
    if isinstance(value, Decimal) and context.currency == "USD" and len(code) < len("02134"):
        raise Unreadable(
            f"{code} is stored as a number, so it may have lost a leading zero. Store it as text."
        )
    return code


def _options(value: object, context: Context) -> tuple[str, ...]:
    """["blue", "XL"], "blue|XL" or {"colour": "blue", "size": "XL"}."""
    return Many(_option)(list(value.values()) if isinstance(value, dict) else value, context)


def _option(value: object, _: Context) -> str:
    return parsers.text(str(value) if isinstance(value, Decimal) else value)  # a shoe's size may be 9.5


def _same_currency(value: object, context: Context) -> str:
    code = parsers.currency(value)
    if context.currency not in (None, code):
        raise Unreadable(f"It is in {code}, but its order is in {context.currency}. Nothing is converted.")
    return code


def _payment(**keys: Any) -> Payment:
    keys.pop("currency", None)
    return Payment(**keys)


def _link(value: object, _: Context) -> str:
    if not re.fullmatch(r"(?i)https?://\S+", link := parsers.text(value)):
        raise Unreadable(f"{shown(link)} is not a link that begins with https:// or http://.")
    return link


def _tracking(value: object, _: Context) -> str:
    if SHORTENED.fullmatch(number := parsers.text(value)):
        raise Unreadable(f"A spreadsheet has rounded this number to {number}. Export it again, as text.")
    return number


def _stage(value: object, context: Context) -> object:
    spelt = parsers.word(value).replace("canceled", "cancelled")
    return parsers.one_of(STAGES, "a stage")(spelt, context)


def _ship_to(value: object, context: Context) -> Address | None:
    """A table may repeat the address on each of an order's rows."""
    addresses = set(Many(ADDRESS)(value, context)) - {Address()}
    if len(addresses) > 1:
        raise Unreadable("The order has more than one address.")
    return next(iter(addresses), None)


def _shipments(value: object, context: Context) -> tuple[Shipment, ...]:
    return tuple(sent for sent in dict.fromkeys(Many(SHIPMENT)(value, context)) if sent != Shipment())


TAGS = Many(parsers.text, ",;")
ADDRESS = Shape(
    Address,
    {},
    extras=True,
    lenient={
        **dict.fromkeys(("line1", "line2", "city", "region", "country"), parsers.text),
        "postal_code": postal_code,
    },
)
SHIPMENT = Shape(
    Shipment,
    {},
    extras=True,
    lenient={"carrier": parsers.text, "tracking": _tracking, "url": _link, "expected": parsers.day},
)
LINE = Shape(
    read_line,
    {"id": parsers.text, "name": parsers.text, "quantity": parsers.quantity, "unit_price": parsers.price},
    {
        "category": parsers.word,
        "discount": parsers.money,
        "tax": parsers.money,
        "opened": parsers.flag,
        "final_sale": parsers.flag,
        "returned": parsers.quantity,
        "options": _options,
        "return_ids": Many(parsers.text, ",;"),
        "delivered": parsers.day,
        "currency": _same_currency,
    },
    extras=True,
    lenient={"sku": parsers.text},
)
PAYMENT = Shape(
    _payment,
    {
        "id": parsers.text,
        "kind": parsers.one_of(("charge", "refund"), "a kind of payment"),
        "amount": parsers.money,
        "method": parsers.text,
        "status": parsers.one_of(("succeeded", "pending", "failed"), "a payment's status"),
    },
    {"reverses": parsers.text, "currency": _same_currency},
    extras=True,
)
ORDER = Shape(
    read_order,
    {
        "id": order_id,
        "currency": parsers.currency,
        "placed": parsers.day,
        "lines": Many(LINE),
        "payments": Many(PAYMENT),
    },
    {
        "email": parsers.text,
        "postal_code": postal_code,
        "delivered": parsers.day,
        "shipping": parsers.money,
        "shipping_refunded": parsers.flag,
        "discount": parsers.money,
        "prices_include_tax": parsers.flag,
        "tip": parsers.money,
    },
    extras=True,
    misplaced=("final_sale", "opened", "returned"),  # ignored on the order, they would let too much be paid
    lenient={"stage": _stage, "tags": TAGS, "ship_to": _ship_to, "shipments": _shipments},
)
