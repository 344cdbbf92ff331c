"""What the staff console lists. A page is found from the last row of the one before, however deep it is."""

import json
from collections.abc import Mapping, Sized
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
from frontdesk.domain.verdicts import CREDIT
from frontdesk.domain.words import order_key
from frontdesk.ports.codec import loads
from frontdesk.ports.tickets import Ticket

# A waiting customer and a failed payment are listed as such, and not a second time by their ticket.
# The schema's partial indexes repeat these conditions, word for word.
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
MOST_COUNTED = 1000
_LONGEST_QUOTED = 120
# The trail outlasts an erased conversation. `|| ''` keeps SQLite off the indexes that begin with the flow.
_BY_REFERENCE = (
    "desk_sessions WHERE flow || '' = ? AND incarnation = ?",
    "desk_trail WHERE flow || '' = ? AND subject = ? LIMIT 1",
)
_ITS = "flow = s.flow AND session = s.session"
_CONTACT = f"(SELECT MAX(contact) FROM desk_ticket_notes WHERE {_ITS})"
_TYPED = """text NOT IN ('', '***')
    AND reply NOT LIKE '%"reader":"button"%' AND reply NOT LIKE '%"reader":"host"%'"""
_WHO = f"""SELECT session, incarnation,
    EXISTS (SELECT 1 FROM desk_trail WHERE subject = s.incarnation AND event || '' = 'conversation.left'),
    {_CONTACT},
    (SELECT text FROM desk_exchanges WHERE {_ITS} AND {_TYPED} ORDER BY version DESC LIMIT 1),
    (SELECT reply FROM desk_exchanges WHERE {_ITS} ORDER BY version DESC LIMIT 1)
    FROM desk_sessions s WHERE flow = ? AND session IN"""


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
    to: str | None = None  # "store credit", where the amount is no money
    contact: str | None = None  # the email of a conversation's verified order, or else what its customer left
    said: str | None = None  # the last message that they typed


class ConsoleLists(Table):
    def queue(self, name: str, after: int, limit: int) -> list[Listed]:
        """Oldest first."""
        table, waits = QUEUES[name]
        with self._backend.read() as sql:
            return _listed(sql, table, f"{waits} AND seq > ? ORDER BY seq LIMIT ?", after, limit)

    def chats(self, flow: str, holders: Mapping[str, tuple[datetime, str | None]]) -> list[Listed]:
        """`holders` says since when each session is queued, and who has it. An erased one is left out."""
        if not holders:
            return []
        with self._backend.read() as sql:
            rows = sql.rows(f"{_WHO} ({_marks(holders)})", flow, *holders)
            orders = {row[0]: json.loads(row[-1] or "{}").get("state", {}).get("order") for row in rows}
            keys = [order_key(str(orders.get(session) or "")) for session in holders]
            bodies = sql.rows(f"SELECT body FROM desk_orders WHERE order_key IN ({_marks(keys)})", *keys)
        emails = {(order := json.loads(body))["id"]: order.get("email") for (body,) in bodies}
        listed = {}
        for session, reference, has_left, contact, said, _ in rows:
            (since, by), order = holders[session], orders[session] and str(orders[session])
            status = "left" if has_left else "joined" if by else "waiting"
            listed[session] = Listed(
                *("conversation", reference, status, by or "", since, order),
                flow=flow,
                contact=emails.get(order) or contact,
                said=said and said[:_LONGEST_QUOTED],
            )
        return [listed[session] for session in holders if session in listed]

    def counts(self) -> dict[str, int]:
        """Each stops at `MOST_COUNTED`, so that a long queue costs no more than a short one."""
        queues = QUEUES | {"chat": ("desk_sessions", "person_since IS NOT NULL")}
        counts = (
            f"(SELECT COUNT(*) FROM (SELECT 1 FROM {table} r WHERE {waits} LIMIT {MOST_COUNTED}) AS head)"
            for table, waits in queues.values()
        )
        with self._backend.read() as sql:
            return dict(zip(queues, sql.rows(f"SELECT {', '.join(counts)}")[0], strict=True))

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

    def raised_in(self, flow: str, session: str) -> dict[str, str | None]:
        """An open ticket of a conversation, and the contact that was left with any of its tickets."""
        with self._backend.read() as sql:
            ticket, contact = sql.rows(
                "SELECT (SELECT MAX(id) FROM desk_tickets WHERE open_topic IS NOT NULL AND id IN"
                f" (SELECT subject FROM desk_trail WHERE {_ITS})), {_CONTACT}"
                " FROM (SELECT ? AS flow, ? AS session) AS s",
                *(flow, session),
            )[0]
        return {"ticket": ticket, "contact": contact}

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


def _marks(values: Sized) -> str:
    return ", ".join("?" * len(values))


def _of_order(sql: Sql, order_id: str) -> list[Listed]:
    newest = f"ORDER BY seq DESC LIMIT {_MOST_RELATED}"
    return [
        *_listed(sql, "desk_returns", f"order_key = ? {newest}", order_key(order_id)),
        *_listed(sql, "desk_amendments", f"order_key = ? {newest}", order_key(order_id)),
        *_listed(sql, "desk_payouts", f"order_key = ? AND {_UNPAID} {newest}", order_key(order_id)),
        *_listed(sql, "desk_tickets", f"order_key = ? {newest}", order_key(order_id)),
    ]


def _listed(sql: Sql, table: str, where: str, *values: Value) -> list[Listed]:
    # Without `+ 0`, PostgreSQL may walk the whole trail by time for each row.
    first_entry = "(SELECT MIN(at + 0) FROM desk_trail t WHERE t.subject = r.id)"
    rows = sql.rows(f"SELECT seq, body, {first_entry} FROM {table} r WHERE {where}", *values)
    listed = [_row(loads(body, _RECORDS[table]), at, seq) for seq, body, at in rows]
    orders = {row.order for row in listed if row.order and row.kind in ("return", "amendment")}
    held = held_up(sql, *orders) if orders else {}
    return [evolve(row, status=held.get(row.id, row.status)) for row in listed]


def _row(record: Return | Amendment | PayoutRecord | Ticket, at: int | None, seq: int) -> Listed:
    row = partial(Listed, NOUNS.get(type(record), "payment"), record.id, record.status, place=seq)
    if isinstance(record, PayoutRecord):
        return row(
            record.method, record.since, record.order, record.amount, to=CREDIT if record.is_credit else None
        )
    if isinstance(record, Ticket):
        return row(record.matter.kind, record.opened, record.matter.case.get("order"), record.matter.amount)
    since = datetime.combine(record.opened, time(), UTC) if at is None else moment(at)
    if isinstance(record, Amendment):
        return row(record.kind, since, record.order_id, record.amount)
    goods = ", ".join(dict.fromkeys(line.name for line in record.lines))
    return row(goods, since, record.order_id, record.total, to=CREDIT if record.verdict.as_credit else None)


def _order_row(order: Order) -> Listed:
    status = "delivered" if order.delivered else order.stage or "placed"
    goods = ", ".join(line.name for line in order.lines)
    placed = datetime.combine(order.placed, time(12), UTC)
    return Listed("order", order.id, status, goods, placed, order.id, Ledger.of(order).total)
