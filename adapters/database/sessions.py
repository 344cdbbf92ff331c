"""Looking after stored conversations: listing, erasing and pruning. The trail and the money records stay."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from attrs import frozen

from frontdesk.adapters.database.sql import Backend, Row, Table, micros, moment
from frontdesk.adapters.database.store import SqlStore, erase, refuse_pending
from frontdesk.adapters.database.trail import entries
from frontdesk.domain.errors import require
from frontdesk.ports.clock import Clock
from frontdesk.ports.store import Entry, Record, StoredTurn

KEEP_WORDS = timedelta(days=30)
KEEP_IDLE = timedelta(days=90)
_KEEP_MAIL_KEYS = timedelta(days=30)  # longer than an effect can stay pending
_KEEP_LOCKOUTS = timedelta(days=1)  # after they end, so that a message sent again still finds its answer
_BATCH = 500  # rows in one transaction, so that turns go on between them


@frozen
class Summary:
    flow: str
    session: str
    version: int
    at: datetime
    pending: bool


@frozen
class History:
    record: Record | None  # None once it has been erased
    transcript: Sequence[StoredTurn]
    trail: Sequence[Entry]


@frozen
class Pruned:
    exchanges: int
    sessions: int
    lockouts: int


class Sessions(Table):
    def __init__(self, backend: Backend, clock: Clock) -> None:
        super().__init__(backend)
        self._clock = clock
        self._store = SqlStore(backend)

    def list(self, flow: str | None = None, *, pending: bool = False, limit: int = 100) -> Sequence[Summary]:
        """The most recently used first."""
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT flow, session, version, at, pending FROM desk_sessions"
                " WHERE flow = COALESCE(?, flow) AND pending >= ? ORDER BY at DESC, flow, session LIMIT ?",
                *(flow, int(pending), max(limit, 0)),
            )
        return [
            Summary(flow, name, version, moment(at), bool(waits)) for flow, name, version, at, waits in rows
        ]

    def show(self, flow: str, session: str) -> History:
        with self._backend.read() as sql:
            trail = entries(sql, "flow = ? AND session = ?", flow, session)
        record = self._store.load(flow, session)
        require(record or trail, "unknown_session", f"There is no {flow} session {session!r}.")
        return History(record, self._store.transcript(flow, session), trail)

    def delete(self, flow: str, session: str) -> bool:
        """False if there was none. One with a pending effect is refused, as its outcome would be lost."""
        erased = self._store.delete(flow, session)
        if not erased:
            with self._backend.read() as sql:
                refuse_pending(sql, flow, session)
        return erased

    def prune(
        self, now: datetime | None = None, *, words: timedelta = KEEP_WORDS, idle: timedelta = KEEP_IDLE
    ) -> Pruned:
        """Erase messages older than `words`, and whole sessions unused for `idle`. Pending ones stay."""
        require(min(words, idle) >= timedelta(0), "negative_age", "An age cannot be negative.")
        now = now or self._clock.now()
        exchanges = self._prune_words(_before(now, words))
        sessions = self._prune_sessions(_before(now, idle))
        with self._backend.write("prune") as sql:
            sql.run("DELETE FROM desk_attempts WHERE ends < ?", _before(now, _KEEP_LOCKOUTS))
            sql.run("DELETE FROM desk_mail WHERE due IS NULL AND at < ?", _before(now, _KEEP_MAIL_KEYS))
            sql.run("DELETE FROM desk_ticket_notes WHERE at < ?", _before(now, words))
            lockouts = sql.run("DELETE FROM desk_lockouts WHERE ends < ?", _before(now, _KEEP_LOCKOUTS))
        if exchanges or sessions:
            self._backend.scrub()
        return Pruned(exchanges, sessions, lockouts)

    def _prune_words(self, before: int) -> int:
        old = (
            "at < ? AND NOT EXISTS (SELECT 1 FROM desk_sessions s WHERE s.pending = 1"
            " AND s.flow = desk_exchanges.flow AND s.session = desk_exchanges.session)"
        )
        erased = 0
        for batch in self._batches(f"SELECT seq FROM desk_exchanges WHERE {old} ORDER BY seq", before):
            with self._backend.write("prune") as sql:
                erased += sql.run(
                    f"DELETE FROM desk_exchanges WHERE seq BETWEEN ? AND ? AND {old}",
                    *(batch[0][0], batch[-1][0], before),
                )
        return erased

    def _prune_sessions(self, before: int) -> int:
        idle = "pending = 0 AND at < ?"  # asked again as each is erased, since its customer may be back
        erased = 0
        for batch in self._batches(f"SELECT flow, session FROM desk_sessions WHERE {idle}", before):
            with self._backend.write("prune") as sql:
                erased += sum(erase(sql, flow, session, idle, before) for flow, session in batch)
        return erased

    def _batches(self, statement: str, before: int) -> Iterator[Sequence[Row]]:
        with self._backend.read() as sql:
            rows = sql.rows(statement, before)
        return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def _before(now: datetime, age: timedelta) -> int:
    return max(micros(now) - age // timedelta(microseconds=1), -(2**62))
