"""The `Tickets` port."""

import json
from collections.abc import Iterable
from datetime import datetime

from frontdesk.adapters.database.effects import Effects, out_of_identifiers
from frontdesk.adapters.database.sql import Sql, digest, micros, moment
from frontdesk.domain.words import order_key
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.tickets import Matter, Ticket, TicketNote


class SqlTickets(Effects):
    _makes = Ticket

    def open(self, key: str, matter: Matter, at: datetime) -> Ticket:
        def act(sql: Sql) -> Ticket:
            return open_ticket(sql, matter, at, self._identifiers("ESC-", 5))

        return self._once(key, "open ticket", f"topic {digest(matter.topic)}", act)

    def find(self, ticket_id: str) -> Ticket | None:
        with self._backend.read() as sql:
            return find_ticket(sql, ticket_id)

    def attach(self, ticket_id: str, note: TicketNote) -> None:
        with self._backend.write() as sql:
            sql.run(
                "INSERT INTO desk_ticket_notes (flow, session, ticket, at, conversation, contact)"
                " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (flow, session, ticket) DO UPDATE"
                " SET at = excluded.at, conversation = excluded.conversation,"
                " contact = COALESCE(excluded.contact, desk_ticket_notes.contact)",
                *(note.flow, note.session, ticket_id, micros(note.at)),
                *(json.dumps(note.conversation), note.contact),
            )

    def notes(self, ticket_id: str) -> list[TicketNote]:
        """Oldest first. Those of a session go when it is erased or pruned."""
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT flow, session, at, conversation, contact FROM desk_ticket_notes"
                " WHERE ticket = ? ORDER BY at, session",
                ticket_id,
            )
        return [
            TicketNote(flow, session, moment(at), tuple(map(tuple, json.loads(lines))), contact)
            for flow, session, at, lines, contact in rows
        ]


def open_ticket(sql: Sql, matter: Matter, at: datetime, ids: Iterable[str]) -> Ticket:
    """The caller holds a lock that covers the matter's topic."""
    topic = digest(matter.topic)
    if body := sql.value("SELECT body FROM desk_tickets WHERE open_topic = ?", topic):
        return loads(body, Ticket)
    for ticket_id in ids:
        ticket = Ticket(ticket_id, matter, at)
        if sql.run(
            "INSERT INTO desk_tickets (id, open_topic, order_key, body) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO NOTHING",
            *(ticket_id, topic, _order_of(ticket), dumps(ticket)),
        ):
            return ticket
    raise out_of_identifiers()


def index_tickets(sql: Sql) -> None:
    """Those from before a ticket's row named its order."""
    tickets = [loads(body, Ticket) for (body,) in sql.rows("SELECT body FROM desk_tickets")]
    keys = ((_order_of(ticket), ticket.id) for ticket in tickets)
    sql.run_each("UPDATE desk_tickets SET order_key = ? WHERE id = ?", keys)


def _order_of(ticket: Ticket) -> str | None:
    return order_key(str(ticket.matter.case.get("order", ""))) or None


def find_ticket(sql: Sql, ticket_id: str) -> Ticket | None:
    body = sql.value("SELECT body FROM desk_tickets WHERE id = ?", ticket_id)
    return None if body is None else loads(body, Ticket)
