"""The contestants, each built from the same catalog, bookings, clock, identifiers and model.

Each imports only what it needs, when it is opened, since start-up is one of the things measured.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from attrs import field, frozen

from frontdesk import Database, Reply, Settings
from frontdesk.adapters.process.fakes import ManualClock, SeededIdentifiers
from frontdesk.flows.engine.flow import Flow
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.model import Model

if TYPE_CHECKING:
    from benchmarks.twin.work import Work

OURS = "frontdesk"
SHARED = "the shared work alone"
TUNED, DELTA, SYNC, DEFAULT = TWINS = (
    "LangGraph, tuned",
    "LangGraph, DeltaChannel",
    "LangGraph, sync",
    "LangGraph, default",
)
_PRAGMAS = ("journal_mode", "synchronous", "secure_delete", "wal_autocheckpoint", "cache_size", "mmap_size")


class Side(Protocol):
    @property
    def flow(self) -> Flow[Any, Any]: ...

    def send(
        self, session: str, text: str, message_id: str | None = None, reply_to: str | None = None
    ) -> Reply: ...


@frozen
class World:
    """With a `path`, sessions and bookings are in that SQLite file. With a `model`, it reads everything."""

    path: Path | None = None
    model: Model | None = None
    rules_first: bool = False
    clock: Clock = field(factory=ManualClock)
    ids: Identifiers = field(factory=SeededIdentifiers)

    def open(self, name: str) -> Side:
        settings = Settings(rules_first=self.rules_first)
        if name == OURS:
            from frontdesk import hotel_desk

            return hotel_desk(
                db=self.path, model=self.model, clock=self.clock, ids=self.ids, settings=settings
            )
        database = Database(self.path, ids=self.ids, clock=self.clock)
        work = self._work(database, settings)
        if name == SHARED:
            return _Unorchestrated(work, self.clock)
        from benchmarks.twin.graph import VARIANTS, Twin, saver_for

        variant = VARIANTS[name.removeprefix("LangGraph, ")]
        return Twin(work, variant, saver_for(self.path, pragmas(database) if self.path else {}), self.clock)

    def _work(self, database: Database, settings: Settings) -> "Work":
        from benchmarks.twin.work import Work
        from frontdesk.adapters.files import load_hotels, load_tariff, sample
        from frontdesk.flows.hotel import HotelFlow

        tariff = load_tariff(sample("tariff.toml"))
        hotels = load_hotels(sample("hotels.csv"), tariff)
        flow = HotelFlow(hotels, tariff, database.bookings, tickets=database.tickets)
        return Work(flow, self.ids, self.model, settings)


def pragmas(database: Database) -> dict[str, object]:
    """Read from frontdesk's live connection, so that the other side's cannot drift from them."""
    with database.transaction() as sql:
        return {name: sql.value(f"PRAGMA {name}") for name in _PRAGMAS}


class _Unorchestrated:
    """The twin's nodes called directly, with the state left in a dict. No orchestration can be faster."""

    def __init__(self, work: "Work", clock: Clock) -> None:
        from benchmarks.twin.work import Case, Said

        self.flow = work.flow
        self._work, self._clock, self._said, self._start = work, clock, Said, Case()
        self._cases: dict[str, Case] = {}

    def send(
        self, session: str, text: str, message_id: str | None = None, reply_to: str | None = None
    ) -> Reply:
        said = self._said(session, text, self._clock.now(), reply_to)
        case, reply = self._work.respond(self._cases.get(session, self._start), said)
        if reply is None:
            assert case.intent is not None
            case, reply = self._work.act(case, case.intent)
        self._cases[session] = case
        return reply
