"""The product list: a row for each variant, in our own columns or as a shop exports it."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import AS_SAVED, FileOptions
from frontdesk.adapters.files.problems import FilePath, Report, Unreadable, shown
from frontdesk.adapters.files.product_exports import EXPORTS, rows_of
from frontdesk.adapters.files.shapes import Many, Shape, is_blank
from frontdesk.adapters.files.tables import Layout, Row, Table
from frontdesk.adapters.files.text import read_bytes
from frontdesk.domain.products import Variant
from frontdesk.domain.words import folded


def load_products(path: FilePath, file_options: FileOptions = AS_SAVED) -> tuple[Variant, ...]:
    """Read a product list: Shopify's or WooCommerce's export, or a table of `sku, product, options, price,
    stock` and optionally `currency` and `option_names`.

    WooCommerce's sale price counts unless it has a start date. Variations that share their parent's stock
    each get the whole of it.
    """
    return read_products(Report(path), file_options)


def read_products(report: Report, file_options: FileOptions) -> tuple[Variant, ...]:
    table = Table(read_bytes(report), report, file_options, _OURS, *EXPORTS)
    rows = (rows_of if table.layout.foreign else _own_rows)(table, report)
    variants, first_rows = [], dict[str, int]()
    for row, variant in table.records(VARIANT, rows=rows):
        variants.append(variant)
        if (first := first_rows.setdefault(folded(variant.sku), row.number)) != row.number:
            report.refuse(row.place(("sku",)), f"{shown(variant.sku)} is already on row {first}.")
    report.close()
    if not variants:
        raise report.fatal("There is no product under the header.")
    return tuple(variants)


def _own_rows(table: Table, report: Report) -> Iterator[Row]:
    for row in table.rows():
        if "stock" in row.cells and is_blank(stock := row.cells["stock"]):  # to an accountant, a dash is 0
            report.refuse(
                row.place(("stock",)), f"{shown(stock)} is unclear: write 0, or nothing if uncounted."
            )
        yield row


def _variant(
    price: tuple[Decimal, str | None] | None = None,
    stock: int | None = None,
    options: tuple[str, ...] = (),
    **columns: Any,
) -> Variant:
    if price is None:
        raise Unreadable("It is missing.", "price")
    columns["price"], columns["currency"] = price
    if not columns["price"]:
        raise Unreadable(f"{columns['sku']}: its price is 0, so a swap to it would refund everything.")
    return Variant(options=options, stock=stock and max(stock, 0), **columns)  # oversold, it counts below 0


VARIANT = Shape(
    _variant,
    {"sku": parsers.text, "product": parsers.text},
    {
        "currency": parsers.currency,
        "price": parsers.list_price,  # required, but read after its currency
        "stock": parsers.whole,
        **dict.fromkeys(("options", "option_names", "amendment_ids"), Many(parsers.text)),
    },
)
_OURS = Layout(VARIANT.parser_of, ("sku", "product", "options", "price", "stock"))
