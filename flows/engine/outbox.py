"""Making the effect in a session's outbox, and saving what came of it. Several turns may try at once.

Settling one effect may decide the next, as it does for a plan. Each is saved under a key of its own
before it is made, with the outcome of the last, so after a crash the rest are finished once.
"""

import logging
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from frontdesk.domain.tags import tag_of
from frontdesk.flows.engine.asides import HandOver, handed_over, matter_for
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Decision, Effect
from frontdesk.flows.engine.mailing import confirm
from frontdesk.flows.engine.masking import without_private
from frontdesk.flows.engine.parts import NEW_PARAGRAPH, Say, Text, masked, plain
from frontdesk.flows.engine.records import load, remember, render, save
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
    turn.says += [Text(pending.told), NEW_PARAGRAPH] if pending.told else []
    turn.committed = pending.committed
    while True:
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
            turn.committed = turn.committed if told else ()  # they are another message's
            trace = evolve(pending.trace, faults=(*pending.trace.faults, f"unknown_outcome: {cause}"))
            return evolve(await render(setup, turn, trace, tells=False), pending=True, usage=usage)
        turn.errand.forget()
        is_repeat = isinstance(result, Ticket) and _is_raised_already(turn, result)
        decision = await _settle(setup, turn, effect, result, pending.key)
        if isinstance(result, Ticket) and result.matter.kind == "person":
            decision = _wait_for_person(turn, result, decision, lacks_contact=lacks_contact)
        made = None if is_repeat else decision.outcome
        trail = [_entry(setup, turn, pending, made, decision.event)] if made else []
        # Consent to one effect covers those that follow from it, but a ticket cannot lead to a payment.
        if decision.effect is None or (decision.effect.needs_consent and not effect.needs_consent):
            return await _close(setup, turn, pending, decision, trail, told=told, usage=usage)
        turn.apply(evolve(decision, says=[*decision.says, NEW_PARAGRAPH]), commits=not is_repeat)
        so_far = evolve(pending, told=_news(turn, pending, decision), committed=turn.committed)
        following = evolve(so_far, key=turn.effect_key, effect=tagged(decision.effect))
        if not await save(setup, turn, evolve(turn.session(), pending=following), None, trail, touch=told):
            return await _after_another(setup, turn, pending, told=told)
        pending = following


def _wait_for_person(
    turn: TurnState, ticket: Ticket, decision: Decision[Any], *, lacks_contact: bool
) -> Decision[Any]:
    earlier = turn.person or Person(turn.errand.now)
    wants = lacks_contact and (earlier.wants_contact or earlier.ticket != ticket.id)
    turn.person = Person(earlier.since, ticket.id, wants_contact=wants)
    if not wants:
        return decision
    return evolve(decision, says=[*decision.says, Say(ASK_CONTACT)], ask=False)


def _is_raised_already(turn: TurnState, ticket: Ticket) -> bool:
    """Asking again adds nothing to the trail, unless staff have since handed the conversation back."""
    in_outcomes = any(
        (outcome.kind, outcome.id, outcome.status) == ("ticket", ticket.id, ticket.status)
        for outcome in turn.outcomes
    )
    if ticket.matter.kind == "person":
        return turn.person is not None and (in_outcomes or turn.person.ticket == ticket.id)
    return in_outcomes


async def escalate(setup: Setup, turn: TurnState, pending: Pending) -> None:
    """The outcome is still unknown, so open a ticket. Start afresh, or the customer could agree again."""
    flow, scene, says = setup.flow, await turn.scene(), [Say("escalated")]
    log.error("Effect %s could not be settled, and needs a person.", pending.key)
    outcome = Outcome("effect", pending.key, None, "unknown", turn.wording(Say("unknown_summary")))
    if flow.tickets is not None:
        about = {"key": pending.key, "effect": to_json(_described(setup, pending))}
        matter = matter_for("unknown_outcome", pending.key, flow, scene, **about)
        ticket = await call(flow.tickets.open, f"{pending.key}:unknown", matter, turn.errand.now)
        outcome = evolve(outcome, kind="ticket", id=ticket.id, status=ticket.status)
        says.append(Say("escalated_ticket", id=ticket.id))
    decision = Decision(flow.start, [*says, *flow.unmade(scene)], outcome=outcome, fresh=not pending.told)
    turn.says += [Text(pending.told)] if pending.told else []
    turn.committed = pending.committed
    await _close(setup, turn, pending, decision, [_entry(setup, turn, pending, outcome)], told=False)


