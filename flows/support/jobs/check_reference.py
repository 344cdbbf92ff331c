"""How a return or a ticket stands, by its number. Another order's number is answered as an unknown one is."""

import re
from collections.abc import Iterator, Sequence

from attrs import frozen

from frontdesk.domain.orders import Order
from frontdesk.domain.words import order_key
from frontdesk.flows import Errand, Say
from frontdesk.flows.jobs import (
    Answer,
    Choice,
)
from frontdesk.flows.support import replies
from frontdesk.flows.support.shop import (
    AboutOrder,
    OrderCase,
    OrderJob,
    Records,
    Shop,
)
from frontdesk.ports.tickets import Ticket, Tickets

REFERENCE = re.compile(r"(?i)\b(rma|esc|ticket)(?: number| no\.?| is)?[ #:-]{0,3}(\d{4,12})\b")


@frozen
class CheckReference(AboutOrder):
    """The status of a ticket, or of an RMA- or ESC- number."""

    is_question = asks_after_money = True
    number: str | None = None


@frozen
class _Found(Records):
    tickets: Sequence[Ticket] = ()


class CheckingReference(OrderJob):
    name = "reference"
    section = "customers"
    step = "triage"
    command = CheckReference

    def __init__(self, shop: Shop, tickets: Tickets) -> None:
        super().__init__(shop)
        self._tickets = tickets

    async def look_up(self, account: Order, errand: Errand) -> Records:
        records, command = await self.shop.records(account, errand), errand.command
        if not isinstance(command, CheckReference):
            return records
        made_here = [outcome.id for outcome in errand.outcomes if outcome.kind == "ticket"]
        wanted = [spelt(command.number)] if command.number else made_here
        tickets = [await errand.fetch(self._tickets.find, sought) for sought in wanted]
        own = [
            ticket
            for ticket in tickets
            if ticket and (ticket.id in made_here or ticket.matter.case.get("order") == account.id)
        ]
        return _Found(records.returns, payouts=records.payouts, tickets=own)

    def propose(self, command: CheckReference, case: OrderCase) -> Answer:
        if says := list(self._statuses(command, case)):
            return Answer(says)
        if command.number is None:
            return Answer(Say("ask_reference"))
        return Answer(Say("unknown_reference"), offer_person="reference")

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return []

    def intent(self, command: CheckReference) -> str:
        return "refund_status" if spelt(command.number or "").startswith("RMA") else "status"

    def _statuses(self, command: CheckReference, case: OrderCase) -> Iterator[Say]:
        """A reply names only the ids of its own case, so a ticket is told by its date."""
        wanted = order_key(spelt(command.number or ""))
        named = [made for made in case.facts.returns if order_key(made.id) == wanted]
        yield from replies.statuses(named, case, self.today(case))
        for ticket in getattr(case.facts, "tickets", ()):
            yield Say(f"ticket_is_{ticket.status}", opened=self.shop.day(case.account, ticket.opened))


def spelt(number: str) -> str:
    found = REFERENCE.search(number)
    return f"{'RMA' if found[1].lower() == 'rma' else 'ESC'}-{found[2]}" if found else number.strip()
