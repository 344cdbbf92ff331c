"""Every record of a kind as staff see it, oldest first. They are read a batch at a time, in flat memory."""

import json
import re
from collections.abc import Iterator

from frontdesk.adapters.database.orders import returns_where
from frontdesk.adapters.database.payouts import held_up
from frontdesk.adapters.database.sql import Backend, Row, Sql
from frontdesk.adapters.database.views import Outcome, View, return_view, view
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.bookings import Booking
from frontdesk.domain.return_life import Return
from frontdesk.ports.codec import loads
from frontdesk.ports.tickets import Ticket

_BATCH = 500
_TABLES = {Booking: "desk_bookings", Amendment: "desk_amendments", Ticket: "desk_tickets"}
# Each comes with its order, unless an amendment or a gateway has added to what the shop exported.
_RETURNS = """SELECT seq, body, baseline, (SELECT body FROM desk_orders o WHERE o.order_key = r.order_key
    AND NOT EXISTS (SELECT 1 FROM desk_amendments a WHERE a.order_key = r.order_key)
    AND NOT EXISTS (SELECT 1 FROM desk_payouts p
        WHERE p.order_key = r.order_key AND p.body LIKE '%"other_refunds":[{%')) FROM desk_returns r"""
# Stored JSON is searched, which is faster than parsing it. The quotes within a text are escaped there.
_LINE = re.compile(r'\{"id":.*?,"name":.*?",(?=")')
_GONE_BACK = re.compile(r'"re(?:fund"|turned":[1-9]|turn_ids":\[")')


def exported(backend: Backend, kind: type[Outcome]) -> Iterator[View]:
    select = _RETURNS if kind is Return else f"SELECT seq, body FROM {_TABLES[kind]}"
    after = 0
    while True:
        with backend.read() as sql:
            rows = sql.rows(f"{select} WHERE seq > ? ORDER BY seq LIMIT {_BATCH}", after)
            views = _returns(sql, rows) if kind is Return else [view(loads(body, kind)) for _, body in rows]
            # After the records, or a refund that is made between the two would read as paid.
            orders = {shown["order"] for shown in views if "payouts" in shown}
            held = held_up(sql, *orders) if orders else {}
        if not rows:
            return
        for shown in views:
            if "payouts" in shown:
                shown["held_up"] = held.get(shown["id"])
            yield shown
        after = rows[-1][0]


def _returns(sql: Sql, rows: list[Row]) -> list[View]:
    """To reconcile an order is nine tenths of the work, and only tells whether a return is `unmatched`."""
    doubtful = [seq for seq, _, baseline, order in rows if not (order and _shows_no_return(order, baseline))]
    among = f"seq IN ({', '.join('?' * len(doubtful))})"
    reconciled = {ours.id: ours for ours in returns_where(sql, among, *doubtful)} if doubtful else {}
    stored = (json.loads(body) for _, body, _, _ in rows)
    return [
        view(reconciled[ours["id"]]) if ours["id"] in reconciled else return_view(ours) for ours in stored
    ]


def _shows_no_return(order: str, baseline: str) -> bool:
    """Whether the shop's order has every line that it had, and no refund or returned unit at all."""
    lines = _LINE.findall(baseline)
    return bool(lines) and all(line in order for line in lines) and not _GONE_BACK.search(order)
