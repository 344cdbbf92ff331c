"""The `Tickets` port."""

import pytest
from attrs import evolve

from frontdesk.adapters.testing.conformance.common import AT, AWKWARD, new_key, race
from frontdesk.domain import Money
from frontdesk.ports.tickets import Matter, Ticket, Tickets

MATTER = Matter("wrong_amount", "TR-1001 CH-5001", {"order": "TR-1001"}, Money.of("439.95", "USD"), "high")
OTHER = Matter("person", "TR-1002")


class TicketsConformance:
    """Checks a `Tickets` port: one ticket for a key or an open topic, even in a race.

    Subclass it as `TestMyTickets`, with a fixture `tickets`.
    """

    @pytest.fixture
    def tickets(self) -> Tickets:
        """With no ticket open."""
        raise NotImplementedError

    def test_a_ticket_carries_its_matter(self, tickets: Tickets) -> None:
        key, matter = new_key(), evolve(MATTER, case={"item": AWKWARD})
        ticket = tickets.open(key, matter, AT)
        assert ticket.id
        assert ticket == Ticket(ticket.id, matter, AT) == tickets.open(key, matter, AT)

    def test_the_same_key_gives_its_first_ticket_whatever_the_matter(self, tickets: Tickets) -> None:
        key = new_key()
        assert tickets.open(key, MATTER, AT) == tickets.open(key, OTHER, AT)

    def test_another_key_joins_the_open_ticket_of_its_topic(self, tickets: Tickets) -> None:
        assert tickets.open(new_key(), MATTER, AT).id == tickets.open(new_key(), MATTER, AT).id

    def test_another_topic_gets_its_own_ticket(self, tickets: Tickets) -> None:
        assert tickets.open(new_key(), MATTER, AT).id != tickets.open(new_key(), OTHER, AT).id

    def test_racers_on_one_topic_share_one_ticket(self, tickets: Tickets) -> None:
        assert len(set(race(lambda _: tickets.open(new_key(), MATTER, AT).id))) == 1

    def test_racers_on_different_topics_get_different_ids(self, tickets: Tickets) -> None:
        ids = race(lambda number: tickets.open(new_key(), evolve(MATTER, topic=f"topic {number}"), AT).id)
        assert len(set(ids)) == len(ids)
