"""Trying things out on a desk of jobs without changing anything: the ways to its quotes, and a second yes."""

from collections.abc import Iterator, Sequence
from copy import copy
from datetime import datetime, timedelta
from itertools import count, islice
from typing import Any

from attrs import evolve, frozen

from frontdesk.adapters.process.fakes import ManualClock, SeededIdentifiers
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.adapters.testing.hostile.turns import Line, buttons_of
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows import Agree, Aside, Command, Decline, Effect
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.session import decode
from frontdesk.flows.jobs import JobFlow
from frontdesk.flows.jobs.state import JobEffect, State
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import SetupError
from frontdesk.ports.store import Record

# For each entry of the menu.
MOST_QUOTES = 3
MOST_MESSAGES = 60
DEEPEST = 10
_ONLY_SCOUTING = Refusal("only_scouting")


@frozen
class Place:
    """A conversation as one message left it. Any number of others can go on from here."""

    record: Record
    reply: Reply
    state: State
    effect: JobEffect | None  # that the message would have made


class Overridden:
    """A port, with some methods in the place of its own."""

    def __init__(self, port: object, **methods: object) -> None:
        vars(self).update(methods, _port=port)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._port, name)


class Scout:
    """Its sessions are its own, and it makes no effect and opens no ticket."""

    def __init__(self, flow: JobFlow, now: datetime) -> None:
        self._flow, self._now = flow, now
        self._store, self._names = MemoryStore(), count()
        self._effect: JobEffect | None = None
        twin: Any = copy(flow)
        twin.perform, twin.model, twin.step_models = self._perform, None, {}
        twin.tickets = Overridden(flow.tickets, open=lambda *_: _ONLY_SCOUTING, attach=lambda *_: None)
        self.desk = Desk(twin, store=self._store, clock=ManualClock(now), ids=SeededIdentifiers())

    def send(self, record: Record | None, line: Line) -> Place:
        session, self._effect = f"scout{next(self._names)}", None
        if record is not None:
            self._store.save(evolve(record, session=session, version=1))
        reply = self.desk.send(session, line)
        saved = self._store.load(self._flow.name, session)
        assert saved is not None
        return Place(saved, reply, decode(saved.data, self._flow).state, self._effect)

    def sign_in(self, account: str, secret: str) -> tuple[Line, Place]:
        """In words where the rules can read that id, and else as a form would send it."""
        verify: Any = self._flow.kind.verify
        for line in (f"{account}, {secret}", verify(account, secret)):
            if (place := self.send(None, line)).state.customer.current is not None:
                return line, place
        raise SetupError("bad_customer", f"{account} does not get in with that secret: {place.reply.text}")

    def entries(self, start: Place) -> dict[Command, str]:
        """The menu, and the bare command of each job that it leaves out, with the name of each one's job."""
        names = {job.command: name for name, job in self._flow.jobs.items()}
        menu = [command for command in buttons_of(start.reply, self.desk) if type(command) in names]
        left_out = [command for command in bare_commands(self._flow) if type(command) not in map(type, menu)]
        return {command: names[type(command)] for command in (*menu, *left_out)}

    def ways(self, start: Place, entry: Line, answers: Sequence[Line]) -> list[tuple[str, list[Line], Place]]:
        """Each is a job's name, the lines that lead to its quote, and where they end."""
        seen: list[State] = []
        budget = iter(range(MOST_MESSAGES))
        guesses = "2", "10", str(self._flow.today(self._now) + timedelta(days=7)), "12 Elm Street"

        def explore(place: Place, lines: list[Line]) -> Iterator[tuple[str, list[Line], Place]]:
            if len(lines) > DEEPEST or next(budget, None) is None:
                return
            place = self.send(place.record, lines[-1])
            if place.effect is not None:  # a built-in job that an instruction carries out at once
                yield place.effect.job, lines, place
            elif place.state not in seen:
                seen.append(place.state)
                if place.state.until:
                    yield place.state.plan[-1].job, lines, place
                elif place.state.asking and not place.state.customer.challenge:
                    buttons = buttons_of(place.reply, self.desk)
                    choices = [it for it in buttons if not isinstance(it, Agree | Decline | Aside)]
                    for line in choices or (*answers, *guesses):
                        yield from explore(place, [*lines, line])

        return list(islice(explore(start, [entry]), MOST_QUOTES))

    async def _perform(self, effect: Effect, key: str, now: datetime) -> Refusal:
        if isinstance(effect, JobEffect):
            self._effect = effect
        return _ONLY_SCOUTING


def bare_commands(flow: JobFlow) -> list[Command]:
    kinds = [job.command for job in flow.jobs.values()]
    return [kind() for kind in kinds if not any(slot.required for slot in slots(kind))]
