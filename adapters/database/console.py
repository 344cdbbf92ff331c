"""What the staff console lists. A page is found from the last row of the one before, however deep it is."""

from datetime import UTC, datetime, time
from functools import partial

from attrs import evolve, frozen

from frontdesk.adapters.database.order_emails import keys_of
from frontdesk.adapters.database.payouts import held_up
from frontdesk.adapters.database.records import NOUNS, TABLES
from frontdesk.adapters.database.sql import Sql, Table, Value, moment
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.return_life import Return
from frontdesk.domain.words import order_key
from frontdesk.ports.codec import loads, to_json
from frontdesk.ports.tickets import Ticket

# A waiting customer and a failed payment are listed as such, and not a second time by their ticket.
_NOT_A_PAYMENT = """body NOT LIKE '%"kind":"failed_payment"%'"""
_NOT_IN_A_CHAT = """NOT (body LIKE '%"kind":"person"%' AND EXISTS (SELECT 1 FROM desk_trail t
    JOIN desk_sessions s ON s.flow = t.flow AND s.session = t.session
    WHERE t.subject = r.id AND s.person_since IS NOT NULL))"""
QUEUES = {
    "review": ("desk_returns", "status = 'in_review'"),
    "receive": ("desk_returns", "status = 'authorised'"),
    "confirm": ("desk_amendments", "status = 'in_review'"),
    "exchange": ("desk_amendments", "status IN ('due', 'authorised')"),
    "payment": ("desk_payouts", "status = 'failed'"),
    "ticket": ("desk_tickets", f"open_topic IS NOT NULL AND {_NOT_IN_A_CHAT} AND {_NOT_A_PAYMENT}"),
}
_RECORDS = {table: kind for kind, table in (TABLES | {PayoutRecord: "desk_payouts"}).items()}
_UNPAID = "status IN ('pending', 'failed')"
_MOST_RELATED = 200
# An index finds a conversation that was ever joined or waits. Only for the others are all sessions read.
# `|| ''` keeps SQLite off an index that begins with the flow, which is slower than reading the table.
_BY_REFERENCE = (
    "desk_trail WHERE flow || '' = ? AND subject = ? LIMIT 1",
    "desk_sessions WHERE flow = ? AND incarnation = ? AND person_since IS NOT NULL",
    "desk_sessions WHERE flow || '' = ? AND incarnation = ?",
)


@frozen
class Listed:
    """A row of a list. `kind`, `id` and a conversation's `flow` name its case."""

    kind: str  # "return", "amendment", "payment", "ticket", "conversation" or "order"
    id: str
    status: str
    about: str
    since: datetime | None  # None for a payment that has not been sent yet
    order: str | None = None
    amount: Money | None = None
    flow: str | None = None
    place: int = 0  # in its table


class ConsoleLists(Table):
    def queue(self, name: str, after: int, limit: int) -> list[Listed]:
        """Oldest first."""
        table, waits = QUEUES[name]
        with self._backend.read() as sql:
            return _listed(sql, table, f"{waits} AND seq > ? ORDER BY seq LIMIT ?", after, limit)

    def counts(self) -> dict[str, int]:
        chats = {"chat": ("desk_sessions", "person_since IS NOT NULL")}
        with self._backend.read() as sql:
            return {
                name: sql.value(f"SELECT COUNT(*) FROM {table} r WHERE {waits}")
                for name, (table, waits) in (QUEUES | chats).items()
            }

    def returns(self, status: str | None, before: int, limit: int) -> list[Listed]:
        """Newest first."""
        where, values = ("status = ?", [status]) if status else ("TRUE", [])
        with self._backend.read() as sql:
            page = f"{where} AND seq < ? ORDER BY seq DESC LIMIT ?"
            return _listed(sql, "desk_returns", page, *values, before, limit)

    def search(self, text: str) -> list[Listed]:
        """By a whole id or email, whatever its case. An order comes with its returns, swaps and tickets."""
        with self._backend.read() as sql:
            found = [row for table in _RECORDS for row in _listed(sql, table, "id = ?", text.strip().upper())]
            for key in keys_of(sql, text) if "@" in text else [order_key(text)]:
                if body := sql.value("SELECT body FROM desk_orders WHERE order_key = ?", key):
                    order = loads(body, Order)
                    found += [_order_row(order), *_of_order(sql, order.id)]
            return found

    def of_order(self, order_id: str) -> list[Listed]:
        with self._backend.read() as sql:
            return _of_order(sql, order_id)

    def reference(self, flow: str, session: str) -> str | None:
        """What staff know a conversation by, since its id would let them speak as the customer.

        None once it has been erased.
        """
        with self._backend.read() as sql:
            found: str | None = sql.value(
                "SELECT incarnation FROM desk_sessions WHERE flow = ? AND session = ?", flow, session
            )
        return found

    def session(self, flow: str, reference: str) -> str:
        """The id of the conversation with that reference. Anything else is taken to be an id already."""
        with self._backend.read() as sql:
            found = (sql.value(f"SELECT session FROM {where}", flow, reference) for where in _BY_REFERENCE)
            return next(filter(None, found), reference)


def _of_order(sql: Sql, order_id: str) -> list[Listed]:
    newest = f"ORDER BY seq DESC LIMIT {_MOST_RELATED}"
    named = to_json({"order": order_id})[1:-1]  # as a ticket's case holds it
    return [
        *_listed(sql, "desk_returns", f"order_key = ? {newest}", order_key(order_id)),
        *_listed(sql, "desk_amendments", f"order_key = ? {newest}", order_key(order_id)),
        *_listed(sql, "desk_payouts", f"order_key = ? AND {_UNPAID} {newest}", order_key(order_id)),
        *_listed(sql, "desk_tickets", f"REPLACE(body, ?, '') <> body {newest}", named),
    ]


def _listed(sql: Sql, table: str, where: str, *values: Value) -> list[Listed]:
    first_entry = "(SELECT at FROM desk_trail t WHERE t.subject = r.id ORDER BY t.seq LIMIT 1)"
    rows = sql.rows(f"SELECT seq, body, {first_entry} FROM {table} r WHERE {where}", *values)
    listed = [_row(loads(body, _RECORDS[table]), at, seq) for seq, body, at in rows]
    held = held_up(sql) if listed else {}
    return [evolve(row, status=held.get(row.id, row.status)) for row in listed]


def _row(record: Return | Amendment | PayoutRecord | Ticket, at: int | None, seq: int) -> Listed:
    row = partial(Listed, NOUNS.get(type(record), "payment"), record.id, record.status, place=seq)
    if isinstance(record, PayoutRecord):
        return row(record.method, record.since, record.order, record.amount)
    if isinstance(record, Ticket):
        return row(record.matter.kind, record.opened, record.matter.case.get("order"), record.matter.amount)
    since = datetime.combine(record.opened, time(), UTC) if at is None else moment(at)
    goods = dict.fromkeys(line.name for line in record.lines) if isinstance(record, Return) else ()
    return row(
        ", ".join(goods) or record.kind, since, record.order_id, getattr(record, "total", record.amount)
    )


def _order_row(order: Order) -> Listed:
    status = "delivered" if order.delivered else order.stage or "placed"
    goods = ", ".join(line.name for line in order.lines)
    placed = datetime.combine(order.placed, time(12), UTC)
    return Listed("order", order.id, status, goods, placed, order.id, Ledger.of(order).total)
