"""The `Store` port."""

from collections.abc import Sequence
from datetime import datetime
from threading import Lock
from time import monotonic

from frontdesk.adapters.database.sql import Backend, Row, Sql, Table, micros, moment
from frontdesk.adapters.database.trail import append
from frontdesk.ports.errors import MessageError, StoreError
from frontdesk.ports.store import Entry, Record, StoredTurn

_RECORDS = (
    "SELECT flow, session, incarnation, version, data, at, pending, person_since, unread_since"
    " FROM desk_sessions WHERE flow = ?"
)
_EXCHANGES = "SELECT version, message_id, at, text, reply FROM desk_exchanges WHERE flow = ? AND session = ?"
_NEW_EXCHANGE = (
    "INSERT INTO desk_exchanges (flow, session, version, message_id, at, text, reply)"
    " VALUES (?, ?, ?, ?, ?, ?, ?)"
)
PROBE_SECONDS = 2
_PROBE = [("", "", 0, None, 0, "", " " * 1500)] * 64  # more than a turn writes, under a name that no flow has


class SqlStore(Table):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._probing, self._next_probe = Lock(), 0.0
        self._fault: StoreError | None = None

    def probe(self) -> None:
        """Raises `StoreError` unless a turn could be saved. A small write may still fit on a full disk.

        However often it is called, it writes once in `PROBE_SECONDS` at most, and leaves no row.
        """
        if self._probing.acquire(blocking=False):
            try:
                if monotonic() >= self._next_probe:
                    self._fault, self._next_probe = self._write_in_vain(), monotonic() + PROBE_SECONDS
            finally:
                self._probing.release()
        if fault := self._fault:
            raise StoreError(fault.code, fault.message)

    def _write_in_vain(self) -> StoreError | None:
        try:
            with self._backend.write() as sql:
                sql.run_each(_NEW_EXCHANGE, _PROBE)
                sql.run("DELETE FROM desk_exchanges WHERE flow = '' AND session = ''")
        except StoreError as error:
            return error
        return None

    def load(self, flow: str, session: str) -> Record | None:
        with self._backend.read() as sql:
            row = sql.row(f"{_RECORDS} AND session = ?", flow, session)
        return None if row is None else _record(row)

    def save(self, record: Record, turn: StoredTurn | None = None, trail: Sequence[Entry] = ()) -> bool:
        with self._backend.write() as sql:
            if not _swap(sql, record):
                return False
            if turn is not None:
                sql.run(
                    _NEW_EXCHANGE,
                    *(record.flow, record.session, turn.version, turn.message_id),
                    *(micros(turn.at), turn.text, turn.reply),
                )
            for entry in trail:
                append(sql, entry)
        return True

    def answered(self, flow: str, session: str, message_id: str) -> StoredTurn | None:
        with self._backend.read() as sql:
            row = sql.row(f"{_EXCHANGES} AND message_id = ? ORDER BY seq DESC", flow, session, message_id)
        return None if row is None else _shown(row)

    def transcript(self, flow: str, session: str) -> Sequence[StoredTurn]:
        with self._backend.read() as sql:
            return [_shown(row) for row in sql.rows(f"{_EXCHANGES} ORDER BY seq", flow, session)]

    def latest(self, flow: str, session: str) -> tuple[int, StoredTurn | None]:
        """The length of the transcript, and its last turn."""
        with self._backend.read() as sql:
            row = sql.row(
                "SELECT turns, version, message_id, at, text, reply FROM desk_exchanges JOIN"
                " (SELECT COUNT(*) AS turns, MAX(seq) AS newest FROM desk_exchanges"
                " WHERE flow = ? AND session = ?) AS counted ON seq = newest",
                flow,
                session,
            )
        return (0, None) if row is None else (row[0], _shown(row[1:]))

    def pending(self, flow: str) -> Sequence[str]:
        with self._backend.read() as sql:
            rows = sql.rows("SELECT session FROM desk_sessions WHERE flow = ? AND pending = 1", flow)
        return sorted(session for (session,) in rows)

    def needing_a_person(self, flow: str, after: tuple[datetime, str] | None, limit: int) -> Sequence[Record]:
        since, session = (micros(after[0]), after[1]) if after else (0, "")
        with self._backend.read() as sql:
            rows = sql.rows(
                f"{_RECORDS} AND person_since IS NOT NULL AND (person_since, session) > (?, ?)"
                " ORDER BY person_since, session LIMIT ?",
                *(flow, since, session, limit),
            )
        return [_record(row) for row in rows]

    def unread(self, flow: str, before: datetime) -> Sequence[str]:
        with self._backend.read() as sql:
            rows = sql.rows(
                "SELECT session FROM desk_sessions WHERE flow = ? AND unread_since <= ?", flow, micros(before)
            )
        return sorted(session for (session,) in rows)

    def delete(self, flow: str, session: str) -> bool:
        with self._backend.write() as sql:
            erased = erase(sql, flow, session, "pending = 0")
        if erased:
            self._backend.scrub()
        return erased


def erase(sql: Sql, flow: str, session: str, only_if: str, *values: int) -> bool:
    erased = sql.run(
        f"DELETE FROM desk_sessions WHERE flow = ? AND session = ? AND {only_if}", flow, session, *values
    )
    if erased:
        sql.run("DELETE FROM desk_exchanges WHERE flow = ? AND session = ?", flow, session)
        sql.run("DELETE FROM desk_ticket_notes WHERE flow = ? AND session = ?", flow, session)
    return bool(erased)


def refuse_pending(sql: Sql, flow: str, session: str) -> None:
    """For a session that `erase` has left, as its effect's outcome would be lost."""
    if sql.row("SELECT 1 FROM desk_sessions WHERE flow = ? AND session = ?", flow, session):
        message = f"The {flow} session {session!r} has a pending effect. Run `frontdesk recover` first."
        raise MessageError("effect_pending", message)


def _swap(sql: Sql, record: Record) -> int:
    marks = (micros(since) if since else None for since in (record.person_since, record.unread_since))
    new = (record.version, record.data, micros(record.at), int(record.pending), *marks)
    same = (record.flow, record.session, record.incarnation)
    if record.version == 1:
        return sql.run(
            "INSERT INTO desk_sessions"
            " (version, data, at, pending, person_since, unread_since, flow, session, incarnation)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *new,
            *same,
        )
    return sql.run(
        "UPDATE desk_sessions"
        " SET version = ?, data = ?, at = ?, pending = ?, person_since = ?, unread_since = ?"
        " WHERE flow = ? AND session = ? AND incarnation = ? AND version = ?",
        *new,
        *same,
        record.version - 1,
    )


def _record(row: Row) -> Record:
    flow, session, incarnation, version, data, at, pending, person, unread = row
    marks = (bool(pending), person and moment(person), unread and moment(unread))
    return Record(flow, session, incarnation, version, data, moment(at), *marks)


def _shown(row: Row) -> StoredTurn:
    version, message_id, at, text, reply = row
    return StoredTurn(version, message_id, moment(at), text, reply)
