"""Orders as rows of CSV or a workbook: in our own columns, or in those of Shopify's export."""

from collections.abc import Iterator, Mapping
from typing import Any

from frontdesk.adapters.files import shopify, shopify_columns
from frontdesk.adapters.files.options import FileOptions, warn_of_patterns
from frontdesk.adapters.files.order_rows import OrderRows, Part
from frontdesk.adapters.files.order_shapes import ADDRESS, LINE, ORDER, PAYMENT, SHIPMENT
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import Report
from frontdesk.adapters.files.progress import Progress
from frontdesk.adapters.files.shapes import Shape, warn_of_ignored
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.domain.orders import Order

# A column has its key's name, with a prefix where two records share that key.
_PARTS = {
    "lines": Part(
        {key: f"line_{key}" if key in ORDER.parser_of else key for key in LINE.parser_of}, "L", LINE.lenient
    ),
    "payments": Part({key: f"payment_{key}" for key in PAYMENT.parser_of}),
    "ship_to": Part({key: f"ship_to_{key}" for key in ADDRESS.parser_of}),
    "shipments": Part({key: f"shipment_{key}" for key in SHIPMENT.parser_of}),
}
_COLUMNS = {
    key: f"order_{key}" if key in ("id", "discount") else key for key in ORDER.parser_of if key not in _PARTS
}


def _parser_of(*records: tuple[Shape[Any], Mapping[str, str]]) -> dict[str, Parser]:
    return {column: shape.parser_of[key] for shape, columns in records for key, column in columns.items()}


def _lenient(*records: tuple[Shape[Any], Mapping[str, str]]) -> frozenset[str]:
    return frozenset(columns[key] for shape, columns in records for key in shape.lenient if key in columns)


_SHAPES: dict[str, Shape[Any]] = {
    "lines": LINE,
    "payments": PAYMENT,
    "ship_to": ADDRESS,
    "shipments": SHIPMENT,
}
_RECORDS = ((ORDER, _COLUMNS), *((_SHAPES[name], part.columns) for name, part in _PARTS.items()))
_OURS = Layout(
    _parser_of(*_RECORDS),
    (
        *("order_id", "currency", "placed", "name", "quantity", "unit_price"),
        *("payment_id", "payment_kind", "payment_amount", "payment_method", "payment_status"),
    ),
    aliases={"qty": "quantity", "zip": "postal_code", "postcode": "postal_code"},
    unclear={"discount": "Name it order_discount or line_discount."},
    lenient=_lenient(*_RECORDS),
)
_SHOPIFY = Layout(
    _parser_of(
        (shopify_columns.EXPORTED, shopify_columns.COLUMNS),
        (shopify_columns.ITEM, shopify_columns.ITEMS.columns),
    ),
    shopify_columns.REQUIRED,
    aliases={"Canceled at": "Cancelled at"},
    foreign=True,
    lenient=_lenient((shopify_columns.EXPORTED, shopify_columns.COLUMNS)),
)


def table_orders(
    content: bytes | str, report: Report, file_options: FileOptions, progress: Progress
) -> Iterator[tuple[str, Order]]:
    table = Table(content, report, file_options, _OURS, _SHOPIFY)
    ignored: dict[str, str] = {}
    context = Context(table.notation, ignored=ignored)
    if table.layout is _OURS:
        gatherer = OrderRows(_COLUMNS, _PARTS, _OURS.parser_of, report)
    else:
        gatherer = OrderRows(
            shopify_columns.COLUMNS, {"items": shopify_columns.ITEMS}, _SHOPIFY.parser_of, report
        )
        report.warn("", shopify.assumptions(file_options))

    unmatched = [pattern for pattern, _ in file_options.categories]
    for rows in progress.over(gatherer.grouped(progress.over(table.rows(), "rows")), "orders"):
        place = rows[0].place()
        if table.layout is _OURS:
            order = gatherer.read(rows, ORDER, context)
        else:
            exported = gatherer.read(rows, shopify_columns.EXPORTED, context)
            order = shopify.order_of(exported, file_options, report, place) if exported else None
            for item in exported.items if exported else ():
                unmatched = [pattern for pattern in unmatched if not item.matches(pattern)]
        if order is not None:
            yield place, order
    warn_of_ignored(ignored, report)
    warn_of_patterns(unmatched, report)
