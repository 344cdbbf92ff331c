"""The `Tickets` port."""

from datetime import datetime

from frontdesk.adapters.database.effects import Effects, out_of_identifiers
from frontdesk.adapters.database.sql import Sql, digest
from frontdesk.ports.codec import dumps, loads
from frontdesk.ports.tickets import Matter, Ticket


class SqlTickets(Effects):
    _makes = Ticket

    def open(self, key: str, matter: Matter, at: datetime) -> Ticket:
        topic = digest(matter.topic)

        def act(sql: Sql) -> Ticket:
            if body := sql.value("SELECT body FROM desk_tickets WHERE open_topic = ?", topic):
                return loads(body, Ticket)
            for ticket_id in self._identifiers("ESC-", 5):
                ticket = Ticket(ticket_id, matter, at)
                if sql.run(
                    "INSERT INTO desk_tickets (id, open_topic, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                    *(ticket_id, topic, dumps(ticket)),
                ):
                    return ticket
            raise out_of_identifiers()

        return self._once(key, "open ticket", f"topic {topic}", act)

    def find(self, ticket_id: str) -> Ticket | None:
        with self._backend.read() as sql:
            return find_ticket(sql, ticket_id)


def find_ticket(sql: Sql, ticket_id: str) -> Ticket | None:
    body = sql.value("SELECT body FROM desk_tickets WHERE id = ?", ticket_id)
    return None if body is None else loads(body, Ticket)
