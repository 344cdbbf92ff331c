"""A flow, running: the calls that a host makes."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from time import perf_counter

from attrs import frozen

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call, run_async, run_sync
from frontdesk.flows.engine.gateway import warm
from frontdesk.flows.engine.message import Message, check_name
from frontdesk.flows.engine.records import load_unasked, render
from frontdesk.flows.engine.recovery import Recovery, recover
from frontdesk.flows.engine.reply import Outcome, Reply, Trace, Usage
from frontdesk.flows.engine.session import Session, encode
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.takeover import Takeover
from frontdesk.flows.engine.turn import Turn
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import loads
from frontdesk.ports.errors import MessageError
from frontdesk.ports.store import Record

log = logging.getLogger("frontdesk")


@frozen
class TurnEvent:
    """What `on_turn` is given. It holds no words or secrets, but over HTTP `session` is a credential."""

    flow: str
    session: str
    step: str
    reader: str
    commands: tuple[str, ...]
    outcomes: tuple[Outcome, ...]
    usage: Usage
    faults: tuple[str, ...]
    seconds: float


@frozen
class PastTurn:
    """One message of a transcript, with the reply that it got."""

    at: datetime
    said: str  # with its secrets masked
    reply: Reply
    version: int = 0  # of the session, once this turn was saved


class Engine:
    def __init__(self, setup: Setup, clock: Clock, on_turn: Callable[[TurnEvent], None] | None) -> None:
        self.flow = setup.flow
        self.store = setup.store
        self.settings = setup.settings
        self.clock = clock
        self._setup = setup
        self._on_turn = on_turn
        self.takeover = Takeover(setup, self._now)

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of those that a session may be in. The first is the desk's own, and the default."""
        return self._setup.languages

    def wording_in(self, language: str | None) -> Wording:
        """The desk's sentences in one of its `languages`."""
        self._setup.check_language(language)
        return self._setup.wording_in(language)

    def start(self, session: str, *, language: str | None = None) -> bool:
        """Make a session exist before its first message. False if it does already. `send` needs no start."""
        return run_sync(self._start(session, language))

    async def astart(self, session: str, *, language: str | None = None) -> bool:
        """The async form of `start`."""
        return await run_async(self._start(session, language))

    def send(
        self,
        session: str,
        text: str | Command,
        message_id: str | None = None,
        reply_to: str | None = None,
        *,
        client: str | None = None,
        language: str | None = None,
    ) -> Reply:
        """Answer a customer's words, or the command of a button that they pressed.

        A `message_id` that has been answered gets the same reply, and does nothing. `reply_to` is the
        `Reply.offer` that the customer was looking at: a yes cannot accept any other. `client` names the
        sender, such as by IP address, so that its wrong guesses are counted across its sessions.
        `language` is one of the desk's `languages`, and the session remembers it.
        """
        message = Message(session, text, self._now(), message_id, reply_to, client=client, language=language)
        return run_sync(self._turn(message))

    async def asend(
        self,
        session: str,
        text: str | Command,
        message_id: str | None = None,
        reply_to: str | None = None,
        *,
        client: str | None = None,
        language: str | None = None,
    ) -> Reply:
        """The async form of `send`."""
        message = Message(session, text, self._now(), message_id, reply_to, client=client, language=language)
        return await run_async(self._turn(message))

    def instruct(self, session: str, command: Command, message_id: str | None = None) -> Reply:
        """Apply a command on the host's own authority, such as `SignedIn`. Never pass on a customer's."""
        return run_sync(self._turn(Message(session, command, self._now(), message_id, from_host=True)))

    async def ainstruct(self, session: str, command: Command, message_id: str | None = None) -> Reply:
        """The async form of `instruct`."""
        return await run_async(self._turn(Message(session, command, self._now(), message_id, from_host=True)))

    def command(self, name: str, arguments: object) -> Command:
        """The command of a `Button`, from its data. Only those that some step admits can be made."""
        return self.flow.command(name, arguments)

    def warm_up(self) -> None:
        """Load the providers' libraries now, so that the first customer does not wait for them."""
        for provider in (*self._setup.models.values(), self._setup.decisions):
            run_sync(warm(provider))

    def recover(self, older_than: timedelta = timedelta(0)) -> Recovery:
        """Settle the effects that a crash or a silent port left pending. Safe to run at any time."""
        return run_sync(recover(self._setup, self._now(), older_than))

    async def arecover(self, older_than: timedelta = timedelta(0)) -> Recovery:
        """The async form of `recover`."""
        return await run_async(recover(self._setup, self._now(), older_than))

    def transcript(self, session: str) -> Sequence[PastTurn]:
        """The session's stored turns, oldest first, with their secrets masked."""
        return run_sync(self._transcript(session))

    async def atranscript(self, session: str) -> Sequence[PastTurn]:
        """The async form of `transcript`."""
        return await run_async(self._transcript(session))

    def exists(self, session: str) -> bool:
        """Whether the session is stored."""
        return run_sync(self._exists(session))

    async def aexists(self, session: str) -> bool:
        """The async form of `exists`."""
        return await run_async(self._exists(session))

    def erase(self, session: str) -> bool:
        """Remove a session's state and words. What it committed stays. False if there was no such session."""
        return run_sync(self._erase(session))

    async def aerase(self, session: str) -> bool:
        """The async form of `erase`."""
        return await run_async(self._erase(session))

    def _now(self) -> datetime:
        """In UTC, where ten minutes are ten minutes whatever a zone's clocks do."""
        now = self.clock.now()
        if now.utcoffset() is None or not 1970 < now.year < 9000:
            raise MessageError(
                "bad_time", "A message's time needs a time zone, and a year from 1971 to 8999."
            )
        return now.astimezone(UTC)

    async def _start(self, session: str, language: str | None) -> bool:
        check_name("session", session)
        flow, setup = self.flow, self._setup
        setup.check_language(language)
        data = encode(Session(flow.start, language=language), flow)
        record = Record(flow.name, session, setup.ids.token(), 1, data, self._now())
        return await call(setup.store.save, record)

    async def _turn(self, message: Message) -> Reply:
        started = perf_counter()
        self._setup.check_language(message.language)
        reply = await Turn(self._setup, message).run()
        if self._on_turn is not None:
            self._report(self._on_turn, reply, perf_counter() - started)
        return reply

    def _report(self, hook: Callable[[TurnEvent], None], reply: Reply, seconds: float) -> None:
        trace = reply.trace
        commands = tuple(command["name"] for command in trace.commands)
        facts = (reply.step, trace.reader, commands, reply.outcomes, reply.usage, trace.faults, seconds)
        try:
            hook(TurnEvent(self.flow.name, reply.session, *facts))
        except Exception:  # the turn is committed, and its reply must not be lost
            log.exception("The on_turn hook failed.")

    async def _transcript(self, session: str) -> Sequence[PastTurn]:
        check_name("session", session)
        transcript = await call(self.store.transcript, self.flow.name, session)
        return [PastTurn(past.at, past.text, loads(past.reply, Reply), past.version) for past in transcript]

    async def _exists(self, session: str) -> bool:
        check_name("session", session)
        return await call(self.store.load, self.flow.name, session) is not None

    async def _erase(self, session: str) -> bool:
        check_name("session", session)
        erased = await call(self.store.delete, self.flow.name, session)
        if not erased and await self._exists(session):
            raise MessageError(
                "effect_pending", "The session has an effect pending. Run `recover`, then erase it."
            )
        return erased


