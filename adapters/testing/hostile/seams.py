"""The places in a turn where a port can fail, or another message get in. A race needs no thread."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from functools import partial
from typing import Any, Literal

from frontdesk.adapters.testing.hostile.observer import Observer
from frontdesk.domain.errors import RuleError
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Effect, Flow
from frontdesk.ports.store import Entry, Exchange, Record, Store
from frontdesk.ports.tickets import Matter, Ticket, Tickets

Seam = Literal["at a look-up", "before a save", "after a save", "before the effect", "after the effect"]


class Seams:
    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self._armed: tuple[Seam, Callable[[], object]] | None = None
        self._skip = 0

    def arm(self, seam: Seam, action: Callable[[], object], skip: int = 0) -> None:
        """Act once, when that seam has been passed `skip` times."""
        self._armed, self._skip = (seam, action), skip

    def disarm(self) -> None:
        self._armed = None

    def passing(self, seam: Seam) -> None:
        if self._armed is not None and self._armed[0] == seam:
            self._skip -= 1
            if self._skip < 0:
                action, self._armed = self._armed[1], None
                action()


def watched(flow: Flow[Any, Any], seams: Seams) -> Flow[Any, Any]:
    """A copy of the flow whose ports pass the seams, and which names no real model."""
    twin: Any = copy(flow)
    look_up, perform, observer = twin.look_up, twin.perform, seams.observer

    def overheard(method: Callable[..., object], *arguments: object, **named: object) -> object:
        try:
            return observer.computed(method(*arguments, **named))
        except RuleError as error:
            observer.computed(str(error))
            raise

    async def watched_look_up(state: object, command: Command | None, errand: Errand) -> object:
        seams.passing("at a look-up")
        return observer.computed(await look_up(state, command, errand))

    async def watched_perform(effect: Effect, key: str, now: datetime) -> object:
        seams.passing("before the effect")
        result = await observer.perform(key, effect, partial(perform, effect, key, now))
        seams.passing("after the effect")
        return result

    twin.look_up, twin.perform = watched_look_up, watched_perform
    for name in ("decide", "ask", "settle", "refuse", "expire"):
        setattr(twin, name, partial(overheard, getattr(twin, name)))
    twin.model, twin.step_models = None, {}
    twin.tickets = None if flow.tickets is None else _WatchedTickets(flow.tickets, seams)
    return twin  # type: ignore[no-any-return]


class _WatchedTickets:
    """The engine opens a ticket for a person by itself, not through `perform`."""

    def __init__(self, tickets: Tickets, seams: Seams) -> None:
        self._tickets, self.find, self.attach = tickets, tickets.find, tickets.attach
        self._seams = seams

    def open(self, key: str, matter: Matter, at: datetime) -> Ticket:
        self._seams.passing("before the effect")
        ticket = self._tickets.open(key, matter, at)
        self._seams.observer.learn(ticket)
        self._seams.passing("after the effect")
        return ticket


class WatchedStore:
    def __init__(self, store: Store, seams: Seams) -> None:
        self._store = store
        self._seams = seams
        self.load, self.answered, self.transcript = store.load, store.answered, store.transcript
        self.pending, self.delete = store.pending, store.delete
        self.needing_a_person, self.unread, self.latest = store.needing_a_person, store.unread, store.latest

    def save(self, record: Record, exchange: Exchange | None = None, trail: Sequence[Entry] = ()) -> bool:
        self._seams.passing("before a save")
        if not self._store.save(record, exchange, trail):
            return False
        self._seams.observer.saved(record, exchange)
        self._seams.passing("after a save")
        return True
