"""The rules: an answer to what was just asked, the flow's own rules, the shop's questions, an aside, a no."""

import re
from typing import Any, Final

from frontdesk.flows.engine.commands import Agree, Aside, Decline, Reading, Request
from frontdesk.flows.engine.flow import ACTS, Flow, Scene
from frontdesk.flows.engine.guidance import PERSON, answer_to_offer, picked
from frontdesk.flows.engine.reader import ReadRequest
from frontdesk.flows.engine.tools import examples_of, name_of
from frontdesk.flows.text.words import words_of

_LONGEST_OUTBURST = 6  # words, as in "this is useless"; more may be a request
_Flow = Flow[Any, Any]
_Scene = Scene[Any, Any]


class RuleReader:
    name: Final = "rules"

    async def read(self, request: ReadRequest) -> Reading:
        flow, text, scene = request.flow, request.text, request.scene
        if answer := answer_to_offer(text, scene) or (
            (button := picked(text, scene)) and flow.command(**button.command)
        ):
            return Reading((answer,), sure=True, meant=Reading((answer,), sure=True))
        reading = flow.read(text, scene)
        if Agree in map(type, reading.commands):  # a flow's rules cannot be sure of a yes
            reading = Reading(reading.commands)
        is_sure = reading.sure and bool(reading.commands)
        if not is_sure and Agree in request.admitted and is_yes(flow, text, scene):
            return Reading((Agree(),), sure=True)
        if (asked := _shop_question(request, reading)) and not _aside_or_no(request, reading):
            return asked
        if is_sure:
            return reading
        is_unread = (
            all(it.is_no or it.is_question for it in reading.commands) and flow.waiting(scene.state).until
        )
        if is_unread and scene.wording.language.answers.has_a_yes(text):  # which must not be taken for a no
            return Reading((*(it for it in reading.commands if it.is_question), Aside("plain_yes")))
        if shared := _aside_or_no(request, reading):
            return shared
        if reading.commands:
            return reading
        if is_yes(flow, text, scene):  # though the step asks for none
            return Reading((Agree(),), sure=True)
        return Reading((Aside("unclear"),), sure=not text.strip())


def is_yes(flow: _Flow, text: str, scene: _Scene) -> bool:
    """To any question. Whether it is consent to a quote has been decided before any reader is asked."""
    acts, grammar = flow.acts(scene.state), scene.wording.language.consent
    return grammar.plain_yes(text, acts if grammar.undoes(acts) else (*acts, *ACTS)) is not None


def _shop_question(request: ReadRequest, own: Reading) -> Reading | None:
    """One of the shop's own questions, if that fits the message better than the flow's `own` reading."""
    if own.commands == (Request(),):
        own = own.meant or Reading()
        own = Reading(tuple(command for command in own.commands if command != Request()), own.sure)
    elif all(isinstance(command, Aside) or command.is_vague for command in own.commands):
        own = Reading(own.commands)
    return request.flow.faq.read(request.text, own, request.scene.wording)


def _aside_or_no(request: ReadRequest, own: Reading) -> Reading | None:
    """A verb such as "cancel" can stop the conversation, but it can as well ask for something.

    So a message with one is never read for sure, and not at all if the flow has its own use for the verb.
    """
    text, language = request.text, request.scene.wording.language
    kind: Any = "person" if "person" in map(language.aside, _pieces(request)) else language.aside(text)
    if not (kind or language.is_refusal(text)):
        return None
    verbs = language.verbs_in(text) if kind != "person" else set()
    if verbs and not verbs.isdisjoint(_own_words(request)):
        return None
    if kind:
        return _with_person(request) if kind == "person" else Reading((Aside(kind),), sure=not verbs)
    is_narrower = own.commands != (Decline(),) and any(command.is_no for command in own.commands)
    if is_narrower or (own.commands and Decline not in request.admitted):
        return None
    if (
        (rest := language.answers.besides_a_no(text))
        and rest != text.strip()
        and not language.is_refusal(rest)
    ):
        return _after_a_no(request, own, rest)
    return Reading((Decline(),), sure=not (verbs or own.commands))  # a model may make more of the rest


def _after_a_no(request: ReadRequest, own: Reading, rest: str) -> Reading | None:
    """A request that follows a no replaces another job's, and corrects its own. Nor is it a goodbye."""
    flow, state = request.flow, request.scene.state
    waiting, is_brief = flow.waiting(state), len(rest.split()) <= _LONGEST_OUTBURST
    asked = [it for it in own.commands if not isinstance(it, Aside | Decline)]
    if not (waiting.is_busy or flow.offer(state)):
        return Reading((Decline(),)) if is_brief and not asked else None
    if any(type(command) in (waiting.commands or ()) for command in asked):
        return None
    return Reading(
        (Decline(), *asked),
        sure=is_brief and not (own.commands or request.scene.wording.language.verbs_in(rest)),
    )


def _with_person(request: ReadRequest) -> Reading:
    """What stands beside a request for a person is read too, if it is a no or if the rules are sure of it."""
    flow, scene, language = request.flow, request.scene, request.scene.wording.language
    pieces = _pieces(request)
    rest = [piece for piece in pieces if language.aside(piece) is None]
    if len(rest) in (0, len(pieces)):
        return Reading((PERSON,), sure=True)
    own = flow.read(text := ", ".join(rest), scene)
    if own.sure and not any(
        isinstance(command, Aside | Request) or command.spends for command in own.commands
    ):
        return Reading((*own.commands, PERSON), sure=True)
    is_no = Decline in request.admitted and flow.waiting(scene.state).is_busy and language.is_refusal(text)
    return Reading((*[Decline()] * is_no, PERSON), sure=len(text.split()) <= _LONGEST_OUTBURST)


def _pieces(request: ReadRequest) -> list[str]:
    roles = request.scene.wording.language.vocabulary.roles
    joiners = [re.escape(" ".join(words)) for words, role in roles.items() if role == "and"]
    return re.split(rf"[,.;!?\n]\s+|\s(?:{'|'.join(joiners)})\s", request.text)


def _own_words(request: ReadRequest) -> set[str]:
    flow, state = request.flow, request.scene.state
    kinds = flow.waiting(state).commands
    said = [
        f"{name_of(kind)} {kind.__doc__} {' '.join(examples_of(kind))}"
        for kind in (request.admitted if kinds is None else kinds)
        if kind not in (Agree, Decline)
    ]
    return {*flow.acts(state), *words_of(" ".join(said))}
