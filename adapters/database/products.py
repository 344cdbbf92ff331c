"""The product list. A variant keeps the shop's own count; what swaps hold is taken off as it is read."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from attrs import evolve

from frontdesk.adapters.database.facts import fact, set_fact
from frontdesk.adapters.database.sql import Row, Sql, Table, Value, digest
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order
from frontdesk.domain.products import Variant, among_currencies, product_names
from frontdesk.domain.words import folded, order_key
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.errors import DataError

_CURRENCY = re.compile(r'"currency":"([A-Z]{3})"')  # in a stored order, where a text's quotes are escaped
_SET_HELD = "UPDATE desk_stock_holds SET units = ? WHERE sku = ? AND amendment = ?"


class SqlProducts(Table):
    def load(
        self, variants: Iterable[Variant], *, fingerprint: str | None = None, recount: bool = False
    ) -> int:
        """Replace the whole list, and give its length.

        A swap's units are taken off every count, until one names it in `amendment_ids`. With `recount`,
        these counts have seen every completed swap.
        """
        rows = _by_sku(variants)
        with self._backend.write("products") as sql:
            lock_stock(sql)
            _release_seen(sql, rows)
            recounted = [(sku,) for sku in rows if recount]
            sql.run_each("DELETE FROM desk_stock_holds WHERE sku = ? AND completed = 1", recounted)
            sql.run("DELETE FROM desk_products")
            sql.run_each(
                "INSERT INTO desk_products VALUES (?, ?, ?, ?, ?)",
                [
                    (sku, place, folded(variant.product), variant.stock or 0, _body(variant))
                    for place, (sku, variant) in enumerate(rows.items())
                ],
            )
            if fingerprint is not None:
                set_fact(sql, f"products {digest(fingerprint)}", "")
        return len(rows)

    def update(self, variants: Iterable[Variant], *, whole_products: bool = False) -> int:
        """Add these variants or replace them, counting as `load` does, and keep the others.

        With `whole_products`, their products have no other variants from now on.
        """
        rows = _by_sku(variants)
        with self._backend.write("products") as sql:
            lock_stock(sql)
            _release_seen(sql, rows)
            last = sql.value("SELECT COALESCE(MAX(place), 0) FROM desk_products")
            for place, (sku, variant) in enumerate(rows.items(), last + 1):
                sql.run(
                    "INSERT INTO desk_products VALUES (?, ?, ?, ?, ?) ON CONFLICT (sku) DO UPDATE"
                    " SET product = excluded.product, stock = excluded.stock, body = excluded.body",
                    *(sku, place, folded(variant.product), variant.stock or 0, _body(variant)),
                )
            for product in {folded(variant.product) for variant in rows.values()} if whole_products else ():
                listed = sql.rows("SELECT sku FROM desk_products WHERE product = ?", product)
                gone = [(sku,) for (sku,) in listed if sku not in rows]
                sql.run_each("DELETE FROM desk_products WHERE sku = ?", gone)
        return len(rows)

    def _has_loaded(self, fingerprint: str) -> bool:
        with self._backend.read() as sql:
            return fact(sql, f"products {digest(fingerprint)}") is not None

    def all(self) -> list[Variant]:
        """In the list's order, each with the stock that is left."""
        with self._backend.read() as sql:
            return _variants(_stocked(sql, "", "TRUE"))


def lock_stock(sql: Sql) -> None:
    """Until the transaction ends. Taken after an order's lock, never before it."""
    set_fact(sql, "stock", "")


def variants_of(sql: Sql, order: Order) -> list[Variant]:
    skus = [folded(line.sku or "") for line in order.lines]
    names = [name for line in order.lines for name in product_names(line)]
    by_sku, by_name = (", ".join("?" * len(values)) for values in (skus, names))
    theirs = f"SELECT product FROM desk_products WHERE sku IN ({by_sku}) OR product IN ({by_name})"
    found = _recent_variants(_stocked(sql, order_key(order.id), f"product IN ({theirs})", *skus, *names))
    is_in_doubt = any(it.currency is None for it in found) and fact(sql, "currencies") != order.currency
    return among_currencies(order, found) if is_in_doubt else list(found)


