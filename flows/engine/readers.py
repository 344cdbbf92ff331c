"""A reader turns words into commands, and does nothing more. They are tried in order, until one is sure."""

import re
from typing import Any, Protocol

from attrs import field, frozen

from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline, Reading
from frontdesk.flows.engine.flow import Flow, GuardedFlow, Scene
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.tools import examples_of, from_data, name_of
from frontdesk.flows.text.words import words_of

_Flow = Flow[Any, Any]
_Scene = Scene[Any, Any]
_NUMBER = re.compile(r"\s*[#(]?(\d{1,2})[.)]?\s*")


@frozen
class ReadRequest:
    flow: _Flow
    text: str
    scene: _Scene
    history: History
    gateway: ModelGateway
    settings: Settings
    by_rules: Reading = field(factory=Reading)  # what the rules made of it, for the readers after them

    @property
    def admitted(self) -> tuple[type[Command], ...]:
        return self.flow.steps[self.flow.step(self.scene.state)].commands

    def admits(self, command: Command) -> bool:
        return type(command) is Aside or type(command) in self.admitted


class Reader(Protocol):
    name: str  # for `Trace.reader`

    async def read(self, request: ReadRequest) -> Reading: ...


class RuleReader:
    """A pick from a numbered list, a yes, the flow's own rules, an aside, or a no."""

    name = "rules"

    async def read(self, request: ReadRequest) -> Reading:
        flow, text, scene, admitted = request.flow, request.text, request.scene, request.admitted
        if choice := picked(flow, text, scene):
            return Reading((choice,), sure=True)
        if Agree in admitted and is_yes(flow, text, scene):
            return Reading(
                (flow.meant_by_yes(text, scene) if isinstance(flow, GuardedFlow) else Agree(),), True
            )
        reading = flow.read(text, scene)
        if any(isinstance(command, Agree) for command in reading.commands):
            reading = Reading(reading.commands)
        if asked := _shop_question(request, reading):
            return asked
        if reading.sure and reading.commands:
            return reading
        if shared := _aside_or_no(request, reading):
            return shared
        if reading.commands:
            return reading
        if is_yes(flow, text, scene):  # though the step asks for none
            return Reading((Agree(),), sure=True)
        return Reading((Aside("unclear"),), sure=not text.strip())


def _shop_question(request: ReadRequest, own: Reading) -> Reading | None:
    flow, text, scene = request.flow, request.text, request.scene
    asked = flow.shop_question(text, own, scene) if isinstance(flow, GuardedFlow) else None
    return None if asked is None or _aside_or_no(request, own) else asked


def _aside_or_no(request: ReadRequest, own: Reading) -> Reading | None:
    """A verb such as "cancel" can stop the conversation, but it can as well ask for something.

    So a message with one is never read for sure, and not at all if the flow has its own use for the verb.
    """
    text, language = request.text, request.scene.wording.language
    kind: Any = language.aside(text)
    if not (kind or language.is_refusal(text)):
        return None
    verbs = language.verbs_in(text) if kind != "person" else set()
    if verbs and not verbs.isdisjoint(_own_words(request.flow, request.scene.state)):
        return None
    if kind:
        return Reading((Aside(kind),), sure=not verbs)
    if own.commands and Decline not in request.admitted:
        return None
    return Reading((Decline(),), sure=not (verbs or own.commands))  # a model may make more of the rest


def _own_words(flow: _Flow, state: object) -> set[str]:
    kinds = (
        flow.commands_in_view(state)
        if isinstance(flow, GuardedFlow)
        else flow.steps[flow.step(state)].commands
    )
    said = [
        f"{name_of(kind)} {kind.__doc__} {' '.join(examples_of(kind))}"
        for kind in kinds
        if kind not in (Agree, Decline)
    ]
    return {*flow.acts(state), *words_of(" ".join(said))}


def is_yes(flow: _Flow, text: str, scene: _Scene) -> bool:
    acts, consent = flow.acts(scene.state), scene.wording.language.consent
    return consent.plain_yes(text, acts if consent.undoes(acts) else (*acts, "book", "return")) is not None


def picked(flow: _Flow, text: str, scene: _Scene) -> Command | None:
    """The choice in the last reply's numbered list whose number or label is the whole message."""
    if not scene._buttons:
        return None
    if number := _NUMBER.fullmatch(text):
        chosen = [button for place, button in enumerate(scene._buttons, 1) if place == int(number[1])]
    else:
        chosen = [button for button in scene._buttons if words_of(button.label) == words_of(text.strip(" ."))]
    if len(chosen) != 1:
        return None
    kinds = [kind for step in flow.steps.values() for kind in step.commands]
    return from_data(chosen[0].command["name"], chosen[0].command["arguments"], [*kinds, Aside])
