"""What every conversation needs and no flow should write again: help, starting over, a person."""

from typing import Any

from attrs import frozen

from frontdesk.domain.tags import stored_as
from frontdesk.flows.engine.commands import Agree, Aside, Cannot, Command, GaveUp
from frontdesk.flows.engine.faq import AskShop
from frontdesk.flows.engine.flow import Decision, Effect, Flow, Scene
from frontdesk.flows.engine.guidance import offer_by_name
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.ports.store import Record
from frontdesk.ports.tickets import Matter, Ticket


@stored_as("HandOver")
@frozen
class HandOver(Effect):
    """Ask for a person."""

    needs_consent = False
    matter: Matter


def repair(flow: Flow[Any, Any], command: Command, scene: Scene[Any, Any], record: Record) -> Decision[Any]:
    match command:
        case AskShop():
            return Decision(scene.state, [flow.faq.answer(command)])
        case Cannot(what):
            limits = [name for name in what if f"cannot.{name}" in scene.wording] or ["do_that"]
            says = [Say(f"cannot.{name}") for name in dict.fromkeys(limits)]
            return Decision(scene.state, [*says, *(offer_by_name(scene) if flow.tickets else ())])
        case GaveUp():
            return Decision(scene.state, [Say("gave_up")])
        case Aside("start_over"):
            return Decision(flow.start, [Say("start_over")], fresh=True)
        case Aside("goodbye"):
            return Decision(scene.state, [Say("goodbye")], ask=False)
        case Aside("person") if flow.tickets is None:
            return Decision(scene.state, [Say("no_person")])
        case Aside("person"):
            # Asking twice in one session about the same thing is one matter.
            about = next(iter(flow.case(scene).values()), "")
            matter = matter_for("person", f"{record.incarnation}:{about}", flow, scene)
            return Decision(scene.state, effect=HandOver(matter))
        case Aside(kind):
            return Decision(scene.state, [Say(kind, purpose=scene.wording.purpose)])
    return Decision(scene.state, [Say("nothing_to_answer" if isinstance(command, Agree) else "never_mind")])


def matter_for(kind: str, topic: str, flow: Flow[Any, Any], scene: Scene[Any, Any], **more: str) -> Matter:
    case = {"flow": flow.name, "step": flow.step(scene.state), **flow.case(scene), **more}
    if scene.outcomes:
        case["outcomes"] = ", ".join(outcome.id for outcome in scene.outcomes)
    return Matter(kind, f"{kind}:{topic}", case)


def handed_over(ticket: Ticket, scene: Scene[Any, Any]) -> Decision[Any]:
    outcome = Outcome("ticket", ticket.id, None, ticket.status, scene.wording(Say("person_summary")))
    return Decision(scene.state, [Say("person", id=ticket.id)], outcome=outcome)
