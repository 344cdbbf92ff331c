"""Loading a session for a turn, rendering the reply, and saving both."""

from collections.abc import Sequence
from datetime import datetime

from attrs import evolve

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.guidance import HELD, guided, with_one_offer
from frontdesk.flows.engine.parts import (
    NEW_PARAGRAPH,
    Buttons,
    Private,
    Quote,
    Say,
    Says,
    Table,
    masked,
    plain,
)
from frontdesk.flows.engine.reply import Outcome, Reply, Trace
from frontdesk.flows.engine.session import Session, decode, encode
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.codec import dumps
from frontdesk.ports.store import Entry, Record, StoredTurn


async def load(setup: Setup, name: str, errand: Errand, language: str | None = None) -> TurnState:
    """A `language` takes the place of the one that the session remembers."""
    flow = setup.flow
    record = await call(setup.store.load, flow.name, name)
    session = Session(flow.start) if record is None else decode(record.data, flow)
    record = record or Record(flow.name, name, setup.ids.token(), 0, "", errand.now)
    if (language := language or session.language or setup.wording.language.code) != session.language:
        session = evolve(session, language=language)
    return TurnState(flow, record, session, errand, setup.wording_in(language))


async def load_unasked(setup: Setup, name: str, now: datetime) -> TurnState:
    """For work that no message has asked for, and that calls no model."""
    return await load(setup, name, _unasked(setup, now))


def unsaved(
    setup: Setup, state: object, outcomes: tuple[Outcome, ...], language: str | None, now: datetime
) -> TurnState:
    """A session that exists only to be put into words."""
    record, session = Record(setup.flow.name, "", "", 0, "", now), Session(state, outcomes=outcomes)
    return TurnState(setup.flow, record, session, _unasked(setup, now), setup.wording_in(language))


def _unasked(setup: Setup, now: datetime) -> Errand:
    return Errand(now, setup.ids.token, ModelGateway(setup.settings, None))


async def render(setup: Setup, turn: TurnState, trace: Trace, *, tells: bool = True) -> Reply:
    """A reply that `tells` begins with the news of the case's outcomes, unless it names them anyway."""
    flow, step = setup.flow, turn.step
    says = with_one_offer([*turn.says, *await _ending(turn)])
    parts = turn.wording.parts(says)
    if tells and turn.untold and (news := await _news(turn, plain(parts))):
        says = [*news, *says]
        parts = turn.wording.parts(says)
    sentences = [say for say in says if isinstance(say, Say)]
    turn.asked = sentences[-1].template if sentences else None
    values = [value for say in sentences for value in say.values.values()]
    values += [button.label for part in parts if isinstance(part, Buttons) for button in part.buttons]
    if any(isinstance(value, Private) for value in values):
        turn.masked = turn.wording.parts(map(masked, says))
    lists = [part.buttons for part in turn.masked or parts if isinstance(part, Buttons) and part.numbered]
    turn.buttons = lists[-1] if lists else ()
    return Reply(
        turn.record.session,
        plain(parts),
        step,
        flow.steps[step].final,
        flow.view(turn.state),
        turn.outcomes,
        turn.offer,
        parts,
        session_usage=turn.loaded.usage,
        trace=trace,
        person=turn.person.name if turn.person else None,
        committed_keys=turn.committed,
    )


async def _news(turn: TurnState, text: str) -> Says:
    scene = await turn.scene()
    untold, turn.untold = set(turn.untold) - {made for _, made in turn.committed}, ()
    moved = (made for made in turn.outcomes if made.id in untold and made.id not in text)
    each = filter(None, (turn.flow.news_of(made, scene) for made in moved))
    return [said for says in each for said in (*says, NEW_PARAGRAPH)]


async def _ending(turn: TurnState) -> Says:
    flow = turn.flow
    if not (turn.asks or turn.trouble.needs_a_person):
        return ()
    scene = await turn.scene(to_ask=True)
    if turn.abridges and turn.offer is not None and turn.offer == turn.loaded.shown:
        scene = evolve(scene, asked=HELD)
    ending = guided(flow, scene, turn.trouble, asks=turn.asks, shows_menu=turn.shows_menu)
    if any(isinstance(part, Quote | Table) for part in ending):
        turn.shown = turn.offer
    return ending


def as_stored(reply: Reply, turn: TurnState) -> Reply:
    return reply if turn.masked is None else evolve(reply, text=plain(turn.masked), parts=turn.masked)


def remember(setup: Setup, turn: TurnState, said: str, reply: Reply) -> None:
    if setup.models or setup.decisions:
        turn.history = turn.history.after(said, as_stored(reply, turn).parts, setup.flow.mask)


async def save(
    setup: Setup,
    turn: TurnState,
    session: Session,
    answered: tuple[str | None, str, Reply] | None = None,
    trail: Sequence[Entry] = (),
    *,
    touch: bool = True,
) -> bool:
    """`answered` is a message's id, its words and its reply. Only a customer's message ends idleness."""
    if session.history.turns:
        session = evolve(session, history=session.history.within(setup.settings.memory))
    record = turn.next_record(encode(session, setup.flow), session, touch=touch)
    stored = None
    if answered is not None:
        message_id, said, reply = answered
        stored = StoredTurn(record.version, message_id, turn.errand.now, said, dumps(as_stored(reply, turn)))
    if not await call(setup.store.save, record, stored, trail):
        return False
    turn.saved_as(record, session)
    return True
