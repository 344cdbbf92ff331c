"""What every conversation needs and no flow should write again: help, starting over, a person."""

from typing import Any

from attrs import frozen

from frontdesk.flows.engine.commands import Agree, Aside, Command
from frontdesk.flows.engine.flow import Decision, Effect, Flow, Scene
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.ports.store import Record
from frontdesk.ports.tickets import Matter, Ticket

TEMPLATES = {
    "greet": "Hello! I can help you {purpose}.",
    "help": 'I can help you {purpose}. At any time you can say "repeat" or "start over".',
    "repeat": "",
    "thanks": "You're welcome.",
    "goodbye": "Goodbye, and thank you.",
    "never_mind": "All right. I have not cancelled or changed anything.",
    "start_over": "Let's start over.",
    "off_topic": "I can only help you {purpose}.",
    "unclear": "Sorry, I didn't understand that. I can help you {purpose}.",
    "no_person": "Sorry, I can't reach a person from here.",
    "person": "I have opened ticket {id} for a person, with the details of this conversation.",
    "not_now": "I can't do that at this point.",
    "nothing_to_answer": "Nothing is waiting for a yes or a no.",
    "refused": "{why}",
    "plain_yes": "I have not done that, because I need a plain yes first.",
    "stale_offer": "The offer has changed since the one you answered, so I have not gone ahead.",
    "one_at_a_time": "I will take one thing at a time, so ask me again for the rest.",
    "pending": "I have sent your request, but have no confirmation yet. It will not be made twice. "
    "Please ask again in a moment.",
    "still_pending": "I am still waiting for confirmation of your earlier request, so I have not acted on "
    "this message. Please send it again in a moment.",
    "reference": "Its reference is {id}.",
    "escalated": "I could not confirm whether your last request went through. Please do not repeat it.",
    "escalated_ticket": "A person will check it, under ticket {id}.",
}


@frozen
class HandOver(Effect):
    """Ask for a person."""

    needs_consent = False
    matter: Matter


def repair(flow: Flow[Any, Any], command: Command, scene: Scene[Any, Any], record: Record) -> Decision[Any]:
    match command:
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
            return Decision(scene.state, [Say(kind, purpose=flow.purpose)])
    return Decision(scene.state, [Say("nothing_to_answer" if isinstance(command, Agree) else "never_mind")])


def matter_for(kind: str, topic: str, flow: Flow[Any, Any], scene: Scene[Any, Any], **more: str) -> Matter:
    case = {"flow": flow.name, "step": flow.step(scene.state), **flow.case(scene), **more}
    if scene.outcomes:
        case["outcomes"] = ", ".join(outcome.id for outcome in scene.outcomes)
    return Matter(kind, f"{kind}:{topic}", case)


def handed_over(ticket: Ticket, state: object) -> Decision[Any]:
    outcome = Outcome("ticket", ticket.id, None, ticket.status, "a request for a person")
    return Decision(state, [Say("person", id=ticket.id)], outcome=outcome)
