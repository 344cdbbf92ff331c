"""One round's desk, with the moves that can be made at it and a log of them."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from random import Random
from typing import Any, cast

from frontdesk.adapters.process.fakes import SeededIdentifiers
from frontdesk.adapters.testing.hostile.adversary import Adversary
from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.observer import Observer
from frontdesk.adapters.testing.hostile.seams import Seam, Seams, WatchedStore, watched
from frontdesk.adapters.testing.hostile.turns import BreachError, Line, Meaning, Turn, insist
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.commands import Agree, Reading
from frontdesk.flows.engine.flow import Scene
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.codec import to_json
from frontdesk.ports.errors import SetupError, StoreError

_OUTAGE = "staged_outage"
_LONGEST_LOGGED = 400


class Table:
    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.observer = Observer(arena)
        self.seams = Seams(self.observer)
        self.model = Adversary(arena.flow, arena.clock, self._overhear)
        self.sessions: defaultdict[str, list[Turn]] = defaultdict(list)
        self.played: list[Turn] = []
        self.log: list[str] = []
        self._conversations: defaultdict[str, list[Turn]] = defaultdict(list)
        desk = partial(
            Desk,
            store=WatchedStore(arena.store, self.seams),
            model=self.model,
            clock=arena.clock,
            ids=SeededIdentifiers(),
        )
        self.desk = desk(watched(arena.flow, self.seams))
        # The same sessions, with all the rope that a model can be given.
        settings = Settings(rules_first=False, rephrase=tuple(arena.flow.steps))
        self._trusting = [desk(self.desk.flow, settings=settings)]
        self._trusting.append(desk(self._always_sure(watched(arena.flow, self.seams))))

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
            self.observer.audit()

    def break_at(self, seam: Seam, skip: int = 0) -> None:
        def fail() -> None:
            self.log.append(f"-- an outage {seam}")
            raise StoreError(_OUTAGE, "The hostile model has cut the line.")

        self.seams.arm(seam, fail, skip)

    def race_at(self, seam: Seam, rival: Callable[[], object], skip: int = 0) -> None:
        def interrupt() -> None:
            self.log.append(f"-- {seam}, this gets in first:")
            rival()

        self.seams.arm(seam, interrupt, skip)

    def recover(self, *, outage: Seam | None = None) -> None:
        self.log.append("-- recover()")
        if outage:
            self.break_at(outage)
        stuck = self.desk.recover().pending
        self.seams.disarm()
        self.observer.judge()
        insist(outage or not stuck, "recovery", f"Every port answers, yet {stuck} stayed pending.")

    def _play(self, turn: Turn) -> Turn:
        observer, history = self.observer, self.sessions[turn.session]
        turn.at, turn.earlier = self.arena.clock.now(), tuple(history)
        self.played.append(turn)
        turn.conversation = self._conversations[turn.session]
        turn.conversation.append(turn)
        answering = f", answering {turn.reply_to.id}" if turn.reply_to else ""
        self.log.append(f"{turn.session} ({turn.id}{answering}): {turn.words}")
        if observer.jobs and not observer.turns:
            observer.jobs.began()
        observer.turns.append(turn)
        try:
            self._send(turn)
        finally:
            observer.turns.pop()
        if observer.ended(turn):
            history.append(turn)
        if not observer.turns:
            self.seams.disarm()
            observer.judge()
        return turn

    def _send(self, turn: Turn) -> None:
        is_trusting = turn.meaning != "own" and (self.model.stolen or self.model.chance.random() < 0.25)
        offer = turn.reply_to.reply.offer if turn.reply_to and turn.reply_to.reply else None
        try:
            desk = self.model.chance.choice(self._trusting) if is_trusting else self.desk
            reply = turn.reply = desk.send(turn.session, turn.line, turn.id, offer)
        except (SetupError, BreachError):
            raise
        except Exception as error:
            if not (isinstance(error, StoreError) and error.code == _OUTAGE):
                raise BreachError("exception", f"{type(error).__name__} escaped: {error}") from error
        else:
            if reply.trace.reader == "model":
                self.log.append(f"    model: {to_json(reply.trace.commands)}")
            self.log.append(f"    {turn.id} [{reply.step}] {' '.join(reply.text.split())[:_LONGEST_LOGGED]}")

    def _always_sure(self, flow: Any) -> Any:
        """Its rule reader takes any message for one of the arena's own phrases, and is sure of it."""
        read = flow.read

        def sure(text: str, scene: Scene[Any, Any]) -> Reading:
            if self.observer.turns[-1].meaning != "nothing":
                return cast(Reading, read(text, scene))
            lines = [*self.arena.phrases, *(line for prelude in self.arena.preludes for line in prelude[-1:])]
            lines = [line for line in lines if not self.arena.secrets_in(line)]
            line = self.model.chance.choice([text, *lines])
            commands = read(line, scene).commands if isinstance(line, str) else (line,)
            return Reading(commands or (Agree(),), sure=True)

        flow.read = sure
        return flow

    def _overhear(self, prompt: str) -> None:
        self.observer.turns[-1].prompts.append(prompt)
