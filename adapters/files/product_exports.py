"""Shopify's and WooCommerce's product exports, turned into the rows of our own product list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from frontdesk.adapters.files import numbers, parsers
from frontdesk.adapters.files.problems import Report
from frontdesk.adapters.files.tables import Layout, Row, Table
from frontdesk.domain.words import folded

Cells = Mapping[str, Any]
_PLACES = range(1, 21)  # of options
_SHARED = {
    **dict.fromkeys(("id", "sku", "product", "status", "backorders"), parsers.text),
    **{f"option {place} {part}": parsers.text for place in _PLACES for part in ("name", "value")},
    "price": parsers.list_price,
    "stock": parsers.whole,
    "currency": parsers.currency,  # neither shop writes it, but a merchant can add it
}
_SHOPIFY = Layout(
    _SHARED | {"tracker": parsers.text, "gift card": parsers.text},
    ("id", "product", "option 1 value", "price"),
    {
        **dict.fromkeys(("Handle", "URL handle"), "id"),
        **dict.fromkeys(("Variant Inventory Tracker", "Inventory tracker"), "tracker"),
        **dict.fromkeys(("Variant Inventory Qty", "Inventory quantity"), "stock"),
        **dict.fromkeys(("Variant Inventory Policy", "Continue selling when out of stock"), "backorders"),
        **{"Title": "product", "Variant SKU": "sku", "Variant Price": "price"},
    },
    foreign=True,
)
_WOOCOMMERCE = Layout(
    _SHARED
    | dict.fromkeys(("type", "parent", "published", "in stock", "date sale price starts"), parsers.text)
    | {"sale price": parsers.list_price},
    ("id", "type", "product", "price"),
    {"Name": "product", "Regular price": "price", "Backorders allowed?": "backorders"}
    | {f"Attribute {place} name": f"option {place} name" for place in _PLACES}
    | {f"Attribute {place} value(s)": f"option {place} value" for place in _PLACES},
    foreign=True,
)


def _shopify(table: Table, report: Report) -> Iterator[Row]:
    """One row of a product has its title and its options' names. A row with only an image is no variant."""
    rows = list(table.rows())
    heads = {_word(row.cells, "id"): row.cells for row in reversed(rows) if "product" in row.cells}
    if "stock" not in table.columns:
        report.warn("", "It has no quantities, as Shopify's has none for several locations. None is counted.")
    for number, cells in rows:
        head = heads.get(_word(cells, "id"), {})
        is_sold = _word(head, "status") in ("", "active", "unlisted") and _word(head, "gift card") != "true"
        if is_sold and cells.keys() & {"option 1 value", "sku", "price"}:
            is_tracked = "tracker" in cells or "tracker" not in table.columns
            is_counted = is_tracked and _word(cells, "backorders") not in ("continue", "true")
            stock = cells.get("stock") if is_counted else None
            yield Row(number, _ours(cells, head, _PLACES, cells.get("price"), stock))


def _woocommerce(table: Table, report: Report) -> Iterator[Row]:
    """A variation names its parent by sku, or as "id:7". One with no count of its own has its parent's."""
    rows = list(table.rows())
    parents = {key: it for _, it in rows for key in (_word(it, "sku"), f"id:{_word(it, 'id')}") if key}
    for row in rows:
        cells, kinds = row.cells, _word(row.cells, "type").replace("subscription_", "").split(", ")
        head = parents.get(_word(cells, "parent")) if "variation" in kinds else cells
        states = {_code(it, "published") for it in (cells, head or {})}
        if {"variable", "grouped", "external"} & {*kinds} or states & {"0", "-1"}:
            continue
        if head is None:
            report.warn(row.place(), "This variation's parent is not in the file, so it is left out.")
        elif not ({"simple", "variation"} & {*kinds} and states <= {"", "1"}):
            report.warn(row.place(), "It is not a published simple product or variation, so it is left out.")
        else:
            counter = head if _word(cells, "stock") in ("", "parent") else cells
            stock = counter.get("stock") if _code(counter, "backorders") in ("", "0") else None
            is_on_sale = "sale price" in cells and "date sale price starts" not in cells
            price = cells.get("sale price" if is_on_sale else "price")
            places = () if head is cells else _PLACES  # a simple product's attributes are no choice
            is_out = _code(cells, "in stock") == "0"
            yield Row(row.number, _ours(cells, head, places, price, 0 if is_out else stock))


def _ours(cells: Cells, head: Cells, places: Iterable[int], price: object, stock: object) -> dict[str, Any]:
    """`head` is the product's own row."""
    chosen = [place for place in places if _word(cells, f"option {place} value") not in ("", "default title")]
    names = [(cells if f"option {it} name" in cells else head).get(f"option {it} name") for it in chosen]
    return {
        "id": _word(head, "id"),
        "sku": cells.get("sku"),
        "product": head.get("product"),
        "options": [str(cells[f"option {place} value"]).replace("\\,", ",") for place in chosen],
        "option_names": names if all(names) else None,
        "currency": cells.get("currency", head.get("currency")),
        "price": price,
        "stock": stock,
    }


def rows_of(table: Table, report: Report) -> Iterator[Row]:
    """A shop lets skus be empty or shared, and two products have one name. Its own id tells those apart."""
    rows = list(EXPORTS[table.layout](table, report))
    skus, ids = Counter(_word(row.cells, "sku") for row in rows), defaultdict[str, set[str]](set)
    for row in rows:
        ids[_word(row.cells, "product")].add(row.cells["id"])
    for row in rows:
        cells, product_id = row.cells, row.cells.pop("id")
        if not cells["sku"] or skus[_word(cells, "sku")] > 1:
            cells["sku"] = "/".join((product_id, *cells["options"]))
        if cells["product"] and len(ids[_word(cells, "product")]) > 1:
            cells["product"] = f"{cells['product']} ({product_id})"
        if cells["price"] is not None and _code(cells, "price") != "0":
            yield row
        else:
            report.warn(row.place(), "It has no price, so it is left out.")


def _code(cells: Cells, column: str) -> str:
    """As a word, but a spreadsheet may have made 1.0 of 1."""
    meant = {*numbers.meanings(numbers.without_currency(word := _word(cells, column))[0]).values()}
    return next((str(code) for code in (-1, 0, 1) if meant == {code}), word)


def _word(cells: Cells, column: str) -> str:
    return folded(str(cells.get(column, "")))


EXPORTS = {_SHOPIFY: _shopify, _WOOCOMMERCE: _woocommerce}
