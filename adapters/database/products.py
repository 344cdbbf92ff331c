"""The product list. A variant keeps the shop's own count; what swaps hold is taken off as it is read."""

from collections.abc import Iterable
from functools import lru_cache

from attrs import evolve

from frontdesk.adapters.database.schema import fact, set_fact
from frontdesk.adapters.database.sql import Sql, Table, Value, digest
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import Order, order_key
from frontdesk.domain.products import Variant
from frontdesk.domain.words import folded
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.errors import DataError


class SqlProducts(Table):
    def load(
        self, variants: Iterable[Variant], *, fingerprint: str | None = None, recount: bool = False
    ) -> int:
        """Replace the whole list, and give its length.

        A count that differs from the last is taken to allow for the completed swaps; with `recount`, every
        count is. An open swap holds its units whatever the count.
        """
        rows = _by_sku(variants)
        with self._backend.write("products") as sql:
            lock_stock(sql)
            counts = sql.rows("SELECT sku, stock FROM desk_products")
            recounted = [(sku,) for sku, was in counts if sku in rows and (recount or rows[sku].stock != was)]
            sql.run_each("DELETE FROM desk_stock_holds WHERE sku = ? AND completed = 1", recounted)
            sql.run("DELETE FROM desk_products")
            sql.run_each(
                "INSERT INTO desk_products VALUES (?, ?, ?, ?, ?)",
                [
                    (sku, place, folded(one.product), one.stock, dumps(one))
                    for place, (sku, one) in enumerate(rows.items())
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
            last = sql.value("SELECT COALESCE(MAX(place), 0) FROM desk_products")
            for place, (sku, one) in enumerate(rows.items(), last + 1):
                if sql.value("SELECT stock FROM desk_products WHERE sku = ?", sku) not in (None, one.stock):
                    sql.run("DELETE FROM desk_stock_holds WHERE sku = ? AND completed = 1", sku)
                sql.run(
                    "INSERT INTO desk_products VALUES (?, ?, ?, ?, ?) ON CONFLICT (sku) DO UPDATE"
                    " SET product = excluded.product, stock = excluded.stock, body = excluded.body",
                    *(sku, place, folded(one.product), one.stock, dumps(one)),
                )
            for product in {folded(one.product) for one in rows.values()} if whole_products else ():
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
            return _variants(sql, "", "TRUE")


def lock_stock(sql: Sql) -> None:
    """Until the transaction ends. Taken after an order's lock, never before it."""
    set_fact(sql, "stock", "")


def variants_of(sql: Sql, order: Order) -> list[Variant]:
    skus = [folded(line.sku or "") for line in order.lines]
    names = [folded(line.name) for line in order.lines]
    marks = ", ".join("?" * len(order.lines))
    where = f"product IN (SELECT product FROM desk_products WHERE sku IN ({marks}) OR product IN ({marks}))"
    return _variants(sql, order_key(order.id), where, *skus, *names)


def hold_stock(sql: Sql, one: Amendment) -> None:
    """Bring what an amendment holds into line with its status."""
    sql.run("DELETE FROM desk_stock_holds WHERE amendment = ?", one.id)
    yields_to = order_key(one.change.order) if one.is_unpaid_change else None
    for sku, units in one.change.stock.items() if one.stands else ():
        sql.run(
            "INSERT INTO desk_stock_holds VALUES (?, ?, ?, ?, ?)",
            *(folded(sku), one.id, units, int(one.status == "completed"), yields_to),
        )


def _by_sku(variants: Iterable[Variant]) -> dict[str, Variant]:
    rows: dict[str, Variant] = {}
    for one in variants:
        if rows.setdefault(folded(one.sku), one) is not one:
            raise DataError("repeated_id", f"Two variants have the sku {one.sku!r}, case aside.")
    return rows


def _variants(sql: Sql, for_order: str, where: str, *values: Value) -> list[Variant]:
    rows = sql.rows(
        "SELECT body, stock - (SELECT COALESCE(SUM(units), 0) FROM desk_stock_holds h"
        " WHERE h.sku = p.sku AND (yields_to IS NULL OR yields_to <> ?))"
        f" FROM desk_products p WHERE {where} ORDER BY place",
        for_order,
        *values,
    )
    # The shop may have counted fewer than the open swaps hold.
    return [_variant(body, max(int(left), 0)) for body, left in rows]


@lru_cache(maxsize=1024)
def _variant(body: str, stock: int) -> Variant:
    """Each turn about an order reads its variants again."""
    return evolve(loads(body, Variant), stock=stock)
