"""Loading a session into a draft, rendering a draft, and saving it."""

from collections.abc import Sequence

from attrs import evolve

from frontdesk.flows.engine.codec import dumps
from frontdesk.flows.engine.draft import Draft
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Private, Say, masked, plain, worded
from frontdesk.flows.engine.reply import Reply, Trace
from frontdesk.flows.engine.session import Session, decode, encode
from frontdesk.flows.engine.setup import Setup
from frontdesk.ports.store import Entry, Exchange, Record


async def load(setup: Setup, name: str, errand: Errand) -> Draft:
    flow = setup.flow
    record = await call(setup.store.load, flow.name, name)
    if record is None:
        return Draft(
            flow, Record(flow.name, name, setup.ids.token(), 0, "", errand.now), Session(flow.start), errand
        )
    return Draft(flow, record, decode(record.data, flow), errand)


async def render(setup: Setup, draft: Draft, trace: Trace) -> Reply:
    flow, step = setup.flow, draft.step
    says = [*draft.says, *flow.ask(await draft.scene())] if draft.asks else draft.says
    parts = worded(says, setup.templates)
    sentences = [say for say in says if isinstance(say, Say)]
    draft.asked = sentences[-1].template if sentences else None
    if any(isinstance(value, Private) for say in sentences for value in say.values.values()):
        draft.masked = worded(map(masked, says), setup.templates)
    return Reply(
        draft.record.session,
        plain(parts),
        step,
        flow.steps[step].final,
        flow.view(draft.state),
        draft.outcomes,
        draft.offer,
        parts,
        session_usage=draft.loaded.usage,
        trace=trace,
    )


def as_stored(reply: Reply, draft: Draft) -> Reply:
    return reply if draft.masked is None else evolve(reply, text=plain(draft.masked), parts=draft.masked)


async def save(
    setup: Setup,
    draft: Draft,
    session: Session,
    answered: tuple[str | None, str, Reply] | None = None,
    trail: Sequence[Entry] = (),
    *,
    touch: bool = True,
) -> bool:
    """`answered` is a message's id, its words and its reply. Only a customer's message ends idleness."""
    record = draft.next_record(encode(session, setup.flow), pending=session.pending is not None, touch=touch)
    exchange = None
    if answered is not None:
        message_id, said, reply = answered
        exchange = Exchange(
            record.version, message_id, draft.errand.now, said, dumps(as_stored(reply, draft))
        )
    if not await call(setup.store.save, record, exchange, trail):
        return False
    draft.saved_as(record, session)
    return True
