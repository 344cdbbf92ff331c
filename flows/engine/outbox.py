"""Making the effect in a session's outbox, and saving what came of it. Several turns may try at once."""

import logging
from typing import Any

from attrs import evolve

from frontdesk.domain.tags import tag_of
from frontdesk.flows.engine.asides import HandOver, handed_over, matter_for
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Decision, Effect, GuardedFlow
from frontdesk.flows.engine.masking import without_private
from frontdesk.flows.engine.parts import Say, Text, plain
from frontdesk.flows.engine.records import load, render, save
from frontdesk.flows.engine.reply import NO_USAGE, Outcome, Reply, Usage
from frontdesk.flows.engine.session import News, Pending, Person
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.ticket_notes import ASK_CONTACT, attach
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.codec import converter, loads, tagged, to_json
from frontdesk.ports.errors import MessageError, SetupError
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

log = logging.getLogger("frontdesk")


async def drain(
    setup: Setup, turn: TurnState, pending: Pending, *, told: bool, usage: Usage = NO_USAGE
) -> Reply:
    """The reply to the message that led to the effect. It is kept as news, unless it is `told` now."""
    effect = _effect(setup, pending)
    try:
        result = await _perform(setup, effect, pending)
        lacks_contact = isinstance(result, Ticket) and await attach(setup, turn, result.id, pending.said)
    except (SetupError, NotImplementedError):
        raise
    except Exception as error:
        cause = type(error).__name__  # its message may hold anything
        log.warning("The outcome of effect %s is unknown: %s", pending.key, cause)
        turn.apply(Decision(turn.state, [Say("pending" if told else "still_pending")], ask=False))
        trace = evolve(pending.trace, faults=(*pending.trace.faults, f"unknown_outcome: {cause}"))
        return evolve(await render(setup, turn, trace), pending=True, usage=usage)
    turn.errand.forget()
    is_repeat = isinstance(result, Ticket) and _is_raised_already(turn, result)
    decision = await _settle(setup, turn, effect, result, pending.key)
    if isinstance(result, Ticket) and result.matter.kind == "person":
        earlier = turn.person or Person(turn.errand.now)
        wants = lacks_contact and (earlier.wants_contact or earlier.ticket != result.id)
        turn.person = Person(earlier.since, result.id, wants_contact=wants)
        if wants and isinstance(setup.flow, GuardedFlow):
            asks = setup.flow.holds_quote(decision.state)
            decision = evolve(decision, says=[*decision.says, Say(ASK_CONTACT)], ask=asks)
    return await _close(setup, turn, pending, decision, told, usage, is_repeat=is_repeat)


def _is_raised_already(turn: TurnState, ticket: Ticket) -> bool:
    """Asking again adds nothing to the trail, unless staff have since handed the conversation back."""
    in_outcomes = any(
        (one.kind, one.id, one.status) == ("ticket", ticket.id, ticket.status) for one in turn.outcomes
    )
    if ticket.matter.kind == "person":
        return turn.person is not None and (in_outcomes or turn.person.ticket == ticket.id)
    return in_outcomes


async def escalate(setup: Setup, turn: TurnState, pending: Pending) -> None:
    """The outcome is still unknown, so open a ticket. Start afresh, or the customer could agree again."""
    flow, says = setup.flow, [Say("escalated")]
    log.error("Effect %s could not be settled, and needs a person.", pending.key)
    outcome = Outcome("effect", pending.key, None, "unknown", setup.wording(Say("unknown_summary")))
    if flow.tickets is not None:
        about = {"key": pending.key, "effect": to_json(_described(setup, pending))}
        matter = matter_for("unknown_outcome", pending.key, flow, await turn.scene(), **about)
        ticket = await call(flow.tickets.open, f"{pending.key}:unknown", matter, turn.errand.now)
        outcome = evolve(outcome, kind="ticket", id=ticket.id, status=ticket.status)
        says.append(Say("escalated_ticket", id=ticket.id))
    await _close(
        setup, turn, pending, Decision(flow.start, says, outcome=outcome, fresh=True), False, NO_USAGE
    )