async def _close(
    setup: Setup,
    turn: TurnState,
    pending: Pending,
    decision: Decision[Any],
    trail: Sequence[Entry],
    *,
    told: bool,
    usage: Usage = NO_USAGE,
) -> Reply:
    """The last commit: empty the outbox, with the reply and the trail's entry."""
    holds_quote = (
        turn.flow.waiting(decision.state).until is not None
    )  # which this reply may be the first to show
    commits = any(entry.event != "effect.unknown" for entry in trail)
    turn.apply(evolve(decision, ask=decision.ask or holds_quote), commits=commits)
    turn.abridges = told
    trace = evolve(pending.trace, verdict=turn.verdict or pending.trace.verdict)
    reply = evolve(await render(setup, turn, trace, tells=told), usage=usage)
    turn.shown = turn.shown if told else turn.loaded.shown  # nobody has seen this reply
    news = None if told else News(pending.message_id, _news(turn, pending, decision), turn.committed)
    answered = (pending.message_id, pending.said, reply)
    remember(setup, turn, pending.said, reply)
    if await save(setup, turn, evolve(turn.session(), news=news), answered, trail, touch=told):
        return reply
    return await _after_another(setup, turn, pending, told=told)


def _news(turn: TurnState, pending: Pending, decision: Decision[Any]) -> str:
    """It is told without the step's question, which may have been what named the outcome."""
    text = plain(turn.wording.parts([Text(pending.told), NEW_PARAGRAPH, *map(masked, decision.says)]))
    if decision.outcome is None or decision.outcome.id in text:
        return text
    return plain(turn.wording.parts([Text(text), Say("reference", id=decision.outcome.id)]))


def _effect(setup: Setup, pending: Pending) -> Effect:
    kinds: tuple[type[Effect], ...] = (HandOver, *setup.flow.effects)
    for kind in kinds:
        if tag_of(kind) == pending.effect["type"]:
            return converter.structure(pending.effect, kind)
    raise SetupError(
        "unknown_effect", f"List {pending.effect['type']} in the {setup.flow.name} flow's `effects`."
    )


def _described(setup: Setup, pending: Pending) -> dict[str, Any]:
    terms = setup.flow.describe(_effect(setup, pending))
    return {"type": tagged(terms)["type"], **without_private(terms)}


async def _perform(setup: Setup, effect: Effect, pending: Pending) -> Any:
    """Dated as when it was decided, so that a retry is the very same request."""
    if isinstance(effect, HandOver) and setup.flow.tickets is not None:
        return await call(setup.flow.tickets.open, pending.key, effect.matter, pending.since)
    return await setup.flow.perform(effect, pending.key, pending.since)


async def _settle(setup: Setup, turn: TurnState, effect: Effect, result: Any, key: str) -> Decision[Any]:
    scene = await turn.scene()
    is_handed = isinstance(effect, HandOver)
    decision = handed_over(result, scene) if is_handed else setup.flow.settle(effect, result, scene)
    if decision.outcome is not None:  # while it is pending, so that a crash loses no mail
        await confirm(setup.flow, scene, decision.outcome, key, mails=effect.needs_consent)
    return decision


async def _after_another(setup: Setup, turn: TurnState, pending: Pending, *, told: bool) -> Reply:
    """Another turn has settled this effect. It has stored the reply, unless more effects follow."""
    name = turn.record.session
    turn.errand.forget()
    turn = await load(setup, name, turn.errand)
    if (following := turn.loaded.pending) is not None and following.message_id == pending.message_id:
        return await drain(setup, turn, following, told=told)
    stored = await call(setup.store.answered, setup.flow.name, name, pending.message_id)
    if stored is None:
        raise MessageError("session_erased", "The session was erased while this message was being answered.")
    if told:
        await mark_told(setup, turn, pending.message_id)
    return loads(stored.reply, Reply)


async def mark_told(setup: Setup, turn: TurnState, message_id: str) -> None:
    """The customer is getting that message's own reply, so it is news no longer."""
    if turn.loaded.news is not None and turn.loaded.news.message_id == message_id:
        await save(setup, turn, evolve(turn.loaded, news=None), touch=False)


def _entry(
    setup: Setup, turn: TurnState, pending: Pending, outcome: Outcome, named: str | None = None
) -> Entry:
    detail = {
        "version": turn.record.version + 1,
        "reader": pending.trace.reader,
        "commands": pending.trace.commands,
        "offer": pending.offer,
        "effect": _described(setup, pending),
        "outcome": outcome.as_dict(),
    }
    record, event = turn.record, f"{outcome.kind}.{named or outcome.status}"
    return Entry(
        pending.key, turn.errand.now, event, outcome.id, to_json(detail), record.flow, record.session
    )