class Relay:
    """One session of a desk, for an adapter that stands between it and another program's model.

    Its coroutines are run by `run_sync` or `run_async`.
    """

    def __init__(self, engine: Engine, session: str) -> None:
        check_name("session", session)
        self._engine, self._setup, self._session = engine, engine._setup, session

    async def look(self) -> TurnState:
        """The session as a message would find it now. Nothing that is done to it is saved."""
        setup, now = self._setup, self._engine._now()
        turn = await load_unasked(setup, self._session, now)
        await turn.catch_up()
        return turn

    async def show(self, turn: TurnState) -> Reply:
        return await render(self._setup, turn, Trace(), tells=False)

    async def suggest(self, command: Command, first: Command | None = None) -> Reply:
        """A model's command, which reaches no further than a quote. `first` is applied in the same turn."""
        message = Message(self._session, command, self._engine._now(), from_tool=True, first=first)
        return await self._engine._turn(message)

    async def instruct(self, command: Command, message_id: str) -> Reply:
        message = Message(self._session, command, self._engine._now(), message_id, from_host=True)
        return await self._engine._turn(message)

    async def press(self, command: Command, message_id: str | None, offer: str) -> Reply:
        """The customer's own answer to that offer."""
        message = Message(self._session, command, self._engine._now(), message_id, offer)
        return await self._engine._turn(message)
