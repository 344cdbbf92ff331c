"""Erasing a customer. Their conversations go, and their records keep only goods, amounts and dates.

Nothing that guards money is deleted: orders, payouts and the answers kept under effects' keys all stay. Each
step can be repeated, and the email goes last, so an erasure that was cut short is finished by asking again.
"""

import json
import re
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from attrs import frozen

from frontdesk.adapters.database.order_emails import index_emails, orders_under
from frontdesk.adapters.database.sql import Backend, Row, Sql
from frontdesk.adapters.database.store import erase, refuse_pending
from frontdesk.adapters.database.trail import append
from frontdesk.domain.errors import require
from frontdesk.domain.guests import is_email
from frontdesk.domain.words import folded
from frontdesk.ports.codec import to_json
from frontdesk.ports.customers import email_key, email_spellings
from frontdesk.ports.store import Entry

# The fields of a stored order, booking or amendment that say who the customer is, or where.
_PERSONAL = {"email", "postal_code", "ship_to", "tracking", "url", "guest", "address"}
_BATCH = 2000


@frozen
class Erased:
    """The ids of the records that no longer name the customer, and how many sessions were deleted."""

    orders: tuple[str, ...]
    bookings: tuple[str, ...]
    sessions: int


def erase_customer(backend: Backend, email: str, key: str, at: datetime, by: str | None) -> Erased:
    require(is_email(email := email_key(email)), "bad_email", "A customer is erased by an email address.")
    with backend.read() as sql:
        keys, digests = orders_under(email)
        theirs = f"order_key IN ({keys})"
        rows = sql.rows(f"SELECT order_key, body FROM desk_orders WHERE {theirs} ORDER BY 1", *digests)
        orders = {order_key: json.loads(body)["id"] for order_key, body in rows}
        made = {
            record_id
            for table in ("desk_returns", "desk_amendments")
            for (record_id,) in sql.rows(f"SELECT id FROM {table} WHERE {theirs}", *digests)
        }
    bookings = {
        booking_id: json.loads(body)["reservation"]["hotel"]
        for booking_id, body in _every(backend, "desk_bookings", "id", "body")
        if _holds(body, email)
    }
    made |= bookings.keys()
    sessions = _sessions(backend, email, orders.values(), made)

    with backend.write("prune") as sql:
        for flow, session in sessions:
            if not erase(sql, flow, session, "pending = 0"):
                refuse_pending(sql, flow, session)
    for order_key in orders:
        with backend.write(f"order {order_key}") as sql:
            _strip(sql, "desk_amendments", "order_key", order_key)
    _erase_copies(backend, email, made)
    for booking_id, hotel in bookings.items():
        with backend.write(f"hotel {folded(hotel)}") as sql:
            _strip(sql, "desk_bookings", "id", booking_id)
    erased = Erased(tuple(orders.values()), tuple(bookings), len(sessions))
    with backend.write("orders") as sql:
        for order_key in orders:
            sql.run("INSERT INTO desk_erased_orders VALUES (?) ON CONFLICT DO NOTHING", order_key)
            index_emails(sql, _strip(sql, "desk_orders", "order_key", order_key))
        if orders or bookings or sessions:
            detail = to_json({"by": by, "orders": erased.orders, "bookings": erased.bookings})
            append(sql, Entry(key, at, "customer.erased", key, detail))
    backend.scrub()
    return erased


def keep_erased(sql: Sql, bodies: dict[str, str]) -> None:
    """The next export still names the customer, and must not bring them back. `bodies` is by order key."""
    for (order_key,) in sql.rows("SELECT order_key FROM desk_erased_orders"):
        if order_key in bodies:
            bodies[order_key] = _anonymous(bodies[order_key])


