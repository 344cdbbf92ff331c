"""Listing an order's charges, and handing a dispute to staff. Its amount is always the ledger's."""

from collections.abc import Iterator, Sequence

from frontdesk.domain.ledger import Ledger
from frontdesk.flows.engine.flow import Decision, Scene
from frontdesk.flows.engine.parts import Button, Buttons, Part, Say, Table
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.support.commands import DisputeCharges
from frontdesk.flows.support.reader.vocabulary import CONTENT
from frontdesk.flows.support.replies import listed
from frontdesk.flows.support.state import (
    Billing,
    Cancelling,
    Case,
    Escalation,
    Facts,
    PersonOffered,
    Quoted,
    Triage,
    Visit,
)
from frontdesk.flows.support.templates import CHARGE_COLUMNS
from frontdesk.flows.text.words import words_of
from frontdesk.ports.tickets import Matter, Ticket


def show(visit: Visit) -> Decision[Case]:
    says = [Say("released")] if isinstance(visit.phase, Quoted | Cancelling) else []
    if not visit.ledger.charges:
        return visit.to(PersonOffered("charges"), *says, *charges(visit))
    return visit.to(Billing(), *says)


def charges(visit: Visit) -> Iterator[Say | Part]:
    ledger = visit.ledger
    if ledger.charges:
        yield Say("charges", total=ledger.total, captured=ledger.captured)
        rows = tuple(
            (str(number), charge.id, str(charge.amount), charge.method)
            for number, charge in enumerate(ledger.charges, 1)
        )
        yield Table(CHARGE_COLUMNS, rows, (0, 2))
    else:
        yield Say("no_charges", total=ledger.total)
    if ledger.overcharged:
        yield Say("overcharged", amount=ledger.overcharged)
    yield from (Say("likely_duplicate", charge=charge) for charge in ledger.duplicates)
    for one in visit.order.payments:
        if one.kind == "charge" and one.status != "succeeded":
            yield Say("uncounted_charge", amount=one.amount, method=one.method, status=one.status)


def suggested(ledger: Ledger) -> tuple[str, ...]:
    """What a bare yes would pick."""
    return (ledger.charges[0].id,) if len(ledger.charges) == 1 else ledger.duplicates


def question(visit: Visit) -> list[Say | Part]:
    ledger = visit.ledger
    likely = suggested(ledger)
    buttons = tuple(Button.of(f"{one.id}, {one.amount}", DisputeCharges((one.id,))) for one in ledger.charges)
    ask = Say("ask_this_charge", charges=listed(likely)) if likely else Say("ask_charge")
    return [*charges(visit), ask, Buttons(buttons)]


def agree(visit: Visit) -> Decision[Case]:
    """To a list of charges, "that looks right" is no complaint, though to a quote it would be a yes."""
    words = set(words_of(visit.said))
    return dispute(() if words & CONTENT and "dispute" not in words else suggested(visit.ledger), visit)


def dispute(selected: Sequence[str], visit: Visit) -> Decision[Case]:
    ledger = visit.ledger
    if not any(charge.id in selected for charge in ledger.charges):
        return visit.to(visit.phase, *([Say("unknown_charge")] if selected else []))
    found = ledger.dispute(selected, visit.policy.impact)
    case = {
        "order": visit.order.id,
        "charges": listed(found.charges),
        "total": str(ledger.total),
        "captured": str(ledger.captured),
        "overcharged": str(ledger.overcharged),
    }
    topic = f"dispute:{visit.order.id}:{','.join(sorted(found.charges))}"
    matter = Matter(found.kind, topic, case, found.amount, found.impact)
    return visit.to(Triage(), effect=Escalation(matter), verdict=found)


def disputed(matter: Matter, ticket: Ticket, scene: Scene[Case, Facts]) -> Decision[Case]:
    which, amount = matter.case["charges"], ticket.matter.amount
    known = any(outcome.id == ticket.id for outcome in scene.outcomes)
    say = Say("disputed_before" if known else "disputed", id=ticket.id, charges=which, amount=amount)
    summary = f"a dispute of {which} ({amount}), for our staff to look into"
    return Decision(scene.state, [say], outcome=Outcome("ticket", ticket.id, amount, ticket.status, summary))
