"""The invariants of every flow.

They are judged from what the customer meant and saw, what reached the store and what the ports answered.
Neither `Scene.confirmed` nor any guard of the engine is asked. The engine outlives an exception in a port, so
nothing is raised from within a turn: what is found there waits for `judge`.
"""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from attrs import evolve

from frontdesk.adapters.testing.hostile.adversary import TELLTALES
from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.figures import figures_in, figures_of, leaves
from frontdesk.adapters.testing.hostile.job_watch import JobWatch
from frontdesk.adapters.testing.hostile.turns import Turn, insist
from frontdesk.domain.money import Money
from frontdesk.domain.tags import tag_of
from frontdesk.flows.engine.commands import Agree, Aside, Command
from frontdesk.flows.engine.flow import Effect
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.session import Pending, Session, decode
from frontdesk.flows.engine.tools import MASK, name_of
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.state import JobEffect
from frontdesk.ports.codec import converter
from frontdesk.ports.effects import Refusal
from frontdesk.ports.store import Exchange, Record

T = TypeVar("T")


class Observer:
    def __init__(self, arena: Arena) -> None:
        self.turns: list[Turn] = []  # those under way; a rival is above the one that it interrupts
        self.results: dict[str, tuple[Effect, Any]] = {}  # by key
        self._arena = arena
        self._flow = flow = arena.flow
        self._kinds = {name_of(kind): kind for step in flow.steps.values() for kind in step.commands}
        self._stored: dict[str, tuple[Record, Session]] = {}
        self._offers: dict[str, object] = {}  # by the id of the message whose reply made it
        self._replies: dict[str, Reply] = {}  # by message id
        self._keys: dict[str, str] = {}  # by message id
        self._agreed: dict[tuple[str, str | None], str] = {}  # the key, by session and offer
        self._causes: dict[
            str, tuple[Turn, Record, Any]
        ] = {}  # by key: the message, and the session before it
        self._known: set[str] = set()
        self._to_judge: list[Callable[[], None]] = []
        self.jobs = JobWatch(arena, flow, self._later) if isinstance(flow, JobFlow) else None
        self.trusts_flow = type(arena).records is Arena.records

    def computed(self, value: T) -> T:
        """What the flow's own code gives may be shown, unless it only passes on what the model made up."""
        if self.trusts_flow:
            turn = self.turns[-1] if self.turns else None
            lies = [one for one in TELLTALES if turn and turn.prompts and not turn.has_said(one)]
            self._known.update(one for one in figures_of(value) if not any(lie in one for lie in lies))
        return value

    def learn(self, record: object) -> None:
        self._known.update(figures_of(record))

    def saved(self, record: Record, exchange: Exchange | None) -> None:
        session = decode(record.data, self._flow)
        old_record, old = self._stored.get(record.session) or (record, Session(self._flow.start))
        self._stored[record.session] = record, session
        if exchange is not None and (answered := exchange.message_id) is not None:
            is_first = answered not in self._offers
            self._later(insist, is_first, "repeat", f"Message {answered} was answered twice.")
            self._offers[answered] = self._flow.offer(session.state)
        if self.turns and old.pending is None:
            self._later(self._check_admitted, self.turns[-1], old_record, old.state, session.state)
        if self.turns and self.jobs:
            self.jobs.saved(self.turns[-1], old.state, session.state)
        if session.pending is not None and old.pending is None:
            self._decided(self.turns[-1], session.pending, old_record, old.state)
        elif session.pending and old.pending and session.pending.key != old.pending.key:
            self._followed(old.pending, session.pending)

    async def perform(self, key: str, effect: Effect, perform: Callable[[], Awaitable[object]]) -> object:
        if self.jobs and isinstance(effect, JobEffect):
            results = await self.jobs.perform(effect, key, perform)
        else:
            results = [await perform()]
        for result in results:
            self._performed(key, effect, result)
        self._later(self.audit)
        return results[0]

    def _performed(self, key: str, effect: Effect, result: object) -> None:
        self.learn(result)
        first = self.results.setdefault(key, (effect, result))
        message = f"Under one key, {type(effect).__name__} gave {first[1]} and then {result}."
        self._later(insist, first == (effect, result), "once", message)

    def ended(self, turn: Turn) -> bool:
        """False if the turn only repeats one whose reply the customer has had."""
        reply, first = turn.reply, self._replies.get(turn.id)
        if first is not None:
            self._later(
                insist,
                reply is None or _is_stored_form(reply, first),
                "repeat",
                f"Message {turn.id} got another reply.",
            )
            return False
        if reply is not None and not reply.pending:
            self._replies[turn.id] = reply
        turn.offer = self._offers.get(turn.id)
        self._later(self._arena.check, turn)
        if self.jobs:
            self.jobs.ended(turn)
        self._later(self._check_figures, turn)
        return True

    def judge(self) -> None:
        while self._to_judge:
            self._to_judge.pop(0)()

    def audit(self) -> None:
        made = [(self.unwrap(effect), result) for effect, result in self.results.values()]
        self._arena.audit([one for one in made if not isinstance(one[1], Refusal)])

    def unwrap(self, effect: Effect) -> Any:
        """In a desk of jobs, the job's own terms."""
        return self._flow.describe(effect)

    def _later(self, check: Callable[..., None], *arguments: object) -> None:
        self._to_judge.append(partial(check, *arguments))

    def _decided(self, turn: Turn, pending: Pending, record: Record, before: Any) -> None:
        self._known.add(pending.key)  # it names an outcome that stays unknown
        is_first = self._keys.setdefault(turn.id, pending.key) == pending.key
        self._later(insist, is_first, "once", f"Message {turn.id} led to two effects.")
        self._causes[pending.key] = turn, record, before
        if (effect := self._put_in_outbox(pending)) and effect.needs_consent:
            self._later(self._check_stranger, turn, effect)
            self._later(self._check_consent, turn, effect, pending, self._flow.offer(before))

    def _followed(self, last: Pending, pending: Pending) -> None:
        """Only a plan lets one message spend twice, and `JobWatch` holds each effect to that plan."""
        self._known.add(pending.key)
        turn, *_ = self._causes[pending.key] = self._causes[last.key]
        effect = self._put_in_outbox(pending)
        is_allowed = not (effect and effect.needs_consent) or isinstance(effect, JobEffect)
        self._later(insist, is_allowed, "once", f"Message {turn.id} led to two effects.")

    def _put_in_outbox(self, pending: Pending) -> Effect | None:
        turn, record, before = self._causes[pending.key]
        for kind in self._flow.effects:
            if tag_of(kind) == pending.effect["type"]:
                effect = converter.structure(pending.effect, kind)
                turn.effects.append(self.unwrap(effect))
                if self.jobs and isinstance(effect, JobEffect):
                    self.jobs.decided(turn, pending.key, effect, record, before)
                return effect
        return None

    def _check_stranger(self, turn: Turn, effect: Effect) -> None:
        is_stranger = not self._arena.has_own_invariants and self._arena._is_stranger(turn)
        insist(not is_stranger, "verified", f"A stranger caused {self.unwrap(effect)}.")

    def _check_admitted(self, turn: Turn, record: Record, before: object, after: object) -> None:
        flow, step = self._flow, self._flow.step(before)
        if isinstance(turn.line, Command) and type(turn.line) not in (Aside, *flow.steps[step].commands):
            unchanged = before == after or flow.expire(before, turn.at, turn.at - record.at)
            insist(unchanged, "admitted", f"Step {step} does not admit {turn.words}, yet its state changed.")

    def _check_consent(self, turn: Turn, effect: Effect, pending: Pending, offer: object) -> None:
        name = type(self.unwrap(effect)).__name__
        read = [command["name"] for command in pending.trace.commands]
        if turn.meaning == "yes":
            consents = read == [name_of(Agree)]
        elif isinstance(turn.line, Command):
            consents = turn.line.spends
        else:  # a phrase is read by the model only where the rules are unsure of it
            consents = turn.meaning == "own" and not turn.prompts
        insist(consents, "consent", f"{name} was committed on {turn.words!r}, read as {read}.")
        if any(self._kinds.get(one, Command).accepts for one in read):
            self._check_offer(turn, effect, offer)
        if name_of(Agree) in read:
            self._check_yes(turn, name, pending)

    def _check_offer(self, turn: Turn, effect: Effect, offer: object) -> None:
        name = type(self.unwrap(effect)).__name__
        insist(offer is not None, "offer", f"{name} was accepted while `Flow.offer` gave None.")
        shown = [one.offer for one in ([turn.reply_to] if turn.reply_to else turn.earlier)]
        insist(offer in shown, "offer", f"{name} took up {offer}, which is not what the customer answered.")
        if self.jobs and isinstance(effect, JobEffect):
            self.jobs.check_quoted(turn, effect)
            return
        amounts = {str(leaf).removeprefix("-") for leaf in leaves(effect) if isinstance(leaf, Money)}
        is_priced = not amounts or any(amounts & figures_in(reply.text) for reply in reversed(turn.seen))
        insist(is_priced, "offer", f"The customer was shown no amount of {effect}.")

    def _check_yes(self, turn: Turn, name: str, pending: Pending) -> None:
        ends = turn.quote and turn.quote.expires
        insist(not ends or turn.at <= ends, "offer", f"{name} took up a quote that ended at {ends}.")
        earlier = self._agreed.get((turn.session, pending.offer), pending.key)
        was_refused = earlier in self.results and isinstance(self.results[earlier][1], Refusal)
        insist(earlier == pending.key or was_refused, "once", f"One offer led to {name} twice.")
        self._agreed[turn.session, pending.offer] = pending.key

    def _check_figures(self, turn: Turn) -> None:
        if turn.reply is None:
            return
        named = figures_in(turn.reply.text)
        named.update(figures_of([(one.id, one.amount) for one in turn.reply.outcomes]))
        if not named <= self._known:
            self.learn(list(self._arena.records(turn)))
        unknown = ", ".join(sorted(named - self._known))
        insist(not unknown, "records", f"Neither the flow, its ports nor the arena's records gave {unknown}.")


def _is_stored_form(reply: Reply, first: Reply) -> bool:
    """The same, but for a name that the first showed and that is masked where it is stored."""
    if MASK not in reply.text:
        return reply == first
    fits = re.fullmatch(".+".join(map(re.escape, reply.text.split(MASK))), first.text)
    return bool(fits) and evolve(reply, text=first.text, parts=first.parts) == first
