"""The index of orders by email. It holds digests, so it is no second list of the customers' addresses."""

import json
from collections.abc import Iterable, Iterator, Sequence

from frontdesk.adapters.database.sql import Row, Sql, digest
from frontdesk.ports.customers import MOST_ORDERS, email_key, email_spellings

_BATCH = 1000


def index_emails(sql: Sql, orders: Iterable[Row]) -> None:
    """Each row is an order's key and its stored body."""
    sql.run_each(
        "INSERT INTO desk_order_emails VALUES (?, ?, ?) ON CONFLICT (order_key) DO UPDATE"
        " SET email = excluded.email, placed = excluded.placed"
        " WHERE desk_order_emails.email <> excluded.email OR desk_order_emails.placed <> excluded.placed",
        (_entry(*order) for order in orders),
    )


def stored_orders(sql: Sql) -> Iterator[Sequence[Row]]:
    """The keys and bodies of all orders, a batch at a time, for an upgrade."""
    after, statement = "", "SELECT order_key, body FROM desk_orders WHERE order_key > ? ORDER BY 1 LIMIT ?"
    while rows := sql.rows(statement, after, _BATCH):
        yield rows
        after = rows[-1][0]


def keys_of(sql: Sql, email: str) -> list[str]:
    if not email_key(email):
        return []
    theirs, digests = orders_under(email)
    rows = sql.rows(f"{theirs} ORDER BY placed DESC, order_key DESC LIMIT ?", *digests, MOST_ORDERS)
    return [key for (key,) in rows]


def orders_under(email: str) -> tuple[str, list[str]]:
    """A query for their keys, and its values. Earlier releases indexed an email as it was spelt."""
    digests = [*map(digest, email_spellings(email))]
    return (
        f"SELECT order_key FROM desk_order_emails WHERE email IN ({', '.join('?' * len(digests))})",
        digests,
    )


def _entry(key: str, body: str) -> tuple[str, str, str]:
    order = json.loads(body)
    return key, digest(email_key(order.get("email") or "")), order["placed"]
