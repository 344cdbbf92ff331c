"""The index of orders by email. It holds digests, so it is no second list of the customers' addresses."""

import json
from collections.abc import Iterable

from frontdesk.adapters.database.sql import Row, Sql, digest
from frontdesk.ports.customers import MOST_ORDERS, email_key

_BATCH = 1000


def index_emails(sql: Sql, orders: Iterable[Row]) -> None:
    """Each row is an order's key and its stored body."""
    sql.run_each(
        "INSERT INTO desk_order_emails VALUES (?, ?, ?) ON CONFLICT (order_key) DO UPDATE"
        " SET email = excluded.email, placed = excluded.placed"
        " WHERE desk_order_emails.email <> excluded.email OR desk_order_emails.placed <> excluded.placed",
        (_entry(*order) for order in orders),
    )


def index_stored_orders(sql: Sql) -> None:
    """For a database that is older than the index."""
    after, statement = "", "SELECT order_key, body FROM desk_orders WHERE order_key > ? ORDER BY 1 LIMIT ?"
    while rows := sql.rows(statement, after, _BATCH):
        index_emails(sql, rows)
        after = rows[-1][0]


def keys_of(sql: Sql, email: str) -> list[str]:
    if not email_key(email):
        return []
    rows = sql.rows(
        "SELECT order_key FROM desk_order_emails WHERE email = ?"
        " ORDER BY placed DESC, order_key DESC LIMIT ?",
        *(digest(email_key(email)), MOST_ORDERS),
    )
    return [key for (key,) in rows]


def _entry(key: str, body: str) -> tuple[str, str, str]:
    order = json.loads(body)
    return key, digest(email_key(order.get("email") or "")), order["placed"]
