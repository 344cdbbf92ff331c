"""A conversation stopped at a step, on which any number of readings can be tried."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime

from attrs import evolve, frozen

from frontdesk.adapters.database import Database
from frontdesk.adapters.evaluation.preludes import PRELUDES, REGULAR, orders_of_a_regular, tariff_for
from frontdesk.adapters.evaluation.rows import Call, Row
from frontdesk.adapters.files.problems import Unreadable, cut, hint, shown
from frontdesk.adapters.process.fakes import ManualClock, SeededIdentifiers
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.session import Session, decode
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.setup import wording_for
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.support import CustomerSignedIn
from frontdesk.ports.clock import Clock
from frontdesk.ports.lockouts import LockRule
from frontdesk.ports.store import Record

OpenDesk = Callable[[str, Database, Clock, Tariff | None], Desk]
"""Makes a desk with no model for a flow's name. The tariff is for a hotel that was given none."""

_SESSION = "eval"


class _Forgiving:
    """Rows share a stage, and one row's wrong secret must not lock the order for the next."""

    def key(self) -> bytes:
        return bytes(32)

    def attempt(self, key: str, subject: str, matched: bool, rule: LockRule, at: datetime) -> bool:
        return True


@frozen
class Stage:
    desk: Desk
    record: Record
    session: Session
    now: datetime

    def draft(self, message: str) -> TurnState:
        """A turn that is never saved."""
        flow = self.desk.flow
        errand = Errand(self.now, lambda: _SESSION, ModelGateway(Settings(), None))
        draft = TurnState(flow, self.record, self.session, errand, wording_for(flow, ENGLISH, {}))
        draft.said = flow.mask(message)
        errand.said = (draft.said,)
        return draft


def reach(row: Row, open_desk: OpenDesk, databases: ExitStack) -> Stage:
    """Play what comes before a row, in an empty database that lasts until `databases` is closed."""
    clock = ManualClock(row.at)
    database = databases.enter_context(Database(ids=SeededIdentifiers(), clock=clock))
    database.lockouts = _Forgiving()  # type: ignore[assignment]
    is_choosing = (row.flow, row.step, row.before) == ("support", "orders", None)
    if is_choosing:
        database.orders.load(orders_of_a_regular(row.at.date()))
    desk = open_desk(row.flow, database, clock, tariff_for(row.flow, row.step))
    flow = desk.flow
    if row.step not in flow.steps:
        raise Unreadable(f"The {flow.name} flow has no step {shown(row.step)}.{hint(row.step, flow.steps)}")
    desk.start(_SESSION)
    said = desk.instruct(_SESSION, CustomerSignedIn(REGULAR)).text if is_choosing else ""
    for turn in PRELUDES.get((row.flow, row.step), ()) if row.before is None else row.before:
        body = turn.command(desk) if isinstance(turn, Call) else turn
        said = desk.send(_SESSION, body).text
    record = database.store.load(flow.name, _SESSION)
    assert record is not None
    session = decode(record.data, flow)
    if (step := flow.step(session.state)) != row.step:
        way = "With no `before`, the row" if row.before is None else "After `before`, the row"
        last = f" The desk last said: {cut(' '.join(said.split()))}" if said else ""
        raise Unreadable(f"{way} is at step {step!r}, not {row.step!r}.{last}")
    for past in desk.transcript(_SESSION)[-1:]:  # a desk with no model does not keep its question
        session = evolve(session, history=History().after(past.said, past.reply.parts, flow.mask))
    return Stage(desk, record, session, clock.now())
