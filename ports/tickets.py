"""Handing a matter to a person."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Protocol

from attrs import field, frozen

from frontdesk.domain.money import Money
from frontdesk.domain.tags import stored_as
from frontdesk.domain.typecheck import checked


@frozen(field_transformer=checked)
class Matter:
    """What a person is asked to look into."""

    kind: str  # "duplicate_charge", "wrong_amount", "person", "unknown_outcome", "failed_payment" and so on
    topic: str  # a matter with the topic of an open ticket is that ticket
    case: Mapping[str, str] = field(factory=dict)  # facts from the records, never the customer's words
    amount: Money | None = None
    impact: Literal["low", "medium", "high"] | None = None


@stored_as("Ticket")
@frozen
class Ticket:
    """A matter that has been handed to staff."""

    id: str
    matter: Matter
    opened: datetime
    status: Literal["open", "closed"] = "open"


@frozen
class TicketNote:
    """What one session adds to a ticket. It is personal, so neither the ticket nor the trail holds it."""

    flow: str
    session: str
    at: datetime
    conversation: tuple[tuple[str, str], ...]  # "customer", "desk" or "staff", and their masked words
    contact: str | None = None  # an email address, a phone number, or both


class Tickets(Protocol):
    """The system in which tickets are opened for staff."""

    def open(self, key: str, matter: Matter, at: datetime) -> Ticket:
        """The ticket of this key, else the open one of this topic, else a new one."""

    def find(self, ticket_id: str) -> Ticket | None:
        """The ticket as it stands, so that a customer can be told that it has been closed."""

    def attach(self, ticket_id: str, note: TicketNote) -> None:
        """It replaces that session's earlier note, but keeps its contact if the new one has none."""
