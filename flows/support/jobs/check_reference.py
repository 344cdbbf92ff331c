"""How a return or a ticket stands, by its number. Another order's number is answered as an unknown one is."""

import re
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from attrs import frozen

from frontdesk.domain.orders import Order, order_key
from frontdesk.domain.return_life import Return
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows import credentials
from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.jobs.job import Answer, Choice
from frontdesk.flows.jobs.state import Asking, Held, JobScene
from frontdesk.flows.support import replies
from frontdesk.flows.support.order_job import OrderCase, OrderJob
from frontdesk.flows.support.status_commands import CheckReference
from frontdesk.ports.orders import Refunds
from frontdesk.ports.tickets import Ticket, TicketLookup, Tickets

_REFERENCE = re.compile(r"(?i)\b(rma|esc|ticket)(?: number| no\.?| is)?[ #:-]{0,3}(\d{4,12})\b")
_MY_TICKET = re.compile(r"(?i)\b(?:my|the) (?:support )?ticket\b")
_ASKING = re.compile(
    r"(?i)\b(?:what|where|how|any)(?:['’]?s)?\b|\b(?:status|checking|updates?|news|happening|happened|going"
    r"|following|ticket|return|refund|rma|been|has|still|open|there)\b"
)


@frozen
class _Found:
    returns: Sequence[Return]
    tickets: Sequence[Ticket] = ()


class CheckingReference(OrderJob):
    name = "reference"
    step = "triage"
    only_answers = True
    command = CheckReference

    def __init__(self, policies: PolicyEngine, refunds: Refunds, tickets: Tickets) -> None:
        super().__init__(policies, refunds)
        self._tickets = tickets

    async def look_up_for(self, command: Command | None, account: Order, errand: Errand) -> _Found:
        returns = await self.look_up(account, errand)
        if not (isinstance(command, CheckReference) and isinstance(self._tickets, TicketLookup)):
            return _Found(returns)
        made_here = [one.id for one in errand.outcomes if one.kind == "ticket"]
        wanted = [_spelt(command.number)] if command.number else made_here
        tickets = [await errand.fetch(self._tickets.find, one) for one in wanted]
        own = [
            one
            for one in tickets
            if one and (one.id in made_here or one.matter.case.get("order") == account.id)
        ]
        return _Found(returns, own)

    def propose(self, command: CheckReference, case: OrderCase) -> Answer:
        if says := list(self._statuses(command, case)):
            return Answer(says)
        if command.number is None:
            return Answer(Say("ask_reference"))
        return Answer(Say("unknown_reference"), offer_person="reference")

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return []

    def intent(self, command: CheckReference) -> str:
        return "refund_status" if _spelt(command.number or "").startswith("RMA") else "status"

    def _statuses(self, command: CheckReference, case: OrderCase) -> Iterator[Say]:
        """A reply names only the ids of its own case, so a ticket is told by its date."""
        wanted = order_key(_spelt(command.number or ""))
        named = [made for made in case.facts.returns if order_key(made.id) == wanted]
        yield from replies.statuses(named, case, self.today(case))
        for ticket in case.facts.tickets:
            opened = ticket.opened.astimezone(
                ZoneInfo(self.policies.policy_for(case.account).timezone)
            ).date()
            yield Say(f"ticket_is_{ticket.status}", opened=opened)


def read_reference(text: str, scene: JobScene) -> Reading | None:
    """Only a message that asks nothing else: "cancel RMA-204817" is for another job."""
    if scene.facts.account is None or CheckingReference.name not in scene.facts.jobs:
        return None
    found = _REFERENCE.search(text)
    if not (found or (scene.wording.language.has_rules and _MY_TICKET.search(text))):
        return None
    command = CheckReference(_spelt(found[0]) if found else None)
    if credentials.is_small_talk(_ASKING.sub(" ", _REFERENCE.sub(" ", text))):
        return Reading((command,), sure=True)
    is_idle = not isinstance(scene.state.phase, Asking | Held)
    return Reading((command,)) if found and is_idle and not scene.wording.language.verbs_in(text) else None


def _spelt(number: str) -> str:
    found = _REFERENCE.search(number)
    return f"{'RMA' if found[1].lower() == 'rma' else 'ESC'}-{found[2]}" if found else number.strip()