def _sessions(backend: Backend, email: str, orders: Collection[str], made: Collection[str]) -> list[Row]:
    """Those that opened one of the customer's orders, made one of their records or hold their email.

    A flow lays its state out as it likes, so that is searched for values. A bare number there could be
    anything, so such an id counts only where a reply gives it as the order or as an outcome.
    """
    found = set()
    with backend.read() as sql:
        for record_id in made:
            rows = sql.rows("SELECT flow, session FROM desk_trail WHERE subject = ?", record_id)
            found |= set(map(tuple, rows))
    quoted = [to_json(order_id) for order_id in orders]
    for _, flow, session, text in _every(backend, "desk_exchanges", "seq", "flow, session, reply"):
        if any(record_id in text for record_id in (*quoted, *made)):
            reply = json.loads(text)
            outcomes = {outcome["id"] for outcome in reply.get("outcomes", ())}
            if reply.get("state", {}).get("order") in orders or not outcomes.isdisjoint(made):
                found.add((flow, session))
    for flow, session, _, contact in _every(backend, "desk_ticket_notes", "flow, session, ticket", "contact"):
        if _holds(to_json(contact), email):
            found.add((flow, session))
    distinct = [order_id for order_id in quoted if re.search(r"\D.*\d{3}|\d{8}", order_id[1:])]
    return [
        (flow, session)
        for flow, session, data in _every(backend, "desk_sessions", "flow, session", "data")
        if (flow, session) in found
        or any(order_id in data for order_id in distinct)
        or _holds(data, email)
        or _holds(to_json(session), email)
    ]


def _erase_copies(backend: Backend, email: str, made: Collection[str]) -> None:
    """Mail that waits, and the answers from which repeated effects and events are served."""
    mail = [key for key, text in _every(backend, "desk_mail", "key", "mail") if text and _holds(text, email)]
    answers = [
        (_anonymous(answer), key, action)
        for key, action, answer in _every(backend, "desk_answers", "key, action", "answer")
        if any(record_id in answer for record_id in made) and json.loads(answer).get("id") in made
    ]
    its_events = "entry IN (SELECT id FROM desk_trail WHERE subject = ?)"
    with backend.write() as sql:
        sql.run_each("UPDATE desk_mail SET mail = NULL, due = NULL WHERE key = ?", zip(mail))
        sql.run_each("UPDATE desk_answers SET answer = ? WHERE key = ? AND action = ?", answers)
        # A handler's error may quote the event. A new address that has been erased can no longer be told.
        sql.run_each(f"UPDATE desk_outbox SET error = 'erased' WHERE error <> '' AND {its_events}", zip(made))
        sql.run_each(
            "DELETE FROM desk_outbox WHERE entry IN"
            " (SELECT id FROM desk_trail WHERE subject = ? AND event LIKE ?)",
            ((record_id, "address_change.%") for record_id in made),
        )


def _strip(sql: Sql, table: str, column: str, value: str) -> list[Row]:
    """Gives `value` with each new body."""
    bodies = [body for (body,) in sql.rows(f"SELECT body FROM {table} WHERE {column} = ?", value)]
    changes = [(_anonymous(body), value, body) for body in bodies]
    sql.run_each(f"UPDATE {table} SET body = ? WHERE {column} = ? AND body = ?", changes)
    return [(value, body) for body, *_ in changes]


def _anonymous(body: str) -> str:
    def kept(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name not in _PERSONAL}

    return to_json(json.loads(body, object_hook=kept))


def _holds(stored: str, email: str) -> bool:
    """Whether some JSON has the whole address in it: nada@example.com is another customer than ada."""
    if "@" not in stored:
        return False
    text = json.dumps(json.loads(stored), ensure_ascii=False).lower()
    spellings = "|".join(map(re.escape, email_spellings(email)))
    return re.search(rf"(?<![\w.+'’&%-])(?:{spellings})(?![\w-]|\.\w)", text) is not None


def _every(backend: Backend, table: str, key: str, columns: str) -> Iterator[Row]:
    """Each row's key and columns, a batch at a time, so that turns go on meanwhile."""
    after: Row = ()
    while True:
        where = f"({key}) > ({', '.join('?' * len(after))})" if after else "TRUE"
        with backend.read() as sql:
            rows = sql.rows(
                f"SELECT {key}, {columns} FROM {table} WHERE {where} ORDER BY {key} LIMIT {_BATCH}", *after
            )
        if not rows:
            return
        yield from rows
        after = rows[-1][: key.count(",") + 1]