async def _close(
    setup: Setup,
    turn: TurnState,
    pending: Pending,
    decision: Decision[Any],
    told: bool,
    usage: Usage,
    *,
    is_repeat: bool = False,
) -> Reply:
    """The second commit: empty the outbox, with the reply and the trail's entry."""
    turn.apply(decision)
    trace = evolve(pending.trace, verdict=turn.verdict or pending.trace.verdict)
    reply = evolve(await render(setup, turn, trace), usage=usage)
    news = None if told else News(pending.message_id, _news(setup, decision))
    trail = [] if decision.outcome is None or is_repeat else [_entry(setup, turn, pending, decision.outcome)]
    answered = (pending.message_id, pending.said, reply)
    if await save(setup, turn, evolve(turn.session(), news=news), answered, trail, touch=told):
        return reply
    return await _settled_by_another(setup, turn, pending, told=told)


def _news(setup: Setup, decision: Decision[Any]) -> str:
    """It is told without the step's question, which may have been what named the outcome."""
    text = plain(setup.wording.parts(decision.says))
    if decision.outcome is None or decision.outcome.id in text:
        return text
    return plain(setup.wording.parts([Text(text), Say("reference", id=decision.outcome.id)]))


def _effect(setup: Setup, pending: Pending) -> Effect:
    kinds: tuple[type[Effect], ...] = (HandOver, *setup.flow.effects)
    for kind in kinds:
        if tag_of(kind) == pending.effect["type"]:
            return converter.structure(pending.effect, kind)
    raise SetupError(
        "unknown_effect", f"List {pending.effect['type']} in the {setup.flow.name} flow's `effects`."
    )


def _described(setup: Setup, pending: Pending) -> dict[str, Any]:
    effect = _effect(setup, pending)
    terms = setup.flow.unwrap(effect) if isinstance(setup.flow, GuardedFlow) else effect
    return {"type": tagged(terms)["type"], **without_private(terms)}


async def _perform(setup: Setup, effect: Effect, pending: Pending) -> Any:
    """Dated as when it was decided, so that a retry is the very same request."""
    if isinstance(effect, HandOver) and setup.flow.tickets is not None:
        return await call(setup.flow.tickets.open, pending.key, effect.matter, pending.since)
    return await setup.flow.perform(effect, pending.key, pending.since)


async def _settle(setup: Setup, turn: TurnState, effect: Effect, result: Any, key: str) -> Decision[Any]:
    scene = await turn.scene()
    if isinstance(effect, HandOver):
        return handed_over(result, scene)
    decision = setup.flow.settle(effect, result, scene)
    if isinstance(
        setup.flow, GuardedFlow
    ):  # while the effect is still pending, so that a crash loses nothing
        await setup.flow.confirm(effect, decision, scene, key)
    return decision


async def _settled_by_another(setup: Setup, turn: TurnState, pending: Pending, *, told: bool) -> Reply:
    """Only settling can move a session on while an effect is pending, so the reply has been stored."""
    name = turn.record.session
    exchange = await call(setup.store.answered, setup.flow.name, name, pending.message_id)
    if exchange is None:
        raise MessageError("session_erased", "The session was erased while this message was being answered.")
    if told:
        await mark_told(setup, await load(setup, name, turn.errand), pending.message_id)
    return loads(exchange.reply, Reply)


async def mark_told(setup: Setup, turn: TurnState, message_id: str) -> None:
    """The customer is getting that message's own reply, so it is news no longer."""
    if turn.loaded.news is not None and turn.loaded.news.message_id == message_id:
        await save(setup, turn, evolve(turn.loaded, news=None), touch=False)


def _entry(setup: Setup, turn: TurnState, pending: Pending, outcome: Outcome) -> Entry:
    detail = {
        "version": turn.record.version + 1,
        "reader": pending.trace.reader,
        "commands": pending.trace.commands,
        "offer": pending.offer,
        "effect": _described(setup, pending),
        "outcome": outcome.as_dict(),
    }
    record, event = turn.record, f"{outcome.kind}.{outcome.status}"
    return Entry(
        pending.key, turn.errand.now, event, outcome.id, to_json(detail), record.flow, record.session
    )
