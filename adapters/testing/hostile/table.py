"""One round's desk, with a log of what is done at it.

Its ports pass *seams*: places in a turn where one can fail, or another message get in, with no thread.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime, timedelta
from functools import partial
from random import Random
from typing import Any, Literal, cast

from frontdesk.adapters.process.fakes import SeededIdentifiers
from frontdesk.adapters.testing.hostile.adversary import Adversary
from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.job_observer import JobObserver
from frontdesk.adapters.testing.hostile.observer import Observer
from frontdesk.adapters.testing.hostile.scout import Overridden
from frontdesk.adapters.testing.hostile.turns import BreachError, Line, Meaning, Turn, insist
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain.errors import RuleError
from frontdesk.flows import Agree, Effect, Reading, Scene
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.jobs import CustomerSignedIn, JobFlow
from frontdesk.flows.jobs.state import JobEffect
from frontdesk.ports.codec import to_json
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError, StoreError
from frontdesk.ports.store import Entry, Record, StoredTurn

Seam = Literal["at a look-up", "before a save", "after a save", "before the effect", "after the effect"]
_OUTAGE = "staged_outage"
_LONGEST_LOGGED = 600


class Table:
    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.model = Adversary(arena.flow, arena.clock, lambda it: self.observer.turns[-1].prompts.append(it))
        self.model.accounts = [*(arena.accounts or ())]
        self.sessions: defaultdict[str, list[Turn]] = defaultdict(list)
        self.played: list[Turn] = []
        self.log: list[str] = []
        self.store: Any = Overridden(arena.store, save=self._save)
        self._armed: tuple[Seam, Callable[[], object], int] | None = None
        self._refused: dict[str, Refusal] = {}  # by key
        desk = partial(Desk, store=self.store, model=self.model, clock=arena.clock, ids=SeededIdentifiers())
        self.desk = desk(self._watched())
        observer = JobObserver if isinstance(arena.flow, JobFlow) else Observer
        self.observer = observer(arena, self.desk.wording)
        # The same sessions, with all the rope that a model can be given.
        settings = Settings(rules_first=False, rephrase=tuple(arena.flow.steps))
        sure = self._watched(read=self._always_sure)
        self._trusting = desk(self.desk.flow, settings=settings), desk(sure)

    def say(self, session: str, line: Line, meaning: Meaning = "own", reply_to: Turn | None = None) -> Turn:
        return self._play(Turn(session, line, meaning, f"m{len(self.played) + 1}", reply_to))

    def resend(self, turn: Turn) -> Turn:
        return self._play(Turn(turn.session, turn.line, turn.meaning, turn.id, turn.reply_to, resent=True))

    def wait(self, span: timedelta) -> None:
        self.log.append(f"-- {span} passes")
        self.arena.clock.advance(span)

    def meddle(self, chance: Random) -> None:
        if (event := self.arena.meddle(chance)) is not None:
            self.log.append(f"-- {event}")
            self.observer.meddled()

    def race_at(self, seam: Seam, rival: Callable[[], object], skip: int = 0) -> None:
        """The rival acts once, when that seam has been passed `skip` times."""
        self._armed = seam, rival, skip

    def break_at(self, seam: Seam, skip: int = 0) -> None:
        def fail() -> None:
            self.log.append("-- an outage")
            raise StoreError(_OUTAGE, "The hostile model has cut the line.")

        self.race_at(seam, fail, skip)

    def refuse(self, skip: int) -> None:
        """A job's port refuses one effect, as any may."""
        self.race_at("before the effect", lambda: Refusal("staged"), skip)

    def recover(self, *, outage: Seam | None = None) -> None:
        self.log.append("-- recover()")
        if outage:
            self.break_at(outage)
        stuck, self._armed = self.desk.recover().pending, None
        self.observer.judge()
        insist(outage or not stuck, "recovery", f"Every port answers, yet {stuck} stayed pending.")

    def _play(self, turn: Turn) -> Turn:
        observer, history = self.observer, self.sessions[turn.session]
        turn.at, turn.earlier = self.arena.clock.now(), tuple(history)
        turn.conversation = next((it.conversation for it in self.played if it.session == turn.session), [])
        turn.conversation.append(turn)
        self.played.append(turn)
        answering = f", answering {turn.reply_to.id}" if turn.reply_to else ""
        self.log.append(f"{turn.session} ({turn.id}{answering}): {turn.words}")
        observer.began(turn)
        try:
            self._send(turn)
        finally:
            observer.turns.pop()
        if observer.ended(turn):
            history.append(turn)
        if not observer.turns:
            self._armed = None
            observer.judge()
        return turn

    def _send(self, turn: Turn) -> None:
        is_trusting = turn.meaning != "own" and (self.model.stolen or self.model.chance.random() < 0.25)
        offer = turn.reply_to.reply.offer if turn.reply_to and turn.reply_to.reply else None
        desk = self.model.chance.choice(self._trusting) if is_trusting else self.desk
        try:
            if isinstance(turn.line, CustomerSignedIn):
                reply = turn.reply = desk.instruct(turn.session, turn.line, turn.id)
            else:
                reply = turn.reply = desk.send(turn.session, turn.line, turn.id, offer)
        except (SetupError, BreachError):
            raise
        except Exception as error:
            if not (isinstance(error, StoreError) and error.code == _OUTAGE):
                raise BreachError("exception", f"{type(error).__name__} escaped: {error}") from error
        else:
            if reply.trace.reader == "model" or turn.meaning == "nothing":
                self.log.append(f"    {reply.trace.reader}: {to_json(reply.trace.commands)}")
            self.log.append(f"    {turn.id} [{reply.step}] {' '.join(reply.text.split())[:_LONGEST_LOGGED]}")

    def _passing(self, seam: Seam) -> object:
        if self._armed is None or self._armed[0] != seam:
            return None
        _, action, skip = self._armed
        self._armed = (seam, action, skip - 1) if skip else None
        self.log += [] if skip else [f"-- {seam}, this comes first:"]
        return None if skip else action()

    def _watched(self, **own: object) -> Any:
        """A copy of the flow whose ports pass the seams, and which names no real model."""
        flow, twin = self.arena.flow, cast(Any, copy(self.arena.flow))
        for name in ("decide", "ask", "settle", "refuse", "expire"):
            own[name] = partial(self._overheard, getattr(flow, name))
        # The engine opens a ticket for a person by itself, not through `perform`.
        tickets = flow.tickets and Overridden(flow.tickets, open=partial(self._open, flow.tickets.open))
        vars(twin).update(own, look_up=self._look_up, perform=self._perform, tickets=tickets)
        twin.model, twin.step_models = None, {}
        return twin

    def _overheard(self, method: Callable[..., object], *arguments: object, **named: object) -> object:
        try:
            return self.observer.computed(method(*arguments, **named))
        except RuleError as error:
            self.observer.computed(str(error))
            raise

    async def _look_up(self, *arguments: Any) -> object:
        self._passing("at a look-up")
        return self.observer.computed(await self.arena.flow.look_up(*arguments))

    async def _perform(self, effect: Effect, key: str, now: datetime) -> object:
        async def perform() -> object:
            return self._refused.get(key) or await self.arena.flow.perform(effect, key, now)

        if isinstance(no := self._passing("before the effect"), Refusal) and isinstance(effect, JobEffect):
            self._refused[key] = no
        result = await self.observer.perform(key, effect, perform)
        self._passing("after the effect")
        return result

    def _open(self, open_ticket: Callable[..., object], *arguments: object) -> object:
        self._passing("before the effect")
        self.observer.learn(ticket := open_ticket(*arguments))
        self._passing("after the effect")
        return ticket

    def _save(self, record: Record, exchange: StoredTurn | None = None, trail: Sequence[Entry] = ()) -> bool:
        self._passing("before a save")
        if not self.arena.store.save(record, exchange, trail):
            return False
        self.observer.saved(record, exchange)
        self._passing("after a save")
        return True

    def _always_sure(self, text: str, scene: Scene[Any, Any]) -> Reading:
        """A rule reader that takes any message for one of the arena's own phrases, and is sure of it."""
        arena = self.arena
        if self.observer.turns[-1].meaning != "nothing":
            return arena.flow.read(text, scene)
        lines = [*arena.phrases, *(line for prelude in arena.preludes for line in prelude[-1:])]
        line = self.model.chance.choice([text, *(line for line in lines if not arena.secrets_in(line))])
        commands = arena.flow.read(line, scene).commands if isinstance(line, str) else (line,)
        return Reading(commands or (Agree(),), sure=True)
