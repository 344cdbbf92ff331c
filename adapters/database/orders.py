"""The `Orders` port. An order is stored as the shop exported it; what we did is folded in as it is read."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby

from attrs import field, frozen

from frontdesk.adapters.database.erasure import keep_erased
from frontdesk.adapters.database.facts import fact, set_fact
from frontdesk.adapters.database.order_emails import index_emails, keys_of
from frontdesk.adapters.database.products import note_currencies
from frontdesk.adapters.database.sql import Row, Sql, Table, Value, digest
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.gateway_refunds import recognised
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.reconciliation import Baseline, Reconciled
from frontdesk.domain.return_life import Return
from frontdesk.domain.setbacks import setbacks, to_store, with_failed_charges
from frontdesk.domain.standing import standing_order
from frontdesk.domain.words import order_key
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.errors import DataError
from frontdesk.ports.staff import History

_KEYS_IN_A_QUERY = 500


@frozen
class Loaded:
    orders: int
    unmatched: tuple[Return, ...]  # the export may count these without naming them
    older: tuple[str, ...] = ()  # the orders that would have freed money, and were not taken as they are
    backwards: Mapping[str, tuple[str, ...]] = field(factory=dict, hash=False)  # how each one moved back


class SqlOrders(Table):
    def find(self, order_id: str) -> Order | None:
        with self._backend.read() as sql:
            found = standing(sql, order_id)
        return found.order if found else None

    def by_email(self, email: str) -> list[Order]:
        with self._backend.read() as sql:
            return [found.order for key in keys_of(sql, email) if (found := standing(sql, key))]

    def load(
        self, orders: Iterable[Order], *, fingerprint: str | None = None, allow_backwards: bool = False
    ) -> Loaded:
        """Add these orders or replace them, all or none. An order that is not among them is kept.

        So is a refund, a returned unit or a failed charge that they forget, unless `allow_backwards`.
        """
        rows = _rows(orders)  # before the transaction, so that a slow file keeps no conversation waiting
        with self._backend.write("orders") as sql:
            older, backwards = _store(sql, rows, allow_backwards)
            if last := fact(sql, "orders"):
                set_fact(sql, _earlier(last), "")
            set_fact(sql, "orders", fingerprint)
            returns = returns_where(sql, "TRUE")
        return Loaded(len(rows), tuple(ours for ours in returns if ours.unmatched), older, backwards)

    def update(self, orders: Iterable[Order], *, allow_backwards: bool = False) -> Loaded:
        """As `load`, for a few orders rather than an export. It reads no other order's returns."""
        rows = _rows(orders)
        with self._backend.write("orders") as sql:
            older, backwards = _store(sql, rows, allow_backwards)
            returns = [ours for key in rows for ours in returns_where(sql, "order_key = ?", key)]
        return Loaded(len(rows), tuple(ours for ours in returns if ours.unmatched), older, backwards)

    def is_empty(self) -> bool:
        with self._backend.read() as sql:
            return not sql.rows("SELECT 1 FROM desk_orders LIMIT 1")

    def holds(self, fingerprint: str) -> bool:
        """Whether the last load had this fingerprint, so that its file need not be read again."""
        with self._backend.read() as sql:
            return fact(sql, "orders") == fingerprint

    def _timezone(self) -> str | None:
        with self._backend.read() as sql:
            return fact(sql, "timezone")

    def _set_timezone(self, name: str) -> None:
        if self._timezone() != name:
            with self._backend.write("orders") as sql:
                set_fact(sql, "timezone", name)

    def _has_loaded(self, fingerprint: str) -> bool:
        """Whether any load had this fingerprint."""
        with self._backend.read() as sql:
            return fact(sql, "orders") == fingerprint or fact(sql, _earlier(fingerprint)) is not None


def standing(sql: Sql, order_id: str) -> Reconciled | None:
    return _standing(_selected(sql, "= ?", order_key(order_id)))


@lru_cache(maxsize=32)
def _standing(rows: tuple[Row, ...]) -> Reconciled | None:
    """Each turn asks for an order and for its returns. The rows are the key, so no answer is ever stale."""
    return next((found for found, _ in _reconciled(rows)), None)


