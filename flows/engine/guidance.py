"""No dead ends: a menu after a message that was not understood, and a person for a customer who is stuck."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from frontdesk.flows.engine.commands import Aside, Command, GaveUp, Request
from frontdesk.flows.engine.faq import bare
from frontdesk.flows.engine.flow import Flow, Scene
from frontdesk.flows.engine.parts import Button, Buttons, Cards, Say, Says, Text
from frontdesk.flows.text.picker import Thing

MISSES, STALLS = 2, 3  # in a row, at which a person is offered
OFFER = "offer_person"  # the template of that question
MENU = "menu"  # stands in `Scene.asked` when the step's question is to come with a menu
ANSWERED = "answered"  # and this, when the reply answers a question of the customer's
HELD = "held"  # and this, when the offer has been shown in full and need not be again
PERSON, REPEAT = Aside("person"), Aside("repeat")
_NOT_UNDERSTOOD = (Aside("unclear"), Aside("off_topic"), GaveUp())
_OFFERS = ("person_by_name", "ask_person", OFFER)
_LONGEST_NO = 3  # words; a longer refusal may be about something else

_Flow = Flow[Any, Any]
_Scene = Scene[Any, Any]


@frozen
class Trouble:
    """How many of the customer's last messages in a row got nowhere."""

    misses: int = 0  # were not understood
    stalls: int = 0  # were not understood, were refused, or left the same question open

    @property
    def needs_a_person(self) -> bool:
        return self.misses >= MISSES or self.stalls >= STALLS

    def after(self, *, missed: bool, stalled: bool) -> "Trouble":
        return Trouble((self.misses + 1) * missed, (self.stalls + 1) * (missed or stalled))


NO_TROUBLE = Trouble()


def is_missed(commands: Sequence[Command], *, has_meaning: bool) -> bool:
    """Words that are only kept until the customer is verified count too, unless a reader knew them."""
    return all(
        command in _NOT_UNDERSTOOD or (command == Request() and not has_meaning) for command in commands
    )


def picked(text: str, scene: _Scene) -> Button | None:
    """The one button of the last reply's numbered list that the whole message picks."""
    labels = (Thing(f"{place}:", options=(button.label,)) for place, button in enumerate(scene.buttons))
    chosen = scene.wording.language.picker(labels).chosen(text) if scene.buttons else ()
    return scene.buttons[int(chosen[0].key[:-1])] if len(chosen) == 1 else None


def answer_to_offer(text: str, scene: _Scene) -> Command | None:
    language, words = scene.wording.language, bare(text)
    if words == bare(scene.wording(Say("menu.person"))):
        return PERSON
    if scene.asked != OFFER:
        return None
    if language.consent.plain_yes(text) is not None and language.aside(text) is None:
        return PERSON
    is_no = len(words) <= _LONGEST_NO and language.is_refusal(text) and not language.verbs_in(text)
    return REPEAT if is_no else None


def with_menu(flow: _Flow, question: Says, scene: _Scene) -> Says:
    """The step's question, with its buttons and the flow's menu as one numbered list."""
    is_numbered = any(
        isinstance(part, Cards) or (isinstance(part, Buttons) and part.numbered) for part in question
    )
    if is_numbered or flow.waiting(scene.state).until or not (menu := flow.menu(scene)):
        return question
    own = [button for part in question if isinstance(part, Buttons) for button in part.buttons]
    lead = [] if own else [Text(scene.wording(Say("or_choose")))]
    listed = (*own, *(button for button in menu if button not in own))
    return [
        *(part for part in question if not isinstance(part, Buttons)),
        *lead,
        Buttons(listed, numbered=True),
    ]


def with_person(flow: _Flow, question: Says, scene: _Scene) -> Says:
    """A reply asks one yes-or-no question. So the offer replaces the step's, unless a quote is held."""
    person, waiting = menu_button("person", PERSON, scene), flow.waiting(scene.state)
    if waiting.until:
        sentence, button = offer_by_name(scene)
        return [sentence, *question, button]
    is_asking = waiting.question is not None or flow.offer(scene.state) is not None
    back = [menu_button("carry_on", REPEAT, scene)] if is_asking else []
    return [Say(OFFER), Buttons((*back, *flow.menu(scene), person), numbered=True)]


def offer_by_name(scene: _Scene) -> tuple[Say, Buttons]:
    """An offer of a person that is no yes-or-no question."""
    person = menu_button("person", PERSON, scene)
    return Say("person_by_name", label=person.label), Buttons((person,))


def with_one_offer(says: Says) -> Says:
    """A reply offers a person once, where it does so last."""
    offers = [at for at, said in enumerate(says) if isinstance(said, Say) and said.template in _OFFERS]
    buttons = [at + 1 for at in offers[:-1] if at + 1 < len(says) and isinstance(says[at + 1], Buttons)]
    return (
        [said for at, said in enumerate(says) if at not in (*offers[:-1], *buttons)] if offers[1:] else says
    )


def guided(flow: _Flow, scene: _Scene, trouble: Trouble, *, asks: bool, shows_menu: bool) -> Says:
    """What ends a reply. `scene.asked` is what ended the last one."""
    question = (
        flow.ask(evolve(scene, asked=MENU) if shows_menu and scene.asked != HELD else scene) if asks else ()
    )
    if trouble.needs_a_person and flow.tickets is not None:
        return with_person(flow, question, scene)
    return with_menu(flow, question, scene) if shows_menu else question


def menu_button(name: str, command: Command, scene: _Scene) -> Button:
    return Button.of(scene.wording(Say(f"menu.{name}")), command)
