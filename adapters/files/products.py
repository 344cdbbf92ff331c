"""The product list: a row for each variant."""

from typing import Any

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import AS_SAVED, FileOptions
from frontdesk.adapters.files.problems import FilePath, Report, shown
from frontdesk.adapters.files.shapes import Many, Shape
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.adapters.files.text import read_bytes
from frontdesk.domain.errors import require
from frontdesk.domain.products import Variant
from frontdesk.domain.words import folded


def load_products(path: FilePath, file_options: FileOptions = AS_SAVED) -> tuple[Variant, ...]:
    """Read a product list: a table of `sku, product, options, price, stock` and optionally `currency`."""
    return read_products(Report(path), file_options)


def read_products(report: Report, file_options: FileOptions) -> tuple[Variant, ...]:
    layout = Layout(VARIANT.parser_of, ("sku", "product", "options", "price", "stock"))
    variants, rows = [], dict[str, int]()
    for row, variant in Table(read_bytes(report), report, file_options, layout).records(VARIANT):
        variants.append(variant)
        if (first := rows.setdefault(folded(variant.sku), row.number)) != row.number:
            report.refuse(row.place(("sku",)), f"{shown(variant.sku)} is already on row {first}.")
    report.close()
    if not variants:
        raise report.fatal("There is no product under the header.")
    return tuple(variants)


def _variant(stock: int, options: tuple[str, ...] = (), **columns: Any) -> Variant:
    require(
        columns["price"],
        "bad_variant",
        f"{columns['sku']}: its price is 0, so a swap to it would refund everything.",
    )
    return Variant(options=options, stock=max(stock, 0), **columns)  # a shop that has oversold counts below 0


VARIANT = Shape(
    _variant,
    {"sku": parsers.text, "product": parsers.text, "price": parsers.list_price, "stock": parsers.whole},
    {"options": Many(parsers.text), "currency": parsers.currency, "amendment_ids": Many(parsers.text)},
)
