"""Reading and saving amendments. Whatever changes one holds its order's lock."""

from frontdesk.adapters.database.payouts import pay_out
from frontdesk.adapters.database.products import hold_stock
from frontdesk.adapters.database.sql import Backend, Sql, Value
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.orders import order_key
from frontdesk.ports.codec import dumps, loads


def amendments_where(sql: Sql, where: str, *values: Value) -> list[Amendment]:
    rows = sql.rows(f"SELECT body FROM desk_amendments WHERE {where} ORDER BY seq", *values)
    return [loads(body, Amendment) for (body,) in rows]


def amendments_of(sql: Sql, order_id: str) -> list[Amendment]:
    return amendments_where(sql, "order_key = ?", order_key(order_id))


def find_amendment(sql: Sql, amendment_id: str) -> Amendment | None:
    return next(iter(amendments_where(sql, "id = ?", amendment_id)), None)


def lock_of_amendment(backend: Backend, amendment_id: str) -> str:
    with backend.read() as sql:
        return f"order {sql.value('SELECT order_key FROM desk_amendments WHERE id = ?', amendment_id)}"


def save_amendment(sql: Sql, one: Amendment) -> Amendment:
    sql.run("UPDATE desk_amendments SET status = ?, body = ? WHERE id = ?", one.status, dumps(one), one.id)
    hold_stock(sql, one)
    pay_out(sql, one.id, one.change.order, one.paid_out)
    return one
