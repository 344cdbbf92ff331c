"""What goes with a ticket besides its facts: the conversation, and a way to reach the customer."""

import re

from attrs import evolve

from frontdesk.domain.guests import EMAIL_IN_TEXT, is_email
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Effect
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.tools import MASK
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.codec import loads
from frontdesk.ports.tickets import Matter, TicketNote

ASK_CONTACT = "ask_contact"
MOST_LINES, LONGEST_LINE = 40, 500
_PHONE = re.compile(
    r"(?<![\w#/.-])(?!\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.)[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,14}(?![\w/])"
)


def with_request(effect: Effect, turn: TurnState) -> Effect:
    """A request for a person names what was asked for, by its intent: the trail may hold no words."""
    matter = getattr(effect, "matter", None)
    if not (isinstance(matter, Matter) and matter.kind == "person" and turn.asked_for):
        return effect
    told = evolve(matter, case={**matter.case, "asked_for": turn.asked_for})
    return evolve(effect, matter=told)  # type: ignore[call-arg]


async def attach(setup: Setup, turn: TurnState, ticket_id: str, said: str, given: str | None = None) -> bool:
    """Gives whether the customer must still be asked how to reach them. It may be repeated."""
    flow, record = setup.flow, turn.record
    if flow.tickets is None:
        return False
    lines = []
    for past in (await call(setup.store.transcript, record.flow, record.session))[-MOST_LINES:]:
        reply = loads(past.reply, Reply)
        lines += [("customer", past.text), ("staff" if reply.trace.reader == "staff" else "desk", reply.text)]
    kept = [(who, text[:LONGEST_LINE]) for who, text in (*lines, ("customer", said)) if text]
    known = None if given else flow.contact(await turn.scene())
    contact = known.email if known else given
    note = TicketNote(record.flow, record.session, turn.errand.now, tuple(kept[-MOST_LINES:]), contact)
    await call(flow.tickets.attach, ticket_id, note)
    return contact is None


async def take_contact(setup: Setup, turn: TurnState, text: str) -> bool:
    """Add an email or a phone number to the ticket that lacks one. Gives whether that is all the message is.

    An email that comes later, or beside an order's number, is noted and then read as usual.
    """
    person, flow = turn.person, turn.flow
    if not (person and person.wants_contact and person.ticket):
        return False
    holds_quote = flow.waiting(turn.state).until is not None
    text, was_asked = mask_cards(text), turn.asked == ASK_CONTACT or holds_quote
    emails = (found[0].strip(".,;:!?()<>") for found in re.finditer(EMAIL_IN_TEXT, text))
    contacts = [address for address in emails if is_email(address)][:1]
    contacts += _PHONE.findall(text)[:1] if was_asked else []
    if not contacts:
        return False
    for contact in contacts:
        text = text.replace(contact, MASK)
    await attach(setup, turn, person.ticket, flow.mask(text), ", ".join(contacts))
    turn.person = evolve(person, wants_contact=False)
    if not was_asked or any(map(str.isdigit, text)):
        return False
    turn.said, turn.asks = flow.mask(text), holds_quote
    turn.says.append(Say("contact_noted", id=person.ticket))
    return True
