"""The audit trail. Each new entry is also queued as an event, in the same transaction."""

from frontdesk.adapters.database.sql import Row, Sql, Value, digest, micros, moment
from frontdesk.ports.store import Entry

COLUMNS = "t.id, t.at, t.event, t.subject, t.detail, t.flow, t.session"


def append(sql: Sql, entry: Entry) -> None:
    """An id that has been seen before is ignored."""
    is_new = sql.run(
        "INSERT INTO desk_trail (id, at, event, subject, detail, flow, session) VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO NOTHING",
        *(entry.id, micros(entry.at), entry.event, entry.subject, entry.detail, entry.flow, entry.session),
    )
    if is_new:
        # Due from the beginning of time, since a conversation's clock need not be the deliverer's.
        sql.run(
            "INSERT INTO desk_outbox (id, entry, attempts, due, seq)"
            " VALUES (?, ?, 0, 0, (SELECT seq FROM desk_trail WHERE id = ?))",
            *(f"evt_{digest(entry.id)}", entry.id, entry.id),
        )


def entries(sql: Sql, where: str, *values: Value) -> list[Entry]:
    rows = sql.rows(f"SELECT {COLUMNS} FROM desk_trail t WHERE {where} ORDER BY seq", *values)
    return [entry_of(row) for row in rows]


def in_order(written: list[Entry]) -> list[Entry]:
    """A conversation writes its entry last, after those of the payments and the bill that its step led to."""
    ordered: list[Entry] = []
    for entry in written:
        place, opens = len(ordered), all(map(_follows_a_step, ordered))
        while entry.session and place and _follows_a_step(last := ordered[place - 1]):
            if not opens and last.at <= entry.at:
                break
            place -= 1
        ordered.insert(place, entry)
    return ordered


def _follows_a_step(entry: Entry) -> bool:
    return entry.event.startswith("payment.") or entry.event.endswith(".billed")


def entry_of(row: Row) -> Entry:
    entry_id, at, *rest = row
    return Entry(entry_id, moment(at), *rest)