def returns_where(sql: Sql, where: str, *values: Value) -> list[Return]:
    """Oldest first: the returns that meet a condition, and the other returns of their orders."""
    orders = _reconciled(_selected(sql, f"IN (SELECT order_key FROM desk_returns WHERE {where})", *values))
    by_age = {seq: ours for found, seqs in orders for seq, ours in zip(seqs, found.returns, strict=True)}
    return [by_age[seq] for seq in sorted(by_age)]


def history(sql: Sql, order_id: str) -> History:
    exported, returns, amendments = next(_stored(_selected(sql, "= ?", order_key(order_id))))
    return History(exported, list(returns.values()), amendments)


def _reconciled(rows: Iterable[Row]) -> Iterator[tuple[Reconciled, list[int]]]:
    for exported, ours, amendments in _stored(rows):
        yield standing_order(exported, list(ours.values()), amendments), list(ours)


def _selected(sql: Sql, keys: str, *values: Value) -> tuple[Row, ...]:
    """The orders whose key meets the condition. One statement, so that it sees one state."""
    rows = sql.rows(
        f"SELECT order_key, 0, 0, body, NULL FROM desk_orders WHERE order_key {keys}"
        f" UNION ALL SELECT order_key, 1, seq, body, baseline FROM desk_returns WHERE order_key {keys}"
        f" UNION ALL SELECT order_key, 2, seq, body, NULL FROM desk_amendments WHERE order_key {keys}"
        f" UNION ALL SELECT order_key, 3, seq, body, NULL FROM desk_payouts WHERE order_key {keys}"
        " ORDER BY 1, 2, 3",
        *values * 4,
    )
    return tuple(map(tuple, rows))


def _stored(
    rows: Iterable[Row],
) -> Iterator[tuple[Order, dict[int, tuple[Return, Baseline]], list[Amendment]]]:
    for _, group in groupby(rows, key=lambda row: row[0]):
        exported, *rest = group
        ours = {seq: (loads(body, Return), loads(base, Baseline)) for _, _, seq, body, base in rest if base}
        payouts = [loads(row[3], PayoutRecord) for row in rest if row[1] == 3]
        order = recognised(loads(exported[3], Order), payouts)
        yield order, ours, [loads(row[3], Amendment) for row in rest if row[1] == 2]


def _store(
    sql: Sql, rows: dict[str, str], allow_backwards: bool
) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    """Gives the orders that were not taken as they are, and how each order moved backwards."""
    older, backwards = [], {}
    keep_erased(sql, rows)
    for key, stored, exported in _changed(sql, rows):
        if how := setbacks(stored, exported):
            backwards[stored.id] = how
        if not allow_backwards:
            if (kept := to_store(stored, exported)) is not exported:
                older.append(stored.id)
            if (kept := with_failed_charges(stored, kept)) is not exported:
                rows[key] = dumps(kept)
    sql.run_each(
        "INSERT INTO desk_orders VALUES (?, ?) ON CONFLICT (order_key)"
        " DO UPDATE SET body = excluded.body WHERE desk_orders.body <> excluded.body",
        rows.items(),
    )
    index_emails(sql, rows.items())
    note_currencies(sql, rows.values())
    return tuple(older), backwards


def _changed(sql: Sql, rows: Mapping[str, str]) -> Iterator[tuple[str, Order, Order]]:
    """The key, the stored order and the new one, wherever the two differ."""
    keys = list(rows)
    for start in range(0, len(keys), _KEYS_IN_A_QUERY):
        some = keys[start : start + _KEYS_IN_A_QUERY]
        marks = ", ".join("?" * len(some))
        for key, body in sql.rows(
            f"SELECT order_key, body FROM desk_orders WHERE order_key IN ({marks})", *some
        ):
            if body != rows[key]:
                yield key, loads(body, Order), loads(rows[key], Order)


def _earlier(fingerprint: str) -> str:
    """The name of the fact that an earlier load had this fingerprint."""
    return f"loaded {digest(fingerprint)}"


def _rows(orders: Iterable[Order]) -> dict[str, str]:
    ids: dict[str, str] = {}
    rows = {}
    for order in orders:
        key = order_key(order.id)
        if not key:
            raise DataError("bad_order_id", f"The order id {order.id!r} has no letter or digit.")
        if key in ids:
            message = (
                f"The orders {ids[key]!r} and {order.id!r} have the same id, case and punctuation aside."
            )
            raise DataError("repeated_id", message)
        ids[key] = order.id
        rows[key] = dumps(order)
    return rows
