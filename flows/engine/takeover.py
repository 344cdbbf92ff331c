"""Staff in a conversation: joining it, writing in it and handing it back.

Each action is one compare-and-swap of the session, which also writes its line of the transcript and its
entry in the trail. A customer's turn that races with it either commits first, or loses its swap, reloads the
session and finds the person there.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Literal

from attrs import evolve, frozen

from frontdesk.flows.engine import outbox
from frontdesk.flows.engine.commands import Aside, Decline
from frontdesk.flows.engine.driver import call, run_async, run_sync
from frontdesk.flows.engine.message import Message, check_name
from frontdesk.flows.engine.parts import Say, Text
from frontdesk.flows.engine.records import load_unasked, render, save
from frontdesk.flows.engine.reply import Reply, Trace
from frontdesk.flows.engine.session import Person, Unread, decode
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.turn import MOST_SWAPS
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.codec import loads, to_json
from frontdesk.ports.errors import MessageError, StoreError
from frontdesk.ports.store import Entry, Record

LONGEST_PAGE = 200
_LEFT = "staff left"  # in place of a message's id, so that it is recorded once
StaffEvent = Literal["joined", "written", "handed_back", "news", "left"]


@frozen
class Attention:
    """A conversation that a person has, or whose customer waits for one."""

    flow: str
    session: str  # over HTTP this is the customer's credential, so show it to staff only
    since: datetime  # when the customer asked for a person, or else when one joined
    last_message: datetime  # the customer's
    by: str | None  # who has it, or None while the customer waits
    ticket: str | None  # that the customer's request opened


@frozen
class StaffTurn:
    """One thing that staff did, as the customer is shown it."""

    version: int
    at: datetime
    event: StaffEvent
    reply: Reply


@frozen
class Updates:
    version: int  # pass it as `after` the next time
    person: str | None  # the name of whoever has the conversation
    waiting: bool  # the customer has asked for a person, and nobody has joined yet
    turns: tuple[StaffTurn, ...]


class Takeover:
    """`desk.takeover`. Each method has an async twin, whose name begins with `a`.

    `by` names the member of staff in the trail. A refusal is a `MessageError` and changes nothing. Its code
    is `unknown_session`, `taken`, `not_joined`, `effect_pending`, `bad_name`, `bad_message` or
    `message_too_long`.

    In `desk.transcript(session)`, what staff did has an empty `said`, and `reply.trace.reader == "staff"`.
    Its `reply.trace.commands[0]` is `{"name": event, "arguments": {"by": by}}`, where the event is "joined",
    "written" or "handed_back". Two are by nobody: "news" of an outcome, and "left". A customer's message to a
    person has an empty `reply.text`. No model reads it, so only the secrets that the rules recognise are
    masked.
    """

    def __init__(self, setup: Setup, now: Callable[[], datetime]) -> None:
        self._setup, self._now = setup, now

    def join(self, session: str, *, by: str, name: str | None = None) -> None:
        """Release any held quote, and silence the desk. The customer sees `name`, and never `by`.

        Joining twice does nothing. It is refused while someone else has the conversation, and while a
        payment's outcome is unknown.
        """
        run_sync(self._join(session, by, name))

    async def ajoin(self, session: str, *, by: str, name: str | None = None) -> None:
        """The async form of `join`."""
        await run_async(self._join(session, by, name))

    def write(self, session: str, text: str, *, by: str, message_id: str | None = None) -> None:
        """Write to the customer, as the person who has joined. A `message_id` is written only once."""
        run_sync(self._write(session, text, by, message_id))

    async def awrite(self, session: str, text: str, *, by: str, message_id: str | None = None) -> None:
        """The async form of `write`."""
        await run_async(self._write(session, text, by, message_id))

    def hand_back(self, session: str, *, by: str) -> None:
        """Let the desk answer again. Any member of staff may, so that an absent colleague blocks nobody.

        If nobody has the conversation, this does nothing. It closes no ticket.
        """
        run_sync(self._hand_back(session, by))

    async def ahand_back(self, session: str, *, by: str) -> None:
        """The async form of `hand_back`."""
        await run_async(self._hand_back(session, by))

    def status(self, session: str) -> Attention | None:
        """None where nobody has the conversation and its customer is not waiting."""
        return run_sync(self._status(session))

    async def astatus(self, session: str) -> Attention | None:
        """The async form of `status`."""
        return await run_async(self._status(session))

    def queue(self, *, after: tuple[datetime, str] | None = None, limit: int = 50) -> Sequence[Attention]:
        """The conversations that a person has or whose customer waits, oldest first, up to 200 at a time.

        For the next page, `after` is the last one's `(since, session)`. A short page is the last. A customer
        stops waiting when their ticket is closed.
        """
        return run_sync(self._queue(after, limit))

    async def aqueue(
        self, *, after: tuple[datetime, str] | None = None, limit: int = 50
    ) -> Sequence[Attention]:
        """The async form of `queue`."""
        return await run_async(self._queue(after, limit))

    def updates(self, session: str, after: int = 0) -> Updates:
        """The customer's side: what staff have done since version `after`, and news of the case's outcomes.

        With nothing new, it is one read. It records that the customer has seen everything up to `after`,
        so staff must not call it.
        """
        return run_sync(self._updates(session, after))

    async def aupdates(self, session: str, after: int = 0) -> Updates:
        """The async form of `updates`."""
        return await run_async(self._updates(session, after))

    def leave(self, session: str) -> None:
        """The customer's side: they have begun a new chat. Whoever has this one, or would join, is told."""
        run_sync(self._leave(session))

    async def aleave(self, session: str) -> None:
        """The async form of `leave`."""
        await run_async(self._leave(session))

    async def _join(self, session: str, by: str, name: str | None) -> None:
        check_name("member of staff", by)
        if name is not None:
            check_name("name", name)

        async def attempt(turn: TurnState) -> bool:
            if (pending := turn.loaded.pending) is not None:
                if (await outbox.drain(self._setup, turn, pending, told=False)).pending:
                    message = "The outcome of the customer's last request is not known yet. Join in a moment."
                    raise MessageError("effect_pending", message)
                return False
            person = turn.person or Person(turn.errand.now)
            if person.by is not None:
                _check_holder(person, by)
                return True
            await _release(turn)
            shown = name or turn.wording(Say("takeover.someone"))
            turn.person = evolve(person, by=by, name=shown)
            turn.says, turn.asks = [Say("takeover.joined", name=shown)], False
            return await self._record(turn, "joined", by)

        await self._change(session, attempt)

    async def _write(self, session: str, text: str, by: str, message_id: str | None) -> None:
        setup = self._setup
        if not isinstance(text, str) or not text.strip():
            raise MessageError("bad_message", "A message to the customer needs some text.")
        Message(session, text, self._now(), message_id)  # held to a customer's limits
        key = message_id and f"staff:{message_id}"

        async def attempt(turn: TurnState) -> bool:
            earlier = await call(setup.store.answered, setup.flow.name, session, key) if key else None
            if earlier is not None:
                return True
            _check_holder(turn.person, by)
            version = turn.record.version + 1
            turn.unread = evolve(turn.unread or Unread(turn.errand.now, version, version), last=version)
            turn.says, turn.asks = [Text(text.strip())], False
            return await self._record(turn, "written", by, key)

        await self._change(session, attempt)

    async def _hand_back(self, session: str, by: str) -> None:
        check_name("member of staff", by)

        async def attempt(turn: TurnState) -> bool:
            if turn.person is None or turn.person.by is None:
                return True
            turn.says, turn.person = [Say("takeover.left", name=turn.person.name)], None
            turn.renew_offer()  # a yes that was typed to the person must not reach the desk
            if await (await self._load(session)).catch_up():
                turn.asks = False  # the customer has gone, and the next message is told what has ended
            return await self._record(turn, "handed_back", by)

        await self._change(session, attempt)

    async def _leave(self, session: str) -> None:
        async def attempt(turn: TurnState) -> bool:
            told = await call(self._setup.store.answered, turn.flow.name, session, _LEFT)
            if told or turn.person is None or turn.loaded.pending is not None:
                return True
            turn.asks = False
            return await self._record(turn, "left", None, _LEFT)

        await self._change(session, attempt)

    async def _record(
        self, turn: TurnState, event: StaffEvent, by: str | None, key: str | None = None
    ) -> bool:
        record, trace = turn.record, Trace("staff", ({"name": event, "arguments": {"by": by}},))
        reply = await render(self._setup, turn, trace, tells=False)
        detail = to_json({"version": record.version + 1, "by": by})
        entry = Entry(
            f"{record.incarnation}:{record.version + 1}:staff",
            *(turn.errand.now, f"conversation.{event}", record.incarnation),
            *(detail, record.flow, record.session),
        )
        session = evolve(turn.session(), news=turn.loaded.news)
        return await save(self._setup, turn, session, (key, "", reply), [entry], touch=False)

    async def _change(self, session: str, attempt: Callable[[TurnState], Awaitable[bool]]) -> None:
        for _ in range(MOST_SWAPS):
            if await attempt(await self._load(session)):
                return
        raise StoreError("session_busy", "Too many messages are racing in this session. Try again.")

    async def _load(self, session: str) -> TurnState:
        check_name("session", session)
        setup = self._setup
        turn = await load_unasked(setup, session, self._now())
        if not turn.record.version:
            raise MessageError("unknown_session", f"There is no such {setup.flow.name} session.")
        return turn

    async def _status(self, session: str) -> Attention | None:
        return await self._attention((await self._load(session)).record)

    async def _queue(self, after: tuple[datetime, str] | None, limit: int) -> Sequence[Attention]:
        store, limit = self._setup.store, min(limit, LONGEST_PAGE)
        found: list[Attention] = []
        while (wanted := limit - len(found)) > 0:
            records = await call(store.needing_a_person, self._setup.flow.name, after, wanted)
            found += [one for record in records if (one := await self._attention(record))]
            if len(records) < wanted:
                break
            after = (records[-1].person_since or records[-1].at, records[-1].session)
        return found

    async def _attention(self, record: Record) -> Attention | None:
        """Closing a ticket touches no session, so its customer is taken off the queue here."""
        flow = self._setup.flow
        if (person := decode(record.data, flow).person) is None:
            return None
        if person.by is None and person.ticket and flow.tickets:
            ticket = await call(flow.tickets.find, person.ticket)
            if ticket is not None and ticket.status == "closed":
                turn = await self._load(record.session)
                if turn.person == person and turn.loaded.pending is None:
                    await save(self._setup, turn, evolve(turn.loaded, person=None), touch=False)
                return None
        return Attention(record.flow, record.session, person.since, record.at, person.by, person.ticket)

    async def _updates(self, session: str, after: int) -> Updates:
        turn = await self._load(session)
        if turn.untold and turn.loaded.pending is None:
            await self._tell(turn)
        version, person = turn.record.version, turn.person
        if turn.unread is not None and turn.unread.last <= after and turn.loaded.pending is None:
            # If this loses its swap, the next call records it.
            await save(self._setup, turn, evolve(turn.loaded, unread=None), touch=False)
        turns = await staff_turns(self._setup, session, after, version) if after < version else ()
        return Updates(version, person.name if person else None, bool(person and not person.by), turns)

    async def _tell(self, turn: TurnState) -> None:
        """A turn that only gives news, so an open question or a held quote stays as it is."""
        turn.asks, turn.untold = False, () if turn.has_expired else turn.untold
        reply = await render(
            self._setup, turn, Trace("staff", ({"name": "news", "arguments": {"by": None}},))
        )
        session = evolve(turn.loaded, outcomes=turn.outcomes, untold=())
        await save(self._setup, turn, session, (None, "", reply) if reply.text else None, touch=False)


async def staff_turns(setup: Setup, session: str, after: int, until: int) -> tuple[StaffTurn, ...]:
    transcript = await call(setup.store.transcript, setup.flow.name, session)
    replies = [(past, loads(past.reply, Reply)) for past in transcript if after < past.version <= until]
    return tuple(
        StaffTurn(past.version, past.at, reply.trace.commands[0]["name"], reply)
        for past, reply in replies
        if reply.trace.reader == "staff"
    )


def _check_holder(person: Person | None, by: str) -> None:
    if person is None or person.by is None:
        raise MessageError("not_joined", "Join the conversation before writing in it.")
    if person.by != by:
        raise MessageError("taken", f"{person.by} has this conversation. It must be handed back first.")


async def _release(turn: TurnState) -> None:
    """Drop what is under way, as "never mind" and then "no" would. What stays on offer gets a new token."""
    flow, offer = turn.flow, turn.flow.offer(turn.state)
    await turn.apply_unasked(Aside("never_mind"))
    if offer is not None and flow.offer(turn.state) == offer:
        await turn.apply_unasked(Decline())
    turn.renew_offer()
