"""Sessions in this process's memory, for tests and for desks that need not outlive it."""

from collections.abc import Sequence
from datetime import datetime
from threading import Lock

from frontdesk.ports.store import Entry, Record, StoredTurn


class MemoryStore:
    blocking = False

    def __init__(self) -> None:
        self.trail: list[Entry] = []
        self._lock = Lock()
        self._records: dict[tuple[str, str], Record] = {}
        self._turns: dict[tuple[str, str], dict[str | int, StoredTurn]] = {}  # by message id, else version

    def load(self, flow: str, session: str) -> Record | None:
        return self._records.get((flow, session))

    def save(self, record: Record, turn: StoredTurn | None = None, trail: Sequence[Entry] = ()) -> bool:
        key = (record.flow, record.session)
        with self._lock:
            stored = self._records.get(key)
            before = (record.incarnation, 0) if stored is None else (stored.incarnation, stored.version)
            if before != (record.incarnation, record.version - 1):
                return False
            # The reply first: whoever sees the new record must find it.
            if turn is not None:
                self._turns.setdefault(key, {})[turn.message_id or turn.version] = turn
            self._records[key] = record
            self.trail += trail
        return True

    def answered(self, flow: str, session: str, message_id: str) -> StoredTurn | None:
        return self._turns.get((flow, session), {}).get(message_id)

    def transcript(self, flow: str, session: str) -> Sequence[StoredTurn]:
        with self._lock:
            return list(self._turns.get((flow, session), {}).values())

    def latest(self, flow: str, session: str) -> tuple[int, StoredTurn | None]:
        with self._lock:
            kept = self._turns.get((flow, session), {})
            return len(kept), next(reversed(kept.values()), None)

    def pending(self, flow: str) -> Sequence[str]:
        with self._lock:
            return [row.session for row in self._records.values() if row.pending and row.flow == flow]

    def needing_a_person(self, flow: str, after: tuple[datetime, str] | None, limit: int) -> Sequence[Record]:
        with self._lock:
            found = {
                (record.person_since, record.session): record
                for record in self._records.values()
                if record.person_since and record.flow == flow
            }
        return [found[place] for place in sorted(found) if after is None or place > after][:limit]

    def unread(self, flow: str, before: datetime) -> Sequence[str]:
        with self._lock:
            records = [record for record in self._records.values() if record.flow == flow]
        return sorted(row.session for row in records if row.unread_since and row.unread_since <= before)

    def delete(self, flow: str, session: str) -> bool:
        with self._lock:
            record = self._records.get((flow, session))
            if record is None or record.pending:
                return False
            del self._records[flow, session]
            self._turns.pop((flow, session), None)
            return True
