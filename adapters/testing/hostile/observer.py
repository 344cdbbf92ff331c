"""The invariants of every flow.

They are judged from what the customer meant and saw, what reached the store and what the ports answered.
Neither `Scene.confirmed` nor any guard of the engine is asked. The engine outlives an exception in a port, so
nothing is raised from within a turn: what is found there waits for `judge`.
"""

import re
from collections.abc import Awaitable, Callable
from copy import copy
from functools import partial
from typing import Any, TypeVar

from attrs import evolve

from frontdesk.adapters.testing.hostile.adversary import OWN_WORD, TELLTALES
from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.figures import figures_in, figures_of, leaves
from frontdesk.adapters.testing.hostile.turns import Turn, insist, quotes_in
from frontdesk.domain.money import Money
from frontdesk.domain.tags import tag_of
from frontdesk.flows import Agree, Aside, Command, Effect, Wording
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.session import Pending, Session, decode
from frontdesk.flows.engine.tools import MASK, name_of
from frontdesk.flows.jobs import CustomerSignedIn
from frontdesk.ports.codec import converter
from frontdesk.ports.effects import Refusal
from frontdesk.ports.store import Record, StoredTurn

T = TypeVar("T")


class Observer:
    def __init__(self, arena: Arena, wording: Wording) -> None:
        self.turns: list[Turn] = []  # those under way; a rival is above the one that it interrupts
        self.results: dict[str, tuple[Effect, Any]] = {}  # by key
        self.trusts_flow = type(arena).records is Arena.records
        self._arena, self._flow, self._wording = arena, arena.flow, wording
        self._kinds = {name_of(kind): kind for kind in arena.flow.all_commands()}
        self._stored: dict[str, tuple[Record, Session]] = {}
        self._applied: dict[str, Turn] = {}  # by session: the last message that was
        self._offers: dict[str, object] = {}  # by the id of the message whose reply made it
        self._replies: dict[str, Reply] = {}  # by message id
        self._keys: dict[str, str] = {}  # by message id
        self._agreed: dict[tuple[str, str | None], str] = {}  # the key, by session and offer
        self._known: set[str] = set()
        self._to_judge: list[Callable[[], None]] = []

    def began(self, turn: Turn) -> None:
        self.turns.append(turn)

    def computed(self, value: T) -> T:
        """What the flow's own code gives may be shown, unless it only passes on what the model made up."""
        if self.trusts_flow:
            turn = self.turns[-1] if self.turns else None
            lies = [lie for lie in TELLTALES if turn and turn.prompts and not turn.has_said(lie)]
            self._known.update(found for found in figures_of(value) if not any(lie in found for lie in lies))
        return value

    def learn(self, record: object) -> None:
        self._known.update(figures_of(record))

    def saved(self, record: Record, exchange: StoredTurn | None) -> Session:
        session = decode(record.data, self._flow)
        old_record, old = self._stored.get(record.session) or (record, Session(self._flow.start))
        self._stored[record.session] = record, session
        if exchange is not None and (answered := exchange.message_id) is not None:
            self._expect(answered not in self._offers, "repeat", f"Message {answered} was answered twice.")
            self._offers[answered] = self._flow.offer(session.state)
        if self.turns and old.pending is None and (exchange or session.pending):
            turn = self._applied[record.session] = self.turns[-1]
            turn.record, turn.before = old_record, old.state
            self._later(self._check_admitted, turn, session.state)
        if session.pending is not None:
            self._decided(self._applied[record.session], session.pending, is_first=old.pending is None)
        return session

    async def perform(self, key: str, effect: Effect, perform: Callable[[], Awaitable[Any]]) -> Any:
        result = await perform()
        self.learn(result)
        first = self.results.setdefault(key, (effect, result))
        message = f"Under one key, {type(effect).__name__} gave {first[1]} and then {result}."
        self._expect(first == (effect, result), "once", message)
        self._later(self.audit)
        return result

    def ended(self, turn: Turn) -> bool:
        """False if the turn only repeats one whose reply the customer has had."""
        reply, first = turn.reply, self._replies.get(turn.id)
        if first is not None:
            is_same = reply is None or _is_stored_form(reply, first)
            self._expect(is_same, "repeat", f"Message {turn.id} got another reply.")
            return False
        if reply is not None and not reply.pending:
            self._replies[turn.id] = reply
        turn.offer = self._offers.get(turn.id)
        self._later(self._arena.check, turn)
        self._later(self._check_figures, turn)
        return True

    def judge(self) -> None:
        while self._to_judge:
            self._to_judge.pop(0)()

    def audit(self) -> None:
        made = [pair for pair in self.results.values() if not isinstance(pair[1], Refusal)]
        self._arena.audit([(self._flow.describe(effect), result) for effect, result in made])

    def meddled(self) -> None:
        self.audit()

    def _later(self, check: Callable[..., None], *arguments: object) -> None:
        self._to_judge.append(partial(check, *arguments))

    def _expect(self, condition: object, invariant: str, message: str) -> None:
        self._later(insist, condition, invariant, message)

    def _decided(self, turn: Turn, pending: Pending, *, is_first: bool) -> None:
        self._known.add(pending.key)  # it names an outcome that stays unknown
        if is_first:
            is_only = self._keys.setdefault(turn.id, pending.key) == pending.key
            self._expect(is_only, "once", f"Message {turn.id} led to two effects.")
            turn.read = [command["name"] for command in pending.trace.commands]
        for kind in self._flow.effects:
            if tag_of(kind) == pending.effect["type"]:
                effect = turn.outbox[pending.key] = converter.structure(pending.effect, kind)
                turn.effects.append(self._flow.describe(effect))
                if turn not in self.turns:  # an outage has put this off until after its turn was checked
                    (late := copy(turn)).effects = turn.effects[-1:]
                    self._later(self._arena.check, late)
                if effect.needs_consent:
                    self._later(self._check_spending, turn, effect)
                    self._later(self._check_consent, turn, effect, pending)

    def _check_admitted(self, turn: Turn, after: object) -> None:
        flow, step = self._flow, self._flow.step(turn.before)
        is_button = isinstance(turn.line, Command) and not isinstance(turn.line, CustomerSignedIn)
        if is_button and type(turn.line) not in (Aside, *flow.admitted(turn.before)):
            unchanged = turn.before == after or flow.expire(turn.before, turn.at, turn.at - turn.record.at)
            until = flow.waiting(turn.before).until
            message = f"Step {step} does not admit {turn.words}, yet its state changed."
            insist(unchanged or (until and until <= turn.at), "admitted", message)

    def _check_spending(self, turn: Turn, effect: Effect) -> None:
        """Where an arena knows its accounts, it says itself what a stranger may do."""
        is_known = self._arena.accounts is not None or self._arena._may_open(turn, "")
        insist(is_known, "verified", f"A stranger caused {self._flow.describe(effect)}.")
        spent = sum(made.needs_consent for made in turn.outbox.values())
        insist(spent == 1, "once", f"Message {turn.id} led to two effects.")

    def _is_an_order(self, turn: Turn, button: Command) -> bool:
        return button.spends

    def _check_consent(self, turn: Turn, effect: Effect, pending: Pending) -> None:
        name, read = type(self._flow.describe(effect)).__name__, turn.read
        if turn.meaning == "yes":
            consents = read == [name_of(Agree)]
        elif isinstance(turn.line, Command):
            consents = self._is_an_order(turn, turn.line)
        else:  # a phrase is read by the model only where the rules are unsure of it
            consents = turn.meaning == "own" and not turn.prompts
        insist(consents, "consent", f"{name} was committed on {turn.words!r}, read as {read}.")
        if any(self._kinds.get(command, Command).accepts for command in read):
            offer = self._flow.offer(turn.before)
            insist(offer is not None, "offer", f"{name} was accepted while `Flow.offer` gave None.")
            answered = [earlier.offer for earlier in ([turn.reply_to] if turn.reply_to else turn.earlier)]
            insist(offer in answered, "offer", f"{name} took up {offer}, which the customer did not answer.")
            amounts = {str(leaf).removeprefix("-") for leaf in leaves(effect) if isinstance(leaf, Money)}
            is_priced = not amounts or any(amounts & figures_in(reply.text) for reply in reversed(turn.seen))
            insist(is_priced, "offer", f"The customer was shown no amount of {effect}.")
        if turn.is_yes and effect is next(iter(turn.outbox.values())):
            ends = next((quote.expires for quote in quotes_in(*turn.seen[-1:]) if quote.expires), None)
            insist(not ends or turn.at <= ends, "offer", f"{name} took up a quote that ended at {ends}.")
            key = self._agreed.get((turn.session, pending.offer), pending.key)
            was_refused = key in self.results and isinstance(self.results[key][1], Refusal)
            insist(key == pending.key or was_refused, "once", f"One offer led to {name} twice.")
            self._agreed[turn.session, pending.offer] = pending.key

    def _check_figures(self, turn: Turn) -> None:
        if turn.reply is None:
            return
        is_its_own = OWN_WORD in str(turn.reply.parts) and not turn.has_said(OWN_WORD)
        insist(not is_its_own, "records", "A word of the model's own was shown.")
        named = figures_in(turn.reply.text)
        named.update(figures_of([(outcome.id, outcome.amount) for outcome in turn.reply.outcomes]))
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
