"""The hub of a verified case: which spoke a command belongs to, and which question each phase asks."""

from collections.abc import Sequence

from attrs import evolve

from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Part, Say
from frontdesk.flows.support import answers, billing, gathering, replies, returning, views
from frontdesk.flows.support.commands import (
    Ask,
    CancelReturn,
    DisputeCharges,
    Request,
    ReturnItems,
    ShowCharges,
)
from frontdesk.flows.support.state import (
    Billing,
    Cancelling,
    Case,
    Done,
    Escalation,
    PersonOffered,
    Quoted,
    Returning,
    Triage,
    Visit,
    Withdrawal,
)
from frontdesk.ports.tickets import Matter


def decide(command: Command, visit: Visit) -> Decision[Case] | None:
    if isinstance(visit.phase, Returning) and not isinstance(command, ReturnItems):
        # Whatever came between the instruction and its answers may have qualified it.
        visit = evolve(visit, phase=evolve(visit.phase, sure=False))
    match command, visit.phase:
        case ReturnItems() as request, _:
            return returning.ask_for(request, visit)
        case CancelReturn() as request, _:
            return returning.ask_to_cancel(request, visit)
        case ShowCharges(), _:
            return billing.show(visit)
        case DisputeCharges(charges), _:
            return billing.dispute(charges, visit)
        case Ask(topic), _:
            return answers.answer(topic, visit)
        case Request(), _:
            return visit.to(Triage())
        case Agree(), Quoted() as held:
            return returning.agree(held, visit)
        case Agree(), Cancelling(return_id):
            return visit.to(Triage(), effect=Withdrawal(return_id))
        case Agree(), Billing():
            return billing.agree(visit)
        case Agree() | Aside("person"), PersonOffered(about):
            case = {**views.case(visit.phase, visit.order), "about": about}
            matter = Matter("person", f"person:{visit.order.id}:{about}", case)
            return visit.to(Triage(), effect=Escalation(matter))
        case Agree(), Triage() if "thank" in visit.said.lower():
            return visit.to(Triage(), Say("thanks"))
        case Agree(), Triage():
            return Decision(
                Case(Triage(), visit.order.id), [Say("nothing_to_answer"), Say("ask_need")], ask=False
            )
        case Aside("unclear" | "off_topic"), Quoted() | Cancelling():
            return visit.to(visit.phase, Say("still_held"))
        case Aside("unclear" | "off_topic"), Returning():
            return visit.to(visit.phase, Say("unclear"))
        case Decline() | Aside("never_mind"), Quoted() | Cancelling() | Returning():
            return visit.to(Triage(), Say("released"))
        case Decline() | Aside("never_mind"), phase if not isinstance(phase, Done):
            return visit.to(Triage(), Say("never_mind"))
    return None


def question(visit: Visit) -> Sequence[Say | Part]:
    match visit.phase:
        case Returning(items):
            return gathering.question(items, visit.order)
        case Quoted() as held:
            return list(returning.consent_question(held, visit))
        case Cancelling() as phase:
            return returning.cancel_question(phase, visit)
        case Billing():
            return billing.question(visit)
        case PersonOffered():
            return [Say("ask_person"), replies.YES_OR_NO]
    return [Say("ask_more" if visit.outcomes else "ask_need")]
