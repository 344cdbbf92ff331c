"""Orders as rows of CSV or a workbook: in our own columns, or in those of Shopify's export."""

from collections.abc import Iterator, Mapping
from typing import Any

from frontdesk.adapters.files import shopify, shopify_columns
from frontdesk.adapters.files.options import FileOptions, warn_of_patterns
from frontdesk.adapters.files.order_rows import OrderRows, Part
from frontdesk.adapters.files.order_shapes import LINE, ORDER, PAYMENT
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import Report
from frontdesk.adapters.files.progress import Progress
from frontdesk.adapters.files.shapes import Shape
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.domain.orders import Order

# A column has its key's name, with a prefix where two records share that key.
_PARTS = {
    "lines": Part({key: f"line_{key}" if key in ORDER.parser_of else key for key in LINE.parser_of}, "L"),
    "payments": Part({key: f"payment_{key}" for key in PAYMENT.parser_of}),
}
_COLUMNS = {
    key: f"order_{key}" if key in ("id", "discount") else key for key in ORDER.parser_of if key not in _PARTS
}


def _parser_of(*records: tuple[Shape[Any], Mapping[str, str]]) -> dict[str, Parser]:
    return {column: shape.parser_of[key] for shape, columns in records for key, column in columns.items()}


_OURS = Layout(
    _parser_of((ORDER, _COLUMNS), (LINE, _PARTS["lines"].columns), (PAYMENT, _PARTS["payments"].columns)),
    (
        *("order_id", "currency", "placed", "name", "quantity", "unit_price"),
        *("payment_id", "payment_kind", "payment_amount", "payment_method", "payment_status"),
    ),
    aliases={"qty": "quantity", "zip": "postal_code", "postcode": "postal_code"},
    unclear={"discount": "Name it order_discount or line_discount."},
)
_SHOPIFY = Layout(
    _parser_of(
        (shopify_columns.EXPORTED, shopify_columns.COLUMNS),
        (shopify_columns.ITEM, shopify_columns.ITEMS.columns),
    ),
    shopify_columns.REQUIRED,
    aliases={"Canceled at": "Cancelled at"},
    foreign=True,
)


def table_orders(
    content: bytes | str, report: Report, file_options: FileOptions, progress: Progress
) -> Iterator[tuple[str, Order]]:
    table = Table(content, report, file_options, _OURS, _SHOPIFY)
    context = Context(table.notation)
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
    warn_of_patterns(unmatched, report)