def note_currencies(sql: Sql, orders: Iterable[str]) -> None:
    """Keep the currencies that stored orders have had. A list that names none is in the only one."""
    known = {*(fact(sql, "currencies") or "").split()}
    if new := {code for body in orders for code in _CURRENCY.findall(body)} - known:
        set_fact(sql, "currencies", " ".join(sorted(known | new)))


def hold_stock(sql: Sql, amendment: Amendment) -> None:
    """Bring what an amendment holds into line with its status."""
    taken = amendment.change.stock if amendment.stands else {}
    others = f" AND sku NOT IN ({', '.join('?' * len(taken))})" if taken else ""
    sql.run(f"DELETE FROM desk_stock_holds WHERE amendment = ?{others}", amendment.id, *map(folded, taken))
    yields_to = order_key(amendment.order_id) if amendment.is_unpaid_change else None
    for sku, units in taken.items():
        sql.run(
            "INSERT INTO desk_stock_holds AS h VALUES (?, ?, ?, ?, ?) ON CONFLICT (sku, amendment)"
            " DO UPDATE SET completed = excluded.completed, yields_to = excluded.yields_to,"
            " units = CASE WHEN excluded.units < h.units THEN excluded.units ELSE h.units END",
            *(folded(sku), amendment.id, units, int(amendment.status == "completed"), yields_to),
        )
    if amendment.status == "completed" and amendment.kind != "exchange":
        for changed in amendment.change.lines:
            if changed.sku and not (changed.new and changed.new.sku == changed.sku):
                _put_back(sql, amendment, changed.sku, changed.quantity)


def _put_back(sql: Sql, by: Amendment, sku: str, units: int) -> None:
    """Units that an earlier change of this order took, and that will now never leave."""
    for amendment, held in sql.rows(
        "SELECT amendment, units FROM desk_stock_holds JOIN desk_amendments a ON a.id = amendment"
        " WHERE sku = ? AND completed = 1 AND order_key = ? AND a.id <> ? ORDER BY seq",
        *(folded(sku), order_key(by.order_id), by.id),
    ):
        sql.run(_SET_HELD, max(held - units, 0), folded(sku), amendment)
        units = max(units - held, 0)


def _release_seen(sql: Sql, rows: Mapping[str, Variant]) -> None:
    """A hold is emptied rather than deleted, so that an open swap does not take it again at its next step."""
    seen = [(0, sku, name.upper()) for sku, variant in rows.items() for name in variant.amendment_ids]
    sql.run_each(_SET_HELD, seen)


def _body(variant: Variant) -> str:
    return dumps(evolve(variant, amendment_ids=()) if variant.amendment_ids else variant)


def _by_sku(variants: Iterable[Variant]) -> dict[str, Variant]:
    rows: dict[str, Variant] = {}
    for variant in variants:
        if rows.setdefault(folded(variant.sku), variant) is not variant:
            raise DataError("repeated_id", f"Two variants have the sku {variant.sku!r}, case aside.")
    return rows


def _stocked(sql: Sql, for_order: str, where: str, *values: Value) -> tuple[Row, ...]:
    rows = sql.rows(
        "SELECT body, (SELECT COALESCE(SUM(units), 0) FROM desk_stock_holds h"
        " WHERE h.sku = p.sku AND (yields_to IS NULL OR yields_to <> ?))"
        f" FROM desk_products p WHERE {where} ORDER BY place",
        for_order,
        *values,
    )
    return tuple(map(tuple, rows))


def _variants(rows: tuple[Row, ...]) -> list[Variant]:
    """The shop may have counted fewer than the open swaps hold."""
    return [loads(body, Variant).less(int(held)) for body, held in rows]


_recent_variants = lru_cache(maxsize=32)(_variants)  # each turn about an order reads its variants again
